//! Inference variables.

use std::cell::Cell;

use crate::front::intern::DeferredError;
use crate::front::types::{Head, Ty, VarKind};

/// What each variable stands for, with a trail by which changes are undone.
#[derive(Default)]
pub struct Table {
    count: Cell<u32>,
    values: Vec<Option<Ty>>,
    /// The variables that have a value, in the order that they got it.
    pub(super) trail: Vec<u32>,
    /// Types that met an unknown one, which might have decided their variables.
    pub tainted: Vec<(Ty, DeferredError)>,
}

#[derive(Clone, Copy)]
pub(super) struct Snapshot {
    trail: usize,
    tainted: usize,
}

impl Table {
    pub fn var(&self, kind: VarKind) -> Ty {
        Head::Var(self.count.replace(self.count.get() + 1), kind).into()
    }

    pub fn fresh(&self) -> Ty {
        self.var(VarKind::Any)
    }

    pub(super) fn snapshot(&self) -> Snapshot {
        Snapshot {
            trail: self.trail.len(),
            tainted: self.tainted.len(),
        }
    }

    pub(super) fn roll_back(&mut self, to: Snapshot) {
        self.trail
            .drain(to.trail..)
            .for_each(|var| self.values[var as usize] = None);
        self.tainted.truncate(to.tainted);
    }

    /// `ty`, or what it stands for if it is a variable.
    pub fn shallow(&self, mut ty: Ty) -> Ty {
        while let Head::Var(var, _) = ty.head()
            && let Some(Some(value)) = self.values.get(var as usize)
        {
            ty = *value;
        }
        ty
    }

    /// `ty` with all that is known filled in.
    pub fn resolve(&self, ty: Ty) -> Ty {
        ty.rewrite(Ty::has_var, &mut |part| match self.shallow(part) {
            value if value == part => part,
            value => self.resolve(value),
        })
    }

    /// Gives an unbound variable a value, whatever its kind.
    pub fn bind(&mut self, var: u32, value: Ty) {
        if self.values.len() <= var as usize {
            self.values.resize(self.count.get() as usize, None);
        }
        self.values[var as usize] = Some(value);
        self.trail.push(var);
    }

    pub fn taint(&mut self, ty: Ty, error: DeferredError) {
        if ty.has_var() || ty.has_closure() {
            self.tainted.push((ty, error));
        }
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
        let (a, b) = (self.shallow(a), self.shallow(b));
        let (var, value) = match (a.head(), b.head()) {
            _ if a == b => return true,
            (Head::Unknown(error), _) | (_, Head::Unknown(error)) => {
                [a, b].into_iter().for_each(|ty| self.taint(ty, error));
                return true;
            }
            // The newer variable points to the older, which keeps chains short.
            (Head::Var(x, k), Head::Var(y, l)) if k == l => {
                if x > y {
                    (x, b)
                } else {
                    (y, a)
                }
            }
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
