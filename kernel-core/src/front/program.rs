//! A crate, its dependencies, and everything that has been computed about them.
//!
//! [`Program`] plays the part of rustc's `TyCtxt`. Each module of the front end adds its queries to
//! it as methods, and keeps their results in a `Tables` struct whose fields only that module can
//! see. The queries form a cycle by nature: an array's length is part of a type, and evaluating it
//! takes the whole front end.

use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use super::dep_tracking::LocalModules;
use super::error::DeferredError;
use super::intern::Name;
use super::names::{CrateId, DefId, DefMap, Namespace};
use super::probes::Probes;
use super::query::QueryCache;
use super::types::Head;
use super::{assumptions, hir, infer, kernel, layout, lower, traits, types};
use crate::CrateSource;

/// The results of the queries, by the module that computes them.
#[derive(Default)]
pub(super) struct Tables {
    library_items: QueryCache<(CrateId, &'static str), Option<DefId>>,
    hir_bodies: QueryCache<DefId, Result<Rc<hir::Body>, DeferredError>>,
    pub types: types::Tables,
    pub traits: traits::Tables,
    pub infer: infer::Tables,
    pub layout: layout::Tables,
    pub lower: lower::Tables,
    pub assumptions: assumptions::Tables,
    pub kernel: kernel::Tables,
}

/// The context of every query. It dereferences to the results of name resolution.
pub struct Program {
    map: DefMap,
    tables: Tables,
}

impl Deref for Program {
    type Target = DefMap;
    fn deref(&self) -> &DefMap {
        &self.map
    }
}

impl Program {
    pub fn new(
        source: Arc<dyn CrateSource>,
        local: Rc<LocalModules>,
        probes: Rc<Probes>,
    ) -> Program {
        Program {
            map: DefMap::new(source, local, probes),
            tables: Tables::default(),
        }
    }

    pub(super) fn tables(&self) -> &Tables {
        &self.tables
    }

    /// Collects the items that are defined inside function bodies and macro calls, in each crate
    /// whose impls are needed. An impl applies everywhere, no matter where it is written.
    pub fn read_bodies(&self) {
        loop {
            self.load_needed_crates();
            let Some(def) = self.next_queued_body() else {
                return;
            };
            if self.def(def).as_module().is_some() {
                self.expand_invocations(def);
            } else if self.assoc_items(def).is_empty() && self.body_may_define(def) {
                // Only the body's items are wanted here. Its errors matter only if it is called.
                let _ = self.syntax(def);
            }
        }
    }

    /// Collects every item of `krate`, including those inside function bodies and macro calls.
    pub fn read_whole_crate(&self, krate: CrateId) {
        self.need_impls(krate);
        self.read_bodies();
    }

    /// Returns the HIR of a function or constant.
    pub fn syntax(&self, def: DefId) -> Result<Rc<hir::Body>, DeferredError> {
        let compute = || hir::lower(self, def).map(Rc::new);
        self.tables.hir_bodies.try_get(def, compute)
    }

    /// Finds an item of the device's `core` by a path such as `ops::Add`. rustc uses lang items.
    pub fn core(&self, path: &'static str) -> DefId {
        self.library_item(CrateId::CORE, path)
    }

    /// Finds an item of either crate of the device library, and panics if it is missing.
    pub fn library_item(&self, krate: CrateId, path: &'static str) -> DefId {
        let inherent = || {
            let (owner, name) = path.rsplit_once("::")?;
            let impls = self.inherent_impls(Head::Adt(self.library_path(krate, owner)?));
            impls
                .iter()
                .find_map(|&item| self.assoc_item(item, Name::new(name), Namespace::Value))
        };
        let find = || self.library_path(krate, path).or_else(inherent);
        let found = self.tables.library_items.get((krate, path), || None, find);
        found.unwrap_or_else(|| panic!("the device library lacks `{path}`"))
    }
}
