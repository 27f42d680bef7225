//! Tables that are refused, and the cost of hooks that are not used.

use super::*;

fn with_table(table: &str, body: &str, path: &str) -> Result<Compiled, Vec<Diagnostic>> {
    let items =
        format!("fn f(x: u64) -> u64 {{ x }} mod table {{ use kernel_rt::prelude::*; {table} }}");
    let (source, mut job) = (beside_other(&items, body), job("k"));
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

/// A type whose `Display` has this body.
fn displayed(body: &str) -> String {
    format!(
        "use std::fmt::*; struct S(f64); impl Display for S {{ fn fmt(&self, f: &mut Formatter) -> Result {{ {body} }} }}"
    )
}

#[test]
fn what_a_device_cannot_format_is_not_printed_but_may_be_in_a_panic() {
    let items = displayed("let _ = vec![self.0]; Ok(())");
    refused(source(&items, "println!(\"{}\", S(1.0));"), "heap");
    accepted(source(&items, "assert!(x > 1, \"{}\", S(1.0));"));
    refused(
        source("", "println!(\"{:?}\", [x].iter());"),
        "an impl of `Debug`",
    );
}

#[test]
fn nested_formatting_is_not_recursion() {
    let items = displayed("write!(f, \"{:#?}\", Some([self.0 as u8]))")
        + "struct Count(u64); impl Write for Count { fn write_str(&mut self, text: &str) -> Result { self.0 += text.len() as u64; Ok(()) } }";
    let kernel =
        "let mut count = Count(0); write!(count, \"{}\", S(x as f64)).ok(); *out = count.0;";
    assert!(accepted(source(&items, kernel)).ptx.stack.is_none());
}

#[test]
fn a_users_impl_adds_no_code_to_a_panic() {
    let size = |body, message| {
        let kernel = format!("assert!(x > 1, {message}); *out = x;");
        accepted(source(&displayed(body), &kernel))
            .ptx
            .text
            .lines()
            .count()
    };
    let shown = "\"{}\", S(x as f64)";
    assert_eq!(
        size("write!(f, \"{:e}!\", self.0)", shown),
        size("Ok(())", "\"{:e}!\", x as f64")
    );
    assert_eq!(
        size("write!(f, \"{}\", -self.0)", shown),
        size("Ok(())", "\"<S>\"")
    );
}
