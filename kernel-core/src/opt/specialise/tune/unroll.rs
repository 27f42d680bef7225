//! Runtime unrolling with a remainder loop, combined with inductive range check elimination.
//!
//! A new loop goes before the original. Each of its iterations tests once that the next `factor`
//! iterations would pass all the exit tests, and then runs that many copies of the body without
//! them. A bounds check on an induction variable is an exit test too, so it goes even if the guard
//! could not remove it. The original loop runs the iterations that are left, and any panic happens
//! there. `batch_checks` combines the other checks. Loads from read-only buffers move to the top of
//! the new body, so that their latencies overlap.
//!
//! ```text
//! loop (i = 0) {                      limit = min(n, len) - 1, saturating
//!     if !(i < n) { break }           loop (i = 0) {
//!     if !(i < len) { panic }   =>        if !(i < limit) { run the original loop from i }
//!     use(load x[i])                      a = load x[i]; b = load x[i + 1]
//!     continue (i + 1)                    use(a); use(b)
//! }                                       continue (i + 2)
//!                                     }
//! ```
//!
//! A short loop with a constant trip count is only marked, for LLVM to unroll fully.

use rustc_hash::FxHashSet;

use super::batch_checks;
use crate::analysis::{
    ExitTest, LoopInfo, Memory, Provenance, Stride, constant_offset, contains, is_speculatable,
    jumps_to, may_leave,
};
use crate::ir::BinaryOp::{Add, And, Max, Min, Mul, Sub};
use crate::ir::Sign::{Signed, Unsigned};
use crate::ir::*;
use crate::opt::edit::{self, Builder, Copier};

/// Each entry is the greatest [`cost`] of a body, and the unroll factor for it.
const FACTORS: [(usize, u32); 3] = [(8, 8), (56, 4), (100, 2)];
/// The greatest factor if the stride is not constant, since each copy then needs its own address.
const MAX_STRIDED_FACTOR: u32 = 4;
/// The factor if the body has atomics, which take far longer than the tests that unrolling saves.
const ATOMIC_FACTOR: u32 = 2;
/// Up to this, a factor times a constant stride fits 31 bits. The back end handles greater requests.
const MAX_REQUESTED_FACTOR: u32 = 128;
/// The greatest trip count, and total cost, of a loop that is unrolled fully.
const MAX_FULL_TRIP_COUNT: i128 = 64;
const MAX_FULL_COST: i128 = 1500;
/// The instructions that control a loop: a comparison, a branch and an increment.
const LOOP_OVERHEAD: usize = 3;
/// The most bytes that are loaded early. More would take registers that other warps need.
const MAX_BYTES_AHEAD: u64 = 32;
/// The most instructions that one function gains.
const MAX_GROWTH: usize = 6000;

/// What makes a function's accesses valid.
#[derive(Clone, Copy)]
pub enum Safety {
    /// Each has a check of its own, or the compiler proved that it needs none.
    Checked,
    /// `unsafe` code may rely on anything, such as an earlier iteration's assertion.
    Unknown,
}

/// Returns whether any loop was unrolled.
pub fn run(function: &mut Function, provenance: &Provenance, safety: Safety) -> bool {
    let mut body = std::mem::take(&mut function.body);
    let values = function.values.iter().map(|(value, _)| value.into());
    let read_only = values
        .filter(|&value| provenance.memory(value).is_within(Memory::ReadOnlyBuffer))
        .collect();
    let mut unroller = Unroller {
        function,
        read_only,
        safety,
        growth: 0,
    };
    edit::each_loop(&mut body, &mut |before, inst| {
        _ = unroller.unroll(inst, before)
    });
    unroller.function.body = body;
    unroller.growth > 0
}

struct Unroller<'a> {
    function: &'a mut Function,
    /// The pointers into buffers that no thread writes.
    read_only: FxHashSet<Operand>,
    safety: Safety,
    growth: usize,
}

/// An exit test, with how far its variable moves toward the bound in each iteration.
type Test = (ExitTest, Operand);

/// Accepts the exit tests for which [`limit`] can be computed without wrapping.
fn with_distance(exit: ExitTest) -> Option<Test> {
    let Stride { op, amount } = exit.variable.stride;
    let approaches = (op == Add) == exit.is_upper;
    let is_plain_upper = exit.is_upper && exit.sign == Unsigned && !exit.is_inclusive;
    match amount {
        Operand::Const(ty @ (Type::I32 | Type::I64), bits) => {
            let distance = ty.sign_extend(bits) * if approaches { 1 } else { -1 };
            let is_modest = (1..1 << 24).contains(&distance);
            is_modest.then(|| (exit, Operand::constant(ty, distance as u128)))
        }
        Operand::Value(_) if approaches && is_plain_upper => Some((exit, amount)),
        _ => None,
    }
}

/// Roughly how many iterations a test allows, if that is a constant.
fn trip_count((exit, distance): &Test) -> Option<i128> {
    match (exit.variable.start, exit.bound, *distance) {
        (Operand::Const(ty, start), Operand::Const(_, bound), Operand::Const(_, distance)) => {
            let span = ty.sign_extend(ty.truncate(bound.wrapping_sub(start)));
            Some(span.abs() / distance as i128)
        }
        _ => None,
    }
}

/// The instructions that one copy of the body costs once it is unrolled.
fn cost(body: &[Inst]) -> usize {
    let mut count = 0;
    walk(body, &mut |inst| {
        let is_free = inst.op.is_terminator()
            || constant_offset(&inst.op).is_some()
            || matches!(inst.op, Op::Cast(Cast::Bits, _) | Op::Block { .. });
        count += usize::from(!is_free);
    });
    count.saturating_sub(LOOP_OVERHEAD)
}

impl Unroller<'_> {
    /// Appends the unrolled loop to the code `before` the loop `inst`, which becomes the remainder.
    fn unroll(&mut self, inst: &mut Inst, before: &mut Region) -> Option<()> {
        let Op::Loop {
            label,
            params,
            init,
            body,
        } = &mut inst.op
        else {
            return None;
        };
        let exits = LoopInfo::new(*label, params, init, body).exit_tests();
        let tests: Vec<_> = exits.into_iter().filter_map(with_distance).collect();
        let (factor, site) = (self.choose_factor(*label, body, &tests)?, inst.site);

        let (main, remainder) = (self.function.new_label(), self.function.new_label());
        let main_params = edit::fresh_values(self.function, params);
        let mut values = edit::operands(&main_params);
        let mut main_body = Region::new();
        let mut out = Builder::new(self.function, before, site);
        let limits = limits(&mut out, &tests, factor);
        out.out = &mut main_body;
        let mut all_pass = Operand::bool(true);
        for (exit, limit) in limits {
            let passes = match exit.is_upper {
                true => out.less(exit.sign, values[exit.variable.position], limit),
                false => out.less(exit.sign, limit, values[exit.variable.position]),
            };
            all_pass = out.binary(And, all_pass, passes);
        }
        let leave = edit::break_to(remainder, values.clone(), site);
        let stop = edit::branch(all_pass, false, vec![leave.clone()], Region::new(), site);
        main_body.push(stop);

        let mut untested = body.clone();
        for (exit, _) in tests.iter().rev() {
            untested.remove(exit.at);
        }
        let mut copies = vec![Region::new(); factor as usize];
        for copy in &mut copies {
            values = self.copy_iteration(*label, params, &untested, &values, copy, site);
        }
        let mut out = Builder::new(self.function, &mut main_body, site);
        let rest = match self.safety {
            Safety::Checked => batch_checks::run(&mut out, copies, &self.read_only, &leave),
            Safety::Unknown => copies.concat(),
        };
        main_body.extend(self.loads_first(rest));
        let back_edge = Op::Continue {
            label: main,
            args: values,
        };
        main_body.push(edit::statement(back_edge, site));

        let results = edit::fresh_values(self.function, params);
        let main_loop = Op::Loop {
            label: main,
            params: main_params,
            init: std::mem::replace(init, edit::operands(&results)),
            body: main_body,
        };
        let main_loop = vec![edit::statement(main_loop, site)];
        before.push(edit::block(remainder, main_loop, results, site));
        let hints = [main, *label].map(|label| (label, LoopRequest::NoUnroll));
        self.function.loop_requests.extend(hints);
        Some(())
    }

    /// The factor that `unroll!` asks for, or else the cost model's, if the body may be copied.
    fn choose_factor(&mut self, label: Label, body: &[Inst], tests: &[Test]) -> Option<u32> {
        let (first, cost) = (tests.first()?, cost(body));
        if contains(body, &|op| matches!(op, Op::Loop { .. })) {
            return None;
        }
        let factor = match self.function.loop_request(label) {
            Some(LoopRequest::UnrollBy(factor @ 2..=MAX_REQUESTED_FACTOR)) => factor,
            Some(_) => return None,
            None => self.best_factor(label, body, first, cost)?,
        };
        let function = &self.function;
        let forbids_copies =
            |op: &Op| op.is_convergent() && !function.is_lockstep || matches!(op, Op::Call { .. });
        let is_word = |test: &Test| matches!(function.type_of(test.1), Type::I32 | Type::I64);
        let growth = self.growth + (cost + LOOP_OVERHEAD) * factor as usize;
        if contains(body, &forbids_copies) || growth > MAX_GROWTH || !tests.iter().all(is_word) {
            return None;
        }
        self.growth = growth;
        Some(factor)
    }

    /// The cost model. It returns the unroll factor, or else may mark the loop for full unrolling.
    fn best_factor(
        &mut self,
        label: Label,
        body: &[Inst],
        first: &Test,
        cost: usize,
    ) -> Option<u32> {
        if let Some(trips @ ..=MAX_FULL_TRIP_COUNT) = trip_count(first) {
            if trips * cost as i128 <= MAX_FULL_COST {
                self.function
                    .loop_requests
                    .push((label, LoopRequest::FullUnroll));
            }
            return None;
        }
        let is_atomic = |op: &Op| matches!(op, Op::Atomic { .. } | Op::CompareExchange { .. });
        let &(_, factor) = FACTORS.iter().find(|&&(most, _)| cost <= most)?;
        Some(match first {
            _ if contains(body, &is_atomic) => ATOMIC_FACTOR,
            (_, Operand::Const(..)) => factor,
            _ => factor.min(MAX_STRIDED_FACTOR),
        })
    }

    /// Appends a copy of `body` in which `params` have `values`, and returns their next values.
    fn copy_iteration(
        &mut self,
        label: Label,
        params: &[Value],
        body: &[Inst],
        values: &[Operand],
        out: &mut Region,
        site: SiteId,
    ) -> Vec<Operand> {
        let mut copier = Copier::replacing(params, values);
        let mut copy = copier.copy(self.function, body);
        let mut originals = params.to_vec();
        walk(body, &mut |inst| originals.extend(&inst.results));
        for original in originals {
            if self.read_only.contains(&original.into()) {
                self.read_only.insert(copier.operand(original.into()));
            }
        }
        // If the only back edge is at the end, the copy needs no block, and its loads are free to
        // move.
        if let [straight @ .., last] = &copy[..]
            && let Op::Continue { label: to, args } = &last.op
            && *to == label
            && !contains(straight, &|op| jumps_to(op, label))
        {
            out.extend_from_slice(straight);
            return args.clone();
        }
        let end = edit::end_iteration(self.function, label, &mut copy);
        let results = edit::fresh_values(self.function, params);
        out.push(edit::block(end, copy, results.clone(), site));
        edit::operands(&results)
    }

    /// Moves loads from read-only buffers to the top of `code`, with their address arithmetic.
    /// Nothing moves above an instruction that may leave, which may be what makes the load safe.
    fn loads_first(&self, code: Region) -> Region {
        let (mut early, mut late) = (Region::new(), Region::new());
        let (mut late_values, mut may_have_left, mut bytes) = (FxHashSet::default(), false, 0);
        for inst in code {
            let mut moves = match inst.op {
                _ if may_have_left => false,
                Op::Load { address, .. } => self.read_only.contains(&address),
                Op::Binary(..) => is_speculatable(&inst.op),
                Op::Offset { .. } | Op::Cast(Cast::Extend(_) | Cast::Truncate, _) => true,
                _ => false,
            };
            inst.op
                .for_each_operand(|operand| moves &= !late_values.contains(operand));
            if moves && matches!(inst.op, Op::Load { .. }) {
                bytes += self.function.values[inst.results[0]].size();
            }
            if moves && bytes <= MAX_BYTES_AHEAD {
                early.push(inst);
            } else {
                may_have_left |= may_leave(&inst);
                late_values.extend(edit::operands(&inst.results));
                late.push(inst);
            }
        }
        early.extend(late);
        early
    }
}

/// The [`limit`] of each test. Tests of one variable in the same sense share the nearest limit.
fn limits<'t>(out: &mut Builder, tests: &'t [Test], factor: u32) -> Vec<(&'t ExitTest, Operand)> {
    let sense = |exit: &ExitTest| (exit.variable.position, exit.sign, exit.is_upper);
    let mut limits: Vec<(&ExitTest, Operand)> = Vec::new();
    for test @ (exit, _) in tests {
        let limit = limit(out, test, factor);
        let nearer = if exit.is_upper { Min } else { Max }(exit.sign);
        match limits.iter_mut().find(|old| sense(old.0) == sense(exit)) {
            Some((_, nearest)) => *nearest = out.binary(nearer, *nearest, limit),
            None => limits.push((exit, limit)),
        }
    }
    limits
}

/// The value that the variable must not have reached if `factor` more iterations are to pass the
/// test. For `i < n` it is `n - (factor - 1) * distance`, which saturates instead of wrapping.
fn limit(out: &mut Builder, &(ref exit, distance): &Test, factor: u32) -> Operand {
    let ty = out.function.type_of(distance);
    let constant = |value: u128| Operand::constant(ty, value);
    let (least, most) = match exit.sign {
        Unsigned => (0, ty.truncate(u128::MAX)),
        Signed => (1 << (ty.bits() - 1), ty.truncate(u128::MAX) >> 1),
    };
    let span = out.binary(Mul, distance, constant(u128::from(factor) - 1));
    let mut span = out.binary(Sub, span, constant(exit.is_inclusive.into()));
    if matches!(distance, Operand::Value(_)) {
        // If the product may have wrapped, a limit of zero leaves everything to the remainder loop.
        let fits = out.less(Unsigned, distance, constant(most / u128::from(factor)));
        span = out.value(ty, Op::Select(fits, span, constant(most)));
    }
    let (back, forward, clamp, edge) = match exit.is_upper {
        true => (Sub, Add, Max(exit.sign), least),
        false => (Add, Sub, Min(exit.sign), most),
    };
    let nearest_bound = out.binary(forward, constant(edge), span);
    let bound = out.binary(clamp, exit.bound, nearest_bound);
    out.binary(back, bound, span)
}
