//! Presents to the compiler the crate being built, and any crate whose source is embedded in its
//! metadata.

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs, io};

use kernel_core::{CrateSettings, CrateSource, Dependency, MacroEnvironment, Toolchain};

use super::artifact::{is_runtime, open_named, open_runtime_source};
use super::cargo_crate::CargoCrate;
use super::embedded::EmbeddedLibrary;
use super::environment::toolchain;

/// The crate being built.
pub struct LocalCrate {
    pub settings: CrateSettings,
    /// The file name of each dependency, by the name that the crate uses.
    pub externs: BTreeMap<String, String>,
}

impl CrateSource for LocalCrate {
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
            return open_runtime_source(self.externs.values().find(|file| is_runtime(file))?);
        }
        Some(open_named(name, self.externs.get(name)?))
    }

    fn toolchain(&self) -> Option<Toolchain> {
        Some(toolchain())
    }
}

impl CrateSource for EmbeddedLibrary {
    fn settings(&self) -> &CrateSettings {
        &self.settings
    }

    fn read(&self, path: &Path) -> io::Result<String> {
        let text = self.files.get(path).ok_or(io::ErrorKind::NotFound)?;
        Ok(text.clone())
    }

    fn env(&self, name: &str) -> Option<String> {
        self.env.get(name).cloned()
    }

    fn dependency(&self, name: &str) -> Option<Dependency> {
        Some(open_named(name, self.externs.get(name)?))
    }

    fn macro_environment(&self) -> Option<MacroEnvironment> {
        let open = || CargoCrate::open(&self.artifact, &fs::read(&self.artifact).ok()?).ok();
        open()?.macro_environment()
    }
}
