//! Spans of time. A device has no clock, so there is only their arithmetic.

use crate::fmt::{self, Debug, Formatter};
use crate::iter::Sum;
use crate::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Sub, SubAssign};

const NANOS_PER_SECOND: u32 = 1_000_000_000;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Duration {
    seconds: u64,
    /// Less than a second.
    nanos: u32,
}

impl Debug for Duration {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        fmt::duration::write(f, self.seconds, self.nanos)
    }
}

impl Duration {
    pub const ZERO: Duration = Duration {
        seconds: 0,
        nanos: 0,
    };
    pub const MAX: Duration = Duration {
        seconds: u64::MAX,
        nanos: NANOS_PER_SECOND - 1,
    };

    /// Whole seconds in `nanos` are carried.
    fn carried(seconds: u64, nanos: u64) -> Option<Duration> {
        let seconds = seconds.checked_add(nanos / NANOS_PER_SECOND as u64)?;
        Some(Duration {
            seconds,
            nanos: (nanos % NANOS_PER_SECOND as u64) as u32,
        })
    }

    fn from_ticks(ticks: u64, per_second: u32) -> Duration {
        let rest = (ticks % per_second as u64) as u32;
        Duration {
            seconds: ticks / per_second as u64,
            nanos: rest.wrapping_mul(NANOS_PER_SECOND / per_second),
        }
    }

    fn ticks(&self, per_second: u32) -> u128 {
        let rest = self.nanos / (NANOS_PER_SECOND / per_second);
        (self.seconds as u128)
            .wrapping_mul(per_second as u128)
            .wrapping_add(rest as u128)
    }

    pub fn new(secs: u64, nanos: u32) -> Duration {
        Duration::carried(secs, nanos as u64).expect("overflow in Duration::new")
    }
    pub fn from_hours(hours: u64) -> Duration {
        Duration::from_secs(
            hours
                .checked_mul(3600)
                .expect("overflow in Duration::from_hours"),
        )
    }
    pub fn from_mins(mins: u64) -> Duration {
        Duration::from_secs(
            mins.checked_mul(60)
                .expect("overflow in Duration::from_mins"),
        )
    }
    pub fn from_secs(secs: u64) -> Duration {
        Duration {
            seconds: secs,
            nanos: 0,
        }
    }
    pub fn from_millis(millis: u64) -> Duration {
        Duration::from_ticks(millis, 1_000)
    }
    pub fn from_micros(micros: u64) -> Duration {
        Duration::from_ticks(micros, 1_000_000)
    }
    pub fn from_nanos(nanos: u64) -> Duration {
        Duration::from_ticks(nanos, NANOS_PER_SECOND)
    }

    pub fn is_zero(&self) -> bool {
        *self == Duration::ZERO
    }
    pub fn as_secs(&self) -> u64 {
        self.seconds
    }
    pub fn as_millis(&self) -> u128 {
        self.ticks(1_000)
    }
    pub fn as_micros(&self) -> u128 {
        self.ticks(1_000_000)
    }
    pub fn as_nanos(&self) -> u128 {
        self.ticks(NANOS_PER_SECOND)
    }
    pub fn as_secs_f32(&self) -> f32 {
        self.seconds as f32 + self.nanos as f32 / 1e9
    }
    pub fn as_secs_f64(&self) -> f64 {
        self.seconds as f64 + self.nanos as f64 / 1e9
    }
    pub fn subsec_millis(&self) -> u32 {
        self.nanos / 1_000_000
    }
    pub fn subsec_micros(&self) -> u32 {
        self.nanos / 1_000
    }
    pub fn subsec_nanos(&self) -> u32 {
        self.nanos
    }

    pub fn checked_add(self, rhs: Duration) -> Option<Duration> {
        Duration::carried(
            self.seconds.checked_add(rhs.seconds)?,
            self.nanos.wrapping_add(rhs.nanos) as u64,
        )
    }
    pub fn checked_sub(self, rhs: Duration) -> Option<Duration> {
        let (nanos, borrows) = self.nanos.overflowing_sub(rhs.nanos);
        let seconds = self
            .seconds
            .checked_sub(rhs.seconds)?
            .checked_sub(borrows as u64)?;
        Some(Duration {
            seconds,
            nanos: if borrows {
                nanos.wrapping_add(NANOS_PER_SECOND)
            } else {
                nanos
            },
        })
    }
    pub fn checked_mul(self, rhs: u32) -> Option<Duration> {
        Duration::carried(
            self.seconds.checked_mul(rhs as u64)?,
            (self.nanos as u64).wrapping_mul(rhs as u64),
        )
    }
    pub fn checked_div(self, rhs: u32) -> Option<Duration> {
        let seconds = self.seconds.checked_div(rhs as u64)?;
        let rest = (self.seconds % rhs as u64).wrapping_mul(NANOS_PER_SECOND as u64);
        Some(Duration {
            seconds,
            nanos: (rest.wrapping_add(self.nanos as u64) / rhs as u64) as u32,
        })
    }
    pub fn saturating_add(self, rhs: Duration) -> Duration {
        self.checked_add(rhs).unwrap_or(Duration::MAX)
    }
    pub fn saturating_sub(self, rhs: Duration) -> Duration {
        self.checked_sub(rhs).unwrap_or(Duration::ZERO)
    }
    pub fn saturating_mul(self, rhs: u32) -> Duration {
        self.checked_mul(rhs).unwrap_or(Duration::MAX)
    }
    pub fn abs_diff(self, other: Duration) -> Duration {
        self.max(other).saturating_sub(self.min(other))
    }

    pub fn from_nanos_u128(nanos: u128) -> Duration {
        let seconds = u64::try_from(nanos / NANOS_PER_SECOND as u128).ok();
        Duration {
            seconds: seconds.expect("overflow in `Duration::from_nanos_u128`"),
            nanos: (nanos % NANOS_PER_SECOND as u128) as u32,
        }
    }

    /// Rounds to the nearest nanosecond, and a tie to the even one.
    #[exact_floats]
    pub fn try_from_secs_f64(secs: f64) -> Result<Duration, TryFromFloatSecsError> {
        if !(0.0..u64::MAX as f64).contains(&secs) {
            let kind = if secs < 0.0 {
                ErrorKind::Negative
            } else {
                ErrorKind::OverflowOrNan
            };
            return Err(TryFromFloatSecsError { kind });
        }
        let product = secs.fract() * 1e9;
        // Rounding the product can only have changed the result if it produced a tie.
        let error = secs.fract().mul_add(1e9, -product);
        let nanos = match product.fract() == 0.5 && error != 0.0 {
            true => product + 0.5f64.copysign(error),
            false => product.round_ties_even(),
        };
        Ok(Duration::carried(secs as u64, nanos as u64).unwrap_unchecked())
    }
    pub fn try_from_secs_f32(secs: f32) -> Result<Duration, TryFromFloatSecsError> {
        Duration::try_from_secs_f64(secs as f64)
    }
    pub fn from_secs_f64(secs: f64) -> Duration {
        match Duration::try_from_secs_f64(secs) {
            Ok(duration) => duration,
            Err(error) => panic!("{}", error.text()),
        }
    }
    pub fn from_secs_f32(secs: f32) -> Duration {
        Duration::from_secs_f64(secs as f64)
    }
    pub fn mul_f32(self, rhs: f32) -> Duration {
        Duration::from_secs_f32(self.as_secs_f32() * rhs)
    }
    pub fn mul_f64(self, rhs: f64) -> Duration {
        Duration::from_secs_f64(self.as_secs_f64() * rhs)
    }
    pub fn div_f32(self, rhs: f32) -> Duration {
        Duration::from_secs_f32(self.as_secs_f32() / rhs)
    }
    pub fn div_f64(self, rhs: f64) -> Duration {
        Duration::from_secs_f64(self.as_secs_f64() / rhs)
    }
    pub fn div_duration_f32(self, rhs: Duration) -> f32 {
        let nanos = |time: Duration| time.seconds as f32 * 1e9 + time.nanos as f32;
        nanos(self) / nanos(rhs)
    }
    pub fn div_duration_f64(self, rhs: Duration) -> f64 {
        let nanos = |time: Duration| time.seconds as f64 * 1e9 + time.nanos as f64;
        nanos(self) / nanos(rhs)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TryFromFloatSecsError {
    kind: ErrorKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum ErrorKind {
    Negative,
    OverflowOrNan,
}

impl TryFromFloatSecsError {
    pub(crate) fn text(&self) -> &'static str {
        match self.kind {
            ErrorKind::Negative => "cannot convert float seconds to Duration: value is negative",
            ErrorKind::OverflowOrNan => {
                "cannot convert float seconds to Duration: value is either too big or NaN"
            }
        }
    }
}

macro_rules! operators {
    ($($Op:ident $op:ident $Assign:ident $assign:ident $Rhs:ident $checked:ident $message:literal,)*) => {$(
        impl $Op<$Rhs> for Duration {
            type Output = Duration;
            fn $op(self, rhs: $Rhs) -> Duration {
                self.$checked(rhs).expect($message)
            }
        }
        impl $Assign<$Rhs> for Duration {
            fn $assign(&mut self, rhs: $Rhs) {
                *self = self.$checked(rhs).expect($message)
            }
        }
    )*};
}

#[wanted_by(Duration)]
operators! {
    Add add AddAssign add_assign Duration checked_add "overflow when adding durations",
    Sub sub SubAssign sub_assign Duration checked_sub "overflow when subtracting durations",
    Mul mul MulAssign mul_assign u32 checked_mul "overflow when multiplying duration by scalar",
    Div div DivAssign div_assign u32 checked_div "divide by zero error when dividing duration by scalar",
}

impl Mul<Duration> for u32 {
    type Output = Duration;
    fn mul(self, rhs: Duration) -> Duration {
        rhs * self
    }
}

impl Sum for Duration {
    fn sum<I: Iterator<Item = Duration>>(iter: I) -> Duration {
        iter.fold(Duration::ZERO, |sum, next| {
            sum.checked_add(next)
                .expect("overflow in iter::sum over durations")
        })
    }
}

impl<'a> Sum<&'a Duration> for Duration {
    fn sum<I: Iterator<Item = &'a Duration>>(iter: I) -> Duration {
        iter.copied().sum()
    }
}
