//! The functions on `f64`.

#[path = "double_fit.rs"]
mod fit;
#[path = "format.rs"]
mod format;
#[path = "wide.rs"]
mod wide;

#[path = "arc.rs"]
pub mod arc;
#[path = "exp.rs"]
pub mod exp;
#[path = "hyperbolic.rs"]
pub mod hyperbolic;
#[path = "log.rs"]
pub mod log;
#[path = "power.rs"]
pub mod power;
#[path = "trig.rs"]
pub mod trig;

use self::wide::Wide;

type Float = f64;
type Bits = u64;
type Signed = i64;

const FRACTION_BITS: u32 = 52;
const BIAS: i32 = 1023;
/// Past this magnitude `exp` is zero or infinite.
const EXP_LIMIT: Float = 746.0;
/// Below this angle, a Cody-Waite reduction with π/2 split into three floats is accurate enough.
const MODERATE_ANGLE: Float = 1073741824.0;
/// From this argument on, `erf` rounds to one.
const ERF_LIMIT: Float = 6.0;
