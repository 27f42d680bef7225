//! Loop strength reduction: replaces an address that is affine in the iteration number by a pointer
//! that the loop advances.
//!
//! The index is written as a recurrence `{start, +, stride}` by following sums and products back to
//! basic induction variables. The start and the stride are computed before the loop.
//!
//! ```text
//! loop (i = 0) {                              loop (i = 0, p = x + 4 * j) {
//!     load x + 4 * extend(i * n + j)    =>        load p
//!     continue (i + 1)                            continue (i + 1, p + 4 * extend(n))
//! }                                           }
//! ```
//!
//! The index is computed in 32 bits and then extended, so this is only right if it never wraps.
//! LLVM cannot know that. The range analysis has proved it, and `narrow` lists such addresses.

use rustc_hash::FxHashSet;

use crate::analysis::{LoopInfo, contains};
use crate::eval::scalar;
use crate::ir::*;
use crate::opt::edit::{Builder, Copier, each_loop};

/// The most pointers that one loop gains. Each is live throughout the loop.
const MAX_POINTERS: usize = 8;
/// The most operations that are followed in one index.
const MAX_INDEX_SIZE: usize = 32;

const ZERO: Operand = Operand::Const(Type::I32, 0);

/// `affine` has the results of the `Offset`s that are affine in their innermost loops.
pub fn run(function: &mut Function, mut affine: FxHashSet<Value>) {
    if !affine.is_empty() {
        let mut body = std::mem::take(&mut function.body);
        each_loop(&mut body, &mut |before, inst| {
            reduce(
                &mut Builder::new(function, before, inst.site),
                inst,
                &mut affine,
            )
        });
        function.body = body;
    }
}

/// `base + extend(index) * element_size`, where the base is invariant and the index is an `I32`.
#[derive(Clone, Copy, PartialEq)]
struct Address {
    base: Operand,
    index: (Cast, Operand),
    element_size: u64,
}

/// An `I32` as its value in the first iteration, and what each iteration adds to it.
struct Recurrence {
    start: Operand,
    stride: Operand,
}

fn reduce(before: &mut Builder, inst: &mut Inst, affine: &mut FxHashSet<Value>) {
    let Op::Loop {
        label,
        params,
        init,
        body,
    } = &mut inst.op
    else {
        return;
    };
    let info = LoopInfo::new(*label, params, init, body);
    let addresses = take_addresses(&info, affine);
    let (mut pointers, mut starts, mut advances) = (Vec::new(), Vec::new(), Vec::new());
    let (mut old_results, mut replacements) = (Vec::new(), Vec::new());
    for (address, results) in &addresses {
        let (extend, index) = address.index;
        let Some(Recurrence { start, stride }) =
            recurrence(&info, index, before, &mut { MAX_INDEX_SIZE })
        else {
            continue;
        };
        // If the index is needed anyway, a pointer only adds work. The exception is a constant
        // stride, which unrolling folds into the accesses.
        let same_index = |(other, _): &&(Address, _)| other.index == address.index;
        let tests_index = |op: &Op| matches!(*op, Op::Compare(_, a, b) if a == index || b == index);
        let is_needed =
            addresses.iter().filter(same_index).count() > 1 || contains(body, &tests_index);
        if pointers.len() == MAX_POINTERS || is_needed && !matches!(stride, Operand::Const(..)) {
            continue;
        }
        let pointer = before.function.values.alloc(Type::Ptr);
        let mut offset = |base, extend, index| Op::Offset {
            base,
            index: before.value(Type::I64, Op::Cast(extend, index)),
            stride: address.element_size,
            in_bounds: false,
        };
        let start = offset(address.base, extend, start);
        advances.push(offset(pointer.into(), Cast::Extend(Sign::Signed), stride));
        starts.push(before.value(Type::Ptr, start));
        pointers.push(pointer);
        old_results.extend(results);
        replacements.resize(old_results.len(), pointer.into());
    }
    Copier::replacing(&old_results, &replacements).redirect(body);
    // The advances go first, where they dominate every back edge. `sink` moves them later.
    let mut top = Region::new();
    let mut at_top = Builder::new(before.function, &mut top, inst.site);
    let advance = |op| at_top.value(Type::Ptr, op);
    let next: Vec<_> = advances.into_iter().map(advance).collect();
    body.splice(..0, top);
    walk_mut(body, &mut |inst| match &mut inst.op {
        Op::Continue { label: to, args } if to == label => args.extend(&next),
        _ => {}
    });
    params.extend(pointers);
    init.extend(starts);
}

/// The loop's distinct affine addresses, each with the values that hold it. Inner loops are reduced
/// first, and removing their addresses from `affine` keeps outer loops from taking them.
fn take_addresses(info: &LoopInfo, affine: &mut FxHashSet<Value>) -> Vec<(Address, Vec<Value>)> {
    let mut addresses: Vec<(Address, Vec<Value>)> = Vec::new();
    walk(info.body, &mut |inst| {
        if let Op::Offset {
            base,
            index,
            stride,
            ..
        } = inst.op
            && affine.remove(&inst.results[0])
            && info.is_invariant(base)
            && let Some(&Op::Cast(extend, index)) = info.definition(index)
        {
            let address = Address {
                base,
                index: (extend, index),
                element_size: stride,
            };
            match addresses.iter_mut().find(|(known, _)| *known == address) {
                Some((_, results)) => results.push(inst.results[0]),
                None => addresses.push((address, inst.results.clone())),
            }
        }
    });
    addresses
}

/// Writes an `I32` as a recurrence, whose parts are computed `before` the loop.
fn recurrence(
    info: &LoopInfo,
    operand: Operand,
    before: &mut Builder,
    budget: &mut usize,
) -> Option<Recurrence> {
    use BinaryOp::{Add, Mul, Shl, Sub};
    let (start, stride) = if info.is_invariant(operand) {
        (operand, ZERO)
    } else if let Some(variable) = info.induction_variable(operand) {
        let stride = fold(before, variable.stride.op, ZERO, variable.stride.amount);
        (variable.start, stride)
    } else {
        *budget = budget.checked_sub(1)?;
        let &Op::Binary(op, a, b) = info.definition(operand)? else {
            return None;
        };
        let a = recurrence(info, a, before, budget)?;
        let b = recurrence(info, b, before, budget)?;
        let stride = match op {
            Add | Sub => fold(before, op, a.stride, b.stride),
            Mul | Shl if b.stride == ZERO => fold(before, op, a.stride, b.start),
            Mul if a.stride == ZERO => fold(before, op, a.start, b.stride),
            _ => return None,
        };
        (fold(before, op, a.start, b.start), stride)
    };
    Some(Recurrence { start, stride })
}

/// Emits an operation, but folds constants at once, since the pass asks which strides are constant.
fn fold(before: &mut Builder, op: BinaryOp, a: Operand, b: Operand) -> Operand {
    match (a, b) {
        (Operand::Const(ty, a), Operand::Const(_, b))
            if let Some(bits) = scalar::binary(op, ty, a, b) =>
        {
            Operand::Const(ty, bits)
        }
        _ => before.binary(op, a, b),
    }
}
