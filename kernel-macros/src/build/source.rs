//! The crates that the compiler reads: the one being built, and its dependencies.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{env, fs, io};

use kernel_core::{CrateSettings, CrateSource, Dependency, MacroEnvironment, Toolchain};

use super::blob::Library;
use super::cargo;
use super::cargo_crate::CargoCrate;
use super::command_line::CommandLine;
use super::proc_macros::MacroLibrary;
use super::settings::rustc_path;
use super::shared_library::SharedLibrary;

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
        env::var(name).ok()
    }

    fn knows_environment(&self) -> bool {
        true
    }

    fn dependency(&self, name: &str) -> Option<Dependency> {
        if name == Dependency::RUNTIME_SOURCE {
            let file = self.externs.values().find(|file| is_runtime(file))?;
            return Some(find(file).map_or_else(Dependency::Unreadable, open_source));
        }
        self.externs.get(name).map(|file| open_named(file))
    }

    fn rustc_flags(&self, name: &str) -> Vec<String> {
        rustc_flags(
            name,
            self.externs.get(name).and_then(|file| find(file).ok()),
        )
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
        self.externs.get(name).map(|file| open_named(file))
    }

    fn rustc_flags(&self, name: &str) -> Vec<String> {
        rustc_flags(
            name,
            self.externs.get(name).and_then(|file| find(file).ok()),
        )
    }

    fn macro_environment(&self) -> Option<MacroEnvironment> {
        let open = || CargoCrate::open(&self.artifact, &fs::read(&self.artifact).ok()?).ok();
        open()?.macro_environment()
    }
}

pub fn is_runtime(file: &str) -> bool {
    file.strip_prefix("libkernel_rt")
        .is_some_and(|rest| rest.starts_with(['-', '.']))
}

/// What makes another run of rustc load the crate in `artifact` as `name`.
pub fn rustc_flags(name: &str, artifact: Option<PathBuf>) -> Vec<String> {
    let (command, Some(artifact)) = (CommandLine::current(), artifact) else {
        return Vec::new();
    };
    let folders = command.library_folders().into_iter();
    (folders.map(|folder| format!("-Ldependency={}", Path::new(".").join(folder).display())))
        .chain(
            command
                .values("--target")
                .map(|to| format!("--target={to}")),
        )
        .chain([format!("--extern={name}={}", artifact.display())])
        .collect()
}

/// Opens the dependency whose file has this name.
fn open_named(file: &str) -> Dependency {
    match is_runtime(file) {
        true => Dependency::Runtime,
        false => find(file).map_or_else(Dependency::Unreadable, open),
    }
}

/// The file with this name, in one of the folders that rustc searches.
fn find(file: &str) -> Result<PathBuf, String> {
    // The file that rustc was given comes first: another of the same stem may be left from an older build.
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

/// Finds what kind of crate a dependency's file holds.
pub fn open(artifact: PathBuf) -> Dependency {
    match is_runtime(&artifact.file_name().unwrap_or_default().to_string_lossy()) {
        true => Dependency::Runtime,
        false => open_source(artifact),
    }
}

/// The same for a crate whose source or macros are wanted. Each is read at most once.
fn open_source(artifact: PathBuf) -> Dependency {
    static OPENED: Mutex<BTreeMap<PathBuf, Dependency>> = Mutex::new(BTreeMap::new());
    let is_shared = artifact.extension() == Some(env::consts::DLL_EXTENSION.as_ref());
    let read = || match is_shared && SharedLibrary::open(&artifact).has_macros() {
        true => Dependency::ProcMacro(Arc::new(MacroLibrary::open(&artifact))),
        false => read_library(&artifact).map_or_else(Dependency::Unreadable, Dependency::Library),
    };
    let mut opened = OPENED.lock().unwrap_or_else(PoisonError::into_inner);
    (opened
        .entry(artifact.with_extension(""))
        .or_insert_with(read))
    .clone()
}

/// The copy of its source that `device_library!()` made, or else the files that cargo built it from.
fn read_library(artifact: &Path) -> Result<Arc<dyn CrateSource>, String> {
    // An rlib is many times the size of its rmeta. With a hash in their name, one run of rustc made both.
    let rmeta = artifact.with_extension("rmeta");
    let has_hash =
        (artifact.file_stem()).is_some_and(|stem| stem.as_encoded_bytes().contains(&b'-'));
    let metadata = fs::read(if has_hash && rmeta.is_file() {
        &rmeta
    } else {
        artifact
    });
    let metadata = metadata.map_err(|why| format!("cannot read {}: {why}", artifact.display()))?;
    Ok(match Library::find(&metadata) {
        Some(library) => Arc::new(Library {
            artifact: artifact.to_owned(),
            ..library
        }),
        None => Arc::new(CargoCrate::open(artifact, &metadata)?),
    })
}
