//! Macro hygiene, as in `rustc_span::hygiene`.
//!
//! Each expansion applies a new mark to the identifiers that the macro itself writes, and the chain
//! of marks on an identifier is its syntax context. rustc stores the context in the span. Our spans
//! have no room for it, and it must survive a trip through `syn`, so it is appended to the
//! identifier's text. With `~` for the separator:
//!
//! ```text
//! macro_rules! double { ($e:expr) => { { let x = 2; x * $e } } }
//! double!(x + 1)    // expands to { let x~1 = 2; x~1 * (x + 1) }
//! ```
//!
//! `syn` sees an ordinary identifier. `hir::locals` compares both name and context, so the caller's
//! `x` is not captured. Items are unhygienic, so all other code drops the suffix with [`name_of`].
//!
//! Keywords get no suffix, as `syn` would not recognise them. `$crate` becomes `crate` with the
//! crate's index as its suffix.

use std::cell::RefCell;

use proc_macro2::{Ident, Literal, Span};
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::keywords::is_keyword;
use crate::front::intern::Name;

/// Two click letters from the Latin Extended-B block. They are valid in an identifier, but no real
/// one has them.
const SEPARATOR: &str = "\u{1c3}\u{1c2}";

/// Identifies the chain of expansions that an identifier has been through. The default is the root
/// context, which has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SyntaxContext(pub u32);

/// Where a macro is defined, which decides the local variables that it can see. It is the `index`th
/// item of the function whose id is `body`. The default is outside all bodies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DefinitionSite {
    pub body: u32,
    pub index: usize,
    /// For a macro with `local_inner_macros`, the index of the crate whose root has the macros that
    /// it calls.
    pub inner_macros: Option<u32>,
}

/// For each syntax context but the root, its parent context and the site of the macro that extended
/// it.
#[derive(Default)]
pub struct HygieneData(RefCell<Vec<(SyntaxContext, DefinitionSite)>>);

impl HygieneData {
    /// The parent of `ctxt`, and the definition site of the last macro that was applied. The root
    /// has neither.
    pub fn outer_expansion(&self, ctxt: SyntaxContext) -> Option<(SyntaxContext, DefinitionSite)> {
        let index = ctxt.0.checked_sub(1)? as usize;
        self.0.borrow().get(index).copied()
    }
}

/// Applies the mark of one expansion to the tokens that it writes.
pub struct Marker<'a> {
    hygiene: &'a HygieneData,
    site: DefinitionSite,
    fresh: FxHashMap<SyntaxContext, SyntaxContext>,
}

impl<'a> Marker<'a> {
    pub fn new(hygiene: &'a HygieneData, site: DefinitionSite) -> Self {
        Marker {
            hygiene,
            site,
            fresh: FxHashMap::default(),
        }
    }

    pub fn mark_ident(&mut self, ident: &Ident, span: Span) -> Ident {
        marked_ident(ident, span, |old| self.after(old))
    }

    pub fn mark_literal(&mut self, literal: &Literal) -> Literal {
        marked_literal(literal, |old| self.after(old))
    }

    /// The context, after this expansion, of a token that had `old` in the macro's definition.
    pub fn after(&mut self, old: SyntaxContext) -> SyntaxContext {
        *self.fresh.entry(old).or_insert_with(|| {
            let mut contexts = self.hygiene.0.borrow_mut();
            contexts.push((old, self.site));
            SyntaxContext(contexts.len() as u32)
        })
    }
}

/// Gives `ident` the context that `new` returns for its current one. Keywords are left unmarked.
pub fn marked_ident(
    ident: &Ident,
    span: Span,
    new: impl FnOnce(SyntaxContext) -> SyntaxContext,
) -> Ident {
    let (name, old) = split(ident);
    // `$crate` and the tag of a fragment use the suffix for something else.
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

/// Marks a string literal that may capture variables, as a format string does. The context becomes
/// its suffix.
pub fn marked_literal(
    literal: &Literal,
    new: impl FnOnce(SyntaxContext) -> SyntaxContext,
) -> Literal {
    let text = literal.to_string();
    let (bare, old) = split_text(&text);
    let may_capture =
        bare.starts_with(['"', 'r']) && bare.ends_with(['"', '#']) && bare.contains('{');
    let marked = may_capture.then(|| format!("{bare}{SEPARATOR}{}", new(old).0).parse().ok());
    marked.flatten().unwrap_or_else(|| literal.clone())
}

/// An identifier with this name and context. It always has a suffix, so the parser never takes it
/// for a keyword.
pub fn marked(name: &str, ctxt: SyntaxContext, span: Span) -> Ident {
    Ident::new(&format!("{name}{SEPARATOR}{}", ctxt.0), span)
}

/// Whether it is written with `r#`.
pub fn is_raw(ident: &Ident) -> bool {
    ident.to_string().starts_with("r#")
}

/// An identifier's name, normalised as rustc does, and its syntax context.
pub fn split(ident: &Ident) -> (Name, SyntaxContext) {
    let text = ident.to_string();
    let text = text.strip_prefix("r#").unwrap_or(&text);
    if text.is_ascii() {
        return (Name::new(text), SyntaxContext::default());
    }
    let (name, ctxt) = split_text(text);
    (normalised(name), ctxt)
}

/// An identifier's text in Unicode normal form C, which is how rustc compares names.
pub fn normalised(text: &str) -> Name {
    if text.is_ascii() {
        Name::new(text)
    } else {
        Name::new(&text.nfc().to_string())
    }
}

/// Splits a token's text into the text as it was written and its syntax context.
pub fn split_text(text: &str) -> (&str, SyntaxContext) {
    let parts = text.rsplit_once(SEPARATOR);
    let marked = parts.and_then(|(bare, ctxt)| Some((bare, SyntaxContext(ctxt.parse().ok()?))));
    marked.unwrap_or((text, SyntaxContext::default()))
}

pub fn name_of(ident: &Ident) -> Name {
    split(ident).0
}

/// What `$crate` becomes in a macro of the crate with this index.
pub fn crate_root(index: u32, span: Span) -> Ident {
    marked("crate", SyntaxContext(index + 1), span)
}

/// The index of the crate that `ident` stands for, if it came from `$crate`.
pub fn as_crate_root(ident: &Ident) -> Option<u32> {
    let (name, ctxt) = split(ident);
    ctxt.0.checked_sub(1).filter(|_| name == "crate")
}

/// Removes the context suffixes from printed tokens.
pub fn unmarked(text: &str) -> String {
    let mut parts = text.split(SEPARATOR);
    let first = parts.next().unwrap_or_default();
    let rest = parts.map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit()));
    std::iter::once(first).chain(rest).collect()
}
