//! Takes inlined code to plain loops over values, as the CPU's vectoriser works on it before LLVM.

mod full_unroll;
mod if_conversion;
mod licm;
pub mod recursion;
mod stack_slots;
mod whole_warps;

use super::Settings;
use super::canonicalise::{Context, canonicalise};
use super::edit::with_function;
use crate::analysis::as_conditional_exit;
use crate::ir::*;

/// A round unrolls one level of a nest, and may fix the counts of other loops.
const UNROLL_ROUNDS: usize = 8;

pub fn run(kernel: &mut Kernel, settings: &Settings) {
    for id in kernel.module.reachable_functions(kernel.entry) {
        with_function(kernel, id, |module, function, params| {
            optimise(module, function, settings, params)
        });
    }
}

fn optimise(
    module: &mut Module,
    function: &mut Function,
    settings: &Settings,
    params: &[KernelParam],
) {
    // Cleans the function if the pass changed it, and says whether it did.
    let settle = |changed: bool, module: &Module, function: &mut Function| {
        if changed {
            canonicalise(function, &mut Context::new(module, settings, params));
        }
        changed
    };
    unroll_loops(function, &mut Context::new(module, settings, params));
    settle(stack_slots::run(module, function, params), module, function);
    settle(
        licm::invariants(function) | licm::checks_and_loads(function),
        module,
        function,
    );
    settle(drop_assumptions(&mut function.body), module, function);
    settle(
        if_conversion::run(function) | licm::invariants(function),
        module,
        function,
    );
    settle(whole_warps::merge(function), module, function);
}

/// Unrolls what it can of every nest of loops.
pub fn unroll_loops(function: &mut Function, context: &mut Context) {
    for _ in 0..UNROLL_ROUNDS {
        if !full_unroll::run(function) {
            break;
        }
        canonicalise(function, context);
    }
}

/// Removes each `if c { unreachable }`, which has told `simplify` all that it can.
fn drop_assumptions(region: &mut Region) -> bool {
    let length = region.len();
    region.retain(|inst| {
        !as_conditional_exit(&inst.op).is_some_and(|guard| guard.arm[0].op == Op::Unreachable)
    });
    let mut changed = region.len() < length;
    for inst in region {
        inst.op
            .for_each_region_mut(|inner| changed |= drop_assumptions(inner));
    }
    changed
}
