//! Collects the associated items of traits and impls, and expands the macros among them.
//!
//! rustc does this in `rustc_resolve::def_collector`, with all other items. Here the braces of a
//! trait or impl are not even lexed until one of its items is needed.

use proc_macro2::TokenStream;

use super::attr_macros::AttrHistory;
use super::invocations::Attempt;
use super::*;
use crate::front::syntax::items::{Item, ItemKind, Lazy, kept_items};
use crate::front::syntax::tokens::{LazyTokens, as_name};

impl AssocItems {
    pub(super) fn new(tokens: LazyTokens) -> AssocItems {
        AssocItems {
            tokens,
            defs: OnceCell::new(),
            unexpanded: OnceCell::new(),
        }
    }
}

/// The definition for a function, constant, static or type alias. Any other item gives `None`.
pub(super) fn leaf_kind(item: &Item) -> Option<DefKind> {
    Some(match item.kind {
        ItemKind::Alias => DefKind::Alias(Lazy::new(item.tokens())),
        ItemKind::Const => DefKind::Const(Lazy::new(item.tokens())),
        ItemKind::Static => DefKind::Static(Lazy::new(item.tokens())),
        ItemKind::Fn => {
            let signature = Lazy::new(item.head.iter().cloned().collect());
            DefKind::Fn {
                signature,
                body: item.body.clone(),
                start: item.start(),
            }
        }
        _ => return None,
    })
}

/// The tokens of a function, constant or static among which nested items could be.
pub(super) fn code(item: &Item) -> TokenStream {
    match item.kind {
        ItemKind::Const | ItemKind::Static => item.tokens(),
        _ => item.lexed_inside(),
    }
}

impl DefMap {
    fn assoc_item_list(&self, owner: DefId) -> Option<&AssocItems> {
        match &self.def(owner).kind {
            DefKind::Trait(_, list) | DefKind::Impl(Impl { items: list, .. }) => Some(list),
            _ => None,
        }
    }

    /// The associated items of a trait or impl. Any other definition has none.
    pub fn assoc_items(&self, owner: DefId) -> &[DefId] {
        let Some(list) = self.assoc_item_list(owner) else {
            return &[];
        };
        list.defs.get_or_init(|| {
            let mut defs = Vec::new();
            self.collect_assoc_items(owner, list.tokens.get(), &Budget::default(), &mut defs);
            defs
        })
    }

    /// The associated item of `owner` that has this name.
    pub fn assoc_item(&self, owner: DefId, name: Name, namespace: Namespace) -> Option<DefId> {
        self.assoc_items(owner).iter().copied().find(|&item| {
            let def = self.def(item);
            def.name == name && def.kind.leaf_namespace() == namespace
        })
    }

    /// The error of a macro among the associated items of `owner` that could not be expanded. If
    /// there is one, their list may be incomplete.
    pub fn unexpanded_assoc_items(&self, owner: DefId) -> Option<DeferredError> {
        // Collecting them is what finds such a macro.
        self.assoc_items(owner);
        self.assoc_item_list(owner)?.unexpanded.get().copied()
    }

    fn collect_assoc_items(
        &self,
        owner: DefId,
        tokens: TokenStream,
        budget: &Budget,
        defs: &mut Vec<DefId>,
    ) {
        let outer = self.def(owner);
        let (scope, is_library) = (&outer.scope, outer.krate.is_library());
        let rewrite = |item: &Item| {
            (item.attrs.may_have_macro() && !is_library).then_some(())?;
            let resolved =
                self.resolve_attributes(item, scope, &AttrHistory::default(), Attempt::Force)?;
            self.expand_attr_macro(item, &resolved, scope, budget)
        };
        for item in kept_items(tokens, self.cfg(owner)) {
            let call = (item.kind == ItemKind::MacroCall)
                .then(|| MacroCall::read(&item))
                .flatten();
            let expansion =
                rewrite(&item).or_else(|| Some(self.expand_call(call.as_ref()?, scope, budget)));
            let error = match expansion {
                Some(Ok((tokens, budget))) => {
                    self.collect_assoc_items(owner, tokens, &budget, defs);
                    continue;
                }
                unexpanded => unexpanded.and_then(Result::err),
            };
            if let Some(kind) = leaf_kind(&item) {
                let mut def = self.item_def(&item, scope, outer.attr_macro_error.or(error), kind);
                def.parent = Some(owner);
                if !outer.is_trait() {
                    def.scope.within_impl = Some(owner);
                }
                let id = self.add(def);
                self.note_body(id, || code(&item));
                defs.push(id);
            }
            match (call, error) {
                (Some(call), _) if is_library => {
                    for name in (call.input.into_iter()).filter_map(|token| as_name(Some(&token))) {
                        let def = outer.child(
                            owner,
                            scope.clone(),
                            outer.pos,
                            DefKind::HostOnlyAssocItem,
                        );
                        let visibility = Visibility::Public;
                        defs.push(self.add(Def {
                            name,
                            visibility,
                            ..def
                        }));
                    }
                }
                (_, Some(error)) => {
                    self.note_unexpanded(scope, item.span, error);
                    if let Some(list) = self.assoc_item_list(owner) {
                        list.unexpanded
                            .get_or_init(|| outer.attr_macro_error.unwrap_or(error));
                    }
                }
                _ => {}
            }
        }
    }
}
