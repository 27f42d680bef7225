//! Exported kernels, and the algorithms that are built on them, on every device.

mod elementwise;
mod exports;
mod totals;

#[test]
#[ignore = "needs ptxas"]
fn ptxas_accepts_every_kernel() {
    kernel_suite::assert_ptxas_accepts_every_kernel(15);
}
