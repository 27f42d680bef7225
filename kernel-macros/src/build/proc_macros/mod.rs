//! Runs other crates' procedural macros, in the server that the toolchain ships for rust-analyzer.
//!
//! rustc has run each macro too, and we cannot see what it got. So an output counts only if the macro
//! seems to be a function of its input and its environment:
//!
//! - Two processes run it, and must agree. That finds a random seed.
//! - At its first use, a third runs it twice. That finds a count of calls, and, as those two runs are a
//!   second apart if the library can read the clock, a time stamp.
//! - The server has no source files, so a library that can ask where a token stands is refused.

mod flat;
mod server;
mod text;

use std::collections::{HashMap, HashSet};
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;
use std::{fs, thread};

use jzon::{JsonValue, object};
use kernel_core::{
    Edition, Invocation, MacroCrate, MacroCrateSettings, MacroEnvironment, MacroKind, Token,
};

use self::server::Server;
use super::cargo::{Built, modified, output_stem};
use super::command_line::CommandLine;
use super::metadata::after_each;
use super::settings::rustc_path;

/// How the symbols of `proc_macro::Span`'s methods for positions and source text end.
const POSITION_SYMBOLS: [&str; 5] = [
    "4Span4line",
    "4Span6column",
    "4Span4file",
    "4Span10local_file",
    "4Span11source_text",
];
const CLOCK_SYMBOL: &str = "10SystemTime3now";

/// A shared library of procedural macros.
pub struct MacroLibrary {
    path: PathBuf,
    settings: MacroCrateSettings,
    /// Why none of its macros can be used.
    obstacle: Option<String>,
    abilities: OnceLock<Result<Abilities, String>>,
}

/// What a library's code is linked with, and so may call.
#[derive(Clone, Copy)]
struct Abilities {
    reads_positions: bool,
    reads_clock: bool,
}

/// The processes that run the macros of one calling crate, as one run of rustc did.
#[derive(Default)]
struct Runners {
    /// Two that run every macro, and one for any further run.
    servers: [Option<Server>; 3],
    /// The macros that have been used, by library and name.
    used: HashSet<(PathBuf, String)>,
    /// Those that have given two outputs for one input.
    impure: HashSet<(PathBuf, String)>,
    responses: HashMap<String, Result<String, String>>,
}

type AllRunners = HashMap<Option<MacroEnvironment>, Runners>;

fn runners() -> MutexGuard<'static, AllRunners> {
    static RUNNERS: LazyLock<Mutex<AllRunners>> = LazyLock::new(Mutex::default);
    RUNNERS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Runners {
    /// The response of each of these servers, which work side by side.
    fn ask(
        &mut self,
        servers: Range<usize>,
        request: &str,
        caller: Option<&MacroEnvironment>,
    ) -> Result<Vec<String>, String> {
        let servers = &mut self.servers[servers];
        let mut ask = || {
            for slot in servers.iter_mut() {
                let server = match slot {
                    Some(server) => server,
                    None => slot.insert(Server::start(caller)?),
                };
                server.send(request)?;
            }
            servers.iter_mut().flatten().map(Server::receive).collect()
        };
        let responses: Result<_, String> = ask();
        responses.inspect_err(|_| self.servers = Default::default())
    }
}

impl MacroLibrary {
    pub fn open(file: &Path) -> MacroLibrary {
        let edition = Built::of(file).and_then(|built| built.edition()?.parse::<Edition>());
        let name = output_stem(file).split('-').next().unwrap_or_default();
        let path = std::path::absolute(file).unwrap_or(file.to_owned());
        MacroLibrary {
            settings: MacroCrateSettings {
                name: name.to_owned(),
                identity: format!("{} {:?}", path.display(), modified(&path)),
                edition: edition.clone().unwrap_or(Edition::E2024),
            },
            obstacle: (edition.err())
                .map(|why| format!("the edition of `{name}` is not known: {why}")),
            path,
            abilities: OnceLock::new(),
        }
    }

    fn abilities(&self) -> Result<Abilities, String> {
        let find = || {
            let bytes = fs::read(&self.path).map_err(|why| why.to_string())?;
            let symbols = elf_symbol_names(&bytes).unwrap_or(&bytes);
            let has = |symbol: &str| after_each(symbols, symbol.as_bytes()).next().is_some();
            Ok(Abilities {
                reads_positions: POSITION_SYMBOLS.into_iter().any(has),
                reads_clock: has(CLOCK_SYMBOL),
            })
        };
        self.abilities.get_or_init(find).clone()
    }

    /// The response to a request to expand the macro `name`, if every run gives the same.
    fn run(
        &self,
        runners: &mut Runners,
        name: &str,
        request: &str,
        caller: Option<&MacroEnvironment>,
    ) -> Result<String, String> {
        let (key, abilities) = ((self.path.clone(), name.to_owned()), self.abilities()?);
        if abilities.reads_positions {
            return Err(format!(
                "the macros of `{}` ask for the positions or source text of tokens, which only rustc has",
                self.settings.name
            ));
        }
        let mut responses = runners.ask(0..2, request, caller)?;
        let mut is_pure = responses[0] == responses[1];
        if runners.used.insert(key.clone()) {
            let first = runners.ask(2..3, request, caller)?;
            if abilities.reads_clock {
                thread::sleep(Duration::from_secs(1));
            }
            is_pure &= first == runners.ask(2..3, request, caller)?;
        }
        if !is_pure {
            runners.impure.insert(key.clone());
        }
        match runners.impure.contains(&key) {
            true => Err("its output differs from one run to the next".to_owned()),
            false => Ok(responses.swap_remove(0)),
        }
    }
}

/// The names in the symbol tables of a 64-bit ELF file. Its debug information also names code that was not linked.
fn elf_symbol_names(file: &[u8]) -> Option<&[u8]> {
    const SYMBOL_TABLE: usize = 2;
    let number = |at: usize, bytes: usize| {
        let bytes = file.get(at..at + bytes)?.iter().rev();
        Some(bytes.fold(0, |number, &byte| number << 8 | byte as usize))
    };
    file.starts_with(b"\x7fELF").then_some(())?;
    let (first, count) = (number(0x28, 8)?, number(0x3c, 2)?);
    let header = |index: usize| first + 64 * index;
    let Some(table) = (0..count)
        .map(header)
        .find(|at| number(at + 4, 4) == Some(SYMBOL_TABLE))
    else {
        return Some(&[]);
    };
    let names = header(number(table + 40, 4)?);
    file.get(number(names + 24, 8)?..)?
        .get(..number(names + 32, 8)?)
}

/// What is under `Ok` in a response.
fn result(response: &str, describe: impl Fn(&str) -> String) -> Result<JsonValue, String> {
    let mut json = jzon::parse(response).map_err(|_| server::NOT_UNDERSTOOD)?;
    let (_, result) = json.entries_mut().next().ok_or(server::NOT_UNDERSTOOD)?;
    match result["Err"].as_str() {
        Some(error) => Err(describe(error)),
        None => Ok(result["Ok"].take()),
    }
}

/// The tokens in the response to an expansion.
fn output(response: &str) -> Result<Vec<Token>, String> {
    let output = result(response, |message| format!("it panics: {message}"))?;
    flat::tokens(&output).ok_or_else(|| server::NOT_UNDERSTOOD.to_owned())
}

impl MacroCrate for MacroLibrary {
    fn settings(&self) -> &MacroCrateSettings {
        &self.settings
    }

    fn macros(&self) -> Result<Vec<(String, MacroKind)>, String> {
        self.obstacle.clone().map_or(Ok(()), Err)?;
        let request = object! { ListMacros: { dylib_path: &*self.path.to_string_lossy() } };
        let responses = (runners().entry(None).or_default()).ask(0..1, &request.dump(), None)?;
        let list = result(&responses[0], str::to_owned)?;
        let entry = |entry: &JsonValue| {
            let kind = match entry[1].as_str()? {
                "FuncLike" | "Bang" => MacroKind::Call,
                "Attr" => MacroKind::Attribute,
                "CustomDerive" => MacroKind::Derive,
                _ => return None,
            };
            Some((entry[0].as_str()?.to_owned(), kind))
        };
        let macros = list
            .as_array()
            .and_then(|list| list.iter().map(entry).collect());
        macros.ok_or_else(|| server::NOT_UNDERSTOOD.to_owned())
    }

    /// The server does not tell, so rustc is asked whether it can find the attribute after that derive.
    fn has_helper(&self, derive: &str, attribute: &str) -> Result<bool, String> {
        let mut rustc = Command::new(rustc_path());
        rustc.args([
            "-",
            "--edition=2021",
            "--crate-type=lib",
            "--emit=metadata=-",
        ]);
        rustc.arg(format!("--extern=library={}", self.path.display()));
        for folder in CommandLine::current().library_folders() {
            rustc.arg(format!("-Ldependency={}", folder.display()));
        }
        rustc.env_remove("CARGO_MAKEFLAGS").env_remove("MAKEFLAGS");
        rustc
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped());
        let mut ask = || {
            let mut child = rustc.spawn()?;
            let mut input = child.stdin.take().expect("it is piped");
            write!(
                input,
                "#[derive(library::r#{derive})] #[r#{attribute}] #[r#absent_attribute] struct Probe;"
            )?;
            drop(input);
            child.wait_with_output()
        };
        let errors = ask()
            .map_err(|why| format!("cannot run rustc: {why}"))?
            .stderr;
        let errors = String::from_utf8_lossy(&errors);
        let lacks = |name| errors.contains(&format!("cannot find attribute `{name}`"));
        match lacks("absent_attribute") {
            true => Ok(!lacks(attribute)),
            false => Err(format!(
                "rustc does not say whether it is a helper of `{derive}`"
            )),
        }
    }

    fn expand(
        &self,
        invocation: &Invocation,
        caller: Option<&MacroEnvironment>,
    ) -> Result<Vec<Token>, String> {
        let request = flat::request(&self.path, invocation).dump();
        let mut all = runners();
        let runners = all.entry(caller.cloned()).or_default();
        if !runners.responses.contains_key(&request) {
            let response = self.run(runners, &invocation.name, &request, caller);
            runners.responses.insert(request.clone(), response);
        }
        let plain = output(runners.responses[&request].as_ref()?);
        let may_read_text = !plain.as_deref().is_ok_and(text::has_input_span);
        let Some([servers, rustcs]) = may_read_text.then(|| text::as_texts(invocation)).flatten()
        else {
            return plain;
        };
        let mut expand = |invocation| {
            let request = flat::request(&self.path, invocation).dump();
            output(&runners.ask(2..3, &request, caller)?[0])
        };
        match expand(&servers) == plain {
            true => expand(&rustcs),
            false => plain,
        }
    }
}
