//! Name resolution and macro expansion: the definitions of every crate, and what each path refers
//! to.
//!
//! This mirrors `rustc_resolve` and the driver loop of `rustc_expand::expand`. Nothing here knows
//! about types or local variables.
//!
//! rustc expands every macro and resolves every import of a crate, to a fixed point, before it
//! looks at any body. That would be too slow for each kernel, and dependencies would need it too,
//! because they are read from source. So everything here is lazy: a lookup loads the items, expands
//! the macros and resolves the imports that could affect its result, and no others. This relies on
//! rustc compiling the same code, and rejecting any whose meaning would depend on the order of that
//! work.
//!
//! Some definitions that rustc has are *unavailable* here: a part of std that the device library
//! lacks, a crate whose source cannot be read, or the output of a macro that cannot be expanded. A
//! name that may refer to one resolves to an error, never to a guess.
//!
//! | step | files |
//! | --- | --- |
//! | The data | `def`, `res`, `visibility`, `macro_scope` |
//! | Opening crates and files | `crates`, `source_files`, `modules`, `shims` |
//! | Turning items into definitions | `collect`, `adt`, `assoc_items`, `imports`, `each`, `functions` |
//! | Deciding when to do that | `lazy_items`, `invocations`, `crate_impls`, `non_local` |
//! | Expanding macros | `expand`, `built_in_macros`, `derives`, `attr_macros`, `proc_macros` |
//! | Looking names up | `paths`, `resolve`, `globs`, `traits_in_scope` |
//! | Unavailable definitions | `unresolved`, `unexpanded`, `std_globs`, `unreadable_crates` |
//! | Naming a definition for rustc | `find_path` |
//!
//! Start with `paths` and `resolve`. The steps call one another in a cycle, as in rustc: a lookup
//! may expand a macro, whose output is collected, which takes further lookups.

mod adt;
mod assoc_items;
mod attr_macros;
mod built_in_macros;
mod collect;
mod crate_impls;
mod crates;
mod def;
mod derives;
mod each;
mod expand;
mod find_path;
mod functions;
mod globs;
mod imports;
mod invocations;
mod lazy_items;
mod macro_scope;
mod modules;
mod non_local;
mod paths;
mod proc_macros;
mod res;
mod resolve;
mod shims;
mod source_files;
mod std_globs;
mod traits_in_scope;
mod unexpanded;
mod unreadable_crates;
mod unresolved;
mod visibility;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use elsa::FrozenVec;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::built_in_macros::thread_local_error;
pub use self::collect::DefCollector;
pub use self::crate_impls::FailedMacro;
use self::crate_impls::ImplSource;
pub use self::crates::{Crate, CrateId};
pub use self::def::*;
pub use self::expand::{Budget, Expansion, MacroCall, MacroRes, unexpandable};
pub use self::macro_scope::MacroRulesScope;
use self::proc_macros::is_built_in_macro;
use self::res::{Binding, public};
pub use self::res::{Namespace, Res, Unavailable};
use self::resolve::Resolver;
pub use self::traits_in_scope::TraitInScope;
pub use self::unexpanded::AssumedName;
use super::dep_tracking::LocalModules;
use super::error::DeferredError;
use super::intern::Name;
use super::probes::Probes;
use super::syntax::attrs::Attrs;
use super::syntax::cfg::Cfg;
use super::syntax::files::{Files, Pos};
use super::syntax::hygiene::HygieneData;
use crate::{CrateSettings, CrateSource, Dependency, Edition, MemorySource};

/// The device library's files.
const LIBRARY: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/library.rs"));

/// The crates and definitions that have been loaded so far, and the work that is left to load the
/// rest.
#[derive(Default)]
pub struct DefMap {
    pub files: Rc<Files>,
    pub hygiene: HygieneData,
    pub probes: Rc<Probes>,
    crates: FrozenVec<Box<Crate>>,
    defs: FrozenVec<Box<Def>>,
    collection: collect::CollectionState,
    source_files: source_files::SourceFiles,
    lazy_items: lazy_items::LazyItemIndex,
    impl_queue: crate_impls::ImplQueue,
    summaries: non_local::Summaries,
    functions: functions::FunctionIndex,
    memos: Memos,
    assumed_names: RefCell<Vec<AssumedName>>,
}

/// The results of queries that are asked many times.
#[derive(Default)]
struct Memos {
    names: Memo<(DefId, Name, Namespace), Option<Res>>,
    traits_in_scope: Memo<DefId, Rc<[TraitInScope]>>,
    unreadable_imports: Memo<DefId, Rc<[unreadable_crates::UnreadableImport]>>,
    std_paths: Memo<DefId, Option<Name>>,
}

/// A memo table. It is not borrowed while a value is computed, so the computation may use it too.
struct Memo<K, V>(RefCell<FxHashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo(RefCell::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    fn get(&self, key: K, compute: impl FnOnce() -> V) -> V {
        let known = self.0.borrow().get(&key).cloned();
        known.unwrap_or_else(|| {
            let value = compute();
            self.0.borrow_mut().insert(key, value.clone());
            value
        })
    }
}

impl DefMap {
    /// Loads the roots of the device library and of the crate `source`, whose module files are read
    /// through `local`.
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
            (library.settings.cfg).insert(("kernel_compiler".to_owned(), None));
            library.settings.identity = format!("the device's {name}");
            map.load_crate(Arc::new(library), None);
        }
        map.load_crate(source, Some(local));
        map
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

    /// The `cfg` options of the crate that contains `def`.
    pub fn cfg(&self, def: DefId) -> &Cfg {
        &self.krate(self.def(def).krate).cfg
    }

    /// The edition of the crate that contains `def`. Most rules depend on a token's
    /// [`Files::edition`] instead.
    pub fn edition(&self, def: DefId) -> Edition {
        self.krate(self.def(def).krate).edition()
    }

    /// Yields `module`, then each enclosing module.
    pub fn ancestors(&self, module: DefId) -> impl Iterator<Item = DefId> {
        std::iter::successors(Some(module), |&module| self.def(module).parent)
    }

    /// Yields `module`, then each enclosing scope up to the nearest module that is not a block.
    fn scopes(&self, module: DefId) -> impl Iterator<Item = DefId> {
        let outer = |&at: &DefId| self.def(at).parent.filter(|_| self.module(at).is_block);
        std::iter::successors(Some(module), outer)
    }

    pub fn is_union(&self, def: DefId) -> bool {
        matches!(&self.def(def).kind, DefKind::Adt(adt) if adt.kind == AdtKind::Union)
    }

    /// The variants of an enum, or the single one of a struct or union.
    pub fn variants(&self, adt: DefId) -> impl ExactSizeIterator<Item = DefId> + use<> {
        let count = self.def(adt).as_adt().map_or(0, |adt| adt.variant_count);
        (adt.0 + 1..adt.0 + 1 + count).map(DefId)
    }

    /// The variant `index` of an ADT.
    pub fn variant(&self, adt: DefId, index: usize) -> (DefId, &Variant) {
        let id = DefId(adt.0 + 1 + index as u32);
        let variant = self.def(id).as_variant();
        (id, variant.expect("an ADT's variants follow it"))
    }
}
