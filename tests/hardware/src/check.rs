//! Shares out the time among the steps, and saves their results as they come.

use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::machine::{self, Gpu};
use crate::process::{Output, Runner};
use crate::steps::{Step, USUAL_SECONDS};
use crate::summary::{Outcome, Problem, Section, Summary};

/// Each process has a context on the GPU, which takes memory.
const MAX_PROCESSES: usize = 4;

/// One run of the check.
pub struct Check {
    pack: PathBuf,
    folder: PathBuf,
    temporary: TempDir,
    runner: Runner,
    gpu: Result<Gpu, String>,
    start: Instant,
    limit: Duration,
    summary: Mutex<Summary>,
}

/// `seconds` of a usual run, as a share of one that may take `limit`.
fn scaled(limit: Duration, seconds: u32) -> Duration {
    limit * seconds / USUAL_SECONDS
}

impl Check {
    /// Makes the results folder, and looks at the machine.
    pub fn new(
        pack: PathBuf,
        folder: &Path,
        steps: &[&'static Step],
        limit: Duration,
    ) -> Result<Check> {
        let start = Instant::now();
        let version = fs::read_to_string(pack.join("version.txt"))
            .context("this program runs from the archive that `tools/gpu-check pack` makes")?;
        let runner = fs::create_dir_all(folder)
            .and_then(|()| Runner::new(&folder.join("log.txt")))
            .with_context(|| format!("cannot write to {}", folder.display()))?;
        let gpu = Gpu::find(&pack, &runner, scaled(limit, 30));
        let about_gpu = match &gpu {
            Ok(gpu) if gpu.is_simulated() => {
                "**none: this ran on the simulated driver, and no figure here is from a GPU**"
                    .to_owned()
            }
            Ok(gpu) => match machine::driver_version(&runner, scaled(limit, 10)) {
                Some(version) => format!("{}, with driver {version}", gpu.description),
                None => gpu.description.clone(),
            },
            Err(failure) => format!("**none could be opened**: {failure}"),
        };
        let (processor, version) = (machine::processor(), version.trim());
        let setting =
            format!("- GPU: {about_gpu}\n- Processor: {processor}\n- Built from: {version}");
        Ok(Check {
            pack,
            folder: path::absolute(folder)?,
            temporary: TempDir::new()?,
            runner,
            gpu,
            start,
            limit,
            summary: Mutex::new(Summary::new(setting, steps)),
        })
    }

    /// Runs the steps. Each has its share of the time, and what the earlier ones left over.
    pub fn run(self, steps: &[&'static Step]) -> Summary {
        let shares = |steps: &[&Step]| steps.iter().map(|step| step.seconds).sum::<u32>();
        for (index, step) in steps.iter().enumerate() {
            let start = Instant::now();
            let run = StepRun {
                check: &self,
                name: step.name,
                index,
                deadline: self.start + self.limit * shares(&steps[..=index]) / shares(steps),
            };
            run.update(|_| ());
            if let Err(problem) = (step.run)(&run) {
                run.record(step.name, Err(problem));
            }
            run.update(|section| section.took = Some(start.elapsed()));
        }
        self.summary.into_inner().expect("no thread panics")
    }
}

/// What a step works with.
pub struct StepRun<'a> {
    check: &'a Check,
    pub name: &'static str,
    index: usize,
    deadline: Instant,
}

impl StepRun<'_> {
    /// The path of a file in the pack.
    pub fn packed(&self, name: &str) -> PathBuf {
        self.check.pack.join(name)
    }

    /// The path of a file among the results.
    pub fn result(&self, name: &str) -> PathBuf {
        self.check.folder.join(name)
    }

    /// A folder that lasts for this run.
    pub fn temporary(&self) -> &Path {
        self.check.temporary.path()
    }

    /// The GPU, for a step that cannot do without knowing it.
    pub fn gpu(&self) -> Outcome<&Gpu> {
        let gpu = self.check.gpu.as_ref();
        gpu.map_err(|_| Problem::Failed("no GPU could be opened".to_owned()))
    }

    /// Whether times on `cuda` are known to be those of a real GPU. No others may be shown.
    pub fn has_real_gpu(&self) -> bool {
        self.gpu().is_ok_and(|gpu| !gpu.is_simulated())
    }

    /// One of NVIDIA's tools that watch a program on a GPU.
    pub fn tool(&self, name: &str) -> Outcome<PathBuf> {
        if self.gpu()?.is_simulated() {
            return Err(Problem::Skipped(format!("{name} needs a real GPU")));
        }
        machine::cuda_tool(name).ok_or_else(|| Problem::Skipped(format!("{name} is not installed")))
    }

    /// Runs a command for at most `seconds` of a usual run, and not past the step's deadline.
    pub fn output(&self, command: &Command, seconds: u32) -> Outcome<Output> {
        let left = self.deadline.checked_duration_since(Instant::now());
        let limit = scaled(self.check.limit, seconds).min(left.ok_or(Problem::NotRun)?);
        Ok(self.check.runner.run(command, limit)?)
    }

    /// As [`StepRun::output`], for a command that must succeed.
    pub fn succeed(&self, command: &Command, seconds: u32) -> Outcome<Output> {
        self.output(command, seconds)?.succeeded()
    }

    /// Gives each job to `work`, in order, a few at a time.
    pub fn in_parallel<T: Sync>(&self, jobs: &[T], work: impl Fn(&T) + Sync) {
        let jobs = Mutex::new(jobs.iter());
        let next = || jobs.lock().expect("no thread panics").next();
        thread::scope(|scope| {
            for _ in 0..machine::threads().clamp(2, MAX_PROCESSES) {
                scope.spawn(|| std::iter::from_fn(next).for_each(&work));
            }
        });
    }

    /// Records the outcome of one case.
    pub fn record(&self, name: &str, outcome: Outcome) {
        self.record_many(name, 1, outcome);
    }

    /// Records `count` cases that had one outcome.
    pub fn record_many(&self, name: &str, count: usize, outcome: Outcome) {
        match &outcome {
            Ok(()) => println!("{}: {name}: passed", self.name),
            Err(problem) => println!("{}: {name}: {problem}", self.name),
        }
        self.update(|section| section.record(name, count, &outcome));
    }

    /// Adds a row to the step's table, which starts with `head`.
    pub fn add_row(&self, head: &str, cells: &[String]) {
        self.update(|section| {
            if section.body.is_empty() {
                section.body = format!("{head}\n");
            }
            section.body += &format!("| {} |\n", cells.join(" | "));
        });
    }

    /// Changes the step's part of the summary, and saves that, so that a check that is killed leaves it.
    pub fn update(&self, change: impl FnOnce(&mut Section)) {
        let mut summary = self.check.summary.lock().expect("no thread panics");
        change(&mut summary.sections[self.index]);
        // The summary is also printed at the end, so the run is still worth finishing.
        if let Err(error) = fs::write(self.result("summary.md"), summary.to_string()) {
            eprintln!("cannot write summary.md: {error}");
        }
    }
}
