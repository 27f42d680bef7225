//! The vector tier's optimisations, each at its edge cases.

use crate::eval::Argument::{self, Scalar};

use crate::tests::targets::harness::{Case, Shape, buffer, words, zeros};

fn scalar(number: u64) -> Argument {
    Scalar(number.into())
}

/// Speculative code has no panics of its own, so the fallback must find the very first failing
/// thread.
#[test]
fn a_check_fails_at_its_first_bad_thread_in_speculative_code() {
    let failing = [
        "%fits = lt.u %at, %len
         if %fits {} else { panic !bounds(%at) }",
        "block 'done { loop 'next(%k = 0) {
           %more = le.u %k, %i
           if %more {} else { break 'done }
           %fits = lt.u %at, %len
           if %fits {} else { panic !bounds(%at) }
           %after = add %k, 50
           continue 'next(%after)
         } }",
    ];
    for check in failing {
        let loaded = Case::new(&format!(
            r#"message !bounds = "{{0}}" (u i64)
               fn @main(%len: i64, %shift: i64) {{
                 %i = index
                 %at = add %i, %shift
                 {check}
                 return
               }}"#
        ))
        .load();
        let edges = [0, 1, 15, 16, 31, 32, 33, 63, 64, 65, 447, 448];
        for shift in [0, (1 << 32) - 40, u64::MAX - 447, u64::MAX - 70] {
            for len in edges.map(|edge| shift.saturating_add(edge)) {
                let first = (0..448u64).find(|i| i.wrapping_add(shift) >= len);
                for outcome in loaded.run_on_cpu(Shape::line(448), &[scalar(len), scalar(shift)]) {
                    let reported = outcome.panic.map(|record| record[2]);
                    assert_eq!(reported, first, "{len} elements from {shift}");
                }
            }
        }
    }
}

#[test]
fn bailing_out_repeats_no_effect() {
    let loaded = Case::new(
        "fn @main(%edge: i64, %out: ptr) {
           %i = index
           %mine = offset %out, %i, 4
           block 'done { loop 'next(%at = %i) {
             %more = lt.u %at, 200
             if %more {} else { break 'done }
             %old: i32 = load %mine
             %new = add %old, 1
             store %mine, %new
             %stops = lt.u %edge, %at
             if %stops { break 'done }
             %after = add %at, 64
             continue 'next(%after)
           } }
           return
         }",
    )
    .load();
    for edge in [0, 40, 100, 1000] {
        let iterations = |i| {
            let all = Vec::from_iter((i..200).step_by(64));
            all.iter()
                .position(|&at| edge < at)
                .map_or(all.len(), |last| last + 1) as u64
        };
        let results = loaded.results(Shape::line(224), &[scalar(edge), zeros(4 * 224)]);
        assert_eq!(
            words::<4>(&results[0]),
            Vec::from_iter((0..224).map(iterations))
        );
    }
}

#[test]
fn interleaved_accesses_keep_their_fields_in_any_order() {
    for (order, size) in [
        (&[1, 0][..], 8),
        (&[2, 0, 1], 1),
        (&[0, 1, 2], 4),
        (&[3, 1, 0, 2], 4),
        (&[0, 2, 2], 2),
    ] {
        let (count, ty) = (order.len() as u64, format!("i{}", 8 * size));
        let mut text =
            format!("fn @main(%in: ptr, %out: ptr) {{\n%i = index\n%first = mul %i, {count}\n");
        for (at, field) in order.iter().enumerate() {
            text += &format!(
                "%k{at} = add %first, {field}\n%p{at} = offset %in, %k{at}, {size}\n%v{at}: {ty} = load %p{at}\n"
            );
        }
        // Each field takes what the next load gave.
        for at in 0..order.len() {
            text += &format!(
                "%q{at} = offset %out, %k{at}, {size}\nstore %q{at}, %v{}\n",
                (at + 1) % order.len()
            );
        }
        let bytes = 250 * count * size;
        let input = Vec::from_iter((0..bytes).map(|byte| (byte * 7 % 251 + 1) as u8));
        let mut expected = vec![0; input.len()];
        let place = |i: u64, field: u64| {
            ((i * count + field) * size) as usize..((i * count + field + 1) * size) as usize
        };
        for i in 0..250 {
            for (at, &field) in order.iter().enumerate() {
                expected[place(i, field)]
                    .copy_from_slice(&input[place(i, order[(at + 1) % order.len()])]);
            }
        }
        let loaded = Case::new(&(text + "return }")).load();
        let results = loaded.results(Shape::line(250), &[Argument::Memory(input), zeros(bytes)]);
        assert_eq!(results[1], expected, "{order:?}");
    }
}

/// The store runs down the grid, so blocks are taken in strips, of which the last is short.
#[test]
fn strips_visit_each_block_once() {
    let case = Case::new(
        "fn @main(%out: ptr) {
           %x = block_idx.x
           %y = global_idx.y
           %z = block_idx.z
           %lane = thread_idx.x
           %columns = grid_dim.x
           %rows = grid_dim.y
           %plane = mul %z, %columns
           %column = add %plane, %x
           %top = mul %column, %rows
           %block = add %top, %y
           %first = offset %out, %block, 64
           %mine = offset %first, %lane, 4
           %old: i32 = load %mine
           %new = add %old, 1
           store %mine, %new
           return
         }",
    );
    let loaded = case.with_block([16, 1, 1]).load();
    for [x, y, z] in [[1, 1, 1], [3, 7, 1], [5, 8, 2], [2, 9, 3], [3, 21, 2]] {
        let shape = Shape::new([16 * x, y, z], [16, 1, 1]);
        let results = loaded.results(shape, &[zeros(4 * shape.count())]);
        assert_eq!(words::<4>(&results[0]), vec![1; shape.count() as usize]);
    }
}

#[test]
fn a_block_ends_once_its_last_thread_has() {
    let case = Case::new(
        "fn @main(%out: ptr) {
           %i = index
           %mine = offset %out, %i, 8
           loop 'next(%k = 0) {
             %done = eq %k, %i
             if %done { return }
             barrier.block
             %after = add %k, 1
             store %mine, %after
             continue 'next(%after)
           }
         }",
    );
    let results = case
        .load()
        .results(Shape::new([80, 1, 1], [40, 1, 1]), &[zeros(8 * 80)]);
    assert_eq!(words::<8>(&results[0]), Vec::from_iter(0..80));
}

/// The calls have more combinations of argument shapes than a function gets clones.
#[test]
fn a_gang_calls_for_its_active_lanes_only() {
    let case = Case::new(
        r#"kernel @main(scalar i64, buffer read_only align 8, buffer partitioned align 8)
           message !large = "{0}" (u i64)
           fn @steps(%n: i64, %limit: i64) -> (i64, bool) {
             %large = lt.u %limit, %n
             if %large { panic !large(%n) }
             loop 'next(%left = %n, %count = 0) {
               %odd: bool = truncate %count
               %done = eq %left, 0
               if %done { return(%count, %odd) }
               %half = shr.u %left, 1
               %more = add %count, 1
               continue 'next(%half, %more)
             }
           }
           fn @main(%limit: i64, %in: ptr, %out: ptr) {
             %i = index
             %from = offset %in, %i, 8
             %loaded: i64 = load %from
             %a, %odd = call @steps(%i, %limit)
             if %odd { return }
             %b, %x = call @steps(%limit, %limit)
             %twice = mul %i, 2
             %c, %y = call @steps(%twice, -1)
             %d, %z = call @steps(%loaded, %limit)
             %ab = add %a, %b
             %cd = add %c, %d
             %sum = add %ab, %cd
             %mine = offset %out, %i, 8
             store %mine, %sum
             return
           }"#,
    );
    let (loaded, steps) = (case.load(), |n: u64| u64::from(64 - n.leading_zeros()));
    let runs = |i| steps(i) % 2 == 0;
    let input = |i| if runs(i) { 3 * i } else { u64::MAX };
    let args = |limit| [scalar(limit), buffer::<8>((0..100).map(input)), zeros(800)];
    let sum = |i| {
        if runs(i) {
            steps(i) + steps(300) + steps(2 * i) + steps(3 * i)
        } else {
            0
        }
    };
    let results = loaded.results(Shape::line(100), &args(300));
    assert_eq!(words::<8>(&results[1]), Vec::from_iter((0..100).map(sum)));
    for outcome in loaded.run_on_cpu(Shape::line(100), &args(120)) {
        assert_eq!(
            outcome.panic.map(|record| [record[2], record[5]]),
            Some([41, 123])
        );
    }
}

#[test]
fn an_affine_value_is_divided_exactly_whether_or_not_it_crosses_a_multiple() {
    for stride in [1u64, 3] {
        let loaded = Case::new(&format!(
            "fn @main(%shift: i64, %divisor: i64, %quotients: ptr, %remainders: ptr) {{
               %i = index
               %scaled = mul %i, {stride}
               %x = add %scaled, %shift
               %quotient = div.u %x, %divisor
               %remainder = rem.u %x, %divisor
               %q = offset %quotients, %i, 8
               store %q, %quotient
               %r = offset %remainders, %i, 8
               store %r, %remainder
               return
             }}"
        ))
        .load();
        let spans = [4, 8, 16, 32, 64].map(|width| (width - 1) * stride);
        let near_spans = spans.into_iter().flat_map(|at| [at - 1, at, at + 1]);
        for divisor in near_spans.chain([1, 1000, 1 << 32, u64::MAX - 20, u64::MAX]) {
            for shift in [0, divisor - 1, (1 << 32) - 40, u64::MAX - 70] {
                let arguments = [scalar(shift), scalar(divisor), zeros(1600), zeros(1600)];
                let results = loaded.results(Shape::line(200), &arguments);
                let values = (0..200).map(|i| shift.wrapping_add(i * stride));
                assert_eq!(
                    (words::<8>(&results[0]), words::<8>(&results[1])),
                    values.map(|x| (x / divisor, x % divisor)).unzip(),
                    "from {shift} by {stride}, over {divisor}"
                );
            }
        }
    }
}

/// Lanes restart the loop from two places and at different times, but with the same counter.
#[test]
fn lanes_that_continue_early_keep_their_own_values() {
    let case = Case::new(
        "fn @main(%n: i64, %out: ptr) {
           %i = index
           %total: i64 = block 'done { loop 'next(%k = 0, %sum = %i, %last = 0) {
             %more = lt.u %k, %n
             if %more {} else { %both = add %sum, %last break 'done(%both) }
             %after = add %k, 1
             %mixed = mul %sum, %after
             %odd: bool = truncate %sum
             if %odd { continue 'next(%after, %mixed, %last) }
             %larger = add %sum, %k
             continue 'next(%after, %larger, %mixed)
           } }
           %mine = offset %out, %i, 8
           store %mine, %total
           return
         }",
    );
    let step = |(sum, last): (u64, u64), k| match sum % 2 {
        1 => (sum * (k + 1), last),
        _ => (sum + k, sum * (k + 1)),
    };
    let expected = (0..70).map(|i| (0..6).fold((i, 0), step));
    let results = (case.load()).results(Shape::line(70), &[scalar(6), zeros(560)]);
    let expected = Vec::from_iter(expected.map(|(sum, last)| sum + last));
    assert_eq!(words::<8>(&results[0]), expected);
}

/// The last gang never defines the value, so the block cannot keep just one copy of it.
#[test]
fn a_value_that_only_some_gangs_define_survives_a_barrier() {
    let case = Case::new(
        "fn @main(%n: i64, %out: ptr) {
           %t = thread_idx.x
           %low = lt.u %t, 5
           %payload: i64 = block 'some {
             if %low { %tripled = mul %n, 3 break 'some(%tripled) }
             break 'some(undef.i64)
           }
           barrier.block
           if %low { %mine = offset %out, %t, 8 store %mine, %payload }
           return
         }",
    );
    let shape = Shape::new([64, 1, 1], [64, 1, 1]);
    let results = case.load().results(shape, &[scalar(7), zeros(40)]);
    assert_eq!(words::<8>(&results[0]), [21; 5]);
}

/// A row of one thread more than the width takes two gangs, and each gang needs its own spill slots
/// or coroutine frame. A barrier that depends on writable memory rules out fission.
#[test]
fn a_block_of_short_rows_has_room_for_all_its_gangs() {
    for barrier in [
        "barrier.block",
        "%first: i64 = load %in
         %waits = eq %first, 0
         if %waits { barrier.block }",
    ] {
        let loaded = Case::new(&format!(
            "fn @main(%in: ptr, %out: ptr) {{
               %i = index
               %from = offset %in, %i, 8
               %x: i64 = load %from
               %to = offset %out, %i, 8
               %y: i64 = load %to
               {barrier}
               %sum = add %x, %y
               store %to, %sum
               return
             }}"
        ))
        .load();
        for block in [[9, 113, 1], [17, 60, 1]] {
            let shape = Shape::new(block, block);
            let numbers = |factor| (0..shape.count()).map(move |i| factor * i);
            let results = loaded.results(shape, &[1, 2].map(|factor| buffer::<8>(numbers(factor))));
            assert_eq!(words::<8>(&results[1]), Vec::from_iter(numbers(3)));
        }
    }
}

/// Without its workaround, LLVM never finishes compiling this for AVX-512.
#[test]
fn a_mask_can_be_added_as_ones_and_zeros() {
    let loaded = Case::new(
        "fn @main(%out: ptr) {
           %i = index
           %mine = offset %out, %i, 4
           %old: i32 = load %mine
           %is_early = lt.u %i, 2
           %one: i32 = extend.u %is_early
           %scaled = mul %old, 31
           %sum = add %scaled, %one
           %new = mul %sum, 31
           store %mine, %new
           return
         }",
    )
    .load();
    let results = loaded.results(Shape::line(70), &[buffer::<4>(0..70)]);
    let want = (0..70).map(|i| (i * 31 + u64::from(i < 2)) * 31);
    assert_eq!(words::<4>(&results[0]), Vec::from_iter(want));
}
