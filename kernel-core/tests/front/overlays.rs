//! Tables that are refused, and the cost of hooks that are not used.

use kernel_core::Dependency;

use super::*;

fn with_table(table: &str, body: &str, path: &str) -> Result<Compiled, Vec<Diagnostic>> {
    let items =
        format!("fn f(x: u64) -> u64 {{ x }} mod table {{ use kernel_rt::prelude::*; {table} }}");
    let (mut source, mut job) = (source(&items, body), job("k"));
    source.dependencies.insert(
        "other".to_owned(),
        Dependency::Unreadable("cargo did not build it".to_owned()),
    );
    job.config.overlays = Some(path.to_owned()).filter(|path| !path.is_empty());
    Compiler::new(Arc::new(source)).compile(job)
}

#[test]
fn a_bad_table_is_an_error() {
    let good = "#[overlay(super::f)] fn g(x: u64) -> u64 { x }";
    for (table, path, text) in [
        (
            "#[overlay(super::f)] fn g(x: u32) -> u64 { 1 }",
            "table",
            "signature of its original, `fn(u64) -> u64`",
        ),
        (
            "#[overlay(<u64 as std::ops::Add>::add)] fn g(a: u64, b: u64) -> u64 { a }",
            "table",
            "built into the language",
        ),
        (
            &format!("{good} #[overlay(super::f)] fn h(x: u64) -> u64 {{ x }}"),
            "table",
            "two overlays replace `f`",
        ),
        ("fn g() {}", "table", "has no overlays"),
        (good, "f", "`f` is not a module"),
    ] {
        let errors = with_table(table, "*out = f(x);", path).unwrap_err();
        assert!(errors[0].message.contains(text), "{errors:?}");
    }
}

#[test]
fn another_crates_function_is_usable_only_under_a_table_that_has_it() {
    let table = "#[overlay(other::a::f)] fn g(x: u64) -> u64 { x }";
    assert!(with_table(table, "*out = other::a::f(x);", "table").is_ok());
    for (body, path) in [
        ("*out = other::a::f(x);", ""),
        ("*out = other::b::f(x);", "table"),
    ] {
        assert!(
            with_table(table, body, path).unwrap_err()[0]
                .message
                .contains("cannot be read")
        );
    }
}

#[test]
fn only_live_prints_and_allocations_need_memory() {
    let needs = |body| {
        let compiled = accepted(source("", body));
        (
            compiled.output_offset.is_some(),
            compiled.scratch_offset.is_some(),
        )
    };
    assert_eq!(needs("*out = x;"), (false, false));
    assert_eq!(
        needs("if !is_device() { println!(\"{x}\"); }"),
        (false, false)
    );
    assert_eq!(needs("println!(\"{x}\");"), (true, false));
    assert_eq!(
        needs("*out = with_scratch(4, |all: &mut [u64]| all[1]);"),
        (false, true)
    );
}

#[test]
fn what_a_device_cannot_format_is_not_printed() {
    let items = "struct S; impl std::fmt::Display for S { fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result { write!(f, \"s\") } }";
    refused(source(items, "println!(\"{}\", S);"), "cannot print a `S`");
    refused(
        source("", "println!(\"{:?}\", &[x, x][..1]);"),
        "cannot print a `[u64]`",
    );
    refused(source("", "println!(\"{:#?}\", Some(x));"), "cannot print");
}
