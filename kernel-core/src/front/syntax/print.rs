//! Prints tokens as `stringify!` and `assert!` show them.
//!
//! This mirrors the token printer of `rustc_ast_pretty::pprust`, including its `space_between`, but
//! never breaks lines.

use proc_macro2::{Delimiter, Spacing, Span, TokenStream, TokenTree};

use super::fragment::Fragment;
use super::hygiene::split_text;
use super::keywords::is_reserved;
use crate::{Brackets, Edition, TokenKind};

pub(super) const BRACKETS: [(Delimiter, Brackets); 4] = [
    (Delimiter::None, Brackets::Invisible),
    (Delimiter::Parenthesis, Brackets::Round),
    (Delimiter::Brace, Brackets::Curly),
    (Delimiter::Bracket, Brackets::Square),
];

/// The kind of `token` as a procedural macro sees it, without its syntax context or a group's
/// contents.
pub(super) fn token_kind(token: &TokenTree) -> TokenKind {
    let text = || split_text(&token.to_string()).0.to_owned();
    match token {
        TokenTree::Group(group) => {
            let pair = BRACKETS.iter().find(|pair| pair.0 == group.delimiter());
            TokenKind::Group(pair.expect("each delimiter is listed").1, Vec::new())
        }
        TokenTree::Ident(_) => TokenKind::Ident(text()),
        TokenTree::Literal(_) => TokenKind::Literal(text()),
        TokenTree::Punct(p) => TokenKind::Punct(p.as_char() as u8, p.spacing() == Spacing::Joint),
    }
}

impl TokenKind {
    /// Whether rustc prints a space between this token and `next`, where the source's spacing is
    /// not known.
    pub fn has_space_before(&self, next: &TokenKind) -> bool {
        use TokenKind::*;
        match (self, next) {
            (Punct(_, is_joint), Punct(..)) => !is_joint,
            (Punct(b'#', _), Group(Brackets::Square, _))
            | (Punct(b'.', _) | Punct(_, true), _)
            | (_, Punct(b',' | b';' | b'.', false)) => false,
            (Ident(word), Group(Brackets::Round, _)) => {
                !matches!(&**word, "Self" | "fn" | "pub") && is_reserved(word, || Edition::E2021)
            }
            _ => true,
        }
    }
}

/// Prints the tokens on one line, with a space only where the source has one.
pub fn source_text(tokens: TokenStream) -> String {
    let mut text = String::new();
    let mut previous: Option<(TokenKind, Span)> = None;
    for token in tokens {
        let (kind, span) = (token_kind(&token), token.span());
        // The tokens that a macro writes share one span, which cannot show that `0..n` or `x?.y`
        // had no spaces.
        let is_tight = |before: &TokenKind| {
            matches!(
                (before, &kind),
                (TokenKind::Punct(b'.', _), _) | (_, TokenKind::Punct(b',' | b';' | b'.', _))
            )
        };
        if let Some((before, before_span)) = previous
            && before.has_space_before(&kind)
            && !is_tight(&before)
            && before_span.end() != span.start()
        {
            text.push(' ');
        }
        match (&token, &kind) {
            (TokenTree::Group(group), &TokenKind::Group(brackets, _)) => {
                let fragment = Fragment::read(&token).map(|fragment| fragment.tokens);
                let inner = source_text(fragment.map_or(group.stream(), TokenStream::from_iter));
                let is_padded = brackets == Brackets::Curly && !inner.is_empty();
                let ([open, close], pad) = (brackets.symbols(), if is_padded { " " } else { "" });
                text.extend([open, pad, &inner, pad, close]);
            }
            (_, TokenKind::Ident(word) | TokenKind::Literal(word)) => text += word,
            _ => text += &token.to_string(),
        }
        previous = Some((kind, span));
    }
    text
}
