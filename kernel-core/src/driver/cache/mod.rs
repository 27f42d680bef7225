//! Keeps compiled kernels on disk between builds.
//!
//! This does for a kernel what `rustc_incremental` does for a query. An entry's name is a
//! fingerprint of the request, the crate's settings and the compiler's build. The entry lists the
//! inputs that the front end had read when the kernel was compiled, and holds a fingerprint of
//! their contents. A later build reads the same inputs again, and uses the entry only if the
//! fingerprint is the same. Any failure is a miss.
//!
//! ```text
//! fn k(..) { helper() }    // the entry for `k` lists the keys `k` and `helper`
//! fn helper() { .. }       // editing this, or moving it to another line, is a miss
//! fn main() { .. }         // editing this is a hit, unless it gains an impl or the like
//! ```
//!
//! Inputs are recorded in two ways. The local crate's module files are tracked item by item
//! (`front::dep_tracking`), and `modules` fingerprints the regions that matter. All else passes
//! through the `recorder`, which wraps the crate's source, and `macros`, which wraps procedural
//! macros. `store` reads and writes the entries, and `build_id` identifies the compiler.

mod build_id;
mod macros;
mod modules;
mod recorder;
mod store;

use std::cell::RefCell;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::modules::ModuleIndex;
use self::recorder::{Query, Recorder};
use self::store::Store;
use crate::front::dep_tracking::{DepKey, LocalModules};
use crate::stored::Stored;
use crate::{Compiled, CrateSource};

fn fingerprint(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

/// What a compiled kernel depends on.
#[derive(Stored)]
struct Inputs {
    /// The paths of the module files, each followed by a NUL character.
    modules: String,
    /// The keys of the regions of those files that the kernel depends on, besides the unconditional
    /// ones.
    keys: Vec<String>,
    /// Every other input: included files, environment variables and dependencies.
    queries: Vec<Query>,
    /// The procedural macros that ran, each with the fingerprint of its output. They are run again
    /// only if all else is unchanged.
    expansions: Vec<(Query, u64)>,
}

/// The cache, as it is used while one crate is built.
pub struct Cache {
    store: Arc<Store>,
    /// The fingerprint of the compiler's build and of the crate's settings.
    context: u64,
    recorder: Arc<Recorder>,
    modules: Rc<LocalModules>,
    indexes: RefCell<FxHashMap<String, Rc<ModuleIndex>>>,
}

impl Cache {
    /// Opens the cache in `folder`. Returns `None` if the compiler cannot tell its own build from
    /// others.
    pub fn open(
        folder: PathBuf,
        max_bytes: u64,
        source: Arc<dyn CrateSource>,
        modules: Rc<LocalModules>,
    ) -> Option<Cache> {
        // An entry holds paths as text.
        source.settings().root.to_str()?;
        let compiler = fingerprint(build_id::of_compiler()?);
        let store = Arc::new(Store {
            folder,
            max_bytes,
            compiler,
        });
        Some(Cache {
            context: fingerprint((compiler, source.settings())),
            recorder: Arc::new(Recorder::new(source, store.clone())),
            store,
            modules,
            indexes: RefCell::default(),
        })
    }

    /// The recording wrapper of the crate. The front end must read everything except module files
    /// through it.
    pub fn source(&self) -> Arc<dyn CrateSource> {
        self.recorder.clone()
    }

    /// The stored result for `request`, if none of its inputs has changed.
    pub fn get(&self, request: &str) -> Option<Compiled> {
        let entry = self.store.read(fingerprint((self.context, request)))?;
        let mut bytes = &entry[..];
        let (inputs, recorded) = <(Inputs, u64)>::read(&mut bytes)?;
        let answers = (inputs.queries.iter()).map(|query| self.recorder.current_fingerprint(query));
        let is_fresh = recorded == self.fingerprint(request, &inputs, answers.collect())
            && (inputs.expansions.iter())
                .all(|(query, output)| self.recorder.current_fingerprint(query) == *output);
        is_fresh.then(|| Compiled::read(&mut bytes))?
    }

    /// Stores the result that has just been compiled for `request`, with the inputs that it depends
    /// on.
    pub fn put(&self, request: &str, compiled: &Compiled) {
        let modules: String = (self.modules.opened().into_iter().map(|path| path + "\0")).collect();
        let index = self.index(&modules);
        // The request is `Debug` text, in which the `n` of an escaped line break would join the
        // next word.
        let request_words = request.replace("\\n", " ");
        let keys = index.needed(self.modules.asked(), &request_words, &self.recorder);
        let recorded = self.recorder.recorded().into_iter();
        let (expansions, others): (Vec<_>, Vec<_>) =
            recorded.partition(|(query, _)| query.is_expansion());
        let (queries, answers) = others.into_iter().unzip();
        let inputs = Inputs {
            modules,
            keys: keys.iter().map(|key| key.as_str().to_owned()).collect(),
            queries,
            expansions,
        };
        let recorded = self.fingerprint(request, &inputs, answers);
        let mut entry = Vec::new();
        (inputs, recorded).write(&mut entry);
        compiled.write(&mut entry);
        // A cache that cannot be written only makes the next build slower.
        let _ = self
            .store
            .write(fingerprint((self.context, request)), entry);
    }

    fn fingerprint(&self, request: &str, inputs: &Inputs, answers: Vec<u64>) -> u64 {
        let keys = inputs.keys.iter().map(|key| DepKey::parse(key));
        let modules = self.index(&inputs.modules).fingerprint(keys);
        fingerprint((request, self.context, modules, answers))
    }

    fn index(&self, paths: &str) -> Rc<ModuleIndex> {
        let files = paths.split_terminator('\0');
        let build = || Rc::new(ModuleIndex::new(&self.modules, files));
        let mut indexes = self.indexes.borrow_mut();
        (indexes.entry(paths.to_owned()).or_insert_with(build)).clone()
    }
}
