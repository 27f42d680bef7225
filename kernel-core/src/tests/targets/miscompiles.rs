//! Code that some version of LLVM is known to miscompile. `docs/internals/targets.md` has the list.
//!
//! rustc is the oracle, and shares those faults where it optimises, so this needs a debug build.

use std::sync::Arc;

use crate::eval::Argument;
use crate::ir::{KernelParam, Sharing, Type};
use crate::{Compiled, Compiler, Config, Job, KernelItem, MemorySource, ParamKind};
use fastrand::Rng;

use crate::tests::targets::harness::{EveryVersion, Shape};

const THREADS: usize = 48;
/// Enough for a vector loop, its vector epilogue and its scalar one.
const RUN: usize = 157;
const X86: &str = "x86_64";

trait Number: Copy {
    fn from_bits(bits: u128) -> Self;
    fn bytes(self) -> Vec<u8>;
}

macro_rules! numbers {
    ($($ty:ty)*) => {$(
        impl Number for $ty {
            fn from_bits(bits: u128) -> $ty {
                bits as $ty
            }
            fn bytes(self) -> Vec<u8> {
                self.to_le_bytes().to_vec()
            }
        }
    )*};
}

numbers!(u8 i16 i32 u32 i64 i128);

/// A function of two slices of one length, as rustc built it and as text.
struct Pattern<A, B> {
    function: fn(&mut [A], &mut [B]),
    text: &'static str,
}

macro_rules! pattern {
    (|$a:ident: $A:ty, $b:ident: $B:ty| $body:expr) => {
        Pattern::<$A, $B> {
            function: |$a, $b| $body,
            text: stringify!(
                type A = $A;
                type B = $B;
                #[inline(always)]
                fn pattern($a: &mut [A], $b: &mut [B]) {
                    $body
                }
            ),
        }
    };
}

/// Where the vectors come from.
#[derive(Clone, Copy, PartialEq)]
enum Tier {
    /// Each thread has a run of elements, which is left to LLVM's vectorisers.
    Complete,
    /// Each thread has one element.
    Fast,
    /// As `Complete`, in a kernel that also has a `Simd`, and so gets AVX-512.
    Simd,
}

impl<A: Number, B: Number> Pattern<A, B> {
    fn compile(&self, tier: Tier, architecture: &str) -> Compiled {
        let chunks = "(mut a: Chunk<A>, mut b: Chunk<B>)";
        let (kernel, kind) = match tier {
            Tier::Complete => (
                format!("{chunks} {{ pattern(&mut a, &mut b) }}"),
                ParamKind::Chunk,
            ),
            Tier::Fast => (
                "(a: &mut A, b: &mut B) { pattern(from_mut(a), from_mut(b)) }".to_owned(),
                ParamKind::Element,
            ),
            Tier::Simd => (
                format!(
                    "{chunks} {{ if Simd::<u32, 32>::splat(index() as u32).reduce_max() < 99 {{ pattern(&mut a, &mut b) }} }}"
                ),
                ParamKind::Chunk,
            ),
        };
        let text = format!(
            "use kernel_rt::prelude::*; use std::slice::from_mut; {} fn main{kernel}",
            self.text
        );
        let mut source = MemorySource::new(text);
        source.settings.overflow_checks = false;
        let job = Job {
            kernel: KernelItem {
                name: "main".to_owned(),
                position: None,
                body: None,
            },
            generic_args: Vec::new(),
            param_kinds: vec![kind; 2],
            config: Config {
                host_triple: format!("{architecture}-unknown-linux-gnu"),
                symbol_prefix: "test".to_owned(),
                keep_stages: true,
                ..Config::default()
            },
        };
        let compiled = Compiler::new(Arc::new(source)).compile(job);
        compiled.unwrap_or_else(|errors| panic!("{}", errors[0]))
    }

    /// The x86 assembly from the start of the code for AVX-512, which few machines can run.
    fn avx512(&self, tier: Tier) -> String {
        let assembly = self.compile(tier, X86).native.unwrap().assembly;
        assembly
            .split_once("ktest_avx512:")
            .expect("it has that variant")
            .1
            .to_owned()
    }

    /// Compares every version with rustc's build.
    #[track_caller]
    fn check(&self) {
        for (tier, run, length) in [(Tier::Complete, RUN, RUN), (Tier::Fast, 1, THREADS)] {
            let mut random = Rng::with_seed(1);
            let mut bits = || {
                if random.bool() {
                    random.i128(-2..3) as u128
                } else {
                    random.u128(..)
                }
            };
            let mut a: Vec<_> = (0..THREADS * run).map(|_| A::from_bits(bits())).collect();
            let mut b: Vec<_> = (0..THREADS * run).map(|_| B::from_bits(bits())).collect();
            let arguments = |a: &[A], b: &[B]| {
                let length = Argument::Scalar(length as u128);
                [memory(a), length.clone(), memory(b), length]
            };
            let before = arguments(&a, &b);
            for (a, b) in a.chunks_mut(run).zip(b.chunks_mut(run)) {
                (self.function)(a, b);
            }
            let param = [
                KernelParam::Buffer {
                    sharing: Sharing::Partitioned,
                    align: 16,
                },
                KernelParam::Scalar(Type::I64),
            ];
            let mut versions =
                EveryVersion::new(self.compile(tier, std::env::consts::ARCH), param.repeat(2));
            for (version, outcome) in versions.run(Shape::line(THREADS as u64), &before) {
                let agrees = outcome.panic.is_none() && outcome.args == arguments(&a, &b);
                assert!(agrees, "{version} differs from rustc on runs of {run}");
            }
            // A wide version needs runs of whole vectors.
            if run != RUN {
                versions.confirm_all_ran().unwrap();
            }
        }
    }
}

fn memory<T: Number>(numbers: &[T]) -> Argument {
    Argument::Memory(numbers.iter().flat_map(|number| number.bytes()).collect())
}

/// LLVM issue 215453.
#[test]
fn a_conditional_take_gives_the_old_value() {
    let take = pattern!(|a: u32, b: u32| for (a, b) in a.iter_mut().zip(b) {
        *b = if *b & 1 != 0 { std::mem::take(a) } else { 7 };
    });
    take.check();
    // The faulty merge gives a masked load a value for the other lanes.
    for tier in [Tier::Complete, Tier::Fast, Tier::Simd] {
        let stages = take.compile(tier, X86).stages;
        let (_, module) = stages.iter().find(|(name, _)| name == "native.ll").unwrap();
        let loads: Vec<_> = (module.lines())
            .filter(|line| line.contains("call <") && line.contains("@llvm.masked.load"))
            .collect();
        assert!(
            !loads.is_empty() && !loads.iter().any(|load| load.contains("i32 7")),
            "{loads:?}"
        );
    }
}

/// LLVM issue 215690.
#[test]
fn a_repeating_key_repeats() {
    pattern!(|key: u8, text: u8| {
        let mut i = 0u32;
        while key.len() >= 4 && (i as usize) < text.len() {
            text[i as usize] ^= key[(i % 4) as usize];
            i = i.wrapping_add(1);
        }
    })
    .check();
}

/// LLVM issue 224024.
#[test]
fn a_counter_falls_by_a_variable_step() {
    pattern!(|a: i32, b: i32| {
        let mut counter = (a[0] & 7) + 1751;
        let (step, count) = (counter & 15, 8 + (a[0] >> 3 & 3) as usize);
        if count > b.len() {
            return;
        }
        for b in &mut b[..count] {
            *b ^= counter & 0x1d;
            counter -= step;
        }
    })
    .check();
}

/// LLVM issue 218844.
#[test]
fn a_fixed_point_product_keeps_its_sign() {
    pattern!(|a: i16, b: i16| for (a, b) in a.iter_mut().zip(b) {
        *a = ((i64::from(*a) * i64::from(*b)) >> 20) as i16;
    })
    .check();
}

/// LLVM pull request 200924.
#[test]
fn a_shift_into_the_sign_bit_widens_as_negative() {
    pattern!(|a: i32, b: i64| for (a, b) in a.iter_mut().zip(b) {
        if let Some(shifted) = a.checked_mul(1 << 30).and_then(|x| x.checked_mul(2)) {
            *b = shifted.into();
        }
    })
    .check();
    pattern!(|a: i32, b: i64| for (a, b) in a.iter_mut().zip(b) {
        if (-1..=0).contains(a) {
            *b = (*a << 31).into();
        }
    })
    .check();
}

/// LLVM issue 208611.
#[test]
fn a_choice_that_is_not_made_loads_nothing() {
    pattern!(
        |tags: u32, pairs: u32| for (tag, pair) in tags.iter_mut().zip(pairs.chunks_exact(2)) {
            let (first, second) = (pair[0], pair[1]);
            *tag = match *tag {
                0 => first,
                1 => second,
                _ => 9,
            };
        }
    )
    .check();
}

/// LLVM issue 157929.
#[test]
fn bits_are_merged_under_a_condition() {
    let merge = pattern!(|a: u32, b: u32| for (a, b) in a.iter_mut().zip(b) {
        *b = if *b > *a {
            *a & 0xff0 | *b & !0xff0
        } else {
            *a
        };
    });
    merge.check();
    for tier in [Tier::Fast, Tier::Simd] {
        let assembly = merge.avx512(tier);
        let merges: Vec<_> = assembly
            .lines()
            .filter(|line| line.contains("vpternlogd"))
            .collect();
        assert!(
            !merges.is_empty() && !merges.iter().any(|merge| merge.contains("{%k")),
            "{merges:?}"
        );
    }
}

/// rust-lang/rust issue 158622, which is LLVM issue 198197.
#[test]
fn a_mask_of_signs_is_made_before_it_is_shifted() {
    let widen = pattern!(|a: i64, b: i128| for (a, b) in a.iter().zip(b) {
        let magnitude = i128::from(a & i64::MAX);
        *b = if *a == 0 {
            0
        } else if *a < 0 {
            -magnitude
        } else {
            magnitude
        };
    });
    widen.check();
    let assembly = widen.avx512(Tier::Simd);
    assert!(
        assembly.contains("vpmovq2m") && !assembly.contains("vmovmskpd"),
        "{assembly}"
    );
}

/// rust-lang/rust issue 162398. Tuned for Apple's processors, LLVM unrolls this loop into several
/// running totals, and then subtracts those from each other.
#[test]
fn a_running_difference_adds_up_its_parts() {
    let difference =
        pattern!(|a: i64, b: i64| b[0] = a.iter().fold(0, |total: i64, x| total.wrapping_sub(*x)));
    difference.check();
    let stages = difference.compile(Tier::Complete, "aarch64").stages;
    let (_, module) = stages.iter().find(|(name, _)| name == "native.ll").unwrap();
    let joins: Vec<_> = module
        .lines()
        .filter(|line| line.trim().starts_with("%bin.rdx"))
        .collect();
    assert!(
        !joins.is_empty() && joins.iter().all(|join| join.contains("= add")),
        "{joins:?}"
    );
}

/// LLVM issues 212993, 213424 and 219211.
#[test]
fn the_last_match_is_found() {
    pattern!(|a: i32, b: i32| {
        let (mut scaled, mut last) = (-1, -1);
        for (i, (a, b)) in (0..).zip(a.iter().zip(b.iter_mut())) {
            if *a == 2 {
                scaled = i * 4;
            }
            if *a > 0 {
                last = i;
            } else {
                *b = 1;
            }
        }
        a[0] = scaled ^ last << 12;
    })
    .check();
}

/// LLVM pull request 207231.
#[test]
fn a_crc_of_narrower_data_ignores_them() {
    pattern!(
        |data: u32, crcs: i64| for (data, crc) in data.iter().zip(crcs) {
            let (mut data, mut sum) = (*data, *crc);
            for _ in 0..32 {
                let is_set = sum ^ i64::from(data) < 0;
                sum = if is_set { sum << 1 ^ 0x1021 } else { sum << 1 };
                data <<= 1;
            }
            *crc = sum;
        }
    )
    .check();
}
