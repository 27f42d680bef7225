//! Declarative macros. This mirrors `rustc_expand::mbe::macro_rules`.
//!
//! At a macro's first use, `rule` parses both sides of its rules. For each call, `matcher` tries
//! the rules in order, and asks `nonterminal` where each fragment ends. `transcribe` then writes
//! out the first rule that matches. rustc has already checked the definition, so nothing here
//! validates it.

mod matcher;
mod nonterminal;
mod rule;
mod transcribe;

use std::cell::{Cell, OnceCell};

use proc_macro2::{Span, TokenStream, TokenTree};

use self::matcher::Matcher;
use self::rule::{RuleTree, Side};
use super::files::Files;
use super::hygiene::{DefinitionSite, HygieneData, Marker};
use super::token_limits::{MacroInputs, measure, spend};
use super::tokens::LazyTokens;
use crate::Edition;
use crate::front::error::DeferredError;
use crate::front::intern::Name;

/// A `macro_rules!` definition. Its rules are parsed at its first use.
pub struct MacroRules {
    name: Name,
    /// The index of its crate, for `$crate`.
    krate: u32,
    site: DefinitionSite,
    /// The edition of its `macro_rules` token, which another macro may have written.
    pub edition: Edition,
    pub tokens: LazyTokens,
    rules: OnceCell<Vec<(Matcher, Vec<RuleTree>)>>,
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

    fn rules(&self, files: &Files) -> &[(Matcher, Vec<RuleTree>)] {
        self.rules.get_or_init(|| {
            let inside = |token| match token {
                TokenTree::Group(group) => Some(group.stream()),
                _ => None,
            };
            let groups = Vec::from_iter(self.tokens.get().into_iter().filter_map(inside));
            let rule = |[matcher, rhs]: &[TokenStream; 2]| {
                (
                    Matcher::new(&rule::parse(matcher, Side::Matcher, self.krate, files)),
                    rule::parse(rhs, Side::Transcriber, self.krate, files),
                )
            };
            groups.as_chunks().0.iter().map(rule).collect()
        })
    }

    /// Expands one invocation. The tokens that the macro writes get the span `call`, which has the
    /// call's position and the macro's edition. `budget` is the number of tokens that may still be
    /// produced.
    pub fn expand(
        &self,
        input: &TokenStream,
        call: Span,
        files: &Files,
        hygiene: &HygieneData,
        budget: &Cell<usize>,
        inputs: MacroInputs,
    ) -> Result<TokenStream, DeferredError> {
        let (input, edition) = (Vec::from_iter(input.clone()), |span| files.edition(span));
        for (matcher, rhs) in self.rules(files) {
            if let Some(matches) = matcher.matches(&input, edition(call), &edition)? {
                let marker = Marker::new(hygiene, self.site);
                let limit = budget.get();
                let output = transcribe::transcribe(rhs, &matches, marker, call, limit)
                    .inspect_err(|_| budget.set(0))?;
                spend(budget, measure(&output, inputs, limit)?)?;
                return Ok(files.prepare(output));
            }
        }
        let message = format!("no rule of `{}!` matches this call", self.name);
        Err(DeferredError::invalid(message))
    }
}
