//! Float functions that `std` lacks. The impls are primitives.

/// More methods for `f32` and `f64`.
pub trait FloatExt: Copy {
    /// The reciprocal of the square root.
    fn rsqrt(self) -> Self;
    /// The error function.
    fn erf(self) -> Self;
}
