//! Source files, and positions in them.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use elsa::FrozenVec;
use proc_macro2::{Span, TokenStream};
use rustc_hash::FxHashMap;
use unicode_width::UnicodeWidthChar;

use super::tokens::check_nesting;
use crate::front::intern::Fault;
use crate::ir::Location;

/// A place in a source file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pos {
    file: u32,
    line: u32,
    column: u32,
}

struct File {
    path: PathBuf,
    name: Arc<str>,
    text: String,
    in_library: bool,
}

/// Every file that was lexed.
#[derive(Default)]
pub struct Files {
    files: FrozenVec<Box<File>>,
    /// The lexer names each text that it is given; this maps those names to our files.
    by_lexer_name: RefCell<FxHashMap<String, u32>>,
}

impl Files {
    /// The tokens of a file, read as rustc reads it.
    pub fn lex(&self, path: &Path, text: &str, in_library: bool) -> Result<TokenStream, Fault> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let has_shebang = text
            .strip_prefix("#!")
            .is_some_and(|s| !s.trim_start().starts_with('['));
        let start = if has_shebang {
            text.find('\n').unwrap_or(text.len())
        } else {
            0
        };
        let tokens: TokenStream = text[start..].parse().map_err(|error| {
            Fault::invalid(format!(
                "the kernel compiler cannot read `{}`: {error}",
                path.display()
            ))
        })?;
        check_nesting(&tokens)?;
        if let Some(first) = tokens.clone().into_iter().next() {
            self.by_lexer_name
                .borrow_mut()
                .insert(first.span().file(), self.files.len() as u32);
        }
        let name = path.to_string_lossy().into();
        self.files.push(Box::new(File {
            path: path.to_owned(),
            name,
            text,
            in_library,
        }));
        Ok(tokens)
    }

    /// Where a token starts.
    pub fn pos(&self, span: Span) -> Pos {
        let file = self
            .by_lexer_name
            .borrow()
            .get(&span.file())
            .copied()
            .unwrap_or(0);
        let start = span.start();
        Pos {
            file,
            line: start.line as u32,
            column: start.column as u32 + 1,
        }
    }

    /// The file that holds `pos`.
    pub fn path(&self, pos: Pos) -> &Path {
        &self.files[pos.file as usize].path
    }

    pub fn location(&self, pos: Pos) -> Location {
        let file = &self.files[pos.file as usize];
        let (line, column) = (pos.line, pos.column);
        Location {
            file: file.name.clone(),
            line,
            column,
            in_library: file.in_library,
        }
    }

    /// The column that a panic prints, in which tabs and wide characters count for more.
    pub fn display_column(&self, location: &Location) -> u32 {
        let file = self.files.iter().find(|file| file.name == location.file);
        let index = location.line.saturating_sub(1) as usize;
        let Some(line) = file.and_then(|file| file.text.lines().nth(index)) else {
            return location.column;
        };
        let before = line
            .chars()
            .take(location.column.saturating_sub(1) as usize);
        let width = |c: char| {
            if c == '\t' {
                4
            } else {
                c.width().unwrap_or(1) as u32
            }
        };
        before.map(width).sum::<u32>() + 1
    }
}
