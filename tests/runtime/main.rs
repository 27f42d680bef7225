//! Kernels from source to result, on every device.

mod blocks;
mod buffers;
mod cooperation;
mod cpu;
mod cpu_rustc;
mod divergence;
mod early_returns;
mod fallbacks;
mod float_bits;
mod generics;
mod gpu_limits;
mod hooks;
mod indirect;
mod overflow;
mod overlays;
mod panic_readers;
mod panic_reruns;
mod panics;
mod parameters;
mod placement;
mod refused_launches;
mod shapes;
mod streams;
mod type_info;
mod unchecked;
mod unroll;
mod versions;
mod waiting;
mod warps;

#[test]
#[ignore = "needs ptxas"]
fn ptxas_accepts_every_kernel() {
    kernel_suite::assert_ptxas_accepts_every_kernel(50);
}
