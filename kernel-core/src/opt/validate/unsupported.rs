//! Turns each `Unsupported` operation that is left into an error.

use rustc_hash::FxHashSet;

use super::Validator;
use crate::Diagnostic;
use crate::analysis::user_position;
use crate::ir::*;

/// Reports each problem once for each place in users' code that leads to it, in the source's order.
/// A problem inside the device library is passed up the call graph until it reaches such a place.
pub(super) fn find(validator: &Validator) -> Vec<(Blame, Diagnostic)> {
    let Validator {
        kernel,
        graph,
        chains,
    } = validator;
    let module = &kernel.module;
    // For each function, the problems that it passes up to its callers.
    let mut unplaced: Vec<Vec<ProblemId>> = vec![Vec::new(); module.functions.len()];
    let mut placed = Vec::new();
    for component in &graph.components {
        let mut passed_up = Vec::new();
        for &id in component {
            walk(&module.functions[id].body, &mut |inst| {
                let problems = match &inst.op {
                    Op::Unsupported(problem) => std::slice::from_ref(problem),
                    Op::Call { callee, .. } => &unplaced[index(*callee)],
                    _ => return,
                };
                for &problem in problems {
                    if id == kernel.entry || module.user_sites(inst.site).next().is_some() {
                        placed.push((user_position(module, inst.site), problem, id, inst.site));
                    } else if !passed_up.contains(&problem) {
                        passed_up.push(problem);
                    }
                }
            });
        }
        component
            .iter()
            .for_each(|&id| unplaced[index(id)] = passed_up.clone());
    }
    placed.sort_by(|a, b| a.0.cmp(&b.0));
    let mut seen = FxHashSet::default();
    placed.retain(|(position, problem, ..)| {
        seen.insert((position.clone(), &module.problems[*problem].message))
    });
    let report = |(_, problem, function, site): (_, ProblemId, _, _)| {
        let Problem {
            message,
            help,
            blame,
        } = module.problems[problem].clone();
        let frames = chains.frames(function, site);
        (
            blame,
            Diagnostic {
                message,
                help,
                frames,
                defers_to_rustc: blame == Blame::Rustc,
            },
        )
    };
    placed.into_iter().map(report).collect()
}
