//! The build that a macro finds itself in: the crate, its settings and its dependencies.

mod blob;
mod cargo;
mod cargo_crate;
mod check;
mod command_line;
mod manifest;
mod metadata;
mod proc_macros;
mod settings;
mod shared_library;
mod source;

use std::env;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use kernel_core::{Compiled, Compiler, CrateSource, Diagnostic, Job, MemorySource, Position};
use proc_macro2::{Ident, Span, TokenStream};

pub use self::check::rustc_has_errors;
use self::command_line::CommandLine;
pub use self::manifest::Manifest;
use self::source::DiskCrate;
use crate::name_counter::NameCounter;

const DEFAULT_CACHE_MEGABYTES: u64 = 256;

/// One run of rustc, which compiles one crate.
pub struct Build {
    pub manifest: Manifest,
    /// The target's triple.
    pub triple: String,
    source: Arc<DiskCrate>,
    compiler: Compiler,
}

impl Build {
    /// `None` under tools that only want signatures, such as rust-analyzer and rustdoc.
    pub fn current() -> Result<Option<&'static Build>, &'static str> {
        static BUILD: OnceLock<Result<Build, String>> = OnceLock::new();
        let command = CommandLine::current();
        if !command.compiles() || check::is_second_run() {
            return Ok(None);
        }
        BUILD
            .get_or_init(|| Build::new(command))
            .as_ref()
            .map(Some)
            .map_err(String::as_str)
    }

    fn new(command: &CommandLine) -> Result<Build, String> {
        let (settings, triple) = settings::ask_rustc(command)?;
        let source = Arc::new(DiskCrate {
            settings: kernel_core::CrateSettings {
                version: env::var("CARGO_PKG_VERSION").ok(),
                ..settings
            },
            externs: command.externs(),
        });
        Ok(Build {
            manifest: Manifest::read()?,
            triple,
            compiler: match (cache_folder(command), cache_bytes()?) {
                (Some(folder), bytes @ 1..) => Compiler::with_cache(source.clone(), folder, bytes),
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

    /// Whether the token stands among the members of an impl or a trait.
    pub fn is_among_members(&self, token: Span) -> bool {
        position(token).is_some_and(|position| self.compiler.is_among_members(position))
    }

    /// A doctest that is built on its own is piped to rustc, so only the item itself can be seen.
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
            source.dependencies.extend(
                self.source
                    .dependency(name)
                    .map(|found| (name.clone(), found)),
            );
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

    /// A name that no other instance in the program has, and that is the same in every build. Only a
    /// namesake can change it, so adding a kernel leaves the cached code of the others valid.
    pub fn fresh_symbol_prefix(&self, label: &str) -> String {
        static USES: NameCounter = NameCounter::new();
        let mut hash = DefaultHasher::new();
        (&self.source.settings.identity, label, USES.count(label)).hash(&mut hash);
        format!("kernel_{:016x}", hash.finish())
    }

    /// The crate as text that other builds can find and read back; `None` if it is not on disk.
    pub fn embedded_library(&self) -> Option<String> {
        if CommandLine::current().reads_stdin() {
            return None;
        }
        let files = self.compiler.source_files();
        let named = files
            .values()
            .flat_map(|text| text.split("env!(\"").skip(1))
            .filter_map(|rest| rest.split('"').next());
        let library = blob::Library {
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

/// Beside cargo's outputs. Other build tools may not expect files that they did not ask for.
fn cache_folder(command: &CommandLine) -> Option<PathBuf> {
    env::var_os("CARGO")?;
    Some(Path::new(command.values("--out-dir").next_back()?).join("kernel-cache"))
}

fn cache_bytes() -> Result<u64, String> {
    let megabytes = match env::var("KERNEL_CACHE_MB") {
        Ok(text) if !text.is_empty() => text.parse().map_err(|_| {
            format!("KERNEL_CACHE_MB must be a whole number of megabytes, and is `{text}`")
        })?,
        _ => DEFAULT_CACHE_MEGABYTES,
    };
    Ok(u64::saturating_mul(megabytes, 1_000_000))
}

/// The path of `kernel-rt`, under whatever name this crate gives it.
pub fn runtime_path() -> TokenStream {
    let externs = CommandLine::current().externs();
    let linked = externs
        .into_iter()
        .find(|(_, file)| source::is_runtime(file))
        .map(|(name, _)| name);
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
