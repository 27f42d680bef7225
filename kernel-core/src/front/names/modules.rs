//! Modules, and the files that they live in.

use std::path::{Path, PathBuf};

use proc_macro2::TokenStream;

use super::*;
use crate::front::limits::EXPANSION_DEPTH;
use crate::front::syntax::hygiene::{DefinitionSite, name_of};
use crate::front::syntax::items::{Item, split_items};
use crate::front::syntax::tokens::string_value;

/// Where the files of a module's children are.
#[derive(Clone)]
pub(super) struct Folder {
    /// For `mod name;`.
    children: PathBuf,
    /// For `#[path]`.
    paths: PathBuf,
}

impl Folder {
    fn at(folder: PathBuf) -> Folder {
        Folder {
            children: folder.clone(),
            paths: folder,
        }
    }

    pub fn beside(file: &Path) -> Folder {
        Folder::at(file.parent().map(Path::to_owned).unwrap_or_default())
    }
}

impl DefMap {
    /// The text of a file of `krate`.
    pub fn read(&self, krate: CrateId, path: &Path) -> Result<String, Fault> {
        let krate = self.krate(krate);
        let text = krate.source.read(path).map_err(|error| {
            Fault::invalid(format!(
                "the kernel compiler cannot read `{}`: {error}",
                path.display()
            ))
        })?;
        krate
            .texts
            .borrow_mut()
            .insert(path.to_owned(), text.clone());
        Ok(text)
    }

    /// The tokens of a file of `krate`.
    pub fn lex(&self, krate: CrateId, path: &Path) -> Result<TokenStream, Fault> {
        self.files
            .lex(path, &self.read(krate, path)?, krate.is_library())
    }
}

impl Collector<'_> {
    pub(super) fn collect_crate(map: &DefMap, root: DefId, path: &Path) {
        let scope = map.def(root).scope.clone();
        let mut collector = Collector::new(map, scope, Folder::beside(path), Budget::default());
        match map.lex(collector.krate(), path) {
            Ok(tokens) => collector.collect(tokens, DefinitionSite::default()),
            Err(fault) => map.faults.borrow_mut().push(fault),
        }
        collector.finish();
    }

    /// The tokens of a module, its file if it has one, and where its children are.
    fn open(
        &self,
        item: &Item,
        name: Name,
    ) -> Result<(TokenStream, Option<PathBuf>, Folder), Fault> {
        let outer = &self.context.folder;
        let explicit = item
            .attrs
            .get("path")
            .and_then(string_value)
            .map(|path| outer.paths.join(path));
        let own = outer.children.join(name.as_str());
        if let Some(body) = &item.body {
            return Ok((body.stream(), None, Folder::at(explicit.unwrap_or(own))));
        }
        let flat = outer.children.join(format!("{name}.rs"));
        let (path, folder) = match explicit {
            Some(path) => (path.clone(), Folder::beside(&path)),
            None if self.map.krate(self.krate()).source.read(&flat).is_ok() => (
                flat,
                Folder {
                    children: own,
                    paths: outer.children.clone(),
                },
            ),
            None => (own.join("mod.rs"), Folder::at(own)),
        };
        let open = self.map.open_files.borrow();
        if open.contains(&path) || open.len() > EXPANSION_DEPTH {
            return Err(Fault::invalid(format!(
                "the module `{name}` contains itself"
            )));
        }
        Ok((self.map.lex(self.krate(), &path)?, Some(path), folder))
    }

    pub(super) fn submodule(&mut self, item: &Item) {
        let Some(name) = item.name.as_ref().map(name_of) else {
            return;
        };
        let (tokens, file, folder) = match self.open(item, name) {
            Ok(opened) => opened,
            Err(fault) => {
                self.map.faults.borrow_mut().push(fault);
                return self.define_fault(item, Namespace::Type, fault);
            }
        };
        let outer = self.context.clone();
        let Some((inner_attrs, items)) = split_items(tokens, self.map.cfg(outer.scope.module))
        else {
            return;
        };
        let mut def = self.def(item, DefKind::Module(Module::default()));
        def.parent = Some(outer.scope.module);
        def.attrs.0.extend(inner_attrs.0);
        let keeps_macros = def.attrs.has("macro_use");
        self.context.rewritten_by = def.rewritten_by;
        self.context.scope.module = self.define(def, Namespace::Type);
        self.context.folder = folder;
        self.map.open_files.borrow_mut().extend(file.clone());
        for item in items {
            self.item(item, DefinitionSite::default());
        }
        if let Some(file) = file {
            self.map.open_files.borrow_mut().remove(&file);
        }
        let inner = std::mem::replace(&mut self.context, outer);
        if keeps_macros {
            self.context.scope.macros = inner.scope.macros;
        }
    }
}
