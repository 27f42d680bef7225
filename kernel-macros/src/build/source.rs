//! The crates that the compiler reads: the one being built, and its device libraries.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::{fs, io};

use kernel_core::{CrateSettings, CrateSource, Dependency, Toolchain};

use super::blob::Library;
use super::command_line::CommandLine;
use super::settings::rustc_path;

/// The crate being built.
pub struct DiskCrate {
    pub settings: CrateSettings,
    /// The file name of each dependency, by the name that the crate uses.
    pub externs: BTreeMap<String, String>,
}

impl CrateSource for DiskCrate {
    fn settings(&self) -> &CrateSettings {
        &self.settings
    }

    fn read(&self, path: &Path) -> io::Result<String> {
        fs::read_to_string(path)
    }

    fn read_bytes(&self, path: &Path) -> io::Result<Vec<u8>> {
        fs::read(path)
    }

    fn env(&self, name: &str) -> Option<String> {
        std::env::var(name).ok()
    }

    fn knows_environment(&self) -> bool {
        true
    }

    fn dependency(&self, name: &str) -> Option<Dependency> {
        self.externs.get(name).map(|file| open(file))
    }

    fn toolchain(&self) -> Option<Toolchain> {
        Some(Toolchain::own(rustc_path()))
    }
}

impl CrateSource for Library {
    fn settings(&self) -> &CrateSettings {
        &self.settings
    }

    fn read(&self, path: &Path) -> io::Result<String> {
        self.files
            .get(path)
            .cloned()
            .ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn env(&self, name: &str) -> Option<String> {
        self.env.get(name).cloned()
    }

    fn dependency(&self, name: &str) -> Option<Dependency> {
        self.externs.get(name).map(|file| open(file))
    }
}

pub fn is_runtime(file: &str) -> bool {
    file.strip_prefix("libkernel_rt")
        .is_some_and(|rest| rest.starts_with(['-', '.']))
}

/// Finds what kind of crate a dependency's file holds, reading each file at most once.
fn open(file: &str) -> Dependency {
    static OPENED: Mutex<BTreeMap<String, Dependency>> = Mutex::new(BTreeMap::new());
    if is_runtime(file) {
        return Dependency::Runtime;
    }
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    let read = || match read_metadata(file, stem).and_then(|metadata| Library::find(&metadata)) {
        Some(library) => Dependency::Library(Arc::new(library)),
        None => Dependency::HostOnly,
    };
    OPENED
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .entry(stem.to_owned())
        .or_insert_with(read)
        .clone()
}

fn read_metadata(file: &str, stem: &str) -> Option<Vec<u8>> {
    // A procedural macro is a large shared library, and never a device library.
    if !file.ends_with(".rlib") && !file.ends_with(".rmeta") {
        return None;
    }
    // The file that rustc was given comes first: another of the same stem may be left from an older build.
    let names = [
        file.to_owned(),
        format!("{stem}.rlib"),
        format!("{stem}.rmeta"),
    ];
    let folders = CommandLine::current().library_folders();
    names.iter().find_map(|name| {
        folders
            .iter()
            .find_map(|folder| fs::read(folder.join(name)).ok())
    })
}
