//! Runs the packed tests on `cuda`, with `reference` as their oracle.
//!
//! They run in batches, as opening a GPU is slow. A bad access or a hang ends the whole process,
//! so each test of a batch that fails runs again alone.

use std::fs;
use std::process::Command;

use crate::check::StepRun;
use crate::summary::{Outcome, Problem};

const BATCH: usize = 16;

/// Arguments that leave out the tests that never use a GPU.
fn filter(suite: &str) -> &'static [&'static str] {
    match suite {
        "language" => &["--skip=every_case_is_mounted"],
        "runtime" => &["--skip=cpu::"],
        "sim" => &["on_a_gpu"],
        "simulator" => &["--skip=faults::", "--skip=counters::"],
        _ => &[],
    }
}

/// A test program, set to use `cuda`.
pub fn command(step: &StepRun, suite: &str) -> Command {
    let mut tests = Command::new(step.packed("tests").join(suite));
    tests
        .arg("--nocapture")
        .env("KERNEL_TEST_DEVICES", "cuda")
        .env("KERNEL_REQUIRE_GPU", "1");
    tests
}

struct Batch {
    suite: String,
    /// Its place among the suite's batches.
    number: usize,
    tests: Vec<String>,
}

pub fn run(step: &StepRun) -> Outcome {
    step.gpu()?;
    let mut batches = Vec::new();
    for file in fs::read_dir(step.packed("tests"))? {
        let suite = file?.file_name().to_string_lossy().into_owned();
        match list(step, &suite) {
            Ok(tests) => {
                batches.extend(tests.chunks(BATCH).zip(1..).map(|(tests, number)| Batch {
                    suite: suite.clone(),
                    number,
                    tests: tests.to_vec(),
                }))
            }
            Err(problem) => step.record(&suite, Err(problem)),
        }
    }
    // The suites are interleaved, so that each has begun if the time runs out.
    batches.sort_by(|a, b| (a.number, &a.suite).cmp(&(b.number, &b.suite)));
    step.in_parallel(&batches, |batch| run_batch(step, batch));
    Ok(())
}

/// The tests to run. Ignored ones need NVIDIA's tools and are left out, unless all that they need is a GPU.
fn list(step: &StepRun, suite: &str) -> Outcome<Vec<String>> {
    let names_of = |flags: &[&str]| -> Outcome<Vec<String>> {
        let listing = step.succeed(command(step, suite).args(flags).args(filter(suite)), 10)?;
        let names = listing
            .lines()
            .filter_map(|line| line.strip_suffix(": test"));
        Ok(names.map(str::to_owned).collect())
    };
    let (mut names, ignored) = (names_of(&["--list"])?, names_of(&["--ignored", "--list"])?);
    names.retain(|name| name.ends_with("on_a_gpu") || !ignored.contains(name));
    match names.is_empty() {
        true => Err(Problem::Failed("it has no tests".to_owned())),
        false => Ok(names),
    }
}

fn run_batch(
    step: &StepRun,
    Batch {
        suite,
        number,
        tests,
    }: &Batch,
) {
    let name = format!("{suite}, batch {number}");
    let together = match run_tests(step, suite, tests, 40) {
        outcome @ (Ok(()) | Err(Problem::NotRun)) => {
            return step.record_many(&name, tests.len(), outcome);
        }
        Err(problem) => problem,
    };
    let mut all_pass = true;
    for test in tests {
        let outcome = run_tests(step, suite, std::slice::from_ref(test), 20);
        all_pass &= matches!(outcome, Ok(()) | Err(Problem::Skipped(_)));
        step.record(&format!("{suite} {test}"), outcome);
    }
    if let (true, Problem::Failed(why)) = (all_pass, together) {
        let why = format!("its tests pass alone, but not in one process: {why}");
        step.record(&name, Err(Problem::Failed(why)));
    }
}

/// It passes only if every one of `tests` ran and passed.
fn run_tests(step: &StepRun, suite: &str, tests: &[String], seconds: u32) -> Outcome {
    let output = step.succeed(
        command(step, suite)
            .args(["--include-ignored", "--exact"])
            .args(tests),
        seconds,
    )?;
    if let Some((_, why)) = output.lines().find_map(|line| line.split_once("skipped: ")) {
        return Err(Problem::Skipped(why.to_owned()));
    }
    let result = format!("test result: ok. {} passed", tests.len());
    match output.stdout.contains(&result) {
        true => Ok(()),
        false => Err(Problem::Failed(format!("it did not print `{result}`"))),
    }
}
