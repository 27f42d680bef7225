//! `bytemuck` and `half`, which the runtime re-exports.
//!
//! The device library has its own `Pod`, `f16` and a few more of their items, which kernels use without
//! reading either crate. Any other name leads to the real crate, in whose root those replace its own.

use super::*;

/// Their names, and how the versions that the runtime accepts begin.
const CRATES: [(&str, &str); 2] = [("bytemuck", "1."), ("half", "2.")];

impl DefMap {
    /// The device library's module for the crate `name`, of this version or of one that is not known.
    pub(super) fn stand_in_crate(&self, name: &str, version: Option<&str>) -> Option<DefId> {
        let (name, major) = CRATES.into_iter().find(|known| known.0 == name)?;
        let is_same = version.is_none_or(|version| version.starts_with(major));
        is_same.then(|| self.library_path(CrateId::RUNTIME, name))?
    }

    /// The module of a real crate that `module` stands in for. `None` if it stands in for none, or
    /// if that crate cannot be read.
    pub(super) fn real_module(&self, module: DefId) -> Option<DefId> {
        let (def, runtime) = (self.def(module), self.krate(CrateId::RUNTIME).root);
        let parent = def.parent.filter(|_| def.krate == CrateId::RUNTIME)?;
        if parent != runtime {
            let real = self.real_module(parent)?;
            let binding = resolve::Search::new(self).binding(real, def.name, Namespace::Type)?;
            return match binding.0 {
                Res::Def(real) => self.def(real).as_module().map(|_| real),
                Res::Foreign(..) => None,
            };
        }
        CRATES.iter().find(|known| def.name == known.0)?;
        let local = &self.krate(CrateId::LOCAL).source;
        let runtime = local.dependency(Dependency::RUNTIME_SOURCE)?.library()?;
        let source = runtime.dependency(def.name.as_str())?.library()?;
        let root = self.krate(self.load_crate(source, None)).root;
        let mut search = resolve::Search::new(self);
        let mut replace = |name, namespace| {
            let name = Name::new(name);
            let binding = match namespace {
                Namespace::Macro => (Res::Foreign(Foreign::Std, name), Visibility::Public),
                _ => search.binding(module, name, namespace)?,
            };
            let items = &self.module(root).items;
            items.borrow_mut().insert((name, namespace), binding)
        };
        match def.name.as_str() {
            "half" => ["f16", "bf16"].map(|name| replace(name, Namespace::Type)),
            _ => ["Pod", "Zeroable"]
                .map(|name| replace(name, Namespace::Macro).or(replace(name, Namespace::Type))),
        };
        Some(root)
    }

    /// The real crate whose impls of other crates' traits are for `adt`, if that is `f16` or `bf16`.
    pub fn real_crate(&self, adt: DefId) -> Option<CrateId> {
        let def = self.def(adt);
        let half = (def.krate == CrateId::RUNTIME && matches!(def.name.as_str(), "f16" | "bf16"))
            .then(|| self.stand_in_crate("half", None))??;
        Some(self.def(self.real_module(half)?).krate)
    }
}
