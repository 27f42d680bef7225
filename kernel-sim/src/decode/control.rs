//! Branches, calls and returns.

use super::instruction::{Decoded, Decoder};
use super::scope::Symbol;
use crate::number::Type;
use crate::program::{Call, Callee, Op, Pc, Place};
use crate::syntax::Operand;

impl<'a> Decoder<'a, '_, '_, '_> {
    /// The label's number, which becomes its position once the function is complete.
    fn label(&mut self, name: &'a str) -> Decoded<Pc> {
        match self.symbol(name)? {
            Symbol::Label(number) => Ok(number),
            _ => Err(format!("`{name}` is not a label")),
        }
    }

    pub fn branch(&mut self) -> Decoded {
        self.flag("uni");
        let op = match (self.opcode, self.operands) {
            ("bra", &[Operand::Name(label)]) => Op::Branch(self.label(label)?),
            ("brx", [index, Operand::Name(list)]) if self.flag("idx") => {
                let Symbol::BranchTargets(list) = self.symbol(list)? else {
                    return Err(format!("`{list}` is not a list of branch targets"));
                };
                let labels = self.outer.branch_targets[list];
                let targets = labels
                    .iter()
                    .map(|label| self.label(label))
                    .collect::<Decoded<_>>()?;
                Op::BranchIndexed {
                    index: self.source(index, Type::B32)?,
                    targets,
                }
            }
            _ => return Err("expected a label".into()),
        };
        self.emit(op)
    }

    pub fn leave(&mut self) -> Decoded {
        self.flag("uni");
        self.exactly::<0>()?;
        self.emit(match self.opcode {
            "ret" => Op::Return,
            "exit" => Op::Exit,
            _ => Op::Trap,
        })
    }

    pub fn call(&mut self) -> Decoded {
        self.flag("uni");
        let (results, rest) = self.places(self.operands)?;
        let [Operand::Name(name), rest @ ..] = rest else {
            return Err("expected a function".into());
        };
        let (arguments, rest) = self.places(rest)?;
        // C's `assert` calls this, and the report's position says which one failed.
        if *name == "__assertfail" {
            return self.emit(Op::Trap);
        }
        let callee = match (self.outer.find(name), rest) {
            (Some(Symbol::Function(number)), []) => Callee::Direct(number),
            (Some(Symbol::Register(pointer)), [Operand::Name(_)]) => {
                Callee::Indirect(pointer.into())
            }
            (None, []) if *name == "vprintf" && arguments.iter().map(|a| a.size()).eq([8, 8]) => {
                Callee::Printf
            }
            (None, _) => return Err(format!("`{name}` is not defined in this module")),
            _ => return Err("expected a function, or a register and a prototype".into()),
        };
        self.emit(Op::Call(Call {
            callee,
            arguments,
            results,
        }))
    }

    /// The list that `operands` may start with, and the operands after it.
    fn places(&mut self, operands: &'a [Operand<'a>]) -> Decoded<(Vec<Place>, &'a [Operand<'a>])> {
        let [Operand::List(list), rest @ ..] = operands else {
            return Ok((Vec::new(), operands));
        };
        let places = list.iter().map(|operand| {
            let symbol = if let Operand::Name(name) = operand {
                Some(self.symbol(name)?)
            } else {
                None
            };
            match symbol {
                Some(Symbol::Register(register)) => Ok(Place::Register(register)),
                Some(Symbol::Frame { offset, size, .. }) => Ok(Place::Frame { offset, size }),
                _ => Err("expected a `.param` variable or a register".into()),
            }
        });
        Ok((places.collect::<Decoded<_>>()?, rest))
    }
}
