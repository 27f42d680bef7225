//! Constructors for the HIR nodes that desugaring generates, like the `expr_*` and `pat_*` helpers
//! of `rustc_ast_lowering`.

use super::*;

impl LoweringContext<'_> {
    pub(super) fn add(&mut self, kind: ExprKind, pos: Pos) -> ExprId {
        self.tree.exprs.alloc(Expr { kind, pos })
    }

    pub(super) fn add_pat(&mut self, kind: PatKind, pos: Pos) -> PatId {
        self.tree.pats.alloc(Pat { kind, pos })
    }

    pub(super) fn error(&mut self, error: DeferredError, pos: Pos) -> ExprId {
        self.add(ExprKind::Error(error, Vec::new()), pos)
    }

    pub(super) fn literal(&mut self, literal: Literal, pos: Pos) -> ExprId {
        self.add(ExprKind::Literal(literal, None), pos)
    }

    pub(super) fn local(&mut self, local: LocalId, pos: Pos) -> ExprId {
        self.add(ExprKind::Local(local), pos)
    }

    /// `&value`
    pub(super) fn borrow(&mut self, value: ExprId) -> ExprId {
        let kind = ExprKind::Borrow(Pointer::Reference, Mutability::Shared, value);
        self.add(kind, self.tree.exprs[value].pos)
    }

    /// A new variable that no name refers to, and the pattern that binds it.
    pub(super) fn temporary(&mut self, pos: Pos) -> (PatId, LocalId) {
        let local = self.tree.locals.alloc(Local { name: None });
        let binding = PatKind::Binding {
            local,
            by_ref: None,
            is_mut: false,
            inner: None,
        };
        (self.add_pat(binding, pos), local)
    }

    /// A block without a tail expression.
    pub(super) fn sequence(&mut self, statements: Vec<Statement>, pos: Pos) -> ExprId {
        let block = ExprKind::Block {
            label: None,
            statements,
            tail: None,
            edition: STD_EDITION,
        };
        self.add(block, pos)
    }

    pub(super) fn core_path(&mut self, path: &'static str, pos: Pos) -> ExprId {
        self.add(ExprKind::Path(PathRef::Core(path)), pos)
    }

    pub(super) fn call_core(&mut self, path: &'static str, args: Vec<ExprId>, pos: Pos) -> ExprId {
        let callee = self.core_path(path, pos);
        self.add(ExprKind::Call(callee, args), pos)
    }

    pub(super) fn core_struct(
        &mut self,
        path: &'static str,
        fields: Vec<(Name, ExprId)>,
        pos: Pos,
    ) -> ExprId {
        let (path, base) = (PathRef::Core(path), None);
        self.add(ExprKind::Struct { path, fields, base }, pos)
    }

    /// `Variant(payload) => body`
    pub(super) fn variant_arm(
        &mut self,
        variant: &'static str,
        payload: Option<PatId>,
        body: ExprId,
    ) -> Arm {
        let pat = PatKind::TupleStruct(PathRef::Core(variant), PatList::of(payload));
        Arm::new(self.add_pat(pat, self.tree.exprs[body].pos), body)
    }

    /// `match (values..) { (pats..) => body }`, which keeps the values' temporaries alive while
    /// `body` runs.
    pub(super) fn match_tuple(
        &mut self,
        values: Vec<ExprId>,
        pats: Vec<PatId>,
        body: ExprId,
        pos: Pos,
    ) -> ExprId {
        let arm = Arm::new(self.add_pat(PatKind::Tuple(PatList::of(pats)), pos), body);
        let tuple = self.add(ExprKind::Tuple(values), pos);
        self.add(ExprKind::Match(tuple, vec![arm]), pos)
    }
}

impl Arm {
    pub(super) fn new(pat: PatId, body: ExprId) -> Arm {
        let guard = None;
        Arm { pat, guard, body }
    }
}

impl PatList {
    fn of(items: impl IntoIterator<Item = PatId>) -> PatList {
        let items = items.into_iter().collect();
        PatList { items, rest: None }
    }
}
