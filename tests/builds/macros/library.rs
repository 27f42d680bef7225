//! A dependency that uses procedural macros, and passes them on.

pub use macros::{same, Commit};

pub struct Owned(pub u64);

#[test]
fn only_in_a_test_build() {
    development_dependency::check!();
}

pub fn surroundings() -> u64 {
    macros::surroundings!()
}

macros::same! {
    extern crate macros as renamed;
}

mod inner {
    pub const ONE: u64 = renamed::same!(1);
}

macros::same! {
    pub mod made {
        #[macro_export]
        macro_rules! exported {
            ($x:expr) => { $crate::same!($crate::made::triple($x)) };
        }

        pub fn triple(x: u64) -> u64 { 3 * x + crate::inner::ONE }
    }
}

#[macro_export]
macro_rules! commit_on_drop {
    ($name:ident) => {
        impl Drop for $name<'_> {
            fn drop(&mut self) {
                *self.0 += 1;
            }
        }
    };
}

pub fn variable() -> u64 {
    macros::variable!()
}
