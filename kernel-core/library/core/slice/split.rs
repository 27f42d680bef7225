//! The iterators that split a slice at the elements that match a predicate.

use super::{element, subslice, tail};
use crate::iter::{FusedIterator, exactly};

/// The part of a slice that has not been yielded, and the predicate that splits it.
struct Splitter<'a, T, P> {
    rest: &'a [T],
    predicate: P,
    finished: bool,
}

impl<T, P: Clone> Clone for Splitter<'_, T, P> {
    fn clone(&self) -> Self {
        Splitter {
            rest: self.rest,
            predicate: P::clone(&self.predicate),
            finished: self.finished,
        }
    }
}

impl<'a, T, P> Splitter<'a, T, P> {
    fn new(rest: &'a [T], predicate: P) -> Self {
        Splitter {
            rest,
            predicate,
            finished: false,
        }
    }

    fn finish(&mut self) -> Option<*mut [T]> {
        if self.finished {
            return None;
        }
        self.finished = true;
        Some(tail(self.rest, 0))
    }

    /// Returns the elements before `end`, and keeps those from `resume` on.
    fn cut_front(&mut self, end: usize, resume: usize) -> Option<*mut [T]> {
        let piece = subslice(self.rest, 0, end);
        self.rest = &*tail(self.rest, resume);
        Some(piece)
    }

    /// Returns the elements from `start` on, and keeps the first `kept`.
    fn cut_back(&mut self, start: usize, kept: usize) -> Option<*mut [T]> {
        let piece = tail(self.rest, start);
        self.rest = &*subslice(self.rest, 0, kept);
        Some(piece)
    }

    /// The size hint where pieces may be empty.
    fn separated_hint(&self) -> (usize, Option<usize>) {
        if self.finished {
            exactly(0)
        } else {
            (1, Some(self.rest.len().wrapping_add(1)))
        }
    }

    /// The size hint where no piece is empty.
    fn covering_hint(&self) -> (usize, Option<usize>) {
        (self.rest.len().min(1), Some(self.rest.len()))
    }
}

impl<T, P: FnMut(&T) -> bool> Splitter<'_, T, P> {
    fn separated_front(&mut self) -> Option<*mut [T]> {
        if self.finished {
            return None;
        }
        match self.rest.iter().position(&mut self.predicate) {
            Some(at) => self.cut_front(at, at.wrapping_add(1)),
            None => self.finish(),
        }
    }

    fn separated_back(&mut self) -> Option<*mut [T]> {
        if self.finished {
            return None;
        }
        match self.rest.iter().rposition(&mut self.predicate) {
            Some(at) => self.cut_back(at.wrapping_add(1), at),
            None => self.finish(),
        }
    }

    fn inclusive_front(&mut self) -> Option<*mut [T]> {
        let last = self.rest.len().checked_sub(1)?;
        let end = self
            .rest
            .iter()
            .position(&mut self.predicate)
            .unwrap_or(last)
            .wrapping_add(1);
        self.cut_front(end, end)
    }

    fn inclusive_back(&mut self) -> Option<*mut [T]> {
        let (_, before_last) = self.rest.split_last()?;
        let start: usize = match before_last.iter().rposition(&mut self.predicate) {
            Some(at) => at.wrapping_add(1),
            None => 0,
        };
        self.cut_back(start, start)
    }
}

impl<T, P: FnMut(&T, &T) -> bool> Splitter<'_, T, P> {
    fn joins(&mut self, at: usize) -> bool {
        (self.predicate)(
            &*element(self.rest, at.wrapping_sub(1)),
            &*element(self.rest, at),
        )
    }

    fn group_front(&mut self) -> Option<*mut [T]> {
        if self.rest.is_empty() {
            return None;
        }
        let mut end = 1usize;
        while end < self.rest.len() && self.joins(end) {
            end = end.wrapping_add(1);
        }
        self.cut_front(end, end)
    }

    fn group_back(&mut self) -> Option<*mut [T]> {
        let mut start = self.rest.len().checked_sub(1)?;
        while start > 0 && self.joins(start) {
            start = start.wrapping_sub(1);
        }
        self.cut_back(start, start)
    }
}

macro_rules! cutting {
    ($($Name:ident $method:ident [$($mut:tt)?] $arguments:tt $front:ident $back:ident $hint:ident $($last:ident)?;)*) => {$(
        pub struct $Name<'a, T, P>(Splitter<'a, T, P>);
        impl<T> [T] {
            pub fn $method<P: FnMut $arguments -> bool>(&$($mut)? self, predicate: P) -> $Name<'_, T, P> {
                $Name(Splitter::new(self, predicate))
            }
        }
        impl<'a, T, P: FnMut $arguments -> bool> Iterator for $Name<'a, T, P> {
            type Item = &'a $($mut)? [T];
            fn next(&mut self) -> Option<&'a $($mut)? [T]> { Some(&$($mut)? *self.0.$front()?) }
            fn size_hint(&self) -> (usize, Option<usize>) { self.0.$hint() }
            $(fn $last(mut self) -> Option<Self::Item> { self.next_back() })?
        }
        impl<'a, T, P: FnMut $arguments -> bool> DoubleEndedIterator for $Name<'a, T, P> {
            fn next_back(&mut self) -> Option<&'a $($mut)? [T]> { Some(&$($mut)? *self.0.$back()?) }
        }
        impl<T, P: FnMut $arguments -> bool> FusedIterator for $Name<'_, T, P> {}
    )*};
}

#[wanted_by(
    slice,
    Split,
    SplitMut,
    RSplit,
    RSplitMut,
    SplitInclusive,
    SplitInclusiveMut,
    ChunkBy,
    ChunkByMut
)]
cutting! {
    Split split [] (&T) separated_front separated_back separated_hint;
    SplitMut split_mut [mut] (&T) separated_front separated_back separated_hint;
    RSplit rsplit [] (&T) separated_back separated_front separated_hint;
    RSplitMut rsplit_mut [mut] (&T) separated_back separated_front separated_hint;
    SplitInclusive split_inclusive [] (&T) inclusive_front inclusive_back covering_hint;
    SplitInclusiveMut split_inclusive_mut [mut] (&T) inclusive_front inclusive_back covering_hint;
    ChunkBy chunk_by [] (&T, &T) group_front group_back covering_hint last;
    ChunkByMut chunk_by_mut [mut] (&T, &T) group_front group_back covering_hint last;
}

impl<T, P: Clone> Clone for Split<'_, T, P> {
    fn clone(&self) -> Self {
        Split(self.0.clone())
    }
}
impl<T, P: Clone> Clone for RSplit<'_, T, P> {
    fn clone(&self) -> Self {
        RSplit(self.0.clone())
    }
}
impl<T, P: Clone> Clone for SplitInclusive<'_, T, P> {
    fn clone(&self) -> Self {
        SplitInclusive(self.0.clone())
    }
}
impl<T, P: Clone> Clone for ChunkBy<'_, T, P> {
    fn clone(&self) -> Self {
        ChunkBy(self.0.clone())
    }
}

macro_rules! limited {
    ($($Name:ident $method:ident [$($mut:tt)?] $next:ident;)*) => {$(
        pub struct $Name<'a, T, P> {
            cutter: Splitter<'a, T, P>,
            pieces: usize,
        }
        impl<T> [T] {
            pub fn $method<P: FnMut(&T) -> bool>(&$($mut)? self, pieces: usize, predicate: P) -> $Name<'_, T, P> {
                $Name { cutter: Splitter::new(self, predicate), pieces }
            }
        }
        impl<'a, T, P: FnMut(&T) -> bool> Iterator for $Name<'a, T, P> {
            type Item = &'a $($mut)? [T];
            fn next(&mut self) -> Option<&'a $($mut)? [T]> {
                self.pieces = self.pieces.checked_sub(1)?;
                let piece = if self.pieces == 0 { self.cutter.finish() } else { self.cutter.$next() };
                Some(&$($mut)? *piece?)
            }
            fn size_hint(&self) -> (usize, Option<usize>) {
                let (lower, upper) = self.cutter.separated_hint();
                (lower.min(self.pieces), upper.min(Some(self.pieces)))
            }
        }
        impl<T, P: FnMut(&T) -> bool> FusedIterator for $Name<'_, T, P> {}
    )*};
}

#[wanted_by(slice, SplitN, SplitNMut, RSplitN, RSplitNMut)]
limited! {
    SplitN splitn [] separated_front;
    SplitNMut splitn_mut [mut] separated_front;
    RSplitN rsplitn [] separated_back;
    RSplitNMut rsplitn_mut [mut] separated_back;
}
