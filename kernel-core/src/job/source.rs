//! The compiler's whole view of the outside world: a crate's settings, files and dependencies.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Edition, MacroCrate, MacroEnvironment, Toolchain};

/// A crate that the compiler can read.
pub trait CrateSource: Send + Sync {
    /// How rustc compiles it.
    fn settings(&self) -> &CrateSettings;
    /// The text of one of its files. Paths derive from [`CrateSettings::root`].
    fn read(&self, path: &Path) -> io::Result<String>;
    /// The contents of a file that need not be text.
    fn read_bytes(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read(path).map(String::into_bytes)
    }
    /// The dependency that this crate knows as `name`. It is never asked for `core`, `alloc` or
    /// `std`.
    fn dependency(&self, name: &str) -> Option<Dependency>;

    /// The value of `env!(name)` in this crate, if that is known.
    fn env(&self, _name: &str) -> Option<String> {
        None
    }
    /// Whether a `None` from [`CrateSource::env`] means that the variable was not set.
    fn knows_environment(&self) -> bool {
        false
    }
    /// A number that changes whenever one of its files or variables does, if there is such a
    /// number.
    fn revision(&self) -> Option<u64> {
        None
    }
    /// For a dependency, the environment in which its procedural macros ran, if that is known.
    fn macro_environment(&self) -> Option<MacroEnvironment> {
        None
    }
    /// The toolchain that builds it. Without one, std is assumed to be exactly what the device
    /// library has.
    fn toolchain(&self) -> Option<Toolchain> {
        None
    }
}

/// A crate that another depends on.
#[derive(Clone)]
pub enum Dependency {
    /// `kernel-rt`, under any name.
    Runtime,
    /// A crate whose source can be read.
    Library(Arc<dyn CrateSource>),
    /// A crate of procedural macros.
    ProcMacro(Arc<dyn MacroCrate>),
    /// A crate whose source cannot be read.
    Unreadable {
        /// The reason, as a clause such as "cargo did not build it".
        reason: String,
        /// The flags, one word each, with which rustc can load it to answer questions about it.
        rustc_flags: Vec<String>,
    },
}

impl Dependency {
    /// A pseudo-name that opens the host's `kernel-rt` as an ordinary library, in order to reach
    /// its own dependencies.
    pub const RUNTIME_SOURCE: &str = "$runtime";

    pub(crate) fn library(self) -> Option<Arc<dyn CrateSource>> {
        match self {
            Dependency::Library(source) => Some(source),
            _ => None,
        }
    }
}

/// How rustc compiles a crate.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CrateSettings {
    /// The crate's own name.
    pub name: String,
    /// A text that two sources share only if they are the same crate of the build.
    pub identity: String,
    /// The version of its package.
    pub version: Option<String>,
    /// Its root file.
    pub root: PathBuf,
    /// Its edition.
    pub edition: Edition,
    /// Every `cfg` that holds, as a name and maybe a value.
    pub cfg: BTreeSet<(String, Option<String>)>,
    /// Whether integer overflow panics.
    pub overflow_checks: bool,
    /// How its paths, and those of its dependencies, are rewritten in its kernels.
    pub remapping: super::Remapping,
}

impl CrateSettings {
    /// Its name and version, for messages.
    pub fn label(&self) -> String {
        match &self.version {
            Some(version) => format!("`{}` {version}", self.name),
            None => format!("`{}`", self.name),
        }
    }
}

/// A crate held in memory.
#[derive(Clone)]
pub struct MemorySource {
    /// Its settings.
    pub settings: CrateSettings,
    /// Its files.
    pub files: BTreeMap<PathBuf, String>,
    /// Its dependencies, by the names that it uses.
    pub dependencies: BTreeMap<String, Dependency>,
    /// The toolchain that builds it.
    pub toolchain: Option<Toolchain>,
}

impl MemorySource {
    /// A Rust 2024 crate of one file, `main.rs`, that depends on `kernel_rt` and checks overflow.
    pub fn new(text: impl Into<String>) -> MemorySource {
        let root = PathBuf::from("main.rs");
        MemorySource {
            files: BTreeMap::from([(root.clone(), text.into())]),
            dependencies: BTreeMap::from([("kernel_rt".to_owned(), Dependency::Runtime)]),
            toolchain: None,
            settings: CrateSettings {
                name: "main".to_owned(),
                identity: "main".to_owned(),
                version: None,
                root,
                edition: Edition::E2024,
                cfg: BTreeSet::new(),
                overflow_checks: true,
                remapping: Default::default(),
            },
        }
    }
}

impl CrateSource for MemorySource {
    fn settings(&self) -> &CrateSettings {
        &self.settings
    }

    fn read(&self, path: &Path) -> io::Result<String> {
        let text = self.files.get(path).ok_or(io::ErrorKind::NotFound)?;
        Ok(text.clone())
    }

    fn dependency(&self, name: &str) -> Option<Dependency> {
        self.dependencies.get(name).cloned()
    }

    fn macro_environment(&self) -> Option<MacroEnvironment> {
        Some(MacroEnvironment {
            variables: Vec::new(),
            directory: PathBuf::new(),
            build: self.settings.identity.clone(),
            package: None,
        })
    }

    fn toolchain(&self) -> Option<Toolchain> {
        self.toolchain.clone()
    }
}
