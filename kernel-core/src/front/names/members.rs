//! The members of traits and impls.

use proc_macro2::TokenStream;

use super::attributes::Rewriting;
use super::expand::Call;
use super::pending::Attempt;
use super::*;
use crate::front::syntax::items::{Item, ItemKind, Lazy, split_items};
use crate::front::syntax::tokens::{LazyTokens, as_name};

impl AssocItems {
    pub(super) fn new(tokens: LazyTokens) -> AssocItems {
        AssocItems {
            tokens,
            defs: Default::default(),
        }
    }
}

/// The kind of an item that holds no other: those that can also be members.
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

/// The tokens of such an item in which further items could stand.
pub(super) fn code(item: &Item) -> TokenStream {
    match (item.kind, &item.body) {
        (ItemKind::Const | ItemKind::Static, _) => item.tokens(),
        (_, body) => body.as_ref().map(|body| body.stream()).unwrap_or_default(),
    }
}

impl DefMap {
    /// The members of a trait or impl.
    pub fn assoc_items(&self, owner: DefId) -> &[DefId] {
        let (DefKind::Trait(_, members) | DefKind::Impl(Impl { members, .. })) =
            &self.def(owner).kind
        else {
            return &[];
        };
        members.defs.get_or_init(|| {
            let mut defs = Vec::new();
            self.collect_members(owner, members.tokens.get(), &Budget::default(), &mut defs);
            defs
        })
    }

    /// The member of `owner` that has this name.
    pub fn assoc_item(&self, owner: DefId, name: Name, namespace: Namespace) -> Option<DefId> {
        self.assoc_items(owner).iter().copied().find(|&member| {
            let def = self.def(member);
            def.name == name
                && matches!(def.kind, DefKind::Alias(_)) == (namespace == Namespace::Type)
        })
    }

    /// Why `owner` may have members that are not known: a macro among them was not expanded.
    pub fn unexpanded_assoc_items(&self, owner: DefId) -> Option<DeferredError> {
        let marker = self.assoc_item(owner, Name::new("!"), Namespace::Value)?;
        self.def(marker).attr_macro_error
    }

    fn collect_members(
        &self,
        owner: DefId,
        tokens: TokenStream,
        budget: &Budget,
        defs: &mut Vec<DefId>,
    ) {
        let outer = self.def(owner);
        let (scope, is_library) = (&outer.scope, outer.krate.is_library());
        let member = |item: &Item, kind, error: Option<DeferredError>| {
            let mut def = self.item_def(item, scope, outer.attr_macro_error.or(error), kind);
            def.parent = Some(owner);
            if !outer.is_trait() {
                def.scope.within_impl = Some(owner);
            }
            def
        };
        let rewrite = |item: &Item| {
            (item.attrs.may_have_macro() && !is_library).then_some(())?;
            let resolution =
                self.resolve_attributes(item, scope, &Rewriting::default(), Attempt::Last)?;
            self.rewrite(item, &resolution, scope, budget)
        };
        for item in split_items(tokens, self.cfg(owner))
            .into_iter()
            .flat_map(|(_, items)| items)
        {
            let call = (item.kind == ItemKind::MacroCall)
                .then(|| Call::read(&item))
                .flatten();
            let expansion =
                rewrite(&item).or_else(|| Some(self.expand_call(call.as_ref()?, scope, budget)));
            let error = match expansion {
                Some(Ok((tokens, budget))) => {
                    self.collect_members(owner, tokens, &budget, defs);
                    continue;
                }
                unexpanded => unexpanded.and_then(Result::err),
            };
            if let Some(kind) = leaf_kind(&item) {
                let id = self.add(member(&item, kind, error));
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
                    let def = member(&item, DefKind::HostOnlyAssocItem, Some(error));
                    let name = Name::new("!");
                    defs.push(self.add(Def { name, ..def }));
                }
                _ => {}
            }
        }
    }
}
