//! `RefCell`, whose borrows are counted at run time.

use super::{Cell, UnsafeCell};
use crate::cmp::Ordering;
use crate::fmt::{self, Debug, Formatter};
use crate::mem;
use crate::ops::{Deref, DerefMut};

#[derive(Default)]
#[coerce_unsized]
pub struct RefCell<T: ?Sized> {
    /// The number of readers, or minus the number of writers.
    borrows: Cell<isize>,
    value: UnsafeCell<T>,
}

#[derive(Debug)]
pub struct BorrowError;

#[derive(Debug)]
pub struct BorrowMutError;

/// One borrow of a cell. It adds `weight` to the cell's count until it is dropped.
struct BorrowToken<'a> {
    borrows: &'a Cell<isize>,
    weight: isize,
}

impl<'a> BorrowToken<'a> {
    fn new(borrows: &'a Cell<isize>, weight: isize) -> Self {
        borrows.set(borrows.get().wrapping_add(weight));
        BorrowToken { borrows, weight }
    }

    fn another(&self) -> Self {
        BorrowToken::new(self.borrows, self.weight)
    }
}

impl Drop for BorrowToken<'_> {
    fn drop(&mut self) {
        self.borrows
            .set(self.borrows.get().wrapping_sub(self.weight));
    }
}

impl<T> RefCell<T> {
    pub fn new(value: T) -> Self {
        RefCell {
            borrows: Cell::new(0),
            value: UnsafeCell::new(value),
        }
    }
    pub fn into_inner(self) -> T {
        self.value.into_inner()
    }
    pub fn replace(&self, value: T) -> T {
        mem::replace(&mut *self.borrow_mut(), value)
    }

    pub fn replace_with<F: FnOnce(&mut T) -> T>(&self, f: F) -> T {
        let mut held = self.borrow_mut();
        let value = f(&mut *held);
        mem::replace(&mut *held, value)
    }

    pub fn swap(&self, other: &Self) {
        mem::swap(&mut *self.borrow_mut(), &mut *other.borrow_mut())
    }
}

impl<T: Default> RefCell<T> {
    pub fn take(&self) -> T {
        self.replace(T::default())
    }
}

impl<T: ?Sized> RefCell<T> {
    pub fn try_borrow(&self) -> Result<Ref<'_, T>, BorrowError> {
        let value = self.try_borrow_unguarded()?;
        Ok(Ref {
            value,
            token: BorrowToken::new(&self.borrows, 1),
        })
    }

    pub fn try_borrow_mut(&self) -> Result<RefMut<'_, T>, BorrowMutError> {
        if self.borrows.get() != 0 {
            return Err(BorrowMutError);
        }
        Ok(RefMut {
            value: &mut *self.value.get(),
            token: BorrowToken::new(&self.borrows, -1),
        })
    }

    pub unsafe fn try_borrow_unguarded(&self) -> Result<&T, BorrowError> {
        if self.borrows.get() < 0 {
            Err(BorrowError)
        } else {
            Ok(&*self.value.get())
        }
    }

    pub fn borrow(&self) -> Ref<'_, T> {
        match self.try_borrow() {
            Ok(held) => held,
            Err(_) => panic!("RefCell already mutably borrowed"),
        }
    }

    pub fn borrow_mut(&self) -> RefMut<'_, T> {
        match self.try_borrow_mut() {
            Ok(held) => held,
            Err(_) => panic!("RefCell already borrowed"),
        }
    }

    pub fn as_ptr(&self) -> *mut T {
        self.value.get()
    }
    pub fn get_mut(&mut self) -> &mut T {
        self.value.get_mut()
    }
}

impl<T> From<T> for RefCell<T> {
    fn from(value: T) -> Self {
        RefCell::new(value)
    }
}
impl<T: Clone> Clone for RefCell<T> {
    fn clone(&self) -> Self {
        RefCell::new(T::clone(&*self.borrow()))
    }

    fn clone_from(&mut self, source: &Self) {
        T::clone_from(self.get_mut(), &*source.borrow())
    }
}
impl<T: PartialEq + ?Sized> PartialEq for RefCell<T> {
    fn eq(&self, other: &Self) -> bool {
        *self.borrow() == *other.borrow()
    }
}
impl<T: Eq + ?Sized> Eq for RefCell<T> {}
impl<T: PartialOrd + ?Sized> PartialOrd for RefCell<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        T::partial_cmp(&*self.borrow(), &*other.borrow())
    }

    fn lt(&self, other: &Self) -> bool {
        *self.borrow() < *other.borrow()
    }

    fn le(&self, other: &Self) -> bool {
        *self.borrow() <= *other.borrow()
    }

    fn gt(&self, other: &Self) -> bool {
        *self.borrow() > *other.borrow()
    }

    fn ge(&self, other: &Self) -> bool {
        *self.borrow() >= *other.borrow()
    }
}
impl<T: Ord + ?Sized> Ord for RefCell<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        <T as Ord>::cmp(&*self.borrow(), &*other.borrow())
    }
}
impl<T: Debug + ?Sized> Debug for RefCell<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.try_borrow() {
            Ok(value) => f.debug_struct("RefCell").field("value", &*value).finish(),
            Err(_) => f
                .debug_struct("RefCell")
                .field("value", &fmt::Verbatim("<borrowed>"))
                .finish(),
        }
    }
}

#[coerce_unsized]
pub struct Ref<'a, T: ?Sized> {
    value: &'a T,
    token: BorrowToken<'a>,
}

impl<'a, T: ?Sized> Ref<'a, T> {
    pub fn clone(this: &Self) -> Self {
        Ref {
            value: this.value,
            token: this.token.another(),
        }
    }

    pub fn map<U: ?Sized, F: FnOnce(&T) -> &U>(this: Self, f: F) -> Ref<'a, U> {
        Ref {
            value: f(this.value),
            token: this.token,
        }
    }

    pub fn filter_map<U: ?Sized, F: FnOnce(&T) -> Option<&U>>(
        this: Self,
        f: F,
    ) -> Result<Ref<'a, U>, Self> {
        match f(this.value) {
            Some(value) => Ok(Ref {
                value,
                token: this.token,
            }),
            None => Err(this),
        }
    }

    pub fn map_split<U: ?Sized, V: ?Sized, F: FnOnce(&T) -> (&U, &V)>(
        this: Self,
        f: F,
    ) -> (Ref<'a, U>, Ref<'a, V>) {
        let (a, b) = f(this.value);
        (
            Ref {
                value: a,
                token: this.token.another(),
            },
            Ref {
                value: b,
                token: this.token,
            },
        )
    }
}

impl<T: ?Sized> Deref for Ref<'_, T> {
    type Target = T;
    fn deref(&self) -> &T {
        self.value
    }
}

#[coerce_unsized]
pub struct RefMut<'a, T: ?Sized> {
    value: &'a mut T,
    token: BorrowToken<'a>,
}

impl<'a, T: ?Sized> RefMut<'a, T> {
    pub fn map<U: ?Sized, F: FnOnce(&mut T) -> &mut U>(this: Self, f: F) -> RefMut<'a, U> {
        RefMut {
            value: f(this.value),
            token: this.token,
        }
    }

    pub fn filter_map<U: ?Sized, F: FnOnce(&mut T) -> Option<&mut U>>(
        this: Self,
        f: F,
    ) -> Result<RefMut<'a, U>, Self> {
        match f(&mut *this.value) {
            Some(value) => Ok(RefMut {
                value,
                token: this.token,
            }),
            None => Err(this),
        }
    }

    pub fn map_split<U: ?Sized, V: ?Sized, F: FnOnce(&mut T) -> (&mut U, &mut V)>(
        this: Self,
        f: F,
    ) -> (RefMut<'a, U>, RefMut<'a, V>) {
        let (a, b) = f(this.value);
        (
            RefMut {
                value: a,
                token: this.token.another(),
            },
            RefMut {
                value: b,
                token: this.token,
            },
        )
    }
}

impl<T: ?Sized> Deref for RefMut<'_, T> {
    type Target = T;
    fn deref(&self) -> &T {
        &*self.value
    }
}

impl<T: ?Sized> DerefMut for RefMut<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut *self.value
    }
}

impl<T: Debug + ?Sized> Debug for Ref<'_, T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        T::fmt(self.value, f)
    }
}

impl<T: Debug + ?Sized> Debug for RefMut<'_, T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        T::fmt(self.value, f)
    }
}
