//! Globs of std's modules, which may hold more than the device library's do.

use super::resolve::Search;
use super::*;
use crate::front::syntax::hygiene::cannot_be_raw;

impl Search<'_> {
    /// The paths of std's modules and enums that globs may bring into `module`.
    fn std_globs(&mut self, module: DefId) -> Vec<Name> {
        let map = self.map;
        let graph = self.glob_graph(module, |_, node| !map.def(node).krate.is_library());
        let sources = graph.nodes[1..].iter();
        sources.filter_map(|&node| map.std_path(node)).collect()
    }

    /// Whether `name` looks like an intrinsic, and a glob in `module` brings those. Dead code names many
    /// that the device library lacks, and a probe that found one would start the job again.
    pub(super) fn may_be_intrinsic(&mut self, module: DefId, name: Name) -> bool {
        let is_arch = |source: &Name| source.as_str().starts_with("::std::arch::");
        name.as_str().starts_with(['_', 'v']) && self.std_globs(module).iter().any(is_arch)
    }

    /// What `name` is if a glob in `module` brings it from std, though the device library lacks it.
    pub(super) fn only_in_std(
        &mut self,
        module: DefId,
        name: Name,
        namespace: Namespace,
    ) -> Option<Res> {
        let map = self.map;
        let mut sources = self.std_globs(module).into_iter();
        let source = sources.find(|source| !map.glob_lacks(source.as_str(), name, namespace))?;
        let error = DeferredError::device(
            format!(
                "`{name}` comes from the glob of `{}`, and has no device version",
                &source.as_str()[2..]
            ),
            format!("if you mean another `{name}`, import it by name beside the glob"),
        );
        Some(Res::Unavailable(Unavailable::Error(error), name))
    }
}

impl DefMap {
    /// Whether rustc finds no `name` in a glob of the module whose path is `source`.
    pub(super) fn glob_lacks(&self, source: &str, name: Name, namespace: Namespace) -> bool {
        let (fallback, mention) = match namespace {
            _ if cannot_be_raw(name) => return true,
            Namespace::Type => (
                format!("type r#{name} = self::Holds"),
                format!("let _: r#{name} = ()"),
            ),
            Namespace::Value => (
                format!("const r#{name}: Holds = self::HOLDS"),
                format!("let () = r#{name}"),
            ),
            // rustc refuses a macro from a glob that hides another.
            Namespace::Macro => return true,
        };
        let probe = format!("fn probe() {{ {fallback}; {{ use {source}::*; {mention}; }} }}");
        self.probes.holds(probe)
    }

    /// The paths of the globs of std that are in scope in `module`.
    pub fn std_globs_in_scope(&self, module: DefId) -> Vec<Name> {
        let mut search = Search::new(self);
        (self
            .scopes(module)
            .flat_map(|scope| search.std_globs(scope)))
        .collect()
    }

    /// The shortest path of an item of the device's `core`, which is the one that it has in std.
    pub fn std_path(&self, def: DefId) -> Option<Name> {
        let item = self.def(def);
        if item.krate != CrateId::CORE {
            return None;
        }
        if let Some(&known) = self.std_paths.borrow().get(&def) {
            return known;
        }
        if def == self.krate(CrateId::CORE).root {
            return Some(Name::new("::std"));
        }
        let exports = |&module: &DefId| {
            let binding = Search::new(self).binding(module, item.name, Namespace::Type);
            binding == Some((Res::Def(def), Visibility::Public))
        };
        let around = Vec::from_iter(self.ancestors(item.scope.module));
        let parent =
            (around.into_iter().rev().filter(exports)).find_map(|module| self.std_path(module));
        let path = parent.map(|parent| Name::new(&format!("{parent}::{}", item.name)));
        self.std_paths.borrow_mut().insert(def, path);
        path
    }
}
