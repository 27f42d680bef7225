//! The text of one source file, normalised like a `rustc_span::SourceFile`: no byte order mark, and
//! no CRLF.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::item_tree::{CrateOrigin, ItemTree, TextRange};

pub struct SourceFile {
    pub path: PathBuf,
    /// Its path, in the form that a `Location` holds.
    pub name: Arc<str>,
    pub text: String,
    pub origin: CrateOrigin,
    item_tree: OnceCell<Option<ItemTree>>,
    line_starts: OnceCell<Vec<usize>>,
}

impl SourceFile {
    pub fn new(path: &Path, mut text: String, origin: CrateOrigin) -> SourceFile {
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        if text.as_bytes().contains(&b'\r') {
            text = text.replace("\r\n", "\n");
        }
        SourceFile {
            path: path.to_owned(),
            name: path.to_string_lossy().into(),
            text,
            origin,
            item_tree: OnceCell::new(),
            line_starts: OnceCell::new(),
        }
    }

    /// The whole text, without a shebang line such as `#!/usr/bin/env cargo`.
    pub fn code(&self) -> TextRange {
        let (text, end) = (&self.text, self.text.len());
        let start = match text.strip_prefix("#!") {
            Some(rest) if !rest.trim_start().starts_with('[') => text.find('\n').unwrap_or(end),
            _ => 0,
        };
        TextRange {
            start,
            end,
            line: 1,
        }
    }

    /// Its item tree, or `None` if it must be lexed whole.
    pub fn item_tree(&self) -> Option<&ItemTree> {
        let build = || ItemTree::of(&self.text, self.code().start, self.origin);
        self.item_tree.get_or_init(build).as_ref()
    }

    /// The text from the start of a line, which counts from 1.
    pub fn line_onward(&self, line: u32) -> Option<&str> {
        let starts = self.line_starts.get_or_init(|| {
            let after_breaks = self.text.match_indices('\n').map(|(at, _)| at + 1);
            std::iter::once(0).chain(after_breaks).collect()
        });
        Some(&self.text[*starts.get(line.checked_sub(1)? as usize)?..])
    }
}
