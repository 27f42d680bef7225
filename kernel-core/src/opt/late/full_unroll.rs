//! Full unrolling of loops with a small constant trip count. Its main purpose is to make indices
//! constant, so that SROA can turn the arrays that they index into values.
//!
//! The trip count is not solved for. The loop is simulated instead, by propagating constants
//! through one iteration after another until no back edge is reachable. That works for any iterator
//! whose state folds, and also counts the instructions that would remain.
//!
//! ```text
//! loop 'next(%i = 0) {
//!   %end = eq %i, 2
//!   if %end { return }                  store $array, %x
//!   %at = offset $array, %i, 4    =>    %at = offset $array, 4, 1
//!   store %at, %x                       store %at, %x
//!   %j = add %i, 1                      return
//!   continue 'next(%j)
//! }
//! ```

use rustc_hash::FxHashMap;

use crate::analysis::{Constant, ConstantPropagation, constant_offset, contains, size};
use crate::ir::*;
use crate::opt::canonicalise::sroa::MAX_PROMOTED_BYTES;
use crate::opt::edit::{self, Copier};

/// The most iterations of a loop, and the most instructions that they may leave after folding.
#[derive(Clone, Copy)]
struct Budget {
    iterations: usize,
    cost: usize,
}

const PLAIN: Budget = Budget {
    iterations: 16,
    cost: 160,
};
/// For a loop with a check, which range analysis can decide more exactly in each copy.
const BEFORE_RANGE_ANALYSIS: Budget = Budget {
    cost: 1000,
    ..PLAIN
};
/// For a loop that indexes a stack slot, which SROA can then promote.
const INDEXES_STACK: Budget = Budget {
    iterations: 64,
    cost: 4000,
};
/// The same in a function that uses `unroll!`, whose larger arrays are filled by loops that the program cannot mark.
const INDEXES_STACK_BESIDE_MARKED: Budget = Budget {
    iterations: 512,
    ..INDEXES_STACK
};
/// The most instructions that are copied for one loop, and in one pass over a function.
const MAX_COPIED: usize = 12_000;
const MAX_COPIED_IN_ALL: usize = 60_000;

/// Returns whether anything changed.
pub fn run(function: &mut Function) -> bool {
    unroll_all(function, PLAIN)
}

/// Like [`run`], but also unrolls larger loops that have checks.
pub fn run_for_checks(function: &mut Function) -> bool {
    unroll_all(function, BEFORE_RANGE_ANALYSIS)
}

fn unroll_all(function: &mut Function, check_budget: Budget) -> bool {
    edit::with_body(function, |function, body| {
        let mut requests = function.loop_requests.iter();
        let stack_budget = match requests.any(|&(_, request)| request == LoopRequest::MustUnroll) {
            true => INDEXES_STACK_BESIDE_MARKED,
            false => INDEXES_STACK,
        };
        let mut unroller = Unroller {
            function,
            stack_budget,
            check_budget,
            offsets: FxHashMap::default(),
            copied: 0,
        };
        unroller.region(body);
        unroller.copied > 0
    })
}

/// Straight code for the first `count` iterations of a loop, and the values with which the next would start.
pub fn first_iterations(
    function: &mut Function,
    own_loop: &Inst,
    count: usize,
) -> (Region, Vec<Operand>) {
    let Op::Loop {
        label,
        params,
        init,
        body,
    } = &own_loop.op
    else {
        unreachable!("only a loop has iterations");
    };
    let (mut code, mut values) = (Region::new(), init.clone());
    for _ in 0..count {
        let mut iteration = Copier::replacing(params, &values).copy(function, body);
        let end = edit::end_iteration(function, *label, &mut iteration);
        let results = edit::fresh_values(function, params);
        values = edit::operands(&results);
        code.push(edit::block(end, iteration, results, own_loop.site));
    }
    (code, values)
}

struct Unroller<'a> {
    function: &'a mut Function,
    stack_budget: Budget,
    check_budget: Budget,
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
        // An outer loop is judged in the next run, once its unrolled inner ones are canonical.
        if !copied_in_last && let Some(unrolled) = region.last().and_then(|last| self.unroll(last))
        {
            region.pop();
            region.extend(unrolled);
        }
    }

    /// The code that replaces an instruction, if it is a loop that is worth unrolling.
    fn unroll(&mut self, inst: &Inst) -> Option<Region> {
        let Op::Loop {
            label,
            params,
            init,
            body,
        } = &inst.op
        else {
            return None;
        };
        if let Some(LoopRequest::UnrollBy(_)) = self.function.loop_request(*label) {
            return None;
        }
        let iterations = self.trip_count(*label, params, init, body)?;
        let copied = iterations * size(body);
        if copied > MAX_COPIED || self.copied + copied > MAX_COPIED_IN_ALL {
            return None;
        }
        self.copied += copied;
        let (mut unrolled, _) = first_iterations(self.function, inst, iterations);
        unrolled.push(edit::statement(Op::Unreachable, inst.site));
        Some(unrolled)
    }

    /// The most times that the loop's body can start, if that is known and affordable.
    fn trip_count(
        &self,
        label: Label,
        params: &[Value],
        init: &[Operand],
        body: &[Inst],
    ) -> Option<usize> {
        if contains(body, &|op| matches!(op, Op::Simd(SimdOp::Lanewise(_), _))) {
            return None;
        }
        let mut simulation = Simulation {
            function: self.function,
            constants: ConstantPropagation::default(),
            jumps: FxHashMap::default(),
            cost: 0,
            decided: false,
            indexes_stack: false,
        };
        let mut assume_offset = |operand: &Operand| {
            if let Operand::Value(value) = operand
                && let Some(&address) = self.offsets.get(value)
            {
                simulation.constants.set(*value, Some(address));
            }
        };
        init.iter().for_each(&mut assume_offset);
        walk(body, &mut |inst| {
            inst.op.for_each_operand(&mut assume_offset)
        });
        let has_inner_loop = contains(body, &|op| matches!(op, Op::Loop { .. }));
        let has_check = contains(body, &|op| matches!(op, Op::Panic { .. }));
        let mut values = simulation.values(init);
        for iteration in 0..=self.stack_budget.iterations {
            simulation.indexes_stack |= values
                .iter()
                .any(|&value| simulation.is_in_small_slot(value));
            params
                .iter()
                .zip(values)
                .for_each(|(&param, value)| simulation.constants.set(param, value));
            simulation.decided = false;
            simulation.region(body);
            let budget = match (simulation.indexes_stack, has_inner_loop) {
                (true, _) => self.stack_budget,
                (false, false) if has_check => self.check_budget,
                (false, false) => PLAIN,
                (false, true) => return None,
            };
            if iteration > budget.iterations || simulation.cost > budget.cost {
                return None;
            }
            let Some(next) = simulation.jumps.remove(&label) else {
                return Some(iteration + 1);
            };
            values = simulation.decided.then_some(next)?;
        }
        None
    }
}

/// Runs a loop's iterations on constants alone, taking both arms of a branch that they do not
/// decide.
struct Simulation<'a> {
    function: &'a Function,
    constants: ConstantPropagation,
    /// What all jumps so far pass to each label.
    jumps: FxHashMap<Label, Vec<Option<Constant>>>,
    /// The instructions that would not fold.
    cost: usize,
    /// Whether constants decided a branch in this iteration.
    decided: bool,
    indexes_stack: bool,
}

impl Simulation<'_> {
    fn values(&self, operands: &[Operand]) -> Vec<Option<Constant>> {
        operands
            .iter()
            .map(|&operand| self.constants.get(self.function, operand))
            .collect()
    }

    fn is_in_small_slot(&self, address: Option<Constant>) -> bool {
        matches!(address, Some(Constant::Address(Operand::StackSlot(slot), _)) if self.function.slots[slot].size <= MAX_PROMOTED_BYTES)
    }

    /// Returns whether control can reach the end.
    fn region(&mut self, region: &[Inst]) -> bool {
        region.iter().all(|inst| self.inst(inst))
    }

    fn inst(&mut self, inst: &Inst) -> bool {
        match &inst.op {
            Op::If {
                condition,
                then,
                otherwise,
            } => match self.constants.truth(self.function, *condition) {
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
                    .for_each(|(&result, value)| self.constants.set(result, value));
                true
            }
            Op::Loop {
                label,
                params,
                body,
                ..
            } => {
                params
                    .iter()
                    .for_each(|&param| self.constants.set(param, None));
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
                let folds = self.constants.step(self.function, inst);
                self.cost += usize::from(!folds);
                if let Op::Offset {
                    base,
                    index: index @ Operand::Value(_),
                    ..
                } = *op
                {
                    let constant = |operand| self.constants.get(self.function, operand);
                    self.indexes_stack |=
                        constant(index).is_some() && self.is_in_small_slot(constant(base));
                }
                !op.is_terminator()
            }
        }
    }
}
