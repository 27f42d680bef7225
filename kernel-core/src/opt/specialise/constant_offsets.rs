//! Finds the constant term of each index, as LLVM's `SeparateConstOffsetFromGEP` does.
//!
//! A load or store can add a constant to its address for free. So `narrow` computes
//! `x[2 * (i + 1)]` as the address of `x[2 * i]` plus a constant, and the accesses of a stencil
//! share one address.

use rustc_hash::FxHashMap;

use crate::ir::*;

/// Multiplied by any likely element size, this still fits an access's immediate field.
const MAX_OFFSET: i64 = 1 << 20;

/// The constant term of each `I32` and `I64` that has one.
#[derive(Default)]
pub struct ConstantOffsets(FxHashMap<Value, i64>);

impl ConstantOffsets {
    pub fn find(function: &Function) -> ConstantOffsets {
        let mut found = ConstantOffsets::default();
        let is_word = |operand| matches!(function.type_of(operand), Type::I32 | Type::I64);
        walk(&function.body, &mut |inst| {
            let constant = match inst.op {
                Op::Binary(_, a, _) | Op::Cast(_, a)
                    if !is_word(a) || !is_word(inst.results[0].into()) =>
                {
                    0
                }
                Op::Binary(BinaryOp::Add, a, b) => found.of(a) + found.of(b),
                Op::Binary(BinaryOp::Sub, a, b) => found.of(a) - found.of(b),
                Op::Binary(BinaryOp::Mul, a, b @ Operand::Const(..)) => found.of(a) * found.of(b),
                Op::Binary(BinaryOp::Shl, a, Operand::Const(_, by @ ..32)) => found.of(a) << by,
                Op::Cast(Cast::Truncate | Cast::Extend(_), a) => found.of(a),
                _ => 0,
            };
            if constant != 0 && constant.abs() <= MAX_OFFSET {
                found.0.insert(inst.results[0], constant);
            }
        });
        found
    }

    /// The constant term, or zero if there is none or it is too large.
    pub fn of(&self, operand: Operand) -> i64 {
        match operand {
            Operand::Value(value) => self.0.get(&value).copied().unwrap_or(0),
            Operand::Const(ty, bits)
                if ty.sign_extend(bits).unsigned_abs() <= MAX_OFFSET as u128 =>
            {
                ty.sign_extend(bits) as i64
            }
            _ => 0,
        }
    }
}
