//! What would be undefined on a GPU is the same panic on every device.

use kernel_rt::half::f16;
use kernel_rt::prelude::*;
use kernel_rt::tensor::{Accumulator, Layout::RowMajor, MatrixA, MatrixB};
use kernel_suite::{on_each_device, panic_of};

const LOAD_LINE: u32 = line!() + 12;
#[kernel(block = 32)]
fn misuse([skip, start, stride, out_start, lanes]: [usize; 5], out: &[Slot<f32>]) {
    let tile = shared::<f16, 268>();
    for i in (index()..tile.len()).step_by(32) {
        tile[i].set(f16::ONE);
    }
    sync_threads();
    if index() >= lanes {
        return;
    }
    let mut sums = Accumulator::default();
    let a = MatrixA::load(&tile[skip..], start, stride, RowMajor);
    sums.add_product(a, MatrixB::filled(f16::ONE));
    sums.store(out, out_start, 16, RowMajor);
}

#[test]
fn bounds_alignment_and_missing_lanes_are_panics() {
    let beyond = "index out of bounds: the len is";
    let cases = [
        (
            [0, 16, 16, 0, 32],
            &*format!("{beyond} 268 but 8 elements start at 264"),
        ),
        ([0, 0, usize::MAX - 7, 0, 32], beyond),
        ([0, 4, 0, 0, 32], " is not a multiple of 8"),
        ([0, 0, 12, 0, 32], " is not a multiple of 8"),
        (
            [4, 0, 16, 0, 32],
            "the slice does not start at a multiple of 16 bytes",
        ),
        (
            [0, 0, 16, 0, 31],
            "only part of a warp reached a matrix operation",
        ),
        ([0, 0, 16, 1, 32], " is not a multiple of 2"),
        (
            [0, 0, 16, 2, 32],
            &format!("{beyond} 257 but 2 elements start at 256"),
        ),
    ];
    on_each_device(|device| {
        let mut out = device.zeros(257)?;
        for (numbers, complaint) in cases {
            let panic = panic_of(device, misuse::launch(device, 32, numbers, &mut out)).to_string();
            let line = LOAD_LINE + if numbers[3] == 0 { 0 } else { 2 };
            assert!(panic.contains(complaint), "{panic}");
            assert!(panic.contains(&format!("{}:{line}:", file!())), "{panic}");
        }
        misuse::launch(device, 32, [0, 8, 16, 0, 32], &mut out)?;
        assert_eq!(out.to_vec()?[..256], [16.0; 256]);
        Ok(())
    });
}

#[kernel(block = 32)]
fn one_lane_leaves(factors: &[f16], out: &mut f32) {
    let (a, b) = (MatrixA::filled(factors[0]), MatrixB::filled(factors[0]));
    let mut sums = Accumulator::default();
    sums.add_product(a, b);
    sums.add_product(a, b);
    assert!(index() != 7, "lane 7 gives up");
    sums.add_product(a, b);
    *out = sums.elements()[0];
}

/// `sim` would report the third product if the other lanes went on to it.
#[test]
fn a_lane_that_panics_takes_its_warp_along() {
    let image = one_lane_leaves::image();
    assert_eq!(kernel_suite::count_opcodes(image, "activemask"), 2);
    on_each_device(|device| {
        let (factors, mut out) = (device.upload(&[f16::ONE])?, device.zeros(32)?);
        let launched = one_lane_leaves::launch(device, 32, &factors, &mut out);
        let panic = panic_of(device, launched).to_string();
        assert!(panic.ends_with("lane 7 gives up"), "{panic}");
        assert_eq!(out.to_vec()?, [0.0; 32]);
        Ok(())
    });
}

#[kernel(block = 32)]
fn some_lanes_multiply(lanes: usize, out: &mut f32) {
    let (mut sums, a) = (Accumulator::default(), MatrixA::filled(f16::ONE));
    if index() < lanes {
        sums.add_product(a, MatrixB::filled(f16::ONE));
    }
    sync_threads();
    *out = sums.elements()[0];
}

#[test]
fn a_product_under_a_condition_on_the_lane_is_a_panic() {
    on_each_device(|device| {
        let launched = some_lanes_multiply::launch(device, 32, 16, &mut device.zeros(32)?);
        let panic = panic_of(device, launched);
        assert!(panic.message.starts_with("only some"), "{panic}");
        Ok(())
    });
}
