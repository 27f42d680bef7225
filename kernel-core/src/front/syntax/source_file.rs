//! A file's text, as rustc reads it.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::item_tree::{CrateOrigin, Excerpt, Outline};

pub struct SourceFile {
    pub path: PathBuf,
    /// Its path, as locations hold it.
    pub name: Arc<str>,
    pub text: String,
    pub dialect: CrateOrigin,
    outline: OnceCell<Option<Outline>>,
    line_starts: OnceCell<Vec<usize>>,
}

impl SourceFile {
    pub fn new(path: &Path, mut text: String, dialect: CrateOrigin) -> SourceFile {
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
            dialect,
            outline: OnceCell::new(),
            line_starts: OnceCell::new(),
        }
    }

    /// All of it but a first line such as `#!/usr/bin/env cargo`.
    pub fn code(&self) -> Excerpt {
        let (text, end) = (&self.text, self.text.len());
        let start = match text.strip_prefix("#!") {
            Some(rest) if !rest.trim_start().starts_with('[') => text.find('\n').unwrap_or(end),
            _ => 0,
        };
        Excerpt {
            start,
            end,
            line: 1,
        }
    }

    /// Its items, unless it must be lexed whole.
    pub fn outline(&self) -> Option<&Outline> {
        let skim = || Outline::of(&self.text, self.code().start, self.dialect);
        self.outline.get_or_init(skim).as_ref()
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
