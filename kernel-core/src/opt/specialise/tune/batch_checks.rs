//! Replaces the checks of an unrolled loop's body by a few combined tests at its top.
//!
//! A check on a loaded index must wait for its load, and the next iteration's load comes after the
//! check's branch. So the loads of an unrolled loop would run one after another. Here the checks,
//! and all that they depend on, move to the top. If a combined test fails, nothing has been written
//! yet, so the loop bails out to the original one, which repeats those iterations and panics at the
//! right place.
//!
//! ```text
//! a = load cols[i]                        a = load cols[i]
//! if !(a < len) { panic }                 b = load cols[i + 1]
//! use(load x[a])                  =>      if !(a < len & b < len) { bail out }
//! b = load cols[i + 1]                    use(load x[a])
//! if !(b < len) { panic }                 use(load x[b])
//! use(load x[b])
//! ```
//!
//! A load may be valid only because a check passed. So each instruction gets a *level*, the number of
//! combined tests that must come before it. A load follows the earlier checks of its own iteration.
//! In safe code, an earlier iteration's check can matter to it only through the loop's parameters. So
//! it also follows the checks that mention those, and the checks on any loaded value that it inherits.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{as_conditional_exit, is_speculatable, may_leave};
use crate::ir::*;
use crate::opt::edit::{self, Builder};

/// The most combined tests. Each is a round trip to memory, so more would gain little.
const MAX_LEVELS: usize = 3;

/// Appends the combined tests of `iterations` to `out`, and returns the rest of their code.
/// `read_only` has the pointers into memory that nothing writes. `bail_out` is the jump to the
/// original loop, and passes the loop's parameters.
pub fn run(
    out: &mut Builder,
    iterations: Vec<Region>,
    read_only: &FxHashSet<Operand>,
    bail_out: &Inst,
) -> Region {
    let mut levels = levels(&iterations, read_only, bail_out);
    let code = iterations.concat();
    // Only the checks and what they depend on move.
    let mut needed = FxHashSet::default();
    for (inst, level) in code.iter().zip(&mut levels).rev() {
        match as_check(inst) {
            _ if level.is_none() => {}
            Some((condition, _)) => _ = needed.insert(condition),
            None if needed.contains(&inst.results[0].into()) => {
                inst.op.for_each_operand(|&it| _ = needed.insert(it))
            }
            None => *level = None,
        }
    }
    for wanted in 0..MAX_LEVELS {
        let mut all_pass = None;
        for (inst, _) in code.iter().zip(&levels).filter(|it| *it.1 == Some(wanted)) {
            let Some((condition, fails_if)) = as_check(inst) else {
                out.out.push(inst.clone());
                continue;
            };
            let passes = out.binary(BinaryOp::Xor, condition, Operand::bool(fails_if));
            all_pass = Some(all_pass.map_or(passes, |all| out.binary(BinaryOp::And, all, passes)));
        }
        let (leave, site) = (vec![bail_out.clone()], out.site);
        (out.out).extend(all_pass.map(|all| edit::branch(all, false, leave, Region::new(), site)));
    }
    let rest = code.into_iter().zip(levels);
    Region::from_iter(rest.filter_map(|(inst, level)| level.is_none().then_some(inst)))
}

/// The condition of a check, and the value of it that panics.
fn as_check(inst: &Inst) -> Option<(Operand, bool)> {
    let exit = as_conditional_exit(&inst.op)?;
    let (last, before) = exit.arm.split_last()?;
    let only_panics =
        matches!(last.op, Op::Panic { .. }) && before.iter().all(|inst| inst.op.is_pure());
    only_panics.then_some((exit.condition, exit.truth))
}

/// What is known of a value that the loop computes.
#[derive(Clone, Copy)]
struct Origin {
    /// The least level at which it is available, or `None` if it cannot move to the top.
    level: Option<usize>,
    /// Whether it is computed from a loaded value.
    is_loaded: bool,
    /// Whether it is computed from the loop's parameters, other than as the address of a load.
    is_carried: bool,
}

impl Origin {
    const INVARIANT: Origin = Origin {
        level: Some(0),
        is_loaded: false,
        is_carried: false,
    };

    fn join(self, other: Origin) -> Origin {
        Origin {
            level: self.level.zip(other.level).map(|(a, b)| a.max(b)),
            is_loaded: self.is_loaded | other.is_loaded,
            is_carried: self.is_carried | other.is_carried,
        }
    }
}

/// The level of each instruction, or `None` if it cannot move to the top.
fn levels(
    iterations: &[Region],
    read_only: &FxHashSet<Operand>,
    bail_out: &Inst,
) -> Vec<Option<usize>> {
    let (mut levels, mut origins) = (Vec::new(), FxHashMap::default());
    (bail_out.op).for_each_operand(|&param| _ = origins.insert(param, Origin::INVARIANT));
    let (mut may_have_left, mut after_carried_checks, mut after_checks) = (false, 0, 0);
    for iteration in iterations {
        for origin in origins.values_mut() {
            origin.is_carried = true;
            if origin.is_loaded {
                origin.level = origin.level.map(|level| level.max(after_checks));
            }
        }
        after_checks = after_carried_checks;
        for inst in iteration {
            let is_check = as_check(inst).is_some();
            let mut origin = Origin::INVARIANT;
            origin.level = match inst.op {
                _ if may_have_left => None,
                Op::Load { address, .. } => read_only.contains(&address).then_some(after_checks),
                _ if is_check || is_speculatable(&inst.op) => Some(0),
                _ => inst.op.is_pure().then_some(after_checks),
            };
            inst.op.for_each_operand(|operand| {
                origin = origin.join(*origins.get(operand).unwrap_or(&Origin::INVARIANT))
            });
            if matches!(inst.op, Op::Load { .. }) {
                (origin.is_loaded, origin.is_carried) = (true, false);
            }
            origin.level = origin.level.filter(|&level| level < MAX_LEVELS);
            match origin.level {
                Some(level) if is_check => {
                    after_checks = after_checks.max(level + 1);
                    if origin.is_carried {
                        after_carried_checks = after_carried_checks.max(level + 1);
                    }
                }
                _ => may_have_left |= may_leave(inst),
            }
            origins.extend(inst.results.iter().map(|&result| (result.into(), origin)));
            levels.push(origin.level);
        }
    }
    levels
}
