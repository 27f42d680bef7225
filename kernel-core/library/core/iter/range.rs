//! Iteration over ranges of integers and characters.

use super::{FusedIterator, exactly};
use crate::ops::{Range, RangeFrom, RangeInclusive};

/// A type whose values can be counted through.
pub trait Step: Copy + PartialOrd {
    /// Whether the host's `zip` indexes ranges of this type.
    const INDEXED: bool;

    /// The number of steps from `start` up to `end`, if it fits. `end` must not be less than `start`.
    fn distance(start: Self, end: Self) -> Option<usize>;
    /// The value `n` steps forward, which must exist.
    fn after(start: Self, n: usize) -> Self;
    /// The value `n` steps back, which must exist.
    fn before(start: Self, n: usize) -> Self;
    fn checked_after(start: Self, n: usize) -> Option<Self>;
    /// The next value, and whether the step overflowed.
    fn following(start: Self) -> (Self, bool);
    /// The value `n` steps forward. It overflows as `+` does.
    fn forward(start: Self, n: usize) -> Self;
}

#[each((T, Unsigned) in [
    (i8, u8), (i16, u16), (i32, u32), (i64, u64), (i128, u128), (isize, usize),
    (u8, u8), (u16, u16), (u32, u32), (u64, u64), (u128, u128), (usize, usize)
])]
impl Step for T {
    const INDEXED: bool = Self::BITS <= 64;

    fn distance(start: T, end: T) -> Option<usize> {
        let steps = end.wrapping_sub(start) as Unsigned;
        if Self::BITS <= 64 || steps as usize as Unsigned == steps {
            Some(steps as usize)
        } else {
            None
        }
    }

    fn after(start: T, n: usize) -> T {
        start.wrapping_add(n as T)
    }
    fn before(start: T, n: usize) -> T {
        start.wrapping_sub(n as T)
    }

    fn checked_after(start: T, n: usize) -> Option<T> {
        let moved = start.wrapping_add(n as T);
        if (n as Unsigned as usize == n) & (moved >= start) {
            Some(moved)
        } else {
            None
        }
    }

    fn following(start: T) -> (T, bool) {
        start.overflowing_add(1)
    }

    fn forward(start: T, n: usize) -> T {
        if crate::intrinsics::overflow_checks() {
            assert!(
                Self::checked_after(start, n).is_some(),
                "attempt to add with overflow"
            );
        }
        start.wrapping_add(n as T)
    }
}

const SURROGATES: usize = 0x800;
const FIRST_SURROGATE: usize = 0xd800;

/// A character's index among all characters, which skips the surrogates.
fn rank(c: char) -> usize {
    if (c as usize) < FIRST_SURROGATE {
        c as usize
    } else {
        (c as usize).wrapping_sub(SURROGATES)
    }
}

fn with_rank(rank: usize) -> char {
    char::from_u32_unchecked(
        (if rank < FIRST_SURROGATE {
            rank
        } else {
            rank.wrapping_add(SURROGATES)
        }) as u32,
    )
}

impl Step for char {
    const INDEXED: bool = false;

    fn distance(start: char, end: char) -> Option<usize> {
        Some(rank(end).wrapping_sub(rank(start)))
    }
    fn after(start: char, n: usize) -> char {
        with_rank(rank(start).wrapping_add(n))
    }
    fn before(start: char, n: usize) -> char {
        with_rank(rank(start).wrapping_sub(n))
    }
    fn checked_after(start: char, n: usize) -> Option<char> {
        if n <= rank(char::MAX).wrapping_sub(rank(start)) {
            Some(Self::after(start, n))
        } else {
            None
        }
    }
    fn following(start: char) -> (char, bool) {
        let is_last = start == char::MAX;
        (Self::after(start, !is_last as usize), is_last)
    }
    fn forward(start: char, n: usize) -> char {
        Self::checked_after(start, n).expect("overflow in `Step::forward`")
    }
}

fn hint(len: Option<usize>) -> (usize, Option<usize>) {
    (len.unwrap_or(usize::MAX), len)
}

/// The consumers that a bounded range can answer without iterating.
macro_rules! constant_time_consumers {
    () => {
        fn count(self) -> usize {
            self.size_hint().1.expect("count overflowed usize")
        }
        fn last(mut self) -> Option<A> {
            self.next_back()
        }
        fn min(mut self) -> Option<A>
        where
            A: Ord,
        {
            self.next()
        }
        fn max(mut self) -> Option<A>
        where
            A: Ord,
        {
            self.next_back()
        }
        fn is_sorted(self) -> bool {
            true
        }
    };
}

impl<A: Step> Iterator for Range<A> {
    type Item = A;
    const __EXACT: bool = true;
    const __INDEXED: bool = A::INDEXED;
    const __COUNTED: bool = A::INDEXED;
    const __STRIDES: bool = true;

    fn next(&mut self) -> Option<A> {
        let item = self.start;
        if item < self.end {
            self.start = A::after(item, 1);
            Some(item)
        } else {
            None
        }
    }

    fn __next_stride(&mut self, step: usize) -> Option<A> {
        let item = self.start;
        if item < self.end {
            self.start = A::checked_after(item, step).unwrap_or(self.end);
            Some(item)
        } else {
            None
        }
    }

    fn __item_at(&mut self, index: usize) -> A {
        A::after(self.start, index)
    }

    fn __truncate(&mut self, len: usize) {
        self.end = A::after(self.start, len.min(self.size_hint().0));
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        if self.start < self.end {
            hint(A::distance(self.start, self.end))
        } else {
            exactly(0)
        }
    }

    fn __advance(&mut self, n: usize) -> usize {
        let taken = n.min(self.size_hint().0);
        self.start = A::after(self.start, taken);
        n.wrapping_sub(taken)
    }

    fn nth(&mut self, n: usize) -> Option<A> {
        match A::checked_after(self.start, n) {
            Some(item) if item < self.end => {
                self.start = A::after(item, 1);
                Some(item)
            }
            _ => {
                self.start = self.end;
                None
            }
        }
    }

    constant_time_consumers!();
}

impl<A: Step> DoubleEndedIterator for Range<A> {
    fn next_back(&mut self) -> Option<A> {
        if self.start < self.end {
            self.end = A::before(self.end, 1);
            Some(self.end)
        } else {
            None
        }
    }

    fn __advance_back(&mut self, n: usize) -> usize {
        let taken = n.min(self.size_hint().0);
        self.end = A::before(self.end, taken);
        n.wrapping_sub(taken)
    }

    fn nth_back(&mut self, n: usize) -> Option<A> {
        self.__advance_back(n);
        let item = self.next_back();
        if item.is_none() {
            self.end = self.start;
        }
        item
    }
}

#[each(T in [i8, i16, i32, isize, u8, u16, u32, usize])]
impl ExactSizeIterator for Range<T> {}

impl<A: Step> FusedIterator for Range<A> {}

impl<A: Step> Iterator for RangeFrom<A> {
    type Item = A;
    const __EXACT: bool = true;

    fn next(&mut self) -> Option<A> {
        let item = self.start;
        self.start = A::forward(item, 1);
        Some(item)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        hint(None)
    }

    fn nth(&mut self, n: usize) -> Option<A> {
        self.start = A::forward(self.start, n);
        self.next()
    }
}

impl<A: Step> FusedIterator for RangeFrom<A> {}

impl<A: Step> Iterator for RangeInclusive<A> {
    type Item = A;
    const __EXACT: bool = true;
    const __STRIDES: bool = A::INDEXED;

    fn next(&mut self) -> Option<A> {
        if self.is_empty() {
            return None;
        }
        let item = self.start;
        let more = item < self.end;
        self.start = A::after(item, more as usize);
        self.exhausted = !more;
        Some(item)
    }

    fn __next_stride(&mut self, step: usize) -> Option<A> {
        if self.is_empty() {
            return None;
        }
        let item = self.start;
        self.start = A::after(item, step);
        self.exhausted = A::checked_after(item, step).is_none();
        Some(item)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        if self.is_empty() {
            return exactly(0);
        }
        hint(
            A::distance(self.start, self.end)
                .unwrap_or(usize::MAX)
                .checked_add(1),
        )
    }

    fn __advance(&mut self, n: usize) -> usize {
        let taken = n.min(self.size_hint().0);
        if taken > 0 {
            self.nth(taken.wrapping_sub(1));
        }
        n.wrapping_sub(taken)
    }

    fn nth(&mut self, n: usize) -> Option<A> {
        if self.is_empty() {
            return None;
        }
        match A::checked_after(self.start, n) {
            Some(item) if item <= self.end => {
                self.start = item;
                self.next()
            }
            _ => {
                self.start = self.end;
                self.exhausted = true;
                None
            }
        }
    }

    /// Steps past the end, as a counter does.
    fn __in_loop(&mut self, item: Option<A>) -> Option<A> {
        if let Some(item) = item {
            (self.start, self.exhausted) = A::following(item);
        }
        item
    }

    /// All but the last item make a counted loop.
    fn fold<B, F: FnMut(B, A) -> B>(self, init: B, mut f: F) -> B {
        if self.is_empty() {
            return init;
        }
        let folded = (self.start..self.end).fold(init, &mut f);
        f(folded, self.end)
    }

    constant_time_consumers!();
}

impl<A: Step> DoubleEndedIterator for RangeInclusive<A> {
    fn next_back(&mut self) -> Option<A> {
        if self.is_empty() {
            return None;
        }
        let item = self.end;
        let more = self.start < item;
        self.end = A::before(item, more as usize);
        self.exhausted = !more;
        Some(item)
    }

    fn __advance_back(&mut self, n: usize) -> usize {
        let taken = n.min(self.size_hint().0);
        if taken > 0 {
            self.nth_back(taken.wrapping_sub(1));
        }
        n.wrapping_sub(taken)
    }

    fn nth_back(&mut self, n: usize) -> Option<A> {
        if self.is_empty() {
            return None;
        }
        if n > A::distance(self.start, self.end).unwrap_or(usize::MAX) {
            self.end = self.start;
            self.exhausted = true;
            return None;
        }
        self.end = A::before(self.end, n);
        self.next_back()
    }
}

#[each(T in [i8, i16, u8, u16])]
impl ExactSizeIterator for RangeInclusive<T> {}

impl<A: Step> FusedIterator for RangeInclusive<A> {}
