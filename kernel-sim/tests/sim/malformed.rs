//! Bad PTX gets an error with its line, and never a panic.

use crate::support::{Random, line, module};
use kernel_sim::{Error, Gpu};

#[test]
fn an_error_names_the_line_and_the_instruction() {
    let cases = [
        (
            "wgmma.fence.sync.aligned;",
            "`wgmma.fence.sync.aligned`: the simulator does not know this instruction",
        ),
        (
            "add.fancy.u32 %r0, 1, 2;",
            "`add.fancy.u32`: the simulator does not know `.fancy` here",
        ),
        (
            "add.u32 %r0, %d0, 2;",
            "`add.u32`: `%d0` has 64 bits where 32 are needed",
        ),
        ("add.u32 %r8, 1, 2;", "`add.u32`: `%r8` is not defined"),
        ("add.u32 %r0, 1;", "`add.u32`: expected 3 operands, found 2"),
        (
            "fma.f32 %r0, 1.0, 1.0, 1.0;",
            "`fma.f32`: expected a rounding mode",
        ),
        (
            "ld.global.u32 %r0, [tile];",
            "`ld.global.u32`: the variable is in another state space",
        ),
        ("bra NOWHERE;", "`bra`: `NOWHERE` is not defined"),
        (
            "call malloc, (%d0);",
            "`call`: `malloc` is not defined in this module",
        ),
        ("add.u32 %r0 1, 2;", "expected `,` or `;`, found `1`"),
        ("A: A:", "`A` is defined twice"),
        ("// é", "PTX must be ASCII text"),
        ("/* open", "this comment is never closed"),
        (
            ".local .b8 huge[4294967296][4294967296];",
            "`huge` is larger than 1 GiB",
        ),
    ];
    for (body, message) in cases {
        let error = Gpu::new()
            .load(&module("", &format!("\n{body}")))
            .unwrap_err();
        assert_eq!(error.to_string(), format!("PTX line 3: {message}"));
    }
}

#[test]
fn deep_nesting_is_refused() {
    let body = "{".repeat(100_000) + &"}".repeat(100_000);
    assert!(
        Gpu::new()
            .load(&module("", &body))
            .unwrap_err()
            .to_string()
            .contains("nested more than 256")
    );
}

const ITEMS: &str = r#".file 1 "a\303.rs"
    .global .align 8 .u64 table[3] = {twice, generic(text)+1, 0xff(text)};
    .const .b8 text[8] = {37, 100, 37, 103};
    .extern .shared .b8 extra[];
    .func (.param .b32 result) twice(.param .align 4 .b8 pair[8]) {
        .reg .b32 %x<2>; .local .align 8 .b8 depot[16];
        ld.param.v2.b32 {%x0, %x1}, [pair]; st.local.b32 [depot+4], %x0; st.param.b32 [result], %x1; ret; }"#;

const STATEMENTS: [&str; 8] = [
    "{ .param .b8 a[8]; .param .b32 r; ld.global.u64 %d0, [table]; P: .callprototype _ (); call (r), %d0, (a), P; }",
    ".loc 1 2 3, function_name $L, inlined_at 1 4 5\n cvta.const.u64 %d0, text; call (%r0), vprintf, (%d0, %out);",
    "and.b32 %r0, %t, 1; T: .branchtargets A, B; brx.idx %r0, T; A: activemask.b32 %r1; B: bar.warp.sync -1;",
    "st.shared.u32 [%own], %t; bar.sync 0; ld.shared.v2.u32 {%r0, %r1}, [tile+8]; bar.red.popc.u32 %r0, 1, 64, %p0;",
    "shfl.sync.bfly.b32 %r0|%p0, %t, 1, 31, -1; vote.sync.ballot.b32 %r0, %p0, -1; match.any.sync.b64 %r0, %d0, -1;",
    "mov.b32 %r0, %t; L: sub.s32 %r0, %r0, 8; setp.gt.s32 %p0, %r0, 0; @%p0 bra L; redux.sync.max.s32 %r0, %t, -1;",
    "atom.acq_rel.gpu.add.u32 %r0, [%out], 1; fence.sc.gpu; st.release.cta.u32 [%mine+8], %r0; bar.arrive 2, 32;",
    "mov.u32 %r0, %lanemask_gt; st.v4.u8 [%mine], {1, 2, 3, 4}; @!%p0 exit;",
];

/// Words and marks, so that mutants often get past the parser.
fn pieces(text: &str) -> Vec<&str> {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"%_$".contains(byte);
    let runs = text.as_bytes().chunk_by(|a, b| in_word(a) && in_word(b));
    runs.map(|run| str::from_utf8(run).unwrap()).collect()
}

#[test]
fn mutants_load_or_are_refused_and_then_run_or_fault() {
    let table = include_str!("instructions.txt")
        .lines()
        .filter_map(|line| line.split_once(" => "));
    let table: Vec<String> = table.map(|(code, _)| format!("{code};")).collect();
    let extremes = "0 -1 64 255 4096 0x7fffffff 0x8000000000000000 99999999999999999999 1e999 b8 s8 pred f16x2 v8 _ \" \\";
    let everything = format!(
        "{} {} {ITEMS} {}",
        table.concat(),
        STATEMENTS.concat(),
        format!("{extremes} ").repeat(20)
    );
    let vocabulary: Vec<_> = pieces(&everything)
        .into_iter()
        .filter(|piece| *piece != " ")
        .collect();
    let mut random = Random(5);
    let (mut refused, mut faulted, mut finished) = (0, 0, 0);
    for _ in 0..20_000 {
        let body = format!(
            "{}\n{}",
            table[random.below(table.len())],
            STATEMENTS[random.below(STATEMENTS.len())]
        );
        let original = module(ITEMS, &body);
        let mut mutant = pieces(&original);
        for _ in 0..=random.below(2) {
            // Most changes go to the body, which is the smaller part.
            let reach = if random.below(4) == 0 {
                mutant.len()
            } else {
                pieces(&body).len()
            };
            let at = mutant.len() - 1 - random.below(reach);
            let is_alike = |piece: &&str| {
                piece.starts_with(char::is_alphabetic)
                    == mutant[at].starts_with(char::is_alphabetic)
            };
            let other = std::iter::repeat_with(|| vocabulary[random.below(vocabulary.len())])
                .find(is_alike)
                .unwrap();
            match random.below(6) {
                0 => _ = mutant.remove(at),
                1 => mutant.insert(at, other),
                _ => mutant[at] = other,
            }
        }
        let mutant = mutant.concat();
        match std::panic::catch_unwind(|| try_to_run(&mutant))
            .unwrap_or_else(|_| panic!("panicked on\n{mutant}"))
        {
            Ok(()) => finished += 1,
            Err(Error::Fault(_)) => faulted += 1,
            Err(Error::InvalidPtx { line, .. }) => {
                assert!(
                    (1..=mutant.lines().count()).contains(&(line as usize)),
                    "line {line} of\n{mutant}"
                );
                refused += 1;
            }
            Err(_) => {}
        }
    }
    assert!(
        refused > 1000 && faulted > 100 && finished > 100,
        "{refused}, {faulted} and {finished}"
    );
}

fn try_to_run(ptx: &str) -> Result<(), Error> {
    let mut gpu = Gpu::new();
    gpu.set_instruction_limit(100_000);
    let kernel = gpu.load(ptx)?.kernel("k")?;
    let out = gpu.allocate(1024)?;
    // One thread first, as many cases of the table would race with themselves.
    gpu.launch(&kernel, line(1, 1), &out.to_le_bytes()).ok();
    gpu.launch(&kernel, line(1, 64), &out.to_le_bytes())
        .map(drop)
}
