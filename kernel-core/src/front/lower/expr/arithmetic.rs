//! Operators on primitives, with Rust's checks for overflow and for division by zero.
//!
//! This mirrors `build_binary_op` in `rustc_mir_build`. Operations that a GPU lacks, such as
//! 128-bit division, become calls of the device library's `lang` module, as rustc's call
//! `compiler_builtins`.

use crate::front::hir::{BinaryOp as Operator, UnaryOp as Prefix};
use crate::front::lower::{Builder, Lowered, Value};

use crate::front::types::{Head, Ty};
use crate::ir::{BinaryOp, Comparison, FloatOp, Op, Operand, OverflowOp, Sign, Type, UnaryOp};

/// How the bits of the primitive type `ty` are extended and compared.
pub fn sign_of(ty: Ty) -> Sign {
    match ty.head() {
        Head::Int(int) => int.sign,
        _ => Sign::Unsigned,
    }
}

impl Builder<'_, '_> {
    fn panic_if(&mut self, condition: Operand, message: &str) {
        self.when(condition, |this| {
            this.panic_with_text("arithmetic", format!("attempt to {message}"))
        });
    }

    fn wrong_operand<T>(&mut self, ty: Ty) -> Lowered<T> {
        let ty = self.program.show(ty);
        self.invalid(format!("this operator does not apply to `{ty}`"))
    }

    pub fn unary(&mut self, op: Prefix, operand: Operand, ty: Ty) -> Lowered<Operand> {
        let repr = self.type_of(operand);
        Ok(match (op, ty.head()) {
            (Prefix::Neg, Head::Float(_)) => {
                self.compute(Op::Unary(UnaryOp::FloatNeg, operand), repr)
            }
            (Prefix::Not, Head::Int(_) | Head::Bool) => {
                self.binary(BinaryOp::Xor, operand, Operand::constant(repr, u128::MAX))
            }
            (Prefix::Neg, Head::Int(_)) => {
                if self.checks_overflow {
                    let is_least = self.equals(operand, 1 << (repr.bits() - 1));
                    self.panic_if(is_least, "negate with overflow");
                }
                self.binary(BinaryOp::Sub, Operand::Const(repr, 0), operand)
            }
            _ => return self.wrong_operand(ty),
        })
    }

    /// Lowers `left op right`, where `left` has the primitive or raw pointer type `ty`.
    pub fn binary_op(
        &mut self,
        op: Operator,
        (left, ty): (Value, Ty),
        right: Value,
    ) -> Lowered<Value> {
        let (a, b) = (left.scalar(), right.scalar());
        if !op.is_shift() && self.type_of(a) != self.type_of(b) {
            return self.wrong_operand(ty);
        }
        if let (&[_, m], &[_, n]) = (left.operands(), right.operands()) {
            // Two pointers to slices compare by address, then by length.
            let same = self.compare(Comparison::Equal, a, b);
            let by_length = self.comparison(op, m, n, ty);
            let by_address = self.comparison(op, a, b, ty);
            let select = Op::Select(same, by_length, by_address);
            return Ok(self.compute(select, Type::Bool).into());
        }
        let sign = sign_of(ty);
        Ok(Value::from(match op {
            _ if op.is_comparison() => self.comparison(op, a, b, ty),
            _ if ty.is_float() => self.float_operation(op, a, b, ty)?,
            Operator::Add => self.checked(BinaryOp::Add, OverflowOp::Add, sign, [a, b], "add"),
            Operator::Sub => self.checked(BinaryOp::Sub, OverflowOp::Sub, sign, [a, b], "subtract"),
            Operator::Mul => self.checked(BinaryOp::Mul, OverflowOp::Mul, sign, [a, b], "multiply"),
            Operator::Div => {
                self.check_division(sign, [a, b], "divide by zero", "divide with overflow");
                self.divide(BinaryOp::Div(sign), a, b)?
            }
            Operator::Rem => {
                let by_zero = "calculate the remainder with a divisor of zero";
                let overflow = "calculate the remainder with overflow";
                self.check_division(sign, [a, b], by_zero, overflow);
                self.divide(BinaryOp::Rem(sign), a, b)?
            }
            Operator::Shl => self.shift(BinaryOp::Shl, a, b, "shift left with overflow"),
            Operator::Shr => self.shift(BinaryOp::Shr(sign), a, b, "shift right with overflow"),
            Operator::BitAnd => self.binary(BinaryOp::And, a, b),
            Operator::BitOr => self.binary(BinaryOp::Or, a, b),
            _ => self.binary(BinaryOp::Xor, a, b),
        }))
    }

    fn comparison(&mut self, op: Operator, a: Operand, b: Operand, ty: Ty) -> Operand {
        let (a, b) = match op {
            Operator::Gt | Operator::Ge => (b, a),
            _ => (a, b),
        };
        let sign = sign_of(ty);
        let (float, other) = match op {
            Operator::Eq => (Comparison::FloatEqual, Comparison::Equal),
            Operator::Ne => (Comparison::FloatNotEqual, Comparison::NotEqual),
            Operator::Lt | Operator::Gt => (Comparison::FloatLess, Comparison::Less(sign)),
            _ => (Comparison::FloatLessEqual, Comparison::LessEqual(sign)),
        };
        self.compare(if ty.is_float() { float } else { other }, a, b)
    }

    fn float_operation(
        &mut self,
        op: Operator,
        a: Operand,
        b: Operand,
        ty: Ty,
    ) -> Lowered<Operand> {
        let op = match op {
            Operator::Add => FloatOp::Add,
            Operator::Sub => FloatOp::Sub,
            Operator::Mul => FloatOp::Mul,
            Operator::Div => FloatOp::Div,
            Operator::Rem if self.type_of(a) == Type::F32 => {
                return self.call_lang("lang::rem_f32", &[a, b]);
            }
            Operator::Rem => return self.call_lang("lang::rem_f64", &[a, b]),
            _ => return self.wrong_operand(ty),
        };
        Ok(self.compute(Op::Float(op, self.precision, a, b), self.type_of(a)))
    }

    fn checked(
        &mut self,
        op: BinaryOp,
        check: OverflowOp,
        sign: Sign,
        [a, b]: [Operand; 2],
        verb: &str,
    ) -> Operand {
        if self.checks_overflow {
            let overflows = self.compute(Op::Overflows(check, sign, a, b), Type::Bool);
            self.panic_if(overflows, &format!("{verb} with overflow"));
        }
        self.binary(op, a, b)
    }

    /// Emits the checks of a division, which Rust makes whether or not overflow checks are on.
    fn check_division(&mut self, sign: Sign, [a, b]: [Operand; 2], by_zero: &str, overflow: &str) {
        let is_zero = self.equals(b, 0);
        self.panic_if(is_zero, by_zero);
        if sign == Sign::Signed {
            let is_least = self.equals(a, 1 << (self.type_of(a).bits() - 1));
            let is_minus_one = self.equals(b, u128::MAX);
            let overflows = self.binary(BinaryOp::And, is_least, is_minus_one);
            self.panic_if(overflows, overflow);
        }
    }

    /// A division or remainder that is known to be defined.
    pub fn divide(&mut self, op: BinaryOp, a: Operand, b: Operand) -> Lowered<Operand> {
        let function = match op {
            _ if self.type_of(a) != Type::I128 => return Ok(self.binary(op, a, b)),
            BinaryOp::Div(Sign::Signed) => "lang::div_i128",
            BinaryOp::Div(Sign::Unsigned) => "lang::div_u128",
            BinaryOp::Rem(Sign::Signed) => "lang::rem_i128",
            _ => "lang::rem_u128",
        };
        self.call_lang(function, &[a, b])
    }

    fn shift(&mut self, op: BinaryOp, value: Operand, amount: Operand, message: &str) -> Operand {
        let repr = self.type_of(value);
        let most = u128::from(repr.bits() - 1);
        if self.checks_overflow {
            let most = Operand::Const(self.type_of(amount), most);
            let too_far = self.compare(Comparison::Less(Sign::Unsigned), most, amount);
            self.panic_if(too_far, message);
        }
        let amount = self.resize(amount, Sign::Unsigned, repr);
        let amount = self.binary(BinaryOp::And, amount, Operand::Const(repr, most));
        self.binary(op, value, amount)
    }
}
