//! The files of a compilation, their tokens, and the position and edition of each token.

use std::cell::{Cell, RefCell};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use elsa::FrozenVec;
use proc_macro2::{Span, TokenStream};
use rustc_hash::FxHashMap;
use unicode_width::UnicodeWidthChar;

use super::item_tree::{CrateOrigin, Excerpt};
use super::prepare::{prepare, split_reserved_prefixes};
use super::source_file::SourceFile;
use super::tokens::check_nesting;
use crate::Edition;
use crate::front::intern::DeferredError;
use crate::ir::Location;

/// Names one of the [`Files`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FileId(u32);

/// A place in a source file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pos {
    file: FileId,
    line: u32,
    column: u32,
}

impl Pos {
    /// Counted in characters, from 1.
    pub fn column(self) -> u32 {
        self.column
    }

    pub fn line(self) -> u32 {
        self.line
    }
}

/// Where a text that the lexer was given comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Origin {
    start: Pos,
    edition: Edition,
    /// Whether it stands for the tokens that a macro writes.
    is_expansion: bool,
}

/// Every file that was opened.
#[derive(Default)]
pub struct Files {
    files: FrozenVec<Rc<SourceFile>>,
    /// The edition of each file's crate.
    editions: RefCell<Vec<Edition>>,
    /// A user's file and one of the library may have the same name.
    by_name: RefCell<FxHashMap<(Arc<str>, bool), FileId>>,
    /// The lexer names each text that it is given; this maps those names to their origins.
    origins: RefCell<FxHashMap<String, Origin>>,
    expansion_spans: RefCell<FxHashMap<Origin, Span>>,
    /// Why an item that was needed could not be lexed.
    pub fatal_error: Cell<Option<DeferredError>>,
}

pub fn cannot_read(path: &Path, why: &dyn std::fmt::Display) -> DeferredError {
    let path = path.display();
    DeferredError::invalid(format!("the kernel compiler cannot read `{path}`: {why}"))
}

impl Files {
    pub fn add(&self, file: Rc<SourceFile>, edition: Edition) -> FileId {
        let id = FileId(self.files.len() as u32);
        let key = (
            file.name.clone(),
            file.dialect == CrateOrigin::DeviceLibrary,
        );
        self.by_name.borrow_mut().insert(key, id);
        self.files.push(file);
        self.editions.borrow_mut().push(edition);
        id
    }

    pub fn get(&self, file: FileId) -> &SourceFile {
        &self.files[file.0 as usize]
    }

    pub fn lex_whole(&self, file: FileId) -> Result<TokenStream, DeferredError> {
        let tokens = self.lex(file, self.get(file).code(), "")?;
        Ok(self.prepare_source(file, tokens))
    }

    /// The tokens of a part of a file, then those of `suffix`. A failure is kept in `unreadable`.
    pub fn lex_part(&self, file: FileId, part: Excerpt, suffix: &str) -> TokenStream {
        self.prepare_source(file, self.lex_verbatim(file, part, suffix))
    }

    /// The same for the rules of a macro, which are not for the parser.
    pub fn lex_verbatim(&self, file: FileId, part: Excerpt, suffix: &str) -> TokenStream {
        self.lex(file, part, suffix).unwrap_or_else(|error| {
            self.fatal_error.set(self.fatal_error.get().or(Some(error)));
            TokenStream::new()
        })
    }

    fn file_edition(&self, file: FileId) -> Edition {
        self.editions.borrow()[file.0 as usize]
    }

    /// Since 2021, source text is ready for the parser as it is.
    fn prepare_source(&self, file: FileId, tokens: TokenStream) -> TokenStream {
        match self.file_edition(file) {
            edition if edition < Edition::E2021 => prepare(tokens, &|_| edition),
            _ => tokens,
        }
    }

    /// The output or input of a macro, ready for the parser.
    pub fn prepare(&self, tokens: TokenStream) -> TokenStream {
        prepare(tokens, &|span| self.edition(span))
    }

    fn lex(&self, file: FileId, part: Excerpt, suffix: &str) -> Result<TokenStream, DeferredError> {
        let source = self.get(file);
        let text = source.text[part.range()].to_owned() + suffix;
        let mut tokens: TokenStream =
            (text.parse()).map_err(|error| cannot_read(&source.path, &error))?;
        check_nesting(&tokens)?;
        let edition = self.file_edition(file);
        if edition < Edition::E2021 {
            tokens = split_reserved_prefixes(tokens);
        }
        if let Some(first) = tokens.clone().into_iter().next() {
            let column = part.line_before(&source.text).chars().count() as u32 + 1;
            let start = Pos {
                file,
                line: part.line,
                column,
            };
            let origin = Origin {
                start,
                edition,
                is_expansion: false,
            };
            self.origins
                .borrow_mut()
                .insert(first.span().file(), origin);
        }
        Ok(tokens)
    }

    fn origin(&self, span: Span) -> Option<Origin> {
        self.origins.borrow().get(&span.file()).copied()
    }

    /// Where a token starts.
    pub fn pos(&self, span: Span) -> Pos {
        let Some(Origin { start, .. }) = self.origin(span) else {
            return Pos {
                line: 1,
                column: 1,
                ..Pos::default()
            };
        };
        let within = span.start();
        Pos {
            file: start.file,
            line: start.line + within.line as u32 - 1,
            column: within.column as u32 + if within.line == 1 { start.column } else { 1 },
        }
    }

    /// The edition of a token: that of its crate or, for a macro's own token, that of the macro.
    /// A token that the compiler made up has the latest.
    pub fn edition(&self, span: Span) -> Edition {
        self.origin(span)
            .map_or(Edition::E2024, |origin| origin.edition)
    }

    /// Whether a macro wrote the token, and did not just pass it on from the source.
    pub fn is_from_expansion(&self, span: Span) -> bool {
        self.origin(span).is_some_and(|origin| origin.is_expansion)
    }

    /// Of two tokens, the one whose position and edition count for the code from `first` to `last`.
    /// That is the first, unless only the last is a macro's own.
    pub fn leading(&self, first: Span, last: Span) -> Span {
        match self.is_from_expansion(last) && !self.is_from_expansion(first) {
            true => last,
            false => first,
        }
    }

    /// The span for the tokens that a macro of this edition writes. It starts where `call` does, as
    /// a panic in a macro is reported there.
    pub fn expansion_span(&self, call: Span, edition: Edition) -> Span {
        let origin = Origin {
            start: self.pos(call),
            edition,
            is_expansion: true,
        };
        // A span holds nothing but a place in a lexed text, so each origin takes a text of its own.
        let lex = || {
            let token = "_".parse::<TokenStream>().into_iter().flatten().next();
            let span = token.expect("`_` is a token").span();
            self.origins.borrow_mut().insert(span.file(), origin);
            span
        };
        *self
            .expansion_spans
            .borrow_mut()
            .entry(origin)
            .or_insert_with(lex)
    }

    /// The file that holds `pos`.
    pub fn path(&self, pos: Pos) -> &Path {
        &self.get(pos.file).path
    }

    pub fn location(&self, pos: Pos) -> Location {
        let file = self.get(pos.file);
        Location {
            file: file.name.clone(),
            line: pos.line,
            column: pos.column,
            in_library: file.dialect == CrateOrigin::DeviceLibrary,
        }
    }

    /// The column that a panic prints, in which tabs and wide characters count for more.
    pub fn display_column(&self, location: &Location) -> u32 {
        let key = (location.file.clone(), location.in_library);
        let file = self.by_name.borrow().get(&key).copied();
        let Some(line) = file.and_then(|file| self.get(file).line_onward(location.line)) else {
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
