//! The inliner, which works bottom-up over the call graph. `policy` decides for each function,
//! `expand` replaces the calls, and `diagnose` explains the outcome.
//!
//! A function that stays small is expanded and canonicalised at once, so its callers judge its real
//! size. A large one that will itself be inlined is only measured, and is expanded top-down in the
//! function that finally holds it. That keeps the time linear for a deep chain of calls.
//!
//! ```text
//! %y = call @abs(%x)         =>      %y: i64 = block 'abs {
//!                                      %negative = lt.s %x, 0
//!                                      if %negative { %n = sub 0, %x break 'abs(%n) }
//!                                      break 'abs(%x)
//!                                    }
//! ```

mod diagnose;
mod expand;
mod policy;

pub use expand::Expander;
pub use policy::{Reason, cooperates, is_small_helper};

use super::Settings;
use super::canonicalise::{Context, canonicalise};
use super::edit::with_function;
use super::remarks::Remarks;
use crate::analysis::{CallGraph, is_library, size, spins, waiting_loops};
use crate::ir::*;
use crate::{Diagnostic, Inlining};
use policy::{Callee, Decision};

/// The most instructions that inlining may add to a function, beyond one copy of each callee.
const MAX_INLINED_SIZE: usize = 250_000;
/// A function up to this size is canonicalised before it is judged.
const MAX_EAGER_SIZE: usize = 400;

/// What was decided for each function.
pub struct Decisions {
    mode: Inlining,
    decisions: Vec<Option<Decision>>,
    /// The size of each function with all that is inlined in it.
    sizes: Vec<usize>,
}

/// Inlines throughout a kernel. It fails if that would make a function too large.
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
            return Err(vec![plan.size_error(kernel, id)]);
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
            // Layers of generic code shrink a great deal once they are simplified together.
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
}
