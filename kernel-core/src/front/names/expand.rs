//! Finding and expanding macros.

use std::cell::Cell;
use std::path::PathBuf;
use std::rc::Rc;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use syn::punctuated::Punctuated;
use syn::{Token, parse::Parser};

use super::pending::{Attempt, Work};
use super::procedural::{Use, WITHOUT_THE_MACRO, cannot_expand};
use super::*;
use crate::MacroKind;
use crate::front::limits::{EXPANSION_DEPTH, EXPANSION_TOKENS};
use crate::front::syntax::hygiene::{DefinitionSite, crate_root, name_of, split};
use crate::front::syntax::items::Item;
use crate::front::syntax::print::source_text;
use crate::front::syntax::std_macros::is_std_macro;
use crate::front::syntax::tokens::{MacroInputs, is_punct};

/// The error of a macro whose output cannot be seen.
pub fn unexpandable(name: Name) -> DeferredError {
    DeferredError::device(
        format!("the kernel compiler cannot see what the macro `{name}!` expands to"),
        WITHOUT_THE_MACRO,
    )
}

/// How much further macros may expand. The default is for a call in the source itself.
#[derive(Clone, Default)]
pub struct Budget {
    depth: usize,
    tokens: Option<Rc<Cell<usize>>>,
}

impl Budget {
    /// Whether it is for the output of a macro.
    pub fn is_in_expansion(&self) -> bool {
        self.depth > 0
    }

    /// How many tokens the expansion that it is for may still produce.
    pub(super) fn tokens(&self) -> &Cell<usize> {
        self.tokens.as_ref().expect("it is for an expansion")
    }

    /// The budget inside one more expansion.
    pub fn deeper(&self) -> Result<Budget, DeferredError> {
        if self.depth >= EXPANSION_DEPTH {
            return Err(DeferredError::limit(format!(
                "macros expand more than {EXPANSION_DEPTH} levels deep"
            )));
        }
        let tokens = self
            .tokens
            .clone()
            .unwrap_or_else(|| Rc::new(Cell::new(EXPANSION_TOKENS)));
        Ok(Budget {
            depth: self.depth + 1,
            tokens: Some(tokens),
        })
    }
}

/// What a macro's path refers to.
#[derive(Clone, Copy)]
pub enum MacroTarget {
    /// A `macro_rules!` or a procedural macro.
    Defined(DefId),
    /// One of std's or the runtime's.
    BuiltIn(Name),
    Unseen(DeferredError),
}

/// A macro call.
pub struct Call {
    pub path: syn::Path,
    bang: Span,
    pub input: TokenStream,
}

impl From<&syn::Macro> for Call {
    fn from(call: &syn::Macro) -> Call {
        Call {
            path: call.path.clone(),
            bang: call.bang_token.span,
            input: call.tokens.clone(),
        }
    }
}

impl Call {
    pub(super) fn input(item: &Item) -> Option<TokenStream> {
        match (&item.body, item.head.last()) {
            (Some(group), _) | (None, Some(TokenTree::Group(group))) => Some(group.stream()),
            _ => None,
        }
    }

    pub(super) fn read(item: &Item) -> Option<Call> {
        let bang = item
            .head
            .iter()
            .position(|token| is_punct(Some(token), '!'))?;
        Some(Call {
            path: syn::parse2(item.head[..bang].iter().cloned().collect()).ok()?,
            bang: item.head[bang].span(),
            input: Call::input(item)?,
        })
    }

    pub fn name(&self) -> Name {
        last_name(&self.path)
    }
}

pub(super) fn last_name(path: &syn::Path) -> Name {
    path.segments
        .last()
        .map_or(Name::new(""), |segment| name_of(&segment.ident))
}

impl DefMap {
    /// The span that gives a call its position and edition.
    pub fn call_span(&self, call: &Call) -> Span {
        let colons = call.path.leading_colon.map(|colons| colons.spans[0]);
        let first = colons.unwrap_or_else(|| call.path.segments[0].ident.span());
        self.files.leading(first, call.bang)
    }

    /// The crate whose root a lone `name` is sought in, if a macro with `local_inner_macros` wrote it.
    fn inner_macros_crate(&self, name: &Ident) -> Option<u32> {
        self.marks.peel(split(name).1)?.1.inner_macros
    }

    pub fn resolve_macro(&self, scope: &Scope, path: &syn::Path) -> MacroTarget {
        if let Some(name) = path.get_ident()
            && let Some(krate) = self.inner_macros_crate(name)
        {
            let root = crate_root(krate, name.span());
            return self.resolve_macro(scope, &syn::parse_quote!(#root::#name));
        }
        let (name, mut found) = (
            last_name(path),
            self.resolve_path(scope, path, Namespace::Macro),
        );
        // A pending macro may define it: above this place, or anywhere with `#[macro_export]`.
        if found.is_none() && !(is_built_in_macro(name) && path.get_ident().is_some()) {
            for module in scope.macros.waiting_modules() {
                self.expand_invocations(module);
            }
            found = (self.resolve_path(scope, path, Namespace::Macro))
                .or_else(|| self.resolve_exported_macro(scope, path));
        }
        match found {
            Some(Res::Def(def)) if self.macro_kind(def) == MacroKind::Call => {
                MacroTarget::Defined(def)
            }
            Some(Res::Unavailable(Unavailable::Std, name)) => MacroTarget::BuiltIn(name),
            Some(Res::Unavailable(why, name)) => {
                MacroTarget::Unseen(cannot_expand(name, MacroKind::Call, why.error(name)))
            }
            _ if is_built_in_macro(name) || self.def(scope.module).krate.is_library() => {
                MacroTarget::BuiltIn(name)
            }
            _ => MacroTarget::Unseen(unexpandable(name)),
        }
    }

    /// Expands a call at `scope` of the macro `def`, and gives the budget for macros in the output.
    pub fn expand(
        &self,
        def: DefId,
        call: &Call,
        scope: &Scope,
        budget: &Budget,
    ) -> Result<(TokenStream, Budget), DeferredError> {
        let definition = self.def(def);
        let DefKind::Macro(rules) = &definition.kind else {
            let used = Use {
                path: &call.path,
                span: self.call_span(call),
                input: call.input.clone(),
                arguments: None,
            };
            return self.run_macro(def, used, scope, budget);
        };
        let budget = budget.deeper()?;
        if definition.has_library_attr("intrinsic") {
            return Ok((self.cfg_select(scope, call)?, budget));
        }
        // Outside its crate, rustc forgets that a macro of another edition defined this one.
        let edition = match self.def(scope.module).krate == definition.krate {
            true => rules.edition,
            false => self.edition(def),
        };
        let span = self.files.expansion_span(self.call_span(call), edition);
        let inputs = match self.def(scope.module).krate.is_dependency() {
            true => MacroInputs::Trusted,
            false => MacroInputs::Measured,
        };
        let (files, tokens) = (&self.files, budget.tokens());
        let output = rules.expand(&call.input, span, files, &self.marks, tokens, inputs)?;
        Ok((output, budget))
    }

    /// Expands a call where none of std's macros will do.
    pub fn expand_call(
        &self,
        call: &Call,
        scope: &Scope,
        budget: &Budget,
    ) -> Result<(TokenStream, Budget), DeferredError> {
        match self.resolve_macro(scope, &call.path) {
            MacroTarget::Defined(def) => self.expand(def, call, scope, budget),
            MacroTarget::BuiltIn(name) => Err(unexpandable(name)),
            MacroTarget::Unseen(error) => Err(error),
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
            syn::Expr::Unary(negated) => Ok(format!(
                "-{}",
                self.literal_text(scope, &negated.expr, budget)?
            )),
            syn::Expr::Macro(call) => self.macro_text(scope, &Call::from(&call.mac), budget),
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
        call: &Call,
        budget: &Budget,
    ) -> Result<String, DeferredError> {
        let (span, krate) = (self.call_span(call), self.def(scope.module).krate);
        let name = match self.resolve_macro(scope, &call.path) {
            MacroTarget::Defined(def) => {
                let (tokens, budget) = self.expand(def, call, scope, budget)?;
                return self.literal_text(scope, &syn::parse2(tokens)?, &budget);
            }
            MacroTarget::BuiltIn(name) => name,
            MacroTarget::Unseen(error) => return Err(error),
        };
        let joined = || self.joined_text(scope, call.input.clone(), budget);
        match name.as_str() {
            "concat" => joined(),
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
            "cfg" => Ok(self
                .cfg(scope.module)
                .holds(self.files.prepare(call.input.clone()))
                .to_string()),
            "module_path" => Ok(self.module_path(scope.module)),
            _ => Err(unexpandable(name)),
        }
    }

    pub(super) fn joined_text(
        &self,
        scope: &Scope,
        tokens: TokenStream,
        budget: &Budget,
    ) -> Result<String, DeferredError> {
        let parts = Punctuated::<syn::Expr, Token![,]>::parse_terminated
            .parse2(self.files.prepare(tokens))?;
        parts
            .iter()
            .map(|part| self.literal_text(scope, part, budget))
            .collect()
    }

    /// The file that a call of `include!` names.
    pub fn included_path(
        &self,
        scope: &Scope,
        call: &Call,
        budget: &Budget,
    ) -> Result<PathBuf, DeferredError> {
        let relative = self.joined_text(scope, call.input.clone(), budget)?;
        Ok(self
            .files
            .path(self.files.pos(self.call_span(call)))
            .with_file_name("")
            .join(relative))
    }

    /// The tokens that a call of `include!` stands for.
    pub fn include(
        &self,
        scope: &Scope,
        call: &Call,
        budget: &Budget,
    ) -> Result<(TokenStream, Budget), DeferredError> {
        let path = self.included_path(scope, call, budget)?;
        Ok((
            self.lex(self.def(scope.module).krate, &path)?,
            budget.deeper()?,
        ))
    }
}

impl Collector<'_> {
    pub(super) fn macro_call(&mut self, item: &Item) {
        let Some(call) = Call::read(item) else { return };
        let name = call
            .path
            .get_ident()
            .filter(|name| self.map.inner_macros_crate(name).is_none());
        match name.and_then(|name| self.context.scope.macros.find(name_of(name))) {
            Some(def) => self.expand_items(&call, MacroTarget::Defined(def)),
            None if call.name() == "include" => {
                self.expand_items(&call, MacroTarget::BuiltIn(call.name()))
            }
            None => self.postpone(Work::Call(call)),
        }
    }

    /// Expands a call that was put off, unless an expansion may yet change what its path refers to.
    pub(super) fn resume_call(&mut self, call: &Call, attempt: Attempt) -> Option<()> {
        let scope = &self.context.scope;
        let target = self.map.resolve_macro(scope, &call.path);
        let is_known = !matches!(target, MacroTarget::Unseen(_));
        (attempt == Attempt::Last || is_known && !self.map.is_undetermined(scope, &call.path))
            .then(|| self.expand_items(call, target))
    }

    fn expand_items(&mut self, call: &Call, target: MacroTarget) {
        let (scope, budget) = (&self.context.scope, &self.context.budget);
        let span = self.map.call_span(call);
        let expansion = match target {
            MacroTarget::Defined(def) => self.map.expand(def, call, scope, budget),
            MacroTarget::BuiltIn(name) if name == "include" => {
                self.map.include(scope, call, budget)
            }
            MacroTarget::BuiltIn(name) if name == "device_library" => return,
            MacroTarget::BuiltIn(name) if name == "thread_local" => return self.thread_local(call),
            // rustc has built the crate, so it got another output from some macro.
            MacroTarget::BuiltIn(name) if name == "compile_error" => {
                let text = source_text(call.input.clone());
                Err(DeferredError::invalid(format!(
                    "a macro reports an error: {text}"
                )))
            }
            MacroTarget::BuiltIn(name) if is_std_macro(name.as_str()) => return,
            MacroTarget::BuiltIn(name) => {
                return self.leave_unexpanded(unexpandable(name), span, Some(call));
            }
            MacroTarget::Unseen(error) => return self.leave_unexpanded(error, span, Some(call)),
        };
        match expansion {
            Ok((tokens, budget)) => {
                let outer = std::mem::replace(&mut self.context.budget, budget);
                self.collect(tokens, DefinitionSite::default());
                self.context.budget = outer;
            }
            Err(error) => {
                self.map.errors.borrow_mut().push(error);
                self.leave_unexpanded(error, span, Some(call));
            }
        }
    }
}
