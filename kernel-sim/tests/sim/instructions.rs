//! Corner cases of single instructions, with results worked out from the PTX ISA manual.

use crate::hardware::Hardware;
use crate::support::{module, run};

/// Each case as a body that stores its result at `%out`, and the bits expected there.
fn cases() -> impl Iterator<Item = (String, u64)> {
    let lines = include_str!("instructions.txt").lines();
    lines
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(|line| {
            let (code, expected) = line.split_once(" => ").unwrap();
            let (register, bits) = expected.split_once(' ').unwrap();
            let store = match register {
                "%p0" => "selp.b32 %r0, 1, 0, %p0; st.global.b32 [%out], %r0",
                "%h0" => "st.global.b16 [%out], %h0",
                "%r0" => "st.global.b32 [%out], %r0",
                _ => "st.global.b64 [%out], %d0",
            };
            (
                format!("{code}; {store};"),
                u64::from_str_radix(bits, 16).unwrap(),
            )
        })
}

#[test]
fn corner_cases_follow_the_manual() {
    check_cases(|body| {
        let words = run(1, 1, body);
        u64::from(words[1]) << 32 | u64::from(words[0])
    });
}

#[test]
#[ignore = "needs a GPU"]
fn corner_cases_hold_on_a_gpu() {
    if let Some(gpu) = Hardware::open() {
        check_cases(|body| gpu.first_word(&module("", body)));
    }
}

fn check_cases(result: impl Fn(&str) -> u64) {
    let wrong = cases().filter_map(|(body, want)| {
        let got = result(&body);
        (got != want).then(|| format!("{body} gave {got:x}, not {want:x}\n"))
    });
    assert_eq!(wrong.collect::<String>(), "");
}

#[test]
#[ignore = "needs ptxas"]
fn corner_cases_are_ptx_that_nvidia_accepts() {
    let body: String = cases().map(|(body, _)| body + "\n").collect();
    cuda_tools::ptxas(&module("", &body), 90, &[]).unwrap();
}

/// The manual allows these results, and a GPU may give others.
#[test]
fn unspecified_results_are_chosen_to_expose_code_that_relies_on_them() {
    for (body, want) in [
        ("neg.f32 %r0, 0fffc01234", 0x7fff_ffff),
        ("abs.f32 %r0, 0f7fc01234", 0x7fff_ffff),
        (
            "mov.b16 %h1, 0x7e01; neg.f16 %h0, %h1; cvt.u32.u16 %r0, %h0",
            0x7fff,
        ),
        (
            "neg.f64 %d0, 0dfff8123400000000; mov.b64 {_, %r0}, %d0",
            0xfff8_0000,
        ),
        (
            "abs.f64 %d0, 0dfff8123400000000; mov.b64 {_, %r0}, %d0",
            0xfff8_1234,
        ),
        ("mul.rn.f32 %r0, 0f7fc01234, 1.0", 0x7fff_ffff),
        ("min.f32 %r0, 0f7fc01234, 0f7fc01234", 0x7fff_ffff),
        ("cvt.rni.f32.f32 %r0, 0f7fc01234", 0x7fff_ffff),
        ("div.u32 %r0, 0, 0", u32::MAX),
        ("rem.u32 %r0, 5, 0", u32::MAX),
        ("rcp.approx.f32 %r0, 3.0", (1.0f32 / 3.0).to_bits() - 1),
        ("div.full.f32 %r0, 2.0, 3.0", (2.0f32 / 3.0).to_bits() - 1),
        ("ex2.approx.f32 %r0, 0.5", 2f32.sqrt().to_bits() + 1),
        (
            "rcp.approx.ftz.f64 %d0, 3.0; mov.b64 {_, %r0}, %d0",
            0x3fd5_5556,
        ),
        (
            "rcp.approx.ftz.f64 %d0, 0d40000000ffffffff; mov.b64 {_, %r0}, %d0",
            0x3fe0_0000,
        ),
        (
            "rsqrt.approx.ftz.f64 %d0, 2.0; mov.b64 {_, %r0}, %d0",
            0x3fe6_a09f,
        ),
        ("mov.b32 %r0, %r1", 0xcdcd_cdcd),
        ("addc.u32 %r0, 0, 0", 1),
        (".local .b32 word; ld.local.b32 %r0, [word]", 0xcdcd_cdcd),
    ] {
        let got = run(1, 1, &format!("{body}; st.global.b32 [%out], %r0;"))[0];
        assert_eq!(got, want, "{body} gave {got:x}");
    }
}
