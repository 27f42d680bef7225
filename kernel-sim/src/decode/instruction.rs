//! One instruction: finds its family, and hands out its modifiers.
//!
//! A family takes the modifiers that it understands. One that is left over is an error, so no
//! modifier is ever ignored by accident.

use super::function::FunctionDecoder;
use crate::error::{Error, Result};
use crate::number::{Rounding, Type};
use crate::program::{Instruction, Op, Predicate, Register, Source};
use crate::syntax::{self, Operand};

/// The error is a message, which gains the instruction's name and line on its way out.
pub type Decoded<T = ()> = std::result::Result<T, String>;

pub struct Decoder<'a, 'f, 'l, 'm> {
    pub outer: &'f mut FunctionDecoder<'a, 'l, 'm>,
    pub opcode: &'a str,
    pub operands: &'a [Operand<'a>],
    modifiers: Vec<&'a str>,
    ops: Vec<Op>,
    temporaries_used: usize,
}

impl<'a, 'f, 'l, 'm> Decoder<'a, 'f, 'l, 'm> {
    pub fn decode(
        outer: &'f mut FunctionDecoder<'a, 'l, 'm>,
        syntax: &'a syntax::Instruction<'a>,
    ) -> Result<Vec<Instruction>> {
        let decoder = Decoder {
            outer,
            opcode: syntax.opcode,
            operands: &syntax.operands,
            modifiers: syntax.modifiers.clone(),
            ops: Vec::new(),
            temporaries_used: 0,
        };
        decoder
            .predicated(syntax.predicate.as_ref())
            .map_err(|message| {
                let name = [&[syntax.opcode], &syntax.modifiers[..]].concat().join(".");
                Error::ptx(syntax.line, format!("`{name}`: {message}"))
            })
    }

    fn predicated(mut self, predicate: Option<&'a Operand<'a>>) -> Decoded<Vec<Instruction>> {
        let (needed, target) = (self.lowest_target(), self.outer.linker.target);
        self.family()?;
        if needed > target {
            return Err(format!(
                "it needs sm_{needed}, and the target is sm_{target}"
            ));
        }
        if let Some(modifier) = self.modifiers.first() {
            return Err(format!("the simulator does not know `.{modifier}` here"));
        }
        let ops = std::mem::take(&mut self.ops);
        let predicate = match predicate {
            Some(operand @ (&Operand::Name(name) | &Operand::Not(name))) => {
                let mut predicate = self.register(name, Type::PREDICATE)?.into();
                // One of several operations could overwrite the predicate of the next.
                if ops.len() > 1 {
                    predicate = self.derive(1, &[predicate], |[p, ..]| p);
                }
                Some(Predicate {
                    source: predicate,
                    runs_if: matches!(operand, Operand::Name(_)),
                })
            }
            _ => None,
        };
        let prelude = self.ops.into_iter().map(|op| Instruction {
            op,
            predicate: None,
            counted: false,
        });
        let body = ops.into_iter().enumerate().map(|(i, op)| Instruction {
            op,
            predicate,
            counted: i == 0,
        });
        Ok(prelude.chain(body).collect())
    }

    /// The first GPU that has the instruction, if that came after sm_75. A driver refuses it for an
    /// older target, even on a new GPU.
    fn lowest_target(&self) -> u32 {
        let has = |words: &[&str]| self.modifiers.iter().any(|word| words.contains(word));
        match self.opcode {
            _ if has(&["f32x2"]) => 100,
            _ if has(&["u16x2", "s16x2"]) => 90,
            _ if has(&["xorsign"]) => 86,
            _ if has(&["bf16", "bf16x2", "m16n8k16", "NaN", "relu"]) => 80,
            "cvt" if has(&["f16x2"]) => 80,
            "min" | "max" if has(&["f16", "f16x2"]) => 80,
            "cp" | "redux" => 80,
            _ => 0,
        }
    }

    fn family(&mut self) -> Decoded {
        let last_type = self
            .modifiers
            .iter()
            .rev()
            .find_map(|word| Type::named(word));
        let is_float = last_type.and_then(Type::format).is_some();
        match self.opcode {
            "add" | "sub" | "mul" | "mad" | "fma" | "div" | "rcp" | "sqrt" if is_float => {
                self.float_arithmetic()
            }
            "min" | "max" if is_float => self.float_extreme(),
            "abs" | "neg" | "copysign" if is_float => self.float_sign(),
            "rsqrt" | "sin" | "cos" | "lg2" | "ex2" | "tanh" => self.float_approximation(),
            "add" | "sub" | "addc" | "subc" => self.integer_sum(),
            "mul" | "mad" | "madc" | "mul24" | "mad24" => self.integer_product(),
            "div" | "rem" | "abs" | "neg" | "min" | "max" | "sad" => self.integer_other(),
            "dp4a" | "dp2a" => self.dot_product(),
            "and" | "or" | "xor" | "not" | "cnot" | "lop3" => self.logic(),
            "shl" | "shr" => self.shift(),
            "shf" => self.funnel_shift(),
            "popc" | "clz" | "bfind" | "brev" => self.bit_scan(),
            "bfe" | "bfi" | "szext" | "bmsk" => self.bit_field(),
            "fns" => self.find_set_bit(),
            "prmt" => self.permute(),
            "setp" => self.set_predicate(),
            "set" => self.set(),
            "selp" | "slct" => self.select(),
            "testp" => self.test_float(),
            "cvt" => self.convert(),
            "mov" => self.copy(),
            "cvta" => self.convert_address(),
            "isspacep" => self.test_space(),
            "ld" | "ldu" => self.load(),
            "st" => self.store(),
            "atom" | "red" => self.atomic(),
            "membar" | "fence" => self.fence(),
            "bar" | "barrier" => self.barrier(),
            "shfl" | "vote" | "match" | "redux" => self.collective(),
            "activemask" => self.active_mask(),
            "mma" => self.matrix_product(),
            "ldmatrix" => self.matrix_load(),
            "cp" => self.async_copy(),
            "bra" | "brx" => self.branch(),
            "call" => self.call(),
            "ret" | "exit" | "trap" | "brkpt" => self.leave(),
            "nanosleep" => {
                self.modifiers.clear();
                self.emit(Op::Sleep)
            }
            "prefetch" | "prefetchu" => {
                self.modifiers.clear();
                self.emit(Op::Nothing)
            }
            _ => Err("the simulator does not know this instruction".into()),
        }
    }

    /// Takes the first modifier that `recognise` accepts.
    pub fn take<T>(&mut self, recognise: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let mut modifiers = self.modifiers.iter().enumerate();
        let (at, found) = modifiers.find_map(|(at, word)| Some((at, recognise(word)?)))?;
        self.modifiers.remove(at);
        Some(found)
    }

    pub fn flag(&mut self, name: &str) -> bool {
        self.one_of(&[name]).is_some()
    }

    pub fn one_of(&mut self, names: &[&str]) -> Option<&'a str> {
        let at = self
            .modifiers
            .iter()
            .position(|word| names.contains(word))?;
        Some(self.modifiers.remove(at))
    }

    pub fn choice<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        self.take(|word| {
            choices
                .iter()
                .find(|(name, _)| *name == word)
                .map(|&(_, value)| value)
        })
    }

    pub fn required<T: Copy>(&mut self, choices: &[(&str, T)]) -> Decoded<T> {
        self.choice(choices).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
            format!("expected one of `.{}`", names.join("`, `."))
        })
    }

    pub fn ty(&mut self) -> Decoded<Type> {
        self.ty_where(|_| true)
    }

    pub fn ty_where(&mut self, allowed: fn(Type) -> bool) -> Decoded<Type> {
        let ty = self.take(Type::named).filter(|&ty| allowed(ty));
        ty.ok_or_else(|| "the type is missing, or the simulator does not know it here".into())
    }

    /// A rounding modifier such as `.rn`, or with the suffix `i`, one such as `.rni`.
    pub fn rounding(&mut self, suffix: &str) -> Option<Rounding> {
        self.take(|word| match word.strip_suffix(suffix)? {
            "rn" => Some(Rounding::NearestEven),
            "rz" => Some(Rounding::TowardZero),
            "rm" => Some(Rounding::Down),
            "rp" => Some(Rounding::Up),
            _ => None,
        })
    }

    pub fn emit(&mut self, op: Op) -> Decoded {
        self.ops.push(op);
        Ok(())
    }

    pub fn temporary(&mut self, bits: u32) -> Register {
        if self.temporaries_used == self.outer.temporaries.len() {
            let register = self.outer.scopes.new_register(64);
            self.outer.temporaries.push(register);
        }
        self.temporaries_used += 1;
        Register {
            bits,
            ..self.outer.temporaries[self.temporaries_used - 1]
        }
    }

    /// `dest = function(sources)`, cut to the width of `dest`. Missing sources read as zero.
    pub fn compute(
        &mut self,
        dest: Register,
        sources: &[Source],
        function: impl Fn([u64; 4]) -> u64 + Send + Sync + 'static,
    ) {
        let sources = std::array::from_fn(|i| sources.get(i).copied().unwrap_or(Source::ZERO));
        self.ops.push(Op::Compute {
            dest,
            sources,
            function: Box::new(function),
        });
    }

    /// Computes into a temporary.
    pub fn derive(
        &mut self,
        bits: u32,
        sources: &[Source],
        function: impl Fn([u64; 4]) -> u64 + Send + Sync + 'static,
    ) -> Source {
        let dest = self.temporary(bits);
        self.compute(dest, sources, function);
        dest.into()
    }

    pub fn assign(&mut self, dest: Register, source: Source) {
        self.compute(dest, &[source], |[value, ..]| value);
    }

    /// The usual shape: a destination of type `result`, then sources of the given types.
    pub fn map(
        &mut self,
        result: Type,
        types: &[Type],
        function: impl Fn([u64; 4]) -> u64 + Send + Sync + 'static,
    ) -> Decoded {
        let (dest, sources) = self.signature(result, types)?;
        self.compute(dest, &sources, function);
        Ok(())
    }

    /// As [`Self::map`] with `count` sources of one type. A packed type is done half by half.
    pub fn map_elements(
        &mut self,
        ty: Type,
        count: usize,
        function: impl Fn([u64; 4]) -> u64 + Send + Sync + 'static,
    ) -> Decoded {
        let types = &[ty; 4][..count];
        if ty.packed {
            self.map(ty, types, by_halves(ty, Box::new(function)))
        } else {
            self.map(ty, types, function)
        }
    }
}

pub type Scalar = Box<dyn Fn([u64; 4]) -> u64 + Send + Sync>;

/// Applies `function` to the low halves of values of a packed type, and to the high halves.
pub fn by_halves(ty: Type, function: Scalar) -> impl Fn([u64; 4]) -> u64 + Send + Sync {
    let half = ty.element();
    move |values| {
        let at = |shift: u32| {
            (function(values.map(|v| v >> shift & half.mask())) & half.mask()) << shift
        };
        at(0) | at(half.bits)
    }
}
