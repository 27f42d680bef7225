//! The warp primitives for values of any size, over intrinsics that take one 32-bit word.

use core::intrinsics::{self, transmute};

use crate::bytemuck;
use crate::in_kernel::warp::LANES;

#[intrinsic]
pub fn is_known_whole_warp() -> bool;

#[intrinsic]
pub fn is_known_whole_block() -> bool;

#[intrinsic]
fn assume_uniform_in_warp(word: u32) -> u32;

#[intrinsic]
fn assume_uniform_in_block(word: u32) -> u32;

pub fn uniform_in_block<T: Copy>(value: T) -> T {
    by_words(value, |word: u32| assume_uniform_in_block(word))
}

pub fn uniform_in_warp<T: Copy>(value: T) -> T {
    by_words(value, |word: u32| assume_uniform_in_warp(word))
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
