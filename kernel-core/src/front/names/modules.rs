//! Defines modules, and finds the files of out-of-line ones by the rules of `rustc_expand::module`.
//!
//! A dependency's module is defined at once, but its file is scanned only when a path enters it.

use proc_macro2::TokenStream;

use super::*;
use crate::front::limits::EXPANSION_DEPTH;
use crate::front::syntax::files::FileId;
use crate::front::syntax::hygiene::DefinitionSite;
use crate::front::syntax::item_tree::{ItemEntry, ItemTree, has_inner_attrs};
use crate::front::syntax::items::{Item, split_items};
use crate::front::syntax::tokens::string_value;

/// The directories in which the files of a module's submodules are looked up.
#[derive(Clone)]
pub(super) struct ModuleDirs {
    /// The directory for `mod name;`.
    children: Rc<Path>,
    /// The directory that a `#[path]` is relative to.
    paths: Rc<Path>,
}

impl ModuleDirs {
    fn at(dirs: PathBuf) -> ModuleDirs {
        let dirs: Rc<Path> = dirs.into();
        ModuleDirs {
            children: dirs.clone(),
            paths: dirs,
        }
    }

    pub fn beside(file: &Path) -> ModuleDirs {
        ModuleDirs::at(file.parent().map(Path::to_owned).unwrap_or_default())
    }
}

/// The contents of a module.
pub(super) enum Contents<'a> {
    Tokens(TokenStream),
    ItemTree(FileId, &'a ItemTree),
    /// The file of a dependency's module, which is scanned when something in it is first needed.
    Later(FileId),
}

/// The contents of a module without its inner attributes.
enum ModuleItems<'a> {
    Lexed(Vec<Item>),
    Entries(FileId, &'a [Rc<ItemEntry>]),
    Later(FileId),
}

impl DefMap {
    fn contents(&self, file: FileId) -> Result<Contents<'_>, DeferredError> {
        match self.files.get(file).item_tree() {
            Some(item_tree) => Ok(Contents::ItemTree(file, item_tree)),
            None => self.files.lex_whole(file).map(Contents::Tokens),
        }
    }

    /// Scans the file of a dependency's module and adds its items, unless that has been done.
    pub(super) fn load_contents(&self, module: DefId) {
        let Some((file, context)) = self.module(module).lazy.contents.take() else {
            return;
        };
        let mut collector = DefCollector::resume(self, context);
        match (self.contents(file)).map(|contents| collector.split(contents)) {
            Ok(Some((_, items))) => collector.add_items(items),
            Ok(None) => {}
            Err(error) => self.note_error(error),
        }
    }
}

impl<'a> DefCollector<'a> {
    pub(super) fn collect_crate(map: &DefMap, root: DefId, path: &Path) {
        let scope = map.def(root).scope.clone();
        let mut collector =
            DefCollector::new(map, scope, ModuleDirs::beside(path), Budget::default());
        let file = map.module_file(collector.krate(), path);
        match file.and_then(|file| map.contents(file)) {
            Ok(contents) => {
                if let Some((attrs, items)) = collector.split(contents) {
                    map.krate(collector.krate()).attrs.get_or_init(|| attrs);
                    collector.add_items(items);
                }
            }
            Err(error) => map.note_error(error),
        }
    }

    /// Separates the inner attributes from the items. Returns `None` if an inner `cfg` removes the
    /// module.
    fn split<'c>(&self, contents: Contents<'c>) -> Option<(Attrs, ModuleItems<'c>)> {
        let cfg = self.cfg();
        match contents {
            Contents::Tokens(tokens) => {
                let (attrs, items) = split_items(tokens, cfg)?;
                Some((attrs, ModuleItems::Lexed(items)))
            }
            Contents::ItemTree(file, item_tree) => {
                let lex = |&attr| self.map.files.lex_part(file, attr, "");
                let (attrs, _) = split_items(item_tree.inner_attrs.iter().map(lex).collect(), cfg)?;
                Some((attrs, ModuleItems::Entries(file, &item_tree.entries)))
            }
            Contents::Later(file) => Some((Attrs::default(), ModuleItems::Later(file))),
        }
    }

    fn add_items(&mut self, items: ModuleItems) {
        match items {
            ModuleItems::Lexed(items) => {
                for item in items {
                    self.item(item, DefinitionSite::default());
                }
            }
            ModuleItems::Entries(file, entries) => self.entries(file, entries),
            ModuleItems::Later(file) => {
                let contents = &self.module().lazy.contents;
                contents.set(Some((file, self.context.clone())));
                let module = ImplSource::Module(self.context.scope.module);
                self.map.defer(self.krate(), module);
            }
        }
    }

    /// Finds the file of the module `name`, and the directories of its submodules.
    fn find_file(
        &self,
        name: Name,
        explicit: Option<PathBuf>,
    ) -> Result<(FileId, ModuleDirs), DeferredError> {
        let outer = &self.context.dirs;
        let open = |path: &Path| self.map.module_file(self.krate(), path);
        if let Some(path) = explicit {
            return Ok((open(&path)?, ModuleDirs::beside(&path)));
        }
        let own = outer.children.join(name.as_str());
        let Ok(file) = open(&outer.children.join(format!("{name}.rs"))) else {
            return Ok((open(&own.join("mod.rs"))?, ModuleDirs::at(own)));
        };
        let (children, paths) = (own.into(), outer.children.clone());
        Ok((file, ModuleDirs { children, paths }))
    }

    /// Returns a module's contents, its file if it has one, and the directories of its submodules.
    fn open<'c>(
        &self,
        item: &Item,
        name: Name,
        inline: Option<Contents<'c>>,
    ) -> Result<(Contents<'c>, Option<PathBuf>, ModuleDirs), DeferredError>
    where
        'a: 'c,
    {
        let outer = &self.context.dirs;
        let explicit = item.attrs.get("path").and_then(string_value);
        let explicit = explicit.map(|path| outer.paths.join(path));
        if let Some(body) = &item.body {
            let dirs = explicit.unwrap_or_else(|| outer.children.join(name.as_str()));
            let contents = inline.unwrap_or_else(|| Contents::Tokens(body.stream()));
            return Ok((contents, None, ModuleDirs::at(dirs)));
        }
        let (file, dirs) = self.find_file(name, explicit)?;
        let path = &self.map.files.get(file).path;
        let open = self.map.source_files.open.borrow();
        if open.len() > EXPANSION_DEPTH {
            let message = format!("modules nest more than {EXPANSION_DEPTH} deep");
            return Err(DeferredError::limit(message));
        }
        if open.contains(path) {
            return Err(DeferredError::invalid(format!(
                "the module `{name}` contains itself"
            )));
        }
        // A file with inner attributes cannot wait, because they may remove the module or include
        // `#![macro_use]`.
        let can_wait = self.krate().is_dependency()
            && !item.attrs.has("macro_use")
            && !has_inner_attrs(&self.map.files.get(file).text);
        let contents = match can_wait {
            true => Contents::Later(file),
            false => self.map.contents(file)?,
        };
        Ok((contents, Some(path.clone()), dirs))
    }

    /// Adds a module. If the braces of `item` were left empty to be lexed later, `inline` has their
    /// contents.
    pub(super) fn submodule(&mut self, item: &Item, inline: Option<Contents>) {
        let Some(name) = item.name else {
            return;
        };
        let (contents, file, dirs) = match self.open(item, name, inline) {
            Ok(opened) => opened,
            Err(error) => {
                self.map.note_error(error);
                return self.define_error(item, Namespace::Type, error);
            }
        };
        let outer = self.context.clone();
        let Some((inner_attrs, items)) = self.split(contents) else {
            return;
        };
        let mut def = self.def(item, DefKind::Module(Module::default()));
        def.parent = Some(outer.scope.module);
        def.attrs.0.extend(inner_attrs.0);
        let keeps_macros = def.attrs.has("macro_use");
        self.context.attr_macro_error = def.attr_macro_error;
        self.context.scope.module = self.define(def, Namespace::Type);
        self.context.dirs = dirs;
        if file.is_some() {
            self.context.budget = Budget::default();
        }
        let open = &self.map.source_files.open;
        open.borrow_mut().extend(file.clone());
        self.add_items(items);
        if let Some(file) = file {
            open.borrow_mut().remove(&file);
        }
        let inner = std::mem::replace(&mut self.context, outer);
        if keeps_macros {
            self.context.scope.macros = inner.scope.macros;
        }
    }
}
