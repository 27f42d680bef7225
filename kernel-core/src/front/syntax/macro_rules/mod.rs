//! `macro_rules!`.

mod grammar;
mod matcher;
mod pattern;
mod transcribe;

use std::cell::{Cell, OnceCell};

use proc_macro2::{Span, TokenStream, TokenTree};

use self::matcher::Matcher;
use self::pattern::{Piece, Side};
pub use self::transcribe::spend;
use super::files::Files;
use super::hygiene::{DefinitionSite, Marker, Marks};
use super::tokens::{LazyTokens, MacroInputs, measure};
use crate::Edition;
use crate::front::intern::{DeferredError, Name};

/// A macro's definition.
pub struct MacroRules {
    name: Name,
    /// The index of its crate, for `$crate`.
    krate: u32,
    site: DefinitionSite,
    /// The edition of its `macro_rules` token, which another macro may have written.
    pub edition: Edition,
    pub tokens: LazyTokens,
    rules: OnceCell<Vec<(Matcher, Vec<Piece>)>>,
}

impl MacroRules {
    pub fn new(
        name: Name,
        krate: u32,
        site: DefinitionSite,
        edition: Edition,
        tokens: LazyTokens,
    ) -> MacroRules {
        MacroRules {
            name,
            krate,
            site,
            edition,
            tokens,
            rules: OnceCell::new(),
        }
    }

    fn rules(&self, files: &Files) -> &[(Matcher, Vec<Piece>)] {
        self.rules.get_or_init(|| {
            let groups = self
                .tokens
                .get()
                .into_iter()
                .filter_map(|token| match token {
                    TokenTree::Group(group) => Some(group.stream()),
                    _ => None,
                });
            let groups: Vec<_> = groups.collect();
            let rule = |[matcher, template]: &[TokenStream; 2]| {
                (
                    Matcher::new(&pattern::parse(matcher, Side::Matcher, self.krate, files)),
                    pattern::parse(template, Side::Template, self.krate, files),
                )
            };
            groups.as_chunks().0.iter().map(rule).collect()
        })
    }

    /// Expands one invocation. The macro's own tokens take the span `call`, which has the call's
    /// position and the macro's edition. `budget` is the number of tokens that may still be produced.
    pub fn expand(
        &self,
        input: &TokenStream,
        call: Span,
        files: &Files,
        marks: &Marks,
        budget: &Cell<usize>,
        inputs: MacroInputs,
    ) -> Result<TokenStream, DeferredError> {
        let (input, edition) = (Vec::from_iter(input.clone()), |span| files.edition(span));
        for (matcher, template) in self.rules(files) {
            if let Some(bindings) = matcher.bindings(&input, edition(call), &edition)? {
                let marker = Marker::new(marks, self.site);
                let most = budget.get();
                let output = transcribe::transcribe(template, &bindings, marker, call, most)
                    .inspect_err(|_| budget.set(0))?;
                spend(budget, measure(&output, inputs, most)?)?;
                return Ok(files.prepare(output));
            }
        }
        let message = format!("no rule of `{}!` matches this call", self.name);
        Err(DeferredError::invalid(message))
    }
}
