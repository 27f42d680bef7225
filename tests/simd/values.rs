//! Vectors go wherever Rust lets a value go.

use kernel_rt::prelude::*;
use kernel_suite::agreed;

type Floats = Simd<f32, 48>;

#[derive(Clone, Copy)]
struct Complex<T> {
    tag: u8,
    re: T,
    im: T,
}

fn square<T: SimdFloat, const N: usize>(z: &Complex<Simd<T, N>>) -> Complex<Simd<T, N>> {
    Complex {
        tag: z.tag + 1,
        re: z.re * z.re - z.im * z.im,
        im: z.re * z.im + z.im * z.re,
    }
}

const HALF: Floats = Simd::splat(0.5);

#[kernel]
fn in_registers(x: &[f32], iterations: u8, out: &mut Floats) {
    let mut z = Complex {
        tag: 0,
        re: Floats::load(x, index()),
        im: HALF,
    };
    let mut best: Option<Floats> = None;
    while z.tag < iterations {
        z = square(&z);
        z.re[usize::from(z.tag)] *= 0.5;
        best = Some(best.map_or(z.re, |best| best.simd_max(z.im)));
    }
    let shift = move |by: usize| z.re + x[by];
    let mut parts = [shift(1), 2.0 * shift(2), best.unwrap_or_default()];
    for part in &mut parts {
        *part -= &z.im;
    }
    *out = parts.iter().sum();
}

#[test]
fn structs_options_arrays_and_closures_keep_vectors_in_registers() {
    let x: Vec<f32> = (0..60).map(|i| i as f32 / 70.0).collect();
    for iterations in [0, 3] {
        agreed(|device| {
            let mut out = device.zeros(5)?;
            in_registers::launch(device, 5, &device.upload(&x)?, iterations, &mut out)?;
            out.to_vec()
        });
    }
    assert!(!in_registers::image().ptx().contains(".local"));
}

type Ints = Simd<i32, 6>;

static TABLE: [Ints; 2] = [Simd::from_array([1, 2, 3, 4, 5, 6]), Simd::splat(-1)];

enum Either {
    Vector(Ints),
    Number(i64),
}

#[inline(never)]
fn unpack(either: &mut Either) -> Ints {
    match std::mem::replace(either, Either::Number(4)) {
        Either::Vector(vector) => vector.reverse(),
        Either::Number(number) => Simd::splat(number as i32),
    }
}

fn fibonacci(n: usize, seed: Ints) -> Ints {
    match n {
        0 | 1 => seed + seed.reduce_max(),
        _ => fibonacci(n - 1, seed) + fibonacci(n - 2, seed.rotate_elements_left::<1>()),
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Given {
    vector: Ints,
    mask: Mask<6>,
}

#[kernel]
fn in_memory(
    given: Given,
    maybe: Option<Ints>,
    all: &[Ints],
    slots: &[Slot<Ints>],
    out: &mut [Ints; 4],
) {
    let own = given.mask.select(given.vector, TABLE[index() % 2]) + maybe.unwrap() + all[index()];
    let mut either = Either::Vector(own);
    out[0] = unpack(&mut either) * unpack(&mut either);
    out[1] = fibonacci(index() + 2, own);

    let mut many = [own; 20];
    many[index() + 1] += 3;
    many.swap(index() + 1, 7);
    let chosen = if index() == 1 {
        &mut many[7]
    } else {
        &mut out[0]
    };
    chosen.as_mut_array().sort();
    slots[index()].set(many[7]);
    out[2] = slots[index()].get();

    let bytes: [u8; 24] = kernel_rt::bytemuck::cast(own * 3);
    let sizes = [
        size_of::<Ints>(),
        align_of::<Simd<u64, 3>>(),
        size_of::<Option<Mask<5>>>(),
        size_of::<Option<Floats>>(),
    ];
    out[3] = Simd::<u8, 6>::load(&bytes, 4).cast()
        + Simd::from_array(sizes).resize::<6>(0).cast::<i32>();
}

#[test]
fn parameters_statics_buffers_calls_and_casts_see_an_array() {
    let given = Given {
        vector: Simd::from_array([9, -8, 7, -6, 5, -4]),
        mask: Mask::from_bitmask(0b101101),
    };
    agreed(|device| {
        let all = device.upload(&[TABLE[0], TABLE[1], given.vector])?;
        let (mut slots, mut out) = (device.zeros(3)?, device.zeros(3)?);
        in_memory::launch(
            device,
            3,
            given,
            Some(Simd::iota()),
            &all,
            &mut slots,
            &mut out,
        )?;
        out.to_vec()
    });
}

#[kernel]
fn maybe_masks(given: [Option<Mask<6>>; 2], out: &mut [usize; 2]) {
    let own = Ints::iota().simd_gt(Simd::splat(index() as i32));
    let mut all = given;
    let chosen = if index() < 2 {
        given[index()]
    } else {
        Some(own)
    };
    all[index() % 2] = chosen;
    *out = all.map(|mask| mask.map_or(99, Mask::count));
}

#[test]
fn an_options_tag_inside_a_mask_survives_moves() {
    let got = agreed(|device| {
        let mut out = device.zeros(4)?;
        maybe_masks::launch(device, 4, [None, Some(Mask::splat(true))], &mut out)?;
        out.to_vec()
    });
    assert_eq!(got, [[99, 6], [99, 6], [3, 6], [99, 2]]);
}

#[kernel]
fn bins(x: &[f32], picks: &[usize], out: &mut [Floats; 70]) {
    let mut bins = [Floats::default(); 70];
    for (iteration, &pick) in picks.iter().enumerate() {
        bins[pick] += Floats::load(x, iteration + index());
        bins[pick][iteration] = bins[pick / 2][47];
        bins.swap(pick, iteration);
    }
    *out = bins;
}

#[test]
fn a_lane_holds_only_its_part_of_an_indexed_array() {
    let x: Vec<f32> = (0..60).map(|i| i as f32).collect();
    agreed(|device| {
        let (picks, mut out) = (device.upload(&[69, 1, 1, 0, 35, 2])?, device.zeros(2)?);
        bins::launch(device, 2, &device.upload(&x)?, &picks, &mut out)?;
        out.to_vec()
    });
    let depot = bins::image().ptx().split_once("__local_depot0[").unwrap().1;
    let bytes: usize = depot.split_once(']').unwrap().0.parse().unwrap();
    assert!(bytes < size_of::<[Floats; 70]>() / 4, "{bytes}");
}
