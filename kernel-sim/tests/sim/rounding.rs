//! Every rounding mode on random floats, judged by the host's error-free transformations.

use crate::support::{HEADER, Random, Rig, arguments, line};
use half::{bf16, f16};
use std::cmp::Ordering;

const CASES: usize = 8192;

/// Runs `instruction` on `%a`, `%b` and `%c` into `%x`, for each triple.
fn apply(instruction: &str, [from, to]: [u32; 2], operands: &[[u64; 3]]) -> Vec<u64> {
    let ptx = format!(
        "{HEADER} .entry k(.param .u64 in, .param .u64 out) {{
        .reg .b{from} %a, %b, %c; .reg .b{to} %x; .reg .b32 %i; .reg .b64 %at;
        mad.lo.u32 %i, %ctaid.x, %ntid.x, %tid.x;
        ld.param.u64 %at, [in]; mad.wide.u32 %at, %i, 24, %at;
        ld.b{from} %a, [%at]; ld.b{from} %b, [%at+8]; ld.b{from} %c, [%at+16];
        {instruction};
        ld.param.u64 %at, [out]; mad.wide.u32 %at, %i, 8, %at; st.b{to} [%at], %x; }}"
    );
    let mut rig = Rig::new(&ptx, "k").unwrap();
    let (input, out) = (
        rig.upload(operands),
        rig.upload(&vec![0u64; operands.len()]),
    );
    rig.launch(
        line(operands.len() as u32 / 256, 256),
        arguments![input, out],
    );
    rig.read(out, operands.len())
}

/// How a true sum compares with the rounded one.
fn sum_error(a: f64, b: f64) -> f64 {
    let (large, small) = if a.abs() >= b.abs() { (a, b) } else { (b, a) };
    small - (a + b - large)
}

macro_rules! directed {
    ($float:ident, $mode:expr, $nearest:expr, $true_is:expr) => {{
        let nearest: $float = $nearest;
        let mode = match $mode {
            "rz" if nearest.is_sign_negative() => "rp",
            "rz" => "rm",
            other => other,
        };
        match (mode, $true_is) {
            ("rp", Some(Ordering::Greater)) => nearest.next_up(),
            ("rm", Some(Ordering::Less)) => nearest.next_down(),
            _ => nearest,
        }
    }};
}

#[test]
fn double_precision_rounds_in_every_direction() {
    let mut random = Random(2);
    let mut operand = || {
        let short = random.bits() >> 12 & u64::MAX << random.below(52);
        random.bits() << 63 | (983 + random.below(80) as u64) << 52 | short
    };
    let operands: Vec<[u64; 3]> = (0..CASES).map(|_| [operand(), operand(), 0]).collect();
    // Each gives the nearest result, and something with the sign of its error.
    type Host = fn(f64, f64) -> (f64, f64);
    let operations: [(&str, Host); 4] = [
        ("add.MODE.f64 %x, %a, %b", |a, b| (a + b, sum_error(a, b))),
        ("mul.MODE.f64 %x, %a, %b", |a, b| {
            (a * b, a.mul_add(b, -(a * b)))
        }),
        ("div.MODE.f64 %x, %a, %b", |a, b| {
            (a / b, (-(a / b)).mul_add(b, a) * b)
        }),
        ("abs.f64 %a, %a; sqrt.MODE.f64 %x, %a", |a, _| {
            let root = a.abs().sqrt();
            (root, (-root).mul_add(root, a.abs()))
        }),
    ];
    for (text, host) in operations {
        for mode in ["rn", "rz", "rm", "rp"] {
            let instruction = text.replace("MODE", mode);
            for (got, [a, b, _]) in apply(&instruction, [64, 64], &operands)
                .into_iter()
                .zip(&operands)
            {
                let (nearest, error) = host(f64::from_bits(*a), f64::from_bits(*b));
                let want = directed!(f64, mode, nearest, error.partial_cmp(&0.0));
                assert_eq!(
                    f64::from_bits(got),
                    want,
                    "{instruction} on {a:x} and {b:x}"
                );
            }
        }
    }
}

/// The operands are any finite floats, so this covers subnormals, overflow and cancellation.
#[test]
fn single_precision_fma_rounds_once_in_every_direction() {
    let mut random = Random(3);
    let triples = std::iter::repeat_with(|| {
        let [a, b, c] = [(); 3].map(|()| f32::from_bits(random.bits() as u32));
        [a, b, if random.below(2) == 0 { c } else { -a * b }]
    });
    let triples: Vec<[f32; 3]> = triples
        .filter(|triple| triple.iter().all(|x| x.is_finite()))
        .take(CASES)
        .collect();
    let operands: Vec<_> = triples
        .iter()
        .map(|triple| triple.map(|x| x.to_bits().into()))
        .collect();
    for mode in ["rn", "rz", "rm", "rp"] {
        let results = apply(
            &format!("fma.{mode}.f32 %x, %a, %b, %c"),
            [32, 32],
            &operands,
        );
        for (got, &[a, b, c]) in results.into_iter().zip(&triples) {
            let (nearest, product) = (a.mul_add(b, c), f64::from(a) * f64::from(b));
            let error = product + f64::from(c) - f64::from(nearest) + sum_error(product, c.into());
            let want = directed!(f32, mode, nearest, error.partial_cmp(&0.0));
            assert_eq!(
                f32::from_bits(got as u32),
                want,
                "{mode} on {a:e}, {b:e} and {c:e}"
            );
        }
    }
}

#[test]
fn sixteen_bit_floats_agree_with_the_half_crate() {
    let same =
        |got: f32, want: f32| got.to_bits() == want.to_bits() || got.is_nan() && want.is_nan();
    let mut random = Random(4);
    let pairs: Vec<[u64; 3]> = (0..=0xffff).map(|a| [a, random.bits() >> 48, 0]).collect();
    let half = |bits: u64| f16::from_bits(bits as u16).to_f32();
    let brain = |bits: u64| bf16::from_bits(bits as u16).to_f32();
    let widened = apply("cvt.f32.f16 %x, %a", [16, 32], &pairs);
    let sums = apply("add.f16 %x, %a, %b", [16, 16], &pairs);
    let products = apply("mul.f16 %x, %a, %b", [16, 16], &pairs);
    let brain_sums = apply("add.bf16 %x, %a, %b", [16, 16], &pairs);
    for (i, &[a, b, _]) in pairs.iter().enumerate() {
        // Single precision has enough bits that rounding twice does no harm.
        assert!(same(f32::from_bits(widened[i] as u32), half(a)), "{a:x}");
        assert!(
            same(half(sums[i]), f16::from_f32(half(a) + half(b)).to_f32()),
            "{a:x} + {b:x}"
        );
        assert!(
            same(half(products[i]), f16::from_f32(half(a) * half(b)).to_f32()),
            "{a:x} * {b:x}"
        );
        assert!(
            same(
                brain(brain_sums[i]),
                bf16::from_f32(brain(a) + brain(b)).to_f32()
            ),
            "{a:x} + {b:x}"
        );
    }
}

/// These need sm_100, so they are not in the table of corner cases.
#[test]
fn mixed_precision_widens_all_operands_but_the_last() {
    let (two, three) = (
        f16::from_f32(2.0).to_bits().into(),
        f16::from_f32(3.0).to_bits().into(),
    );
    let operands = [[two, three, 0]; 256];
    let result = |instruction| f32::from_bits(apply(instruction, [16, 32], &operands)[0] as u32);
    assert_eq!(result("sub.rn.f32.f16 %x, %a, 0.25"), 1.75);
    assert_eq!(result("fma.rn.f32.f16 %x, %a, %b, 0.25"), 6.25);
}
