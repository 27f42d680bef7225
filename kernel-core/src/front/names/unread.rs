//! Items that are still text. Each is read when a question might depend on it, and the local crate
//! records those questions, so that a cache knows which edits matter.

use super::attributes::Target;
use super::collect::Context;
use super::modules::Contents;
use super::pending::Work;
use super::*;
use crate::front::dep_tracking::Key;
use crate::front::syntax::files::FileId;
use crate::front::syntax::hygiene::DefinitionSite;
use crate::front::syntax::item_tree::{Chunk, Demand, Excerpt};
use crate::front::syntax::items::{Item, ItemKind, split_items};
use crate::front::syntax::tokens::LazyTokens;

/// An item, with all that is needed to add it to its module later.
pub(super) struct Unread {
    pub file: FileId,
    pub chunk: Rc<Chunk>,
    pub context: Context,
    is_read: Cell<bool>,
}

#[derive(Default)]
pub(super) struct ByName(RefCell<FxHashMap<Name, Vec<Rc<Unread>>>>);

impl ByName {
    fn add(&self, name: Name, item: &Rc<Unread>) {
        let mut items = self.0.borrow_mut();
        items.entry(name).or_default().push(item.clone());
    }

    fn take(&self, name: Name) -> Vec<Rc<Unread>> {
        self.0.borrow_mut().remove(&name).unwrap_or_default()
    }
}

/// Those of one module, by their [`Demand`].
#[derive(Default)]
pub(super) struct UnreadItems {
    scope: RefCell<Vec<Rc<Unread>>>,
    neighbours: RefCell<Vec<Rc<Unread>>>,
    named: ByName,
    impls: ByName,
    /// The file that its items are in, until its scope is first read.
    file: Cell<Option<FileId>>,
    /// The file of a dependency's module, until it is skimmed.
    pub contents: Cell<Option<(FileId, Context)>>,
}

impl Collector<'_> {
    /// Adds the items of the current module, each now or on demand.
    pub(super) fn chunks(&mut self, file: FileId, chunks: &[Rc<Chunk>]) {
        self.module().unread.file.set(Some(file));
        if self.krate() == CrateId::LOCAL {
            let module = self.context.scope.module;
            self.map.lazy_modules.borrow_mut().push(module);
        }
        for chunk in chunks {
            let waits = !chunk.calls.is_empty()
                || self.krate().is_dependency() && chunk.matters_only_for_impls();
            if !waits && matches!(chunk.demand, Demand::AtOnce) {
                self.read_chunk(file, chunk);
                continue;
            }
            let item = Rc::new(Unread {
                file,
                chunk: chunk.clone(),
                context: self.context.clone(),
                is_read: Cell::new(false),
            });
            if !chunk.attribute_macros.is_empty() {
                self.postpone(Work::Unread(item.clone()));
            }
            if !waits || chunk.kind != ItemKind::Impl {
                self.map.shelve(&item);
            }
            if waits {
                self.map.defer(self.krate(), ImplSource::Item(item));
            }
        }
    }

    fn lex_items(&self, file: FileId, part: Excerpt, suffix: &str) -> Vec<Item> {
        let tokens = self.map.files.lex_part(file, part, suffix);
        let split = split_items(tokens, self.map.cfg(self.context.scope.module));
        split.map_or(Vec::new(), |(_, items)| items)
    }

    fn read_chunk(&mut self, file: FileId, chunk: &Chunk) {
        let is_cut = chunk.body.is_some() || chunk.children.is_some();
        for mut item in self.lex_items(file, chunk.head, if is_cut { "{}" } else { "" }) {
            let is_macro = item.kind == ItemKind::MacroRules;
            item.unlexed = chunk.body.map(|body| {
                let (files, head) = (self.map.files.clone(), chunk.head);
                let local = self.map.krate(self.krate()).modules.clone();
                LazyTokens::new(move || {
                    if let Some(local) = local {
                        local.note(Key::body(files.get(file), head));
                    }
                    match is_macro {
                        true => files.lex_verbatim(file, body, ""),
                        false => files.lex_part(file, body, ""),
                    }
                })
            });
            match &chunk.children {
                Some(children) => self.submodule(&item, Some(Contents::Outline(file, children))),
                None => self.item(item, DefinitionSite::default()),
            }
        }
    }
}

impl DefMap {
    fn shelve(&self, item: &Rc<Unread>) {
        let unread = &self.module(item.context.scope.module).unread;
        for &name in &item.chunk.functions {
            unread.named.add(name, item);
        }
        match &item.chunk.demand {
            Demand::AtOnce => self.read_item(item),
            Demand::Scope => unread.scope.borrow_mut().push(item.clone()),
            Demand::Neighbour => unread.neighbours.borrow_mut().push(item.clone()),
            Demand::Name(name) => unread.named.add(*name, item),
            Demand::ImplsOf(name) => unread.impls.add(*name, item),
            &Demand::TraitImpl(path, anchor) => self.shelve_impl(item, path, anchor),
            // Its module was read late, and nothing may ask for these again.
            Demand::Mention(names) if names.iter().any(|name| self.is_sought(name)) => {
                self.read_item(item)
            }
            Demand::Mention(names) => {
                for &name in names {
                    unread.named.add(name, item);
                    self.library_impls.add(name, item);
                }
            }
        }
    }

    /// Reads whole the items that call a macro which may make an impl or a kernel, and shelves the others.
    pub(super) fn place_callers(&self, callers: Vec<Rc<Unread>>) {
        let mut verdicts = FxHashMap::default();
        for item in &callers {
            let (file, scope) = (self.files.get(item.file), &item.context.scope);
            let mut defines = item.chunk.reaches_out;
            for &call in &item.chunk.calls {
                let path = &file.text[call.range()];
                let key = (scope.module, path, scope.macros.find(Name::new(path)));
                let judge = || self.call_may_define(scope, path);
                if *verdicts.entry(key).or_insert_with(judge) {
                    self.note(scope.module, || Key::callers(file, call));
                    defines = true;
                }
            }
            if !defines {
                self.shelve(item);
                continue;
            }
            if item.is_read.replace(true) {
                continue;
            }
            let mut collector = Collector::resume(self, item.context.clone());
            for whole in collector.lex_items(item.file, item.chunk.whole(), "") {
                collector.item(whole, DefinitionSite::default());
            }
        }
    }

    /// Reads an item if one of its attributes or derives may be a procedural macro.
    pub(super) fn read_if_under_macro(&self, item: &Unread) {
        let (file, scope) = (self.files.get(item.file), &item.context.scope);
        for &written in &item.chunk.attribute_macros {
            let key = (scope.module, Name::new(&file.text[written.range()]));
            let is_built_in = |path: syn::Path| {
                matches!(self.attribute_target(scope, &path), Target::BuiltIn(_))
                    && !self.is_undetermined(&scope.without_macros(), &path)
            };
            let path = || syn::parse2(self.files.lex_part(item.file, written, ""));
            let is_known = self.built_in_attributes.borrow().contains(&key);
            if is_known || path().is_ok_and(is_built_in) {
                self.built_in_attributes.borrow_mut().insert(key);
            } else {
                self.note(scope.module, || Key::callers(file, written));
                self.read_item(item);
            }
        }
    }

    pub(super) fn read_item(&self, item: &Unread) {
        if !item.is_read.replace(true) {
            let mut collector = Collector::resume(self, item.context.clone());
            collector.read_chunk(item.file, &item.chunk);
        }
    }

    pub(super) fn read_items(&self, items: Vec<Rc<Unread>>) {
        items.iter().for_each(|item| self.read_item(item));
    }

    fn note(&self, within: DefId, key: impl FnOnce() -> Key) {
        if let Some(local) = &self.krate(self.def(within).krate).modules {
            local.note(key());
        }
    }

    /// Reads the imports and traits of `module`.
    pub(super) fn read_scope(&self, module: DefId) {
        self.read_contents(module);
        let unread = &self.module(module).unread;
        if let Some(file) = unread.file.take() {
            self.note(module, || Key::scope(self.files.get(file)));
        }
        if !unread.scope.borrow().is_empty() {
            self.read_items(unread.scope.take());
        }
    }

    /// Reads the modules that wait for a use of something in `module`.
    pub fn load_siblings(&self, module: DefId) {
        self.read_items(self.module(module).unread.neighbours.take());
    }

    /// Reads what `module` may call `name`.
    pub(super) fn read_named(&self, module: DefId, name: Name) {
        self.note(module, || Key::name(name));
        self.read_items(self.module(module).unread.named.take(name));
    }

    /// Reads each item of the local crate that is called `name`, or that holds a function so called.
    pub fn read_everywhere(&self, name: Name) {
        self.note(self.krate(CrateId::LOCAL).root, || Key::name(name));
        let modules = self.lazy_modules.borrow().clone();
        for module in modules {
            self.read_items(self.module(module).unread.named.take(name));
        }
    }

    /// The free functions of the local crate with this name, among those that have been read.
    pub fn functions_called(&self, name: Name) -> Option<Vec<DefId>> {
        self.functions.borrow().get(&name).cloned()
    }

    /// Reads the impls that stand beside `adt`, and derives the trait `of` for it.
    pub fn load_impls_of(&self, adt: DefId, of: Option<Name>) {
        let def = self.def(adt);
        self.note(adt, || Key::name(def.name));
        self.read_items(self.module(def.scope.module).unread.impls.take(def.name));
        if let Some(of) = of {
            self.derive(adt, of);
        }
    }

    /// Reads the library's impls for each trait or type called `name`.
    pub fn load_library_impls(&self, name: Name) {
        self.sought_names.borrow_mut().insert(name);
        self.read_items(self.library_impls.take(name));
    }

    fn is_sought(&self, name: &Name) -> bool {
        self.sought_names.borrow().contains(name)
    }

    /// Reads the items of `module`. Gives each impl found, with the names that would have had it read.
    #[cfg(test)]
    pub fn read_all(&self, module: DefId) -> Vec<(DefId, Vec<Name>)> {
        self.read_scope(module);
        self.load_siblings(module);
        let (unread, mut found) = (&self.module(module).unread, Vec::new());
        let shelves = [&unread.impls, &unread.named].map(|shelf| shelf.0.take());
        for item in shelves.iter().flat_map(|shelf| shelf.values().flatten()) {
            self.load_needed_crates();
            let known = self.new_impls.borrow().len();
            self.read_item(item);
            self.expand_invocations(module);
            self.load_needed_crates();
            let names = match &item.chunk.demand {
                Demand::Mention(names) => names.clone(),
                Demand::ImplsOf(name) => vec![*name],
                _ => Vec::new(),
            };
            let impls = &self.new_impls.borrow()[known..];
            found.extend(impls.iter().map(|&id| (id, names.clone())));
        }
        found
    }
}
