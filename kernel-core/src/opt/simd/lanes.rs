//! Builds the operations that concern a lane's place in its warp.

use crate::ir::*;
use crate::opt::edit::{Builder, const_i32, const_i64};

impl Builder<'_> {
    pub(super) fn lane(&mut self) -> Operand {
        self.emit(Op::Query(Query::Lane))
    }

    pub(super) fn is_first_lane(&mut self) -> Operand {
        let lane = self.lane();
        self.equal(lane, const_i64(0))
    }

    /// `WARP_SIZE * row + lane`, which may be past a vector's end.
    pub(super) fn position(&mut self, row: Operand) -> Operand {
        let (start, lane) = (
            self.binary(BinaryOp::Mul, row, const_i64(WARP_SIZE)),
            self.lane(),
        );
        self.binary(BinaryOp::Add, start, lane)
    }

    /// The index of this lane's element in a row, clamped to the vector's last.
    pub(super) fn own_index(&mut self, vector: Vector, row: Operand) -> Operand {
        let position = self.position(row);
        if vector.len.is_multiple_of(WARP_SIZE) {
            return position;
        }
        self.binary(
            BinaryOp::Min(Sign::Unsigned),
            position,
            const_i64(vector.len - 1),
        )
    }

    /// A barrier of the warp, which also orders its lanes' accesses to memory.
    pub(super) fn sync(&mut self) {
        self.statement(Op::Barrier(Scope::Warp));
    }

    /// Shuffles a value of any type, in 32-bit words.
    pub(super) fn shuffle(&mut self, kind: ShuffleKind, value: Operand, lane: Operand) -> Operand {
        let ty = self.function.type_of(value);
        if ty.is_float() || ty == Type::Ptr {
            let integer = Type::integer(ty.size()).expect("an integer has its size");
            let bits = self.value(integer, Op::Cast(Cast::Bits, value));
            let moved = self.shuffle(kind, bits, lane);
            return self.value(ty, Op::Cast(Cast::Bits, moved));
        }
        let mut whole = Operand::Const(ty, 0);
        for start in (0..ty.bits()).step_by(u32::BITS as usize) {
            let distance = Operand::Const(ty, start.into());
            let part = match start {
                0 => value,
                _ => self.binary(BinaryOp::Shr(Sign::Unsigned), value, distance),
            };
            let value = self.resize(part, Type::I32);
            let moved = self.emit(Op::Shuffle { kind, value, lane });
            let moved = self.resize(moved, ty);
            whole = match start {
                0 => moved,
                _ => {
                    let placed = self.binary(BinaryOp::Shl, moved, distance);
                    self.binary(BinaryOp::Or, whole, placed)
                }
            };
        }
        whole
    }

    /// Lane 0's value.
    pub(super) fn broadcast(&mut self, value: Operand) -> Operand {
        self.shuffle(ShuffleKind::Index, value, const_i32(0))
    }
}
