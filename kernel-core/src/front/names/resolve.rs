//! Looking names up.

use proc_macro2::Ident;
use syn::Token;

use super::imports::Import;
use super::unseen::maybe_shadowed;
use super::*;
use crate::front::syntax::hygiene::{as_crate_root, name_of};

/// What a name in a module refers to, and where that name can be seen from.
pub(super) type Binding = (Res, Visibility);

fn public(res: Res) -> Binding {
    (res, Visibility::Public)
}

/// Where the first segment of a path is sought, unless it is a keyword.
#[derive(Clone, Copy)]
pub(super) enum PathStart {
    Scope,
    /// Among the names of crates.
    Extern,
    /// In the crate's root, then among the names of crates: an import or `::path` of Rust 2015.
    Root,
}

/// One namespace of one import.
type ImportKey = (*const Import, Namespace);

/// One question, and all that is asked on the way. An import does not see itself, which ends cycles.
pub(super) struct Search<'a> {
    pub map: &'a DefMap,
    resolved: FxHashMap<ImportKey, Binding>,
    /// The imports that have failed since one last succeeded. That one may be what they lacked.
    failed: FxHashSet<ImportKey>,
    open: FxHashSet<ImportKey>,
    /// The imports of a name that was sought, which did not give it.
    passed: Vec<Rc<Import>>,
    expands: Expands,
    exports: Exports,
}

/// Where a macro that a crate's root lacks is sought.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exports {
    /// Nowhere else. That suits a first try through globs, which rustc lets hide no other macro.
    Known,
    /// In the text of all the crate's modules.
    Written,
    /// Also in the output of their macros.
    All,
}

/// Whether a lookup that no explicit binding answers expands the module's pending macros.
#[derive(Clone, Copy, PartialEq)]
enum Expands {
    Yes,
    No,
}

impl<'a> Search<'a> {
    pub fn new(map: &'a DefMap) -> Self {
        Search {
            map,
            resolved: FxHashMap::default(),
            failed: FxHashSet::default(),
            open: FxHashSet::default(),
            passed: Vec::new(),
            expands: Expands::Yes,
            exports: Exports::Known,
        }
    }

    fn with<T>(&mut self, expands: Expands, seek: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.expands, expands);
        let found = seek(self);
        self.expands = outer;
        found
    }

    /// Expands the pending macros of `module` if this lookup needs that, and says whether it had any.
    pub fn expand_invocations(&self, module: DefId) -> bool {
        self.expands == Expands::Yes && self.map.expand_invocations(module)
    }

    /// What the module or enum `parent` calls `name`.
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

    /// The same without its globs, which this hides.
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
            let is_likely =
                |likely: &FxHashSet<_>| namespace != Namespace::Macro && likely.contains(&name);
            let unexpanded = data.unexpanded.borrow();
            let call =
                (unexpanded.iter()).find(|call| call.likely.as_ref().is_some_and(is_likely))?;
            Some(public(call.ambiguity(name)))
        })
    }

    /// What an item or a named import of the module `parent` calls `name`, among those known so far.
    fn explicit_binding(
        &mut self,
        parent: DefId,
        name: Name,
        namespace: Namespace,
    ) -> Option<Binding> {
        let data = self.map.module(parent);
        self.map.read_scope(parent);
        if namespace != Namespace::Macro {
            self.map.read_named(parent, name);
        } else if let Some(unlisted) = self.map.list_macros(parent, name) {
            // rustc lets no glob hide a built-in macro. `missing` deals with a path to one.
            return (!is_built_in_macro(name)).then_some(unlisted);
        }
        if let Some(&binding) = data.items.borrow().get(&(name, namespace)) {
            return Some(binding);
        }
        let imports = data.imports.borrow().get(&name).cloned();
        let imported = (imports.iter().flatten())
            .filter_map(|import| self.import(import, namespace))
            .min_by_key(|(res, _)| matches!(res, Res::Unavailable(..)));
        let root = self.map.def(parent);
        if imported.is_some() || namespace != Namespace::Macro || root.parent.is_some() {
            return imported;
        }
        // `#[macro_export]` may stand in any module, or come from any macro.
        match self.exports {
            Exports::Known => {}
            Exports::Written => self.map.read_modules(root.krate),
            Exports::All => self.map.expand_crate(root.krate),
        }
        data.items.borrow().get(&(name, namespace)).copied()
    }

    /// The macro that a path or `#[macro_use]` takes from `module`, seeking exports at least this far.
    fn exported_macro(&mut self, module: DefId, name: Name, least: Exports) -> Option<Binding> {
        let outer = self.exports;
        self.exports = outer.max(least);
        let found = self.binding(module, name, Namespace::Macro);
        self.exports = outer;
        found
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
        if self.map.collecting.get() == 0 {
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
            // A name may be private in one namespace and be imported from the others.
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
        let variant = self
            .map
            .variants(parent)
            .find(|&variant| self.map.def(variant).name == name)?;
        let exists = match namespace {
            Namespace::Type => true,
            Namespace::Value => self.map.def(variant).as_variant()?.shape != VariantShape::Named,
            Namespace::Macro => false,
        };
        (def.is_enum() && exists).then_some((Res::Def(variant), def.visibility))
    }

    /// A lone name, as seen from `module`.
    fn lexical(&mut self, module: DefId, name: Name, namespace: Namespace) -> Option<Binding> {
        let (map, mut passed) = (self.map, Vec::new());
        let krate = map.def(module).krate;
        let in_scope = map.scopes(module).find_map(|scope| {
            let binding = self.binding(scope, name, namespace);
            passed.extend(binding.is_none().then_some(scope));
            binding
        });
        let found = in_scope.or_else(|| match namespace {
            Namespace::Type => self.external(krate, name).map(public),
            Namespace::Value => None,
            Namespace::Macro => self.macro_use(krate, name),
        });
        // In an import, rustc would call a name ambiguous that a glob hides.
        if in_scope.is_none() && self.open.is_empty() {
            let mut scopes = passed.iter();
            let hider = scopes.find_map(|&scope| self.in_unreadable_glob(scope, name, namespace));
            if let Some(hider) = hider {
                return Some(public(hider));
            }
        }
        let Some(binding) = found else {
            return self.binding(map.prelude(module)?, name, namespace);
        };
        // A glob on the way may hold more than can be seen, and hide what was found.
        let hider = |scope| match self.foreign_glob(scope).filter(|_| in_scope.is_some()) {
            Some((why @ Unavailable::Error(_), _)) => Some(Res::Unavailable(why, name)),
            Some((_, glob)) => Some(maybe_shadowed(name, format!("the glob from `{glob}`"))),
            None if !self.open.is_empty() => None,
            None => self.only_in_std(scope, name, namespace),
        };
        passed.retain(|_| map.is_users(binding.0));
        Some(passed.into_iter().find_map(hider).map_or(binding, public))
    }

    /// The same for the first segment of an import or of a macro's path, which no expansion may shadow.
    fn early_lexical(
        &mut self,
        module: DefId,
        name: Name,
        namespace: Namespace,
    ) -> Option<Binding> {
        let found = self.with(Expands::No, |this| this.lexical(module, name, namespace));
        let is_final = found.is_some() || namespace == Namespace::Macro && is_built_in_macro(name);
        if is_final {
            found
        } else {
            self.lexical(module, name, namespace)
        }
    }

    /// The macro that the last `#[macro_use] extern crate` to offer one brings into `krate`.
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

    fn external(&self, krate: CrateId, name: Name) -> Option<Res> {
        let named = self
            .map
            .krate(krate)
            .externs
            .borrow()
            .iter()
            .find(|item| item.name == name)
            .map(|item| item.res);
        named.or_else(|| self.map.extern_crate(krate, name))
    }

    /// The first segment of a path, in its own namespace and with that of the whole path.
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
                self.external(krate, name).filter(|_| is_type).map(public)
            })?,
            PathStart::Extern => public(self.external(krate, name)?),
            PathStart::Scope => match scope.macros.find(name) {
                Some(def) if namespace == Namespace::Macro => public(Res::Def(def)),
                _ if whole == Namespace::Macro || !self.open.is_empty() => {
                    self.early_lexical(scope.module, name, namespace)?
                }
                _ => self.lexical(scope.module, name, namespace)?,
            },
        })
    }

    /// A later segment of a path that is written in the crate `from`.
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
        // The macros of `from` may be under expansion, so `resolve_macro` tries those last.
        let krate = self.map.def(parent).krate;
        let is_other = krate != from && !krate.is_library();
        (self.exported_macro(parent, name, Exports::Written))
            .or_else(|| is_other.then(|| self.exported_macro(parent, name, Exports::All))?)
    }

    /// Expands the pending macros of a crate's `root`, if an `extern crate` from one might provide `name`.
    fn may_gain_extern(&mut self, root: DefId, name: Name) -> bool {
        let primitives = self.map.core_module(&["primitive"]);
        !is_built_in_macro(name)
            && !self.map.def(root).krate.is_library()
            && primitives.is_none_or(|all| self.binding(all, name, Namespace::Type).is_none())
            && self.expand_invocations(root)
    }

    /// Follows `path` through modules and to variants, and says how many segments that took.
    fn path(
        &mut self,
        scope: &Scope,
        start: PathStart,
        path: &[&Ident],
        namespace: Namespace,
    ) -> Option<(Binding, usize)> {
        let map = self.map;
        let krate = map.def(scope.module).krate;
        let namespace_at = |at: usize| {
            if at + 1 == path.len() {
                namespace
            } else {
                Namespace::Type
            }
        };
        let module = |module: DefId| public(Res::Def(module));
        let parent = |child: DefId| Some(module(map.named_module(map.def(child).parent?)));
        let root = map.krate(krate).root;
        // Only a glob of Rust 2015 has no path.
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
}

impl DefMap {
    pub(super) fn is_users(&self, res: Res) -> bool {
        matches!(res, Res::Def(def) if !self.def(def).krate.is_library())
    }

    /// The prelude of `module`. It goes by the edition of the crate, even in another crate's macro.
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

    /// A module of the device's `core`, found without following any import.
    fn core_module(&self, path: &[&str]) -> Option<DefId> {
        let root = self.krate(CrateId::CORE).root;
        path.iter().try_fold(root, |module, name| {
            let items = self.module(module).items.borrow();
            match items.get(&(Name::new(name), Namespace::Type))? {
                (Res::Def(def), _) => Some(*def),
                _ => None,
            }
        })
    }

    /// Where a path starts, given any `::` before it.
    pub(super) fn path_start(&self, leading_colon: Option<Token![::]>) -> PathStart {
        match leading_colon.map(|colons| self.files.edition(colons.spans[0])) {
            None => PathStart::Scope,
            Some(Edition::E2015) => PathStart::Root,
            Some(_) => PathStart::Extern,
        }
    }

    /// A lone name, as seen from `module`.
    pub fn resolve_name(&self, module: DefId, name: Name, namespace: Namespace) -> Option<Res> {
        let key = (module, name, namespace);
        if let Some(&res) = self.lookups.borrow().get(&key) {
            return res;
        }
        let res = (Search::new(self).lexical(module, name, namespace)).map(|found| found.0);
        if self.collecting.get() == 0 {
            self.lookups.borrow_mut().insert(key, res);
            self.assume_absent(module, name, namespace, res.is_some());
        }
        res
    }

    /// Follows the start of a path through modules and to variants, and says how many segments
    /// that took. The rest depend on types.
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
            return Some((
                self.resolve_name(scope.module, name_of(ident), namespace)?,
                1,
            ));
        }
        let start = self.path_start(leading_colon);
        let ((res, _), used) = Search::new(self).path(scope, start, path, namespace)?;
        Some((res, used))
    }

    /// Whether a macro's path leads past an import that names nothing yet. An expansion may still
    /// make what it imports, which would then hide what the path refers to now.
    pub fn is_undetermined(&self, scope: &Scope, path: &syn::Path) -> bool {
        let idents: Vec<_> = path.segments.iter().map(|segment| &segment.ident).collect();
        let start = self.path_start(path.leading_colon);
        let mut search = Search::new(self);
        search.path(scope, start, &idents, Namespace::Macro);
        std::mem::take(&mut search.passed).iter().any(|import| {
            let namespaces = [Namespace::Macro, Namespace::Type, Namespace::Value];
            (namespaces.into_iter()).all(|namespace| search.import(import, namespace).is_none())
        })
    }

    /// What a macro's path names once each crate whose root it is sought in is expanded.
    pub(super) fn resolve_exported_macro(&self, scope: &Scope, path: &syn::Path) -> Option<Res> {
        let idents: Vec<_> = path.segments.iter().map(|segment| &segment.ident).collect();
        let (mut search, start) = (Search::new(self), self.path_start(path.leading_colon));
        search.exports = Exports::All;
        let ((res, _), used) = search.path(scope, start, &idents, Namespace::Macro)?;
        (used == idents.len()).then_some(res)
    }

    /// What a path names, if none of it depends on types.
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

    /// A definition of the device library, by a path such as `ops::Add`.
    pub fn library_path(&self, krate: CrateId, path: &str) -> Option<DefId> {
        let mut search = Search::new(self);
        path.split("::")
            .map(Name::new)
            .try_fold(self.krate(krate).root, |parent, name| {
                let found = [Namespace::Type, Namespace::Value]
                    .into_iter()
                    .find_map(|namespace| match search.binding(parent, name, namespace)? {
                        (Res::Def(def), _) => Some(def),
                        _ => None,
                    });
                found.or_else(|| {
                    self.assoc_items(parent)
                        .iter()
                        .copied()
                        .find(|&m| self.def(m).name == name)
                })
            })
    }

    /// Whether `module` itself defines or imports `name`.
    pub fn declares(&self, module: DefId, name: Name, namespace: Namespace) -> bool {
        let mut search = Search::new(self);
        let is_users = !self.def(module).krate.is_library();
        search.binding(module, name, namespace).is_some()
            || is_users && search.only_in_std(module, name, namespace).is_some()
    }
}
