//! The evaluation of constants.

use crate::eval::{EvalError, Trap, evaluate};
use crate::ir::{self, Data, Global, GlobalId, Module};

fn run(text: &str, size: u64) -> (Module, Result<GlobalId, EvalError>) {
    let mut kernel = ir::parse(text).unwrap();
    ir::verify(&kernel).unwrap();
    let result = evaluate(&mut kernel.module, kernel.entry, size, 8);
    (kernel.module, result)
}

fn data(module: &Module, global: GlobalId) -> &Data {
    match &module.globals[global] {
        Global::Constant(data) => data,
        other => panic!("{other:?} is no constant"),
    }
}

#[test]
fn a_large_table_is_built_through_calls_with_stack_slots() {
    let text = "fn @table(%out: ptr) {
          slot $i size 8 align 8
          store $i, 0
          loop 'next {
            %i: i64 = load $i
            %end = eq %i, 65536
            if %end { return }
            %square = call @square(%i)
            %at = offset %out, %i, 4
            store %at, %square
            %j = add %i, 1
            store $i, %j
            continue 'next
          }
        }
        fn @square(%n: i64) -> (i32) {
          slot $punned size 4096 align 8
          store $punned, %n
          %low: i32 = load $punned
          %square = mul %low, %low
          return(%square)
        }";
    let (module, global) = run(text, 4 << 16);
    let expected: Vec<u8> = (0..65536u32).flat_map(|n| (n * n).to_le_bytes()).collect();
    assert!(data(&module, global.unwrap()).bytes == expected);
}

#[test]
fn a_callees_stack_slot_lives_on_even_when_its_address_is_copied_as_a_number() {
    let text = "fn @root(%out: ptr) {
          slot $held size 8 align 8
          %p = call @bytes()
          store $held, %p
          %punned: i64 = load $held
          store %out, %punned
          return
        }
        fn @bytes() -> (ptr) {
          slot $s size 2 align 2
          store $s, 0x0201i16
          %second = offset $s, 1
          return(%second)
        }";
    let (module, global) = run(text, 8);
    let root = data(&module, global.unwrap());
    assert_eq!(root.bytes, 1u64.to_le_bytes());
    let [(0, target)] = root.pointers[..] else {
        panic!("{root:?}")
    };
    assert_eq!(data(&module, target).bytes, [1, 2]);
}

#[test]
fn a_panic_gives_its_message_and_place() {
    let text = r#"global @text = constant align 1 [68 69]
        message !m = "{{{1}}} is {0:?}" (s i8, str)
        fn @root(%out: ptr) { panic !m(-3i8, @text, 2) at #40.2 }"#;
    let (module, result) = run(text, 0);
    let error = result.unwrap_err();
    assert_eq!(
        error.to_string(),
        "evaluating this constant panicked: {hi} is -3"
    );
    assert_eq!(module.locations[error.location.unwrap()].line, 40);
}

#[test]
fn traps_and_limits_are_errors() {
    let trap = |body: &str| {
        let text =
            format!("fn @root(%out: ptr) {{ {body} return }} fn @deep() {{ call @deep() return }}");
        run(&text, 4).1.unwrap_err().trap
    };
    assert_eq!(trap("%d = is_device"), Trap::NeedsLaunch);
    assert_eq!(trap("call @deep()"), Trap::DepthLimit);
    assert_eq!(
        trap("slot $s size 99999999999 align 1 store %out, $s"),
        Trap::MemoryLimit
    );
    assert_eq!(
        trap("slot $s size 99999 align 1 block 'b { loop 'l { copy $s, $s, 99999 continue 'l } }"),
        Trap::StepLimit
    );
    assert!(matches!(trap("store %out, 1i64"), Trap::Undefined(_)));
    assert!(matches!(trap("%q = div.s -128i8, -1"), Trap::Undefined(_)));
}
