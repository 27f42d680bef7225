//! The late optimisations, which reduce inlined code to plain loops over values. LLVM has passes
//! like these, but the CPU's vectoriser and `specialise` read our IR before LLVM does.
//!
//! | pass | what it does |
//! | --- | --- |
//! | [`requested_unroll`] | Unrolls the loops that `unroll!` marks. It runs earlier, before explicit SIMD is lowered. |
//! | [`dead_loops`] | Deletes counted loops that have no effects and no results. |
//! | [`full_unroll`] | Unrolls loops with a small constant trip count, so that SROA can promote the arrays that they index. |
//! | [`stack_slots`] | Removes stack slots that are never read, or only hold constants or a copy of read-only memory. |
//! | [`licm`] | Hoists invariant arithmetic, checks and loads out of loops. |
//! | [`if_conversion`] | Turns cheap branches into selects. |
//! | [`whole_warps`] | Tests only once whether all lanes of a warp are running. |
//!
//! [`recursion`] and [`spin_limit`] come last of all, and add run-time checks to recursive
//! functions.

mod dead_loops;
pub mod full_unroll;
mod if_conversion;
mod licm;
pub mod recursion;
pub mod requested_unroll;
pub mod spin_limit;
mod stack_slots;
mod whole_warps;

use super::Settings;
use super::canonicalise::{Context, canonicalise};
use super::edit;
use crate::analysis::as_conditional_exit;
use crate::ir::*;

/// Each repetition unrolls one level of a loop nest, and may make other trip counts constant.
const MAX_UNROLL_DEPTH: usize = 8;

/// Optimises every function that the entry reaches.
pub fn run(kernel: &mut Kernel, settings: &Settings) {
    edit::each_function(kernel, |module, function, params| {
        unroll_loops(function, &mut Context::new(module, settings, params));
        let changed = stack_slots::run(module, function, params);
        let mut context = Context::new(module, settings, params);
        let mut canonicalise_if = |changed: bool, function: &mut Function| {
            if changed {
                canonicalise(function, &mut context);
            }
        };
        canonicalise_if(changed, function);
        canonicalise_if(licm::hoist(function) | licm::peel(function), function);
        canonicalise_if(
            edit::remove_if(&mut function.body, &is_assumption),
            function,
        );
        canonicalise_if(
            if_conversion::run(function) | licm::hoist(function),
            function,
        );
        canonicalise_if(whole_warps::merge(function), function);
    });
}

/// Fully unrolls what it can of every loop nest, from the inside out.
pub fn unroll_loops(function: &mut Function, context: &mut Context) {
    for _ in 0..MAX_UNROLL_DEPTH {
        if !(dead_loops::run(&mut function.body) | full_unroll::run(function)) {
            break;
        }
        canonicalise(function, context);
    }
}

/// Whether the operation is `if c { unreachable }`, which only informs the simplifier.
fn is_assumption(op: &Op) -> bool {
    as_conditional_exit(op).is_some_and(|exit| exit.arm[0].op == Op::Unreachable)
}
