//! Inline PTX. rustc checks the types of the operands, and never runs the text.

use half::{bf16, f16};

/// What `ptx!` can keep in a register, or, as an array, in a vector of them.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an operand of `ptx!`",
    note = "an operand is a number of 16, 32 or 64 bits, a `bool`, a thin raw pointer, or an array of one of these"
)]
pub trait Register: Copy {}

macro_rules! registers {
    ($($ty:ty),*) => {$(
        impl Register for $ty {}
        impl<const N: usize> Register for [$ty; N] {}
    )*};
}

registers!(
    bool, u16, i16, u32, i32, u64, i64, usize, isize, f16, bf16, f32, f64
);

impl<T> Register for *const T {}
impl<T> Register for *mut T {}

/// Checks an operand's type.
pub fn operand<T: Register>(value: T) -> T {
    value
}

/// Whether this code was compiled to PTX.
pub fn has_ptx() -> bool {
    false
}

/// The call that the kernel compiler replaces with the text.
///
/// # Safety
///
/// The text must keep the promises of its options, and Rust's own rules.
pub unsafe fn inline_ptx<Constants, Inputs, Outputs>(
    _template: &str,
    _operands: &str,
    _options: &str,
    _: Constants,
    _: Inputs,
) -> Outputs {
    unreachable!("`ptx!` has panicked before this")
}

/// Whether `address` is in the global address space. Only code that has tested `has_ptx` may ask.
pub fn in_global_memory<T>(_address: *const T) -> bool {
    unreachable!("the host has no address spaces")
}

/// The same for the shared address space.
pub use in_global_memory as in_shared_memory;
