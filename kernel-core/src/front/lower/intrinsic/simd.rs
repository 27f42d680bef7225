//! The intrinsics that the device library's `Simd` is written over.

use crate::front::lower::{Builder, Lowered, Value};
use crate::front::types::{Args, Head};
use crate::ir::{Op, Operand, ShuffleKind, SimdOp, Vector};

impl Builder<'_, '_> {
    /// The vector that an intrinsic's arguments `<T, N>` stand for.
    fn vector(&mut self, args: Args) -> Lowered<Vector> {
        match (self.layout(args[0])?.scalars.as_deref(), args[1].head()) {
            (Some(&[(0, element)]), Head::Const(len)) => Ok(Vector {
                element,
                // The library refuses a length outside its limits.
                len: len.clamp(1, u16::MAX.into()) as u32,
            }),
            _ => self.invalid("this cannot be the element of a `Simd`"),
        }
    }

    /// The intrinsic whose name is `simd_` and then `name`.
    pub fn simd_intrinsic(&mut self, name: &str, args: Args, values: &[Value]) -> Lowered<Value> {
        let op = match name {
            "mark" => SimdOp::Mark,
            "lanewise" if let Head::Const(count) = args[0].head() => SimdOp::Lanewise(count as u32),
            "lanewise" => return Ok(Value::unit()),
            "element" => SimdOp::Element(self.vector(args)?),
            "row" => SimdOp::Row(self.vector(args)?),
            "set_row" => SimdOp::SetRow(self.vector(args)?),
            "speculate" => SimdOp::Speculate,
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
            return self.invalid("this cannot be the element of a `Simd`");
        }
        let result = op.result_type(&operands, |operand| self.type_of(operand));
        Ok(Value::Scalars(
            self.emit(Op::Simd(op, operands), result.as_slice()),
        ))
    }
}
