//! Limits, and programs that are large in one direction.

use crate::eval::{Argument, Trap, run_thread};
use crate::ir::{self, Kernel};
use crate::opt::{self, MAX_RECURSION_DEPTH, Settings};
use crate::{Diagnostic, Inlining, Report};

/// Runs the passes on a stack as large as the compiler gives them.
fn compile(text: &str, inlining: Inlining) -> Result<Kernel, Vec<Diagnostic>> {
    let mut kernel = ir::parse(text).unwrap();
    let settings = Settings {
        inlining,
        ..Settings::default()
    };
    let work = move || opt::run(&mut kernel, &settings, &mut Report::default()).map(|_| kernel);
    std::thread::Builder::new()
        .stack_size(64 << 20)
        .spawn(work)
        .unwrap()
        .join()
        .unwrap()
}

fn call(kernel: &Kernel, x: u64) -> Result<u64, Trap> {
    let mut args = [Argument::Memory(vec![0; 8]), Argument::Scalar(x.into())];
    run_thread(kernel, &mut args, &|_| None).map_err(|error| error.trap)?;
    let Argument::Memory(bytes) = &args[0] else {
        unreachable!()
    };
    Ok(u64::from_le_bytes(bytes[..].try_into().unwrap()))
}

/// A kernel that stores `e<depth>(x)`, where each level's body uses `@below`.
fn call_chain(depth: u32, level: &str) -> String {
    let mut text = format!(
        "fn @main(%out: ptr, %x: i64) {{ %y = call @e{depth}(%x) store %out, %y return }}
         fn @e0(%x: i64) -> (i64) {{ return(%x) }}\n"
    );
    for k in 1..=depth {
        let body = level.replace("@below", &format!("@e{}", k - 1));
        text += &format!("fn @e{k}(%x: i64) -> (i64) {{ {body} }}\n");
    }
    text
}

#[test]
fn a_deep_call_chain_is_inlined_without_copying_it_at_each_level() {
    for (level, expected) in [
        ("%a = call @below(%x) %b = add %a, %x return(%b)", 1601 * 3),
        (
            "%z = eq %x, 0 if %z { return(9) } %a = call @below(%x) %b = add %a, %x return(%b)",
            1601 * 3,
        ),
        ("%a = call @below(%x) %b = add %a, 1 return(%b)", 1603),
    ] {
        let kernel = compile(&call_chain(1600, level), Inlining::Always).unwrap();
        assert!(kernel.module.functions[kernel.entry].callees().is_empty());
        assert_eq!(call(&kernel, 3), Ok(expected));
        // Each copy of an instruction makes a site, so they count the work done.
        assert!(
            kernel.module.sites.len() < 1600 * 150,
            "{}",
            kernel.module.sites.len()
        );
    }
}

#[test]
fn too_much_inlining_is_an_error_that_names_the_chain() {
    let text = call_chain(
        60,
        "%a = call @below(%x) %b = mul %a, %a %c = call @below(%b) return(%c)",
    );
    let errors = compile(&text, Inlining::Always).unwrap_err();
    assert!(
        errors[0].message.starts_with("inlining would grow"),
        "{}",
        errors[0]
    );
    let chain: Vec<&str> = errors[0]
        .frames
        .iter()
        .map(|frame| &*frame.function)
        .collect();
    assert_eq!(chain[..2], ["e60", "e59"]);
    assert!(compile(&text, Inlining::CostModel).is_ok());
}

#[test]
fn recursion_panics_exactly_past_its_limit_even_across_two_cycles() {
    let text = "fn @main(%out: ptr, %n: i64) { %y = call @outer(%n) store %out, %y return }
        fn @outer(%n: i64) -> (i64) {
          %switch = le.u %n, 100
          if %switch { %y = call @between(%n) return(%y) }
          %m = sub %n, 1 %y = call @outer(%m) %z = add %y, 1 return(%z)
        }
        fn @between(%n: i64) -> (i64) inline never { %m = sub %n, 1 %y = call @inner(%m) %z = add %y, 1 return(%z) }
        fn @inner(%n: i64) -> (i64) {
          %last = eq %n, 1
          if %last { return(1) }
          %m = sub %n, 1 %y = call @inner(%m) %z = add %y, 1 return(%z)
        }";
    let limit = u64::from(MAX_RECURSION_DEPTH);
    for inlining in [Inlining::CostModel, Inlining::Always] {
        let kernel = compile(text, inlining).unwrap();
        assert_eq!(call(&kernel, limit), Ok(limit));
        assert!(
            matches!(call(&kernel, limit + 1), Err(Trap::Panic(message)) if message.contains("recursion"))
        );
    }
}
