//! The instructions that the samples' speed depends on. LLVM's versions differ in what they select,
//! and CI runs this on more than one.

use std::sync::Arc;

use crate::ParamKind::{Element, Slice, Slots, Value};
use crate::{Compiler, Config, Inlining, Job, KernelItem, MemorySource, ParamKind, Precision};

/// The best version of a sample's kernel, as a release build with `always_inline` and `fma` has it.
fn best_ptx(name: &str, block: &[&str], param_kinds: &[ParamKind]) -> String {
    let path = format!("../benches/kernels/{name}/kernel.rs");
    let mut source = MemorySource::new(std::fs::read_to_string(path).unwrap());
    source.settings.overflow_checks = false;
    let job = Job {
        kernel: KernelItem {
            name: name.to_owned(),
            position: None,
            body: None,
        },
        generic_args: Vec::new(),
        param_kinds: param_kinds.to_vec(),
        config: Config {
            inlining: Inlining::Always,
            precision: Precision::Fusable,
            block: (!block.is_empty()).then(|| block.iter().map(|&size| size.to_owned()).collect()),
            ..Config::default()
        },
    };
    let mut compiled = Compiler::new(Arc::new(source)).compile(job).unwrap();
    compiled.versions.swap_remove(0).ptx.text
}

/// Each count is of the instructions whose opcode starts so. None may call, or touch local memory.
#[track_caller]
fn assert_counts(ptx: &str, counts: &[(&str, usize)]) {
    let opcodes = (ptx.lines())
        .filter_map(|line| line.split_whitespace().find(|word| !word.starts_with('@')));
    let count = |prefix| {
        opcodes
            .clone()
            .filter(|opcode| opcode.starts_with(prefix))
            .count()
    };
    let want = [
        counts,
        &[("call", 0), ("ld.local", 0), ("st.local", 0), ("cvta", 0)],
    ]
    .concat();
    let got = Vec::from_iter(want.iter().map(|&(prefix, _)| (prefix, count(prefix))));
    assert_eq!(got, want, "\n{ptx}");
}

#[test]
fn a_stream_moves_four_elements_at_once() {
    let ptx = best_ptx("saxpy", &[], &[Value, Slice, Element]);
    assert_counts(
        &ptx,
        &[
            ("ld.global.nc.v4", 1),
            ("ld.global.v4", 1),
            ("st.global.v4", 1),
            ("mul.rn", 0),
        ],
    );
}

#[test]
fn a_reduction_shuffles_and_ends_in_a_native_atomic() {
    let ptx = best_ptx("reduce_sum", &["256"], &[Slice, Slots]);
    assert_counts(
        &ptx,
        &[
            ("shfl.sync", 10),
            ("barrier.sync", 1),
            ("atom.relaxed.gpu.global.add.f32", 1),
        ],
    );
}

#[test]
fn a_histogram_has_no_compare_and_swap() {
    let ptx = best_ptx("histogram", &["256"], &[Slice, Slots]);
    assert!(
        ptx.contains(".shared.add.u32")
            && ptx.contains(".global.add.u32")
            && !ptx.contains(".cas."),
        "{ptx}"
    );
    assert_counts(&ptx, &[("barrier.sync", 2)]);
}

#[test]
fn a_tiled_product_reads_shared_memory_in_vectors_and_fuses() {
    let ptx = best_ptx(
        "matmul_tiled",
        &["16", "16"],
        &[Value, Value, Value, Slice, Slice, Slots],
    );
    assert_counts(
        &ptx,
        &[
            ("ld.shared.v4", 32),
            ("ld.shared.b32", 0),
            ("fma.rn.f32", 256),
            ("mul.rn", 0),
        ],
    );
}
