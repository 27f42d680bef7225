//! Spreads a launch over the cores, or keeps it on the calling thread when that is quicker.
//!
//! The choice is based on the measured time of the kernel's earlier launches. The units are cut into
//! several chunks for each worker, which balances the load when threads differ in cost.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use crate::host::backend::workers::{self, RunUnits};

/// The least work that justifies waking one more core, in picoseconds.
const WORK_PER_WORKER: u64 = 40_000_000;
/// The least work that justifies one more chunk, in picoseconds.
const WORK_PER_CHUNK: u64 = 4_000_000;
const MAX_CHUNKS_PER_WORKER: usize = 32;
/// Chunks of a multiple of this many threads fill whole vectors, and share no cache line.
const ALIGNED_THREADS: usize = 64;

/// The size of a launch.
#[derive(Clone, Copy)]
pub(super) struct Load {
    pub units: usize,
    pub threads_per_unit: usize,
    /// Whether a unit may wait for another.
    pub may_spin: bool,
}

/// Runs each unit once. `cost` is the kernel's picoseconds for a thread, which this keeps up to date.
pub(super) fn run(load: Load, cost: &AtomicU64, run_units: RunUnits<'_>) {
    let known_cost = cost.load(Relaxed);
    let work = match known_cost {
        0 => u64::MAX,
        _ => known_cost
            .saturating_mul(load.units as u64)
            .saturating_mul(load.threads_per_unit as u64),
    };
    let workers = match ((work / WORK_PER_WORKER) as usize).min(load.units) {
        0 | 1 => 1,
        wanted => wanted.min(workers::available()),
    };
    let (units, time) = if load.may_spin && load.units > 1 {
        // A block that spins must not keep later ones from another worker.
        workers::share(load.units, 1, workers, run_units)
    } else if workers > 1 {
        workers::share(
            load.units,
            chunk_size(load, work, workers),
            workers,
            run_units,
        )
    } else {
        let start = Instant::now();
        let _ = run_units(0..load.units, &|| Ok(()));
        (load.units, start.elapsed())
    };
    let picoseconds = (time.as_nanos() as u64).saturating_mul(1000);
    if let Some(measured) =
        picoseconds.checked_div(units.saturating_mul(load.threads_per_unit) as u64)
    {
        // The estimate rises at once but falls gradually, because running a long launch on one core
        // is the worse mistake.
        cost.store(measured.max(known_cost / 2).max(1), Relaxed);
    }
}

fn chunk_size(load: Load, work: u64, workers: usize) -> usize {
    let chunks = ((work / WORK_PER_CHUNK) as usize).clamp(workers, workers * MAX_CHUNKS_PER_WORKER);
    let aligned = load
        .units
        .div_ceil(chunks)
        .next_multiple_of(ALIGNED_THREADS.div_ceil(load.threads_per_unit));
    aligned.min(load.units.div_ceil(workers))
}

#[cfg(test)]
mod tests {
    use std::ops::ControlFlow;
    use std::sync::atomic::{AtomicU8, AtomicUsize};

    use super::*;

    #[test]
    fn every_unit_runs_once_whatever_the_cost() {
        for units in [1, 2, 63, 64, 65, 1000, 100_003] {
            for (threads_per_unit, cost) in [
                (1, 0),
                (1, 1),
                (1, 5000),
                (1, u64::MAX),
                (48, 0),
                (256, 900),
            ] {
                let runs: Vec<_> = (0..units).map(|_| AtomicU8::new(0)).collect();
                run(
                    Load {
                        units,
                        threads_per_unit,
                        may_spin: false,
                    },
                    &AtomicU64::new(cost),
                    &|chunk, _| {
                        runs[chunk]
                            .iter()
                            .for_each(|count| _ = count.fetch_add(1, Relaxed));
                        ControlFlow::Continue(())
                    },
                );
                assert!(
                    runs.iter().all(|count| count.load(Relaxed) == 1),
                    "{units} units at cost {cost}"
                );
            }
        }
    }

    #[test]
    fn a_cheap_launch_is_one_call_on_the_calling_thread() {
        let caller = std::thread::current().id();
        let calls = AtomicUsize::new(0);
        run(
            Load {
                units: 1000,
                threads_per_unit: 1,
                may_spin: false,
            },
            &AtomicU64::new(500),
            &|chunk, _| {
                assert_eq!((chunk, std::thread::current().id()), (0..1000, caller));
                calls.fetch_add(1, Relaxed);
                ControlFlow::Continue(())
            },
        );
        assert_eq!(calls.into_inner(), 1);
    }
}
