//! Inference variables and unification, like the type variable table of `rustc_infer`.
//!
//! There is no subtyping, because lifetimes are ignored.
//!
//! An error type unifies with anything. Had the real type been known, it might have bound the
//! variables on the other side, so those are recorded as tainted. `infer::fallback` gives a tainted
//! variable no default, since `i32` might then differ from rustc's answer.

use std::cell::Cell;

use crate::front::error::DeferredError;
use crate::front::types::{Head, Ty, VarKind};

/// The value of each inference variable, with an undo log for rolling back.
#[derive(Default)]
pub struct InferTable {
    count: Cell<u32>,
    values: Vec<Option<Ty>>,
    /// The variables that are bound, in the order in which they were.
    pub(super) undo_log: Vec<u32>,
    /// The types whose variables an error type might have decided, each with that error.
    pub tainted: Vec<(Ty, DeferredError)>,
}

#[derive(Clone, Copy)]
pub(super) struct Snapshot {
    undo_log: usize,
    tainted: usize,
}

impl InferTable {
    pub fn var(&self, kind: VarKind) -> Ty {
        Head::Var(self.count.replace(self.count.get() + 1), kind).into()
    }

    pub fn fresh(&self) -> Ty {
        self.var(VarKind::Any)
    }

    pub(super) fn snapshot(&self) -> Snapshot {
        Snapshot {
            undo_log: self.undo_log.len(),
            tainted: self.tainted.len(),
        }
    }

    pub(super) fn roll_back(&mut self, to: Snapshot) {
        self.undo_log
            .drain(to.undo_log..)
            .for_each(|var| self.values[var as usize] = None);
        self.tainted.truncate(to.tainted);
    }

    /// Replaces `ty` by its value, for as long as it is a bound variable.
    pub fn shallow_resolve(&self, mut ty: Ty) -> Ty {
        while let Head::Var(var, _) = ty.head()
            && let Some(Some(value)) = self.values.get(var as usize)
        {
            ty = *value;
        }
        ty
    }

    /// Replaces every bound variable in `ty` by its value.
    pub fn resolve(&self, ty: Ty) -> Ty {
        ty.rewrite(Ty::has_var, &mut |part| match self.shallow_resolve(part) {
            value if value == part => part,
            value => self.resolve(value),
        })
    }

    /// Binds an unbound variable, without checking its kind.
    pub fn bind(&mut self, var: u32, value: Ty) {
        if self.values.len() <= var as usize {
            self.values.resize(self.count.get() as usize, None);
        }
        self.values[var as usize] = Some(value);
        self.undo_log.push(var);
    }

    pub fn taint(&mut self, ty: Ty, error: DeferredError) {
        if ty.has_var() || ty.has_closure() {
            self.tainted.push((ty, error));
        }
    }

    /// The error that tainted a type most recently. It probably explains why a variable is unbound.
    pub fn last_taint(&self) -> Option<DeferredError> {
        self.tainted.last().map(|taint| taint.1)
    }

    /// Makes two types equal, or changes nothing.
    pub fn unify(&mut self, a: Ty, b: Ty) -> bool {
        self.unify_all(&[a], &[b])
    }

    pub fn unify_all(&mut self, a: &[Ty], b: &[Ty]) -> bool {
        let before = self.snapshot();
        let unified = self.relate_all(a, b);
        if !unified {
            self.roll_back(before);
        }
        unified
    }

    fn relate_all(&mut self, a: &[Ty], b: &[Ty]) -> bool {
        a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| self.relate(a, b))
    }

    fn relate(&mut self, a: Ty, b: Ty) -> bool {
        let (a, b) = (self.shallow_resolve(a), self.shallow_resolve(b));
        let (var, value) = match (a.head(), b.head()) {
            _ if a == b => return true,
            (Head::Error(error), _) | (_, Head::Error(error)) => {
                [a, b].into_iter().for_each(|ty| self.taint(ty, error));
                return true;
            }
            // The newer variable points to the older, which keeps chains short.
            (Head::Var(x, k), Head::Var(y, l)) if k == l && x > y => (x, b),
            (Head::Var(_, k), Head::Var(y, l)) if k == l => (y, a),
            (Head::Var(var, VarKind::Any), _) => (var, b),
            (_, Head::Var(var, VarKind::Any)) => (var, a),
            (Head::Var(var, VarKind::Int), Head::Int(_))
            | (Head::Var(var, VarKind::Float), Head::Float(_)) => (var, b),
            (Head::Int(_), Head::Var(var, VarKind::Int))
            | (Head::Float(_), Head::Var(var, VarKind::Float)) => (var, a),
            (x, y) => return x == y && self.relate_all(a.args(), b.args()),
        };
        let (value, mut occurs) = (self.resolve(value), false);
        value.for_each_var(|_, other, _| occurs |= other == var);
        if !occurs {
            self.bind(var, value);
        }
        !occurs
    }
}
