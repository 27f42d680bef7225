//! Tensor cores, asynchronous copies and inline PTX, and the GPUs that they need.

mod architectures;
mod checks;
mod copies;
mod inline_ptx;
mod products;

#[test]
#[ignore = "needs ptxas"]
fn ptxas_accepts_every_kernel() {
    kernel_suite::assert_ptxas_accepts_every_kernel(15);
}
