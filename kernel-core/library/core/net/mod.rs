//! Network addresses, as plain values.

mod ip;
mod socket;
#[no_overflow_checks]
mod text;

pub use self::ip::{IpAddr, Ipv4Addr, Ipv6Addr};
pub use self::socket::{SocketAddr, SocketAddrV4, SocketAddrV6};
pub use self::text::AddrParseError;
