//! Properties follow the operations that a kernel reaches, however it is inlined.

use kernel_rt::prelude::*;
use kernel_suite::agreed;

/// Scalar and SIMD kernels both call this.
#[inline(never)]
fn add_to(place: &mut u32, amount: u32) {
    *place = place.wrapping_add(amount);
}

/// Runs `work` under several calls of different kinds.
fn wrapped(work: impl Fn(u32) -> u32, n: u32) -> u32 {
    trait Run {
        fn run(&self, n: u32) -> u32;
    }
    impl<F: Fn(u32) -> u32> Run for [F; 1] {
        #[inline(never)]
        fn run(&self, n: u32) -> u32 {
            self.iter().fold(n, |n, work| work(n))
        }
    }
    #[inline(always)]
    fn through(runner: impl Run, n: u32) -> u32 {
        runner.run(n)
    }
    Some(n).map_or(0, |n| through([work], n))
}

fn triangle(n: u32) -> u32 {
    (Simd::<u32, 4>::iota() * n).reduce_sum()
}

/// `explicit_simd`, `uses_warp`, `uses_barrier`, `shared_bytes` and `may_panic`.
fn facts(image: &Image) -> (bool, bool, bool, usize, bool) {
    let all = image.properties();
    (
        all.explicit_simd,
        all.uses_warp,
        all.uses_barrier,
        all.shared_bytes,
        all.may_panic,
    )
}

/// Each case is a test of three kernels, one for each inlining mode.
macro_rules! cases {
    ($($name:ident: $work:expr => $facts:expr;)*) => {$(
        mod $name {
            use super::*;

            pub fn body(out: &mut u32) {
                add_to(out, wrapped($work, index() as u32));
            }

            #[kernel(block = 32)]
            fn off(out: &mut u32) {
                super::$name::body(out)
            }

            #[kernel(block = 32, always_inline)]
            fn on(out: &mut u32) {
                super::$name::body(out)
            }

            #[kernel(block = 32, always_inline = "force")]
            fn forced(out: &mut u32) {
                super::$name::body(out)
            }

            #[test]
            fn is_alike_in_every_mode() {
                assert_eq!([off::image(), on::image(), forced::image()].map(facts), [$facts; 3]);
                agreed(|device| {
                    let mut out = [(); 3].map(|()| device.upload(&[1; 64]).unwrap());
                    off::launch(device, 64, &mut out[0])?;
                    on::launch(device, 64, &mut out[1])?;
                    forced::launch(device, 64, &mut out[2])?;
                    let [off, on, forced] = out.map(|out| out.to_vec().unwrap());
                    assert!(off == on && on == forced);
                    Ok(off)
                });
            }
        }
    )*};
}

const SIMD: (bool, bool, bool, usize, bool) = (true, false, false, 0, false);
const SCALAR: (bool, bool, bool, usize, bool) = (false, false, false, 0, false);

cases! {
    simd: triangle => SIMD;
    constant_simd: |_| triangle(3) => SIMD;
    unused_simd: |n| { Mask::<2>::splat(true); n } => SIMD;
    folded_branch: |n| if is_device() { n ^ 1 } else { triangle(n) } => SCALAR;
    warp_sum: warp::sum => (false, true, false, 0, false);
    block_memory: |n| {
        let tile = shared::<u32, 32>();
        tile[n as usize % 32].set(n);
        sync_threads();
        tile[!n as usize % 32].get()
    } => (false, false, true, 128, false);
    checked: |n| 1000 / (n ^ 77) => (false, false, false, 0, true);
}

#[kernel]
fn beside_simd(out: &mut u32) {
    add_to(out, triangle(2));
}

#[kernel]
fn beside_scalar(out: &mut u32) {
    add_to(out, 12);
}

#[test]
fn a_scalar_kernel_stays_scalar_beside_one_that_shares_its_helper() {
    let (simd, scalar) = (beside_simd::image(), beside_scalar::image());
    assert_eq!([facts(simd), facts(scalar)], [SIMD, SCALAR]);
    assert!(simd.ptx().contains("add_to") && scalar.ptx().contains("add_to"));
    for sign in ["bar.warp.sync", ".reqntid 128"] {
        assert!(
            simd.ptx().contains(sign) && !scalar.ptx().contains(sign),
            "{sign}"
        );
    }
    let got = agreed(|device| {
        let mut out = device.zeros(5)?;
        beside_simd::launch(device, 5, &mut out)?;
        beside_scalar::launch(device, 5, &mut out)?;
        out.to_vec()
    });
    assert_eq!(got, [24; 5]);
}

/// Only some of its versions are explicit-SIMD.
#[kernel(arch = ["sm_75", "sm_80"])]
fn by_arch(out: &mut u32) {
    let n = thread_idx().x as u32;
    *out = if arch() == 75 { triangle(n) } else { 6 * n };
}

#[test]
fn each_version_is_launched_in_its_own_way() {
    assert!(by_arch::image().properties().explicit_simd);
    let got = agreed(|device| {
        let mut out = device.zeros(6)?;
        by_arch::launch(device, Grid::new(2, 3), &mut out)?;
        out.to_vec()
    });
    assert_eq!(got, [0, 6, 12, 0, 6, 12]);
}

#[test]
fn launches_are_checked_against_properties() {
    #[kernel]
    fn voting(out: &mut u32) {
        *out = wrapped(|n| warp::ballot(n > 0), *out);
    }
    #[kernel]
    fn waiting(out: &mut u32) {
        *out = wrapped(
            |n| {
                sync_threads();
                triangle(n)
            },
            *out,
        );
    }
    kernel_suite::on_each_device(|device| {
        let mut out = device.zeros(40)?;
        for (launched, reason) in [
            (
                waiting::launch(device, 40, &mut out),
                "its blocks must be chosen",
            ),
            (
                waiting::launch(device, Grid::new(1, 40), &mut out),
                "the limit is 32",
            ),
        ] {
            let error = launched.unwrap_err().to_string();
            assert!(error.contains(reason), "{error}");
        }
        voting::launch(device, Grid::new(1, 40), &mut out)?;
        waiting::launch(device, Grid::new(2, 20), &mut out)
    });
}
