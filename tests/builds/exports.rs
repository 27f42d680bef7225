//! Generic kernels that one crate exports and another instantiates.

use crate::project::{Project, failed};

const LIBRARY: &str = r#"
gpu::device_library!();

pub use gpu::instances;

pub trait Step<T>: Copy + Send + 'static {
    fn step(self, x: T) -> T;
}

mod inner {
    use gpu::prelude::*;

    const ITERATIONS: usize = 2;

    /// Its default of `block` comes from this crate's manifest.
    #[kernel(export)]
    pub fn apply<T: Copy, F: super::Step<T>>(f: F, x: &mut T) {
        assert_eq!(block_dim().x, 4);
        for _ in 0..ITERATIONS {
            *x = f.step(*x);
        }
    }

    #[kernel(export, instances(<u8>))]
    pub fn square<T: Copy + core::ops::Mul<Output = T>>(x: &mut T) {
        *x = *x * *x;
    }
}

pub use inner::{apply, square};

pub fn apply_all<T, F>(x: &mut gpu::DeviceSlice<T>, f: F) -> Result<(), gpu::Error>
where
    apply: gpu::Instance<(T, F)>,
{
    apply::launch(&x.device().clone(), x.len(), f, x)
}
"#;

/// It passes the kernels on, and has an instance of its own.
const MIDDLE: &str = r#"
gpu::device_library!();

pub use base::{Step, apply as twice, apply_all, instances, square};
pub use gpu::{Device, Error};

#[derive(Clone, Copy)]
pub struct Negate;

impl Step<i8> for Negate {
    fn step(self, x: i8) -> i8 { !x ^ (x << 1) }
}

instances!(twice<i8, Negate>);
"#;

/// It does not depend on `kernel-rt`, nor on the kernels' crate.
const PROGRAM: &str = r#"
#![forbid(unsafe_code)]
use tools::{Device, Negate, Step, instances};

#[derive(Clone, Copy)]
#[repr(C)]
struct Affine {
    terms: (u32, u8),
}

impl Step<u32> for Affine {
    fn step(self, x: u32) -> u32 { self.terms.0 * x + u32::from(self.terms.1) }
}

instances!(tools::twice<u32, Affine>);
instances!(type square_wide = tools::square<f64>);

fn main() -> Result<(), tools::Error> {
    for name in ["cpu", "sim", "reference"] {
        let device = Device::named(name)?;
        let (mut a, mut b) = (device.upload(&[1u32])?, device.upload(&[1i8])?);
        let (mut c, mut d) = (device.upload(&[1.5])?, device.upload(&[3u8])?);
        tools::apply_all(&mut a, Affine { terms: (10, 2) })?;
        tools::twice::launch(&device, 1, Negate, &mut b)?;
        square_wide::launch(&device, 1, &mut c)?;
        tools::square::launch(&device, 1, &mut d)?;
        print!("{:?}", (a.to_vec()?[0], b.to_vec()?[0], c.to_vec()?[0], d.to_vec()?[0]));
    }
    Ok(())
}
"#;

#[test]
fn a_renamed_and_transitive_kernel_takes_the_users_types() {
    let project = Project::new(
        "instances",
        "[dependencies]\ntools = { package = \"relay\", path = \"relay\" }",
    );
    project.write("src/main.rs", PROGRAM);
    let runtime = "[dependencies]\ngpu = { package = \"kernel-rt\", GIT }";
    let base = "base = { package = \"exporter\", path = \"../exporter\" }";
    project.package("relay", "relay", 2021, &format!("{runtime}\n{base}"));
    project.write("relay/src/lib.rs", MIDDLE);
    let defaults = "[package.metadata.kernel]\nblock = 4";
    project.package(
        "exporter",
        "exporter",
        2024,
        &format!("{runtime}\n{defaults}"),
    );
    project.write("exporter/src/lib.rs", LIBRARY);
    assert_eq!(project.cargo("run"), "(122, -5, 2.25, 9)".repeat(3));
    project.cargo("clippy --workspace -- -D warnings");

    // Neither edit touches the text of an instance, so a stale cache would miss it.
    project.edit("src/main.rs", "x + u32", "x - u32");
    assert_eq!(project.cargo("run"), "(78, -5, 2.25, 9)".repeat(3));
    for root in ["relay/src/lib.rs", "exporter/src/lib.rs"] {
        project.edit(root, "gpu::device_library!();", "");
    }
    project.edit("exporter/src/lib.rs", "usize = 2", "usize = 1");
    assert_eq!(project.cargo("run"), "(8, -4, 2.25, 9)".repeat(3));

    project.edit("src/main.rs", "type square_wide = ", "");
    let errors = failed(project.command("build").output().unwrap());
    assert!(
        errors.contains("write `instances!(type my_square = square<..>)`"),
        "{errors}"
    );
}
