//! Mutation through shared references.

mod checked;
#[wanted_by(lazy)]
mod lazy;

pub use self::checked::{BorrowError, BorrowMutError, Ref, RefCell, RefMut};
pub use self::lazy::LazyCell;
use crate::cmp::Ordering;
use crate::fmt::{self, Debug, Formatter};
use crate::{intrinsics, mem};

#[derive(Default)]
#[repr(transparent)]
#[coerce_unsized]
pub struct UnsafeCell<T: ?Sized> {
    value: T,
}

impl<T> UnsafeCell<T> {
    pub fn new(value: T) -> Self {
        UnsafeCell { value }
    }
    pub fn into_inner(self) -> T {
        self.value
    }
}

impl<T: ?Sized> UnsafeCell<T> {
    pub fn from_mut(value: &mut T) -> &mut Self {
        &mut *(value as *mut T as *mut Self)
    }
    pub fn get(&self) -> *mut T {
        &self.value as *const T as *mut T
    }
    pub fn get_mut(&mut self) -> &mut T {
        &mut self.value
    }
    pub fn raw_get(this: *const Self) -> *mut T {
        this as *mut T
    }
}

impl<T> From<T> for UnsafeCell<T> {
    fn from(value: T) -> Self {
        UnsafeCell { value }
    }
}

#[derive(Default)]
#[repr(transparent)]
#[coerce_unsized]
pub struct Cell<T: ?Sized> {
    value: UnsafeCell<T>,
}

impl<T> Cell<T> {
    pub fn new(value: T) -> Self {
        Cell {
            value: UnsafeCell::new(value),
        }
    }
    pub fn set(&self, value: T) {
        drop(self.replace(value))
    }
    pub fn replace(&self, value: T) -> T {
        mem::replace(&mut *self.value.get(), value)
    }
    pub fn swap(&self, other: &Self) {
        mem::swap(&mut *self.value.get(), &mut *other.value.get())
    }
    pub fn into_inner(self) -> T {
        self.value.into_inner()
    }
}

impl<T: Copy> Cell<T> {
    pub fn get(&self) -> T {
        *self.value.get()
    }
    pub fn update(&self, f: impl FnOnce(T) -> T) {
        self.set(f(self.get()))
    }
}

impl<T: Default> Cell<T> {
    pub fn take(&self) -> T {
        self.replace(T::default())
    }
}

impl<T: ?Sized> Cell<T> {
    pub fn as_ptr(&self) -> *mut T {
        self.value.get()
    }
    pub fn get_mut(&mut self) -> &mut T {
        self.value.get_mut()
    }
    pub fn from_mut(value: &mut T) -> &Self {
        &*(value as *mut T as *const Self)
    }
}

impl<T> Cell<[T]> {
    pub fn as_slice_of_cells(&self) -> &[Cell<T>] {
        let values = self.as_ptr();
        &*intrinsics::slice_from_parts(values as *const Cell<T>, values.len())
    }
}

impl<T, const N: usize> Cell<[T; N]> {
    pub fn as_array_of_cells(&self) -> &[Cell<T>; N] {
        &*(self.as_ptr() as *const [Cell<T>; N])
    }
}

impl<T, const N: usize> AsRef<[Cell<T>; N]> for Cell<[T; N]> {
    fn as_ref(&self) -> &[Cell<T>; N] {
        self.as_array_of_cells()
    }
}
impl<T, const N: usize> AsRef<[Cell<T>]> for Cell<[T; N]> {
    fn as_ref(&self) -> &[Cell<T>] {
        self.as_array_of_cells()
    }
}
impl<T> AsRef<[Cell<T>]> for Cell<[T]> {
    fn as_ref(&self) -> &[Cell<T>] {
        self.as_slice_of_cells()
    }
}

impl<T> From<T> for Cell<T> {
    fn from(value: T) -> Self {
        Cell::new(value)
    }
}
impl<T: Copy> Clone for Cell<T> {
    fn clone(&self) -> Self {
        Cell::new(self.get())
    }
}
impl<T: Copy + PartialEq> PartialEq for Cell<T> {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}
impl<T: Copy + Eq> Eq for Cell<T> {}
impl<T: Copy + PartialOrd> PartialOrd for Cell<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        T::partial_cmp(&self.get(), &other.get())
    }

    fn lt(&self, other: &Self) -> bool {
        self.get() < other.get()
    }

    fn le(&self, other: &Self) -> bool {
        self.get() <= other.get()
    }

    fn gt(&self, other: &Self) -> bool {
        self.get() > other.get()
    }

    fn ge(&self, other: &Self) -> bool {
        self.get() >= other.get()
    }
}
impl<T: Copy + Ord> Ord for Cell<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        <T as Ord>::cmp(&self.get(), &other.get())
    }
}
impl<T: Copy + Debug> Debug for Cell<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cell").field("value", &self.get()).finish()
    }
}

pub struct OnceCell<T> {
    value: UnsafeCell<Option<T>>,
}

impl<T> OnceCell<T> {
    pub fn new() -> Self {
        OnceCell {
            value: UnsafeCell::new(None),
        }
    }
    pub fn get(&self) -> Option<&T> {
        Option::as_ref(&*self.value.get())
    }
    pub fn get_mut(&mut self) -> Option<&mut T> {
        self.value.get_mut().as_mut()
    }

    pub fn set(&self, value: T) -> Result<(), T> {
        if self.get().is_some() {
            return Err(value);
        }
        *self.value.get() = Some(value);
        Ok(())
    }

    pub fn get_or_init<F: FnOnce() -> T>(&self, f: F) -> &T {
        if self.get().is_none() {
            assert!(self.set(f()).is_ok(), "reentrant init");
        }
        self.get().unwrap_unchecked()
    }

    pub fn into_inner(self) -> Option<T> {
        self.value.into_inner()
    }
    pub fn take(&mut self) -> Option<T> {
        self.value.get_mut().take()
    }
}

impl<T> Default for OnceCell<T> {
    fn default() -> Self {
        OnceCell::new()
    }
}
impl<T> From<T> for OnceCell<T> {
    fn from(value: T) -> Self {
        OnceCell {
            value: UnsafeCell::new(Some(value)),
        }
    }
}
impl<T: Clone> Clone for OnceCell<T> {
    fn clone(&self) -> Self {
        OnceCell {
            value: UnsafeCell::new(self.get().cloned()),
        }
    }
}
impl<T: PartialEq> PartialEq for OnceCell<T> {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}
impl<T: Eq> Eq for OnceCell<T> {}

impl<T: ?Sized> Debug for UnsafeCell<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_struct("UnsafeCell").finish_non_exhaustive()
    }
}

impl<T: Debug> Debug for OnceCell<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.get() {
            Some(value) => f.debug_tuple("OnceCell").field(value).finish(),
            None => f
                .debug_tuple("OnceCell")
                .field(&fmt::Verbatim("<uninit>"))
                .finish(),
        }
    }
}
