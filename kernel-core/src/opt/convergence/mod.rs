//! Makes barriers and warp operations safe where the threads of a warp or block may diverge.
//!
//! Barriers and warp operations are *sync points*: a thread waits at one until the rest of its block
//! or warp has arrived or ended. By this stage they have all been inlined into the entry. If threads
//! wait at different sync points, a GPU may hang or give a wrong answer. This pass turns that into a
//! compile error where it is certain, and into a panic elsewhere.
//!
//! ```text
//! if %loaded { barrier.block }        if %loaded { check(0); barrier.block }
//! barrier.block                   =>  check(1); barrier.block
//! ```
//!
//! Here `check(n)` panics unless all threads that wait are at sync point `n`.
//!
//! | file | what it does |
//! | --- | --- |
//! | `divergence` | Finds the *hazards*: branches after which threads may reach different sync points. |
//! | `thread_ids` | Tells `divergence` which arithmetic on the thread's index is uniform. |
//! | `diagnose` | Reports a hazard that is certain to split a warp. |
//! | `checks` | Inserts the run-time checks after the other hazards. |
//! | this file | Runs those, and tells the device library whether threads can be missing at a sync point. |

mod checks;
mod diagnose;
mod divergence;
mod thread_ids;

use super::Settings;
use super::canonicalise::{Context, canonicalise};
use super::edit::with_function;
use crate::Diagnostic;
use crate::analysis::{CallGraph, contains};
use crate::ir::*;
use divergence::Divergence;

/// Whether the kernel has a sync point, and so needs [`run`].
pub fn applies(kernel: &Kernel) -> bool {
    CallGraph::new(kernel).reaching(&kernel.module, Op::cooperates)[index(kernel.entry)]
}

/// Errors come from `folded`, the kernel as it was before inlining, so that the inlining mode does
/// not change what compiles.
pub fn run(
    kernel: &mut Kernel,
    folded: Kernel,
    settings: &Settings,
) -> Result<(), Vec<Diagnostic>> {
    let has_warps = contains(
        &kernel.module.functions[kernel.entry].body,
        &is_warp_operation,
    );
    fold_known_whole(kernel, settings);
    add_checks(kernel, Scope::Block, settings);
    if !has_warps {
        return Ok(());
    }
    if add_checks(kernel, Scope::Warp, settings) {
        diagnose::run(folded, settings)?;
    }
    with_function(kernel, kernel.entry, |module, function, params| {
        // The hints have served their purpose, and become identities for `canonicalise` to remove.
        walk_mut(&mut function.body, &mut |inst| {
            if let Op::AssumeUniform(_, word) = inst.op {
                inst.op = Op::Binary(BinaryOp::Or, word, Operand::Const(Type::I32, 0));
            }
        });
        canonicalise(function, &mut Context::new(module, settings, params));
    });
    Ok(())
}

/// Returns whether the kernel needed any checks.
fn add_checks(kernel: &mut Kernel, scope: Scope, settings: &Settings) -> bool {
    let checks = checks::plan(&Divergence::new(kernel, scope, settings.block));
    if !checks.is_empty() {
        with_function(kernel, kernel.entry, |module, function, params| {
            checks::insert(module, function, scope, &checks);
            canonicalise(function, &mut Context::new(module, settings, params));
        });
    }
    !checks.is_empty()
}

/// A block barrier is a sync point for a warp too, since lanes that wait at one cannot join a shuffle.
fn is_sync_point(op: &Op, scope: Scope) -> bool {
    *op == Op::Barrier(Scope::Block) || scope == Scope::Warp && is_warp_operation(op)
}

/// Inline PTX is left out: it may involve only a part of the warp, and its author is responsible for it.
fn is_warp_operation(op: &Op) -> bool {
    let is_other = matches!(op, Op::Barrier(Scope::Block) | Op::AssumeUniform(..));
    op.cooperates() && !is_other && op.inline_ptx().is_none()
}

/// Folds each [`Op::KnownWhole`], so that a reduction handles missing threads only if there can be any.
///
/// The code that handles them has divergent branches itself. So this optimistically assumes that no
/// thread is missing, and withdraws the assumption for each scope that may lose one even then.
fn fold_known_whole(kernel: &mut Kernel, settings: &Settings) {
    let entry = &kernel.module.functions[kernel.entry];
    if !contains(&entry.body, &|op| matches!(op, Op::KnownWhole(_))) {
        return;
    }
    let original = entry.clone();
    let mut whole = vec![Scope::Warp, Scope::Block];
    whole.retain(|_| {
        (settings.block).is_some_and(|[x, y, z]| (x * y * z).is_multiple_of(WARP_SIZE))
    });
    loop {
        with_function(kernel, kernel.entry, |module, function, params| {
            function.clone_from(&original);
            walk_mut(&mut function.body, &mut |inst| {
                if let Op::KnownWhole(scope) = inst.op {
                    let answer = Operand::bool(whole.contains(&scope));
                    inst.op = Op::Binary(BinaryOp::Or, answer, answer);
                }
            });
            canonicalise(function, &mut Context::new(module, settings, params));
        });
        let assumed = whole.len();
        whole.retain(|&scope| !Divergence::new(kernel, scope, settings.block).may_lose_threads());
        if whole.len() == assumed {
            return;
        }
    }
}
