//! Compares the kernels of `benches/kernels` with their CUDA baselines and their CPU peers.

mod baseline;
mod counts;
mod cpu;
mod gpu;
mod options;
mod report;
mod timing;

use anyhow::{Result, ensure};

use crate::options::{Options, Part};

fn main() -> Result<()> {
    let options = Options::from_arguments()?;
    // SAFETY: no other thread has started.
    unsafe { cpu::prepare(&options) };
    ensure!(
        !bench_kernels::HAS_DEBUG_ASSERTIONS,
        "the kernels were built with debug checks; run `cargo compare` or `cargo bench --bench compare`"
    );
    let mut kernels = bench_kernels::ALL.to_vec();
    kernels.retain(|kernel| options.wants(kernel.name));
    ensure!(!kernels.is_empty(), "no kernel has such a name");
    for part in &options.parts {
        match part {
            Part::Counts => counts::run(&kernels, &options)?,
            Part::Gpu => gpu::run(&kernels, &options)?,
            Part::List => gpu::list(&kernels)?,
            Part::Once => gpu::launch_once(&kernels, &options)?,
            Part::Baselines => gpu::prepare(&kernels, &options)?,
            Part::Cpu => cpu::run(&kernels, &options)?,
        }
    }
    Ok(())
}
