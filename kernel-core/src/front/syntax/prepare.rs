//! Rewrites tokens so that `syn` parses them as `rustc_parse` would.
//!
//! `syn` knows neither the older editions nor the kinds of fragments, and it takes a contextual
//! keyword with a hygiene suffix for an identifier. For example:
//!
//! | token | rewritten as |
//! | --- | --- |
//! | `async` as a name in Rust 2015 | an identifier with a suffix |
//! | `Box<Fn(u8)>` before Rust 2021 | `Box<dyn Fn(u8)>` |
//! | a `pat` fragment with alternatives | the same in parentheses |
//! | a `path` fragment `Vec<u8>` | `Vec::<u8>` |
//!
//! The input of a macro call is left unchanged, because a rule may match any of it.

use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};

use super::fragment::{Fragment, FragmentKind};
use super::hygiene::{is_raw, marked, name_of, split};
use super::keywords::is_keyword;
use super::tokens::{
    EditionOf, as_group, as_name, is_punct, is_reserved_ident, regroup, ungrouped,
};
use crate::Edition;

/// Rewrites `tokens` for the parser.
pub fn prepare(tokens: TokenStream, edition: EditionOf) -> TokenStream {
    let preparer = Preparer {
        edition,
        purpose: Purpose::Parse,
    };
    preparer.sequence(&Vec::from_iter(tokens))
}

/// Rewrites `tokens` one for one, with a placeholder for each fragment. `syn` then stops parsing at
/// the same index as rustc would.
pub fn with_placeholders(tokens: &[TokenTree], edition: EditionOf) -> TokenStream {
    let preparer = Preparer {
        edition,
        purpose: Purpose::Match,
    };
    preparer.sequence(tokens)
}

/// A token's span, and the tokens before and after it in its group.
#[derive(Clone, Copy)]
struct Cursor<'t> {
    before: &'t [TokenTree],
    span: Span,
    after: &'t [TokenTree],
}

#[derive(PartialEq)]
enum Purpose {
    Parse,
    /// The tokens are parsed only to find where a fragment ends.
    Match,
}

struct Preparer<'a> {
    edition: EditionOf<'a>,
    purpose: Purpose,
}

impl Preparer<'_> {
    fn sequence(&self, tokens: &[TokenTree]) -> TokenStream {
        let (mut output, mut parameters) = (Vec::new(), None);
        for (at, token) in tokens.iter().enumerate() {
            let cursor = Cursor {
                before: &tokens[..at],
                span: token.span(),
                after: &tokens[at + 1..],
            };
            match token {
                _ if let Some(fragment) = Fragment::read(token) => {
                    output.extend(match self.purpose {
                        Purpose::Parse => self.contents(fragment, cursor),
                        Purpose::Match => self.placeholder(fragment, cursor),
                    })
                }
                TokenTree::Group(group) if !ends_in_macro_name(cursor.before) => {
                    let mut inside = self.sequence(&Vec::from_iter(group.stream()));
                    if parameters == Some(at) {
                        inside = name_parameters(inside);
                    }
                    output.push(regroup(group.delimiter(), inside, cursor.span));
                }
                TokenTree::Ident(word) if word == "fn" => {
                    if as_name(cursor.after.first()).is_some()
                        && (self.edition)(cursor.span) == Edition::E2015
                    {
                        let is_list =
                            |token| as_group(Some(token), Delimiter::Parenthesis).is_some();
                        let list = outside_angles(cursor.after).find(|found| is_list(found.1));
                        parameters = list.map(|found| at + 1 + found.0);
                    }
                    output.push(token.clone());
                }
                TokenTree::Ident(word)
                    if !is_raw(word) && !is_punct(cursor.before.last(), '\'') =>
                {
                    output.extend(self.word(word, cursor))
                }
                _ => output.push(token.clone()),
            }
        }
        output.into_iter().collect()
    }

    /// Handles a contextual keyword, or one of a later edition. It loses its context suffix where
    /// it is a keyword, and gains one where `syn` would wrongly take it for one.
    fn word(&self, word: &Ident, cursor: Cursor) -> TokenStream {
        let (name, ctxt) = split(word);
        let next = || as_name(cursor.after.first()).map_or("", |next| next.as_str());
        let starts_path = || match cursor.after.first() {
            Some(TokenTree::Ident(next)) => !is_reserved_ident(next, self.edition),
            Some(next) => Fragment::kind_of(next) == Some(FragmentKind::Path),
            None => false,
        };
        let is_keyword = match name.as_str() {
            "async" | "await" | "try" => is_reserved_ident(word, self.edition),
            "dyn" => {
                is_reserved_ident(word, self.edition)
                    || starts_path()
                    || matches!(next(), "crate" | "for" | "self" | "super")
                    || is_punct(cursor.after.first(), '\'')
            }
            "raw" => matches!(next(), "const" | "mut"),
            "safe" => matches!(next(), "fn" | "static"),
            "union" => starts_path(),
            // `syn` lets no pattern start with `self (` or `self {`.
            "self"
                if self.purpose == Purpose::Match
                    && matches!(cursor.after.first(), Some(TokenTree::Group(_))) =>
            {
                return quote::quote!(name);
            }
            "Fn" | "FnMut" | "FnOnce" if self.is_bare_trait_object(cursor) => {
                return match self.purpose {
                    Purpose::Parse => quote_spanned!(cursor.span=> dyn #word),
                    Purpose::Match => quote::quote!(fn),
                };
            }
            _ => return word.to_token_stream(),
        };
        match name.as_str() {
            name if is_keyword => Ident::new(name, cursor.span).into_token_stream(),
            "raw" | "safe" | "union" => word.to_token_stream(),
            name => marked(name, ctxt, cursor.span).into_token_stream(),
        }
    }

    /// Whether this `Fn` starts a trait object without `dyn`, as in `Box<Fn(u8)>`, `&'a mut Fn()`
    /// or a type alias.
    fn is_bare_trait_object(&self, cursor: Cursor) -> bool {
        let before = cursor.before;
        let starts_type = match before {
            [.., quote, _] if is_punct(Some(quote), '\'') => true,
            [.., TokenTree::Ident(word)] => word == "mut" || word == "const",
            [first @ .., _] if is_punct(before.last(), '=') => first
                .iter()
                .take(3)
                .any(|word| as_name(Some(word)).is_some_and(|word| word == "type")),
            _ => is_punct(before.last(), '<') || is_punct(before.last(), '&'),
        };
        starts_type
            && as_group(cursor.after.first(), Delimiter::Parenthesis).is_some()
            && (self.edition)(cursor.span) < Edition::E2021
    }

    /// Opens a fragment, in a form that the parser keeps together.
    fn contents(&self, fragment: Fragment, cursor: Cursor) -> TokenStream {
        let (before, span, after) = (cursor.before, cursor.span, cursor.after);
        let (tokens, inside) = (&fragment.tokens[..], self.sequence(&fragment.tokens));
        let starts_with = |word: &str| {
            let is_attribute = |token: &&TokenTree| {
                is_punct(Some(token), '#') || as_group(Some(token), Delimiter::Bracket).is_some()
            };
            let first = tokens.iter().find(|token| !is_attribute(token));
            matches!(first, Some(TokenTree::Ident(first)) if first == word)
        };
        let starts_with_brace =
            || as_group(ungrouped(inside.clone()).first(), Delimiter::Brace).is_some();
        let has = |c| tokens.iter().any(|token| is_punct(Some(token), c));
        match fragment.kind {
            // In `for i in 0..$end {}`, braces would be taken for the loop's body.
            FragmentKind::Block | FragmentKind::Expr
                if ends_in_range(before) && starts_with_brace() =>
            {
                regroup(Delimiter::Parenthesis, inside, span).into()
            }
            FragmentKind::Expr if is_block_like(&fragment) => inside,
            FragmentKind::Expr | FragmentKind::Literal | FragmentKind::Ty => {
                regroup(Delimiter::None, inside, span).into()
            }
            // `syn` ignores an invisible group in a pattern.
            FragmentKind::Pat if has('|') || is_punct(before.last(), '&') && starts_with("mut") => {
                regroup(Delimiter::Parenthesis, inside, span).into()
            }
            FragmentKind::Path => with_turbofish(inside),
            FragmentKind::Stmt
                if !is_punct(after.first(), ';') && (starts_with("let") || !after.is_empty()) =>
            {
                quote_spanned!(span=> #inside;)
            }
            _ => inside,
        }
    }

    fn placeholder(&self, fragment: Fragment, cursor: Cursor) -> TokenStream {
        let invisible = |tokens| Group::new(Delimiter::None, tokens).into_token_stream();
        match fragment.kind {
            FragmentKind::Literal
                if as_name(cursor.before.last()).is_some_and(|word| word == "extern") =>
            {
                quote::quote!("")
            }
            FragmentKind::Literal | FragmentKind::Expr if !is_block_like(&fragment) => {
                quote::quote!(0)
            }
            // A match arm needs no comma after a block.
            FragmentKind::Expr if is_punct(cursor.before.last(), '>') => quote::quote!({}),
            FragmentKind::Block => quote::quote!({}),
            FragmentKind::Expr | FragmentKind::Item | FragmentKind::Stmt => {
                invisible(quote::quote!(name! {}))
            }
            FragmentKind::Pat => quote::quote!(_),
            FragmentKind::Vis => invisible(TokenStream::new()),
            _ => quote::quote!(name),
        }
    }
}

/// Whether an expression can be a statement with no semicolon. The matcher wraps such a one as a
/// block.
fn is_block_like(expr: &Fragment) -> bool {
    matches!(&expr.tokens[..], [only] if Fragment::kind_of(only) == Some(FragmentKind::Block))
}

fn ends_in_range(tokens: &[TokenTree]) -> bool {
    let is_dot = |token| is_punct(Some(token), '.');
    matches!(tokens, [.., dot, last] if is_dot(dot) && (is_dot(last) || is_punct(Some(last), '=')))
}

/// Whether a group after `tokens` is a macro's input or rules.
fn ends_in_macro_name(tokens: &[TokenTree]) -> bool {
    match tokens {
        [.., TokenTree::Ident(word), bang, _] if word == "macro_rules" => is_punct(Some(bang), '!'),
        [before @ .., name, bang] if is_punct(Some(bang), '!') => match name {
            TokenTree::Ident(name) => {
                !is_keyword(&name.to_string()) && !is_punct(before.last(), '\'')
            }
            _ => Fragment::kind_of(name) == Some(FragmentKind::Path),
        },
        _ => false,
    }
}

/// Rewrites `Wrapper<u8>` as `Wrapper::<u8>`, which is valid in an expression as well as in a type.
fn with_turbofish(path: TokenStream) -> TokenStream {
    let Ok(mut parsed) = syn::parse2::<syn::Path>(path.clone()) else {
        return path;
    };
    for segment in &mut parsed.segments {
        if let syn::PathArguments::AngleBracketed(list) = &mut segment.arguments {
            list.colon2_token = Some(syn::Token![::](list.lt_token.span));
        }
    }
    parsed.into_token_stream()
}

/// The tokens that are not between `<` and `>`, with their indices.
fn outside_angles(tokens: &[TokenTree]) -> impl Iterator<Item = (usize, &TokenTree)> {
    let mut depth = 0;
    tokens.iter().enumerate().filter(move |&(at, token)| {
        let closes = is_punct(Some(token), '>') && !is_punct(tokens[..at].last(), '-');
        depth += i32::from(is_punct(Some(token), '<')) - i32::from(closes);
        depth == 0
    })
}

/// Inserts `_:` before each anonymous parameter, which Rust 2015 allows in a trait's methods.
fn name_parameters(list: TokenStream) -> TokenStream {
    let tokens = Vec::from_iter(list);
    let commas = outside_angles(&tokens).filter(|found| is_punct(Some(found.1), ','));
    let (mut output, mut start) = (TokenStream::new(), 0);
    for end in commas.map(|comma| comma.0 + 1).chain([tokens.len()]) {
        let mut parameter = &tokens[std::mem::replace(&mut start, end)..end];
        while let [hash, attribute, rest @ ..] = parameter
            && is_punct(Some(hash), '#')
        {
            output.extend([hash.clone(), attribute.clone()]);
            parameter = rest;
        }
        let is_path_separator = |at: usize| {
            matches!(parameter.get(at), Some(TokenTree::Punct(colon)) if colon.as_char() == ':' && colon.spacing() == Spacing::Joint)
                && is_punct(parameter.get(at + 1), ':')
        };
        let is_named = outside_angles(parameter).any(|(at, token)| match token {
            TokenTree::Ident(word) => name_of(word) == "self" && !is_path_separator(at + 1),
            _ => {
                is_punct(Some(token), ':')
                    && !is_path_separator(at)
                    && !at.checked_sub(1).is_some_and(is_path_separator)
            }
        });
        if let Some(first) = parameter.first().filter(|_| !is_named) {
            output.extend(quote_spanned!(first.span()=> _:));
        }
        output.extend(parameter.iter().cloned());
    }
    output
}

/// Splits `c"text"` and `'r#name`, which editions before 2021 lex as several tokens.
pub fn split_reserved_prefixes(tokens: TokenStream) -> TokenStream {
    let mut output = Vec::new();
    for token in tokens {
        let text = match &token {
            TokenTree::Group(group) => {
                let inside = split_reserved_prefixes(group.stream());
                output.push(regroup(group.delimiter(), inside, group.span()));
                continue;
            }
            TokenTree::Ident(word) if is_punct(output.last(), '\'') => word.to_string(),
            TokenTree::Literal(literal) => literal.to_string(),
            _ => String::new(),
        };
        let is_label = matches!(token, TokenTree::Ident(_));
        let prefix = text
            .find(['"', '#'])
            .filter(|_| is_label || text.starts_with('c'));
        let parts = prefix.and_then(|at| format!("{} {}", &text[..at], &text[at..]).parse().ok());
        let span = token.span();
        for mut part in parts.unwrap_or_else(|| TokenStream::from(token)) {
            part.set_span(span);
            output.push(part);
        }
    }
    output.into_iter().collect()
}
