//! `NonNull`.

use crate::cmp::Ordering;
use crate::hash::{Hash, Hasher};
use crate::num::NonZero;
use crate::{intrinsics, ptr};

#[niche_zero]
#[repr(transparent)]
#[coerce_unsized]
pub struct NonNull<T: ?Sized>(*mut T);

impl<T: ?Sized> NonNull<T> {
    pub fn new(pointer: *mut T) -> Option<Self> {
        if pointer.is_null() {
            None
        } else {
            Some(NonNull(pointer))
        }
    }
    pub unsafe fn new_unchecked(pointer: *mut T) -> Self {
        NonNull(pointer)
    }
    pub fn from_ref(reference: &T) -> Self {
        NonNull(reference as *const T as *mut T)
    }
    pub fn from_mut(reference: &mut T) -> Self {
        NonNull(reference as *mut T)
    }
    pub fn as_ptr(self) -> *mut T {
        self.0
    }
    pub unsafe fn as_ref<'a>(&self) -> &'a T {
        &*self.0
    }
    pub unsafe fn as_mut<'a>(&mut self) -> &'a mut T {
        &mut *self.0
    }
    pub fn cast<U>(self) -> NonNull<U> {
        NonNull(self.0 as *mut U)
    }
    pub unsafe fn byte_offset(self, count: isize) -> Self {
        NonNull(self.0.byte_offset(count))
    }
    pub unsafe fn byte_add(self, count: usize) -> Self {
        NonNull(self.0.byte_add(count))
    }
    pub unsafe fn byte_sub(self, count: usize) -> Self {
        NonNull(self.0.byte_sub(count))
    }
    pub unsafe fn drop_in_place(self) {
        intrinsics::drop_in_place(self.0)
    }
    pub fn addr(self) -> NonZero<usize> {
        NonZero::new_unchecked(self.0.addr())
    }
    pub fn expose_provenance(self) -> NonZero<usize> {
        self.addr()
    }
    pub fn with_addr(self, address: NonZero<usize>) -> Self {
        NonNull(self.0.with_addr(address.get()))
    }
    pub fn map_addr(self, f: impl FnOnce(NonZero<usize>) -> NonZero<usize>) -> Self {
        self.with_addr(f(self.addr()))
    }
    pub unsafe fn byte_offset_from<U: ?Sized>(self, origin: NonNull<U>) -> isize {
        self.0.byte_offset_from::<U>(origin.0)
    }
    pub unsafe fn byte_offset_from_unsigned<U: ?Sized>(self, origin: NonNull<U>) -> usize {
        self.0.byte_offset_from_unsigned(origin.0)
    }
}

impl<T> NonNull<T> {
    pub fn dangling() -> Self {
        NonNull(ptr::dangling_mut::<T>())
    }
    pub unsafe fn offset(self, count: isize) -> Self {
        NonNull(self.0.offset(count))
    }
    pub unsafe fn add(self, count: usize) -> Self {
        NonNull(self.0.add(count))
    }
    pub unsafe fn sub(self, count: usize) -> Self {
        NonNull(self.0.sub(count))
    }
    pub unsafe fn offset_from(self, origin: Self) -> isize {
        self.0.offset_from(origin.0)
    }
    pub unsafe fn offset_from_unsigned(self, origin: Self) -> usize {
        self.0.offset_from_unsigned(origin.0)
    }
    pub fn is_aligned(self) -> bool {
        self.0.is_aligned()
    }
    pub unsafe fn read(self) -> T {
        self.0.read()
    }
    pub unsafe fn read_unaligned(self) -> T {
        self.0.read_unaligned()
    }
    pub unsafe fn read_volatile(self) -> T {
        self.0.read_volatile()
    }
    pub unsafe fn write(self, value: T) {
        self.0.write(value)
    }
    pub unsafe fn write_unaligned(self, value: T) {
        self.0.write_unaligned(value)
    }
    pub unsafe fn write_volatile(self, value: T) {
        self.0.write_volatile(value)
    }
    pub unsafe fn write_bytes(self, byte: u8, count: usize) {
        self.0.write_bytes(byte, count)
    }
    pub unsafe fn replace(self, value: T) -> T {
        self.0.replace(value)
    }
    pub unsafe fn swap(self, other: Self) {
        self.0.swap(other.0)
    }
    pub unsafe fn copy_to(self, to: Self, count: usize) {
        self.0.copy_to(to.0, count)
    }
    pub unsafe fn copy_to_nonoverlapping(self, to: Self, count: usize) {
        self.0.copy_to(to.0, count)
    }
    pub unsafe fn copy_from(self, from: Self, count: usize) {
        from.0.copy_to(self.0, count)
    }
    pub unsafe fn copy_from_nonoverlapping(self, from: Self, count: usize) {
        from.0.copy_to(self.0, count)
    }
    pub fn align_offset(self, align: usize) -> usize {
        self.0.align_offset(align)
    }
    pub fn without_provenance(address: NonZero<usize>) -> Self {
        NonNull(address.get() as *mut T)
    }
    pub fn with_exposed_provenance(address: NonZero<usize>) -> Self {
        NonNull::without_provenance(address)
    }
}

impl<T> NonNull<[T]> {
    pub fn slice_from_raw_parts(start: NonNull<T>, len: usize) -> Self {
        NonNull(ptr::slice_from_raw_parts_mut(start.0, len))
    }
    pub fn len(self) -> usize {
        self.0.len()
    }
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }
}

impl<T: ?Sized> Copy for NonNull<T> {}
impl<T: ?Sized> Clone for NonNull<T> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T: ?Sized> PartialEq for NonNull<T> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq::<T>(self.0, other.0)
    }
}
impl<T: ?Sized> Eq for NonNull<T> {}
impl<T: ?Sized> PartialOrd for NonNull<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(Ord::cmp(&self.0, &other.0))
    }
}
impl<T: ?Sized> Ord for NonNull<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        Ord::cmp(&self.0, &other.0)
    }
}
impl<T: ?Sized> Hash for NonNull<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        ptr::hash::<T, H>(self.0, state)
    }
}
impl<T: ?Sized> From<&T> for NonNull<T> {
    fn from(reference: &T) -> Self {
        Self::from_ref(reference)
    }
}
impl<T: ?Sized> From<&mut T> for NonNull<T> {
    fn from(reference: &mut T) -> Self {
        Self::from_mut(reference)
    }
}

impl<T: ?Sized> crate::fmt::Debug for NonNull<T> {
    fn fmt(&self, f: &mut crate::fmt::Formatter<'_>) -> crate::fmt::Result {
        crate::fmt::Pointer::fmt(&self.0, f)
    }
}
