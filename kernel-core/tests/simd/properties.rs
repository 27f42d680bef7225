//! Properties follow calls, also into other crates.

use std::sync::Arc;

use kernel_core::{Compiler, Dependency, Inlining, MemorySource};

use crate::compiler::{compiler, job, stage};

// `explicit_simd`, `uses_warp`, `uses_barrier`, `shared_bytes` and `may_panic`.
const SIMD: (bool, bool, bool, usize, bool) = (true, false, false, 0, false);
const SCALAR: (bool, bool, bool, usize, bool) = (false, false, false, 0, false);

#[test]
fn only_the_calls_of_a_simd_kernel_are_convergent() {
    let compiler = compiler(
        "#[inline(never)] fn twice(n: u32) -> u32 { n.wrapping_mul(n) }
         #[inline(never)] fn total(n: u32) -> u32 { Simd::<u32, 32>::splat(n).reduce_sum() }
         fn scalar(out: &mut u32) { *out = twice(*out) }
         fn simd(out: &mut u32) { *out = total(*out) }",
    );
    let is_convergent = |kernel, helper| {
        let llvm = stage(&compiler, job(kernel), "opt.ll");
        let defines = |line: &str| line.starts_with("define") && line.contains(helper);
        // A comment on the line before lists its attributes.
        let mut pairs = llvm.lines().zip(llvm.lines().skip(1));
        pairs
            .find(|pair| defines(pair.1))
            .unwrap()
            .0
            .contains("convergent")
    };
    assert_eq!(
        [
            is_convergent("scalar", "twice"),
            is_convergent("simd", "total")
        ],
        [false, true]
    );
}

#[test]
fn properties_come_through_other_crates() {
    let library = |name: &str, text: &str| {
        let mut source = MemorySource::new(format!("use kernel_rt::prelude::*; {text}"));
        source.settings.identity = name.to_owned();
        source
    };
    let block = "shared::<u32, 8>()[1].set(n); sync_threads(); n";
    for (work, expected, arch) in [
        ("n", SCALAR, 75),
        ("Simd::<u32, 4>::splat(n).reduce_max()", SIMD, 75),
        ("warp::max(n)", (false, true, false, 0, false), 75),
        (block, (false, false, true, 32, false), 75),
        ("9 / n", (false, false, false, 0, true), 75),
        ("kernel_rt::tensor::commit_copies(); n", SCALAR, 80),
    ] {
        let deep = format!("#[inline(never)] pub fn work(n: u32) -> u32 {{ {work} }}");
        let mut middle = library(
            "middle",
            "pub fn worker() -> impl Fn(u32) -> u32 { |n| deep::work(n) }",
        );
        middle.dependencies.insert(
            "deep".to_owned(),
            Dependency::Library(Arc::new(library("deep", &deep))),
        );
        let mut main = library(
            "main",
            "fn k(out: &mut u32) { *out = middle::worker()(*out) }",
        );
        main.dependencies
            .insert("middle".to_owned(), Dependency::Library(Arc::new(middle)));
        let compiler = Compiler::new(Arc::new(main));
        for inlining in [Inlining::CostModel, Inlining::Force] {
            let mut job = job("k");
            job.config.inlining = inlining;
            let compiled = compiler.compile(job).unwrap();
            let all = compiled.properties;
            let found = (
                all.explicit_simd,
                all.uses_warp,
                all.uses_barrier,
                all.shared_bytes,
                all.may_panic,
            );
            assert_eq!((found, all.min_arch), (expected, arch), "{work}");
            assert!(compiled.ptx.text.contains(&format!(".target sm_{arch}")));
        }
    }
}
