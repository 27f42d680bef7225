//! What a module imports from crates that cannot be read. rustc can load those, and so is asked about them.

use super::resolve::Search;
use super::*;

/// An import that may bring a trait into scope.
#[derive(Clone, PartialEq)]
pub struct UnreadableImport {
    /// A `use` item for a probe.
    pub item: String,
    pub source: Unavailable,
}

/// The path of `res` in a probe, if it is in such a crate.
fn probe_path(res: Res) -> Option<(String, Unavailable)> {
    let Res::Unavailable(source @ Unavailable::Crate(path, _), _) = res else {
        return None;
    };
    let segments = path.as_str().split("::").map(|name| format!("::r#{name}"));
    Some((segments.collect(), source))
}

impl Search<'_> {
    /// The paths of the globs of such crates that reach `module`, directly or through other globs.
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

    /// What `name` is if one of those globs has it.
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
    /// Those of `module` and of the scopes around it.
    pub fn unreadable_imports(&self, module: DefId) -> Rc<[UnreadableImport]> {
        if !self.probes.has_crates() {
            return Rc::default();
        }
        if let Some(known) = self.unreadable_imports.borrow().get(&module) {
            return known.clone();
        }
        let (mut search, mut found) = (Search::new(self), Vec::new());
        for scope in self.scopes(module) {
            let mut add = |(path, source): (String, Unavailable), end: &str| {
                let item = format!("use {path}{end};");
                found.push(UnreadableImport { item, source });
            };
            (search.unreadable_globs(scope).into_iter()).for_each(|glob| add(glob, "::*"));
            for node in search.glob_graph(scope, |_, _| true).nodes {
                let types = self.written_types(&mut search, node).into_iter();
                (types.filter_map(|(_, (res, _))| probe_path(res)))
                    .for_each(|path| add(path, " as _"));
            }
        }
        let mut known = self.unreadable_imports.borrow_mut();
        known.entry(module).or_insert(found.into()).clone()
    }
}
