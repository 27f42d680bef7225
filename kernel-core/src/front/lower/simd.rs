//! The intrinsics that the library's `Simd` is written over, and copies of values that hold one.

use super::emit::{Lowered, Value};
use super::function::Builder;
use crate::front::intern::DeferredError;
use crate::front::layout::Layout;
use crate::front::types::{Args, Head};
use crate::ir::{Op, Operand, ShuffleKind, SimdOp, Vector};

impl Builder<'_, '_> {
    /// Copies a value that travels by address.
    pub(super) fn copy_value(&mut self, to: Operand, from: Operand, layout: &Layout, align: u64) {
        let size = Operand::usize(layout.size);
        self.perform(match layout.has_vector {
            true => Op::Simd(SimdOp::Move { align }, vec![to, from, size]),
            false => Op::Copy {
                to,
                from,
                size,
                align,
            },
        });
    }

    /// The vector that an intrinsic's arguments `<T, N>` stand for.
    fn vector(&mut self, args: Args) -> Lowered<Vector> {
        match (self.layout(args[0])?.leaves.as_deref(), args[1].head()) {
            (Some(&[(0, element)]), Head::Const(len)) => Ok(Vector {
                element,
                // The library refuses a length outside its limits.
                len: len.clamp(1, u16::MAX.into()) as u32,
            }),
            _ => Err(self.fail(DeferredError::invalid(
                "this cannot be the element of a `Simd`",
            ))),
        }
    }

    /// The intrinsic whose name is `simd_` and then `name`.
    pub(super) fn simd_intrinsic(
        &mut self,
        name: &str,
        args: Args,
        values: &[Value],
    ) -> Lowered<Value> {
        let op = match name {
            "mark" => SimdOp::Mark,
            "lanewise" if let Head::Const(count) = args[0].head() => SimdOp::Lanewise(count as u32),
            "lanewise" => return Ok(Value::unit()),
            "element" => SimdOp::Element(self.vector(args)?),
            "row" => SimdOp::Row(self.vector(args)?),
            "set_row" => SimdOp::SetRow(self.vector(args)?),
            "attempt" => SimdOp::Attempt,
            "lane" => SimdOp::Lane,
            "shuffle" => SimdOp::Shuffle(ShuffleKind::Index),
            "shuffle_down" => SimdOp::Shuffle(ShuffleKind::Down),
            "ballot" => SimdOp::Ballot,
            "store" => SimdOp::Store,
            "scatter" => SimdOp::Scatter,
            "sync" => SimdOp::Sync,
            _ => unreachable!("the library declares no `simd_{name}`"),
        };
        let operands: Vec<Operand> = values.iter().flat_map(Value::operands).copied().collect();
        if operands.len() != op.operand_types().len() {
            return Err(self.fail(DeferredError::invalid(
                "this cannot be the element of a `Simd`",
            )));
        }
        let result = op.result_type(&operands, |operand| self.type_of(operand));
        Ok(Value::Leaves(
            self.emit(Op::Simd(op, operands), result.as_slice()),
        ))
    }
}
