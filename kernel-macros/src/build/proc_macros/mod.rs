//! Runs other crates' procedural macros, in the server that the toolchain ships for rust-analyzer.
//!
//! The output must be exactly what rustc got, but the server differs from rustc in small ways, and
//! a macro may be impure. Most of this folder detects those cases, and corrects or refuses them.
//!
//! - `server` is one server process. `flat` and `postcard` encode its messages.
//! - `pool` runs each expansion in several processes, to check that the macro is pure. `effects`
//!   tells it which checks a library needs, and `symlink_tree` hides changed files from a macro.
//! - `text` and `spacing` correct for macros that print their input, which the server spaces
//!   differently from rustc.

mod effects;
mod flat;
mod pool;
mod postcard;
mod server;
mod spacing;
mod symlink_tree;
mod text;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};

use jzon::{JsonValue, object};
use kernel_core::{
    Edition, Invocation, MacroCrate, MacroCrateSettings, MacroEnvironment, MacroKind, Token,
};

use self::effects::Effects;
use self::pool::ServerPool;
use self::server::Role;
use super::cargo::{BuiltLibrary, modified, output_stem};
use super::command_line::CommandLine;
use super::environment::toolchain;
use super::metadata::macro_edition;
use super::shared_library::SharedLibrary;

/// A shared library of procedural macros.
pub struct MacroLibrary {
    path: PathBuf,
    settings: MacroCrateSettings,
    /// If none of its macros can be used, the reason.
    unusable: Option<String>,
    effects: OnceLock<Result<Effects, String>>,
}

fn with_pool<T>(caller: Option<&MacroEnvironment>, work: impl FnOnce(&mut ServerPool) -> T) -> T {
    static POOLS: LazyLock<Mutex<HashMap<Option<MacroEnvironment>, ServerPool>>> =
        LazyLock::new(Mutex::default);
    let mut all = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    work((all.entry(caller.cloned())).or_insert_with(|| ServerPool::new(caller)))
}

impl MacroLibrary {
    pub fn open(file: &Path) -> MacroLibrary {
        let name = output_stem(file).split('-').next().unwrap_or_default();
        let recorded = || macro_edition(&SharedLibrary::open(file).section(".rustc").ok()?, name);
        let edition = BuiltLibrary::of(file)
            .and_then(|built| built.edition()?.parse::<Edition>())
            .or_else(|why| recorded().ok_or(why));
        let path = std::path::absolute(file).unwrap_or(file.to_owned());
        MacroLibrary {
            settings: MacroCrateSettings {
                name: name.to_owned(),
                identity: format!("{} {:?}", path.display(), modified(&path)),
                edition: edition.clone().unwrap_or(Edition::E2024),
            },
            unusable: (edition.err())
                .map(|why| format!("the edition of `{name}` is not known: {why}")),
            path,
            effects: OnceLock::new(),
        }
    }

    fn effects(&self) -> Result<&Effects, &String> {
        let find = || Effects::of(&SharedLibrary::open(&self.path));
        self.effects.get_or_init(find).as_ref()
    }
}

/// The `Ok` value of a response. `describe` turns an `Err` value into the message.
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
        self.unusable.clone().map_or(Ok(()), Err)?;
        let request = object! { ListMacros: { dylib_path: &*self.path.to_string_lossy() } };
        let response = with_pool(None, |pool| pool.ask(Role::Main, &request.dump()))?;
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

    /// The server does not list helpers, so rustc is asked whether it can resolve the attribute
    /// after that derive.
    fn has_helper(&self, derive: &str, attribute: &str) -> Result<bool, String> {
        let probe = format!(
            "#[derive(library::r#{derive})] #[r#{attribute}] #[r#absent_attribute] struct Probe;"
        );
        let flags = CommandLine::current().flags_to_load("library", &self.path);
        let errors = toolchain().errors(&probe, &flags.into_iter().collect());
        let errors = errors.map_err(|why| format!("cannot run rustc: {why}"))?;
        let lacks = |name| errors.contains(&format!("cannot find attribute `{name}`"));
        match lacks("absent_attribute") {
            true => Ok(!lacks(attribute)),
            false => Err(format!(
                "rustc does not say whether it is a helper of `{derive}`"
            )),
        }
    }

    fn has_state(&self) -> bool {
        self.effects().is_ok_and(|effects| effects.has_state)
    }

    fn expand(
        &self,
        invocation: &Invocation,
        caller: Option<&MacroEnvironment>,
    ) -> Result<Vec<Token>, String> {
        let effects = self.effects()?;
        let request = |invocation: &Invocation| flat::request(&self.path, invocation);
        with_pool(caller, |pool| {
            let plain = output(&pool.expand(&request(invocation), effects)?);
            let mut expand = |invocation: &Invocation| {
                output(&pool.ask(Role::Auxiliary, &request(invocation).dump())?)
            };
            if !plain.as_deref().is_ok_and(text::has_input_span)
                && let Some([by_server, by_rustc]) = text::as_texts(invocation)
                && expand(&by_server) == plain
                && text::without_spaces(invocation).is_none_or(|closed| expand(&closed) != plain)
            {
                return expand(&by_rustc);
            }
            spacing::corrected(invocation, plain, &effects.constants, expand)
        })
    }
}
