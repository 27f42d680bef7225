//! Operations among the 32 lanes of a warp.

use core::intrinsics::{self, transmute};

use crate::bytemuck::{self, Pod};
use crate::number::Number;

const LANES: usize = 32;

pub trait WarpNumber: Pod + Number {}

impl<T: Pod + Number> WarpNumber for T {}

pub use core::intrinsics::{ballot, lane};

#[intrinsic]
fn is_known_whole_warp() -> bool;

#[intrinsic]
pub(crate) fn is_known_whole_block() -> bool;

#[intrinsic]
fn assume_uniform_in_warp(word: u32) -> u32;

#[intrinsic]
fn assume_uniform_in_block(word: u32) -> u32;

pub(crate) fn uniform_in_block<T: Copy>(value: T) -> T {
    by_words(value, |word: u32| assume_uniform_in_block(word))
}

pub(crate) fn running() -> u32 {
    if is_known_whole_warp() {
        u32::MAX
    } else {
        ballot(true)
    }
}

/// Sends `value` through `exchange` in 32-bit words. The common sizes stay in registers from the start.
fn by_words<T: Copy>(mut value: T, exchange: impl Fn(u32) -> u32) -> T {
    if const { size_of::<T>() == 4 } {
        return transmute::<u32, T>(exchange(transmute::<T, u32>(value)));
    }
    if const { size_of::<T>() == 8 } {
        let bits = transmute::<T, u64>(value);
        let (low, high) = (exchange(bits as u32), exchange((bits >> 32u32) as u32));
        return transmute::<u64, T>((high as u64) << 32u32 | low as u64);
    }
    let (words, rest) = bytemuck::bytes_of_mut(&mut value).as_chunks_mut::<4>();
    for word in words {
        *word = exchange(u32::from_ne_bytes(*word)).to_ne_bytes();
    }
    if const { size_of::<T>() % 4 != 0 } {
        let mut word = [0u8; 4];
        word[..rest.len()].copy_from_slice(rest);
        word = exchange(u32::from_ne_bytes(word)).to_ne_bytes();
        rest.copy_from_slice(&word[..rest.len()]);
    }
    value
}

pub(crate) mod unchecked {
    use core::intrinsics;

    use super::{LANES, by_words};

    macro_rules! shuffles {
        ($($name:ident)*) => {$(
            pub fn $name<T: Copy>(value: T, lane: usize) -> T {
                let lane = lane.min(LANES) as u32;
                by_words(value, move |word: u32| intrinsics::$name(word, lane))
            }
        )*};
    }

    #[wanted_by(self)]
    shuffles!(shuffle shuffle_up shuffle_down shuffle_xor);
}

/// A source outside the warp has given the lane's own value already, so either answer will do for it.
fn if_running<T: Copy>(source: usize, moved: T, own: T) -> T {
    let running = running();
    if running == u32::MAX || running.wrapping_shr(source as u32) & 1 == 1 {
        moved
    } else {
        own
    }
}

pub fn shuffle<T: Copy>(value: T, source: usize) -> T {
    if_running(source, unchecked::shuffle(value, source), value)
}
pub fn shuffle_up<T: Copy>(value: T, delta: usize) -> T {
    let moved = unchecked::shuffle_up(value, delta);
    if_running(lane().wrapping_sub(delta), moved, value)
}
pub fn shuffle_down<T: Copy>(value: T, delta: usize) -> T {
    let moved = unchecked::shuffle_down(value, delta);
    if_running(lane().wrapping_add(delta), moved, value)
}
pub fn shuffle_xor<T: Copy>(value: T, mask: usize) -> T {
    if_running(lane() ^ mask, unchecked::shuffle_xor(value, mask), value)
}
pub fn any(predicate: bool) -> bool {
    ballot(predicate) != 0
}
pub fn all(predicate: bool) -> bool {
    ballot(!predicate) == 0
}
pub fn sum<T: WarpNumber>(value: T) -> T {
    reduce(value, T::__sum)
}
pub fn min<T: WarpNumber>(value: T) -> T {
    reduce(value, |a: T, b: T| intrinsics::min(a, b))
}
pub fn max<T: WarpNumber>(value: T) -> T {
    reduce(value, |a: T, b: T| intrinsics::max(a, b))
}

fn reduce<T: WarpNumber>(value: T, combine: impl Fn(T, T) -> T) -> T {
    let total = crate::reduce::reduce(value, combine);
    // A GPU passes on the bits of an `f64` NaN, which may then differ between partners.
    if const { T::__IS_FLOAT && size_of::<T>() == 8 } && crate::arch() != 0 {
        return total;
    }
    by_words(total, |word: u32| assume_uniform_in_warp(word))
}
