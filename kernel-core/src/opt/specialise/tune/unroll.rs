//! Puts before a counted loop a copy that runs several turns on one test, with their loads first.
//!
//! The copy stops where any of its tests of the counter could fail, so it needs none of them, not
//! even a bounds check that the guard could not remove. The original runs the turns that are left.

use rustc_hash::FxHashSet;

use crate::analysis::{
    ExitTest, LoopInfo, Memory, Provenance, Stride, constant_offset, contains, is_speculatable,
    may_leave,
};
use crate::ir::Sign::{Signed, Unsigned};
use crate::ir::*;
use crate::opt::edit::{self, Builder, Copier};

/// The turns at a time for a body of up to so many instructions.
const FACTORS: [(usize, u32); 3] = [(8, 8), (56, 4), (100, 2)];
/// A loop of a known length is left for LLVM to unroll whole, up to these turns and instructions.
const MAX_WHOLE_TURNS: i128 = 64;
const MAX_WHOLE_SIZE: i128 = 1500;
/// The most turns at a time if the step is not constant, as each then needs its own address.
const MAX_STRIDED_FACTOR: u32 = 4;
/// Atomics take longer than the tests that more turns would save.
const ATOMIC_FACTOR: u32 = 2;
/// The most bytes that are loaded ahead. More would take registers that other warps need.
const MAX_BYTES_AHEAD: u64 = 32;
/// The most instructions that one function gains.
const MAX_GROWTH: usize = 6000;

/// Says whether anything changed.
pub fn run(function: &mut Function, provenance: &Provenance) -> bool {
    let mut body = std::mem::take(&mut function.body);
    let values = function.values.iter().map(|(value, _)| value.into());
    let unchanging = values
        .filter(|&value| provenance.memory(value).is_within(Memory::ReadOnlyBuffer))
        .collect();
    let mut unroller = Unroller {
        function,
        unchanging,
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
    /// Addresses in memory that nobody writes.
    unchanging: FxHashSet<Operand>,
    growth: usize,
}

/// An exit test whose variable moves toward its bound.
struct Test {
    exit: ExitTest,
    /// How far the variable moves in an iteration.
    step: Operand,
}

fn test(exit: ExitTest) -> Option<Test> {
    let Stride { op, amount } = exit.variable.stride;
    let approaches = (op == BinaryOp::Add) == exit.is_upper;
    let step = match amount {
        Operand::Const(ty @ (Type::I32 | Type::I64), bits) => {
            let distance = ty.sign_extend(bits) * if approaches { 1 } else { -1 };
            (1..1 << 24)
                .contains(&distance)
                .then(|| Operand::constant(ty, distance as u128))?
        }
        Operand::Value(_)
            if approaches && exit.is_upper && exit.sign == Unsigned && !exit.is_inclusive =>
        {
            amount
        }
        _ => return None,
    };
    Some(Test { exit, step })
}

/// The instructions that a turn still costs once it is unrolled.
fn cost(body: &[Inst]) -> usize {
    let mut count = 0;
    walk(body, &mut |inst| {
        let is_free = inst.op.is_terminator()
            || constant_offset(&inst.op).is_some()
            || matches!(inst.op, Op::Cast(Cast::Bits, _) | Op::Block { .. });
        count += usize::from(!is_free);
    });
    // The counter's test, branch and step.
    count.saturating_sub(3)
}

impl Unroller<'_> {
    fn unroll(&mut self, inst: &mut Inst, out: &mut Region) -> Option<()> {
        let (
            site,
            Op::Loop {
                label,
                params,
                init,
                body,
            },
        ) = (inst.site, &mut inst.op)
        else {
            return None;
        };
        let exits = LoopInfo::new(*label, params, init, body).exit_tests();
        let tests: Vec<_> = exits.into_iter().filter_map(test).collect();
        let (first, cost) = (tests.first()?, cost(body));
        if let (Operand::Const(ty, start), Operand::Const(_, end), Operand::Const(_, step)) =
            (first.exit.variable.start, first.exit.bound, first.step)
            && let turns = ty
                .sign_extend(end.wrapping_sub(start) & ty.truncate(u128::MAX))
                .abs()
                / step as i128
            && turns <= MAX_WHOLE_TURNS
        {
            if turns * cost as i128 <= MAX_WHOLE_SIZE
                && !contains(body, &|op| matches!(op, Op::Loop { .. }))
            {
                self.function.unrolling.push((*label, Unrolling::Whole));
            }
            return None;
        }
        let stays_single = |op: &Op| {
            op.is_convergent() && !self.function.is_lockstep
                || matches!(op, Op::Loop { .. } | Op::Call { .. })
        };
        let &(_, factor) = FACTORS.iter().find(|&&(most, _)| cost <= most)?;
        let factor = match first.step {
            _ if contains(body, &|op| {
                matches!(op, Op::Atomic { .. } | Op::CompareExchange { .. })
            }) =>
            {
                ATOMIC_FACTOR
            }
            Operand::Const(..) => factor,
            _ => factor.min(MAX_STRIDED_FACTOR),
        };
        let growth = self.growth + (cost + 3) * factor as usize;
        let is_countable = tests.iter().all(|test| {
            matches!(
                self.function.type_of(test.exit.bound),
                Type::I32 | Type::I64
            )
        });
        if contains(body, &stays_single) || growth > MAX_GROWTH || !is_countable {
            return None;
        }
        self.growth = growth;

        let (main, rest) = (self.function.new_label(), self.function.new_label());
        let own_params = edit::fresh_values(self.function, params);
        let mut turns = Region::new();
        let condition = self.has_room(&tests, factor, &own_params, out, &mut turns, site);
        let leave = edit::break_to(rest, edit::operands(&own_params), site);
        turns.push(edit::branch(
            condition,
            false,
            vec![leave],
            Region::new(),
            site,
        ));
        let untested: Region = (body.iter().enumerate())
            .filter(|(at, _)| tests.iter().all(|test| test.exit.at != *at))
            .map(|(_, inst)| inst.clone())
            .collect();
        let (mut values, mut copies) = (edit::operands(&own_params), Region::new());
        for _ in 0..factor {
            values = self.copy_turn(*label, params, &untested, &values, &mut copies, site);
        }
        turns.extend(self.loads_first(copies));
        turns.push(edit::statement(
            Op::Continue {
                label: main,
                args: values,
            },
            site,
        ));

        let left = edit::fresh_values(self.function, params);
        let init = std::mem::replace(init, edit::operands(&left));
        let unrolled = edit::statement(
            Op::Loop {
                label: main,
                params: own_params,
                init,
                body: turns,
            },
            site,
        );
        out.push(edit::block(rest, vec![unrolled], left, site));
        self.function
            .unrolling
            .extend([main, *label].map(|label| (label, Unrolling::Never)));
        Some(())
    }

    /// Whether the next `factor` turns pass all the tests. What is invariant goes in `before`.
    fn has_room(
        &mut self,
        tests: &[Test],
        factor: u32,
        params: &[Value],
        before: &mut Region,
        inside: &mut Region,
        site: SiteId,
    ) -> Operand {
        let mut limits: Vec<(&Test, Operand)> = Vec::new();
        let mut builder = Builder {
            function: self.function,
            out: before,
            site,
        };
        for test in tests {
            let (limit, ty) = (
                limit(&mut builder, test, factor),
                builder.function.type_of(test.exit.bound),
            );
            match limits.iter_mut().find(|(other, _)| {
                (other.exit.variable.position, other.exit.sign)
                    == (test.exit.variable.position, test.exit.sign)
                    && other.exit.is_upper == test.exit.is_upper
            }) {
                Some((_, nearest)) => {
                    let nearer = if test.exit.is_upper {
                        BinaryOp::Min(test.exit.sign)
                    } else {
                        BinaryOp::Max(test.exit.sign)
                    };
                    *nearest = builder.value(ty, Op::Binary(nearer, *nearest, limit));
                }
                None => limits.push((test, limit)),
            }
        }
        builder.out = inside;
        limits
            .into_iter()
            .fold(Operand::bool(true), |all, (test, limit)| {
                let counter = params[test.exit.variable.position].into();
                let (low, high) = if test.exit.is_upper {
                    (counter, limit)
                } else {
                    (limit, counter)
                };
                let passes = builder.value(
                    Type::Bool,
                    Op::Compare(Comparison::Less(test.exit.sign), low, high),
                );
                builder.value(Type::Bool, Op::Binary(BinaryOp::And, all, passes))
            })
    }

    /// Appends a turn that starts with `values`, and gives those of the next.
    fn copy_turn(
        &mut self,
        label: Label,
        params: &[Value],
        body: &[Inst],
        values: &[Operand],
        out: &mut Region,
        site: SiteId,
    ) -> Vec<Operand> {
        let mut copier = Copier::replacing(params, values);
        let mut turn = copier.copy(self.function, body);
        let mut copied = Vec::new();
        walk(body, &mut |inst| copied.extend(&inst.results));
        let copied = copied
            .into_iter()
            .chain(params.iter().copied())
            .map(Operand::Value);
        let unchanging: Vec<_> = copied
            .filter(|old| self.unchanging.contains(old))
            .map(|old| copier.operand(old))
            .collect();
        self.unchanging.extend(unchanging);

        let restarts = |op: &Op| matches!(op, Op::Continue { label: own, .. } if *own == label);
        if let [earlier @ .., last] = &turn[..]
            && let Op::Continue { args, .. } = &last.op
            && restarts(&last.op)
            && !contains(earlier, &restarts)
        {
            out.extend_from_slice(earlier);
            return args.clone();
        }
        let (end, results) = (
            edit::end_iteration(self.function, label, &mut turn),
            edit::fresh_values(self.function, params),
        );
        out.push(edit::block(end, turn, results.clone(), site));
        edit::operands(&results)
    }

    /// Moves ahead the loads that no store can change, and their addresses, so that their waits overlap.
    fn loads_first(&self, code: Region) -> Region {
        let (mut early, mut late, mut later_values) =
            (Region::new(), Region::new(), FxHashSet::default());
        let (mut may_have_left, mut bytes) = (false, 0);
        for inst in code {
            let mut moves = match inst.op {
                Op::Load { address, .. } => !may_have_left && self.unchanging.contains(&address),
                Op::Offset { .. }
                | Op::Binary(..)
                | Op::Cast(Cast::Extend(_) | Cast::Truncate, _) => {
                    !may_have_left && is_speculatable(&inst.op)
                }
                _ => false,
            };
            inst.op
                .for_each_operand(|operand| moves &= !later_values.contains(operand));
            if moves && matches!(inst.op, Op::Load { .. }) {
                bytes += self.function.values[inst.results[0]].size();
            }
            if moves && bytes <= MAX_BYTES_AHEAD {
                early.push(inst);
            } else {
                may_have_left |= may_leave(&inst);
                later_values.extend(edit::operands(&inst.results));
                late.push(inst);
            }
        }
        early.extend(late);
        early
    }
}

/// What the counter must not have reached for `factor` more turns to pass a test. Nothing wraps.
fn limit(builder: &mut Builder, test: &Test, factor: u32) -> Operand {
    let ty = builder.function.type_of(test.exit.bound);
    let constant = |value: u128| Operand::constant(ty, value);
    let (least, most) = match test.exit.sign {
        Unsigned => (0, ty.truncate(u128::MAX)),
        Signed => (1 << (ty.bits() - 1), ty.truncate(u128::MAX) >> 1),
    };
    let mut binary = |op, a, b| builder.value(ty, Op::Binary(op, a, b));
    let span = binary(BinaryOp::Mul, test.step, constant(u128::from(factor) - 1));
    let mut span = binary(BinaryOp::Sub, span, constant(test.exit.is_inclusive.into()));
    if matches!(test.step, Operand::Value(_)) {
        let fits = Op::Compare(
            Comparison::Less(Unsigned),
            test.step,
            constant(most / u128::from(factor)),
        );
        let fits = builder.value(Type::Bool, fits);
        span = builder.value(ty, Op::Select(fits, span, constant(most)));
    }
    let mut binary = |op, a, b| builder.value(ty, Op::Binary(op, a, b));
    let (back, forward, clamp, edge) = match test.exit.is_upper {
        true => (
            BinaryOp::Sub,
            BinaryOp::Add,
            BinaryOp::Max(test.exit.sign),
            least,
        ),
        false => (
            BinaryOp::Add,
            BinaryOp::Sub,
            BinaryOp::Min(test.exit.sign),
            most,
        ),
    };
    let nearest_end = binary(forward, constant(edge), span);
    let end = binary(clamp, test.exit.bound, nearest_end);
    binary(back, end, span)
}
