//! An import takes only the namespaces that it can see, and passes each on no further than its item.

#[allow(dead_code, unused_imports)]
mod outer {
    pub mod outer {
        pub mod inner {
            pub(in super::super) const NEAR: u64 = 1;
            pub(in super::super::super) const FAR: u64 = 2;
            pub mod step {}
            fn step() -> u64 {
                3
            }
            pub mod leap {}
            pub(in super::super) fn leap() -> u64 {
                4
            }
        }
    }
    pub use self::outer::inner::{leap, *};
}

#[allow(dead_code)]
const NEAR: u64 = 10;
#[allow(dead_code)]
const FAR: u64 = 20;

fn step() -> u64 {
    30
}

fn leap() -> u64 {
    40
}

#[allow(unused_imports)]
pub fn case(x: u64) -> u64 {
    use self::outer::outer::inner::step;
    use self::outer::*;
    use u8 as u32;
    x ^ NEAR << 8 ^ FAR << 16 ^ step() << 24 ^ leap() << 32 ^ u64::from(u32::MAX) << 40
}
