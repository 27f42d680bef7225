//! Makes barriers and warp operations safe where the threads of a warp or block may take different paths.
//!
//! Every barrier and warp operation has been inlined into the entry. Here each is called a *wait*.
//!
//! | step | what it does |
//! | --- | --- |
//! | `uniformity` | Finds the branches at which threads may end early, or part for different waits. |
//! | this file | Tells the library whether threads can be missing, so that a reduction pays for that only then. |
//! | `diagnose` | Refuses a kernel in which a condition on the thread's index is sure to part a warp. |
//! | `checks` | Makes any other kernel panic if the threads of a warp or block do come to different waits. |

mod checks;
mod diagnose;
mod uniformity;

use super::Settings;
use super::canonicalise::{Context, canonicalise};
use super::edit::with_function;
use crate::Diagnostic;
use crate::analysis::{CallGraph, contains};
use crate::ir::*;
use uniformity::Uniformity;

/// Whether the kernel has a wait, and so needs [`run`].
pub fn applies(kernel: &Kernel) -> bool {
    CallGraph::new(kernel).reaching(&kernel.module, Op::cooperates)[index(kernel.entry)]
}

/// `folded` is the kernel as it was before inlining, so that no mode changes what compiles.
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
        walk_mut(&mut function.body, &mut |inst| {
            if let Op::AssumeUniform(_, word) = inst.op {
                inst.op = Op::Binary(BinaryOp::Or, word, Operand::Const(Type::I32, 0));
            }
        });
        canonicalise(function, &mut Context::new(module, settings, params));
    });
    Ok(())
}

/// Says whether the kernel needed any.
fn add_checks(kernel: &mut Kernel, scope: Scope, settings: &Settings) -> bool {
    let checks = checks::plan(&Uniformity::new(kernel, scope, settings.block));
    if !checks.is_empty() {
        with_function(kernel, kernel.entry, |module, function, params| {
            checks::insert(module, function, scope, &checks);
            canonicalise(function, &mut Context::new(module, settings, params));
        });
    }
    !checks.is_empty()
}

/// A block barrier is a wait for a warp too: lanes that are at one never come to a shuffle.
fn is_wait(op: &Op, scope: Scope) -> bool {
    *op == Op::Barrier(Scope::Block) || scope == Scope::Warp && is_warp_operation(op)
}

/// Inline PTX is left out: it may name a part of the warp, and its author answers for it.
fn is_warp_operation(op: &Op) -> bool {
    let is_other = matches!(op, Op::Barrier(Scope::Block) | Op::AssumeUniform(..));
    op.cooperates() && !is_other && op.inline_ptx().is_none()
}

/// Answers each [`Op::KnownWhole`]. It starts from yes, as the code for missing threads has
/// branches of its own, and takes that back for each scope that can then lose a thread.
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
        whole.retain(|&scope| !Uniformity::new(kernel, scope, settings.block).may_lose_threads());
        if whole.len() == assumed {
            return;
        }
    }
}
