//! The oldest architecture that a kernel supports follows from the instructions that it reaches.

use kernel_rt::half::{bf16, f16};
use kernel_rt::prelude::*;
use kernel_rt::tensor::{Accumulator, Half, MatrixA, MatrixB, commit_copies};
use kernel_rt::{Error, ptx};

#[inline(never)]
fn twice(mut action: impl FnMut()) {
    action();
    action();
}

fn square<T: Half>(x: T) -> f32 {
    let mut sums = Accumulator::default();
    twice(|| sums.add_product(MatrixA::filled(x), MatrixB::filled(x)));
    sums.elements()[0]
}

#[inline(never)]
fn needs_90() {
    // SAFETY: it is only a comment.
    unsafe { ptx!("// new", options(arch = "sm_90")) }
}

fn choose<const CASE: u32>() -> f32 {
    match CASE {
        0 => return square(f16::ONE),
        1 => return square(bf16::ONE),
        2 if arch() >= 80 => twice(commit_copies),
        3 if arch() >= 80 => twice(needs_90),
        3 => commit_copies(),
        _ => {}
    }
    32.0
}

macro_rules! modes {
    ($($name:ident $mode:literal)*) => {$(
        mod $name {
            use super::*;

            #[kernel(always_inline = $mode, block = 32, instances(<0>, <1>, <2>, <3>))]
            pub fn $name<const CASE: u32>(out: &mut [f32; 2]) {
                *out = [choose::<CASE>(), arch() as f32];
            }

            #[test]
            fn min_arch_is_the_oldest_that_the_folded_code_allows() {
                let images = [$name::image::<0>(), $name::image::<1>(), $name::image::<2>(), $name::image::<3>()];
                assert_eq!(images.map(|image| image.properties().min_arch), [75, 80, 75, 90]);
                assert_eq!(images.map(|image| image.properties().uses_warp), [true, true, false, false]);
                let headers = ["6.5\n.target sm_75", "7.0\n.target sm_80", "6.3\n.target sm_75", "7.8\n.target sm_90"];
                for (image, header) in images.into_iter().zip(headers) {
                    assert!(image.ptx().contains(header), "{}", image.ptx());
                }
            }
        }
    )*};
}

modes!(by_cost false always true forced "force");

#[test]
fn arch_folds_to_min_arch_and_an_older_gpu_is_refused() -> Result<(), Error> {
    let launch = |name| {
        let device = Device::named(name)?;
        let mut out = device.zeros(32)?;
        by_cost::by_cost::launch::<1>(&device, 32, &mut out)?;
        Ok::<_, Error>(out.to_vec()?[0])
    };
    assert_eq!(launch("sim:sm_80")?, [32.0, 80.0]);
    assert_eq!(launch("sim:sm_120")?, [32.0, 80.0]);
    assert_eq!(launch("cpu")?, [32.0, 0.0]);
    let refusal = launch("sim:sm_75").unwrap_err().to_string();
    let names_both = refusal.contains("needs sm_80") && refusal.contains("sm_75");
    assert!(names_both, "{refusal}");
    Ok(())
}
