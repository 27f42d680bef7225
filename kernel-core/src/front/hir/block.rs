//! Blocks: their items first, as those are visible throughout, then their statements.
//!
//! A macro that is called as a statement may make items, and may itself be named by one further on.
//! So the items of a list of statements are collected before its calls are expanded, and a call
//! whose macro is not found waits for the others.

use std::borrow::Cow;

use quote::ToTokens;
use syn::parse::Parser;

use super::expr::attributes;
use super::macros::parse_expansion;
use super::*;
use crate::front::names::{Call, Collector, MacroScope, MacroTarget};
use crate::front::syntax::hygiene::DefinitionSite;
use crate::front::syntax::std_macros::is_std_macro;

#[expect(
    clippy::large_enum_variant,
    reason = "nearly every step is a statement"
)]
enum Step<'s> {
    Statement(Cow<'s, syn::Stmt>, MacroScope, Budget),
    MacroDefinition(DefinitionSite),
    /// The steps of a macro's output, by the index of their list.
    Expansion(usize),
    Error(DeferredError, Pos),
}

/// A statement that calls a macro.
struct Pending {
    call: Call,
    semicolon: Option<syn::Token![;]>,
    /// Whether it is the expression that ends a block, where `{ 1 } - 1` is not two statements.
    is_tail: bool,
    /// Its list, and its index there.
    place: (usize, usize),
    before: MacroScope,
    after: MacroScope,
    budget: Budget,
}

/// A block after its statement macros are expanded and its items collected.
struct Outline<'a, 's> {
    pos: Pos,
    collector: Option<Collector<'a>>,
    /// The block's own steps, then those of each expansion.
    lists: Vec<Vec<Step<'s>>>,
    /// The calls whose macros have not been found.
    waiting: Vec<Pending>,
}

impl<'s> Outline<'_, 's> {
    /// Moves the steps of a list to `steps`, with each expansion in its place.
    fn flatten(&mut self, list: usize, steps: &mut Vec<Step<'s>>) {
        for step in std::mem::take(&mut self.lists[list]) {
            match step {
                Step::Expansion(inner) => self.flatten(inner, steps),
                step => steps.push(step),
            }
        }
    }
}

/// The macro that `statement` calls, with its semicolon.
fn statement_call(statement: &syn::Stmt) -> Option<(&syn::Macro, Option<syn::Token![;]>)> {
    let (mut expr, semicolon) = match statement {
        syn::Stmt::Macro(call) => return Some((&call.mac, call.semi_token)),
        syn::Stmt::Expr(expr, semicolon) => (expr, *semicolon),
        _ => return None,
    };
    while let (syn::Expr::Group(fragment), Some(_)) = (expr, semicolon) {
        expr = &fragment.expr;
    }
    match expr {
        syn::Expr::Macro(call) => Some((&call.mac, semicolon)),
        _ => None,
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn block(&mut self, block: &syn::Block, label: Option<&syn::Label>) -> ExprId {
        let brace = block.brace_token.span.open();
        let (pos, edition) = (self.pos(brace), self.map.files.edition(brace));
        let (outer, budget) = (self.scope.clone(), self.budget.clone());
        let mut outline = Outline {
            pos,
            collector: None,
            lists: Vec::new(),
            waiting: Vec::new(),
        };
        let statements = block.stmts.iter().map(Cow::Borrowed).collect();
        self.outline(statements, true, &budget, &mut outline);
        loop {
            let mut progress = false;
            for pending in std::mem::take(&mut outline.waiting) {
                progress |= self.expand_statement(pending, &mut outline);
            }
            if !progress {
                break;
            }
        }
        let module = outline.collector.take().map(|_| self.scope.module);
        let mut steps = Vec::new();
        outline.flatten(0, &mut steps);
        let kind = self.scoped(|this| {
            let label = label.map(|label| this.locals.push_target(Some(label), false));
            if let Some(module) = module {
                this.locals.push_module(module);
            }
            let mut statements = Vec::new();
            let ends_in_item = matches!(steps.last(), Some(Step::MacroDefinition(_)));
            for step in steps {
                match step {
                    Step::MacroDefinition(site) => this.locals.reach_macro(site),
                    Step::Error(error, pos) => {
                        statements.push(Statement::Expr(this.error(error, pos)))
                    }
                    Step::Statement(statement, macros, budget) => {
                        (this.scope.macros, this.budget) = (macros, budget);
                        statements.extend(this.statement(&statement));
                    }
                    Step::Expansion(_) => {}
                }
            }
            let tail = match statements
                .pop_if(|last| matches!(last, Statement::Expr(_)) && !ends_in_item)
            {
                Some(Statement::Expr(tail)) => Some(tail),
                _ => None,
            };
            ExprKind::Block {
                label,
                statements,
                tail,
                edition,
            }
        });
        (self.scope, self.budget) = (outer, budget);
        self.add(kind, pos)
    }

    /// Adds a list for `statements`, and gives the textual scope at their end. `has_tail` says that a
    /// last call with no semicolon is an expression.
    fn outline<'s>(
        &mut self,
        statements: Vec<Cow<'s, syn::Stmt>>,
        has_tail: bool,
        budget: &Budget,
        outline: &mut Outline<'a, 's>,
    ) -> MacroScope {
        let (list, mut steps, mut calls) = (outline.lists.len(), Vec::new(), Vec::new());
        for statement in statements {
            let attrs = match &*statement {
                syn::Stmt::Item(item) => {
                    steps.push(Step::MacroDefinition(
                        self.inner_item(item, budget, outline),
                    ));
                    continue;
                }
                syn::Stmt::Local(local) => &local.attrs,
                syn::Stmt::Macro(call) => &call.attrs,
                syn::Stmt::Expr(expr, _) => attributes(expr),
            };
            if !self.cfg.keeps(attrs) {
                continue;
            }
            let before = self.scope.macros.clone();
            if let Some((call, semicolon)) = statement_call(&statement) {
                self.scope.macros = before.with_call(self.scope.module);
                calls.push(Pending {
                    call: call.into(),
                    semicolon,
                    is_tail: has_tail && matches!(*statement, syn::Stmt::Expr(_, None)),
                    place: (list, steps.len()),
                    before: before.clone(),
                    after: self.scope.macros.clone(),
                    budget: budget.clone(),
                });
            }
            steps.push(Step::Statement(statement, before, budget.clone()));
        }
        outline.lists.push(steps);
        let end = self.scope.macros.clone();
        for pending in calls {
            self.expand_statement(pending, outline);
        }
        end
    }

    /// Puts the output of a macro in the place of its call, and says whether it did.
    fn expand_statement(&mut self, pending: Pending, outline: &mut Outline<'a, '_>) -> bool {
        let (call, (list, at)) = (&pending.call, pending.place);
        self.scope.macros = pending.before.clone();
        let def = match self.map.resolve_macro(&self.scope, &call.path) {
            _ if self.map.is_undetermined(&self.scope, &call.path) => {
                outline.waiting.push(pending);
                return false;
            }
            MacroTarget::Defined(def) => def,
            // rustc lets no expansion shadow one of these.
            MacroTarget::BuiltIn(name)
                if call.path.get_ident().is_some() && is_std_macro(name.as_str()) =>
            {
                pending.after.fill(&pending.before);
                return false;
            }
            _ => {
                outline.waiting.push(pending);
                return false;
            }
        };
        let expansion = self.map.expand(def, call, &self.scope, &pending.budget);
        let parsed = expansion.and_then(|(tokens, budget)| {
            let statements = match pending.is_tail.then(|| parse_expansion(tokens.clone())) {
                Some(Ok(tail)) => vec![syn::Stmt::Expr(tail, None)],
                _ => syn::Block::parse_within.parse2(tokens)?,
            };
            Ok((statements, budget))
        });
        outline.lists[list][at] = match parsed {
            Ok((mut statements, budget)) => {
                match statements.last_mut() {
                    Some(syn::Stmt::Expr(_, end)) => *end = end.or(pending.semicolon),
                    Some(syn::Stmt::Macro(last)) => {
                        last.semi_token = last.semi_token.or(pending.semicolon)
                    }
                    None if pending.semicolon.is_some() => {
                        let empty = syn::Expr::Verbatim(Default::default());
                        statements.push(syn::Stmt::Expr(empty, pending.semicolon))
                    }
                    _ => {}
                }
                let (inner, statements) =
                    (outline.lists.len(), statements.into_iter().map(Cow::Owned));
                let end = self.outline(statements.collect(), pending.is_tail, &budget, outline);
                pending.after.fill(&end);
                Step::Expansion(inner)
            }
            Err(error) => Step::Error(error, self.pos(self.map.call_span(call))),
        };
        true
    }

    fn inner_item(
        &mut self,
        item: &syn::Item,
        budget: &Budget,
        outline: &mut Outline<'a, '_>,
    ) -> DefinitionSite {
        let new = || Collector::for_block(self.map, &self.scope, outline.pos, budget.clone());
        let collector = outline.collector.get_or_insert_with(new);
        let site = self.locals.announce_macro(self.owner);
        collector.move_to(self.scope.macros.clone(), budget.clone());
        collector.collect(item.to_token_stream(), site);
        self.scope = collector.scope().clone();
        site
    }

    fn statement(&mut self, statement: &syn::Stmt) -> Option<Statement> {
        let (expr, semicolon) = match statement {
            syn::Stmt::Item(_) => return None,
            // A lone semicolon.
            syn::Stmt::Expr(syn::Expr::Verbatim(tokens), semicolon) if tokens.is_empty() => {
                (self.expr(&syn::parse_quote!(())), semicolon)
            }
            syn::Stmt::Expr(expr, semicolon) => (self.expr(expr), semicolon),
            syn::Stmt::Macro(call) => (self.macro_call(&call.mac), &call.semi_token),
            syn::Stmt::Local(local) => {
                let init = local.init.as_ref();
                let value = init.map(|init| self.expr(&init.expr));
                let otherwise = init
                    .and_then(|init| init.diverge.as_ref())
                    .map(|(_, e)| self.expr(e));
                let (pat, ty) = self.annotated_pat(&local.pat);
                return Some(Statement::Let {
                    pat,
                    ty,
                    value,
                    otherwise,
                });
            }
        };
        Some(if semicolon.is_some() {
            Statement::Semi(expr)
        } else {
            Statement::Expr(expr)
        })
    }
}
