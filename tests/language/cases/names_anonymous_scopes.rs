//! Impls inside `const _` and functions are global, and a trait counts only where it is imported.

mod double {
    pub trait Step {
        fn step(self) -> u64;
    }
    impl Step for u64 {
        fn step(self) -> u64 {
            self << 1
        }
    }
}

mod flip {
    pub trait Step {
        fn step(self) -> u64;
    }
    const _: () = {
        impl Step for u64 {
            fn step(self) -> u64 {
                !self
            }
        }
    };
}

const _: () = assert!(size_of::<Unit>() == 0, "a unit takes no room");

#[derive(PartialEq)]
struct Unit;

pub fn case(x: u64) -> u64 {
    let a = {
        use double::Step as _;
        x.step()
    };
    let b = {
        use flip::*;
        (a ^ 5).step()
    };
    let c = match x % 4 {
        LIMIT => later(),
        other => other + (Unit {} == Unit) as u64,
    };
    const LIMIT: u64 = 2;
    fn later() -> u64 {
        LIMIT * 20
    }
    a ^ b.rotate_left(9) ^ <u64 as flip::Step>::step(c)
}
