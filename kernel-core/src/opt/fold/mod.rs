//! Interprocedural constant folding, which decides what code is dead before anything is validated.
//!
//! It visits the call graph bottom-up. In each function it inlines small helpers, because a
//! constant often passes through one by reference, and then canonicalises with call evaluation
//! turned on. It does the same in every inlining mode.
//!
//! ```text
//! %a = call @is_prime(97)
//! %b = is_device                             =>      store %out, 1
//! %c = and %a, %b
//! if %c { store %out, 1 } else { unsupported ?heap }
//! ```

mod devirtualise;

use super::Settings;
use super::canonicalise::{CallFolder, Context, canonicalise};
use super::edit::with_function;
use super::inline::{self, Expander};
use super::remarks::Remarks;
use crate::analysis::CallGraph;
use crate::ir::*;

/// Folds every function that the entry reaches, and makes indirect calls direct.
pub fn run(kernel: &mut Kernel, settings: &Settings, remarks: &mut Remarks) {
    fold(kernel, settings, remarks);
    // Dead code must be gone before its addresses count as targets, and direct calls fold further.
    if devirtualise::run(kernel, remarks) {
        fold(kernel, settings, remarks);
    }
}

fn fold(kernel: &mut Kernel, settings: &Settings, remarks: &mut Remarks) {
    let graph = CallGraph::new(kernel);
    let mut calls = CallFolder::default();
    let mut small = vec![false; kernel.module.functions.len()];
    let mut cooperates = small.clone();
    for component in &graph.components {
        for &id in component {
            // Devirtualisation needs the form that `Function::is_dispatcher` describes.
            if kernel.module.functions[id].is_dispatcher {
                continue;
            }
            with_function(kernel, id, |module, function, params| {
                let choose = |callee: FuncId, args: &[Operand]| {
                    (small[index(callee)] && !calls.should_try_first(callee, args))
                        .then_some(inline::Reason::Small)
                };
                Expander::new(module, remarks, &choose).expand(function);
                let mut context = Context::new(module, settings, params);
                context.calls = Some(&mut calls);
                canonicalise(function, &mut context);
            });
            for (site, callee, results) in calls.take_folded() {
                remarks.note_folded_call(&kernel.module, site, callee, &results);
            }
        }
        for &id in component {
            let function = &kernel.module.functions[id];
            calls.finish(id, function);
            cooperates[index(id)] = inline::cooperates(function, &cooperates);
            small[index(id)] = !graph.is_recursive(id)
                && !cooperates[index(id)]
                && inline::is_small_helper(&kernel.module, function);
        }
    }
}
