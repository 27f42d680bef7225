//! IP addresses with ports.

use super::{IpAddr, Ipv4Addr, Ipv6Addr};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SocketAddr {
    V4(SocketAddrV4),
    V6(SocketAddrV6),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SocketAddrV4 {
    ip: Ipv4Addr,
    port: u16,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SocketAddrV6 {
    ip: Ipv6Addr,
    port: u16,
    flowinfo: u32,
    scope_id: u32,
}

impl SocketAddr {
    pub fn new(ip: IpAddr, port: u16) -> Self {
        match ip {
            IpAddr::V4(ip) => SocketAddrV4::new(ip, port).into(),
            IpAddr::V6(ip) => SocketAddrV6::new(ip, port, 0, 0).into(),
        }
    }
    pub fn is_ipv4(&self) -> bool {
        self.ip().is_ipv4()
    }
    pub fn is_ipv6(&self) -> bool {
        self.ip().is_ipv6()
    }

    pub fn ip(&self) -> IpAddr {
        match *self {
            Self::V4(socket) => socket.ip.into(),
            Self::V6(socket) => socket.ip.into(),
        }
    }

    pub fn set_ip(&mut self, ip: IpAddr) {
        *self = match (*self, ip) {
            (Self::V6(socket), IpAddr::V6(ip)) => Self::V6(SocketAddrV6 { ip, ..socket }),
            _ => Self::new(ip, self.port()),
        };
    }

    pub fn port(&self) -> u16 {
        let (Self::V4(SocketAddrV4 { port, .. }) | Self::V6(SocketAddrV6 { port, .. })) = self;
        *port
    }

    pub fn set_port(&mut self, new: u16) {
        let (Self::V4(SocketAddrV4 { port, .. }) | Self::V6(SocketAddrV6 { port, .. })) = self;
        *port = new;
    }
}

impl SocketAddrV4 {
    pub fn new(ip: Ipv4Addr, port: u16) -> Self {
        Self { ip, port }
    }
}

impl SocketAddrV6 {
    pub fn new(ip: Ipv6Addr, port: u16, flowinfo: u32, scope_id: u32) -> Self {
        Self {
            ip,
            port,
            flowinfo,
            scope_id,
        }
    }
    pub fn flowinfo(&self) -> u32 {
        self.flowinfo
    }
    pub fn set_flowinfo(&mut self, flowinfo: u32) {
        self.flowinfo = flowinfo;
    }
    pub fn scope_id(&self) -> u32 {
        self.scope_id
    }
    pub fn set_scope_id(&mut self, scope_id: u32) {
        self.scope_id = scope_id;
    }
}

#[each((T, Ip) in [(SocketAddrV4, Ipv4Addr), (SocketAddrV6, Ipv6Addr)])]
impl T {
    pub fn ip(&self) -> &Ip {
        &self.ip
    }
    pub fn set_ip(&mut self, ip: Ip) {
        self.ip = ip;
    }
    pub fn port(&self) -> u16 {
        self.port
    }
    pub fn set_port(&mut self, port: u16) {
        self.port = port;
    }
}

impl From<SocketAddrV4> for SocketAddr {
    fn from(socket: SocketAddrV4) -> Self {
        Self::V4(socket)
    }
}

impl From<SocketAddrV6> for SocketAddr {
    fn from(socket: SocketAddrV6) -> Self {
        Self::V6(socket)
    }
}

impl<I: Into<IpAddr>> From<(I, u16)> for SocketAddr {
    fn from((ip, port): (I, u16)) -> Self {
        Self::new(ip.into(), port)
    }
}
