//! Lexes source files, and maps each token's span to a position and an edition.
//!
//! This is the counterpart of `rustc_span::source_map`, and of the editions in
//! `rustc_span::hygiene`. A `proc_macro2` span only identifies a place in one lexed text, and files
//! are lexed an item at a time. So a table records the origin of each text: where it starts, its
//! edition, and whether it stands for a macro's output.

use std::cell::{Cell, RefCell};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use elsa::FrozenVec;
use proc_macro2::{Span, TokenStream};
use rustc_hash::FxHashMap;
use unicode_width::UnicodeWidthChar;

use super::item_tree::{CrateOrigin, TextRange};
use super::prepare::{prepare, split_reserved_prefixes};
use super::source_file::SourceFile;
use super::token_limits::check_nesting;
use crate::Edition;
use crate::front::error::DeferredError;
use crate::ir::Location;

/// Identifies one of the [`Files`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FileId(u32);

/// A line and column in a source file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pos {
    file: FileId,
    line: u32,
    column: u32,
}

impl Pos {
    /// The column, counted in characters from 1.
    pub fn column(self) -> u32 {
        self.column
    }

    pub fn line(self) -> u32 {
        self.line
    }
}

/// The source of one text that was handed to the lexer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Origin {
    start: Pos,
    edition: Edition,
    /// Whether its span is the one given to the tokens that a macro writes.
    is_expansion: bool,
}

/// Every file that has been opened, and the meaning of every span.
#[derive(Default)]
pub struct Files {
    files: FrozenVec<Rc<SourceFile>>,
    /// The edition of each file's crate.
    editions: RefCell<Vec<Edition>>,
    /// The key says whether the file is the device library's, because a user's file may have the
    /// same name.
    by_name: RefCell<FxHashMap<(Arc<str>, bool), FileId>>,
    /// `proc_macro2` makes up a file name for each text that it lexes. This maps those names to
    /// their origins.
    origins: RefCell<FxHashMap<String, Origin>>,
    expansion_spans: RefCell<FxHashMap<Origin, Span>>,
    /// The first failure that left needed source missing, after which no result can be trusted.
    pub fatal_error: Cell<Option<DeferredError>>,
}

pub fn cannot_read(path: &Path, why: &dyn std::fmt::Display) -> DeferredError {
    let path = path.display();
    DeferredError::invalid(format!("the kernel compiler cannot read `{path}`: {why}"))
}

impl Files {
    pub fn add(&self, file: Rc<SourceFile>, edition: Edition) -> FileId {
        let id = FileId(self.files.len() as u32);
        let key = (file.name.clone(), file.origin == CrateOrigin::DeviceLibrary);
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

    /// Lexes a part of a file followed by `suffix`, for the parser. A failure is recorded in
    /// `fatal_error`.
    pub fn lex_part(&self, file: FileId, part: TextRange, suffix: &str) -> TokenStream {
        self.prepare_source(file, self.lex_verbatim(file, part, suffix))
    }

    /// Lexes a part of a file without preparing it for the parser, as the rules of a macro need.
    pub fn lex_verbatim(&self, file: FileId, part: TextRange, suffix: &str) -> TokenStream {
        self.lex(file, part, suffix).unwrap_or_else(|error| {
            self.fatal_error.set(self.fatal_error.get().or(Some(error)));
            TokenStream::new()
        })
    }

    fn file_edition(&self, file: FileId) -> Edition {
        self.editions.borrow()[file.0 as usize]
    }

    /// Only source of an edition before 2021 needs to be prepared for the parser.
    fn prepare_source(&self, file: FileId, tokens: TokenStream) -> TokenStream {
        match self.file_edition(file) {
            edition if edition < Edition::E2021 => prepare(tokens, &|_| edition),
            _ => tokens,
        }
    }

    /// Prepares the input or output of a macro for the parser.
    pub fn prepare(&self, tokens: TokenStream) -> TokenStream {
        prepare(tokens, &|span| self.edition(span))
    }

    fn lex(
        &self,
        file: FileId,
        part: TextRange,
        suffix: &str,
    ) -> Result<TokenStream, DeferredError> {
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

    /// The position at which a token starts.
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

    /// The edition of a token. It is that of its crate or, if a macro wrote it, that of the macro.
    /// A token that this compiler generated has the latest edition.
    pub fn edition(&self, span: Span) -> Edition {
        self.origin(span)
            .map_or(Edition::E2024, |origin| origin.edition)
    }

    /// Whether a macro wrote the token, as opposed to passing it on from its input.
    pub fn is_from_expansion(&self, span: Span) -> bool {
        self.origin(span).is_some_and(|origin| origin.is_expansion)
    }

    /// The token that gives the code from `first` to `last` its position and edition. That is
    /// `first`, unless a macro wrote only `last`.
    pub fn leading(&self, first: Span, last: Span) -> Span {
        match self.is_from_expansion(last) && !self.is_from_expansion(first) {
            true => last,
            false => first,
        }
    }

    /// The span for the tokens that a macro of this edition writes. It has the position of `call`,
    /// because a panic inside a macro is reported there.
    pub fn expansion_span(&self, call: Span, edition: Edition) -> Span {
        let origin = Origin {
            start: self.pos(call),
            edition,
            is_expansion: true,
        };
        // A span can only point into a lexed text, so each origin needs a text of its own.
        let lex = || {
            let token = "_".parse::<TokenStream>().into_iter().flatten().next();
            let span = token.expect("`_` is a token").span();
            self.origins.borrow_mut().insert(span.file(), origin);
            span
        };
        let mut spans = self.expansion_spans.borrow_mut();
        *spans.entry(origin).or_insert_with(lex)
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
            in_library: file.origin == CrateOrigin::DeviceLibrary,
        }
    }

    /// The column that a panic message prints, in which tabs and wide characters count for more
    /// than one.
    pub fn display_column(&self, location: &Location) -> u32 {
        let key = (location.file.clone(), location.in_library);
        let file = self.by_name.borrow().get(&key).copied();
        let Some(line) = file.and_then(|file| self.get(file).line_onward(location.line)) else {
            return location.column;
        };
        let before = line
            .chars()
            .take(location.column.saturating_sub(1) as usize);
        let width = |c: char| match c {
            '\t' => 4,
            _ => c.width().unwrap_or(1) as u32,
        };
        before.map(width).sum::<u32>() + 1
    }
}
