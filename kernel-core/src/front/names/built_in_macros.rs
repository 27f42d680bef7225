//! The macros of std that evaluate to a literal, or that read the crate's environment, files or
//! `cfg`.
//!
//! This mirrors `source_util`, `env`, `concat` and `cfg_select` in `rustc_builtin_macros`. As
//! there, their arguments are expanded eagerly. The macros that produce other expressions are in
//! `hir::macros`.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::parse::Parser;
use syn::punctuated::Punctuated;

use super::*;
use crate::front::syntax::hygiene::unmarked;
use crate::front::syntax::items::kept_items;
use crate::front::syntax::keywords::is_reserved;
use crate::front::syntax::print::source_text;
use crate::front::syntax::tokens::{as_group, as_name, is_punct, split_commas};

/// The error for a `thread_local!`, and for each static in it.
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
        call: &MacroCall,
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
            let braces = as_group(code.first(), Delimiter::Brace);
            let code =
                braces.map_or_else(|| code.iter().cloned().collect(), |braces| braces.stream());
            return Ok(self.files.prepare(code));
        }
        Err(DeferredError::invalid(
            "no predicate of this `cfg_select!` holds",
        ))
    }

    /// The value of `module_path!()` in `module`.
    pub fn module_path(&self, module: DefId) -> String {
        let krate = self.krate(self.def(module).krate);
        let is_named = |&module: &DefId| module != krate.root && !self.module(module).is_block;
        let names = self.ancestors(module).filter(is_named);
        let written = |module| match self.def(module).name {
            name if is_reserved(name.as_str(), || krate.edition()) => format!("r#{name}"),
            name => name.to_string(),
        };
        let mut names = Vec::from_iter(names.map(written));
        names.push(krate.source.settings().name.clone());
        names.reverse();
        names.join("::")
    }

    /// The value of the environment variable that a call of `env!` or `option_env!` names, or
    /// `None` if it is not set.
    pub fn variable(
        &self,
        scope: &Scope,
        call: &MacroCall,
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

    /// The text of a literal, or of a macro such as `concat!` that expands to one.
    pub fn literal_text(
        &self,
        scope: &Scope,
        expr: &syn::Expr,
        budget: &Budget,
    ) -> Result<String, DeferredError> {
        match expr {
            syn::Expr::Group(group) => self.literal_text(scope, &group.expr, budget),
            syn::Expr::Unary(minus) => {
                Ok("-".to_owned() + &self.literal_text(scope, &minus.expr, budget)?)
            }
            syn::Expr::Macro(call) => self.macro_text(scope, &MacroCall::from(&call.mac), budget),
            syn::Expr::Lit(literal) => Ok(match &literal.lit {
                syn::Lit::Str(text) => text.value(),
                syn::Lit::Char(c) => c.value().to_string(),
                syn::Lit::Bool(value) => value.value.to_string(),
                syn::Lit::Int(value) => value.base10_digits().to_owned(),
                syn::Lit::Float(value) => value.base10_digits().to_owned(),
                _ => return Err(DeferredError::invalid("expected a string literal")),
            }),
            _ => Err(DeferredError::invalid("expected a literal")),
        }
    }

    /// The string that a macro call expands to.
    pub fn macro_text(
        &self,
        scope: &Scope,
        call: &MacroCall,
        budget: &Budget,
    ) -> Result<String, DeferredError> {
        let (span, krate) = (self.call_span(call), self.def(scope.module).krate);
        let name = match self.resolve_macro(scope, &call.path) {
            MacroRes::Def(def) => {
                let (tokens, budget) = self.expand(def, call, scope, budget)?;
                return self.literal_text(scope, &syn::parse2(tokens)?, &budget);
            }
            MacroRes::BuiltIn(name) => name,
            MacroRes::Unavailable(error) => return Err(error),
        };

        match name.as_str() {
            "concat" => self.joined_text(scope, call.input.clone(), budget),
            "stringify" => Ok(source_text(call.input.clone())),
            "file" => {
                let file = self.files.location(self.files.pos(span)).file;
                Ok(self.remapping(&file).macros.apply(&file))
            }
            "line" => Ok(self.files.pos(span).line().to_string()),
            "column" => Ok(self.files.pos(span).column().to_string()),
            "include_str" => self.read(krate, &self.included_path(scope, call, budget)?),
            "env" => (self.variable(scope, call, budget)?)
                .ok_or_else(|| DeferredError::invalid("an environment variable is not set")),
            "cfg" => {
                let predicate = self.files.prepare(call.input.clone());
                Ok(self.cfg(scope.module).holds(predicate).to_string())
            }
            "module_path" => Ok(self.module_path(scope.module)),
            _ => Err(unexpandable(name)),
        }
    }

    fn joined_text(
        &self,
        scope: &Scope,
        tokens: TokenStream,
        budget: &Budget,
    ) -> Result<String, DeferredError> {
        let parts = Punctuated::<syn::Expr, syn::Token![,]>::parse_terminated
            .parse2(self.files.prepare(tokens))?;
        let text = |part| self.literal_text(scope, part, budget);
        parts.iter().map(text).collect()
    }

    /// The file that a call of `include!` names.
    fn included_path(
        &self,
        scope: &Scope,
        call: &MacroCall,
        budget: &Budget,
    ) -> Result<PathBuf, DeferredError> {
        let relative = self.joined_text(scope, call.input.clone(), budget)?;
        let caller = self.files.path(self.files.pos(self.call_span(call)));
        Ok(caller.with_file_name("").join(relative))
    }

    /// The tokens that a call of `include!` stands for.
    pub fn include(
        &self,
        scope: &Scope,
        call: &MacroCall,
        budget: &Budget,
    ) -> Result<Expansion, DeferredError> {
        let path = self.included_path(scope, call, budget)?;
        let tokens = self.lex(self.def(scope.module).krate, &path)?;
        Ok((tokens, budget.deeper()?))
    }

    /// What a call of `include_bytes!` reads.
    pub fn included_bytes(
        &self,
        scope: &Scope,
        call: &MacroCall,
        budget: &Budget,
    ) -> Result<Vec<u8>, DeferredError> {
        let path = self.included_path(scope, call, budget)?;
        let krate = self.def(scope.module).krate;
        let bytes = self.krate(krate).source.read_bytes(&path);
        bytes.map_err(|why| self.read_failure(krate, &path, why))
    }
}

impl DefCollector<'_> {
    /// Defines the statics of a `thread_local!`, which no kernel can use.
    pub(super) fn thread_local(&self, call: &MacroCall) {
        for item in &kept_items(call.input.clone(), self.cfg()) {
            self.define_error(item, Namespace::Value, thread_local_error());
        }
    }
}
