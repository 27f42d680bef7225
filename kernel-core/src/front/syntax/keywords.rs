//! Rust's keywords in each edition, as `rustc_span::symbol` classifies them.

use crate::Edition;
use crate::front::intern::Name;

/// Whether no item can have this name, even with `r#`.
pub fn cannot_be_raw(name: Name) -> bool {
    matches!(name.as_str(), "_" | "Self" | "crate" | "self" | "super")
}

/// Whether `word` is a keyword in every edition, or is `macro_rules`. The parser must recognise
/// these, so hygiene never marks them.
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

/// Whether `word` is a strict or reserved keyword. `edition` is called only for the few words where
/// it matters.
pub fn is_reserved(word: &str, edition: impl FnOnce() -> Edition) -> bool {
    match word {
        "async" | "await" | "dyn" | "try" => edition() >= Edition::E2018,
        "gen" => edition() >= Edition::E2024,
        "abstract" | "become" | "box" | "do" | "final" | "macro" | "override" | "priv"
        | "typeof" | "unsized" | "virtual" | "yield" => true,
        "macro_rules" => false,
        _ => is_keyword(word),
    }
}
