//! Makes an address that moves steadily a parameter of its loop, so that a turn only adds to it.

use rustc_hash::FxHashSet;

use crate::analysis::{LoopInfo, contains};
use crate::ir::*;
use crate::opt::edit::{Builder, Copier, each_loop};

/// Each takes two registers for the whole loop.
const MAX_POINTERS: usize = 8;
/// The most operations in an index.
const MAX_INDEX_SIZE: usize = 32;

/// `steady` is what `narrow` gave.
pub fn run(function: &mut Function, steady: &[Value]) {
    if !steady.is_empty() {
        let mut body = std::mem::take(&mut function.body);
        // An inner loop takes its own offsets out of the set.
        let mut steady = steady.iter().copied().collect();
        each_loop(&mut body, &mut |before, inst| {
            visit(function, before, inst, &mut steady)
        });
        function.body = body;
    }
}

fn visit(
    function: &mut Function,
    region: &mut Region,
    inst: &mut Inst,
    steady: &mut FxHashSet<Value>,
) {
    if let Op::Loop {
        label,
        params,
        init,
        body,
    } = &mut inst.op
    {
        let mut before = Builder {
            function,
            out: region,
            site: inst.site,
        };
        let pointers = LoopInfo::new(*label, params, init, body).pointers(&mut before, steady);
        let (from, to): (Vec<_>, Vec<_>) = (pointers.iter())
            .flat_map(|pointer| {
                pointer
                    .replaces
                    .iter()
                    .map(|&old| (old, Operand::from(pointer.param)))
            })
            .unzip();
        Copier::replacing(&from, &to).redirect(body);
        let mut moves = Region::new();
        let mut first = Builder {
            function,
            out: &mut moves,
            site: inst.site,
        };
        let next: Vec<_> = pointers
            .iter()
            .map(|pointer| first.value(Type::Ptr, pointer.next.clone()))
            .collect();
        body.splice(..0, moves);
        walk_mut(body, &mut |inst| match &mut inst.op {
            Op::Continue {
                label: target,
                args,
            } if target == label => args.extend(&next),
            _ => {}
        });
        params.extend(pointers.iter().map(|pointer| pointer.param));
        init.extend(pointers.iter().map(|pointer| pointer.start));
    }
}

/// A base, an `I32` index with its sign, and a stride.
type Stream = (Operand, (Operand, Cast), u64);

struct Pointer {
    param: Value,
    start: Operand,
    next: Op,
    replaces: Vec<Value>,
}

/// An `I32` as its value in the first turn, and what each turn adds.
#[derive(Clone, Copy)]
struct Line {
    start: Operand,
    step: Operand,
}

const ZERO: Operand = Operand::Const(Type::I32, 0);

impl LoopInfo<'_> {
    fn pointers(&self, before: &mut Builder, steady: &mut FxHashSet<Value>) -> Vec<Pointer> {
        let mut groups: Vec<(Stream, Vec<Value>)> = Vec::new();
        walk(self.body, &mut |inst| {
            if let Op::Offset {
                base,
                index,
                stride,
                ..
            } = inst.op
                && steady.remove(&inst.results[0])
                && self.is_invariant(base)
                && let Some(&Op::Cast(extend, index)) = self.definition(index)
            {
                let index = (index, extend);
                match groups
                    .iter_mut()
                    .find(|(key, _)| *key == (base, index, stride))
                {
                    Some((_, offsets)) => offsets.push(inst.results[0]),
                    None => groups.push(((base, index, stride), inst.results.clone())),
                }
            }
        });
        let mut pointers = Vec::new();
        for &((base, index, stride), ref replaces) in &groups {
            let Some(line) = self.line(index.0, before, &mut { MAX_INDEX_SIZE }) else {
                continue;
            };
            // An index that has other uses is the cheaper way, unless unrolling makes the steps constants.
            let is_shared = groups
                .iter()
                .filter(|((_, other, _), _)| *other == index)
                .count()
                > 1
                || self.is_tested(index.0);
            if pointers.len() == MAX_POINTERS
                || is_shared && !matches!(line.step, Operand::Const(..))
            {
                continue;
            }
            let param = before.function.values.alloc(Type::Ptr);
            let mut moved = |base, extend, by| {
                let index = before.value(Type::I64, Op::Cast(extend, by));
                Op::Offset {
                    base,
                    index,
                    stride,
                    in_bounds: false,
                }
            };
            let (start, next) = (
                moved(base, index.1, line.start),
                moved(param.into(), Cast::Extend(Sign::Signed), line.step),
            );
            pointers.push(Pointer {
                param,
                start: before.value(Type::Ptr, start),
                next,
                replaces: replaces.clone(),
            });
        }
        pointers
    }

    fn is_tested(&self, operand: Operand) -> bool {
        contains(
            self.body,
            &|op| matches!(*op, Op::Compare(_, a, b) if a == operand || b == operand),
        )
    }

    fn line(&self, operand: Operand, before: &mut Builder, budget: &mut usize) -> Option<Line> {
        use BinaryOp::*;
        if self.is_invariant(operand) {
            return Some(Line {
                start: operand,
                step: ZERO,
            });
        }
        if let Some(variable) = self.induction_variable(operand) {
            return Some(Line {
                start: variable.start,
                step: arithmetic(before, variable.stride.op, ZERO, variable.stride.amount),
            });
        }
        *budget = budget.checked_sub(1)?;
        let &Op::Binary(op, a, b) = self.definition(operand)? else {
            return None;
        };
        let (a, b) = (self.line(a, before, budget)?, self.line(b, before, budget)?);
        let step = match op {
            Add | Sub => arithmetic(before, op, a.step, b.step),
            Mul | Shl if b.step == ZERO => arithmetic(before, op, a.step, b.start),
            Mul if a.step == ZERO => arithmetic(before, op, a.start, b.step),
            _ => return None,
        };
        Some(Line {
            start: arithmetic(before, op, a.start, b.start),
            step,
        })
    }
}

/// Folds constants at once, as the choice of pointers depends on them.
fn arithmetic(before: &mut Builder, op: BinaryOp, a: Operand, b: Operand) -> Operand {
    match (a, b) {
        (Operand::Const(ty, a), Operand::Const(_, b))
            if let Some(bits) = crate::eval::scalar::binary(op, ty, a, b) =>
        {
            Operand::Const(ty, bits)
        }
        _ => before.value(Type::I32, Op::Binary(op, a, b)),
    }
}
