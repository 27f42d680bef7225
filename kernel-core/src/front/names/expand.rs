//! Finding and expanding macros.

use std::cell::Cell;
use std::path::PathBuf;
use std::rc::Rc;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use syn::punctuated::Punctuated;
use syn::{Token, parse::Parser};

use super::collect::Context;
use super::*;
use crate::front::limits::{EXPANSION_DEPTH, EXPANSION_TOKENS};
use crate::front::syntax::hygiene::{DefinitionSite, crate_root, name_of, split};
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
        "write the code out, or use a `macro_rules!`",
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

/// A macro call.
pub struct Call {
    pub path: syn::Path,
    bang: Span,
    pub input: TokenStream,
}

/// A call among items whose macro may depend on imports.
pub(super) struct Deferred {
    call: Call,
    context: Context,
    /// The textual scope that follows it.
    after: MacroScope,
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

fn last_name(path: &syn::Path) -> Name {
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
        match self.resolve_path(scope, path, Namespace::Macro) {
            Some(Res::Def(def)) => MacroTarget::Rules(def),
            Some(Res::Foreign(Foreign::Std, name)) => MacroTarget::BuiltIn(name),
            Some(Res::Foreign(_, name)) => MacroTarget::Unseen(unexpandable(name)),
            None => MacroTarget::BuiltIn(last_name(path)),
        }
    }

    /// Expands a call at `scope` of a `macro_rules!`, and gives the budget for macros in the output.
    pub fn expand(
        &self,
        def: DefId,
        call: &Call,
        scope: &Scope,
        budget: &Budget,
    ) -> Result<(TokenStream, Budget), Fault> {
        let (budget, definition) = (budget.deeper()?, self.def(def));
        let (DefKind::Macro(rules), Some(tokens)) = (&definition.kind, &budget.tokens) else {
            return Err(unexpandable(definition.name));
        };
        if definition.has_library_attr("intrinsic") {
            return Ok((self.cfg_select(scope, call)?, budget));
        }
        // Outside its crate, rustc forgets that a macro of another edition defined this one.
        let edition = match self.def(scope.module).krate == definition.krate {
            true => rules.edition,
            false => self.edition(def),
        };
        let span = self.files.expansion_span(self.call_span(call), edition);
        let output = rules.expand(&call.input, span, &self.files, &self.marks, tokens)?;
        Ok((output, budget))
    }

    /// Expands a call where only a `macro_rules!` will do.
    pub fn expand_rules(
        &self,
        call: &Call,
        scope: &Scope,
        budget: &Budget,
    ) -> Result<(TokenStream, Budget), Fault> {
        match self.resolve_macro(scope, &call.path) {
            MacroTarget::Rules(def) => self.expand(def, call, scope, budget),
            MacroTarget::BuiltIn(name) => Err(unexpandable(name)),
            MacroTarget::Unseen(fault) => Err(fault),
        }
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
            syn::Expr::Macro(call) => self.macro_text(scope, &Call::from(&call.mac), budget),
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
    pub fn macro_text(&self, scope: &Scope, call: &Call, budget: &Budget) -> Result<String, Fault> {
        let (span, krate) = (self.call_span(call), self.def(scope.module).krate);
        let name = match self.resolve_macro(scope, &call.path) {
            MacroTarget::Rules(def) => {
                let (tokens, budget) = self.expand(def, call, scope, budget)?;
                return self.literal_text(scope, &syn::parse2(tokens)?, &budget);
            }
            MacroTarget::BuiltIn(name) => name,
            MacroTarget::Unseen(fault) => return Err(fault),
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
                .ok_or_else(|| Fault::invalid("an environment variable is not set")),
            "cfg" => Ok(self.cfg(scope.module).holds(self.files.prepare(call.input.clone())).to_string()),
            "module_path" => Ok(self.module_path(scope.module)),
            _ => Err(unexpandable(name)),
        }
    }

    pub(super) fn joined_text(
        &self,
        scope: &Scope,
        tokens: TokenStream,
        budget: &Budget,
    ) -> Result<String, Fault> {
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
    ) -> Result<PathBuf, Fault> {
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
    ) -> Result<(TokenStream, Budget), Fault> {
        let path = self.included_path(scope, call, budget)?;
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
        let name = call
            .path
            .get_ident()
            .filter(|name| self.map.inner_macros_crate(name).is_none());
        match name.and_then(|name| self.context.scope.macros.find(name_of(name))) {
            Some(def) => self.expand_items(&call, MacroTarget::Rules(def)),
            None if call.name() == "include" => {
                self.expand_items(&call, MacroTarget::BuiltIn(call.name()))
            }
            None => {
                let (context, after) =
                    (self.context.clone(), self.context.scope.macros.with_call());
                self.context.scope.macros = after.clone();
                self.deferred.push(Deferred {
                    call,
                    context,
                    after,
                });
            }
        }
    }

    /// Expands the deferred calls whose macros are known by now, and says whether there were any.
    pub fn expand_deferred(&mut self) -> bool {
        let mut progress = false;
        for deferred in std::mem::take(&mut self.deferred) {
            let (scope, path) = (&deferred.context.scope, &deferred.call.path);
            match self.map.resolve_macro(scope, path) {
                target @ MacroTarget::Rules(_) if !self.map.is_undetermined(scope, path) => {
                    self.resume_call(deferred, target);
                    progress = true;
                }
                _ => self.deferred.push(deferred),
            }
        }
        progress
    }

    /// Settles the deferred calls, when no expansion is left to wait for.
    pub(super) fn give_up_deferred(&mut self) {
        for deferred in std::mem::take(&mut self.deferred) {
            let target = self
                .map
                .resolve_macro(&deferred.context.scope, &deferred.call.path);
            self.resume_call(deferred, target);
        }
    }

    fn resume_call(&mut self, deferred: Deferred, target: MacroTarget) {
        let outer = std::mem::replace(&mut self.context, deferred.context);
        self.expand_items(&deferred.call, target);
        let inner = std::mem::replace(&mut self.context, outer);
        deferred.after.fill(&inner.scope.macros);
    }

    fn expand_items(&mut self, call: &Call, target: MacroTarget) {
        let (scope, budget) = (&self.context.scope, &self.context.budget);
        let expansion = match target {
            MacroTarget::Rules(def) => self.map.expand(def, call, scope, budget),
            MacroTarget::BuiltIn(name) if name == "include" => {
                self.map.include(scope, call, budget)
            }
            MacroTarget::BuiltIn(name) if name == "device_library" => return,
            MacroTarget::BuiltIn(name) if name == "thread_local" => return self.thread_local(call),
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
