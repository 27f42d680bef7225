//! Chooses when each item must be loaded. An item that fits no lazier rule is loaded at once.

use rustc_hash::FxHashSet;

use super::header::ImplHeader;
use super::scan::Spanned;
use super::summary::BodySummary;
use super::{CrateOrigin, ImplKey, ItemEntry, ItemTree, TextRange, Trigger, words};
use crate::front::intern::Name;
use crate::front::syntax::hygiene::normalised;
use crate::front::syntax::items::ItemKind;

/// What the builder has found out about an item.
pub struct ScannedItem<'a> {
    pub kind: ItemKind,
    pub name: Option<&'a str>,
    /// The text of its outer attributes.
    pub attrs: &'a str,
    pub attribute_macros: Vec<TextRange>,
    /// Its tokens between the visibility and the final braces. Each bracketed group is represented
    /// by its opening token.
    pub tokens: Vec<Spanned>,
    pub whole: TextRange,
    pub braces: Option<TextRange>,
    pub children: Option<ItemTree>,
    pub summary: BodySummary,
}

impl ScannedItem<'_> {
    fn attrs_mention(&self, word: &str) -> bool {
        !self.attrs.is_empty() && words(self.attrs).any(|found| found == word)
    }

    /// Whether something in it can affect code that never names it.
    fn may_be_non_local(&self) -> bool {
        let may_hold_kernels = self.kind.has_assoc_items() && !self.summary.functions.is_empty();
        self.kind != ItemKind::MacroRules
            && (self.summary.may_be_non_local()
                || may_hold_kernels
                || self.attrs_mention("overlay"))
    }
}

/// Turns the scanned items of one module into entries.
pub fn assign_triggers(items: Vec<ScannedItem>, text: &str, origin: CrateOrigin) -> Vec<ItemEntry> {
    // If `cfg` may remove a type, its name may resolve to a different one.
    let is_certain = |item: &&ScannedItem| {
        item.kind == ItemKind::Adt && !item.attrs_mention("cfg") && !item.may_be_non_local()
    };
    let types = (items.iter().filter(is_certain)).filter_map(|item| item.name);
    let types: FxHashSet<&str> = types.collect();
    let entry = |item: ScannedItem| {
        let is_self_contained = origin == CrateOrigin::DeviceLibrary || !item.may_be_non_local();
        let trigger = match trigger(&item, text, &types, origin) {
            Trigger::Name(name) if origin == CrateOrigin::Dependency => Trigger::Name(name),
            trigger if is_self_contained => trigger,
            _ => Trigger::Eager,
        };
        let is_separable = match item.kind {
            // A trait is loaded before the macros that it calls are examined, so those calls must
            // be lexed with it.
            ItemKind::Trait => {
                origin == CrateOrigin::DeviceLibrary || item.summary.calls.is_empty()
            }
            kind => matches!(kind, ItemKind::Impl | ItemKind::MacroRules),
        };
        let braces = item.braces.filter(|_| is_self_contained && is_separable);
        let is_loaded_whole = braces.is_none() && matches!(trigger, Trigger::Eager);
        let is_inert = origin == CrateOrigin::DeviceLibrary || item.kind == ItemKind::MacroRules;
        let (functions, calls) = match is_loaded_whole || is_inert {
            true => Default::default(),
            false => (item.summary.functions, item.summary.calls),
        };
        ItemEntry {
            kind: item.kind,
            head: TextRange {
                end: braces.map_or(item.whole.end, |braces| braces.start),
                ..item.whole
            },
            body: braces.map(|braces| TextRange {
                start: braces.start + 1,
                end: braces.end - 1,
                line: braces.line,
            }),
            children: item.children,
            trigger,
            functions,
            attribute_macros: item.attribute_macros,
            calls,
            may_be_non_local: !is_self_contained,
        }
    };
    items.into_iter().map(entry).collect()
}

fn trigger(
    item: &ScannedItem,
    text: &str,
    types: &FxHashSet<&str>,
    origin: CrateOrigin,
) -> Trigger {
    use ItemKind::*;
    let mentioned = |text| words(text).map(Name::new);
    match (item.kind, item.name) {
        (Use | Trait, _) => Trigger::Scope,
        (Fn, Some(name)) if origin == CrateOrigin::DeviceLibrary && item.attrs_mention("each") => {
            let copy_name = |ty| Name::new(&name.replace("_T", &format!("_{ty}")));
            Trigger::AnyName(words(item.attrs).map(copy_name).collect())
        }
        (Adt | Alias | Const | Fn | Static, Some(name)) => Trigger::Name(normalised(name)),
        (Impl, _) => match (ImplHeader::read(&item.tokens, text), origin) {
            (Some(header), CrateOrigin::Dependency) if let Some(path) = header.path => {
                let mut arguments = header.arguments.into_iter().enumerate();
                let impl_key = arguments.find(|(_, name)| types.contains(name));
                let impl_key = impl_key.map(|(position, name)| ImplKey {
                    position,
                    name: normalised(name),
                });
                Trigger::TraitImpl(path, impl_key)
            }
            (Some(ImplHeader { self_ty, .. }), _) if types.contains(self_ty) => {
                Trigger::ImplsOf(normalised(self_ty))
            }
            (
                Some(ImplHeader {
                    trait_name: Some(trait_name),
                    ..
                }),
                CrateOrigin::DeviceLibrary,
            ) => Trigger::AnyName(vec![Name::new(trait_name)]),
            // The self type may be an alias for the types that `#[each]` lists.
            (Some(ImplHeader { self_ty, .. }), CrateOrigin::DeviceLibrary)
                if !self_ty.is_empty() =>
            {
                Trigger::AnyName(mentioned(self_ty).chain(mentioned(item.attrs)).collect())
            }
            _ => Trigger::Eager,
        },
        (MacroCall | Module, _)
            if origin == CrateOrigin::DeviceLibrary && item.attrs_mention("wanted_by") =>
        {
            match item.attrs_mention("self") {
                true => Trigger::Scope,
                false => Trigger::AnyName(mentioned(item.attrs).skip(1).collect()),
            }
        }
        (Module, _) if origin == CrateOrigin::DeviceLibrary && item.attrs_mention("on_demand") => {
            Trigger::Sibling
        }
        _ => Trigger::Eager,
    }
}
