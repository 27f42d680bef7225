//! Hygienic lookup of variables and labels.

use proc_macro2::Ident;
use rustc_hash::FxHashMap;

use super::*;
use crate::front::intern::Name;
use crate::front::names::Namespace;
use crate::front::syntax::hygiene::{DefinitionSite, Mark, split};

/// What is in scope. Each entry has a depth: the number of entries before it.
#[derive(Default)]
pub(super) struct Locals {
    entries: Vec<Entry>,
    variables: FxHashMap<Name, Vec<(usize, Mark, LocalId)>>,
    /// Blocks that have items.
    modules: Vec<(usize, DefId)>,
    targets: Vec<(usize, Target)>,
    /// The depth at each `macro_rules!` of this body.
    macro_depths: Vec<usize>,
    label_count: u32,
}

enum Entry {
    Variable(Name),
    Module,
    Target,
}

/// Something to jump to.
struct Target {
    id: LabelId,
    label: Option<(Name, Mark)>,
    is_loop: bool,
}

impl Locals {
    pub fn depth(&self) -> usize {
        self.entries.len()
    }

    /// Ends the scope of all that came after `depth`.
    pub fn truncate(&mut self, depth: usize) {
        for entry in self.entries.drain(depth..) {
            match entry {
                Entry::Variable(name) => drop(self.variables.get_mut(&name).map(Vec::pop)),
                Entry::Module => drop(self.modules.pop()),
                Entry::Target => drop(self.targets.pop()),
            }
        }
    }

    pub fn push_variable(&mut self, (name, mark): (Name, Mark), local: LocalId) {
        self.variables
            .entry(name)
            .or_default()
            .push((self.entries.len(), mark, local));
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

    /// The site of a macro that is defined ahead of the text that has been lowered.
    pub fn announce_macro(&mut self, owner: DefId) -> DefinitionSite {
        self.macro_depths.push(self.depth());
        DefinitionSite {
            body: owner.0,
            index: self.macro_depths.len() - 1,
            inner_macros: None,
        }
    }

    /// Notes that lowering has reached that macro's definition.
    pub fn reach_macro(&mut self, site: DefinitionSite) {
        self.macro_depths[site.index] = self.depth();
    }
}

impl Lowerer<'_> {
    /// The mark that a use needs in order to see something at `depth`: outside a macro's
    /// definition, its identifiers mean what they would there.
    fn mark_at(&self, mut mark: Mark, depth: usize) -> Mark {
        while let Some((outer, site)) = self.map.marks.peel(mark)
            && site.body == self.owner.0
            && self
                .locals
                .macro_depths
                .get(site.index)
                .is_some_and(|&defined| depth < defined)
        {
            mark = outer;
        }
        mark
    }

    pub(super) fn variable(&self, ident: &Ident) -> Option<LocalId> {
        let (name, mark) = split(ident);
        self.marked_variable(name, mark)
    }

    pub(super) fn marked_variable(&self, name: Name, mark: Mark) -> Option<LocalId> {
        let mut candidates = self.locals.variables.get(&name)?.iter().rev();
        let &(depth, _, local) = candidates.find(|entry| entry.1 == self.mark_at(mark, entry.0))?;
        let mut inner = self
            .locals
            .modules
            .iter()
            .rev()
            .take_while(|entry| entry.0 > depth);
        (!inner.any(|entry| self.map.declares(entry.1, name, Namespace::Value))).then_some(local)
    }

    pub(super) fn target(&self, label: Option<&syn::Lifetime>) -> Option<LabelId> {
        let label = label.map(|label| split(&label.ident));
        let found = self
            .locals
            .targets
            .iter()
            .rev()
            .find(|(depth, target)| match label {
                Some((name, mark)) => target.label == Some((name, self.mark_at(mark, *depth))),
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
