//! `reduce` and the scans.

use bytemuck::{Pod, Zeroable};
use kernel_algorithms::{Combine, exclusive_scan, kernels, reduce, scan};
use kernel_rt::prelude::*;
use kernel_rt::{Error, instances};
use kernel_suite::{agreed, on_each_device};

/// A run of indices. Joining any two that are not neighbours in order panics.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Run {
    start: u32,
    end: u32,
}

#[derive(Clone, Copy)]
struct Join;

impl Combine<Run> for Join {
    fn combine(&self, earlier: Run, later: Run) -> Run {
        assert!(earlier.end == later.start && earlier.start < later.end);
        Run {
            end: later.end,
            ..earlier
        }
    }
}

instances!(kernels::reduce<Run, Join>, kernels::scan<Run, Join>);

fn check_runs(device: &Device, len: u32) -> Result<(), Error> {
    let runs = |start: fn(u32) -> u32, end: fn(u32) -> u32| {
        Vec::from_iter((1..=len).map(|at| Run {
            start: start(at),
            end: end(at),
        }))
    };
    let input = device.upload(&runs(|at| at, |at| at + 1))?;
    let mut output = device.zeros(len as usize)?;
    let totals = runs(|_| 1, |at| at + 1);
    assert_eq!(reduce(device, &input, Join)?, totals.last().copied());
    scan(device, &input, &mut output, Join)?;
    assert!(output.to_vec()? == totals, "the scan of {len}");
    exclusive_scan(device, &input, &mut output, Run { start: 0, end: 1 }, Join)?;
    assert!(
        output.to_vec()? == runs(|_| 0, |at| at),
        "the exclusive scan of {len}"
    );
    Ok(())
}

#[test]
fn every_length_is_combined_in_order_and_with_nothing_else() {
    on_each_device(|device| {
        // For this type a run has 7 elements, a warp's runs 224, and a tile 1,792.
        [
            0, 1, 2, 7, 8, 223, 224, 225, 1791, 1792, 1793, 3584, 3585, 9001,
        ]
        .into_iter()
        .try_for_each(|len| check_runs(device, len))
    });
}

#[test]
fn a_long_input_gives_each_block_several_tiles() -> Result<(), Error> {
    // The first has more totals than a tile holds, and the second more tiles than there are blocks.
    let device = Device::named("cpu")?;
    check_runs(&device, 1792 * 1800 + 5)?;
    check_runs(&device, 1792 * 2050 + 5)
}

#[test]
fn a_block_carries_its_total_from_tile_to_tile() {
    on_each_device(|device| {
        let host = Vec::from_iter((0..4000).map(|start| Run {
            start,
            end: start + 1,
        }));
        let (input, mut output) = (device.upload(&host)?, device.zeros(4000)?);
        let grid = Grid::new(1, 256).shared_bytes(1792 * 8);
        kernels::scan::launch(device, grid, Join, &input, 4000, None, &input, &mut output)?;
        assert!(
            output
                .to_vec()?
                .into_iter()
                .eq(host.iter().map(|run| Run { start: 0, ..*run }))
        );
        kernels::reduce::launch(device, grid, Join, &input, 4000, &mut output)?;
        assert_eq!(
            output.to_vec()?[0],
            Run {
                start: 0,
                end: 4000
            }
        );
        Ok(())
    });
}

fn sum(device: &Device, x: &Buffer<f32>) -> Result<Option<f32>, Error> {
    reduce!(device, x, |a: f32, b| a + b)
}

#[test]
fn float_sums_have_the_same_bits_on_every_device() {
    let random = &mut fastrand::Rng::with_seed(3);
    let host =
        Vec::from_iter((0..10_007).map(|_| (random.f32() - 0.3) * 10f32.powi(random.i32(-3..3))));
    let exact: f64 = host.iter().copied().map(f64::from).sum();
    agreed(|device| {
        let (x, mut y) = (device.upload(&host)?, device.zeros(host.len())?);
        scan!(device, &x, &mut y, |a: f32, b: f32| a + b)?;
        let mut all = y.to_vec()?;
        all.extend(sum(device, &x)?);
        for total in &all[host.len() - 1..] {
            assert!(
                (f64::from(*total) / exact - 1.0).abs() < 1e-6,
                "{total} is not {exact}"
            );
        }
        Ok(bytemuck::cast_vec::<_, u32>(all))
    });
}

#[test]
fn elements_may_be_narrow_or_wide() {
    fn product(a: [u64; 4], b: [u64; 4], modulus: u64) -> [u64; 4] {
        [0, 1, 2, 3].map(|at: usize| (a[at & 2] * b[at & 1] + a[at | 1] * b[at | 2]) % modulus)
    }
    let random = &mut fastrand::Rng::with_seed(4);
    let (bytes, modulus) = (Vec::from_iter((0..4001).map(|_| random.u8(..))), 1_000_003);
    let matrices = Vec::from_iter((0..700).map(|_| [(); 4].map(|()| random.u64(..modulus))));
    on_each_device(|device| {
        let (x, mut y) = (device.upload(&bytes)?, device.zeros(4000)?);
        exclusive_scan!(device, &x.slice(1..), &mut y, 7, |a: u8, b| a
            .wrapping_add(b))?;
        let before =
            |total: &mut u8, x: &u8| Some(std::mem::replace(total, total.wrapping_add(*x)));
        assert!(
            y.to_vec()?
                .into_iter()
                .eq(bytes[1..].iter().scan(7, before))
        );

        let x = device.upload(&matrices)?;
        assert_eq!(
            reduce!(device, &x, [modulus: u64] |a: [u64; 4], b| product(a, b, modulus))?,
            matrices
                .iter()
                .copied()
                .reduce(|a, b| product(a, b, modulus))
        );
        Ok(())
    });
}

#[derive(Clone, Copy)]
struct Add;

impl Combine<f32> for Add {
    fn combine(&self, earlier: f32, later: f32) -> f32 {
        earlier + later
    }
}

instances!(kernels::reduce<f32, Add>, kernels::scan<f32, Add>);

#[test]
fn each_sector_is_moved_once_a_pass_and_no_bank_conflicts() -> Result<(), Error> {
    const TILE: usize = 3840;
    let device = Device::named("sim")?;
    let (x, mut y) = (device.zeros::<f32>(TILE)?, device.zeros(TILE)?);
    let moved = || {
        let counters = device.counters().unwrap();
        println!("{counters:?}");
        [
            counters.global_load_sectors,
            counters.global_store_sectors,
            counters.shared_bank_conflicts,
        ]
    };
    reduce(&device, &x, Add)?;
    assert_eq!(moved(), [TILE as u64 / 8, 1, 0]);
    scan(&device, &x, &mut y, Add)?;
    assert_eq!(moved(), [TILE as u64 / 8, TILE as u64 / 8, 0]);
    Ok(())
}
