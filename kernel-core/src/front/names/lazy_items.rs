//! Loads the items of an item tree when their triggers fire.
//!
//! rustc has no counterpart, as it collects every item. Loading an item means lexing it and handing
//! it to a collector. In the local crate, each `load_*` function also records a [`DepKey`], even if
//! it finds nothing, so that the cache knows which edits could change its result.

use super::attr_macros::AttrRes;
use super::collect::ItemContext;
use super::invocations::InvocationKind;
use super::modules::Contents;
use super::*;
use crate::front::dep_tracking::DepKey;
use crate::front::syntax::files::FileId;
use crate::front::syntax::hygiene::DefinitionSite;
use crate::front::syntax::item_tree::{ItemEntry, TextRange, Trigger};
use crate::front::syntax::items::{Item, ItemKind, kept_items};
use crate::front::syntax::tokens::LazyTokens;

/// An item that has not been lexed, with all that is needed to add it to its module later.
pub(super) struct LazyItem {
    pub file: FileId,
    pub entry: Rc<ItemEntry>,
    pub context: ItemContext,
    is_loaded: Cell<bool>,
}

#[derive(Default)]
struct ByName(RefCell<FxHashMap<Name, Vec<Rc<LazyItem>>>>);

impl ByName {
    fn add(&self, name: Name, item: &Rc<LazyItem>) {
        let mut items = self.0.borrow_mut();
        items.entry(name).or_default().push(item.clone());
    }

    fn take(&self, name: Name) -> Vec<Rc<LazyItem>> {
        self.0.borrow_mut().remove(&name).unwrap_or_default()
    }
}

/// What is kept about the lazy items of all modules together.
#[derive(Default)]
pub(super) struct LazyItemIndex {
    /// The modules of the local crate that have lazy items.
    local_modules: RefCell<Vec<DefId>>,
    /// The device library's impls, by the name of each trait or type that they are for.
    library_impls: ByName,
    /// The names whose impls in the device library have been requested.
    requested_names: RefCell<FxHashSet<Name>>,
    /// The paths of attributes and derives that are known to be built in, by module.
    built_in_attrs: RefCell<FxHashSet<(DefId, Name)>>,
}

/// The lazy items of one module, grouped by their [`Trigger`].
#[derive(Default)]
pub(super) struct LazyItems {
    scope: RefCell<Vec<Rc<LazyItem>>>,
    siblings: RefCell<Vec<Rc<LazyItem>>>,
    named: ByName,
    /// The device library's items that either define a name, or only have impls that involve it.
    mentioning: ByName,
    impls: ByName,
    /// The file that holds the items, until the module's imports and traits are first loaded.
    file: Cell<Option<FileId>>,
    /// For a dependency's module, its file, until that is scanned.
    pub contents: Cell<Option<(FileId, ItemContext)>>,
}

impl DefCollector<'_> {
    /// Adds the entries of the current module's item tree. Each is either loaded at once or
    /// registered under its trigger.
    pub(super) fn entries(&mut self, file: FileId, entries: &[Rc<ItemEntry>]) {
        self.module().lazy.file.set(Some(file));
        if self.krate() == CrateId::LOCAL {
            let module = self.context.scope.module;
            self.map.lazy_items.local_modules.borrow_mut().push(module);
        }
        for entry in entries {
            let waits = !entry.calls.is_empty()
                || self.krate().is_dependency() && entry.matters_only_for_impls();
            if !waits && matches!(entry.trigger, Trigger::Eager) {
                self.load_entry(file, entry);
                continue;
            }
            let item = Rc::new(LazyItem {
                file,
                entry: entry.clone(),
                context: self.context.clone(),
                is_loaded: Cell::new(false),
            });
            if !entry.attribute_macros.is_empty() {
                self.queue_invocation(InvocationKind::Lazy(item.clone()));
            }
            if !waits || entry.kind != ItemKind::Impl {
                self.map.register_lazy(&item);
            }
            if waits {
                self.map.defer(self.krate(), ImplSource::Item(item));
            }
        }
    }

    fn lex_items(&self, file: FileId, part: TextRange, suffix: &str) -> Vec<Item> {
        kept_items(self.map.files.lex_part(file, part, suffix), self.cfg())
    }

    fn load_entry(&mut self, file: FileId, entry: &ItemEntry) {
        let is_cut = entry.body.is_some() || entry.children.is_some();
        for mut item in self.lex_items(file, entry.head, if is_cut { "{}" } else { "" }) {
            let is_macro = item.kind == ItemKind::MacroRules;
            item.unlexed = entry.body.map(|body| {
                let (files, head) = (self.map.files.clone(), entry.head);
                let local = self.map.krate(self.krate()).modules.clone();
                LazyTokens::new(move || {
                    if let Some(local) = local {
                        local.note(DepKey::body(files.get(file), head));
                    }
                    match is_macro {
                        true => files.lex_verbatim(file, body, ""),
                        false => files.lex_part(file, body, ""),
                    }
                })
            });
            match &entry.children {
                Some(children) => self.submodule(&item, Some(Contents::ItemTree(file, children))),
                None => self.item(item, DefinitionSite::default()),
            }
        }
    }
}

impl DefMap {
    fn register_lazy(&self, item: &Rc<LazyItem>) {
        let lazy = &self.module(item.context.scope.module).lazy;
        let is_requested = |name| self.lazy_items.requested_names.borrow().contains(name);
        for &name in &item.entry.functions {
            lazy.named.add(name, item);
        }
        match &item.entry.trigger {
            Trigger::Eager => self.load_item(item),
            Trigger::Scope => lazy.scope.borrow_mut().push(item.clone()),
            Trigger::Sibling => lazy.siblings.borrow_mut().push(item.clone()),
            Trigger::Name(name) => lazy.named.add(*name, item),
            Trigger::ImplsOf(name) => lazy.impls.add(*name, item),
            &Trigger::TraitImpl(path, impl_key) => self.register_trait_impl(item, path, impl_key),
            // These impls were requested before their module was loaded, and may not be requested
            // again.
            Trigger::AnyName(names) if names.iter().any(is_requested) => self.load_item(item),
            Trigger::AnyName(names) => {
                for &name in names {
                    lazy.mentioning.add(name, item);
                    self.lazy_items.library_impls.add(name, item);
                }
            }
        }
    }

    /// Loads in full each item that calls a macro which may define an impl or a kernel. The others
    /// are registered under their triggers.
    pub(super) fn load_macro_callers(&self, callers: Vec<Rc<LazyItem>>) {
        let mut results = FxHashMap::default();
        for item in &callers {
            let (file, scope) = (self.files.get(item.file), &item.context.scope);
            let mut defines = item.entry.may_be_non_local;
            for &call in &item.entry.calls {
                let path = &file.text[call.range()];
                let key = (scope.module, path, scope.macros.find(Name::new(path)));
                let decide = || self.call_may_define(scope, path);
                if *results.entry(key).or_insert_with(decide) {
                    self.note(scope.module, || DepKey::callers(file, call));
                    defines = true;
                }
            }
            if !defines {
                self.register_lazy(item);
                continue;
            }
            if item.is_loaded.replace(true) {
                continue;
            }
            let mut collector = DefCollector::resume(self, item.context.clone());
            for whole in collector.lex_items(item.file, item.entry.whole(), "") {
                collector.item(whole, DefinitionSite::default());
            }
        }
    }

    /// Loads an item if one of its attributes or derives may be a procedural macro.
    pub(super) fn load_if_under_macro(&self, item: &LazyItem) {
        let (file, scope) = (self.files.get(item.file), &item.context.scope);
        for &written in &item.entry.attribute_macros {
            let key = (scope.module, Name::new(&file.text[written.range()]));
            let is_built_in = |path: syn::Path| {
                matches!(self.resolve_attribute(scope, &path), AttrRes::BuiltIn(_))
                    && !self.is_undetermined(&scope.without_macros(), &path)
            };
            let path = || syn::parse2(self.files.lex_part(item.file, written, ""));
            let known = &self.lazy_items.built_in_attrs;
            let is_known = known.borrow().contains(&key);
            if is_known || path().is_ok_and(is_built_in) {
                known.borrow_mut().insert(key);
            } else {
                self.note(scope.module, || DepKey::callers(file, written));
                self.load_item(item);
            }
        }
    }

    pub(super) fn load_item(&self, item: &LazyItem) {
        if !item.is_loaded.replace(true) {
            let mut collector = DefCollector::resume(self, item.context.clone());
            collector.load_entry(item.file, &item.entry);
        }
    }

    pub(super) fn load_items(&self, items: Vec<Rc<LazyItem>>) {
        items.iter().for_each(|item| self.load_item(item));
    }

    fn note(&self, within: DefId, key: impl FnOnce() -> DepKey) {
        if let Some(local) = &self.krate(self.def(within).krate).modules {
            local.note(key());
        }
    }

    /// Loads the imports and traits of `module`.
    pub(super) fn load_scope(&self, module: DefId) {
        self.load_contents(module);
        let lazy = &self.module(module).lazy;
        if let Some(file) = lazy.file.take() {
            self.note(module, || DepKey::scope(self.files.get(file)));
        }
        if !lazy.scope.borrow().is_empty() {
            self.load_items(lazy.scope.take());
        }
    }

    /// Loads the submodules that wait for the first use of a type or trait of `module`.
    pub fn load_siblings(&self, module: DefId) {
        self.load_items(self.module(module).lazy.siblings.take());
    }

    /// Loads the items of `module` that may define `name`.
    pub(super) fn load_named(&self, module: DefId, name: Name) {
        self.note(module, || DepKey::name(name));
        self.load_items(self.module(module).lazy.named.take(name));
    }

    /// Loads the device library's items in `module` that mention `name`, and returns whether there
    /// were any. Most only have impls, so a lookup does this only if it finds nothing else.
    pub(super) fn load_mentioning(&self, module: DefId, name: Name) -> bool {
        let items = self.module(module).lazy.mentioning.take(name);
        let found = !items.is_empty();
        self.load_items(items);
        found
    }

    /// Loads each item of the local crate that is called `name`, or that contains a function of
    /// that name.
    pub fn load_everywhere(&self, name: Name) {
        self.note(self.krate(CrateId::LOCAL).root, || DepKey::name(name));
        let modules = self.lazy_items.local_modules.borrow().clone();
        for module in modules {
            self.load_items(self.module(module).lazy.named.take(name));
        }
    }

    /// Loads the impls for `adt` in its own module, and expands its derive of the trait `of`.
    pub fn load_impls_of(&self, adt: DefId, of: Option<Name>) {
        let def = self.def(adt);
        self.note(adt, || DepKey::name(def.name));
        self.load_items(self.module(def.scope.module).lazy.impls.take(def.name));
        if let Some(of) = of {
            self.derive(adt, of);
        }
    }

    /// Loads the device library's impls for every trait or type called `name`.
    pub fn load_library_impls(&self, name: Name) {
        self.lazy_items.requested_names.borrow_mut().insert(name);
        self.load_items(self.lazy_items.library_impls.take(name));
    }

    /// Loads every item of `module`. Returns each impl with the names that would have triggered its
    /// loading.
    #[cfg(test)]
    pub fn load_all(&self, module: DefId) -> Vec<(DefId, Vec<Name>)> {
        self.load_scope(module);
        self.load_siblings(module);
        let (lazy, mut found) = (&self.module(module).lazy, Vec::new());
        let groups = [&lazy.impls, &lazy.named, &lazy.mentioning].map(|group| group.0.take());
        for item in groups.iter().flat_map(|group| group.values().flatten()) {
            self.load_needed_crates();
            let known = self.impl_queue.impls.borrow().len();
            self.load_item(item);
            self.expand_invocations(module);
            self.load_needed_crates();
            let names = match &item.entry.trigger {
                Trigger::AnyName(names) => names.clone(),
                Trigger::ImplsOf(name) => vec![*name],
                _ => Vec::new(),
            };
            let impls = &self.impl_queue.impls.borrow()[known..];
            found.extend(impls.iter().map(|&id| (id, names.clone())));
        }
        found
    }
}
