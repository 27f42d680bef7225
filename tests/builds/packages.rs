//! The crates as `cargo package` makes them.

use std::fs;
use std::process::Command;

use crate::project::{Project, checkout, succeeded};

const CRATES: [&str; 7] = [
    "kernel-abi",
    "kernel-algorithms",
    "kernel-core",
    "kernel-core-derive",
    "kernel-macros",
    "kernel-rt",
    "kernel-sim",
];
const VERSION: &str = env!("CARGO_PKG_VERSION");

#[test]
fn a_program_builds_from_the_packaged_crates() {
    // The path is the same in every run, so that the target folder does not gain a new build of each crate.
    let folder = Project::target().with_file_name("packaged");
    let _ = fs::remove_dir_all(&folder);
    let mut package = Command::new(env!("CARGO"));
    package.args([
        "package",
        "--quiet",
        "--no-verify",
        "--allow-dirty",
        "--target-dir",
    ]);
    package
        .arg(&folder)
        .args(CRATES.map(|name| format!("--package={name}")));
    succeeded(package.current_dir(checkout()).output().unwrap());

    let mut patches = String::new();
    for name in CRATES {
        let archive = format!("package/{name}-{VERSION}.crate");
        // The archive's own dates never change, which would hide an edit from cargo.
        succeeded(
            Command::new("tar")
                .args(["-xmf", &archive])
                .current_dir(&folder)
                .output()
                .unwrap(),
        );
        let unpacked = folder.join(format!("{name}-{VERSION}"));
        for file in ["README.md", "LICENSE-MIT", "LICENSE-APACHE"] {
            assert!(
                fs::read(unpacked.join(file)).unwrap().len() > 100,
                "{name} lacks {file}"
            );
        }
        patches += &format!("{name} = {{ path = {unpacked:?} }}\n");
    }
    // Keeps the checkout's workspace from claiming them.
    fs::write(
        folder.join("Cargo.toml"),
        "[workspace]\nresolver = \"3\"\nmembers = [\"kernel-*\"]",
    )
    .unwrap();

    let dependencies = format!(
        "[dependencies]\nkernel-algorithms = \"{VERSION}\"\nkernel-rt = \"{VERSION}\"\n[patch.crates-io]\n{patches}"
    );
    let project = Project::new("packaged", &dependencies);
    project.write("src/main.rs", include_str!("../../examples/matmul.rs"));
    succeeded(
        project
            .command("run -- 40")
            .env("CARGO_INCREMENTAL", "0")
            .output()
            .unwrap(),
    );
}
