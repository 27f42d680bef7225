//! Times each kernel and its CUDA baseline. Each kernel has a process of its own, because a bad access ends a CUDA context.

use std::env;
use std::process::Command;

use crate::check::StepRun;
use crate::summary::{Outcome, Problem};

/// A part of the benchmark that needs the baselines.
pub fn command(step: &StepRun, part: &str) -> Outcome<Command> {
    let baselines = step.packed("baselines");
    if !baselines.exists() && env::var_os("CUDA_TOOLS").is_none() {
        let why = "the pack has no baselines, and `CUDA_TOOLS` names no toolkit to compile them";
        return Err(Problem::Skipped(why.to_owned()));
    }
    let mut compare = Command::new(step.packed("compare"));
    compare.arg(part).arg("--baselines").arg(baselines);
    Ok(compare)
}

pub fn run(step: &StepRun) -> Outcome {
    let gpu = step.gpu()?;
    for kernel in &gpu.kernels {
        let mut compare = command(step, "gpu")?;
        compare.args(["--exact", kernel]);
        compare
            .arg("--times")
            .arg(step.temporary().join("times.csv"));
        compare.args(gpu.is_simulated().then_some("--tiny"));
        let outcome = step.output(&compare, 30).and_then(|output| {
            // It prints the earlier kernels' rows too.
            if !output.stdout.is_empty() {
                step.update(|section| section.body.clone_from(&output.stdout));
            }
            output.succeeded().map(drop)
        });
        step.record(kernel, outcome);
    }
    Ok(())
}
