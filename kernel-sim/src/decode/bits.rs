//! Logic, shifts and bit fields.

use super::instruction::{Decoded, Decoder};
use crate::number::{Kind, Type, low_bits};

const B32: Type = Type::B32;

fn is_word(ty: Type) -> bool {
    matches!(ty.kind, Kind::Bits | Kind::Signed | Kind::Unsigned) && ty.bits >= 16 && !ty.packed
}

fn is_32_bits(ty: Type) -> bool {
    is_word(ty) && ty.bits == 32
}

impl Decoder<'_, '_, '_, '_> {
    pub fn logic(&mut self) -> Decoded {
        let ty = self.ty_where(|ty| is_word(ty) || ty == Type::PREDICATE)?;
        match self.opcode {
            "and" => self.map(ty, &[ty, ty], |[a, b, ..]| a & b),
            "or" => self.map(ty, &[ty, ty], |[a, b, ..]| a | b),
            "xor" => self.map(ty, &[ty, ty], |[a, b, ..]| a ^ b),
            "not" => self.map(ty, &[ty], |[a, ..]| !a),
            "cnot" => self.map(ty, &[ty], |[a, ..]| (a == 0).into()),
            _ => self.map(ty, &[ty; 4], |[a, b, c, table]| {
                let pick = |value: u64, wanted| if wanted == 0 { !value } else { value };
                let rows = (0..8).filter(|row| table >> row & 1 == 1);
                rows.fold(0, |d, row| {
                    d | pick(a, row & 4) & pick(b, row & 2) & pick(c, row & 1)
                })
            }),
        }
    }

    /// Amounts past the width shift everything out.
    pub fn shift(&mut self) -> Decoded {
        let ty = self.ty_where(is_word)?;
        if self.opcode == "shl" {
            self.map(ty, &[ty, B32], |[a, by, ..]| a.unbounded_shl(by as u32))
        } else if ty.is_signed() {
            self.map(ty, &[ty, B32], move |[a, by, ..]| {
                (ty.extend(a) as i64 >> by.min(63)) as u64
            })
        } else {
            self.map(ty, &[ty, B32], |[a, by, ..]| a.unbounded_shr(by as u32))
        }
    }

    pub fn funnel_shift(&mut self) -> Decoded {
        self.ty_where(is_32_bits)?;
        let left = self.required(&[("l", true), ("r", false)])?;
        let limit = self.bit_limit()?;
        self.map(B32, &[B32; 3], move |[low, high, by, _]| {
            let both = high << 32 | low;
            if left {
                both << limit.of(by) >> 32
            } else {
                both >> limit.of(by)
            }
        })
    }

    fn bit_limit(&mut self) -> Decoded<Limit> {
        self.required(&[("clamp", Limit::Clamp), ("wrap", Limit::Wrap)])
    }

    pub fn bit_scan(&mut self) -> Decoded {
        let ty = self.ty_where(is_word)?;
        let unused = 64 - ty.bits;
        match self.opcode {
            "popc" => self.map(B32, &[ty], |[a, ..]| a.count_ones().into()),
            "clz" => self.map(B32, &[ty], move |[a, ..]| {
                (a.leading_zeros() - unused).into()
            }),
            "brev" => self.map(ty, &[ty], move |[a, ..]| a.reverse_bits() >> unused),
            _ => {
                let as_shift = self.flag("shiftamt");
                self.map(B32, &[ty], move |[a, ..]| {
                    let value = ty.integer(a);
                    match if value < 0 { !value } else { value }.checked_ilog2() {
                        None => u64::MAX,
                        Some(top) if as_shift => (ty.bits - 1 - top).into(),
                        Some(top) => top.into(),
                    }
                })
            }
        }
    }

    /// Counts set bits up or down from `base`, which is itself the first that can count.
    pub fn find_set_bit(&mut self) -> Decoded {
        self.ty_where(is_32_bits)?;
        self.map(B32, &[B32; 3], |[mask, base, offset, _]| {
            let (base, offset) = (base.min(31), offset as i32);
            let is_set = |bit: &u64| mask >> bit & 1 == 1;
            let skipped = offset.unsigned_abs().saturating_sub(1) as usize;
            let found = match offset {
                0 => Some(base).filter(is_set),
                1.. => (base..32).filter(is_set).nth(skipped),
                _ => (0..=base).rev().filter(is_set).nth(skipped),
            };
            found.unwrap_or(u64::MAX)
        })
    }

    pub fn bit_field(&mut self) -> Decoded {
        let ty = self.ty_where(is_word)?;
        let byte = |value: u64| u32::from(value as u8);
        match self.opcode {
            "bfe" => self.map(ty, &[ty, B32, B32], move |[a, start, length, _]| {
                let field = (ty.integer(a) >> byte(start).min(127)) as u64;
                if byte(length) == 0 {
                    0
                } else {
                    Type::new(ty.kind, byte(length).min(64)).extend(field)
                }
            }),
            "bfi" => self.map(
                ty,
                &[ty, ty, B32, B32],
                move |[field, into, start, length]| {
                    let mask = low_bits(byte(length)).unbounded_shl(byte(start));
                    into & !mask | field.unbounded_shl(byte(start)) & mask
                },
            ),
            "szext" => {
                let limit = self.bit_limit()?;
                self.map(B32, &[B32; 2], move |[a, bits, ..]| match limit.of(bits) {
                    0 => 0,
                    bits => Type::new(ty.kind, bits).extend(a),
                })
            }
            _ => {
                let limit = self.bit_limit()?;
                self.map(B32, &[B32; 2], move |[start, width, ..]| {
                    low_bits(limit.of(width)) << limit.of(start)
                })
            }
        }
    }

    pub fn permute(&mut self) -> Decoded {
        self.ty_where(is_32_bits)?;
        // Each mode is the general form's selector for the four values of the low two bits.
        let mode = self.choice(&[
            ("f4e", [0x3210, 0x4321, 0x5432, 0x6543]),
            ("b4e", [0x5670, 0x6701, 0x7012, 0x0123]),
            ("rc8", [0x0000, 0x1111, 0x2222, 0x3333]),
            ("ecl", [0x3210, 0x3211, 0x3222, 0x3333]),
            ("ecr", [0x0000, 0x1110, 0x2210, 0x3210]),
            ("rc16", [0x1010, 0x3232, 0x1010, 0x3232]),
        ]);
        self.map(B32, &[B32; 3], move |[a, b, c, _]| {
            let bytes = (b << 32 | a).to_le_bytes();
            let selector = mode.map_or(c, |mode| mode[c as usize & 3]);
            let picked = [0, 4, 8, 12].map(|shift| {
                let byte = bytes[(selector >> shift) as usize & 7];
                if selector >> shift & 8 == 0 {
                    byte
                } else {
                    (byte as i8 >> 7) as u8
                }
            });
            u32::from_le_bytes(picked).into()
        })
    }
}

/// How a count of bits is brought within 32.
#[derive(Clone, Copy)]
enum Limit {
    Clamp,
    Wrap,
}

impl Limit {
    fn of(self, count: u64) -> u32 {
        match self {
            Limit::Clamp => count.min(32) as u32,
            Limit::Wrap => count as u32 & 31,
        }
    }
}
