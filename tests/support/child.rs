//! Runs the current test again in a child process, to give it another environment or to read what it prints.

use std::path::PathBuf;
use std::process::Command;
use std::{env, thread};

const VARIABLE: &str = "KERNEL_TEST_CHILD";

/// In a process that [`run_in_child`] started, the argument that it was given.
pub fn child_argument() -> Option<String> {
    env::var(VARIABLE).ok()
}

/// Runs the current test in a new process, which `configure` may adjust, and returns its standard output and error.
///
/// # Panics
///
/// If the test fails there.
#[track_caller]
pub fn run_in_child(argument: &str, configure: impl FnOnce(&mut Command)) -> [String; 2] {
    let thread = thread::current();
    let test = thread.name().expect("a test's thread has the test's name");
    // Under an emulator, the child must be started through that too.
    let runner = env::var("KERNEL_TEST_RUNNER").unwrap_or_default();
    let mut words = Vec::from_iter(runner.split_whitespace().map(PathBuf::from));
    words.push(env::current_exe().unwrap());
    let mut child = Command::new(&words[0]);
    child.args(&words[1..]);
    configure(
        child
            .args(["--exact", "--nocapture", test])
            .env(VARIABLE, argument),
    );
    let output = child.output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    let has_passed = output.status.success() && out.contains("running 1 test");
    assert!(has_passed, "{}\n{out}{errors}", output.status);
    [out, errors]
}
