//! Iterators made from values and closures.

use super::{FusedIterator, Take, exactly};
use crate::marker::PhantomData;

pub struct Empty<T>(PhantomData<T>);

pub fn empty<T>() -> Empty<T> {
    Empty(PhantomData)
}

impl<T> Iterator for Empty<T> {
    type Item = T;
    const __EXACT: bool = true;
    const __SINGLE: bool = true;

    fn next(&mut self) -> Option<T> {
        None
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        exactly(0)
    }
}

impl<T> DoubleEndedIterator for Empty<T> {
    fn next_back(&mut self) -> Option<T> {
        None
    }
}
impl<T> ExactSizeIterator for Empty<T> {}
impl<T> FusedIterator for Empty<T> {}
impl<T> Clone for Empty<T> {
    fn clone(&self) -> Self {
        empty()
    }
}
impl<T> Default for Empty<T> {
    fn default() -> Self {
        empty()
    }
}

#[derive(Clone)]
pub struct Once<T>(Option<T>);

pub fn once<T>(value: T) -> Once<T> {
    Once(Some(value))
}

impl<T> Iterator for Once<T> {
    type Item = T;
    const __EXACT: bool = true;
    const __SINGLE: bool = true;

    fn next(&mut self) -> Option<T> {
        self.0.take()
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        exactly(self.0.is_some() as usize)
    }
}

impl<T> DoubleEndedIterator for Once<T> {
    fn next_back(&mut self) -> Option<T> {
        self.0.take()
    }
}
impl<T> ExactSizeIterator for Once<T> {}
impl<T> FusedIterator for Once<T> {}

#[derive(Clone)]
pub struct OnceWith<F>(Option<F>);

pub fn once_with<A, F: FnOnce() -> A>(make: F) -> OnceWith<F> {
    OnceWith(Some(make))
}

impl<A, F: FnOnce() -> A> Iterator for OnceWith<F> {
    type Item = A;
    const __EXACT: bool = true;
    const __SINGLE: bool = true;

    fn next(&mut self) -> Option<A> {
        let make = self.0.take()?;
        Some(make())
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        exactly(self.0.is_some() as usize)
    }
}

impl<A, F: FnOnce() -> A> DoubleEndedIterator for OnceWith<F> {
    fn next_back(&mut self) -> Option<A> {
        self.next()
    }
}
impl<A, F: FnOnce() -> A> ExactSizeIterator for OnceWith<F> {}
impl<A, F: FnOnce() -> A> FusedIterator for OnceWith<F> {}

#[derive(Clone)]
pub struct Repeat<A>(A);

pub fn repeat<T: Clone>(value: T) -> Repeat<T> {
    Repeat(value)
}

impl<A: Clone> Iterator for Repeat<A> {
    type Item = A;
    const __EXACT: bool = true;

    fn next(&mut self) -> Option<A> {
        Some(A::clone(&self.0))
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        (usize::MAX, None)
    }
    fn __advance(&mut self, _: usize) -> usize {
        0
    }
    fn last(self) -> Option<A> {
        panic!("iterator is infinite")
    }
    fn count(self) -> usize {
        panic!("iterator is infinite")
    }
}

impl<A: Clone> DoubleEndedIterator for Repeat<A> {
    fn next_back(&mut self) -> Option<A> {
        self.next()
    }
    fn __advance_back(&mut self, _: usize) -> usize {
        0
    }
}

impl<A: Clone> FusedIterator for Repeat<A> {}
impl<A: Clone> ExactSizeIterator for Take<Repeat<A>> {}

impl<A: Clone> DoubleEndedIterator for Take<Repeat<A>> {
    fn next_back(&mut self) -> Option<A> {
        self.next()
    }
    fn __advance_back(&mut self, n: usize) -> usize {
        self.__advance(n)
    }
    fn nth_back(&mut self, n: usize) -> Option<A> {
        self.nth(n)
    }
}

#[derive(Clone, Copy)]
pub struct RepeatWith<F>(F);

pub fn repeat_with<A, F: FnMut() -> A>(make: F) -> RepeatWith<F> {
    RepeatWith(make)
}

impl<A, F: FnMut() -> A> Iterator for RepeatWith<F> {
    type Item = A;
    const __EXACT: bool = true;

    fn next(&mut self) -> Option<A> {
        Some((self.0)())
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        (usize::MAX, None)
    }
}

impl<A, F: FnMut() -> A> FusedIterator for RepeatWith<F> {}
impl<A, F: FnMut() -> A> ExactSizeIterator for Take<RepeatWith<F>> {}

#[derive(Clone)]
pub struct RepeatN<A> {
    /// The last item is the value itself, so this is `None` once `left` is zero.
    value: Option<A>,
    left: usize,
}

pub fn repeat_n<T: Clone>(value: T, count: usize) -> RepeatN<T> {
    RepeatN {
        value: (count > 0).then_some(value),
        left: count,
    }
}

impl<A: Clone> Iterator for RepeatN<A> {
    type Item = A;
    const __EXACT: bool = true;

    fn next(&mut self) -> Option<A> {
        self.left = self.left.checked_sub(1)?;
        if self.left == 0 {
            self.value.take()
        } else {
            self.value.clone()
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        exactly(self.left)
    }

    fn __advance(&mut self, n: usize) -> usize {
        let taken = n.min(self.left);
        self.left = self.left.wrapping_sub(taken);
        if self.left == 0 {
            self.value = None;
        }
        n.wrapping_sub(taken)
    }

    fn last(self) -> Option<A> {
        self.value
    }
    fn count(self) -> usize {
        self.left
    }
}

impl<A: Clone> DoubleEndedIterator for RepeatN<A> {
    fn next_back(&mut self) -> Option<A> {
        self.next()
    }
    fn __advance_back(&mut self, n: usize) -> usize {
        self.__advance(n)
    }
}

impl<A: Clone> ExactSizeIterator for RepeatN<A> {}
impl<A: Clone> FusedIterator for RepeatN<A> {}

#[derive(Clone)]
pub struct FromFn<F>(F);

pub fn from_fn<T, F: FnMut() -> Option<T>>(f: F) -> FromFn<F> {
    FromFn(f)
}

impl<T, F: FnMut() -> Option<T>> Iterator for FromFn<F> {
    type Item = T;
    fn next(&mut self) -> Option<T> {
        (self.0)()
    }
}

#[derive(Clone)]
pub struct Successors<T, F> {
    upcoming: Option<T>,
    successor: F,
}

pub fn successors<T, F: FnMut(&T) -> Option<T>>(
    first: Option<T>,
    successor: F,
) -> Successors<T, F> {
    Successors {
        upcoming: first,
        successor,
    }
}

impl<T, F: FnMut(&T) -> Option<T>> Iterator for Successors<T, F> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        let item = self.upcoming.take()?;
        self.upcoming = (self.successor)(&item);
        Some(item)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        if self.upcoming.is_some() {
            (1, None)
        } else {
            exactly(0)
        }
    }
}

impl<T, F: FnMut(&T) -> Option<T>> FusedIterator for Successors<T, F> {}
