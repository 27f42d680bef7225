//! Finds a path by which source code can name a definition, like rust-analyzer's
//! `hir_def::find_path`.
//!
//! The paths go into the probes and stubs that ask rustc to confirm something.

use super::*;

impl DefMap {
    /// The path that an item of the device library's `core` has in std, which is its shortest
    /// public path.
    pub fn std_path(&self, def: DefId) -> Option<Name> {
        let item = self.def(def);
        if item.krate != CrateId::CORE {
            return None;
        }

        if def == self.krate(CrateId::CORE).root {
            return Some(Name::new("::std"));
        }
        let exports = |&module: &DefId| {
            let binding = Resolver::new(self).binding(module, item.name, Namespace::Type);
            binding == Some((Res::Def(def), Visibility::Public))
        };
        self.memos.std_paths.get(def, || {
            let around = Vec::from_iter(self.ancestors(item.scope.module));
            let mut exporters = around.into_iter().rev().filter(exports);
            let parent = exporters.find_map(|module| self.std_path(module))?;
            Some(Name::new(&format!("{parent}::{}", item.name)))
        })
    }

    /// An absolute path by which the type, trait or module `def` can be named from `module`, which
    /// is in the local crate.
    pub fn path_from(&self, module: DefId, def: DefId) -> Option<String> {
        let item = self.def(def);
        if item.krate.is_library() {
            return Some(self.std_path(def)?.as_str().replacen("std", "core", 1));
        }
        if def == self.krate(item.krate).root {
            let is_2015 = self.edition(module) == Edition::E2015;
            return match self.krate(item.krate).extern_name.get() {
                Some(name) if is_2015 => Some(format!("r#{name}")),
                Some(name) => Some(format!("::r#{name}")),
                None => (item.krate == CrateId::LOCAL).then(|| "crate".to_owned()),
            };
        }
        // An item of a private module is usually re-exported by an enclosing module.
        let exports = |outer: DefId| {
            let (res, visibility) =
                Resolver::new(self).binding(outer, item.name, Namespace::Type)?;
            (res == Res::Def(def) && self.is_visible(visibility, module)).then_some(())?;
            let outer = self.path_from(module, outer)?;
            Some(format!("{outer}::r#{}", item.name))
        };
        let is_block = item.as_module().is_some_and(|module| module.is_block);
        (self.ancestors(item.scope.module).filter(|_| !is_block)).find_map(exports)
    }
}
