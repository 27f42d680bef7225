//! The parts in which a value crosses a label.

use super::Gang;
use super::values::{Lanes, Line};
use crate::ir::*;
use crate::target::cpu::vector::plan::Shape;
use crate::target::llvm::{Odds, Ty, Val};

#[derive(Clone, Copy)]
enum Form {
    /// The base of a line with this stride.
    Base(i64),
    Mask,
    Vector,
    /// The base of such a line, whether it holds, and a vector for when it does not.
    Either(i64),
}

impl<'c> Gang<'_, 'c> {
    fn form(&self, value: Value) -> Form {
        match (self.plan.shape(value), self.plan.likely_stride(value)) {
            (Shape::Linear { stride, .. }, _) => Form::Base(stride),
            _ if self.plan.function.values[value] == Type::Bool => Form::Mask,
            (_, Some(stride)) => Form::Either(stride),
            (_, None) => Form::Vector,
        }
    }

    pub(super) fn part_types(&self, value: Value) -> Vec<Ty<'c>> {
        let (b, ty) = (self.b, self.plan.function.values[value]);
        match self.form(value) {
            Form::Base(_) => vec![b.ty(ty)],
            Form::Mask => vec![self.mask.get_type()],
            Form::Vector => vec![self.vector_ty(ty)],
            Form::Either(_) => vec![b.ty(ty), b.ty(Type::Bool), self.vector_ty(ty)],
        }
    }

    /// The parts of `arg`, on its way to becoming `value`.
    pub(super) fn parts(&self, value: Value, arg: Operand) -> Vec<Val<'c>> {
        let (b, ty) = (self.b, self.type_of(arg));
        match (self.form(value), self.line(arg)) {
            (Form::Base(_), line) => vec![line.expect("the plan found it linear").base],
            (Form::Mask, _) => vec![self.bits(arg)],
            (Form::Vector, _) => vec![self.vector(arg)],
            (Form::Either(stride), Some(line)) if line.stride == stride => {
                let unused = || b.undef(self.vector_ty(ty));
                vec![
                    line.base,
                    line.holds,
                    b.choose(line.holds, Odds::Likely, unused, || self.vector(arg)),
                ]
            }
            (Form::Either(_), _) => vec![b.constant(ty, 0), b.bool(false), self.vector(arg)],
        }
    }

    /// Defines values from their parts, in order.
    pub(super) fn bind(&mut self, values: &[Value], parts: &[Val<'c>]) {
        let mut parts = parts.iter().copied();
        for &value in values {
            let Some(first) = parts.next() else { return };
            let mut next = || parts.next().expect("each value has all of its parts");
            let lanes = match self.form(value) {
                Form::Base(stride) => Lanes::Linear(self.exact(first, stride)),
                Form::Mask if first.is_int_value() => Lanes::Mask(first),
                Form::Mask | Form::Vector => Lanes::Vector {
                    vector: first,
                    guess: None,
                },
                Form::Either(stride) => Lanes::Either {
                    line: Line {
                        base: first,
                        stride,
                        holds: next(),
                    },
                    otherwise: next(),
                },
            };
            self.values.insert(value, lanes);
        }
    }
}
