//! Assignment, which may take its value apart.

use super::expr::member_name;
use super::*;
use crate::front::names::{Namespace, Res};

fn is_rest(expr: &syn::Expr) -> bool {
    matches!(expr, syn::Expr::Range(range) if range.start.is_none() && range.end.is_none())
}

impl Lowerer<'_> {
    /// `(a, b) = e` is `{ let (x, y) = e; a = x; b = y; }`.
    pub(super) fn assignment(&mut self, expr: &syn::ExprAssign) -> ExprId {
        if !self.destructures(&expr.left) {
            let (place, value) = (self.expr(&expr.left), self.expr(&expr.right));
            return self.add(
                ExprKind::Assign(None, place, value),
                self.tree.exprs[place].pos,
            );
        }
        let pos = self.pos(expr.eq_token.span);
        let mut statements = Vec::new();
        let value = Some(self.expr(&expr.right));
        let pat = self.assignee(&expr.left, pos, &mut statements);
        statements.insert(
            0,
            Statement::Let {
                pat,
                ty: None,
                value,
                otherwise: None,
            },
        );
        self.sequence(statements, pos)
    }

    fn destructures(&self, expr: &syn::Expr) -> bool {
        use syn::Expr as S;
        match expr {
            S::Group(e) => self.destructures(&e.expr),
            S::Paren(e) => is_rest(&e.expr) || self.destructures(&e.expr),
            S::Path(e) => {
                e.path
                    .get_ident()
                    .is_none_or(|ident| self.variable(ident).is_none())
                    && {
                        let found = self
                            .map
                            .resolve_path(&self.scope, &e.path, Namespace::Value);
                        matches!(found, Some(Res::Def(def)) if self.map.def(def).as_variant().is_some())
                    }
            }
            _ => matches!(
                expr,
                S::Array(_) | S::Call(_) | S::Infer(_) | S::Struct(_) | S::Tuple(_)
            ),
        }
    }

    fn assignee(&mut self, expr: &syn::Expr, pos: Pos, assignments: &mut Vec<Statement>) -> PatId {
        if !self.destructures(expr) {
            let (pat, local) = self.temporary(pos);
            let (place, value) = (self.expr(expr), self.add(ExprKind::Local(local), pos));
            assignments.push(Statement::Semi(
                self.add(ExprKind::Assign(None, place, value), pos),
            ));
            return pat;
        }
        let mut list =
            |this: &mut Self, exprs: &syn::punctuated::Punctuated<syn::Expr, _>| PatList {
                rest: exprs.iter().position(is_rest),
                items: exprs
                    .iter()
                    .filter(|e| !is_rest(e))
                    .map(|e| this.assignee(e, pos, assignments))
                    .collect(),
            };
        let kind = match expr {
            syn::Expr::Group(e) => return self.assignee(&e.expr, pos, assignments),
            syn::Expr::Paren(e) if !is_rest(&e.expr) => {
                return self.assignee(&e.expr, pos, assignments);
            }
            syn::Expr::Tuple(e) => PatKind::Tuple(list(self, &e.elems)),
            syn::Expr::Array(e) => {
                let PatList {
                    items: mut before,
                    rest,
                } = list(self, &e.elems);
                let after = before.split_off(rest.unwrap_or(before.len()));
                PatKind::Slice {
                    before,
                    middle: rest.map(|_| self.add_pat(PatKind::Wild, pos)),
                    after,
                }
            }
            syn::Expr::Call(e) => match &*e.func {
                syn::Expr::Path(path) => {
                    PatKind::TupleStruct(self.path(&path.qself, &path.path), list(self, &e.args))
                }
                _ => PatKind::Error(DeferredError::invalid("this cannot be assigned to")),
            },
            syn::Expr::Struct(e) => {
                let field = |f: &syn::FieldValue| {
                    (
                        member_name(&f.member),
                        self.assignee(&f.expr, pos, assignments),
                    )
                };
                let fields = e.fields.iter().map(field).collect();
                PatKind::Struct(self.path(&e.qself, &e.path), fields)
            }
            _ => PatKind::Wild,
        };
        self.add_pat(kind, pos)
    }
}
