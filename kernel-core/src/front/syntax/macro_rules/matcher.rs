//! Matches a macro's input against one rule.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use rustc_hash::FxHashMap;
use syn::buffer::Cursor;
use syn::parse::discouraged::Speculative;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Token, ext::IdentExt};

use super::pattern::{Piece, Repetition, Variable, token_length};
use crate::front::syntax::hygiene::{name_of, split_text};
use crate::front::syntax::tokens::detach_last;

/// What a metavariable matched.
pub enum Binding {
    Tokens(Vec<TokenTree>),
    Repeated(Vec<Binding>),
}

pub type Bindings = FxHashMap<Variable, Binding>;

pub fn match_all(pieces: &[Piece], tokens: TokenStream) -> Option<Bindings> {
    let mut bindings = Bindings::default();
    let parser = |input: ParseStream| {
        match_sequence(pieces, input, true, &mut bindings).ok_or_else(|| input.error(""))
    };
    parser.parse2(tokens).ok()?;
    Some(bindings)
}

fn match_sequence(
    pieces: &[Piece],
    input: ParseStream,
    to_end: bool,
    bindings: &mut Bindings,
) -> Option<()> {
    for (at, piece) in pieces.iter().enumerate() {
        match piece {
            Piece::Token(token) | Piece::Substitute(_, token) => expect(token, input)?,
            Piece::Group(delimiter, body) => match take_token(input)?.as_slice() {
                [TokenTree::Group(group)] if group.delimiter() == *delimiter => {
                    bindings.extend(match_all(body, group.stream())?);
                }
                _ => return None,
            },
            Piece::Fragment(variable, kind) => {
                bindings.insert(*variable, Binding::Tokens(fragment(kind.as_str(), input)?));
            }
            Piece::Repeat {
                body,
                separator,
                repetition,
            } => {
                let (mut stops, mut rounds) = (vec![input.fork()], Vec::new());
                while let Some(last) = stops.last()
                    && !(*repetition == Repetition::AtMostOne && rounds.len() == 1)
                {
                    let (ahead, mut round) = (last.fork(), Bindings::default());
                    let separated = rounds.is_empty()
                        || separator.is_empty()
                        || expect(separator, &ahead).is_some();
                    if !separated
                        || match_sequence(body, &ahead, false, &mut round).is_none()
                        || ahead.cursor() == last.cursor()
                    {
                        break;
                    }
                    stops.push(ahead);
                    rounds.push(round);
                }
                // Give back rounds until the rest of the rule matches.
                let least = usize::from(*repetition == Repetition::AtLeastOne);
                let count = (least..stops.len()).rev().find(|&count| {
                    match_sequence(&pieces[at + 1..], &stops[count], to_end, bindings).is_some()
                })?;
                input.advance_to(&stops[count]);
                Piece::variables(body, &mut |variable| {
                    let each = rounds[..count]
                        .iter_mut()
                        .filter_map(|round| round.remove(&variable));
                    bindings.insert(variable, Binding::Repeated(each.collect()));
                });
                return Some(());
            }
        }
    }
    (!to_end || input.is_empty()).then_some(())
}

/// The next token as rustc counts them. An invisible group is one token.
fn take_token(input: ParseStream) -> Option<Vec<TokenTree>> {
    let step = input.step(|cursor| {
        let (mut tokens, mut stops) = (Vec::new(), vec![*cursor]);
        while let Some((token, next)) = stops[tokens.len()].token_tree() {
            let is_last = !matches!(token, TokenTree::Punct(_)) || tokens.len() == 2;
            tokens.push(token);
            stops.push(next);
            if is_last {
                break;
            }
        }
        tokens.truncate(token_length(&tokens));
        detach_last(&mut tokens);
        let end = stops[tokens.len()];
        Ok((tokens, end))
    });
    step.ok().filter(|tokens| !tokens.is_empty())
}

fn expect(wanted: &[TokenTree], input: ParseStream) -> Option<()> {
    let found = take_token(input)?;
    let same = |pair: (&TokenTree, &TokenTree)| match pair {
        (TokenTree::Ident(a), TokenTree::Ident(b)) => name_of(a) == name_of(b),
        (TokenTree::Punct(a), TokenTree::Punct(b)) => a.as_char() == b.as_char(),
        (TokenTree::Literal(a), TokenTree::Literal(b)) => {
            split_text(&a.to_string()).0 == split_text(&b.to_string()).0
        }
        _ => false,
    };
    (wanted.len() == found.len() && wanted.iter().zip(&found).all(same)).then_some(())
}

fn skip<T: Parse>(input: ParseStream) -> syn::Result<()> {
    input.parse::<T>().map(drop)
}

fn fragment(kind: &str, input: ParseStream) -> Option<Vec<TokenTree>> {
    let parser: fn(ParseStream) -> syn::Result<()> = match kind {
        "tt" => return take_token(input),
        "ident" => {
            let is_name = |token: &Vec<_>| matches!(&token[..], [TokenTree::Ident(i)] if i != "_");
            return take_token(input).filter(is_name);
        }
        "lifetime" => skip::<syn::Lifetime>,
        "literal" => |input| {
            input
                .parse::<Option<Token![-]>>()
                .and_then(|_| skip::<syn::Lit>(input))
        },
        "expr" | "expr_2021" if input.peek(Token![let]) => return None,
        "expr" | "expr_2021" => skip::<syn::Expr>,
        "ty" => skip::<syn::Type>,
        "path" => skip::<syn::Path>,
        "pat" => |input| syn::Pat::parse_multi_with_leading_vert(input).map(drop),
        "pat_param" => |input| syn::Pat::parse_single(input).map(drop),
        "block" => skip::<syn::Block>,
        "item" => skip::<syn::Item>,
        "meta" => skip::<syn::Meta>,
        "vis" => skip::<syn::Visibility>,
        "stmt" => skip_statement,
        _ => return None,
    };
    // Parsing a fork keeps a failure inside brackets from failing the whole input.
    let ahead = input.fork();
    parser(&ahead).ok()?;
    let mut tokens = between(input.cursor(), ahead.cursor())?;
    input.advance_to(&ahead);
    detach_last(&mut tokens);
    let is_wrapped =
        matches!(&tokens[..], [TokenTree::Group(g)] if g.delimiter() == Delimiter::None);
    if is_wrapped
        || !matches!(
            kind,
            "expr" | "expr_2021" | "ty" | "literal" | "pat" | "pat_param"
        )
    {
        if kind == "stmt" && matches!(tokens.first(), Some(TokenTree::Ident(i)) if i == "let") {
            tokens.extend(quote::quote_spanned!(tokens[0].span()=> ;));
        }
        return Some(tokens);
    }
    // An invisible group keeps the fragment's precedence, and hides its tokens from later macros.
    let span = tokens.first()?.span();
    let mut group = Group::new(Delimiter::None, tokens.into_iter().collect());
    group.set_span(span);
    Some(vec![group.into()])
}

/// A statement without its semicolon.
fn skip_statement(input: ParseStream) -> syn::Result<()> {
    if input.parse::<Option<Token![let]>>()?.is_some() {
        syn::Pat::parse_multi_with_leading_vert(input)?;
        if input.parse::<Option<Token![:]>>()?.is_some() {
            skip::<syn::Type>(input)?;
        }
        if input.parse::<Option<Token![=]>>()?.is_some() {
            skip::<syn::Expr>(input)?;
        }
        return match input.parse::<Option<Token![else]>>()? {
            Some(_) => skip::<syn::Block>(input),
            None => Ok(()),
        };
    }
    let is_macro = input.peek(syn::Ident::peek_any) && input.peek2(Token![!]);
    if !is_macro && skip::<syn::Item>(&input.fork()).is_ok() {
        return skip::<syn::Item>(input);
    }
    syn::Expr::parse_with_earlier_boundary_rule(input).map(drop)
}

/// The tokens from `start` to `end`, unless `end` is inside an invisible group.
fn between(mut start: Cursor, end: Cursor) -> Option<Vec<TokenTree>> {
    let mut tokens = Vec::new();
    while start < end {
        let (token, next) = start.token_tree()?;
        tokens.push(token);
        start = next;
    }
    (start == end).then_some(tokens)
}
