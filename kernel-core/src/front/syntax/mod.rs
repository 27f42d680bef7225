//! Source text and tokens: finding items, applying `cfg`, and expanding macros.
//!
//! This folder does the work of `rustc_span`, `rustc_expand` and the part of `rustc_parse` that
//! finds items. `proc_macro2` is the lexer and `syn` is the parser. Nothing here knows what a name
//! refers to; `names` decides what to lex and what to expand.
//!
//! A file passes through these steps, and an item takes each only when a kernel needs it:
//!
//! 1. `source_file` holds the text, and `item_tree` finds where its items are without lexing it.
//! 2. `files` lexes a part of it, and records the position and edition of each token.
//! 3. `items` splits tokens into unparsed items. `attrs` and `cfg` read their attributes.
//! 4. `macro_rules`, `derive` and `proc_macro` expand macros, with the help of `hygiene` and
//!    `fragment`.
//! 5. `prepare` rewrites tokens so that `syn` parses them as rustc would.
//!
//! `tokens`, `token_limits`, `keywords`, `std_macros`, `print` and `enclosing` are helpers.
//! `format` and `ptx` parse the strings in `format_args!` and `ptx!`, and `built_in_overlays`
//! replaces a few functions of popular crates.

pub mod attrs;
pub mod built_in_overlays;
pub mod cfg;
pub mod derive;
pub mod enclosing;
pub mod files;
pub mod format;
mod fragment;
pub mod hygiene;
pub mod item_tree;
pub mod items;
pub mod keywords;
pub mod macro_rules;
mod prepare;
pub mod print;
pub mod proc_macro;
pub mod ptx;
pub mod source_file;
pub mod std_macros;
pub mod token_limits;
pub mod tokens;
