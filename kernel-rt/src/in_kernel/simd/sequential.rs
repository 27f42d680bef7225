//! Primitives of `lanes` as plain loops, for the host and for targets without hardware warps.

use super::Simd;
use super::lanes::lanewise;
use crate::in_kernel::warp::LANES;

/// Fails to compile unless `N` is a length that a vector may have.
pub const fn check_len<const N: usize>() {
    const {
        assert!(
            N >= 1 && N <= 1024,
            "a `Simd` or `Mask` has from 1 to 1024 elements"
        )
    }
}

/// One step of a tree reduction: combines element `i + STEP`, if it exists, into each `i < STEP`.
fn fold<T: Copy, const N: usize, const STEP: usize>(
    vector: &mut Simd<T, N>,
    combine: &impl Fn(T, T) -> T,
) {
    if const { STEP < N } {
        for index in 0..STEP.min(N - STEP) {
            if const { 2 * STEP <= N } {
                lanewise::<STEP>();
            }
            vector.0[index] = combine(vector.0[index], vector.0[index + STEP]);
        }
    }
}

pub fn tree_reduce<T: Copy, const N: usize>(
    mut vector: Simd<T, N>,
    combine: impl Fn(T, T) -> T,
) -> T {
    if const { N > 32 } {
        fold::<T, N, 512>(&mut vector, &combine);
        fold::<T, N, 256>(&mut vector, &combine);
        fold::<T, N, 128>(&mut vector, &combine);
        fold::<T, N, 64>(&mut vector, &combine);
        fold::<T, N, 32>(&mut vector, &combine);
    }
    fold::<T, N, 16>(&mut vector, &combine);
    fold::<T, N, 8>(&mut vector, &combine);
    fold::<T, N, 4>(&mut vector, &combine);
    fold::<T, N, 2>(&mut vector, &combine);
    fold::<T, N, 1>(&mut vector, &combine);
    vector.0[0]
}

pub fn any<const N: usize>(mask: &Simd<bool, N>) -> bool {
    let mut any = false;
    for index in 0..N {
        lanewise::<N>();
        any |= mask.0[index];
    }
    any
}

pub fn bits<const N: usize>(mask: &Simd<bool, N>, row: usize) -> u32 {
    let (start, mut bits) = (row.wrapping_mul(LANES), 0u32);
    for lane in 0..LANES.min(N) {
        let index = start.wrapping_add(lane);
        bits |= u32::from(index < N && mask.0[index]) << lane;
    }
    bits
}

/// # Safety
///
/// The address of each active element must be writable.
pub unsafe fn store<T: Copy, const N: usize>(
    vector: &Simd<T, N>,
    start: *mut T,
    active: &Simd<bool, N>,
) {
    for index in 0..N {
        lanewise::<N>();
        let element = vector.0[index];
        if active.0[index] {
            // SAFETY: the element is active, so its address is writable.
            unsafe { *start.add(index) = element }
        }
    }
}
