//! Converts tokens to the input of a procedural macro, and its output back to tokens.
//!
//! This mirrors `rustc_expand::proc_macro_server`. Here a token's syntax context is in its text,
//! and its position and edition are in its span. A macro must see neither, so each input token gets
//! a number as its span. Each output token has the number of an input token or of the call site,
//! and takes its context and span from there.

use std::cell::Cell;

use proc_macro2::{Delimiter, Ident, Literal, Punct, Spacing, Span, TokenStream, TokenTree};
use rustc_hash::FxHashMap;

use super::files::Files;
use super::fragment::{Fragment, FragmentKind};
use super::hygiene::{self, DefinitionSite, HygieneData, Marker, SyntaxContext};
use super::print::{BRACKETS, token_kind};
use super::token_limits::{check_nesting, spend};
use super::tokens::{regroup, ungrouped};
use crate::front::error::DeferredError;
use crate::{Brackets, Edition, Token, TokenKind, TokenSpan};

/// The span and the hidden information that a token's number stands for.
#[derive(Clone, Copy)]
struct Source {
    span: Span,
    hidden: Hidden,
}

/// What is removed from a token before a macro sees it, and restored in the output.
#[derive(Clone, Copy)]
enum Hidden {
    SyntaxContext(SyntaxContext),
    /// The crate that `$crate` stands for.
    Crate(u32),
    Fragment(FragmentKind),
    Nothing,
}

impl Hidden {
    fn of(token: &TokenTree) -> Hidden {
        match token {
            TokenTree::Group(_) => {
                Fragment::kind_of(token).map_or(Hidden::Nothing, Hidden::Fragment)
            }
            TokenTree::Ident(ident) if let Some(krate) = hygiene::as_crate_root(ident) => {
                Hidden::Crate(krate)
            }
            _ => match hygiene::split_text(&token.to_string()).1 {
                SyntaxContext(0) => Hidden::Nothing,
                ctxt => Hidden::SyntaxContext(ctxt),
            },
        }
    }
}

/// The spans of one invocation.
pub struct SpanTable<'a> {
    files: &'a Files,
    sources: Vec<Source>,
    /// The span that gives the call its position.
    call: Span,
    resolved: FxHashMap<TokenSpan, (Span, SyntaxContext)>,
}

impl<'a> SpanTable<'a> {
    /// Makes the table for a macro of this edition, which is invoked by `path` at `call`.
    pub fn new(
        files: &'a Files,
        hygiene: &HygieneData,
        path: TokenStream,
        call: Span,
        edition: Edition,
    ) -> SpanTable<'a> {
        let span = files.expansion_span(call, edition);
        let mixed = Marker::new(hygiene, DefinitionSite::default()).after(SyntaxContext::default());
        let sources =
            [Hidden::Nothing, Hidden::SyntaxContext(mixed)].map(|hidden| Source { span, hidden });
        let mut table = SpanTable {
            files,
            sources: sources.into(),
            call,
            resolved: FxHashMap::default(),
        };
        // The contexts of the path's identifiers show the hygiene of the call site.
        table.export(path);
        table
    }

    /// Converts `tokens` for a macro, and gives each a new number.
    pub fn export(&mut self, tokens: TokenStream) -> Vec<Token> {
        let export = |token: TokenTree| {
            let (span, number) = (token.span(), self.sources.len() as u32);
            let (hidden, fragment) = (Hidden::of(&token), Fragment::read(&token));
            self.sources.push(Source { span, hidden });
            let kind = match (token_kind(&token), token) {
                _ if let Hidden::Crate(_) = hidden => TokenKind::Ident("$crate".into()),
                (TokenKind::Group(brackets, _), TokenTree::Group(group)) => {
                    let inside =
                        fragment.map_or(group.stream(), |it| it.tokens.into_iter().collect());
                    TokenKind::Group(brackets, self.export(inside))
                }
                (kind, _) => kind,
            };
            let span = TokenSpan::of(number);
            Token { kind, span }
        };
        tokens.into_iter().map(export).collect()
    }

    /// Converts a macro's output for the parser. `budget` is the number of tokens that it may have.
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
        spend(budget, tokens.len())?;
        let malformed = || DeferredError::invalid("its output has a malformed token");
        let mut output = Vec::with_capacity(tokens.len());
        for (at, token) in tokens.iter().enumerate() {
            let (span, ctxt) = self.resolve(token.span).ok_or_else(malformed)?;
            let hidden = self.sources[token.span.position as usize].hidden;
            let mut imported: TokenTree = match (&token.kind, hidden) {
                (TokenKind::Ident(text), Hidden::Crate(krate)) if text == "$crate" => {
                    hygiene::crate_root(krate, span).into()
                }
                (TokenKind::Ident(text), _) if text == "$crate" => return Err(malformed()),
                (TokenKind::Ident(text), _) => ident(text, ctxt, span).into(),
                (TokenKind::Literal(text), _) => {
                    if text.starts_with('-') {
                        output.extend(quote::quote_spanned!(span=> -));
                    }
                    let literal = text.trim_start_matches('-').parse::<Literal>();
                    hygiene::marked_literal(&literal.map_err(|_| malformed())?, |_| ctxt).into()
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

    fn resolve(&mut self, span: TokenSpan) -> Option<(Span, SyntaxContext)> {
        if let Some(&known) = self.resolved.get(&span) {
            return Some(known);
        }
        let position = self.sources.get(span.position as usize)?.span;
        let context = self.sources.get(span.context as usize)?.span;
        // A token from an expansion is reported at the call, whichever token it took its position
        // from.
        let is_expanded = |span| self.files.is_from_expansion(span);
        let own = match is_expanded(context) || is_expanded(position) {
            true => context,
            false => position,
        };
        let resolved = (own, self.context_of(span.context as usize));
        self.resolved.insert(span, resolved);
        Some(resolved)
    }

    /// The syntax context of the token with this number. Keywords, punctuation and brackets carry
    /// none. If a `macro_rules!` wrote such a token, it takes the context of the nearest identifier
    /// from the same expansion, which has the same span.
    fn context_of(&self, number: usize) -> SyntaxContext {
        let span = match self.sources[number].hidden {
            Hidden::SyntaxContext(ctxt) => return ctxt,
            _ if number == TokenSpan::CALL_SITE.context as usize => self.call,
            _ => self.sources[number].span,
        };
        if !self.files.is_from_expansion(span) {
            return SyntaxContext::default();
        }
        let (text, tokens) = (span.file(), TokenSpan::MIXED_SITE.context as usize + 1..);
        let mut nearest = Vec::from_iter(tokens.take_while(|&at| at < self.sources.len()));
        nearest.sort_by_key(|at| at.abs_diff(number));
        let ctxt = |at: usize| match self.sources[at].hidden {
            Hidden::SyntaxContext(ctxt) if self.sources[at].span.file() == text => Some(ctxt),
            _ => None,
        };
        nearest.into_iter().find_map(ctxt).unwrap_or_default()
    }
}

fn ident(text: &str, ctxt: SyntaxContext, span: Span) -> Ident {
    let bare = match text.strip_prefix("r#") {
        Some(name) => Ident::new_raw(name, span),
        None => Ident::new(text, span),
    };
    match ctxt == SyntaxContext::default() {
        true => bare,
        false => hygiene::marked_ident(&bare, span, |_| ctxt),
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

/// Whether the expression `inside` could parse differently without the invisible brackets around
/// it.
///
/// rustc keeps those brackets only if the macro never iterates over the stream that holds them,
/// which its output does not show. So with `$e` as `1 + 2`, the output `$e * 2` may be 6 or 5.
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
