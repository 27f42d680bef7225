//! The comparison with nvcc that needs no GPU: what each side's machine code holds and executes.

mod ptxas;
mod recorded;
mod replay;
mod roofline;
mod tables;

use std::env;

use anyhow::{Context, Result, ensure};
use bench_kernels::{Benchmark, Recording, Size};
use kernel_rt::{Counters, Device, Version};
use rayon::prelude::*;
use sass_interpreter::ARCH;

use self::ptxas::Assembled;
use crate::baseline;
use crate::options::{Options, temporary};
use crate::report::skip;

const SECTOR_BYTES: u64 = 32;

/// The counts of our kernel or of its CUDA baseline.
struct Side {
    assembled: Assembled,
    /// Warp-level machine instructions.
    executed_sass: u64,
    /// From running the PTX.
    simulated: Counters,
}

impl Side {
    /// The bytes of global memory that its warps ask for, whether or not a cache would have them.
    fn requested_bytes(&self) -> u64 {
        SECTOR_BYTES * (self.simulated.global_load_sectors + self.simulated.global_store_sectors)
    }
}

struct Row<'a> {
    kernel: &'a Benchmark,
    /// The least traffic to memory that does the job.
    floor_bytes: u64,
    version: &'static Version,
    ours: Side,
    baseline: Side,
}

type Count = fn(&Side) -> u64;

impl Row<'_> {
    fn pair(&self, count: Count) -> String {
        format!("{} / {}", count(&self.ours), count(&self.baseline))
    }

    fn ratio(&self, count: Count) -> f64 {
        match (count(&self.ours), count(&self.baseline)) {
            (0, 0) => 1.0,
            (ours, baseline) => ours as f64 / baseline as f64,
        }
    }
}

pub fn run(kernels: &[Benchmark], options: &Options) -> Result<()> {
    // Checking or recording the counts must not succeed without the tools.
    if env::var_os("CUDA_TOOLS").is_none() && options.counts_action.is_none() {
        return skip(
            "the counts",
            "CUDA_TOOLS is not set; `.ci/cuda-tools` fills such a folder",
        );
    }
    let rows = kernels
        .par_iter()
        .map(|kernel| measure(kernel, options).context(kernel.name));
    let rows = rows.collect::<Result<Vec<Row>>>()?;
    tables::print(&rows);
    options
        .counts_action
        .map_or(Ok(()), |action| recorded::apply(action, &rows))
}

fn measure<'a>(kernel: &'a Benchmark, options: &Options) -> Result<Row<'a>> {
    let workload = (kernel.workload)(options.size(Size::Sim));
    let folder = options
        .listings
        .clone()
        .unwrap_or_else(|| temporary("listings"));
    let floor_bytes = workload.bytes_moved as u64;
    let side = |name: &str, ptx: &str, entry: &str, recording: &Recording| {
        let stem = format!("{}.{name}", kernel.name);
        let assembled = ptxas::assemble(ptx, entry, ARCH, &folder, &stem)?;
        let executed_sass = replay::run(recording, &assembled.listing, &workload)
            .with_context(|| format!("interpreting {}/{stem}.sass", folder.display()))?;
        let side = Side {
            assembled,
            executed_sass,
            simulated: recording.counters,
        };
        ensure!(
            side.requested_bytes() >= floor_bytes,
            "`bytes_moved` is not a floor: {stem} requests less"
        );
        Ok(side)
    };

    let sim = Device::named("sim")?;
    let our_run = Recording::of_ours(&sim, &workload)?;
    let version = sim.last_launch().context("nothing ran")?;
    let ours = side("ours", version.ptx(), version.entry(), &our_run)?;

    let ptx = baseline::ptx(kernel.baseline, ARCH, &options.baselines)?;
    let entry = kernel.baseline.entry;
    let baseline_run = Recording::of_baseline(&ptx, entry, &workload)?;
    let baseline = side("baseline", &ptx, entry, &baseline_run)?;

    (workload.agreement).check(&our_run.outputs, &baseline_run.outputs)?;
    Ok(Row {
        kernel,
        floor_bytes,
        version,
        ours,
        baseline,
    })
}
