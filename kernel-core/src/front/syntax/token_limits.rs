//! Enforces the limits on how deeply tokens nest, and on how many a macro may produce.
//!
//! rustc grows its stack as it needs to, but `syn` recurses on a fixed one. So tokens are measured
//! before they are parsed.

use std::cell::Cell;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::tokens::is_punct;
use crate::front::error::DeferredError;
use crate::front::limits::{BRACKET_DEPTH, EXPANSION_TOKENS, TOKEN_RUN};
use crate::stack;

/// A series of tokens that the parser may nest one inside the other.
#[derive(Clone, Copy, Default)]
struct Run {
    tokens: usize,
    /// How many of them are `<` or `&`, each of which can open a level of a type all by itself.
    type_openers: usize,
}

impl Run {
    fn then(self, other: Run) -> Run {
        Run {
            tokens: self.tokens + other.tokens,
            type_openers: self.type_openers + other.type_openers,
        }
    }

    /// The most stack that `syn` takes for the run, in an unoptimised build. A level of a type takes
    /// up to 33 KiB, or 48 KiB for the two tokens `A<`, and a level of an expression up to 13 KiB.
    fn stack_bytes(self) -> usize {
        (16 * self.tokens + 20 * self.type_openers) << 10
    }
}

/// Whether [`measure`] looks into the input of macro calls.
#[derive(Clone, Copy, PartialEq)]
pub enum MacroInputs {
    Measured,
    /// The inputs are skipped, because rustc has already expanded them. Some macros pass a long
    /// input on through dozens of others.
    Trusted,
}

/// Rejects tokens that would make the recursive parser overflow its stack.
pub fn check_nesting(tokens: &TokenStream) -> Result<(), DeferredError> {
    measure(tokens, MacroInputs::Measured, usize::MAX).map(drop)
}

/// Does what [`check_nesting`] does, and counts the tokens. It stops as soon as there are more than
/// `limit`.
pub fn measure(
    tokens: &TokenStream,
    inputs: MacroInputs,
    limit: usize,
) -> Result<usize, DeferredError> {
    let (mut count, mut stack_bytes, mut follows_bang) = (0, 0, false);
    // Each open group has its remaining tokens, the token runs outside it, and its current run.
    let mut open = vec![(tokens.clone().into_iter(), Run::default(), Run::default())];
    while let Some((tokens, outer, run)) = open.last_mut().filter(|_| count <= limit) {
        let token = tokens.next();
        run.tokens += 1;
        if let Some(TokenTree::Punct(punct)) = &token {
            run.type_openers += usize::from(matches!(punct.as_char(), '<' | '&'));
        }
        let whole = outer.then(*run);
        stack_bytes = whole.stack_bytes().max(stack_bytes);
        count += usize::from(token.is_some());
        let is_input = std::mem::replace(&mut follows_bang, is_punct(token.as_ref(), '!'));
        match token {
            None => drop(open.pop()),
            Some(TokenTree::Group(group)) => {
                if group.delimiter() == Delimiter::Brace {
                    *run = Run::default();
                }
                if !is_input || inputs == MacroInputs::Measured {
                    open.push((group.stream().into_iter(), whole, Run::default()));
                }
            }
            Some(TokenTree::Punct(punct)) if matches!(punct.as_char(), ',' | ';' | '#') => {
                *run = Run::default()
            }
            Some(_) => {}
        }
        if open.len() > BRACKET_DEPTH {
            return Err(DeferredError::limit(format!(
                "brackets nest more than {BRACKET_DEPTH} deep"
            )));
        }
        if whole.tokens > TOKEN_RUN {
            return Err(DeferredError::limit(format!(
                "an expression has more than {TOKEN_RUN} tokens"
            )));
        }
    }
    stack::require(stack_bytes);
    Ok(count)
}

/// Subtracts `tokens` from the number that macros may still produce.
pub fn spend(budget: &Cell<usize>, tokens: usize) -> Result<(), DeferredError> {
    let left = budget.get().checked_sub(tokens);
    budget.set(left.unwrap_or(0));
    let message = || format!("a macro expands to more than {EXPANSION_TOKENS} tokens");
    left.map(drop)
        .ok_or_else(|| DeferredError::limit(message()))
}
