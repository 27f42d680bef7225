//! Accesses of a vector of which a lane holds only its own elements, one for each row, at `home`.

use super::code::{Code, number};
use crate::ir::*;

/// The vector at the operation's first operand, as it is moved. A move must keep all of a `Bool`'s
/// byte, which may be the tag of an enum around the vector.
pub fn accessed(op: SimdOp) -> Option<Vector> {
    let (SimdOp::Extract(vector)
    | SimdOp::Insert(vector)
    | SimdOp::Row(vector)
    | SimdOp::SetRow(vector)) = op
    else {
        return None;
    };
    let element = match vector.element {
        Type::Bool => Type::I8,
        other => other,
    };
    Some(Vector { element, ..vector })
}

/// The bytes of a home.
pub fn size(vector: Vector) -> u64 {
    vector.element.size() * u64::from(vector.rows())
}

/// Writes an instruction that is [`accessed`] for the vector's home.
pub fn access(code: &mut Code, inst: Inst, home: Operand) {
    let value = match inst.op {
        Op::Simd(SimdOp::SetRow(_), args) => return code.store(home, args[1], args[2]),
        Op::Simd(SimdOp::Insert(vector), args) => {
            return insert(code, vector, home, args[1], args[2]);
        }
        Op::Simd(SimdOp::Row(vector), args) => code.load(home, args[1], vector.element),
        Op::Simd(SimdOp::Extract(vector), args) => extract(code, vector, home, args[1]),
        op => unreachable!("{op:?} accesses no vector"),
    };
    code.define(inst.results, value);
}

/// Where a vector is.
#[derive(Clone, Copy)]
pub enum End {
    Home(Operand),
    /// All of its elements, in order.
    Whole(Operand),
}

pub fn move_vector(code: &mut Code, vector: Vector, [to, from]: [End; 2]) {
    for row in (0..vector.rows()).map(number) {
        let value = match from {
            End::Home(home) => code.load(home, row, vector.element),
            End::Whole(from) => code.value(Op::Simd(SimdOp::Row(vector), vec![from, row])),
        };
        match to {
            End::Home(home) => code.store(home, row, value),
            End::Whole(to) => code.perform(Op::Simd(SimdOp::SetRow(vector), vec![to, row, value])),
        }
    }
}

/// Rows are chosen by selects, as a variable index would keep them out of registers.
fn extract(code: &mut Code, vector: Vector, home: Operand, index: Operand) -> Operand {
    let mut value = code.load(home, number(0), vector.element);
    for row in 1..vector.rows() {
        let is_before = code.less(index, number(row * WARP_SIZE));
        let own = code.load(home, number(row), vector.element);
        value = code.value(Op::Select(is_before, value, own));
    }
    let lane = code.binary(BinaryOp::And, index, number(WARP_SIZE - 1));
    let lane = code.resize(lane, Type::I32);
    code.value(Op::Simd(
        SimdOp::Shuffle(ShuffleKind::Index),
        vec![value, lane],
    ))
}

fn insert(code: &mut Code, vector: Vector, home: Operand, index: Operand, value: Operand) {
    for row in (0..vector.rows()).map(number) {
        let own = code.own_index(vector, row);
        let (is_own, old) = (code.equal(own, index), code.load(home, row, vector.element));
        let new = code.value(Op::Select(is_own, value, old));
        code.store(home, row, new);
    }
}
