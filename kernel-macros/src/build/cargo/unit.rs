//! Finds cargo's units and reads their fingerprints. A unit is one run of rustc or of a build
//! script.
//!
//! | | the classic layout | the newer layout |
//! | --- | --- | --- |
//! | rustc's outputs | `deps` | `build/PACKAGE/HASH/out` |
//! | the fingerprint | `.fingerprint/PACKAGE-HASH` | `build/PACKAGE/HASH/fingerprint` |
//! | a build script's output | `build/PACKAGE-HASH/output` | `build/PACKAGE/HASH/run/stdout` |
//!
//! A fingerprint is a JSON file, and a *hash file* that holds a hash of it. The JSON lists each
//! dependency by that hash, which is not the one in the folder's name. So a dependency is found by
//! reading the hash files of the candidate units.
//!
//! Cargo empties the hash file before it runs a unit, and writes both files afterwards. With
//! pipelining, a crate's dependents start in between, so a reader may have to wait.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};
use std::{env, thread};

use jzon::JsonValue;

use super::{entries, modified, not_understood, output_stem, read};
use crate::build::command_line::CommandLine;

/// How long a dependency may take to compile. Only one whose rustc has crashed should reach this.
const LONGEST_BUILD: Duration = Duration::from_secs(600);
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// Cargo writes the JSON within this time of writing the hash file.
const WRITING_TIME: Duration = Duration::from_secs(2);

/// Every unit in the profile folders that rustc searches. Only folders are listed; no file is read.
static UNITS: LazyLock<Vec<Unit>> = LazyLock::new(|| {
    let folders = CommandLine::current().library_folders();
    let profiles: BTreeSet<_> = folders.into_iter().filter_map(Layout::around).collect();
    (profiles.into_iter())
        .flat_map(|(layout, profile)| layout.units(profile))
        .collect()
});

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Layout {
    Classic,
    Newer,
}

impl Layout {
    /// Given the folder that rustc writes its `outputs` to, returns the layout and the profile's
    /// folder.
    fn around(outputs: &Path) -> Option<(Layout, &Path)> {
        match outputs.with_file_name("fingerprint").is_dir() {
            true => Some((Layout::Newer, outputs.ancestors().nth(4)?)),
            false => Some((Layout::Classic, outputs.parent()?)),
        }
    }

    fn units(self, profile: &'static Path) -> Vec<Unit> {
        let unit = |package: &str, hash: &str| Unit {
            layout: self,
            profile,
            package: package.to_owned(),
            hash: hash.to_owned(),
        };
        let names = |folder: PathBuf| {
            entries(&folder).filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()))
        };
        match self {
            Layout::Classic => names(profile.join(".fingerprint"))
                .filter_map(|name| name.rsplit_once('-').map(|it| unit(it.0, it.1)))
                .collect(),
            Layout::Newer => names(profile.join("build"))
                .flat_map(|package| {
                    let hashes = names(profile.join("build").join(&package));
                    hashes.map(move |hash| unit(&package, &hash))
                })
                .collect(),
        }
    }
}

pub struct Unit {
    layout: Layout,
    profile: &'static Path,
    pub package: String,
    pub hash: String,
}

enum State {
    /// It has been built, and its fingerprint has this hash.
    Finished(u64),
    /// It has written its metadata, and is generating code.
    Running,
    /// It failed, has not written its metadata yet, or is neither a library nor a run of a build
    /// script.
    Unusable,
}

/// What cargo recorded of a library's build.
pub struct Fingerprint {
    pub crate_name: String,
    pub features: Vec<String>,
    pub rustflags: Vec<String>,
    /// A hash of the profile and the lints.
    pub profile: u64,
    pub deps: BTreeMap<String, UnitRef>,
}

impl Unit {
    pub fn that_made(artifact: &Path) -> Option<&'static Unit> {
        let (_, profile) = Layout::around(artifact.parent()?)?;
        let mut units = UNITS.iter().filter(|unit| unit.profile == profile);
        match output_stem(artifact).split_once('-') {
            Some((_, hash)) => units.find(|unit| unit.hash == hash),
            // The outputs of a `dylib`, or of a library that is also a `cdylib`, have no hash in
            // their names. Its latest unit made them.
            None => {
                let hash_file = format!("lib-{}", output_stem(artifact));
                let units = units.filter(|unit| unit.folder().join(&hash_file).is_file());
                let is_it = |made: PathBuf| made.with_extension("") == artifact.with_extension("");
                let unhashed = units.filter(|unit| unit.artifact().is_some_and(is_it));
                unhashed.max_by_key(|unit| unit.started())
            }
        }
    }

    fn in_layout(&self, classic: &str, newer: &str) -> PathBuf {
        let Unit { package, hash, .. } = self;
        self.profile.join(match self.layout {
            Layout::Classic => classic.replace('*', &format!("{package}-{hash}")),
            Layout::Newer => format!("build/{package}/{hash}/{newer}"),
        })
    }

    /// The folder of its fingerprint.
    fn folder(&self) -> PathBuf {
        self.in_layout(".fingerprint/*", "fingerprint")
    }

    fn outputs(&self) -> PathBuf {
        self.in_layout("deps", "out")
    }

    pub fn started(&self) -> Option<SystemTime> {
        modified(&self.folder().join("invoked.timestamp"))
    }

    /// The file in its fingerprint's folder whose name has one of `prefixes`, and no extension.
    fn file(&self, prefixes: &[&str]) -> Option<PathBuf> {
        entries(&self.folder()).find(|path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            !name.contains('.') && prefixes.iter().any(|prefix| name.starts_with(prefix))
        })
    }

    fn hash_file(&self) -> Option<PathBuf> {
        self.file(&["lib-", "run-build-script-"])
    }

    fn crate_name(&self) -> Option<String> {
        let hash_file = self.hash_file()?;
        let name = hash_file.file_name()?.to_str()?.strip_prefix("lib-")?;
        Some(name.replace('-', "_"))
    }

    /// The file that the dependents of a finished library are given.
    fn artifact(&self) -> Option<PathBuf> {
        let (name, outputs) = (self.crate_name()?, self.outputs());
        let stems = [format!("lib{name}-{}", self.hash), format!("lib{name}")];
        let extensions = ["rlib", env::consts::DLL_EXTENSION, "rmeta"];
        (stems.iter())
            .flat_map(|stem| extensions.map(|end| outputs.join(stem).with_extension(end)))
            .find(|path| path.is_file())
    }

    fn state(&self) -> State {
        let is_recent = |time: Option<SystemTime>, limit| {
            time.is_some_and(|time| time.elapsed().is_ok_and(|age| age < limit))
        };
        if let Some(hash_file) = self.hash_file()
            && let Ok(Ok(hash)) = read(&hash_file).map(|text| u64::from_str_radix(&text, 16))
        {
            let (json, written) = (hash_file.with_extension("json"), modified(&hash_file));
            let is_whole =
                || modified(&json) >= written && read(&json).is_ok_and(|text| text.ends_with('}'));
            return match is_recent(written, WRITING_TIME) && !is_whole() {
                true => State::Running,
                false => State::Finished(hash.swap_bytes()),
            };
        }
        let has_metadata = || {
            let name = format!("-{}.rmeta", self.hash);
            let mut outputs = entries(&self.outputs());
            let metadata = outputs.find(|path| path.to_string_lossy().ends_with(&name));
            metadata.is_some_and(|path| modified(&path) >= self.started())
        };
        let has_failed = || {
            let messages = self.file(&["output-"]).and_then(|path| read(&path).ok());
            messages.is_some_and(|text| text.contains(r#""level":"error"#))
        };
        let is_running = env::var_os("CARGO").is_some()
            && is_recent(self.started(), LONGEST_BUILD)
            && has_metadata()
            && !has_failed();
        match is_running {
            true => State::Running,
            false => State::Unusable,
        }
    }

    pub fn fingerprint(&self) -> Result<Fingerprint, String> {
        let unfinished = || "cargo has not finished building it".to_owned();
        loop {
            match self.state() {
                State::Finished(_) => break,
                State::Running => thread::sleep(POLL_INTERVAL),
                State::Unusable => return Err(unfinished()),
            }
        }
        let path = self
            .hash_file()
            .ok_or_else(unfinished)?
            .with_extension("json");
        let json = jzon::parse(&read(&path)?).ok();
        (json.and_then(|json| self.parse(&json))).ok_or_else(|| not_understood(&path))
    }

    fn parse(&self, json: &JsonValue) -> Option<Fingerprint> {
        let strings = |list: &JsonValue| -> Option<Vec<String>> {
            let items = list.as_array()?.iter();
            items.map(|item| Some(item.as_str()?.to_owned())).collect()
        };
        let deps = json["deps"].as_array()?.iter().map(|dep| {
            let [_, name, _, fingerprint] = &dep.as_array()?[..] else {
                return None;
            };
            let unit = UnitRef {
                name: name.as_str()?.to_owned(),
                dependent: self.package.clone(),
                fingerprint: fingerprint.as_u64()?,
            };
            Some((unit.name.clone(), unit))
        });
        Some(Fingerprint {
            crate_name: self.crate_name()?,
            features: strings(&jzon::parse(json["features"].as_str()?).ok()?)?,
            rustflags: strings(&json["rustflags"])?,
            profile: json["profile"].as_u64()?,
            deps: deps.collect::<Option<_>>()?,
        })
    }
}

/// A dependency as a fingerprint lists it.
pub struct UnitRef {
    name: String,
    /// The package whose fingerprint lists it.
    dependent: String,
    fingerprint: u64,
}

impl UnitRef {
    pub(super) fn is_build_script(&self) -> bool {
        self.name.starts_with("build_script_")
    }

    fn find(&self) -> Result<&'static Unit, String> {
        let package = match self.is_build_script() {
            true => &self.dependent,
            false => &self.name,
        };
        // A package usually has its library's name, so trying those units first reads few hash
        // files.
        let spellings = [package.clone(), package.replace('_', "-")];
        for has_same_name in [true, false] {
            let units = UNITS.iter();
            let mut units: Vec<_> =
                (units.filter(|unit| spellings.contains(&unit.package) == has_same_name)).collect();
            while !units.is_empty() {
                let mut running = Vec::new();
                for unit in units {
                    match unit.state() {
                        State::Finished(fingerprint) if fingerprint == self.fingerprint => {
                            return Ok(unit);
                        }
                        State::Running => running.push(unit),
                        _ => {}
                    }
                }
                if !running.is_empty() {
                    thread::sleep(POLL_INTERVAL);
                }
                units = running;
            }
        }
        let (name, dependent) = (&self.name, &self.dependent);
        Err(format!(
            "cargo has no record of the `{name}` that `{dependent}` was built with"
        ))
    }

    /// The rlib, rmeta or shared library of a dependency.
    pub fn artifact(&self) -> Result<PathBuf, String> {
        (self.find()?.artifact()).ok_or_else(|| "cargo's output for it is gone".to_owned())
    }

    /// The `OUT_DIR` of a build script's run.
    pub(super) fn out_dir(&self) -> Result<PathBuf, String> {
        Ok(self.find()?.in_layout("build/*/out", "out"))
    }

    pub(super) fn build_script_output(&self) -> Result<String, String> {
        read(&self.find()?.in_layout("build/*/output", "run/stdout"))
    }
}
