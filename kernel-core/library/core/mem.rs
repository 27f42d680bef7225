//! Sizes, moves and uninitialised memory.

use crate::fmt::{self, Debug, Formatter};
use crate::hash::{Hash, Hasher};
use crate::intrinsics;
use crate::marker::PhantomData;
use crate::ops::{Deref, DerefMut};

pub fn size_of<T>() -> usize {
    intrinsics::size_of::<T>()
}

pub fn align_of<T>() -> usize {
    intrinsics::align_of::<T>()
}

pub fn size_of_val<T: ?Sized>(value: &T) -> usize {
    intrinsics::size_of_val::<T>(value)
}

pub fn align_of_val<T: ?Sized>(value: &T) -> usize {
    intrinsics::align_of_val::<T>(value)
}

pub use self::{align_of as min_align_of, align_of_val as min_align_of_val};

pub fn needs_drop<T: ?Sized>() -> bool {
    intrinsics::needs_drop::<T>()
}

pub fn drop<T>(_value: T) {}

pub fn forget<T>(value: T) {
    intrinsics::forget(value)
}

pub fn replace<T>(place: &mut T, value: T) -> T {
    let old = intrinsics::read::<T>(place);
    intrinsics::write::<T>(place, value);
    old
}

pub fn swap<T>(a: &mut T, b: &mut T) {
    let from_a = intrinsics::read::<T>(a);
    intrinsics::write::<T>(a, intrinsics::read::<T>(b));
    intrinsics::write::<T>(b, from_a);
}

pub fn take<T: Default>(place: &mut T) -> T {
    replace(place, T::default())
}

pub unsafe fn zeroed<T>() -> T {
    intrinsics::zeroed::<T>()
}

pub unsafe fn uninitialized<T>() -> T {
    intrinsics::uninit::<T>()
}

pub unsafe fn transmute<Src, Dst>(value: Src) -> Dst {
    intrinsics::transmute::<Src, Dst>(value)
}

pub unsafe fn transmute_copy<Src, Dst>(value: &Src) -> Dst {
    assert!(
        size_of::<Src>() >= size_of::<Dst>(),
        "cannot transmute_copy if Dst is larger than Src"
    );
    intrinsics::read_unaligned(value as *const Src as *const Dst)
}

/// It is wide enough for any enum, so its size differs from the host's.
pub struct Discriminant<T>(i128, PhantomData<T>);

pub fn discriminant<T>(value: &T) -> Discriminant<T> {
    Discriminant(intrinsics::discriminant(value), PhantomData)
}

impl<T> Copy for Discriminant<T> {}
impl<T> Clone for Discriminant<T> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T> PartialEq for Discriminant<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}
impl<T> Eq for Discriminant<T> {}
impl<T> Hash for Discriminant<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        macro_rules! hash_as_one_of {
            ($($Int:ty)*) => {$(
                if intrinsics::has_discriminant_type::<T, $Int>() {
                    <$Int>::hash(&(self.0 as $Int), state);
                }
            )*};
        }
        hash_as_one_of!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
    }
}
impl<T> crate::fmt::Debug for Discriminant<T> {
    fn fmt(&self, f: &mut crate::fmt::Formatter<'_>) -> crate::fmt::Result {
        let tuple = &mut f.debug_tuple("Discriminant");
        macro_rules! show_as_one_of {
            ($($Int:ty)*) => {$(
                if intrinsics::has_discriminant_type::<T, $Int>() {
                    tuple.field(&(self.0 as $Int));
                }
            )*};
        }
        show_as_one_of!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
        tuple.finish()
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct ManuallyDrop<T: ?Sized> {
    value: T,
}

impl<T: Debug + ?Sized> Debug for ManuallyDrop<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let inner = fmt::from_fn(|f: &mut Formatter<'_>| {
            f.debug_tuple("MaybeDangling").field(&self.value).finish()
        });
        f.debug_struct("ManuallyDrop")
            .field("value", &inner)
            .finish()
    }
}

impl<T> ManuallyDrop<T> {
    pub fn new(value: T) -> ManuallyDrop<T> {
        ManuallyDrop { value }
    }
    pub fn into_inner(this: ManuallyDrop<T>) -> T {
        intrinsics::read::<T>(&this.value)
    }
    pub unsafe fn take(this: &mut ManuallyDrop<T>) -> T {
        intrinsics::read::<T>(&this.value)
    }
}

impl<T: ?Sized> ManuallyDrop<T> {
    pub unsafe fn drop(this: &mut ManuallyDrop<T>) {
        intrinsics::drop_in_place::<T>(&mut this.value)
    }
}

impl<T: ?Sized> Deref for ManuallyDrop<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: ?Sized> DerefMut for ManuallyDrop<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

#[repr(C)]
pub union MaybeUninit<T> {
    value: ManuallyDrop<T>,
}

impl<T: Copy> Copy for MaybeUninit<T> {}
impl<T: Copy> Clone for MaybeUninit<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> MaybeUninit<T> {
    pub fn new(value: T) -> Self {
        MaybeUninit {
            value: ManuallyDrop::new(value),
        }
    }
    pub fn uninit() -> Self {
        intrinsics::uninit::<Self>()
    }
    pub fn zeroed() -> Self {
        intrinsics::zeroed::<Self>()
    }
    pub fn as_ptr(&self) -> *const T {
        self as *const Self as *const T
    }
    pub fn as_mut_ptr(&mut self) -> *mut T {
        self as *mut Self as *mut T
    }

    pub fn write(&mut self, value: T) -> &mut T {
        intrinsics::write(self.as_mut_ptr(), value);
        self.assume_init_mut()
    }

    pub unsafe fn assume_init(self) -> T {
        ManuallyDrop::into_inner(self.value)
    }
    pub unsafe fn assume_init_read(&self) -> T {
        intrinsics::read(self.as_ptr())
    }
    pub unsafe fn assume_init_ref(&self) -> &T {
        &*self.as_ptr()
    }
    pub unsafe fn assume_init_mut(&mut self) -> &mut T {
        &mut *self.as_mut_ptr()
    }
    pub unsafe fn assume_init_drop(&mut self) {
        intrinsics::drop_in_place(self.as_mut_ptr())
    }
}

impl<T> [MaybeUninit<T>] {
    pub unsafe fn assume_init_ref(&self) -> &[T] {
        &*intrinsics::slice_from_parts(self.as_ptr() as *const T, self.len())
    }
    pub unsafe fn assume_init_mut(&mut self) -> &mut [T] {
        &mut *intrinsics::slice_from_parts(self.as_mut_ptr() as *const T, self.len())
    }
    pub unsafe fn assume_init_drop(&mut self) {
        intrinsics::drop_in_place::<[T]>(self.assume_init_mut())
    }

    pub fn write_copy_of_slice(&mut self, source: &[T]) -> &mut [T]
    where
        T: Copy,
    {
        let values = self.assume_init_mut();
        values.copy_from_slice(source);
        values
    }

    pub fn write_clone_of_slice(&mut self, source: &[T]) -> &mut [T]
    where
        T: Clone,
    {
        assert_eq!(
            self.len(),
            source.len(),
            "destination and source slices have different lengths"
        );
        for (element, value) in self.iter_mut().zip(source) {
            element.write(T::clone(value));
        }
        self.assume_init_mut()
    }

    host_only! { assume_init }
}

impl<T, const N: usize> From<[MaybeUninit<T>; N]> for MaybeUninit<[T; N]> {
    fn from(elements: [MaybeUninit<T>; N]) -> Self {
        intrinsics::transmute(elements)
    }
}

impl<T, const N: usize> From<MaybeUninit<[T; N]>> for [MaybeUninit<T>; N] {
    fn from(array: MaybeUninit<[T; N]>) -> Self {
        intrinsics::transmute(array)
    }
}

macro_rules! as_elements {
    ($($Elements:ty),*) => {$(
        impl<T, const N: usize> AsRef<$Elements> for MaybeUninit<[T; N]> {
            fn as_ref(&self) -> &$Elements { &*(self.as_ptr() as *const [MaybeUninit<T>; N]) }
        }
        impl<T, const N: usize> AsMut<$Elements> for MaybeUninit<[T; N]> {
            fn as_mut(&mut self) -> &mut $Elements { &mut *(self.as_mut_ptr() as *mut [MaybeUninit<T>; N]) }
        }
    )*};
}

#[wanted_by(AsRef, AsMut)]
as_elements!([MaybeUninit<T>; N], [MaybeUninit<T>]);
