//! The order in which a warp's running lanes combine their values.

// The device library links to this file, so it names only what both versions of the crate have.
use super::number::Number;
use crate::bytemuck::Pod;
use crate::prelude::arch;
use crate::prelude::warp::{self, unchecked};

/// Gives every lane the result. Partners take their operands in opposite orders, which on a CPU
/// can change the sign of a zero or a NaN, so there the first lane's result counts.
#[track_caller]
pub(crate) fn reduce<T: Pod + Number>(value: T, combine: impl Fn(T, T) -> T) -> T {
    let running = warp::running();
    let total = fold_halves(running, value, combine);
    if const { T::__IS_FLOAT } && arch() == 0 {
        return unchecked::shuffle(total, running.trailing_zeros() as usize);
    }
    total
}

/// Folds halves (16, 8, 4, 2, 1) of the lanes that are `running`.
#[track_caller]
fn fold_halves<T: Pod>(running: u32, mut value: T, combine: impl Fn(T, T) -> T) -> T {
    if running == u32::MAX {
        value = combine(value, unchecked::shuffle_xor(value, 16));
        value = combine(value, unchecked::shuffle_xor(value, 8));
        value = combine(value, unchecked::shuffle_xor(value, 4));
        value = combine(value, unchecked::shuffle_xor(value, 2));
        return combine(value, unchecked::shuffle_xor(value, 1));
    }
    // Before the step with `distance`, the lanes that are equal modulo twice that hold one value.
    // So any of them can stand in for a partner that has ended.
    let (lane, mut distance, mut class) = (warp::lane() as u32, 16u32, 1u32);
    while distance > 0 {
        let partners = running & class.wrapping_shl((lane ^ distance) & (2 * distance - 1));
        let source = if partners == 0 {
            lane
        } else {
            partners.trailing_zeros()
        };
        let other = unchecked::shuffle(value, source as usize);
        if partners != 0 {
            value = combine(value, other);
        }
        class |= class.wrapping_shl(distance);
        distance /= 2;
    }
    value
}
