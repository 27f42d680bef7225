//! The interface through which the compiler runs procedural macros.

use std::path::PathBuf;
use std::time::SystemTime;

use super::{Edition, Token};
use crate::stored::Stored;

/// A compiled crate of procedural macros. Each error is a clause that says what went wrong.
pub trait MacroCrate: Send + Sync {
    /// The crate's name, identity and edition.
    fn settings(&self) -> &MacroCrateSettings;
    /// The macros that it exports.
    fn macros(&self) -> Result<Vec<(String, MacroKind)>, String>;
    /// Whether the derive `derive` declares `attribute` as one of its helpers.
    fn has_helper(&self, derive: &str, attribute: &str) -> Result<bool, String>;
    /// Whether its macros may keep state between invocations, as in a mutable `static`.
    fn has_state(&self) -> bool;
    /// Runs a macro in the environment of the dependency `caller`, or else of the crate being
    /// built. It fails if the output may differ from what rustc got.
    fn expand(
        &self,
        invocation: &Invocation,
        caller: Option<&MacroEnvironment>,
    ) -> Result<Vec<Token>, String>;
}

/// What tells one crate of procedural macros from another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MacroCrateSettings {
    /// The crate's own name.
    pub name: String,
    /// A text that changes whenever the crate is built again.
    pub identity: String,
    /// The edition of the tokens that its macros make.
    pub edition: Edition,
}

/// The environment in which a dependency's macros ran when it was built.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MacroEnvironment {
    /// The variables that the build tool set for it.
    pub variables: Vec<(String, String)>,
    /// The working directory.
    pub directory: PathBuf,
    /// A text that changes whenever the dependency is built again, which runs its macros again.
    pub build: String,
    /// The folder of its package, and when that build began.
    pub package: Option<(PathBuf, SystemTime)>,
}

/// How a procedural macro is invoked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Stored)]
pub enum MacroKind {
    /// `name!(..)`
    Call,
    /// `#[name]`
    Attribute,
    /// `#[derive(Name)]`
    Derive,
}

/// One invocation of a procedural macro. It holds no source position, so it stays the same when
/// lines move.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Stored)]
pub struct Invocation {
    /// The name that the macro's crate gives it.
    pub name: String,
    /// The contents of the call's brackets, or the item that has the attribute or derive.
    pub input: Vec<Token>,
    /// The arguments of an attribute.
    pub arguments: Option<Vec<Token>>,
    /// The input and the arguments as text, spaced as rustc's `to_string` would space them.
    pub texts: [String; 2],
}

impl Invocation {
    /// This invocation with `change` applied to its input and to its arguments.
    pub fn map_tokens(&self, mut change: impl FnMut(&[Token]) -> Vec<Token>) -> Invocation {
        Invocation {
            name: self.name.clone(),
            input: change(&self.input),
            arguments: self.arguments.as_deref().map(change),
            texts: self.texts.clone(),
        }
    }
}
