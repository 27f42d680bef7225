//! Iterators that wrap other iterators.

pub(super) mod chain;
pub(super) mod enumerate;
pub(super) mod filter;
pub(super) mod flatten;
pub(super) mod fuse;
pub(super) mod map;
pub(super) mod peekable;
pub(super) mod rev;
pub(super) mod skip;
pub(super) mod step_by;
pub(super) mod zip;

/// Takes an item from an iterator, and drops the iterator as soon as it has none.
fn next_or_clear<I, T>(fused: &mut Option<I>, next: impl FnOnce(&mut I) -> Option<T>) -> Option<T> {
    let item = next(fused.as_mut()?);
    if item.is_none() {
        *fused = None;
    }
    item
}

fn hint_of<I: Iterator>(fused: &Option<I>) -> (usize, Option<usize>) {
    match fused {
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
