//! Shorthands for the index arithmetic that the passes of `specialise` emit.

use crate::ir::*;
use crate::opt::edit::Builder;

/// An `I32` constant.
pub fn word(value: u128) -> Operand {
    Operand::constant(Type::I32, value)
}

/// A builder that appends to `out`.
pub fn builder<'a>(function: &'a mut Function, out: &'a mut Region, site: SiteId) -> Builder<'a> {
    Builder {
        function,
        out,
        site,
    }
}

impl Builder<'_> {
    pub(super) fn binary(&mut self, op: BinaryOp, a: Operand, b: Operand) -> Operand {
        self.value(self.function.type_of(a), Op::Binary(op, a, b))
    }

    pub(super) fn less(&mut self, sign: Sign, a: Operand, b: Operand) -> Operand {
        self.value(Type::Bool, Op::Compare(Comparison::Less(sign), a, b))
    }
}
