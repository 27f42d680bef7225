//! Code for `tests/upstream.rs`, to which this crate is a dependency like any other.

/// The size that a value has in a message. A glob of this module hides the prelude's `size_of`.
pub fn size_of<T>() -> usize {
    core::mem::size_of::<T>() + 4
}

/// Its `as_ref` can be inferred because arrays have one such impl here.
pub fn length_and_first(x: u64) -> u64 {
    let table = [x / 2, 1, 2];
    table.as_ref().len() as u64 + table[0]
}
