//! Tells users why inlining failed, or why a call is left.

use super::policy::{Decision, Obstacle};
use super::{Decisions, MAX_INLINED_SIZE};
use crate::analysis::{CallChains, frames_along, walk_kernel};
use crate::ir::*;
use crate::opt::remarks::Remarks;
use crate::{Diagnostic, Inlining};

impl Decisions {
    /// The error for a function that inlining would make too large. Its frames lead from the entry
    /// to that function, and on through the largest inlined callee at each level.
    pub(super) fn size_error(&self, kernel: &Kernel, oversized: FuncId) -> Diagnostic {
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
    pub fn check_calls(
        &self,
        kernel: &Kernel,
        remarks: &mut Remarks,
    ) -> Result<(), Vec<Diagnostic>> {
        let mut errors = Vec::new();
        let allows = |obstacle| match self.mode {
            Inlining::CostModel => true,
            Inlining::Always => matches!(obstacle, Obstacle::Never | Obstacle::Recursive),
            Inlining::Force => false,
        };
        walk_kernel(kernel, |_, inst| {
            let Op::Call { callee, .. } = inst.op else {
                return;
            };
            let name = &kernel.module.functions[callee].name;
            match self.decisions[index(callee)] {
                Some(Decision::Keep(obstacle)) if allows(obstacle) => {
                    let message = format!("`{name}` stays a call: {obstacle}");
                    remarks.note(&kernel.module, "inline", inst.site, message);
                }
                _ => errors.push(Diagnostic::internal(format!(
                    "internal compiler error: a call of `{name}` was not inlined"
                ))),
            }
        });
        errors.is_empty().then_some(()).ok_or(errors)
    }
}
