//! Matrix instructions and asynchronous copies: on what nvcc emits, and their checks and counts.

use crate::support::{Random, Rig, arguments, fault, launch, line, module, run};
use cuda_tools::nvcc;
use kernel_sim::{Checks, Error, FaultKind, Shape};

/// The bits of an `f16` that is a whole number from -2 to 2.
fn half(number: i32) -> u16 {
    [0xc000, 0xbc00, 0, 0x3c00, 0x4000][(number + 2) as usize]
}

#[test]
#[ignore = "needs nvcc"]
fn the_cuda_matrix_product_matches_the_host() {
    let (m, n, k) = (133usize, 264, 168);
    let mut random = Random(1);
    let mut numbers = |count| Vec::from_iter((0..count).map(|_| random.below(5) as i32 - 2));
    let (a, b) = (numbers(m * k), numbers(k * n));
    let dot = |at: usize| (0..k).map(|i| a[at / n * k + i] * b[i * n + at % n]).sum();
    let want: Vec<f32> = (0..m * n).map(dot).map(|sum: i32| sum as f32).collect();
    for arch in ["-arch=sm_80", "-arch=sm_120"] {
        let ptx = nvcc(
            "../benches/kernels/tensor_matmul/baseline.cu",
            &["-O3", arch],
        );
        let mut rig = Rig::new(&ptx, "tensor_matmul").unwrap();
        let [a, b] = [&a, &b].map(|all| rig.upload(&Vec::from_iter(all.iter().map(|&x| half(x)))));
        let c = rig.upload(&vec![f32::NAN; m * n]);
        let mut shape = Shape::new([2, 2, 1], [256, 1, 1]);
        shape.shared_bytes = 96 << 10;
        rig.kernel.allow_dynamic_shared(shape.shared_bytes).unwrap();
        let counters = rig.launch(shape, arguments![m as i32, n as i32, k as i32, a, b, c]);
        assert_eq!(rig.read::<f32>(c, m * n), want);
        assert_eq!(counters.shared_bank_conflicts, 0);
    }
}

#[test]
#[ignore = "needs nvcc"]
fn the_copies_of_cudas_header_arrive() {
    let ptx = nvcc("tests/sim/pipeline.cu", &["-O3", "-arch=sm_80"]);
    assert_eq!(ptx.matches("shared.global").count(), 5);
    let mut rig = Rig::new(&ptx, "pipeline").unwrap();
    let bytes: Vec<u8> = (0..32 * 48).map(|i| (i % 255 + 1) as u8).collect();
    let (from, out) = (rig.upload(&bytes), rig.upload(&bytes));
    rig.launch(line(1, 32), arguments![from, out]);
    for (at, got) in rig.read::<u8>(out, bytes.len()).into_iter().enumerate() {
        let is_zero = matches!(at % 48, 21..40 | 43);
        assert_eq!(got, if is_zero { 0 } else { bytes[at] }, "byte {at}");
    }
}

/// Numbers the tile's 128 halves, and points `%r1` at its row `%t % 16`.
const NUMBERED: &str = "mad.lo.u32 %r1, %t, 0x20002, 0x10000; st.shared.u32 [%own], %r1;
    add.u32 %r1, %r1, 0x400040; st.shared.u32 [%own+128], %r1; bar.warp.sync -1;
    rem.u32 %r1, %t, 16; mad.lo.u32 %r1, %r1, 16, %tile;";

#[test]
fn ldmatrix_deals_out_rows_or_columns() {
    for (load, halves) in [
        ("x1.shared.b16 {%r2}", [50, 51]),
        ("x1.trans.shared.b16 {%r2}", [22, 30]),
        ("x2.shared::cta.b16 {%r3, %r2}", [114, 115]),
        ("x2.trans.shared.b16 {%r3, %r2}", [86, 94]),
    ] {
        let load = format!("ldmatrix.sync.aligned.m8n8.{load}, [%r1];");
        let words = run(1, 32, &format!("{NUMBERED} {load} st.u32 [%mine], %r2;"));
        assert_eq!(words[4 * 6 + 1], halves[0] | halves[1] << 16, "{load}");
    }
}

const LOAD: &str = "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r2}, [%r1];";
const PRODUCT: &str = "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32
    {%r2, %r3, %r4, %r5}, {%r6, %r6}, {%r6}, {%r2, %r3, %r4, %r5};";

#[test]
fn the_rows_of_one_matrix_can_conflict() {
    let conflicts = |rows: &str| {
        let ptx = module("", &format!("{NUMBERED} {rows} {LOAD}"));
        launch(&ptx, line(1, 32)).unwrap().1.shared_bank_conflicts
    };
    assert_eq!(conflicts(""), 0);
    assert_eq!(conflicts("mad.lo.u32 %r1, %t, 32, %tile;"), 1);
}

#[test]
fn lanes_may_arrive_apart_at_one_instruction() {
    let body = format!(
        "mov.u32 %r6, 0x40003c00; mov.u32 %r2, 0; setp.lt.u32 %p1, %t, 9; @%p1 bra LATE;
        BACK: {PRODUCT} st.u32 [%mine], %r2; ret; LATE: bra BACK;"
    );
    assert_eq!(run(1, 32, &body)[..32], [20f32.to_bits(); 32]);
}

#[test]
fn each_misuse_is_a_fault() {
    use FaultKind::*;
    let some = "setp.lt.u32 %p1, %t, 9;";
    let copy = "cp.async.ca.shared.global [%own], [%mine], 4;";
    let (commit, wait) = ("cp.async.commit_group;", "cp.async.wait_all;");
    let read = "ld.shared.u32 %r2, [%own];";
    for (kind, body) in [
        (PartialWarp, format!("{some} @%p1 exit; {PRODUCT}")),
        (
            PartialWarp,
            format!("{some} @%p1 {PRODUCT} @!%p1 {PRODUCT}"),
        ),
        (PartialWarp, format!("{some} @%p1 {LOAD} barrier.sync 0;")),
        (
            Misaligned,
            format!("{NUMBERED} add.u32 %r1, %r1, 8; {LOAD}"),
        ),
        (
            OutOfBounds,
            format!("{NUMBERED} add.u32 %r1, %r1, 144; {LOAD}"),
        ),
        (UnwrittenShared, format!("mov.u32 %r1, %tile; {LOAD}")),
        (
            Race,
            format!("{} {LOAD}", NUMBERED.replace("bar.warp.sync -1;", "")),
        ),
        (
            UnfinishedCopy,
            format!("{copy} {commit} bar.sync 0; {read}"),
        ),
        (
            UnfinishedCopy,
            format!("{copy} cp.async.wait_group 0; {read}"),
        ),
        (
            UnfinishedCopy,
            format!("{copy} {commit} cp.async.wait_group 1; {read}"),
        ),
        (UnfinishedCopy, format!("{copy} {copy}")),
        (UnfinishedCopy, format!("{copy} st.u32 [%mine], 1; {wait}")),
        (
            Race,
            format!("{copy} bar.sync 0; {wait} ld.shared.u32 %r2, [%tile];"),
        ),
        (
            Race,
            format!("{NUMBERED} ld.shared.u32 %r2, [%tile]; {copy}"),
        ),
        (
            Misaligned,
            "cp.async.ca.shared.global [%tile], [%out+4], 8, 4;".into(),
        ),
        (
            Misaligned,
            "cp.async.cg.shared.global [%tile+8], [%out], 16;".into(),
        ),
        (
            OutOfBounds,
            "cp.async.ca.shared.global [%own], [%out+4096], 4;".into(),
        ),
        (
            OutOfBounds,
            "cp.async.ca.shared.global [%own], [%out], 4, 5;".into(),
        ),
    ] {
        assert_eq!(fault(1, 32, &body).kind, kind, "{body}");
    }
    assert_eq!(fault(1, 31, PRODUCT).kind, PartialWarp);
}

#[test]
fn without_the_check_an_early_read_sees_the_old_bytes() {
    let body = "st.shared.u32 [%own], 7; setp.eq.u32 %p1, %t, 0; st.u32 [%mine], 9;
        cp.async.ca.shared.global [%own], [%mine], 4, %p1; ld.shared.u32 %r2, [%own];
        cp.async.wait_all; ld.shared.u32 %r3, [%own]; mad.lo.u32 %r2, %r2, 10, %r3; st.u32 [%mine], %r2;";
    let mut rig = Rig::new(&module("", body), "k").unwrap();
    rig.gpu.set_checks(Checks::Fatal);
    let out = rig.upload(&[0u32; 2]);
    rig.launch(line(1, 2), arguments![out]);
    assert_eq!(rig.read::<u32>(out, 2), [70, 79]);
}

#[test]
fn other_forms_are_refused_when_they_are_loaded() {
    for body in [
        PRODUCT.replace("f32.f16.f16.f32", "f16.f16.f16.f16"),
        PRODUCT.replace("row.col", "col.row"),
        PRODUCT.replace("m16n8k8", "m16n8k16"),
        LOAD.replace("shared", "global"),
        "cp.async.cg.shared.global [%own], [%mine], 8;".into(),
        "cp.async.bulk.commit_group;".into(),
    ] {
        let outcome = launch(&module("", &body), line(1, 32));
        assert!(matches!(outcome, Err(Error::InvalidPtx { .. })), "{body}");
    }
}

#[test]
fn an_instruction_that_is_too_new_for_the_target_is_refused() {
    let on_sm_75 = |body| launch(&module("", body).replace("sm_90", "sm_75"), line(1, 32));
    assert!(on_sm_75(PRODUCT).is_ok());
    for body in ["cp.async.commit_group;", "redux.sync.add.u32 %r1, %t, -1;"] {
        let refusal = on_sm_75(body).unwrap_err().to_string();
        assert!(refusal.ends_with("needs sm_80, and the target is sm_75"));
    }
}
