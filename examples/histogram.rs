//! Counts the bytes of a file with atomics, and charts the commonest.
//!
//! `cargo run --release --example histogram -- FILE`; with no file, it counts its own source.

use std::error::Error;

use kernel_rt::prelude::*;

const BINS: usize = 256;
const BYTES_PER_THREAD: usize = 64;
const CHART_WIDTH: u64 = 50;

/// Each block counts in shared memory, where atomics are cheap, and adds to the totals once.
#[kernel(always_inline, block = BINS)]
fn count(bytes: &[u8], totals: &[Slot<u64>]) {
    let (counts, bin) = (shared::<u32, BINS>(), thread_idx().x);
    counts[bin].set(0);
    sync_threads();
    for i in (index()..bytes.len()).step_by(thread_count()) {
        counts[usize::from(bytes[i])].fetch_add(1);
    }
    sync_threads();
    totals[bin].fetch_add(counts[bin].get().into());
}

fn main() -> Result<(), Box<dyn Error>> {
    let bytes = match std::env::args_os().nth(1) {
        Some(path) => std::fs::read(&path)
            .map_err(|error| format!("cannot read {}: {error}", path.display()))?,
        None => include_bytes!("histogram.rs").to_vec(),
    };
    let device = Device::open()?;
    let mut totals = device.zeros(BINS)?;
    let grid = Grid::new(bytes.len().div_ceil(BINS * BYTES_PER_THREAD), BINS);
    count::launch(&device, grid, &device.upload(&bytes)?, &mut totals)?;

    let mut ranking: Vec<(u64, u8)> = totals.to_vec()?.into_iter().zip(0..=u8::MAX).collect();
    ranking.sort_by(|a, b| b.cmp(a));
    let counted: u64 = ranking.iter().map(|&(total, _)| total).sum();
    assert_eq!(counted, bytes.len() as u64);
    println!("{counted} bytes, counted on {}", device.name());
    for &(total, byte) in ranking.iter().take(16).filter(|&&(total, _)| total > 0) {
        let bar = "#".repeat((CHART_WIDTH * total).div_ceil(ranking[0].0) as usize);
        println!(
            "{:>6} {total:>10} {bar}",
            format!("'{}'", byte.escape_ascii())
        );
    }
    Ok(())
}
