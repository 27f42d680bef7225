//! Inlines the calls that the mode and the cost model pick.
//!
//! Callees come first. A function that stays small is expanded and cleaned at once, so its callers
//! judge its real size. A large one that will itself be inlined is only measured, and is expanded
//! from the top in the function that finally holds it; this keeps deep towers linear.

mod expand;
mod policy;

pub use expand::Expander;
pub use policy::{Reason, cooperates, is_small_helper};

use super::Settings;
use super::canonicalise::{Context, canonicalise};
use super::edit::with_function;
use super::remarks::Remarks;
use crate::analysis::{
    CallChains, CallGraph, frames_along, is_library, size, spins, waiting_loops,
};
use crate::ir::*;
use crate::{Diagnostic, Inlining};
use policy::{Callee, Decision, Obstacle};

/// The most instructions that inlining may add to a function, beyond one copy of each callee.
pub const MAX_INLINED_SIZE: usize = 250_000;
/// A function up to this size is cleaned before it is judged.
const MAX_EAGER_SIZE: usize = 400;

/// What was decided for each function.
pub struct Decisions {
    mode: Inlining,
    decisions: Vec<Option<Decision>>,
    /// The size of each function with all that is inlined in it.
    sizes: Vec<usize>,
}

pub fn run(
    kernel: &mut Kernel,
    settings: &Settings,
    remarks: &mut Remarks,
) -> Result<Decisions, Vec<Diagnostic>> {
    let graph = CallGraph::new(kernel);
    let count = kernel.module.functions.len();
    let mut plan = Decisions {
        mode: settings.inlining,
        decisions: vec![None; count],
        sizes: vec![0; count],
    };
    let cooperating = graph.reaching(&kernel.module, Op::cooperates);
    let loops = waiting_loops(kernel, &graph);
    let spinning = graph.spread_up(|id| spins(&loops, id));
    let mut limit = MAX_INLINED_SIZE;
    for id in graph.bottom_up() {
        let function = &kernel.module.functions[id];
        let own_size = size(&function.body);
        let inlined = graph
            .callees(id)
            .iter()
            .filter(|&&callee| plan.reason_to_inline(callee).is_some());
        let added: usize = inlined.map(|&callee| plan.sizes[index(callee)]).sum();
        plan.sizes[index(id)] = own_size + added;
        limit += own_size;
        if own_size + added > limit {
            return Err(vec![plan.explosion(kernel, id)]);
        }
        let eager = added > 0 && own_size + added <= MAX_EAGER_SIZE;
        if eager {
            plan.expand(kernel, id, settings, remarks);
        }
        let function = &kernel.module.functions[id];
        let callee = Callee {
            size: plan.sizes[index(id)],
            calls: graph.calls_to(id),
            hint: function.inline,
            recursive: graph.is_recursive(id),
            cooperates: cooperating[index(id)],
            spins: spinning[index(id)],
            in_library: is_library(&kernel.module, function),
        };
        let mut decision = policy::decide(&callee, settings.inlining);
        if added > 0 && !eager && (id == kernel.entry || matches!(decision, Decision::Keep(_))) {
            plan.expand(kernel, id, settings, remarks);
            // Layers of generic code shrink a great deal once they are cleaned together.
            let size = plan.sizes[index(id)];
            decision = policy::decide(&Callee { size, ..callee }, settings.inlining);
        }
        let function = &kernel.module.functions[id];
        if let Decision::Inline(reason @ (Reason::Cooperates | Reason::Spins)) = decision
            && callee.hint == InlineHint::Never
        {
            let message = format!(
                "`{}` is inlined despite `#[inline(never)]`: {reason}",
                function.name
            );
            remarks.note_function(&kernel.module, "inline", function, message);
        }
        plan.decisions[index(id)] = Some(decision);
    }
    Ok(plan)
}

impl Decisions {
    fn reason_to_inline(&self, id: FuncId) -> Option<Reason> {
        match self.decisions[index(id)]? {
            Decision::Inline(reason) => Some(reason),
            Decision::Keep(_) => None,
        }
    }

    fn expand(
        &mut self,
        kernel: &mut Kernel,
        id: FuncId,
        settings: &Settings,
        remarks: &mut Remarks,
    ) {
        self.sizes[index(id)] = with_function(kernel, id, |module, function, params| {
            Expander::new(module, remarks, &|callee, _| self.reason_to_inline(callee))
                .expand(function);
            canonicalise(function, &mut Context::new(module, settings, params));
            size(&function.body)
        });
    }

    /// Follows the largest inlined callee down from the entry, through the function `oversized`.
    fn explosion(&self, kernel: &Kernel, oversized: FuncId) -> Diagnostic {
        let functions = &kernel.module.functions;
        let largest_call = |caller: FuncId| {
            let mut calls = Vec::new();
            walk(&functions[caller].body, &mut |inst| match inst.op {
                Op::Call { callee, .. } if self.reason_to_inline(callee).is_some() => {
                    calls.push((callee, inst.site))
                }
                _ => {}
            });
            calls
                .into_iter()
                .rev()
                .max_by_key(|&(callee, _)| self.sizes[index(callee)])
        };
        let chain =
            std::iter::successors(largest_call(oversized), |&(callee, _)| largest_call(callee));
        let sites: Vec<SiteId> = chain.map(|(_, site)| site).collect();
        let mut frames = CallChains::new(kernel).frames(oversized, sites[0]);
        frames.extend(frames_along(kernel, &sites[1..]));
        Diagnostic {
            help: Some("mark a function of this chain `#[inline(never)]`, or drop `always_inline` and `#[inline(always)]`".to_owned()),
            frames,
            ..Diagnostic::new(format!(
                "inlining would grow `{}` to {} instructions, past the limit of {MAX_INLINED_SIZE} added ones",
                functions[oversized].name, self.sizes[index(oversized)],
            ))
        }
    }

    /// Checks on the final code that each call is one that the mode allows, and says why it stays.
    pub fn account(&self, kernel: &Kernel, remarks: &mut Remarks) -> Result<(), Vec<Diagnostic>> {
        let module = &kernel.module;
        let mut broken = Vec::new();
        for id in module.reachable_functions(kernel.entry) {
            walk(&module.functions[id].body, &mut |inst| {
                let Op::Call { callee, .. } = inst.op else {
                    return;
                };
                let name = &module.functions[callee].name;
                match (self.decisions[index(callee)], self.mode) {
                    (Some(Decision::Keep(obstacle)), Inlining::CostModel)
                    | (
                        Some(Decision::Keep(obstacle @ (Obstacle::Never | Obstacle::Recursive))),
                        Inlining::Always,
                    ) => {
                        remarks.note(
                            module,
                            "inline",
                            inst.site,
                            format!("`{name}` stays a call: {obstacle}"),
                        );
                    }
                    _ => broken.push(Diagnostic::internal(format!(
                        "internal compiler error: a call of `{name}` was not inlined"
                    ))),
                }
            });
        }
        if broken.is_empty() {
            Ok(())
        } else {
            Err(broken)
        }
    }
}
