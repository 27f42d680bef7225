//! Inner attributes and documentation in functions, impls, traits and blocks, where `cfg` removes the whole item.

fn halve(x: u64) -> u64 {
    //! Documentation inside.
    #![allow(clippy::identity_op)]
    #![inline]
    (x >> 1) + 0
}

struct Meter(u64);

trait Read {
    #![allow(unused)]
    fn read(&self) -> u64 {
        #![cfg(true)]
        1
    }
    fn scale(&self) -> u64 {
        3
    }
}

impl Read for Meter {
    #![doc = "Only one method is kept."]
    fn read(&self) -> u64 {
        #![cfg(false)]
        2
    }
    fn scale(&self) -> u64 {
        self.0 % 7
    }
}

impl Meter {
    #![cfg(false)]
    fn scale(&self) -> u64 {
        100
    }
}

pub fn case(x: u64) -> u64 {
    #![allow(unused_parens)]
    let mut parity = 5;
    match x & 1 {
        #![allow(unreachable_patterns)]
        0 => {}
        _ => parity = 9,
    }
    halve(x) ^ (Meter(x).read() << 8) ^ (Meter(x).scale() << 16) ^ parity
}
