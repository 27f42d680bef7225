//! The parts of the device library that the language cases cannot test: panics, atomics, maths, half floats,
//! side effects and long sorts.

mod arch;
mod atomics;
mod fast;
mod half_floats;
mod iterators;
mod markers;
#[allow(unstable_name_collisions, reason = "std has an unstable `erf`")]
mod maths;
mod panics;
mod sorting;
mod text;

#[path = "../../kernel-core/tests/device_library/intrinsics.rs"]
#[allow(dead_code)]
mod intrinsics;

#[path = "../../kernel-core/library/core/float/math/mod.rs"]
#[allow(clippy::duplicate_mod, clippy::unnecessary_cast)] // One source serves `f32` and `f64`.
#[allow(clippy::approx_constant, clippy::excessive_precision)]
mod math;

#[test]
#[ignore = "needs ptxas"]
fn ptxas_accepts_every_kernel() {
    kernel_suite::assert_ptxas_accepts_every_kernel(5);
}
