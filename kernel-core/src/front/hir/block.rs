//! Blocks: their items first, as those are visible throughout, then their statements.

use std::borrow::Cow;

use quote::ToTokens;
use syn::parse::Parser;

use super::expr::attributes;
use super::*;
use crate::front::names::{Collector, MacroTarget};
use crate::front::syntax::hygiene::DefinitionSite;

#[expect(
    clippy::large_enum_variant,
    reason = "nearly every step is a statement"
)]
enum Step<'s> {
    Statement(Cow<'s, syn::Stmt>, Scope, Budget),
    MacroDefinition(DefinitionSite),
    Fault(Fault, Pos),
}

/// A block after its statement macros are expanded and its items collected.
struct Outline<'a, 's> {
    pos: Pos,
    collector: Option<Collector<'a>>,
    steps: Vec<Step<'s>>,
}

impl<'a> Lowerer<'a> {
    pub(super) fn block(&mut self, block: &syn::Block, label: Option<&syn::Label>) -> ExprId {
        let pos = self.pos(block.brace_token.span.open());
        let (outer, budget) = (self.scope.clone(), self.budget.clone());
        let mut outline = Outline {
            pos,
            collector: None,
            steps: Vec::new(),
        };
        for statement in &block.stmts {
            self.outline(Cow::Borrowed(statement), &budget, &mut outline);
        }
        let module = outline.collector.take().map(|collector| {
            let module = collector.scope().module;
            collector.finish();
            module
        });
        let kind = self.scoped(|this| {
            let label = label.map(|label| this.locals.push_target(Some(label), false));
            if let Some(module) = module {
                this.locals.push_module(module);
            }
            let mut statements = Vec::new();
            for step in outline.steps {
                match step {
                    Step::MacroDefinition(site) => this.locals.reach_macro(site),
                    Step::Fault(fault, pos) => {
                        statements.push(Statement::Unit(this.fault(fault, pos)))
                    }
                    Step::Statement(statement, scope, budget) => {
                        this.scope = Scope {
                            module: module.unwrap_or(scope.module),
                            ..scope
                        };
                        this.budget = budget;
                        statements.extend(this.statement(&statement));
                    }
                }
            }
            let tail = match statements.pop_if(|last| matches!(last, Statement::Unit(_))) {
                Some(Statement::Unit(tail)) => Some(tail),
                _ => None,
            };
            ExprKind::Block {
                label,
                statements,
                tail,
            }
        });
        (self.scope, self.budget) = (outer, budget);
        self.add(kind, pos)
    }

    fn outline<'s>(
        &mut self,
        statement: Cow<'s, syn::Stmt>,
        budget: &Budget,
        outline: &mut Outline<'a, 's>,
    ) {
        let (attrs, call) = match &*statement {
            syn::Stmt::Item(item) => return self.inner_item(item, budget, outline),
            syn::Stmt::Local(local) => (&local.attrs[..], None),
            syn::Stmt::Macro(call) => (&call.attrs[..], Some((&call.mac, call.semi_token))),
            syn::Stmt::Expr(syn::Expr::Macro(call), end) => {
                (&call.attrs[..], Some((&call.mac, *end)))
            }
            syn::Stmt::Expr(expr, _) => (attributes(expr), None),
        };
        if !self.cfg.keeps(attrs) {
            return;
        }
        let target = call.map(|(call, _)| self.map.resolve_macro(&self.scope, &call.path));
        let (Some(MacroTarget::Rules(def)), Some((call, semicolon))) = (target, call) else {
            return outline.steps.push(Step::Statement(
                statement,
                self.scope.clone(),
                budget.clone(),
            ));
        };
        let span = call.path.segments[0].ident.span();
        let expansion = self.map.expand(def, &call.tokens, span, budget);
        match expansion
            .and_then(|(tokens, budget)| Ok((syn::Block::parse_within.parse2(tokens)?, budget)))
        {
            Ok((mut statements, budget)) => {
                match statements.last_mut() {
                    Some(syn::Stmt::Expr(_, end)) => *end = end.or(semicolon),
                    Some(syn::Stmt::Macro(last)) => last.semi_token = last.semi_token.or(semicolon),
                    _ => {}
                }
                statements
                    .into_iter()
                    .for_each(|inner| self.outline(Cow::Owned(inner), &budget, outline));
            }
            Err(fault) => outline.steps.push(Step::Fault(fault, self.pos(span))),
        }
    }

    fn inner_item(&mut self, item: &syn::Item, budget: &Budget, outline: &mut Outline<'a, '_>) {
        let new = || Collector::for_block(self.map, &self.scope, outline.pos, budget.clone());
        let collector = outline.collector.get_or_insert_with(new);
        let site = self.locals.announce_macro(self.owner);
        collector.collect(item.to_token_stream(), site);
        self.scope = collector.scope().clone();
        outline.steps.push(Step::MacroDefinition(site));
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
            Statement::Discard(expr)
        } else {
            Statement::Unit(expr)
        })
    }
}
