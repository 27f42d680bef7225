//! Fills in a macro rule's template.

use std::cell::Cell;

use proc_macro2::{Group, Span, TokenStream, TokenTree};

use super::matcher::{Binding, Bindings};
use super::pattern::{Piece, Variable};
use crate::front::intern::Fault;
use crate::front::limits::EXPANSION_TOKENS;
use crate::front::syntax::hygiene::{Marker, crate_root, name_of};

pub fn transcribe(
    template: &[Piece],
    bindings: &Bindings,
    marker: Marker,
    krate: u32,
    call: Span,
    budget: &Cell<usize>,
) -> Result<TokenStream, Fault> {
    let mut writer = Writer {
        bindings,
        marker,
        krate,
        call,
        budget,
        rounds: Vec::new(),
    };
    let mut output = Vec::new();
    writer.write(template, &mut output)?;
    Ok(output.into_iter().collect())
}

struct Writer<'a> {
    bindings: &'a Bindings,
    marker: Marker<'a>,
    krate: u32,
    call: Span,
    budget: &'a Cell<usize>,
    /// The round that each enclosing repetition is in.
    rounds: Vec<usize>,
}

fn count(tokens: impl IntoIterator<Item = TokenTree>) -> usize {
    let size = |token| match token {
        TokenTree::Group(group) => 1 + count(group.stream()),
        _ => 1,
    };
    tokens.into_iter().map(size).sum()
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

    fn spend(&self, tokens: usize) -> Result<(), Fault> {
        let left = self.budget.get().checked_sub(tokens);
        self.budget.set(left.unwrap_or(0));
        let message = || format!("a macro expands to more than {EXPANSION_TOKENS} tokens");
        left.map(drop).ok_or_else(|| Fault::limit(message()))
    }

    fn copy(&mut self, tokens: &[TokenTree], next: Option<&Piece>, output: &mut Vec<TokenTree>) {
        for token in tokens {
            let mut token = match token {
                TokenTree::Ident(ident) if !is_contextual_keyword(ident, next) => {
                    self.marker.mark(ident, self.call).into()
                }
                TokenTree::Literal(literal) => self.marker.mark_literal(literal).into(),
                token => token.clone(),
            };
            token.set_span(self.call);
            output.push(token);
        }
    }

    fn write(&mut self, pieces: &[Piece], output: &mut Vec<TokenTree>) -> Result<(), Fault> {
        self.spend(pieces.len() + 1)?;
        for (at, piece) in pieces.iter().enumerate() {
            match piece {
                Piece::Token(token) => self.copy(token, pieces.get(at + 1), output),
                Piece::Group(delimiter, body) => {
                    let mut inner = Vec::new();
                    self.write(body, &mut inner)?;
                    let mut group = Group::new(*delimiter, inner.into_iter().collect());
                    group.set_span(self.call);
                    output.push(group.into());
                }
                Piece::Substitute((name, _), _) if *name == "crate" => {
                    output.push(crate_root(self.krate, self.call).into());
                }
                Piece::Substitute(variable, written) => match self.binding(*variable) {
                    Some(Binding::Tokens(tokens)) => {
                        self.spend(count(tokens.iter().cloned()))?;
                        output.extend_from_slice(tokens);
                    }
                    // It belongs to a macro that this one defines.
                    _ => self.copy(written, None, output),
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
                            self.copy(separator, None, output);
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

/// Whether `ident` is the keyword in `union Name` or `&raw const`, which the parser must see bare.
fn is_contextual_keyword(ident: &proc_macro2::Ident, next: Option<&Piece>) -> bool {
    match next {
        Some(Piece::Substitute(..)) => ident == "union",
        Some(Piece::Token(next)) => match &next[..] {
            [TokenTree::Ident(next)] => {
                let next = name_of(next).as_str();
                ident == "raw" && matches!(next, "const" | "mut")
                    || ident == "union" && !matches!(next, "as" | "in" | "if" | "else")
            }
            _ => false,
        },
        _ => false,
    }
}
