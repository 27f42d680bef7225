//! Warps have 32 lanes on every device.

use kernel_rt::prelude::*;
use kernel_suite::on_each_device;

#[kernel]
fn shuffles(operand: usize, out: &mut [u32; 5]) {
    let Dim3 { x, y, .. } = thread_idx();
    let me = (y * block_dim().x + x) as u32;
    *out = [
        warp::lane() as u32,
        warp::shuffle(me, operand),
        warp::shuffle_up(me, operand),
        warp::shuffle_down(me, operand),
        warp::shuffle_xor(me, operand),
    ];
}

#[test]
fn a_source_outside_the_warp_gives_the_own_value() {
    on_each_device(|device| {
        let mut out = device.zeros(96)?;
        for operand in [0, 1, 5, 31, 32, 33, 1 << 32, usize::MAX] {
            shuffles::launch(device, Grid::new(1, [12, 8]), operand, &mut out)?;
            let want = (0..96).map(|me: usize| {
                let lane = me % 32;
                let from = |source: Option<usize>| {
                    (me - lane + source.filter(|&s| s < 32).unwrap_or(lane)) as u32
                };
                [
                    lane as u32,
                    from(Some(operand)),
                    from(lane.checked_sub(operand)),
                    from(lane.checked_add(operand)),
                    from(Some(lane ^ operand)),
                ]
            });
            assert_eq!(out.to_vec()?, Vec::from_iter(want), "operand {operand}");
        }
        Ok(())
    });
}

#[kernel(block = 32)]
fn shuffle_any_size(bytes: &mut [u8; 7], wide: &mut u128) {
    *bytes = warp::shuffle_xor([index() as u8; 7], 1);
    *wide = warp::shuffle_xor((index() as u128) << 100 | 3, 2);
}

#[test]
fn shuffles_move_any_plain_data() {
    on_each_device(|device| {
        let (mut bytes, mut wide) = (device.zeros(32)?, device.zeros(32)?);
        shuffle_any_size::launch(device, 32, &mut bytes, &mut wide)?;
        assert_eq!(bytes.to_vec()?, Vec::from_iter((0..32).map(|i| [i ^ 1; 7])));
        assert_eq!(
            wide.to_vec()?,
            Vec::from_iter((0..32).map(|i| (i ^ 2) << 100 | 3))
        );
        Ok(())
    });
}

#[kernel(block = 64)]
fn votes(out: &mut [u32; 3]) {
    *out = [
        warp::ballot(index() < 4 || index() == 63),
        warp::any(index() == 40).into(),
        warp::all(index() != 40).into(),
    ];
}

#[test]
fn votes_stay_within_a_warp() {
    on_each_device(|device| {
        let mut out = device.zeros(64)?;
        votes::launch(device, 64, &mut out)?;
        assert_eq!(
            out.to_vec()?,
            [[[0xf, 0, 1]; 32], [[1 << 31, 1, 0]; 32]].concat()
        );
        Ok(())
    });
}

#[kernel(block = 32)]
fn reductions(x: &[f32], floats: &mut [f32; 3], wrapped: &mut u8) {
    let value = x[index()];
    let with_nans = if index().is_multiple_of(3) {
        f32::NAN
    } else {
        value
    };
    *floats = [warp::sum(value), warp::min(with_nans), warp::max(with_nans)];
    *wrapped = warp::sum(index() as u8);
}

#[test]
fn reductions_fold_halves_wrap_and_skip_nans() {
    let x: [f32; 32] = std::array::from_fn(|i| 1.7f32.powi(i as i32 - 3) * [1.0, -1.1][i % 2]);
    let mut halves = x;
    for half in [16, 8, 4, 2, 1] {
        (0..half).for_each(|i| halves[i] += halves[i + half]);
    }
    on_each_device(|device| {
        let (mut floats, mut wrapped) = (device.zeros(32)?, device.zeros(32)?);
        reductions::launch(device, 32, &device.upload(&x)?, &mut floats, &mut wrapped)?;
        assert_eq!(floats.to_vec()?, [[halves[0], x[31], x[28]]; 32]);
        assert_eq!(wrapped.to_vec()?, [(496 % 256) as u8; 32]);
        Ok(())
    });
}

#[kernel(block = 64)]
fn rotate(out: &mut u32) {
    let (tile, me) = (shared::<u32, 64>(), thread_idx().x);
    tile[me].set(me as u32);
    sync_warp();
    *out = tile[me ^ 31].get();
}

#[test]
fn sync_warp_publishes_within_a_warp() {
    on_each_device(|device| {
        let mut out = device.zeros(64)?;
        rotate::launch(device, 64, &mut out)?;
        assert_eq!(out.to_vec()?, Vec::from_iter((0..64).map(|i| i ^ 31)));
        Ok(())
    });
}

#[kernel(block = 32)]
fn signs(nan: f32, out: &mut [u32; 3]) {
    let sign = if index().is_multiple_of(2) { 1.0 } else { -1.0 };
    let (zero, nan) = (0f32.copysign(sign), nan.copysign(sign));
    *out = [warp::min(zero), warp::max(zero), warp::sum(nan)].map(f32::to_bits);
}

/// The compiler takes a reduction's result to be uniform.
#[test]
fn every_lane_gets_the_same_bits() {
    on_each_device(|device| {
        let mut out = device.zeros(32)?;
        signs::launch(device, 32, f32::NAN, &mut out)?;
        let out = out.to_vec()?;
        assert_eq!(out, [out[0]; 32]);
        Ok(())
    });
}
