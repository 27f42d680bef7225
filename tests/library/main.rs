//! The device library inside kernels, where the language cases cannot go: panics, atomics, maths, half floats, side effects and long sorts.

mod arch;
mod atomics;
mod half_floats;
mod iterators;
mod markers;
#[allow(unstable_name_collisions, reason = "std has an unstable `erf`")]
mod maths;
mod panics;
mod sorting;
mod text;

#[path = "../../kernel-core/tests/library/intrinsics.rs"]
#[allow(dead_code)]
mod intrinsics;

#[path = "../../kernel-core/library/core/float/math/mod.rs"]
#[allow(clippy::duplicate_mod, clippy::unnecessary_cast)] // One text serves both formats.
#[allow(clippy::approx_constant, clippy::excessive_precision)]
mod math;

#[test]
#[ignore = "needs ptxas"]
fn ptxas_accepts_every_kernel() {
    kernel_suite::assert_ptxas_accepts_every_kernel(5);
}
