//! Resolves operands to registers and constants, and checks their widths.

use super::instruction::{Decoded, Decoder};
use super::scope::Symbol;
use crate::number::{Format, Kind, Rounding, Type};
use crate::program::{Op, Register, Source, Special, WARP_SIZE, address};
use crate::syntax::{Literal, Operand};

/// A literal as a value of type `ty`.
pub fn literal_bits(literal: Literal, ty: Type) -> Decoded<u64> {
    let convert = |from: Format, bits| match ty.kind {
        Kind::Bits | Kind::Float(_) if ty.bits == from.bits() => Ok(bits),
        Kind::Float(to) if !ty.packed => Ok(to.round(from.value(bits), Rounding::NearestEven)),
        _ => Err("a float literal does not fit this type".into()),
    };
    match literal {
        Literal::Integer(value) if ty == Type::PREDICATE => Ok((value != 0).into()),
        Literal::Integer(_) if ty.format().is_some_and(|format| format.bits() > 16) => {
            Err("expected a float, found an integer".into())
        }
        Literal::Integer(value) => Ok(value & ty.mask()),
        Literal::Single(bits) => convert(Format::Single, bits.into()),
        Literal::Double(bits) => convert(Format::Double, bits),
    }
}

impl<'a> Decoder<'a, '_, '_, '_> {
    pub fn exactly<const N: usize>(&self) -> Decoded<&'a [Operand<'a>; N]> {
        self.operands.try_into().map_err(|_| self.wrong_count(N))
    }

    pub fn wrong_count(&self, wanted: usize) -> String {
        format!("expected {wanted} operands, found {}", self.operands.len())
    }

    pub fn signature(&mut self, result: Type, types: &[Type]) -> Decoded<(Register, Vec<Source>)> {
        let sources = self.sources(types)?;
        Ok((self.dest(&self.operands[0], result)?, sources))
    }

    /// The operands after the first, which must be as many as `types`.
    pub fn sources(&mut self, types: &[Type]) -> Decoded<Vec<Source>> {
        if self.operands.len() != types.len() + 1 {
            return Err(self.wrong_count(types.len() + 1));
        }
        self.operands[1..]
            .iter()
            .zip(types)
            .map(|(operand, &ty)| self.source(operand, ty))
            .collect()
    }

    pub fn symbol(&mut self, name: &'a str) -> Decoded<Symbol> {
        self.outer
            .find(name)
            .ok_or_else(|| format!("`{name}` is not defined"))
    }

    /// A register at least as wide as `ty`, which loads, stores and conversions allow.
    fn wide_register(&mut self, name: &'a str, ty: Type) -> Decoded<Register> {
        match self.symbol(name)? {
            Symbol::Register(register) if register.bits >= ty.bits => Ok(register),
            Symbol::Register(register) => Err(wrong_width(name, register, ty)),
            _ => Err(format!("`{name}` is not a register")),
        }
    }

    pub fn register(&mut self, name: &'a str, ty: Type) -> Decoded<Register> {
        let register = self.wide_register(name, ty)?;
        if register.bits == ty.bits {
            Ok(register)
        } else {
            Err(wrong_width(name, register, ty))
        }
    }

    fn named_dest(&mut self, name: &'a str, ty: Type) -> Decoded<Register> {
        if name == "_" {
            Ok(self.outer.sink)
        } else {
            self.register(name, ty)
        }
    }

    pub fn dest(&mut self, operand: &'a Operand<'a>, ty: Type) -> Decoded<Register> {
        match *operand {
            Operand::Name(name) => self.named_dest(name, ty),
            _ => Err("expected a register as the destination".into()),
        }
    }

    pub fn wide_dest(&mut self, operand: &'a Operand<'a>, ty: Type) -> Decoded<Register> {
        match *operand {
            Operand::Name(name) if name != "_" => self.wide_register(name, ty),
            _ => self.dest(operand, ty),
        }
    }

    /// `d` or `d|p`.
    pub fn dest_pair(
        &mut self,
        operand: &'a Operand<'a>,
        ty: Type,
    ) -> Decoded<(Register, Option<Register>)> {
        match *operand {
            Operand::Pair(first, second) => Ok((
                self.named_dest(first, ty)?,
                Some(self.named_dest(second, Type::PREDICATE)?),
            )),
            _ => Ok((self.dest(operand, ty)?, None)),
        }
    }

    pub fn constant(&mut self, value: u64) -> Source {
        self.outer.linker.constant(value)
    }

    /// As [`Self::source`], but the bits above the width of `ty` may be set.
    pub fn wide_source(&mut self, operand: &'a Operand<'a>, ty: Type) -> Decoded<Source> {
        if let Operand::Name(name) = *operand
            && let Some(Symbol::Register(_)) = self.outer.find(name)
        {
            return Ok(self.wide_register(name, ty)?.into());
        }
        self.source(operand, ty)
    }

    pub fn source(&mut self, operand: &'a Operand<'a>, ty: Type) -> Decoded<Source> {
        match *operand {
            Operand::Literal(literal) => Ok(self.constant(literal_bits(literal, ty)?)),
            Operand::Not(name) if ty == Type::PREDICATE => {
                let predicate = self.register(name, ty)?.into();
                Ok(self.derive(1, &[predicate], |[p, ..]| !p))
            }
            Operand::Name("WARP_SZ") => Ok(self.constant(WARP_SIZE as u64)),
            Operand::Name(name) => match (self.outer.find(name), scalar_special(name)) {
                (Some(Symbol::Register(_)), _) => Ok(self.register(name, ty)?.into()),
                (None, Some(which)) => self.special(which, ty.bits),
                _ => self.address_of(name, 0, ty),
            },
            Operand::Displaced(name, offset) => self.address_of(name, offset, ty),
            Operand::Component(name, component) => {
                let which = vector_special(name, component);
                self.special(
                    which.ok_or_else(|| format!("`{name}.{component}` is not defined"))?,
                    ty.bits,
                )
            }
            _ => Err("expected a register or a number".into()),
        }
    }

    pub fn special(&mut self, which: Special, bits: u32) -> Decoded<Source> {
        let dest = self.temporary(bits);
        self.emit(Op::Special { dest, which })?;
        Ok(dest.into())
    }

    /// The address of a variable in its own space, or of a function.
    fn address_of(&mut self, name: &'a str, displacement: u64, ty: Type) -> Decoded<Source> {
        let address = match self.symbol(name)? {
            Symbol::Variable { address, .. } => address,
            Symbol::Function(number) => address::FUNCTIONS + number as u64,
            Symbol::Frame { offset, .. } => {
                return self.special(Special::Frame(offset.wrapping_add(displacement)), ty.bits);
            }
            _ => return Err(format!("`{name}` has no address")),
        };
        if address > ty.mask() {
            return Err(format!(
                "the address of `{name}` does not fit in {} bits",
                ty.bits
            ));
        }
        Ok(self.constant(address.wrapping_add(displacement) & ty.mask()))
    }
}

fn wrong_width(name: &str, register: Register, ty: Type) -> String {
    format!(
        "`{name}` has {} bits where {} are needed",
        register.bits, ty.bits
    )
}

fn scalar_special(name: &str) -> Option<Special> {
    let mask = |below, own, above| Special::LaneMask { below, own, above };
    Some(match name {
        "%laneid" => Special::Lane,
        "%warpid" => Special::Warp,
        "%lanemask_lt" => mask(true, false, false),
        "%lanemask_le" => mask(true, true, false),
        "%lanemask_eq" => mask(false, true, false),
        "%lanemask_ge" => mask(false, true, true),
        "%lanemask_gt" => mask(false, false, true),
        "%dynamic_smem_size" => Special::DynamicSharedBytes,
        "%clock" | "%clock64" | "%globaltimer" => Special::Clock,
        _ => return None,
    })
}

fn vector_special(name: &str, component: &str) -> Option<Special> {
    let axis = ["x", "y", "z"].iter().position(|&axis| axis == component)?;
    Some(match name {
        "%tid" => Special::Thread(axis),
        "%ntid" => Special::BlockSize(axis),
        "%ctaid" => Special::Block(axis),
        "%nctaid" => Special::GridSize(axis),
        _ => return None,
    })
}
