//! The textual scope of `macro_rules!`.

use std::cell::OnceCell;
use std::rc::Rc;

use super::DefId;
use crate::front::intern::Name;

/// The `macro_rules!` above a place in the text, latest first.
#[derive(Clone, Default)]
pub struct MacroScope(Option<Rc<Link>>);

enum Link {
    Definition(Name, DefId, MacroScope),
    /// A macro call, which may define macros.
    Call {
        /// The module that it stands in.
        module: DefId,
        before: MacroScope,
        /// The scope at the end of its output, once it is expanded.
        after: OnceCell<MacroScope>,
    },
}

impl MacroScope {
    pub fn with(&self, name: Name, def: DefId) -> MacroScope {
        MacroScope(Some(Rc::new(Link::Definition(name, def, self.clone()))))
    }

    /// The scope after a call that is expanded later. [`MacroScope::fill`] completes it.
    pub fn with_call(&self, module: DefId) -> MacroScope {
        let (before, after) = (self.clone(), OnceCell::new());
        MacroScope(Some(Rc::new(Link::Call {
            module,
            before,
            after,
        })))
    }

    /// Says that the output of the call which this scope follows ends in the scope `end`.
    pub fn fill(&self, mut end: &MacroScope) {
        // Skipping expanded calls keeps lookups short in a long run of them.
        while let Some(Link::Call { after, .. }) = end.0.as_deref()
            && let Some(next) = after.get()
        {
            end = next;
        }
        if let Some(Link::Call { after, .. }) = self.0.as_deref() {
            after.get_or_init(|| end.clone());
        }
    }

    /// The modules of the calls that have not been expanded.
    pub fn waiting_modules(&self) -> Vec<DefId> {
        let (mut scope, mut modules) = (self, Vec::new());
        while let Some(link) = scope.0.as_deref() {
            scope = match link {
                Link::Definition(.., before) => before,
                Link::Call {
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
                Link::Call { before, after, .. } => after.get().unwrap_or(before),
            };
        }
    }
}
