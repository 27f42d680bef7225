//! A panic has the same message, place and thread on every device, and leaves the same memory.

use kernel_rt::Error;
use kernel_rt::prelude::*;
use kernel_suite::agreed;

#[inline(never)]
fn fail(which: u32, zero: usize, x: &[u32], out: &[Slot<u32>]) {
    let (mut v, indices) = (
        Simd::<u32, 40>::iota(),
        Simd::<usize, 40>::iota() * 3 + zero,
    );
    out[0].set(1);
    match which {
        0 => v = Simd::load(x, 61 + zero),
        1 => v.store(out, usize::MAX - zero),
        2 => v = Simd::gather(x, indices),
        3 => v.scatter(out, indices),
        4 => v = 7 / (v ^ (35 + zero as u32)),
        5 => v %= zero as u32,
        6 => v[40 + zero] = 1,
        7 => v = v.permute(indices),
        8 => v = v.map(|n| x[if n == 37 { 500 } else { n as usize * 4 }]),
        _ => assert!(
            v.simd_lt(Simd::splat(39)).all(),
            "{} is large",
            v.reduce_max()
        ),
    }
    v.store(out, 1);
}

#[kernel]
fn fail_in_one_thread(which: u32, zero: usize, x: &[u32], out: &[Slot<u32>]) {
    if index() == thread_count() - 2 {
        fail(which, zero, x, out);
    }
}

#[kernel(block = (2, 3))]
fn fail_in_a_block() {
    sync_threads();
    assert_ne!(Simd::<usize, 2>::splat(index()).reduce_sum(), 42);
}

/// Without the backtrace, which `reference` lacks.
fn message(device: &Device, launched: Result<(), Error>) -> String {
    kernel_suite::panic_of(device, launched)
        .to_string()
        .lines()
        .take(2)
        .collect()
}

#[test]
fn each_panic_is_the_hosts() {
    let expected = [
        "a vector of 40 elements at offset 61 does not fit a slice of length 100",
        "at offset 18446744073709551615",
        "the len is 100 but the index is 102",
        "the len is 50 but the index is 51",
        "attempt to divide by zero",
        "with a divisor of zero",
        "the len is 40 but the index is 40",
        "the len is 40 but the index is 42",
        "the len is 100 but the index is 100",
        "39 is large",
    ];
    for (which, expected) in (0..).zip(expected) {
        let got = agreed(|device| {
            let (x, mut out) = (device.zeros(100)?, device.zeros(50)?);
            let launched = fail_in_one_thread::launch(device, [3, 4, 2], which, 0, &x, &mut out);
            Ok(vec![(message(device, launched), out.to_vec()?)])
        });
        let (message, out) = &got[0];
        assert!(
            message.starts_with("thread (1, 3, 1)") && message.contains(file!()),
            "{message}"
        );
        assert!(message.contains(expected), "{message}");
        assert_eq!(out.iter().sum::<u32>(), 1);
    }
}

#[test]
fn a_cooperating_kernel_names_its_own_thread() {
    let got = agreed(|device| {
        Ok(vec![message(
            device,
            fail_in_a_block::launch(device, [4, 6]),
        )])
    });
    assert!(got[0].starts_with("thread (1, 5, 0)"), "{got:?}");
}
