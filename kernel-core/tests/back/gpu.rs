//! What the PTX says.

use kernel_core::Report;
use kernel_core::back::{Gpu, Target};

use crate::harness::Case;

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
    let outcome = Gpu.compile(&case.kernel, &case.settings, &mut Report::default());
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
    case.settings.properties.min_arch = 90;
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
        case.settings.properties.min_arch = arch;
        assert_has(&case, &[&format!(".target sm_{arch}\n")], &[]);
    }
    case.settings.properties.min_arch = 77;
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
    let circular = Case::new(
        "global @ring = constant align 8 [00 00 00 00 00 00 00 00] [0: @ring]
         fn @main(%out: ptr) { store %out, @ring return }",
    );
    assert_eq!(
        refusal(&circular),
        "a GPU cannot hold constants that refer to themselves"
    );
    let huge =
        Case::new("fn @main(%out: ptr) { slot $a size 600000 align 4 store %out, $a return }");
    assert!(refusal(&huge).starts_with("a thread needs 600000 bytes"));
}
