//! Finds the constant that is added into each integer, which an access can add for nothing.

use rustc_hash::FxHashMap;

use crate::ir::*;

/// Times any stride that is likely, it fits the offset field of an access.
const MAX_ADDEND: i64 = 1 << 20;

/// What is left of an `I32` or `I64` if every other value that it is computed from is zero.
#[derive(Default)]
pub struct Addends(FxHashMap<Value, i64>);

impl Addends {
    pub fn find(function: &Function) -> Addends {
        let mut addends = Addends::default();
        let is_word = |operand| matches!(function.type_of(operand), Type::I32 | Type::I64);
        walk(&function.body, &mut |inst| {
            let addend = match inst.op {
                Op::Binary(_, a, _) | Op::Cast(_, a)
                    if !is_word(a) || !is_word(inst.results[0].into()) =>
                {
                    0
                }
                Op::Binary(BinaryOp::Add, a, b) => addends.of(a) + addends.of(b),
                Op::Binary(BinaryOp::Sub, a, b) => addends.of(a) - addends.of(b),
                Op::Binary(BinaryOp::Mul, a, b @ Operand::Const(..)) => {
                    addends.of(a) * addends.of(b)
                }
                Op::Binary(BinaryOp::Shl, a, Operand::Const(_, by @ ..32)) => addends.of(a) << by,
                Op::Cast(Cast::Truncate | Cast::Extend(_), a) => addends.of(a),
                _ => 0,
            };
            if addend != 0 && addend.abs() <= MAX_ADDEND {
                addends.0.insert(inst.results[0], addend);
            }
        });
        addends
    }

    /// Zero if there is none, or if it is too large.
    pub fn of(&self, operand: Operand) -> i64 {
        match operand {
            Operand::Value(value) => self.0.get(&value).copied().unwrap_or(0),
            Operand::Const(ty, bits)
                if ty.sign_extend(bits).unsigned_abs() <= MAX_ADDEND as u128 =>
            {
                ty.sign_extend(bits) as i64
            }
            _ => 0,
        }
    }
}
