//! Adapters whose closure decides which items are yielded.

use crate::iter::FusedIterator;
use crate::iter::search::fold_by_search;

#[derive(Clone)]
pub struct Filter<I, P> {
    pub(crate) iter: I,
    pub(crate) predicate: P,
}

impl<I: Iterator, P: FnMut(&I::Item) -> bool> Iterator for Filter<I, P> {
    type Item = I::Item;
    const __SINGLE: bool = I::__SINGLE;

    fn next(&mut self) -> Option<I::Item> {
        self.iter.find(&mut self.predicate)
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, self.iter.size_hint().1)
    }

    fn fold<A, G: FnMut(A, I::Item) -> A>(self, init: A, mut g: G) -> A {
        let mut predicate = self.predicate;
        self.iter.fold(init, move |folded: A, item: I::Item| {
            if predicate(&item) {
                g(folded, item)
            } else {
                folded
            }
        })
    }

    fn __find_map<R, G: FnMut(I::Item) -> Option<R>>(&mut self, mut g: G) -> Option<R> {
        let predicate = &mut self.predicate;
        self.iter
            .__find_map(move |item: I::Item| if predicate(&item) { g(item) } else { None })
    }
}

impl<I: DoubleEndedIterator, P: FnMut(&I::Item) -> bool> DoubleEndedIterator for Filter<I, P> {
    fn next_back(&mut self) -> Option<I::Item> {
        self.iter.rfind(&mut self.predicate)
    }

    fn rfold<A, G: FnMut(A, I::Item) -> A>(self, init: A, mut g: G) -> A {
        let mut predicate = self.predicate;
        self.iter.rfold(init, move |folded: A, item: I::Item| {
            if predicate(&item) {
                g(folded, item)
            } else {
                folded
            }
        })
    }

    fn __rfind_map<R, G: FnMut(I::Item) -> Option<R>>(&mut self, mut g: G) -> Option<R> {
        let predicate = &mut self.predicate;
        self.iter
            .__rfind_map(move |item: I::Item| if predicate(&item) { g(item) } else { None })
    }
}
impl<I: FusedIterator, P: FnMut(&I::Item) -> bool> FusedIterator for Filter<I, P> {}

#[derive(Clone)]
pub struct FilterMap<I, F> {
    pub(crate) iter: I,
    pub(crate) f: F,
}

impl<B, I: Iterator, F: FnMut(I::Item) -> Option<B>> Iterator for FilterMap<I, F> {
    type Item = B;
    const __SINGLE: bool = I::__SINGLE;

    fn next(&mut self) -> Option<B> {
        self.iter.find_map(&mut self.f)
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, self.iter.size_hint().1)
    }

    fn fold<A, G: FnMut(A, B) -> A>(self, init: A, mut g: G) -> A {
        let mut f = self.f;
        self.iter
            .fold(init, move |folded: A, item: I::Item| match f(item) {
                Some(kept) => g(folded, kept),
                None => folded,
            })
    }

    fn __find_map<R, G: FnMut(B) -> Option<R>>(&mut self, mut g: G) -> Option<R> {
        let f = &mut self.f;
        self.iter.__find_map(move |item: I::Item| g(f(item)?))
    }
}

impl<B, I: DoubleEndedIterator, F: FnMut(I::Item) -> Option<B>> DoubleEndedIterator
    for FilterMap<I, F>
{
    fn next_back(&mut self) -> Option<B> {
        self.iter.__rfind_map(&mut self.f)
    }

    fn rfold<A, G: FnMut(A, B) -> A>(self, init: A, mut g: G) -> A {
        let mut f = self.f;
        self.iter
            .rfold(init, move |folded: A, item: I::Item| match f(item) {
                Some(kept) => g(folded, kept),
                None => folded,
            })
    }

    fn __rfind_map<R, G: FnMut(B) -> Option<R>>(&mut self, mut g: G) -> Option<R> {
        let f = &mut self.f;
        self.iter.__rfind_map(move |item: I::Item| g(f(item)?))
    }
}

impl<B, I: FusedIterator, F: FnMut(I::Item) -> Option<B>> FusedIterator for FilterMap<I, F> {}

#[derive(Clone)]
pub struct SkipWhile<I, P> {
    pub(crate) iter: I,
    pub(crate) predicate: P,
    pub(crate) started: bool,
}

impl<I: Iterator, P: FnMut(&I::Item) -> bool> Iterator for SkipWhile<I, P> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        let (started, predicate) = (&mut self.started, &mut self.predicate);
        self.iter.find(move |item: &I::Item| {
            *started = *started || !predicate(item);
            *started
        })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, self.iter.size_hint().1)
    }

    fn fold<A, G: FnMut(A, I::Item) -> A>(mut self, init: A, mut g: G) -> A {
        if self.started {
            return self.iter.fold(init, g);
        }
        match self.next() {
            Some(first) => self.iter.fold(g(init, first), g),
            None => init,
        }
    }

    fn __find_map<R, G: FnMut(I::Item) -> Option<R>>(&mut self, mut g: G) -> Option<R> {
        if !self.started
            && let Some(found) = g(self.next()?)
        {
            return Some(found);
        }
        self.iter.__find_map(g)
    }
}

impl<I: FusedIterator, P: FnMut(&I::Item) -> bool> FusedIterator for SkipWhile<I, P> {}

#[derive(Clone)]
pub struct TakeWhile<I, P> {
    pub(crate) iter: I,
    pub(crate) predicate: P,
    pub(crate) stopped: bool,
}

impl<I: Iterator, P: FnMut(&I::Item) -> bool> Iterator for TakeWhile<I, P> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        if self.stopped {
            return None;
        }
        let item = self.iter.next()?;
        if (self.predicate)(&item) {
            return Some(item);
        }
        self.stopped = true;
        None
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (
            0,
            if self.stopped {
                Some(0)
            } else {
                self.iter.size_hint().1
            },
        )
    }

    fn __find_map<R, G: FnMut(I::Item) -> Option<R>>(&mut self, mut g: G) -> Option<R> {
        if self.stopped {
            return None;
        }
        let (stopped, predicate) = (&mut self.stopped, &mut self.predicate);
        self.iter.__find_map(move |item: I::Item| {
            *stopped = !predicate(&item);
            if *stopped {
                Some(None)
            } else {
                g(item).map(Some)
            }
        })?
    }

    fn fold<A, G: FnMut(A, I::Item) -> A>(mut self, init: A, g: G) -> A {
        fold_by_search(&mut self, init, g)
    }
}

impl<I: FusedIterator, P: FnMut(&I::Item) -> bool> FusedIterator for TakeWhile<I, P> {}

#[derive(Clone)]
pub struct MapWhile<I, P> {
    pub(crate) iter: I,
    pub(crate) f: P,
}

impl<B, I: Iterator, P: FnMut(I::Item) -> Option<B>> Iterator for MapWhile<I, P> {
    type Item = B;

    fn next(&mut self) -> Option<B> {
        let item = self.iter.next()?;
        (self.f)(item)
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, self.iter.size_hint().1)
    }

    fn __find_map<R, G: FnMut(B) -> Option<R>>(&mut self, mut g: G) -> Option<R> {
        let f = &mut self.f;
        self.iter.__find_map(move |item: I::Item| match f(item) {
            Some(mapped) => g(mapped).map(Some),
            None => Some(None),
        })?
    }

    fn fold<A, G: FnMut(A, B) -> A>(mut self, init: A, g: G) -> A {
        fold_by_search(&mut self, init, g)
    }
}

#[derive(Clone)]
pub struct Scan<I, St, F> {
    pub(crate) iter: I,
    pub(crate) f: F,
    pub(crate) state: St,
}

impl<B, I: Iterator, St, F: FnMut(&mut St, I::Item) -> Option<B>> Iterator for Scan<I, St, F> {
    type Item = B;

    fn next(&mut self) -> Option<B> {
        let item = self.iter.next()?;
        (self.f)(&mut self.state, item)
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, self.iter.size_hint().1)
    }

    fn __find_map<R, G: FnMut(B) -> Option<R>>(&mut self, g: G) -> Option<R> {
        let (f, state) = (&mut self.f, &mut self.state);
        let mut mapped = MapWhile {
            iter: &mut self.iter,
            f: move |item: I::Item| f(state, item),
        };
        mapped.__find_map(g)
    }

    fn fold<A, G: FnMut(A, B) -> A>(mut self, init: A, g: G) -> A {
        fold_by_search(&mut self, init, g)
    }
}
