//! IP addresses.

use crate::cmp::Ordering;
use crate::hash::{Hash, Hasher};
use crate::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum IpAddr {
    V4(Ipv4Addr),
    V6(Ipv6Addr),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ipv4Addr([u8; 4]);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ipv6Addr([u8; 16]);

impl IpAddr {
    pub fn is_ipv4(&self) -> bool {
        matches!(self, IpAddr::V4(_))
    }
    pub fn is_ipv6(&self) -> bool {
        !self.is_ipv4()
    }
    pub fn is_unspecified(&self) -> bool {
        self.either(Ipv4Addr::is_unspecified, Ipv6Addr::is_unspecified)
    }
    pub fn is_loopback(&self) -> bool {
        self.either(Ipv4Addr::is_loopback, Ipv6Addr::is_loopback)
    }
    pub fn is_multicast(&self) -> bool {
        self.either(Ipv4Addr::is_multicast, Ipv6Addr::is_multicast)
    }
    pub fn to_canonical(&self) -> IpAddr {
        self.either(|_: &Ipv4Addr| *self, Ipv6Addr::to_canonical)
    }

    fn either<R>(&self, v4: impl FnOnce(&Ipv4Addr) -> R, v6: impl FnOnce(&Ipv6Addr) -> R) -> R {
        match self {
            IpAddr::V4(address) => v4(address),
            IpAddr::V6(address) => v6(address),
        }
    }
}

impl Ipv4Addr {
    pub const LOCALHOST: Self = Self::new(127, 0, 0, 1);
    pub const BROADCAST: Self = Self([255; 4]);

    pub fn new(a: u8, b: u8, c: u8, d: u8) -> Self {
        Self([a, b, c, d])
    }
    pub fn is_loopback(&self) -> bool {
        self.0[0] == 127
    }
    pub fn is_private(&self) -> bool {
        matches!(self.0, [10, ..] | [172, 16..=31, ..] | [192, 168, ..])
    }
    pub fn is_link_local(&self) -> bool {
        self.to_bits() >> 16u32 == 0xa9fe
    }
    pub fn is_multicast(&self) -> bool {
        self.0[0] >> 4u32 == 0xe
    }
    pub fn is_broadcast(&self) -> bool {
        self.to_bits() == u32::MAX
    }
    pub fn is_documentation(&self) -> bool {
        matches!(self.to_bits() >> 8u32, 0xc0_00_02 | 0xc6_33_64 | 0xcb_00_71)
    }
    pub fn to_ipv6_compatible(&self) -> Ipv6Addr {
        Ipv6Addr::from_bits(self.to_bits() as u128)
    }
    pub fn to_ipv6_mapped(&self) -> Ipv6Addr {
        Ipv6Addr::from_bits(0xffff_0000_0000 | self.to_bits() as u128)
    }
}

impl Ipv6Addr {
    pub const LOCALHOST: Self = Self::from_bits(1);

    pub fn new(a: u16, b: u16, c: u16, d: u16, e: u16, f: u16, g: u16, h: u16) -> Self {
        Self::from_segments([a, b, c, d, e, f, g, h])
    }
    pub fn from_segments(segments: [u16; 8]) -> Self {
        Self(crate::intrinsics::transmute::<[u16; 8], [u8; 16]>(
            segments.map(u16::to_be),
        ))
    }
    pub fn segments(&self) -> [u16; 8] {
        crate::intrinsics::transmute::<[u8; 16], [u16; 8]>(self.0).map(u16::from_be)
    }
    pub fn is_loopback(&self) -> bool {
        self.to_bits() == 1
    }
    pub fn is_multicast(&self) -> bool {
        self.0[0] == 0xff
    }
    pub fn is_unique_local(&self) -> bool {
        matches!(self.0[0], 0xfc | 0xfd)
    }
    pub fn is_unicast_link_local(&self) -> bool {
        matches!(self.0, [0xfe, 0x80..=0xbf, ..])
    }
    pub fn to_ipv4(&self) -> Option<Ipv4Addr> {
        matches!(self.to_bits() >> 32u32, 0 | 0xffff)
            .then_some(Ipv4Addr::from_bits(self.to_bits() as u32))
    }
    pub fn to_ipv4_mapped(&self) -> Option<Ipv4Addr> {
        self.to_ipv4().filter(|_: &Ipv4Addr| self.0[10] != 0)
    }
    pub fn to_canonical(&self) -> IpAddr {
        self.to_ipv4_mapped().map_or(IpAddr::V6(*self), IpAddr::V4)
    }
}

macro_rules! conversions {
    ($($From:ty => $To:ty, $convert:expr;)*) => {$(
        impl From<$From> for $To {
            fn from(value: $From) -> $To { $convert(value) }
        }
    )*};
}

#[wanted_by(From)]
conversions! {
    u32 => Ipv4Addr, Ipv4Addr::from_bits;
    u128 => Ipv6Addr, Ipv6Addr::from_bits;
    Ipv4Addr => u32, Ipv4Addr::to_bits;
    Ipv6Addr => u128, Ipv6Addr::to_bits;
    [u8; 4] => Ipv4Addr, Ipv4Addr;
    [u8; 16] => Ipv6Addr, Ipv6Addr;
    [u16; 8] => Ipv6Addr, Ipv6Addr::from_segments;
    Ipv4Addr => IpAddr, IpAddr::V4;
    Ipv6Addr => IpAddr, IpAddr::V6;
    [u8; 4] => IpAddr, |octets: [u8; 4]| IpAddr::V4(octets.into());
    [u8; 16] => IpAddr, |octets: [u8; 16]| IpAddr::V6(octets.into());
    [u16; 8] => IpAddr, |segments: [u16; 8]| IpAddr::V6(segments.into());
}

#[each((T, Bits, Octets) in [(Ipv4Addr, u32, [u8; 4]), (Ipv6Addr, u128, [u8; 16])])]
impl T {
    pub const BITS: u32 = Bits::BITS;
    pub const UNSPECIFIED: Self = Self::from_bits(0);

    pub fn from_bits(bits: Bits) -> Self {
        Self(bits.to_be_bytes())
    }
    pub fn to_bits(self) -> Bits {
        Bits::from_be_bytes(self.0)
    }
    pub fn from_octets(octets: Octets) -> Self {
        Self(octets)
    }
    pub fn octets(&self) -> Octets {
        self.0
    }
    pub fn is_unspecified(&self) -> bool {
        self.to_bits() == 0
    }
}

#[each((T, Bits) in [(Ipv4Addr, u32), (Ipv6Addr, u128)])]
impl Hash for T {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Bits::from_ne_bytes(self.0).hash(state)
    }
}

#[each((A, B) in [(IpAddr, Ipv4Addr), (IpAddr, Ipv6Addr), (Ipv4Addr, IpAddr), (Ipv6Addr, IpAddr)])]
impl PartialEq<B> for A {
    fn eq(&self, other: &B) -> bool {
        IpAddr::from(*self) == IpAddr::from(*other)
    }
}

#[each((A, B) in [(IpAddr, Ipv4Addr), (IpAddr, Ipv6Addr), (Ipv4Addr, IpAddr), (Ipv6Addr, IpAddr)])]
impl PartialOrd<B> for A {
    fn partial_cmp(&self, other: &B) -> Option<Ordering> {
        Some(IpAddr::from(*self).cmp(&IpAddr::from(*other)))
    }
}

#[each((T, A) in [(Ipv4Addr, Ipv4Addr), (Ipv4Addr, &Ipv4Addr), (Ipv6Addr, Ipv6Addr), (Ipv6Addr, &Ipv6Addr)])]
impl Not for A {
    type Output = T;
    fn not(self) -> T {
        T::from_bits(!self.to_bits())
    }
}

macro_rules! bitwise {
    ($T:ident, $Op:ident $op:ident, $Assign:ident $assign:ident) => {
        #[each(A in [$T, &$T])]
        #[each(B in [$T, &$T])]
        impl $Op<B> for A {
            type Output = $T;
            fn $op(self, other: B) -> $T {
                $T::from_bits(self.to_bits().$op(other.to_bits()))
            }
        }
        #[each(B in [$T, &$T])]
        impl $Assign<B> for $T {
            fn $assign(&mut self, other: B) {
                *self = (*self).$op(other)
            }
        }
    };
}

#[wanted_by(BitAnd, BitAndAssign)]
bitwise!(Ipv4Addr, BitAnd bitand, BitAndAssign bitand_assign);
#[wanted_by(BitAnd, BitAndAssign)]
bitwise!(Ipv6Addr, BitAnd bitand, BitAndAssign bitand_assign);
#[wanted_by(BitOr, BitOrAssign)]
bitwise!(Ipv4Addr, BitOr bitor, BitOrAssign bitor_assign);
#[wanted_by(BitOr, BitOrAssign)]
bitwise!(Ipv6Addr, BitOr bitor, BitOrAssign bitor_assign);
