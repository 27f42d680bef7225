//! The printer, the parser and the verifier.

use crate::ir;

/// The example that documents the syntax.
fn documented_example() -> &'static str {
    let docs = include_str!("../../../../docs/internals/ir.md");
    docs.split("```").nth(1).unwrap().trim_start_matches("text")
}

fn assert_round_trips(text: &str) {
    let kernel = ir::parse(text).unwrap();
    ir::verify(&kernel).unwrap();
    let printed = kernel.to_string();
    assert_eq!(ir::parse(&printed).unwrap().to_string(), printed);
}

#[test]
fn the_documented_example_round_trips() {
    assert_round_trips(documented_example());
}

#[test]
fn rare_syntax_round_trips() {
    assert_round_trips(
        r#"global @a = constant align 8 [00 00 00 00 00 00 00 00] [0: @b]
        global @b = shared 16
        problem ?p = rustc "a \"quoted\"; {text}\n" "help"
        fn @"<T as Größe>::f"(%p: ptr) {
          %a = atomic.min.s %p, -1i32
          %b = compare_exchange %p, %a, 3
          %c = shuffle.down %b, 1
          %d = ballot true
          barrier.warp
          fence
          copy %p, @a, 8 align 4
          store %p, 0x7fc00001_f32 racy align 1
          %e = mul_add 1e-40f32, 2.0, undef.f32
          %f: f64 = float_resize %e
          %g = fdiv.approx %f, -0.0
          %h: i8, %i: ptr = unsupported ?p
          unreachable
        }"#,
    );
}

#[test]
fn the_verifier_finds_each_kind_of_invalid_ir() {
    for (body, cause) in [
        (
            "if true { %a = index } %b = add %a, 1 return",
            "out of scope",
        ),
        ("return return", "follows a terminator"),
        ("if true { return }", "reaches the end"),
        ("loop 'a {}", "end of a loop"),
        ("%a: i64 = block 'a {} return", "without its results"),
        ("%a: i32 = block 'a { break 'a(1) } return", "wrong types"),
        ("block 'a {} break 'a", "no enclosing block"),
        ("block 'a { continue 'a }", "no enclosing loop"),
        ("%a = add 1i32, 1i64 return", "types do not fit"),
        ("%a: i8 = extend.u 1i32 return", "types do not fit"),
        ("call @f() return", "entry is called"),
    ] {
        let kernel = ir::parse(&format!("fn @f() {{ {body} }}")).unwrap();
        let error = ir::verify(&kernel).unwrap_err().to_string();
        assert!(error.contains(cause), "{body}: {error}");
    }
}

#[test]
fn a_parse_error_names_its_line() {
    let error = ir::parse("fn @f() {\n%a = add %b, 1\n}").unwrap_err();
    assert_eq!(error.to_string(), "line 2: expected an operand, found `%b`");
}
