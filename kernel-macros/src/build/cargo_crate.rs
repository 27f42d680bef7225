//! A dependency that cargo built, read from the source files that it was built from.
//!
//! Those files may have been edited since. So each is checked against the hash in the crate's
//! metadata before it is used.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs, io};

use kernel_core::{CrateSettings, CrateSource, Dependency, MacroEnvironment, Remapping};

use super::cargo::{BuiltLibrary, UnitRef, modified};
use super::metadata::FileRecord;
use super::{artifact, settings};

pub struct CargoCrate {
    settings: CrateSettings,
    /// The folder that rustc ran in, which relative paths start from.
    folder: PathBuf,
    files: BTreeSet<PathBuf>,
    env: BTreeMap<String, String>,
    externs: BTreeMap<String, UnitRef>,
    sources: SourceHashes,
    revision: u64,
    macro_environment: MacroEnvironment,
}

/// What is needed to tell whether a file is still the one that rustc compiled.
struct SourceHashes {
    records: Vec<FileRecord>,
    started: Option<SystemTime>,
    remapping: Remapping,
}

impl SourceHashes {
    /// The hashes of the file that rustc knew as `name`.
    fn hashes(&self, name: &Path) -> Vec<[u8; 16]> {
        let (name, Remapping { macros, debuginfo }) = (name.to_string_lossy(), &self.remapping);
        let names = [macros.apply(&name), debuginfo.apply(&name), name.into()];
        (self.records.iter())
            .filter(|record| names.iter().any(|name| record.is_named(name)))
            .map(|record| record.md5)
            .collect()
    }

    fn is_newer(&self, path: &Path) -> bool {
        modified(path) > self.started
    }

    /// Reads the file `name` from `folder`, and fails if it has changed. A file with no hash is
    /// judged by its modification time, as cargo does.
    fn read(&self, folder: &Path, name: &Path) -> io::Result<Vec<u8>> {
        let path = folder.join(name);
        let (bytes, hashes) = (fs::read(&path), self.hashes(name));
        let bytes = bytes.map_err(|why| io::Error::other(format!("{}: {why}", path.display())))?;
        let is_unchanged = match hashes.is_empty() {
            true => !self.is_newer(&path),
            false => hashes.contains(&md5::compute(&bytes)),
        };
        let changed = || format!("{} has changed since it was compiled", path.display());
        (is_unchanged.then_some(bytes)).ok_or_else(|| io::Error::other(changed()))
    }

    /// Finds the folder that rustc ran in, to which `root` is relative. Under cargo it is the
    /// current folder. The recorded paths are tried last, because the project may have moved.
    fn working_folder(&self, root: &Path, artifact: &Path) -> Result<PathBuf, String> {
        let current = env::current_dir().unwrap_or_default();
        let artifact = current.join(artifact);
        let recorded = self.records.iter().filter_map(FileRecord::path);
        let places = [&*current, &artifact].into_iter().chain(recorded);
        let mut folders =
            (places.flat_map(Path::ancestors)).filter(|folder| folder.join(root).is_file());
        let is_compiled = |bytes| {
            let md5 = md5::compute::<Vec<u8>>(bytes).0;
            self.records.iter().any(|record| record.md5 == md5)
        };
        let unchanged =
            (folders.clone()).find(|folder| fs::read(folder.join(root)).is_ok_and(is_compiled));
        let folder = unchanged.or_else(|| folders.next()).map(PathBuf::from);
        folder.ok_or_else(|| format!("its source, {}, is gone", root.display()))
    }
}

impl CargoCrate {
    /// Opens the crate in the rlib or rmeta `artifact`, whose contents are `metadata`.
    pub fn open(artifact: &Path, metadata: &[u8]) -> Result<CargoCrate, String> {
        let built = BuiltLibrary::of(artifact)?;
        let mut sources = SourceHashes {
            records: FileRecord::find_all(metadata),
            started: built.started(),
            remapping: Remapping::default(),
        };
        let root = &built.inputs.files[0];
        let folder = sources.working_folder(root, artifact)?;
        let invocation = built.invocation(&folder.join(root))?;
        let (settings, _) = settings::ask_rustc(&invocation.command)?;
        sources.remapping = settings.remapping.clone();
        // An edited file is refused here even if no kernel reads it. `read` also catches an edit
        // that kept an old modification time.
        let files = built.inputs.files;
        for name in &files {
            if sources.is_newer(&folder.join(name)) && !sources.hashes(name).is_empty() {
                (sources.read(&folder, name)).map_err(|why| why.to_string())?;
            }
        }
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        let revision = hasher.hash_one((sources.started, &sources.records));
        Ok(CargoCrate {
            macro_environment: MacroEnvironment {
                variables: invocation.variables,
                package: Some(invocation.manifest_folder.clone()).zip(sources.started),
                // Cargo passes relative paths for a workspace's members, and builds any other
                // package in its own folder.
                directory: match files[0].is_relative() {
                    true => folder.clone(),
                    false => invocation.manifest_folder,
                },
                build: format!("{} {revision}", settings.identity),
            },
            settings: CrateSettings {
                version: invocation.version,
                ..settings
            },
            folder,
            files: files.into_iter().collect(),
            env: built.inputs.env,
            externs: invocation.externs,
            revision,
            sources,
        })
    }
}

impl CrateSource for CargoCrate {
    fn settings(&self) -> &CrateSettings {
        &self.settings
    }

    fn read(&self, path: &Path) -> io::Result<String> {
        String::from_utf8(self.read_bytes(path)?).map_err(io::Error::other)
    }

    fn read_bytes(&self, path: &Path) -> io::Result<Vec<u8>> {
        let name = self.files.get(path).ok_or(io::ErrorKind::NotFound)?;
        self.sources.read(&self.folder, name)
    }

    fn knows_environment(&self) -> bool {
        true
    }

    fn env(&self, name: &str) -> Option<String> {
        self.env.get(name).cloned()
    }

    fn dependency(&self, name: &str) -> Option<Dependency> {
        Some(artifact::open(name, self.externs.get(name)?.artifact()))
    }

    fn macro_environment(&self) -> Option<MacroEnvironment> {
        Some(self.macro_environment.clone())
    }

    fn revision(&self) -> Option<u64> {
        Some(self.revision)
    }
}
