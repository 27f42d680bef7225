//! The textual scope of `macro_rules!`. This mirrors `MacroRulesScope` in `rustc_resolve::macros`.
//!
//! A scope is a persistent linked list that runs backwards through the source. An unexpanded
//! invocation is a placeholder in it. Filling that in makes the macros in its output visible to
//! every scope that was already built on it.

use std::cell::OnceCell;
use std::rc::Rc;

use super::DefId;
use crate::front::intern::Name;

/// The `macro_rules!` definitions that are in textual scope at some place, as a list with the
/// latest first.
#[derive(Clone, Default)]
pub struct MacroRulesScope(Option<Rc<Link>>);

enum Link {
    Definition(Name, DefId, MacroRulesScope),
    /// An invocation, whose output may define macros.
    Invocation {
        /// The module that contains it.
        module: DefId,
        before: MacroRulesScope,
        /// The scope at the end of its output, once it is expanded.
        after: OnceCell<MacroRulesScope>,
    },
}

impl MacroRulesScope {
    pub fn with(&self, name: Name, def: DefId) -> MacroRulesScope {
        MacroRulesScope(Some(Rc::new(Link::Definition(name, def, self.clone()))))
    }

    /// The scope after an invocation that is expanded later. [`MacroRulesScope::fill`] completes
    /// it.
    pub fn with_invocation(&self, module: DefId) -> MacroRulesScope {
        let (before, after) = (self.clone(), OnceCell::new());
        MacroRulesScope(Some(Rc::new(Link::Invocation {
            module,
            before,
            after,
        })))
    }

    /// Completes the scope after an invocation, given the scope `end` at the end of its output.
    pub fn fill(&self, mut end: &MacroRulesScope) {
        // Path compression keeps lookups short after a long run of invocations.
        while let Some(Link::Invocation { after, .. }) = end.0.as_deref()
            && let Some(next) = after.get()
        {
            end = next;
        }
        if let Some(Link::Invocation { after, .. }) = self.0.as_deref() {
            after.get_or_init(|| end.clone());
        }
    }

    /// The modules of the invocations in this scope that have not been expanded.
    pub fn waiting_modules(&self) -> Vec<DefId> {
        let (mut scope, mut modules) = (self, Vec::new());
        while let Some(link) = scope.0.as_deref() {
            scope = match link {
                Link::Definition(.., before) => before,
                Link::Invocation {
                    module,
                    before,
                    after,
                } => after.get().unwrap_or_else(|| {
                    modules.push(*module);
                    before
                }),
            };
        }
        modules.dedup();
        modules
    }

    pub fn find(&self, name: Name) -> Option<DefId> {
        let mut scope = self;
        loop {
            scope = match scope.0.as_deref()? {
                Link::Definition(own, def, _) if *own == name => return Some(*def),
                Link::Definition(.., before) => before,
                Link::Invocation { before, after, .. } => after.get().unwrap_or(before),
            };
        }
    }
}
