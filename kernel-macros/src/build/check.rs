//! Asks whether rustc accepts the crate, so that a mistake in plain Rust gets only rustc's error.
//!
//! A macro runs before type checking, and stable Rust has no way to emit an error after it. So
//! rustc is run a second time, with kernels left uncompiled. Only a build that is about to fail
//! pays for that.

use std::process::{self, Stdio};
use std::sync::OnceLock;
use std::{env, fs};

use kernel_core::Toolchain;

use super::command_line::CommandLine;

/// The variable that is set for the second run of rustc.
const VARIABLE: &str = "KERNEL_SIGNATURES_ONLY";
/// The flags that say what to write, and where.
const OUTPUT_FLAGS: [&str; 6] = [
    "--color",
    "--emit",
    "--error-format",
    "--json",
    "--out-dir",
    "-o",
];

pub fn is_second_run() -> bool {
    env::var_os(VARIABLE).is_some()
}

/// Whether rustc will report an error in the crate's code. The answer is `false` if that cannot be
/// found out.
pub fn rustc_has_errors() -> bool {
    static ANSWER: OnceLock<bool> = OnceLock::new();
    let is_error = |line: &str| line.contains(": error: ") || line.contains(": error[");
    *ANSWER.get_or_init(|| messages().is_some_and(|text| text.lines().any(is_error)))
}

/// Runs rustc again. If it fails, returns its messages, each as `file:line:column: level: text`.
fn messages() -> Option<String> {
    let command = Some(CommandLine::current()).filter(|command| !command.reads_stdin())?;
    let mut rustc = Toolchain::own(env::current_exe().ok()?).command();
    // An incremental cache is valid for only one set of outputs, so it is shared only under
    // `cargo check`.
    let only_checks = command.only_checks();
    for (flag, value) in &command.flags {
        let is_cache = flag == "-C" && value.as_ref()?.starts_with("incremental");
        if !OUTPUT_FLAGS.contains(&flag.as_str()) && (only_checks || !is_cache) {
            rustc.arg(flag).args(value);
        }
    }
    let folder = env::temp_dir().join(format!("kernel-check-{}", process::id()));
    fs::create_dir(&folder).ok()?;
    let output = (rustc.arg(command.input.as_ref()?))
        .args(["--emit=dep-info,metadata", "--error-format=short"])
        .args(["--color=never", "--out-dir"])
        .arg(&folder)
        .env(VARIABLE, "1")
        .stdin(Stdio::null())
        .output();
    let _ = fs::remove_dir_all(folder);
    let failure = output.ok().filter(|output| !output.status.success())?;
    Some(String::from_utf8_lossy(&failure.stderr).into_owned())
}
