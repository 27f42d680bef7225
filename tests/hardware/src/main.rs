//! Runs the programs that `tools/gpu-check pack` put beside this one.

mod check;
mod machine;
mod process;
mod steps;
mod summary;

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::check::Check;
use crate::steps::{STEPS, Step};

struct Options {
    steps: Vec<&'static Step>,
    folder: PathBuf,
    limit: Duration,
}

fn usage() -> String {
    format!(
        "usage: gpu-check STEPS [FOLDER] [--seconds N]

STEPS is `run` for all, or some of these with commas between them: {}.
The results go to FOLDER, which is gpu-check-results by default.
The run ends within N seconds, {} by default, and each time limit is in proportion.",
        Vec::from_iter(STEPS.iter().map(|step| step.name)).join(", "),
        steps::USUAL_SECONDS,
    )
}

impl Options {
    fn from_arguments() -> Result<Options> {
        let mut arguments = pico_args::Arguments::from_env();
        let seconds = arguments.opt_value_from_str("--seconds")?;
        let names: String = arguments.opt_free_from_str()?.context("name the steps")?;
        let folder: Option<PathBuf> = arguments.opt_free_from_str()?;
        let folder = folder.unwrap_or_else(|| "gpu-check-results".into());
        let is_option = folder.to_string_lossy().starts_with('-');
        ensure!(
            !is_option && arguments.finish().is_empty(),
            "unknown argument"
        );
        let find = |name| {
            let step = STEPS.iter().find(|step| step.name == name);
            step.with_context(|| format!("there is no step `{name}`"))
        };
        Ok(Options {
            steps: match names.as_str() {
                "run" => STEPS.iter().collect(),
                names => names.split(',').map(find).collect::<Result<_>>()?,
            },
            folder,
            limit: Duration::from_secs(u32::into(seconds.unwrap_or(steps::USUAL_SECONDS))),
        })
    }
}

fn main() -> Result<ExitCode> {
    if env::args_os().any(|argument| argument == "--help") {
        println!("{}", usage());
        return Ok(ExitCode::SUCCESS);
    }
    let options = match Options::from_arguments() {
        Ok(options) => options,
        Err(error) => {
            eprintln!("error: {error}\n\n{}", usage());
            return Ok(ExitCode::from(2));
        }
    };
    let pack = env::current_exe()?.with_file_name("");
    let check = Check::new(pack, &options.folder, &options.steps, options.limit)?;
    let summary = check.run(&options.steps);
    let (verdict, status) = match summary.has_passed() {
        true => ("passed", ExitCode::SUCCESS),
        false => ("FAILED", ExitCode::FAILURE),
    };
    let folder = options.folder.display();
    println!("\n{summary}\nThe check {verdict}. The results are in {folder}.");
    Ok(status)
}
