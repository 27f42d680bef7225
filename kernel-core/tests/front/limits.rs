//! Each limit is a clear error, and code well below it compiles.

use super::*;

/// A kernel that stores the value of `expr`.
fn storing(expr: String) -> MemorySource {
    source("", &format!("*out = {expr};"))
}

fn nested(open: &str, core: &str, close: &str, depth: usize) -> String {
    format!("{}{core}{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn brackets() {
    accepted(storing(nested("({", "x", "})", 450)));
    let deep = storing(nested("(", "x", ")", 100_000));
    refused(deep, "brackets nest more than 2048");
}

#[test]
fn long_expressions() {
    let negated = |count| storing("!".repeat(count) + "x");
    accepted(storing(format!("x{}", " ^ (x >> 1)".repeat(3_000))));
    accepted(negated(5_000));
    refused(negated(29_000), "expressions nest more than 15000");
    refused(negated(1_000_000), "more than 30000 tokens");
}

#[test]
fn macro_expansion() {
    let count =
        "macro_rules! count { () => { 0 }; ($a:tt $($rest:tt)*) => { 1 + count!($($rest)*) }; }";
    accepted(source(
        "",
        &format!("{count} *out = count!({});", "a ".repeat(120)),
    ));
    let endless = "macro_rules! again { () => { again!() } } *out = again!();";
    refused(source("", endless), "more than 1024 levels");
    let doubling = "macro_rules! grow { ($($t:tt)*) => { grow!($($t)*, $($t)*) } }";
    refused(
        source("", &format!("{doubling} *out = grow!(a);")),
        "more than 2000000 tokens",
    );
}

#[test]
fn instantiation() {
    let items = "fn deeper<T: Copy>(value: T, n: u64) -> u64 { if n == 0 { 0 } else { deeper(&value, n - 1) } }";
    refused(
        source(items, "*out = deeper(x, x);"),
        "types nest more than 2048",
    );
    refused(
        source("", "let big = [x; 1 << 40]; *out = big[0];"),
        "more than 1024 MiB",
    );
}

#[test]
fn constant_evaluation() {
    let items = "const fn down(n: u64) -> u64 { down(n + 1) + 1 } const DEEP: u64 = down(0);";
    refused(source(items, "*out = DEEP;"), "the limit of");
    refused(
        source("const A: u64 = B; const B: u64 = A;", "*out = A;"),
        "depends on itself",
    );
}

#[test]
fn alternatives_under_a_match_guard() {
    let arm = |count| {
        format!(
            "*out = match [x; {count}] {{ [{}] if x > 1 => 1, _ => 2 }};",
            "0 | 1, ".repeat(count)
        )
    };
    accepted(source("", &arm(4)));
    refused(source("", &arm(30)), "more than 1024 alternatives");
}

#[test]
fn globs_that_wait_for_each_other_do_not_take_exponential_time() {
    let module =
        |n| format!("pub mod m{n} {{ pub use crate::*; }} pub use m{n}::*; use Unseen{n}::*;");
    let items = String::from_iter((0..40).map(module));
    accepted(source(&items, "*out = x.min(index() as u64);"));
}

#[test]
fn long_iterator_chains_do_not_take_exponential_time() {
    let chain =
        ".map(|v| v ^ 1).filter(|v| *v != 7).enumerate().map(|(i, v)| v ^ i as u64)".repeat(12);
    accepted(storing(format!("(0..x){chain}.fold(0, |a, b| a ^ b)")));
}
