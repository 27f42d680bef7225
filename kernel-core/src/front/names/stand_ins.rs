//! `bytemuck` and `half`, which the runtime re-exports.
//!
//! The device library has its own `Pod`, `f16` and a few more of their items, which kernels use without
//! reading either crate. Any other name leads to the real crate, in whose root those replace its own.

use super::*;

/// Their names, and how the versions that the runtime accepts begin.
const CRATES: [(&str, &str); 2] = [("bytemuck", "1."), ("half", "2.")];
const REPLACED: [&str; 4] = ["Pod", "Zeroable", "bf16", "f16"];

impl DefMap {
    /// The device library's module for the crate `name`, of this version or of one that is not known.
    pub(super) fn stand_in_crate(&self, name: &str, version: Option<&str>) -> Option<DefId> {
        let (name, major) = CRATES.into_iter().find(|known| known.0 == name)?;
        let is_same = version.is_none_or(|version| version.starts_with(major));
        is_same.then(|| self.library_path(CrateId::RUNTIME, name))?
    }

    /// Loads the module of a real crate that `module` stands in for. `None` if it stands in for none, or
    /// if that crate cannot be read.
    pub(super) fn real_module(&self, module: DefId) -> Option<DefId> {
        let (def, runtime) = (self.def(module), self.krate(CrateId::RUNTIME).root);
        let parent = def.parent.filter(|_| def.krate == CrateId::RUNTIME)?;
        if parent != runtime {
            let real = self.real_module(parent)?;
            let binding = resolve::Search::new(self).binding(real, def.name, Namespace::Type)?;
            return match binding.0 {
                Res::Def(real) => self.def(real).as_module().map(|_| real),
                Res::Unavailable(..) => None,
            };
        }
        CRATES.iter().find(|known| def.name == known.0)?;
        let local = &self.krate(CrateId::LOCAL).source;
        let runtime = local.dependency(Dependency::RUNTIME_SOURCE)?.library()?;
        let source = runtime.dependency(def.name.as_str())?.library()?;
        let root = self.krate(self.load_crate(source, None)).root;
        self.replace_items(root, module);
        Some(root)
    }

    /// Makes the `root` of a real crate give the types and traits of its `stand_in`, and the built-in derives.
    /// So does the module that defines such a type, as that is where its derives name it.
    fn replace_items(&self, root: DefId, stand_in: DefId) {
        for name in REPLACED.map(Name::new) {
            let Some(binding) = resolve::Search::new(self).binding(stand_in, name, Namespace::Type)
            else {
                continue;
            };
            if let Some((Res::Def(real), _)) =
                resolve::Search::new(self).binding(root, name, Namespace::Type)
                && !self.def(real).krate.is_library()
                && self.def(real).as_adt().is_some()
            {
                let home = self.def(real).scope.module;
                let items = &self.module(home).items;
                items.borrow_mut().insert((name, Namespace::Type), binding);
                self.replaced_homes.borrow_mut().insert(home);
            }
            let mut items = self.module(root).items.borrow_mut();
            items.insert((name, Namespace::Type), binding);
            if is_built_in_macro(name) {
                let derive = (Res::Unavailable(Unavailable::Std, name), Visibility::Public);
                items.insert((name, Namespace::Macro), derive);
            }
        }
    }

    /// Whether the device library has its own version of this impl, which is inherent or of the trait `of`.
    pub fn is_shimmed_impl(&self, def: DefId, of: Option<DefId>) -> bool {
        (self.replaced_homes.borrow()).contains(&self.def(def).scope.module)
            && of.is_none_or(|of| self.def(of).krate.is_library())
    }

    /// Whether `adt` is the device library's `f16` or `bf16`.
    pub fn is_half_float(&self, adt: DefId) -> bool {
        let def = self.def(adt);
        def.krate == CrateId::RUNTIME && matches!(def.name.as_str(), "f16" | "bf16")
    }

    /// The real crate whose impls of other crates' traits are for `adt`, if that is `f16` or `bf16`.
    pub fn real_crate(&self, adt: DefId) -> Option<CrateId> {
        let half = (self.is_half_float(adt)).then(|| self.stand_in_crate("half", None))??;
        Some(self.def(self.real_module(half)?).krate)
    }
}
