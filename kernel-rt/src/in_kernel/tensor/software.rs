//! What `cpu` and `reference` do in place of matrix instructions. The lanes lay their words out on a
//! desk in block memory, where one of them can do the whole warp's work in plain loops.
//!
//! Each is called by a whole warp, just after its lanes have met, so the desk is free.

use super::element::Half;
use super::places::{Layout, position};
use crate::prelude::{Slot, block_dim, shared, sync_warp, thread_idx, warp};

const LANES: usize = 32;
const DESK_WORDS: usize = size_of::<Desk>() / 4;

/// Each array has one register of all the lanes in a row.
#[repr(C)]
struct Desk {
    /// Those of A, then those of B.
    factors: [u32; 8 * LANES],
    sums: [[f32; LANES]; 8],
    /// The low halves of the factors, and the high ones.
    wide: [[f32; 8 * LANES]; 2],
    b: [[f32; 16]; 16],
}

/// The words of this warp's desk.
fn desk() -> *const Slot<u32> {
    let (at, size) = (thread_idx(), block_dim());
    let first = (at.z * size.y + at.y) * size.x + at.x - warp::lane();
    let desks = shared::<u32, { 32 * DESK_WORDS }>();
    // SAFETY: a block has at most 32 warps.
    unsafe { desks.as_ptr().add(first * (DESK_WORDS / LANES)) }
}

/// # Safety
///
/// `register` is less than 16, and `lane` than 32.
unsafe fn cell(desk: *const Slot<u32>, register: usize, lane: usize) -> &'static Slot<u32> {
    // SAFETY: the caller's promise keeps it among the factors and the sums.
    unsafe { &*desk.add(register * LANES + lane) }
}

/// Lanes 0 to 7 bring the lines of the first quarter, 8 to 15 those of the next, and so on. Each gets
/// its pair of every quarter: neighbours in a line or, if it `transposes`, in two lines.
pub(super) fn deal(line: [u32; 4], transposes: bool) -> [u32; 4] {
    let (desk, lane) = (desk(), warp::lane());
    let (group, member) = (lane / 4, lane % 4);
    // SAFETY: a line has four words, and there are four quarters of eight lines.
    let cell = |word: usize, lane: usize| unsafe { cell(desk, word, lane) };
    (0..4).for_each(|word| cell(word, lane).set(line[word]));
    sync_warp();
    let half_of = |lane: usize| cell(group / 2, lane).get() >> (group % 2 * 16) & 0xffff;
    core::array::from_fn(|quarter| match transposes {
        true => half_of(8 * quarter + 2 * member) | half_of(8 * quarter + 2 * member + 1) << 16,
        false => cell(member, 8 * quarter + group).get(),
    })
}

pub(super) fn add_product<T: Half>(sums: [f32; 8], a: [u32; 4], b: [u32; 4]) -> [f32; 8] {
    let (desk, lane) = (desk(), warp::lane());
    // SAFETY: the factors have eight registers, and so have the sums.
    let own = |register: usize| unsafe { cell(desk, register, lane) };
    for word in 0..4 {
        own(word).set(a[word]);
        own(4 + word).set(b[word]);
    }
    (0..8).for_each(|element| own(8 + element).set(sums[element].to_bits()));
    sync_warp();
    if lane == 0 {
        // SAFETY: it is all cells, of numbers, and the warp's other lanes are waiting.
        multiply::<T>(unsafe { &mut *(desk as *mut Desk) });
    }
    sync_warp();
    core::array::from_fn(|element| f32::from_bits(own(8 + element).get()))
}

/// Adds the products one at a time, from the first column of A to the last, as `sim` does.
#[inline(never)]
fn multiply<T: Half>(desk: &mut Desk) {
    for (at, &word) in desk.factors.iter().enumerate() {
        desk.wide[0][at] = T::__from_bits(word as u16).__widen();
        desk.wide[1][at] = T::__from_bits((word >> 16) as u16).__widen();
    }
    // B's columns go in the order in which the lanes hold a row of sums, four lanes at a time.
    for lane in 0..LANES {
        for element in 0..8 {
            let (depth, column) = position(Layout::ColumnMajor, lane, element);
            let place = column / 8 * 8 + column % 2 * 4 + column % 8 / 2;
            desk.b[depth][place] = desk.wide[element % 2][(4 + element / 2) * LANES + lane];
        }
    }
    for row in 0..16 {
        let (lower, first_lane) = (row / 8, row % 8 * 4);
        let element = |place: usize| place / 8 * 4 + lower * 2 + place / 4 % 2;
        let mut sums: [f32; 16] =
            core::array::from_fn(|place| desk.sums[element(place)][first_lane + place % 4]);
        for depth in 0..16 {
            let quarter = depth / 8 * 2 + lower;
            let a = desk.wide[depth % 2][quarter * LANES + first_lane + depth % 8 / 2];
            for (sum, b) in sums.iter_mut().zip(desk.b[depth]) {
                *sum += a * b;
            }
        }
        for (place, sum) in sums.into_iter().enumerate() {
            desk.sums[element(place)][first_lane + place % 4] = sum;
        }
    }
}
