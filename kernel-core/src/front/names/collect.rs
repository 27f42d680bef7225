//! Turns items into definitions.

use std::rc::Rc;

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};

use super::attributes::Rewriting;
use super::expand::{Budget, Call};
use super::modules::Folder;
use super::pending::Work;
use super::*;
use crate::front::syntax::built_in_overlays::built_in_overlay;
use crate::front::syntax::hygiene::{DefinitionSite, name_of};
use crate::front::syntax::items::{Item, ItemKind, Lazy, RawVisibility, split_items};
use crate::front::syntax::macro_rules::MacroRules;
use crate::front::syntax::tokens::{LazyTokens, as_group, as_name, split_commas, substitute};

/// What the items at one place in the text have in common.
#[derive(Clone)]
pub(super) struct Context {
    pub scope: Scope,
    pub folder: Folder,
    pub attr_macro_error: Option<DeferredError>,
    pub rewriting: Rewriting,
    pub budget: Budget,
}

/// Adds items to a module, in the order of the text.
pub struct Collector<'a> {
    pub(super) map: &'a DefMap,
    pub(super) context: Context,
}

impl Drop for Collector<'_> {
    fn drop(&mut self) {
        self.map.collecting.set(self.map.collecting.get() - 1);
    }
}

impl<'a> Collector<'a> {
    pub(super) fn new(map: &'a DefMap, scope: Scope, folder: Folder, budget: Budget) -> Self {
        let context = Context {
            scope,
            folder,
            attr_macro_error: None,
            rewriting: Rewriting::default(),
            budget,
        };
        Collector::resume(map, context)
    }

    pub(super) fn resume(map: &'a DefMap, context: Context) -> Self {
        map.collecting.set(map.collecting.get() + 1);
        Collector { map, context }
    }

    /// A collector for a block at `pos`, in a new module inside `outer`.
    pub fn for_block(map: &'a DefMap, outer: &Scope, pos: Pos, budget: Budget) -> Self {
        let module = DefKind::Module(Module {
            is_block: true,
            ..Module::default()
        });
        let module = map.add(
            map.def(outer.module)
                .child(outer.module, outer.clone(), pos, module),
        );
        let scope = Scope {
            module,
            ..outer.clone()
        };
        Collector::new(map, scope, Folder::beside(map.files.path(pos)), budget)
    }

    /// The scope after the items so far.
    pub fn scope(&self) -> &Scope {
        &self.context.scope
    }

    /// Moves to another place in a block.
    pub fn move_to(&mut self, macros: MacroScope, budget: Budget) {
        (self.context.scope.macros, self.context.budget) = (macros, budget);
    }

    /// Adds the items in `tokens`. Macros among them are defined at `site`.
    pub fn collect(&mut self, tokens: TokenStream, site: DefinitionSite) {
        let items = split_items(tokens, self.map.cfg(self.context.scope.module));
        for item in items.into_iter().flat_map(|(_, items)| items) {
            self.item(item, site);
        }
    }

    pub(super) fn module(&self) -> &'a Module {
        self.map.module(self.context.scope.module)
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

    pub(super) fn bind(&self, name: Name, namespace: Namespace, res: Res, visibility: Visibility) {
        self.module()
            .items
            .borrow_mut()
            .insert((name, namespace), (res, visibility));
    }

    pub(super) fn define(&self, def: Def, namespace: Namespace) -> DefId {
        let (name, visibility) = (def.name, def.visibility);
        let id = self.map.add(def);
        self.bind(name, namespace, Res::Def(id), visibility);
        id
    }

    /// Binds the item's name to an explanation of why it cannot be used.
    pub(super) fn define_error(&self, item: &Item, namespace: Namespace, error: DeferredError) {
        if let Some(name) = item.name.as_ref().map(name_of) {
            let res = Res::Unavailable(Unavailable::Error(error), name);
            self.bind(name, namespace, res, self.visibility(item.visibility));
        }
    }

    pub(super) fn item(&mut self, item: Item, site: DefinitionSite) {
        match item.attrs.may_have_macro() && !self.krate().is_library() {
            true => self.postpone(Work::Attributes(item, site)),
            false => self.plain_item(&item, site),
        }
    }

    /// Adds an item that is under no attribute macro.
    pub(super) fn plain_item(&mut self, item: &Item, site: DefinitionSite) {
        let body = item
            .body
            .as_ref()
            .map(|body| body.stream())
            .unwrap_or_default();
        match item.kind {
            ItemKind::Adt => self.adt(item),
            ItemKind::Module => self.submodule(item, None),
            ItemKind::Use => self.imports(item),
            ItemKind::ExternCrate => self.extern_crate(item),
            ItemKind::MacroCall => self.macro_call(item),
            ItemKind::MacroRules => self.macro_rules(item, site),
            ItemKind::Impl => self.impls(item, &body),
            ItemKind::Trait => {
                let kind =
                    DefKind::Trait(Lazy::new(item.outline()), AssocItems::new(item.inside()));
                let id = self.define(self.def(item, kind), Namespace::Type);
                self.map.note_body(id, || body);
            }
            ItemKind::ExternBlock => self.extern_block(body),
            ItemKind::Fn if self.krate().is_library() && item.attrs.has("each") => {
                self.function_family(item)
            }
            ItemKind::Alias | ItemKind::Const | ItemKind::Fn | ItemKind::Static => {
                let Some(kind) = members::leaf_kind(item) else {
                    return;
                };
                let is_type = item.kind == ItemKind::Alias;
                let namespace = if is_type {
                    Namespace::Type
                } else {
                    Namespace::Value
                };
                let (mut def, original) = (self.def(item, kind), self.body_under_kernel(item));
                if original.is_some() {
                    let kernel = self
                        .map
                        .cfg(self.context.scope.module)
                        .attrs([quote::quote!(kernel)]);
                    def.attrs.0.splice(..0, kernel.unwrap_or_default().0);
                }
                let id = self.define(def, namespace);
                (self.map.bodies_under_kernel.borrow_mut()).extend(original.map(|body| (id, body)));
                self.map.note_body(id, || members::code(item));
                if item.kind == ItemKind::Fn && item.attrs.has("overlay") {
                    self.map.overlays.borrow_mut().push(id);
                }
                if item.kind == ItemKind::Fn && self.krate() == CrateId::LOCAL {
                    let mut functions = self.map.functions.borrow_mut();
                    functions.entry(self.map.def(id).name).or_default().push(id);
                }
            }
        }
    }

    /// Adds a copy of the function for each row of its `#[each]`. The first entry also replaces the `T` in `name_T`.
    fn function_family(&mut self, item: &Item) {
        let (head, body) = (&item.head, &item.body);
        let function = quote::quote!(pub #(#head)* #body);
        for row in each_rows(item.attrs.get("each").unwrap_or_default()) {
            let suffix = format!("_{}", row[0].1);
            let replacement = |name: Name| match row.iter().find(|entry| entry.0 == name) {
                Some(entry) => Some(entry.1.clone()),
                None => name.as_str().split('_').any(|word| word == "T").then(|| {
                    let name = name.as_str().replace("_T", &suffix);
                    TokenTree::from(Ident::new(&name, item.span)).into()
                }),
            };
            let copy = substitute(function.clone(), &replacement);
            self.collect(copy, DefinitionSite::default());
        }
    }

    fn extern_block(&self, body: TokenStream) {
        let items = split_items(body, self.map.cfg(self.context.scope.module));
        for item in items.iter().flat_map(|(_, items)| items) {
            let Some(name) = item.name.as_ref().map(name_of) else {
                continue;
            };
            let message = format!(
                "`{name}` is declared in an `extern` block, so there is no code for a device to run"
            );
            let error = DeferredError::device(message, "write it in Rust, or use it on the host");
            self.define_error(item, Namespace::Value, error);
        }
    }

    fn extern_crate(&self, item: &Item) {
        let (Some(name), Some(alias)) =
            (item.name.as_ref().map(name_of), as_name(item.head.last()))
        else {
            return;
        };
        let krate = self.map.krate(self.krate());
        let res = match name.as_str() {
            "self" => Some(Res::Def(krate.root)),
            _ => self.map.extern_crate(self.krate(), name),
        };
        let res = res.unwrap_or_else(|| Unavailable::of_crate(name, "it is no dependency"));
        self.bind(
            alias,
            Namespace::Type,
            res,
            self.visibility(item.visibility),
        );
        if self.context.scope.module == krate.root {
            let names = |list: TokenStream| list.into_iter().filter_map(|t| as_name(Some(&t)));
            krate.externs.borrow_mut().push(ExternCrate {
                name: alias,
                res,
                macro_use: (item.attrs.get("macro_use")).map(|list| names(list).collect()),
            });
        }
    }

    fn macro_rules(&mut self, item: &Item, site: DefinitionSite) {
        let (Some(name), Some(rules)) = (item.name.as_ref().map(name_of), Call::input(item)) else {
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
        let has_argument = item
            .attrs
            .all("macro_export")
            .any(|arguments| !arguments.is_empty());
        let site = DefinitionSite {
            inner_macros: has_argument.then_some(krate),
            ..site
        };
        let kind = DefKind::Macro(MacroRules::new(name, krate, site, edition, rules));
        let id = self.map.add(self.def(item, kind));
        self.context.scope.macros = self.context.scope.macros.with(name, id);
        if item.attrs.has("macro_export") {
            let root = self.map.module(self.map.krate(self.krate()).root);
            let binding = (Res::Def(id), Visibility::Public);
            root.items
                .borrow_mut()
                .insert((name, Namespace::Macro), binding);
        }
    }

    fn impls(&self, item: &Item, body: &TokenStream) {
        let header = Rc::new(Lazy::new(item.outline()));
        let mut copies = vec![Vec::new()];
        for each in item.attrs.all("each").filter(|_| self.krate().is_library()) {
            let alias = |(name, ty)| (name, Rc::new(Lazy::new(ty)));
            let aliases = |row: Vec<_>| Vec::from_iter(row.into_iter().map(alias));
            let rows = Vec::from_iter(each_rows(each.clone()).into_iter().map(aliases));
            let extend = |copy: &Vec<_>| {
                rows.iter()
                    .map(|row| [&copy[..], row].concat())
                    .collect::<Vec<_>>()
            };
            copies = copies.iter().flat_map(extend).collect();
        }
        for aliases in copies {
            let kind = Impl {
                header: header.clone(),
                members: AssocItems::new(item.inside()),
                aliases,
            };
            let id = self.map.add(self.def(item, DefKind::Impl(kind)));
            self.map.defer(self.krate(), ImplSource::Impl(id));
            self.map.note_body(id, || body.clone());
        }
    }
}

/// Reads `T in [a, b]` or `(T, U) in [(a, b), (c, d)]`.
fn each_rows(tokens: TokenStream) -> Vec<Vec<(Name, TokenStream)>> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let several = as_group(tokens.first(), Delimiter::Parenthesis);
    let names: Vec<_> = match several {
        Some(group) => group
            .stream()
            .into_iter()
            .filter_map(|t| as_name(Some(&t)))
            .collect(),
        None => as_name(tokens.first()).into_iter().collect(),
    };
    let rows = as_group(tokens.last(), Delimiter::Bracket).map(|list| split_commas(list.stream()));
    let row = |row: TokenStream| {
        let types = match row.clone().into_iter().next() {
            Some(TokenTree::Group(group)) if several.is_some() => split_commas(group.stream()),
            _ => vec![row],
        };
        names.iter().copied().zip(types).collect()
    };
    rows.into_iter().flatten().map(row).collect()
}

impl DefMap {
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
            name: item.name.as_ref().map_or(Name::new("impl"), name_of),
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
