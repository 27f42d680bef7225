//! Finding and expanding macros.

use std::cell::Cell;
use std::path::PathBuf;
use std::rc::Rc;

use proc_macro2::{Span, TokenStream, TokenTree};
use syn::punctuated::Punctuated;
use syn::{Token, parse::Parser};

use super::*;
use crate::front::limits::{EXPANSION_DEPTH, EXPANSION_TOKENS};
use crate::front::syntax::hygiene::{DefinitionSite, name_of, unmarked};
use crate::front::syntax::items::Item;
use crate::front::syntax::print::source_text;
use crate::front::syntax::std_macros::is_std_macro;
use crate::front::syntax::tokens::{any_ident, as_name, is_punct};

/// Words that the name of a new item follows.
const DEFINERS: &[&str] = &[
    "const", "enum", "fn", "mod", "mut", "ref", "static", "struct", "trait", "type", "union",
];

/// The fault of a macro whose output cannot be seen.
pub fn unexpandable(name: Name) -> Fault {
    Fault::device(
        format!("the kernel compiler cannot see what the macro `{name}!` expands to"),
        "write the code out, or use a `macro_rules!` from this crate or a device library",
    )
}

/// How much further macros may expand. The default is for a call in the source itself.
#[derive(Clone, Default)]
pub struct Budget {
    depth: usize,
    tokens: Option<Rc<Cell<usize>>>,
}

impl Budget {
    /// The budget inside one more expansion.
    pub fn deeper(&self) -> Result<Budget, Fault> {
        if self.depth >= EXPANSION_DEPTH {
            return Err(Fault::limit(format!(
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
    Rules(DefId),
    /// One of std's or the runtime's, or one that was not found.
    BuiltIn(Name),
    Unseen(Fault),
}

/// A macro call among items.
pub(super) struct Call {
    pub path: syn::Path,
    pub input: TokenStream,
    pub span: Span,
}

impl Call {
    pub fn input(item: &Item) -> Option<TokenStream> {
        match (&item.body, item.head.last()) {
            (Some(group), _) | (None, Some(TokenTree::Group(group))) => Some(group.stream()),
            _ => None,
        }
    }

    pub fn read(item: &Item) -> Option<Call> {
        let path = item
            .head
            .iter()
            .take_while(|token| !is_punct(Some(token), '!'))
            .cloned();
        Some(Call {
            path: syn::parse2(path.collect()).ok()?,
            input: Call::input(item)?,
            span: item.span,
        })
    }

    pub fn name(&self) -> Name {
        last_name(&self.path)
    }
}

fn last_name(path: &syn::Path) -> Name {
    path.segments
        .last()
        .map_or(Name::new(""), |segment| name_of(&segment.ident))
}

impl DefMap {
    pub fn resolve_macro(&self, scope: &Scope, path: &syn::Path) -> MacroTarget {
        match self.resolve_path(scope, path, Namespace::Macro) {
            Some(Res::Def(def)) => MacroTarget::Rules(def),
            Some(Res::Foreign(Foreign::Std, name)) => MacroTarget::BuiltIn(name),
            Some(Res::Foreign(_, name)) => MacroTarget::Unseen(unexpandable(name)),
            None => MacroTarget::BuiltIn(last_name(path)),
        }
    }

    /// Expands a `macro_rules!`, and gives the budget for macros in the output.
    pub fn expand(
        &self,
        def: DefId,
        input: &TokenStream,
        call: Span,
        budget: &Budget,
    ) -> Result<(TokenStream, Budget), Fault> {
        let budget = budget.deeper()?;
        let (DefKind::Macro(rules), Some(tokens)) = (&self.def(def).kind, &budget.tokens) else {
            return Err(unexpandable(self.def(def).name));
        };
        let call = self.files.with_edition(call, self.edition(def));
        Ok((rules.expand(input, call, &self.marks, tokens)?, budget))
    }

    /// The text of a literal, or of a macro such as `concat!` that expands to one.
    pub fn literal_text(
        &self,
        scope: &Scope,
        expr: &syn::Expr,
        budget: &Budget,
    ) -> Result<String, Fault> {
        match expr {
            syn::Expr::Group(group) => self.literal_text(scope, &group.expr, budget),
            syn::Expr::Unary(negated) => Ok(format!(
                "-{}",
                self.literal_text(scope, &negated.expr, budget)?
            )),
            syn::Expr::Macro(call) => self.macro_text(scope, &call.mac, budget),
            syn::Expr::Lit(literal) => Ok(match &literal.lit {
                syn::Lit::Str(text) => text.value(),
                syn::Lit::Char(c) => c.value().to_string(),
                syn::Lit::Bool(value) => value.value.to_string(),
                syn::Lit::Int(value) => value.base10_digits().to_owned(),
                syn::Lit::Float(value) => value.base10_digits().to_owned(),
                _ => return Err(Fault::invalid("expected a string literal")),
            }),
            _ => Err(Fault::invalid("expected a literal")),
        }
    }

    /// The string that a macro call expands to.
    pub fn macro_text(
        &self,
        scope: &Scope,
        call: &syn::Macro,
        budget: &Budget,
    ) -> Result<String, Fault> {
        let (span, krate) = (call.bang_token.span, self.def(scope.module).krate);
        let name = match self.resolve_macro(scope, &call.path) {
            MacroTarget::Rules(def) => {
                let (tokens, budget) = self.expand(def, &call.tokens, span, budget)?;
                return self.literal_text(scope, &syn::parse2(tokens)?, &budget);
            }
            MacroTarget::BuiltIn(name) => name,
            MacroTarget::Unseen(fault) => return Err(fault),
        };
        let joined = || self.joined_text(scope, call.tokens.clone(), budget);
        match name.as_str() {
            "concat" => joined(),
            "stringify" => Ok(source_text(call.tokens.clone())),
            "file" => {
                let file = self.files.location(self.files.pos(span)).file;
                Ok(self.remapping().macros.apply(&file))
            }
            "line" => Ok(self.files.pos(span).line().to_string()),
            "include_str" => self.read(
                krate,
                &self.included_path(scope, &call.tokens, span, budget)?,
            ),
            "env" => {
                let variable = call.tokens.clone().into_iter().take(1).collect();
                let variable = unmarked(&self.joined_text(scope, variable, budget)?);
                self.krate(krate)
                    .source
                    .env(&variable)
                    .ok_or_else(|| unexpandable(name))
            }
            _ => Err(unexpandable(name)),
        }
    }

    fn joined_text(
        &self,
        scope: &Scope,
        tokens: TokenStream,
        budget: &Budget,
    ) -> Result<String, Fault> {
        let parts = Punctuated::<syn::Expr, Token![,]>::parse_terminated.parse2(tokens)?;
        parts
            .iter()
            .map(|part| self.literal_text(scope, part, budget))
            .collect()
    }

    /// The file that `include!(tokens)` names.
    pub fn included_path(
        &self,
        scope: &Scope,
        tokens: &TokenStream,
        call: Span,
        budget: &Budget,
    ) -> Result<PathBuf, Fault> {
        let relative = self.joined_text(scope, tokens.clone(), budget)?;
        Ok(self
            .files
            .path(self.files.pos(call))
            .with_file_name("")
            .join(relative))
    }

    /// The tokens that `include!(tokens)` stands for.
    pub fn include(
        &self,
        scope: &Scope,
        tokens: &TokenStream,
        call: Span,
        budget: &Budget,
    ) -> Result<(TokenStream, Budget), Fault> {
        let path = self.included_path(scope, tokens, call, budget)?;
        Ok((
            self.lex(self.def(scope.module).krate, &path)?,
            budget.deeper()?,
        ))
    }

    pub(super) fn note_unseen_functions(&self, call: &Call) {
        any_ident(call.input.clone(), &mut |ident, next| {
            if let Some(function) = as_name(next).filter(|_| ident == "fn") {
                self.unseen_functions
                    .borrow_mut()
                    .insert(function, call.name());
            }
            false
        });
    }
}

impl Collector<'_> {
    pub(super) fn macro_call(&mut self, item: &Item) {
        let Some(call) = Call::read(item) else { return };
        let is_bare = call.path.segments.len() == 1;
        match self
            .context
            .scope
            .macros
            .find(call.name())
            .filter(|_| is_bare)
        {
            Some(def) => self.expand_items(&call, MacroTarget::Rules(def)),
            None if call.name() == "include" => {
                self.expand_items(&call, MacroTarget::BuiltIn(call.name()))
            }
            None => self.defer(call),
        }
    }

    /// Expands a call if its macro is known by now, and says whether it did.
    pub(super) fn deferred_macro(&mut self, call: Call, gives_up: bool) -> bool {
        let target = self.map.resolve_macro(&self.context.scope, &call.path);
        let is_known = matches!(target, MacroTarget::Rules(_));
        if is_known || gives_up {
            self.expand_items(&call, target);
        } else {
            self.defer(call);
        }
        is_known
    }

    fn expand_items(&mut self, call: &Call, target: MacroTarget) {
        let (scope, budget) = (&self.context.scope, &self.context.budget);
        let expansion = match target {
            MacroTarget::Rules(def) => self.map.expand(def, &call.input, call.span, budget),
            MacroTarget::BuiltIn(name) if name == "include" => {
                self.map.include(scope, &call.input, call.span, budget)
            }
            MacroTarget::BuiltIn(name) if name == "device_library" => return,
            MacroTarget::BuiltIn(name) => {
                return self.leave_unexpanded(call, !is_std_macro(name.as_str()));
            }
            MacroTarget::Unseen(_) => return self.leave_unexpanded(call, true),
        };
        match expansion {
            Ok((tokens, budget)) => {
                let outer = std::mem::replace(&mut self.context.budget, budget);
                self.collect(tokens, DefinitionSite::default());
                self.context.budget = outer;
            }
            Err(fault) => {
                self.map.faults.borrow_mut().push(fault);
                self.leave_unexpanded(call, true);
            }
        }
    }

    fn leave_unexpanded(&self, call: &Call, invents_names: bool) {
        let (mut defined, mut mentioned) = (FxHashSet::default(), FxHashSet::default());
        any_ident(call.input.clone(), &mut |ident, next| {
            let name = name_of(ident);
            defined.extend(as_name(next).filter(|_| DEFINERS.contains(&name.as_str())));
            mentioned.insert(name);
            false
        });
        self.map.note_unseen_functions(call);
        let likely = if defined.is_empty() {
            mentioned
        } else {
            defined
        };
        let unexpanded = Unexpanded {
            name: call.name(),
            likely,
            invents_names,
        };
        self.module().unexpanded.borrow_mut().push(unexpanded);
    }
}
