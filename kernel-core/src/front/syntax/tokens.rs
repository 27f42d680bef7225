//! Small helpers for inspecting and building `proc_macro2` tokens.

use std::cell::LazyCell;
use std::rc::Rc;

use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};

use super::hygiene::{is_raw, name_of, split_text};
use super::keywords::is_reserved;
use crate::Edition;
use crate::front::intern::Name;

/// Gives the edition of a token from its span.
pub type EditionOf<'a> = &'a dyn Fn(Span) -> Edition;

/// Tokens that may not have been lexed yet.
#[derive(Clone)]
pub struct LazyTokens(Rc<LazyCell<TokenStream, Box<dyn FnOnce() -> TokenStream>>>);

impl LazyTokens {
    pub fn new(lex: impl FnOnce() -> TokenStream + 'static) -> LazyTokens {
        LazyTokens(Rc::new(LazyCell::new(Box::new(lex))))
    }

    pub fn get(&self) -> TokenStream {
        TokenStream::clone(&self.0)
    }
}

impl From<TokenStream> for LazyTokens {
    fn from(tokens: TokenStream) -> LazyTokens {
        LazyTokens::new(|| tokens)
    }
}

/// Whether `word` is a keyword in its own edition, and so cannot name anything.
pub fn is_reserved_ident(word: &Ident, edition: EditionOf) -> bool {
    !is_raw(word) && is_reserved(name_of(word).as_str(), || edition(word.span()))
}

pub fn is_punct(token: Option<&TokenTree>, c: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == c)
}

pub fn as_name(token: Option<&TokenTree>) -> Option<Name> {
    match token? {
        TokenTree::Ident(ident) => Some(name_of(ident)),
        _ => None,
    }
}

pub fn as_group(token: Option<&TokenTree>, delimiter: Delimiter) -> Option<&Group> {
    match token? {
        TokenTree::Group(group) if group.delimiter() == delimiter => Some(group),
        _ => None,
    }
}

pub fn regroup(delimiter: Delimiter, inside: TokenStream, span: Span) -> TokenTree {
    let mut group = Group::new(delimiter, inside);
    group.set_span(span);
    group.into()
}

/// The tokens, with the invisible groups around macro fragments flattened.
pub fn ungrouped(tokens: TokenStream) -> Vec<TokenTree> {
    let open = |token| match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
            ungrouped(group.stream())
        }
        token => vec![token],
    };
    tokens.into_iter().flat_map(open).collect()
}

/// Splits tokens at their commas, and leaves out empty parts.
pub fn split_commas(tokens: TokenStream) -> Vec<TokenStream> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let runs = tokens
        .split(|token| is_punct(Some(token), ','))
        .filter(|run| !run.is_empty());
    runs.map(|run| run.iter().cloned().collect()).collect()
}

/// The value of a lone string literal.
pub fn string_value(tokens: TokenStream) -> Option<String> {
    Some(syn::parse2::<syn::LitStr>(tokens).ok()?.value())
}

/// Whether `test` holds for any identifier, at any depth. It also receives the token that follows.
pub fn any_ident(
    tokens: TokenStream,
    test: &mut impl FnMut(&Ident, Option<&TokenTree>) -> bool,
) -> bool {
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        let found = match &token {
            TokenTree::Group(group) => any_ident(group.stream(), test),
            TokenTree::Ident(ident) => test(ident, tokens.peek()),
            _ => false,
        };
        if found {
            return true;
        }
    }
    false
}

/// Appends a form of `tokens` in which they can be compared with those that rustc saw. It ignores
/// spacing, hygiene, attributes, and the brackets and separators that macro expansion may add or
/// drop.
pub fn canonical_text(tokens: TokenStream, text: &mut String) {
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        match token {
            TokenTree::Group(group) => canonical_text(group.stream(), text),
            TokenTree::Ident(ident) => text.push_str(name_of(&ident).as_str()),
            TokenTree::Punct(punct) if punct.as_char() == '#' => {
                tokens.next_if(|token| is_punct(Some(token), '!'));
                tokens.next_if(|token| as_group(Some(token), Delimiter::Bracket).is_some());
            }
            TokenTree::Punct(punct) if matches!(punct.as_char(), '$' | ',' | ':' | ';') => {}
            token => text.push_str(split_text(&token.to_string()).0),
        }
    }
}

/// Makes a final punctuation character stand alone, so that it does not join the next token.
pub fn detach_last(tokens: &mut [TokenTree]) {
    if let Some(TokenTree::Punct(punct)) = tokens.last_mut() {
        let span = punct.span();
        *punct = proc_macro2::Punct::new(punct.as_char(), Spacing::Alone);
        punct.set_span(span);
    }
}
