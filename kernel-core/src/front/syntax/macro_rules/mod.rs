//! `macro_rules!`.

mod matcher;
mod pattern;
mod transcribe;

use std::cell::{Cell, OnceCell};

use proc_macro2::{Span, TokenStream, TokenTree};

use self::pattern::{Piece, Side};
use super::hygiene::{DefinitionSite, Marker, Marks};
use super::tokens::{LazyTokens, check_nesting};
use crate::front::intern::{Fault, Name};

/// A macro's definition.
pub struct MacroRules {
    name: Name,
    /// The index of its crate, for `$crate`.
    krate: u32,
    site: DefinitionSite,
    pub tokens: LazyTokens,
    rules: OnceCell<Vec<(Vec<Piece>, Vec<Piece>)>>,
}

impl MacroRules {
    pub fn new(name: Name, krate: u32, site: DefinitionSite, tokens: LazyTokens) -> MacroRules {
        MacroRules {
            name,
            krate,
            site,
            tokens,
            rules: OnceCell::new(),
        }
    }

    fn rules(&self) -> &[(Vec<Piece>, Vec<Piece>)] {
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
                    pattern::parse(matcher, Side::Matcher),
                    pattern::parse(template, Side::Template),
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
        marks: &Marks,
        budget: &Cell<usize>,
    ) -> Result<TokenStream, Fault> {
        let matched = self.rules().iter().find_map(|(matcher, template)| {
            Some((matcher::match_all(matcher, input.clone())?, template))
        });
        let (bindings, template) = matched.ok_or_else(|| {
            Fault::invalid(format!("no rule of `{}!` matches this call", self.name))
        })?;
        let marker = Marker::new(marks, self.site);
        let output = transcribe::transcribe(template, &bindings, marker, self.krate, call, budget)?;
        check_nesting(&output)?;
        Ok(output)
    }
}
