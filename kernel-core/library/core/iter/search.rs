//! Consumers that can stop early.
//!
//! The host runs them all through `try_fold`, which most adapters pass on to the iterator inside. Side effects can
//! tell that from a loop over `next`: `skip(2).any(f)` calls `nth(1)` and then `next`, where the loop calls `nth(2)`.
//! Here `__find_map` and `__rfind_map` play that part, and an accumulator lives beside the closure. That closure owns
//! the caller's, so that both are dropped when the host's is.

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

/// Looks at no more than `left` items, and counts them off.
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

pub(super) fn try_fold_by_search<I: Iterator, A, F: FnMut(A, I::Item) -> R, R: Try<Output = A>>(
    iter: &mut I,
    init: A,
    mut f: F,
) -> R {
    let mut folded = ManuallyDrop::new(init);
    let slot = &mut folded;
    let residual = I::__find_map(iter, move |item: I::Item| {
        match f(ManuallyDrop::take(slot), item).branch() {
            ControlFlow::Continue(next) => {
                *slot = ManuallyDrop::new(next);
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
    let slot = &mut folded;
    I::__find_map(iter, move |item: I::Item| {
        *slot = ManuallyDrop::new(f(ManuallyDrop::take(slot), item));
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
