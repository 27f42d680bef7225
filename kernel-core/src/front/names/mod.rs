//! The definitions of every crate, and what each path refers to.
//!
//! Nothing here knows about types. Crates, members and imports are worked out on first use.

mod adt;
mod attributes;
mod built_in;
mod collect;
mod crate_impls;
mod def;
mod definers;
mod expand;
mod globs;
mod imports;
mod macro_scope;
mod members;
mod modules;
mod pending;
mod procedural;
mod res;
mod resolve;
mod stand_ins;
mod std_globs;
mod traits_in_scope;
mod unread;
mod unreadable;
mod unseen;
mod visibility;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use elsa::FrozenVec;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::built_in::thread_local_error;
pub use self::collect::Collector;
pub use self::crate_impls::FailedMacro;
use self::crate_impls::ImplSource;
pub use self::def::*;
pub use self::expand::{Budget, Call, MacroTarget, unexpandable};
pub use self::macro_scope::MacroScope;
use self::procedural::is_built_in_macro;
pub use self::res::{Namespace, Res, Unavailable};
pub use self::traits_in_scope::TraitInScope;
use super::dep_tracking::LocalModules;
use super::intern::{DeferredError, Name};
use super::probes::Probes;
use super::syntax::attrs::{Attrs, Cfg};
use super::syntax::files::{Files, Pos};
use super::syntax::hygiene::Marks;
use crate::{CrateSettings, CrateSource, Dependency, Edition, MemorySource};

/// The device library's files.
const LIBRARY: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/library.rs"));

/// Names a crate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CrateId(pub u32);

impl CrateId {
    /// The device's `core`, `alloc` and `std`.
    pub const CORE: CrateId = CrateId(0);
    /// The device's `kernel_rt`.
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
    /// Where the local crate's module files come from, and their use is noted.
    modules: Option<Rc<LocalModules>>,
    /// The text of each file that was read for a macro such as `include!`.
    texts: RefCell<BTreeMap<PathBuf, String>>,
    /// The `extern crate` items of its root.
    externs: RefCell<Vec<ExternCrate>>,
    /// Its root's inner attributes.
    attrs: OnceCell<Attrs>,
    impls: crate_impls::CrateImpls,
    /// The modules that have had pending macros.
    macro_modules: RefCell<Vec<DefId>>,
    macros: OnceCell<procedural::Macros>,
}

#[derive(Clone)]
struct ExternCrate {
    name: Name,
    res: Res,
    /// The names that its `#[macro_use]` lists. An empty list takes every macro.
    macro_use: Option<Rc<[Name]>>,
}

impl Crate {
    fn has_attr(&self, name: &str) -> bool {
        self.attrs.get().is_some_and(|attrs| attrs.has(name))
    }

    pub fn edition(&self) -> Edition {
        self.source.settings().edition
    }
}

/// Every definition that has been seen.
#[derive(Default)]
pub struct DefMap {
    pub files: Rc<Files>,
    pub marks: Marks,
    pub probes: Rc<Probes>,
    crates: FrozenVec<Box<Crate>>,
    defs: FrozenVec<Box<Def>>,
    /// How many crates' impls are needed, and those of them that have something deferred.
    pub needed_crates: Cell<usize>,
    unfinished_crates: RefCell<Vec<CrateId>>,
    /// Impls that nobody has indexed yet.
    pub new_impls: RefCell<Vec<DefId>>,
    /// Unread code that may hold impls or kernels, and modules whose pending macros may.
    pub unread_bodies: RefCell<Vec<DefId>>,
    /// The free functions of the local crate that have been read.
    functions: RefCell<FxHashMap<Name, Vec<DefId>>>,
    /// The code and modules of the local crate that may hold a function of each name.
    function_holders: RefCell<FxHashMap<Name, Vec<DefId>>>,
    /// For each kernel that a macro has rewritten, the body that `#[kernel]` saw.
    pub bodies_under_kernel: RefCell<FxHashMap<DefId, proc_macro2::Group>>,
    /// The paths of attributes and derives that are known to be built in, by module.
    built_in_attributes: RefCell<FxHashSet<(DefId, Name)>>,
    /// The local crate's modules that have items yet to be read.
    lazy_modules: RefCell<Vec<DefId>>,
    /// The library's unread impls, by each trait or type that they are for.
    library_impls: unread::ByName,
    /// The names whose impls in the library have been asked for.
    sought_names: RefCell<FxHashSet<Name>>,
    /// The unread impls of dependencies, by trait.
    unread_impls: RefCell<FxHashMap<DefId, crate_impls::TraitImpls>>,
    /// What the trait paths of those impls refer to, by module and text.
    impl_traits: RefCell<FxHashMap<(DefId, Name), Option<Res>>>,
    /// What the queued bodies of dependencies show, if they call macros; and what macros' rules do.
    calling_bodies: RefCell<FxHashMap<DefId, definers::Definitions>>,
    macro_definitions: RefCell<FxHashMap<DefId, Rc<definers::Definitions>>>,
    derives: RefCell<FxHashMap<DefId, Rc<adt::Derives>>>,
    /// The functions that have the `overlay` attribute.
    pub overlays: RefCell<Vec<DefId>>,
    /// The names that modules are taken to lack, each with the error of a macro there.
    pub assumed_names: RefCell<Vec<(DefId, crate::MissingItem, DeferredError)>>,
    /// What the local crate calls each dependency that it has named.
    extern_names: RefCell<FxHashMap<CrateId, Name>>,
    /// The modules of real crates that define a type which the device library replaces.
    replaced_homes: RefCell<FxHashSet<DefId>>,
    /// Whether macros are being expanded only because they precede one that has state.
    is_catching_up: Cell<bool>,
    /// Why parts of the local crate could not be read.
    pub errors: RefCell<Vec<DeferredError>>,
    /// How many collectors are at work. Until none is, a lookup's answer may change.
    collecting: Cell<u32>,
    lookups: RefCell<FxHashMap<(DefId, Name, Namespace), Option<Res>>>,
    traits: RefCell<FxHashMap<DefId, Rc<[TraitInScope]>>>,
    unreadable_imports: RefCell<FxHashMap<DefId, Rc<[unreadable::UnreadableImport]>>>,
    std_paths: RefCell<FxHashMap<DefId, Option<Name>>>,
    open_files: RefCell<FxHashSet<PathBuf>>,
    dependency_files: RefCell<FxHashMap<PathBuf, CrateId>>,
}

impl DefMap {
    /// Reads the device library and the crate `source`, whose module files come from `local`.
    pub fn new(
        source: Arc<dyn CrateSource>,
        local: Rc<LocalModules>,
        probes: Rc<Probes>,
    ) -> DefMap {
        let map = DefMap {
            probes,
            ..DefMap::default()
        };
        for (folder, name) in [("core/", "core"), ("rt/", "kernel_rt")] {
            let mut library = MemorySource::new("");
            let files = LIBRARY.iter().filter(|(path, _)| path.starts_with(folder));
            library.files = files
                .map(|&(path, text)| (path.into(), text.into()))
                .collect();
            library.settings.root = format!("{folder}lib.rs").into();
            library.settings.name = name.to_owned();
            library.settings.cfg = source.settings().cfg.clone();
            library.settings.identity = format!("the device's {name}");
            map.load_crate(Arc::new(library), None);
        }
        map.load_crate(source, Some(local));
        map
    }

    fn load_crate(
        &self,
        source: Arc<dyn CrateSource>,
        modules: Option<Rc<LocalModules>>,
    ) -> CrateId {
        let settings = source.settings();
        let loaded = self
            .crates
            .iter()
            .position(|c| c.source.settings().identity == settings.identity);
        if let Some(index) = loaded {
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
                macros: MacroScope::default(),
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
        }));
        Collector::collect_crate(self, root, &path);
        krate
    }

    /// The root of the crate that `krate` knows as `name`.
    fn extern_crate(&self, krate: CrateId, name: Name) -> Option<Res> {
        let target = match name.as_str() {
            "core" | "std" | "alloc" => CrateId::CORE,
            _ => match self.krate(krate).source.dependency(name.as_str())? {
                Dependency::Runtime => CrateId::RUNTIME,
                Dependency::Library(source) => {
                    let CrateSettings { name, version, .. } = source.settings();
                    if let Some(stand_in) = self.stand_in_crate(name, version.as_deref()) {
                        return Some(Res::Def(stand_in));
                    }
                    self.load_crate(source, None)
                }
                Dependency::ProcMacro(library) if library.settings().name == "kernel_macros" => {
                    return Some(Res::Unavailable(Unavailable::Std, name));
                }
                Dependency::ProcMacro(library) => self.load_macro_crate(library),
                Dependency::Unreadable(reason) => {
                    let stand_in = self.stand_in_crate(name.as_str(), None).map(Res::Def);
                    let flags = self.krate(krate).source.rustc_flags(name.as_str());
                    self.probes.add_crate(flags);
                    return stand_in.or_else(|| Some(Unavailable::of_crate(name, &reason)));
                }
            },
        };
        let dependencies = &self.krate(krate).impls.dependencies;
        dependencies.borrow_mut().insert(target);
        if krate == CrateId::LOCAL {
            self.extern_names.borrow_mut().insert(target, name);
        }
        Some(Res::Def(self.krate(target).root))
    }

    pub fn krate(&self, id: CrateId) -> &Crate {
        &self.crates[id.0 as usize]
    }

    /// The `#![feature]` attributes of the crates that have been read.
    pub fn features(&self) -> String {
        let attrs = self.crates.iter().filter_map(|krate| krate.attrs.get());
        let lists = attrs.flat_map(|attrs| attrs.all("feature"));
        lists.map(|list| format!("#![feature({list})]")).collect()
    }

    /// The dependency that has read `file`.
    pub fn dependency_holding(&self, file: &str) -> Option<&CrateSettings> {
        let krate = *self.dependency_files.borrow().get(Path::new(file))?;
        Some(self.krate(krate).source.settings())
    }

    /// How the path of `file` appears in the program that is being built.
    pub fn remapping(&self, file: &str) -> &crate::Remapping {
        let local = self.krate(CrateId::LOCAL).source.settings();
        &self.dependency_holding(file).unwrap_or(local).remapping
    }

    pub fn def(&self, id: DefId) -> &Def {
        &self.defs[id.0 as usize]
    }

    pub fn add(&self, def: Def) -> DefId {
        self.defs.push(Box::new(def));
        DefId(self.defs.len() as u32 - 1)
    }

    #[cfg(test)]
    pub fn exists(&self, id: DefId) -> bool {
        (id.0 as usize) < self.defs.len()
    }

    /// The configuration of the crate that holds `def`.
    pub fn cfg(&self, def: DefId) -> &Cfg {
        &self.krate(self.def(def).krate).cfg
    }

    /// The edition of the crate that holds `def`. Most rules go by [`Files::edition`] instead.
    pub fn edition(&self, def: DefId) -> Edition {
        self.krate(self.def(def).krate).edition()
    }

    /// `module`, then each module around it.
    pub fn ancestors(&self, module: DefId) -> impl Iterator<Item = DefId> {
        std::iter::successors(Some(module), |&module| self.def(module).parent)
    }

    /// `module`, then each scope around it up to the nearest that is not a block.
    fn scopes(&self, module: DefId) -> impl Iterator<Item = DefId> {
        let outer = |&scope: &DefId| {
            self.def(scope)
                .parent
                .filter(|_| self.module(scope).is_block)
        };
        std::iter::successors(Some(module), outer)
    }

    pub fn is_union(&self, def: DefId) -> bool {
        self.def(def)
            .as_adt()
            .is_some_and(|adt| adt.kind == AdtKind::Union)
    }

    /// The variants of an enum, or the single one of a struct or union.
    pub fn variants(&self, adt: DefId) -> impl ExactSizeIterator<Item = DefId> + use<> {
        let count = self.def(adt).as_adt().map_or(0, |adt| adt.variant_count);
        (adt.0 + 1..adt.0 + 1 + count).map(DefId)
    }

    /// The variant `index` of an ADT.
    pub fn variant(&self, adt: DefId, index: usize) -> (DefId, &Variant) {
        let id = DefId(adt.0 + 1 + index as u32);
        (
            id,
            self.def(id)
                .as_variant()
                .expect("an ADT's variants follow it"),
        )
    }
}
