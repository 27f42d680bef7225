//! A crate that remembers what it and its dependencies were asked, and can ask again.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::digest;
use super::macros::RecordedMacros;
use super::store::Store;
use crate::stored::Stored;
use crate::{CrateSettings, CrateSource, Dependency, Invocation, MacroEnvironment};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Stored)]
pub struct Question {
    /// The names that lead from the local crate to the one that was asked.
    route: Vec<String>,
    subject: Subject,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Stored)]
enum Subject {
    File(String),
    Bytes(String),
    Variable(String),
    Dependency(String),
    MacroEnvironment,
    /// What a library of macros remembers, which any item of the crate may change.
    MacroState,
    /// What a macro of this dependency gives the local crate.
    Expansion(String, Invocation),
}

impl Question {
    /// Whether its answer takes running a macro.
    pub fn is_expansion(&self) -> bool {
        matches!(self.subject, Subject::Expansion(..))
    }
}

/// Stands for two different answers to one question, and so matches neither.
const UNSTABLE: u64 = 0;

#[derive(Default)]
struct Log {
    /// A digest of each answer that the front end got.
    recorded: BTreeMap<Question, u64>,
    /// The text of each file among those answers.
    texts: Vec<String>,
    /// The same for questions that entries of the cache brought up.
    checked: BTreeMap<Question, u64>,
}

#[derive(Clone)]
pub struct Recorder {
    pub store: Arc<Store>,
    source: Arc<dyn CrateSource>,
    route: Vec<String>,
    log: Arc<Mutex<Log>>,
}

fn digest_dependency(dependency: &Option<Dependency>) -> u64 {
    let contents = match dependency {
        Some(Dependency::Library(library)) => digest((library.settings(), library.revision())),
        Some(Dependency::ProcMacro(library)) => digest(library.settings()),
        _ => 0,
    };
    digest((dependency.as_ref().map(std::mem::discriminant), contents))
}

impl Recorder {
    pub fn new(source: Arc<dyn CrateSource>, store: Arc<Store>) -> Recorder {
        Recorder {
            store,
            source,
            route: Vec::new(),
            log: Arc::default(),
        }
    }

    fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn record(&self, subject: Subject, answer: u64) {
        // A crate's revision stands for its files and variables, so a hit need not read them again.
        if self.source.revision().is_some()
            && !matches!(subject, Subject::Dependency(_) | Subject::Expansion(..))
        {
            return;
        }
        let (route, mut log) = (self.route.clone(), self.log());
        let recorded = (log.recorded.entry(Question { route, subject })).or_insert(answer);
        if *recorded != answer {
            *recorded = UNSTABLE;
        }
    }

    /// Notes what a macro of the dependency `name` gave the local crate.
    pub fn record_expansion(&self, name: &str, invocation: &Invocation, output: u64) {
        self.record(
            Subject::Expansion(name.to_owned(), invocation.clone()),
            output,
        );
    }

    /// Notes that a macro with state has run, so that the local crate's entries match no later build.
    pub fn record_macro_state(&self) {
        self.record(Subject::MacroState, UNSTABLE);
    }

    /// Adds to the texts that may name the local crate's values.
    pub fn record_text(&self, text: String) {
        self.log().texts.push(text);
    }

    pub fn recorded(&self) -> BTreeMap<Question, u64> {
        self.log().recorded.clone()
    }

    /// The files that were read, but for the first `count`.
    pub fn texts_after(&self, count: usize) -> Vec<String> {
        self.log().texts[count..].to_vec()
    }

    /// A digest of the answer that the front end would get in this build.
    pub fn answer_now(&self, question: &Question) -> u64 {
        let ask = || {
            let mut source = self.source.clone();
            for name in &question.route {
                match source.dependency(name) {
                    Some(Dependency::Library(library)) => source = library,
                    _ => return digest(question.route.len()),
                }
            }
            match &question.subject {
                Subject::File(path) => digest(source.read(path.as_ref()).ok()),
                Subject::Bytes(path) => digest(source.read_bytes(path.as_ref()).ok()),
                Subject::Variable(name) => digest(source.env(name)),
                Subject::Dependency(name) => digest_dependency(&source.dependency(name)),
                Subject::MacroEnvironment => digest(source.macro_environment()),
                Subject::MacroState => !UNSTABLE,
                Subject::Expansion(name, invocation) => match source.dependency(name) {
                    Some(Dependency::ProcMacro(library)) => {
                        digest(library.expand(invocation, None))
                    }
                    _ => UNSTABLE,
                },
            }
        };
        *self
            .log()
            .checked
            .entry(question.clone())
            .or_insert_with(ask)
    }
}

impl CrateSource for Recorder {
    fn settings(&self) -> &CrateSettings {
        self.source.settings()
    }

    fn read(&self, path: &Path) -> io::Result<String> {
        let text = self.source.read(path);
        let subject = Subject::File(path.to_string_lossy().into_owned());
        self.record(subject, digest(text.as_ref().ok()));
        self.log().texts.extend(text.as_ref().ok().cloned());
        text
    }

    fn read_bytes(&self, path: &Path) -> io::Result<Vec<u8>> {
        let bytes = self.source.read_bytes(path);
        let subject = Subject::Bytes(path.to_string_lossy().into_owned());
        self.record(subject, digest(bytes.as_ref().ok()));
        bytes
    }

    fn rustc_flags(&self, name: &str) -> Vec<String> {
        self.source.rustc_flags(name)
    }

    fn knows_environment(&self) -> bool {
        self.source.knows_environment()
    }

    fn env(&self, name: &str) -> Option<String> {
        let value = self.source.env(name);
        self.record(Subject::Variable(name.to_owned()), digest(&value));
        value
    }

    fn macro_environment(&self) -> Option<MacroEnvironment> {
        let environment = self.source.macro_environment();
        self.record(Subject::MacroEnvironment, digest(&environment));
        environment
    }

    fn dependency(&self, name: &str) -> Option<Dependency> {
        let dependency = self.source.dependency(name);
        let subject = Subject::Dependency(name.to_owned());
        self.record(subject, digest_dependency(&dependency));
        match dependency? {
            Dependency::Library(source) => Some(Dependency::Library(Arc::new(Recorder {
                source,
                route: [&self.route[..], &[name.to_owned()]].concat(),
                ..self.clone()
            }))),
            Dependency::ProcMacro(library) => {
                Some(Dependency::ProcMacro(Arc::new(RecordedMacros {
                    library,
                    dependent: self.clone(),
                    name: name.to_owned(),
                    has_state: Default::default(),
                })))
            }
            other => Some(other),
        }
    }
}
