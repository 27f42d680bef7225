//! Passes values to labels, as the results of blocks and the parameters of loops.
//!
//! LLVM's phi nodes need one representation on all incoming edges. So the plan alone fixes a
//! [`Form`] for each such value, and every jump converts its argument into the *parts* of that
//! form. Spill slots hold the same parts.

use super::Emitter;
use super::values::{Affine, Repr};
use crate::ir::*;
use crate::target::cpu::vector::plan::Shape;
use crate::target::llvm::{Likelihood, Ty, Val};

/// The LLVM values that stand for one value at a label.
#[derive(Clone, Copy)]
enum Form {
    /// The base of an affine value with this stride.
    Base(i64),
    Mask,
    Vector,
    /// The base of a value that is speculated to have this stride, the test of that, and a vector
    /// for when the test fails.
    Speculated(i64),
}

impl<'c> Emitter<'_, 'c> {
    fn form(&self, value: Value) -> Form {
        match (self.plan.shape(value), self.plan.likely_stride(value)) {
            (Shape::Affine { stride, .. }, _) => Form::Base(stride),
            _ if self.plan.function.values[value] == Type::Bool => Form::Mask,
            (_, Some(stride)) => Form::Speculated(stride),
            (_, None) => Form::Vector,
        }
    }

    pub(super) fn part_types(&self, value: Value) -> Vec<Ty<'c>> {
        let (b, ty) = (self.b, self.plan.function.values[value]);
        match self.form(value) {
            Form::Base(_) => vec![b.ty(ty)],
            Form::Mask => vec![self.mask.get_type()],
            Form::Vector => vec![self.vector_ty(ty)],
            Form::Speculated(_) => vec![b.ty(ty), b.ty(Type::Bool), self.vector_ty(ty)],
        }
    }

    /// Converts `arg` into the parts of `value`, which it is about to become.
    pub(super) fn parts(&self, value: Value, arg: Operand) -> Vec<Val<'c>> {
        let (b, ty) = (self.b, self.type_of(arg));
        match (self.form(value), self.affine(arg)) {
            (Form::Base(_), affine) => vec![affine.expect("the plan found it affine").base],
            (Form::Mask, _) => vec![self.mask_of(arg)],
            (Form::Vector, _) => vec![self.vector(arg)],
            (Form::Speculated(stride), Some(affine)) if affine.stride == stride => {
                let unused = || b.undef(self.vector_ty(ty));
                vec![
                    affine.base,
                    affine.holds,
                    b.choose(affine.holds, Likelihood::Likely, unused, || {
                        self.vector(arg)
                    }),
                ]
            }
            (Form::Speculated(_), _) => vec![b.constant(ty, 0), b.bool(false), self.vector(arg)],
        }
    }

    /// Defines values from their parts, in order. An atomic whose result is unused gives no parts,
    /// and its result stays undefined.
    pub(super) fn bind(&mut self, values: &[Value], parts: &[Val<'c>]) {
        let mut parts = parts.iter().copied();
        for &value in values {
            let Some(first) = parts.next() else { return };
            let mut next = || parts.next().expect("each value has all of its parts");
            let lanes = match self.form(value) {
                Form::Base(stride) => Repr::Affine(self.proved(first, stride)),
                // A load or a scalarised operation gives its `Bool`s as a vector instead.
                Form::Mask if first.is_int_value() => Repr::Mask(first),
                Form::Mask | Form::Vector => Repr::Vector {
                    vector: first,
                    speculated: None,
                },
                Form::Speculated(stride) => Repr::Speculated {
                    affine: Affine {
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
