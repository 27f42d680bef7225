//! The compiler of one crate, on a thread of its own.

use std::any::Any;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex, Once, PoisonError};

use super::cache::Cache;
use super::threads::{self, MAIN_STACK_BYTES, THREAD_NAME};
use super::{modules, pipeline};
use crate::Position;
use crate::front::dep_tracking::LocalModules;
use crate::front::{FrontEnd, Probes};
use crate::{Compiled, CrateSource, Diagnostic, Job, PtxModule, Request, stack};

/// Work for the thread.
type Task = Box<dyn FnOnce(&mut Session) + Send>;

/// Compiles the kernels of one crate, which it reads once.
pub struct Compiler {
    tasks: Sender<(Task, Sender<Diagnostic>)>,
}

/// What the thread keeps between tasks.
struct Session {
    source: Arc<dyn CrateSource>,
    modules: Rc<LocalModules>,
    cache: Option<Cache>,
    /// Not made while the cache has every answer.
    front: Option<FrontEnd>,
    probes: Rc<Probes>,
}

impl Session {
    fn front(&mut self) -> &FrontEnd {
        self.front.get_or_insert_with(|| {
            let source = self
                .cache
                .as_ref()
                .map_or(self.source.clone(), Cache::source);
            FrontEnd::new(source, self.modules.clone(), self.probes.clone())
        })
    }

    /// What `compile` gives once the toolchain has confirmed all that it assumes.
    fn confirmed<T>(
        &mut self,
        compile: impl Fn(&FrontEnd) -> Result<T, Vec<Diagnostic>>,
    ) -> Result<T, Vec<Diagnostic>> {
        loop {
            let front = self.front();
            let result = compile(front);
            let verdict = front.confirm_probes();
            if verdict == Ok(true) {
                return result.map_err(|errors| front.name_dependencies(errors));
            }
            self.front = None;
            verdict.map_err(|error| vec![error])?;
        }
    }

    /// What `compile` gives, or gave in an earlier build. `request` must spell out all that it takes.
    fn cached(
        &mut self,
        request: &str,
        compile: impl Fn(&FrontEnd) -> Result<Compiled, Vec<Diagnostic>>,
    ) -> Result<Compiled, Vec<Diagnostic>> {
        if let Some(compiled) = self.cache.as_ref().and_then(|cache| cache.get(request)) {
            return Ok(compiled);
        }
        let compiled = self.confirmed(compile)?;
        // Which of several alike kernels is meant depends on the requests before this one, and so do
        // the absences that it has confirmed. A change to a crate that cannot be read would go unnoticed.
        if let Some(cache) = &self.cache
            && self.front.as_ref().is_none_or(FrontEnd::is_cacheable)
            && compiled.origin.is_none()
            && compiled.stages.is_empty()
        {
            cache.put(request, &compiled);
        }
        Ok(compiled)
    }
}

impl Compiler {
    /// A compiler for the crate `source`.
    pub fn new(source: Arc<dyn CrateSource>) -> Compiler {
        Compiler::start(source, None)
    }

    /// The same, but it keeps kernels in `folder`, and compiles one again only if something that it
    /// depends on has changed. The folder may be shared, and holds at most `most_bytes`.
    pub fn with_cache(source: Arc<dyn CrateSource>, folder: PathBuf, most_bytes: u64) -> Compiler {
        Compiler::start(source, Some((folder, most_bytes)))
    }

    fn start(source: Arc<dyn CrateSource>, cache: Option<(PathBuf, u64)>) -> Compiler {
        let (tasks, inbox) = channel::<(Task, Sender<Diagnostic>)>();
        let serve = move || {
            let modules = Rc::new(LocalModules::new(source.clone()));
            let open = |(folder, most)| Cache::open(folder, most, source.clone(), modules.clone());
            let mut session = Session {
                cache: cache.and_then(open),
                probes: Rc::new(Probes::new(source.toolchain())),
                source,
                modules,
                front: None,
            };
            for (task, crashes) in inbox {
                if let Err(payload) = catch_unwind(AssertUnwindSafe(|| task(&mut session))) {
                    // Its answers may be half filled in.
                    session.front.take();
                    let _ = crashes.send(explain_crash(&*payload));
                }
            }
        };
        silence_panics();
        // If the thread does not start, its inbox closes and every request says so.
        let _ = threads::start_main(serve);
        Compiler { tasks }
    }

    /// Compiles one kernel instance, or says all that is wrong with it.
    pub fn compile(&self, job: Job) -> Result<Compiled, Vec<Diagnostic>> {
        self.compile_also_for(job, Vec::new())
    }

    /// Like [`Compiler::compile`], with versions for these GPUs too, which are newer than the job's.
    pub fn compile_also_for(&self, job: Job, archs: Vec<u32>) -> Result<Compiled, Vec<Diagnostic>> {
        let request = format!("{job:?} {archs:?}");
        self.answer(move |session| {
            session.cached(&request, |front| {
                pipeline::compile(front, &job, &archs).map(|(compiled, _)| compiled)
            })
        })
    }

    /// Compiles several kernel instances as one job. Those that agree in `min_arch` and in being
    /// explicit-SIMD share a module; the modules for the oldest GPUs come first, and scalar before SIMD.
    pub fn compile_modules(&self, entries: Vec<Job>) -> Result<Vec<PtxModule>, Vec<Diagnostic>> {
        self.answer(move |session| session.confirmed(|front| modules::compile(front, &entries)))
    }

    /// Takes one function as far as the request says, and gives the text or object file.
    pub fn emit(&self, request: Request) -> Result<Vec<u8>, Vec<Diagnostic>> {
        self.answer(move |session| session.confirmed(|front| pipeline::emit(front, &request)))
    }

    fn answer<T: Send + 'static>(
        &self,
        task: impl FnOnce(&mut Session) -> Result<T, Vec<Diagnostic>> + Send + 'static,
    ) -> Result<T, Vec<Diagnostic>> {
        self.in_session(task)
            .unwrap_or_else(|crash| Err(vec![crash]))
    }

    /// Whether the token at `position` stands among the members of an impl or a trait.
    pub fn is_among_members(&self, position: Position) -> bool {
        self.run(move |front| front.is_among_members(&position))
            .unwrap_or(false)
    }

    /// Every source file of the crate.
    pub fn source_files(&self) -> BTreeMap<PathBuf, String> {
        self.run(FrontEnd::source_files).unwrap_or_default()
    }

    pub(crate) fn run<T: Send + 'static>(
        &self,
        task: impl FnOnce(&FrontEnd) -> T + Send + 'static,
    ) -> Result<T, Diagnostic> {
        self.in_session(|session| task(session.front()))
    }

    fn in_session<T: Send + 'static>(
        &self,
        task: impl FnOnce(&mut Session) -> T + Send + 'static,
    ) -> Result<T, Diagnostic> {
        let _own_tokens = OwnTokens::new();
        let ((answers, answer), (crashes, crash)) = (channel(), channel());
        let _ = self.tasks.send((
            Box::new(move |session| _ = answers.send(task(session))),
            crashes,
        ));
        answer.recv().map_err(|_| {
            crash.recv().unwrap_or_else(|_| Diagnostic {
                help: Some(format!(
                    "it needs {} MiB of address space; see `ulimit -v`",
                    MAIN_STACK_BYTES >> 20
                )),
                ..Diagnostic::new("the kernel compiler's thread could not be started")
            })
        })
    }
}

/// The error for a task that unwound with `payload`.
fn explain_crash(payload: &(dyn Any + Send)) -> Diagnostic {
    if payload.is::<stack::Exhausted>() {
        return Diagnostic::new(
            "the code and the definitions that it depends on nest too deeply for the kernel compiler's stack",
        );
    }
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let text = (text.or(payload.downcast_ref::<&str>().copied())).unwrap_or_default();
    // Code that rustc rejects is the likeliest cause, and then its error says more.
    Diagnostic {
        defers_to_rustc: true,
        ..Diagnostic::internal(format!("internal compiler error: {text}"))
    }
}

/// While one exists, `proc_macro2` makes its own tokens and not rustc's. Those have line numbers,
/// and work on any thread.
struct OwnTokens;

static OWN_TOKEN_USERS: Mutex<usize> = Mutex::new(0);

impl OwnTokens {
    fn new() -> OwnTokens {
        *OWN_TOKEN_USERS
            .lock()
            .unwrap_or_else(PoisonError::into_inner) += 1;
        proc_macro2::fallback::force();
        OwnTokens
    }
}

impl Drop for OwnTokens {
    fn drop(&mut self) {
        let mut users = OWN_TOKEN_USERS
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        *users -= 1;
        if *users == 0 {
            proc_macro2::fallback::unforce();
        }
    }
}

/// Keeps a panic of the compiler's thread, which becomes a diagnostic, from also being printed.
fn silence_panics() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let previous = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |info| {
            if std::thread::current().name() != Some(THREAD_NAME)
                || std::env::var_os("KERNEL_DUMP").is_some()
            {
                previous(info);
            }
        }));
    });
}
