//! Compiled kernels, kept on disk between builds.
//!
//! An entry is named by the request, the crate's settings and the compiler's own build. It lists what
//! the front end had read by the time it was made, with a digest of that, and is used only if
//! reading the same things now gives the same digest. Any failure is a miss.

mod identity;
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
use self::recorder::{Question, Recorder};
use self::store::Store;
use crate::front::dep_tracking::{Key, LocalModules};
use crate::stored::Stored;
use crate::{Compiled, CrateSource};

fn digest(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

/// What a compiled kernel depends on.
#[derive(Stored)]
struct Inputs {
    /// The paths of module files, each ended by a zero.
    modules: String,
    /// The parts of those files that count, besides their skeletons.
    keys: Vec<String>,
    /// All else that was read.
    questions: Vec<Question>,
    /// What procedural macros gave. They are run only if the rest is unchanged.
    expansions: Vec<(Question, u64)>,
}

/// The cache, as one crate's build sees it.
pub struct Cache {
    store: Arc<Store>,
    /// Stands for the compiler's build and the crate's settings.
    context: u64,
    recorder: Arc<Recorder>,
    modules: Rc<LocalModules>,
    indexes: RefCell<FxHashMap<String, Rc<ModuleIndex>>>,
}

impl Cache {
    /// `None` if the compiler cannot tell its own build from others.
    pub fn open(
        folder: PathBuf,
        most_bytes: u64,
        source: Arc<dyn CrateSource>,
        modules: Rc<LocalModules>,
    ) -> Option<Cache> {
        // An entry holds paths as text.
        source.settings().root.to_str()?;
        let compiler = digest(identity::of_compiler()?);
        let store = Arc::new(Store {
            folder,
            most_bytes,
            compiler,
        });
        Some(Cache {
            context: digest((compiler, source.settings())),
            recorder: Arc::new(Recorder::new(source, store.clone())),
            store,
            modules,
            indexes: RefCell::default(),
        })
    }

    /// The crate, through which the front end must read all but its module files.
    pub fn source(&self) -> Arc<dyn CrateSource> {
        self.recorder.clone()
    }

    /// What was kept for `request`, if it is still right.
    pub fn get(&self, request: &str) -> Option<Compiled> {
        let entry = self.store.read(digest((self.context, request)))?;
        let mut bytes = &entry[..];
        let (inputs, recorded) = <(Inputs, u64)>::read(&mut bytes)?;
        let answers = (inputs.questions.iter()).map(|question| self.recorder.answer_now(question));
        let is_fresh = recorded == self.digest(request, &inputs, answers.collect())
            && (inputs.expansions.iter())
                .all(|(question, output)| self.recorder.answer_now(question) == *output);
        is_fresh.then(|| Compiled::read(&mut bytes))?
    }

    /// Keeps what the front end has just made for `request`.
    pub fn put(&self, request: &str, compiled: &Compiled) {
        let modules: String = (self.modules.opened().into_iter().map(|path| path + "\0")).collect();
        let index = self.index(&modules);
        // An escaped line break would join the next word.
        let request_words = request.replace("\\n", " ");
        let keys = index.needed(self.modules.asked(), &request_words, &self.recorder);
        let recorded = self.recorder.recorded().into_iter();
        let (expansions, others): (Vec<_>, Vec<_>) =
            recorded.partition(|(question, _)| question.is_expansion());
        let (questions, answers) = others.into_iter().unzip();
        let inputs = Inputs {
            modules,
            keys: keys.iter().map(|key| key.as_str().to_owned()).collect(),
            questions,
            expansions,
        };
        let recorded = self.digest(request, &inputs, answers);
        let mut entry = Vec::new();
        (inputs, recorded).write(&mut entry);
        compiled.write(&mut entry);
        // A cache that cannot be written only makes the next build slower.
        let _ = self.store.write(digest((self.context, request)), entry);
    }

    fn digest(&self, request: &str, inputs: &Inputs, answers: Vec<u64>) -> u64 {
        let keys = inputs.keys.iter().map(|key| Key::parse(key));
        let modules = self.index(&inputs.modules).digest(keys);
        digest((request, self.context, modules, answers))
    }

    fn index(&self, paths: &str) -> Rc<ModuleIndex> {
        let build = || {
            Rc::new(ModuleIndex::new(
                &self.modules,
                paths.split_terminator('\0'),
            ))
        };
        let mut indexes = self.indexes.borrow_mut();
        (indexes.entry(paths.to_owned()).or_insert_with(build)).clone()
    }
}
