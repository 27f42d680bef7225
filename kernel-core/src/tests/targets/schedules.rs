//! The vector tier's other ways to order a launch: interchanged loops, sub-gangs, lanes along y, and
//! unrolled walks along rows. Each kernel must agree with the scalar tier and the simulator.

use crate::eval::Argument::{self, Scalar};
use crate::tests::targets::harness::{Case, Shape, buffer, words, zeros};

fn scalar(number: u64) -> Argument {
    Scalar(number.into())
}

fn random_words(count: u64) -> Vec<u64> {
    let mut rng = fastrand::Rng::with_seed(count);
    (0..count).map(|_| rng.u32(..).into()).collect()
}

/// A buffer of words, with one more because the simulator has no empty buffers.
fn padded(words: &[u64]) -> Argument {
    buffer::<4>(words.iter().copied().chain([0]))
}

/// A hash that depends on the order of its input, as the kernels below compute it.
fn hash(words: impl IntoIterator<Item = u64>) -> u64 {
    let step = |hash: u32, word| hash.wrapping_mul(31).wrapping_add(word as u32);
    words.into_iter().fold(0, step).into()
}

/// Defines `%total` as the [`hash`] of `%in[%first..%end]`, in steps of `%step`.
const HASH_LOOP: &str = "
    %total: i32 = block 'done { loop 'next(%at = %first, %hash = 0i32) {
      %more = lt.u %at, %end
      if %more {} else { break 'done(%hash) }
      %fits = lt.u %at, %len
      if %fits {} else { panic !bounds(%at) }
      %from = offset %in, %at, 4
      %word: i32 = load %from
      %scaled = mul %hash, 31
      %mixed = add %scaled, %word
      %after = add %at, %step
      continue 'next(%after, %mixed)
    } }";

fn hashing_kernel(before: &str, after: &str) -> Case {
    Case::new(&format!(
        r#"kernel @main(scalar i64, scalar i64, buffer read_only align 4, buffer partitioned align 4)
           global @tile = shared 256
           message !bounds = "{{0}}" (u i64)
           fn @main(%n: i64, %len: i64, %in: ptr, %out: ptr) {{
             %i = index
             {before}
             {HASH_LOOP}
             {after}
             %mine = offset %out, %i, 4
             store %mine, %result
             return
           }}"#
    ))
}

const GRID_STRIDE: &str = "%first = add %i, 0\n%end = add %n, 0\n%step = thread_count";

#[test]
fn a_grid_stride_loop_keeps_the_order_of_each_thread() {
    let loaded = hashing_kernel(GRID_STRIDE, "%result = add %total, 0").load();
    // The last launch has several groups, and ends with a partial gang.
    for (threads, iterations) in [(96, 0), (96, 3), (96, 4), (96, 5), (96, 8), (2100, 9)] {
        for n in [0, 41].map(|more| threads * iterations + more) {
            let input = random_words(n);
            let args = [scalar(n), scalar(n), padded(&input), zeros(4 * threads)];
            let own = |i| hash(input.iter().copied().skip(i).step_by(threads as usize));
            let results = loaded.results(Shape::line(threads), &args);
            assert_eq!(
                words::<4>(&results[1]),
                Vec::from_iter((0..threads as usize).map(own))
            );
        }
    }
}

#[test]
fn a_check_in_a_strip_reports_the_one_thread_that_fails_it() {
    let loaded = hashing_kernel(GRID_STRIDE, "%result = add %total, 0").load();
    for n in [1, 96, 97, 4 * 96, 4 * 96 + 1, 6 * 96 + 40] {
        let args = [scalar(n), scalar(n - 1), zeros(4 * (n - 1)), zeros(4 * 96)];
        for outcome in loaded.run_on_cpu(Shape::line(96), &args) {
            let reported = outcome.panic.map(|record| [record[2], record[5]]);
            assert_eq!(reported, Some([(n - 1) % 96, n - 1]));
        }
    }
}

/// Each thread passes its block's index through shared memory, across the loop.
#[test]
fn the_blocks_of_a_group_keep_their_own_shared_memory() {
    let before = format!(
        "{GRID_STRIDE}
         %t = thread_idx.x
         %block = block_idx.x
         %number: i32 = truncate %block
         %own = offset @tile, %t, 4
         store %own, %number racy
         barrier.block"
    );
    let after = "%u = xor %t, 63
                 %other = offset @tile, %u, 4
                 %passed: i32 = load %other racy
                 %result = add %total, %passed";
    let (threads, n) = (64 * 30, 64 * 30 * 5 + 70);
    let input = random_words(n);
    let args = [scalar(n), scalar(n), padded(&input), zeros(4 * threads)];
    let own = |i| hash(input.iter().copied().skip(i).step_by(threads as usize));
    let want = Vec::from_iter((0..threads).map(|i| (own(i as usize) + i / 64) % (1 << 32)));
    for block in [None, Some([64, 1, 1])] {
        let mut case = hashing_kernel(&before, after);
        case.settings.block = block;
        let loaded = case.load();
        assert!(
            loaded.code.native.workspace.per_block > 4 * 256,
            "blocks run in groups"
        );
        assert_eq!(
            words::<4>(&loaded.results(Shape::line(threads), &args)[1]),
            want
        );
    }
}

/// Row `r` has `r` words from `3 * r`, and some of its lanes return at once.
#[test]
fn a_few_lanes_for_each_row_run_in_sub_gangs() {
    for lanes in [1, 2, 4, 8, 16] {
        let before = format!(
            "%gone = eq %i, %n
             if %gone {{ return }}
             %row = div.u %i, {lanes}
             %lane = rem.u %i, {lanes}
             %start = mul %row, 3
             %first = add %start, %lane
             %end = add %start, %row
             %step = add 0, {lanes}"
        );
        let after = "%votes = ballot true\n%result = add %total, %votes";
        let loaded = hashing_kernel(&before, after).load();
        let (threads, len) = (64 * lanes, 4 * 63);
        let input = random_words(len);
        for gone in [0, 9, threads] {
            let mut args = [
                scalar(gone),
                scalar(len),
                padded(&input),
                zeros(4 * threads),
            ];
            let own = |i: u64| {
                let row = &input[(i / lanes * 3) as usize..(i / lanes * 4) as usize];
                let total = hash(
                    row.iter()
                        .copied()
                        .skip((i % lanes) as usize)
                        .step_by(lanes as usize),
                );
                let votes = !(u32::from(gone / 32 == i / 32) << (gone % 32));
                u64::from(i != gone) * u64::from((total as u32).wrapping_add(votes))
            };
            let results = loaded.results(Shape::line(threads), &args);
            assert_eq!(
                words::<4>(&results[1]),
                Vec::from_iter((0..threads).map(own))
            );

            args[1] = scalar(len - 1);
            for outcome in loaded.run_on_cpu(Shape::line(threads), &args) {
                let reported = outcome.panic.map(|record| [record[2], record[5]]);
                assert_eq!(reported, Some([63 * lanes + 62 % lanes, len - 1]));
            }
        }
    }
}

/// Thread `(x, y, z)` reads `y + z` words from `100 * x`.
#[test]
fn short_rows_run_along_y() {
    let before = "%x = global_idx.x
                  %y = global_idx.y
                  %z = global_idx.z
                  %first = mul %x, 100
                  %count = add %y, %z
                  %end = add %first, %count
                  %step = add 0, 1";
    let after = "%height = global_dim.y\n%low: i32 = truncate %height\n%result = add %total, %low";
    let case = hashing_kernel(before, after);
    assert!(super::tiers::remark(&case).contains("along y"));
    let loaded = case.load();
    for threads @ [width, height, depth] in [[3, 50, 2], [40, 2, 1], [1, 1, 1], [17, 33, 1]] {
        let (shape, len) = (
            Shape::new(threads, [8, 4, 1]),
            100 * (width - 1) + height + depth - 2,
        );
        let input = random_words(len);
        let mut args = [
            scalar(0),
            scalar(len),
            padded(&input),
            zeros(4 * shape.count()),
        ];
        let own = |i| {
            let [x, y, z] = shape.global_idx(i).map(|number| number as usize);
            (hash(input[100 * x..][..y + z].iter().copied()) + height) % (1 << 32)
        };
        let results = loaded.results(shape, &args);
        assert_eq!(
            words::<4>(&results[1]),
            Vec::from_iter((0..shape.count()).map(own))
        );

        args[1] = scalar(len.saturating_sub(1));
        for outcome in loaded.run_on_cpu(shape, &args) {
            let reported = outcome
                .panic
                .map(|record| [record[2], record[3], record[4]]);
            assert_eq!(
                reported,
                (len > 0).then_some(threads.map(|count| count - 1))
            );
        }
    }
}

#[test]
fn an_unrolled_walk_reads_each_element_of_its_row_once() {
    let loaded = Case::new(
        "fn @main(%from: i64, %n: i64, %in: ptr, %out: ptr) {
           %i = index
           %start = mul %i, %n
           %row = offset %in, %start, 4
           %total: i32 = block 'done { loop 'next(%k = %from, %hash = 0i32) {
             %more = lt.u %k, %n
             if %more {} else { break 'done(%hash) }
             %at = offset %row, %k, 4
             %word: i32 = load %at
             %scaled = mul %hash, 31
             %mixed = add %scaled, %word
             %after = add %k, 1
             continue 'next(%after, %mixed)
           } }
           %mine = offset %out, %i, 4
           store %mine, %total
           return
         }",
    )
    .load();
    for (from, n) in (0..10).flat_map(|n| [(0, n), (2, n), (u64::MAX - 1, n)]) {
        let input = random_words(45 * n);
        let args = [scalar(from), scalar(n), padded(&input), zeros(4 * 45)];
        let own = |i| hash((from..n).map(|k| input[(i * n + k) as usize]));
        let results = loaded.results(Shape::line(45), &args);
        assert_eq!(words::<4>(&results[1]), Vec::from_iter((0..45).map(own)));
    }
}

/// Every third thread is idle, and would access memory far outside the buffers. The others reverse the
/// fields of a struct, whose place is a permutation of the index, or is only speculated to be the index.
#[test]
fn structs_that_lie_apart_keep_their_fields() {
    for (ty, size, fields) in [
        ("i32", 4, 2),
        ("f32", 4, 4),
        ("i32", 4, 7),
        ("f32", 4, 3),
        ("i64", 8, 3),
    ] {
        for place in ["xor %i, 5", "min.u %i, 47"] {
            let (stride, mut loads, mut stores) = (size * fields, String::new(), String::new());
            for field in 0..fields {
                let (own, other) = (field * size, (fields - 1 - field) * size);
                loads +=
                    &format!("%a{field} = offset %from, {own}\n%v{field}: {ty} = load %a{field}\n");
                stores += &format!("%b{field} = offset %to, {other}\nstore %b{field}, %v{field}\n");
            }
            let loaded = Case::new(&format!(
                "fn @main(%idle: i64, %in: ptr, %out: ptr) {{
                   %i = index
                   %third = rem.u %i, 3
                   %is_idle = eq %third, %idle
                   %near = {place}
                   %place = select %is_idle, 99999999999, %near
                   if %is_idle {{ return }}
                   %from = offset %in, %place, {stride}
                   %to = offset %out, %near, {stride}
                   {loads}{stores}
                   return
                 }}"
            ))
            .load();
            let input = Vec::from_iter((0..48 * stride).map(|at| at % 113));
            for idle in [1, 3] {
                let mut want = vec![0; input.len()];
                for i in (0..48).filter(|i| i % 3 != idle) {
                    let start = stride * if place.starts_with("xor") { i ^ 5 } else { i };
                    for byte in 0..stride {
                        let from = (fields - 1 - byte / size) * size + byte % size;
                        want[(start + byte) as usize] = input[(start + from) as usize] as u8;
                    }
                }
                let args = [scalar(idle), buffer::<1>(input.clone()), zeros(48 * stride)];
                assert_eq!(
                    loaded.results(Shape::line(48), &args)[1],
                    want,
                    "{fields} of {ty}"
                );
            }
        }
    }
}

/// Each operation is at the edge of 32 bits, so a wrong bound would lose its high half.
#[test]
fn narrowed_integers_keep_their_high_bits() {
    let operations = [
        "add %half, %half",
        "add %half, 2147483648",
        "add %half, 2147483649",
        "add %word, 1",
        "mul %half, 2",
        "mul %half, 3",
        "shl %half, 1",
        "shl %half, 2",
        "shl 1, %small",
        "shl 2, %small",
        "shr.u %word, %small",
        "shr.u %word, 32",
        "shr.u %long, 1",
        "sub %half, %word",
        "rem.u %long, 16",
        "rem.u %long, 15",
        "rem.u %long, 4294967296",
        "rem.u %word, 4294967297",
        "div.u %word, 3",
        "div.u %word, %n",
        "rem.u %word, %n",
        "and %long, %word",
        "or %half, %word",
        "min.u %long, %word",
        "min.s %half, %word",
        "max.u %half, %word",
        "select %signed, %half, %word",
        "select %unsigned, %half, %long",
        "float_to_int.u %float",
    ];
    let (count, mut text) = (operations.len() as u64, String::new());
    for (at, operation) in operations.iter().enumerate() {
        text += &format!(
            "%r{at}: i64 = {operation}\n%p{at} = offset %mine, {at}, 8\nstore %p{at}, %r{at}\n"
        );
    }
    let loaded = Case::new(&format!(
        "fn @main(%n: i64, %in: ptr, %out: ptr) {{
           %i = index
           %from = offset %in, %i, 8
           %mine = offset %out, %i, {}
           %long: i64 = load %from
           %low: i32 = truncate %long
           %word: i64 = extend.u %low
           %half = shr.u %word, 1
           %small = and %word, 31
           %signed = lt.s %half, %word
           %unsigned = lt.u %half, %word
           %float: f64 = int_to_float.u %word
           {text}
           return
         }}",
        8 * count
    ))
    .load();
    let edges = [
        0,
        1,
        31,
        (1 << 31) - 1,
        1 << 31,
        u32::MAX.into(),
        1 << 32,
        u64::MAX,
    ];
    for n in [1, 8, 12, 1 << 32] {
        let args = [
            scalar(n),
            buffer::<8>(edges.repeat(4)),
            zeros(8 * count * 32),
        ];
        let results = loaded.results(Shape::line(32), &args);
        assert!(words::<8>(&results[1]).contains(&(1 << 32)));
    }
}

/// A warp loads with each of these indices, from a buffer that ends at the last of them.
#[test]
fn indices_in_a_pattern_load_the_right_elements() {
    let patterns = [
        ("div.u %i, 4", (|i| i / 4) as fn(u64) -> u64),
        ("shr.u %shifted, 3", |i| (i + 5) / 8),
        ("min.u %lane, 7", |i| (i % 32).min(7)),
        ("xor %lane, 21", |i| (i % 32) ^ 21),
    ];
    for (definition, index) in patterns {
        let loaded = Case::new(&format!(
            "fn @main(%in: ptr, %out: ptr) {{
               %i = index
               %lane = lane
               %shifted = add %i, 5
               %at = {definition}
               %from = offset %in, %at, 4
               %word: i32 = load %from
               barrier.warp
               %mine = offset %out, %i, 4
               store %mine, %word
               return
             }}"
        ))
        .load();
        let input = random_words((0..128).map(index).max().unwrap() + 1);
        let results = loaded.results(
            Shape::line(128),
            &[buffer::<4>(input.clone()), zeros(4 * 128)],
        );
        let want = Vec::from_iter((0..128).map(|i| input[index(i) as usize]));
        assert_eq!(words::<4>(&results[1]), want, "{definition}");
    }
}
