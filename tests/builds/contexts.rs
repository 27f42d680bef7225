//! Kernels in every kind of target, under every cargo command, with no warning from their stubs.

use crate::project::{Project, succeeded};

const LIBRARY: &str = r#"//! Kernels in a library.
#![forbid(unsafe_code, missing_docs)]
#![deny(warnings, unused_qualifications, unused_results, missing_debug_implementations, unreachable_pub)]
#![deny(clippy::pedantic)]

use gpu::prelude::*;

/// A step.
#[derive(Clone, Copy, Debug, TypeInfo)]
#[repr(C)]
pub struct Step(pub u32);

/// Adds a step.
///
/// ```
/// use gpu::prelude::*;
/// fn seven() -> u32 { 7 }
/// #[kernel]
/// fn merged(out: &mut u32) { *out = seven(); }
/// let device = Device::open().unwrap();
/// let mut out = device.zeros(1).unwrap();
/// merged::launch(&device, 1, &mut out).unwrap();
/// contexts::add::launch(&device, 1, contexts::Step(1), (None, [2]), &mut out).unwrap();
/// assert_eq!(out.to_vec().unwrap(), [10]);
/// ```
///
/// ```standalone_crate
/// use gpu::prelude::*;
/// #[kernel]
/// fn alone(out: &mut usize) { *out = index(); }
/// let device = Device::open().unwrap();
/// let mut out = device.zeros(3).unwrap();
/// alone::launch(&device, 3, &mut out).unwrap();
/// assert_eq!(out.to_vec().unwrap(), [0, 1, 2]);
/// ```
#[kernel(block = 32)]
pub fn add(step: Step, extra: (Option<u32>, [u32; 1]), out: &mut u32) {
    *out += step.0 + extra.0.unwrap_or(extra.1[0]) + u32::from(cfg!(clippy));
}

/// Has an unsafe launch, and many parameters.
#[kernel(instances(<u8>, <f32>))]
pub fn fill<T: Copy>(one: T, two: T, three: T, four: T, five: T, six: T, all: &mut [T]) {
    all[index()] = [one, two, three, four, five, six][index() % 6];
}
"#;

const PROGRAM: &str = r#"
#![deny(warnings)]
use gpu::prelude::*;

#[kernel]
fn own(out: &mut u32) {
    *out = if cfg!(test) { 10 } else { 20 };
}

#[cfg_attr(test, test)]
fn main() {
    let device = Device::open().unwrap();
    let mut out = device.zeros(1).unwrap();
    own::launch(&device, 1, &mut out).unwrap();
    contexts::add::launch(&device, 1, contexts::Step(1), (Some(2), [0]), &mut out).unwrap();
    assert_eq!(out.to_vec().unwrap(), [if cfg!(test) { 13 } else { 23 }]);
    print!("ran");
}
"#;

#[test]
fn every_target_and_command_works_with_the_runtime_renamed() {
    let project = Project::new(
        "contexts",
        "[dependencies]\ngpu = { package = \"kernel-rt\", GIT }",
    );
    project.write("src/lib.rs", LIBRARY);
    for path in [
        "src/bin/contexts_tool.rs",
        "tests/contexts_test.rs",
        "examples/contexts_example.rs",
    ] {
        project.write(path, PROGRAM);
    }
    assert_eq!(project.cargo("run"), "ran");
    assert_eq!(project.cargo("run --example contexts_example"), "ran");
    let results = project.cargo("test");
    assert_eq!(results.matches("ok. 1 passed").count(), 4, "{results}");
    project.cargo("check --all-targets");
    project.cargo("clippy --all-targets -- -D warnings");
    succeeded(
        project
            .command("doc --no-deps --lib")
            .env("RUSTDOCFLAGS", "-Dwarnings")
            .output()
            .unwrap(),
    );
    let page =
        std::fs::read_to_string(Project::target().join("doc/contexts/enum.add.html")).unwrap();
    assert!(page.contains("method.launch"));
}
