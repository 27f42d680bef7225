//! Counts of the work that a launch does.

use crate::program::{Lanes, Row, WARP_SIZE};

const SECTOR_BYTES: u64 = 32;
const BANKS: u64 = 32;
const BANK_BYTES: u64 = 4;

/// What a launch did. These count PTX, not the machine code that a driver would make of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// Instructions summed over threads, including those that a predicate disabled.
    pub thread_instructions: u64,
    /// Instructions counted once for all the lanes of a warp that ran them together.
    pub warp_instructions: u64,
    /// The distinct 32-byte sectors of global memory that each warp-wide load touched, summed.
    pub global_load_sectors: u64,
    /// The same for stores and atomics.
    pub global_store_sectors: u64,
    /// The extra passes that shared accesses took because lanes wanted different words of one bank.
    pub shared_bank_conflicts: u64,
}

/// Accesses are aligned and at most a sector wide, so each lies in one sector.
pub fn sectors(addresses: &Row, lanes: Lanes) -> u64 {
    distinct(
        &mut [0; WARP_SIZE],
        lanes.map(|lane| addresses[lane] / SECTOR_BYTES),
    )
    .count() as u64
}

/// A pass moves 128 bytes, so a wide access is served a half or a quarter of the warp at a time, and
/// only lanes in the same part can conflict.
pub fn bank_conflicts(addresses: &Row, lanes: Lanes, size: u64) -> u64 {
    let unit = size.max(BANK_BYTES);
    let per_pass = BANKS * BANK_BYTES / unit;
    let passes = (0..WARP_SIZE as u64)
        .step_by(per_pass as usize)
        .map(|first| {
            let part = Lanes(lanes.0 & (((1u64 << per_pass) - 1) << first) as u32);
            let mut wanted = [0u64; BANKS as usize];
            for word in distinct(
                &mut [0; WARP_SIZE],
                part.map(|lane| addresses[lane] >> unit.ilog2()),
            ) {
                wanted[(word & (per_pass - 1)) as usize] += 1;
            }
            wanted.into_iter().max().unwrap_or(0).saturating_sub(1)
        });
    passes.sum()
}

fn distinct(room: &mut Row, values: impl Iterator<Item = u64>) -> impl Iterator<Item = u64> {
    let count = room
        .iter_mut()
        .zip(values)
        .map(|(entry, value)| *entry = value)
        .count();
    room[..count].sort_unstable();
    room[..count].chunk_by(u64::eq).map(|run| run[0])
}
