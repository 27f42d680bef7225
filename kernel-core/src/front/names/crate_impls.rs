//! Decides when the impls of a crate are loaded.
//!
//! rustc decodes a dependency's impls from its metadata by trait (`rustc_middle::ty::trait_def`).
//! Here they must be found in its source, which is done as late as possible.
//!
//! By the orphan rules, each impl names a type or trait of its own crate. So no impl of a crate
//! matters until a query involves one of those, and the crate becomes *needed*. A crate that a
//! kernel does not use costs only the modules that its imports pass through.
//!
//! A large crate has thousands of impls, and parsing all their headers would take seconds. So a
//! needed dependency's impls are indexed by trait and by a type that the header names.
//! `impl Mul<Vec3> for f32` is parsed only when the solver looks for a `Mul` whose argument is
//! `Vec3` or is not yet inferred.

use proc_macro2::Span;

use super::lazy_items::LazyItem;
use super::*;
use crate::front::syntax::item_tree::{ImplKey, TextRange};

/// Something that may be or contain an impl.
pub(super) enum ImplSource {
    /// A module whose file has not been scanned.
    Module(DefId),
    /// A lazy item that is an impl, or whose body may contain one.
    Item(Rc<LazyItem>),
    Impl(DefId),
    /// A body that may contain an impl, or a module whose queued macros may expand to one.
    Body(DefId),
}

/// A macro that could not be expanded.
#[derive(Clone, Copy)]
pub struct FailedMacro {
    module: DefId,
    pub pos: Pos,
    pub error: DeferredError,
}

/// What remains to be loaded of a crate before all its impls are known.
#[derive(Default)]
pub(super) struct CrateImpls {
    are_needed: Cell<bool>,
    /// This field and the next three hold the deferred [`ImplSource`]s, by kind.
    modules: RefCell<Vec<DefId>>,
    items: RefCell<Vec<Rc<LazyItem>>>,
    impls: RefCell<Vec<DefId>>,
    pub bodies: RefCell<Vec<DefId>>,
    /// The crate's macro invocations that could not be expanded.
    unexpanded: RefCell<Vec<FailedMacro>>,
    /// The direct dependencies that the crate has named so far.
    pub dependencies: RefCell<FxHashSet<CrateId>>,
}

/// The lazy impls of one trait, grouped by their key and the module that defines the key's type.
type TraitImpls = FxHashMap<Option<(DefId, ImplKey)>, Vec<Rc<LazyItem>>>;

/// The work that is left before all the impls of the needed crates are known.
#[derive(Default)]
pub(super) struct ImplQueue {
    needed_crates: Cell<usize>,
    /// The needed crates whose [`CrateImpls`] are not empty.
    crates: RefCell<Vec<CrateId>>,
    /// The impls that the trait solver has not indexed yet.
    pub impls: RefCell<Vec<DefId>>,
    /// The bodies that may hold impls or kernels, and the modules whose macros may.
    pub bodies: RefCell<Vec<DefId>>,
    /// The impls of dependencies that are not loaded yet, by trait.
    by_trait: RefCell<FxHashMap<DefId, TraitImpls>>,
    /// The resolutions of those impls' trait paths, by module and text.
    trait_paths: Memo<(DefId, Name), Option<Res>>,
}

impl DefMap {
    /// How many crates' impls are needed. If this grows while a body is checked, impls may have
    /// been missed.
    pub fn needed_crate_count(&self) -> usize {
        self.impl_queue.needed_crates.get()
    }

    /// The impls that were loaded since the last call.
    pub fn take_new_impls(&self) -> Vec<DefId> {
        self.impl_queue.impls.take()
    }

    /// Takes a body that the caller must lower, or a module whose macros it must expand, to find
    /// the items inside.
    pub fn next_queued_body(&self) -> Option<DefId> {
        self.impl_queue.bodies.borrow_mut().pop()
    }

    /// Records that a query involves a type or trait of `krate`, so that all its impls must be
    /// found.
    pub fn need_impls(&self, krate: CrateId) {
        let impls = &self.krate(krate).impls;
        if !krate.is_library() && !impls.are_needed.replace(true) {
            self.impl_queue.needed_crates.update(|count| count + 1);
            self.impl_queue.crates.borrow_mut().push(krate);
        }
    }

    /// Sets aside a possible source of impls until those of `krate` are needed.
    pub(super) fn defer(&self, krate: CrateId, source: ImplSource) {
        let impls = &self.krate(krate).impls;
        match source {
            ImplSource::Module(module) => impls.modules.borrow_mut().push(module),
            ImplSource::Item(item) => impls.items.borrow_mut().push(item),
            ImplSource::Impl(def) => impls.impls.borrow_mut().push(def),
            ImplSource::Body(def) => impls.bodies.borrow_mut().push(def),
        }
        let mut unfinished = self.impl_queue.crates.borrow_mut();
        if (krate.is_library() || impls.are_needed.get()) && !unfinished.contains(&krate) {
            unfinished.push(krate);
        }
    }

    /// Moves what the needed crates have deferred into the [`ImplQueue`].
    pub fn load_needed_crates(&self) {
        while let Some(krate) = { self.impl_queue.crates.borrow_mut().pop() } {
            let impls = &self.krate(krate).impls;
            self.load_modules(krate);
            self.load_macro_callers(impls.items.take());
            self.impl_queue
                .impls
                .borrow_mut()
                .extend(impls.impls.take());
            self.impl_queue
                .bodies
                .borrow_mut()
                .extend(impls.bodies.take());
        }
    }

    /// Records that a macro at `scope` cannot be expanded, so that its crate may have unknown
    /// impls.
    pub fn note_unexpanded(&self, scope: &Scope, span: Span, error: DeferredError) {
        let (module, pos) = (scope.module, self.files.pos(span));
        let failed = &self.krate(self.def(module).krate).impls.unexpanded;
        failed.borrow_mut().push(FailedMacro { module, pos, error });
    }

    /// An unexpanded macro that may have written impls for `adt`, because the type can be named
    /// where it is invoked.
    pub fn unexpanded_macro_near(&self, adt: DefId) -> Option<FailedMacro> {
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

    /// Whether all the impls for `adt` can be found. That is never so for the device library, which
    /// models only a part of std.
    pub fn has_only_known_impls(&self, adt: DefId) -> bool {
        !self.def(adt).krate.is_library() && self.unexpanded_macro_near(adt).is_none()
    }

    /// Scans the file of every module of `krate`.
    pub(super) fn load_modules(&self, krate: CrateId) {
        while let Some(module) = { self.krate(krate).impls.modules.borrow_mut().pop() } {
            self.load_contents(module);
        }
    }

    /// Whether `krate` is known to depend on `other`, directly or not.
    pub fn depends_on(&self, krate: CrateId, other: CrateId) -> bool {
        let direct = &self.krate(krate).impls.dependencies;
        let is_direct = || direct.borrow().contains(&other);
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

    /// Files a lazy impl under the trait that `path` resolves to, and under its key.
    pub(super) fn register_trait_impl(
        &self,
        item: &Rc<LazyItem>,
        path: TextRange,
        impl_key: Option<ImplKey>,
    ) {
        let scope = &item.context.scope;
        let text = &self.files.get(item.file).text[path.range()];
        let key = (scope.module, Name::new(text));
        let of = self.impl_queue.trait_paths.get(key, || {
            let path = syn::parse2(self.files.lex_part(item.file, path, "")).ok()?;
            self.resolve_path(scope, &path, Namespace::Type)
        });

        match of {
            Some(Res::Def(of)) => {
                let mut groups = self.impl_queue.by_trait.borrow_mut();
                let impl_key = impl_key.map(|impl_key| (scope.module, impl_key));
                let group = groups.entry(of).or_default().entry(impl_key);
                group.or_default().push(item.clone());
            }
            Some(Res::Unavailable(..)) => {}
            None => self.load_item(item),
        }
    }

    /// Loads the impls of the trait `of` that may apply when its arguments at these positions are
    /// these ADTs.
    pub fn load_trait_impls(&self, of: DefId, adts: impl Iterator<Item = (usize, DefId)>) {
        let key = |(position, adt)| {
            let Def { name, scope, .. } = self.def(adt);
            let name = *name;
            Some((scope.module, ImplKey { position, name }))
        };
        let items = match self.impl_queue.by_trait.borrow_mut().get_mut(&of) {
            Some(groups) => (adts.map(key).chain([None]))
                .flat_map(|key| groups.remove(&key).unwrap_or_default())
                .collect(),
            None => return,
        };
        self.load_items(items);
    }

    /// Loads the impls of the trait `of` that have any ADT at one of these argument positions.
    pub fn load_trait_impls_at(&self, of: DefId, positions: &[usize]) {
        let items = match self.impl_queue.by_trait.borrow_mut().get_mut(&of) {
            Some(groups) => groups
                .extract_if(|key, _| key.is_some_and(|key| positions.contains(&key.1.position)))
                .flat_map(|(_, items)| items)
                .collect(),
            None => return,
        };
        self.load_items(items);
    }
}
