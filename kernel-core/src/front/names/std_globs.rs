//! Glob imports from std, which may bring more names than the device library has.
//!
//! If `use std::panic::*` imports a `set_hook` that the device library lacks, a lookup here would
//! pass over the glob and find some outer `set_hook`, unlike rustc. So whenever a lookup passes
//! over such a glob, a probe asks rustc to confirm that the name is not in it.

use super::*;
use crate::front::syntax::keywords::cannot_be_raw;

impl Resolver<'_> {
    /// The paths of the modules and enums of std that `module` imports by glob, directly or through
    /// other globs.
    fn std_globs(&mut self, module: DefId) -> Vec<Name> {
        let map = self.map;
        let graph = self.glob_graph(module, |_, node| !map.def(node).krate.is_library());
        let sources = graph.nodes[1..].iter();
        sources.filter_map(|&node| map.std_path(node)).collect()
    }

    /// Whether `name` looks like an intrinsic and `module` has a glob of `std::arch`. Such names
    /// are not probed: dead code names many that the device library lacks, and each failed probe
    /// restarts the job.
    pub(super) fn may_be_intrinsic(&mut self, module: DefId, name: Name) -> bool {
        let is_arch = |source: &Name| source.as_str().starts_with("::std::arch::");
        name.as_str().starts_with(['_', 'v']) && self.std_globs(module).iter().any(is_arch)
    }

    /// Resolves `name` to an error if a glob in `module` imports it from std although the device
    /// library lacks it.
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
    /// Whether rustc finds no `name` in a glob import of the path `source`. The probe declares a
    /// name of its own, which the glob would shadow.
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
            // rustc forbids a glob to shadow another macro.
            Namespace::Macro => return true,
        };
        let probe = format!("fn probe() {{ {fallback}; {{ use {source}::*; {mention}; }} }}");
        self.probes.holds(probe)
    }

    /// The paths of the globs of std that are in scope in `module`.
    pub fn std_globs_in_scope(&self, module: DefId) -> Vec<Name> {
        let mut resolver = Resolver::new(self);
        let scopes = self.scopes(module);
        scopes.flat_map(|scope| resolver.std_globs(scope)).collect()
    }
}
