//! Fills in a macro rule's template.

use std::cell::Cell;

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};

use super::matcher::{Binding, Bindings};
use super::pattern::{Piece, Variable};
use crate::front::intern::DeferredError;
use crate::front::limits::EXPANSION_TOKENS;
use crate::front::syntax::hygiene::Marker;
use crate::front::syntax::tokens::{as_group, regroup};

/// It stops after `most` tokens, counting a substituted group as one: that is shared, and not copied.
pub fn transcribe(
    template: &[Piece],
    bindings: &Bindings,
    marker: Marker,
    call: Span,
    most: usize,
) -> Result<TokenStream, DeferredError> {
    let mut writer = Writer {
        bindings,
        marker,
        call,
        budget: &Cell::new(most),
        rounds: Vec::new(),
    };
    let mut output = Vec::new();
    writer.write(template, &mut output)?;
    Ok(output.into_iter().collect())
}

/// Takes `tokens` from the number that macros may still produce.
pub fn spend(budget: &Cell<usize>, tokens: usize) -> Result<(), DeferredError> {
    let left = budget.get().checked_sub(tokens);
    budget.set(left.unwrap_or(0));
    let message = || format!("a macro expands to more than {EXPANSION_TOKENS} tokens");
    left.map(drop)
        .ok_or_else(|| DeferredError::limit(message()))
}

struct Writer<'a> {
    bindings: &'a Bindings,
    marker: Marker<'a>,
    call: Span,
    budget: &'a Cell<usize>,
    /// The round that each enclosing repetition is in.
    rounds: Vec<usize>,
}

impl<'a> Writer<'a> {
    fn binding(&self, variable: Variable) -> Option<&'a Binding> {
        self.rounds.iter().try_fold(
            self.bindings.get(&variable)?,
            |binding, &round| match binding {
                Binding::Repeated(each) => each.get(round),
                Binding::Tokens(_) => Some(binding),
            },
        )
    }

    fn copy(&mut self, tokens: &[TokenTree], output: &mut Vec<TokenTree>) {
        for token in tokens {
            let mut token = match token {
                TokenTree::Ident(ident) => self.marker.mark(ident, self.call).into(),
                TokenTree::Literal(literal) => self.marker.mark_literal(literal).into(),
                token => token.clone(),
            };
            token.set_span(self.call);
            output.push(token);
        }
    }

    fn write(
        &mut self,
        pieces: &[Piece],
        output: &mut Vec<TokenTree>,
    ) -> Result<(), DeferredError> {
        spend(self.budget, pieces.len() + 1)?;
        for piece in pieces {
            match piece {
                Piece::Token(token) => self.copy(token, output),
                Piece::Group(delimiter, body) => {
                    let mut inner = Vec::new();
                    self.write(body, &mut inner)?;
                    output.push(regroup(*delimiter, inner.into_iter().collect(), self.call));
                }
                Piece::Substitute(variable, written) => match self.binding(*variable) {
                    Some(Binding::Tokens(tokens)) => {
                        spend(self.budget, tokens.len())?;
                        match as_group(tokens.first(), Delimiter::None) {
                            // The invisible brackets around a fragment are the macro's own.
                            Some(fragment) => {
                                output.push(regroup(Delimiter::None, fragment.stream(), self.call))
                            }
                            None => output.extend_from_slice(tokens),
                        }
                    }
                    // It belongs to a macro that this one defines.
                    _ => self.copy(written, output),
                },
                Piece::Fragment(..) => {}
                Piece::Repeat {
                    body, separator, ..
                } => {
                    let mut rounds = 0;
                    Piece::variables(body, &mut |variable| {
                        if let Some(Binding::Repeated(each)) = self.binding(variable) {
                            rounds = each.len();
                        }
                    });
                    for round in 0..rounds {
                        if round > 0 {
                            self.copy(separator, output);
                        }
                        self.rounds.push(round);
                        self.write(body, output)?;
                        self.rounds.pop();
                    }
                }
            }
        }
        Ok(())
    }
}
