//! What an explicit-SIMD kernel cannot have, and what the compiler says of its speed.

use kernel_core::{Diagnostic, Inlining, Job};

use crate::compiler::{compiler, job};

const SUM: &str = "fn sum(n: u32) -> u32 { (Simd::<u32, 8>::iota() * n).reduce_sum() }";

#[track_caller]
fn refusal(items: &str, job: Job) -> Diagnostic {
    let mut errors = compiler(items)
        .compile(job)
        .expect_err("it must not compile");
    assert_eq!(errors.len(), 1, "{errors:#?}");
    errors.remove(0)
}

#[test]
fn warp_operations_are_refused_with_their_call_chain_in_every_mode() {
    for (work, inlining) in [
        ("warp::sum(n)", Inlining::CostModel),
        ("warp::lane() as u32", Inlining::Always),
        ("{ sync_warp(); n }", Inlining::Force),
        ("block::reduce(n, u32::max)", Inlining::CostModel),
    ] {
        let items = format!(
            "{SUM}\n#[inline(never)] fn inner(n: u32) -> u32 {{ {work} }}\n\
             fn k(out: &mut u32) {{ *out = sum([*out].map(|n| inner(n))[0]); }}"
        );
        let mut job = job("k");
        job.config.inlining = inlining;
        let error = refusal(&items, job);
        let start = "an explicit-SIMD kernel cannot use warp operations";
        assert!(
            error.message.starts_with(start) && error.message.contains(".rs:1:"),
            "{error}"
        );
        let chain: Vec<_> = error.frames.iter().map(|frame| &frame.function).collect();
        assert_eq!(chain, ["k", "k::{closure}", "inner"]);
    }
}

#[test]
fn a_warp_operation_in_a_folded_branch_is_forgiven() {
    let items = format!(
        "{SUM} fn k(out: &mut u32) {{ *out = if arch() == 0 {{ sum(*out) }} else {{ warp::sum(*out) }}; }}"
    );
    let compiled = compiler(&items).compile(job("k")).unwrap();
    assert!(compiled.properties.explicit_simd && compiled.ptx.spread.is_none());
}

#[test]
fn lengths_and_blocks_past_the_limits_are_refused() {
    for len in [0, 1025] {
        let items = format!(
            "fn k(out: &mut u32) {{ *out = Simd::<u32, {len}>::splat(*out).len() as u32; }}"
        );
        let error = refusal(&items, job("k"));
        assert!(error.message.contains("from 1 to 1024 elements"), "{error}");
    }
    let mut job = job("k");
    job.config.block = Some(vec!["11".to_owned(), "3".to_owned()]);
    let error = refusal(
        &format!("{SUM} fn k(out: &mut u32) {{ sync_threads(); *out = sum(*out); }}"),
        job,
    );
    assert!(
        error
            .message
            .starts_with("a block has 33 threads, and the limit is 32"),
        "{error}"
    );
}

#[test]
fn slow_code_gets_a_remark() {
    let items = "fn k(out: &mut u32) {
        let v = Simd::<u32, 32>::iota().map(|n| 100 / (n + *out));
        let mut v = v.map(|n| { *out ^= n; *out });
        v.as_mut_array().sort(); *out = v[3]; }";
    let remarks = compiler(items).compile(job("k")).unwrap().remarks;
    let remarks = remarks.iter().filter(|remark| remark.pass == "simd");
    let found: Vec<_> = remarks
        .map(|remark| {
            (
                remark.position.as_ref().unwrap().line,
                &remark.message[..16],
            )
        })
        .collect();
    assert_eq!(found, [(3, "a GPU keeps this"), (3, "a GPU takes thes")]);
}
