//! Tests that run cargo.

mod cache;
mod contexts;
mod dependencies;
mod editions;
mod editor;
mod exports;
mod libraries;
mod macros;
mod outside;
mod packages;
mod project;

/// Each file in `ui` must fail with the errors beside it. `TRYBUILD=overwrite` records them anew.
#[test]
fn compile_errors() {
    trybuild::TestCases::new().compile_fail("ui/*.rs");
}
