//! Unrolls loops whose count is a small constant, so that the arrays they index become values.

use rustc_hash::FxHashMap;

use crate::analysis::{Constant, ConstantPropagation, constant_offset, contains, size};
use crate::ir::*;
use crate::opt::canonicalise::sroa::MAX_PROMOTED_BYTES;
use crate::opt::edit::{self, Copier};

/// The most turns of a loop, and the most instructions that they may leave after folding.
#[derive(Clone, Copy)]
struct Budget {
    turns: usize,
    cost: usize,
}

const PLAIN: Budget = Budget {
    turns: 16,
    cost: 160,
};
/// For a loop that indexes a slot, which can then leave memory.
const WITH_SLOTS: Budget = Budget {
    turns: 64,
    cost: 2400,
};
/// The most instructions that are copied for one loop, and in one pass over a function.
const MAX_COPIED: usize = 12_000;
const MAX_COPIED_IN_ALL: usize = 60_000;

/// Says whether anything changed.
pub fn run(function: &mut Function) -> bool {
    let mut body = std::mem::take(&mut function.body);
    let mut unroller = Unroller {
        function,
        offsets: FxHashMap::default(),
        copied: 0,
    };
    unroller.region(&mut body);
    unroller.function.body = body;
    unroller.copied > 0
}

struct Unroller<'a> {
    function: &'a mut Function,
    /// The values so far that are a constant offset from a pointer.
    offsets: FxHashMap<Value, Constant>,
    copied: usize,
}

impl Unroller<'_> {
    fn region(&mut self, region: &mut Region) {
        let mut copied_in_last = false;
        for inst in region.iter_mut() {
            if let Some((base, bytes)) = constant_offset(&inst.op) {
                self.offsets
                    .insert(inst.results[0], Constant::Address(base, bytes));
            }
            let before = self.copied;
            inst.op.for_each_region_mut(|inner| self.region(inner));
            copied_in_last = self.copied > before;
        }
        // An outer loop is judged in the next round, once its unrolled inner ones are cleaned.
        if copied_in_last {
            return;
        }
        let Some(
            last @ Inst {
                op:
                    Op::Loop {
                        label,
                        params,
                        init,
                        body,
                    },
                site,
                ..
            },
        ) = region.last()
        else {
            return;
        };
        let Some(turns) = self.count_turns(last) else {
            return;
        };
        let copied = turns * size(body);
        if copied > MAX_COPIED || self.copied + copied > MAX_COPIED_IN_ALL {
            return;
        }
        self.copied += copied;
        let mut unrolled = Region::new();
        let mut values = init.clone();
        for _ in 0..turns {
            let mut turn = Copier::replacing(params, &values).copy(self.function, body);
            let end = edit::end_iteration(self.function, *label, &mut turn);
            let results = edit::fresh_values(self.function, params);
            values = edit::operands(&results);
            unrolled.push(edit::block(end, turn, results, *site));
        }
        unrolled.push(edit::statement(Op::Unreachable, *site));
        region.pop();
        region.extend(unrolled);
    }

    /// The most times that the loop's body can start, if that is known and affordable.
    fn count_turns(&self, inst: &Inst) -> Option<usize> {
        let Op::Loop {
            label,
            params,
            init,
            body,
        } = &inst.op
        else {
            return None;
        };
        if contains(body, &|op| matches!(op, Op::Simd(SimdOp::Lanewise(_), _))) {
            return None;
        }
        let mut trial = Trial {
            function: self.function,
            known: ConstantPropagation::default(),
            jumps: FxHashMap::default(),
            cost: 0,
            decided: false,
            indexes_slot: false,
        };
        walk(std::slice::from_ref(inst), &mut |inst| {
            inst.op.for_each_operand(|operand| {
                if let Operand::Value(value) = operand
                    && let Some(&known) = self.offsets.get(value)
                {
                    trial.known.set(*value, Some(known));
                }
            });
        });
        let has_inner_loop = contains(body, &|op| matches!(op, Op::Loop { .. }));
        let mut values = trial.values(init);
        for turn in 0..=WITH_SLOTS.turns {
            trial.indexes_slot |= values.iter().any(|&value| trial.is_in_small_slot(value));
            params
                .iter()
                .zip(values)
                .for_each(|(&param, value)| trial.known.set(param, value));
            trial.decided = false;
            trial.region(body);
            let budget = match (trial.indexes_slot, has_inner_loop) {
                (true, _) => WITH_SLOTS,
                (false, false) => PLAIN,
                (false, true) => return None,
            };
            if turn > budget.turns || trial.cost > budget.cost {
                return None;
            }
            let Some(next) = trial.jumps.remove(label) else {
                return Some(turn + 1);
            };
            values = trial.decided.then_some(next)?;
        }
        None
    }
}

/// Follows a loop's turns with only its constants.
struct Trial<'a> {
    function: &'a Function,
    known: ConstantPropagation,
    /// What all jumps so far pass to each label.
    jumps: FxHashMap<Label, Vec<Option<Constant>>>,
    /// The instructions that would not fold.
    cost: usize,
    /// Whether constants decided a branch in this turn.
    decided: bool,
    indexes_slot: bool,
}

impl Trial<'_> {
    fn values(&self, operands: &[Operand]) -> Vec<Option<Constant>> {
        operands
            .iter()
            .map(|&operand| self.known.get(self.function, operand))
            .collect()
    }

    fn is_in_small_slot(&self, known: Option<Constant>) -> bool {
        matches!(known, Some(Constant::Address(Operand::Slot(slot), _)) if self.function.slots[slot].size <= MAX_PROMOTED_BYTES)
    }

    /// Says whether control can reach the end.
    fn region(&mut self, region: &[Inst]) -> bool {
        region.iter().all(|inst| self.inst(inst))
    }

    fn inst(&mut self, inst: &Inst) -> bool {
        match &inst.op {
            Op::If {
                condition,
                then,
                otherwise,
            } => match self.known.truth(self.function, *condition) {
                Some(truth) => {
                    self.decided = true;
                    self.region(if truth { then } else { otherwise })
                }
                None => {
                    self.cost += 1;
                    self.region(then) | self.region(otherwise)
                }
            },
            Op::Block { label, body } => {
                let falls = self.region(body);
                let Some(values) = self.jumps.remove(label) else {
                    return falls;
                };
                inst.results
                    .iter()
                    .zip(values)
                    .for_each(|(&result, value)| self.known.set(result, value));
                true
            }
            Op::Loop {
                label,
                params,
                body,
                ..
            } => {
                params.iter().for_each(|&param| self.known.set(param, None));
                self.region(body);
                self.jumps.remove(label);
                false
            }
            Op::Break { label, args } | Op::Continue { label, args } => {
                let values = self.values(args);
                let merged = self.jumps.entry(*label).or_insert_with(|| values.clone());
                merged
                    .iter_mut()
                    .zip(values)
                    .for_each(|(old, new)| *old = old.filter(|_| *old == new));
                false
            }
            op => {
                let folds = self.known.step(self.function, inst);
                self.cost += usize::from(!folds);
                if let Op::Offset {
                    base,
                    index: index @ Operand::Value(_),
                    ..
                } = *op
                {
                    let known = |operand| self.known.get(self.function, operand);
                    self.indexes_slot |=
                        known(index).is_some() && (self.is_in_small_slot(known(base)));
                }
                !op.is_terminator()
            }
        }
    }
}
