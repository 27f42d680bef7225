//! Addresses to and from text, in the forms of RFC 4291 and RFC 5952.

use super::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use crate::fmt::formatter::Buffer;
use crate::fmt::{self, Debug, Display, Formatter, Write};
use crate::str::FromStr;

/// A number of at most `most` digits, with no sign.
#[inline(never)]
fn number(text: &str, radix: u32, most: usize) -> Option<u32> {
    let append = |number: u32, byte: u8| {
        number
            .checked_mul(radix)?
            .checked_add((byte as char).to_digit(radix)?)
    };
    text.bytes()
        .try_fold(0u32, append)
        .filter(|_: &u32| (1..=most).contains(&text.len()))
}

fn port(text: &str) -> Option<u16> {
    u16::try_from(number(text, 10, usize::MAX)?).ok()
}

#[inline(never)]
fn ipv4(text: &str) -> Option<Ipv4Addr> {
    let (mut parts, mut octets) = (text.split('.'), [0u8; 4]);
    for octet in &mut octets {
        let part = parts.next()?;
        *octet = u8::try_from(number(part, 10, if part.starts_with('0') { 1 } else { 3 })?).ok()?;
    }
    parts.next().is_none().then_some(octets.into())
}

/// Parses groups of 16 bits with colons between them, and returns their bits and their count.
#[inline(never)]
fn groups(text: &str) -> Option<(u128, u32)> {
    if text.is_empty() {
        return Some((0, 0));
    }
    let (mut bits, mut count, mut left) = (0u128, 0u32, text.len());
    for part in text.split(':') {
        (bits, count) = match ipv4(part) {
            Some(address) if part.len() == left => {
                (bits << 32u32 | address.to_bits() as u128, count + 2)
            }
            _ => (bits << 16u32 | number(part, 16, 4)? as u128, count + 1),
        };
        left -= part.len() + 1;
    }
    Some((bits, count))
}

fn ipv6(text: &str) -> Option<Ipv6Addr> {
    let Some((head, tail)) = text.split_once("::") else {
        let (bits, count) = groups(text)?;
        return (count == 8).then_some(bits.into());
    };
    let ((high, before), (low, after)) = (groups(head)?, groups(tail)?);
    let is_valid = before + after < 8 && !head.contains('.');
    is_valid.then_some((high << (128 - 16 * before) | low).into())
}

fn socket_v4(text: &str) -> Option<SocketAddrV4> {
    let (ip, rest) = text.split_once(':')?;
    Some(SocketAddrV4::new(ipv4(ip)?, port(rest)?))
}

fn socket_v6(text: &str) -> Option<SocketAddrV6> {
    let (inside, rest) = text.strip_prefix('[')?.split_once("]:")?;
    let (ip, scope) = inside.split_once('%').unwrap_or((inside, "0"));
    Some(SocketAddrV6::new(
        ipv6(ip)?,
        port(rest)?,
        0,
        number(scope, 10, usize::MAX)?,
    ))
}

fn write_ipv4(address: &Ipv4Addr, f: &mut Formatter<'_>) -> fmt::Result {
    let [a, b, c, d] = address.octets();
    write!(f, "{a}.{b}.{c}.{d}")
}

fn write_ipv6(address: &Ipv6Addr, f: &mut Formatter<'_>) -> fmt::Result {
    if let Some(mapped) = address.to_ipv4_mapped() {
        f.write_str("::ffff:")?;
        return write_ipv4(&mapped, f);
    }
    // `::` stands for the first of the longest runs of zeros, if that has two or more.
    let (segments, mut omitted, mut run) = (address.segments(), 9usize..9, 0usize);
    for (at, segment) in segments.into_iter().enumerate() {
        run = if segment == 0 { run + 1 } else { 0 };
        if run > omitted.len().max(1) {
            omitted = at + 1 - run..at + 1;
        }
    }
    for (at, segment) in segments.into_iter().enumerate() {
        if at == omitted.start {
            f.write_str("::")?;
        } else if !omitted.contains(&at) {
            f.repeat(':', (at > 0 && at != omitted.end) as usize)?;
            write!(f, "{segment:x}")?;
        }
    }
    Ok(())
}

fn write_socket_v4(socket: &SocketAddrV4, f: &mut Formatter<'_>) -> fmt::Result {
    write_ipv4(socket.ip(), f)?;
    write!(f, ":{}", socket.port())
}

fn write_socket_v6(socket: &SocketAddrV6, f: &mut Formatter<'_>) -> fmt::Result {
    f.write_str("[")?;
    write_ipv6(socket.ip(), f)?;
    if socket.scope_id() != 0 {
        write!(f, "%{}", socket.scope_id())?;
    }
    write!(f, "]:{}", socket.port())
}

fn write_ip(address: &IpAddr, f: &mut Formatter<'_>) -> fmt::Result {
    match address {
        IpAddr::V4(address) => write_ipv4(address, f),
        IpAddr::V6(address) => write_ipv6(address, f),
    }
}

fn write_socket(socket: &SocketAddr, f: &mut Formatter<'_>) -> fmt::Result {
    match socket {
        SocketAddr::V4(socket) => write_socket_v4(socket, f),
        SocketAddr::V6(socket) => write_socket_v6(socket, f),
    }
}

fn ip(text: &str) -> Option<IpAddr> {
    ipv4(text)
        .map(IpAddr::V4)
        .or_else(|| ipv6(text).map(IpAddr::V6))
}

fn socket(text: &str) -> Option<SocketAddr> {
    socket_v4(text)
        .map(SocketAddr::V4)
        .or_else(|| socket_v6(text).map(SocketAddr::V6))
}

fn padded<T>(
    value: &T,
    f: &mut Formatter<'_>,
    write: impl Fn(&T, &mut Formatter<'_>) -> fmt::Result,
) -> fmt::Result {
    if f.width().is_none() && f.precision().is_none() {
        return write(value, f);
    }
    // No address is longer.
    let mut text = Buffer::<58>::new();
    write(value, &mut Formatter::new(&mut text))?;
    f.pad(str::from_utf8_unchecked(&text.bytes[..text.len]))
}

macro_rules! addresses {
    ($($T:ident $Kind:ident $name:literal $parse:ident $write:ident;)*) => {
        #[derive(Clone, Debug, PartialEq, Eq)]
        enum AddrKind { $($Kind),* }

        #[derive(Clone, Debug, PartialEq, Eq)]
        pub struct AddrParseError(AddrKind);

        impl Display for AddrParseError {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                f.pad(match self.0 { $(AddrKind::$Kind => concat!("invalid ", $name, " address syntax"),)* })
            }
        }

        impl crate::error::Error for AddrParseError {}

        $(impl FromStr for $T {
            type Err = AddrParseError;
            fn from_str(text: &str) -> Result<$T, AddrParseError> {
                $parse(text).ok_or(AddrParseError(AddrKind::$Kind))
            }
        }
        impl Display for $T {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result { padded(self, f, $write) }
        }
        impl Debug for $T {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result { padded(self, f, $write) }
        })*
    };
}

#[wanted_by(AddrParseError, FromStr, Debug, Display)]
addresses! {
    IpAddr Ip "IP" ip write_ip;
    Ipv4Addr Ipv4 "IPv4" ipv4 write_ipv4;
    Ipv6Addr Ipv6 "IPv6" ipv6 write_ipv6;
    SocketAddr Socket "socket" socket write_socket;
    SocketAddrV4 SocketV4 "IPv4 socket" socket_v4 write_socket_v4;
    SocketAddrV6 SocketV6 "IPv6 socket" socket_v6 write_socket_v6;
}
