//! Which targets an indirect call has, and so which errors, recursion and code it brings.

use kernel_core::Inlining;

use super::*;

const ITEMS: &str = "
    trait Step { fn run(&self, x: u64) -> u64; fn name(&self) -> String { String::new() } }
    struct Add(u64); struct Heap; struct Waits; struct Twice<'a>(&'a dyn Step);
    impl Step for Add { fn run(&self, x: u64) -> u64 { x ^ self.0 } }
    impl Step for Heap { fn run(&self, x: u64) -> u64 { heap(x) } }
    impl Step for Waits { fn run(&self, x: u64) -> u64 { sync_threads(); x } }
    impl Step for Twice<'_> { fn run(&self, x: u64) -> u64 { self.0.run(self.0.run(x)) } }
    fn heap(x: u64) -> u64 { *Box::new(x) }
    fn half(x: u64) -> u64 { x / 2 }
    struct Table { first: fn(u64) -> u64, second: fn(u64) -> u64 }
    static TABLE: Table = Table { first: half, second: heap };
    #[inline(never)] fn first(table: &Table, x: u64) -> u64 { (table.first)(x) }
    #[inline(never)] fn apply(f: &dyn Fn(u64) -> u64, x: u64) -> u64 { f(x) }";

fn forced(body: &str) -> Result<Compiled, Vec<Diagnostic>> {
    let mut job = job("k");
    job.config.inlining = Inlining::Force;
    Compiler::new(Arc::new(source(ITEMS, body))).compile(job)
}

#[test]
fn a_target_that_no_call_can_take_is_forgiven() {
    for body in [
        "let f: fn(u64) -> u64 = if is_device() { half } else { heap }; *out = [f, half][index() % 2](x);",
        "*out = first(&TABLE, x);",
        "let pair: (&dyn Step, &dyn Step) = (&Add(1), &Heap); *out = Twice(pair.0).run(x);",
        "let step: &dyn Step = &Add(1); if !is_device() { step.name(); } *out = step.run(x);",
    ] {
        accepted(source(ITEMS, body));
    }
}

#[test]
fn a_target_that_a_call_may_take_is_checked() {
    let body = "*out = [&Add(1) as &dyn Step, &Heap][index() % 2].run(x);";
    let frames = refused(source(ITEMS, body), "heap").frames;
    let functions = Vec::from_iter(frames.iter().map(|frame| &frame.function));
    assert_eq!(functions, ["k", "Heap::run", "heap"]);

    let choose = |condition| {
        format!(
            "let step: &dyn Step = if {condition} {{ &Waits }} else {{ &Add(1) }}; *out = step.run(x);"
        )
    };
    assert!(
        accepted(source(ITEMS, &choose("x > 3")))
            .properties
            .uses_barrier
    );
    refused(source(ITEMS, &choose("thread_idx().x < 3")), "only some");

    let body = "let items: &dyn Iterator<Item = u64> = &(0..x).step_by(2); *out = size_of_val(items) as u64;";
    refused(source("", body), "may differ from rustc's");
    let body = "*out = (&(half as fn(u64) -> u64) as &dyn std::any::Any).is::<fn(&u8)>() as u64;";
    refused(source(ITEMS, body), "depends on lifetimes");
}

#[test]
fn a_choice_of_impl_that_rests_on_lifetimes_is_refused() {
    let call = |impls: &[&str]| {
        let impls = impls
            .iter()
            .zip(1..)
            .map(|(header, n)| format!("impl{header} {{ fn which(&self) -> u64 {{ {n} }} }}"));
        let items = "trait A { fn which(&self) -> u64; } trait B { fn which(&self) -> u64; }
            struct Holder<T>(T); fn ignore(_: &u8) {}";
        let body = "let f: fn(&u8) = ignore; *out = (&Holder(f)).which();";
        source(&(items.to_owned() + &String::from_iter(impls)), body)
    };
    accepted(call(&["<T> A for Holder<fn(&T)>"]));
    accepted(call(&["<T> A for Holder<T>", "<T> B for &T"]));
    for impls in [
        [" A for Holder<fn(&'static u8)>", "<T> B for &T"],
        ["<T> A for Holder<fn(T)>", "<T> B for &T"],
        [" Holder<fn(&'static u8)>", "<T> B for T"],
        [" A for Holder<fn(&'static u8)>", " A for Holder<fn(&u8)>"],
    ] {
        refused(call(&impls), "`Holder<fn(&u8)>` depends on lifetimes");
    }

    let items = "trait A { fn which(&self) -> u64 { 1 } } impl<T> A for dyn Fn(&T) -> u8 {}";
    let body = "let f: &dyn Fn(&u8) -> u8 = &|x| *x; *out = f.which();";
    accepted(source(items, body));
    let items = format!(
        "{items} trait B {{ fn which(&self) -> u64 {{ 2 }} }} impl<T: ?Sized> B for &T {{}}"
    );
    refused(source(&items, body), "`dyn Fn(&u8) -> u8` depends on");
}

#[test]
fn adapters_and_tables_leave_no_call_and_no_local_memory() {
    for body in [
        "*out = (&Twice(&Twice(&Twice(&Add(x)))) as &dyn Step).run(*out);",
        "*out = apply(&|y| apply(&|z| apply(&half, z) ^ x, y), *out);",
        "let step: &dyn Step = if x > 3 { &Twice(&Waits) } else { &Add(1) }; *out = step.run(x);",
        "static ALL: [fn(u64) -> u64; 3] = [half, u64::swap_bytes, |x| !x]; *out = ALL[index() % 3](x);",
    ] {
        let ptx = forced(body)
            .unwrap_or_else(|errors| panic!("{body}: {errors:#?}"))
            .ptx
            .text;
        assert!(
            !ptx.contains(".func") && !ptx.contains(".local"),
            "{body}: {ptx}"
        );
    }
}

#[test]
fn real_recursion_is_still_recursion() {
    let body = "static DOWN: [fn(u64) -> u64; 2] = [half, |x| DOWN[x as usize % 2](x / 2) + 1]; *out = DOWN[1](x);";
    let errors = forced(body).unwrap_err();
    assert!(errors[0].message.contains("is recursive"), "{errors:#?}");
}

#[test]
fn the_host_cannot_pass_an_address_of_code() {
    for (param, kind, text) in [
        ("fn()", ParamKind::Value, "must be plain data"),
        ("(u8, Option<fn()>)", ParamKind::Value, "it holds a `fn()`"),
        (
            "&[[unsafe fn(u8) -> u8; 2]]",
            ParamKind::Slice,
            "it holds a `unsafe fn(u8) -> u8`",
        ),
        (
            "*const *const dyn Send",
            ParamKind::ConstPointer,
            "`*const dyn Send` is not",
        ),
    ] {
        let job = Job {
            param_kinds: vec![kind],
            ..job("k")
        };
        let source = MemorySource::new(format!("fn k(_: {param}) {{}}"));
        let errors = Compiler::new(Arc::new(source)).compile(job).unwrap_err();
        assert!(errors[0].message.contains(text), "{errors:#?}");
    }
}
