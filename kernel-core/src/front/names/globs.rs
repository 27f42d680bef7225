//! What globs bring into a module.
//!
//! Globs may form cycles, and may lead to one item by several routes of different visibility. So a
//! lookup first finds the graph of the modules that it can reach. It then passes bindings back along
//! the globs until nothing changes. Each module keeps the most visible form of what it is given:
//!
//! ```text
//! mod a { pub fn f() {} }
//! mod b { use crate::a::*; }                        // has `f`, in private
//! mod c { pub use crate::a::*; }                    // has `f`, in public
//! mod d { pub use crate::{b::*, c::*, d::*}; }      // has `f` from `c` alone, in public
//! ```

use super::resolve::{Binding, Search};
use super::*;

/// The modules and enums that globs lead to from one module.
pub(super) struct GlobGraph {
    /// That module, then the others.
    pub nodes: Vec<DefId>,
    /// For each node, the module and visibility of each glob that imports from it.
    importers: FxHashMap<DefId, Vec<(DefId, Visibility)>>,
}

/// What a module's globs make of one name.
#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    One(Res),
    Ambiguous,
}

impl Meaning {
    /// What is out of sight yields to a definition: if both existed, rustc would refuse the name.
    fn merge(self, other: Meaning) -> Meaning {
        match (self, other) {
            (_, Meaning::One(Res::Unavailable(..))) => self,
            (Meaning::One(Res::Unavailable(..)), _) => other,
            _ if self == other => self,
            _ => Meaning::Ambiguous,
        }
    }
}

impl Search<'_> {
    /// The graph from `module`. It follows the globs of another node only if `goes_on` says so.
    pub fn glob_graph(
        &mut self,
        module: DefId,
        mut goes_on: impl FnMut(&mut Self, DefId) -> bool,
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
            self.map.read_scope(importer);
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
                    queue.extend(goes_on(self, source).then_some(source));
                }
            }
        }
        graph
    }
}

impl DefMap {
    /// What reaches the first node of `graph`, if each of `origins` has its binding of `name`.
    pub(super) fn through_globs(
        &self,
        graph: &GlobGraph,
        name: Name,
        origins: Vec<(DefId, Binding)>,
    ) -> Option<Binding> {
        let mut known: FxHashMap<DefId, (Meaning, Visibility)> = FxHashMap::default();
        let mut queue: Vec<_> = (origins.into_iter())
            .map(|(node, (res, visibility))| (node, Meaning::One(res), visibility))
            .collect();
        while let Some((source, meaning, visibility)) = queue.pop() {
            for &(importer, limit) in graph.importers.get(&source).into_iter().flatten() {
                if !self.is_visible(visibility, importer) {
                    continue;
                }
                let mut new = (meaning, self.narrower(visibility, limit));
                let old = known.get(&importer).copied();
                if let Some(old) = old {
                    new = (old.0.merge(new.0), self.wider(old.1, new.1));
                }
                if old != Some(new) {
                    known.insert(importer, new);
                    let (meaning, visibility) = self.unless_shadowed(importer, name, new);
                    queue.push((importer, meaning, visibility));
                }
            }
        }
        let module = graph.nodes[0];
        Some(
            match self.unless_shadowed(module, name, *known.get(&module)?) {
                (Meaning::One(res), visibility) => (res, visibility),
                (Meaning::Ambiguous, visibility) => {
                    let error =
                        DeferredError::ambiguous(format!("several globs import a `{name}`"));
                    (
                        Res::Unavailable(Unavailable::Error(error), name),
                        visibility,
                    )
                }
            },
        )
    }

    /// A call in `module` that cannot be expanded may define any name of the user's.
    fn unless_shadowed(
        &self,
        module: DefId,
        name: Name,
        found: (Meaning, Visibility),
    ) -> (Meaning, Visibility) {
        let unexpanded = self.module(module).unexpanded.borrow();
        match (
            found.0,
            unexpanded.iter().find(|call| call.likely.is_some()),
        ) {
            (Meaning::One(res), Some(call))
                if name != "_" && self.is_users(res) && !self.is_macro(res) =>
            {
                let ambiguity = call.ambiguity(name);
                (Meaning::One(ambiguity), Visibility::Public)
            }
            _ => found,
        }
    }

    fn is_macro(&self, res: Res) -> bool {
        matches!(res, Res::Def(def) if matches!(self.def(def).kind, DefKind::Macro(_) | DefKind::ProcMacro(_)))
    }
}
