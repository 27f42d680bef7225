//! Bytes as UTF-8, as C strings and as network addresses.

use std::ffi::CStr;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

fn names() -> &'static [&'static CStr] {
    &[c"", c"é", c"\x01"]
}

pub fn case(x: u64) -> u64 {
    let bytes = x.to_le_bytes();
    let chars = std::str::from_utf8(&bytes)
        .map_or_else(|e| 9 + e.valid_up_to(), |text| text.chars().count());
    let name = CStr::from_bytes_until_nul(&bytes).unwrap_or(c"none");
    let place = names().iter().filter(|known| **known < name).count() + 4 * name.count_bytes();
    let ip = Ipv4Addr::from(x as u32) & !Ipv4Addr::new(0, 0, 0, 1);
    let mut socket = SocketAddr::from((
        ip.to_ipv6_mapped() | Ipv6Addr::from_bits((x >> 63 << 40).into()),
        80,
    ));
    socket.set_ip(socket.ip().to_canonical());
    let kinds = [
        ip.is_private(),
        ip.is_multicast(),
        socket.is_ipv4(),
        socket.ip() < IpAddr::from([9; 4]),
    ];
    let kinds = kinds
        .iter()
        .fold(0, |bits, &bit| 2 * bits + usize::from(bit));
    (chars | place << 8 | kinds << 16) as u64 ^ u64::from(u32::from(ip)) << 24
}
