//! The operations on a whole `Simd`. With hardware warps they work a row at a time, and otherwise an
//! element at a time. The compiler's `ir::SimdOp` says what the intrinsics do.

use core::intrinsics::{has_hardware_warps, offset, uninit};

use crate::abi::WARP_SIZE;
use crate::in_kernel::simd::Simd;
use crate::in_kernel::simd::sequential::{self, check_len};
use crate::in_kernel::warp::LANES;

#[intrinsic]
fn simd_mark();
#[intrinsic]
fn simd_lanewise<const COUNT: usize>();
#[intrinsic]
fn simd_element<T, const N: usize>(vector: *const Simd<T, N>, index: usize) -> *mut T;
#[intrinsic]
fn simd_row<T, const N: usize>(vector: *const Simd<T, N>, row: usize) -> T;
#[intrinsic]
fn simd_set_row<T, const N: usize>(vector: *mut Simd<T, N>, row: usize, value: T);
#[intrinsic]
fn simd_speculate() -> bool;
#[intrinsic]
fn simd_lane() -> usize;
#[intrinsic]
fn simd_shuffle<T>(value: T, lane: u32) -> T;
#[intrinsic]
fn simd_shuffle_down<T>(value: T, distance: u32) -> T;
#[intrinsic]
fn simd_ballot(vote: bool) -> u32;
#[intrinsic]
fn simd_store<T>(start: *mut T, index: usize, value: T, active: bool);
#[intrinsic]
fn simd_scatter<T>(start: *mut T, index: usize, value: T, active: bool);
#[intrinsic]
fn simd_sync();

/// Makes the kernel explicit-SIMD.
fn mark<const N: usize>() {
    check_len::<N>();
    simd_mark();
}

/// A shorter loop is left unmarked, because it may be unrolled away, and LLVM vectorises it anyway.
pub fn lanewise<const COUNT: usize>() {
    if COUNT >= 4 {
        simd_lanewise::<COUNT>();
    }
}

/// The index of this lane's element in a row.
fn position(row: usize) -> usize {
    row.wrapping_mul(LANES).wrapping_add(simd_lane())
}

/// Whether this lane has an element of its own in a row.
fn has_element<const N: usize>(row: usize) -> bool {
    N % LANES == 0 || position(row) < N
}

#[derive(Clone, Copy)]
pub struct Position {
    pub index: usize,
    row: usize,
    /// Whether each lane has an index of its own.
    is_varying: bool,
}

impl Position {
    pub fn of<T: Copy, const N: usize>(self, vector: &Simd<T, N>) -> T {
        if has_hardware_warps() && self.is_varying {
            simd_row::<T, N>(vector, self.row)
        } else {
            *simd_element::<T, N>(vector, self.index)
        }
    }
}

/// Computes a row with one element in each lane, and says whether that was valid. The compiler
/// examines this function before inlining, and makes it fail if `element` has a side effect.
#[inline(never)]
fn speculate<T, F: FnMut(Position) -> T, const N: usize>(element: &mut F, row: usize) -> (T, bool) {
    let succeeded = simd_speculate();
    let index = if has_element::<N>(row) {
        position(row)
    } else {
        N.wrapping_sub(1)
    };
    (
        (*element)(Position {
            index,
            row,
            is_varying: true,
        }),
        succeeded,
    )
}

pub fn generate<T: Copy, F: FnMut(Position) -> T, const N: usize>(mut element: F) -> Simd<T, N> {
    mark::<N>();
    let mut vector = uninit::<Simd<T, N>>();
    if has_hardware_warps() {
        let mut row = 0usize;
        loop {
            let (value, succeeded) = speculate::<T, F, N>(&mut element, row);
            if !succeeded {
                break;
            }
            simd_set_row::<T, N>(&mut vector, row, value);
            row = row.wrapping_add(1);
            if row == const { N.div_ceil(LANES) } {
                return vector;
            }
        }
    }
    let mut index = 0usize;
    while index < N {
        lanewise::<N>();
        let value = element(Position {
            index,
            row: 0,
            is_varying: false,
        });
        *simd_element::<T, N>(&mut vector, index) = value;
        index = index.wrapping_add(1);
    }
    vector
}

pub fn splat<T: Copy, const N: usize>(value: T) -> Simd<T, N> {
    generate(move |_: Position| value)
}

pub fn from_array<T: Copy, const N: usize>(array: [T; N]) -> Simd<T, N> {
    generate(|at: Position| *offset::<T>(array.as_ptr(), at.index as isize))
}

pub fn to_array<T: Copy, const N: usize>(vector: Simd<T, N>) -> [T; N] {
    mark::<N>();
    let mut array = uninit::<[T; N]>();
    for index in 0..N {
        array[index] = *simd_element::<T, N>(&vector, index);
    }
    array
}

pub fn element<T, const N: usize>(vector: &Simd<T, N>, index: usize) -> &T {
    mark::<N>();
    &*simd_element::<T, N>(vector, index)
}

pub fn element_mut<T, const N: usize>(vector: &mut Simd<T, N>, index: usize) -> &mut T {
    mark::<N>();
    &mut *simd_element::<T, N>(vector, index)
}

pub fn swizzle<T: Copy, const N: usize, const M: usize>(
    vector: Simd<T, N>,
    indices: Simd<u32, M>,
) -> Simd<T, M> {
    mark::<M>();
    let mut result = uninit::<Simd<T, M>>();
    if !has_hardware_warps() {
        for index in 0..M {
            result.0[index] = *simd_element::<T, N>(&vector, indices.0[index] as usize);
        }
        return result;
    }
    for row in 0..const { M.div_ceil(LANES) } {
        let source = simd_row::<u32, M>(&indices, row);
        let mut value = simd_shuffle(simd_row::<T, N>(&vector, 0), source % WARP_SIZE);
        for from in 1..const { N.div_ceil(LANES) } {
            let other = simd_shuffle(simd_row::<T, N>(&vector, from), source % WARP_SIZE);
            if source / WARP_SIZE == from as u32 {
                value = other;
            }
        }
        simd_set_row::<T, M>(&mut result, row, value);
    }
    result
}

/// Reduces the rows to one, and then that row with shuffles. `combine` has no side effect, so the lanes
/// whose result is not needed run it too.
pub fn tree_reduce<T: Copy, const N: usize>(
    mut vector: Simd<T, N>,
    combine: impl Fn(T, T) -> T,
) -> T {
    mark::<N>();
    if !has_hardware_warps() {
        return sequential::tree_reduce(vector, combine);
    }
    let mut upper: usize = const { N.saturating_sub(1) / LANES };
    while upper > 0 {
        // Clearing the highest set bit gives the row that this one is combined into.
        let lower = upper & !(1usize << 63u32).wrapping_shr(upper.leading_zeros());
        let own = simd_row::<T, N>(&vector, lower);
        let both = combine(own, simd_row::<T, N>(&vector, upper));
        simd_set_row::<T, N>(
            &mut vector,
            lower,
            if has_element::<N>(upper) { both } else { own },
        );
        upper = upper.wrapping_sub(1);
    }
    let (mut own, mut step) = (
        simd_row::<T, N>(&vector, 0),
        const { (N.next_power_of_two() / 2).min(LANES / 2) },
    );
    while step > 0 {
        let both = combine(own, simd_shuffle_down(own, step as u32));
        if step.wrapping_mul(2) <= N || simd_lane().wrapping_add(step) < N {
            own = both;
        }
        step /= 2;
    }
    simd_shuffle(own, 0)
}

pub fn any<const N: usize>(mask: Simd<bool, N>) -> bool {
    mark::<N>();
    if !has_hardware_warps() {
        return sequential::any(&mask);
    }
    let mut own = false;
    for row in 0..const { N.div_ceil(LANES) } {
        own |= simd_row::<bool, N>(&mask, row) & has_element::<N>(row);
    }
    simd_ballot(own) != 0
}

pub fn bits<const N: usize>(mask: &Simd<bool, N>, row: usize) -> u32 {
    mark::<N>();
    if !has_hardware_warps() {
        return sequential::bits(mask, row);
    }
    simd_ballot(simd_row::<bool, N>(mask, row) & has_element::<N>(row))
}

pub fn store<T: Copy, const N: usize>(vector: Simd<T, N>, start: *mut T, active: Simd<bool, N>) {
    mark::<N>();
    if !has_hardware_warps() {
        return sequential::store(&vector, start, &active);
    }
    for row in 0..const { N.div_ceil(LANES) } {
        let is_active = simd_row::<bool, N>(&active, row) & has_element::<N>(row);
        simd_store(
            start,
            position(row),
            simd_row::<T, N>(&vector, row),
            is_active,
        );
    }
    simd_sync();
}

pub fn scatter<T: Copy, const N: usize>(
    vector: Simd<T, N>,
    start: *mut T,
    indices: Simd<usize, N>,
    active: Simd<bool, N>,
) {
    mark::<N>();
    if !has_hardware_warps() {
        for index in 0..N {
            if active.0[index] {
                *start.add(indices.0[index]) = vector.0[index];
            }
        }
        return;
    }
    for row in 0..const { N.div_ceil(LANES) } {
        let is_active = simd_row::<bool, N>(&active, row) & has_element::<N>(row);
        simd_scatter(
            start,
            simd_row::<usize, N>(&indices, row),
            simd_row::<T, N>(&vector, row),
            is_active,
        );
        simd_sync();
    }
}
