//! What folding, inlining and validation guarantee, tested on Rust source.

use std::sync::Arc;

use crate::eval::{Argument, run_thread};
use crate::{
    Compiled, Compiler, Config, Diagnostic, Inlining, Job, KernelItem, MemorySource, ParamKind, ir,
};

const MODES: [Inlining; 3] = [Inlining::CostModel, Inlining::Always, Inlining::Force];

/// A crate whose kernels all take `(x: &[T], out: &mut U)`.
struct Crate(Compiler);

impl Crate {
    fn new(text: &str) -> Crate {
        let mut source = MemorySource::new(format!("use kernel_rt::prelude::*;\n{text}"));
        source.settings.overflow_checks = false;
        Crate(Compiler::new(Arc::new(source)))
    }

    fn try_compile(&self, name: &str, inlining: Inlining) -> Result<Compiled, Vec<Diagnostic>> {
        self.0.compile(Job {
            kernel: KernelItem {
                name: name.to_owned(),
                position: None,
                body: None,
            },
            generic_args: Vec::new(),
            param_kinds: vec![ParamKind::Slice, ParamKind::Element],
            config: Config {
                inlining,
                block: Some(vec!["64".to_owned()]),
                keep_stages: true,
                ..Config::default()
            },
        })
    }

    fn compile(&self, name: &str, inlining: Inlining) -> Compiled {
        self.try_compile(name, inlining)
            .unwrap_or_else(|errors| panic!("{name}: {}", errors[0]))
    }
}

fn optimised(compiled: &Compiled) -> &str {
    &compiled
        .stages
        .iter()
        .find(|stage| stage.0.ends_with("optimise.ir"))
        .unwrap()
        .1
}

/// The final IR, without the kernel's name.
fn code(compiled: &Compiled) -> &str {
    optimised(compiled).split_once("{\n").unwrap().1
}

fn ptx_instructions(compiled: &Compiled) -> String {
    compiled
        .ptx
        .text
        .lines()
        .filter(|line| line.ends_with(';'))
        .collect()
}

fn ptx_calls(compiled: &Compiled) -> usize {
    compiled
        .ptx
        .text
        .lines()
        .filter(|line| line.trim_start().starts_with("call"))
        .count()
}

/// What the first thread leaves in its `N` floats.
fn run<const N: usize>(compiled: &Compiled, x: &[[u8; 4]]) -> [f32; N] {
    let mut args = [
        Argument::Memory(x.concat()),
        Argument::Scalar(x.len() as u128),
        Argument::Memory(vec![0; 4 * N]),
        Argument::Scalar(1),
    ];
    run_thread(&ir::parse(optimised(compiled)).unwrap(), &mut args, &|_| {
        Some(0)
    })
    .unwrap();
    let Argument::Memory(out) = &args[2] else {
        unreachable!()
    };
    std::array::from_fn(|i| f32::from_le_bytes(out[4 * i..][..4].try_into().unwrap()))
}

#[test]
fn a_store_under_isbitstype_is_the_plain_store() {
    let source = Crate::new(
        "fn put<T: TypeInfo>(out: &mut T, v: T) { if isbitstype::<T>() { *out = v } else { drop(Box::new(v)) } }
         #[kernel] fn tested(x: &[u8], out: &mut usize) { put(out, x.len()) }
         #[kernel] fn plain(x: &[u8], out: &mut usize) { *out = x.len() }",
    );
    for mode in MODES {
        let (tested, plain) = (
            source.compile("tested", mode),
            source.compile("plain", mode),
        );
        assert_eq!(code(&tested), code(&plain));
        assert_eq!(
            ptx_instructions(&tested).replace("tested", "plain"),
            ptx_instructions(&plain)
        );
        assert!(
            tested
                .remarks
                .iter()
                .any(|remark| remark.message.contains("folds to true")),
            "{:?}",
            tested.remarks
        );
    }
}

#[test]
fn every_trait_folds_through_helpers_in_every_mode() {
    let source = Crate::new(
        r#"use std::any::TypeId;
        trait Width { const LANES: usize; }
        impl Width for f32 { const LANES: usize = 4; }
        const fn is_prime(n: usize) -> bool { let mut d = 2; while d < n { if n % d == 0 { return false } d += 1 } true }
        #[inline(never)] fn is<A: 'static, B: 'static>(_: &A) -> bool { TypeId::of::<A>() == TypeId::of::<B>() }
        fn host() { let _ = std::fs::read("data"); }
        #[kernel] fn traits(x: &[f32], out: &mut f32) {
            if !is_device() || !allocatedinline::<f32>() || isbitstype::<&f32>() { host() }
            if std::mem::needs_drop::<f32>() || !is::<f32, f32>(out) || is::<f32, u32>(out) { host() }
            if !is_prime(size_of::<[u8; 97]>()) || !align_of::<f64>().is_power_of_two() { host() }
            if f32::LANES != 4 || block_dim().x != 64 || (1..75).contains(&arch()) { host() }
            match size_of::<f32>().cmp(&4) { std::cmp::Ordering::Equal => *out = 1.0, _ => host() }
        }
        #[kernel] fn live(x: &[f32], out: &mut f32) { if x.is_empty() { host() } }"#,
    );
    for mode in MODES {
        assert!(!code(&source.compile("traits", mode)).contains("if "));
        let errors = source.try_compile("live", mode).unwrap_err();
        let chain: Vec<&str> = errors[0]
            .frames
            .iter()
            .map(|frame| &*frame.function)
            .collect();
        assert_eq!(chain, ["live", "host"]);
    }
}

#[test]
fn a_huge_helper_called_twice_stays_a_call_only_by_default() {
    let statements: String = (0..3200)
        .map(|k| format!("v = v * 0.5 + {k}.0;\n"))
        .collect();
    let source = Crate::new(&format!(
        "fn huge(mut v: f32) -> f32 {{ {statements} v }}
         #[kernel] fn twice(x: &[f32], out: &mut f32) {{ *out = huge(x[0]) + huge(*out) }}"
    ));
    let huge = |v: f32| (0..3200).fold(v, |v, k| v * 0.5 + k as f32);
    for (mode, calls) in [(Inlining::CostModel, 2), (Inlining::Always, 0)] {
        let compiled = source.compile("twice", mode);
        assert_eq!(ptx_calls(&compiled), calls);
        assert_eq!(
            run(&compiled, &[3f32.to_le_bytes()]),
            [huge(3.0) + huge(0.0)]
        );
    }
}

#[test]
fn a_helper_nested_1600_deep_vanishes_only_under_the_flag() {
    let nested = (0..1600).fold("x".to_owned(), |inner, _| {
        format!("sink({inner}) + sink(x)")
    });
    let source = Crate::new(&format!(
        "fn sink(x: f32) -> f32 {{ x }}
         fn expensive(x: f32) -> f32 {{ {nested} }}
         #[kernel] fn with_flag(x: &[f32], out: &mut f32) {{ *out = expensive(x[0]) }}
         #[kernel] fn without(x: &[f32], out: &mut f32) {{ *out = expensive(x[0]) }}"
    ));
    for (name, mode, calls) in [
        ("with_flag", Inlining::Always, 0),
        ("without", Inlining::CostModel, 1),
    ] {
        let compiled = source.compile(name, mode);
        assert_eq!(ptx_calls(&compiled), calls);
        assert_eq!(run(&compiled, &[3f32.to_le_bytes()]), [1601.0 * 3.0]);
    }
}

#[test]
fn a_converting_broadcast_agrees_in_every_mode() {
    let source = Crate::new(
        "trait ToFloat: Copy { fn to_float(self) -> f32; }
         impl ToFloat for i32 { #[inline(never)] fn to_float(self) -> f32 { self as f32 } }
         impl ToFloat for f32 { #[inline(never)] fn to_float(self) -> f32 { self } }
         fn broadcast<A, B, C>(a: (A, A), b: (B, B), f: impl Fn(A, B) -> C) -> (C, C) { (f(a.0, b.0), f(a.1, b.1)) }
         fn scale<I: ToFloat>(i: &[I], out: &mut [f32; 2]) {
             (out[0], out[1]) = broadcast((i[0], i[1]), (0.5, 0.25), |i, d: f32| i.to_float() * d);
         }
         #[kernel] fn integers(x: &[i32], out: &mut [f32; 2]) { scale(x, out) }
         #[kernel] fn floats(x: &[f32], out: &mut [f32; 2]) { scale(x, out) }",
    );
    for mode in MODES {
        for (name, x) in [
            ("integers", [3, -6].map(i32::to_le_bytes)),
            ("floats", [3.0, -6.0].map(f32::to_le_bytes)),
        ] {
            let compiled = source.compile(name, mode);
            assert_eq!(run(&compiled, &x), [1.5, -1.5]);
            assert_eq!(code(&compiled).contains("call "), mode != Inlining::Force);
        }
    }
}

#[test]
fn an_iterator_chain_gives_the_code_of_the_plain_loop() {
    let source = Crate::new(
        "#[kernel] fn chain(x: &[f32], out: &mut f32) {
             *out = x.iter().zip(x).enumerate().filter(|(i, _)| i % 3 == 0).map(|(_, (a, b))| a * b).fold(0.0, |s, v| s + v);
         }
         #[kernel] fn plain(x: &[f32], out: &mut f32) {
             let mut s = 0.0;
             for i in 0..x.len() { if i % 3 == 0 { s += x[i] * x[i] } }
             *out = s;
         }",
    );
    // The order of independent operations, and of a branch's arms, may differ.
    let operations = |name| {
        let compiled = source.compile(name, Inlining::CostModel);
        let lines = code(&compiled)
            .lines()
            .map(|line| line.split_once(" = ").map_or(line, |(_, op)| op));
        let mut words: Vec<String> = lines
            .filter_map(|line| line.split_whitespace().next())
            .map(str::to_owned)
            .collect();
        words.retain(|word| word != "}");
        words.sort();
        words
    };
    assert_eq!(operations("chain"), operations("plain"));
    assert!(!operations("plain").contains(&"panic".to_owned()));
}

#[test]
fn a_grid_stride_loop_has_one_test() {
    let source = Crate::new(
        "#[kernel] fn sum(x: &[f32], out: &mut f32) {
             *out = (index()..x.len()).step_by(thread_count()).map(|i| x[i]).sum();
         }",
    );
    let compiled = source.compile("sum", Inlining::CostModel);
    assert_eq!(
        code(&compiled).matches(": bool =").count(),
        1,
        "{}",
        code(&compiled)
    );
}

#[test]
fn a_repeated_load_leaves_its_loop_once_it_is_inlined() {
    let source = Crate::new(
        "#[inline(never)] fn spacing(grid: &[f32]) -> f32 { grid[1] }
         #[kernel] fn integrate(x: &[f32], out: &mut f32) {
             let mut height = 0.0;
             for _ in 0..index() { height += spacing(x) }
             *out = height;
         }",
    );
    let (kept, inlined) = (
        source.compile("integrate", Inlining::Always),
        source.compile("integrate", Inlining::Force),
    );
    assert!(code(&kept).split_once("loop ").unwrap().1.contains("call "));
    let (before, inside) = code(&inlined).split_once("loop ").unwrap();
    assert!(
        before.contains("load ") && !inside.contains("load ") && !inside.contains("panic "),
        "{before}{inside}"
    );
}

#[test]
fn only_barriers_that_running_threads_skip_are_errors() {
    let refused = [
        "if thread_idx().x < 16 { sync_threads() }",
        "for _ in 0..thread_idx().x { sync_threads() }",
        "for _ in (index()..x.len()).step_by(thread_count()) { sync_threads() }",
        "(0..warp::lane()).for_each(|_| sync_threads())",
        "match index() % 3 { 0 => *out = 1.0, _ => sync_threads() }",
        "if x.get(index()).is_some() { sync_threads() }",
    ];
    let accepted = [
        "if index() >= x.len() { return } sync_threads(); *out = 1.0",
        "let Some(v) = x.get(index()) else { return }; sync_threads(); *out = *v",
        "for i in 0..x.len() { if thread_idx().x == i { continue } *out += 1.0 } sync_threads()",
        "let mut n = 32; while n > 0 { if thread_idx().x < n { *out += x[n] } sync_threads(); n /= 2 }",
        "for i in 0..x.len() { sync_threads(); if thread_idx().x != i { continue } *out += 1.0 }",
        "for i in 0..x.len() { if thread_idx().x == i { return } sync_threads() }",
        "if block_idx().x == 0 { *out = x[index()]; sync_threads() }",
        "assert!(index() < x.len()); sync_threads()",
    ];
    check_refusals(&refused, &accepted);
}

#[test]
fn only_warp_operations_that_are_sure_to_part_a_warp_are_errors() {
    let refused = [
        "if warp::lane() < 8 { *out = warp::shuffle_xor(*out, 1) } sync_threads()",
        "if index() % 2 == 0 { *out = warp::sum(1.0) } else { *out = warp::sum(2.0) }",
        "if thread_idx().x == 0 { sync_warp() } *out = warp::max(*out)",
        "for _ in 0..warp::lane() { *out += warp::sum(*out) } sync_warp()",
        "for v in x { if warp::lane() > 3 { continue } *out += warp::sum(*v) } sync_threads()",
        "let f = |v| if index() & 4 == 0 { warp::any(v) } else { v }; f(true); sync_warp()",
    ];
    let accepted = [
        "*out = warp::sum(*out); if warp::lane() < 8 { *out = warp::shuffle_xor(*out, 1) }",
        "if warp::lane() >= 8 { return } *out = warp::sum(*out); sync_threads()",
        "for v in x { if warp::lane() < 8 { *out += warp::sum(*v) } }",
        "if thread_idx().x < 32 { *out = warp::sum(*out) } sync_threads()",
        "if thread_idx().x / 32 == 1 { *out = warp::sum(*out) } sync_threads()",
        "if index() < x.len() { *out = warp::sum(*out) } sync_threads()",
        "for i in (warp::lane()..x.len()).step_by(32) { *out += warp::sum(x[i]) } sync_warp()",
        "if warp::any(warp::lane() == 3) { *out = warp::sum(*out) } sync_threads()",
        "if warp::lane() == 0 { *out = x[0] } *out = warp::shuffle(*out, 0)",
    ];
    check_refusals(&refused, &accepted);
}

/// Each of the kernels `refused` has one error, which names the line of its condition.
fn check_refusals(refused: &[&str], accepted: &[&str]) {
    let kernels = refused.iter().chain(accepted).enumerate();
    let text: String = kernels
        .map(|(k, body)| format!("#[kernel] fn k{k}(x: &[f32], out: &mut f32) {{ {body} }}\n"))
        .collect();
    let source = Crate::new(&text);
    for (k, body) in refused.iter().chain(accepted).enumerate() {
        let errors = source
            .try_compile(&format!("k{k}"), Inlining::CostModel)
            .err()
            .unwrap_or_default();
        let expected = format!("the condition at main.rs:{}:", k + 2);
        assert_eq!(
            errors.len(),
            usize::from(k < refused.len()),
            "{body}: {errors:?}"
        );
        assert!(
            errors.iter().all(|error| error.message.contains(&expected)),
            "{body}: {errors:?}"
        );
    }
}

#[test]
fn a_remark_names_each_variable_in_local_memory_and_no_other() {
    let krate = Crate::new(
        "fn main(x: &[u32], out: &mut u32) {
            let (mut counts, mut last) = ([0; 8], [0; 4]);
            for &value in x {
                counts[value as usize % 8] += 1;
                last = [value, last[0], last[1], last[2]];
            }
            *out = counts[index() % 8] + last[3];
        }",
    );
    let remarks = krate.compile("main", Inlining::Always).remarks;
    let local = Vec::from_iter(remarks.iter().filter(|remark| remark.pass == "local"));
    let [remark] = local[..] else {
        panic!("{local:?}")
    };
    assert!(
        remark.message.starts_with("`counts` is in local memory"),
        "{remark:?}"
    );
    assert_eq!(remark.position.as_ref().unwrap().line, 3);
}
