//! The part of `bytemuck` that needs no heap. rustc has checked which types have these traits.

pub unsafe trait Zeroable: Sized {
    fn zeroed() -> Self {
        core::mem::zeroed::<Self>()
    }
}

pub unsafe trait Pod: Zeroable + Copy {}

#[stand_in]
unsafe impl<T> Zeroable for T {}
#[stand_in]
unsafe impl<T: Copy> Pod for T {}

pub fn cast<A, B>(value: A) -> B {
    assert!(size_of::<A>() == size_of::<B>(), "cast>SizeMismatch");
    core::mem::transmute_copy::<A, B>(&value)
}

pub fn bytes_of<T>(value: &T) -> &[u8] {
    core::slice::from_raw_parts(value as *const T as *const u8, size_of::<T>())
}

pub fn bytes_of_mut<T>(value: &mut T) -> &mut [u8] {
    core::slice::from_raw_parts_mut(value as *mut T as *mut u8, size_of::<T>())
}
