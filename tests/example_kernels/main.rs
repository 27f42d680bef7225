//! The kernels of the examples, on every device. An example is not a library, so its files are mounted by path.

mod edges;
mod matmul;
mod softmax;

#[test]
#[ignore = "needs ptxas"]
fn ptxas_accepts_every_kernel() {
    kernel_suite::assert_ptxas_accepts_every_kernel(7);
}
