//! Host implementations of the intrinsics, for the library files that these tests include.

pub trait Float {
    fn fused(self, b: Self, c: Self) -> Self;
    fn root(self) -> Self;
}

macro_rules! floats {
    ($($T:ty)*) => {$(
        impl Float for $T {
            fn fused(self, b: $T, c: $T) -> $T {
                self.mul_add(b, c)
            }

            fn root(self) -> $T {
                self.sqrt()
            }
        }
    )*};
}

floats!(f32 f64);

pub fn mul_add<T: Float>(a: T, b: T, c: T) -> T {
    a.fused(b, c)
}

pub fn sqrt<T: Float>(a: T) -> T {
    a.root()
}

pub fn unchecked_div(a: u64, b: u64) -> u64 {
    a / b
}

pub fn unchecked_rem(a: u64, b: u64) -> u64 {
    a % b
}
