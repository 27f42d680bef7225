//! `Peekable`.

use super::add_hints;
use crate::iter::{FusedIterator, exactly};

pub struct Peekable<I: Iterator> {
    pub(crate) iter: I,
    pub(crate) peeked: Option<Option<I::Item>>,
}

impl<I: Iterator + Clone> Clone for Peekable<I>
where
    I::Item: Clone,
{
    fn clone(&self) -> Self {
        Peekable {
            iter: I::clone(&self.iter),
            peeked: self.peeked.clone(),
        }
    }
}

impl<I: Iterator> Peekable<I> {
    pub fn peek(&mut self) -> Option<&I::Item> {
        Some(&*self.peek_mut()?)
    }

    pub fn peek_mut(&mut self) -> Option<&mut I::Item> {
        if self.peeked.is_none() {
            self.peeked = Some(self.iter.next());
        }
        self.peeked.as_mut()?.as_mut()
    }

    pub fn next_if(&mut self, accept: impl FnOnce(&I::Item) -> bool) -> Option<I::Item> {
        if accept(self.peek()?) {
            self.next()
        } else {
            None
        }
    }

    pub fn next_if_eq<T: ?Sized>(&mut self, expected: &T) -> Option<I::Item>
    where
        I::Item: PartialEq<T>,
    {
        if *self.peek()? == *expected {
            self.next()
        } else {
            None
        }
    }

    pub fn next_if_map<R>(&mut self, f: impl FnOnce(I::Item) -> Result<R, I::Item>) -> Option<R> {
        self.peek()?;
        match f(self.next()?) {
            Ok(mapped) => Some(mapped),
            Err(item) => {
                self.peeked = Some(Some(item));
                None
            }
        }
    }

    pub fn next_if_map_mut<R>(&mut self, f: impl FnOnce(&mut I::Item) -> Option<R>) -> Option<R> {
        let mapped = f(self.peek_mut()?)?;
        self.peeked = None;
        Some(mapped)
    }
}

impl<I: Iterator> Iterator for Peekable<I> {
    type Item = I::Item;
    const __EXACT: bool = I::__EXACT;

    fn next(&mut self) -> Option<I::Item> {
        match self.peeked.take() {
            Some(item) => item,
            None => self.iter.next(),
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        match &self.peeked {
            Some(None) => exactly(0),
            Some(_) => add_hints(exactly(1), self.iter.size_hint()),
            None => self.iter.size_hint(),
        }
    }

    fn nth(&mut self, n: usize) -> Option<I::Item> {
        match self.peeked.take() {
            None => self.iter.nth(n),
            Some(Some(_)) if n > 0 => self.iter.nth(n.wrapping_sub(1)),
            Some(item) => item,
        }
    }

    fn count(self) -> usize {
        match self.peeked {
            Some(None) => 0,
            Some(_) => self.iter.count() + 1,
            None => self.iter.count(),
        }
    }

    fn last(self) -> Option<I::Item> {
        let first = match self.peeked {
            Some(item) => Some(item?),
            None => None,
        };
        self.iter.last().or(first)
    }

    fn fold<A, G: FnMut(A, I::Item) -> A>(self, init: A, mut g: G) -> A {
        match self.peeked {
            Some(None) => init,
            Some(Some(first)) => self.iter.fold(g(init, first), g),
            None => self.iter.fold(init, g),
        }
    }

    fn __find_map<R, G: FnMut(I::Item) -> Option<R>>(&mut self, mut g: G) -> Option<R> {
        if let Some(first) = self.peeked.take()
            && let Some(found) = g(first?)
        {
            return Some(found);
        }
        self.iter.__find_map(g)
    }
}

impl<I: DoubleEndedIterator> DoubleEndedIterator for Peekable<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        if matches!(self.peeked, Some(None)) {
            return None;
        }
        match self.iter.next_back() {
            None => self.peeked.as_mut()?.take(),
            item => item,
        }
    }

    fn rfold<A, G: FnMut(A, I::Item) -> A>(self, init: A, mut g: G) -> A {
        match self.peeked {
            Some(None) => init,
            Some(Some(first)) => {
                let folded = self.iter.rfold(init, &mut g);
                g(folded, first)
            }
            None => self.iter.rfold(init, g),
        }
    }

    fn __rfind_map<R, G: FnMut(I::Item) -> Option<R>>(&mut self, mut g: G) -> Option<R> {
        if let Some(None) = self.peeked {
            self.peeked = None;
            return None;
        }
        match self.iter.__rfind_map(&mut g) {
            None => g(self.peeked.take()??),
            found => found,
        }
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for Peekable<I> {}
impl<I: FusedIterator> FusedIterator for Peekable<I> {}
