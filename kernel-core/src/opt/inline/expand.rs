//! Replaces calls by the bodies of their callees.

use rustc_hash::FxHashMap;

use super::Reason;
use crate::analysis::{is_library, jumps_to};
use crate::ir::*;
use crate::opt::edit::{self, Copier};
use crate::opt::remarks::Remarks;

/// A callee's site keeps this many of its inlined frames, so that deep chains take linear space.
const MAX_COPIED_FRAMES: usize = 32;

/// Returns why a call of a function with these arguments is inlined, if it is.
type Choice<'a> = &'a dyn Fn(FuncId, &[Operand]) -> Option<Reason>;

/// Inlines the calls that a predicate chooses, and remarks on each.
pub struct Expander<'a> {
    module: &'a mut Module,
    remarks: &'a mut Remarks,
    choose: Choice<'a>,
}

impl<'a> Expander<'a> {
    pub fn new(
        module: &'a mut Module,
        remarks: &'a mut Remarks,
        choose: Choice<'a>,
    ) -> Expander<'a> {
        Expander {
            module,
            remarks,
            choose,
        }
    }

    /// Inlines the chosen calls, and the chosen calls that these bring in.
    pub fn expand(&mut self, function: &mut Function) {
        let mut body = std::mem::take(&mut function.body);
        self.region(function, &mut body);
        function.body = body;
    }

    fn region(&mut self, function: &mut Function, region: &mut Region) {
        // The instructions still to look at, last first, so that deep chains need no deep stack.
        let mut pending = std::mem::take(region);
        pending.reverse();
        while let Some(mut inst) = pending.pop() {
            if let Op::Call { callee, args } = &inst.op
                && let Some(reason) = (self.choose)(*callee, args)
            {
                self.remark(*callee, reason, inst.site);
                let body = self.copy_body(function, *callee, args, inst.site);
                let body = returning_to(function, body, inst.results, inst.site);
                pending.extend(body.into_iter().rev());
            } else {
                inst.op
                    .for_each_region_mut(|inner| self.region(function, inner));
                region.push(inst);
            }
        }
    }

    fn remark(&mut self, id: FuncId, reason: Reason, site: SiteId) {
        let callee = &self.module.functions[id];
        if let [only] = &callee.body[..]
            && let Op::Return(results) = &only.op
            && !results.is_empty()
            && (results.iter()).all(|result| matches!(result, Operand::Const(..)))
        {
            self.remarks
                .note_folded_call(self.module, site, id, results);
        } else if !is_library(self.module, callee) {
            let message = format!("`{}` is inlined: {reason}", callee.name);
            self.remarks.note(self.module, "inline", site, message);
        }
    }

    fn copy_body(
        &mut self,
        function: &mut Function,
        callee: FuncId,
        args: &[Operand],
        call: SiteId,
    ) -> Region {
        let Module {
            functions, sites, ..
        } = &mut *self.module;
        let callee = &functions[callee];
        let mut body =
            Copier::replacing(&callee.params, args).copy_from(Some(callee), function, &callee.body);
        let mut moved = SiteMover {
            sites,
            call,
            moved: FxHashMap::default(),
        };
        walk_mut(&mut body, &mut |inst| {
            inst.site = moved.site(inst.site, MAX_COPIED_FRAMES)
        });
        body
    }
}

/// Makes a copied body define `results` where it returned.
fn returning_to(
    function: &mut Function,
    mut body: Region,
    results: Vec<Value>,
    site: SiteId,
) -> Region {
    let label = function.new_label();
    let mut returns = 0;
    walk_mut(&mut body, &mut |inst| {
        if let Op::Return(args) = &mut inst.op {
            inst.op = Op::Break {
                label,
                args: std::mem::take(args),
            };
            returns += 1;
        }
    });
    // With one return, at the end, only that needs the block.
    let is_straight = returns == 1 && body.last().is_some_and(|last| jumps_to(&last.op, label));
    let inside = body.split_off(if is_straight { body.len() - 1 } else { 0 });
    body.push(edit::block(label, inside, results, site));
    body
}

/// Gives a callee's sites the call as their outermost frame.
struct SiteMover<'a> {
    sites: &'a mut la_arena::Arena<Site>,
    call: SiteId,
    moved: FxHashMap<SiteId, SiteId>,
}

impl SiteMover<'_> {
    fn site(&mut self, old: SiteId, frames: usize) -> SiteId {
        if let Some(&new) = self.moved.get(&old) {
            return new;
        }
        let site = self.sites[old];
        let caller = match site.inlined_at {
            Some(caller) if frames > 1 => self.site(caller, frames - 1),
            _ => self.call,
        };
        let new = self.sites.alloc(Site {
            inlined_at: Some(caller),
            ..site
        });
        self.moved.insert(old, new);
        new
    }
}
