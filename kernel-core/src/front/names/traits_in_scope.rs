//! Lists the traits whose methods can be called from a module. This mirrors `traits_in_scope` in
//! `rustc_resolve`.
//!
//! rustc computes a list for each method name. Here there is one for each module, which method
//! lookup filters.

use super::*;

/// A trait that is in scope, or may be.
#[derive(Clone, Copy)]
pub struct TraitInScope {
    pub def: DefId,
    /// If its name may resolve to something else, which would keep the trait out of scope, the
    /// error for that.
    pub ambiguity: Option<DeferredError>,
}

impl DefMap {
    /// The traits of `module`, of the enclosing blocks and of the prelude. A name in an inner scope
    /// does not shadow a trait of an outer one.
    pub fn traits_in_scope(&self, module: DefId) -> Rc<[TraitInScope]> {
        self.memos.traits_in_scope.get(module, || {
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
            traits.into()
        })
    }

    /// The traits that `module` defines or imports. An item or a named import shadows a
    /// glob-imported trait of the same name.
    fn traits_of(&self, module: DefId) -> Vec<TraitInScope> {
        let mut resolver = Resolver::new(self);
        let graph = resolver.glob_graph(module, |_, _| true);
        let mut origins: FxHashMap<(Name, DefId), Vec<(DefId, Binding)>> = FxHashMap::default();
        for &node in &graph.nodes {
            for (name, binding) in self.written_types(&mut resolver, node) {
                if let Res::Def(def) = binding.0
                    && self.def(def).is_trait()
                {
                    let found = origins.entry((name, def)).or_default();
                    found.push((node, binding));
                }
            }
        }
        let in_scope = |((name, def), origins): ((Name, DefId), Vec<(DefId, Binding)>)| {
            let (res, _) = match origins.iter().find(|origin| origin.0 == module) {
                Some(own) => own.1,
                // Each `use Trait as _` acts as a unique name, so nothing shadows it.
                None if name == "_" => self.through_globs(&graph, name, origins)?,
                None => resolver.binding(module, name, Namespace::Type)?,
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

    /// The bindings of the loaded items of `node`, and of its named imports in the type namespace.
    pub(super) fn written_types(
        &self,
        resolver: &mut Resolver,
        node: DefId,
    ) -> Vec<(Name, Binding)> {
        let Some(data) = self.def(node).as_module() else {
            return Vec::new();
        };
        let items = data.items.borrow().clone().into_iter();
        let mut found: Vec<_> = items.map(|(key, binding)| (key.0, binding)).collect();
        for (name, imports) in data.imports.borrow().clone() {
            let bindings = (imports.iter()).filter_map(|i| resolver.import(i, Namespace::Type));
            found.extend(bindings.map(|binding| (name, binding)));
        }
        found
    }
}
