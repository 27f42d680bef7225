//! When the impls of a crate are read.
//!
//! By the orphan rules, each impl names a type or trait of its own crate. So none matters until a
//! question involves one of those, and a crate that a kernel does not use costs only the modules
//! that its imports pass through.
//!
//! A large crate has thousands of impls, and parsing their headers would take seconds. So those of
//! a dependency then wait by trait, and by a type that the header names: `impl Mul<Vec3> for f32` is
//! parsed when a `Mul` is sought whose second argument is `Vec3`, or is yet to be inferred.

use proc_macro2::Span;

use super::unread::Unread;
use super::*;
use crate::front::syntax::item_tree::{Anchor, Excerpt};

/// Where an impl may be.
pub(super) enum ImplSource {
    /// A module whose file has not been skimmed.
    Module(DefId),
    /// The text of an impl, or of an item whose code may hold one.
    Item(Rc<Unread>),
    Impl(DefId),
    /// Code that may hold one, or a module whose pending macros may.
    Body(DefId),
}

/// A macro that could not be expanded.
#[derive(Clone, Copy)]
pub struct FailedMacro {
    module: DefId,
    pub pos: Pos,
    pub error: DeferredError,
}

/// What is left to read of a crate before its impls are known.
#[derive(Default)]
pub(super) struct CrateImpls {
    are_needed: Cell<bool>,
    /// Each kind of [`ImplSource`].
    modules: RefCell<Vec<DefId>>,
    items: RefCell<Vec<Rc<Unread>>>,
    impls: RefCell<Vec<DefId>>,
    pub bodies: RefCell<Vec<DefId>>,
    /// The macros in it that could not be expanded.
    unexpanded: RefCell<Vec<FailedMacro>>,
    /// The crates that it has been seen to depend on.
    pub dependencies: RefCell<FxHashSet<CrateId>>,
}

/// The unread impls of one trait, by their anchor and the module that defines its type.
pub(super) type TraitImpls = FxHashMap<Option<(DefId, Anchor)>, Vec<Rc<Unread>>>;

impl DefMap {
    pub fn needed_crate_count(&self) -> usize {
        self.needed_crates.get()
    }

    pub fn take_new_impls(&self) -> Vec<DefId> {
        self.new_impls.take()
    }

    pub fn next_queued_body(&self) -> Option<DefId> {
        self.unread_bodies.borrow_mut().pop()
    }

    pub fn overlay_functions(&self) -> Vec<DefId> {
        self.overlays.borrow().clone()
    }

    /// Notes that a question has involved a type or trait of `krate`, so that all its impls must be found.
    pub fn need_impls(&self, krate: CrateId) {
        let impls = &self.krate(krate).impls;
        if !krate.is_library() && !impls.are_needed.replace(true) {
            self.needed_crates.set(self.needed_crates.get() + 1);
            self.unfinished_crates.borrow_mut().push(krate);
        }
    }

    /// Keeps something of `krate` that may be or hold an impl, until its impls are needed.
    pub(super) fn defer(&self, krate: CrateId, source: ImplSource) {
        let impls = &self.krate(krate).impls;
        match source {
            ImplSource::Module(module) => impls.modules.borrow_mut().push(module),
            ImplSource::Item(item) => impls.items.borrow_mut().push(item),
            ImplSource::Impl(def) => impls.impls.borrow_mut().push(def),
            ImplSource::Body(def) => impls.bodies.borrow_mut().push(def),
        }
        let mut unfinished = self.unfinished_crates.borrow_mut();
        if (krate.is_library() || impls.are_needed.get()) && !unfinished.contains(&krate) {
            unfinished.push(krate);
        }
    }

    /// Takes up what the crates whose impls are needed have deferred. That fills `new_impls` and
    /// `unread_bodies`, and the shelves of the impls that wait to be sought.
    pub fn load_needed_crates(&self) {
        while let Some(krate) = { self.unfinished_crates.borrow_mut().pop() } {
            let impls = &self.krate(krate).impls;
            self.read_modules(krate);
            self.place_callers(impls.items.take());
            self.new_impls.borrow_mut().extend(impls.impls.take());
            self.unread_bodies.borrow_mut().extend(impls.bodies.take());
        }
    }

    /// Notes that a macro at `scope` cannot be expanded, and so its crate may have impls that are not known.
    pub fn note_unexpanded(&self, scope: &Scope, span: Span, error: DeferredError) {
        let (module, pos) = (scope.module, self.files.pos(span));
        let failed = &self.krate(self.def(module).krate).impls.unexpanded;
        failed.borrow_mut().push(FailedMacro { module, pos, error });
    }

    /// A macro that may have written impls for `adt`, as it stands where that type can be named.
    pub fn unseen_impls(&self, adt: DefId) -> Option<FailedMacro> {
        let def = self.def(adt);
        let failed = self.krate(def.krate).impls.unexpanded.borrow();
        let can_name = |failed: &FailedMacro| {
            let block =
                (self.ancestors(def.scope.module)).find(|&scope| self.module(scope).is_block);
            self.is_visible(def.visibility, failed.module)
                && block
                    .is_none_or(|block| self.is_visible(Visibility::Within(block), failed.module))
        };
        (failed.iter().copied().find(can_name)).filter(|_| !def.krate.is_library())
    }

    /// Whether `adt` is not the library's, and so has just the impls that can be found.
    pub fn has_only_known_impls(&self, adt: DefId) -> bool {
        !self.def(adt).krate.is_library() && self.unseen_impls(adt).is_none()
    }

    /// Reads the outline of every module of `krate`.
    pub(super) fn read_modules(&self, krate: CrateId) {
        while let Some(module) = { self.krate(krate).impls.modules.borrow_mut().pop() } {
            self.read_contents(module);
        }
    }

    /// Whether `krate` is known to depend on `other`, directly or not.
    pub fn depends_on(&self, krate: CrateId, other: CrateId) -> bool {
        let is_direct = || {
            self.krate(krate)
                .impls
                .dependencies
                .borrow()
                .contains(&other)
        };
        if krate == other || krate == CrateId::LOCAL || other.is_library() || is_direct() {
            return true;
        }
        let (mut queue, mut seen) = (vec![krate], FxHashSet::default());
        while let Some(next) = queue.pop() {
            let dependencies = self.krate(next).impls.dependencies.borrow();
            queue.extend(dependencies.iter().filter(|&&krate| seen.insert(krate)));
        }
        seen.contains(&other)
    }

    /// Keeps an impl of the trait `path` until one like it is sought.
    pub(super) fn shelve_impl(&self, item: &Rc<Unread>, path: Excerpt, anchor: Option<Anchor>) {
        let scope = &item.context.scope;
        let text = &self.files.get(item.file).text[path.range()];
        let key = (scope.module, Name::new(text));
        let known = self.impl_traits.borrow().get(&key).copied();
        let of = known.unwrap_or_else(|| {
            let path = syn::parse2(self.files.lex_part(item.file, path, "")).ok()?;
            self.resolve_path(scope, &path, Namespace::Type)
        });
        self.impl_traits.borrow_mut().insert(key, of);
        match of {
            Some(Res::Def(of)) => {
                let mut shelves = self.unread_impls.borrow_mut();
                let anchor = anchor.map(|anchor| (scope.module, anchor));
                let shelf = shelves.entry(of).or_default().entry(anchor);
                shelf.or_default().push(item.clone());
            }
            Some(Res::Unavailable(..)) => {}
            None => self.read_item(item),
        }
    }

    /// Reads the impls of the trait `of` that may have these ADTs, by position, as their arguments.
    pub fn load_trait_impls(&self, of: DefId, adts: impl Iterator<Item = (usize, DefId)>) {
        let key = |(position, adt)| {
            let Def { name, scope, .. } = self.def(adt);
            let name = *name;
            Some((scope.module, Anchor { position, name }))
        };
        let items = match self.unread_impls.borrow_mut().get_mut(&of) {
            Some(shelves) => (adts.map(key).chain([None]))
                .flat_map(|key| shelves.remove(&key).unwrap_or_default())
                .collect(),
            None => return,
        };
        self.read_items(items);
    }

    /// Reads the impls of the trait `of` that have any ADT at one of these positions.
    pub fn load_trait_impls_at(&self, of: DefId, positions: &[usize]) {
        let items = match self.unread_impls.borrow_mut().get_mut(&of) {
            Some(shelves) => shelves
                .extract_if(|key, _| key.is_some_and(|key| positions.contains(&key.1.position)))
                .flat_map(|(_, items)| items)
                .collect(),
            None => return,
        };
        self.read_items(items);
    }
}
