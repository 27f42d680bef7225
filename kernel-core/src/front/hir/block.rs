//! Lowers blocks. This mirrors `rustc_ast_lowering::block`, together with the expansion of
//! statement macros.
//!
//! A block's items are visible throughout it, and a statement macro may both define items and be
//! named by a later one. So a block takes two passes. The first collects the items and expands the
//! statement macros, retrying any whose path does not resolve until there is no more progress. Its
//! result is a list of [`Step`]s, which the second pass lowers in order.
//!
//! ```text
//! {
//!     make!();                    // is expanded after the import below is collected
//!     f();                        // sees the `f` that `make!` defines
//!     use crate::macros::make;
//! }
//! ```

use std::borrow::Cow;

use quote::ToTokens;
use syn::parse::Parser;

use super::expr::attributes;
use super::macros::parse_expansion;
use super::*;
use crate::front::names::{DefCollector, MacroCall, MacroRes, MacroRulesScope};
use crate::front::syntax::hygiene::DefinitionSite;
use crate::front::syntax::std_macros::is_std_macro;

#[expect(
    clippy::large_enum_variant,
    reason = "nearly every step is a statement"
)]
enum Step<'s> {
    Statement(Cow<'s, syn::Stmt>, MacroRulesScope, Budget),
    MacroDefinition(DefinitionSite),
    /// The output of a macro, as the index of its list of steps.
    Expansion(usize),
    Error(DeferredError, Pos),
}

/// A statement that calls a macro.
struct StmtMacro {
    call: MacroCall,
    semicolon: Option<syn::Token![;]>,
    /// Whether it is the block's tail expression. An output such as `{ 1 } - 1` is then one
    /// expression, not two statements.
    is_tail: bool,
    /// The index of its list of steps, and its index in that list.
    place: (usize, usize),
    before: MacroRulesScope,
    after: MacroRulesScope,
    budget: Budget,
}

/// The state of the first pass over a block, which expands statement macros and collects items.
struct BlockItems<'a, 's> {
    pos: Pos,
    collector: Option<DefCollector<'a>>,
    /// The block's own steps, then those of each expansion.
    lists: Vec<Vec<Step<'s>>>,
    /// The calls whose macros have not been resolved yet.
    waiting: Vec<StmtMacro>,
}

impl<'s> BlockItems<'_, 's> {
    /// Moves the steps of a list to `steps`, and replaces each expansion by its own steps.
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

impl<'a> LoweringContext<'a> {
    pub(super) fn block(&mut self, block: &syn::Block, label: Option<&syn::Label>) -> ExprId {
        let brace = block.brace_token.span.open();
        let (pos, edition) = (self.pos(brace), self.map.files.edition(brace));
        let (outer, budget) = (self.scope.clone(), self.budget.clone());
        let mut items = BlockItems {
            pos,
            collector: None,
            lists: Vec::new(),
            waiting: Vec::new(),
        };
        let statements = block.stmts.iter().map(Cow::Borrowed).collect();
        self.collect_items(statements, true, &budget, &mut items);
        loop {
            let mut progress = false;
            for stmt in std::mem::take(&mut items.waiting) {
                progress |= self.expand_statement(stmt, &mut items);
            }
            if !progress {
                break;
            }
        }
        let module = items.collector.take().map(|_| self.scope.module);
        let mut steps = Vec::new();
        items.flatten(0, &mut steps);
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
            let is_tail = |last: &mut _| matches!(last, Statement::Expr(_)) && !ends_in_item;
            let tail = match statements.pop_if(is_tail) {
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

    /// Runs the first pass over `statements`, adding a list of steps for them. Returns the
    /// `macro_rules!` scope at their end. With `has_tail`, a last macro call without a semicolon is
    /// an expression.
    fn collect_items<'s>(
        &mut self,
        statements: Vec<Cow<'s, syn::Stmt>>,
        has_tail: bool,
        budget: &Budget,
        items: &mut BlockItems<'a, 's>,
    ) -> MacroRulesScope {
        let (list, mut steps, mut calls) = (items.lists.len(), Vec::new(), Vec::new());
        for statement in statements {
            let attrs = match &*statement {
                syn::Stmt::Item(item) => {
                    let site = self.inner_item(item, budget, items);
                    steps.push(Step::MacroDefinition(site));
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
                self.scope.macros = before.with_invocation(self.scope.module);
                calls.push(StmtMacro {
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
        items.lists.push(steps);
        let end = self.scope.macros.clone();
        for stmt in calls {
            self.expand_statement(stmt, items);
        }
        end
    }

    /// Replaces a statement macro by its output, or queues it if its path does not resolve yet.
    /// Returns whether it was expanded.
    fn expand_statement(&mut self, stmt: StmtMacro, items: &mut BlockItems<'a, '_>) -> bool {
        let (call, (list, at)) = (&stmt.call, stmt.place);
        self.scope.macros = stmt.before.clone();
        let target = self.map.resolve_macro(&self.scope, &call.path);
        let is_determined = !self.map.is_undetermined(&self.scope, &call.path);
        let def = match target {
            MacroRes::Def(def) if is_determined => def,
            // rustc forbids an expansion to shadow a macro of std, so this resolution is final.
            MacroRes::BuiltIn(name)
                if is_determined
                    && call.path.get_ident().is_some()
                    && is_std_macro(name.as_str()) =>
            {
                stmt.after.fill(&stmt.before);
                return false;
            }
            _ => {
                items.waiting.push(stmt);
                return false;
            }
        };
        let expansion = self.map.expand(def, call, &self.scope, &stmt.budget);
        let parsed = expansion.and_then(|(tokens, budget)| {
            let statements = match stmt.is_tail.then(|| parse_expansion(tokens.clone())) {
                Some(Ok(tail)) => vec![syn::Stmt::Expr(tail, None)],
                _ => syn::Block::parse_within.parse2(tokens)?,
            };
            Ok((statements, budget))
        });
        items.lists[list][at] = match parsed {
            Ok((mut statements, budget)) => {
                match statements.last_mut() {
                    Some(syn::Stmt::Expr(_, end)) => *end = end.or(stmt.semicolon),
                    Some(syn::Stmt::Macro(last)) => {
                        last.semi_token = last.semi_token.or(stmt.semicolon)
                    }
                    None if stmt.semicolon.is_some() => {
                        let empty = syn::Expr::Verbatim(Default::default());
                        statements.push(syn::Stmt::Expr(empty, stmt.semicolon))
                    }
                    _ => {}
                }
                let (inner, statements) =
                    (items.lists.len(), statements.into_iter().map(Cow::Owned));
                let end = self.collect_items(statements.collect(), stmt.is_tail, &budget, items);
                stmt.after.fill(&end);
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
        items: &mut BlockItems<'a, '_>,
    ) -> DefinitionSite {
        let new = || DefCollector::for_block(self.map, &self.scope, items.pos, budget.clone());
        let collector = items.collector.get_or_insert_with(new);
        let site = self.locals.announce_macro(self.owner);
        collector.move_to(self.scope.macros.clone(), budget.clone());
        collector.collect(item.to_token_stream(), site);
        self.scope = collector.scope().clone();
        site
    }

    fn statement(&mut self, statement: &syn::Stmt) -> Option<Statement> {
        let (expr, semicolon) = match statement {
            syn::Stmt::Item(_) => return None,
            // `syn` parses a lone semicolon as an empty verbatim expression.
            syn::Stmt::Expr(syn::Expr::Verbatim(tokens), semicolon) if tokens.is_empty() => {
                (self.expr(&syn::parse_quote!(())), semicolon)
            }
            syn::Stmt::Expr(expr, semicolon) => (self.expr(expr), semicolon),
            syn::Stmt::Macro(call) => (self.macro_call(&call.mac), &call.semi_token),
            syn::Stmt::Local(local) => {
                let init = local.init.as_ref();
                let value = init.map(|init| self.expr(&init.expr));
                let otherwise = init.and_then(|init| Some(self.expr(&init.diverge.as_ref()?.1)));
                let (pat, ty) = self.annotated_pat(&local.pat);
                return Some(Statement::Let {
                    pat,
                    ty,
                    value,
                    otherwise,
                });
            }
        };
        Some(match semicolon {
            Some(_) => Statement::Semi(expr),
            None => Statement::Expr(expr),
        })
    }
}
