//! Integer arithmetic.

use super::instruction::{Decoded, Decoder};
use crate::number::{Kind, Type, low_bits};
use crate::program::{Register, Source};

fn is_integer(ty: Type) -> bool {
    matches!(ty.kind, Kind::Signed | Kind::Unsigned) && ty.bits >= 16
}

fn is_scalar_integer(ty: Type) -> bool {
    is_integer(ty) && !ty.packed
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Low,
    High,
    Wide,
}

impl Decoder<'_, '_, '_, '_> {
    pub fn integer_sum(&mut self) -> Decoded {
        let ty = self.ty_where(is_integer)?;
        let subtracts = self.opcode.starts_with("sub");
        let (carry_in, carry_out) = (self.opcode.ends_with('c'), self.flag("cc"));
        if carry_in || carry_out {
            let (dest, sources) = self.signature(ty, &[ty, ty])?;
            self.carrying(
                dest,
                [sources[0], sources[1]],
                subtracts,
                carry_in,
                carry_out,
            );
            Ok(())
        } else if ty == Type::new(Kind::Signed, 32) && self.flag("sat") {
            let sign = if subtracts { -1 } else { 1 };
            self.map(ty, &[ty, ty], move |[a, b, ..]| {
                ty.saturate(ty.integer(a) + sign * ty.integer(b))
            })
        } else if subtracts {
            self.map_elements(ty, 2, |[a, b, ..]| a.wrapping_sub(b))
        } else {
            self.map_elements(ty, 2, |[a, b, ..]| a.wrapping_add(b))
        }
    }

    /// A sum or difference that reads or writes the carry flag.
    ///
    /// A difference is `a + !b + 1`, so it sets the flag when it does *not* borrow. The manual says
    /// otherwise, but this is what ptxas emits, and nvcc's 128-bit division depends on it.
    fn carrying(
        &mut self,
        dest: Register,
        [a, b]: [Source; 2],
        subtracts: bool,
        reads: bool,
        writes: bool,
    ) {
        let flag = self.outer.carry;
        let carry_in = if reads {
            flag.into()
        } else {
            self.constant(subtracts.into())
        };
        let (sources, flip) = (
            [a, b, carry_in],
            if subtracts { low_bits(dest.bits) } else { 0 },
        );
        let exact = move |[a, b, carry, _]: [u64; 4]| {
            u128::from(a) + u128::from(b ^ flip) + u128::from(carry)
        };
        let carry = writes.then(|| {
            self.derive(1, &sources, move |values| {
                (exact(values) >> dest.bits) as u64
            })
        });
        self.compute(dest, &sources, move |values| exact(values) as u64);
        if let Some(carry) = carry {
            self.assign(flag, carry);
        }
    }

    pub fn integer_product(&mut self) -> Decoded {
        let ty = self.ty_where(is_scalar_integer)?;
        let part = self.required(&[("lo", Part::Low), ("hi", Part::High), ("wide", Part::Wide)])?;
        let result = if part == Part::Wide {
            Type::new(ty.kind, 2 * ty.bits)
        } else {
            ty
        };
        if result.bits > 64 {
            return Err("a product has at most 64 bits".into());
        }
        let adds = self.opcode.starts_with("mad");
        let (dest, mut sources) =
            self.signature(result, &[ty, ty, result][..2 + usize::from(adds)])?;
        let (factor, high_shift) = if self.opcode.ends_with("24") {
            (Type::new(ty.kind, 24), 16)
        } else {
            (ty, ty.bits)
        };
        let shift = if part == Part::High { high_shift } else { 0 };
        let product =
            move |a, b| (factor.integer(a).wrapping_mul(factor.integer(b)) >> shift) as u64;

        let (carry_in, carry_out) = (self.opcode == "madc", adds && self.flag("cc"));
        let saturates =
            adds && part == Part::High && ty == Type::new(Kind::Signed, 32) && self.flag("sat");
        if carry_in || carry_out || saturates {
            sources[1] = self.derive(result.bits, &sources, move |[a, b, ..]| product(a, b));
        }
        if carry_in || carry_out {
            self.carrying(dest, [sources[1], sources[2]], false, carry_in, carry_out);
        } else if saturates {
            self.compute(dest, &sources, move |[_, p, c, _]| {
                ty.saturate(ty.integer(p) + ty.integer(c))
            });
        } else if part == Part::Low && factor == ty {
            self.compute(dest, &sources, |[a, b, c, _]| {
                a.wrapping_mul(b).wrapping_add(c)
            });
        } else {
            self.compute(dest, &sources, move |[a, b, c, _]| {
                product(a, b).wrapping_add(c)
            });
        }
        Ok(())
    }

    pub fn integer_other(&mut self) -> Decoded {
        let ty = self.ty_where(is_integer)?;
        let element = ty.element();
        let int = move |value| element.integer(value);
        match self.opcode {
            // The manual leaves division by zero to the machine, and does not trap.
            "div" => self.map_elements(ty, 2, move |[a, b, ..]| {
                int(a).checked_div(int(b)).unwrap_or(-1) as u64
            }),
            "rem" => self.map_elements(ty, 2, move |[a, b, ..]| {
                int(a).checked_rem(int(b)).unwrap_or(-1) as u64
            }),
            "abs" => self.map_elements(ty, 1, move |[a, ..]| int(a).unsigned_abs() as u64),
            "neg" => self.map_elements(ty, 1, |[a, ..]| a.wrapping_neg()),
            "sad" => self.map_elements(ty, 3, move |[a, b, c, _]| {
                c.wrapping_add(int(a).abs_diff(int(b)) as u64)
            }),
            _ => {
                let floor = if self.flag("relu") { 0 } else { i128::MIN };
                let is_min = self.opcode == "min";
                self.map_elements(ty, 2, move |[a, b, ..]| {
                    let (a, b) = (int(a), int(b));
                    floor.max(if is_min { a.min(b) } else { a.max(b) }) as u64
                })
            }
        }
    }

    pub fn dot_product(&mut self) -> Decoded {
        let (left, right) = (
            self.ty_where(is_scalar_integer)?,
            self.ty_where(is_scalar_integer)?,
        );
        let (left_bits, first_byte) = match self.opcode {
            "dp4a" => (8, 0),
            _ => (16, self.required(&[("lo", 0), ("hi", 2)])?),
        };
        let (left, right) = (Type::new(left.kind, left_bits), Type::new(right.kind, 8));
        self.map(Type::B32, &[Type::B32; 3], move |[a, b, c, _]| {
            let term =
                |i| left.integer(a >> (left_bits * i)) * right.integer(b >> (8 * (first_byte + i)));
            c.wrapping_add((0..32 / left_bits).map(term).sum::<i128>() as u64)
        })
    }
}
