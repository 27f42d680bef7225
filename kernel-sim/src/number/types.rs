//! The fundamental types.

use super::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Predicate,
    Bits,
    Unsigned,
    Signed,
    Float(Format),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub kind: Kind,
    /// The width of the whole value.
    pub bits: u32,
    /// Whether it holds two halves, as `.f16x2` does.
    pub packed: bool,
}

/// A mask of the lowest `count` bits, for any count.
#[inline]
pub fn low_bits(count: u32) -> u64 {
    if count >= 64 {
        u64::MAX
    } else {
        (1 << count) - 1
    }
}

impl Type {
    pub const PREDICATE: Type = Type::new(Kind::Predicate, 1);
    pub const B16: Type = Type::new(Kind::Bits, 16);
    pub const B32: Type = Type::new(Kind::Bits, 32);
    pub const B64: Type = Type::new(Kind::Bits, 64);

    pub const fn new(kind: Kind, bits: u32) -> Type {
        Type {
            kind,
            bits,
            packed: false,
        }
    }

    pub fn float(format: Format) -> Type {
        Type::new(Kind::Float(format), format.bits())
    }

    pub fn named(word: &str) -> Option<Type> {
        let pair = |half: Type| Type {
            kind: half.kind,
            bits: 2 * half.bits,
            packed: true,
        };
        Some(match word {
            "pred" => Type::PREDICATE,
            "f16" => Type::float(Format::Half),
            "bf16" => Type::float(Format::Brain),
            "f32" => Type::float(Format::Single),
            "f64" => Type::float(Format::Double),
            "f16x2" | "bf16x2" | "f32x2" | "u16x2" | "s16x2" => {
                pair(Type::named(&word[..word.len() - 2])?)
            }
            _ => {
                let (letter, bits) = word.split_at_checked(1)?;
                let kind = match letter {
                    "b" => Kind::Bits,
                    "u" => Kind::Unsigned,
                    "s" => Kind::Signed,
                    _ => return None,
                };
                Type::new(
                    kind,
                    bits.parse()
                        .ok()
                        .filter(|bits| [8, 16, 32, 64].contains(bits))?,
                )
            }
        })
    }

    pub fn bytes(self) -> u64 {
        u64::from(self.bits.div_ceil(8))
    }

    /// One half of a packed type; any other type itself.
    pub fn element(self) -> Type {
        Type::new(
            self.kind,
            if self.packed {
                self.bits / 2
            } else {
                self.bits
            },
        )
    }

    pub fn format(self) -> Option<Format> {
        match self.kind {
            Kind::Float(format) => Some(format),
            _ => None,
        }
    }

    #[inline]
    pub fn is_signed(self) -> bool {
        matches!(self.kind, Kind::Signed)
    }

    #[inline]
    pub fn mask(self) -> u64 {
        low_bits(self.bits)
    }

    /// The low bits of `value` as this integer type, extended to 64 bits by its signedness.
    #[inline]
    pub fn extend(self, value: u64) -> u64 {
        let unused = 64 - self.bits;
        if self.is_signed() {
            ((value << unused) as i64 >> unused) as u64
        } else {
            value << unused >> unused
        }
    }

    /// The number that the low bits of `value` stand for in this integer type.
    #[inline]
    pub fn integer(self, value: u64) -> i128 {
        let extended = self.extend(value);
        if self.is_signed() {
            i128::from(extended as i64)
        } else {
            i128::from(extended)
        }
    }

    /// The value of this integer type that is nearest to `value`, extended to 64 bits.
    #[inline]
    pub fn saturate(self, value: i128) -> u64 {
        let highest = i128::from(self.mask() >> u32::from(self.is_signed()));
        value.clamp(if self.is_signed() { -highest - 1 } else { 0 }, highest) as u64
    }
}
