//! A kernel that needs an unavailable definition gets an error that says so, never a guess.

use super::*;

#[test]
fn an_item_from_a_procedural_macro() {
    refused(
        beside_other("other::make!(scale);", "*out = scale(x);"),
        "`make!`",
    );
    refused(
        beside_other("other::make!();", "*out = scale(x);"),
        "`make!`",
    );
    refused(beside_other("", "*out = other::twice!(x);"), "`twice!`");
}

#[test]
fn code_under_an_unknown_attribute() {
    for items in [
        "#[other::traced] fn f(x: u64) -> u64 { x }",
        "fn f(x: u64) -> u64 { m::f(x) } #[other::traced] mod m { pub fn f(x: u64) -> u64 { x } }",
        "fn f(x: u64) -> u64 { S::f(x) } struct S; #[other::traced] impl S { fn f(x: u64) -> u64 { x } }",
    ] {
        refused(beside_other(items, "*out = f(x);"), "`#[traced]`");
    }
    accepted(source(
        "#[rustfmt::skip] #[inline] #[must_use] fn f(x: u64) -> u64 { x }",
        "*out = f(x);",
    ));
}

#[test]
fn a_glob_that_an_unexpandable_macro_could_shadow() {
    let items = "mod m { pub fn scale(x: u64) -> u64 { x } } other::make!();";
    refused(
        beside_other(&format!("{items} use m::*;"), "*out = scale(x);"),
        "a macro might define `scale`",
    );
    accepted(beside_other(
        &format!("{items} use m::scale;"),
        "*out = scale(x) + index() as u64;",
    ));
    refused(
        beside_other(
            "other::make! { fn index() -> usize { 0 } }",
            "*out = index() as u64;",
        ),
        "`make!`",
    );
    accepted(source(
        "mod m { pub const N: u64 = 1; } use m::*; thread_local!(static T: u64 = 0);",
        "*out = N;",
    ));
}

#[test]
fn names_that_a_foreign_glob_could_bring() {
    refused(
        beside_other("fn f() -> u64 { 1 }", "use other::*; *out = f();"),
        "the glob from `other`",
    );
    refused(
        beside_other("use other::*;", "*out = match x { LIMIT => 1, _ => 2 };"),
        "cannot be read",
    );
}

#[test]
fn a_method_that_an_unexpandable_macro_holds() {
    let shared = "struct S; trait T { fn get(&self) -> u64 { 1 } }";
    refused(
        beside_other(
            &format!("{shared} impl T for S {{ other::getter!(); }}"),
            "*out = S.get();",
        ),
        "`getter!`",
    );
}

#[test]
fn a_crate_that_is_no_device_library_says_what_to_add() {
    let error = refused(
        beside_other("", "*out = other::twice(x);"),
        "`other`, which cannot be read: cargo did not build it",
    );
    assert!(
        error
            .help
            .unwrap()
            .contains("kernel_rt::device_library!();")
    );
}

#[test]
fn a_number_that_untyped_code_may_decide_has_no_default() {
    // rustc makes `n` a `u8`, and the answer 55.
    let body = |n| {
        format!("let n = {n}; if !is_device() {{ String::from_utf8(vec![n]); }} *out = !n as u64;")
    };
    let error = refused(source("", &body("200")), "this number's type may depend on");
    assert!(error.help.unwrap().contains("give it a type"));
    accepted(source("", &body("200u8")));
    let through_closure = "let f = || 200; if !is_device() { other::call(f); } *out = !f() as u64;";
    refused(
        beside_other("", through_closure),
        "this number's type may depend on",
    );
}

#[test]
fn a_method_of_std_with_no_device_version_does_not_yield_to_a_users() {
    let items = "trait Mine { fn to_uppercase(&self) -> u64 { 1 } } impl Mine for str {}";
    refused(
        source(items, "let _ = \"a\".to_uppercase();"),
        "no device version",
    );
}

/// rustc accepts this, and keeps whichever of the two traits it happens to import first.
#[test]
fn a_trait_whose_name_two_globs_dispute() {
    let items = "mod a { pub trait T { fn get(self) -> u64; } impl T for u64 { fn get(self) -> u64 { 1 } } }
        mod b { pub trait T {} } use {a::*, b::*};";
    let rival = "trait Other { fn get(&self) -> u64 { 2 } } impl Other for u64 {}";
    refused(
        source(items, &format!("{rival} *out = x.get();")),
        "several globs import a `T`",
    );
    accepted(source(items, "*out = x.get();"));
}

#[test]
fn a_choice_that_rests_on_a_marker_trait_must_be_evident() {
    let choose = |ty: &str, bound: &str| {
        let items = format!(
            "use std::{{cell::Cell, marker::*}}; struct Plain(u8, Option<&'static Plain>); struct Raw(*const u8);
             struct Vouched(*const u8); unsafe impl Send for Vouched {{}}
             struct Partly<T>(T); unsafe impl Sync for Partly<u8> {{}}
             struct Of<T>(T); impl<T: {bound}> Of<T> {{ const N: u64 = 1; }}
             trait Other {{ const N: u64 = 2; }} impl<T> Other for T {{}}"
        );
        source(&items, &format!("*out = <Of<{ty}>>::N;"))
    };
    for (ty, bound) in [
        ("Raw", "Send"),
        ("&Cell<u8>", "Send"),
        ("(u8, Cell<u8>)", "Sync"),
        ("PhantomPinned", "Unpin"),
        ("[u8; 33]", "Default"),
        ("Plain", "TypeInfo"),
        ("Partly<u16>", "Sync"),
    ] {
        refused(choose(ty, bound), "which the kernel compiler cannot tell");
    }
    for (ty, bound) in [
        ("Plain", "Send + Sync + Unpin"),
        ("Vouched", "Send"),
        ("[f32; 32]", "Default + TypeInfo + kernel_rt::bytemuck::Pod"),
    ] {
        accepted(choose(ty, bound));
    }
    let alone = "struct Of<T>(T); impl<T: Send> Of<T> { fn len(&self) -> u64 { 1 } }";
    accepted(source(alone, "*out = Of(|| x).len();"));
}

#[test]
fn a_bound_on_an_unknown_type_chooses_no_method() {
    let items = "struct Of<T>(T); impl<T: Copy> Of<T> { const N: u64 = 1; }
                 trait Other { const N: u64 = 2; } impl<T> Other for Of<T> {}";
    let body = "*out = <Of<std::sync::Mutex<u8>>>::N;";
    refused(source(items, body), "no device version");
}

#[test]
fn undecidable_impls_of_one_trait_are_alternatives() {
    let items = "struct Outer<T>(Inner<T>); struct Inner<T>(T);
        impl<T> std::ops::Deref for Outer<T> { type Target = Inner<T>; fn deref(&self) -> &Inner<T> { &self.0 } }
        trait Get { fn get(&self) -> u64 { 1 } }
        impl<T: other::A> Get for Outer<T> {} impl<T: other::B> Get for Inner<T> {}
        impl<T: other::A> Iterator for Inner<T> { type Item = u64; fn next(&mut self) -> Option<u64> { None } }";
    refused(
        beside_other(items, "*out = Outer(Inner(x)).get();"),
        "`other::A`",
    );
    // `&mut Inner` is an iterator exactly when `Inner` is, so it is no alternative.
    let body = "let it = &mut Inner(x); it.next(); *out = (&Inner(x)).get() + it.take(1).count() as u64 + Inner(x).count() as u64;";
    accepted(beside_other(items, body));
}
