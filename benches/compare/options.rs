//! The command line.

use std::path::PathBuf;

use anyhow::{Result, bail};
use bench_kernels::Size;

const USAGE: &str = "\
usage: compare [PART..] [KERNEL..] [OPTION..]

PART is `counts`, `gpu` or `cpu`; with none, all three run. These parts run only when they are named:

  list             name the GPU, then each kernel that it can run
  once             launch each kernel and then its CUDA baseline once on the GPU, as in `counts`, for a profiler
  baselines        compile the CUDA baselines for every GPU

KERNEL is any piece of a kernel's name.

  --exact          KERNEL is a whole name
  --tiny           small, awkward sizes: a test of the benchmark, not a measurement
  --listings DIR   write both sides' PTX and SASS there
  --check          fail if a count is above the one in counts.txt
  --record         rewrite counts.txt
  --cpu NAME       our device in the `cpu` part; cpu:avx2 holds the peers to AVX2 too
  --alone          leave the peers out of the `cpu` part
  --times FILE     add the times of the `gpu` part to FILE, and print all that it holds
  --baselines DIR  where the CUDA baselines' PTX is kept; nvcc makes what is missing";

/// One kind of comparison.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Counts,
    Gpu,
    Cpu,
    List,
    Once,
    Baselines,
}

const PARTS: [(&str, Part); 6] = [
    ("counts", Part::Counts),
    ("gpu", Part::Gpu),
    ("cpu", Part::Cpu),
    ("list", Part::List),
    ("once", Part::Once),
    ("baselines", Part::Baselines),
];

/// What to do with the recorded counts.
#[derive(Clone, Copy, PartialEq)]
pub enum CountsAction {
    Check,
    Record,
}

pub struct Options {
    pub parts: Vec<Part>,
    pub listings: Option<PathBuf>,
    pub counts_action: Option<CountsAction>,
    pub baselines: PathBuf,
    /// Where the `gpu` part collects its times, so that each kernel can have a process of its own.
    pub times: Option<PathBuf>,
    /// The name of our device in the `cpu` part.
    pub cpu: String,
    pub is_alone: bool,
    /// Whether the `gpu` part was asked for by name.
    pub needs_gpu: bool,
    is_tiny: bool,
    is_exact: bool,
    filters: Vec<String>,
}

impl Options {
    pub fn from_arguments() -> Result<Options> {
        let mut arguments = pico_args::Arguments::from_env();
        // Cargo passes this to every benchmark.
        arguments.contains("--bench");
        let actions = [
            ("--check", CountsAction::Check),
            ("--record", CountsAction::Record),
        ];
        let action = actions
            .into_iter()
            .find(|(flag, _)| arguments.contains(*flag));
        let mut options = Options {
            parts: Vec::new(),
            listings: arguments.opt_value_from_str("--listings")?,
            counts_action: action.map(|(_, action)| action),
            baselines: (arguments.opt_value_from_str("--baselines")?)
                .unwrap_or_else(|| temporary("baselines")),
            times: arguments.opt_value_from_str("--times")?,
            cpu: (arguments.opt_value_from_str("--cpu")?).unwrap_or_else(|| "cpu".to_owned()),
            is_alone: arguments.contains("--alone"),
            is_tiny: arguments.contains("--tiny"),
            is_exact: arguments.contains("--exact"),
            needs_gpu: false,
            filters: Vec::new(),
        };
        while let Some(word) = arguments.opt_free_from_str::<String>()? {
            match PARTS.iter().find(|(name, _)| *name == word) {
                Some(&(_, part)) => options.parts.push(part),
                None if word.starts_with('-') => bail!("{USAGE}"),
                None => options.filters.push(word),
            }
        }
        options.needs_gpu = options.parts.contains(&Part::Gpu);
        if options.parts.is_empty() {
            options.parts = vec![Part::Counts, Part::Gpu, Part::Cpu];
        }
        if options.is_tiny && options.counts_action.is_some() {
            bail!("the recorded counts are not those of `--tiny`");
        }
        Ok(options)
    }

    pub fn wants(&self, kernel: &str) -> bool {
        let matches = |word: &String| kernel == word || !self.is_exact && kernel.contains(word);
        self.filters.is_empty() || self.filters.iter().any(matches)
    }

    /// The size for a part that usually runs at `usual`.
    pub fn size(&self, usual: Size) -> Size {
        if self.is_tiny { Size::Tiny } else { usual }
    }
}

/// A path under Cargo's target folder.
pub fn temporary(name: &str) -> PathBuf {
    [env!("CARGO_TARGET_TMPDIR"), "compare", name]
        .iter()
        .collect()
}
