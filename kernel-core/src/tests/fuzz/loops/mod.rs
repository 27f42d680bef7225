//! Loops over a thread's own elements give rustc's answers, in every version of the code.

mod oracle;
mod program;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crate::eval::Argument;
use crate::ir::{KernelParam, Sharing, Type};
use crate::{Compiler, Inlining, Job, MemorySource};
use fastrand::Rng;

use crate::tests::fuzz::{job, report, seeds};
use crate::tests::targets::harness::{EveryVersion, Shape};
use oracle::Oracle;
use program::{Kind, Number, Program};

const USUAL_COUNT: u64 = 50;
const PROGRAMS_PER_CRATE: usize = 100;
const IMPORTS: &str = "use kernel_rt::prelude::*;\nuse std::mem::{replace, swap, take};\n";

/// A guard may ask for more than the kernel needs, so a few refuse every launch that is tried.
const REFUSED: &str = "a version that never ran";

/// How many programs each version, and each kind of vector code, has been tested on.
type Coverage = BTreeMap<String, usize>;

/// The threads of each launch, and the elements that each has of a buffer. One launch has multiples
/// of 16 of both, for the guard of a wide version.
fn launches(program: &Program, random: &mut Rng) -> Vec<(u64, u64)> {
    let around = |random: &mut Rng, widths: &[u64]| {
        widths[random.usize(..widths.len())] + random.u64(..3) - 1
    };
    match program.length {
        Some(length) => vec![
            (around(random, &[16, 32]), length),
            (16, length.next_multiple_of(16)),
        ],
        None => vec![
            (around(random, &[16, 32]), random.u64(..6)),
            (9, around(random, &[4, 8, 16])),
            (16, 16 * random.u64(1..3)),
            (3, around(random, &[32, 64, 128])),
            (2, random.u64(128..300)),
        ],
    }
}

/// Mostly small numbers, so that conditions go both ways, in runs, so that whole vectors agree.
fn contents(ty: Number, count: u64, random: &mut Rng) -> Vec<u8> {
    let (rarity, run) = (
        [3, 10, 1000][random.usize(..3)],
        [1, 1, 1, 20][random.usize(..4)],
    );
    let (mut bytes, mut bits) = (Vec::new(), 0);
    for _ in 0..count {
        let (small, is_rare) = (random.i32(-2..7), random.u32(..rarity) == 0);
        let specials = [
            f64::NAN,
            f64::INFINITY,
            -1e30,
            0.3,
            255.5,
            2147483648.0,
            1e-40,
        ];
        let float = if is_rare {
            specials[random.usize(..specials.len())]
        } else {
            small.into()
        };
        let sign = 1 << (8 * ty.size - 1);
        if random.u32(..run) == 0 {
            bits = match ty.name {
                "f32" => (float as f32).to_bits().into(),
                "f64" => float.to_bits(),
                _ if is_rare => [sign, sign - 1, random.u64(..), random.u64(..)][random.usize(..4)],
                _ => small as u64,
            };
        }
        bytes.extend(&bits.to_le_bytes()[..ty.size as usize]);
    }
    bytes
}

/// Rust leaves open the payload of a NaN, and the sign of a zero from `min` and `max`.
fn are_equal(ty: Number, a: &[u8], b: &[u8]) -> bool {
    let float = |bytes: &[u8]| match bytes.try_into() {
        Ok(single) => f32::from_le_bytes(single).into(),
        Err(_) => f64::from_le_bytes(bytes.try_into().unwrap()),
    };
    a == b || ty.is_float() && (float(a) == float(b) || float(a).is_nan() && float(b).is_nan())
}

fn check(
    seed: u64,
    program: &Program,
    compiler: &Compiler,
    oracle: &Oracle,
    coverage: &mut Coverage,
) -> Result<(), String> {
    let param_kinds = program
        .buffers
        .iter()
        .map(|buffer| buffer.param_kind())
        .collect();
    let job = Job {
        param_kinds,
        ..job(seed, Inlining::CostModel)
    };
    let compiled = compiler
        .compile(job)
        .map_err(|errors| errors[0].to_string())?;
    let has_gangs =
        (compiled.remarks.iter()).any(|remark| remark.message.contains("threads at a time"));
    let assembly = &compiled.native.as_ref().unwrap().assembly;
    let has_masks = !has_gangs && assembly.contains("maskmov");
    let param = [
        KernelParam::Buffer {
            sharing: Sharing::Shared,
            align: 8,
        },
        KernelParam::Scalar(Type::I64),
    ];
    let mut versions = EveryVersion::new(compiled, param.repeat(program.buffers.len()));
    let mut random = Rng::with_seed(seed);
    for (threads, length) in launches(program, &mut random) {
        let buffer = |buffer: &program::Buffer| {
            let count = if buffer.kind == Kind::Total {
                threads
            } else {
                threads * length
            };
            // No allocation is empty.
            let bytes = contents(buffer.ty, count.max(1), &mut random);
            (
                bytes,
                if buffer.kind == Kind::Chunk {
                    length
                } else {
                    count
                },
            )
        };
        let buffers: Vec<_> = program.buffers.iter().map(buffer).collect();
        let expected = oracle.run(seed, threads, &buffers);
        let args = (buffers.into_iter())
            .flat_map(|(bytes, length)| [Argument::Memory(bytes), Argument::Scalar(length.into())]);
        for (version, outcome) in versions.run(Shape::line(threads), &args.collect::<Vec<_>>()) {
            let launch = format!("{version}, with {threads} threads of {length} elements,");
            for (at, (buffer, expected)) in program.buffers.iter().zip(&expected).enumerate() {
                let (None, Argument::Memory(found)) = (&outcome.panic, &outcome.args[2 * at])
                else {
                    return Err(format!("{launch} panics"));
                };
                let size = buffer.ty.size as usize;
                let mut elements = found.chunks(size).zip(expected.chunks(size)).enumerate();
                if let Some((k, (got, want))) =
                    elements.find(|(_, (got, want))| !are_equal(buffer.ty, got, want))
                {
                    return Err(format!(
                        "{launch} leaves {got:x?} in b{at}[{k}], and rustc {want:x?}"
                    ));
                }
            }
        }
    }
    let is_refused = versions.confirm_all_ran().is_err();
    let kinds = [
        (has_gangs, "vector tier"),
        (has_masks, "masked accesses"),
        (is_refused, REFUSED),
    ];
    let kinds = kinds
        .into_iter()
        .filter(|&(has, _)| has)
        .map(|(_, kind)| kind.to_owned());
    for name in versions.ran.into_iter().chain(kinds) {
        *coverage.entry(name).or_default() += 1;
    }
    Ok(())
}

#[test]
fn generated_loops_agree_with_rustc() {
    let seeds: Vec<u64> = seeds(USUAL_COUNT).collect();
    let (mut failures, mut coverage) = (0, Coverage::new());
    for batch in seeds.chunks(PROGRAMS_PER_CRATE) {
        let programs: Vec<_> = batch
            .iter()
            .map(|&seed| (seed, program::program(seed)))
            .collect();
        let oracle = Oracle::new(&programs);
        let texts: String = programs
            .iter()
            .map(|(_, program)| program.text.as_str())
            .collect();
        let mut source = MemorySource::new(format!("{IMPORTS}{texts}"));
        // The checks would keep most loops from LLVM's vectoriser.
        source.settings.overflow_checks = false;
        let compiler = Compiler::new(Arc::new(source));
        for (seed, program) in &programs {
            let check = || check(*seed, program, &compiler, &oracle, &mut coverage);
            let outcome = catch_unwind(AssertUnwindSafe(check));
            if let Err(failure) = outcome.unwrap_or_else(|_| Err("it could not be run".to_owned()))
            {
                report("loop", *seed, &program.text, &failure);
                failures += 1;
            }
        }
        eprintln!(
            "loops up to seed {}: {failures} failures, {coverage:?}",
            batch[batch.len() - 1]
        );
    }
    assert_eq!(failures, 0);
    assert!(*coverage.get(REFUSED).unwrap_or(&0) <= seeds.len() / 100);
    if seeds.len() >= USUAL_COUNT as usize {
        let mut expected = vec!["wide PTX", "guarded PTX", "general PTX", "vector tier"];
        #[cfg(target_arch = "x86_64")]
        for (is_here, names) in [
            (true, &["ktest_sse2"][..]),
            (
                is_x86_feature_detected!("avx2"),
                &["ktest_avx2", "masked accesses"],
            ),
            (is_x86_feature_detected!("avx512vl"), &["ktest_avx512"]),
        ] {
            expected.extend(names.iter().filter(|_| is_here));
        }
        expected.retain(|name| !coverage.contains_key(*name));
        assert!(expected.is_empty(), "no program tested {expected:?}");
    }
}
