//! Matrix operations for a target without hardware warps, such as `cpu` and `reference`.
//!
//! The lanes copy their registers to a staging buffer in shared memory, where one lane can do the whole
//! warp's work in plain loops. A whole warp must call each function. The vote in `require_whole_warp`
//! comes just before, so no lane is still reading the buffer.

use super::element::Half;
use super::layout::{Layout, position};
use crate::in_kernel::block::{MAX_WARPS, thread_rank};
use crate::in_kernel::primitives::{shared, sync_warp};
use crate::in_kernel::slot::Slot;
use crate::in_kernel::warp::{self, LANES};

const STAGING_WORDS: usize = size_of::<Staging>() / 4;

/// One warp's staging buffer. Each `LANES` consecutive words hold one register of every lane.
#[repr(C)]
struct Staging {
    /// The four registers of A, then the four of B.
    factors: [u32; 8 * LANES],
    sums: [[f32; LANES]; 8],
    /// The low halves of `factors`, and the high halves, converted to `f32`.
    wide: [[f32; 8 * LANES]; 2],
    /// B by rows, with its columns in the order of the sums.
    b: [[f32; 16]; 16],
}

/// The words of this warp's staging buffer.
fn staging() -> *const Slot<u32> {
    let first = thread_rank() - warp::lane();
    let buffers = shared::<u32, { MAX_WARPS * STAGING_WORDS }>();
    // SAFETY: a block has at most `MAX_WARPS` warps.
    unsafe { buffers.as_ptr().add(first * (STAGING_WORDS / LANES)) }
}

/// # Safety
///
/// `register` must be less than 16, and `lane` less than `LANES`.
unsafe fn word_at(staging: *const Slot<u32>, register: usize, lane: usize) -> &'static Slot<u32> {
    // SAFETY: those bounds keep it within the factors and the sums.
    unsafe { &*staging.add(register * LANES + lane) }
}

/// Turns lines of memory into fragments, as `ldmatrix` does. Lanes 0 to 7 pass the lines of the first
/// tile, lanes 8 to 15 those of the second, and so on. Each lane gets two elements of every tile. They
/// are adjacent in one line or, with `transpose`, at the same offset in two adjacent lines.
pub(super) fn distribute(line: [u32; 4], transpose: bool) -> [u32; 4] {
    let (staging, lane) = (staging(), warp::lane());
    let (group, member) = (lane / 4, lane % 4);
    // SAFETY: a line has four words, and there are four tiles of eight lines.
    let word_at = |word: usize, lane: usize| unsafe { word_at(staging, word, lane) };
    (0..4).for_each(|word| word_at(word, lane).set(line[word]));
    sync_warp();
    let half_of = |lane: usize| word_at(group / 2, lane).get() >> (group % 2 * 16) & 0xffff;
    core::array::from_fn(|tile| match transpose {
        true => half_of(8 * tile + 2 * member) | half_of(8 * tile + 2 * member + 1) << 16,
        false => word_at(member, 8 * tile + group).get(),
    })
}

pub(super) fn add_product<T: Half>(sums: [f32; 8], a: [u32; 4], b: [u32; 4]) -> [f32; 8] {
    let (staging, lane) = (staging(), warp::lane());
    // SAFETY: the factors have eight registers, and so have the sums.
    let own = |register: usize| unsafe { word_at(staging, register, lane) };
    for word in 0..4 {
        own(word).set(a[word]);
        own(4 + word).set(b[word]);
    }
    (0..8).for_each(|element| own(8 + element).set(sums[element].to_bits()));
    sync_warp();
    if lane == 0 {
        // SAFETY: the buffer is slots of plain numbers, and the warp's other lanes are waiting.
        multiply::<T>(unsafe { &mut *(staging as *mut Staging) });
    }
    sync_warp();
    core::array::from_fn(|element| f32::from_bits(own(8 + element).get()))
}

/// Adds the products one at a time, from the first column of A to the last, as `sim` does.
#[inline(never)]
fn multiply<T: Half>(staging: &mut Staging) {
    for (at, &word) in staging.factors.iter().enumerate() {
        staging.wide[0][at] = T::__from_bits(word as u16).__widen();
        staging.wide[1][at] = T::__from_bits((word >> 16) as u16).__widen();
    }
    // B's columns go in the order in which the lanes hold a row of sums, four lanes at a time.
    for lane in 0..LANES {
        for element in 0..8 {
            let (k, column) = position(Layout::ColumnMajor, lane, element);
            let index = column / 8 * 8 + column % 2 * 4 + column % 8 / 2;
            staging.b[k][index] = staging.wide[element % 2][(4 + element / 2) * LANES + lane];
        }
    }
    for row in 0..16 {
        let (lower, first_lane) = (row / 8, row % 8 * 4);
        let element = |index: usize| index / 8 * 4 + lower * 2 + index / 4 % 2;
        let mut sums: [f32; 16] =
            core::array::from_fn(|index| staging.sums[element(index)][first_lane + index % 4]);
        for k in 0..16 {
            let tile = k / 8 * 2 + lower;
            let a = staging.wide[k % 2][tile * LANES + first_lane + k % 8 / 2];
            for (sum, b) in sums.iter_mut().zip(staging.b[k]) {
                *sum += a * b;
            }
        }
        for (index, sum) in sums.into_iter().enumerate() {
            staging.sums[element(index)][first_lane + index % 4] = sum;
        }
    }
}
