//! Control flow: real branches where the lanes agree, and masks where they do not.

use super::Gang;
use super::hopes::Retreat;
use crate::ir::*;
use crate::target::cpu::launch::HEADER;
use crate::target::cpu::vector::plan::{Hopeful, has_effect, is_fatal};
use crate::target::llvm::{Join, Odds, Ty, Val, Variable};
use crate::target::lower::{ImplicitParam, Panic, operands};

/// A construct that encloses the cursor.
pub struct Scope<'a, 'c> {
    label: Option<Label>,
    values: &'a [Value],
    /// Where a plain jump goes, with its mask and values. If lanes wait here, this is instead where
    /// control goes, with nothing, once no lane is running.
    join: Join<'c>,
    waiting: Option<Waiting<'c>>,
    /// Whether a lane has jumped past it.
    is_left: bool,
}

/// Lanes that wait at the end of a scope, and what they brought.
#[derive(Clone)]
struct Waiting<'c> {
    mask: Variable<'c>,
    values: Vec<Vec<Variable<'c>>>,
}

impl<'a, 'c> Gang<'a, 'c> {
    /// Says whether control runs off the end.
    pub(super) fn region(&mut self, region: &'a [Inst]) -> bool {
        let mut updates = Vec::new();
        let runs_off = region.iter().all(|inst| {
            if self.is_blind_update(inst) {
                self.set_hopeful(false);
                updates.push(inst);
                return true;
            }
            if !inst.op.is_pure() {
                self.update_together(&std::mem::take(&mut updates));
            }
            match &inst.op {
                Op::Block { label, body } => return self.block(*label, &inst.results, body),
                Op::If {
                    condition,
                    then,
                    otherwise,
                } => return self.branch(*condition, then, otherwise),
                Op::Loop {
                    label,
                    params,
                    init,
                    body,
                } => {
                    // A gang is not expected to agree on leaving a loop, unless the plan says so.
                    let stays_hopeful = self.is_hopeful() && !has_effect(inst);
                    self.set_hopeful(stays_hopeful && !self.plan.shapes.has_divergent_exit(*label));
                    self.repeat(*label, params, init, body);
                    self.set_hopeful(stays_hopeful);
                }
                Op::Break { label, args } | Op::Continue { label, args } => self.jump(*label, args),
                Op::Return(_) => {
                    self.scopes
                        .iter_mut()
                        .for_each(|scope| scope.is_left = true);
                    self.idle();
                }
                Op::Panic { .. } if self.is_hopeful() => self.retreat(),
                Op::Panic { message, .. } => self.panic(*message, &operands(&inst.op)),
                Op::Unreachable => self.b.unreachable(),
                _ => self.operation(inst),
            }
            !inst.op.is_terminator()
        });
        self.update_together(&updates);
        runs_off
    }

    fn no_lanes(&self) -> Val<'c> {
        self.mask.get_type().const_zero()
    }

    /// Where control goes when no lane is running: to the nearest lanes that wait.
    fn idle_target(&mut self) -> &mut Join<'c> {
        let scope = self
            .scopes
            .iter_mut()
            .rev()
            .find(|scope| scope.waiting.is_some());
        scope.map_or(&mut self.returned, |scope| &mut scope.join)
    }

    fn idle(&mut self) {
        let b = self.b;
        self.idle_target().jump(b, &[]);
    }

    /// Goes on with the lanes in `mask`, if there are any.
    fn narrow(&mut self, mask: Val<'c>) {
        let b = self.b;
        self.idle_target()
            .jump_if(b, b.is_zero(mask), Odds::Unknown, &[]);
        self.mask = mask;
    }

    fn arguments(&self, values: &[Value], args: &[Operand]) -> Vec<Val<'c>> {
        let carried = values
            .iter()
            .zip(args)
            .flat_map(|(&value, &arg)| self.parts(value, arg));
        std::iter::once(self.mask).chain(carried).collect()
    }

    fn jump(&mut self, label: Label, args: &[Operand]) {
        let depth = self
            .scopes
            .iter()
            .rposition(|scope| scope.label == Some(label));
        let depth = depth.expect("a jump is inside its label");
        self.scopes[depth + 1..]
            .iter_mut()
            .for_each(|scope| scope.is_left = true);
        self.arrive(depth, args);
    }

    fn arrive(&mut self, depth: usize, args: &[Operand]) {
        // A retreat could not call back the lanes that wait outside its loop.
        if !self.is_known_full()
            && self
                .retreat
                .as_ref()
                .is_some_and(|retreat| depth < retreat.depth)
        {
            self.set_hopeful(false);
        }
        let (b, scope) = (self.b, &self.scopes[depth]);
        let Some(waiting) = &scope.waiting else {
            let carried = self.arguments(scope.values, args);
            return self.scopes[depth].join.jump(b, &carried);
        };
        waiting.mask.set(b, b.or(waiting.mask.get(b), self.mask));
        for ((&value, variables), &arg) in scope.values.iter().zip(&waiting.values).zip(args) {
            if matches!(arg, Operand::Undef(_)) {
                continue;
            }
            for (new, variable) in self.parts(value, arg).into_iter().zip(variables) {
                let merged = match self.plan.is_blended(value) {
                    false => new,
                    true if self.is_known_full() => new,
                    true if new.is_vector_value() => {
                        b.select(self.spread(self.mask), new, variable.get(b))
                    }
                    true => b.or(
                        b.and(self.mask, new),
                        b.and(b.not(self.mask), variable.get(b)),
                    ),
                };
                variable.set(b, merged);
            }
        }
        self.idle();
    }

    /// Runs a region whose lanes gather at its end. Says whether any may have gone elsewhere.
    fn gather(
        &mut self,
        label: Option<Label>,
        values: &'a [Value],
        body: &'a [Inst],
    ) -> (Option<Vec<Val<'c>>>, bool) {
        let b = self.b;
        let zeroed = |ty: Ty<'c>| Variable::new(b, ty.const_zero());
        let variables = |&value| self.part_types(value).into_iter().map(zeroed).collect();
        let waiting = Waiting {
            mask: Variable::new(b, self.no_lanes()),
            values: values.iter().map(variables).collect(),
        };
        let scope = Scope {
            label,
            values,
            join: Join::new(b),
            waiting: Some(waiting.clone()),
            is_left: false,
        };
        let scope = self.within(scope, body);
        let variables = std::iter::once(&waiting.mask).chain(waiting.values.iter().flatten());
        let gathered = scope
            .join
            .land(b)
            .map(|_| variables.map(|variable| variable.get(b)).collect());
        (gathered, scope.is_left)
    }

    fn within(&mut self, scope: Scope<'a, 'c>, body: &'a [Inst]) -> Scope<'a, 'c> {
        let can_run_off = scope.values.is_empty();
        self.scopes.push(scope);
        match self.region(body) {
            true if can_run_off => self.arrive(self.scopes.len() - 1, &[]),
            true => self.b.unreachable(),
            false => {}
        }
        self.scopes.pop().expect("it was just pushed")
    }

    fn block(&mut self, label: Label, results: &'a [Value], body: &'a [Inst]) -> bool {
        if let Some(block) = self.block
            && let Some(phase) = block.phase(label)
        {
            return self.phase(block, phase, body);
        }
        let (b, entered) = (self.b, self.mask);
        let is_masked = self.plan.shapes.is_divergent_join(label);
        let (gathered, is_left) = if is_masked {
            self.gather(Some(label), results, body)
        } else {
            let scope = Scope {
                label: Some(label),
                values: results,
                join: Join::new(b),
                waiting: None,
                is_left: false,
            };
            (self.within(scope, body).join.land(b), true)
        };
        let Some(gathered) = gathered else {
            return false;
        };
        match (is_masked, is_left) {
            (true, true) => self.narrow(gathered[0]),
            (true, false) => self.mask = entered,
            (false, _) => self.mask = gathered[0],
        }
        self.bind(results, &gathered[1..]);
        self.rely_on_all(results);
        true
    }

    fn repeat(&mut self, label: Label, params: &'a [Value], init: &[Operand], body: &'a [Inst]) {
        let (b, entered, shapes) = (self.b, self.mask, &self.plan.shapes);
        let mut start = self.arguments(params, init);
        if matches!(&self.plan.hopeful, Hopeful::Rounds(loops) if loops.contains(&label)) {
            start = self.repeat_hopefully(label, params, &start, body);
        }
        let (mut again, current) = Join::start_loop(b, &start);
        let thins = shapes.has_divergent_exit(label) || shapes.is_divergent_join(label);
        self.mask = if thins { current[0] } else { entered };
        self.bind(params, &current[1..]);
        self.rely_on_all(params);
        if !shapes.is_divergent_join(label) {
            self.within(
                Scope {
                    label: Some(label),
                    values: params,
                    join: again,
                    waiting: None,
                    is_left: false,
                },
                body,
            );
        } else if let (Some(next), _) = self.gather(Some(label), params, body) {
            self.narrow(next[0]);
            again.jump(b, &next);
        }
    }

    /// Runs rounds while the gang is full and agrees. Gives what the first other round starts from.
    fn repeat_hopefully(
        &mut self,
        label: Label,
        params: &'a [Value],
        start: &[Val<'c>],
        body: &'a [Inst],
    ) -> Vec<Val<'c>> {
        let b = self.b;
        let (again, state) = Join::start_loop(b, start);
        self.mask = state[0];
        self.bind(params, &state[1..]);
        self.retreat = Some(Retreat {
            careful: Join::new(b),
            state,
            depth: self.scopes.len(),
            is_open: true,
        });
        self.retreat_unless(self.is_full());
        self.mask = b.not(self.no_lanes());
        self.rely_on_all(params);
        let scope = Scope {
            label: Some(label),
            values: params,
            join: again,
            waiting: None,
            is_left: false,
        };
        self.within(scope, body);
        let retreat = self.retreat.take().expect("it was just set");
        retreat.careful.land(b).expect("the mask is tested")
    }

    fn branch(&mut self, condition: Operand, then: &'a [Inst], otherwise: &'a [Inst]) -> bool {
        let fatal = (is_fatal(then), is_fatal(otherwise));
        let test = match self.uniform(condition) {
            None if fatal == (false, false) => self.agreed(condition),
            test => test,
        };
        match (test, fatal.0, fatal.1) {
            (Some(test), true, false) => {
                self.uniform_branch(test, Odds::Unlikely, [then, otherwise])
            }
            (Some(test), false, true) => self.uniform_branch(test, Odds::Likely, [then, otherwise]),
            (Some(test), ..) => self.uniform_branch(test, Odds::Unknown, [then, otherwise]),
            (None, true, _) => {
                self.check(condition, true, then);
                self.region(otherwise)
            }
            (None, _, true) => {
                self.check(condition, false, otherwise);
                self.region(then)
            }
            (None, ..) => self.masked_branch(condition, then, otherwise),
        }
    }

    fn uniform_branch(&mut self, test: Val<'c>, odds: Odds, arms: [&'a [Inst]; 2]) -> bool {
        let (b, entered) = (self.b, self.mask);
        let (blocks, mut after) = ([b.block(), b.block()], Join::new(b));
        b.branch(test, odds, blocks[0], blocks[1]);
        for (block, arm) in blocks.into_iter().zip(arms) {
            b.enter(block);
            self.mask = entered;
            if self.region(arm) {
                after.jump(b, &[self.mask]);
            }
        }
        after.land(b).map(|mask| self.mask = mask[0]).is_some()
    }

    fn lanes_where(&self, bits: Val<'c>, truth: bool) -> Val<'c> {
        self.b
            .and(self.mask, if truth { bits } else { self.b.not(bits) })
    }

    /// Runs a region that ends the gang, if `condition` is `fails` in any lane.
    fn check(&mut self, condition: Operand, fails: bool, fatal: &'a [Inst]) {
        let (b, entered) = (self.b, self.mask);
        let is_safe = self.surely(condition, !fails);
        let has_shortcut = b.known(is_safe) != Some(0);
        if has_shortcut && self.is_hopeful() {
            return self.retreat_unless(is_safe);
        }
        let mut passed = Join::new(b);
        if has_shortcut {
            passed.jump_if(b, is_safe, Odds::Likely, &[]);
        }
        self.mask = self.lanes_where(self.bits(condition), fails);
        passed.jump_if(b, b.is_zero(self.mask), Odds::Likely, &[]);
        if self.gather(None, &[], fatal).0.is_some() {
            b.unreachable();
        }
        passed.land(b);
        self.mask = entered;
    }

    fn masked_branch(
        &mut self,
        condition: Operand,
        then: &'a [Inst],
        otherwise: &'a [Inst],
    ) -> bool {
        let (b, entered, bits) = (self.b, self.mask, self.bits(condition));
        let (yes, no) = (self.lanes_where(bits, true), self.lanes_where(bits, false));
        // A guard that no lane takes should cost one test and no more.
        if then.is_empty() != otherwise.is_empty() {
            let (arm, taken, rest) = if then.is_empty() {
                (otherwise, no, yes)
            } else {
                (then, yes, no)
            };
            let mut after = Join::new(b);
            after.jump_if(b, b.is_zero(taken), Odds::Unknown, &[entered]);
            self.mask = taken;
            if let (Some(arrived), is_left) = self.gather(None, &[], arm) {
                self.mask = entered;
                if is_left {
                    self.narrow(b.or(rest, arrived[0]));
                }
                after.jump(b, &[self.mask]);
            }
            return after.land(b).map(|mask| self.mask = mask[0]).is_some();
        }
        let (mut arrived, mut is_left) = (self.no_lanes(), false);
        for (arm, taken) in [(then, yes), (otherwise, no)] {
            let mut after = Join::new(b);
            after.jump_if(b, b.is_zero(taken), Odds::Unknown, &[arrived]);
            self.mask = taken;
            let (gathered, left) = self.gather(None, &[], arm);
            if let Some(gathered) = gathered {
                after.jump(b, &[b.or(arrived, gathered[0])]);
            }
            arrived = after.land(b).expect("the arm can be skipped")[0];
            is_left |= left;
        }
        self.mask = entered;
        if is_left {
            self.narrow(arrived);
        }
        true
    }

    /// Reports the first running lane.
    fn panic(&mut self, message: MessageId, args: &[Operand]) {
        let (b, lane) = (self.b, self.first_lane(self.mask));
        let values = args.iter().map(|&arg| self.lane(arg, lane)).collect();
        let index = self.implicit_arg(ImplicitParam::Query(Query::Index), lane);
        (self.thread).report(
            b,
            Panic { message, values },
            self.implicit.get(HEADER),
            index,
        );
        self.panicked.get_mut().jump(b, &[]);
    }
}
