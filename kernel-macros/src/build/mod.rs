//! The build that the macro is running in: its crate, that crate's settings, and its dependencies.
//!
//! rustc tells a macro none of this, so it is recovered from the process and from the files around
//! it:
//!
//! 1. `command_line` parses rustc's own arguments, and `settings` derives the crate's settings from
//!    them. `manifest` and `environment` add the user's options.
//! 2. `source` presents the crate to the compiler.
//! 3. When the compiler asks for a dependency, `artifact` finds its file. Its source is either
//!    `embedded` in that file, or is read by `cargo_crate` from the files that `cargo` says it was
//!    built from. `proc_macros` runs a crate of procedural macros.
//! 4. If a kernel fails to compile, `check` asks whether rustc rejects the crate too.
//!
//! `metadata`, `shared_library`, `toml_tree` and `search` read the file formats involved.

mod artifact;
mod cargo;
mod cargo_crate;
mod check;
mod command_line;
mod embedded;
mod environment;
mod manifest;
mod metadata;
mod proc_macros;
mod search;
mod settings;
mod shared_library;
mod source;
mod toml_tree;

use std::env;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use kernel_core::{Compiled, Compiler, CrateSource, Diagnostic, Job, MemorySource, Position};
use proc_macro2::{Ident, Span, TokenStream};

pub use self::check::rustc_has_errors;
use self::command_line::CommandLine;
pub use self::manifest::Manifest;
use self::source::LocalCrate;
use crate::name_counter::NameCounter;

const DEFAULT_CACHE_MEGABYTES: u64 = 256;

/// One run of rustc, which compiles one crate.
pub struct Build {
    pub manifest: Manifest,
    /// The target's triple.
    pub triple: String,
    source: Arc<LocalCrate>,
    compiler: Compiler,
}

impl Build {
    /// The build that this process is running. It is `None` under tools that only want signatures,
    /// such as rust-analyzer and rustdoc.
    pub fn current() -> Result<Option<&'static Build>, &'static str> {
        static BUILD: OnceLock<Result<Build, String>> = OnceLock::new();
        let command = CommandLine::current();
        if !command.compiles() || check::is_second_run() {
            return Ok(None);
        }
        let build = BUILD.get_or_init(|| Build::new(command));
        build.as_ref().map(Some).map_err(String::as_str)
    }

    fn new(command: &CommandLine) -> Result<Build, String> {
        let (settings, triple) = settings::ask_rustc(command)?;
        let source = Arc::new(LocalCrate {
            settings: kernel_core::CrateSettings {
                version: env::var("CARGO_PKG_VERSION").ok(),
                ..settings
            },
            externs: command.externs(),
        });
        let manifest = Manifest::read()?;
        let megabytes = environment::number("KERNEL_CACHE_MB", "a whole number of megabytes")?;
        let bytes = (megabytes.unwrap_or(DEFAULT_CACHE_MEGABYTES)).saturating_mul(1_000_000);
        Ok(Build {
            manifest,
            triple,
            compiler: match cache_folder(command) {
                Some(folder) if bytes > 0 => Compiler::with_cache(source.clone(), folder, bytes),
                _ => Compiler::new(source.clone()),
            },
            source,
        })
    }

    /// Compiles an instance of the function `item`.
    pub fn compile(
        &self,
        job: Job,
        newer_archs: Vec<u32>,
        item: &TokenStream,
    ) -> Result<Compiled, Vec<Diagnostic>> {
        match CommandLine::current().reads_stdin() {
            true => self.compile_alone(job, newer_archs, item),
            false => self.compiler.compile_also_for(job, newer_archs),
        }
    }

    /// Whether the token is directly inside an impl or a trait.
    pub fn is_among_members(&self, token: Span) -> bool {
        position(token).is_some_and(|position| self.compiler.is_among_members(position))
    }

    /// Compiles `item` without its crate. An unmerged doctest is piped to rustc, so there is no
    /// source file to read.
    fn compile_alone(
        &self,
        mut job: Job,
        newer_archs: Vec<u32>,
        item: &TokenStream,
    ) -> Result<Compiled, Vec<Diagnostic>> {
        let mut source = MemorySource::new(format!("use kernel_rt::prelude::*;\n{item}"));
        let root = source.settings.root;
        source.settings = kernel_core::CrateSettings {
            root,
            ..self.source.settings.clone()
        };
        source.toolchain = self.source.toolchain();
        for name in self.source.externs.keys() {
            let found = self.source.dependency(name);
            (source.dependencies).extend(found.map(|found| (name.clone(), found)));
        }
        job.kernel.position = None;
        Compiler::new(Arc::new(source)).compile_also_for(job, newer_archs).map_err(|mut diagnostics| {
            for diagnostic in diagnostics.iter_mut().filter(|diagnostic| diagnostic.defers_to_rustc) {
                diagnostic.help = Some(
                    "this crate is piped to rustc, as an unmerged doctest is, so the kernel sees only the prelude \
                     and other crates; move its helpers and imports into its body"
                        .to_owned(),
                );
            }
            diagnostics
        })
    }

    /// A symbol prefix that is unique in the program and the same in every build. Only another
    /// instance with the same label can change it, so adding a kernel leaves the cached code of the
    /// others valid.
    pub fn fresh_symbol_prefix(&self, label: &str) -> String {
        static USES: NameCounter = NameCounter::new();
        let mut hash = DefaultHasher::new();
        (&self.source.settings.identity, label, USES.count(label)).hash(&mut hash);
        format!("kernel_{:016x}", hash.finish())
    }

    /// The crate's source, encoded so that other builds can read it back. It is `None` if the crate
    /// is not on disk.
    pub fn embedded_library(&self) -> Option<String> {
        if CommandLine::current().reads_stdin() {
            return None;
        }
        let files = self.compiler.source_files();
        let named = files
            .values()
            .flat_map(|text| text.split("env!(\"").skip(1))
            .filter_map(|rest| rest.split('"').next());
        let library = embedded::EmbeddedLibrary {
            settings: self.source.settings.clone(),
            externs: self.source.externs.clone(),
            env: named
                .filter_map(|name| Some((name.to_owned(), self.source.env(name)?)))
                .collect(),
            files,
            artifact: PathBuf::new(),
        };
        Some(library.encode())
    }
}

/// The cache lives beside cargo's outputs. Other build tools get none, as they may not expect files
/// that they did not ask for.
fn cache_folder(command: &CommandLine) -> Option<PathBuf> {
    env::var_os("CARGO")?;
    Some(Path::new(command.last("--out-dir")?).join("kernel-cache"))
}

/// The path of `kernel-rt`, under whatever name this crate gives it.
pub fn runtime_path() -> TokenStream {
    let mut externs = CommandLine::current().externs().into_iter();
    let linked = externs.find_map(|(name, file)| artifact::is_runtime(&file).then_some(name));
    let name = linked.or_else(|| Manifest::read().ok()?.runtime_name);
    let mut name = name.and_then(|name| syn::parse_str(&format!("r#{name}")).ok());
    let name: &mut Ident = name.get_or_insert_with(|| Ident::new("kernel_rt", Span::mixed_site()));
    code!(::#name)
}

/// Where a token starts, if it is in a file.
pub fn position(span: Span) -> Option<Position> {
    let span = span.unwrap();
    Some(Position {
        file: span.local_file()?.to_string_lossy().into_owned(),
        line: span.line() as u32,
        column: span.column() as u32,
    })
}
