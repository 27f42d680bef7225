//! The traits whose methods can be called from a module.

use super::resolve::{Binding, Search};
use super::*;

/// A trait that is in scope, or may be.
#[derive(Clone, Copy)]
pub struct TraitInScope {
    pub def: DefId,
    /// Why its name may stand for something else, which would keep it out.
    pub ambiguity: Option<DeferredError>,
}

impl DefMap {
    /// The traits of `module`, of the scopes around it and of the prelude. One scope's names do not
    /// hide another's traits.
    pub fn traits_in_scope(&self, module: DefId) -> Rc<[TraitInScope]> {
        if let Some(traits) = self.traits.borrow().get(&module) {
            return traits.clone();
        }
        let outer = match self.module(module).is_block {
            true => self.def(module).parent,
            false => self.prelude(module),
        };
        let mut traits = self.traits_of(module);
        if let Some(outer) = outer {
            traits.extend_from_slice(&self.traits_in_scope(outer));
        }
        traits.sort_by_key(|found| (found.def, found.ambiguity.is_some()));
        traits.dedup_by_key(|found| found.def);
        let traits: Rc<[_]> = traits.into();
        self.traits.borrow_mut().insert(module, traits.clone());
        traits
    }

    /// The traits that `module` defines or imports. A name of its own hides a trait from a glob.
    fn traits_of(&self, module: DefId) -> Vec<TraitInScope> {
        let mut search = Search::new(self);
        let graph = search.glob_graph(module, |_, _| true);
        let mut origins: FxHashMap<(Name, DefId), Vec<(DefId, Binding)>> = FxHashMap::default();
        for &node in &graph.nodes {
            for (name, binding) in self.written_types(&mut search, node) {
                if let Res::Def(def) = binding.0
                    && self.def(def).is_trait()
                {
                    origins
                        .entry((name, def))
                        .or_default()
                        .push((node, binding));
                }
            }
        }
        let in_scope = |((name, def), origins): ((Name, DefId), Vec<(DefId, Binding)>)| {
            let (res, _) = match origins.iter().find(|origin| origin.0 == module) {
                Some(own) => own.1,
                // Each `use Trait as _` counts as a name that nothing else has.
                None if name == "_" => self.through_globs(&graph, name, origins)?,
                None => search.binding(module, name, Namespace::Type)?,
            };
            let ambiguity = match res {
                Res::Unavailable(Unavailable::Error(error), _) => Some(error),
                _ if res == Res::Def(def) => None,
                _ => return None,
            };
            Some(TraitInScope { def, ambiguity })
        };
        origins.into_iter().filter_map(in_scope).collect()
    }

    /// The named imports of `node` in the type namespace, and those of its items that have been read.
    pub(super) fn written_types(&self, search: &mut Search, node: DefId) -> Vec<(Name, Binding)> {
        let Some(data) = self.def(node).as_module() else {
            return Vec::new();
        };
        let items = data.items.borrow().clone().into_iter();
        let mut found: Vec<_> = items.map(|(key, binding)| (key.0, binding)).collect();
        for (name, imports) in data.imports.borrow().clone() {
            let bindings = (imports.iter()).filter_map(|i| search.import(i, Namespace::Type));
            found.extend(bindings.map(|binding| (name, binding)));
        }
        found
    }
}
