//! Small questions about tokens.

use std::cell::LazyCell;
use std::rc::Rc;

use proc_macro2::{Delimiter, Group, Spacing, Span, TokenStream, TokenTree};

use super::hygiene::{name_of, split_text};
use crate::front::intern::{DeferredError, Name};
use crate::front::limits::{BRACKET_DEPTH, TOKEN_RUN};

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

/// `tokens`, with each name that has a `replacement` replaced.
pub fn substitute(
    tokens: TokenStream,
    replacement: &impl Fn(Name) -> Option<TokenStream>,
) -> TokenStream {
    let replace = |token| match token {
        TokenTree::Group(group) => {
            let inside = substitute(group.stream(), replacement);
            regroup(group.delimiter(), inside, group.span()).into()
        }
        token => (as_name(Some(&token)).and_then(replacement)).unwrap_or_else(|| token.into()),
    };
    tokens.into_iter().map(replace).collect()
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

/// The tokens, with the invisible groups that macros put around fragments opened.
pub fn ungrouped(tokens: TokenStream) -> Vec<TokenTree> {
    let open = |token| match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
            ungrouped(group.stream())
        }
        token => vec![token],
    };
    tokens.into_iter().flat_map(open).collect()
}

/// The runs of tokens between commas; a last empty one is left out.
pub fn split_commas(tokens: TokenStream) -> Vec<TokenStream> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let runs = tokens
        .split(|token| is_punct(Some(token), ','))
        .filter(|run| !run.is_empty());
    runs.map(|run| run.iter().cloned().collect()).collect()
}

/// The value of a lone string literal.
pub fn string_value(tokens: TokenStream) -> Option<String> {
    syn::parse2::<syn::LitStr>(tokens)
        .ok()
        .map(|literal| literal.value())
}

/// Whether `test` holds for any identifier, at any depth, and the token after it.
pub fn any_ident(
    tokens: TokenStream,
    test: &mut impl FnMut(&proc_macro2::Ident, Option<&TokenTree>) -> bool,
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

/// The tokens as text that ignores spacing, hygiene, attributes, and the brackets and separators that
/// rustc or we may add or drop in the output of a macro.
pub fn fingerprint(tokens: TokenStream, text: &mut String) {
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        match token {
            TokenTree::Group(group) => fingerprint(group.stream(), text),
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

/// Whether [`measure`] looks into the input of macro calls.
#[derive(Clone, Copy, PartialEq)]
pub enum MacroInputs {
    Measured,
    /// rustc has expanded them already. Some macros pass a long input on through dozens of others.
    Trusted,
}

/// Refuses tokens that would take the recursive parser too deep.
pub fn check_nesting(tokens: &TokenStream) -> Result<(), DeferredError> {
    measure(tokens, MacroInputs::Measured, usize::MAX).map(drop)
}

/// The same, and counts them until there are more than `most`.
pub fn measure(
    tokens: &TokenStream,
    inputs: MacroInputs,
    most: usize,
) -> Result<usize, DeferredError> {
    let (mut count, mut follows_bang) = (0, false);
    // Each open bracket, with the length of the run outside it and of its own.
    let mut open = vec![(tokens.clone().into_iter(), 0, 0)];
    while let Some((tokens, outer, run)) = open.last_mut().filter(|_| count <= most) {
        *run += 1;
        let (length, token) = (*outer + *run, tokens.next());
        count += usize::from(token.is_some());
        let is_input = std::mem::replace(&mut follows_bang, is_punct(token.as_ref(), '!'));
        match token {
            None => drop(open.pop()),
            Some(TokenTree::Group(group)) => {
                if group.delimiter() == Delimiter::Brace {
                    *run = 0;
                }
                if !is_input || inputs == MacroInputs::Measured {
                    open.push((group.stream().into_iter(), length, 0));
                }
            }
            Some(TokenTree::Punct(punct)) if matches!(punct.as_char(), ',' | ';' | '#') => *run = 0,
            Some(_) => {}
        }
        if open.len() > BRACKET_DEPTH {
            return Err(DeferredError::limit(format!(
                "brackets nest more than {BRACKET_DEPTH} deep"
            )));
        }
        if length > TOKEN_RUN {
            return Err(DeferredError::limit(format!(
                "an expression has more than {TOKEN_RUN} tokens"
            )));
        }
    }
    Ok(count)
}

/// Stops a final punctuation mark from joining whatever comes next.
pub fn detach_last(tokens: &mut [TokenTree]) {
    if let Some(TokenTree::Punct(punct)) = tokens.last_mut() {
        let span = punct.span();
        *punct = proc_macro2::Punct::new(punct.as_char(), Spacing::Alone);
        punct.set_span(span);
    }
}
