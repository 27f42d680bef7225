//! Generated programs give rustc's answers, in every inlining mode, in every version of the code.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::Command;
use std::sync::Arc;

use kernel_core::eval::Argument;
use kernel_core::ir::{KernelParam, Sharing, Type};
use kernel_core::{Compiled, Compiler, MemorySource};

use crate::harness::{EveryVersion, Shape, buffer, words, zeros};
use crate::{MODES, generate, job, mount, report, seeds};

const PROGRAMS_PER_CRATE: usize = 100;

/// Not a multiple of any vector's width.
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
fn oracle(source: &MemorySource, seeds: &[u64]) -> Vec<Vec<u64>> {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in &source.files {
        std::fs::write(folder.path().join(path), text).unwrap();
    }
    let modules: String = seeds.iter().map(|seed| format!("mod p{seed};")).collect();
    let cases: String = seeds.iter().map(|seed| format!("p{seed}::case,")).collect();
    let main = format!(
        "mod support; {modules}
         fn main() {{ for case in [{cases}] {{ for x in {:?} {{ println!(\"{{}}\", case(x)); }} }} }}",
        inputs()
    );
    std::fs::write(folder.path().join("main.rs"), main).unwrap();
    let run = |command: &mut Command| {
        let output = command.current_dir(&folder).output().unwrap();
        assert!(
            output.status.success(),
            "the generator is at fault:\n{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    };
    let checks = format!("-Coverflow-checks={}", source.settings.overflow_checks);
    run(Command::new("rustc").args([
        "--edition=2024",
        "--cap-lints=allow",
        "-Ccodegen-units=1",
        &checks,
        "main.rs",
    ]));
    let printed = run(&mut Command::new(folder.path().join("main")));
    let answers: Vec<u64> = printed.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(answers.len(), seeds.len() * inputs().len());
    answers
        .chunks(inputs().len())
        .map(<[u64]>::to_vec)
        .collect()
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
    let expected = oracle(&source, seeds);
    let root: String = seeds.iter().copied().map(mount).collect();
    source
        .files
        .insert("main.rs".into(), format!("mod support;\n{root}"));
    let compiler = Compiler::new(Arc::new(source));
    let takes_turns = std::env::var_os("KERNEL_FUZZ_ONE_MODE").is_some();
    let fails = |&(&seed, expected): &(&u64, &Vec<u64>)| {
        let modes = if takes_turns {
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
                .map_err(|fault| format!("{mode:?}: {fault}"))
        });
        outcome
            .inspect_err(|fault| {
                report(
                    "program",
                    seed,
                    &generate::program(seed, overflow_checks),
                    fault,
                )
            })
            .is_err()
    };
    seeds.iter().zip(&expected).filter(fails).count()
}

#[test]
fn generated_programs_agree_with_rustc() {
    let seeds: Vec<u64> = seeds(6).collect();
    let mut faults = 0;
    for batch in seeds.chunks(2 * PROGRAMS_PER_CRATE) {
        // Odd seeds are built with overflow checks.
        let (checked, wrapping): (Vec<u64>, Vec<u64>) =
            batch.iter().partition(|&seed| seed % 2 == 1);
        for (seeds, overflow_checks) in [(checked, true), (wrapping, false)] {
            if !seeds.is_empty() {
                faults += check_crate(&seeds, overflow_checks);
            }
        }
        eprintln!(
            "programs up to seed {}: {faults} faults",
            batch[batch.len() - 1]
        );
    }
    assert_eq!(faults, 0);
}
