//! Generated programs give rustc's answers, in every inlining mode, in every version of the code.

use std::panic::{AssertUnwindSafe, catch_unwind};

use std::sync::Arc;

use crate::eval::Argument;
use crate::ir::{KernelParam, Sharing, Type};
use crate::{Compiled, Compiler, MemorySource};

use crate::tests::fuzz::{MODES, generate, job, mount, oracle, report, seeds};
use crate::tests::targets::harness::{EveryVersion, Shape, buffer, words, zeros};

const PROGRAMS_PER_CRATE: usize = 100;

/// The inputs of every program. Their number is not a multiple of any vector width.
fn inputs() -> Vec<u64> {
    let mut random = fastrand::Rng::with_seed(1);
    let edges = [
        0,
        1,
        2,
        3,
        6,
        0x7f,
        0x80,
        0xffff,
        1 << 31,
        1 << 63,
        u64::MAX >> 1,
        u64::MAX,
    ];
    edges
        .into_iter()
        .chain((0..15).map(|_| random.u64(..)))
        .collect()
}

/// A crate of the programs of `seeds`, without its root.
fn programs(seeds: &[u64], overflow_checks: bool) -> MemorySource {
    let mut source = MemorySource::new("");
    source.settings.overflow_checks = overflow_checks;
    source
        .files
        .insert("support.rs".into(), generate::SUPPORT.to_owned());
    let program = |&seed| {
        (
            format!("p{seed}.rs").into(),
            generate::program(seed, overflow_checks),
        )
    };
    source.files.extend(seeds.iter().map(program));
    source
}

/// Each program's answer to each input, from one run of rustc.
fn expected_answers(source: &MemorySource, seeds: &[u64]) -> Vec<Vec<u64>> {
    let folder = tempfile::tempdir().unwrap();
    oracle::write_files(folder.path(), source);
    let modules: String = seeds.iter().map(|seed| format!("mod p{seed};")).collect();
    let cases = Vec::from_iter(seeds.iter().map(|seed| format!("p{seed}::case")));
    let checks = source.settings.overflow_checks;
    let flags = format!("--edition=2024 -Coverflow-checks={checks}");
    let items = format!("mod support; {modules}");
    oracle::answers(folder.path(), &flags, &items, &cases, &inputs())
}

fn compare(compiled: Compiled, expected: &[u64]) -> Result<(), String> {
    let slice = |sharing| {
        [
            KernelParam::Buffer { sharing, align: 8 },
            KernelParam::Scalar(Type::I64),
        ]
    };
    let params = [slice(Sharing::ReadOnly), slice(Sharing::Partitioned)].concat();
    let (inputs, count) = (inputs(), expected.len() as u64);
    let length = Argument::Scalar(count.into());
    let args = [
        buffer::<8>(inputs.clone()),
        length.clone(),
        zeros(8 * count),
        length,
    ];
    let run = || {
        let mut versions = EveryVersion::new(compiled, params);
        let outcomes = versions.run(Shape::line(count), &args);
        versions.confirm_all_ran().map(|()| outcomes)
    };
    let outcomes = catch_unwind(AssertUnwindSafe(run)).map_err(|_| "it could not be run")??;
    for (device, outcome) in outcomes {
        let (None, Argument::Memory(bytes)) = (&outcome.panic, &outcome.args[2]) else {
            return Err(format!("{device} panics"));
        };
        let mut answers = inputs.iter().zip(words::<8>(bytes)).zip(expected);
        if let Some(((x, got), want)) = answers.find(|((_, got), want)| got != *want) {
            return Err(format!(
                "{device} gives {got:#x} for {x:#x}, and rustc {want:#x}"
            ));
        }
    }
    Ok(())
}

/// How many of the programs of `seeds` go wrong.
fn check_crate(seeds: &[u64], overflow_checks: bool) -> usize {
    let mut source = programs(seeds, overflow_checks);
    let expected = expected_answers(&source, seeds);
    let root: String = seeds.iter().copied().map(mount).collect();
    source
        .files
        .insert("main.rs".into(), format!("mod support;\n{root}"));
    let compiler = Compiler::new(Arc::new(source));
    let uses_one_mode = std::env::var_os("KERNEL_FUZZ_ONE_MODE").is_some();
    let fails = |&(&seed, expected): &(&u64, &Vec<u64>)| {
        let modes = if uses_one_mode {
            &MODES[seed as usize % MODES.len()..][..1]
        } else {
            &MODES
        };
        let outcome = modes.iter().try_for_each(|&mode| {
            let compiled = compiler
                .compile(job(seed, mode))
                .map_err(|errors| errors[0].to_string());
            compiled
                .and_then(|compiled| compare(compiled, expected))
                .map_err(|failure| format!("{mode:?}: {failure}"))
        });
        outcome
            .inspect_err(|failure| {
                let text = generate::program(seed, overflow_checks);
                report("program", seed, &text, failure)
            })
            .is_err()
    };
    seeds.iter().zip(&expected).filter(fails).count()
}

#[test]
fn generated_programs_agree_with_rustc() {
    let seeds: Vec<u64> = seeds(6).collect();
    let mut failures = 0;
    for batch in seeds.chunks(2 * PROGRAMS_PER_CRATE) {
        // Odd seeds are built with overflow checks.
        let (checked, wrapping): (Vec<u64>, Vec<u64>) =
            batch.iter().partition(|&seed| seed % 2 == 1);
        for (seeds, overflow_checks) in [(checked, true), (wrapping, false)] {
            if !seeds.is_empty() {
                failures += check_crate(&seeds, overflow_checks);
            }
        }
        eprintln!(
            "programs up to seed {}: {failures} failures",
            batch[batch.len() - 1]
        );
    }
    assert_eq!(failures, 0);
}
