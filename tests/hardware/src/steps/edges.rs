//! Runs the main example on a photograph, and compares each device's picture with that of `cpu`.

use std::fs;
use std::process::Command;

use crate::check::StepRun;
use crate::machine;
use crate::summary::{Outcome, Problem};

const HEAD: &str = "\
Each time is that of a first run, which on a GPU includes compiling the PTX.

| device | what it is | time | picture |
| --- | --- | ---: | --- |";

/// The example on the photograph. It writes `edges.png` in its working folder.
pub fn command(step: &StepRun, device: &str) -> Command {
    let mut edges = Command::new(step.packed("edges"));
    edges.arg(step.packed("rocket.jpg"));
    edges
        .env("KERNEL_DEVICE", device)
        .current_dir(step.temporary());
    edges
}

pub fn run(step: &StepRun) -> Outcome {
    let mut on_cpu = None;
    for device in ["cpu", "cuda", "reference"] {
        step.record(device, run_on(step, device, &mut on_cpu));
    }
    step.record("vectorised", check_vectorised(step));
    Ok(())
}

fn run_on(step: &StepRun, device: &str, on_cpu: &mut Option<Vec<u8>>) -> Outcome {
    let (written, name) = (
        step.temporary().join("edges.png"),
        format!("edges-{device}.png"),
    );
    // An earlier run's picture must not pass for this one's. There is usually none.
    let _ = [&written, &step.result(&name)].map(fs::remove_file);
    let printed = step.succeed(&command(step, device), 25)?.stdout;
    let picture = fs::read(written)?;
    fs::write(step.result(&name), &picture)?;

    let after = |start: &str| {
        let found = printed.lines().find_map(|line| line.split_once(start));
        let missing = || Problem::Failed(format!("it did not print `{start}`"));
        found.map(|(_, rest)| rest).ok_or_else(missing)
    };
    let description = after(&format!("device: {device} ("))?;
    let time = match device != "cuda" || step.has_real_gpu() {
        true => after(" pixels in ")?,
        false => "",
    };
    if device == "cpu" {
        *on_cpu = Some(picture.clone());
    }
    // The kernels round alike on every device, and the same pixels are encoded as the same bytes.
    let (remark, agrees) = match on_cpu {
        _ if device == "cpu" => ("", true),
        Some(on_cpu) if *on_cpu == picture => (", the same as on `cpu`", true),
        Some(_) => (", which differs from that of `cpu`", false),
        None => (", with none from `cpu` to compare", false),
    };
    let picture = format!("`{name}`{remark}");
    let description = description.strip_suffix(')').unwrap_or(description);
    step.add_row(
        HEAD,
        &[
            format!("`{device}`"),
            description.to_owned(),
            time.to_owned(),
            picture.clone(),
        ],
    );
    agrees.then_some(()).ok_or(Problem::Failed(picture))
}

/// Reads what the compiler said of each kernel when it built the packed example.
fn check_vectorised(step: &StepRun) -> Outcome {
    if !machine::has_vectors() {
        return Err(Problem::Skipped("this processor lacks AVX2".to_owned()));
    }
    let remarks = fs::read_to_string(step.packed("edges-remarks.txt"))?;
    let list: String = remarks.lines().map(|line| format!("- {line}\n")).collect();
    step.update(|section| section.body += &format!("\nFrom the compiler's remarks:\n\n{list}"));
    let is_vectorised =
        |line: &str| line.contains("threads at a time") && !line.contains("one thread");
    match !remarks.is_empty() && remarks.lines().all(is_vectorised) {
        true => Ok(()),
        false => Err(Problem::Failed("not every kernel is vectorised".to_owned())),
    }
}
