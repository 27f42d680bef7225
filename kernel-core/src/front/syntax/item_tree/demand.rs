//! Decides how long each item can go unread. When in doubt, it is read at once.

use rustc_hash::FxHashSet;

use super::contents::Contents;
use super::header::Header;
use super::scan::Spanned;
use super::{Anchor, Chunk, CrateOrigin, Demand, Excerpt, Outline, words};
use crate::front::intern::Name;
use crate::front::syntax::hygiene::normalised;
use crate::front::syntax::items::ItemKind;

/// An item as the skimmer saw it.
pub struct Skimmed<'a> {
    pub kind: ItemKind,
    pub name: Option<&'a str>,
    /// The text of its outer attributes.
    pub attrs: &'a str,
    pub attribute_macros: Vec<Excerpt>,
    /// Its tokens from the visibility to the final braces; brackets stand as their first token.
    pub tokens: Vec<Spanned>,
    pub whole: Excerpt,
    pub braces: Option<Excerpt>,
    pub children: Option<Outline>,
    pub contents: Contents,
}

impl Skimmed<'_> {
    fn attrs_mention(&self, word: &str) -> bool {
        !self.attrs.is_empty() && words(self.attrs).any(|found| found == word)
    }

    /// Whether something in it matters to code that never names it.
    fn reaches_out(&self) -> bool {
        let hides_kernels = self.kind.has_members() && !self.contents.functions.is_empty();
        self.kind != ItemKind::MacroRules
            && (self.contents.reaches_out() || hides_kernels || self.attrs_mention("overlay"))
    }
}

/// Turns the items of one module into chunks.
pub fn settle(items: Vec<Skimmed>, text: &str, dialect: CrateOrigin) -> Vec<Chunk> {
    // Where `cfg` may remove a type, its name may stand for another.
    let is_certain = |item: &&Skimmed| {
        item.kind == ItemKind::Adt && !item.attrs_mention("cfg") && !item.reaches_out()
    };
    let types = (items.iter().filter(is_certain)).filter_map(|item| item.name);
    let types: FxHashSet<&str> = types.collect();
    let chunk = |item: Skimmed| {
        let stays_inside = dialect == CrateOrigin::DeviceLibrary || !item.reaches_out();
        let demand = match demand(&item, text, &types, dialect) {
            Demand::Name(name) if dialect == CrateOrigin::Dependency => Demand::Name(name),
            demand if stays_inside => demand,
            _ => Demand::AtOnce,
        };
        let is_separable = match item.kind {
            // It is read before its macros are looked at, and must then show them.
            ItemKind::Trait => {
                dialect == CrateOrigin::DeviceLibrary || item.contents.calls.is_empty()
            }
            kind => matches!(kind, ItemKind::Impl | ItemKind::MacroRules),
        };
        let braces = item.braces.filter(|_| stays_inside && is_separable);
        let is_read_whole = braces.is_none() && matches!(demand, Demand::AtOnce);
        let is_inert = dialect == CrateOrigin::DeviceLibrary || item.kind == ItemKind::MacroRules;
        let (functions, calls) = match is_read_whole || is_inert {
            true => Default::default(),
            false => (item.contents.functions, item.contents.calls),
        };
        Chunk {
            kind: item.kind,
            head: Excerpt {
                end: braces.map_or(item.whole.end, |braces| braces.start),
                ..item.whole
            },
            body: braces.map(|braces| Excerpt {
                start: braces.start + 1,
                end: braces.end - 1,
                line: braces.line,
            }),
            children: item.children,
            demand,
            functions,
            attribute_macros: item.attribute_macros,
            calls,
            reaches_out: !stays_inside,
        }
    };
    items.into_iter().map(chunk).collect()
}

fn demand(item: &Skimmed, text: &str, types: &FxHashSet<&str>, dialect: CrateOrigin) -> Demand {
    use ItemKind::*;
    let mentioned = |text| words(text).map(Name::new);
    match (item.kind, item.name) {
        (Use | Trait, _) => Demand::Scope,
        (Fn, Some(name)) if dialect == CrateOrigin::DeviceLibrary && item.attrs_mention("each") => {
            let member = |ty| Name::new(&name.replace("_T", &format!("_{ty}")));
            Demand::Mention(words(item.attrs).map(member).collect())
        }
        (Adt | Alias | Const | Fn | Static, Some(name)) => Demand::Name(normalised(name)),
        (Impl, _) => match (Header::read(&item.tokens, text), dialect) {
            (Some(header), CrateOrigin::Dependency) if let Some(path) = header.path => {
                let mut arguments = header.arguments.into_iter().enumerate();
                let anchor = arguments.find(|(_, name)| types.contains(name));
                let anchor = anchor.map(|(position, name)| Anchor {
                    position,
                    name: normalised(name),
                });
                Demand::TraitImpl(path, anchor)
            }
            (Some(Header { subject, .. }), _) if types.contains(subject) => {
                Demand::ImplsOf(normalised(subject))
            }
            (Some(Header { of: Some(of), .. }), CrateOrigin::DeviceLibrary) => {
                Demand::Mention(vec![Name::new(of)])
            }
            // The subject may be an alias for those that `#[each]` lists.
            (Some(Header { subject, .. }), CrateOrigin::DeviceLibrary) if !subject.is_empty() => {
                Demand::Mention(mentioned(subject).chain(mentioned(item.attrs)).collect())
            }
            _ => Demand::AtOnce,
        },
        (MacroCall | Module, _)
            if dialect == CrateOrigin::DeviceLibrary && item.attrs_mention("wanted_by") =>
        {
            match item.attrs_mention("self") {
                true => Demand::Scope,
                false => Demand::Mention(mentioned(item.attrs).skip(1).collect()),
            }
        }
        (Module, _) if dialect == CrateOrigin::DeviceLibrary && item.attrs_mention("on_demand") => {
            Demand::Neighbour
        }
        _ => Demand::AtOnce,
    }
}
