//! Explicit SIMD, from source to result, on every device.

mod effects;
mod operations;
mod panics;
mod properties;
mod shapes;
mod values;

#[test]
#[ignore = "needs ptxas"]
fn ptxas_accepts_every_kernel() {
    kernel_suite::assert_ptxas_accepts_every_kernel(40);
}
