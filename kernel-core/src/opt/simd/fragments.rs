//! Accesses a distributed vector through its fragments. A lane's fragment is an array that has one
//! element for each row: element `i` of the vector is at index `i / WARP_SIZE` in lane
//! `i % WARP_SIZE`.

use crate::ir::*;
use crate::opt::edit::{Builder, const_i64};

/// The type of the vector that the operation reads or writes at its first operand. `Bool` becomes
/// `I8`, because a move must keep the whole byte, which may be the tag of an enclosing enum.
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

/// The bytes of a fragment.
pub fn size(vector: Vector) -> u64 {
    vector.element.size() * u64::from(vector.rows())
}

/// Rewrites an instruction that [`accessed`] accepts, to use the fragment at address `fragment`.
pub fn access(code: &mut Builder, inst: Inst, fragment: Operand) {
    let value = match inst.op {
        Op::Simd(SimdOp::SetRow(_), args) => return code.store(fragment, args[1], args[2]),
        Op::Simd(SimdOp::Insert(vector), args) => {
            return insert(code, vector, fragment, args[1], args[2]);
        }
        Op::Simd(SimdOp::Row(vector), args) => code.load(fragment, args[1], vector.element),
        Op::Simd(SimdOp::Extract(vector), args) => extract(code, vector, fragment, args[1]),
        op => unreachable!("{op:?} accesses no vector"),
    };
    code.bind(inst.results, value);
}

/// How the vector at an address is stored.
#[derive(Clone, Copy)]
pub enum Storage {
    Fragment(Operand),
    /// All of its elements, in order.
    Whole(Operand),
}

/// Copies a vector row by row.
pub fn move_vector(code: &mut Builder, vector: Vector, [to, from]: [Storage; 2]) {
    for row in (0..vector.rows()).map(const_i64) {
        let value = match from {
            Storage::Fragment(fragment) => code.load(fragment, row, vector.element),
            Storage::Whole(from) => code.emit(Op::Simd(SimdOp::Row(vector), vec![from, row])),
        };
        match to {
            Storage::Fragment(fragment) => code.store(fragment, row, value),
            Storage::Whole(to) => {
                code.statement(Op::Simd(SimdOp::SetRow(vector), vec![to, row, value]))
            }
        }
    }
}

/// Rows are chosen by selects, as a variable index would keep them out of registers.
fn extract(code: &mut Builder, vector: Vector, fragment: Operand, index: Operand) -> Operand {
    let mut value = code.load(fragment, const_i64(0), vector.element);
    for row in 1..vector.rows() {
        let is_before = code.less(Sign::Unsigned, index, const_i64(row * WARP_SIZE));
        let own = code.load(fragment, const_i64(row), vector.element);
        value = code.emit(Op::Select(is_before, value, own));
    }
    let lane = code.binary(BinaryOp::And, index, const_i64(WARP_SIZE - 1));
    let lane = code.resize(lane, Type::I32);
    code.emit(Op::Simd(
        SimdOp::Shuffle(ShuffleKind::Index),
        vec![value, lane],
    ))
}

fn insert(code: &mut Builder, vector: Vector, fragment: Operand, index: Operand, value: Operand) {
    for row in (0..vector.rows()).map(const_i64) {
        let own = code.own_index(vector, row);
        let (is_own, old) = (
            code.equal(own, index),
            code.load(fragment, row, vector.element),
        );
        let new = code.emit(Op::Select(is_own, value, old));
        code.store(fragment, row, new);
    }
}
