//! Lowers `as` casts, like `codegen_rvalue` in `rustc_codegen_ssa`.
//!
//! Any part of a cast that is a coercion has been made explicit in the THIR already.

use crate::front::infer::{ExprId, ExprKind};
use crate::front::lower::{Builder, Lowered, Value, sign_of};

use crate::front::types::{Head, Ty};
use crate::ir::{Cast, Op, Operand, Sign, Type};

impl Builder<'_, '_> {
    pub fn cast_expr(&mut self, operand: ExprId, to: Ty) -> Lowered<Value> {
        let from = self.ty(operand);
        // `Kind::A as isize` may define another variant's discriminant. Asking for the enum's
        // layout would then be a cycle.
        if let ExprKind::Aggregate {
            variant, fields, ..
        } = &self.body.exprs[operand].kind
            && let (Head::Adt(adt), Head::Int(int)) = (from.head(), to.head())
            && fields.is_empty()
            && self.program.def(adt).is_enum()
        {
            let value = self.or_fail(self.program.discriminant(adt, *variant))?;
            return Ok(Operand::constant(int.repr, value as u128).into());
        }
        let value = self.operand(operand)?;
        self.cast(value, from, to)
    }

    fn cast(&mut self, value: Value, from: Ty, to: Ty) -> Lowered<Value> {
        let target = self.layout(to)?;
        if from == to {
            return Ok(value);
        }
        let repr = target.first_scalar();
        let is_wide = target.size > repr.size();
        Ok(Value::from(match (from.head(), to.head()) {
            (Head::Int(_) | Head::Bool | Head::Char, Head::Int(_) | Head::Char) => {
                self.resize(value.scalar(), sign_of(from), repr)
            }
            (Head::Float(_), Head::Float(_)) => {
                self.compute(Op::Cast(Cast::FloatResize, value.scalar()), repr)
            }
            (Head::Int(int), Head::Float(_)) if int.repr == Type::I128 => {
                let function = match (int.sign, repr) {
                    (Sign::Signed, Type::F32) => "lang::i128_to_f32",
                    (Sign::Signed, _) => "lang::i128_to_f64",
                    (Sign::Unsigned, Type::F32) => "lang::u128_to_f32",
                    (Sign::Unsigned, _) => "lang::u128_to_f64",
                };
                self.call_lang(function, value.operands())?
            }
            (Head::Float(float), Head::Int(int)) if int.repr == Type::I128 => {
                let function = match (float, int.sign) {
                    (Type::F32, Sign::Signed) => "lang::f32_to_i128",
                    (_, Sign::Signed) => "lang::f64_to_i128",
                    (Type::F32, Sign::Unsigned) => "lang::f32_to_u128",
                    (_, Sign::Unsigned) => "lang::f64_to_u128",
                };
                self.call_lang(function, value.operands())?
            }
            (Head::Int(int), Head::Float(_)) => {
                self.compute(Op::Cast(Cast::IntToFloat(int.sign), value.scalar()), repr)
            }
            (Head::Float(_), Head::Int(int)) => {
                self.compute(Op::Cast(Cast::FloatToInt(int.sign), value.scalar()), repr)
            }
            (Head::Adt(def), Head::Int(_)) if self.program.def(def).is_enum() => {
                let place = self.materialize(value, from)?;
                self.discriminant(&place, repr)
            }
            (Head::Ptr(_), Head::Ptr(_)) if is_wide => return self.unsize(value, from, to),
            (Head::Ptr(_), Head::Ptr(_)) => value.scalar(),
            (Head::FnPtr, Head::Int(_)) => self.resize(value.scalar(), Sign::Unsigned, repr),
            (Head::Ptr(_), Head::Int(_)) => {
                let address = self.compute(Op::Cast(Cast::Bits, value.scalar()), Type::I64);
                self.resize(address, Sign::Unsigned, repr)
            }
            (Head::Int(_) | Head::FnPtr, Head::Ptr(_)) if !is_wide => {
                let address = self.resize(value.scalar(), sign_of(from), Type::I64);
                self.compute(Op::Cast(Cast::Bits, address), Type::Ptr)
            }
            _ => {
                let [from, to] = [from, to].map(|ty| self.program.show(ty));
                return self.invalid(format!("`{from}` cannot be cast to `{to}`"));
            }
        }))
    }
}
