//! Questions about a type's representation, answered at compile time.

use super::primitives;

/// A type that [`isbitstype`] and [`allocatedinline`] can describe. Use the derive.
///
/// # Safety
///
/// The constants must be true of the type: compiled code derives the answers from its definition, and unsafe
/// code may rely on them.
#[diagnostic::on_unimplemented(note = "add `#[derive(TypeInfo)]` to the definition of `{Self}`")]
pub unsafe trait TypeInfo {
    /// Whether it is sized, holds no reference and owns no heap memory.
    #[doc(hidden)]
    const __IS_BITS: bool;
    #[doc(hidden)]
    const __IS_SIZED: bool = true;
    #[doc(hidden)]
    const __IS_HEAP_HANDLE: bool = false;
}

/// Whether `T` is plain data: sized, with no reference in it and no heap memory of its own.
/// A raw pointer is plain data.
pub const fn isbitstype<T: TypeInfo + ?Sized>() -> bool {
    primitives::is_bits::<T>()
}

/// Whether a `T` is stored where it is declared. It is false for unsized types, and for heap handles
/// such as `Box`, `Vec`, `String`, `Rc` and `Arc`.
pub const fn allocatedinline<T: TypeInfo + ?Sized>() -> bool {
    primitives::is_inline::<T>()
}
