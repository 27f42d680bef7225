//! Each operation on seeded numbers. The devices are compared with `reference`, and the host implementation with plain arrays.

use std::array::from_fn;

use kernel_rt::bytemuck::{Pod, pod_read_unaligned};
use kernel_rt::half::{bf16, f16};
use kernel_rt::prelude::*;
use kernel_suite::agreed;

const THREADS: usize = 9;

/// Writes results one after another.
struct Log<'a, T> {
    out: &'a mut [T],
    len: usize,
}

impl<T: SimdElement> Log<'_, T> {
    fn vector<const N: usize>(&mut self, vector: Simd<T, N>) {
        vector.store_mut(self.out, self.len);
        self.len += N;
    }

    fn number(&mut self, number: T) {
        self.out[self.len] = number;
        self.len += 1;
    }
}

/// Random bits, among which are zeros, extremes and repeats.
fn numbers<T: Pod>(random: &mut fastrand::Rng, len: usize) -> Vec<T> {
    let top = 1u128 << (8 * size_of::<T>() - 1);
    let number = |_| {
        let bits = match random.u8(..8) {
            0 => random.choice([0, 1, 2, top, top - 1, u128::MAX]).unwrap(),
            1 => random.u128(..40),
            _ => random.u128(..),
        };
        pod_read_unaligned(&bits.to_le_bytes()[..size_of::<T>()])
    };
    (0..len).map(number).collect()
}

/// Launches an instance on the same inputs everywhere, and compares what `$view` makes of each result.
macro_rules! compare {
    ($kernel:ident<$T:ty, $N:literal>, $inputs:expr, $view:expr) => {{
        let x: Vec<$T> = $inputs(&mut fastrand::Rng::with_seed($N), 2 * $N * THREADS);
        println!("{}<{}, {}>", stringify!($kernel), stringify!($T), $N);
        agreed(|device| {
            let mut out = device.zeros::<$T>(THREADS * (12 * $N + 12))?;
            $kernel::launch::<$T, $N>(device, THREADS, &device.upload(&x)?, &mut out)?;
            Ok(out.to_vec()?.into_iter().map($view).collect())
        });
    }};
}

fn pair<T: SimdElement, const N: usize>(x: &[T]) -> (Simd<T, N>, Simd<T, N>) {
    let start = 2 * N * index();
    (Simd::load(x, start), Simd::load(x, start + N))
}

#[kernel(instances(
    <i8, 33>, <u8, 64>, <i16, 7>, <u16, 32>, <i32, 1>, <u32, 100>, <i64, 16>, <u64, 3>, <isize, 2>,
    <usize, 4>, <i128, 5>, <u128, 2>
))]
fn integers<T: SimdInteger, const N: usize>(x: &[T], mut out: Chunk<T>) {
    let ((a, b), mut log) = (
        pair::<T, N>(x),
        Log {
            out: &mut out,
            len: 0,
        },
    );
    let divisor = b.simd_eq(Simd::default()).select(!b, b);
    log.vector((a * b + a - b) ^ (-a << b));
    log.vector(a / divisor + a % divisor);
    log.vector(a.simd_lt(b).select(a.abs() >> b, a.saturating_add(b)));
    log.vector(a.cast::<f32>().cast::<T>() | b.cast::<i16>().cast::<T>());
    log.number(a.reduce_sum());
    log.number(a.simd_min(b).reduce_max());
    log.number(b[index() % N]);
}

#[test]
fn integers_of_every_width_agree() {
    macro_rules! each {
        ($($T:ty, $N:literal;)*) => {$(compare!(integers<$T, $N>, numbers, |n| n);)*};
    }
    each! {
        i8, 33; u8, 64; i16, 7; u16, 32; i32, 1; u32, 100; i64, 16; u64, 3; isize, 2; usize, 4;
        i128, 5; u128, 2;
    }
}

#[kernel(instances(<f32, 40>, <f64, 8>, <f16, 4>, <bf16, 2>))]
fn floats<T: SimdFloat, const N: usize>(x: &[T], mut out: Chunk<T>) {
    let ((a, b), mut log) = (
        pair::<T, N>(x),
        Log {
            out: &mut out,
            len: 0,
        },
    );
    log.vector((a * b - a) / b);
    log.vector(a.mul_add(b, -a).abs().sqrt());
    log.vector(a.simd_ge(b).select(a.floor(), b.round()));
    log.vector(
        a.is_finite()
            .select(a.cast::<i32>().cast(), b.cast::<f64>().cast()),
    );
    log.number(a.reduce_sum());
    log.number(b.reduce_product());
    log.number(a.simd_max(b).reduce_min());
}

#[test]
fn floats_of_every_width_agree() {
    macro_rules! each {
        ($($T:ty, $N:literal;)*) => {$(
            let inputs = |random: &mut fastrand::Rng, len| {
                let mut pick = || match random.u8(..64) {
                    0 => random.choice([f64::NAN, f64::INFINITY, 0.0, 1e-40]).unwrap(),
                    _ => 6.0 * random.f64() - 3.0,
                };
                (0..len).map(|_| Simd::<f64, 1>::splat(pick()).cast::<$T>()[0]).collect()
            };
            // Rust leaves a NaN's bits open.
            compare!(floats<$T, $N>, inputs, |n: $T| (!n.is_nan()).then(|| n.to_bits()));
        )*};
    }
    each! { f32, 40; f64, 8; f16, 4; bf16, 2; }
}

#[kernel]
fn functions(x: &[f32], out: &mut [Simd<f32, 8>; 2]) {
    let x = Simd::<f32, 8>::load(x, 8 * index());
    *out = [
        x.exp() + x.sin() * x.ln(),
        x.map(|x| x.exp() + x.sin() * x.ln()),
    ];
}

#[test]
fn maths_functions_give_the_scalar_bits() {
    // The largest angles take a branch of their own.
    let x: Vec<f32> = (1..=32).map(|i| (i as f32).powi(i % 5) * 0.7).collect();
    let results = |device: &Device| {
        let mut out = device.zeros(4)?;
        functions::launch(device, 4, &device.upload(&x)?, &mut out)?;
        out.to_vec()
    };
    let on_cpu = results(&Device::named("cpu").unwrap()).unwrap();
    kernel_suite::on_each_device(|device| {
        let out = results(device)?;
        assert!(out.iter().all(|[vector, scalar]| vector == scalar));
        // `reference` has the host's own functions.
        assert!(device.name() == "reference" || out == on_cpu);
        Ok(())
    });
}

#[kernel(instances(<u32, 5>, <u8, 32>, <u64, 70>))]
fn moves<T: SimdInteger, const N: usize>(x: &[T], mut out: Chunk<T>) {
    let ((mut a, b), mut log) = (
        pair::<T, N>(x),
        Log {
            out: &mut out,
            len: 0,
        },
    );
    let (indices, mask) = (b.cast::<usize>() % (N + 2), a.simd_gt(b));
    a[index() % N] = b[0];
    log.vector(a.permute(indices % N).reverse());
    log.vector(a.shift_elements_right::<3>(b[N - 1]).interleave(b).1);
    log.vector(a.resize::<3>(a[0]));
    log.vector(Simd::gather_select(&x[..N], mask, indices, b));
    log.vector(Simd::load_select(x, x.len() - index(), !mask, a));
    let counts = [
        mask.count(),
        mask.first_set().unwrap_or(99),
        mask.to_bitmask() as usize % 251,
        mask.all().into(),
    ];
    log.vector(Simd::from_array(counts).cast());

    let rest = &mut log.out[log.len..];
    a.scatter_select_mut(&mut rest[..N], mask, indices);
    b.store_select_mut(&mut rest[N..2 * N], index(), mask);
    let mut local = a.to_array();
    b.scatter_mut(&mut local, indices % N);
    Simd::<T, N>::gather(&local, Simd::iota()).store_mut(rest, 2 * N);
}

#[test]
fn permutations_masks_gathers_and_scatters_agree() {
    compare!(moves<u32, 5>, numbers, |n| n);
    compare!(moves<u8, 32>, numbers, |n| n);
    compare!(moves<u64, 70>, numbers, |n| n);
}

#[kernel]
fn longest(x: &[f32], out: &mut [f32; 2]) {
    let x = Simd::<f32, 1024>::load_or_default(x, index());
    *out = [(x * x).reduce_sum(), x[1000 - index()]];
}

#[test]
fn the_longest_vector_stays_in_registers() {
    let x: Vec<f32> = (0..1010).map(|i| 1.0 / (i as f32 + 0.3)).collect();
    agreed(|device| {
        let mut out = device.zeros(3)?;
        longest::launch(device, 3, &device.upload(&x)?, &mut out)?;
        out.to_vec()
    });
    assert!(!longest::image().ptx().contains(".local"));
}

#[test]
fn the_host_gives_what_arrays_do() {
    let (a, b) = ([7, -128, 3, 100, -1], [2i8, -1, 9, 100, 5]);
    let (x, y) = (Simd::from_array(a), Simd::from_array(b));
    let each = |op: fn(i8, i8) -> i8| Simd::from_array(from_fn(|i| op(a[i], b[i])));
    assert_eq!(x + y, each(i8::wrapping_add));
    assert_eq!(x * y, each(i8::wrapping_mul));
    assert_eq!(x / y, each(i8::wrapping_div));
    assert_eq!(x % y, each(i8::wrapping_rem));
    assert_eq!(x << y, each(|a, b| a.wrapping_shl(b as u32)));
    assert_eq!(3 - x.abs(), each(|a, _| 3i8.wrapping_sub(a.wrapping_abs())));
    assert_eq!(x.saturating_sub(y), each(i8::saturating_sub));
    assert_eq!(x.cast::<u64>().to_array(), a.map(|a| a as u64));
    assert_eq!(x.simd_le(y).to_array(), [false, true, true, true, true]);
    assert_eq!(x.simd_le(y), Mask::from_bitmask(0b11110));
    assert_eq!(
        x.simd_clamp(Simd::splat(0), Simd::splat(5)).to_array(),
        [5, 0, 3, 5, 0]
    );
    assert_eq!([x.reduce_and(), x.reduce_or(), x.reduce_xor()], [0, -1, 31]);

    assert_eq!(
        x.rotate_elements_left::<7>().to_array(),
        [3, 100, -1, 7, -128]
    );
    assert_eq!(
        x.rotate_elements_right::<1>().to_array(),
        [-1, 7, -128, 3, 100]
    );
    assert_eq!(x.shift_elements_left::<2>(0).to_array(), [3, 100, -1, 0, 0]);
    assert_eq!(x.extract::<1, 2>().resize::<3>(4).to_array(), [-128, 3, 4]);
    let (low, high) = x.interleave(y);
    assert_eq!(
        [low.to_array(), high.to_array()],
        [[7, 2, -128, -1, 3], [9, 100, 100, -1, 5]]
    );
    assert_eq!(low.deinterleave(high), (x, y));

    let mut target = [0; 3];
    x.scatter_select_mut(
        &mut target,
        Mask::splat(true),
        Simd::from_array([2, 0, 2, 3, 0]),
    );
    assert_eq!(target, [-1, 0, 3]);
    assert_eq!(Simd::load_or(&target, 2, y).to_array(), [3, -1, 9, 100, 5]);

    let f = [1e8f32, 1.0, -1e8, 0.25, 3.0, 0.5];
    let halves = ((f[0] + f[4]) + f[2]) + ((f[1] + f[5]) + f[3]);
    assert_ne!(halves, f.iter().sum());
    assert_eq!(Simd::from_array(f).reduce_sum(), halves);
}
