//! A crate and all that has been worked out about it.
//!
//! Every fact is a query that runs on first use. They form one cycle by nature: an array's length
//! is a type, and takes the whole front end to evaluate.

use std::cell::{Cell, RefCell};
use std::hash::Hash;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::assumptions::TypeAssumption;
use super::dep_tracking::LocalModules;
use super::hir;
use super::infer::TypedBody;
use super::intern::{DeferredError, Name};
use super::layout::Layout;
use super::lower::{Constant, ConstantKey};
use super::names::{CrateId, DefId, DefMap, Namespace, Unavailable};
use super::probes::Probes;
use super::traits::{Callee, ImplIndex};
use super::types::{Args, Generics, Head, Predicate, Signature, TraitRef, Ty};
use crate::CrateSource;

/// The answers to one query. `None` marks a question that is being answered.
pub struct Cache<K, V>(RefCell<FxHashMap<K, Option<V>>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Cache(RefCell::default())
    }
}

impl<K: Copy + Eq + Hash, V: Clone> Cache<K, V> {
    /// The answer for `key`; `cycle` gives it if it turns out to depend on itself.
    pub fn get(&self, key: K, cycle: impl FnOnce() -> V, compute: impl FnOnce() -> V) -> V {
        let known = self.0.borrow().get(&key).cloned();
        if let Some(answer) = known {
            return answer.unwrap_or_else(cycle);
        }
        self.0.borrow_mut().insert(key, None);
        let answer = compute();
        self.0.borrow_mut().insert(key, Some(answer.clone()));
        answer
    }
}

impl<K: Copy + Eq + Hash, V: Clone> Cache<K, Result<V, DeferredError>> {
    /// The answer for `key`, or an error if it depends on itself.
    pub fn try_get(
        &self,
        key: K,
        compute: impl FnOnce() -> Result<V, DeferredError>,
    ) -> Result<V, DeferredError> {
        self.get(key, || Err(Program::cycle()), compute)
    }
}

#[derive(Default)]
pub struct Caches {
    library_paths: Cache<(CrateId, &'static str), Option<DefId>>,
    syntax: Cache<DefId, Result<Rc<hir::Body>, DeferredError>>,
    pub generics: Cache<DefId, Rc<Generics>>,
    pub predicates: Cache<DefId, Rc<[Predicate]>>,
    pub bounds: Cache<DefId, Rc<[Predicate]>>,
    pub existential_bounds: Cache<(Ty, Ty), Rc<[Predicate]>>,
    pub may_be_unsized: Cache<DefId, bool>,
    pub types: Cache<DefId, Ty>,
    pub fields: Cache<DefId, Args>,
    pub signatures: Cache<DefId, Signature>,
    pub impl_traits: Cache<DefId, Option<TraitRef>>,
    /// The type that each anonymous constant must have.
    pub anonymous_types: RefCell<FxHashMap<DefId, Ty>>,
    /// How deep the lowering of type syntax is.
    pub lowering_depth: Cell<u32>,
    pub impls: RefCell<ImplIndex>,
    pub environments: Cache<DefId, Rc<[Predicate]>>,
    pub revealed: RefCell<FxHashMap<Ty, Ty>>,
    pub callees: Cache<(DefId, Args), Result<Callee, DeferredError>>,
    pub bodies: Cache<DefId, Result<Rc<TypedBody>, DeferredError>>,
    pub constants: Cache<ConstantKey, Result<Rc<Constant>, DeferredError>>,
    pub stand_ins: Cache<Unavailable, Option<DefId>>,
    /// Why each stand-in for another crate's function has no code.
    pub missing_bodies: RefCell<FxHashMap<DefId, DeferredError>>,
    /// How often each set of alike kernels, by its first, has been asked for with these arguments.
    pub twin_requests: RefCell<FxHashMap<(DefId, Vec<String>), usize>>,
    /// What types are taken to lack.
    pub assumed: RefCell<Vec<(Ty, TypeAssumption)>>,
    /// How many of those, and of the assumed names, earlier kernels have had confirmed.
    pub confirmed: Cell<(usize, usize)>,
    pub type_ids: RefCell<FxHashMap<Ty, u64>>,
    pub discriminants: Cache<DefId, Result<i128, DeferredError>>,
    pub layouts: Cache<Ty, Result<Rc<Layout>, DeferredError>>,
}

pub struct Program {
    map: DefMap,
    pub caches: Caches,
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
            caches: Caches::default(),
        }
    }

    pub fn cycle() -> DeferredError {
        DeferredError::invalid("this definition depends on itself")
    }

    /// Finds all that the crates whose impls are needed define inside code and macros.
    pub fn read_bodies(&self) {
        loop {
            self.load_needed_crates();
            let Some(def) = self.next_queued_body() else {
                return;
            };
            if self.def(def).as_module().is_some() {
                self.expand_invocations(def);
            } else if self.assoc_items(def).is_empty() && self.body_may_define(def) {
                // Only its items are wanted here; its errors matter if it is called.
                let _ = self.syntax(def);
            }
        }
    }

    /// The same, with `krate` among them.
    pub fn read_whole_crate(&self, krate: CrateId) {
        self.need_impls(krate);
        self.read_bodies();
    }

    /// The code of a function or constant.
    pub fn syntax(&self, def: DefId) -> Result<Rc<hir::Body>, DeferredError> {
        self.caches
            .syntax
            .try_get(def, || hir::lower(self, def).map(Rc::new))
    }

    /// A definition that the device's `core` must have, by a path such as `ops::Add`.
    pub fn core(&self, path: &'static str) -> DefId {
        self.library_item(CrateId::CORE, path)
    }

    /// The same for either crate of the device library.
    pub fn library_item(&self, krate: CrateId, path: &'static str) -> DefId {
        let inherent = || {
            let (owner, name) = path.rsplit_once("::")?;
            let impls = self.inherent_impls(Head::Adt(self.library_path(krate, owner)?));
            impls
                .iter()
                .find_map(|&item| self.assoc_item(item, Name::new(name), Namespace::Value))
        };
        let find = || self.library_path(krate, path).or_else(inherent);
        let found = self.caches.library_paths.get((krate, path), || None, find);
        found.unwrap_or_else(|| panic!("the device library lacks `{path}`"))
    }
}
