//! The programs in `benches/kernels`, each of which checks its own result, on every device.

use std::env;
use std::process::Command;

use kernel_rt::Error;

/// A sample opens the device that `KERNEL_DEVICE` names, so the test runs itself once for each.
fn run_on_each_device(test: &str, main: fn() -> Result<(), Error>) {
    const CHILD: &str = "KERNEL_SAMPLE_CHILD";
    if env::var_os(CHILD).is_some() {
        return main().unwrap();
    }
    for device in kernel_suite::devices() {
        let mut child = Command::new(env::current_exe().unwrap());
        let output = child
            .args(["--exact", test])
            .env(CHILD, "1")
            .env("KERNEL_DEVICE", device.name())
            .output()
            .unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        assert!(
            report.contains("ok. 1 passed"),
            "on {}: {}\n{report}",
            device.name(),
            output.status
        );
    }
}

macro_rules! samples {
    ($($name:ident)*) => {
        $(mod $name {
            include!(concat!(env!("OUT_DIR"), "/", stringify!($name), ".rs"));

            #[test]
            fn passes() {
                super::run_on_each_device(concat!(stringify!($name), "::passes"), main);
            }
        })*

        #[test]
        fn ptxas_accepts_them() {
            kernel_suite::assert_ptxas_accepts_every_kernel([$(stringify!($name)),*].len());
        }
    };
}

samples! {
    black_scholes column_advection column_thomas fused_broadcast heat_2d histogram mandelbrot matmul_naive
    matmul_tiled nbody reduce_sum saxpy softmax_rows spectral_laplacian transpose
}
