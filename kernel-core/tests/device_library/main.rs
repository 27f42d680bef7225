//! Tests of the parts of the device library that rustc can build.

mod accuracy;
mod float_digits;
mod intrinsics;
mod maths;
mod unicode;
mod wide_and_remainder;

#[path = "../../library/core/lang.rs"]
mod lang;

#[path = "../../library/core/float/math/mod.rs"]
#[allow(clippy::duplicate_mod, clippy::unnecessary_cast)] // Both formats include the same files.
#[allow(clippy::approx_constant, clippy::excessive_precision)]
mod math;
