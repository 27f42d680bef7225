//! Each intrinsic of `core::arch` gives the host's bits.

#![allow(clippy::undocumented_unsafe_blocks, reason = "`table!` says why")]

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::{fs, mem};

use kernel_suite::on_each_device;

/// Three vectors, of which an argument of any type takes the first bytes.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Inputs([u128; 3]);

impl Inputs {
    fn get<T>(self, at: usize) -> T {
        // SAFETY: each argument is a number or a vector of them, and is no larger than the bytes here.
        unsafe { mem::transmute_copy(&[self.0[at], self.0[(at + 1) % 3]]) }
    }
    fn a<T>(self) -> T {
        self.get(0)
    }
    fn b<T>(self) -> T {
        self.get(1)
    }
    fn c<T>(self) -> T {
        self.get(2)
    }
    #[cfg(target_arch = "x86_64")]
    fn lane<T>(self, at: usize) -> T {
        Inputs([
            self.0[at * size_of::<T>() / 16] >> (at * size_of::<T>() % 16 * 8),
            0,
            0,
        ])
        .a()
    }
}

fn aligned<T>(memory: &mut Inputs) -> *mut T {
    memory.0.as_mut_ptr().cast()
}

#[cfg(target_arch = "x86_64")]
fn unaligned<T>(memory: &mut Inputs) -> *mut T {
    aligned::<T>(memory).wrapping_byte_add(3)
}

/// The bytes of a result and then zeros, as an array of up to 32 bytes.
fn padded<T, A: Default>(result: T) -> A {
    let mut array = A::default();
    assert!(size_of::<T>() <= size_of::<A>());
    // SAFETY: it fits, no result has padding, and the array is of integers.
    unsafe { (&raw mut array).cast::<T>().write_unaligned(result) };
    array
}

/// All the bits of a result. Those of a wide one are folded.
fn bits<T>(result: T) -> u128 {
    let [low, high]: [u128; 2] = padded(result);
    low ^ high.rotate_left(61)
}

/// The same for arithmetic on `f32`, whose NaNs may have any bits.
fn singles<T>(result: T) -> u128 {
    let lanes: [u32; 8] = padded(result);
    bits(lanes.map(|lane| if lane << 1 > 0xff << 24 { !0 } else { lane }))
}

fn doubles<T>(result: T) -> u128 {
    let lanes: [u64; 4] = padded(result);
    bits(lanes.map(|lane| if lane << 1 > 0x7ff << 53 { !0 } else { lane }))
}

/// A test of intrinsics that need `features`. A row gives what to compare, the arguments, and the
/// intrinsics that take those. Pointers are into `memory`, which starts as the inputs for each call.
macro_rules! table {
    ($name:ident, $features:tt, |$v:ident, $memory:ident| $($compared:tt $args:tt: $($intrinsic:ident)*;)*) => {
        mod $name {
            use kernel_rt::prelude::*;

            use super::*;

            const CALLS: &[&str] = &[$($(concat!(stringify!($intrinsic), stringify!($args)),)*)*];

            #[target_feature(enable = $features)]
            #[allow(unused, clippy::unit_arg)]
            fn results($v: Inputs, out: &mut [u128]) {
                let mut at = 0;
                $($(
                    let mut $memory = $v;
                    let result = unsafe { $intrinsic $args };
                    out[at] = table!(@compared $compared, result, $memory);
                    at += 1;
                )*)*
            }

            #[kernel]
            fn $name(inputs: &[[u128; 3]], out: &mut [u128; CALLS.len()]) {
                unsafe { results(Inputs(inputs[index()]), out) }
            }

            #[test]
            fn gives_the_hosts_bits() {
                if !detected!($features) {
                    return eprintln!("this machine lacks {}", $features);
                }
                let inputs = awkward_inputs();
                on_each_device(|device| {
                    let mut out = device.zeros(inputs.len())?;
                    $name::launch(device, inputs.len(), &device.upload(&inputs)?, &mut out)?;
                    for (&input, got) in inputs.iter().zip(out.to_vec()?) {
                        let mut expected = [0; CALLS.len()];
                        unsafe { results(Inputs(input), &mut expected) };
                        for ((call, got), expected) in CALLS.iter().zip(got).zip(expected) {
                            assert!(got == expected, "{call} of {input:032x?}: {got:032x}, not {expected:032x}");
                        }
                    }
                    Ok(())
                });
            }
        }
    };
    (@compared stored, $result:ident, $memory:ident) => { bits([$memory.0[0], $memory.0[1]]) };
    (@compared both, $result:ident, $memory:ident) => { bits([bits($result), $memory.0[0]]) };
    (@compared $bits:ident, $result:ident, $memory:ident) => { $bits($result) };
}

#[cfg(target_arch = "aarch64")]
#[rustfmt::skip]
mod aarch64;
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
mod x86_64;

/// One lane of `width` bits, which is often at an edge for integers or floats.
fn awkward_lane(rng: &mut fastrand::Rng, width: u32, is_float: bool) -> u64 {
    let sign = u64::from(rng.bool()) << (width - 1);
    let float = |value: f64| match width {
        32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    };
    let near = |bits: u64, rng: &mut fastrand::Rng| bits.wrapping_add_signed(rng.i64(-1..=1));
    let lane = match (is_float, rng.u8(..6)) {
        (_, 0) => rng.u64(..),
        (false, 1 | 2) => rng.u64(..70),
        (false, 3) => near(1 << rng.u32(..width), rng),
        (false, _) => near(sign, rng),
        (true, 1) => sign,
        // Among these are the signalling NaNs and the subnormals.
        (true, 2) => sign | near(float([f64::INFINITY, f64::NAN, 0.0][rng.usize(..3)]), rng),
        (true, 3) => {
            sign | near(
                float([31, 32, 63].map(|n| 2f64.powi(n))[rng.usize(..3)]),
                rng,
            )
        }
        (true, 4) => sign | float(f64::from(rng.u8(..9)) / 2.0),
        (true, _) => sign | float(rng.f64() * 2f64.powi(rng.i32(-26..20))),
    };
    lane & u64::MAX >> (64 - width)
}

fn awkward_inputs() -> Vec<[u128; 3]> {
    let mut rng = fastrand::Rng::with_seed(15);
    let integers = [8, 16, 32, 64].map(|width| (width, false));
    let kinds = integers.into_iter().chain([(32, true), (64, true)]);
    let input = |(width, is_float)| {
        let mut vectors = [0; 3];
        for at in (0..128).step_by(width as usize) {
            let mut lane = awkward_lane(&mut rng, width, is_float);
            for vector in &mut vectors {
                *vector |= u128::from(lane) << at;
                if rng.u8(..5) > 0 {
                    lane = awkward_lane(&mut rng, width, is_float);
                }
            }
        }
        vectors
    };
    kinds.cycle().take(768).map(input).collect()
}

fn words(text: &str) -> Vec<&str> {
    let parts = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    parts.filter(|word| !word.is_empty()).collect()
}

/// The public functions of a file of the library. `name_T` stands for one for each row of its `#[each]`.
fn intrinsics(text: &str) -> Vec<String> {
    let mut names = Vec::new();
    for (at, _) in text.match_indices("\npub ") {
        let line = text[at + 1..].lines().next().unwrap();
        let before = if line.contains(" fn ") { "fn" } else { "as" };
        for pair in words(line).windows(2).filter(|pair| pair[0] == before) {
            if !text[..at].ends_with("])]") {
                names.push(pair[1].to_owned());
                continue;
            }
            let each = text[..at].rsplit("#[each").next().unwrap();
            let (bound, rows) = each.split_once(" in ").unwrap();
            let firsts = words(rows).into_iter().step_by(words(bound).len());
            names.extend(firsts.map(|first| pair[1].replace("_T", &format!("_{first}"))));
        }
    }
    names
}

#[test]
fn every_intrinsic_is_in_a_table() {
    let root = env!("CARGO_MANIFEST_DIR");
    for arch in ["aarch64", "x86_64"] {
        let read = |path: PathBuf| fs::read_to_string(path).unwrap();
        let tables = read(format!("{root}/arch/{arch}.rs").into());
        // `_MM_SHUFFLE` is unstable.
        let tested = BTreeSet::from_iter(words(&tables).into_iter().chain(["_MM_SHUFFLE"]));
        let files =
            fs::read_dir(format!("{root}/../../kernel-core/library/core/arch/{arch}")).unwrap();
        let names = Vec::from_iter(files.flat_map(|file| intrinsics(&read(file.unwrap().path()))));
        assert!(names.len() > 400, "{arch} has only {}", names.len());
        for name in names {
            assert!(tested.contains(&*name), "`{name}` is not tested");
        }
    }
}
