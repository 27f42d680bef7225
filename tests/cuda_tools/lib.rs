//! Runs NVIDIA's tools for tests. `CUDA_TOOLS` names their folder, which `.ci/cuda-tools` can fill.
//!
//! A test that uses one is marked `#[ignore = "needs ptxas"]` or the like. It then runs only when it
//! is asked for, and fails if the tool is missing.

use std::ffi::OsStr;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

/// The architectures that ptxas must accept our PTX for: the oldest, a recent one and the newest.
pub const ARCHS: [u32; 3] = [75, 90, 120];

/// A command that runs a tool such as `nvdisasm`.
///
/// # Panics
///
/// If `CUDA_TOOLS` is not set.
pub fn command(tool: &str) -> Command {
    let folder = std::env::var_os("CUDA_TOOLS");
    let folder = folder.unwrap_or_else(|| panic!("this needs {tool}, and CUDA_TOOLS is not set"));
    Command::new(Path::new(&folder).join("bin").join(tool))
}

/// Runs a command, and returns its standard output.
///
/// # Panics
///
/// If the command fails.
#[track_caller]
pub fn stdout(command: &mut Command) -> String {
    let output = (command.output()).unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [text, log] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{command:?}:\n{text}{log}");
    text.into_owned()
}

/// Compiles a CUDA C++ file to PTX.
#[track_caller]
pub fn nvcc(file: impl AsRef<OsStr>, options: &[&str]) -> String {
    stdout(
        command("nvcc")
            .args(["-ptx", "-o", "-"])
            .args(options)
            .arg(file),
    )
}

/// Assembles `ptx` for `arch`, and returns what ptxas printed. The machine code is discarded.
///
/// # Errors
///
/// If ptxas refuses the PTX. The error is what it printed.
pub fn ptxas(ptx: &str, arch: u32, options: &[&str]) -> Result<String, String> {
    assemble(ptx, arch, options, "/dev/null".as_ref())
}

/// Assembles `ptx` for `arch` into the file `cubin`, and returns what ptxas printed and nvdisasm's listing.
///
/// # Panics
///
/// If either tool fails.
#[track_caller]
pub fn disassemble(ptx: &str, arch: u32, options: &[&str], cubin: &Path) -> (String, String) {
    let log = assemble(ptx, arch, options, cubin).unwrap_or_else(|log| panic!("{log}"));
    (log, stdout(command("nvdisasm").arg(cubin)))
}

fn assemble(ptx: &str, arch: u32, options: &[&str], cubin: &Path) -> Result<String, String> {
    let mut ptxas = command("ptxas");
    ptxas.arg(format!("-arch=sm_{arch}")).args(options);
    ptxas.arg("-o").arg(cubin).arg("-");
    let child = ptxas.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = child.expect("ptxas starts");
    let input = child.stdin.as_mut().expect("its input is piped");
    input
        .write_all(ptx.as_bytes())
        .expect("ptxas reads its input");
    let output = child.wait_with_output().expect("ptxas ends");
    let log = String::from_utf8_lossy(&output.stderr).into_owned();
    if output.status.success() {
        Ok(log)
    } else {
        Err(log)
    }
}
