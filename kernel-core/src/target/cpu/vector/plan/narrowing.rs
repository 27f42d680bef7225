//! Computes varying 64-bit integers in 32 bits, if they are known to fit.
//!
//! Indices are `usize`s even where they are small, as a digit or a bucket is. A vector of those takes
//! twice the registers, and AVX2 cannot multiply them or compare them as unsigned numbers.
//!
//! ```text
//! %wide = extend.u %key                 %low = rem.u (truncate %wide), 16i32
//! %digit = rem.u %wide, 16       =>     %digit = extend.u %low
//! ```
//!
//! LLVM then removes each truncation of an extension. A value with a likely stride is left as it is,
//! because it is usually held in a scalar.

use rustc_hash::FxHashMap;

use super::Plan;
use crate::abi::MAX_BLOCK_THREADS;
use crate::ir::*;
use crate::opt::edit::{self, Builder};

/// Returns the plan's function with its integers narrowed, if any can be.
pub fn run(plan: &Plan) -> Option<Function> {
    let (mut function, mut maxima, mut changed) = (plan.function.clone(), Maxima::default(), false);
    let is_vector =
        |operand| matches!(operand, Operand::Value(value) if plan.likely_stride(value).is_none());
    edit::rewrite(&mut function, |code, mut inst| {
        let (mut reads_vector, mut all_fit) = (false, true);
        inst.op.for_each_operand(|&operand| {
            if code.function.type_of(operand) == Type::I64 {
                reads_vector |= is_vector(operand);
                all_fit &= maxima.of(operand).is_some();
            }
        });
        let is_wide =
            matches!(inst.results[..], [result] if code.function.values[result] == Type::I64);
        let maximum = is_wide
            .then(|| maxima.of_result(code.function, &inst.op))
            .flatten();
        maxima
            .0
            .extend(maximum.map(|maximum| (inst.results[0], maximum)));
        match inst.op {
            Op::Compare(
                Comparison::Less(Sign::Signed) | Comparison::LessEqual(Sign::Signed),
                ..,
            ) => {}
            Op::Compare(..) | Op::Cast(Cast::IntToFloat(Sign::Unsigned), _)
                if reads_vector && all_fit =>
            {
                truncate_operands(code, &mut inst.op);
                changed = true;
            }
            Op::Binary(..) | Op::Select(..)
                if maximum.is_some()
                    && is_vector(inst.results[0].into())
                    && (all_fit || needs_only_low_bits(&inst.op)) =>
            {
                truncate_operands(code, &mut inst.op);
                inst.op = Op::Cast(Cast::Extend(Sign::Unsigned), code.value(Type::I32, inst.op));
                changed = true;
            }
            _ => {}
        }
        code.push(inst);
    });
    changed.then_some(function)
}

fn truncate_operands(code: &mut Builder, op: &mut Op) {
    op.for_each_operand_mut(|operand| {
        *operand = match *operand {
            Operand::Const(Type::I64, bits) => Operand::constant(Type::I32, bits),
            _ if code.function.type_of(*operand) == Type::I64 => code.resize(*operand, Type::I32),
            _ => *operand,
        }
    });
}

/// Whether the low 32 bits of the result depend only on those of the operands.
fn needs_only_low_bits(op: &Op) -> bool {
    match *op {
        Op::Binary(BinaryOp::Rem(_), _, Operand::Const(_, divisor)) => {
            divisor.is_power_of_two() && divisor <= u32::MAX.into()
        }
        _ => matches!(op, Op::Binary(BinaryOp::And, ..)),
    }
}

/// An upper bound of each `I64` that fits in 32 bits, read as unsigned.
#[derive(Default)]
struct Maxima(FxHashMap<Value, u32>);

impl Maxima {
    fn of(&self, operand: Operand) -> Option<u32> {
        match operand {
            Operand::Const(_, bits) => bits.try_into().ok(),
            Operand::Value(value) => self.0.get(&value).copied(),
            _ => None,
        }
    }

    /// Only unsigned operations and shifts by less than 32 have a bound, so each operation that has one
    /// means the same in 32 bits.
    fn of_result(&self, function: &Function, op: &Op) -> Option<u32> {
        use Sign::Unsigned;
        let (op, left, right) = match *op {
            Op::Query(Query::ThreadIdx(_) | Query::BlockDim(_)) => return Some(MAX_BLOCK_THREADS),
            Op::Query(Query::Lane) => return Some(WARP_SIZE - 1),
            Op::Cast(Cast::Extend(Unsigned), narrow) => {
                return function.type_of(narrow).truncate(u128::MAX).try_into().ok();
            }
            Op::Select(_, yes, no) => return Some(self.of(yes)?.max(self.of(no)?)),
            Op::Binary(op, left, right) => (op, left, right),
            _ => return None,
        };
        let (x, y) = (self.of(left), self.of(right));
        let constant = y.filter(|_| matches!(right, Operand::Const(..)));
        let either = x.into_iter().chain(y).min();
        match op {
            BinaryOp::Add => x?.checked_add(y?),
            BinaryOp::Mul => x?.checked_mul(y?),
            BinaryOp::And | BinaryOp::Min(Unsigned) => either,
            BinaryOp::Rem(Unsigned) => x.into_iter().chain(y.map(|y| y.saturating_sub(1))).min(),
            BinaryOp::Div(Unsigned) => x?.checked_div(constant.unwrap_or(1)),
            BinaryOp::Max(Unsigned) => Some(x?.max(y?)),
            BinaryOp::Or | BinaryOp::Xor => Some(u32::MAX.unbounded_shr((x? | y?).leading_zeros())),
            BinaryOp::Shl => x?.checked_mul(1u32.checked_shl(y?)?),
            BinaryOp::Shr(Unsigned) if y? < u32::BITS => Some(x? >> constant.unwrap_or(0)),
            _ => None,
        }
    }
}
