//! What an error says, and when host-only code is one.

use super::*;

#[test]
fn each_host_only_feature_is_named_and_forgiven_in_dead_code() {
    let items = "static mut COUNT: u64 = 0;
        static HITS: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(0);
        thread_local!(static OWN: u64 = 1);
        unsafe extern \"C\" { fn rand() -> u64; } async fn later() {}";
    for (code, text) in [
        ("let v = vec![x]; *out = v[0] + v.len() as u64;", "heap"),
        ("let b = Box::new(x); *out = *b;", "heap"),
        (
            "let v: Vec<u64> = (0..x).collect(); *out = v.iter().sum();",
            "heap",
        ),
        ("*out = x.to_string().len() as u64;", "no device version"),
        (
            "*out = std::fs::read(\"a\").unwrap().len() as u64;",
            "`fs::read` has no device version",
        ),
        ("*out = unsafe { rand() };", "`extern`"),
        ("*out = unsafe { COUNT };", "mutable static"),
        ("let _hits = &HITS;", "the static `HITS`"),
        ("*out = OWN.with(|own| *own);", "`thread_local!`"),
        ("later();", "`async`"),
        (
            "std::process::exit(1);",
            "`process::exit` has no device version",
        ),
    ] {
        let error = refused(source(items, code), text);
        assert!(!error.defers_to_rustc && error.help.is_some(), "{error:?}");
        assert_eq!(error.frames[0].position.line, 2, "{code}");
        accepted(source(items, &format!("if !is_device() {{ {code} }}")));
    }
}

#[test]
fn a_dead_branch_may_give_a_value_or_never_return() {
    for body in [
        "*out = if is_device() { x } else { std::env::args().count() as u64 };",
        "*out = match is_device() { false => std::process::exit(1), true => x };",
        "*out = if !is_device() { std::process::abort(); } else { x };",
        "if is_device() { *out = x; return; } let s = String::new(); *out = s.len() as u64;",
    ] {
        accepted(source("", body));
    }
}

#[test]
fn one_build_shows_every_error_with_its_calls() {
    let items = "fn outer(x: u64) -> u64 {\n    inner(x)\n}\nfn inner(x: u64) -> u64 {\n    *Box::new(x)\n}";
    let errors = compile(source(items, "*out = outer(x);\nstd::thread::yield_now();")).unwrap_err();
    let chain = |error: &Diagnostic| {
        let frames = error.frames.iter();
        Vec::from_iter(frames.map(|it| format!("{} {}", it.function, it.position))).join(", ")
    };
    let mut chains = Vec::from_iter(errors.iter().map(chain));
    chains.sort();
    assert_eq!(
        chains,
        [
            "k main.rs:2:8, outer main.rs:6:5, inner main.rs:9:6",
            "k main.rs:3:1"
        ]
    );
}

#[test]
fn what_rustc_rejects_is_left_to_rustc() {
    for code in [
        "*out = true;",
        "*out = missing(x);",
        "*out = x.missing();",
        "*out = x +;",
        "let (a, b) = x;",
    ] {
        let errors = compile(source("", code)).unwrap_err();
        assert!(
            errors.iter().all(|error| error.defers_to_rustc),
            "{code}: {errors:?}"
        );
    }
}

#[test]
fn a_failed_constant_names_its_message_and_instance() {
    let items = "fn half<const N: u64>() -> u64 { const { assert!(N % 2 == 0, \"N must be even\") }; N / 2 }";
    accepted(source(items, "*out = half::<4>();"));
    let error = refused(source(items, "*out = half::<5>();"), "N must be even");
    assert!(error.message.contains("half<5>"), "{error}");
    accepted(source(items, "if !is_device() { *out = half::<5>(); }"));
}

#[test]
fn a_size_that_may_differ_from_rustcs_is_refused() {
    refused(
        source("", "*out = size_of_val(&(0..x).step_by(2)) as u64;"),
        "may differ from rustc's",
    );
}

#[test]
fn shared_memory_made_twice_by_one_macro_is_refused() {
    let body = "macro_rules! two { () => { (shared::<u64, 4>(), shared::<u64, 4>()) } } let (a, b) = two!(); a[0].set(x); *out = b[0].get();";
    refused(source("", body), "one source position");
}

#[test]
fn an_impl_with_the_wrong_result_is_left_to_rustc() {
    let items = "struct S; impl core::ops::Deref for S { type Target = (u64,); fn deref(&self) -> u64 { 1 } }";
    let error = refused(source(items, "*out = (*S).0;"), "its trait declares");
    assert!(error.defers_to_rustc);
}

#[test]
fn an_array_split_on_one_of_several_ways_out_is_refused() {
    let items = "struct G; impl Drop for G { fn drop(&mut self) {} }";
    let with = |split: &str| {
        source(
            items,
            &format!("let all = [G, G, G]; if x == 0 {{ {split} return; }}"),
        )
    };
    refused(with("let [_, _middle, _] = all;"), "irregular");
    accepted(with("let own = all; let [_, _middle, _] = own;"));
}
