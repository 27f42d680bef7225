//! Lookups that a second front end gets wrong if it knows too little, or resolves too late.
trait Mine {
    fn midpoint(self, other: i32) -> i32;
    fn name(&self) -> u64 {
        1
    }
}

impl Mine for i32 {
    fn midpoint(self, other: i32) -> i32 {
        self ^ other
    }
}

struct Wrapper(u64);

impl Wrapper {
    fn name(&self) -> u64 {
        self.0
    }
}

/// The bound picks the trait's method, though the instance has an inherent one.
fn through_bound<T: Mine>(value: &T) -> u64 {
    value.name()
}

#[allow(dead_code, non_local_definitions)]
fn never_called() {
    impl Mine for Wrapper {
        fn midpoint(self, other: i32) -> i32 {
            other
        }
    }
}

pub fn case(x: u64) -> u64 {
    let from_std = (-3i32).midpoint(x as i32 % 100);
    let from_trait = Mine::midpoint(-3, x as i32);
    let wrapper = Wrapper(x);
    let names = wrapper.name().rotate_left(7) ^ through_bound(&wrapper);
    names ^ from_std as u64 ^ (from_trait as u64) << 9 ^ wrapper.midpoint(5) as u64
}
