//! A crate that remembers what it and its dependencies were asked, and can ask again.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::digest;
use crate::stored::Stored;
use crate::{CrateSettings, CrateSource, Dependency};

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

pub struct Recorder {
    source: Arc<dyn CrateSource>,
    route: Vec<String>,
    log: Arc<Mutex<Log>>,
}

fn digest_dependency(dependency: &Option<Dependency>) -> u64 {
    let contents = match dependency {
        Some(Dependency::Library(library)) => digest((library.settings(), library.revision())),
        Some(Dependency::ProcMacro(path)) => {
            digest((path, path.metadata().and_then(|file| file.modified()).ok()))
        }
        _ => 0,
    };
    digest((dependency.as_ref().map(std::mem::discriminant), contents))
}

impl Recorder {
    pub fn new(source: Arc<dyn CrateSource>) -> Recorder {
        Recorder {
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
        if self.source.revision().is_some() && !matches!(subject, Subject::Dependency(_)) {
            return;
        }
        let (route, mut log) = (self.route.clone(), self.log());
        let recorded = (log.recorded.entry(Question { route, subject })).or_insert(answer);
        if *recorded != answer {
            *recorded = UNSTABLE;
        }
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

    fn knows_environment(&self) -> bool {
        self.source.knows_environment()
    }

    fn env(&self, name: &str) -> Option<String> {
        let value = self.source.env(name);
        self.record(Subject::Variable(name.to_owned()), digest(&value));
        value
    }

    fn dependency(&self, name: &str) -> Option<Dependency> {
        let dependency = self.source.dependency(name);
        let subject = Subject::Dependency(name.to_owned());
        self.record(subject, digest_dependency(&dependency));
        match dependency? {
            Dependency::Library(source) => Some(Dependency::Library(Arc::new(Recorder {
                source,
                route: [&self.route[..], &[name.to_owned()]].concat(),
                log: self.log.clone(),
            }))),
            other => Some(other),
        }
    }
}
