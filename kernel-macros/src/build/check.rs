//! Asks whether rustc accepts the crate, so that a mistake in plain Rust gets rustc's error alone.
//!
//! A macro runs before type checking, and stable Rust has no way to emit an error of one's own after it.
//! So the compiler is run again, with kernels left uncompiled. Only a build that will fail pays for that.

use std::process::{self, Stdio};
use std::sync::OnceLock;
use std::{env, fs};

use super::command_line::CommandLine;
use super::settings::tool;

/// Set in the second run.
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

/// Whether rustc will report an error in the crate's code. False if that cannot be found out.
pub fn rustc_has_errors() -> bool {
    static ANSWER: OnceLock<bool> = OnceLock::new();
    let is_error = |line: &str| line.contains(": error: ") || line.contains(": error[");
    *ANSWER.get_or_init(|| messages().is_some_and(|text| text.lines().any(is_error)))
}

/// What rustc says of the crate, each message as `file:line:column: level: text`.
fn messages() -> Option<String> {
    let command = Some(CommandLine::current()).filter(|command| !command.reads_stdin())?;
    let mut rustc = tool(env::current_exe().ok()?);
    // The incremental cache is good for one choice of outputs. It is shared only with `cargo check`.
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
        .args([
            "--emit=dep-info,metadata",
            "--error-format=short",
            "--color=never",
            "--out-dir",
        ])
        .arg(&folder)
        .env(VARIABLE, "1")
        .stdin(Stdio::null())
        .output();
    let _ = fs::remove_dir_all(folder);
    let failure = output.ok().filter(|output| !output.status.success())?;
    Some(String::from_utf8_lossy(&failure.stderr).into_owned())
}
