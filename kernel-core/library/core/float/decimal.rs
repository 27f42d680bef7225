//! Exact conversion between floats and decimal digits. rustc compiles this file too, for its tests.
//!
//! A float is `m × 2^e`, which for a negative `e` is `m × 5^-e × 10^e`. So multiplication alone gives
//! its whole decimal expansion, of at most 768 digits. Printing cuts that short, and parsing compares the
//! text with the expansions of the points halfway between floats. This is slower than the
//! table-driven algorithms, and far smaller.

use core::cmp::Ordering;

/// The parameters of a float format, `f32` or `f64`.
#[derive(Clone, Copy)]
pub struct Format {
    fraction_bits: u32,
    /// The power of two of a subnormal's last bit.
    least_exponent: i32,
    infinity: u64,
}

impl Format {
    /// From a float type's `MANTISSA_DIGITS` and `MIN_EXP`.
    pub fn new(mantissa_digits: u32, min_exp: i32) -> Format {
        Format {
            fraction_bits: mantissa_digits - 1,
            least_exponent: min_exp - mantissa_digits as i32,
            infinity: ((5 - 2 * min_exp) as u64) << (mantissa_digits - 1),
        }
    }

    /// The `m` and `e` of the finite, unsigned float with these `bits`.
    pub fn unpack(self, bits: u64) -> (u64, i32) {
        let above_least = (bits >> self.fraction_bits).saturating_sub(1);
        (
            bits - (above_least << self.fraction_bits),
            self.least_exponent + above_least as i32,
        )
    }

    /// The `m` of a power of two that is not subnormal.
    pub fn leading_bit(self) -> u64 {
        1 << self.fraction_bits
    }

    /// The point halfway from the float with these `bits` to the next.
    fn midpoint(self, bits: u64) -> Expansion {
        let (m, e) = self.unpack(bits);
        Expansion::new(2 * m + 1, e - 1)
    }
}

const LIMB_DIGITS: i32 = 9;
const LIMB: u64 = 1_000_000_000;
const POWERS: [u32; 9] = [
    1,
    10,
    100,
    1_000,
    10_000,
    100_000,
    1_000_000,
    10_000_000,
    100_000_000,
];

/// A positive number: an integer in base 10⁹, least significant limb first, times `10^bottom`.
pub struct Expansion {
    limbs: [u32; 88],
    len: usize,
    bottom: i32,
}

impl Expansion {
    /// `m × 2^e`, for a positive `m`.
    #[inline(never)]
    pub fn new(m: u64, e: i32) -> Expansion {
        let mut number = Expansion {
            limbs: [0; 88],
            len: 0,
            bottom: e.min(0),
        };
        number.extend(m);
        let (base, mut left): (u64, u32) = (if e < 0 { 5 } else { 2 }, e.unsigned_abs());
        while left > 0 {
            // A limb times 5¹⁴ still fits in 64 bits.
            let (factor, mut carry) = (base.wrapping_pow(left.min(14)), 0u64);
            for limb in number.limbs.iter_mut().take(number.len) {
                let product = *limb as u64 * factor + carry;
                (*limb, carry) = ((product % LIMB) as u32, product / LIMB);
            }
            number.extend(carry);
            left = left.saturating_sub(14);
        }
        number
    }

    fn extend(&mut self, mut carry: u64) {
        while carry > 0
            && let Some(limb) = self.limbs.get_mut(self.len)
        {
            (*limb, carry) = ((carry % LIMB) as u32, carry / LIMB);
            self.len += 1;
        }
    }

    fn limb(&self, index: usize) -> u32 {
        self.limbs.get(index).copied().unwrap_or(0)
    }

    /// The exponent of the least power of ten that exceeds this number.
    pub fn top(&self) -> i32 {
        let first = self.limb(self.len - 1);
        let digits = POWERS
            .iter()
            .filter(|power: &&u32| **power <= first)
            .count();
        self.bottom + (self.len as i32 - 1) * LIMB_DIGITS + digits as i32
    }

    /// The digit whose weight is `10^power`.
    #[inline(never)]
    pub fn digit(&self, power: i32) -> u8 {
        if power < self.bottom {
            return 0;
        }
        let place = (power - self.bottom) as usize;
        let below = POWERS[place % POWERS.len()];
        (self.limb(place / POWERS.len()) / below.max(1) % 10) as u8
    }

    /// Whether it is a multiple of `10^power`.
    fn ends_at(&self, power: i32) -> bool {
        (self.bottom..power).all(|lower: i32| self.digit(lower) == 0)
    }

    /// The 19 digits below `10^top`, and whether all later digits are zero.
    fn leading(&self, top: i32) -> (u64, bool) {
        let append = |number: u64, place: i32| number * 10 + self.digit(top - place) as u64;
        ((1..20).fold(0, append), self.ends_at(top - 19))
    }
}

/// Finds the shortest decimal `d × 10^k` that parses as this positive float, and returns `d` and `k`.
/// Of equally short ones it takes the nearest. `d` does not end in zero.
///
/// Every number between the midpoints to the two neighbouring floats parses as this float, and so do
/// the midpoints if its last bit is even. The midpoints differ within their first 19 digits. So this
/// tries ever more digits, until the float rounded down or up to that many lies between them.
pub fn shortest(format: Format, bits: u64) -> (u64, i32) {
    let ((m, e), upper) = (format.unpack(bits), format.midpoint(bits));
    let (top, is_even) = (upper.top(), bits & 1 == 0);
    let (high, is_exact) = upper.leading(top);
    let highest = high - (is_exact && !is_even) as u64;
    let (low, is_exact) = format.midpoint(bits - 1).leading(top);
    let lowest = low + !(is_exact && is_even) as u64;
    let (value, _) = Expansion::new(m, e).leading(top);
    let (mut unit, mut power) = (10_000_000_000_000_000_000u64, top);
    loop {
        (unit, power) = ((unit / 10).max(1), power - 1);
        let (kept, dropped) = (value / unit, value % unit);
        let (down_fits, up_fits) = (value - dropped >= lowest, value - dropped + unit <= highest);
        if down_fits || up_fits {
            let rounds_up = up_fits && (!down_fits || 2 * dropped >= unit);
            return (kept + rounds_up as u64, power);
        }
    }
}

/// Rounds ASCII `digits` to the first `kept`, with ties to even, and makes the others zero.
/// The first digit must be a zero, to leave room for a carry.
pub fn round(digits: &mut [u8], kept: usize) {
    let Some((head @ [.., _], [next, tail @ ..])) = digits.split_at_mut_checked(kept) else {
        return;
    };
    let is_odd = head.last().is_some_and(|last: &u8| last & 1 == 1);
    let breaks_tie = is_odd || tail.iter().any(|digit: &u8| *digit != b'0');
    let mut carry = *next + breaks_tie as u8 > b'5';
    *next = b'0';
    tail.fill(b'0');
    for digit in head.iter_mut().rev() {
        (*digit, carry) = match (*digit, carry) {
            (b'9', true) => (b'0', true),
            _ => (*digit + carry as u8, false),
        };
    }
}

/// An unsigned decimal number, as it is written.
pub struct Numeral<'a> {
    /// The text from the first nonzero digit on. It may contain the point.
    digits: &'a [u8],
    /// The exponent of the least power of ten that exceeds this number.
    top: i64,
}

fn count_digits(text: &[u8]) -> usize {
    text.iter()
        .take_while(|byte: &&u8| byte.is_ascii_digit())
        .count()
}

/// Parses the exponent at the end of a number, such as `e-12`.
fn scan_exponent(text: &[u8]) -> Option<i64> {
    let (sign, digits): (i64, &[u8]) = match text {
        [] => return Some(0),
        [b'e' | b'E', b'-', digits @ ..] => (-1, digits),
        [b'e' | b'E', b'+', digits @ ..] | [b'e' | b'E', digits @ ..] => (1, digits),
        _ => return None,
    };
    // std reads no further once the exponent is this large.
    let append = |power: i64, digit: &u8| {
        if power < 0x1_0000 {
            power * 10 + (digit & 0xf) as i64
        } else {
            power
        }
    };
    (count_digits(digits) == digits.len().max(1)).then_some(sign * digits.iter().fold(0, append))
}

impl<'a> Numeral<'a> {
    /// Reads digits, with at most one point, and then any exponent.
    pub fn scan(text: &'a [u8]) -> Option<Numeral<'a>> {
        let whole = count_digits(text);
        let (point, fraction): (usize, usize) = match text.get(whole..)? {
            [b'.', rest @ ..] => (1, count_digits(rest)),
            _ => (0, 0),
        };
        let (significand, exponent) = text.split_at_checked(whole + point + fraction)?;
        let skipped = significand
            .iter()
            .take_while(|byte: &&u8| **byte <= b'0')
            .count();
        let zeros = skipped - (skipped > whole) as usize;
        (whole + fraction > 0).then_some(Numeral {
            digits: significand.get(skipped..)?,
            top: scan_exponent(exponent)? + whole as i64 - zeros as i64,
        })
    }

    fn digits(&self) -> impl Iterator<Item = u8> {
        self.digits
            .iter()
            .filter_map(|byte: &u8| byte.checked_sub(b'0'))
    }

    /// Its value to within a few units in the last place.
    pub fn estimate(&self) -> f64 {
        let (mut leading, mut power) = (0u64, self.top);
        for digit in self.digits().take(19) {
            (leading, power) = (leading * 10 + digit as u64, power - 1);
        }
        let (mut value, mut left) = (leading as f64, power.unsigned_abs().min(511));
        for factor in [1e1f64, 1e2, 1e4, 1e8, 1e16, 1e32, 1e64, 1e128, 1e256] {
            if left & 1 == 1 {
                value = if power < 0 {
                    value / factor
                } else {
                    value * factor
                };
            }
            left >>= 1u32;
        }
        value
    }

    /// Whether it rounds to a float above the one with these `bits`.
    #[inline(never)]
    fn rounds_above(&self, format: Format, bits: u64) -> bool {
        let midpoint = format.midpoint(bits);
        let mut power = midpoint.top();
        if self.top != power as i64 {
            return self.top > power as i64;
        }
        for digit in self.digits() {
            power = power.saturating_sub(1);
            match digit.cmp(&midpoint.digit(power)) {
                Ordering::Equal => {}
                order => return order == Ordering::Greater,
            }
        }
        midpoint.ends_at(power) && bits & 1 == 1
    }

    /// The bits of the nearest float, found by stepping from those of an `estimate`.
    pub fn nearest(&self, format: Format, estimate: u64) -> u64 {
        if self.digits.is_empty() {
            return 0;
        }
        let mut bits = estimate;
        while bits < format.infinity && self.rounds_above(format, bits) {
            bits += 1;
        }
        while bits > 0 && !self.rounds_above(format, bits - 1) {
            bits -= 1;
        }
        bits
    }
}
