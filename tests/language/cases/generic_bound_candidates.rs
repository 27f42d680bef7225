//! A bound offers its methods to its parameter alone, and an impl's trait is in scope in nested items.

mod hidden {
    pub trait Weigh: Sized {
        fn weigh(self) -> u64;
        fn tare(self) -> u64 {
            7
        }
    }
}

trait Fallback {
    fn tare(&self) -> u64 {
        100
    }
}
impl Fallback for u64 {}

impl hidden::Weigh for u64 {
    fn weigh(self) -> u64 {
        fn nested(x: u64) -> u64 {
            x.tare()
        }
        self ^ nested(self)
    }
}

impl<T: hidden::Weigh> hidden::Weigh for &T {
    fn weigh(self) -> u64 {
        5
    }
}

fn through_bound<T: hidden::Weigh + Copy>(x: &T) -> u64 {
    x.weigh()
}

pub fn case(x: u64) -> u64 {
    through_bound(&x) ^ x.tare() << 16 ^ hidden::Weigh::weigh(&x) << 32
}
