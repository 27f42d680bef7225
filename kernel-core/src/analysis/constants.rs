//! Constant folding, and constant propagation from assumed values.
//!
//! Jump threading asks what a condition would be if a block gave certain results, and full
//! unrolling asks what a loop would do in each iteration. Neither changes the code to find out.

use rustc_hash::FxHashMap;

use crate::eval::scalar;
use crate::ir::*;

/// The result of an arithmetic operation of type `ty`, if `bits` knows enough of its operands.
pub fn constant_fold(
    function: &Function,
    op: &Op,
    ty: Type,
    bits: impl Fn(Operand) -> Option<u128>,
) -> Option<u128> {
    let of = |operand| function.type_of(operand);
    Some(match *op {
        Op::Unary(op, a) => scalar::unary(op, ty, bits(a)?),
        Op::Binary(op, a, b) => scalar::binary(op, ty, bits(a)?, bits(b)?)?,
        Op::Overflows(op, sign, a, b) => {
            scalar::overflows(op, sign, of(a), bits(a)?, bits(b)?).into()
        }
        Op::Float(op, _, a, b) => scalar::float(op, ty, bits(a)?, bits(b)?),
        Op::MulAdd(a, b, c) => scalar::mul_add(ty, bits(a)?, bits(b)?, bits(c)?),
        Op::Compare(op, a, b) => scalar::compare(op, of(a), bits(a)?, bits(b)?).into(),
        Op::Cast(op, a) => scalar::cast(op, of(a), ty, bits(a)?),
        Op::Select(condition, a, b) => bits(if bits(condition)? != 0 { a } else { b })?,
        Op::Offset {
            base,
            index,
            stride,
            ..
        } => ty.truncate(bits(base)? + bits(index)? * u128::from(stride)),
        _ => return None,
    })
}

/// A constant, or an address that is constant relative to some pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constant {
    Bits(u128),
    /// A base pointer and a number of bytes past it.
    Address(Operand, u64),
}

/// Assumed values, and what follows from them. A pointer without an entry is its own base.
#[derive(Default)]
pub struct ConstantPropagation(FxHashMap<Value, Option<Constant>>);

impl ConstantPropagation {
    /// Assumes that a value is a constant, or with `None` that nothing is known of it.
    pub fn set(&mut self, value: Value, constant: Option<Constant>) {
        self.0.insert(value, constant);
    }

    pub fn get(&self, function: &Function, operand: Operand) -> Option<Constant> {
        let itself =
            || (function.type_of(operand) == Type::Ptr).then_some(Constant::Address(operand, 0));
        match operand {
            Operand::Const(_, bits) => Some(Constant::Bits(bits)),
            Operand::Value(value) => self.0.get(&value).copied().unwrap_or_else(itself),
            Operand::Undef(_) => None,
            _ => itself(),
        }
    }

    /// The value of a `Bool`, if it is constant.
    pub fn truth(&self, function: &Function, condition: Operand) -> Option<bool> {
        self.get(function, condition)
            .map(|constant| constant != Constant::Bits(0))
    }

    /// Evaluates an instruction, and returns whether its result is constant.
    pub fn step(&mut self, function: &Function, inst: &Inst) -> bool {
        let constant = match inst.results[..] {
            [result] => self.result(function, &inst.op, function.values[result]),
            _ => None,
        };
        inst.results
            .iter()
            .for_each(|&result| self.set(result, constant));
        constant.is_some()
    }

    fn result(&self, function: &Function, op: &Op, ty: Type) -> Option<Constant> {
        use Constant::{Address, Bits};
        let get = |operand| self.get(function, operand);
        match *op {
            Op::Offset {
                base,
                index,
                stride,
                ..
            } => {
                if let (Address(base, at), Bits(index)) = (get(base)?, get(index)?) {
                    return Some(Address(
                        base,
                        at.wrapping_add((index as u64).wrapping_mul(stride)),
                    ));
                }
            }
            Op::Compare(test @ (Comparison::Equal | Comparison::NotEqual), a, b) => {
                let answer =
                    |equal: bool| Some(Bits((equal == (test == Comparison::Equal)).into()));
                match (get(a)?, get(b)?) {
                    (Address(a, x), Address(b, y)) if a == b => return answer(x == y),
                    (Address(Operand::StackSlot(_) | Operand::Global(_), at), Bits(0))
                        if at as i64 >= 0 =>
                    {
                        return answer(false);
                    }
                    _ => {}
                }
            }
            _ => {}
        }
        let bits = |operand| match get(operand)? {
            Bits(bits) => Some(bits),
            Address(..) => None,
        };
        constant_fold(function, op, ty, bits).map(Bits)
    }
}
