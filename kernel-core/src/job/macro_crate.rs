//! Crates of procedural macros, and the tokens that pass to and from them.

use std::path::PathBuf;
use std::time::SystemTime;

use super::Edition;
use crate::stored::Stored;

/// A compiled crate of procedural macros. Each error is a clause that says what went wrong.
pub trait MacroCrate: Send + Sync {
    /// Which crate it is.
    fn settings(&self) -> &MacroCrateSettings;
    /// The macros that it exports.
    fn macros(&self) -> Result<Vec<(String, MacroKind)>, String>;
    /// Whether the derive `derive` declares `attribute` as one of its helpers.
    fn has_helper(&self, derive: &str, attribute: &str) -> Result<bool, String>;
    /// Whether its macros may remember earlier uses, as with a `static` that can change.
    fn has_state(&self) -> bool;
    /// Runs a macro for a dependency, or with no `caller` for the crate being built. It is an error
    /// if the output may not be what rustc got.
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
    /// Changes whenever the crate is built again.
    pub identity: String,
    /// The edition of the tokens that its macros make.
    pub edition: Edition,
}

/// What the macros of a dependency saw while it was built.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MacroEnvironment {
    /// The variables that the build tool set for it.
    pub variables: Vec<(String, String)>,
    /// The working directory.
    pub directory: PathBuf,
    /// Changes whenever the dependency is built again, and so its macros run again.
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

/// One use of a procedural macro. It holds no position, so it is the same after lines have moved.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Stored)]
pub struct Invocation {
    /// The name that the macro's crate gives it.
    pub name: String,
    /// What is in the call's brackets, or the item.
    pub input: Vec<Token>,
    /// What is in an attribute's brackets.
    pub arguments: Option<Vec<Token>>,
    /// Those two, spaced as rustc's `to_string` would.
    pub texts: [String; 2],
}

impl Invocation {
    /// The same use, with what `change` makes of its input and of its arguments.
    pub fn map_tokens(&self, mut change: impl FnMut(&[Token]) -> Vec<Token>) -> Invocation {
        Invocation {
            name: self.name.clone(),
            input: change(&self.input),
            arguments: self.arguments.as_deref().map(change),
            texts: self.texts.clone(),
        }
    }
}

/// A token tree, as `proc_macro` has them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Stored)]
pub struct Token {
    /// What it is.
    pub kind: TokenKind,
    /// Where it comes from.
    pub span: TokenSpan,
}

/// A token tree without its span.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Stored)]
pub enum TokenKind {
    /// An identifier with any `r#`, a keyword, or `$crate`.
    Ident(String),
    /// A literal as it is written. A macro may give a negative number as one.
    Literal(String),
    /// A punctuation character, and whether the next one joins it.
    Punct(u8, bool),
    /// Brackets and what they hold.
    Group(Brackets, Vec<Token>),
}

/// The brackets of a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Stored)]
pub enum Brackets {
    /// Those around a fragment such as `$e`. rustc ignores any that a procedural macro makes itself,
    /// so an output holds only those of the input.
    Invisible,
    /// `(..)`
    Round,
    /// `{..}`
    Curly,
    /// `[..]`
    Square,
}

/// The two halves of a span, which a macro can combine from different tokens. Each is
/// [`CALL_SITE`](Self::CALL_SITE), [`MIXED_SITE`](Self::MIXED_SITE), or the number of a token of the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Stored)]
pub struct TokenSpan {
    /// What gives it its line and column.
    pub position: u32,
    /// What gives it its hygiene and edition.
    pub context: u32,
}

impl TokenSpan {
    /// `Span::call_site()`
    pub const CALL_SITE: TokenSpan = TokenSpan::of(0);
    /// `Span::mixed_site()`
    pub const MIXED_SITE: TokenSpan = TokenSpan::of(1);

    /// The span that has both halves from one place.
    pub const fn of(number: u32) -> TokenSpan {
        TokenSpan {
            position: number,
            context: number,
        }
    }
}
