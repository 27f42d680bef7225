//! What the PTX says.

use crate::Report;
use crate::target::Target;

use crate::tests::targets::harness::Case;

fn saxpy(precision: &str) -> Case {
    Case::new(&format!(
        "kernel @main(scalar f32, buffer read_only align 16, buffer partitioned align 4)
         fn @main(%a: f32, %x: ptr, %y: ptr) {{
           %i = index
           %px = offset %x, %i, 16
           %pz = offset %px, 4
           %py = offset %y, %i, 4
           %vx: f32 = load %px align 16
           %vz: f32 = load %pz
           %vy: f32 = load %py
           %product = fmul{precision} %a, %vx
           %sum = fadd{precision} %product, %vy
           %root = sqrt{precision} %sum
           %ratio = fdiv{precision} %root, %vz
           store %py, %ratio
           return
         }}"
    ))
}

#[track_caller]
fn assert_has(case: &Case, present: &[&str], absent: &[&str]) {
    let text = case.ptx().text;
    present
        .iter()
        .for_each(|part| assert!(text.contains(part), "no `{part}` in\n{text}"));
    absent
        .iter()
        .for_each(|part| assert!(!text.contains(part), "`{part}` in\n{text}"));
}

fn refusal(case: &Case) -> String {
    let outcome = case
        .gpu
        .compile(&case.kernel, &case.settings, &mut Report::default());
    outcome.unwrap_err().message
}

#[test]
fn precision_is_honoured() {
    let exact = ["mul.rn.f32", "add.rn.f32", "sqrt.rn.f32", "div.rn.f32"];
    assert_has(&saxpy(""), &exact, &["fma", "approx", "ftz"]);
    assert_has(
        &saxpy(".fusable"),
        &["fma.rn.f32", "sqrt.rn.f32", "div.rn.f32"],
        &["approx"],
    );
    assert_has(
        &saxpy(".approx"),
        &["fma.rn.f32", "approx"],
        &["div.rn", "sqrt.rn"],
    );
}

#[test]
fn read_only_buffers_get_wide_cached_loads() {
    assert_has(&saxpy(""), &["ld.global.nc.v2", "st.global"], &["cvta"]);
}

#[test]
fn memory_that_other_threads_write_is_read_again_after_a_barrier() {
    let case = Case::new(
        "fn @main(%cell: ptr, %out: ptr) {
           %before: i32 = load %cell racy
           barrier.block
           %after: i32 = load %cell racy
           %change = sub %after, %before
           store %out, %change
           return
         }",
    );
    assert_eq!(case.ptx().text.matches("ld.global.b32").count(), 2);
}

#[test]
fn the_header_follows_the_architecture_and_bounds() {
    assert_has(
        &saxpy(""),
        &[".version 6.3", ".target sm_75\n"],
        &["ntid 1", ".debug_"],
    );
    let mut case = saxpy("").with_block([32, 4, 1]);
    case.gpu.arch = 90;
    case.settings.config.min_blocks = Some(2);
    case.settings.config.max_registers = Some(40);
    let bounds = [
        ".version 7.8",
        ".target sm_90\n",
        ".reqntid 32, 4, 1",
        ".minnctapersm 2",
        ".maxnreg 40",
    ];
    assert_has(&case, &bounds, &["%ntid"]);
    for arch in [80, 86, 87, 88, 89, 100, 103, 110, 120, 121] {
        case.gpu.arch = arch;
        assert_has(&case, &[&format!(".target sm_{arch}\n")], &[]);
    }
    case.gpu.arch = 77;
    assert_eq!(refusal(&case), "`sm_77` is not a known GPU");
}

#[test]
fn any_name_and_path_stay_text() {
    let mut case = saxpy("");
    for (_, location) in case.kernel.module.locations.iter_mut() {
        location.file = "dossier \"é\"\\{a}\n.rs".into();
    }
    assert_has(
        &case,
        &["\"dossier %22%C3%A9%22%5C{a}%0A.rs\"", ".loc\t1 11 "],
        &[],
    );
    for name in [
        "größe",
        "_",
        "axpy<f32, 4>",
        "WARP_SZ",
        "A7",
        "inlined_at",
        "add",
        "sqrt",
        "memcpy",
        "__local_depot0",
    ] {
        case.settings.name = name.to_owned();
        let ptx = case.ptx();
        assert!(
            ptx.text.contains(&format!(".entry {}(", ptx.entry)),
            "{}",
            ptx.text
        );
    }
}

#[test]
fn what_a_gpu_cannot_hold_is_refused() {
    let huge =
        Case::new("fn @main(%out: ptr) { slot $a size 600000 align 4 store %out, $a return }");
    assert!(refusal(&huge).starts_with("a thread needs 600000 bytes"));
}

/// One atomic operation on a buffer and one on shared memory, with an operand from a parameter.
fn atomics(operation: &str, ty: &str) -> Case {
    Case::new(&format!(
        "kernel @main(buffer shared align 8, scalar {ty})
         global @tile = shared 8
         fn @main(%sum: ptr, %x: {ty}) {{
           %first = atomic.{operation} @tile, %x
           %second = atomic.{operation} %sum, %first
           return
         }}"
    ))
}

#[test]
fn each_atomic_is_one_instruction_in_each_memory() {
    for (operation, ty, opcode, loops) in [
        ("add", "i32", "add.u32", 0),
        ("add", "i64", "add.u64", 0),
        ("max.s", "i32", "max.s32", 0),
        ("or", "i64", "or.b64", 0),
        ("swap", "i32", "exch.b32", 0),
        ("add", "f64", "add.f64", 0),
        // The loop is for tiny addends in global memory.
        ("add", "f32", "add.f32", 1),
    ] {
        let case = atomics(operation, ty);
        let wanted = ["shared", "global"].map(|space| format!(".{space}.{opcode}"));
        assert_has(
            &case,
            &[&wanted[0], &wanted[1]],
            &["isspacep", "fence", "membar", ".sys"],
        );
        let text = case.ptx().text;
        assert_eq!(text.matches(".cas.").count(), loops, "{text}");
    }
}

#[test]
fn each_operation_that_the_hardware_has_is_its_own_instruction() {
    for (ty, operation, opcode) in [
        ("f32", "fmin %x, %y", "min.f32"),
        ("f64", "fmax %x, %y", "max.f64"),
        ("f32", "copysign %x, %y", "copysign.f32"),
        ("f32", "floor %x", "cvt.rmi.f32.f32"),
        ("f32", "mul_add %x, %y, %x", "fma.rn.f32"),
        ("f32", "fneg %x", "xor.b32"),
        ("f64", "fabs %x", "and.b64"),
        ("i32", "count_ones %x", "popc.b32"),
        ("i32", "leading_zeros %x", "clz.b32"),
        ("i32", "reverse_bits %x", "brev.b32"),
        ("i32", "swap_bytes %x", "prmt.b32"),
        ("i32", "min.u %x, %y", "min.u32"),
    ] {
        let case = Case::new(&format!(
            "kernel @main(buffer partitioned align 8, scalar {ty}, scalar {ty})
             fn @main(%out: ptr, %x: {ty}, %y: {ty}) {{ %z = {operation} store %out, %z return }}"
        ));
        assert_has(&case, &[opcode], &["call", "selp"]);
    }
}
