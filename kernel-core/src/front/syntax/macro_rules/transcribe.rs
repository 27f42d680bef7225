//! Writes out the right side of a rule, substituting what the left side matched.
//!
//! This mirrors `rustc_expand::mbe::transcribe`. Each token that the rule itself writes gets the
//! expansion's hygiene mark and the call's span. Substituted tokens keep their own.

use std::cell::Cell;

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};

use super::matcher::{NamedMatch, NamedMatches};
use super::rule::{MetaVar, RuleTree};
use crate::front::error::DeferredError;
use crate::front::syntax::hygiene::Marker;
use crate::front::syntax::token_limits::spend;
use crate::front::syntax::tokens::{as_group, regroup};

/// Writes out `rhs` with `matches` substituted. It fails after `limit` tokens. A substituted group
/// counts as one token, because it is shared and not copied.
pub fn transcribe(
    rhs: &[RuleTree],
    matches: &NamedMatches,
    marker: Marker,
    call: Span,
    limit: usize,
) -> Result<TokenStream, DeferredError> {
    let mut transcriber = Transcriber {
        matches,
        marker,
        call,
        budget: &Cell::new(limit),
        iterations: Vec::new(),
    };
    let mut output = Vec::new();
    transcriber.write(rhs, &mut output)?;
    Ok(output.into_iter().collect())
}

struct Transcriber<'a> {
    matches: &'a NamedMatches,
    marker: Marker<'a>,
    call: Span,
    budget: &'a Cell<usize>,
    /// The current iteration of each enclosing repetition.
    iterations: Vec<usize>,
}

impl<'a> Transcriber<'a> {
    fn named_match(&self, variable: MetaVar) -> Option<&'a NamedMatch> {
        let mut iterations = self.iterations.iter();
        iterations.try_fold(self.matches.get(&variable)?, |outer, &at| match outer {
            NamedMatch::Sequence(each) => each.get(at),
            NamedMatch::Single(_) => Some(outer),
        })
    }

    fn copy(&mut self, tokens: &[TokenTree], output: &mut Vec<TokenTree>) {
        for token in tokens {
            let mut token = match token {
                TokenTree::Ident(ident) => self.marker.mark_ident(ident, self.call).into(),
                TokenTree::Literal(literal) => self.marker.mark_literal(literal).into(),
                token => token.clone(),
            };
            token.set_span(self.call);
            output.push(token);
        }
    }

    fn write(
        &mut self,
        trees: &[RuleTree],
        output: &mut Vec<TokenTree>,
    ) -> Result<(), DeferredError> {
        spend(self.budget, trees.len() + 1)?;
        for tree in trees {
            match tree {
                RuleTree::Token(token) => self.copy(token, output),
                RuleTree::Group(delimiter, body) => {
                    let mut inner = Vec::new();
                    self.write(body, &mut inner)?;
                    output.push(regroup(*delimiter, inner.into_iter().collect(), self.call));
                }
                RuleTree::MetaVar(variable, written) => match self.named_match(*variable) {
                    Some(NamedMatch::Single(tokens)) => {
                        spend(self.budget, tokens.len())?;
                        match as_group(tokens.first(), Delimiter::None) {
                            // The invisible brackets around a fragment count as written by this
                            // macro.
                            Some(fragment) => {
                                output.push(regroup(Delimiter::None, fragment.stream(), self.call))
                            }
                            None => output.extend_from_slice(tokens),
                        }
                    }
                    // An unbound metavariable belongs to a macro that this one defines.
                    _ => self.copy(written, output),
                },
                RuleTree::MetaVarDecl(..) => {}
                RuleTree::Sequence {
                    body, separator, ..
                } => {
                    let mut iterations = 0;
                    RuleTree::variables(body, &mut |variable| {
                        if let Some(NamedMatch::Sequence(each)) = self.named_match(variable) {
                            iterations = each.len();
                        }
                    });
                    for iteration in 0..iterations {
                        if iteration > 0 {
                            self.copy(separator, output);
                        }
                        self.iterations.push(iteration);
                        self.write(body, output)?;
                        self.iterations.pop();
                    }
                }
            }
        }
        Ok(())
    }
}
