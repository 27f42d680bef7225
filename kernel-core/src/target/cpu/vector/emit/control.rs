//! Control flow, by partial linearisation (Moll and Hack): a uniform branch stays a branch, and
//! only divergent control flow is turned into masks.
//!
//! Both arms of a divergent `If` run in turn, each under its own mask, and an arm is skipped if its
//! mask is empty:
//!
//! ```text
//! if %c { A } else { B }        yes = mask & c;  no = mask & !c
//! C                       =>    if yes != 0 { A under yes }
//!                               if no != 0 { B under no }
//!                               C under mask
//! ```
//!
//! A jump that only some lanes take cannot be a branch, since other lanes still have code to run.
//! Instead the lanes are *parked* at the label: their bits are added to a mask there, and their
//! arguments are blended into variables. Control then passes to the innermost construct that has
//! parked lanes, and these resume. A loop with a divergent exit therefore repeats until its last
//! lane has left:
//!
//! ```text
//! block 'done { loop {              parked = 0
//!   if %c { break 'done(%v) }  =>   loop { leaving = mask & c
//!   B                                      parked |= leaving;  result = select(leaving, v, result)
//! } }                                      mask &= !leaving;   if mask == 0 { break }
//!                                          B under mask }
//!                                   mask = parked
//! ```
//!
//! A check is cheaper than a divergent branch. If any lane fails it the whole gang ends, so the
//! code after it keeps its mask.

use super::Emitter;
use crate::ir::*;
use crate::target::cpu::launch::{HEADER, untransposed};
use crate::target::cpu::vector::plan::{Speculation, always_panics, has_effect};
use crate::target::llvm::{Join, Likelihood, Ty, Val, Variable};
use crate::target::lower::{ImplicitParam, Panic, operands};

/// A jump with this many blends first tests whether it needs any, which it does not if no lane is parked.
const MANY_BLENDS: usize = 4;

/// A block, a loop, or an arm of a divergent branch, that encloses the insertion point.
pub struct Construct<'a, 'c> {
    label: Option<Label>,
    /// What a jump to it defines.
    values: &'a [Value],
    /// Where a uniform jump goes, with its mask and arguments. If lanes can be parked here, this is
    /// instead where control goes, without arguments, when no lane is active.
    join: Join<'c>,
    parked: Option<Parked<'c>>,
    /// Whether a lane may have left for somewhere outside it, so that fewer lanes may reach its end
    /// than entered it.
    loses_lanes: bool,
    /// Whether a jump to it has been emitted.
    has_jumps: bool,
}

impl<'a, 'c> Construct<'a, 'c> {
    fn new(label: Option<Label>, values: &'a [Value], join: Join<'c>) -> Construct<'a, 'c> {
        Construct {
            label,
            values,
            join,
            parked: None,
            loses_lanes: false,
            has_jumps: false,
        }
    }
}

/// The lanes that are parked at the end of a construct, and the parts of the values that they
/// brought.
#[derive(Clone)]
struct Parked<'c> {
    mask: Variable<'c>,
    values: Vec<Vec<Variable<'c>>>,
}

impl<'a, 'c> Emitter<'a, 'c> {
    /// Emits a region, and returns whether control can run off its end. It never runs off a `Loop`,
    /// which is a terminator.
    pub(super) fn region(&mut self, region: &'a [Inst]) -> bool {
        let mut atomics = Vec::new();
        let runs_off = region.iter().all(|inst| {
            if self.is_batchable_atomic(inst) {
                self.set_can_bail_out(false);
                atomics.push(inst);
                return true;
            }
            if !inst.op.is_pure() {
                self.batch_atomics(&std::mem::take(&mut atomics));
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
                    // The lanes of a loop with a divergent exit are expected to disagree, so the
                    // code does not bail out inside one, unless that loop has a speculative copy of
                    // its own.
                    let can_bail_out_after = self.can_bail_out() && !has_effect(inst);
                    self.set_can_bail_out(
                        can_bail_out_after && !self.plan.shapes.has_divergent_exit(*label),
                    );
                    let outer = self.innermost_loop.replace(self.constructs.len());
                    self.emit_loop(*label, params, init, body);
                    self.innermost_loop = outer;
                    self.set_can_bail_out(can_bail_out_after);
                }
                Op::Break { label, args } | Op::Continue { label, args } => self.jump(*label, args),
                Op::Return(_) => {
                    self.leave_from(0);
                    self.resume_parked();
                }
                // `interchange` also writes `Unreachable` where a speculative copy must give up.
                Op::Panic { .. } | Op::Unreachable if self.can_bail_out() => self.bail_out(),
                Op::Panic { message, .. } => self.panic(*message, &operands(&inst.op)),
                Op::Unreachable => self.b.unreachable(),
                _ => self.operation(inst),
            }
            !inst.op.is_terminator()
        });
        self.batch_atomics(&atomics);
        runs_off
    }

    fn no_lanes(&self) -> Val<'c> {
        self.mask.get_type().const_zero()
    }

    /// Where control goes when no lane is active: to the innermost construct that can have parked
    /// lanes, or else out of the gang.
    fn resume_target(&mut self) -> &mut Join<'c> {
        let construct = (self.constructs.iter_mut()).rfind(|construct| construct.parked.is_some());
        construct.map_or(&mut self.returned, |construct| &mut construct.join)
    }

    fn resume_parked(&mut self) {
        let b = self.b;
        self.resume_target().jump(b, &[]);
    }

    /// Continues with the lanes in `mask`, or resumes parked lanes if it is empty.
    fn continue_with(&mut self, mask: Val<'c>) {
        let b = self.b;
        self.resume_target()
            .jump_if(b, b.is_zero(mask), Likelihood::Unknown, &[]);
        self.mask = mask;
    }

    /// The mask, and then the parts of each argument.
    fn arguments(&self, values: &[Value], args: &[Operand]) -> Vec<Val<'c>> {
        let carried = (values.iter().zip(args)).flat_map(|(&value, &arg)| self.parts(value, arg));
        std::iter::once(self.mask).chain(carried).collect()
    }

    fn jump(&mut self, label: Label, args: &[Operand]) {
        let depth = (self.constructs.iter()).rposition(|construct| construct.label == Some(label));
        let depth = depth.expect("a jump is inside its label");
        self.leave_from(depth + 1);
        self.arrive(depth, args);
    }

    /// Notes that lanes leave every construct from `depth` inwards.
    fn leave_from(&mut self, depth: usize) {
        (self.constructs[depth..].iter_mut()).for_each(|construct| construct.loses_lanes = true);
    }

    /// Sends the active lanes to the end of the construct at `depth`, by a branch or by parking
    /// them.
    fn arrive(&mut self, depth: usize, args: &[Operand]) {
        // Bailing out could not recall lanes that are parked outside the speculative copy.
        let leaves_copy = (self.fallback.as_ref()).is_some_and(|fallback| depth < fallback.depth);
        if leaves_copy && !self.is_known_full() {
            self.set_can_bail_out(false);
        }
        // The first jump has no earlier lanes' values to keep, unless a loop repeats it.
        let leaves_loop = self.innermost_loop > Some(depth);
        let is_first =
            !std::mem::replace(&mut self.constructs[depth].has_jumps, true) && !leaves_loop;
        let (b, construct) = (self.b, &self.constructs[depth]);
        let Some(parked) = &construct.parked else {
            let carried = self.arguments(construct.values, args);
            return self.constructs[depth].join.jump(b, &carried);
        };
        let (values, earlier) = (construct.values, parked.mask.get(b));
        parked.mask.set(b, b.or(earlier, self.mask));
        let mut blended = Vec::new();
        for ((&value, variables), &arg) in values.iter().zip(&parked.values).zip(args) {
            if matches!(arg, Operand::Undef(_)) {
                continue;
            }
            for (new, &variable) in self.parts(value, arg).into_iter().zip(variables) {
                match self.plan.is_blended(value) && !is_first && !self.is_known_full() {
                    true => blended.push((variable, new)),
                    false => variable.set(b, new),
                }
            }
        }
        let overwrite = || {
            blended
                .iter()
                .for_each(|&(variable, new)| variable.set(b, new))
        };
        let blend = || {
            for &(variable, new) in &blended {
                variable.set(b, self.blend(new, variable.get(b)));
            }
        };
        // Lanes leave a loop seldom enough that the test would save less than its copies cost.
        match blended.len() < MANY_BLENDS || leaves_loop {
            true => blend(),
            false => b.either(b.is_zero(earlier), Likelihood::Unknown, overwrite, blend),
        }
        self.resume_parked();
    }

    /// Takes the active lanes from `new`, and the others from `old`.
    fn blend(&self, new: Val<'c>, old: Val<'c>) -> Val<'c> {
        let b = self.b;
        match new.is_vector_value() {
            true => b.select(self.mask_to_vector(self.mask), new, old),
            // A varying `Bool` is held as a mask.
            false => b.or(b.and(self.mask, new), b.and(b.not(self.mask), old)),
        }
    }

    /// Emits a region at whose end lanes are parked until all have arrived. The first result is
    /// `None` if control never gets there. Otherwise it is the mask of those lanes, which may be
    /// empty, followed by the parts of `values`. The second is [`Construct::loses_lanes`].
    fn reconverge(
        &mut self,
        label: Option<Label>,
        values: &'a [Value],
        body: &'a [Inst],
    ) -> (Option<Vec<Val<'c>>>, bool) {
        let b = self.b;
        let zeroed = |ty: Ty<'c>| Variable::new(b, ty.const_zero());
        let variables = |&value| self.part_types(value).into_iter().map(zeroed).collect();
        let parked = Parked {
            mask: Variable::new(b, self.no_lanes()),
            values: values.iter().map(variables).collect(),
        };
        let mut construct = Construct::new(label, values, Join::new(b));
        construct.parked = Some(parked.clone());
        let construct = self.within(construct, body);
        let variables = std::iter::once(&parked.mask).chain(parked.values.iter().flatten());
        let reconverged = construct
            .join
            .land(b)
            .map(|_| variables.map(|variable| variable.get(b)).collect());
        (reconverged, construct.loses_lanes)
    }

    /// Emits the body of a construct, and returns the construct as that has left it.
    fn within(&mut self, construct: Construct<'a, 'c>, body: &'a [Inst]) -> Construct<'a, 'c> {
        let can_run_off = construct.values.is_empty();
        self.constructs.push(construct);
        match self.region(body) {
            true if can_run_off => self.arrive(self.constructs.len() - 1, &[]),
            true => self.b.unreachable(),
            false => {}
        }
        self.constructs.pop().expect("it was just pushed")
    }

    /// Emits a `Block`, and returns whether control can continue after it.
    fn block(&mut self, label: Label, results: &'a [Value], body: &'a [Inst]) -> bool {
        if let Some(block) = self.outer_code_of
            && let Some(region) = block.barrier_region(label)
        {
            return self.barrier_region(block, region, body);
        }
        if let Some(sub_gangs) = self.plan.sub_gangs.get(&label) {
            self.in_sub_gangs(sub_gangs);
            return true;
        }
        let (b, entered) = (self.b, self.mask);
        let is_divergent = self.plan.shapes.is_divergent_join(label);
        let (reconverged, loses_lanes) = if is_divergent {
            self.reconverge(Some(label), results, body)
        } else {
            let construct = Construct::new(Some(label), results, Join::new(b));
            // Lanes may have returned on the way, so each jump brings its own mask.
            (self.within(construct, body).join.land(b), true)
        };
        let Some(reconverged) = reconverged else {
            return false;
        };
        match (is_divergent, loses_lanes) {
            (true, true) => self.continue_with(reconverged[0]),
            (true, false) => self.mask = entered,
            (false, _) => self.mask = reconverged[0],
        }
        self.bind(results, &reconverged[1..]);
        self.assume_all_affine(results);
        true
    }

    fn emit_loop(&mut self, label: Label, params: &'a [Value], init: &[Operand], body: &'a [Inst]) {
        let (b, entered, shapes) = (self.b, self.mask, &self.plan.shapes);
        let mut start = self.arguments(params, init);
        if let Some(strip) = self.plan.strips.iter().find(|strip| strip.label == label) {
            let stopped = self.speculative_loop(label, params, &start, body);
            self.mask = entered;
            self.bind(params, &stopped[1..]);
            return self.jump(strip.end, &crate::opt::edit::operands(params));
        }
        if matches!(&self.plan.speculation, Speculation::Loops(loops) if loops.contains(&label)) {
            start = self.speculative_loop(label, params, &start, body);
        }
        let (mut again, current) = Join::start_loop(b, &start);
        let may_lose_lanes = shapes.has_divergent_exit(label) || shapes.is_divergent_join(label);
        self.mask = if may_lose_lanes { current[0] } else { entered };
        self.bind(params, &current[1..]);
        self.assume_all_affine(params);
        if !shapes.is_divergent_join(label) {
            self.within(Construct::new(Some(label), params, again), body);
        } else if let (Some(next), _) = self.reconverge(Some(label), params, body) {
            self.continue_with(next[0]);
            again.jump(b, &next);
        }
    }

    /// Emits a speculative copy of a loop. Returns the state of the iteration that bails out, from
    /// which the fallback loop continues.
    fn speculative_loop(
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
        let fallback = self.speculate(Join::new(b), state, |gang| {
            gang.bail_out_unless(gang.is_full());
            gang.mask = b.not(gang.no_lanes());
            gang.assume_all_affine(params);
            gang.within(Construct::new(Some(label), params, again), body);
        });
        fallback.land(b).expect("the mask is tested")
    }

    /// Emits an `If`, and returns whether control can continue after it.
    fn branch(&mut self, condition: Operand, then: &'a [Inst], otherwise: &'a [Inst]) -> bool {
        let panics = (always_panics(then), always_panics(otherwise));
        let test = match self.uniform(condition) {
            None if panics == (false, false) => self.assume_uniform(condition),
            test => test,
        };
        match (test, panics.0, panics.1) {
            (Some(test), true, false) => {
                self.uniform_branch(test, Likelihood::Unlikely, [then, otherwise])
            }
            (Some(test), false, true) => {
                self.uniform_branch(test, Likelihood::Likely, [then, otherwise])
            }
            (Some(test), ..) => self.uniform_branch(test, Likelihood::Unknown, [then, otherwise]),
            (None, true, _) => {
                self.check(condition, true, then);
                self.region(otherwise)
            }
            (None, _, true) => {
                self.check(condition, false, otherwise);
                self.region(then)
            }
            (None, ..) => self.divergent_branch(condition, then, otherwise),
        }
    }

    fn uniform_branch(
        &mut self,
        test: Val<'c>,
        likelihood: Likelihood,
        arms: [&'a [Inst]; 2],
    ) -> bool {
        let (b, entered) = (self.b, self.mask);
        let (blocks, mut after) = ([b.block(), b.block()], Join::new(b));
        b.branch(test, likelihood, blocks[0], blocks[1]);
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

    /// Emits a check, which runs the region `panics` if `condition` equals `failing_value` in any
    /// active lane. A scalar test comes first if there is one, so that the lanes are seldom compared
    /// one by one.
    fn check(&mut self, condition: Operand, failing_value: bool, panics: &'a [Inst]) {
        let (b, entered) = (self.b, self.mask);
        let is_safe = self.all_lanes_are(condition, !failing_value);
        let has_scalar_test = b.known(is_safe) != Some(0);
        if has_scalar_test && self.can_bail_out() {
            return self.bail_out_unless(is_safe);
        }
        let mut passed = Join::new(b);
        if has_scalar_test {
            passed.jump_if(b, is_safe, Likelihood::Likely, &[]);
        }
        self.mask = self.lanes_where(self.mask_of(condition), failing_value);
        passed.jump_if(b, b.is_zero(self.mask), Likelihood::Likely, &[]);
        // Every lane here panics, so no path may resume the lanes that are parked further out. A
        // construct of its own gives such paths, which are never taken, another place to go.
        if self.reconverge(None, &[], panics).0.is_some() {
            b.unreachable();
        }
        passed.land(b);
        self.mask = entered;
    }

    fn divergent_branch(
        &mut self,
        condition: Operand,
        then: &'a [Inst],
        otherwise: &'a [Inst],
    ) -> bool {
        let (b, entered, bits) = (self.b, self.mask, self.mask_of(condition));
        let (yes, no) = (self.lanes_where(bits, true), self.lanes_where(bits, false));
        // A conditional exit that no lane takes should cost only one test.
        if then.is_empty() != otherwise.is_empty() {
            let (arm, taken, rest) = if then.is_empty() {
                (otherwise, no, yes)
            } else {
                (then, yes, no)
            };
            let mut after = Join::new(b);
            after.jump_if(b, b.is_zero(taken), Likelihood::Unknown, &[entered]);
            self.mask = taken;
            if let (Some(arrived), loses_lanes) = self.reconverge(None, &[], arm) {
                self.mask = entered;
                if loses_lanes {
                    self.continue_with(b.or(rest, arrived[0]));
                }
                after.jump(b, &[self.mask]);
            }
            return after.land(b).map(|mask| self.mask = mask[0]).is_some();
        }
        let (mut arrived, mut loses_lanes) = (self.no_lanes(), false);
        for (arm, taken) in [(then, yes), (otherwise, no)] {
            let mut after = Join::new(b);
            after.jump_if(b, b.is_zero(taken), Likelihood::Unknown, &[arrived]);
            self.mask = taken;
            let (reconverged, arm_loses_lanes) = self.reconverge(None, &[], arm);
            if let Some(reconverged) = reconverged {
                after.jump(b, &[b.or(arrived, reconverged[0])]);
            }
            arrived = after.land(b).expect("the arm can be skipped")[0];
            loses_lanes |= arm_loses_lanes;
        }
        self.mask = entered;
        if loses_lanes {
            self.continue_with(arrived);
        }
        true
    }

    /// Reports a panic of the first active lane, and ends the gang.
    fn panic(&mut self, message: MessageId, args: &[Operand]) {
        let (b, lane) = (self.b, self.first_lane(self.mask));
        let values = args.iter().map(|&arg| self.lane(arg, lane)).collect();
        let mut index = self.implicit_arg(ImplicitParam::Query(Query::Index), lane);
        let header = self.implicit.get(HEADER);
        if self.plan.is_transposed {
            index = untransposed(b, index, header);
        }
        (self.thread).report(b, Panic { message, values }, header, index);
        self.panicked.get_mut().jump(b, &[]);
    }
}
