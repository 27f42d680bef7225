//! The crates of a compilation, and the loading of a dependency when its name is first used.
//!
//! This does the job of `rustc_metadata::creader`, but a dependency is read from its source, not
//! from its metadata.

use super::*;
use crate::front::syntax::items::Item;
use crate::front::syntax::tokens::as_name;

/// Identifies a crate, as `CrateNum` does in rustc.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CrateId(pub u32);

impl CrateId {
    /// The device library's `core`, which also stands for `alloc` and `std`.
    pub const CORE: CrateId = CrateId(0);
    /// The device library's `kernel_rt`.
    pub const RUNTIME: CrateId = CrateId(1);
    /// The crate being compiled.
    pub const LOCAL: CrateId = CrateId(2);

    pub fn is_library(self) -> bool {
        self.0 < CrateId::LOCAL.0
    }

    pub fn is_dependency(self) -> bool {
        self.0 > CrateId::LOCAL.0
    }
}

pub struct Crate {
    pub source: Arc<dyn CrateSource>,
    pub cfg: Cfg,
    pub root: DefId,
    /// For the local crate, the reader of module files, which tracks what the front end depends on.
    pub(super) modules: Option<Rc<LocalModules>>,
    /// The text of each file that was read for a macro such as `include!`.
    pub(super) texts: RefCell<BTreeMap<PathBuf, String>>,
    /// The `extern crate` items of its root.
    pub(super) externs: RefCell<Vec<ExternCrate>>,
    /// Its root's inner attributes.
    pub(super) attrs: OnceCell<Attrs>,
    pub(super) impls: crate_impls::CrateImpls,
    /// The modules in which a macro invocation has been queued.
    pub(super) macro_modules: RefCell<Vec<DefId>>,
    pub(super) macros: OnceCell<proc_macros::ProcMacroCrate>,
    /// What the local crate calls it, once the local crate has named it.
    pub(super) extern_name: Cell<Option<Name>>,
}

#[derive(Clone)]
pub(super) struct ExternCrate {
    pub(super) name: Name,
    pub(super) res: Res,
    /// The names that its `#[macro_use]` lists. An empty list imports every macro.
    pub(super) macro_use: Option<Rc<[Name]>>,
}

impl Crate {
    pub(super) fn has_attr(&self, name: &str) -> bool {
        self.attrs.get().is_some_and(|attrs| attrs.has(name))
    }

    pub fn edition(&self) -> Edition {
        self.source.settings().edition
    }
}

impl DefMap {
    pub(super) fn load_crate(
        &self,
        source: Arc<dyn CrateSource>,
        modules: Option<Rc<LocalModules>>,
    ) -> CrateId {
        let settings = source.settings();
        let is_same = |krate: &Crate| krate.source.settings().identity == settings.identity;
        if let Some(index) = self.crates.iter().position(is_same) {
            return CrateId(index as u32);
        }
        let krate = CrateId(self.crates.len() as u32);
        let root = DefId(self.defs.len() as u32);
        self.add(Def {
            name: Name::new(&settings.name),
            krate,
            parent: None,
            scope: Scope {
                module: root,
                macros: MacroRulesScope::default(),
                within_impl: None,
            },
            visibility: Visibility::Public,
            pos: Pos::default(),
            attrs: Attrs::default(),
            attr_macro_error: None,
            kind: DefKind::Module(Module::default()),
        });
        let (cfg, path) = (Cfg::new(settings.cfg.clone()), settings.root.clone());
        let (texts, externs, attrs, impls, macro_modules, macros) = Default::default();
        self.crates.push(Box::new(Crate {
            source,
            cfg,
            root,
            modules,
            texts,
            externs,
            attrs,
            impls,
            macro_modules,
            macros,
            extern_name: Cell::new(None),
        }));
        DefCollector::collect_crate(self, root, &path);
        krate
    }

    /// Resolves `name` among the dependencies of `krate`, and loads that dependency on first use.
    pub(super) fn extern_crate(&self, krate: CrateId, name: Name) -> Option<Res> {
        let target = match name.as_str() {
            "core" | "std" | "alloc" => CrateId::CORE,
            _ => match self.krate(krate).source.dependency(name.as_str())? {
                Dependency::Runtime => CrateId::RUNTIME,
                Dependency::Library(source) => {
                    let CrateSettings { name, version, .. } = source.settings();
                    if let Some(shim) = self.shim_crate(name, version.as_deref()) {
                        return Some(Res::Def(shim));
                    }
                    self.load_crate(source, None)
                }
                Dependency::ProcMacro(library) if library.settings().name == "kernel_macros" => {
                    return Some(Res::Unavailable(Unavailable::Std, name));
                }
                Dependency::ProcMacro(library) => self.load_macro_crate(library),
                Dependency::Unreadable {
                    reason,
                    rustc_flags,
                } => {
                    let shim = self.shim_crate(name.as_str(), None).map(Res::Def);
                    self.probes.add_crate(rustc_flags);
                    return shim.or_else(|| Some(Unavailable::of_crate(name, &reason)));
                }
            },
        };
        let dependencies = &self.krate(krate).impls.dependencies;
        dependencies.borrow_mut().insert(target);
        if krate == CrateId::LOCAL {
            self.krate(target).extern_name.set(Some(name));
        }
        Some(Res::Def(self.krate(target).root))
    }

    pub fn krate(&self, id: CrateId) -> &Crate {
        &self.crates[id.0 as usize]
    }

    /// The `#![feature]` attributes of the loaded crates, as source text.
    pub fn features(&self) -> String {
        let attrs = self.crates.iter().filter_map(|krate| krate.attrs.get());
        let lists = attrs.flat_map(|attrs| attrs.all("feature"));
        lists.map(|list| format!("#![feature({list})]")).collect()
    }
}

impl DefCollector<'_> {
    /// Binds the name of an `extern crate` item. In a crate's root it also joins the extern
    /// prelude.
    pub(super) fn extern_crate(&self, item: &Item) {
        let (Some(name), Some(alias)) = (item.name, as_name(item.head.last())) else {
            return;
        };
        let krate = self.map.krate(self.krate());
        let res = match name.as_str() {
            "self" => Some(Res::Def(krate.root)),
            _ => self.map.extern_crate(self.krate(), name),
        };
        let res = res.unwrap_or_else(|| Unavailable::of_crate(name, "it is no dependency"));
        self.bind_item(item, alias, Namespace::Type, res);
        if self.context.scope.module == krate.root {
            let names =
                |list: proc_macro2::TokenStream| list.into_iter().filter_map(|t| as_name(Some(&t)));
            krate.externs.borrow_mut().push(ExternCrate {
                name: alias,
                res,
                macro_use: (item.attrs.get("macro_use")).map(|list| names(list).collect()),
            });
        }
    }
}
