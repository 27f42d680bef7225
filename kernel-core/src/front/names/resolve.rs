//! Looks a name up in one module, resolving imports on demand.
//!
//! This mirrors `rustc_resolve::imports` and the module lookup of `rustc_resolve::ident`. rustc
//! iterates over all the imports of a crate until it reaches a fixed point. Here a lookup is a
//! depth-first search that resolves only the imports it meets. It tries these in order:
//!
//! 1. The module's items, and its named imports, each resolved by a recursive lookup of its path.
//! 2. The same again, after expanding the module's queued macros.
//! 3. Its glob imports, which the first two shadow.
//!
//! ```text
//! mod a { pub use crate::b::f; pub use other::Unused; }
//! mod b { pub use crate::a::*; pub use crate::c::*; }
//! mod c { pub fn f() {} }
//! ```
//!
//! Looking up `a::f` opens the first import in `a`, which looks up `b::f`. The globs of `b` lead to
//! `c` and back to `a`. An import that is already open is skipped, which ends that cycle, and the
//! result is `c::f`. The crate `other` is never loaded.
//!
//! A failure may be due only to a skipped import, so failures are remembered just until the next
//! success. That is enough to keep the search from taking exponential time.

use super::imports::Import;
use super::*;
use crate::front::syntax::hygiene::name_of;
use crate::stack;

/// One namespace of one import.
type ImportKey = (*const Import, Namespace);

/// The state of one top-level lookup, and of all the imports that it resolves on the way.
pub(super) struct Resolver<'a> {
    pub map: &'a DefMap,
    resolved: FxHashMap<ImportKey, Binding>,
    /// The imports that have failed since the last success. Any success clears this, because it may
    /// be what they were missing.
    failed: FxHashSet<ImportKey>,
    open: FxHashSet<ImportKey>,
    /// The imports that had the name being looked up, but did not resolve in its namespace.
    passed: Vec<Rc<Import>>,
    expands: Expands,
    pub exports: Exports,
}

/// How far to search for a `#[macro_export]` macro that a crate's root does not have yet.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Exports {
    /// No further. That is enough for a first attempt through globs, because rustc forbids a glob
    /// to shadow another macro.
    Known,
    /// In the source of all the crate's modules.
    Written,
    /// Also in the output of their macros.
    All,
}

/// Whether a lookup that finds no item or named import goes on to expand the module's queued
/// macros.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Expands {
    Yes,
    No,
}

impl<'a> Resolver<'a> {
    pub fn new(map: &'a DefMap) -> Self {
        Resolver {
            map,
            resolved: FxHashMap::default(),
            failed: FxHashSet::default(),
            open: FxHashSet::default(),
            passed: Vec::new(),
            expands: Expands::Yes,
            exports: Exports::Known,
        }
    }

    pub fn with<T>(&mut self, expands: Expands, seek: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.expands, expands);
        let found = seek(self);
        self.expands = outer;
        found
    }

    /// Expands the queued macros of `module` if this lookup allows it, and returns whether any were
    /// tried.
    pub fn expand_invocations(&self, module: DefId) -> bool {
        self.expands == Expands::Yes && self.map.expand_invocations(module)
    }

    /// Looks `name` up in the module or enum `parent`.
    pub fn binding(&mut self, parent: DefId, name: Name, namespace: Namespace) -> Option<Binding> {
        if let Some(binding) = self.own_binding(parent, name, namespace) {
            return Some(binding);
        }
        let mut origins = Vec::new();
        let graph = self.glob_graph(parent, |this, node| {
            let own = this.own_binding(node, name, namespace);
            origins.extend(own.map(|binding| (node, binding)));
            own.is_none() && !this.is_importing(node, name, namespace)
        });
        self.map.through_globs(&graph, name, origins)
    }

    /// Looks `name` up without following glob imports. A result shadows anything that they import.
    fn own_binding(&mut self, parent: DefId, name: Name, namespace: Namespace) -> Option<Binding> {
        let Some(data) = self.map.def(parent).as_module() else {
            return self.variant(parent, name, namespace);
        };
        let mut found = self.explicit_binding(parent, name, namespace);
        if found.is_none() && self.expand_invocations(parent) {
            found = self.explicit_binding(parent, name, namespace);
        }
        found.or_else(|| {
            let imports = data.imports.borrow();
            self.passed
                .extend(imports.get(&name).into_iter().flatten().cloned());
            let is_likely = |likely_names: &FxHashSet<_>| {
                namespace != Namespace::Macro && likely_names.contains(&name)
            };
            let unexpanded = data.unexpanded.borrow();
            let call = (unexpanded.iter())
                .find(|call| call.likely_names.as_ref().is_some_and(is_likely))?;
            Some(public(call.ambiguity(name)))
        })
    }

    /// Looks `name` up among the items and named imports of the module `parent`, without expanding
    /// its queued macros.
    fn explicit_binding(
        &mut self,
        parent: DefId,
        name: Name,
        namespace: Namespace,
    ) -> Option<Binding> {
        let data = self.map.module(parent);
        self.map.load_scope(parent);
        if namespace != Namespace::Macro {
            self.map.load_named(parent, name);
        } else if let Some(unlisted) = self.map.list_macros(parent, name) {
            // rustc forbids a glob to shadow a built-in macro. `missing` handles an explicit path
            // to such a name.
            return (!is_built_in_macro(name)).then_some(unlisted);
        }
        if let Some(binding) = data.item(name, namespace) {
            return Some(binding);
        }
        let imports = data.imports.borrow().get(&name).cloned();
        let imported = (imports.iter().flatten())
            .filter_map(|import| self.import(import, namespace))
            .min_by_key(|(res, _)| matches!(res, Res::Unavailable(..)));
        if imported.is_none()
            && namespace != Namespace::Macro
            && self.map.load_mentioning(parent, name)
        {
            return self.explicit_binding(parent, name, namespace);
        }
        let root = self.map.def(parent);
        if imported.is_some() || namespace != Namespace::Macro || root.parent.is_some() {
            return imported;
        }
        // A `#[macro_export]` may be in any module, or in the output of any macro.
        match self.exports {
            Exports::Known => {}
            Exports::Written => self.map.load_modules(root.krate),
            Exports::All => self.map.expand_crate(root.krate),
        }
        data.item(name, namespace)
    }

    /// Looks a macro up in `module` for a path or a `#[macro_use]`, and searches for exports at
    /// least as far as `least`.
    pub fn exported_macro(&mut self, module: DefId, name: Name, least: Exports) -> Option<Binding> {
        let outer = self.exports;
        self.exports = outer.max(least);
        let found = self.binding(module, name, Namespace::Macro);
        self.exports = outer;
        found
    }

    /// Whether the path that is being resolved belongs to an import.
    pub fn is_in_import(&self) -> bool {
        !self.open.is_empty()
    }

    /// Whether a lookup so far has passed over an import that resolves in no namespace.
    pub fn has_passed_unresolved_import(&mut self) -> bool {
        let namespaces = [Namespace::Macro, Namespace::Type, Namespace::Value];
        let passed = std::mem::take(&mut self.passed);
        (passed.iter()).any(|import| {
            namespaces
                .iter()
                .all(|&ns| self.import(import, ns).is_none())
        })
    }

    /// Whether an import of `name` into `parent` is being resolved.
    fn is_importing(&self, parent: DefId, name: Name, namespace: Namespace) -> bool {
        self.map.def(parent).as_module().is_some_and(|data| {
            let is_open = |import| self.open.contains(&(Rc::as_ptr(import), namespace));
            let imports = data.imports.borrow();
            imports.get(&name).into_iter().flatten().any(is_open)
        })
    }

    pub fn glob_source(&mut self, glob: &Import) -> Option<Res> {
        if let Some(&source) = glob.source.get() {
            return Some(source);
        }
        let (mut source, _) = self.import(glob, Namespace::Type)?;
        if let Res::Def(module) = source
            && !self.map.def(glob.scope.module).krate.is_library()
        {
            source = Res::Def(self.map.real_module(module).unwrap_or(module));
        }
        if !self.map.is_collecting() {
            glob.source.get_or_init(|| source);
        }
        Some(source)
    }

    pub fn import(&mut self, import: &Import, namespace: Namespace) -> Option<Binding> {
        let key = (std::ptr::from_ref(import), namespace);
        if let Some(&binding) = self.resolved.get(&key) {
            return Some(binding);
        }
        let is_excluded = import.types_only && namespace != Namespace::Type;
        if is_excluded || self.failed.contains(&key) || !self.open.insert(key) {
            return None;
        }
        stack::require_headroom();
        let path: Vec<_> = import.path.iter().collect();
        let seek = |this: &mut Self| this.path(&import.scope, import.start, &path, namespace);
        let found = self.with(Expands::Yes, seek);
        let found = found.or_else(|| match (&path[..], namespace) {
            ([name], Namespace::Type) => {
                let primitives = self.map.core_module(&["primitive"])?;
                Some((self.binding(primitives, name_of(name), namespace)?, 1))
            }
            _ => None,
        });
        self.open.remove(&key);
        match found {
            // A name may be private in one namespace and still be imported from the others.
            Some(((res, visibility), used))
                if used == path.len() && self.map.is_visible(visibility, import.scope.module) =>
            {
                let binding = (res, self.map.narrower(visibility, import.visibility));
                self.resolved.insert(key, binding);
                self.failed.clear();
                Some(binding)
            }
            _ => {
                self.failed.insert(key);
                None
            }
        }
    }

    fn variant(&self, parent: DefId, name: Name, namespace: Namespace) -> Option<Binding> {
        let def = self.map.def(parent);
        let mut variants = self.map.variants(parent);
        let variant = variants.find(|&variant| self.map.def(variant).name == name)?;
        let exists = match namespace {
            Namespace::Type => true,
            Namespace::Value => self.map.def(variant).as_variant()?.shape != VariantShape::Named,
            Namespace::Macro => false,
        };
        (def.is_enum() && exists).then_some((Res::Def(variant), def.visibility))
    }
}
