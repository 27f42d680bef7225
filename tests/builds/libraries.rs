//! Kernels that call into other crates.

use crate::project::Project;

const PROGRAM: &str = r#"
use kernel_rt::prelude::*;
use physics::Energy;

#[derive(Clone, Copy)]
struct Ball(u8);

impl Energy for Ball {
    fn mass(self) -> u8 { self.0 }
}

fn answers(n: u8) -> [u32; 4] {
    [Ball(n).energy(), physics::total([Ball(n), Ball(1)]), physics::square!(u32::from(n)), physics::flavour()]
}

#[kernel]
fn compute(n: u8, out: &mut [u32; 4]) {
    *out = answers(n);
}

fn main() -> Result<(), kernel_rt::Error> {
    let device = Device::open()?;
    let mut out = device.zeros(1)?;
    compute::launch(&device, 1, 200, &mut out)?;
    assert_eq!(out.to_vec()?, [answers(200)]);
    print!("{:?}", answers(200));
    Ok(())
}
"#;

const MIDDLE: &str = r#"
gpu::device_library!();

pub trait Energy: Copy {
    fn mass(self) -> u8;
    fn energy(self) -> u32 { base::arithmetic::double(self.mass()).into() }
}

pub fn total<T: Energy, const N: usize>(bodies: [T; N]) -> u32 {
    bodies.iter().map(|body| body.energy()).sum()
}

pub fn flavour() -> u32 {
    if cfg!(feature = "spicy") { base::SPICE } else { 0 }
}

pub fn times(a: u32, b: u32) -> u32 { a * b }

#[macro_export]
macro_rules! square {
    ($x:expr) => { $crate::times($x, $x) };
}
"#;

#[test]
fn renamed_and_transitive_libraries_keep_their_features_and_profiles() {
    let project = Project::new(
        "user",
        "[dependencies]\nkernel-rt = { GIT }\n\
         physics = { package = \"middle\", path = \"middle\", features = [\"spicy\"] }\n\
         [profile.dev.package.bottom]\noverflow-checks = false",
    );
    project.write("src/main.rs", PROGRAM);
    project.package(
        "middle",
        "middle",
        2021,
        "[features]\nspicy = []\n[dependencies]\ngpu = { package = \"kernel-rt\", GIT }\n\
         base = { package = \"bottom\", path = \"../bottom\" }",
    );
    project.write("middle/src/lib.rs", MIDDLE);
    project.package(
        "bottom",
        "bottom",
        2024,
        "[dependencies]\nkernel-rt = { GIT }",
    );
    project.write(
        "bottom/src/lib.rs",
        "#![no_std]\nkernel_rt::device_library!();\npub mod arithmetic;\npub const SPICE: u32 = 7;",
    );
    project.write(
        "bottom/src/arithmetic.rs",
        "pub fn double(x: u8) -> u8 { x + x }",
    );
    assert_eq!(project.cargo("run"), "[144, 146, 40000, 7]");
    project.cargo("clippy --workspace -- -D warnings");

    project.edit("bottom/src/arithmetic.rs", "x + x", "x + x + 1");
    project.edit("Cargo.toml", "[\"spicy\"]", "[]");
    assert_eq!(project.cargo("run"), "[145, 148, 40000, 0]");

    project.edit("bottom/src/lib.rs", "kernel_rt::device_library!();", "");
    assert_eq!(project.cargo("run"), "[145, 148, 40000, 0]");
}
