//! Imports from crates whose source cannot be read.
//!
//! Such an import may shadow a name, or bring a trait into scope. rustc can load the crate from its
//! metadata, so probes ask rustc about it.

use super::*;

/// An import from an unreadable crate, which may bring a trait into scope.
#[derive(Clone, PartialEq)]
pub struct UnreadableImport {
    /// The same import, as a `use` item for a probe.
    pub item: String,
    pub source: Unavailable,
}

/// The path by which a probe can name `res`, if it is in an unreadable crate.
fn probe_path(res: Res) -> Option<(String, Unavailable)> {
    let Res::Unavailable(source @ Unavailable::Crate(path, _), _) = res else {
        return None;
    };
    let segments = path.as_str().split("::").map(|name| format!("::r#{name}"));
    Some((segments.collect(), source))
}

impl Resolver<'_> {
    /// The globs of unreadable crates that `module` imports, directly or through other globs.
    fn unreadable_globs(&mut self, module: DefId) -> Vec<(String, Unavailable)> {
        let (map, mut found) = (self.map, Vec::new());
        let graph = self.glob_graph(module, |_, node| !map.def(node).krate.is_library());
        let nodes = (graph.nodes.iter()).filter(|&&node| !map.def(node).krate.is_library());
        for data in nodes.filter_map(|&node| map.def(node).as_module()) {
            let globs = data.globs.borrow().clone();
            found.extend((globs.iter()).filter_map(|glob| probe_path(self.glob_source(glob)?)));
        }
        found
    }

    /// Resolves `name` if rustc finds it in one of those globs.
    pub(super) fn in_unreadable_glob(
        &mut self,
        module: DefId,
        name: Name,
        namespace: Namespace,
    ) -> Option<Res> {
        if !self.map.probes.has_crates() {
            return None;
        }
        let mut globs = self.unreadable_globs(module).into_iter();
        let (_, source) = globs.find(|glob| !self.map.glob_lacks(&glob.0, name, namespace))?;
        Some(source.child(name))
    }
}

impl DefMap {
    /// The imports from unreadable crates that are in scope in `module`.
    pub fn unreadable_imports(&self, module: DefId) -> Rc<[UnreadableImport]> {
        if !self.probes.has_crates() {
            return Rc::default();
        }
        self.memos.unreadable_imports.get(module, || {
            let (mut resolver, mut found) = (Resolver::new(self), Vec::new());
            for scope in self.scopes(module) {
                let mut add = |(path, source): (String, Unavailable), end: &str| {
                    let item = format!("use {path}{end};");
                    found.push(UnreadableImport { item, source });
                };
                (resolver.unreadable_globs(scope).into_iter()).for_each(|glob| add(glob, "::*"));
                for node in resolver.glob_graph(scope, |_, _| true).nodes {
                    let types = self.written_types(&mut resolver, node).into_iter();
                    (types.filter_map(|(_, (res, _))| probe_path(res)))
                        .for_each(|path| add(path, " as _"));
                }
            }
            found.into()
        })
    }
}
