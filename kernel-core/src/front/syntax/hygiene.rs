//! Hygiene that survives the parser: a macro's own identifiers carry a numbered suffix.

use std::cell::RefCell;

use proc_macro2::{Ident, Literal, Span};
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use crate::front::intern::Name;

/// Two click letters, which an identifier may hold and no real one does.
const SEPARATOR: &str = "\u{1c3}\u{1c2}";

/// Whether no item can have this name, even with `r#`.
pub fn cannot_be_raw(name: Name) -> bool {
    matches!(name.as_str(), "_" | "Self" | "crate" | "self" | "super")
}

/// Whether the parser must always recognise this word, which therefore takes no mark.
pub fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "_" | "Self"
            | "as"
            | "break"
            | "const"
            | "continue"
            | "crate"
            | "else"
            | "enum"
            | "extern"
            | "false"
            | "fn"
            | "for"
            | "if"
            | "impl"
            | "in"
            | "let"
            | "loop"
            | "macro_rules"
            | "match"
            | "mod"
            | "move"
            | "mut"
            | "pub"
            | "ref"
            | "return"
            | "self"
            | "static"
            | "struct"
            | "super"
            | "trait"
            | "true"
            | "type"
            | "unsafe"
            | "use"
            | "where"
            | "while"
    )
}

/// Which expansions an identifier has been through. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mark(pub u32);

/// Where a macro is defined, which decides the local variables that it can see: as the `index`th
/// macro of a `body`. The default is outside all bodies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DefinitionSite {
    pub body: u32,
    pub index: usize,
    /// With `local_inner_macros`, the index of the crate whose root has the macros that it calls.
    pub inner_macros: Option<u32>,
}

/// The history of every mark.
#[derive(Default)]
pub struct Marks(RefCell<Vec<(Mark, DefinitionSite)>>);

impl Marks {
    /// The mark before the latest expansion, and where that macro was defined.
    pub fn peel(&self, mark: Mark) -> Option<(Mark, DefinitionSite)> {
        self.0
            .borrow()
            .get(mark.0.checked_sub(1)? as usize)
            .copied()
    }
}

/// Marks the identifiers of one expansion.
pub struct Marker<'a> {
    marks: &'a Marks,
    site: DefinitionSite,
    fresh: FxHashMap<Mark, Mark>,
}

impl<'a> Marker<'a> {
    pub fn new(marks: &'a Marks, site: DefinitionSite) -> Self {
        Marker {
            marks,
            site,
            fresh: FxHashMap::default(),
        }
    }

    pub fn mark(&mut self, ident: &Ident, span: Span) -> Ident {
        marked_ident(ident, span, |old| self.after(old))
    }

    pub fn mark_literal(&mut self, literal: &Literal) -> Literal {
        marked_literal(literal, |old| self.after(old))
    }

    /// The mark of a token that had `old` in the macro's definition.
    pub fn after(&mut self, old: Mark) -> Mark {
        *self.fresh.entry(old).or_insert_with(|| {
            let mut marks = self.marks.0.borrow_mut();
            marks.push((old, self.site));
            Mark(marks.len() as u32)
        })
    }
}

/// `ident` with the mark that `new` gives for its old one, unless it is a word that takes none.
pub fn marked_ident(ident: &Ident, span: Span, new: impl FnOnce(Mark) -> Mark) -> Ident {
    let (name, old) = split(ident);
    // These two use the mark for something else: `$crate`, and the tag of a fragment.
    if name == "crate" || name == "" || is_keyword(name.as_str()) && !is_raw(ident) {
        let mut ident = ident.clone();
        ident.set_span(span);
        return ident;
    }
    let new = marked(name.as_str(), new(old), span);
    match is_raw(ident) {
        true => Ident::new_raw(&new.to_string(), span),
        false => new,
    }
}

/// The same for a string that may name variables, as a format string does. The mark is its suffix.
pub fn marked_literal(literal: &Literal, new: impl FnOnce(Mark) -> Mark) -> Literal {
    let text = literal.to_string();
    let (bare, old) = split_text(&text);
    let may_capture =
        bare.starts_with(['"', 'r']) && bare.ends_with(['"', '#']) && bare.contains('{');
    let marked = may_capture.then(|| format!("{bare}{SEPARATOR}{}", new(old).0).parse().ok());
    marked.flatten().unwrap_or_else(|| literal.clone())
}

/// An identifier with this name and mark. The parser takes it for no keyword, even with the default mark.
pub fn marked(name: &str, mark: Mark, span: Span) -> Ident {
    Ident::new(&format!("{name}{SEPARATOR}{}", mark.0), span)
}

/// Whether it is written with `r#`.
pub fn is_raw(ident: &Ident) -> bool {
    ident.to_string().starts_with("r#")
}

/// An identifier's name, as rustc normalises it, and its mark.
pub fn split(ident: &Ident) -> (Name, Mark) {
    let text = ident.to_string();
    let text = text.strip_prefix("r#").unwrap_or(&text);
    if text.is_ascii() {
        return (Name::new(text), Mark::default());
    }
    let (name, mark) = split_text(text);
    (normalised(name), mark)
}

/// The name that rustc takes an identifier's text for.
pub fn normalised(text: &str) -> Name {
    if text.is_ascii() {
        Name::new(text)
    } else {
        Name::new(&text.nfc().to_string())
    }
}

/// A token's text without its mark, and that mark.
pub fn split_text(text: &str) -> (&str, Mark) {
    let marked = text
        .rsplit_once(SEPARATOR)
        .and_then(|(bare, mark)| Some((bare, Mark(mark.parse().ok()?))));
    marked.unwrap_or((text, Mark::default()))
}

pub fn name_of(ident: &Ident) -> Name {
    split(ident).0
}

/// What `$crate` becomes in a macro of the crate with this index.
pub fn crate_root(index: u32, span: Span) -> Ident {
    marked("crate", Mark(index + 1), span)
}

/// The index of the crate that `ident` stands for, if it came from `$crate`.
pub fn as_crate_root(ident: &Ident) -> Option<u32> {
    let (name, mark) = split(ident);
    mark.0.checked_sub(1).filter(|_| name == "crate")
}

/// Printed tokens without their marks.
pub fn unmarked(text: &str) -> String {
    let mut parts = text.split(SEPARATOR);
    let first = parts.next().unwrap_or_default();
    let rest = parts.map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit()));
    std::iter::once(first).chain(rest).collect()
}
