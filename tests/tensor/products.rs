//! Each way to load and store a matrix works, and products are the same on every device.

use std::array::from_fn;

use kernel_rt::half::{bf16, f16};
use kernel_rt::prelude::*;
use kernel_rt::tensor::{Accumulator, Half, Layout, MatrixA, MatrixB};
use kernel_suite::{count_opcodes, devices, on_each_device, panic_of};

const LAYOUTS: [Layout; 2] = [Layout::RowMajor, Layout::ColumnMajor];
/// A matrix starts here in its memory, and has lines this far apart.
const START: usize = 8;
const STRIDE: usize = 24;
const LEN: usize = START + 15 * STRIDE + 16;

fn at(layout: usize, row: usize, column: usize) -> usize {
    match LAYOUTS[layout] {
        Layout::RowMajor => START + row * STRIDE + column,
        Layout::ColumnMajor => START + column * STRIDE + row,
    }
}

fn random<T>(seed: u64, convert: fn(f32) -> T) -> [T; LEN] {
    let mut random = fastrand::Rng::with_seed(seed);
    from_fn(|_| convert((random.f32() - 0.5) * 2f32.powi(random.i32(-16..8))))
}

/// The sum in the order that `sim`, `cpu` and `reference` use, and how far a GPU's sum may be from it.
fn expected(start: f32, product: impl Fn(usize) -> f32) -> (f32, f32) {
    let size: f32 = (0..16).map(|k| product(k).abs()).sum();
    let sum = (0..16).fold(start, |sum, k| sum + product(k));
    (sum, (start.abs() + size) * 2f32.powi(-18))
}

#[track_caller]
fn assert_close(device: &Device, got: f32, (want, tolerance): (f32, f32)) {
    let limit = if device.name() == "cuda" {
        tolerance
    } else {
        0.0
    };
    assert!((got - want).abs() <= limit, "got {got}, want {want}");
}

/// Each warp reads the factors from another kind of memory. `fast_math` must change nothing.
#[kernel(block = (32, 4), fast_math, arch = "sm_80", instances(<f16>, <bf16>))]
fn product<T: Half>(layouts: [usize; 3], a: &[T], b: &[T], both: &[Slot<T>], c: &[Slot<f32>]) {
    let tile = shared::<T, { 2 * LEN }>();
    for i in (index()..2 * LEN).step_by(128) {
        tile[i].set(both[i].get());
    }
    sync_threads();
    let (warp, [left, right, out]) = (thread_idx().y, layouts.map(|number| LAYOUTS[number]));
    let (a, b) = match warp {
        0 => (
            MatrixA::load(a, START, STRIDE, left),
            MatrixB::load(b, START, STRIDE, right),
        ),
        1 => (
            MatrixA::from_fn(|row, column| a[at(layouts[0], row, column)]),
            MatrixB::from_fn(|row, column| b[at(layouts[1], row, column)]),
        ),
        _ => {
            let slots = if warp == 2 { tile } else { both };
            (
                MatrixA::load(slots, START, STRIDE, left),
                MatrixB::load(slots, LEN + START, STRIDE, right),
            )
        }
    };
    let mut sums = Accumulator::load(c, warp * LEN + START, STRIDE, out);
    sums.add_product(a, b);
    sums.store(c, warp * LEN + START, STRIDE, out);
}

fn check_products<T: Half + Into<f32>>(convert: fn(f32) -> T)
where
    product: Instance<(T,)>,
{
    let (a, b, c) = (random(1, convert), random(2, convert), random(3, |x| x));
    on_each_device(|device| {
        for layouts @ [left, right, out] in [[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]] {
            let (on_a, on_b) = (device.upload(&a)?, device.upload(&b)?);
            let mut both = device.upload(&[a, b].concat())?;
            let mut sums = device.upload(&c.repeat(4))?;
            product::launch::<T>(device, [32, 4], layouts, &on_a, &on_b, &mut both, &mut sums)?;
            for got in sums.to_vec()?.chunks(LEN) {
                for (row, column) in (0..256).map(|i| (i / 16, i % 16)) {
                    let term = |k| a[at(left, row, k)].into() * b[at(right, k, column)].into();
                    let place = at(out, row, column);
                    assert_close(device, got[place], expected(c[place], term));
                }
                assert_eq!(got[START + 16..][..8], c[START + 16..][..8]);
            }
        }
        Ok(())
    });
}

#[test]
fn f16_from_any_memory_in_any_layout() {
    check_products(f16::from_f32);
}

#[test]
fn bf16_from_any_memory_in_any_layout() {
    check_products(bf16::from_f32);
}

/// Two layers of a network: `relu(a b + column) b`, rounded to `f16` after each.
#[kernel(block = 32, arch = ["sm_75", "sm_80"])]
fn layers(a: &[f16], b: &[f16], out: &[Slot<f16>], row_sums: &[Slot<f32>]) {
    let b = MatrixB::load(b, 0, 16, Layout::RowMajor);
    let mut sums = Accumulator::from_fn(|_, column| column as f32);
    sums.add_product(MatrixA::load(a, 0, 16, Layout::RowMajor), b);
    let hidden = sums.map(|_, _, sum| sum.max(0.0)).to_factor();
    let mut sums = Accumulator::filled(0.0);
    sums.add_product(hidden, b);
    sums.store(out, 0, 16, Layout::RowMajor);
    sums.for_each(|row, _, sum| _ = row_sums[row].fetch_add(sum));
}

#[test]
fn sums_feed_another_product_on_old_and_new_gpus() -> Result<(), kernel_rt::Error> {
    // Small whole numbers, so that every device is exact.
    let a: [i32; 256] = from_fn(|i| (i * i % 7) as i32 - 3);
    let b: [i32; 256] = from_fn(|i| (i * 11 % 5) as i32 - 2);
    let times_b = |a: [i32; 256]| -> [i32; 256] {
        from_fn(|i| {
            (0..16)
                .map(|k| a[i / 16 * 16 + k] * b[k * 16 + i % 16])
                .sum()
        })
    };
    let first = times_b(a);
    let want = times_b(from_fn(|i| (first[i] + i as i32 % 16).max(0)));
    let halves = |numbers: [i32; 256]| numbers.map(|n| f16::from_f32(n as f32));
    let want_sums = want.chunks(16).map(|row| row.iter().sum::<i32>() as f32);
    let want_sums: Vec<_> = want_sums.collect();

    for device in devices().into_iter().chain([Device::named("sim:sm_75")?]) {
        let (a, b) = (device.upload(&halves(a))?, device.upload(&halves(b))?);
        let (mut out, mut sums) = (device.zeros(256)?, device.zeros(16)?);
        layers::launch(&device, 32, &a, &b, &mut out, &mut sums)?;
        assert_eq!(out.to_vec()?, halves(want), "on {}", device.name());
        assert_eq!(sums.to_vec()?, want_sums, "on {}", device.name());
        if let Some(version) = device.last_launch() {
            assert_eq!(version.ptx().contains("m16n8k16"), version.arch() >= 80);
        }
    }
    assert_eq!(
        count_opcodes(layers::image(), "mma.sync.aligned.m16n8k8"),
        8
    );
    Ok(())
}

#[kernel(block = 32)]
fn positions(memory: &[f16], seen: &mut [[u32; 8]; 2]) {
    let a = MatrixA::load(memory, 0, 16, Layout::RowMajor).elements();
    let b = MatrixB::load(memory, 0, 16, Layout::RowMajor).elements();
    for at in 0..8 {
        let flat = |(row, column)| 16 * row + column;
        assert_eq!(a[at].to_f32() as usize, flat(MatrixA::<f16>::position(at)));
        assert_eq!(b[at].to_f32() as usize, flat(MatrixB::<f16>::position(at)));
        assert_eq!(Accumulator::position(at), MatrixA::<f16>::position(at));
    }
    *seen = [a, b].map(|own| own.map(|element| element.to_f32() as u32));
}

/// The expected numbers are what the machine code of nvcc's `wmma::load_matrix_sync` reads.
#[test]
fn lanes_hold_what_cuda_gives_them() {
    on_each_device(|device| {
        let memory = device.upload(&from_fn::<_, 256, _>(|i| f16::from_f32(i as f32)))?;
        let mut seen = device.zeros(32)?;
        positions::launch(device, 32, &memory, &mut seen)?;
        let [a, b] = seen.to_vec()?[4 * 5 + 3];
        assert_eq!(a, [86, 87, 214, 215, 94, 95, 222, 223]);
        assert_eq!(b, [101, 117, 229, 245, 109, 125, 237, 253]);
        Ok(())
    });
}

#[kernel(block = 32)]
fn tiled(n: usize, a: &[f16], c: &[Slot<f32>]) {
    let (top, left) = (16 * block_idx().y, 16 * block_idx().x);
    let mut sums = Accumulator::default();
    for k in (0..n / 16).map(|step| 16 * step) {
        let b = MatrixB::load(a, k * n + left, n, Layout::RowMajor);
        sums.add_product(MatrixA::load(a, top * n + k, n, Layout::RowMajor), b);
    }
    sums.store(c, top * n + left, n, Layout::RowMajor);
}

#[test]
fn a_guard_replaces_the_bounds_checks_of_strided_matrices() {
    on_each_device(|device| {
        let (ones, mut c) = (device.upload(&[f16::ONE; 48 * 48])?, device.zeros(48 * 48)?);
        let grid = Grid::new([3, 3], 32);
        tiled::launch(device, grid, 48, &ones, &mut c)?;
        assert_eq!(c.to_vec()?, [48.0; 48 * 48]);
        assert!(device.last_launch().is_none_or(|ran| ran.is_guarded()));

        let launched = tiled::launch(device, grid, 48, &ones.slice(..48 * 48 - 1), &mut c);
        let panic = panic_of(device, launched).message;
        assert!(panic.ends_with("8 elements start at 2296"), "{panic}");
        Ok(())
    });
}
