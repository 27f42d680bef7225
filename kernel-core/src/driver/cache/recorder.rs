//! A [`CrateSource`] that records each query made of a crate or of its dependencies, and can repeat
//! it in a later build.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::fingerprint;
use super::macros::RecordedMacros;
use super::store::Store;
use crate::stored::Stored;
use crate::{CrateSettings, CrateSource, Dependency, Invocation, MacroEnvironment};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Stored)]
pub struct Query {
    /// The extern names that lead from the local crate to the crate that was queried.
    crate_path: Vec<String>,
    kind: QueryKind,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Stored)]
enum QueryKind {
    File(String),
    Bytes(String),
    Variable(String),
    Dependency(String),
    MacroEnvironment,
    /// The state that a library of macros keeps between invocations. Any item of the crate may
    /// change it.
    MacroState,
    /// The output of a macro of the named dependency, when the local crate invokes it.
    Expansion(String, Invocation),
}

impl Query {
    /// Whether a procedural macro must run to answer this query.
    pub fn is_expansion(&self) -> bool {
        matches!(self.kind, QueryKind::Expansion(..))
    }
}

/// The fingerprint of a query that had two different answers in one build, so that it matches
/// neither.
const UNSTABLE: u64 = 0;

#[derive(Default)]
struct Log {
    /// The fingerprint of each answer that the front end was given.
    recorded: BTreeMap<Query, u64>,
    /// The texts that may name the local crate's values: the files that were read, and the output
    /// of macros.
    texts: Vec<String>,
    /// The current fingerprints of the queries that were repeated to validate cache entries.
    checked: BTreeMap<Query, u64>,
}

#[derive(Clone)]
pub struct Recorder {
    pub store: Arc<Store>,
    source: Arc<dyn CrateSource>,
    crate_path: Vec<String>,
    log: Arc<Mutex<Log>>,
}

fn fingerprint_dependency(dependency: &Option<Dependency>) -> u64 {
    let contents = match dependency {
        Some(Dependency::Library(library)) => fingerprint((library.settings(), library.revision())),
        Some(Dependency::ProcMacro(library)) => fingerprint(library.settings()),
        _ => 0,
    };
    fingerprint((dependency.as_ref().map(std::mem::discriminant), contents))
}

impl Recorder {
    pub fn new(source: Arc<dyn CrateSource>, store: Arc<Store>) -> Recorder {
        Recorder {
            store,
            source,
            crate_path: Vec::new(),
            log: Arc::default(),
        }
    }

    fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn record(&self, kind: QueryKind, answer: u64) {
        // A crate's revision covers its files and variables, so a cache hit need not read them
        // again.
        if self.source.revision().is_some()
            && !matches!(kind, QueryKind::Dependency(_) | QueryKind::Expansion(..))
        {
            return;
        }
        let (crate_path, mut log) = (self.crate_path.clone(), self.log());
        let recorded = (log.recorded.entry(Query { crate_path, kind })).or_insert(answer);
        if *recorded != answer {
            *recorded = UNSTABLE;
        }
    }

    /// Records the fingerprint of the output that a macro of the dependency `name` gave the local
    /// crate.
    pub fn record_expansion(&self, name: &str, invocation: &Invocation, output: u64) {
        let kind = QueryKind::Expansion(name.to_owned(), invocation.clone());
        self.record(kind, output);
    }

    /// Records that a stateful macro has run, so that no later build reuses the entries that are
    /// stored from here on.
    pub fn record_macro_state(&self) {
        self.record(QueryKind::MacroState, UNSTABLE);
    }

    /// Adds to the texts that may name the local crate's values.
    pub fn record_text(&self, text: String) {
        self.log().texts.push(text);
    }

    pub fn recorded(&self) -> BTreeMap<Query, u64> {
        self.log().recorded.clone()
    }

    /// The recorded texts, without the first `count`.
    pub fn texts_after(&self, count: usize) -> Vec<String> {
        self.log().texts[count..].to_vec()
    }

    /// Repeats `query` in this build, and returns the fingerprint of its answer.
    pub fn current_fingerprint(&self, query: &Query) -> u64 {
        let ask = || {
            let mut source = self.source.clone();
            for name in &query.crate_path {
                match source.dependency(name) {
                    Some(Dependency::Library(library)) => source = library,
                    _ => return fingerprint(query.crate_path.len()),
                }
            }
            match &query.kind {
                QueryKind::File(path) => fingerprint(source.read(path.as_ref()).ok()),
                QueryKind::Bytes(path) => fingerprint(source.read_bytes(path.as_ref()).ok()),
                QueryKind::Variable(name) => fingerprint(source.env(name)),
                QueryKind::Dependency(name) => fingerprint_dependency(&source.dependency(name)),
                QueryKind::MacroEnvironment => fingerprint(source.macro_environment()),
                QueryKind::MacroState => !UNSTABLE,
                QueryKind::Expansion(name, invocation) => match source.dependency(name) {
                    Some(Dependency::ProcMacro(library)) => {
                        fingerprint(library.expand(invocation, None))
                    }
                    _ => UNSTABLE,
                },
            }
        };
        let checked = &mut self.log().checked;
        *checked.entry(query.clone()).or_insert_with(ask)
    }
}

impl CrateSource for Recorder {
    fn settings(&self) -> &CrateSettings {
        self.source.settings()
    }

    fn read(&self, path: &Path) -> io::Result<String> {
        let text = self.source.read(path);
        let kind = QueryKind::File(path.to_string_lossy().into_owned());
        self.record(kind, fingerprint(text.as_ref().ok()));
        self.log().texts.extend(text.as_ref().ok().cloned());
        text
    }

    fn read_bytes(&self, path: &Path) -> io::Result<Vec<u8>> {
        let bytes = self.source.read_bytes(path);
        let kind = QueryKind::Bytes(path.to_string_lossy().into_owned());
        self.record(kind, fingerprint(bytes.as_ref().ok()));
        bytes
    }

    fn knows_environment(&self) -> bool {
        self.source.knows_environment()
    }

    fn env(&self, name: &str) -> Option<String> {
        let value = self.source.env(name);
        self.record(QueryKind::Variable(name.to_owned()), fingerprint(&value));
        value
    }

    fn macro_environment(&self) -> Option<MacroEnvironment> {
        let environment = self.source.macro_environment();
        self.record(QueryKind::MacroEnvironment, fingerprint(&environment));
        environment
    }

    fn dependency(&self, name: &str) -> Option<Dependency> {
        let dependency = self.source.dependency(name);
        let kind = QueryKind::Dependency(name.to_owned());
        self.record(kind, fingerprint_dependency(&dependency));
        Some(match dependency? {
            Dependency::Library(source) => Dependency::Library(Arc::new(Recorder {
                source,
                crate_path: [&self.crate_path[..], &[name.to_owned()]].concat(),
                ..self.clone()
            })),
            Dependency::ProcMacro(library) => Dependency::ProcMacro(Arc::new(RecordedMacros {
                library,
                dependent: self.clone(),
                name: name.to_owned(),
                has_state: Default::default(),
            })),
            other => other,
        })
    }
}
