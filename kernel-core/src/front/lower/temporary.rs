//! Temporaries: how long they live, and which are constants that live for ever.

use super::emit::Lowered;
use super::function::Builder;
use super::place::Place;
use crate::front::infer::{ExprId, ExprKind, PatId, PatKind};
use crate::front::types::{Head, Mutability};

/// The functions of std whose calls count as constants.
const PROMOTED_CALLS: &[&str] = &[
    "align_of",
    "from_bytes_with_nul_unchecked",
    "max_value",
    "min_value",
    "null",
    "null_mut",
    "size_of",
];

impl Builder<'_, '_> {
    /// A place for the value of an expression that is not one.
    pub(super) fn temporary(&mut self, expr: ExprId, access: Mutability) -> Lowered<Place> {
        let is_named = matches!(
            self.body.exprs[expr].kind,
            ExprKind::Const(..) | ExprKind::ConstBlock(_)
        );
        if is_named
            && access == Mutability::Shared
            && let Some(place) = self.promoted(expr)
        {
            return place;
        }
        let value = self.value(expr)?;
        let place = self.spill(value, self.ty(expr))?;
        let place = self.own(
            place,
            self.extended
                .get(&expr)
                .copied()
                .unwrap_or(self.temporary_scope),
        )?;
        self.mark(&place, true);
        Ok(place)
    }

    /// A place in static memory that holds the value of `expr`, if Rust gives it one.
    pub(super) fn promoted(&mut self, expr: ExprId) -> Option<Lowered<Place>> {
        if self.is_constant || !self.is_promotable(expr) {
            return None;
        }
        // Arithmetic that fails stays where it is, and panics only if it is reached.
        let constant = self.evaluate(expr).ok()?;
        let address = self.constant_address(&constant);
        Some(self.place_at(address, None, self.ty(expr)))
    }

    /// Whether `expr` is made of constants alone, with no destructor and nothing that can change.
    fn is_promotable(&self, expr: ExprId) -> bool {
        let all = |operands: &[ExprId]| operands.iter().all(|&operand| self.is_promotable(operand));
        let layout = || self.program.layout(self.ty(expr));
        match &self.body.exprs[expr].kind {
            ExprKind::Literal(_)
            | ExprKind::Item
            | ExprKind::ConstParam(_)
            | ExprKind::OffsetOf(_) => true,
            ExprKind::Closure(index) => self.body.closures[*index as usize].captures.is_empty(),
            // An address is not known as a number until the kernel runs.
            ExprKind::Cast(a)
                if self.ty(expr).is_integer()
                    && matches!(self.ty(*a).head(), Head::Ptr(_) | Head::FnPtr) =>
            {
                false
            }
            ExprKind::Const(..) | ExprKind::ConstBlock(_) => {
                layout().is_ok_and(|layout| !layout.needs_drop && !layout.has_cell)
            }
            ExprKind::Construct { fields, base, .. } => {
                let has_destructor = matches!(self.ty(expr).head(), Head::Adt(def)
                    if self.program.has_destructor(def) || def == self.program.core("cell::UnsafeCell"));
                !has_destructor
                    && fields.iter().all(|field| self.is_promotable(field.1))
                    && all(base.as_slice())
            }
            ExprKind::Borrow(Mutability::Shared, place) if self.is_in_static(*place) => true,
            // A copy of a static would have another address.
            _ if self.is_in_static(expr) => false,
            ExprKind::Repeat(a)
            | ExprKind::Field(a, _)
            | ExprKind::Unsize(a)
            | ExprKind::Reify(a)
            | ExprKind::Cast(a)
            | ExprKind::Unary(_, a)
            | ExprKind::Borrow(Mutability::Shared, a) => all(&[*a]),
            ExprKind::Deref(a) => {
                matches!(
                    self.body.exprs[*a].kind,
                    ExprKind::Borrow(..) | ExprKind::Literal(_)
                ) && all(&[*a])
            }
            ExprKind::Call(function, args) => {
                let Head::FnItem(def) = function.head() else {
                    return false;
                };
                let item = self.program.def(def);
                let is_listed =
                    item.krate.is_library() && PROMOTED_CALLS.contains(&item.name.as_str());
                (is_listed || def == self.program.core("ops::RangeInclusive::new")) && all(args)
            }
            ExprKind::Binary(_, a, b) | ExprKind::Index(a, b) => all(&[*a, *b]),
            ExprKind::Block {
                label: None,
                statements,
                tail: Some(tail),
                ..
            } => statements.is_empty() && all(&[*tail]),
            _ => false,
        }
    }

    /// Whether the place `expr` is a static or a field of one, maybe borrowed again.
    fn is_in_static(&self, expr: ExprId) -> bool {
        match self.body.exprs[expr].kind {
            ExprKind::Static(_) => true,
            ExprKind::Field(base, _) => self.is_in_static(base),
            ExprKind::Deref(pointer) => {
                matches!(self.body.exprs[pointer].kind, ExprKind::Borrow(_, place) if self.is_in_static(place))
            }
            _ => false,
        }
    }

    /// Gives the temporaries that a `let` borrows the lifetime of its block, `scope`.
    pub(super) fn extend_let(&mut self, pat: PatId, value: ExprId, scope: usize) {
        if self.borrows_in_place(pat) {
            self.extend_place(value, scope)
        } else {
            self.extend_borrows(value, scope)
        }
    }

    fn borrows_in_place(&self, pat: PatId) -> bool {
        match &self.body.pats[pat].kind {
            PatKind::Binding {
                by_ref: Some(_), ..
            } => true,
            PatKind::Deref(_) => false,
            kind => kind
                .children()
                .into_iter()
                .any(|child| self.borrows_in_place(child)),
        }
    }

    fn extend_place(&mut self, expr: ExprId, scope: usize) {
        use ExprKind::{Deref, Field, Index, UserDeref, UserIndex};
        match self.body.exprs[expr].kind {
            Field(base, _)
            | Deref(base)
            | Index(base, _)
            | UserDeref(base)
            | UserIndex(base, ..) => self.extend_place(base, scope),
            _ => {
                self.extended.insert(expr, scope);
                self.extend_borrows(expr, scope);
            }
        }
    }

    fn extend_borrows(&mut self, expr: ExprId, scope: usize) {
        let operands = match &self.body.exprs[expr].kind {
            ExprKind::Borrow(_, place) => return self.extend_place(*place, scope),
            ExprKind::Construct { fields, .. } => fields.iter().map(|field| field.1).collect(),
            ExprKind::Cast(operand) | ExprKind::Unsize(operand) => vec![*operand],
            ExprKind::Block { tail, .. } => Vec::from_iter(*tail),
            ExprKind::If(_, then, otherwise, _) => [*then].into_iter().chain(*otherwise).collect(),
            ExprKind::Match(arguments, _)
                if let Head::Adt(adt) = self.body.exprs[expr].ty.head()
                    && self.program.def(adt).has_library_attr("format_template") =>
            {
                vec![*arguments]
            }
            ExprKind::Match(_, arms) => arms.iter().map(|arm| arm.body).collect(),
            _ => Vec::new(),
        };
        operands
            .into_iter()
            .for_each(|operand| self.extend_borrows(operand, scope));
    }
}
