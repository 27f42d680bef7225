//! Resolves and expands function-like macros.
//!
//! This mirrors `rustc_resolve::macros` and the bang macros of `rustc_expand::expand`. Among items,
//! a call of a `macro_rules!` in textual scope is expanded at once. Any other call is queued, and
//! `invocations` decides when it is expanded.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};

use super::invocations::{Attempt, InvocationKind};
use super::proc_macros::{ProcMacroCall, WITHOUT_THE_MACRO, cannot_expand};
use super::*;
use crate::MacroKind;
use crate::front::limits::{EXPANSION_DEPTH, EXPANSION_TOKENS};
use crate::front::syntax::hygiene::{DefinitionSite, crate_root, name_of, split};
use crate::front::syntax::items::Item;
use crate::front::syntax::print::source_text;
use crate::front::syntax::std_macros::is_std_macro;
use crate::front::syntax::token_limits::MacroInputs;
use crate::front::syntax::tokens::is_punct;

/// The error for a macro that this compiler has no definition of.
pub fn unexpandable(name: Name) -> DeferredError {
    DeferredError::device(
        format!("the kernel compiler cannot see what the macro `{name}!` expands to"),
        WITHOUT_THE_MACRO,
    )
}

/// The output of a macro, and the budget for the macros in it.
pub type Expansion = (TokenStream, Budget);

/// The depth and the number of tokens that expansion has left. The default is for a call that is
/// written in the source.
#[derive(Clone, Default)]
pub struct Budget {
    depth: usize,
    tokens: Option<Rc<Cell<usize>>>,
}

impl Budget {
    /// Whether the code that it applies to is the output of a macro.
    pub fn is_in_expansion(&self) -> bool {
        self.depth > 0
    }

    /// The number of tokens that may still be produced. All the expansions under one call in the
    /// source share it.
    pub(super) fn tokens(&self) -> &Cell<usize> {
        self.tokens.as_ref().expect("it is for an expansion")
    }

    /// The budget for the output of one more expansion.
    pub fn deeper(&self) -> Result<Budget, DeferredError> {
        if self.depth >= EXPANSION_DEPTH {
            return Err(DeferredError::limit(format!(
                "macros expand more than {EXPANSION_DEPTH} levels deep"
            )));
        }
        let full = || Rc::new(Cell::new(EXPANSION_TOKENS));
        Ok(Budget {
            depth: self.depth + 1,
            tokens: Some(self.tokens.clone().unwrap_or_else(full)),
        })
    }
}

/// The resolution of the path of a function-like macro.
#[derive(Clone, Copy)]
pub enum MacroRes {
    /// A `macro_rules!` or a procedural macro.
    Def(DefId),
    /// A macro of std or of the runtime, which this compiler implements itself.
    BuiltIn(Name),
    Unavailable(DeferredError),
}

/// A call of a function-like macro.
pub struct MacroCall {
    pub path: syn::Path,
    bang: Span,
    pub input: TokenStream,
}

impl From<&syn::Macro> for MacroCall {
    fn from(call: &syn::Macro) -> MacroCall {
        MacroCall {
            path: call.path.clone(),
            bang: call.bang_token.span,
            input: call.tokens.clone(),
        }
    }
}

impl MacroCall {
    pub(super) fn input(item: &Item) -> Option<TokenStream> {
        match (&item.body, item.head.last()) {
            (Some(group), _) | (None, Some(TokenTree::Group(group))) => Some(group.stream()),
            _ => None,
        }
    }

    pub(super) fn read(item: &Item) -> Option<MacroCall> {
        let bang = item.head.iter().position(|t| is_punct(Some(t), '!'))?;
        Some(MacroCall {
            path: syn::parse2(item.head[..bang].iter().cloned().collect()).ok()?,
            bang: item.head[bang].span(),
            input: MacroCall::input(item)?,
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
    pub fn call_span(&self, call: &MacroCall) -> Span {
        let colons = call.path.leading_colon.map(|colons| colons.spans[0]);
        let first = colons.unwrap_or_else(|| call.path.segments[0].ident.span());
        self.files.leading(first, call.bang)
    }

    /// If a macro with `local_inner_macros` wrote `name`, the index of the crate in whose root it
    /// must be looked up.
    fn inner_macros_crate(&self, name: &Ident) -> Option<u32> {
        self.hygiene.outer_expansion(split(name).1)?.1.inner_macros
    }

    pub fn resolve_macro(&self, scope: &Scope, path: &syn::Path) -> MacroRes {
        if let Some(name) = path.get_ident()
            && let Some(krate) = self.inner_macros_crate(name)
        {
            let root = crate_root(krate, name.span());
            return self.resolve_macro(scope, &syn::parse_quote!(#root::#name));
        }
        let name = last_name(path);
        let mut found = self.resolve_path(scope, path, Namespace::Macro);
        // A queued invocation may still define it: textually above this place, or anywhere with
        // `#[macro_export]`.
        if found.is_none() && !(is_built_in_macro(name) && path.get_ident().is_some()) {
            for module in scope.macros.waiting_modules() {
                self.expand_invocations(module);
            }
            found = (self.resolve_path(scope, path, Namespace::Macro))
                .or_else(|| self.resolve_exported_macro(scope, path));
        }
        match found {
            Some(Res::Def(def)) if self.macro_kind(def) == MacroKind::Call => MacroRes::Def(def),
            Some(Res::Unavailable(Unavailable::Std, name)) => MacroRes::BuiltIn(name),
            Some(Res::Unavailable(why, name)) => {
                MacroRes::Unavailable(cannot_expand(name, MacroKind::Call, why.error(name)))
            }
            _ if is_built_in_macro(name) || self.def(scope.module).krate.is_library() => {
                MacroRes::BuiltIn(name)
            }
            _ => MacroRes::Unavailable(unexpandable(name)),
        }
    }

    /// Expands a call of the macro `def` at `scope`.
    pub fn expand(
        &self,
        def: DefId,
        call: &MacroCall,
        scope: &Scope,
        budget: &Budget,
    ) -> Result<Expansion, DeferredError> {
        let definition = self.def(def);
        let DefKind::Macro(rules) = &definition.kind else {
            let used = ProcMacroCall {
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
        // Crate metadata does not record that a macro of another edition defined this one, so other
        // crates see the edition of its crate.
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
        let output = rules.expand(&call.input, span, files, &self.hygiene, tokens, inputs)?;
        Ok((output, budget))
    }

    /// Resolves and expands a call in a position where no built-in macro is supported.
    pub fn expand_call(
        &self,
        call: &MacroCall,
        scope: &Scope,
        budget: &Budget,
    ) -> Result<Expansion, DeferredError> {
        match self.resolve_macro(scope, &call.path) {
            MacroRes::Def(def) => self.expand(def, call, scope, budget),
            MacroRes::BuiltIn(name) => Err(unexpandable(name)),
            MacroRes::Unavailable(error) => Err(error),
        }
    }
}

impl DefCollector<'_> {
    pub(super) fn macro_call(&mut self, item: &Item) {
        let Some(call) = MacroCall::read(item) else {
            return;
        };
        let is_textual = |name: &&Ident| self.map.inner_macros_crate(name).is_none();
        let name = call.path.get_ident().filter(is_textual);
        match name.and_then(|name| self.context.scope.macros.find(name_of(name))) {
            Some(def) => self.expand_items(&call, MacroRes::Def(def)),
            None if call.name() == "include" => {
                self.expand_items(&call, MacroRes::BuiltIn(call.name()))
            }
            None => self.queue_invocation(InvocationKind::Bang(call)),
        }
    }

    /// Expands a queued call. Returns `None` if the attempt may be retried and the path is still
    /// undetermined.
    pub(super) fn resume_call(&mut self, call: &MacroCall, attempt: Attempt) -> Option<()> {
        let scope = &self.context.scope;
        let target = self.map.resolve_macro(scope, &call.path);
        let is_known = !matches!(target, MacroRes::Unavailable(_));
        (attempt == Attempt::Force || is_known && !self.map.is_undetermined(scope, &call.path))
            .then(|| self.expand_items(call, target))
    }

    fn expand_items(&mut self, call: &MacroCall, target: MacroRes) {
        let (scope, budget) = (&self.context.scope, &self.context.budget);
        let span = self.map.call_span(call);
        let expansion = match target {
            MacroRes::Def(def) => self.map.expand(def, call, scope, budget),
            MacroRes::BuiltIn(name) if name == "include" => self.map.include(scope, call, budget),
            MacroRes::BuiltIn(name) if name == "device_library" => return,
            MacroRes::BuiltIn(name) if name == "thread_local" => return self.thread_local(call),
            // rustc has built the crate, so some macro must have given it a different output.
            MacroRes::BuiltIn(name) if name == "compile_error" => {
                let text = source_text(call.input.clone());
                Err(DeferredError::invalid(format!(
                    "a macro reports an error: {text}"
                )))
            }
            MacroRes::BuiltIn(name) if is_std_macro(name.as_str()) => return,
            MacroRes::BuiltIn(name) => {
                return self.leave_unexpanded(unexpandable(name), span, Some(call));
            }
            MacroRes::Unavailable(error) => return self.leave_unexpanded(error, span, Some(call)),
        };
        match expansion {
            Ok((tokens, budget)) => {
                let outer = std::mem::replace(&mut self.context.budget, budget);
                self.collect(tokens, DefinitionSite::default());
                self.context.budget = outer;
            }
            Err(error) => {
                self.map.note_error(error);
                self.leave_unexpanded(error, span, Some(call));
            }
        }
    }
}
