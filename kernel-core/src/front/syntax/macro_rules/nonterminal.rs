//! Decides whether a fragment can start at a token, and where it ends.
//!
//! This mirrors `rustc_parse::parser::nonterminal`. `syn` does the parsing, and the special cases
//! here cover the places where it stops at a different token than rustc does.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::Token;
use syn::parse::{Parse, ParseStream, Parser};

use super::rule::token_length;
use crate::front::syntax::fragment::Fragment;
use crate::front::syntax::fragment::FragmentKind::{self, *};
use crate::front::syntax::hygiene::name_of;
use crate::front::syntax::prepare::with_placeholders;
use crate::front::syntax::tokens::{
    EditionOf, as_group, as_name, detach_last, is_punct, is_reserved_ident,
};

/// The keywords and punctuation that may start an expression, a type or a pattern, separated by
/// spaces.
const EXPRESSION_STARTS: &str = "Self async box break continue crate do false for gen if loop match move \
    return self static super true try unsafe while yield ( [ { ! - * | || & && .. ... ..= < << :: ' #";
const TYPE_STARTS: &str =
    "_ Self crate dyn extern fn for impl self super typeof unsafe ( [ ! * & && ? < << :: '";
const PATTERN_STARTS: &str = "( [ & && - .. ... :: < <<";

/// A number of tokens that exceeds the lookahead of `syn`.
const LOOKAHEAD: usize = 4;

/// Whether a fragment of this kind may start with `token`. If so, rustc commits to it: a syntax
/// error further on fails the whole call, and no other rule is tried.
pub fn may_begin(kind: FragmentKind, token: &[TokenTree], edition: EditionOf) -> bool {
    if matches!(kind, Item | Stmt | Tt) {
        return true;
    }
    if let Some(given) = Fragment::kind_of(&token[0]) {
        return match kind {
            Expr | Expr2021 => matches!(given, Block | Expr | Literal | Path),
            Literal => is_literal(&token[..1]),
            Meta => matches!(given, Meta | Path | Ty),
            Pat | PatParam => matches!(given, Expr | Literal | Pat | Path),
            Path | Ty => matches!(given, Path | Ty),
            Vis => true,
            _ => given == kind,
        };
    }
    let text = match &token[0] {
        TokenTree::Ident(word) if !is_reserved_ident(word, edition) => {
            return !matches!(kind, Block | Lifetime | Literal);
        }
        TokenTree::Literal(_) => return matches!(kind, Expr | Expr2021 | Literal | Pat | PatParam),
        TokenTree::Ident(word) => name_of(word).to_string(),
        TokenTree::Group(group) => match group.delimiter() {
            Delimiter::Parenthesis => "(".to_owned(),
            Delimiter::Bracket => "[".to_owned(),
            _ => "{".to_owned(),
        },
        TokenTree::Punct(quote) if quote.as_char() == '\'' => "'".to_owned(),
        TokenTree::Punct(_) => token.iter().map(TokenTree::to_string).collect(),
    };
    let is_in = |list: &str| list.split(' ').any(|start| start == text);
    let is_keyword = matches!(token[0], TokenTree::Ident(_));
    match kind {
        Block => text == "{",
        Expr => is_in(EXPRESSION_STARTS) || is_in("_ const"),
        Expr2021 => is_in(EXPRESSION_STARTS),
        Ident => is_keyword && text != "_",
        Lifetime => text == "'",
        Literal => is_in("- false true"),
        Meta | Path => is_keyword || text == "::",
        Pat | PatParam => is_keyword || is_in(PATTERN_STARTS) || kind == Pat && text == "|",
        Ty => is_in(TYPE_STARTS),
        Vis => is_keyword || text == "," || is_in(TYPE_STARTS),
        Item | Stmt | Tt => true,
    }
}

/// Whether `tokens` are one literal, perhaps negated or inside fragments.
fn is_literal(tokens: &[TokenTree]) -> bool {
    match tokens {
        [minus, rest @ ..] if is_punct(Some(minus), '-') => rest.len() == 1 && is_literal(rest),
        [TokenTree::Literal(_)] => true,
        [TokenTree::Ident(word)] => word == "true" || word == "false",
        [only] => Fragment::read(only)
            .is_some_and(|inner| matches!(inner.kind, Expr | Literal) && is_literal(&inner.tokens)),
        _ => false,
    }
}

/// Takes a fragment from the start of `rest`, and returns the tokens that its metavariable stands
/// for.
pub fn take(
    kind: FragmentKind,
    rest: &mut &[TokenTree],
    edition: EditionOf,
) -> syn::Result<Vec<TokenTree>> {
    let mut is_block_like = false;
    let length = match kind {
        Ident | Lifetime | Tt => token_length(rest),
        Expr | Expr2021 => {
            let (expr, length) = expression(rest, edition)?;
            is_block_like = ends_statement(&expr);
            length
        }
        _ => length(kind, rest, edition)?,
    };
    let mut tokens = rest[..length].to_vec();
    *rest = &rest[length..];
    detach_last(&mut tokens);
    if is_block_like && Fragment::kind_of(&tokens[0]) != Some(Expr) {
        tokens = vec![Fragment::token(Block, tokens)];
    }
    Ok(match kind {
        Ident | Lifetime | Tt => tokens,
        Expr2021 => vec![Fragment::token(Expr, tokens)],
        PatParam => vec![Fragment::token(Pat, tokens)],
        kind => vec![Fragment::token(kind, tokens)],
    })
}

/// Parses the expression at the start of `tokens`, and returns it with its number of tokens.
fn expression(tokens: &[TokenTree], edition: EditionOf) -> syn::Result<(syn::Expr, usize)> {
    let parse = |tokens| parse_start(tokens, syn::Expr::parse, edition);
    let whole = parse(tokens)?;
    // A `path` fragment cannot start a struct expression, so the expression ends before the braces
    // if it can.
    let is_before_braces = |&at: &usize| {
        Fragment::kind_of(&tokens[at - 1]) == Some(Path)
            && as_group(tokens.get(at), Delimiter::Brace).is_some()
    };
    let mut ends = (1..whole.1).filter(is_before_braces);
    Ok(ends
        .find_map(|at| parse(&tokens[..at]).ok())
        .unwrap_or(whole))
}

fn ends_statement(expr: &syn::Expr) -> bool {
    use syn::Expr as E;
    matches!(
        expr,
        E::Block(_)
            | E::Const(_)
            | E::ForLoop(_)
            | E::If(_)
            | E::Loop(_)
            | E::Match(_)
            | E::Unsafe(_)
            | E::While(_)
    )
}

fn skip<T: Parse>(input: ParseStream) -> syn::Result<()> {
    input.parse::<T>().map(drop)
}

/// The number of tokens in the fragment at the start of `tokens`. It is not for expressions or
/// single tokens.
fn length(kind: FragmentKind, tokens: &[TokenTree], edition: EditionOf) -> syn::Result<usize> {
    let parser: fn(ParseStream) -> syn::Result<()> =
        match (kind, tokens.first().and_then(Fragment::kind_of)) {
            (Block, _)
            | (Item | Stmt, Some(Item))
            | (Stmt, Some(Stmt))
            | (Meta, Some(Meta))
            | (Path, Some(Path | Ty))
            | (Ty, Some(Ty))
            | (Vis, Some(Vis)) => return Ok(1),
            (Literal, _) => {
                let is_negated = is_punct(tokens.first(), '-');
                return Ok(tokens.len().min(1 + usize::from(is_negated)));
            }
            (Vis, _) => return Ok(visibility_length(tokens)),
            (Item, _) => skip::<syn::Item>,
            (Meta, _) => skip::<syn::Meta>,
            (Pat, _) => |input| syn::Pat::parse_multi_with_leading_vert(input).map(drop),
            (PatParam, _) => |input| syn::Pat::parse_single(input).map(drop),
            (Path, _) => skip::<syn::Path>,
            (Stmt, _) => skip_statement,
            _ => skip::<syn::Type>,
        };
    let ((), mut end) = parse_start(tokens, parser, edition)?;
    // rustc lets any path in a type have parenthesised arguments, as `Fn(A) -> B` has, and `syn`
    // does not.
    if matches!(kind, Path | Ty)
        && as_name(tokens[..end].last()).is_some_and(|name| name != "_")
        && as_group(tokens.get(end), Delimiter::Parenthesis).is_some()
    {
        end += 1;
        if starts_with(&tokens[end..], "->") {
            end += 2 + length(Ty, &tokens[end + 2..], edition)?;
        } else if starts_with(&tokens[end..], "::") {
            end += length(kind, &tokens[end..], edition)?;
        }
    }
    Ok(end)
}

fn starts_with(tokens: &[TokenTree], operator: &str) -> bool {
    token_length(tokens) == operator.len()
        && (operator.chars().zip(tokens)).all(|(c, token)| is_punct(Some(token), c))
}

fn visibility_length(tokens: &[TokenTree]) -> usize {
    if !matches!(tokens.first(), Some(TokenTree::Ident(word)) if word == "pub") {
        return 0;
    }
    let scope = as_group(tokens.get(1), Delimiter::Parenthesis);
    let scope = Vec::from_iter(scope.into_iter().flat_map(|group| group.stream()));
    let is_scope = match as_name(scope.first()).map(|name| name.as_str()) {
        Some("crate" | "self" | "super") => scope.len() == 1,
        first => first == Some("in"),
    };
    1 + usize::from(is_scope)
}

/// Skips a statement. Its semicolon is left, unless the statement is an item or is empty.
fn skip_statement(input: ParseStream) -> syn::Result<()> {
    syn::Attribute::parse_outer(input)?;
    if input.parse::<Option<Token![;]>>()?.is_some() {
        return Ok(());
    }
    if input.parse::<Option<Token![let]>>()?.is_some() {
        syn::Pat::parse_single(input)?;
        if input.parse::<Option<Token![:]>>()?.is_some() {
            skip::<syn::Type>(input)?;
        }
        if input.peek(Token![=]) && !input.peek(Token![=>]) {
            skip::<Token![=]>(input).and_then(|()| skip::<syn::Expr>(input))?;
        }
        return match input.parse::<Option<Token![else]>>()? {
            Some(_) => skip::<syn::Block>(input),
            None => Ok(()),
        };
    }
    let ahead = input.fork();
    match ahead.parse() {
        Ok(syn::Item::Macro(call))
            if call.ident.is_none()
                && (call.semi_token.is_some()
                    || ahead.peek(Token![.])
                    || ahead.peek(Token![?])) => {}
        Ok(_) => return skip::<syn::Item>(input),
        Err(_) => {}
    }
    syn::Expr::parse_with_earlier_boundary_rule(input).map(drop)
}

/// Runs `parser` on the start of `tokens`, and returns its result with the number of tokens that it
/// took. The parser is given a growing prefix until it stops well short of the end, so that a long
/// list of fragments takes linear time.
fn parse_start<T>(
    tokens: &[TokenTree],
    parser: fn(ParseStream) -> syn::Result<T>,
    edition: EditionOf,
) -> syn::Result<(T, usize)> {
    let parse = |shown: usize| {
        let counting = |input: ParseStream| {
            let (parsed, left) = (parser(input)?, input.parse::<TokenStream>()?);
            Ok((parsed, shown.saturating_sub(left.into_iter().count())))
        };
        counting.parse2(with_placeholders(&tokens[..shown], edition))
    };
    let mut shown = 2 * LOOKAHEAD;
    while shown < tokens.len() {
        match parse(shown) {
            Ok(parsed) if parsed.1 + LOOKAHEAD <= shown => return Ok(parsed),
            _ => shown *= 4,
        }
    }
    // rustc stops before `->`, `::*` and `::{`, where `syn` reads on and fails.
    let is_stop = |&at: &usize| {
        let next = tokens.get(at + 2);
        starts_with(&tokens[at..], "->")
            || starts_with(&tokens[at..], "::")
                && (is_punct(next, '*') || as_group(next, Delimiter::Brace).is_some())
    };
    parse(tokens.len()).or_else(|error| {
        let mut stops = (0..tokens.len()).filter(is_stop);
        stops.find_map(|at| parse(at).ok()).ok_or(error)
    })
}
