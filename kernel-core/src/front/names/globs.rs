//! Looks a name up through glob imports.
//!
//! `rustc_resolve::imports` copies every binding of a module into each module that glob-imports it,
//! until nothing changes. Here the same fixed point is computed for one name at a time.
//!
//! Globs may form cycles, and may reach one item by several routes of different visibility. So a
//! lookup first builds the graph of the modules that it can reach, stopping at any that defines the
//! name itself. A worklist then passes those bindings back along the globs. A binding crosses a
//! glob only if it is visible to the importer, and becomes no more visible than the glob. Each
//! module keeps the widest visibility that it is given, and two different definitions make the name
//! ambiguous.
//!
//! ```text
//! mod a { pub fn f() {} }
//! mod b { use crate::a::*; }                     // has a private `f`
//! mod c { pub use crate::a::*; }                 // has a public `f`
//! mod d { pub use crate::{b::*, c::*, d::*}; }   // has a public `f`, through `c` alone
//! ```

use super::*;

/// The modules and enums that can be reached from one module through glob imports.
pub(super) struct GlobGraph {
    /// The starting module comes first.
    pub nodes: Vec<DefId>,
    /// For each node, the module and the visibility of each glob that imports from it.
    importers: FxHashMap<DefId, Vec<(DefId, Visibility)>>,
}

/// What a module's glob imports make of one name.
#[derive(Clone, Copy, PartialEq)]
enum GlobRes {
    One(Res),
    Ambiguous,
}

impl GlobRes {
    /// A definition wins over an unavailable name. If both really existed, rustc would reject the
    /// name as ambiguous.
    fn merge(self, other: GlobRes) -> GlobRes {
        match (self, other) {
            (_, GlobRes::One(Res::Unavailable(..))) => self,
            (GlobRes::One(Res::Unavailable(..)), _) => other,
            _ if self == other => self,
            _ => GlobRes::Ambiguous,
        }
    }
}

impl Resolver<'_> {
    /// Builds the graph that starts at `module`. The globs of any other node are followed only if
    /// `descends` accepts it.
    pub fn glob_graph(
        &mut self,
        module: DefId,
        mut descends: impl FnMut(&mut Self, DefId) -> bool,
    ) -> GlobGraph {
        let mut graph = GlobGraph {
            nodes: vec![module],
            importers: FxHashMap::default(),
        };
        let mut queue = vec![module];
        while let Some(importer) = queue.pop() {
            let Some(data) = self.map.def(importer).as_module() else {
                continue;
            };
            self.map.load_scope(importer);
            self.expand_invocations(importer);
            let globs = data.globs.borrow().clone();
            for glob in globs {
                let Some(Res::Def(source)) = self.glob_source(&glob) else {
                    continue;
                };
                let importers = graph.importers.entry(source).or_default();
                importers.push((importer, glob.visibility));
                if importers.len() == 1 && source != module {
                    graph.nodes.push(source);
                    queue.extend(descends(self, source).then_some(source));
                }
            }
        }
        graph
    }
}

impl DefMap {
    /// Propagates the bindings of `name` in `origins` through `graph`, and returns the one that
    /// reaches its first node.
    pub(super) fn through_globs(
        &self,
        graph: &GlobGraph,
        name: Name,
        origins: Vec<(DefId, Binding)>,
    ) -> Option<Binding> {
        let mut known: FxHashMap<DefId, (GlobRes, Visibility)> = FxHashMap::default();
        let mut queue: Vec<_> = (origins.into_iter())
            .map(|(node, (res, visibility))| (node, GlobRes::One(res), visibility))
            .collect();
        while let Some((source, glob_res, visibility)) = queue.pop() {
            for &(importer, limit) in graph.importers.get(&source).into_iter().flatten() {
                if !self.is_visible(visibility, importer) {
                    continue;
                }
                let mut new = (glob_res, self.narrower(visibility, limit));
                let old = known.get(&importer).copied();
                if let Some(old) = old {
                    new = (old.0.merge(new.0), self.wider(old.1, new.1));
                }
                if old != Some(new) {
                    known.insert(importer, new);
                    let (glob_res, visibility) = self.unless_shadowed(importer, name, new);
                    queue.push((importer, glob_res, visibility));
                }
            }
        }
        let module = graph.nodes[0];
        let (glob_res, visibility) = self.unless_shadowed(module, name, *known.get(&module)?);
        let res = match glob_res {
            GlobRes::One(res) => res,
            GlobRes::Ambiguous => {
                let error = DeferredError::ambiguous(format!("several globs import a `{name}`"));
                Res::Unavailable(Unavailable::Error(error), name)
            }
        };
        Some((res, visibility))
    }

    /// Replaces `found` by an error if an unexpanded macro call in `module` could define `name`,
    /// which would shadow the glob. Names from the device library are exempt.
    fn unless_shadowed(
        &self,
        module: DefId,
        name: Name,
        found: (GlobRes, Visibility),
    ) -> (GlobRes, Visibility) {
        let unexpanded = self.module(module).unexpanded.borrow();
        let call = unexpanded.iter().find(|call| call.likely_names.is_some());
        match (found.0, call) {
            (GlobRes::One(res), Some(call))
                if name != "_" && self.is_user_defined(res) && !self.is_macro(res) =>
            {
                (GlobRes::One(call.ambiguity(name)), Visibility::Public)
            }
            _ => found,
        }
    }

    fn is_macro(&self, res: Res) -> bool {
        matches!(res, Res::Def(def) if matches!(self.def(def).kind, DefKind::Macro(_) | DefKind::ProcMacro(_)))
    }
}
