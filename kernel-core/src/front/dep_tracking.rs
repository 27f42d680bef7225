//! Tracks which regions of the local crate's module files the front end has depended on.
//!
//! The purpose is that of rustc's dependency graph (`rustc_middle::dep_graph`), but the nodes are
//! pieces of text. A file is split into regions along its item tree. Some are unconditional. Each
//! of the others has a [`DepKey`], and counts only if that key was looked up:
//!
//! ```text
//! mod shapes;             // unconditional
//! use shapes::*;          // the key "scope of main.rs"
//! fn helper() { .. }      // the key "helper"
//! ```
//!
//! `names::lazy_items` records the key before it loads anything, even when no item has that key, so
//! adding such an item is noticed too. `driver::cache` fingerprints the regions.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::error::DeferredError;
use super::intern::Name;
use super::syntax::files::cannot_read;
use super::syntax::hygiene::normalised;
use super::syntax::item_tree::{CrateOrigin, ItemEntry, ItemTree, TextRange, Trigger, words};
use super::syntax::items::ItemKind;
use super::syntax::source_file::SourceFile;
use crate::CrateSource;

/// Identifies a lookup in the local crate. Its result depends on all the regions that have this
/// key.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct DepKey(Name);

impl DepKey {
    pub(super) fn name(name: Name) -> DepKey {
        DepKey(name)
    }

    /// The key of a file's imports and traits.
    pub(super) fn scope(file: &SourceFile) -> DepKey {
        DepKey::parse(&format!("scope of {}", file.name))
    }

    /// The key of the braces that follow this item header.
    pub(super) fn body(file: &SourceFile, head: TextRange) -> DepKey {
        DepKey::parse(&format!("body of {}", &file.text[head.range()]))
    }

    /// The key of the items that invoke a macro by this path.
    pub(super) fn callers(file: &SourceFile, path: TextRange) -> DepKey {
        DepKey::parse(&format!("callers of {}", &file.text[path.range()]))
    }

    pub fn parse(text: &str) -> DepKey {
        DepKey(Name::new(text))
    }

    pub fn as_str(self) -> &'static str {
        self.0.as_str()
    }
}

/// The key of each name that `text` may use.
pub fn mentions(text: &str) -> impl Iterator<Item = DepKey> {
    words(text).map(|word| DepKey(normalised(word)))
}

/// The module files of the local crate, and the keys that were looked up in them. Each file is read
/// once, so that the front end and the cache see the same text.
pub struct LocalModules {
    source: Arc<dyn CrateSource>,
    files: RefCell<FxHashMap<String, Result<Rc<SourceFile>, DeferredError>>>,
    opened: RefCell<BTreeSet<String>>,
    asked: RefCell<FxHashSet<DepKey>>,
}

impl LocalModules {
    pub fn new(source: Arc<dyn CrateSource>) -> LocalModules {
        LocalModules {
            source,
            files: RefCell::default(),
            opened: RefCell::default(),
            asked: RefCell::default(),
        }
    }

    fn file(&self, path: &Path) -> Result<Rc<SourceFile>, DeferredError> {
        let read = || match self.source.read(path) {
            Ok(text) => Ok(Rc::new(SourceFile::new(path, text, CrateOrigin::Local))),
            Err(why) => Err(cannot_read(path, &why)),
        };
        let name = path.to_string_lossy().into_owned();
        (self.files.borrow_mut().entry(name).or_insert_with(read)).clone()
    }

    pub(super) fn open(&self, path: &Path) -> Result<Rc<SourceFile>, DeferredError> {
        let name = path.to_string_lossy().into_owned();
        self.opened.borrow_mut().insert(name);
        self.file(path)
    }

    pub(super) fn note(&self, key: DepKey) {
        self.asked.borrow_mut().insert(key);
    }

    /// The paths that the front end has tried to open, with or without success.
    pub fn opened(&self) -> Vec<String> {
        self.opened.borrow().iter().cloned().collect()
    }

    /// The keys that the front end has looked up.
    pub fn asked(&self) -> Vec<DepKey> {
        self.asked.borrow().iter().copied().collect()
    }

    pub(super) fn texts(&self) -> BTreeMap<PathBuf, String> {
        let files = (self.opened().into_iter()).filter_map(|path| self.file(path.as_ref()).ok());
        (files.map(|file| (file.path.clone(), file.text.clone()))).collect()
    }

    /// Splits a file into regions, if it can be read. Together they cover all of its code.
    pub fn regions(&self, path: &str) -> Option<Vec<Region>> {
        let file = self.file(path.as_ref()).ok()?;
        let mut splitter = Splitter {
            file: &file,
            scope: DepKey::scope(&file),
            place: 0,
            regions: Vec::new(),
        };
        match file.item_tree() {
            Some(item_tree) => splitter.module(item_tree),
            None => splitter.unconditional(ItemKind::MacroCall, file.code()),
        }
        Some(splitter.regions)
    }
}

/// A piece of a file. Its hash covers all that the front end can learn from it.
pub struct Region {
    /// `None` if every kernel depends on it.
    pub key: Option<DepKey>,
    file: Rc<SourceFile>,
    text_range: TextRange,
    kind: ItemKind,
    /// Its place among the unconditional regions, which decides its module and the macros in scope.
    place: u32,
}

impl Region {
    fn text(&self) -> &str {
        &self.file.text[self.text_range.range()]
    }

    /// Whether it is a function, constant or static, which matters only to code that names it.
    pub fn is_value(&self) -> bool {
        let is_named = self.key.is_some_and(|key| !key.as_str().contains(' '));
        is_named && matches!(self.kind, ItemKind::Fn | ItemKind::Const | ItemKind::Static)
    }

    /// The text to search for the names of values. A `use` counts only if it renames, because code
    /// must otherwise still name the value itself.
    pub fn text_that_uses_values(&self) -> &str {
        match self.kind {
            ItemKind::Module => "",
            ItemKind::Use if !words(self.text()).any(|word| word == "as") => "",
            _ => self.text(),
        }
    }

    /// Whether its line and column can reach compiled code, through a panic, a line table or
    /// `line!()`.
    fn is_located(&self) -> bool {
        use ItemKind::*;
        let has_code = || {
            [b'(', b'{', b'=']
                .iter()
                .any(|c| self.text().as_bytes().contains(c))
        };
        match self.kind {
            // A macro's own tokens take the position of its call.
            Use | Module | ExternCrate | MacroRules => false,
            Impl | Trait => has_code(),
            _ => true,
        }
    }
}

impl Hash for Region {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.file.name, self.place, self.text()).hash(state);
        if self.is_located() {
            (
                self.text_range.line,
                self.text_range.line_before(&self.file.text),
            )
                .hash(state);
        }
    }
}

struct Splitter<'a> {
    file: &'a Rc<SourceFile>,
    scope: DepKey,
    place: u32,
    regions: Vec<Region>,
}

impl Splitter<'_> {
    fn add(&mut self, key: Option<DepKey>, kind: ItemKind, text_range: TextRange) {
        self.regions.push(Region {
            key,
            file: self.file.clone(),
            text_range,
            kind,
            place: self.place,
        });
    }

    fn unconditional(&mut self, kind: ItemKind, text_range: TextRange) {
        self.place += 1;
        self.add(None, kind, text_range);
        self.place += 1;
    }

    fn module(&mut self, item_tree: &ItemTree) {
        for &attr in &item_tree.inner_attrs {
            self.unconditional(ItemKind::Module, attr);
        }
        item_tree.entries.iter().for_each(|entry| self.entry(entry));
        // An empty region marks the end of the module.
        self.unconditional(ItemKind::Module, TextRange::default());
    }

    fn entry(&mut self, entry: &ItemEntry) {
        let (file, kind) = (self.file, entry.kind);
        match entry.trigger {
            Trigger::Scope => self.add(Some(self.scope), kind, entry.head),
            Trigger::Name(name) | Trigger::ImplsOf(name) => {
                self.add(Some(DepKey(name)), kind, entry.head)
            }
            Trigger::Eager | Trigger::AnyName(_) | Trigger::Sibling | Trigger::TraitImpl(..) => {
                self.unconditional(kind, entry.head)
            }
        }
        if let Some(body) = entry.body {
            self.add(Some(DepKey::body(file, entry.head)), kind, body);
        }
        for &name in &entry.functions {
            self.add(Some(DepKey(name)), kind, entry.whole());
        }
        for &path in entry.calls.iter().chain(&entry.attribute_macros) {
            // The path is unconditional, because a new call makes the front end examine that macro.
            self.add(None, ItemKind::Module, path);
            self.add(Some(DepKey::callers(file, path)), kind, entry.whole());
        }
        if let Some(children) = &entry.children {
            self.module(children);
        }
    }
}
