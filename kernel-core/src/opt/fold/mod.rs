//! Folds constants and drops dead branches, callees first and alike in every inlining mode.
//!
//! Small helpers are inlined here, as a constant often passes through them by reference.

mod devirtualise;

use super::Settings;
use super::canonicalise::{CallFolder, Context, canonicalise};
use super::edit::with_function;
use super::inline::{self, Expander};
use super::remarks::Remarks;
use crate::analysis::CallGraph;
use crate::ir::*;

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
                canonicalise(
                    function,
                    &mut Context {
                        module,
                        settings,
                        params,
                        calls: Some(&mut calls),
                    },
                );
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
