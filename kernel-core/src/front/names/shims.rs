//! Shims for `bytemuck` and `half`, the two crates that the runtime re-exports. rustc has no
//! counterpart.
//!
//! The device library has its own `Pod`, `f16` and a few other items of theirs, so that kernels can
//! use those without reading either crate. Any other name is looked up in the real crate, in which
//! the shimmed items then replace the originals.

use super::*;

/// The names of the shimmed crates, and the prefixes of the versions that the runtime accepts.
const CRATES: [(&str, &str); 2] = [("bytemuck", "1."), ("half", "2.")];
const REPLACED: [&str; 4] = ["Pod", "Zeroable", "bf16", "f16"];

impl DefMap {
    /// The shim module for the crate `name`, if the version is one that the runtime accepts or is
    /// not known.
    pub(super) fn shim_crate(&self, name: &str, version: Option<&str>) -> Option<DefId> {
        let (name, major) = CRATES.into_iter().find(|known| known.0 == name)?;
        let is_same = version.is_none_or(|version| version.starts_with(major));
        is_same.then(|| self.library_path(CrateId::RUNTIME, name))?
    }

    /// Loads the module of the real crate for which `module` is a shim. Returns `None` if it is no
    /// shim, or if that crate cannot be read.
    pub(super) fn real_module(&self, module: DefId) -> Option<DefId> {
        let (def, runtime) = (self.def(module), self.krate(CrateId::RUNTIME).root);
        let parent = def.parent.filter(|_| def.krate == CrateId::RUNTIME)?;
        if parent != runtime {
            let real = self.real_module(parent)?;
            let (res, _) = Resolver::new(self).binding(real, def.name, Namespace::Type)?;
            return res
                .def()
                .filter(|&real| self.def(real).as_module().is_some());
        }
        CRATES.iter().find(|known| def.name == known.0)?;
        let local = &self.krate(CrateId::LOCAL).source;
        let runtime = local.dependency(Dependency::RUNTIME_SOURCE)?.library()?;
        let source = runtime.dependency(def.name.as_str())?.library()?;
        let root = self.krate(self.load_crate(source, None)).root;
        self.replace_items(root, module);
        Some(root)
    }

    /// Rebinds the shimmed types, traits and derives in the `root` of a real crate to those of its
    /// `shim`. A type is also rebound in its defining module, because its derives name it there.
    fn replace_items(&self, root: DefId, shim: DefId) {
        for name in REPLACED.map(Name::new) {
            let type_in = |module| Resolver::new(self).binding(module, name, Namespace::Type);
            let Some(binding) = type_in(shim) else {
                continue;
            };
            if let Some((Res::Def(real), _)) = type_in(root)
                && !self.def(real).krate.is_library()
                && self.def(real).as_adt().is_some()
            {
                let defining = self.module(self.def(real).scope.module);
                defining.bind(name, Namespace::Type, binding);
                defining.has_shimmed_type.set(true);
            }
            self.module(root).bind(name, Namespace::Type, binding);
            if is_built_in_macro(name) {
                let derive = public(Res::Unavailable(Unavailable::Std, name));
                self.module(root).bind(name, Namespace::Macro, derive);
            }
        }
    }

    /// Whether the device library has its own version of this impl, which is inherent or of the
    /// trait `of`.
    pub fn is_shimmed_impl(&self, def: DefId, of: Option<DefId>) -> bool {
        self.module(self.def(def).scope.module)
            .has_shimmed_type
            .get()
            && of.is_none_or(|of| self.def(of).krate.is_library())
    }

    /// Whether `adt` is the device library's `f16` or `bf16`.
    pub fn is_half_float(&self, adt: DefId) -> bool {
        let def = self.def(adt);
        def.krate == CrateId::RUNTIME && matches!(def.name.as_str(), "f16" | "bf16")
    }

    /// If `adt` is `f16` or `bf16`, the real `half` crate, which has its impls of other crates'
    /// traits.
    pub fn real_crate(&self, adt: DefId) -> Option<CrateId> {
        let half = (self.is_half_float(adt)).then(|| self.shim_crate("half", None))??;
        Some(self.def(self.real_module(half)?).krate)
    }
}
