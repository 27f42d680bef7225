//! Turns items into definitions, and binds their names in their module.
//!
//! This mirrors `def_collector` and `build_reduced_graph` in `rustc_resolve`. rustc visits the
//! whole crate once. Here a collector's state can be saved as an [`ItemContext`], so that an item
//! or a macro call is collected later, just as it would have been in its place.

use proc_macro2::TokenStream;

use super::attr_macros::AttrHistory;
use super::invocations::InvocationKind;
use super::modules::ModuleDirs;
use super::*;
use crate::front::syntax::built_in_overlays::built_in_overlay;
use crate::front::syntax::hygiene::DefinitionSite;
use crate::front::syntax::items::{Item, ItemKind, Lazy, RawVisibility, kept_items};
use crate::front::syntax::macro_rules::MacroRules;
use crate::front::syntax::tokens::LazyTokens;

/// The state that all collectors share.
#[derive(Default)]
pub(super) struct CollectionState {
    /// How many collectors are running. While any is, the result of a lookup may still change.
    running: Cell<u32>,
    /// Whether [`DefMap::expand_before`] is running.
    pub is_catching_up: Cell<bool>,
    errors: RefCell<Vec<DeferredError>>,
}

/// The state of collection at one place in the source. It is saved with each item that is loaded
/// later.
#[derive(Clone)]
pub(super) struct ItemContext {
    pub scope: Scope,
    pub dirs: ModuleDirs,
    pub attr_macro_error: Option<DeferredError>,
    pub attr_history: AttrHistory,
    pub budget: Budget,
}

/// Adds items to a module, in source order.
pub struct DefCollector<'a> {
    pub(super) map: &'a DefMap,
    pub(super) context: ItemContext,
}

impl Drop for DefCollector<'_> {
    fn drop(&mut self) {
        self.map.collection.running.update(|count| count - 1);
    }
}

impl<'a> DefCollector<'a> {
    pub(super) fn new(map: &'a DefMap, scope: Scope, dirs: ModuleDirs, budget: Budget) -> Self {
        let context = ItemContext {
            scope,
            dirs,
            attr_macro_error: None,
            attr_history: AttrHistory::default(),
            budget,
        };
        DefCollector::resume(map, context)
    }

    pub(super) fn resume(map: &'a DefMap, context: ItemContext) -> Self {
        map.collection.running.update(|count| count + 1);
        DefCollector { map, context }
    }

    /// Makes a collector for the block at `pos`, whose items go in a new anonymous module inside
    /// `outer`.
    pub fn for_block(map: &'a DefMap, outer: &Scope, pos: Pos, budget: Budget) -> Self {
        let module = DefKind::Module(Module {
            is_block: true,
            ..Module::default()
        });
        let module = map
            .def(outer.module)
            .child(outer.module, outer.clone(), pos, module);
        let module = map.add(module);
        let scope = Scope {
            module,
            ..outer.clone()
        };
        DefCollector::new(map, scope, ModuleDirs::beside(map.files.path(pos)), budget)
    }

    /// The scope just after the items that have been added.
    pub fn scope(&self) -> &Scope {
        &self.context.scope
    }

    /// Moves the collector to another statement of its block.
    pub fn move_to(&mut self, macros: MacroRulesScope, budget: Budget) {
        (self.context.scope.macros, self.context.budget) = (macros, budget);
    }

    /// Adds the items in `tokens`. Any `macro_rules!` among them has the definition site `site`.
    pub fn collect(&mut self, tokens: TokenStream, site: DefinitionSite) {
        for item in kept_items(tokens, self.cfg()) {
            self.item(item, site);
        }
    }

    pub(super) fn module(&self) -> &'a Module {
        self.map.module(self.context.scope.module)
    }

    pub(super) fn cfg(&self) -> &'a Cfg {
        self.map.cfg(self.context.scope.module)
    }

    pub(super) fn krate(&self) -> CrateId {
        self.map.def(self.context.scope.module).krate
    }

    pub(super) fn visibility(&self, raw: RawVisibility) -> Visibility {
        self.map.visibility(raw, self.context.scope.module)
    }

    pub(super) fn def(&self, item: &Item, kind: DefKind) -> Def {
        self.map.item_def(
            item,
            &self.context.scope,
            self.context.attr_macro_error,
            kind,
        )
    }

    /// Binds `name` in the current module, with the visibility of `item`.
    pub(super) fn bind_item(&self, item: &Item, name: Name, namespace: Namespace, res: Res) {
        self.module()
            .bind(name, namespace, (res, self.visibility(item.visibility)));
    }

    /// Adds a definition, and binds its name in the current module.
    pub(super) fn define(&self, def: Def, namespace: Namespace) -> DefId {
        let (name, visibility) = (def.name, def.visibility);
        let id = self.map.add(def);
        self.module()
            .bind(name, namespace, (Res::Def(id), visibility));
        id
    }

    /// Binds the item's name to an error, which is reported if a kernel uses the name.
    pub(super) fn define_error(&self, item: &Item, namespace: Namespace, error: DeferredError) {
        if let Some(name) = item.name {
            let res = Res::Unavailable(Unavailable::Error(error), name);
            self.bind_item(item, name, namespace, res);
        }
    }

    pub(super) fn item(&mut self, item: Item, site: DefinitionSite) {
        match item.attrs.may_have_macro() && !self.krate().is_library() {
            true => self.queue_invocation(InvocationKind::Attr(item, site)),
            false => self.plain_item(&item, site),
        }
    }

    /// Adds an item that has no attribute macro left to run.
    pub(super) fn plain_item(&mut self, item: &Item, site: DefinitionSite) {
        match item.kind {
            ItemKind::Adt => self.adt(item),
            ItemKind::Module => self.submodule(item, None),
            ItemKind::Use => self.imports(item),
            ItemKind::ExternCrate => self.extern_crate(item),
            ItemKind::MacroCall => self.macro_call(item),
            ItemKind::MacroRules => self.macro_rules(item, site),
            ItemKind::Impl => self.impls(item),
            ItemKind::Trait => {
                let kind = DefKind::Trait(Lazy::new(item.header()), AssocItems::new(item.inside()));
                let id = self.define(self.def(item, kind), Namespace::Type);
                self.map.note_body(id, || item.lexed_inside());
            }
            ItemKind::ExternBlock => self.extern_block(item.lexed_inside()),
            ItemKind::Fn if self.krate().is_library() && item.attrs.has("each") => {
                self.function_family(item)
            }
            ItemKind::Alias | ItemKind::Const | ItemKind::Fn | ItemKind::Static => self.leaf(item),
        }
    }

    /// Adds a function, constant, static or type alias.
    fn leaf(&self, item: &Item) {
        let Some(kind) = assoc_items::leaf_kind(item) else {
            return;
        };
        let namespace = kind.leaf_namespace();
        let (mut def, original) = (self.def(item, kind), self.body_under_kernel(item));
        if original.is_some() {
            // The macro's output has lost `#[kernel]`, which the search for the kernel goes by.
            let kernel = self.cfg().attrs([quote::quote!(kernel)]);
            def.attrs.0.splice(..0, kernel.unwrap_or_default().0);
        }
        let id = self.define(def, namespace);
        self.map.note_body(id, || assoc_items::code(item));
        if item.kind == ItemKind::Fn {
            self.map.index_function(id, original);
        }
    }

    fn impls(&self, item: &Item) {
        let header = Rc::new(Lazy::new(item.header()));
        for aliases in self.impl_copies(item) {
            let kind = Impl {
                header: header.clone(),
                items: AssocItems::new(item.inside()),
                aliases,
            };
            let id = self.map.add(self.def(item, DefKind::Impl(kind)));
            self.map.defer(self.krate(), ImplSource::Impl(id));
            self.map.note_body(id, || item.lexed_inside());
        }
    }

    fn extern_block(&self, body: TokenStream) {
        for item in &kept_items(body, self.cfg()) {
            let Some(name) = item.name else {
                continue;
            };
            let message = format!(
                "`{name}` is declared in an `extern` block, so there is no code for a device to run"
            );
            let error = DeferredError::device(message, "write it in Rust, or use it on the host");
            self.define_error(item, Namespace::Value, error);
        }
    }

    fn macro_rules(&mut self, item: &Item, site: DefinitionSite) {
        let (Some(name), Some(rules)) = (item.name, MacroCall::input(item)) else {
            return;
        };
        let written = item.unlexed.clone().unwrap_or_else(|| rules.into());
        let (files, root) = (self.map.files.clone(), self.map.krate(self.krate()).root);
        let crate_name = self.map.def(root).name;
        let rules = LazyTokens::new(move || {
            built_in_overlay(&files, crate_name, name, || written.get())
                .unwrap_or_else(|| written.get())
        });
        let (krate, edition) = (self.krate().0, self.map.files.edition(item.head[0].span()));
        // `local_inner_macros` is the only argument that the attribute takes.
        let has_argument = item.attrs.has_with_arguments("macro_export");
        let site = DefinitionSite {
            inner_macros: has_argument.then_some(krate),
            ..site
        };
        let kind = DefKind::Macro(MacroRules::new(name, krate, site, edition, rules));
        let id = self.map.add(self.def(item, kind));
        self.context.scope.macros = self.context.scope.macros.with(name, id);
        if item.attrs.has("macro_export") {
            let binding = (Res::Def(id), Visibility::Public);
            self.map.module(root).bind(name, Namespace::Macro, binding);
        }
    }
}

impl DefMap {
    /// Whether definitions are being added, so that a lookup must not be memoised yet.
    pub(super) fn is_collecting(&self) -> bool {
        self.collection.running.get() > 0
    }

    pub(super) fn note_error(&self, error: DeferredError) {
        self.collection.errors.borrow_mut().push(error);
    }

    /// The errors of the module files and macros that failed to load or expand. One may explain a
    /// missing item.
    pub fn collection_errors(&self) -> Vec<DeferredError> {
        self.collection.errors.borrow().clone()
    }

    pub(super) fn module(&self, id: DefId) -> &Module {
        self.def(id).as_module().expect("a scope is a module")
    }

    /// The nearest module that is not a block.
    pub(super) fn named_module(&self, module: DefId) -> DefId {
        self.ancestors(module)
            .find(|&module| !self.module(module).is_block)
            .unwrap_or(module)
    }

    pub(super) fn item_def(
        &self,
        item: &Item,
        scope: &Scope,
        attr_macro_error: Option<DeferredError>,
        kind: DefKind,
    ) -> Def {
        let krate = self.def(scope.module).krate;
        Def {
            name: item.name.unwrap_or_else(|| Name::new("impl")),
            krate,
            parent: None,
            scope: scope.clone(),
            visibility: self.visibility(item.visibility, scope.module),
            pos: self.files.pos(item.span),
            attrs: item.attrs.clone(),
            attr_macro_error,
            kind,
        }
    }
}
