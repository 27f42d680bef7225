//! Jump threading: lets a `break` that decides a later `if` skip the test. This is what removes the
//! tag of an `Option` that is built and then matched.
//!
//! ```text
//! %tag: i64 = block 'b {                     block 'b {
//!   if %empty { break 'b(0) }                  block 'none {
//!   break 'b(1)                                  if %empty { break 'none }
//! }                                    =>        break 'b
//! %is_none = eq %tag, 0                        }
//! if %is_none { return }                       return
//!                                            }
//! ```
//!
//! Constant propagation from each break's arguments decides the condition. The block's body is
//! wrapped in an inner block, and the conditional exit's arm moves to just after that, where the
//! breaks that would take the arm now arrive. Instructions between the block and the `if` are
//! copied.
//!
//! Any other `if` is first made into a block that starts with a conditional exit. `'b` then sinks
//! into that block, which brings the two next to each other.

use crate::analysis::{
    ConditionalExit, ConstantPropagation, as_conditional_exit, contains, exits, size,
};
use crate::ir::*;
use crate::opt::edit::{self, Copier};

/// The most instructions between the block and the `If`.
const MAX_BETWEEN: usize = 16;
/// The most instructions of an arm that is copied rather than moved.
const MAX_COPIED: usize = 16;
/// Sinking adds results to a block. Past this many, threading waits until DCE has removed some.
const MAX_RESULTS: usize = 96;

/// Returns whether anything changed.
pub fn run(function: &mut Function) -> bool {
    let body = std::mem::take(&mut function.body);
    let mut threader = Threader {
        function,
        changed: false,
    };
    threader.function.body = threader.scan(Region::new(), body);
    threader.changed
}

struct Plan {
    /// The index of the block among the instructions before the `If`.
    block: usize,
    /// The value of the condition that takes the arm to be threaded.
    truth: bool,
    /// For each break, in order, whether it goes to that arm's new place.
    redirected: Vec<bool>,
    arm: ArmPlacement,
}

#[derive(PartialEq)]
enum ArmPlacement {
    /// Every break decides the test, so the arm moves.
    Moved,
    /// It moves with its test, which the undecided breaks still need.
    MovedWithTest,
    /// It stays for the undecided breaks, and those that take it get a copy.
    Copied,
}

struct Threader<'a> {
    function: &'a mut Function,
    changed: bool,
}

impl Threader<'_> {
    /// Threads `rest`, and appends it to `done`.
    fn scan(&mut self, mut done: Region, rest: Region) -> Region {
        for mut inst in rest {
            match first_branch(&inst).and_then(|branch| self.plan(&done, branch)) {
                None => {
                    inst.op.for_each_region_mut(|inner| {
                        *inner = self.scan(Region::new(), std::mem::take(inner))
                    });
                    done.push(inst);
                }
                Some(plan) if as_conditional_exit(&inst.op).is_some() => {
                    self.thread(&mut done, plan, inst)
                }
                Some(plan) => {
                    let block = self.as_block(inst, plan.truth);
                    self.sink(&mut done, plan.block, block);
                }
            }
        }
        done
    }

    fn plan(&self, before: &[Inst], branch: &Op) -> Option<Plan> {
        let Op::If { condition, .. } = *branch else {
            return None;
        };
        let recent = before.iter().rev().take(MAX_BETWEEN + 1);
        let block = before
            .len()
            .checked_sub(1 + recent.take_while(|inst| is_copyable(inst)).count())?;
        let between = &before[block + 1..];
        let Inst {
            op: Op::Block { label, body },
            results,
            ..
        } = &before[block]
        else {
            return None;
        };
        if results.len() > MAX_RESULTS || !depends_on(condition, between, results) {
            return None;
        }
        let mut outcomes = Vec::new();
        walk(body, &mut |inst| match &inst.op {
            Op::Break {
                label: target,
                args,
            } if target == label => outcomes.push(self.outcome(results, args, between, condition)),
            _ => {}
        });
        let exit = as_conditional_exit(branch);
        let truth = exit.map_or(outcomes.contains(&Some(false)), |exit| exit.truth);
        let undecided = outcomes.contains(&None);
        let skips = outcomes.contains(&Some(!truth));
        let arm = if skips && !undecided {
            ArmPlacement::Moved
        } else if skips && between.iter().all(|inst| inst.op.is_pure()) {
            ArmPlacement::MovedWithTest
        } else if outcomes.contains(&Some(truth)) && exit.is_some_and(|exit| is_small(exit.arm)) {
            ArmPlacement::Copied
        } else {
            return None;
        };
        let redirect = |outcome: Option<bool>| {
            outcome.map_or(arm == ArmPlacement::MovedWithTest, |decided| {
                decided == truth
            })
        };
        Some(Plan {
            block,
            truth,
            redirected: outcomes.into_iter().map(redirect).collect(),
            arm,
        })
    }

    /// The condition's value after a break that passes `args`.
    fn outcome(
        &self,
        results: &[Value],
        args: &[Operand],
        between: &[Inst],
        condition: Operand,
    ) -> Option<bool> {
        let mut constants = ConstantPropagation::default();
        for (&result, &arg) in results.iter().zip(args) {
            constants.set(result, constants.get(self.function, arg));
        }
        for inst in between {
            constants.step(self.function, inst);
        }
        constants.truth(self.function, condition)
    }

    fn thread(&mut self, done: &mut Region, plan: Plan, branch: Inst) {
        self.changed = true;
        let (head, between) = done.split_at_mut(plan.block + 1);
        let Inst {
            op: Op::Block { label, body },
            results,
            site,
        } = &mut head[plan.block]
        else {
            unreachable!("the plan names a block");
        };
        let inner = self.function.new_label();
        let mut redirected = plan.redirected.iter();
        walk_mut(body, &mut |inst| {
            if let Op::Break { label: target, .. } = &mut inst.op
                && target == label
                && redirected.next() == Some(&true)
            {
                *target = inner;
            }
        });
        let inner_results = edit::fresh_values(self.function, results);
        let passed = edit::operands(&inner_results);
        let mut copier = Copier::replacing(results, &passed);
        *body = vec![edit::block(
            inner,
            std::mem::take(body),
            inner_results,
            *site,
        )];
        body.extend(copier.copy(self.function, between));
        if plan.arm == ArmPlacement::MovedWithTest {
            body.extend(copier.copy(self.function, std::slice::from_ref(&branch)));
            body.push(edit::break_to(*label, passed, *site));
        } else if let Some(ConditionalExit { arm, .. }) = as_conditional_exit(&branch.op) {
            body.extend(copier.copy(self.function, arm));
        }
        if plan.arm == ArmPlacement::Copied {
            done.push(branch);
        }
    }

    /// Turns an `If` into a block that starts with a conditional exit through its arm `truth`.
    fn as_block(&mut self, inst: Inst, truth: bool) -> Inst {
        let Inst {
            op:
                Op::If {
                    condition,
                    then,
                    otherwise,
                },
            site,
            ..
        } = inst
        else {
            return inst;
        };
        let (mut arm, rest) = if truth {
            (then, otherwise)
        } else {
            (otherwise, then)
        };
        let label = self.function.new_label();
        if !exits(&arm) {
            arm.push(edit::break_to(label, Vec::new(), site));
        }
        let mut body = vec![edit::branch(condition, truth, arm, Region::new(), site)];
        body.extend(rest);
        edit::block(label, body, Vec::new(), site)
    }

    /// Moves `done[from..]`, a block and what follows it, into the start of the block `target`,
    /// which passes the moved block's results on.
    fn sink(&mut self, done: &mut Region, from: usize, target: Inst) {
        let Inst {
            op: Op::Block { label, mut body },
            mut results,
            site,
        } = target
        else {
            unreachable!("only a block starts with a branch");
        };
        let between = done.split_off(from + 1);
        let mut moved = done.split_off(from);
        let inner_results = edit::fresh_values(self.function, &moved[0].results);
        let passed = edit::operands(&inner_results);
        let outer_results = std::mem::replace(&mut moved[0].results, inner_results);
        let mut copier = Copier::replacing(&outer_results, &passed);
        moved.extend(copier.copy(self.function, &between));
        copier.redirect(&mut body);
        if results.is_empty() && !exits(&body) {
            body.push(edit::break_to(label, Vec::new(), site));
        }
        walk_mut(&mut body, &mut |inst| match &mut inst.op {
            Op::Break {
                label: target,
                args,
            } if *target == label => args.extend(&passed),
            _ => {}
        });
        results.extend(outer_results);
        self.changed = true;
        let body = self.scan(moved, body);
        done.push(edit::block(label, body, results, site));
        done.extend(between.into_iter().filter(|inst| inst.op.is_pure()));
    }
}

/// The `If` that an instruction is, or starts with.
fn first_branch(inst: &Inst) -> Option<&Op> {
    match &inst.op {
        Op::If { .. } => Some(&inst.op),
        Op::Block { body, .. } => first_branch(body.first()?),
        _ => None,
    }
}

/// Whether the instruction may stand between the block and the `If`: its results, if it has any,
/// can be computed again.
fn is_copyable(inst: &Inst) -> bool {
    let ends_thread =
        |exit: ConditionalExit| matches!(exit.arm[0].op, Op::Panic { .. } | Op::Unreachable);
    inst.op.is_pure()
        || matches!(inst.op, Op::Store { .. })
        || as_conditional_exit(&inst.op).is_some_and(ends_thread)
}

fn is_small(arm: &Region) -> bool {
    let cannot_copy =
        |op: &Op| op.is_convergent() || matches!(op, Op::Call { .. } | Op::Loop { .. });
    arm.len() <= MAX_COPIED && size(arm) <= MAX_COPIED && !contains(arm, &cannot_copy)
}

fn depends_on(condition: Operand, between: &[Inst], results: &[Value]) -> bool {
    let mut needed = vec![condition];
    for inst in between.iter().rev() {
        if inst
            .results
            .iter()
            .any(|&result| needed.contains(&result.into()))
        {
            inst.op.for_each_operand(|&operand| needed.push(operand));
        }
    }
    results
        .iter()
        .any(|&result| needed.contains(&result.into()))
}
