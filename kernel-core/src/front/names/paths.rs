//! Resolves paths and lexically scoped names. This mirrors `rustc_resolve::ident`.
//!
//! A path's first segment is looked up in the enclosing blocks and module, and then in the
//! preludes. Each later segment is looked up by `resolve`, in the module or enum before it. Local
//! variables and generic parameters are not handled here, because `hir` and `types` try those
//! first.
//!
//! As in rustc, *early* resolution is that of imports and macro paths, and *late* resolution is
//! that of all other paths. An early name may not be shadowed by a macro's output, so finding it
//! needs less expansion.

use proc_macro2::Ident;
use syn::Token;

use super::resolve::{Expands, Exports};
use super::unexpanded::maybe_shadowed;
use super::*;
use crate::front::syntax::hygiene::{as_crate_root, name_of};

/// Where the first segment of a path is looked up, unless it is a keyword.
#[derive(Clone, Copy)]
pub(super) enum PathStart {
    Scope,
    /// In the extern prelude.
    Extern,
    /// In the crate's root and then in the extern prelude, as for an import or a `::path` in Rust
    /// 2015.
    Root,
}

impl Resolver<'_> {
    /// Resolves a single name in the lexical scopes of `module`: the enclosing blocks and module,
    /// then the extern prelude or `#[macro_use]`, then std's prelude.
    fn resolve_lexical(
        &mut self,
        module: DefId,
        name: Name,
        namespace: Namespace,
    ) -> Option<Binding> {
        let (map, mut passed) = (self.map, Vec::new());
        let krate = map.def(module).krate;
        let in_scope = map.scopes(module).find_map(|scope| {
            let binding = self.binding(scope, name, namespace);
            passed.extend(binding.is_none().then_some(scope));
            binding
        });
        let found = in_scope.or_else(|| match namespace {
            Namespace::Type => self.extern_prelude(krate, name).map(public),
            Namespace::Value => None,
            Namespace::Macro => self.macro_use(krate, name),
        });
        // A glob from an unreadable crate may shadow the preludes. That cannot happen in an import,
        // where rustc would report an ambiguity.
        if in_scope.is_none() && !self.is_in_import() {
            let mut scopes = passed.iter();
            let shadowing =
                scopes.find_map(|&scope| self.in_unreadable_glob(scope, name, namespace));
            if let Some(shadowing) = shadowing {
                return Some(public(shadowing));
            }
        }
        let Some(binding) = found else {
            return self.binding(map.prelude(module)?, name, namespace);
        };
        // A glob in an inner scope may import names that cannot be listed, and so shadow what was
        // found.
        let shadowing = |scope| match self.unavailable_glob(scope).filter(|_| in_scope.is_some()) {
            Some((why @ Unavailable::Error(_), _)) => Some(Res::Unavailable(why, name)),
            Some((_, glob)) => Some(maybe_shadowed(name, format!("the glob from `{glob}`"))),
            None if self.is_in_import() => None,
            None => self.only_in_std(scope, name, namespace),
        };
        passed.retain(|_| map.is_user_defined(binding.0));
        Some(
            passed
                .into_iter()
                .find_map(shadowing)
                .map_or(binding, public),
        )
    }

    /// Resolves the first segment of an import or of a macro's path. rustc forbids an expansion to
    /// shadow such a name, so queued macros are expanded only if nothing is found without them.
    fn early_resolve_lexical(
        &mut self,
        module: DefId,
        name: Name,
        namespace: Namespace,
    ) -> Option<Binding> {
        let found = self.with(Expands::No, |this| {
            this.resolve_lexical(module, name, namespace)
        });
        let is_final = found.is_some() || namespace == Namespace::Macro && is_built_in_macro(name);
        if is_final {
            found
        } else {
            self.resolve_lexical(module, name, namespace)
        }
    }

    /// Looks `name` up in the `#[macro_use] extern crate` items of `krate`, of which the last one
    /// wins.
    fn macro_use(&mut self, krate: CrateId, name: Name) -> Option<Binding> {
        let externs = self.map.krate(krate).externs.borrow().clone();
        externs.iter().rev().find_map(|item| {
            let (Res::Def(root), Some(listed)) = (item.res, &item.macro_use) else {
                return None;
            };
            let is_wanted = listed.is_empty() || listed.contains(&name);
            let binding = self.exported_macro(root, name, Exports::Written)?;
            (is_wanted && binding.1 == Visibility::Public).then_some(binding)
        })
    }

    fn extern_prelude(&self, krate: CrateId, name: Name) -> Option<Res> {
        let externs = &self.map.krate(krate).externs;
        let named = externs
            .borrow()
            .iter()
            .find_map(|item| (item.name == name).then_some(item.res));
        named.or_else(|| self.map.extern_crate(krate, name))
    }

    /// Resolves the first segment of a path. `namespace` is that of the segment, and `whole` that
    /// of the whole path.
    fn first_segment(
        &mut self,
        scope: &Scope,
        start: PathStart,
        name: Name,
        [namespace, whole]: [Namespace; 2],
    ) -> Option<Binding> {
        let krate = self.map.def(scope.module).krate;
        let root = self.map.krate(krate).root;
        Some(match start {
            PathStart::Root => (self.binding(root, name, namespace)).or_else(|| {
                let is_type = namespace == Namespace::Type;
                self.extern_prelude(krate, name)
                    .filter(|_| is_type)
                    .map(public)
            })?,
            PathStart::Extern => public(self.extern_prelude(krate, name)?),
            PathStart::Scope => match scope.macros.find(name) {
                Some(def) if namespace == Namespace::Macro => public(Res::Def(def)),
                _ if whole == Namespace::Macro || self.is_in_import() => {
                    self.early_resolve_lexical(scope.module, name, namespace)?
                }
                _ => self.resolve_lexical(scope.module, name, namespace)?,
            },
        })
    }

    /// Resolves a later segment of a path that is written in the crate `from`.
    fn segment(
        &mut self,
        parent: DefId,
        name: Name,
        namespace: Namespace,
        from: CrateId,
    ) -> Option<Binding> {
        if namespace != Namespace::Macro {
            return self.binding(parent, name, namespace);
        }
        // The crate `from` may be in the middle of an expansion, so `resolve_macro` expands the
        // whole of it only as a last resort.
        let krate = self.map.def(parent).krate;
        let is_other = krate != from && !krate.is_library();
        (self.exported_macro(parent, name, Exports::Written))
            .or_else(|| is_other.then(|| self.exported_macro(parent, name, Exports::All))?)
    }

    /// Expands the queued macros of a crate's `root`, if one might expand to an `extern crate` that
    /// provides `name`. Returns whether it expanded any.
    fn may_gain_extern(&mut self, root: DefId, name: Name) -> bool {
        let primitives = self.map.core_module(&["primitive"]);
        !is_built_in_macro(name)
            && !self.map.def(root).krate.is_library()
            && primitives.is_none_or(|all| self.binding(all, name, Namespace::Type).is_none())
            && self.expand_invocations(root)
    }

    /// Resolves as many segments of `path` as modules and enums can, and returns the binding with
    /// their number.
    pub(super) fn path(
        &mut self,
        scope: &Scope,
        start: PathStart,
        path: &[&Ident],
        namespace: Namespace,
    ) -> Option<(Binding, usize)> {
        let map = self.map;
        let krate = map.def(scope.module).krate;
        let namespace_at = |at: usize| match at + 1 == path.len() {
            true => namespace,
            false => Namespace::Type,
        };
        let module = |module: DefId| public(Res::Def(module));
        let parent = |child: DefId| Some(module(map.named_module(map.def(child).parent?)));
        let root = map.krate(krate).root;
        // Only `use *` of Rust 2015 has an empty path.
        let Some(&first) = path.first() else {
            return Some((module(root), 0));
        };
        let name = name_of(first);
        let mut found = match name.as_str() {
            "crate" | "self" | "super" if namespace_at(0) != Namespace::Type => return None,
            "crate" => module(map.krate(as_crate_root(first).map_or(krate, CrateId)).root),
            "self" => module(map.named_module(scope.module)),
            "super" => parent(map.named_module(scope.module))?,
            _ => {
                let seek = |this: &mut Self| {
                    this.first_segment(scope, start, name, [namespace_at(0), namespace])
                };
                seek(self).or_else(|| self.may_gain_extern(root, name).then(|| seek(self))?)?
            }
        };
        for (at, segment) in path.iter().enumerate().skip(1) {
            let (name, namespace) = (name_of(segment), namespace_at(at));
            found = match found.0 {
                Res::Unavailable(why, _) => public(why.child(name)),
                Res::Def(module) if name == "super" => parent(module)?,
                Res::Def(def) => match self.segment(def, name, namespace, krate) {
                    Some(binding) => binding,
                    None if map.def(def).as_module().is_none() => return Some((found, at)),
                    None => public(self.missing(def, name, namespace)?),
                },
            };
        }
        Some((found, path.len()))
    }

    /// Resolves a macro's path, if all its segments name modules or the macro.
    fn macro_path(&mut self, scope: &Scope, path: &syn::Path) -> Option<Res> {
        let idents: Vec<_> = path.segments.iter().map(|segment| &segment.ident).collect();
        let start = self.map.path_start(path.leading_colon);
        let ((res, _), used) = self.path(scope, start, &idents, Namespace::Macro)?;
        (used == idents.len()).then_some(res)
    }
}

impl DefMap {
    pub(super) fn is_user_defined(&self, res: Res) -> bool {
        matches!(res, Res::Def(def) if !self.def(def).krate.is_library())
    }

    /// The std prelude of `module`. It depends on the crate's edition, even inside another crate's
    /// macro.
    pub fn prelude(&self, module: DefId) -> Option<DefId> {
        let (krate, mut around) = (self.krate(self.def(module).krate), self.ancestors(module));
        if krate.has_attr("no_implicit_prelude")
            || around.any(|module| self.def(module).attrs.has("no_implicit_prelude"))
        {
            return None;
        }
        let name = match (krate.has_attr("no_std"), krate.edition()) {
            (true, Edition::E2024) => "core_2024",
            (true, Edition::E2021) => "core_2021",
            (true, _) => "core_v1",
            (false, Edition::E2024) => "rust_2024",
            (false, Edition::E2021) => "rust_2021",
            (false, _) => "v1",
        };
        self.core_module(&["prelude", name])
    }

    /// Finds a module of the device library's `core`, without following any import.
    pub(super) fn core_module(&self, path: &[&str]) -> Option<DefId> {
        let root = self.krate(CrateId::CORE).root;
        path.iter().try_fold(root, |module, name| {
            self.module(module)
                .item(Name::new(name), Namespace::Type)?
                .0
                .def()
        })
    }

    /// Where the lookup of a path starts, given its leading `::`.
    pub(super) fn path_start(&self, leading_colon: Option<Token![::]>) -> PathStart {
        match leading_colon.map(|colons| self.files.edition(colons.spans[0])) {
            None => PathStart::Scope,
            Some(Edition::E2015) => PathStart::Root,
            Some(_) => PathStart::Extern,
        }
    }

    /// Resolves a single name in the lexical scopes of `module`.
    pub fn resolve_name(&self, module: DefId, name: Name, namespace: Namespace) -> Option<Res> {
        let key = (module, name, namespace);
        if let Some(&res) = self.memos.names.0.borrow().get(&key) {
            return res;
        }
        let res =
            (Resolver::new(self).resolve_lexical(module, name, namespace)).map(|found| found.0);
        if !self.is_collecting() {
            self.memos.names.0.borrow_mut().insert(key, res);
            self.assume_undefined(module, name, namespace, res.is_some());
        }
        res
    }

    /// Resolves as many segments of a path as modules and enums can, and returns the result with
    /// their number. The rest depend on types. rustc calls this a `PartialRes`.
    pub fn resolve_prefix(
        &self,
        scope: &Scope,
        leading_colon: Option<Token![::]>,
        path: &[&Ident],
        namespace: Namespace,
    ) -> Option<(Res, usize)> {
        if let ([ident], None, Namespace::Type | Namespace::Value) =
            (path, leading_colon, namespace)
        {
            let res = self.resolve_name(scope.module, name_of(ident), namespace)?;
            return Some((res, 1));
        }
        let start = self.path_start(leading_colon);
        let ((res, _), used) = Resolver::new(self).path(scope, start, path, namespace)?;
        Some((res, used))
    }

    /// Whether the lookup of a macro's path passes over an import that is still unresolved. An
    /// expansion may yet define its target, which would then shadow the current result.
    pub fn is_undetermined(&self, scope: &Scope, path: &syn::Path) -> bool {
        let mut resolver = Resolver::new(self);
        resolver.macro_path(scope, path);
        resolver.has_passed_unresolved_import()
    }

    /// Resolves a macro's path after fully expanding each crate in whose root it is looked up.
    pub(super) fn resolve_exported_macro(&self, scope: &Scope, path: &syn::Path) -> Option<Res> {
        let mut resolver = Resolver::new(self);
        resolver.exports = Exports::All;
        resolver.macro_path(scope, path)
    }

    /// Resolves a path, if none of its segments depends on types.
    pub fn resolve_path(
        &self,
        scope: &Scope,
        path: &syn::Path,
        namespace: Namespace,
    ) -> Option<Res> {
        let idents: Vec<_> = path.segments.iter().map(|segment| &segment.ident).collect();
        let (res, used) = self.resolve_prefix(scope, path.leading_colon, &idents, namespace)?;
        (used == idents.len()).then_some(res)
    }

    /// Finds a definition of the device library, by a path such as `ops::Add`.
    pub fn library_path(&self, krate: CrateId, path: &str) -> Option<DefId> {
        let mut resolver = Resolver::new(self);
        let child = |parent, name| {
            let found = [Namespace::Type, Namespace::Value]
                .into_iter()
                .find_map(|namespace| resolver.binding(parent, name, namespace)?.0.def());
            let is_named = |&item: &DefId| self.def(item).name == name;
            found.or_else(|| self.assoc_items(parent).iter().copied().find(is_named))
        };
        let root = self.krate(krate).root;
        path.split("::").map(Name::new).try_fold(root, child)
    }

    /// Whether `module` itself defines or imports `name`.
    pub fn declares(&self, module: DefId, name: Name, namespace: Namespace) -> bool {
        let mut resolver = Resolver::new(self);
        let is_user_defined = !self.def(module).krate.is_library();
        resolver.binding(module, name, namespace).is_some()
            || is_user_defined && resolver.only_in_std(module, name, namespace).is_some()
    }
}
