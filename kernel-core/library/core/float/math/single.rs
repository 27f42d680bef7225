//! The functions on `f32`.

#[path = "single_fit.rs"]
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

type Float = f32;
type Bits = u32;
type Signed = i32;

const FRACTION_BITS: u32 = 23;
const BIAS: i32 = 127;
/// Past this magnitude `exp` is zero or infinite.
const EXP_LIMIT: Float = 105.0;
/// Below this angle, a Cody-Waite reduction with π/2 split into three floats is accurate enough.
const MODERATE_ANGLE: Float = 65536.0;
/// From this argument on, `erf` rounds to one.
const ERF_LIMIT: Float = 4.0;
