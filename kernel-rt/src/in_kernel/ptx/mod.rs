//! Inline PTX, as rustc sees it: it checks the operands' types, and can never run the text.

mod syntax;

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

/// What the compiler replaces with the text.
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
