//! Questions about a type's representation. The compiler answers them from the type's definition.

use core::intrinsics;

pub unsafe trait TypeInfo {}

#[stand_in]
unsafe impl<T: ?Sized> TypeInfo for T {}

pub fn isbitstype<T: ?Sized>() -> bool {
    intrinsics::is_bits::<T>()
}

pub fn allocatedinline<T: ?Sized>() -> bool {
    intrinsics::is_inline::<T>()
}
