//! Where each item of a file is, and what would make it matter, found without lexing the file.
//!
//! A kernel uses a small part of a crate and of the device library. The rest is never lexed, and
//! an edit to it leaves the kernel's cached code valid.

mod attributes;
mod contents;
mod demand;
mod header;
mod scan;
mod skim;

use std::ops::Range;
use std::rc::Rc;

use super::items::ItemKind;
use crate::front::intern::Name;

/// A run of a file's bytes.
#[derive(Clone, Copy, Default)]
pub struct Excerpt {
    pub start: usize,
    pub end: usize,
    /// The line of its start, from 1.
    pub line: u32,
}

impl Excerpt {
    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    /// What comes before it on its first line.
    pub fn line_before(self, text: &str) -> &str {
        let before = &text[..self.start];
        &before[before.rfind('\n').map_or(0, |at| at + 1)..]
    }
}

/// Whose Rust a file holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CrateOrigin {
    Local,
    /// A crate that the user's depends on. It has no kernel to find, and may be very large.
    Dependency,
    /// The device library, which renames no trait and may say what its macros make.
    DeviceLibrary,
}

/// The items of a module.
#[derive(Default)]
pub struct Outline {
    pub inner_attrs: Vec<Excerpt>,
    pub chunks: Vec<Rc<Chunk>>,
}

/// One item, whether or not `cfg` keeps it.
pub struct Chunk {
    pub kind: ItemKind,
    /// Its text with its attributes, up to the braces of `body` or `children` if it has those.
    pub head: Excerpt,
    /// What is between the braces of an impl, trait or macro, if that can be read later than `head`.
    pub body: Option<Excerpt>,
    /// The items of a `mod` that has braces.
    pub children: Option<Outline>,
    pub demand: Demand,
    /// The names of the functions in its code, which may be kernels.
    pub functions: Vec<Name>,
    /// The path of each of its own attributes and derives that may be a procedural macro.
    pub attribute_macros: Vec<Excerpt>,
    /// The path of each macro that its code uses, other than std's. One may make an impl.
    pub calls: Vec<Excerpt>,
    /// Whether its own text may hold such an item.
    pub reaches_out: bool,
}

/// A struct, enum or union that an impl's header names, and that the same module defines.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Anchor {
    /// Which of the trait's arguments is that type, or a reference to it. `Self` is the first.
    pub position: usize,
    pub name: Name,
}

/// When a chunk's head must be read.
pub enum Demand {
    /// In the order of the text.
    AtOnce,
    /// When anything is looked up in its module: it may bring a trait into scope.
    Scope,
    /// When a type or trait that is defined in its module is first used.
    Neighbour,
    /// When this name is looked up in its module.
    Name(Name),
    /// When the impls of this struct, enum or union of its module are sought.
    ImplsOf(Name),
    /// In a dependency: when an impl of the trait with this path is sought, and could be this one.
    TraitImpl(Excerpt, Option<Anchor>),
    /// In the library: when one of these is looked up in its module, or the impls of any trait or
    /// type so called are sought.
    Mention(Vec<Name>),
}

impl Chunk {
    /// Whether it is an impl or may hold one, and otherwise affects only code that names it.
    pub fn matters_only_for_impls(&self) -> bool {
        let may_hold_one = self.reaches_out || !self.calls.is_empty();
        self.kind == ItemKind::Impl || may_hold_one && matches!(self.demand, Demand::Name(_))
    }

    /// Its head, and its body with the braces.
    pub fn whole(&self) -> Excerpt {
        Excerpt {
            end: self.body.map_or(self.head.end, |body| body.end + 1),
            ..self.head
        }
    }
}

impl Outline {
    /// The outline of `text` from the byte `start`; `None` if it is too odd or deep to skim.
    pub fn of(text: &str, start: usize, dialect: CrateOrigin) -> Option<Outline> {
        skim::skim(scan::Scanner::new(text, start), dialect)
    }
}

/// Whether the text of a module starts with an inner attribute.
pub fn has_inner_attrs(text: &str) -> bool {
    let mut scanner = scan::Scanner::new(text, 0);
    let tokens = [scanner.next().token, scanner.next().token];
    matches!(tokens, [scan::Token::Punct(b'#'), scan::Token::Punct(b'!')])
}

/// Each run of the characters that a name may have, in code, comments and strings alike.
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
