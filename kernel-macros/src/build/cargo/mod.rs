//! Recovers how cargo had rustc compile a dependency, from the records that cargo keeps in the
//! target folder.
//!
//! All knowledge of cargo's internals is in this folder. A record that is not understood is an
//! error, never a guess.
//!
//! The only starting point is an argument such as
//! `--extern glam=target/debug/deps/libglam-1f2e.rmeta`. The hash `1f2e` identifies cargo's *unit*,
//! which is one run of rustc. The rest follows from there:
//!
//! | fact | where it is | file |
//! | --- | --- | --- |
//! | The source files, and the values of `env!` | rustc's dep-info file, `deps/glam-1f2e.d` | `dep_info` |
//! | Features, rustflags, names of dependencies | The fingerprint, in `.fingerprint/glam-1f2e` | `unit` |
//! | Which unit each dependency is | The one whose fingerprint has the listed hash | `unit` |
//! | `cfg` options from a build script | The output of the script's own unit | `unit` |
//! | Edition, version, lints | The manifest above the root file | `package` |
//! | Overflow checks, debug assertions | A hash of the profile, in the fingerprint | `profile` |
//!
//! These are assembled into a command line for rustc, which is then read just like that of the
//! crate being built.

mod dep_info;
mod package;
mod profile;
mod unit;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs};

pub use self::dep_info::DepInfo;
use self::package::Package;
use self::unit::Unit;
pub use self::unit::UnitRef;
use super::command_line::CommandLine;

/// A library that cargo built.
pub struct BuiltLibrary {
    unit: &'static Unit,
    /// What rustc read.
    pub inputs: DepInfo,
}

/// How rustc was run on a library.
pub struct RustcInvocation {
    /// The arguments that can change the meaning of its code.
    pub command: CommandLine,
    /// The version of its package.
    pub version: Option<String>,
    /// The folder of its package.
    pub manifest_folder: PathBuf,
    /// The variables that cargo set for it.
    pub variables: Vec<(String, String)>,
    /// Its dependencies, by the names that it uses.
    pub externs: BTreeMap<String, UnitRef>,
}

impl BuiltLibrary {
    /// Finds the unit that built `artifact`, which is an rlib or an rmeta.
    pub fn of(artifact: &Path) -> Result<BuiltLibrary, String> {
        let unit = Unit::that_made(artifact).ok_or("cargo did not build it")?;
        let dep_info = artifact.with_file_name(format!("{}.d", output_stem(artifact)));
        Ok(BuiltLibrary {
            unit,
            inputs: DepInfo::parse(&read(&dep_info)?).ok_or_else(|| not_understood(&dep_info))?,
        })
    }

    /// When cargo started rustc. Cargo assumes that any older file is unchanged.
    pub fn started(&self) -> Option<SystemTime> {
        self.unit.started()
    }

    /// Finds only the edition, for a crate whose source is not needed.
    pub fn edition(&self) -> Result<String, String> {
        let current = env::current_dir().unwrap_or_default();
        let root = &self.inputs.files[0];
        let mut roots = current.ancestors().map(|folder| folder.join(root));
        let package = roots.find_map(|root| Package::holding(&root, &self.unit.package).ok());
        Ok(package.ok_or("its manifest cannot be found")?.edition)
    }

    /// Reconstructs the run of rustc, given where the root file is now. This waits for a unit that
    /// is still generating code.
    pub fn invocation(&self, root: &Path) -> Result<RustcInvocation, String> {
        let fingerprint = self.unit.fingerprint()?;
        let package = Package::holding(root, &self.unit.package)?;
        let local = CommandLine::current();
        let tool = match self.inputs.env.contains_key("CLIPPY_ARGS") {
            true => "clippy-driver",
            false => "rustc",
        };
        let mut args = vec![
            tool.to_owned(),
            self.inputs.files[0].to_string_lossy().into_owned(),
            format!("--crate-name={}", fingerprint.crate_name),
            format!("--edition={}", package.edition),
            format!("-Cmetadata={}", self.unit.hash),
        ];
        args.extend(local.values("--target").map(|to| format!("--target={to}")));
        args.extend(profile::flags(fingerprint.profile, &package, local)?);
        let features = fingerprint.features.iter();
        args.extend(features.map(|feature| format!("--cfg=feature={feature:?}")));
        args.extend(fingerprint.rustflags);
        let (scripts, externs): (BTreeMap<_, _>, _) =
            (fingerprint.deps.into_iter()).partition(|(_, unit)| unit.is_build_script());
        let mut variables = package.variables;
        variables.push(("CARGO_CRATE_NAME".into(), fingerprint.crate_name));
        for script in scripts.values() {
            variables.push(("OUT_DIR".into(), script.out_dir()?.to_string_lossy().into()));
            for line in script.build_script_output()?.lines() {
                let directive = line.trim().strip_prefix("cargo:").unwrap_or_default();
                match directive.trim_start_matches(':').split_once('=') {
                    Some(("rustc-cfg", cfg)) => args.push(format!("--cfg={cfg}")),
                    Some(("rustc-env", variable)) => variables.extend(
                        (variable.split_once('=')).map(|(name, value)| (name.into(), value.into())),
                    ),
                    _ => {}
                }
            }
        }
        variables.extend(self.inputs.env.clone());
        Ok(RustcInvocation {
            command: CommandLine::parse(args),
            version: package.version,
            manifest_folder: package.folder,
            variables,
            externs,
        })
    }
}

/// If `artifact` is a library that cargo has uplifted, such as `target/debug/libname.rlib`, finds
/// its original.
pub fn original(artifact: &Path) -> Option<PathBuf> {
    let folder = artifact.parent()?;
    folder.join(".cargo-lock").is_file().then_some(())?;
    let facts = |path: &Path| Some((path.metadata().ok()?.len(), modified(path)?));
    let (name, wanted) = (output_stem(artifact), facts(artifact)?);
    let folders = CommandLine::current().library_folders();
    (folders.into_iter().filter(|&other| other != folder))
        .flat_map(entries)
        .find(|path| output_stem(path).starts_with(name) && facts(path) == Some(wanted))
}

/// The `name-hash` part of `libname-hash.rlib`.
pub fn output_stem(artifact: &Path) -> &str {
    let stem = artifact.file_stem().and_then(|stem| stem.to_str());
    let stem = stem.unwrap_or_default();
    stem.strip_prefix("lib").unwrap_or(stem)
}

/// What is in a folder, if it can be listed.
pub fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}

/// When a file was last written.
pub fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

fn read(path: &Path) -> Result<String, String> {
    let bytes = fs::read(path).map_err(|why| format!("cannot read {}: {why}", path.display()))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn not_understood(path: &Path) -> String {
    format!("{} has a form that is not understood", path.display())
}
