//! Finds a dependency's rlib, rmeta or shared library, as `rustc_metadata::locator` does, and opens
//! it as the right kind of crate.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{env, fs};

use kernel_core::{CrateSource, Dependency};

use super::cargo;
use super::cargo_crate::CargoCrate;
use super::command_line::CommandLine;
use super::embedded::EmbeddedLibrary;
use super::proc_macros::MacroLibrary;
use super::shared_library::SharedLibrary;

pub fn is_runtime(file: &str) -> bool {
    file.strip_prefix("libkernel_rt")
        .is_some_and(|rest| rest.starts_with(['-', '.']))
}

/// Opens `kernel-rt`, whose file has this name, as an ordinary library.
pub fn open_runtime_source(file: &str) -> Option<Dependency> {
    open_source(&find(file).ok()?).ok()
}

/// Opens the dependency `name`, given the file name of its artifact.
pub fn open_named(name: &str, file: &str) -> Dependency {
    match is_runtime(file) {
        true => Dependency::Runtime,
        false => open(name, find(file)),
    }
}

/// Opens the dependency `name`, given the path of its artifact or the reason why that was not
/// found.
pub fn open(name: &str, artifact: Result<PathBuf, String>) -> Dependency {
    let unreadable = |reason, rustc_flags| Dependency::Unreadable {
        reason,
        rustc_flags,
    };
    match artifact {
        Ok(path) if is_runtime(&path.file_name().unwrap_or_default().to_string_lossy()) => {
            Dependency::Runtime
        }
        Ok(path) => open_source(&path).unwrap_or_else(|why| {
            unreadable(why, CommandLine::current().flags_to_load(name, &path))
        }),
        Err(why) => unreadable(why, Vec::new()),
    }
}

/// Finds an artifact by its file name, in the folders that rustc searches.
fn find(file: &str) -> Result<PathBuf, String> {
    // The exact file that rustc was given comes first, because another with the same stem may be
    // left from an older build.
    let file = Path::new(file);
    let names = [
        file,
        &file.with_extension("rlib"),
        &file.with_extension("rmeta"),
    ];
    let folders = CommandLine::current().library_folders();
    let mut paths =
        (names.iter()).flat_map(|name| folders.iter().map(move |folder| folder.join(name)));
    match paths.find(|path| path.is_file()) {
        Some(path) => Ok(cargo::original(&path).unwrap_or(path)),
        None => Err(format!("cannot find {}", file.display())),
    }
}

/// Opens an artifact as a library or as a crate of procedural macros. Each is read at most once.
fn open_source(artifact: &Path) -> Result<Dependency, String> {
    static OPENED: Mutex<BTreeMap<PathBuf, Result<Dependency, String>>> =
        Mutex::new(BTreeMap::new());
    let is_shared = artifact.extension() == Some(env::consts::DLL_EXTENSION.as_ref());
    let read = || match is_shared && SharedLibrary::open(artifact).has_macros() {
        true => Ok(Dependency::ProcMacro(Arc::new(MacroLibrary::open(
            artifact,
        )))),
        false => read_library(artifact).map(Dependency::Library),
    };
    let mut opened = OPENED.lock().unwrap_or_else(PoisonError::into_inner);
    let entry = opened.entry(artifact.with_extension(""));
    entry.or_insert_with(read).clone()
}

/// Uses the copy of the source that `device_library!()` embedded, or else the files that cargo
/// built the crate from.
fn read_library(artifact: &Path) -> Result<Arc<dyn CrateSource>, String> {
    // An rlib is many times the size of its rmeta. If their name has a hash, the same run of rustc
    // made both.
    let rmeta = artifact.with_extension("rmeta");
    let has_hash =
        (artifact.file_stem()).is_some_and(|stem| stem.as_encoded_bytes().contains(&b'-'));
    let has_rmeta = has_hash && rmeta.is_file();
    let metadata = fs::read(if has_rmeta { &rmeta } else { artifact });
    let metadata = metadata.map_err(|why| format!("cannot read {}: {why}", artifact.display()))?;
    Ok(match EmbeddedLibrary::find(&metadata) {
        Some(library) => Arc::new(EmbeddedLibrary {
            artifact: artifact.to_owned(),
            ..library
        }),
        None => Arc::new(CargoCrate::open(artifact, &metadata)?),
    })
}
