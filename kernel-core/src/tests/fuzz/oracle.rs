//! Runs rustc, and the programs that it builds, to get the answers that the compiler must match.

use std::path::Path;
use std::process::Command;

use crate::MemorySource;

/// Returns what `command` prints, or else its errors and warnings.
fn run(command: &mut Command) -> Result<String, String> {
    let output = command.output().unwrap();
    match output.status.success() && output.stderr.is_empty() {
        true => Ok(String::from_utf8(output.stdout).unwrap()),
        false => Err(String::from_utf8(output.stderr).unwrap()),
    }
}

/// Runs rustc in `folder`, with `arguments` separated by spaces.
pub fn rustc(folder: &Path, arguments: &str) -> Result<String, String> {
    // rustc only warns of some ambiguous names, which we refuse.
    let common = "-L. --cap-lints=allow --force-warn=ambiguous_glob_imports --error-format=short \
                  -Ccodegen-units=1";
    let arguments = common.split(' ').chain(arguments.split(' '));
    run(Command::new("rustc").args(arguments).current_dir(folder))
}

/// Writes `text` to `main.rs` in `folder`, and builds it. rustc must accept it.
pub fn build(folder: &Path, text: &str, flags: &str) {
    std::fs::write(folder.join("main.rs"), text).unwrap();
    if let Err(errors) = rustc(folder, &format!("{flags} main.rs")) {
        panic!("the generated program is invalid:\n{errors}");
    }
}

pub fn write_files(folder: &Path, source: &MemorySource) {
    for (path, text) in &source.files {
        std::fs::write(folder.join(path), text).unwrap();
    }
}

/// Returns the result of each of the functions `cases` for each of `inputs`. They are called from a
/// crate that starts with `items`, and is built in `folder` with `flags`.
pub fn answers(
    folder: &Path,
    flags: &str,
    items: &str,
    cases: &[String],
    inputs: &[u64],
) -> Vec<Vec<u64>> {
    let main = format!(
        "{items} fn main() {{
            for case in &[{}] as &[fn(u64) -> u64] {{ for x in {inputs:?} {{ println!(\"{{}}\", case(x)) }} }}
        }}",
        cases.join(", ")
    );
    build(folder, &main, flags);
    let printed = run(&mut Command::new(folder.join("main"))).unwrap();
    let answers: Vec<u64> = printed.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(answers.len(), cases.len() * inputs.len());
    answers.chunks(inputs.len()).map(Vec::from).collect()
}
