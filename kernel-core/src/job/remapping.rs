//! The rules of rustc's `--remap-path-prefix`.

use std::path::{Path, PathBuf};

/// How source paths are rewritten before they go into a program.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Remapping {
    /// The rules for panic messages and `file!`.
    pub macros: Prefixes,
    /// The rules for the line tables of PTX.
    pub debuginfo: Prefixes,
}

/// Path prefixes and their replacements. The last one that matches applies.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Prefixes(pub Vec<(PathBuf, PathBuf)>);

impl Prefixes {
    /// Returns `path` with its prefix replaced.
    pub fn apply(&self, path: &str) -> String {
        let remapped = (self.0.iter().rev())
            .find_map(|(from, to)| Some(to.join(Path::new(path).strip_prefix(from).ok()?)));
        remapped.map_or_else(|| path.to_owned(), |path| path.to_string_lossy().into())
    }
}
