//! Every pure operation on every type, at the edges of its range, against the interpreter.

use std::fmt::Write;

use crate::eval::{Argument, run_thread};
use crate::ir::Type::{self, *};

use crate::tests::targets::harness::{Case, Shape, zeros};

const INTEGERS: [Type; 5] = [I8, I16, I32, I64, I128];

fn integer_operations(ty: Type) -> Vec<(String, Type)> {
    let mut all = Vec::new();
    let mut add = |names: &str, operands: &str, result| {
        all.extend(
            names
                .split(' ')
                .map(|name| (format!("{name} {operands}"), result)),
        );
    };
    add(
        "count_ones leading_zeros trailing_zeros swap_bytes reverse_bits",
        "%a",
        ty,
    );
    add(
        "add sub mul and or xor min.s min.u max.s max.u",
        "%a, %b",
        ty,
    );
    add("shl shr.s shr.u", "%a, %amount", ty);
    add("eq ne lt.s lt.u le.s le.u", "%a, %b", Bool);
    add(
        "overflows.add.s overflows.sub.s overflows.mul.s",
        "%a, %b",
        Bool,
    );
    add(
        "overflows.add.u overflows.sub.u overflows.mul.u",
        "%a, %b",
        Bool,
    );
    add("truncate", "%a", Bool);
    add("extend.s extend.u", "%is_zero", ty);
    for other in INTEGERS.into_iter().filter(|&other| other != ty) {
        add(
            if other < ty {
                "truncate"
            } else {
                "extend.s extend.u"
            },
            "%a",
            other,
        );
    }
    if ty != I128 {
        add("div.u rem.u", "%a, %nonzero", ty);
        add("div.s rem.s", "%a, %safe", ty);
        add("div.u rem.u div.s rem.s", "%a, 7", ty);
        add("int_to_float.s int_to_float.u", "%a", F32);
        add("int_to_float.s int_to_float.u", "%a", F64);
    }
    all
}

fn float_operations(ty: Type) -> Vec<(String, Type)> {
    let mut all = Vec::new();
    let mut add = |names: &str, operands: &str, result| {
        all.extend(
            names
                .split(' ')
                .map(|name| (format!("{name} {operands}"), result)),
        );
    };
    add("fneg fabs sqrt floor ceil trunc round_ties_even", "%a", ty);
    add("fadd fsub fmul fdiv fmin fmax copysign", "%a, %b", ty);
    add("feq fne flt fle", "%a, %b", Bool);
    add("mul_add", "%a, %b, %b", ty);
    add("fsub", "%product, %b", ty);
    add("float_resize", "%a", if ty == F32 { F64 } else { F32 });
    for to in [I8, I16, I32, I64] {
        add("float_to_int.s float_to_int.u", "%a", to);
    }
    all
}

fn edges(ty: Type) -> Vec<u128> {
    if !ty.is_float() {
        let (top, root) = (1u128 << (ty.bits() - 1), 1u128 << (ty.bits() / 2));
        let mixed = 0x0123_4567_89ab_cdef_fedc_ba98_7654_3219;
        let half = [
            0,
            1,
            2,
            7,
            root - 1,
            root,
            root / 2,
            top - 1,
            top,
            top / 2,
            mixed,
        ];
        return half
            .iter()
            .flat_map(|n| [*n, n.wrapping_neg()])
            .map(|n| ty.truncate(n))
            .collect();
    }
    let powers = [7, 8, 15, 31, 32, 63, 64].map(|n| 2f64.powi(n));
    let others = [
        0.0,
        0.5,
        1.0 / 3.0,
        2.5,
        127.9,
        1e-42,
        1e-310,
        3e38,
        f64::INFINITY,
        f64::NAN,
    ];
    let bits = |x: f64| {
        if ty == F32 {
            (x as f32).to_bits().into()
        } else {
            x.to_bits().into()
        }
    };
    let mut all: Vec<u128> = powers
        .iter()
        .chain(&others)
        .flat_map(|&x| [bits(x), bits(-x)])
        .collect();
    all.push(bits(f64::INFINITY) + 1);
    all
}

/// Clears what Rust leaves open: a NaN's bits, and the sign of zero from `min` and `max`.
fn settled(operation: &str, ty: Type, bits: u128) -> u128 {
    let value = match ty {
        F32 => f32::from_bits(bits as u32).into(),
        F64 => f64::from_bits(bits as u64),
        _ => return bits,
    };
    let chooses = operation.starts_with("fmin") || operation.starts_with("fmax");
    match value {
        _ if value.is_nan() => u128::MAX,
        0.0 if chooses => 0,
        _ => bits,
    }
}

fn check(ty: Type) {
    let (operations, setup) = match ty.is_float() {
        true => (float_operations(ty), "%product = fmul %a, %b".to_owned()),
        false => (
            integer_operations(ty),
            format!(
                "%amount = and %b, {}
                 %is_zero = eq %b, 0
                 %nonzero = select %is_zero, 3{ty}, %b
                 %is_minus_one = eq %b, -1
                 %safe = select %is_minus_one, -2{ty}, %nonzero",
                ty.bits() - 1
            ),
        ),
    };
    let mut text = format!(
        "fn @main(%in: ptr, %out: ptr) {{
           %i = index
           %n = thread_count
           %pa = offset %in, %i, 32
           %pb = offset %pa, 16
           %a: {ty} = load %pa
           %b: {ty} = load %pb
           %mine = offset %out, %i, {}
           {setup}\n",
        16 * operations.len()
    );
    for (at, (operation, result)) in operations.iter().enumerate() {
        writeln!(text, "%r{at}: {result} = {operation}").unwrap();
        writeln!(
            text,
            "%p{at} = offset %mine, {at}, 16\nstore %p{at}, %r{at}"
        )
        .unwrap();
    }
    let mut case = Case::new(&(text + "return }"));

    let values = edges(ty);
    let pairs: Vec<_> = values
        .iter()
        .flat_map(|&a| values.iter().map(move |&b| [a, b]))
        .collect();
    let input = |pairs: &[[u128; 2]]| {
        Argument::Memory(
            pairs
                .iter()
                .flatten()
                .flat_map(|n| n.to_le_bytes())
                .collect(),
        )
    };
    let row = 16 * operations.len();
    let args = [input(&pairs), zeros((row * pairs.len()) as u64)];
    let outcomes = case.load().run(Shape::line(pairs.len() as u64), &args);
    let cells = |arg: &Argument, thread: usize| -> Vec<u128> {
        let Argument::Memory(bytes) = arg else {
            unreachable!()
        };
        let cells = bytes[thread * row..][..row]
            .as_chunks()
            .0
            .iter()
            .zip(&operations);
        cells
            .map(|(&cell, (name, ty))| settled(name, *ty, u128::from_le_bytes(cell)))
            .collect()
    };
    for (thread, pair) in pairs.iter().enumerate() {
        let mut alone = [input(&[*pair]), zeros(row as u64)];
        run_thread(&case.kernel, &mut alone, &|_| Some(0)).unwrap();
        let expected = cells(&alone[1], 0);
        for outcome in &outcomes {
            for (at, got) in cells(&outcome.args[1], thread).into_iter().enumerate() {
                assert_eq!(got, expected[at], "{:?} of {ty} {pair:x?}", operations[at]);
            }
        }
    }

    case.settings.config.host_triple = "aarch64-unknown-linux-gnu".to_owned();
    assert_eq!(case.native().variants.len(), 2);
}

#[test]
fn integers_agree_with_the_interpreter() {
    INTEGERS.into_iter().for_each(check);
}

#[test]
fn floats_agree_with_the_interpreter() {
    [F32, F64].into_iter().for_each(check);
}
