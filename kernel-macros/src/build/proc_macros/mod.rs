//! Runs other crates' procedural macros, in the server that the toolchain ships for rust-analyzer.

mod abilities;
mod flat;
mod mirror;
mod postcard;
mod runners;
mod server;
mod spacing;
mod text;

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};

use jzon::{JsonValue, object};
use kernel_core::{
    Edition, Invocation, MacroCrate, MacroCrateSettings, MacroEnvironment, MacroKind, Token,
};

use self::abilities::Abilities;
use self::runners::Runners;
use self::server::Role;
use super::cargo::{Built, modified, output_stem};
use super::command_line::CommandLine;
use super::metadata::macro_edition;
use super::settings::{rustc_path, tool};
use super::shared_library::SharedLibrary;

/// A shared library of procedural macros.
pub struct MacroLibrary {
    path: PathBuf,
    settings: MacroCrateSettings,
    /// Why none of its macros can be used.
    obstacle: Option<String>,
    abilities: OnceLock<Result<Abilities, String>>,
}

fn with_runners<T>(caller: Option<&MacroEnvironment>, work: impl FnOnce(&mut Runners) -> T) -> T {
    static RUNNERS: LazyLock<Mutex<HashMap<Option<MacroEnvironment>, Runners>>> =
        LazyLock::new(Mutex::default);
    let mut all = RUNNERS.lock().unwrap_or_else(PoisonError::into_inner);
    work((all.entry(caller.cloned())).or_insert_with(|| Runners::new(caller)))
}

impl MacroLibrary {
    pub fn open(file: &Path) -> MacroLibrary {
        let name = output_stem(file).split('-').next().unwrap_or_default();
        let recorded = || macro_edition(&SharedLibrary::open(file).section(".rustc").ok()?, name);
        let edition = Built::of(file)
            .and_then(|built| built.edition()?.parse::<Edition>())
            .or_else(|why| recorded().ok_or(why));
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

    fn abilities(&self) -> Result<&Abilities, &String> {
        let find = || Abilities::of(&SharedLibrary::open(&self.path));
        self.abilities.get_or_init(find).as_ref()
    }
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
        let response = with_runners(None, |runners| runners.ask(Role::Main, &request.dump()))?;
        let list = result(&response, str::to_owned)?;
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
        let mut rustc = tool(rustc_path());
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

    fn has_state(&self) -> bool {
        self.abilities().is_ok_and(|abilities| abilities.has_state)
    }

    fn expand(
        &self,
        invocation: &Invocation,
        caller: Option<&MacroEnvironment>,
    ) -> Result<Vec<Token>, String> {
        let abilities = self.abilities()?;
        let request = |invocation: &Invocation| flat::request(&self.path, invocation);
        with_runners(caller, |runners| {
            let plain = output(&runners.expand(&request(invocation), abilities)?);
            let mut expand = |invocation: &Invocation| {
                output(&runners.ask(Role::Spare, &request(invocation).dump())?)
            };
            if !plain.as_deref().is_ok_and(text::has_input_span)
                && let Some([servers, rustcs]) = text::as_texts(invocation)
                && expand(&servers) == plain
                && text::without_spaces(invocation).is_none_or(|closed| expand(&closed) != plain)
            {
                return expand(&rustcs);
            }
            spacing::corrected(invocation, plain, &abilities.constants, expand)
        })
    }
}
