//! Compares the vector tier with the scalar tier and with the interpreter.

use crate::Report;
use crate::eval::{Argument, Trap, run_thread};
use crate::target::{Cpu, Target};

use crate::tests::targets::generator::{CELLS, Generator, INPUT_WORDS, Style};
use crate::tests::targets::harness::{Case, Outcome, Shape, buffer, words, zeros};

fn arguments(seed: u64, shape: Shape) -> [Argument; 4] {
    let mut rng = fastrand::Rng::with_seed(seed);
    [
        Argument::Scalar(rng.u128(1..70)),
        buffer::<4>((0..INPUT_WORDS).map(|_| rng.u64(..) >> rng.choice([32, 57, 60]).unwrap())),
        zeros(4 * CELLS * shape.count()),
        zeros(4),
    ]
}

pub(super) fn remark(case: &Case) -> String {
    let mut report = Report::default();
    Cpu.compile(&case.kernel, &case.settings, &mut report)
        .unwrap();
    report.remarks.remove(0).message
}

fn check_against_interpreter(seed: u64, case: &Case, shape: Shape, outcomes: &[Outcome]) {
    let mut args = arguments(seed, shape);
    let mut run = |index| {
        run_thread(&case.kernel, &mut args, &|query| {
            Some(shape.answer(index, query))
        })
    };
    let traps: Vec<_> = (0..shape.count())
        .map(|index| run(index).err().map(|error| error.trap))
        .collect();
    for outcome in outcomes {
        let Some(record) = &outcome.panic else {
            assert_eq!(traps.iter().flatten().next(), None, "seed {seed}");
            assert!(outcome.args == args, "seed {seed} differs in {shape:?}");
            continue;
        };
        let index = (0..shape.count()).find(|&index| shape.global_idx(index) == record[2..5]);
        let reported = Trap::Panic(record[5].to_string());
        assert_eq!(
            traps[index.unwrap() as usize],
            Some(reported),
            "seed {seed}"
        );
    }
}

#[test]
fn divergent_kernels_agree_with_the_interpreter() {
    for seed in crate::tests::seeds(0..10) {
        let small = (0..3).map(|more| (3 * seed + more, Style::Small));
        for (seed, style) in small.chain([(seed, Style::Threads), (seed, Style::Blocks)]) {
            let mut case = Case::new(&Generator::kernel(seed, style));
            let block = [32, 2, 1];
            case.settings.block = (seed % 2 == 0).then_some(block.map(|threads| threads as u32));
            let loaded = case.load();
            for threads in [[90, 2, 1], [45, 3, 1]] {
                let shape = Shape::new(threads, block);
                check_against_interpreter(
                    seed,
                    &case,
                    shape,
                    &loaded.run(shape, &arguments(seed, shape)),
                );
            }
            if seed % 4 == 0 && style != Style::Small {
                case.settings.config.host_triple = "aarch64-unknown-linux-gnu".to_owned();
                assert_eq!(case.native().variants.len(), 2);
            }
        }
    }
}

#[test]
fn cooperating_kernels_agree_between_tiers() {
    for seed in crate::tests::seeds(0..10) {
        let narrow = [[64, 1, 1], [16, 4, 1], [8, 8, 1]][seed as usize % 3];
        for (style, block) in [(Style::Barriers, narrow), (Style::Warps, [32, 2, 1])] {
            let mut case = Case::new(&Generator::kernel(seed, style));
            case.settings.block = (seed % 2 == 0).then_some(block.map(|threads| threads as u32));
            let shape = Shape::new([2 * block[0], block[1], 1], block);
            let outcomes = case.load().run(shape, &arguments(seed, shape));
            for outcome in &outcomes {
                let both_panic = outcome.panic.is_some() && outcomes[0].panic.is_some();
                assert!(
                    both_panic || *outcome == outcomes[0],
                    "seed {seed} differs in {shape:?}"
                );
            }
        }
    }
}

#[test]
fn the_first_failing_lane_is_reported() {
    let case = Case::new(
        r#"message !bounds = "{0} {1}" (u i64, u i64)
           fn @main(%len: i64, %shift: i64) {
             %i = index
             %at = add %i, %shift
             %fits = lt.u %at, %len
             if %fits {} else { panic !bounds(%at, %len) }
             return
           }"#,
    );
    let loaded = case.load();
    let large = 1 << 40;
    for (len, shift) in [
        (100, 0),
        (99, 0),
        (0, 0),
        (37, 5),
        (u64::MAX, u64::MAX - 50),
        (large + 70, large),
    ] {
        let args = [len, shift].map(|number| Argument::Scalar(number.into()));
        let first = (0..100u64).find(|i| i.wrapping_add(shift) >= len);
        for outcome in loaded.run_on_cpu(Shape::line(100), &args) {
            let reported = outcome
                .panic
                .map(|record| [record[2], record[5], record[6]]);
            assert_eq!(reported, first.map(|i| [i, i.wrapping_add(shift), len]));
        }
    }
}

#[test]
fn a_remark_says_which_tier_runs() {
    let scale = |stride: u32| {
        Case::new(&format!(
            "fn @main(%p: ptr) {{
               %i = index
               %at = offset %p, %i, {stride}
               %old: f32 = load %at
               %new = fmul %old, 2.0
               store %at, %new
               return
             }}"
        ))
    };
    assert!(remark(&scale(4)).ends_with("threads at a time"));
    assert!(remark(&scale(4096)).ends_with("vectors would be slower"));
    let split_warp = Case::new(
        "fn @main(%p: ptr) {
           %i = index
           %odd: bool = truncate %i
           if %odd { barrier.warp }
           barrier.warp
           return
         }",
    );
    assert!(remark(&split_warp).ends_with("may skip a barrier or warp operation"));
}

/// Bytes wrap within a few gangs, so the gangs meet the edge cases of every scalar test on affine
/// values.
#[test]
fn scalar_tests_of_affine_values_hold_where_they_wrap() {
    let definitions = [
        "add %up, 0",
        "sub %q, %up",
        "mul %up, 3",
        "min.u %up, %q",
        "max.s %up, %q",
        "rem.u %up, 100",
        "div.s %up, 50",
    ];
    let tests = [
        "eq",
        "lt.u",
        "le.u",
        "le.s",
        "overflows.add.u",
        "overflows.sub.s",
        "overflows.mul.s",
    ];
    for definition in definitions {
        let mut text = format!(
            "global @limits = constant align 1 [00 01 02 1f 63 7e 7f 80 81 f0 fe ff]
             fn @main(%out: ptr) {{
               %i = index
               %x = global_idx.x
               %y = global_idx.y
               %at = offset @limits, %y
               %q: i8 = load %at
               %shifted = add %x, %y
               %up: i8 = truncate %shifted
               %far = add %x, 1000
               %a = {definition}
               %mine = offset %out, %i, 16\n"
        );
        let pairs = tests
            .iter()
            .flat_map(|test| ["%a, %q", "%q, %a"].map(|args| format!("{test} {args}")));
        for (at, test) in pairs.enumerate() {
            // A select between affine values is speculated with the same scalar test as a bounds
            // check.
            text += &format!(
                "%t{at} = {test}
                 %c{at} = select %t{at}, %x, %far
                 %r{at} = lt.u %c{at}, 1000
                 %b{at} = xor %r{at}, %t{at}
                 %w{at}: i8 = extend.u %t{at}
                 %v{at} = select %b{at}, 7i8, %w{at}
                 %p{at} = offset %mine, {at}
                 store %p{at}, %v{at}\n"
            );
        }
        let (case, shape) = (
            Case::new(&(text + "return }")),
            Shape::new([270, 12, 1], [64, 1, 1]),
        );
        let results = case.load().results(shape, &[zeros(16 * shape.count())]);
        assert!(results[0].contains(&1), "{definition}");
    }
}

/// The index is speculated to stay affine throughout the loop, which holds until its step
/// overflows.
#[test]
fn a_stepped_range_may_wrap_in_some_lanes() {
    let case = Case::new(
        "fn @main(%start: i64, %end: i64, %out: ptr) {
           %i = index
           %first = add %start, %i
           %total: i64 = block 'done { loop 'next(%at = %first, %sum = 0) {
             %more = lt.u %at, %end
             if %more {} else { break 'done(%sum) }
             %stepped = add %at, 50
             %fits = le.u %at, %stepped
             %after = select %fits, %stepped, %end
             %larger = add %sum, %at
             continue 'next(%after, %larger)
           } }
           %mine = offset %out, %i, 8
           store %mine, %total
           return
         }",
    );
    let loaded = case.load();
    for (start, end) in [(0, 333), (u64::MAX - 170, u64::MAX), (u64::MAX - 20, 90)] {
        let sum = |i| {
            (start.wrapping_add(i)..end)
                .step_by(50)
                .fold(0, u64::wrapping_add)
        };
        let results = loaded.results(
            Shape::line(50),
            &[
                Argument::Scalar(start.into()),
                Argument::Scalar(end.into()),
                zeros(400),
            ],
        );
        assert_eq!(words::<8>(&results[0]), Vec::from_iter((0..50).map(sum)));
    }
}
