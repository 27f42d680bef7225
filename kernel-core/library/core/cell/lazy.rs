//! `LazyCell`.

use super::{Cell, OnceCell};
use crate::ops::{Deref, DerefMut};

pub struct LazyCell<T, F = fn() -> T> {
    value: OnceCell<T>,
    init: Cell<Option<F>>,
}

impl<T, F: FnOnce() -> T> LazyCell<T, F> {
    pub fn new(init: F) -> Self {
        LazyCell {
            value: OnceCell::new(),
            init: Cell::new(Some(init)),
        }
    }
    pub fn force(this: &Self) -> &T {
        this.value.get_or_init(|| {
            this.init
                .take()
                .expect("LazyCell instance has previously been poisoned")()
        })
    }
    pub fn force_mut(this: &mut Self) -> &mut T {
        LazyCell::force(this);
        this.value.get_mut().unwrap_unchecked()
    }
}

impl<T, F> LazyCell<T, F> {
    pub fn get(this: &Self) -> Option<&T> {
        this.value.get()
    }
    pub fn get_mut(this: &mut Self) -> Option<&mut T> {
        this.value.get_mut()
    }
}

impl<T, F: FnOnce() -> T> Deref for LazyCell<T, F> {
    type Target = T;
    fn deref(&self) -> &T {
        LazyCell::force(self)
    }
}

impl<T, F: FnOnce() -> T> DerefMut for LazyCell<T, F> {
    fn deref_mut(&mut self) -> &mut T {
        LazyCell::force_mut(self)
    }
}

impl<T: Default> Default for LazyCell<T> {
    fn default() -> Self {
        LazyCell::<T>::new(T::default)
    }
}
