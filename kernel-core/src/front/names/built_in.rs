//! The macros of std that read a crate's environment, files, modules or `cfg`.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::*;
use crate::front::syntax::hygiene::unmarked;
use crate::front::syntax::items::split_items;
use crate::front::syntax::keywords::is_reserved;
use crate::front::syntax::tokens::{as_group, as_name, is_punct, split_commas};

/// The error of a `thread_local!`, and of each static in it.
pub fn thread_local_error() -> DeferredError {
    DeferredError::device(
        "`thread_local!` needs the operating system's threads, which a kernel does not have",
        "keep the value in a local variable, and pass it to the functions that use it",
    )
}

/// Splits the `cfg` predicate off the end of `tokens`.
fn split_predicate(tokens: &[TokenTree]) -> (&[TokenTree], &[TokenTree]) {
    let length = match tokens {
        [.., _, equals, _] if is_punct(Some(equals), '=') => 3,
        [.., _, list] if as_group(Some(list), Delimiter::Parenthesis).is_some() => 2,
        _ => 1,
    };
    tokens.split_at(tokens.len().saturating_sub(length))
}

impl DefMap {
    /// The code of the first arm of a `cfg_select!` whose predicate holds.
    pub(super) fn cfg_select(
        &self,
        scope: &Scope,
        call: &Call,
    ) -> Result<TokenStream, DeferredError> {
        let tokens = Vec::from_iter(call.input.clone());
        let is_arrow =
            |pair: &[TokenTree]| is_punct(pair.first(), '=') && is_punct(pair.get(1), '>');
        let next_arrow = |tokens: &[TokenTree]| tokens.windows(2).position(is_arrow);
        let mut rest = &tokens[..];
        while let Some(arrow) = next_arrow(rest) {
            let predicate = split_predicate(&rest[..arrow]).1;
            rest = &rest[arrow + 2..];
            let holds = as_name(predicate.first()).is_some_and(|name| name == "_")
                || (self.cfg(scope.module))
                    .holds(self.files.prepare(predicate.iter().cloned().collect()));
            if !holds {
                continue;
            }
            let code = next_arrow(rest).map_or(rest, |arrow| split_predicate(&rest[..arrow]).0);
            let code = &code[..code.len() - usize::from(is_punct(code.last(), ','))];
            return Ok(self
                .files
                .prepare(match as_group(code.first(), Delimiter::Brace) {
                    Some(braces) => braces.stream(),
                    None => code.iter().cloned().collect(),
                }));
        }
        Err(DeferredError::invalid(
            "no predicate of this `cfg_select!` holds",
        ))
    }

    /// What `module_path!` gives in `module`.
    pub fn module_path(&self, module: DefId) -> String {
        let krate = self.krate(self.def(module).krate);
        let is_named = |&module: &DefId| module != krate.root && !self.module(module).is_block;
        let names = self.ancestors(module).filter(is_named);
        let mut names = Vec::from_iter(names.map(|module| self.written_name(module)));
        names.push(krate.source.settings().name.clone());
        names.reverse();
        names.join("::")
    }

    /// The name of `def`, with `r#` if it is a keyword in its edition.
    fn written_name(&self, def: DefId) -> String {
        let name = self.def(def).name;
        let word = proc_macro2::Ident::new(name.as_str(), proc_macro2::Span::call_site());
        match is_reserved(&word, &|_| self.edition(def)) {
            true => format!("r#{name}"),
            false => name.to_string(),
        }
    }

    /// The value of the variable that a call of `env!` or `option_env!` names; `None` if it is not set.
    pub fn variable(
        &self,
        scope: &Scope,
        call: &Call,
        budget: &Budget,
    ) -> Result<Option<String>, DeferredError> {
        let name = split_commas(call.input.clone()).into_iter().next();
        let name = unmarked(&self.joined_text(scope, name.unwrap_or_default(), budget)?);
        let source = &self.krate(self.def(scope.module).krate).source;
        match source.env(&name) {
            None if !source.knows_environment() => Err(DeferredError::device(
                format!(
                    "the kernel compiler cannot tell what `{name}` was when `{}` was built",
                    source.settings().name
                ),
                "read the variable in the kernel's own crate",
            )),
            value => Ok(value),
        }
    }

    /// What a call of `include_bytes!` reads.
    pub fn included_bytes(
        &self,
        scope: &Scope,
        call: &Call,
        budget: &Budget,
    ) -> Result<Vec<u8>, DeferredError> {
        let path = self.included_path(scope, call, budget)?;
        let krate = self.def(scope.module).krate;
        let bytes = self.krate(krate).source.read_bytes(&path);
        bytes.map_err(|why| self.read_failure(krate, &path, why))
    }
}

impl Collector<'_> {
    /// Defines the statics of a `thread_local!`, which no kernel can use.
    pub(super) fn thread_local(&self, call: &Call) {
        let items = split_items(call.input.clone(), self.map.cfg(self.context.scope.module));
        for item in items.iter().flat_map(|(_, items)| items) {
            self.define_error(item, Namespace::Value, thread_local_error());
        }
    }
}
