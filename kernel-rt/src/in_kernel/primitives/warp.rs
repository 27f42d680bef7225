//! Shuffles and votes, as exchanges of words between the coroutines of a warp.

use bytemuck::Pod;

use super::{WARP_SIZE, context};
use crate::in_kernel::warp::LANES;

const _: () = assert!(
    WARP_SIZE == u32::BITS,
    "a set of lanes is a `u32`, and warp reductions and scans are unrolled to five steps"
);

/// This thread's position in its warp, from 0 to 31.
#[track_caller]
pub fn lane() -> usize {
    context::with("warp::lane", |thread| {
        thread.thread_idx.flatten(thread.launch.block) % LANES
    })
}

/// Returns a bit for each running lane whose `predicate` is true. Lane 0 has the lowest bit.
#[track_caller]
pub fn ballot(predicate: bool) -> u32 {
    let votes = context::exchange("warp::ballot", predicate.into()).words;
    votes.iter().rfold(0, |bits, vote| bits << 1 | vote & 1)
}

/// Returns the `value` of lane `source`, or this lane's own if `source` is outside the warp.
/// In compiled code the result is unspecified if that lane has ended. The other shuffles are alike.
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

#[track_caller]
pub fn shuffle_up<T: Pod>(value: T, delta: usize) -> T {
    shuffle(value, lane().checked_sub(delta).unwrap_or(LANES))
}

#[track_caller]
pub fn shuffle_down<T: Pod>(value: T, delta: usize) -> T {
    shuffle(value, lane().saturating_add(delta))
}

#[track_caller]
pub fn shuffle_xor<T: Pod>(value: T, mask: usize) -> T {
    shuffle(value, lane() ^ mask)
}

/// Whether every lane of the warp is at this call. Compiled code needs `has_hardware_warps` for it.
#[track_caller]
pub fn is_whole_warp() -> bool {
    ballot(true) == u32::MAX
}

/// Whether the compiler has proved that every lane of this warp is running.
pub fn is_known_whole_warp() -> bool {
    false
}

/// Whether the compiler has proved that a block is whole warps, of which no thread ends early.
pub fn is_known_whole_block() -> bool {
    false
}

/// Tells the compiler that every running lane of the warp has this value.
pub fn uniform_in_warp<T>(value: T) -> T {
    value
}

/// Tells the compiler that every running thread of the block has this value.
pub use uniform_in_warp as uniform_in_block;
