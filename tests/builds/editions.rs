//! Kernels in a crate of the first edition.

use crate::project::{DEPENDENCIES, Project, failed, succeeded};

/// `reference` is rustc's build of the kernel, so it gives the right message and place of each panic.
const PROGRAM: &str = r#"
extern crate kernel_rt;
use kernel_rt::prelude::*;

macro_rules! apply {
    ($left:expr, $operator:tt, $right:expr) => { $left $operator $right };
}

#[kernel]
fn fail(async: u64, out: &mut u64) {
    let text = "a payload {}";
    match async {
        0 => panic!("no format string: {} {{"),
        1 => panic!(text),
        2 => panic!(async),
        3 => assert!(*out > 0, "nor here: {text}"),
        4 => unreachable!("{}"),
        5 => unreachable!(async),
        6 => panic!("{} {{", async),
        _ => *out = apply!(async, /, *out),
    }
}

fn main() {
    let device = Device::open().unwrap();
    for choice in 0..8 {
        let mut out = device.zeros(1).unwrap();
        let outcome = fail::launch(&device, 1, choice, &mut out).and_then(|()| out.to_vec());
        let report = outcome.unwrap_err().to_string();
        println!("{:?}", report.lines().take(2).collect::<Vec<_>>());
    }
}
"#;

#[test]
fn a_crate_of_2015_panics_as_rustc_has_it_and_shows_errors() {
    let project = Project::new("old", DEPENDENCIES);
    project.edit("Cargo.toml", "edition = \"2024\"", "edition = \"2015\"");
    project.write("src/main.rs", PROGRAM);
    let on = |device| {
        let output = project.command("run").env("KERNEL_DEVICE", device).output();
        succeeded(output.unwrap())
    };
    let expected = on("reference");
    assert!(expected.contains("no format string: {} {{"), "{expected}");
    assert_eq!(on("cpu"), expected);

    project.edit("src/main.rs", "panic!(text)", "*out = *Box::new(1)");
    let errors = failed(project.command("build").output().unwrap());
    assert!(errors.contains("`Box` lives on the heap"), "{errors}");
}
