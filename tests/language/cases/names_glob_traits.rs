//! A trait is in scope by the most visible of the routes that globs give it, unless its name is hidden.

macro_rules! by_value {
    ($($name:ident $method:ident $factor:literal)*) => {$(
        pub trait $name { fn $method(self) -> u64; }
        impl $name for u64 { fn $method(self) -> u64 { self.wrapping_mul($factor) } }
    )*};
}

#[allow(dead_code)]
mod exact {
    by_value!(Exact scale 3 Hidden shift 5);
    pub mod inner {
        by_value!(Unnamed twist 7 Private turn 11);
    }
}

#[allow(unused_imports)]
mod rough {
    use super::exact::inner::{Private as _, Unnamed as _};
    use super::exact::*;
    pub use super::relay::*;
}

#[allow(unused_imports, dead_code)]
mod relay {
    pub use super::exact::inner::Unnamed as _;
    pub use super::exact::*;
    pub use super::rough::*;
    struct Hidden;
}

use self::rough::*;

macro_rules! by_reference {
    ($($method:ident)*) => {
        #[allow(dead_code)]
        trait Fallback { $(fn $method(&self) -> u64 { 1000 })* }
    };
}
by_reference!(scale shift twist turn);
impl Fallback for u64 {}

pub fn case(x: u64) -> u64 {
    x.scale() ^ x.shift() << 8 ^ x.twist().rotate_left(16) ^ x.turn() << 24
}
