//! A dependency that cargo built, read from the files that it was built from.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs, io};

use kernel_core::{CrateSettings, CrateSource, Dependency, MacroEnvironment, Remapping};

use super::cargo::{Built, UnitRef, modified};
use super::metadata::FileRecord;
use super::{settings, source};

pub struct CargoCrate {
    settings: CrateSettings,
    /// The folder that rustc ran in, which relative paths start from.
    folder: PathBuf,
    files: BTreeSet<PathBuf>,
    env: BTreeMap<String, String>,
    externs: BTreeMap<String, UnitRef>,
    compiled: Compiled,
    revision: u64,
    macro_environment: MacroEnvironment,
}

/// Tells whether a file is still what rustc compiled.
struct Compiled {
    records: Vec<FileRecord>,
    started: Option<SystemTime>,
    remapping: Remapping,
}

impl Compiled {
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

    /// The contents of the file `name`, from `folder`. One with no hash is judged as cargo does, by its date.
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

    /// The folder that rustc ran in, which has the `root` file. Under cargo it is the current one. The
    /// project may have moved, so the recorded paths are tried last.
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
    /// The crate in the rlib or rmeta `artifact`, which holds `metadata`.
    pub fn open(artifact: &Path, metadata: &[u8]) -> Result<CargoCrate, String> {
        let built = Built::of(artifact)?;
        let mut compiled = Compiled {
            records: FileRecord::find_all(metadata),
            started: built.started(),
            remapping: Remapping::default(),
        };
        let root = &built.inputs.files[0];
        let folder = compiled.working_folder(root, artifact)?;
        let invocation = built.invocation(&folder.join(root))?;
        let (settings, _) = settings::ask_rustc(&invocation.command)?;
        compiled.remapping = settings.remapping.clone();
        // An edited file is refused here even if no kernel reads it. `read` also catches one with an old date.
        let files = built.inputs.files;
        for name in files
            .iter()
            .filter(|name| compiled.is_newer(&folder.join(name)))
        {
            if !compiled.hashes(name).is_empty() {
                compiled
                    .read(&folder, name)
                    .map_err(|why| why.to_string())?;
            }
        }
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        let revision = hasher.hash_one((compiled.started, &compiled.records));
        Ok(CargoCrate {
            macro_environment: MacroEnvironment {
                variables: invocation.variables,
                package: Some(invocation.manifest_folder.clone()).zip(compiled.started),
                // Cargo gives a workspace's members relative paths, and builds any other in its own folder.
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
            compiled,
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
        self.compiled.read(&self.folder, name)
    }

    fn knows_environment(&self) -> bool {
        true
    }

    fn env(&self, name: &str) -> Option<String> {
        self.env.get(name).cloned()
    }

    fn dependency(&self, name: &str) -> Option<Dependency> {
        Some(
            self.externs
                .get(name)?
                .artifact()
                .map_or_else(Dependency::Unreadable, source::open),
        )
    }

    fn rustc_flags(&self, name: &str) -> Vec<String> {
        source::rustc_flags(
            name,
            self.externs.get(name).and_then(|unit| unit.artifact().ok()),
        )
    }

    fn macro_environment(&self) -> Option<MacroEnvironment> {
        Some(self.macro_environment.clone())
    }

    fn revision(&self) -> Option<u64> {
        Some(self.revision)
    }
}
