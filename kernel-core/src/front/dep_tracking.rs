//! Which parts of the local crate's module files the front end has depended on.
//!
//! A file is a skeleton, which always counts, and parts that count only once their [`Key`] has been
//! asked for. `names/unread.rs` reads nothing of a file without noting its key here.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::intern::{DeferredError, Name};
use super::syntax::files::cannot_read;
use super::syntax::hygiene::normalised;
use super::syntax::item_tree::{Chunk, CrateOrigin, Demand, Excerpt, Outline, words};
use super::syntax::items::ItemKind;
use super::syntax::source_file::SourceFile;
use crate::CrateSource;

/// A question about the crate, whose answer is all the parts that have this key.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key(Name);

impl Key {
    pub(super) fn name(name: Name) -> Key {
        Key(name)
    }

    /// The imports and traits in a file.
    pub(super) fn scope(file: &SourceFile) -> Key {
        Key::parse(&format!("scope of {}", file.name))
    }

    /// The braces after this head.
    pub(super) fn body(file: &SourceFile, head: Excerpt) -> Key {
        Key::parse(&format!("body of {}", &file.text[head.range()]))
    }

    /// The items that use a macro by this path.
    pub(super) fn callers(file: &SourceFile, path: Excerpt) -> Key {
        Key::parse(&format!("callers of {}", &file.text[path.range()]))
    }

    pub fn parse(text: &str) -> Key {
        Key(Name::new(text))
    }

    pub fn as_str(self) -> &'static str {
        self.0.as_str()
    }
}

/// Each name that `text` may use.
pub fn mentions(text: &str) -> impl Iterator<Item = Key> {
    words(text).map(|word| Key(normalised(word)))
}

/// The module files of the local crate. Each is read once, so that all see the same text.
pub struct LocalModules {
    source: Arc<dyn CrateSource>,
    files: RefCell<FxHashMap<String, Result<Rc<SourceFile>, DeferredError>>>,
    opened: RefCell<BTreeSet<String>>,
    asked: RefCell<FxHashSet<Key>>,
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

    pub(super) fn note(&self, key: Key) {
        self.asked.borrow_mut().insert(key);
    }

    /// The paths that the front end has tried, with or without success.
    pub fn opened(&self) -> Vec<String> {
        self.opened.borrow().iter().cloned().collect()
    }

    /// The questions that it has asked.
    pub fn asked(&self) -> Vec<Key> {
        self.asked.borrow().iter().copied().collect()
    }

    pub(super) fn texts(&self) -> BTreeMap<PathBuf, String> {
        let files = (self.opened().into_iter()).filter_map(|path| self.file(path.as_ref()).ok());
        (files.map(|file| (file.path.clone(), file.text.clone()))).collect()
    }

    /// The parts of a file, if it can be read. Together they cover all of its code.
    pub fn parts(&self, path: &str) -> Option<Vec<Part>> {
        let file = self.file(path.as_ref()).ok()?;
        let mut splitter = Splitter {
            file: &file,
            scope: Key::scope(&file),
            place: 0,
            parts: Vec::new(),
        };
        match file.outline() {
            Some(outline) => splitter.module(outline),
            None => splitter.skeleton(ItemKind::MacroCall, file.code()),
        }
        Some(splitter.parts)
    }
}

/// Some text of a file. Its hash covers all that the front end can learn from it.
pub struct Part {
    /// `None` in the skeleton.
    pub key: Option<Key>,
    file: Rc<SourceFile>,
    excerpt: Excerpt,
    kind: ItemKind,
    /// How much of the skeleton comes before it, which decides its module and the macros in scope.
    place: u32,
}

impl Part {
    fn text(&self) -> &str {
        &self.file.text[self.excerpt.range()]
    }

    /// Whether it is a function, constant or static, which matters only to code that names it.
    pub fn is_value(&self) -> bool {
        let is_named = self.key.is_some_and(|key| !key.as_str().contains(' '));
        is_named && matches!(self.kind, ItemKind::Fn | ItemKind::Const | ItemKind::Static)
    }

    /// Its text, if through it a value may be used by code that does not name that value itself.
    pub fn text_that_uses_values(&self) -> &str {
        match self.kind {
            ItemKind::Module => "",
            ItemKind::Use if !words(self.text()).any(|word| word == "as") => "",
            _ => self.text(),
        }
    }

    /// Whether its position can reach compiled code, by a panic, a line table or `line!()`.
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

impl Hash for Part {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.file.name, self.place, self.text()).hash(state);
        if self.is_located() {
            (self.excerpt.line, self.excerpt.line_before(&self.file.text)).hash(state);
        }
    }
}

struct Splitter<'a> {
    file: &'a Rc<SourceFile>,
    scope: Key,
    place: u32,
    parts: Vec<Part>,
}

impl Splitter<'_> {
    fn add(&mut self, key: Option<Key>, kind: ItemKind, excerpt: Excerpt) {
        self.parts.push(Part {
            key,
            file: self.file.clone(),
            excerpt,
            kind,
            place: self.place,
        });
    }

    fn skeleton(&mut self, kind: ItemKind, excerpt: Excerpt) {
        self.place += 1;
        self.add(None, kind, excerpt);
        self.place += 1;
    }

    fn module(&mut self, outline: &Outline) {
        for &attr in &outline.inner_attrs {
            self.skeleton(ItemKind::Module, attr);
        }
        outline.chunks.iter().for_each(|chunk| self.chunk(chunk));
        // Marks its end.
        self.skeleton(ItemKind::Module, Excerpt::default());
    }

    fn chunk(&mut self, chunk: &Chunk) {
        let (file, kind) = (self.file, chunk.kind);
        match chunk.demand {
            Demand::Scope => self.add(Some(self.scope), kind, chunk.head),
            Demand::Name(name) | Demand::ImplsOf(name) => {
                self.add(Some(Key(name)), kind, chunk.head)
            }
            Demand::AtOnce | Demand::Mention(_) | Demand::Neighbour | Demand::TraitImpl(..) => {
                self.skeleton(kind, chunk.head)
            }
        }
        if let Some(body) = chunk.body {
            self.add(Some(Key::body(file, chunk.head)), kind, body);
        }
        for &name in &chunk.functions {
            self.add(Some(Key(name)), kind, chunk.whole());
        }
        for &path in chunk.calls.iter().chain(&chunk.attribute_macros) {
            // That the macro is called here decides whether the front end looks at it.
            self.add(None, ItemKind::Module, path);
            self.add(Some(Key::callers(file, path)), kind, chunk.whole());
        }
        if let Some(children) = &chunk.children {
            self.module(children);
        }
    }
}
