//! The words that each edition reserves.

use proc_macro2::{Ident, Span};

use super::hygiene::{is_keyword, is_raw, name_of};
use crate::Edition;

/// Gives the edition of a token.
pub type EditionOf<'a> = &'a dyn Fn(Span) -> Edition;

/// Whether `word` cannot be the name of anything.
pub fn is_reserved(word: &Ident, edition: EditionOf) -> bool {
    !is_raw(word)
        && match name_of(word).as_str() {
            "async" | "await" | "dyn" | "try" => edition(word.span()) >= Edition::E2018,
            "gen" => edition(word.span()) >= Edition::E2024,
            "abstract" | "become" | "box" | "do" | "final" | "macro" | "override" | "priv"
            | "typeof" | "unsized" | "virtual" | "yield" => true,
            "macro_rules" => false,
            name => is_keyword(name),
        }
}
