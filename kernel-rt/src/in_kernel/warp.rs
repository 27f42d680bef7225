//! Operations among the 32 lanes of a warp, which are 32 consecutive threads of a block on every device.
//!
//! Each operation covers the lanes that are still running, and all of those must make the same call.
//! If a shuffle's source is outside the warp or has ended, the lane gets its own value back.

use super::number::Number;
use super::primitives::{self, WARP_SIZE};
pub use super::primitives::{ballot, lane};
use crate::bytemuck::Pod;

/// The width of a warp, as an index.
pub(crate) const LANES: usize = WARP_SIZE as usize;

/// A primitive integer or float, which [`sum`], [`min`] and [`max`] can reduce.
pub trait WarpNumber: Pod + Number {}

impl<T: Pod + Number> WarpNumber for T {}

/// A bit for each running lane. It needs no vote where the compiler knows that no lane has ended.
#[track_caller]
pub(crate) fn running() -> u32 {
    if primitives::is_known_whole_warp() {
        u32::MAX
    } else {
        ballot(true)
    }
}

/// Returns `shuffled` unless its `source` lane has ended. If `source` is outside the warp, the two
/// values are equal, so it does not matter which bit is tested.
#[track_caller]
fn if_running<T: Copy>(source: usize, shuffled: T, own: T) -> T {
    let running = running();
    if running == u32::MAX || running.wrapping_shr(source as u32) & 1 == 1 {
        shuffled
    } else {
        own
    }
}

/// Returns the `value` of lane `source`.
#[track_caller]
pub fn shuffle<T: Pod>(value: T, source: usize) -> T {
    if_running(source, primitives::shuffle(value, source), value)
}

/// Returns the `value` of the lane `delta` below this one.
#[track_caller]
pub fn shuffle_up<T: Pod>(value: T, delta: usize) -> T {
    let shuffled = primitives::shuffle_up(value, delta);
    if_running(lane().wrapping_sub(delta), shuffled, value)
}

/// Returns the `value` of the lane `delta` above this one.
#[track_caller]
pub fn shuffle_down<T: Pod>(value: T, delta: usize) -> T {
    let shuffled = primitives::shuffle_down(value, delta);
    if_running(lane().wrapping_add(delta), shuffled, value)
}

/// Returns the `value` of lane `lane() ^ mask`.
#[track_caller]
pub fn shuffle_xor<T: Pod>(value: T, mask: usize) -> T {
    if_running(lane() ^ mask, primitives::shuffle_xor(value, mask), value)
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

/// Returns the sum of the running lanes' values to every lane. Integers wrap.
///
/// The order is a butterfly: lanes that are 16 apart are added first, then 8, 4, 2 and 1.
#[track_caller]
pub fn sum<T: WarpNumber>(value: T) -> T {
    reduce(value, T::__sum)
}

/// Returns the least of the running lanes' values to every lane. Floats skip a NaN.
#[track_caller]
pub fn min<T: WarpNumber>(value: T) -> T {
    reduce(value, T::__min)
}

/// Returns the greatest of the running lanes' values to every lane. Floats skip a NaN.
#[track_caller]
pub fn max<T: WarpNumber>(value: T) -> T {
    reduce(value, T::__max)
}

/// Combines the running lanes' values, and returns the result to each of them.
///
/// The two partners of a butterfly step take their operands in opposite orders. Where that can change
/// the sign of a zero or a NaN, the first lane's result is broadcast so that all lanes agree.
#[track_caller]
fn reduce<T: WarpNumber>(value: T, combine: impl Fn(T, T) -> T) -> T {
    let running = running();
    let mut total = butterfly(running, value, combine);
    if const { T::__IS_FLOAT } && !primitives::has_commutative_floats() {
        total = primitives::shuffle(total, running.trailing_zeros() as usize);
    } else if const { T::__IS_FLOAT && size_of::<T>() == 8 } {
        // The bits of an `f64` NaN may still differ between lanes, so this is not uniform.
        return total;
    }
    primitives::uniform_in_warp(total)
}

/// A butterfly reduction over the lanes in the mask `running`.
#[track_caller]
fn butterfly<T: Pod>(running: u32, mut value: T, combine: impl Fn(T, T) -> T) -> T {
    if running == u32::MAX {
        value = combine(value, primitives::shuffle_xor(value, 16));
        value = combine(value, primitives::shuffle_xor(value, 8));
        value = combine(value, primitives::shuffle_xor(value, 4));
        value = combine(value, primitives::shuffle_xor(value, 2));
        return combine(value, primitives::shuffle_xor(value, 1));
    }
    // Before each step, all lanes that are equal modulo `2 * distance` hold the same value, so any of
    // them can replace a partner that has ended. `class` has a bit for each lane that is 0 modulo
    // `2 * distance`, and shifting it gives the lanes that are equal to the partner.
    let (lane, mut distance, mut class) = (lane() as u32, WARP_SIZE / 2, 1u32);
    while distance > 0 {
        let partners = running & class.wrapping_shl((lane ^ distance) & (2 * distance - 1));
        let source = if partners == 0 {
            lane
        } else {
            partners.trailing_zeros()
        };
        let other = primitives::shuffle(value, source as usize);
        if partners != 0 {
            value = combine(value, other);
        }
        class |= class.wrapping_shl(distance);
        distance /= 2;
    }
    value
}
