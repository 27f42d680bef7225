//! Times our kernels and their CUDA baselines on a GPU, with events.

mod cublas;
mod times;

use std::cell::RefCell;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bench_kernels::{Benchmark, Loaded, RawArgument, Size};
use cuda_driver::Function;
use kernel_rt::{Buffer, Device, Error, RawHandles};
use rayon::prelude::*;

use self::cublas::Cublas;
use self::times::Times;
use crate::baseline;
use crate::options::Options;
use crate::timing::{Implementation, best_times, check_agreement, milliseconds};

/// The baselines are compiled for the newest of these that the GPU runs. The driver then compiles both sides' PTX.
const ARCHS: [u32; 5] = [120, 100, 90, 80, 75];

/// Compiles each baseline for every GPU, for a machine that has no nvcc.
pub fn prepare(kernels: &[Benchmark], options: &Options) -> Result<()> {
    ARCHS.into_par_iter().try_for_each(|arch| {
        let mut baselines = kernels
            .iter()
            .map(|kernel| kernel.baseline)
            .filter(|baseline| baseline.min_arch <= arch);
        baselines
            .try_for_each(|baseline| baseline::ptx(baseline, arch, &options.baselines).map(drop))
    })
}

/// Names the GPU, and then each kernel that it can run, one on a line.
pub fn list(kernels: &[Benchmark]) -> Result<()> {
    let gpu = Gpu::new(Device::named("cuda")?)?;
    println!("{}", gpu.device.description());
    for kernel in gpu.runnable(kernels) {
        println!("{}", kernel.name);
    }
    Ok(())
}

/// Launches each kernel and then its baseline once, at the size of the counts, and compares their results.
pub fn launch_once(kernels: &[Benchmark], options: &Options) -> Result<()> {
    let gpu = Gpu::new(Device::named("cuda")?)?;
    gpu.for_each(kernels, |kernel| {
        let workload = (kernel.workload)(options.size(Size::Sim));
        let mut loaded = Loaded::new(&gpu.device, &workload)?;
        let baseline = gpu.baseline(kernel, &loaded, options)?;
        check_agreement(&mut loaded, &[baseline])
    })
}

/// Prints the times of the kernels that agree with their baselines, and then fails if any did not.
pub fn run(kernels: &[Benchmark], options: &Options) -> Result<()> {
    let gpu = match Device::named("cuda") {
        Err(Error::NoGpu { .. }) if !options.needs_gpu => {
            println!("Skipped the GPU's times: there is no GPU.\n");
            return Ok(());
        }
        device => Gpu::new(device?)?,
    };
    let (description, size) = (gpu.device.description(), options.size(Size::Gpu));
    let is_simulated = description.contains("Simulated");
    ensure!(
        !is_simulated || size == Size::Tiny,
        "the simulated driver only serves for `--tiny`"
    );
    let bench = Bench::new(&gpu, size)?;
    let mut rows = Vec::new();
    let outcome = gpu.for_each(kernels, |kernel| bench.measure(kernel, options, &mut rows));
    if let Some(file) = &options.times {
        rows = times::collect(file, &rows)?;
    }
    if is_simulated {
        println!(
            "{} kernels agree with their baselines on the simulated driver, whose times mean nothing.\n",
            rows.len()
        );
    } else {
        times::print(&description, &rows);
    }
    outcome
}

/// Our device, with what is needed to launch CUDA baselines on its stream.
struct Gpu {
    device: Device,
    handles: RawHandles,
    arch: u32,
}

impl Gpu {
    fn new(device: Device) -> Result<Gpu> {
        let handles = device.raw_handles().context("`cuda` is a GPU")?;
        let runs = |&arch: &u32| Some(arch) <= device.info().arch;
        Ok(Gpu {
            arch: ARCHS.into_iter().find(runs).context("the GPU is too old")?,
            handles,
            device,
        })
    }

    fn runnable<'a>(&self, kernels: &'a [Benchmark]) -> impl Iterator<Item = &'a Benchmark> {
        kernels
            .iter()
            .filter(|kernel| kernel.baseline.min_arch <= self.arch)
    }

    /// Gives each kernel that can run here to `work`, and reports the failures at the end.
    fn for_each(
        &self,
        kernels: &[Benchmark],
        mut work: impl FnMut(&Benchmark) -> Result<()>,
    ) -> Result<()> {
        let failure =
            |kernel: &Benchmark| Some(format!("{}: {:#}", kernel.name, work(kernel).err()?));
        let failures: Vec<String> = self.runnable(kernels).filter_map(failure).collect();
        ensure!(failures.is_empty(), failures.join("\n"));
        Ok(())
    }

    /// Loads the kernel's CUDA baseline, to run on the buffers of `loaded` and on our device's stream.
    fn baseline<'a>(
        &self,
        kernel: &Benchmark,
        loaded: &Loaded<'a>,
        options: &Options,
    ) -> Result<Implementation<'a>> {
        let ptx = baseline::ptx(kernel.baseline, self.arch, &options.baselines)?;
        let (shape, arguments) = (loaded.workload.tiling.blocks, loaded.arguments());
        let (context, stream) = (self.handles.context, self.handles.stream);
        // SAFETY: the context is that of our device, which is open.
        let function =
            unsafe { Function::load(context, &ptx, kernel.baseline.entry, shape.shared_bytes)? };
        let run = Box::new(move || {
            let pointer = |argument: &RawArgument| match argument {
                RawArgument::Value(bytes) => bytes.as_ptr().cast(),
                RawArgument::Buffer { address, .. } => std::ptr::from_ref(address).cast(),
            };
            let params = Vec::from_iter(arguments.iter().map(pointer));
            // SAFETY: these are the baseline's arguments and blocks. The caller keeps the buffers
            // alive, and uses them only on this stream.
            unsafe { function.launch(shape.grid, shape.block, stream, &params) }
        });
        let name = "the CUDA baseline".to_owned();
        Ok(Implementation { name, run })
    }
}

struct Bench<'a> {
    gpu: &'a Gpu,
    size: Size,
    /// Two buffers that are larger than any cache, so that a copy between them flushes it.
    flush_buffers: RefCell<[Buffer<u32>; 2]>,
}

impl Bench<'_> {
    fn new(gpu: &Gpu, size: Size) -> Result<Bench<'_>> {
        let words = if size == Size::Tiny { 1 << 10 } else { 1 << 26 };
        let flush_buffers = RefCell::new([gpu.device.zeros(words)?, gpu.device.zeros(words)?]);
        Ok(Bench {
            gpu,
            size,
            flush_buffers,
        })
    }

    fn copy(&self) -> Result<()> {
        let [from, to] = &mut *self.flush_buffers.borrow_mut();
        Ok(self.gpu.device.copy(from, to)?)
    }

    /// A copy goes first. It empties the cache, and keeps the GPU busy while the host queues `work`.
    fn time(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Duration> {
        self.copy()?;
        let start = self.gpu.device.record()?;
        work()?;
        Ok(self.gpu.device.record()?.elapsed_since(&start)?)
    }

    /// Bytes read and written in a second.
    fn copy_bandwidth(&self) -> Result<f64> {
        let mut best = Duration::MAX;
        for _ in 0..21 {
            best = best.min(self.time(&mut || self.copy())?);
        }
        Ok(
            (2 * size_of::<u32>() * self.flush_buffers.borrow()[0].len()) as f64
                / best.as_secs_f64(),
        )
    }

    /// The best times of our kernel and of `peer`.
    fn best_times(&self, loaded: &mut Loaded, peer: Implementation) -> Result<[Duration; 2]> {
        let (ours, peers) = best_times(loaded, &[peer], self.size, &|work| self.time(work))?;
        Ok([ours, peers[0]])
    }

    /// Adds the kernel's row, which a failure of cuBLAS does not lose.
    fn measure(&self, kernel: &Benchmark, options: &Options, rows: &mut Vec<Times>) -> Result<()> {
        let workload = (kernel.workload)(self.size);
        let mut loaded = Loaded::new(&self.gpu.device, &workload)?;
        let baseline = self.gpu.baseline(kernel, &loaded, options)?;
        let [ours, baseline] = self.best_times(&mut loaded, baseline)?;
        let copy_bandwidth = self.copy_bandwidth()?;
        let cublas = if kernel.name == "tensor_matmul" && self.size == Size::Gpu {
            self.time_cublas(&mut loaded)
        } else {
            Ok(String::new())
        };
        rows.push(Times {
            kernel: kernel.name.to_owned(),
            bytes_moved: workload.bytes_moved,
            copy_bandwidth,
            ours,
            baseline,
            cublas: cublas.as_deref().unwrap_or("**failed**").to_owned(),
        });
        cublas.map(drop)
    }

    fn time_cublas(&self, loaded: &mut Loaded) -> Result<String> {
        let Some(cublas) = Cublas::open(self.gpu.handles)? else {
            return Ok("skipped: not installed".to_owned());
        };
        let peer = cublas.implementation(loaded)?;
        Ok(milliseconds(self.best_times(loaded, peer)?[1]))
    }
}
