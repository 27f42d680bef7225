//! The tokens that pass to and from a procedural macro. Unlike those of `proc_macro`, they can be
//! stored and sent between threads.

use crate::stored::Stored;

/// A token tree, as `proc_macro` has them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Stored)]
pub struct Token {
    /// The token itself.
    pub kind: TokenKind,
    /// Its position and hygiene.
    pub span: TokenSpan,
}

/// A token tree without its span.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Stored)]
pub enum TokenKind {
    /// An identifier with any `r#`, a keyword, or `$crate`.
    Ident(String),
    /// A literal as it is written. A macro may return a negative number as a single literal.
    Literal(String),
    /// A punctuation character, and whether the next one joins it.
    Punct(u8, bool),
    /// Brackets and what they hold.
    Group(Brackets, Vec<Token>),
}

/// The brackets of a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Stored)]
pub enum Brackets {
    /// The invisible delimiters around a fragment such as `$e`. rustc ignores any that a procedural
    /// macro makes itself, so an output holds only those of the input.
    Invisible,
    /// `(..)`
    Round,
    /// `{..}`
    Curly,
    /// `[..]`
    Square,
}

impl Brackets {
    /// The opening and the closing bracket.
    pub fn symbols(self) -> [&'static str; 2] {
        match self {
            Brackets::Invisible => ["", ""],
            Brackets::Round => ["(", ")"],
            Brackets::Curly => ["{", "}"],
            Brackets::Square => ["[", "]"],
        }
    }
}

/// The two halves of a span, which a macro can combine from different tokens. Each is
/// [`CALL_SITE`](Self::CALL_SITE), [`MIXED_SITE`](Self::MIXED_SITE), or the number of a token of
/// the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Stored)]
pub struct TokenSpan {
    /// The token that gives it its line and column.
    pub position: u32,
    /// The token that gives it its hygiene and edition.
    pub context: u32,
}

impl TokenSpan {
    /// `Span::call_site()`
    pub const CALL_SITE: TokenSpan = TokenSpan::of(0);
    /// `Span::mixed_site()`
    pub const MIXED_SITE: TokenSpan = TokenSpan::of(1);

    /// The span that takes both halves from the token with this number.
    pub const fn of(number: u32) -> TokenSpan {
        TokenSpan {
            position: number,
            context: number,
        }
    }
}
