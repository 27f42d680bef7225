//! Moves, addresses, loads, stores and atomics.

use super::float::{FloatMode, extreme};
use super::instruction::{Decoded, Decoder, Scalar, by_halves};
use super::scope::Symbol;
use crate::number::{self, Format, Kind, Rounding, Type};
use crate::program::{Access, Op, Reduction, Source, Special, Strength, Update, address};
use crate::syntax::{Operand, Space};

const CACHE_OPERATORS: [&str; 8] = ["nc", "ca", "cg", "cs", "lu", "cv", "wb", "wt"];

impl<'a> Decoder<'a, '_, '_, '_> {
    pub fn copy(&mut self) -> Decoded {
        let ty = self.ty()?;
        let part = |parts: &[Operand]| match parts.len() as u32 {
            count @ (2 | 4) if ty.bits >= 16 * count || ty.bits == 8 * count => {
                Ok(Type::new(Kind::Bits, ty.bits / count))
            }
            _ => Err("a value packs two or four parts"),
        };
        match self.exactly()? {
            [Operand::Vector(dests), whole] => {
                let (part, whole) = (part(dests)?, self.source(whole, ty)?);
                for (i, dest) in (0..).zip(dests) {
                    let dest = self.dest(dest, part)?;
                    self.compute(dest, &[whole], move |[whole, ..]| whole >> (i * part.bits));
                }
            }
            [dest, Operand::Vector(parts)] => {
                let (part, dest) = (part(parts)?, self.dest(dest, ty)?);
                let parts = parts.iter().map(|operand| self.source(operand, part));
                let parts = parts.collect::<Decoded<Vec<_>>>()?;
                self.compute(dest, &parts, move |parts| {
                    parts
                        .iter()
                        .rev()
                        .fold(0, |whole, next| whole << part.bits | next)
                });
            }
            [dest, source] => {
                let (dest, source) = (self.dest(dest, ty)?, self.source(source, ty)?);
                self.assign(dest, source);
            }
        }
        Ok(())
    }

    pub fn space(&mut self) -> Option<Space> {
        self.take(|word| Space::named(word).filter(|&space| space != Space::Register))
    }

    pub fn convert_address(&mut self) -> Decoded {
        let ty = self.ty_where(|ty| ty.bits == 64)?;
        let window = address::window(self.space().ok_or("expected a state space")?);
        let shift = if self.flag("to") {
            window.wrapping_neg()
        } else {
            window
        };
        self.map(ty, &[ty], move |[a, ..]| a.wrapping_add(shift))
    }

    pub fn test_space(&mut self) -> Decoded {
        let space = self.required(&[
            ("global", Space::Global),
            ("shared", Space::Shared),
            ("shared::cta", Space::Shared),
            ("local", Space::Local),
            ("param", Space::Param),
        ])?;
        self.map(Type::PREDICATE, &[Type::B64], move |[a, ..]| {
            (address::split_generic(a).0 == space).into()
        })
    }

    pub fn scope(&mut self) -> Option<Strength> {
        let (block, device) = (Strength::Block, Strength::Device);
        self.choice(&[
            ("cta", block),
            ("cluster", block),
            ("gpu", device),
            ("gl", device),
            ("sys", device),
        ])
    }

    fn access(&mut self, operand: &'a Operand<'a>, is_atomic: bool) -> Decoded<Access> {
        let element = self.ty_where(|ty| ty != Type::PREDICATE)?;
        let space = self.space();
        let order = self.one_of(&[
            "weak", "volatile", "relaxed", "acquire", "release", "acq_rel",
        ]);
        let is_strong = is_atomic || order.is_some_and(|order| order != "weak");
        let strength = if is_strong {
            self.scope().unwrap_or(Strength::Device)
        } else {
            Strength::Plain
        };
        self.one_of(&CACHE_OPERATORS);
        let is_hint = |word: &str| word.starts_with("L1::") || word.starts_with("L2::");
        while self.take(|word| is_hint(word).then_some(())).is_some() {}
        Ok(Access {
            strength,
            acquires: matches!(order, Some("acquire" | "acq_rel")),
            releases: matches!(order, Some("release" | "acq_rel")),
            ..self.plain_access(operand, space, element)?
        })
    }

    pub fn plain_access(
        &mut self,
        operand: &'a Operand<'a>,
        mut space: Option<Space>,
        element: Type,
    ) -> Decoded<Access> {
        let &Operand::Address(name, mut offset) = operand else {
            return Err("expected an address in brackets".into());
        };
        let (base, address_bits) = match name.map(|name| self.symbol(name)).transpose()? {
            None => (Source::ZERO, 64),
            Some(Symbol::Register(register)) if register.bits >= 32 => {
                (register.into(), register.bits)
            }
            Some(
                Symbol::Variable {
                    space: declared, ..
                }
                | Symbol::Frame {
                    space: declared, ..
                },
            ) if *space.get_or_insert(declared) != declared
                && (declared, space) != (Space::Param, Some(Space::Local)) =>
            {
                return Err("the variable is in another state space".into());
            }
            Some(Symbol::Variable { address, .. }) => (self.constant(address), 64),
            Some(Symbol::Frame { offset: start, .. }) => {
                offset = offset.wrapping_add(start);
                (self.special(Special::Frame(0), 64)?, 64)
            }
            Some(_) => return Err("expected a variable or a register of 32 or 64 bits".into()),
        };
        Ok(Access {
            space,
            base,
            offset,
            address_bits,
            element,
            strength: Strength::Plain,
            acquires: false,
            releases: false,
        })
    }

    fn elements(&mut self, operand: &'a Operand<'a>, element: Type) -> Decoded<&'a [Operand<'a>]> {
        let count = self.choice(&[("v2", 2), ("v4", 4), ("v8", 8)]).unwrap_or(1);
        let elements = match operand {
            Operand::Vector(elements) => elements,
            scalar => std::slice::from_ref(scalar),
        };
        if elements.len() != count {
            return Err(format!("expected {count} values, found {}", elements.len()));
        }
        if count as u32 * element.bits > 256 {
            return Err("a vector has at most 256 bits".into());
        }
        Ok(elements)
    }

    pub fn load(&mut self) -> Decoded {
        let [dests, address] = self.exactly()?;
        let access = self.access(address, false)?;
        let dests = self.elements(dests, access.element)?.iter();
        let dests = dests
            .map(|dest| self.wide_dest(dest, access.element))
            .collect::<Decoded<_>>()?;
        self.emit(Op::Load { access, dests })
    }

    pub fn store(&mut self) -> Decoded {
        let [address, values] = self.exactly()?;
        let access = self.access(address, false)?;
        let values = self.elements(values, access.element)?.iter();
        let values = values
            .map(|value| self.wide_source(value, access.element))
            .collect::<Decoded<_>>()?;
        self.emit(Op::Store { access, values })
    }

    pub fn atomic(&mut self) -> Decoded {
        let is_swap_if = self.flag("cas");
        let has_dest = usize::from(self.opcode == "atom");
        let count = has_dest + 2 + usize::from(is_swap_if);
        if self.operands.len() != count {
            return Err(self.wrong_count(count));
        }
        let access = self.access(&self.operands[has_dest], true)?;
        let ty = access.element;
        let dest = if has_dest == 1 {
            self.dest(&self.operands[0], ty)?
        } else {
            self.outer.sink
        };
        let mut operands = [Source::ZERO; 2];
        for (source, operand) in operands.iter_mut().zip(&self.operands[has_dest + 1..]) {
            *source = self.source(operand, ty)?;
        }
        let update: Update = if is_swap_if {
            Box::new(|old, [expected, new], _| if old == expected { new } else { old })
        } else if let Some(format) = ty.format() {
            self.float_update(ty, format)?
        } else if self.flag("exch") {
            Box::new(|_, [new, _], _| new)
        } else if self.flag("inc") {
            Box::new(|old, [limit, _], _| if old >= limit { 0 } else { old + 1 })
        } else if self.flag("dec") {
            Box::new(|old, [limit, _], _| {
                if old == 0 || old > limit {
                    limit
                } else {
                    old - 1
                }
            })
        } else {
            let reduction = self.required(&Reduction::NAMES)?;
            Box::new(move |old, [b, _], _| reduction.of(ty, old, b))
        };
        self.emit(Op::Atomic {
            access,
            dest,
            operands,
            update,
        })
    }

    fn float_update(&mut self, ty: Type, format: Format) -> Decoded<Update> {
        let reduction = self.required(&Reduction::NAMES[..3])?;
        self.flag("noftz");
        let with = |flushes| -> Scalar {
            let mode = FloatMode {
                flushes,
                ..FloatMode::plain(format)
            };
            let scalar = Box::new(move |[a, b, ..]: [u64; 4]| match reduction {
                Reduction::Add => mode.finish(number::add(
                    format,
                    Rounding::NearestEven,
                    mode.read(a),
                    mode.read(b),
                )),
                _ => extreme(mode, reduction == Reduction::Min, false, a, b),
            });
            if ty.packed {
                Box::new(by_halves(ty, scalar))
            } else {
                scalar
            }
        };
        // Only single precision in global memory flushes subnormals.
        let (global, elsewhere) = (with(format == Format::Single), with(false));
        Ok(Box::new(move |old, [b, _], space| {
            (if space == Space::Global {
                &global
            } else {
                &elsewhere
            })([old, b, 0, 0])
        }))
    }
}
