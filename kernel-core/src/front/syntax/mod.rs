//! Tokens: reading them, splitting them into items, and expanding macros.
//!
//! Nothing here knows what a name refers to.

pub mod attrs;
pub mod built_in_overlays;
pub mod derive;
pub mod enclosing;
pub mod files;
pub mod format;
pub mod fragment;
pub mod hygiene;
pub mod item_tree;
pub mod items;
pub mod keywords;
pub mod macro_rules;
pub mod prepare;
pub mod print;
pub mod proc_macro;
pub mod ptx;
pub mod source_file;
pub mod std_macros;
pub mod tokens;
