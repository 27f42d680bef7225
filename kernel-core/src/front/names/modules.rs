//! Modules, and the files that they live in.

use std::io;
use std::path::{Path, PathBuf};

use proc_macro2::TokenStream;

use super::res::unreadable_help;
use super::*;
use crate::front::limits::EXPANSION_DEPTH;
use crate::front::syntax::files::{FileId, cannot_read};
use crate::front::syntax::hygiene::{DefinitionSite, name_of};
use crate::front::syntax::item_tree::{Chunk, CrateOrigin, Outline, has_inner_attrs};
use crate::front::syntax::items::{Item, split_items};
use crate::front::syntax::source_file::SourceFile;
use crate::front::syntax::tokens::string_value;

/// Where the files of a module's children are.
#[derive(Clone)]
pub(super) struct Folder {
    /// For `mod name;`.
    children: Rc<Path>,
    /// For `#[path]`.
    paths: Rc<Path>,
}

impl Folder {
    fn at(folder: PathBuf) -> Folder {
        let folder: Rc<Path> = folder.into();
        Folder {
            children: folder.clone(),
            paths: folder,
        }
    }

    pub fn beside(file: &Path) -> Folder {
        Folder::at(file.parent().map(Path::to_owned).unwrap_or_default())
    }
}

/// What is inside a module.
pub(super) enum Contents<'a> {
    Tokens(TokenStream),
    Outline(FileId, &'a Outline),
    /// A file of a dependency, which is skimmed when something in it is first needed.
    Later(FileId),
}

/// A module's items, lexed or not.
enum Entries<'a> {
    Items(Vec<Item>),
    Chunks(FileId, &'a [Rc<Chunk>]),
    Later(FileId),
}

impl DefMap {
    /// The text of a file of `krate`.
    pub fn read(&self, krate: CrateId, path: &Path) -> Result<String, DeferredError> {
        let Crate { source, texts, .. } = self.krate(krate);
        let text = (source.read(path)).map_err(|why| self.read_failure(krate, path, why))?;
        if krate == CrateId::LOCAL {
            texts.borrow_mut().insert(path.to_owned(), text.clone());
        } else if krate.is_dependency() {
            self.dependency_files
                .borrow_mut()
                .insert(path.to_owned(), krate);
        }
        Ok(text)
    }

    /// A file that rustc compiled into a dependency may hold any impl, so no kernel can do without it.
    pub(super) fn read_failure(
        &self,
        krate: CrateId,
        path: &Path,
        why: io::Error,
    ) -> DeferredError {
        if !krate.is_dependency() || why.kind() == io::ErrorKind::NotFound {
            return cannot_read(path, &why);
        }
        let settings = self.krate(krate).source.settings();
        let message = format!("the crate {} cannot be read: {why}", settings.label());
        let error = DeferredError::device(message, unreadable_help(&settings.name));
        self.files.fatal_error.set(Some(error));
        error
    }

    /// The text of each file of the local crate that has been read.
    pub fn local_texts(&self) -> BTreeMap<PathBuf, String> {
        let Crate { modules, texts, .. } = self.krate(CrateId::LOCAL);
        let modules = modules.iter().flat_map(|modules| modules.texts());
        modules.chain(texts.borrow().clone()).collect()
    }

    fn source_file(&self, krate: CrateId, path: &Path) -> Result<Rc<SourceFile>, DeferredError> {
        let dialect = match krate {
            CrateId::LOCAL => CrateOrigin::Local,
            _ if krate.is_library() => CrateOrigin::DeviceLibrary,
            _ => CrateOrigin::Dependency,
        };
        Ok(Rc::new(SourceFile::new(
            path,
            self.read(krate, path)?,
            dialect,
        )))
    }

    /// The tokens of a file of `krate`.
    pub fn lex(&self, krate: CrateId, path: &Path) -> Result<TokenStream, DeferredError> {
        let file = self.source_file(krate, path)?;
        self.files
            .lex_whole(self.files.add(file, self.krate(krate).edition()))
    }

    fn module_file(&self, krate: CrateId, path: &Path) -> Result<FileId, DeferredError> {
        let file = match &self.krate(krate).modules {
            Some(modules) => modules.open(path)?,
            None => self.source_file(krate, path)?,
        };
        Ok(self.files.add(file, self.krate(krate).edition()))
    }

    fn contents(&self, file: FileId) -> Result<Contents<'_>, DeferredError> {
        match self.files.get(file).outline() {
            Some(outline) => Ok(Contents::Outline(file, outline)),
            None => self.files.lex_whole(file).map(Contents::Tokens),
        }
    }

    /// Adds the items of a module whose file was left for later.
    pub(super) fn read_contents(&self, module: DefId) {
        let Some((file, context)) = self.module(module).unread.contents.take() else {
            return;
        };
        let mut collector = Collector::resume(self, context);
        match (self.contents(file)).map(|contents| collector.split(contents)) {
            Ok(Some((_, entries))) => collector.entries(entries),
            Ok(None) => {}
            Err(error) => self.errors.borrow_mut().push(error),
        }
    }
}

impl<'a> Collector<'a> {
    pub(super) fn collect_crate(map: &DefMap, root: DefId, path: &Path) {
        let scope = map.def(root).scope.clone();
        let mut collector = Collector::new(map, scope, Folder::beside(path), Budget::default());
        let file = map.module_file(collector.krate(), path);
        match file.and_then(|file| map.contents(file)) {
            Ok(contents) => {
                if let Some((attrs, entries)) = collector.split(contents) {
                    map.krate(collector.krate()).attrs.get_or_init(|| attrs);
                    collector.entries(entries);
                }
            }
            Err(error) => map.errors.borrow_mut().push(error),
        }
    }

    /// The inner attributes and the items; `None` if `cfg` removes the whole.
    fn split<'c>(&self, contents: Contents<'c>) -> Option<(Attrs, Entries<'c>)> {
        let cfg = self.map.cfg(self.context.scope.module);
        match contents {
            Contents::Tokens(tokens) => {
                let (attrs, items) = split_items(tokens, cfg)?;
                Some((attrs, Entries::Items(items)))
            }
            Contents::Outline(file, outline) => {
                let lex = |&attr| self.map.files.lex_part(file, attr, "");
                let (attrs, _) = split_items(outline.inner_attrs.iter().map(lex).collect(), cfg)?;
                Some((attrs, Entries::Chunks(file, &outline.chunks)))
            }
            Contents::Later(file) => Some((Attrs::default(), Entries::Later(file))),
        }
    }

    fn entries(&mut self, entries: Entries) {
        match entries {
            Entries::Items(items) => {
                for item in items {
                    self.item(item, DefinitionSite::default());
                }
            }
            Entries::Chunks(file, chunks) => self.chunks(file, chunks),
            Entries::Later(file) => {
                let contents = &self.module().unread.contents;
                contents.set(Some((file, self.context.clone())));
                let module = ImplSource::Module(self.context.scope.module);
                self.map.defer(self.krate(), module);
            }
        }
    }

    /// The file of the module `name`, and where its children are.
    fn find_file(
        &self,
        name: Name,
        explicit: Option<PathBuf>,
    ) -> Result<(FileId, Folder), DeferredError> {
        let outer = &self.context.folder;
        let open = |path: &Path| self.map.module_file(self.krate(), path);
        if let Some(path) = explicit {
            return Ok((open(&path)?, Folder::beside(&path)));
        }
        let own = outer.children.join(name.as_str());
        match open(&outer.children.join(format!("{name}.rs"))) {
            Ok(file) => Ok((
                file,
                Folder {
                    children: own.into(),
                    paths: outer.children.clone(),
                },
            )),
            Err(_) => Ok((open(&own.join("mod.rs"))?, Folder::at(own))),
        }
    }

    /// What is in a module, its file if it has one, and where its children are.
    fn open<'c>(
        &self,
        item: &Item,
        name: Name,
        inline: Option<Contents<'c>>,
    ) -> Result<(Contents<'c>, Option<PathBuf>, Folder), DeferredError>
    where
        'a: 'c,
    {
        let outer = &self.context.folder;
        let explicit = item
            .attrs
            .get("path")
            .and_then(string_value)
            .map(|path| outer.paths.join(path));
        if let Some(body) = &item.body {
            let folder = explicit.unwrap_or_else(|| outer.children.join(name.as_str()));
            let contents = inline.unwrap_or_else(|| Contents::Tokens(body.stream()));
            return Ok((contents, None, Folder::at(folder)));
        }
        let (file, folder) = self.find_file(name, explicit)?;
        let (path, open) = (&self.map.files.get(file).path, self.map.open_files.borrow());
        if open.len() > EXPANSION_DEPTH {
            let message = format!("modules nest more than {EXPANSION_DEPTH} deep");
            return Err(DeferredError::limit(message));
        }
        if open.contains(path) {
            return Err(DeferredError::invalid(format!(
                "the module `{name}` contains itself"
            )));
        }
        // Inner attributes may remove the module, or be `#![macro_use]`.
        let can_wait = self.krate().is_dependency()
            && !item.attrs.has("macro_use")
            && !has_inner_attrs(&self.map.files.get(file).text);
        let contents = match can_wait {
            true => Contents::Later(file),
            false => self.map.contents(file)?,
        };
        Ok((contents, Some(path.clone()), folder))
    }

    /// Adds a module. If its braces were left empty, `inline` is what they hold.
    pub(super) fn submodule(&mut self, item: &Item, inline: Option<Contents>) {
        let Some(name) = item.name.as_ref().map(name_of) else {
            return;
        };
        let (contents, file, folder) = match self.open(item, name, inline) {
            Ok(opened) => opened,
            Err(error) => {
                self.map.errors.borrow_mut().push(error);
                return self.define_error(item, Namespace::Type, error);
            }
        };
        let outer = self.context.clone();
        let Some((inner_attrs, entries)) = self.split(contents) else {
            return;
        };
        let mut def = self.def(item, DefKind::Module(Module::default()));
        def.parent = Some(outer.scope.module);
        def.attrs.0.extend(inner_attrs.0);
        let keeps_macros = def.attrs.has("macro_use");
        self.context.attr_macro_error = def.attr_macro_error;
        self.context.scope.module = self.define(def, Namespace::Type);
        self.context.folder = folder;
        if file.is_some() {
            self.context.budget = Budget::default();
        }
        self.map.open_files.borrow_mut().extend(file.clone());
        self.entries(entries);
        if let Some(file) = file {
            self.map.open_files.borrow_mut().remove(&file);
        }
        let inner = std::mem::replace(&mut self.context, outer);
        if keeps_macros {
            self.context.scope.macros = inner.scope.macros;
        }
    }
}
