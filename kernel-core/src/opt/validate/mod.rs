//! Reports everything that has survived constant folding and that a device cannot run.
//!
//! It runs after folding, so that dead code is forgiven, and before inlining, so that the inliner's
//! choices cannot decide what compiles. It changes nothing.
//!
//! | file | what it reports |
//! | --- | --- |
//! | `unsupported` | The front end's deferred errors, which are `Unsupported` instructions. |
//! | `barriers` | Barriers that are certain to be divergent. |
//! | this file | Recursion that cannot be compiled, and a second dynamic shared array. |

mod barriers;
mod unsupported;

use super::Settings;
use crate::analysis::{CallChains, CallGraph};
use crate::ir::*;
use crate::{Diagnostic, Inlining};

pub fn run(kernel: &Kernel, settings: &Settings) -> Result<(), Vec<Diagnostic>> {
    let validator = Validator {
        kernel,
        graph: CallGraph::new(kernel),
        chains: CallChains::new(kernel),
    };
    let problems = unsupported::find(&validator);
    let blamed = |blame: Blame| {
        problems
            .iter()
            .filter(move |(other, _)| *other == blame)
            .map(|(_, error)| error.clone())
    };
    let mut errors: Vec<Diagnostic> = blamed(Blame::Device).collect();
    errors.extend(validator.recursion(settings.inlining));
    errors.extend(super::inline_ptx::check(kernel, &settings.target));
    errors.extend(validator.dynamic_shared());
    errors.extend(barriers::check(kernel, &validator.graph, settings.block));
    errors.extend(blamed(Blame::Rustc));
    if errors.is_empty() {
        // The many consequences of one cause all have its message, so one of them is enough.
        let mut seen = rustc_hash::FxHashSet::default();
        errors
            .extend(blamed(Blame::Consequence).filter(|error| seen.insert(error.message.clone())));
    }
    if errors.is_empty() {
        Ok(())
    } else {
        Err(errors)
    }
}

struct Validator<'a> {
    kernel: &'a Kernel,
    graph: CallGraph,
    chains: CallChains<'a>,
}

impl Validator<'_> {
    fn error(&self, function: FuncId, site: SiteId, message: String, help: &str) -> Diagnostic {
        Diagnostic {
            help: Some(help.to_owned()),
            frames: self.chains.frames(function, site),
            ..Diagnostic::new(message)
        }
    }

    /// The site of the first operation in `function` that passes the test.
    fn first_site(&self, function: FuncId, test: impl Fn(&Op) -> bool) -> Option<SiteId> {
        let mut found = None;
        walk(&self.kernel.module.functions[function].body, &mut |inst| {
            found = found.or_else(|| test(&inst.op).then_some(inst.site));
        });
        found
    }

    /// Reports each cycle of calls that would have to be inlined.
    fn recursion(&self, mode: Inlining) -> Vec<Diagnostic> {
        let module = &self.kernel.module;
        let cooperates = self.graph.reaching(module, Op::cooperates);
        let cycles = self
            .graph
            .components
            .iter()
            .filter(|cycle| self.graph.is_recursive(cycle[0]));
        let check = |cycle: &Vec<FuncId>| {
            let name = &module.functions[cycle[0]].name;
            let closes_cycle =
                |op: &Op| matches!(*op, Op::Call { callee, .. } if callee == cycle[0]);
            let (caller, site) = cycle
                .iter()
                .find_map(|&id| Some((id, self.first_site(id, closes_cycle)?)))?;
            let (message, help) = if cooperates[index(cycle[0])] {
                (
                    format!("`{name}` is recursive and reaches a barrier or a warp operation"),
                    "write the recursion as a loop",
                )
            } else if mode == Inlining::Force {
                (
                    format!(
                        "`{name}` is recursive, so `always_inline = \"force\"` cannot inline it"
                    ),
                    "write the recursion as a loop, or use plain `always_inline`",
                )
            } else {
                return None;
            };
            Some(self.error(caller, site, message, help))
        };
        cycles.filter_map(check).collect()
    }

    /// A launch has one dynamic allocation, so a second global would overlap the first.
    fn dynamic_shared(&self) -> Option<Diagnostic> {
        let module = &self.kernel.module;
        let functions = module.reachable_functions(self.kernel.entry);
        let globals = module.reachable_globals(&functions).into_iter();
        let second = globals
            .filter(|&id| module.globals[id] == Global::DynamicShared)
            .nth(1)?;
        let uses_second = |op: &Op| {
            let mut uses = false;
            op.for_each_operand(|&operand| uses |= operand == Operand::Global(second));
            uses
        };
        let (function, site) = functions
            .iter()
            .find_map(|&id| Some((id, self.first_site(id, uses_second)?)))?;
        let message = "this kernel uses dynamic shared memory with two element types".to_owned();
        Some(self.error(
            function,
            site,
            message,
            "use one element type, or `shared` for the other array",
        ))
    }
}
