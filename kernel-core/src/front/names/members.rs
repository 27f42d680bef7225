//! The members of traits and impls.

use proc_macro2::TokenStream;

use super::expand::Call;
use super::*;
use crate::front::syntax::items::{Item, ItemKind, Lazy, split_items};
use crate::front::syntax::tokens::{LazyTokens, as_name};

impl Members {
    pub(super) fn new(tokens: LazyTokens) -> Members {
        Members {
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
    pub fn members(&self, owner: DefId) -> &[DefId] {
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
    pub fn member(&self, owner: DefId, name: Name, namespace: Namespace) -> Option<DefId> {
        self.members(owner).iter().copied().find(|&member| {
            let def = self.def(member);
            def.name == name
                && matches!(def.kind, DefKind::Alias(_)) == (namespace == Namespace::Type)
        })
    }

    /// Why `owner` may have members that are not known: a macro among them was not expanded.
    pub fn unseen_members(&self, owner: DefId) -> Option<Fault> {
        let marker = self.member(owner, Name::new("!"), Namespace::Value)?;
        self.def(marker).rewritten_by.map(expand::unexpandable)
    }

    fn collect_members(
        &self,
        owner: DefId,
        tokens: TokenStream,
        budget: &Budget,
        defs: &mut Vec<DefId>,
    ) {
        let outer = self.def(owner);
        let member = |item: &Item, kind| {
            let mut def = self.item_def(item, &outer.scope, outer.rewritten_by, kind);
            def.parent = Some(owner);
            if !outer.is_trait() {
                def.scope.within_impl = Some(owner);
            }
            def
        };
        for item in split_items(tokens, self.cfg(owner))
            .into_iter()
            .flat_map(|(_, items)| items)
        {
            if let Some(kind) = leaf_kind(&item) {
                let id = self.add(member(&item, kind));
                self.note_body(id, || code(&item));
                defs.push(id);
                continue;
            }
            let Some(call) = Call::read(&item) else {
                continue;
            };
            if let Ok((tokens, budget)) = self.expand_rules(&call, &outer.scope, budget) {
                self.collect_members(owner, tokens, &budget, defs);
            } else if outer.krate.is_library() {
                for name in call
                    .input
                    .into_iter()
                    .filter_map(|token| as_name(Some(&token)))
                {
                    let def = outer.child(
                        owner,
                        outer.scope.clone(),
                        outer.pos,
                        DefKind::HostOnlyMember,
                    );
                    defs.push(self.add(Def {
                        name,
                        visibility: Visibility::Public,
                        ..def
                    }));
                }
            } else {
                self.note_unseen_functions(&call);
                let def = member(&item, DefKind::HostOnlyMember);
                defs.push(self.add(Def {
                    name: Name::new("!"),
                    rewritten_by: Some(call.name()),
                    ..def
                }));
            }
        }
    }
}
