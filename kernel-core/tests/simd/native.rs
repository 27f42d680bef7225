//! On the CPU a vector is in vector registers.
#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

use crate::compiler::{compiler, job, stage};

#[test]
fn avx2_does_eight_floats_at_a_time() {
    let compiler = compiler(
        "fn k<const N: usize>(out: &mut Simd<f32, N>) {
            let mut v = *out;
            while v.simd_gt(Simd::splat(9.0)).any() { v = (v * 3.0).sqrt(); }
            *out = v / v.reduce_max();
        }",
    );
    for len in [8, 32, 64] {
        let mut job = job("k");
        job.generic_args = vec![len.to_string()];
        job.config.host_triple = "x86_64-unknown-linux-gnu".to_owned();
        let assembly = stage(&compiler, job, "native.s");
        let from_its_start = assembly.split_once("threads_avx2:").unwrap().1;
        let assembly = from_its_start.split_once(".size").unwrap().0;
        let count = |op| {
            let is_wide = |line: &&str| line.trim().starts_with(op) && line.contains("%ymm");
            assembly.lines().filter(is_wide).count()
        };
        assert_eq!(
            ["vmulps", "vsqrtps", "vdivps"].map(count),
            [len / 8; 3],
            "{assembly}"
        );
        assert!(!assembly.contains("sqrtss"), "{assembly}");
    }
}
