//! Operations among the 32 lanes of a warp: 32 consecutive threads of a block, on every device.
//!
//! Each covers the lanes that are still running, and all of those must make the same call. In a
//! shuffle, a source that is outside the warp or has ended gives the lane's own value.

use bytemuck::Pod;

use super::number::Number;
use super::primitives::context;
use super::reduce::reduce;

pub(crate) const LANES: usize = 32;

/// A primitive integer or float, which [`sum`], [`min`] and [`max`] can reduce.
pub trait WarpNumber: Pod + Number {}

impl<T: Pod + Number> WarpNumber for T {}

/// This thread's place in its warp, from 0 to 31.
#[track_caller]
pub fn lane() -> usize {
    context::with("warp::lane", |thread| {
        thread.thread_idx.flatten(thread.launch.block) % LANES
    })
}

/// Gives the `value` of lane `source`.
#[track_caller]
pub fn shuffle<T: Pod>(mut value: T, source: usize) -> T {
    for part in bytemuck::bytes_of_mut(&mut value).chunks_mut(4) {
        let mut word = [0; 4];
        word[..part.len()].copy_from_slice(part);
        let exchange = context::exchange("warp::shuffle", u32::from_le_bytes(word));
        if source < LANES && exchange.present >> source & 1 == 1 {
            part.copy_from_slice(&exchange.words[source].to_le_bytes()[..part.len()]);
        }
    }
    value
}

/// Gives the `value` of the lane `delta` below this one.
#[track_caller]
pub fn shuffle_up<T: Pod>(value: T, delta: usize) -> T {
    shuffle(value, lane().checked_sub(delta).unwrap_or(LANES))
}

/// Gives the `value` of the lane `delta` above this one.
#[track_caller]
pub fn shuffle_down<T: Pod>(value: T, delta: usize) -> T {
    shuffle(value, lane().saturating_add(delta))
}

/// Gives the `value` of lane `lane() ^ mask`.
#[track_caller]
pub fn shuffle_xor<T: Pod>(value: T, mask: usize) -> T {
    shuffle(value, lane() ^ mask)
}

/// Gives a bit for each running lane whose `predicate` is true; lane 0 has the lowest.
#[track_caller]
pub fn ballot(predicate: bool) -> u32 {
    let exchange = context::exchange("warp::ballot", predicate.into());
    exchange
        .words
        .iter()
        .rev()
        .fold(0, |bits, word| bits << 1 | word & 1)
}

/// A bit for each running lane. Compiled code knows it beforehand where no thread can end early.
#[track_caller]
pub(crate) fn running() -> u32 {
    ballot(true)
}

/// Whether the compiler has proved that a block is whole warps, of which no thread ends early.
pub(crate) fn is_known_whole_block() -> bool {
    false
}

/// Tells the compiler that every running thread of the block has this value.
pub(crate) fn uniform_in_block<T>(value: T) -> T {
    value
}

/// The shuffles for a source that is sure to be running. Compiled code saves a vote on them.
pub(crate) mod unchecked {
    pub use super::{shuffle, shuffle_up, shuffle_xor};
}

/// Whether `predicate` is true in any running lane.
#[track_caller]
pub fn any(predicate: bool) -> bool {
    ballot(predicate) != 0
}

/// Whether `predicate` is true in every running lane.
#[track_caller]
pub fn all(predicate: bool) -> bool {
    ballot(!predicate) == 0
}

/// Gives every lane the running lanes' sum. It folds halves (16, 8, 4, 2, 1), and integers wrap.
#[track_caller]
pub fn sum<T: WarpNumber>(value: T) -> T {
    reduce(value, T::__sum)
}

/// Gives every lane the running lanes' least value. Floats skip a NaN.
#[track_caller]
pub fn min<T: WarpNumber>(value: T) -> T {
    reduce(value, T::__min)
}

/// Gives every lane the running lanes' greatest value. Floats skip a NaN.
#[track_caller]
pub fn max<T: WarpNumber>(value: T) -> T {
    reduce(value, T::__max)
}
