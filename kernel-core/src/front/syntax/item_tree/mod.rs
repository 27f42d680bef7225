//! The item tree: where each item of a file is, and which lookups could depend on it.
//!
//! The idea is that of rust-analyzer's `hir_def::item_tree`; rustc simply parses everything. A
//! kernel uses a small part of its crate and of the device library. The rest is never lexed, and an
//! edit to it leaves the kernel's cached code valid. So the tree is built from the raw text, and
//! gives each item a [`Trigger`] that says when it must be loaded:
//!
//! ```text
//! use shapes::*;                  // Scope: at any lookup in this module
//! struct Point { x: f32 }         // Name(Point)
//! impl Point { .. }               // ImplsOf(Point); the braces are lexed later still
//! fn helper() { .. }              // Name(helper)
//! fn f() { impl Copy for P {} }   // Eager: the impl matters even if nothing names `f`
//! ```
//!
//! `scan` steps over tokens, and `build` groups them into items. On the way, `attributes` and
//! `summary` note the macros and nested definitions in each item. `trigger` then chooses the
//! triggers, using `header` for impls. `names::lazy_items` acts on them.

mod attributes;
mod build;
mod header;
mod scan;
mod summary;
mod trigger;

use std::ops::Range;
use std::rc::Rc;

use super::items::ItemKind;
use crate::front::intern::Name;

/// A range of a file's bytes.
#[derive(Clone, Copy, Default)]
pub struct TextRange {
    pub start: usize,
    pub end: usize,
    /// The line on which it starts, counted from 1.
    pub line: u32,
}

impl TextRange {
    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    /// The text before it on its first line.
    pub fn line_before(self, text: &str) -> &str {
        let before = &text[..self.start];
        &before[before.rfind('\n').map_or(0, |at| at + 1)..]
    }
}

/// Which kind of crate a file belongs to. That decides how lazy its items can be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CrateOrigin {
    Local,
    /// A dependency. It has no kernel to find, and may be very large.
    Dependency,
    /// The device library. It never renames a trait, and has attributes that say what its macros
    /// define.
    DeviceLibrary,
}

/// The items of a module.
#[derive(Default)]
pub struct ItemTree {
    pub inner_attrs: Vec<TextRange>,
    pub entries: Vec<Rc<ItemEntry>>,
}

/// One item, whether or not `cfg` keeps it.
pub struct ItemEntry {
    pub kind: ItemKind,
    /// Its text with its attributes, up to the braces of `body` or `children` if it has those.
    pub head: TextRange,
    /// The contents of the braces of an impl, trait or macro, if they can be lexed later than
    /// `head`.
    pub body: Option<TextRange>,
    /// The items of an inline module.
    pub children: Option<ItemTree>,
    pub trigger: Trigger,
    /// The names of the functions nested in its bodies, which may be kernels.
    pub functions: Vec<Name>,
    /// The path of each of its own attributes and derives that may be a procedural macro.
    pub attribute_macros: Vec<TextRange>,
    /// The path of each macro that its bodies invoke, other than std's. Any of them may expand to
    /// an impl.
    pub calls: Vec<TextRange>,
    /// Whether its own text may contain a non-local definition, such as an impl inside a function.
    pub may_be_non_local: bool,
}

/// A struct, enum or union that an impl's header names, and that the same module defines. Impls are
/// indexed by it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ImplKey {
    /// Which of the trait's arguments is that type, or a reference to it. `Self` is argument 0.
    pub position: usize,
    pub name: Name,
}

/// The event at which an item must be loaded.
pub enum Trigger {
    /// At once, in source order.
    Eager,
    /// When anything is looked up in its module. An import or a trait can affect any lookup.
    Scope,
    /// When a type or trait that is defined in its module is first used.
    Sibling,
    /// When this name is looked up in its module.
    Name(Name),
    /// When the impls for this struct, enum or union of its module are needed.
    ImplsOf(Name),
    /// In a dependency, when the impls of the trait with this path are needed, and this one could
    /// apply.
    TraitImpl(TextRange, Option<ImplKey>),
    /// In the device library, when one of these names is looked up in its module, or when the impls
    /// of any trait or type with such a name are needed.
    AnyName(Vec<Name>),
}

impl ItemEntry {
    /// Whether it is or may contain an impl, and otherwise affects only code that names it.
    pub fn matters_only_for_impls(&self) -> bool {
        let may_hold_one = self.may_be_non_local || !self.calls.is_empty();
        self.kind == ItemKind::Impl || may_hold_one && matches!(self.trigger, Trigger::Name(_))
    }

    /// The range of its head and its body, with the braces.
    pub fn whole(&self) -> TextRange {
        TextRange {
            end: self.body.map_or(self.head.end, |body| body.end + 1),
            ..self.head
        }
    }
}

impl ItemTree {
    /// Scans `text` from the byte `start`. Returns `None` if it is too unusual or too deeply
    /// nested, and must be lexed whole.
    pub fn of(text: &str, start: usize, origin: CrateOrigin) -> Option<ItemTree> {
        build::build(scan::Scanner::new(text, start), origin)
    }
}

/// Whether the text of a module starts with an inner attribute.
pub fn has_inner_attrs(text: &str) -> bool {
    scan::Scanner::new(text, 0).is_at_inner_attribute()
}

/// Yields each run of identifier characters in `text`, in code, comments and strings alike.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    let length = bytes.len();
    std::iter::from_fn(move || {
        let mut start = at;
        while at < length {
            match bytes[at] {
                b'a'..=b'z' | b'_' | b'A'..=b'Z' | b'0'..=b'9' | 0x80.. => {}
                _ if at > start => break,
                _ => start = at + 1,
            }
            at += 1;
        }
        (at > start).then(|| &text[start..at])
    })
}
