//! Iterators that wrap other iterators.

pub(super) mod chain;
pub(super) mod enumerate;
pub(super) mod filter;
pub(super) mod flatten;
pub(super) mod map;
pub(super) mod peekable;
pub(super) mod rev;
pub(super) mod skip;
pub(super) mod step_by;
pub(super) mod zip;

/// The next item of an iterator that is dropped when it first runs out.
fn next_or_clear<I: Iterator>(slot: &mut Option<I>) -> Option<I::Item> {
    let item = I::next(slot.as_mut()?);
    if item.is_none() {
        *slot = None;
    }
    item
}

fn next_back_or_clear<I: DoubleEndedIterator>(slot: &mut Option<I>) -> Option<I::Item> {
    let item = I::next_back(slot.as_mut()?);
    if item.is_none() {
        *slot = None;
    }
    item
}

fn hint_of<I: Iterator>(slot: &Option<I>) -> (usize, Option<usize>) {
    match slot {
        Some(iter) => I::size_hint(iter),
        None => (0, Some(0)),
    }
}

/// The size hint of one sequence after another.
fn add_hints(a: (usize, Option<usize>), b: (usize, Option<usize>)) -> (usize, Option<usize>) {
    let upper = match (a.1, b.1) {
        (Some(a), Some(b)) => a.checked_add(b),
        _ => None,
    };
    (a.0.saturating_add(b.0), upper)
}

/// Like `next_or_clear`, but as on the host an iterator that promises to stay empty is kept, and asked again.
fn next_fused<I: Iterator>(slot: &mut Option<I>) -> Option<I::Item> {
    if I::__FUSED {
        I::next(slot.as_mut()?)
    } else {
        next_or_clear(slot)
    }
}

fn next_back_fused<I: DoubleEndedIterator>(slot: &mut Option<I>) -> Option<I::Item> {
    if I::__FUSED {
        I::next_back(slot.as_mut()?)
    } else {
        next_back_or_clear(slot)
    }
}
