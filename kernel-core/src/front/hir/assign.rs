//! Lowers assignments, and desugars destructuring ones as `rustc_ast_lowering::expr` does.

use syn::punctuated::Punctuated;

use super::expr::member_name;
use super::*;
use crate::front::names::{Namespace, Res};

fn is_rest(expr: &syn::Expr) -> bool {
    matches!(expr, syn::Expr::Range(range) if range.start.is_none() && range.end.is_none())
}

impl LoweringContext<'_> {
    /// Lowers an assignment. `(a, b) = e` becomes `{ let (x, y) = e; a = x; b = y; }`.
    pub(super) fn assignment(&mut self, expr: &syn::ExprAssign) -> ExprId {
        if !self.destructures(&expr.left) {
            let (place, value) = (self.expr(&expr.left), self.expr(&expr.right));
            let pos = self.tree.exprs[place].pos;
            return self.add(ExprKind::Assign(None, place, value), pos);
        }
        let pos = self.pos(expr.eq_token.span);
        let mut statements = Vec::new();
        let value = Some(self.expr(&expr.right));
        let pat = self.assignee(&expr.left, pos, &mut statements);
        let binding = Statement::Let {
            pat,
            ty: None,
            value,
            otherwise: None,
        };
        statements.insert(0, binding);
        self.sequence(statements, pos)
    }

    fn destructures(&self, expr: &syn::Expr) -> bool {
        use syn::Expr as S;
        match expr {
            S::Group(e) => self.destructures(&e.expr),
            S::Paren(e) => is_rest(&e.expr) || self.destructures(&e.expr),
            S::Path(e)
                if (e.path.get_ident()).is_some_and(|name| self.variable(name).is_some()) =>
            {
                false
            }
            S::Path(e) => {
                let found = (self.map).resolve_path(&self.scope, &e.path, Namespace::Value);
                matches!(found, Some(Res::Def(def)) if self.map.def(def).as_variant().is_some())
            }
            S::Array(_) | S::Call(_) | S::Infer(_) | S::Struct(_) | S::Tuple(_) => true,
            _ => false,
        }
    }

    fn assignee(&mut self, expr: &syn::Expr, pos: Pos, assignments: &mut Vec<Statement>) -> PatId {
        if !self.destructures(expr) {
            let (pat, local) = self.temporary(pos);
            let (place, value) = (self.expr(expr), self.local(local, pos));
            let assignment = self.add(ExprKind::Assign(None, place, value), pos);
            assignments.push(Statement::Semi(assignment));
            return pat;
        }
        let mut list = |this: &mut Self, exprs: &Punctuated<syn::Expr, _>| {
            let items = exprs.iter().filter(|e| !is_rest(e));
            PatList {
                items: items.map(|e| this.assignee(e, pos, assignments)).collect(),
                rest: exprs.iter().position(is_rest),
            }
        };
        let kind = match expr {
            syn::Expr::Group(e) => return self.assignee(&e.expr, pos, assignments),
            syn::Expr::Paren(e) if !is_rest(&e.expr) => {
                return self.assignee(&e.expr, pos, assignments);
            }
            syn::Expr::Tuple(e) => PatKind::Tuple(list(self, &e.elems)),
            syn::Expr::Array(e) => {
                let PatList { mut items, rest } = list(self, &e.elems);
                PatKind::Slice {
                    after: items.split_off(rest.unwrap_or(items.len())),
                    middle: rest.map(|_| self.add_pat(PatKind::Wild, pos)),
                    before: items,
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
                    let pat = self.assignee(&f.expr, pos, assignments);
                    (member_name(&f.member), pat)
                };
                let fields = e.fields.iter().map(field).collect();
                PatKind::Struct(self.path(&e.qself, &e.path), fields)
            }
            _ => PatKind::Wild,
        };
        self.add_pat(kind, pos)
    }
}
