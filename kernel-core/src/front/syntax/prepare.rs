//! Rewrites tokens so that `syn` parses them as rustc would. `syn` knows neither the older editions
//! nor the kinds of fragments, and takes a marked keyword for an identifier.
//!
//! The input of a macro is left as it is, since a rule may match any of it.

use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};

use super::fragment::{Fragment, FragmentKind};
use super::hygiene::{is_keyword, is_raw, marked, name_of, split};
use super::keywords::{EditionOf, is_reserved};
use super::tokens::{as_group, as_name, is_punct, regroup, ungrouped};
use crate::Edition;

/// `tokens`, ready to be parsed.
pub fn prepare(tokens: TokenStream, edition: EditionOf) -> TokenStream {
    let preparer = Preparer {
        edition,
        purpose: Purpose::Parse,
    };
    preparer.sequence(&Vec::from_iter(tokens))
}

/// One token for each of `tokens`, with a placeholder for each fragment. A parser stops in these
/// where rustc would stop in `tokens`.
pub fn with_placeholders(tokens: &[TokenTree], edition: EditionOf) -> TokenStream {
    let preparer = Preparer {
        edition,
        purpose: Purpose::Match,
    };
    preparer.sequence(tokens)
}

/// A token, and those around it in its group.
#[derive(Clone, Copy)]
struct Place<'t> {
    before: &'t [TokenTree],
    span: Span,
    after: &'t [TokenTree],
}

#[derive(PartialEq)]
enum Purpose {
    Parse,
    /// Only to find where a fragment ends.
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
            let place = Place {
                before: &tokens[..at],
                span: token.span(),
                after: &tokens[at + 1..],
            };
            match token {
                _ if let Some(fragment) = Fragment::read(token) => {
                    output.extend(match self.purpose {
                        Purpose::Parse => self.contents(fragment, place),
                        Purpose::Match => self.placeholder(fragment, place),
                    })
                }
                TokenTree::Group(group) if !ends_in_macro_name(place.before) => {
                    let mut inside = self.sequence(&Vec::from_iter(group.stream()));
                    if parameters == Some(at) {
                        inside = name_parameters(inside);
                    }
                    output.push(regroup(group.delimiter(), inside, place.span));
                }
                TokenTree::Ident(word) if word == "fn" => {
                    if as_name(place.after.first()).is_some()
                        && (self.edition)(place.span) == Edition::E2015
                    {
                        let is_list =
                            |token| as_group(Some(token), Delimiter::Parenthesis).is_some();
                        let list = outside_angles(place.after).find(|found| is_list(found.1));
                        parameters = list.map(|found| at + 1 + found.0);
                    }
                    output.push(token.clone());
                }
                TokenTree::Ident(word) if !is_raw(word) && !is_punct(place.before.last(), '\'') => {
                    output.extend(self.word(word, place))
                }
                _ => output.push(token.clone()),
            }
        }
        output.into_iter().collect()
    }

    /// Makes a word that is only sometimes a keyword bare where it is one, and an identifier elsewhere.
    fn word(&self, word: &Ident, place: Place) -> TokenStream {
        let (name, mark) = split(word);
        let next = || as_name(place.after.first()).map_or("", |next| next.as_str());
        let starts_path = || match place.after.first() {
            Some(TokenTree::Ident(next)) => !is_reserved(next, self.edition),
            Some(next) => Fragment::kind_of(next) == Some(FragmentKind::Path),
            None => false,
        };
        let is_keyword = match name.as_str() {
            "async" | "await" | "try" => is_reserved(word, self.edition),
            "dyn" => {
                is_reserved(word, self.edition)
                    || starts_path()
                    || matches!(next(), "crate" | "for" | "self" | "super")
                    || is_punct(place.after.first(), '\'')
            }
            "raw" => matches!(next(), "const" | "mut"),
            "safe" => matches!(next(), "fn" | "static"),
            "union" => starts_path(),
            // `syn` lets no pattern start with `self (` or `self {`.
            "self"
                if self.purpose == Purpose::Match
                    && matches!(place.after.first(), Some(TokenTree::Group(_))) =>
            {
                return quote::quote!(name);
            }
            "Fn" | "FnMut" | "FnOnce" if self.is_bare_trait_object(place) => {
                return match self.purpose {
                    Purpose::Parse => quote_spanned!(place.span=> dyn #word),
                    Purpose::Match => quote::quote!(fn),
                };
            }
            _ => return word.to_token_stream(),
        };
        match name.as_str() {
            name if is_keyword => Ident::new(name, place.span).into_token_stream(),
            "raw" | "safe" | "union" => word.to_token_stream(),
            name => marked(name, mark, place.span).into_token_stream(),
        }
    }

    /// Whether this is the `Fn` of a type such as `Box<Fn(u8)>` or `&'a mut Fn()`, or of an alias.
    fn is_bare_trait_object(
        &self,
        Place {
            before,
            span,
            after,
        }: Place,
    ) -> bool {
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
            && as_group(after.first(), Delimiter::Parenthesis).is_some()
            && (self.edition)(span) < Edition::E2021
    }

    /// The tokens of a fragment, in a form that keeps them together.
    fn contents(
        &self,
        fragment: Fragment,
        Place {
            before,
            span,
            after,
        }: Place,
    ) -> TokenStream {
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

    fn placeholder(&self, fragment: Fragment, place: Place) -> TokenStream {
        let invisible = |tokens| Group::new(Delimiter::None, tokens).into_token_stream();
        match fragment.kind {
            FragmentKind::Literal
                if as_name(place.before.last()).is_some_and(|word| word == "extern") =>
            {
                quote::quote!("")
            }
            FragmentKind::Literal | FragmentKind::Expr if !is_block_like(&fragment) => {
                quote::quote!(0)
            }
            // A match arm needs no comma after a block.
            FragmentKind::Expr if is_punct(place.before.last(), '>') => quote::quote!({}),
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

/// Whether an expression can be a statement with no semicolon. The matcher wraps such a one as a block.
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

/// `Wrapper<u8>` as `Wrapper::<u8>`, which may stand in an expression as well as in a type.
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

/// Puts `_:` before each parameter that is only a type, as those of a trait's methods may be in 2015.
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

/// Splits what only Rust 2021 and later lex as one token: `c"text"` and `'r#name`.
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
