//! Times `cpu` beside rayon, OpenCL on PoCL, and ISPC, all on the same buffers.

mod ispc;
mod opencl;
mod rayon;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use bench_kernels::{Benchmark, Loaded, Size};
use kernel_rt::Device;

use crate::options::Options;
use crate::report::{Bound::AtLeast, Ratios, Table, skip, verdict};
use crate::timing::{Implementation, best_times, milliseconds};

/// Another way to run the kernels on this processor.
trait Peer {
    fn description(&self) -> String;

    /// Its implementations of a kernel, of which the fastest counts. There are none if it lacks the kernel.
    fn implementations<'a>(
        &'a self,
        kernel: &str,
        loaded: &Loaded<'a>,
    ) -> Result<Vec<Implementation<'a>>>;
}

/// The instructions that every implementation may use.
#[derive(Clone, Copy, PartialEq)]
enum Instructions {
    /// All that this processor has.
    Native,
    /// Those of a processor with AVX2 but without AVX-512.
    Avx2,
}

impl Instructions {
    /// The peers are held to what our device uses.
    fn of(options: &Options) -> Instructions {
        match options.cpu.as_str() {
            "cpu:avx2" if cfg!(target_arch = "x86_64") => Instructions::Avx2,
            _ => Instructions::Native,
        }
    }
}

type OpenPeer = fn(Instructions) -> Result<Box<dyn Peer>>;

const PEERS: [(&str, OpenPeer); 3] = [
    ("rayon", rayon::open),
    ("PoCL", opencl::open),
    ("ISPC", ispc::open),
];

struct Row<'a> {
    kernel: &'a Benchmark,
    ours: Duration,
    /// In the order of [`PEERS`].
    peers: Vec<Option<Duration>>,
}

impl Row<'_> {
    fn speed_up(&self, peer: usize) -> Option<f64> {
        Some(self.peers[peer]?.div_duration_f64(self.ours))
    }
}

/// A file of the tools that `.ci/cpu-peers` installed, if `CPU_PEERS` names their folder.
fn installed(path: &str) -> Option<PathBuf> {
    Some(PathBuf::from(std::env::var_os("CPU_PEERS")?).join(path))
}

/// Sets the environment variables that the peers read.
///
/// # Safety
///
/// The process has one thread.
pub unsafe fn prepare(options: &Options) {
    for (name, value) in opencl::environment(Instructions::of(options)) {
        // SAFETY: the caller guarantees that no other thread reads the environment.
        unsafe { std::env::set_var(name, value) };
    }
}

pub fn run(kernels: &[Benchmark], options: &Options) -> Result<()> {
    let device = Device::named(&options.cpu)?;
    println!("On `{}`, {}.\n", device.name(), device.description());
    let mut peers = Vec::new();
    for (name, open) in PEERS {
        if options.is_alone {
            peers.push(None);
            continue;
        }
        let peer = open(Instructions::of(options));
        match &peer {
            Ok(peer) => println!("{name}: {}.\n", peer.description()),
            Err(error) => skip(name, format!("{error:#}"))?,
        }
        peers.push(peer.ok());
    }
    let measure = |kernel| measure(kernel, &device, &peers, options).context(kernel.name);
    let compared = kernels.iter().filter(|kernel| !kernel.is_extra);
    print(&compared.map(measure).collect::<Result<Vec<_>>>()?);
    print_launch_time(&device)
}

fn measure<'a>(
    kernel: &'a Benchmark,
    device: &Device,
    peers: &[Option<Box<dyn Peer>>],
    options: &Options,
) -> Result<Row<'a>> {
    let size = options.size(Size::Cpu);
    let workload = (kernel.workload)(size);
    let mut loaded = Loaded::new(device, &workload)?;
    let (mut implementations, mut owners) = (Vec::new(), Vec::new());
    for (number, peer) in peers.iter().enumerate() {
        if let Some(peer) = peer {
            implementations.extend(peer.implementations(kernel.name, &loaded)?);
            owners.resize(implementations.len(), number);
        }
    }
    let clock = |run: &mut dyn FnMut() -> Result<()>| {
        let start = Instant::now();
        run().map(|()| start.elapsed())
    };
    let (ours, times) = best_times(&mut loaded, &implementations, size, &clock)?;
    let best = |peer| {
        let its = times
            .iter()
            .zip(&owners)
            .filter(|(_, owner)| **owner == peer);
        its.map(|(time, _)| *time).min()
    };
    Ok(Row {
        kernel,
        ours,
        peers: (0..peers.len()).map(best).collect(),
    })
}

fn print(rows: &[Row]) {
    let mut table = Table::new(&[
        "kernel",
        "ours, ms",
        "rayon, ms",
        "PoCL, ms",
        "ISPC, ms",
        "over rayon",
        "over PoCL",
        "over ISPC",
    ]);
    for row in rows {
        let times = [&[Some(row.ours)], &row.peers[..]].concat();
        let times = times.into_iter().map(|time| time.map(milliseconds));
        let ratios =
            (0..PEERS.len()).map(|peer| row.speed_up(peer).map(|ratio| format!("{ratio:.2}")));
        table.row(
            row.kernel,
            times.chain(ratios).map(Option::unwrap_or_default),
        );
    }
    println!("{table}");
    let over = |peer: usize, only: Option<&str>| {
        let rows = rows
            .iter()
            .filter(|row| only.is_none_or(|name| name == row.kernel.name));
        let place = only.map(|name| format!(" on `{name}`")).unwrap_or_default();
        let what = format!("speed over {}{place}", PEERS[peer].0);
        Ratios::new(
            &what,
            rows.filter_map(|row| Some((row.kernel, row.speed_up(peer)?))),
        )
    };
    over(0, None)
        .judge_mean(AtLeast(2.5))
        .judge_each(AtLeast(0.9));
    over(0, Some("mandelbrot")).judge_mean(AtLeast(8.0));
    over(1, None)
        .judge_mean(AtLeast(2.0))
        .judge_each(AtLeast(1.0));
    over(2, None).judge_mean(AtLeast(1.2));
}

fn print_launch_time(device: &Device) -> Result<()> {
    const LAUNCHES: u32 = 1000;
    let (x, mut y) = (device.zeros::<f32>(64)?, device.zeros::<f32>(64)?);
    let mut time = Duration::MAX;
    for _ in 0..21 {
        let start = Instant::now();
        for _ in 0..LAUNCHES {
            add::launch(device, x.len(), &x, &mut y)?;
        }
        time = time.min(start.elapsed() / LAUNCHES);
    }

    let verdict = verdict(time < Duration::from_micros(2));
    println!("- {verdict}: a launch of 64 threads, under 2 µs: {time:.2?}\n");
    Ok(())
}

#[kernel_rt::kernel]
fn add(x: &[f32], y: &mut f32) {
    *y += x[kernel_rt::index()];
}
