//! Arrays.

mod iter;

pub use self::iter::IntoIter;
use crate::cmp::Ordering;
use crate::mem::ManuallyDrop;
use crate::ops::{Index, IndexMut};
use crate::{intrinsics, slice};

#[derive(Clone, Copy, Debug)]
pub struct TryFromSliceError(());

impl From<crate::convert::Infallible> for TryFromSliceError {
    fn from(never: crate::convert::Infallible) -> Self {
        match never {}
    }
}

pub fn from_fn<T, const N: usize, F: FnMut(usize) -> T>(mut f: F) -> [T; N] {
    let mut array = intrinsics::uninit::<[T; N]>();
    let mut index = 0usize;
    while index < N {
        let value = f(index);
        intrinsics::write(element(&mut array, index), value);
        index = index.wrapping_add(1);
    }
    array
}

pub fn repeat<T: Clone, const N: usize>(value: T) -> [T; N] {
    let mut values = crate::iter::repeat_n(value, N);
    from_fn(|_: usize| values.next().unwrap_unchecked())
}

pub fn from_ref<T>(value: &T) -> &[T; 1] {
    &*(value as *const T as *const [T; 1])
}

pub fn from_mut<T>(value: &mut T) -> &mut [T; 1] {
    &mut *(value as *mut T as *mut [T; 1])
}

fn element<T, const N: usize>(array: &[T; N], index: usize) -> *mut T {
    intrinsics::offset(array as *const [T; N] as *const T, index as isize)
}

impl<T, const N: usize> [T; N] {
    pub fn as_slice(&self) -> &[T] {
        self
    }
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        self
    }
    pub fn each_ref(&self) -> [&T; N] {
        from_fn(|index: usize| &*element(self, index))
    }
    pub fn each_mut(&mut self) -> [&mut T; N] {
        from_fn(|index: usize| &mut *element(self, index))
    }

    pub fn map<F: FnMut(T) -> U, U>(self, mut f: F) -> [U; N] {
        let source = ManuallyDrop::new(self);
        from_fn(|index: usize| f(element::<T, N>(&*source, index).read()))
    }
}

impl<T: Clone, const N: usize> Clone for [T; N] {
    fn clone(&self) -> Self {
        from_fn(|index: usize| T::clone(&*element(self, index)))
    }

    fn clone_from(&mut self, source: &Self) {
        <[T]>::clone_from_slice(self, source)
    }
}

#[stand_in]
impl<T: Default, const N: usize> Default for [T; N] {
    fn default() -> Self {
        from_fn(|_: usize| T::default())
    }
}

impl<T, const N: usize> AsRef<[T]> for [T; N] {
    fn as_ref(&self) -> &[T] {
        self
    }
}

impl<T, const N: usize> AsMut<[T]> for [T; N] {
    fn as_mut(&mut self) -> &mut [T] {
        self
    }
}

impl<T, I, const N: usize> Index<I> for [T; N]
where
    [T]: Index<I>,
{
    type Output = <[T] as Index<I>>::Output;
    fn index(&self, index: I) -> &<[T] as Index<I>>::Output {
        <[T] as Index<I>>::index(self, index)
    }
}

impl<T, I, const N: usize> IndexMut<I> for [T; N]
where
    [T]: IndexMut<I>,
{
    fn index_mut(&mut self, index: I) -> &mut <[T] as Index<I>>::Output {
        <[T] as IndexMut<I>>::index_mut(self, index)
    }
}

impl<T: Copy, const N: usize> TryFrom<&[T]> for [T; N] {
    type Error = TryFromSliceError;
    fn try_from(slice: &[T]) -> Result<Self, TryFromSliceError> {
        slice.as_array::<N>().copied().ok_or(TryFromSliceError(()))
    }
}

impl<T: Copy, const N: usize> TryFrom<&mut [T]> for [T; N] {
    type Error = TryFromSliceError;
    fn try_from(slice: &mut [T]) -> Result<Self, TryFromSliceError> {
        slice.as_array::<N>().copied().ok_or(TryFromSliceError(()))
    }
}

impl<'a, T, const N: usize> TryFrom<&'a [T]> for &'a [T; N] {
    type Error = TryFromSliceError;
    fn try_from(slice: &'a [T]) -> Result<Self, TryFromSliceError> {
        slice.as_array::<N>().ok_or(TryFromSliceError(()))
    }
}

impl<'a, T, const N: usize> TryFrom<&'a mut [T]> for &'a mut [T; N] {
    type Error = TryFromSliceError;
    fn try_from(slice: &'a mut [T]) -> Result<Self, TryFromSliceError> {
        slice.as_mut_array::<N>().ok_or(TryFromSliceError(()))
    }
}

macro_rules! equalities {
    ($($Left:ty, $Right:ty;)*) => {$(
        impl<T: PartialEq<U>, U, const N: usize> PartialEq<$Right> for $Left {
            fn eq(&self, other: &$Right) -> bool { slice::equal::<T, U>(self, other) }
        }
    )*};
}

#[wanted_by(PartialEq)]
equalities! {
    [T; N], [U; N];
    [T; N], [U];
    [T; N], &[U];
    [T; N], &mut [U];
    [T], [U; N];
    &[T], [U; N];
    &mut [T], [U; N];
}

impl<T: Eq, const N: usize> Eq for [T; N] {}

impl<T: PartialOrd, const N: usize> PartialOrd for [T; N] {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        <[T] as PartialOrd>::partial_cmp(self, other)
    }
}

impl<T: Ord, const N: usize> Ord for [T; N] {
    fn cmp(&self, other: &Self) -> Ordering {
        <[T] as Ord>::cmp(self, other)
    }
}
