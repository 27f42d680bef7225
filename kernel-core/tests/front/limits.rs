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
fn the_costliest_syntax_is_parsed_or_refused_within_the_stack() {
    let declaring = |ty: String| source("", &format!("let a: {ty};"));
    refused(declaring("& ".repeat(17_000) + "u8"), "types nest more");
    refused(declaring("<".repeat(17_000) + "u8"), "cannot parse");
    refused(declaring("<".repeat(29_000) + "u8"), "compiler's stack");
}

#[test]
fn long_repeated_arrays_are_evaluated() {
    let items = "static BYTES: [u8; 16 << 20] = [7; 16 << 20];
        const fn table() -> [(u16, &'static u8); 3_000_001] { [(5, &9); 3_000_001] }
        const LAST: u64 = BYTES[(16 << 20) - 1] as u64 * *table()[3_000_000].1 as u64;";
    let ptx = accepted(source(items, "*out = LAST * 1_000_001;")).ptx.text;
    assert!(ptx.contains("63000063"), "{ptx}");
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

/// Items for which proving `Depth: Tree<()>` takes 2^`depth` steps. rustc proves it, so
/// `Probe.pick()` is the method of `ByValue`. A solver that gave up would find that of `ByRef`.
fn bound_with_many_steps(depth: usize) -> String {
    let depth = nested("S<", "Z", ">", depth);
    format!(
        "struct Z; struct S<N>(N); struct L<P>(P); struct R<P>(P); type Depth = {depth};
        trait Tree<Path> {{}}
        impl<P> Tree<P> for Z {{}}
        impl<N: Tree<L<P>> + Tree<R<P>>, P> Tree<P> for S<N> {{}}
        struct Probe<N>(Option<N>);
        trait ByValue: Sized {{ fn pick(self) -> u64 {{ 1 }} }}
        impl<N: Tree<()>> ByValue for Probe<N> {{}}
        trait ByRef {{ fn pick(&self) -> u64 {{ 2 }} }}
        impl<N> ByRef for Probe<N> {{}}"
    )
}

#[test]
fn a_bound_that_takes_too_many_steps_does_not_select_another_method() {
    let call = "*out = Probe::<Depth>(None).pick();";
    accepted(source(&bound_with_many_steps(8), call));
    refused(
        source(&bound_with_many_steps(20), call),
        "more than 500000 steps",
    );
}

#[test]
fn a_chain_of_bounds_that_is_too_long_does_not_select_another_method() {
    let items = |length: usize| {
        let link = |n| format!("trait T{n} {{}} impl<X: T{}> T{n} for X {{}}", n + 1);
        format!(
            "{} trait T{length} {{}} impl T{length} for u64 {{}}
            trait ByValue: Sized {{ fn pick(self) -> u64 {{ 1 }} }} impl<X: T0> ByValue for X {{}}
            trait ByRef {{ fn pick(&self) -> u64 {{ 2 }} }} impl ByRef for u64 {{}}",
            String::from_iter((0..length).map(link))
        )
    };
    accepted(source(&items(100), "*out = x.pick();"));
    // Like any other error, it is reported only if the call can run on a device.
    let on_the_host = "if !is_device() { x.pick(); } *out = x.min(1);";
    accepted(source(&items(2_100), on_the_host));
    refused(
        source(&items(2_100), "*out = x.pick();"),
        "trait bounds nest more than 2048",
    );
}

#[test]
fn dereferences() {
    let call = |count| storing(format!("({}x).count_ones() as u64", "& ".repeat(count)));
    accepted(call(128));
    refused(call(129), "dereferenced more than 128 times");
    let coerce = |count| storing(format!("{{ let r: &u64 = {}x; *r }}", "& ".repeat(count)));
    accepted(coerce(128));
    refused(coerce(135), "dereferenced more than 128 times");
}

#[test]
fn nested_types_beside_a_blanket_impl_do_not_take_exponential_time() {
    let items = "trait Leaf: Into<u64> {} impl Leaf for u64 {} struct Sum<A, B>(A, B);
        trait Eval { fn eval(self) -> u64; }
        impl<T: Leaf> Eval for T { fn eval(self) -> u64 { self.into() } }
        struct Lazy<F>(F);
        impl<F: Fn() -> u64> Eval for Lazy<F> { fn eval(self) -> u64 { self.0() } }
        impl<A: Eval, B: Eval> Eval for Sum<A, B> { fn eval(self) -> u64 { self.0.eval() ^ self.1.eval() } }";
    for leaf in ["x", "Lazy(|| x)"] {
        let sum = nested("Sum(", leaf, ", x)", 60);
        accepted(source(items, &format!("*out = {sum}.eval();")));
    }
}
