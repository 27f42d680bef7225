//! Resolves local variables and labels hygienically. This mirrors the ribs of
//! `rustc_resolve::late`, kept as one flat stack.
//!
//! A use refers to the innermost variable that has the same name and syntax context. When the
//! search passes the definition of a `macro_rules!`, that macro's mark is removed from the use:
//!
//! ```text
//! let x = 1;
//! macro_rules! get { () => { x } }
//! let x = 2;
//! get!()    // is 1: the marked `x` skips the second variable, and matches the first once unmarked
//! ```

use proc_macro2::Ident;
use rustc_hash::FxHashMap;

use super::*;
use crate::front::names::Namespace;
use crate::front::syntax::hygiene::{DefinitionSite, SyntaxContext, split};

/// The stack of what is in scope. The depth of an entry is its index in that stack.
#[derive(Default)]
pub(super) struct Locals {
    entries: Vec<Entry>,
    variables: FxHashMap<Name, Vec<(usize, SyntaxContext, LocalId)>>,
    /// The anonymous modules of the enclosing blocks that have items.
    modules: Vec<(usize, DefId)>,
    targets: Vec<(usize, Target)>,
    /// The depth at which each `macro_rules!` of this body is defined.
    macro_depths: Vec<usize>,
    label_count: u32,
}

enum Entry {
    Variable(Name),
    Module,
    Target,
}

/// A loop or labelled block that `break` or `continue` can refer to.
struct Target {
    id: LabelId,
    label: Option<(Name, SyntaxContext)>,
    is_loop: bool,
}

impl Locals {
    pub fn depth(&self) -> usize {
        self.entries.len()
    }

    /// Pops every entry from `depth` on.
    pub fn truncate(&mut self, depth: usize) {
        for entry in self.entries.drain(depth..) {
            match entry {
                Entry::Variable(name) => drop(self.variables.get_mut(&name).map(Vec::pop)),
                Entry::Module => drop(self.modules.pop()),
                Entry::Target => drop(self.targets.pop()),
            }
        }
    }

    pub fn push_variable(&mut self, (name, ctxt): (Name, SyntaxContext), local: LocalId) {
        let shadowed = self.variables.entry(name).or_default();
        shadowed.push((self.entries.len(), ctxt, local));
        self.entries.push(Entry::Variable(name));
    }

    pub fn push_module(&mut self, module: DefId) {
        self.modules.push((self.entries.len(), module));
        self.entries.push(Entry::Module);
    }

    pub fn push_target(&mut self, label: Option<&syn::Label>, is_loop: bool) -> LabelId {
        let id = LabelId(self.label_count);
        self.label_count += 1;
        let label = label.map(|label| split(&label.name.ident));
        self.targets
            .push((self.entries.len(), Target { id, label, is_loop }));
        self.entries.push(Entry::Target);
        id
    }

    /// Reserves the definition site of a block's item, which may be a macro. Items are collected
    /// before the statements around them are lowered, so [`Locals::reach_macro`] sets its depth
    /// later.
    pub fn announce_macro(&mut self, owner: DefId) -> DefinitionSite {
        self.macro_depths.push(self.depth());
        DefinitionSite {
            body: owner.0,
            index: self.macro_depths.len() - 1,
            inner_macros: None,
        }
    }

    /// Records that lowering has reached the definition at `site`.
    pub fn reach_macro(&mut self, site: DefinitionSite) {
        self.macro_depths[site.index] = self.depth();
    }
}

impl LoweringContext<'_> {
    /// The syntax context that a name with `ctxt` has when it is compared with an entry at `depth`.
    /// The mark of each macro that was defined after that entry is removed, so that the macro sees
    /// what was in scope at its definition.
    fn context_at(&self, mut ctxt: SyntaxContext, depth: usize) -> SyntaxContext {
        while let Some((outer, site)) = self.map.hygiene.outer_expansion(ctxt)
            && site.body == self.owner.0
            && let Some(&defined) = self.locals.macro_depths.get(site.index)
            && depth < defined
        {
            ctxt = outer;
        }
        ctxt
    }

    pub(super) fn variable(&self, ident: &Ident) -> Option<LocalId> {
        let (name, ctxt) = split(ident);
        self.marked_variable(name, ctxt)
    }

    pub(super) fn marked_variable(&self, name: Name, ctxt: SyntaxContext) -> Option<LocalId> {
        let mut candidates = self.locals.variables.get(&name)?.iter().rev();
        let &(depth, _, local) =
            candidates.find(|entry| entry.1 == self.context_at(ctxt, entry.0))?;
        let modules = self.locals.modules.iter().rev();
        let mut inner = modules.take_while(|entry| entry.0 > depth);
        (!inner.any(|entry| self.map.declares(entry.1, name, Namespace::Value))).then_some(local)
    }

    pub(super) fn target(&self, label: Option<&syn::Lifetime>) -> Option<LabelId> {
        let label = label.map(|label| split(&label.ident));
        let mut targets = self.locals.targets.iter().rev();
        let found = targets.find(|(depth, target)| match label {
            Some((name, ctxt)) => target.label == Some((name, self.context_at(ctxt, *depth))),
            None => target.is_loop,
        });
        found.map(|(_, target)| target.id)
    }

    /// Runs `lower` in a scope of its own.
    pub(super) fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.locals.depth();
        let result = lower(self);
        self.locals.truncate(depth);
        result
    }
}
