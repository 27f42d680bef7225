//! Property tests of versioning, on generated kernels.
//!
//! *Soundness:* in every launch that passes its guard, a guarded version must do what the general
//! version does. Each launch has the shortest buffers that pass the guard. If a check was wrongly
//! removed, the simulator then sees an access out of bounds, or the two versions disagree.
//!
//! *Completeness:* a launch of ordinary size that does not panic should pass some version's guard.
//! Each such launch has the shortest buffers with which it does not panic.

mod cases;
mod programs;

use std::sync::Arc;

use crate::abi::Header;
use crate::eval::Argument;
use crate::ir::{KernelParam, Sharing, Type};
use crate::{
    Compiled, Compiler, Config, GuardStep, Inlining, Job, KernelItem, MemorySource, ParamKind, Ptx,
};
use fastrand::Rng;

use crate::tests::targets::harness::{self, Outcome, Shape};

const LAUNCHES: usize = 12;
const MAX_LENGTH: u64 = 1 << 14;
/// Arguments near the limits that guards impose. The earlier ones are picked more often, since
/// guards let them through.
const EDGES: [u64; 10] = [
    (1 << 31) - (1 << 24),
    1 << 30,
    46_341,
    65_536,
    (1 << 31) - (1 << 24) + 1,
    (1 << 31) - 1,
    1 << 31,
    (1 << 32) + 1,
    -1i64 as u64,
    -2_130_706_432i64 as u64,
];

#[derive(Clone, Debug)]
struct Launch {
    shape: Shape,
    /// The arguments `a`, `b`, `n`, `d` and `u` of [`programs::SIGNATURE`].
    numbers: [u64; 5],
    /// The lengths of `xs`, `ys` and `own`.
    lengths: [u64; 3],
}

impl Launch {
    fn random(rng: &mut Rng) -> Launch {
        let rows = if rng.u32(..3) == 0 { rng.u64(1..4) } else { 1 };
        let shape = Shape::new([rng.u64(1..24), rows, 1], [rng.u64(1..12), rows.min(2), 1]);
        let odds = [2, 7][rng.usize(..2)];
        let mut number = |least: i64| match rng.u32(..odds) {
            0 => EDGES[rng.usize(..EDGES.len()).min(rng.usize(..EDGES.len()))],
            _ => rng.i64(least..12) as u64,
        };
        let numbers = [number(0), number(0), 0, number(-4), number(0)];
        let mut launch = Launch {
            shape,
            numbers,
            lengths: [MAX_LENGTH, MAX_LENGTH, rng.u64(..shape.count() * 24)],
        };
        launch.numbers[2] = rng.u64(..20);
        launch
    }

    /// The parameter block as a guard sees it. `d` and `u` share a word, and all addresses are
    /// zero.
    fn params(&self) -> Vec<u8> {
        let header = Header {
            thread_counts: self.shape.threads,
            ..Header::default()
        };
        let [a, b, n, d, u] = self.numbers;
        let scalars = [a, b, n, u << 32 | d & 0xffff_ffff];
        let lengths = self.lengths.into_iter().chain([self.shape.count()]);
        let words = scalars.into_iter().chain(lengths.flat_map(|len| [0, len]));
        let arguments = words.flat_map(u64::to_le_bytes);
        header.to_bytes().into_iter().chain(arguments).collect()
    }

    fn passes(&self, guard: &[GuardStep]) -> bool {
        harness::passes(guard, self.shape, &self.params())
    }

    /// Bisects each buffer down to a length that is enough, while one element less is not.
    fn tighten(&mut self, mut is_enough: impl FnMut(&Launch) -> bool) {
        for buffer in 0..3 {
            let (mut too_short, mut enough) = (-1, self.lengths[buffer] as i64);
            while enough - too_short > 1 {
                let middle = (too_short + enough) / 2;
                self.lengths[buffer] = middle as u64;
                match is_enough(self) {
                    true => enough = middle,
                    false => too_short = middle,
                }
            }
            self.lengths[buffer] = enough as u64;
        }
    }

    /// A launch with small arguments, along x alone.
    fn ordinary(rng: &mut Rng) -> Launch {
        let [a, b, n, u] = [12, 12, 20, 12].map(|end| rng.u64(..end));
        let shape = Shape::new([rng.u64(1..24), 1, 1], [rng.u64(1..12), 1, 1]);
        Launch {
            shape,
            numbers: [a, b, n, rng.i64(-4..12) as u64, u],
            lengths: [1024, 1024, shape.count() * 24],
        }
    }

    fn simulate(&self, ptx: &Ptx, text: &str) -> Outcome {
        let (params, args) = self.arguments();
        let run = std::panic::catch_unwind(|| harness::simulate(ptx, &params, self.shape, &args));
        run.unwrap_or_else(|_| panic!("{self:?}\n{text}"))
    }

    fn arguments(&self) -> (Vec<KernelParam>, Vec<Argument>) {
        let types = [Type::I64, Type::I64, Type::I64, Type::I32, Type::I32];
        let mut all: Vec<_> = (types.into_iter().zip(self.numbers))
            .map(|(ty, number)| (KernelParam::Scalar(ty), Argument::Scalar(number.into())))
            .collect();
        let [xs, ys, own] = self.lengths;
        for (length, words) in [
            (xs, xs),
            (ys, ys),
            (own, own),
            (self.shape.count(), 2 * self.shape.count()),
        ] {
            // An allocation may not be empty, so add one byte, which is too little to hold an
            // element.
            let contents = (0..words as u32).flat_map(|at| (at * 7 % 11).to_le_bytes());
            all.push((
                KernelParam::Buffer {
                    sharing: Sharing::Shared,
                    align: 4,
                },
                Argument::Memory(contents.chain([0]).collect()),
            ));
            all.push((
                KernelParam::Scalar(Type::I64),
                Argument::Scalar(length.into()),
            ));
        }
        all.into_iter().unzip()
    }
}

fn compile(compiler: &Compiler, name: String) -> Result<Compiled, String> {
    use ParamKind::*;
    let compiled = compiler.compile(Job {
        kernel: KernelItem {
            name,
            position: None,
            body: None,
        },
        generic_args: Vec::new(),
        param_kinds: vec![
            Value, Value, Value, Value, Value, Slice, Slice, Strided, Element,
        ],
        config: Config {
            inlining: Inlining::Always,
            ..Config::default()
        },
    });
    compiled.map_err(|errors| errors[0].to_string())
}

/// How many launches of each kind the tests have made.
#[derive(Debug, Default)]
struct Counts {
    /// Those that passed a guard, and those of them whose version had lost all its checks.
    guarded: usize,
    without_checks: usize,
    /// Those that do not panic, and those of them that fail the first guard, or every guard.
    correct: usize,
    failing_the_first: usize,
    failing_all: usize,
}

fn test_soundness(compiled: &Compiled, text: &str, rng: &mut Rng, counts: &mut Counts) {
    for version in &compiled.versions {
        let passes = |launch: &Launch| launch.passes(&version.guard);
        let launches = std::iter::repeat_with(|| Launch::random(rng)).take(20 * LAUNCHES);
        for mut launch in launches.filter(passes).take(LAUNCHES) {
            launch.tighten(passes);
            let [general, guarded] =
                [&compiled.ptx, &version.ptx].map(|ptx| launch.simulate(ptx, text));
            // Threads race to report a panic, so only its presence is compared.
            let agree =
                general.panic.is_some() == guarded.panic.is_some() && general.args == guarded.args;
            assert!(agree, "{}, {launch:?}\n{text}", version.name);
            counts.guarded += 1;
            counts.without_checks +=
                usize::from(compiled.properties.may_panic && !version.may_panic);
        }
    }
}

fn test_completeness(compiled: &Compiled, text: &str, rng: &mut Rng, counts: &mut Counts) {
    let is_correct = |launch: &Launch| launch.simulate(&compiled.ptx, text).panic.is_none();
    let launches = std::iter::repeat_with(|| Launch::ordinary(rng)).take(LAUNCHES);
    for mut launch in launches.filter(is_correct).take(LAUNCHES / 3) {
        launch.tighten(is_correct);
        let mut versions = compiled.versions.iter();
        let chosen = versions.position(|version| launch.passes(&version.guard));
        counts.correct += 1;
        counts.failing_the_first += usize::from(chosen != Some(0));
        if chosen.is_none() {
            counts.failing_all += 1;
            let last = compiled.versions.last();
            let guard = last.map(|version| GuardStep::describe(&version.guard, &[]));
            println!("{launch:?} fails {guard:#?}\n{text}");
        }
    }
}

#[test]
fn guards_pass_only_launches_that_get_the_general_answer_and_nearly_all_correct_ones() {
    let (mut counts, seeds) = (Counts::default(), crate::tests::seeds(0..60));
    for overflow_checks in [false, true] {
        let own = seeds
            .clone()
            .filter(|seed| (seed % 3 == 0) == overflow_checks);
        let texts =
            Vec::from_iter(own.map(|seed| (seed, programs::kernel(&format!("k{seed}"), seed))));
        let all = String::from_iter(texts.iter().map(|(_, text)| text.as_str()));
        let mut source = MemorySource::new(format!("use kernel_rt::prelude::*;\n{all}"));
        source.settings.overflow_checks = overflow_checks;
        let compiler = Compiler::new(Arc::new(source));
        for (seed, text) in texts {
            let text = format!("with overflow checks {overflow_checks}:\n{text}");
            let compiled = compile(&compiler, format!("k{seed}"))
                .unwrap_or_else(|error| panic!("{error}\n{text}"));
            let mut rng = Rng::with_seed(seed);
            test_soundness(&compiled, &text, &mut rng, &mut counts);
            test_completeness(&compiled, &text, &mut rng, &mut counts);
        }
    }
    println!("{counts:?}");
    assert!(counts.guarded > seeds.clone().count() * LAUNCHES / 2);
    assert!(counts.without_checks > counts.guarded / 16);
    assert!(counts.correct > seeds.count() && counts.failing_all * 100 < counts.correct);
}
