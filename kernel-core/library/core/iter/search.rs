//! Consumers that can stop early.
//!
//! std runs them all through `try_fold`, which most adapters forward to the inner iterator. Side effects
//! can distinguish that from a loop over `next`: `skip(2).any(f)` calls `nth(1)` and then `next`, whereas
//! the loop calls `nth(2)`.
//!
//! Here `__find_map` and `__rfind_map` are forwarded in the same way, and a fold keeps its accumulator
//! outside the closure. That closure owns the caller's closure, so it is dropped at the same point as in std.

use crate::cmp::Ordering;
use crate::mem::ManuallyDrop;
use crate::ops::{ControlFlow, Try};

pub(super) fn find_map_by_next<I: Iterator + ?Sized, R, F: FnMut(I::Item) -> Option<R>>(
    iter: &mut I,
    mut f: F,
) -> Option<R> {
    loop {
        if let Some(found) = f(I::next(iter)?) {
            return Some(found);
        }
    }
}

/// Searches at most `left` items, and subtracts those that it consumes.
pub(super) fn find_map_within<I: Iterator + ?Sized, R, F: FnMut(I::Item) -> Option<R>>(
    iter: &mut I,
    left: &mut usize,
    mut f: F,
) -> Option<R> {
    if *left == 0 {
        return None;
    }
    I::__find_map(iter, move |item: I::Item| {
        *left = left.wrapping_sub(1);
        let found = f(item);
        (found.is_some() || *left == 0).then_some(found)
    })?
}

pub(super) fn advance_by_search<I: Iterator + ?Sized>(iter: &mut I, n: usize) -> usize {
    let mut left = n;
    find_map_within(iter, &mut left, |_: I::Item| None::<()>);
    left
}

pub(super) fn advance_back_by_next<I: DoubleEndedIterator + ?Sized>(
    iter: &mut I,
    n: usize,
) -> usize {
    let mut left = n;
    while left > 0 && I::next_back(iter).is_some() {
        left = left.wrapping_sub(1);
    }
    left
}

pub(super) fn try_fold_by_search<I: Iterator, A, F: FnMut(A, I::Item) -> R, R: Try<Output = A>>(
    iter: &mut I,
    init: A,
    mut f: F,
) -> R {
    let mut folded = ManuallyDrop::new(init);
    let accumulator = &mut folded;
    let residual = I::__find_map(iter, move |item: I::Item| {
        match f(ManuallyDrop::take(accumulator), item).branch() {
            ControlFlow::Continue(next) => {
                *accumulator = ManuallyDrop::new(next);
                None
            }
            ControlFlow::Break(residual) => Some(residual),
        }
    });
    match residual {
        Some(residual) => R::from_residual(residual),
        None => R::from_output(ManuallyDrop::into_inner(folded)),
    }
}

pub(super) fn fold_by_search<I: Iterator, A, F: FnMut(A, I::Item) -> A>(
    iter: &mut I,
    init: A,
    mut f: F,
) -> A {
    let mut folded = ManuallyDrop::new(init);
    let accumulator = &mut folded;
    I::__find_map(iter, move |item: I::Item| {
        *accumulator = ManuallyDrop::new(f(ManuallyDrop::take(accumulator), item));
        None::<()>
    });
    ManuallyDrop::into_inner(folded)
}

pub(super) fn compare_by<
    A: Iterator,
    B: Iterator,
    F: FnMut(A::Item, B::Item) -> Option<Ordering>,
>(
    mut a: A,
    mut b: B,
    mut compare: F,
) -> Option<Ordering> {
    let decided = a.__find_map(|left: A::Item| {
        let Some(right) = b.next() else {
            return Some(Some(Ordering::Greater));
        };
        match compare(left, right) {
            Some(Ordering::Equal) => None,
            order => Some(order),
        }
    });
    decided.unwrap_or_else(|| match b.next() {
        Some(_) => Some(Ordering::Less),
        None => Some(Ordering::Equal),
    })
}
