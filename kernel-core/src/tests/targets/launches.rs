//! Indices, parameters, memory, calls and panics.

use std::fmt::Write;

use crate::Report;
use crate::abi::Schedule;
use crate::eval::Argument::{self, Scalar};
use crate::ir::{self, Op};
use crate::target::{Cpu, Target};

use crate::tests::targets::harness::{Case, Shape, buffer, words, zeros};

fn check_queries(names: &[&str], schedule: Schedule) {
    let axes = |name: &&str| match name.ends_with('.') {
        true => ["x", "y", "z"].map(|axis| format!("{name}{axis}")).to_vec(),
        false => vec![name.to_string()],
    };
    let names: Vec<_> = names.iter().flat_map(axes).collect();
    let mut text = "fn @main(%out: ptr) {\n".to_owned();
    for (at, name) in names.iter().enumerate() {
        writeln!(text, "%q{at} = {name}").unwrap();
    }
    writeln!(text, "%mine = offset %out, %q0, {}", 8 * names.len()).unwrap();
    for at in 0..names.len() {
        writeln!(text, "%p{at} = offset %mine, {at}, 8\nstore %p{at}, %q{at}").unwrap();
    }
    let case = Case::new(&(text + "return }"));
    let mut queries = Vec::new();
    ir::walk(
        &case.kernel.module.functions[case.kernel.entry].body,
        &mut |inst| {
            if let Op::Query(query) = inst.op {
                queries.push(query);
            }
        },
    );
    let loaded = case.load();
    assert_eq!(loaded.code.native.schedule, schedule);
    for shape in [
        Shape::line(1),
        Shape::line(333),
        Shape::new([37, 5, 3], [20, 2, 2]),
        Shape::new([1, 9, 11], [1, 4, 8]),
    ] {
        let answers = |index| queries.iter().map(move |&query| shape.answer(index, query));
        let expected: Vec<_> = (0..shape.count()).flat_map(answers).collect();
        let results = loaded.results(shape, &[zeros(8 * expected.len() as u64)]);
        assert_eq!(words::<8>(&results[0]), expected, "{shape:?}");
    }
}

#[test]
fn each_thread_runs_once_and_knows_its_place() {
    check_queries(&["index", "thread_count"], Schedule::Threads);
    check_queries(&["index", "global_idx.", "global_dim."], Schedule::Threads);
    check_queries(
        &["index", "thread_count", "global_idx.y"],
        Schedule::Threads,
    );
    let in_blocks = [
        "index",
        "global_idx.",
        "thread_idx.",
        "block_idx.",
        "block_dim.",
        "grid_dim.",
        "lane",
    ];
    check_queries(&in_blocks, Schedule::Blocks);
}

#[test]
fn parameters_and_constants_are_read_in_place() {
    let case = Case::new(
        "kernel @main(scalar i8, bytes 6 align 2, scalar f64, buffer partitioned align 8)
         global @text = constant align 1 [2e 4c 20 7b 22 00]
         global @packed = constant align 1 [09 01 00 00 00 00 00 00 00 05] [1: @text]
         fn @main(%small: i8, %table: ptr, %scale: f64, %out: ptr) {
           %i = index
           %at = offset %table, %i, 2
           %entry: i16 = load %at
           %field = offset @packed, 1
           %letters: ptr = load %field align 1
           %letter_at = offset %letters, %i
           %letter: i8 = load %letter_at
           %byte = add %letter, %small
           %wide: i16 = extend.u %byte
           %sum = add %wide, %entry
           %float: f64 = int_to_float.u %sum
           %scaled = fmul %float, %scale
           %mine = offset %out, %i, 8
           store %mine, %scaled
           return
         }",
    );
    let ptx = case.ptx().text;
    assert!(ptx.contains(".param .align 2 .b8 main_param_6[6]"), "{ptx}");
    assert!(!ptx.contains(".local"), "{ptx}");
    let args = [
        Scalar(1),
        buffer::<2>([100, 200, 300]),
        Scalar(0.5f64.to_bits().into()),
        zeros(24),
    ];
    let results = case.load().results(Shape::line(3), &args);
    assert_eq!(
        words::<8>(&results[1]),
        [88.5, 116.5, 212.0].map(f64::to_bits)
    );
}

const NESTED_PANIC: &str = r#"
    global @word = constant align 1 [68 65 79]
    message !unused = "never"
    message !bad = "{0} {1} {2} {3} {4}" (s i8, str, u i128, float f32, bool)
    fn @main(%victim: i64, %out: ptr) {
      %i = index
      %value, %flag, %wide = call @outer(%victim, 3)
      %mine = offset %out, %i, 8
      store %mine, %value
      return
    }
    fn @outer(%victim: i64, %depth: i64) -> (i64, bool, i128) {
      %is_last = eq %depth, 0
      if %is_last {
        %i = index
        %hit = eq %i, %victim
        if %hit { panic !bad(-2i8, @word, 3, -1i128, 1.5f32, true) at #77.5 }
        return(%i, %hit, 1i128)
      }
      %less = sub %depth, 1
      %inner, %flag, %wide = call @outer(%victim, %less)
      %tripled = mul %inner, 3
      %mixed = xor %tripled, 1
      return(%mixed, %flag, %wide)
    }"#;

#[test]
fn a_panic_in_a_called_function_fills_the_record_and_ends_the_thread() {
    let case = Case::new(NESTED_PANIC);
    let ptx = case.ptx();
    assert!(
        ptx.text.contains("exit;") && !ptx.text.contains("trap"),
        "{}",
        ptx.text
    );
    assert!(ptx.stack.is_some_and(|stack| stack.most > 4096));

    let (loaded, shape) = (case.load(), Shape::new([21, 4, 2], [8, 8, 1]));
    let results = loaded.results(shape, &[Scalar(999), zeros(8 * 168)]);
    let mix = |n: u64| (n * 3) ^ 1;
    assert_eq!(
        words::<8>(&results[0]),
        Vec::from_iter((0..168).map(|i| mix(mix(mix(i)))))
    );

    for outcome in loaded.run(shape, &[Scalar(131), zeros(8 * 168)]) {
        let record = outcome.panic.unwrap();
        let location = ir::LocationId::from_raw((record[1] as u32).into());
        assert_eq!(case.kernel.module.locations[location].line, 77);
        assert_eq!(record[0], 1 << 32 | 1);
        assert_eq!(record[2..8], [5, 2, 1, 0xfe, 3, 0x79_6568]);
        assert_eq!(
            record[39..43],
            [u64::MAX, u64::MAX, 1.5f32.to_bits().into(), 1]
        );
        let Argument::Memory(out) = &outcome.args[1] else {
            unreachable!()
        };
        assert_eq!(words::<8>(out)[131], 0);
    }
}

#[test]
fn a_large_frame_is_probed_counted_and_copied_within() {
    let case = Case::new(
        "fn @main(%out: ptr) {
           slot $big size 80000 align 64
           %i = index
           block 'filled { loop 'next(%k = 0) {
             %done = eq %k, 10000
             if %done { break 'filled }
             %at = offset $big, %k, 8
             store %at, %k
             %after = add %k, 1
             continue 'next(%after)
           } }
           %shifted = offset $big, 8
           %size = mul %i, 800
           copy %shifted, $big, %size align 8
           %probe = offset $big, 150, 8
           %value: i64 = load %probe
           %mine = offset %out, %i, 8
           store %mine, %value
           return
         }",
    );
    assert_eq!(case.ptx().stack, None);
    let loaded = case.load();
    assert!(loaded.code.native.stack_bytes > 80000);
    assert!(loaded.code.native.assembly.contains("4096"), "no probe");
    let results = loaded.results(Shape::line(4), &[zeros(32)]);
    assert_eq!(words::<8>(&results[0]), [150, 150, 149, 149]);
}

#[test]
fn atomics_combine_every_thread() {
    let case = Case::new(
        "fn @main(%cells: ptr) {
           %i = index
           %n = sub %i, 7
           %float: f64 = int_to_float.u %i
           %p1 = offset %cells, 1, 8
           %p2 = offset %cells, 2, 8
           %p3 = offset %cells, 3, 8
           %p4 = offset %cells, 4, 8
           %p5 = offset %cells, 5, 8
           %p6 = offset %cells, 6, 8
           %a = atomic.add %cells, %i
           %b = atomic.min.s %p1, %n
           %c = atomic.max.u %p2, %n
           %d = atomic.xor %p3, %i
           %e = atomic.add %p4, %float
           %f = atomic.swap %p5, 2.0f64
           fence
           loop 'retry {
             %old: i64 = load %p6 atomic
             %new = add %old, 2
             %seen = compare_exchange %p6, %old, %new
             %won = eq %seen, %old
             if %won { return }
             continue 'retry
           }
         }",
    );
    let results = case.load().results(Shape::line(99), &[zeros(56)]);
    let expected = [
        4851,
        -7i64 as u64,
        u64::MAX,
        99,
        4851f64.to_bits(),
        2f64.to_bits(),
        198,
    ];
    assert_eq!(words::<8>(&results[0]), expected);
}

#[test]
fn symbols_and_labels_carry_the_prefix() {
    let assembly = Case::new(NESTED_PANIC).native().assembly;
    let labels: Vec<_> = assembly
        .lines()
        .filter_map(|line| line.strip_suffix(':'))
        .collect();
    assert!(labels.len() > 4);
    assert!(
        labels.iter().all(|label| label.contains("test_")),
        "{labels:?}"
    );
}

#[test]
fn other_hosts_get_no_native_code() {
    let mut case = Case::new("fn @main() { return }");
    case.settings.config.host_triple = "riscv64gc-unknown-linux-gnu".to_owned();
    let native = Cpu.compile(&case.kernel, &case.settings, &mut Report::default());
    assert!(native.unwrap().is_none());
}

#[test]
fn a_long_kernel_runs_and_panics_like_a_short_one() {
    const STEPS: u64 = 250;
    let mut text =
        "message !big = \"big\"\nfn @main(%limit: i64, %out: ptr) {\n%i = index\n%v0 = add %i, 1\n"
            .to_owned();
    for step in 0..STEPS {
        writeln!(
            text,
            "%a{step} = mul %v{step}, 77\n%b{step} = shr.u %a{step}, 9"
        )
        .unwrap();
        writeln!(text, "%v{} = xor %a{step}, %b{step}", step + 1).unwrap();
    }
    text += &format!(
        "%over = le.u %limit, %i
         if %over {{ panic !big() }}
         %mine = offset %out, %i, 8
         store %mine, %v{STEPS}
         return }}"
    );
    let loaded = Case::new(&text).load();
    let mix = |value: u64, _| value.wrapping_mul(77) ^ value.wrapping_mul(77) >> 9;
    let results = loaded.results(Shape::line(70), &[Scalar(70), zeros(560)]);
    assert_eq!(
        words::<8>(&results[0]),
        Vec::from_iter((1..=70).map(|first| (0..STEPS).fold(first, mix)))
    );
    for outcome in loaded.run(Shape::line(70), &[Scalar(69), zeros(560)]) {
        assert_eq!(outcome.panic.unwrap()[2], 69);
    }
}
