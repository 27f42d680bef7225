//! Turns our tokens into a procedural macro's input, and its output back into ours.
//!
//! Here a token's hygiene is a mark in its text, and its position and edition are in its span. A
//! macro must see neither, so each token of the input gets a number as its span. A token of the
//! output has the number of a token of the input, or of the call site, and takes that one's mark and span.

use std::cell::Cell;

use proc_macro2::{Delimiter, Ident, Literal, Punct, Spacing, Span, TokenStream, TokenTree};
use rustc_hash::FxHashMap;

use super::files::Files;
use super::fragment::{Fragment, FragmentKind};
use super::hygiene::{self, DefinitionSite, Mark, Marker, Marks};
use super::tokens::{check_nesting, regroup, ungrouped};
use crate::front::intern::DeferredError;
use crate::{Brackets, Edition, Token, TokenKind, TokenSpan};

const BRACKETS: [(Delimiter, Brackets); 4] = [
    (Delimiter::None, Brackets::Invisible),
    (Delimiter::Parenthesis, Brackets::Round),
    (Delimiter::Brace, Brackets::Curly),
    (Delimiter::Bracket, Brackets::Square),
];

/// What a span's number stands for.
#[derive(Clone, Copy)]
struct Source {
    span: Span,
    hidden: Hidden,
}

/// What is taken out of a token before a macro sees it.
#[derive(Clone, Copy)]
enum Hidden {
    Mark(Mark),
    /// The crate that `$crate` stands for.
    Crate(u32),
    Fragment(FragmentKind),
    Nothing,
}

/// The spans of one invocation.
pub struct SpanTable<'a> {
    files: &'a Files,
    sources: Vec<Source>,
    /// The span that gives the call its position.
    call: Span,
    resolved: FxHashMap<TokenSpan, (Span, Mark)>,
}

impl<'a> SpanTable<'a> {
    /// The table for a macro of this edition, which `path` names in a call at `call`.
    pub fn new(
        files: &'a Files,
        marks: &Marks,
        path: TokenStream,
        call: Span,
        edition: Edition,
    ) -> SpanTable<'a> {
        let span = files.expansion_span(call, edition);
        let mixed = Marker::new(marks, DefinitionSite::default()).after(Mark::default());
        let sources = [Hidden::Nothing, Hidden::Mark(mixed)].map(|hidden| Source { span, hidden });
        let mut table = SpanTable {
            files,
            sources: sources.into(),
            call,
            resolved: FxHashMap::default(),
        };
        // Its marks tell the hygiene of the call site.
        table.export(path);
        table
    }

    /// `tokens` as a macro sees them.
    pub fn export(&mut self, tokens: TokenStream) -> Vec<Token> {
        let export = |token: TokenTree| {
            let (span, number) = (token.span(), self.sources.len());
            let hidden = Hidden::Nothing;
            self.sources.push(Source { span, hidden });
            let (kind, hidden) = self.export_token(token);
            self.sources[number].hidden = hidden;
            let span = TokenSpan::of(number as u32);
            Token { kind, span }
        };
        tokens.into_iter().map(export).collect()
    }

    fn export_token(&mut self, token: TokenTree) -> (TokenKind, Hidden) {
        if let Some(Fragment { kind, tokens }) = Fragment::read(&token) {
            let inside = self.export(tokens.into_iter().collect());
            let group = TokenKind::Group(Brackets::Invisible, inside);
            return (group, Hidden::Fragment(kind));
        }
        let marked = |text: String, kind: fn(String) -> TokenKind| match hygiene::split_text(&text)
        {
            (bare, Mark(0)) => (kind(bare.to_owned()), Hidden::Nothing),
            (bare, mark) => (kind(bare.to_owned()), Hidden::Mark(mark)),
        };
        match token {
            TokenTree::Group(group) => {
                let brackets = BRACKETS.iter().find(|pair| pair.0 == group.delimiter());
                let brackets = brackets.expect("each delimiter is listed").1;
                let group = TokenKind::Group(brackets, self.export(group.stream()));
                (group, Hidden::Nothing)
            }
            TokenTree::Ident(ident) => match hygiene::as_crate_root(&ident) {
                Some(krate) => (TokenKind::Ident("$crate".into()), Hidden::Crate(krate)),
                None => marked(ident.to_string(), TokenKind::Ident),
            },
            TokenTree::Literal(literal) => marked(literal.to_string(), TokenKind::Literal),
            TokenTree::Punct(punct) => {
                let is_joint = punct.spacing() == Spacing::Joint;
                let punct = TokenKind::Punct(punct.as_char() as u8, is_joint);
                (punct, Hidden::Nothing)
            }
        }
    }

    /// A macro's output, ready for the parser. `budget` is the number of tokens that it may have.
    pub fn import(
        &mut self,
        tokens: &[Token],
        budget: &Cell<usize>,
    ) -> Result<TokenStream, DeferredError> {
        let output = self.import_all(tokens, budget)?.into_iter().collect();
        check_nesting(&output)?;
        Ok(self.files.prepare(output))
    }

    fn import_all(
        &mut self,
        tokens: &[Token],
        budget: &Cell<usize>,
    ) -> Result<Vec<TokenTree>, DeferredError> {
        super::macro_rules::spend(budget, tokens.len())?;
        let malformed = || DeferredError::invalid("its output has a malformed token");
        let mut output = Vec::with_capacity(tokens.len());
        for (at, token) in tokens.iter().enumerate() {
            let (span, mark) = self.resolve(token.span).ok_or_else(malformed)?;
            let hidden = self.sources[token.span.position as usize].hidden;
            let mut imported: TokenTree = match (&token.kind, hidden) {
                (TokenKind::Ident(text), Hidden::Crate(krate)) if text == "$crate" => {
                    hygiene::crate_root(krate, span).into()
                }
                (TokenKind::Ident(text), _) if text == "$crate" => return Err(malformed()),
                (TokenKind::Ident(text), _) => ident(text, mark, span).into(),
                (TokenKind::Literal(text), _) => {
                    if text.starts_with('-') {
                        output.extend(quote::quote_spanned!(span=> -));
                    }
                    let literal = text.trim_start_matches('-').parse::<Literal>();
                    hygiene::marked_literal(&literal.map_err(|_| malformed())?, |_| mark).into()
                }
                (&TokenKind::Punct(c, is_joint), _) => punct(c, is_joint),
                (TokenKind::Group(brackets, inside), hidden) => {
                    let inside = self.import_all(inside, budget)?;
                    if *brackets == Brackets::Invisible
                        && grouping_matters(&tokens[..at], &inside, &tokens[at + 1..])
                    {
                        return Err(ambiguous_grouping());
                    }
                    let delimiter = BRACKETS.iter().find(|pair| pair.1 == *brackets);
                    match (delimiter.expect("each kind is listed").0, hidden) {
                        (Delimiter::None, Hidden::Fragment(kind)) => Fragment::token(kind, inside),
                        (delimiter, _) => regroup(delimiter, inside.into_iter().collect(), span),
                    }
                }
            };
            imported.set_span(span);
            output.push(imported);
        }
        Ok(output)
    }

    fn resolve(&mut self, span: TokenSpan) -> Option<(Span, Mark)> {
        if let Some(&known) = self.resolved.get(&span) {
            return Some(known);
        }
        let position = self.sources.get(span.position as usize)?.span;
        let context = self.sources.get(span.context as usize)?.span;
        // A token from an expansion is reported at the call, wherever it is located.
        let is_expanded = |span| self.files.is_from_expansion(span);
        let own = match is_expanded(context) || is_expanded(position) {
            true => context,
            false => position,
        };
        let resolved = (own, self.mark_of(span.context as usize));
        self.resolved.insert(span, resolved);
        Some(resolved)
    }

    /// Keywords, punctuation and brackets carry no mark. That of a `macro_rules!` which wrote one is on
    /// the nearest identifier that it also wrote, and which therefore has the same span.
    fn mark_of(&self, number: usize) -> Mark {
        let span = match self.sources[number] {
            Source {
                hidden: Hidden::Mark(mark),
                ..
            } => return mark,
            _ if number == TokenSpan::CALL_SITE.context as usize => self.call,
            source => source.span,
        };
        if !self.files.is_from_expansion(span) {
            return Mark::default();
        }
        let (text, tokens) = (span.file(), TokenSpan::MIXED_SITE.context as usize + 1..);
        let mut nearest = Vec::from_iter(tokens.take_while(|&at| at < self.sources.len()));
        nearest.sort_by_key(|at| at.abs_diff(number));
        let mark = |at: usize| match self.sources[at].hidden {
            Hidden::Mark(mark) if self.sources[at].span.file() == text => Some(mark),
            _ => None,
        };
        nearest.into_iter().find_map(mark).unwrap_or_default()
    }
}

fn ident(text: &str, mark: Mark, span: Span) -> Ident {
    let bare = match text.strip_prefix("r#") {
        Some(name) => Ident::new_raw(name, span),
        None => Ident::new(text, span),
    };
    match mark == Mark::default() {
        true => bare,
        false => hygiene::marked_ident(&bare, span, |_| mark),
    }
}

fn punct(c: u8, is_joint: bool) -> TokenTree {
    let spacing = match is_joint {
        true => Spacing::Joint,
        false => Spacing::Alone,
    };
    Punct::new(c.into(), spacing).into()
}

fn ambiguous_grouping() -> DeferredError {
    DeferredError::device(
        "it passes on an `expr` fragment beside an operator, which rustc may or may not keep together",
        "put the fragment in parentheses, as in `($value) * 2`",
    )
}

/// Whether the expression `inside` could parse otherwise without invisible brackets around it.
///
/// rustc keeps those brackets only if the macro never iterates over the stream that holds them, which
/// its output does not show. So with `$e` as `1 + 2`, the output `$e * 2` may be 6 or 5.
fn grouping_matters(before: &[Token], inside: &[TokenTree], after: &[Token]) -> bool {
    let as_punct = |token: &Token| match token.kind {
        TokenKind::Punct(c, _) => Some(c as char),
        _ => None,
    };
    let reversed: String = before.iter().rev().map_while(as_punct).collect();
    let is_assignment = (reversed.strip_prefix('='))
        .is_some_and(|rest| !rest.starts_with(['=', '!', '<', '>', '.']));
    let follows_operator = !(reversed.is_empty()
        || reversed.starts_with([',', ';', ':'])
        || reversed.starts_with(">=")
        || is_assignment);
    let next: String = after.iter().map_while(as_punct).collect();
    let (has_postfix, has_infix) = match after.first().map(|token| &token.kind) {
        Some(TokenKind::Group(Brackets::Round | Brackets::Square, _)) => (true, false),
        Some(TokenKind::Ident(word)) => (false, word == "as"),
        Some(TokenKind::Punct(b',' | b';', _)) => (false, false),
        Some(TokenKind::Punct(..)) => (
            next.starts_with(['.', '?']) && !next.starts_with(".."),
            !next.starts_with("=>"),
        ),
        _ => (false, false),
    };
    if inside.len() < 2 || !(follows_operator || has_postfix || has_infix) {
        return false;
    }
    use syn::Expr::*;
    let tokens = ungrouped(inside.iter().cloned().collect()).into_iter();
    let untagged =
        tokens.filter(|t| !matches!(t, TokenTree::Ident(i) if hygiene::name_of(i) == ""));
    match syn::parse2(untagged.collect()) {
        Ok(Unary(_) | Reference(_) | RawAddr(_)) => has_postfix,
        Ok(Assign(_) | Binary(_) | Break(_) | Cast(_) | Closure(_) | Range(_) | Return(_)) => true,
        _ => false,
    }
}
