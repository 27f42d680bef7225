//! Loop interchange, between a loop with a long step and the loop over the gangs.
//!
//! In a grid-stride loop, one gang reads a few bytes of each of many pages, and the next gang reads
//! the bytes that follow. Memory is far quicker to walk in order. So the loop is strip-mined, and a
//! whole *group* of gangs runs one strip before any of them runs the next. A group is many blocks, or
//! many consecutive threads. Each thread still runs its own iterations in order.
//!
//! ```text
//! for gang {                            for gang { i = index }
//!   i = index                           do {
//!   while i < n {                         for gang { repeat up to 2 times { B; i += step } }
//!     B; i += step             =>       } while some gang ran a whole strip
//!   }                                   for gang { while i < n { B; i += step } }
//! }
//! ```
//!
//! This file only adds the two loops, with a barrier between the strips. `fission` then makes the
//! loops over the gangs. A strip is a speculative copy of the loop, which ends where it would bail
//! out, and so before any lane leaves. The original loop remains, to run whatever is left.

use rustc_hash::FxHashSet;

use super::speculation::is_left_together;
use super::{Plan, has_effect};
use crate::analysis::{ConditionalExit, as_conditional_exit, contains, jumps_out, jumps_to};
use crate::ir::*;
use crate::opt::edit::{self, Builder, Copier, const_i32};

/// The iterations of a strip. A group prefetches its next strip, which must fit in the L1 cache.
pub const STRIP_LENGTH: u32 = 2;
/// The threads of a group.
pub const GROUP_THREADS: u32 = 1024;

/// A loop that has been strip-mined.
#[derive(Clone, Copy)]
pub struct Strip {
    /// The loop that runs one strip.
    pub label: Label,
    /// The block around that loop, whose results are the loop's parameters where it stopped.
    pub end: Label,
    /// Whether the gang ran a whole strip. Fission makes it true if it is for any gang of the group.
    pub is_whole: Value,
    /// The original loop.
    pub remainder: Label,
}

/// Returns the plan's function with those of `loops` strip-mined that can be, if there are any.
pub fn strip_mine(plan: &Plan, loops: &FxHashSet<Label>) -> Option<(Function, Vec<Strip>)> {
    let (mut function, mut strips) = (plan.function.clone(), Vec::new());
    edit::with_body(&mut function, |function, body| {
        let is_wanted =
            |label, body: &[Inst]| loops.contains(&label) && is_left_together(plan, label, body);
        rewrite(function, body, &is_wanted, &mut strips)
    });
    (!strips.is_empty()).then_some((function, strips))
}

fn rewrite(
    function: &mut Function,
    region: &mut Region,
    is_wanted: &dyn Fn(Label, &[Inst]) -> bool,
    strips: &mut Vec<Strip>,
) {
    for mut inst in std::mem::take(region) {
        let first = innermost_first(&mut inst);
        if let Op::Loop { label, body, .. } = &first.op
            && is_wanted(*label, body)
            && let Some(exits) = exits(*label, body)
        {
            strips.push(add_strips(
                &mut Builder::new(function, region, first.site),
                first,
                &exits,
            ));
        } else {
            (inst.op).for_each_region_mut(|inner| rewrite(function, inner, is_wanted, strips));
        }
        region.push(inst);
    }
}

/// Looks through the blocks that start with a loop. The strips go before those, so that the loop's
/// exit does not jump over a barrier.
fn innermost_first(inst: &mut Inst) -> &mut Inst {
    if !matches!(&inst.op, Op::Block { body, .. } if !body.is_empty()) {
        return inst;
    }
    let Op::Block { body, .. } = &mut inst.op else {
        unreachable!("it was just matched")
    };
    innermost_first(&mut body[0])
}

/// The positions of a loop's exits, if all come before any effect. A strip can then stop at each by
/// bailing out.
fn exits(label: Label, body: &[Inst]) -> Option<Vec<usize>> {
    let leaves = |code: &[Inst]| {
        let (params, init, body) = (Vec::new(), Vec::new(), code.to_vec());
        let within = edit::statement(
            Op::Loop {
                label,
                params,
                init,
                body,
            },
            code[0].site,
        );
        jumps_out(&[within]) || contains(code, &|op| matches!(op, Op::Return(_)))
    };
    let exits = Vec::from_iter((0..body.len()).filter(|&at| leaves(&body[at..=at])));
    let can_stop = |&at: &usize| {
        let is_only_exit = |exit: ConditionalExit| !contains(exit.arm, &|op| jumps_to(op, label));
        as_conditional_exit(&body[at].op).is_some_and(is_only_exit)
            && !body[..at].iter().any(has_effect)
    };
    exits.iter().all(can_stop).then_some(exits)
}

/// Writes the loop over the strips, and makes `original` start where that stops.
fn add_strips(code: &mut Builder, original: &mut Inst, exits: &[usize]) -> Strip {
    let mut strip = Copier::default().copy(code.function, std::slice::from_ref(original));
    let Op::Loop {
        label: remainder,
        init: first,
        ..
    } = &mut original.op
    else {
        unreachable!("only a loop has strips")
    };
    let [done, again, end] = [(); 3].map(|()| code.function.new_label());
    edit::count_iterations(code.function, &mut strip[0]);
    let Op::Loop {
        label,
        params,
        init,
        body,
    } = &mut strip[0].op
    else {
        unreachable!("it is a copy")
    };
    // The count is the last parameter, and its increment is the first instruction.
    let (label, (&count, carried)) = (*label, params.split_last().expect("it has a count"));
    // This copy is speculative, so the emitter takes `Unreachable` to mean that it bails out.
    for exit in exits {
        body[exit + 1].op.for_each_region_mut(|arm| {
            if !arm.is_empty() {
                *arm = vec![edit::statement(Op::Unreachable, code.site)];
            }
        });
    }
    let stop = code.region(|code| {
        let is_last = code.equal(count.into(), const_i32(STRIP_LENGTH));
        let leave = edit::break_to(end, edit::operands(params), code.site);
        code.if_then(is_last, |code| code.push(leave));
    });
    body.splice(..0, stop);

    let [starts, finals] = [(); 2].map(|()| edit::fresh_values(code.function, carried));
    let stopped = edit::fresh_values(code.function, params);
    init.splice(..carried.len(), edit::operands(&starts));
    let is_whole = code.function.values.alloc(Type::Bool);
    let round = code.region(|code| {
        let (&count, args) = stopped.split_last().expect("it has a count");
        let args = edit::operands(args);
        code.push(edit::block(end, strip, stopped, code.site));
        code.push(Inst {
            op: Op::Compare(Comparison::Equal, count.into(), const_i32(STRIP_LENGTH)),
            results: vec![is_whole],
            site: code.site,
        });
        code.statement(Op::Barrier(Scope::Block));
        let leave = vec![edit::break_to(done, args.clone(), code.site)];
        code.push(edit::branch(
            is_whole.into(),
            false,
            leave,
            Region::new(),
            code.site,
        ));
        code.statement(Op::Continue { label: again, args });
    });
    let rounds = Op::Loop {
        label: again,
        params: starts,
        init: std::mem::replace(first, edit::operands(&finals)),
        body: round,
    };
    let rounds = vec![edit::statement(rounds, code.site)];
    code.push(edit::block(done, rounds, finals, code.site));
    Strip {
        label,
        end,
        is_whole,
        remainder: *remainder,
    }
}
