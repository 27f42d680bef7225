//! The Rust toolchain that builds a crate.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// The Rust release whose std the device library models, and whose type layouts the compiler
/// reproduces.
pub const FOLLOWED_RELEASE: &str = "1.95";

/// A rustc that the compiler can ask about its std and its layouts.
#[derive(Clone, Debug)]
pub struct Toolchain {
    /// The path of the program.
    pub rustc: PathBuf,
    /// Its version, such as `1.96.0`.
    pub release: String,
}

impl Toolchain {
    /// The toolchain that built the kernel compiler, which is the only one that can load it as a
    /// macro.
    pub fn own(rustc: PathBuf) -> Toolchain {
        let release = env!("RUSTC_RELEASE").to_owned();
        Toolchain { rustc, release }
    }

    pub(crate) fn is_followed(&self) -> bool {
        (self.release.strip_prefix(FOLLOWED_RELEASE)).is_some_and(|rest| rest.starts_with('.'))
    }

    /// A command that runs this compiler from inside a build.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.rustc);
        // These name cargo's job server, whose descriptors the child may not inherit.
        command
            .env_remove("CARGO_MAKEFLAGS")
            .env_remove("MAKEFLAGS");
        command
    }

    /// Checks `library`, the source of a library crate, and returns rustc's errors, one to a line.
    pub fn errors(&self, library: &str, flags: &BTreeSet<String>) -> io::Result<String> {
        let mut rustc = (self.command())
            .args(["-", "--crate-type=lib", "--edition=2021"])
            .arg("--emit=metadata=-")
            .args(["--error-format=short", "--color=never", "--cap-lints=allow"])
            // Without this, it writes the names of long types to files.
            .arg("--verbose")
            .args(flags)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()?;
        // It reads all of its input before it reports on any.
        let written = (rustc.stdin.take()).map(|mut input| input.write_all(library.as_bytes()));
        let output = rustc.wait_with_output()?;
        written.transpose()?;
        Ok(String::from_utf8_lossy(&output.stderr).into_owned())
    }
}
