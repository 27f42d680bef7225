//! Constant promotion, which gives a borrowed constant expression such as `&[1, 2]` static storage.
//!
//! This mirrors `rustc_mir_transform::promote_consts`, but decides on THIR.

use crate::front::infer::{ExprId, ExprKind};
use crate::front::lower::{Builder, Lowered, Place};
use crate::front::types::{Head, Mutability};

/// The functions of std whose calls can be promoted. rustc marks them `#[rustc_promotable]`.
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
    /// Returns a place in constant memory that holds the value of `expr`, if Rust promotes it.
    pub fn promoted(&mut self, expr: ExprId) -> Option<Lowered<Place>> {
        if self.is_constant || !self.is_promotable(expr) {
            return None;
        }
        // An expression that fails to evaluate stays where it is, and panics only if it is reached.
        let constant = self.evaluate(expr).ok()?;
        let address = self.constant_address(&constant);
        Some(self.place_at(address, None, self.ty(expr)))
    }

    /// Whether `expr` consists only of constants, with no destructor and no interior mutability.
    fn is_promotable(&self, expr: ExprId) -> bool {
        let all = |operands: &[ExprId]| operands.iter().all(|&operand| self.is_promotable(operand));
        let layout = || self.program.layout(self.ty(expr));
        match &self.body.exprs[expr].kind {
            ExprKind::Literal(_)
            | ExprKind::FnItem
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
            ExprKind::Aggregate { fields, base, .. } => {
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

    /// Whether the place `expr` is a static or a field of one, possibly through reborrows.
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
}
