//! Which types unsize to which: rustc's `Unsize` and `CoerceUnsized`.

use super::*;
use crate::front::types::Predicate;

impl Checker<'_> {
    /// Whether `ty` is known by now to be unsized.
    pub(super) fn is_unsized(&mut self, ty: Ty) -> bool {
        let ty = self.known(ty);
        self.solver.struct_tail(ty).is_unsized()
    }

    /// If a pointer to `from` unsizes to one to `to`, draws the conclusions and says so.
    pub(super) fn try_unsize(&mut self, from: Ty, to: Ty) -> bool {
        let (from, to) = (self.known(from), self.known(to));
        match (from.head(), to.head()) {
            (Head::Array, Head::Slice) => self.solver.table.unify(from.args()[0], to.args()[0]),
            (_, Head::Dyn) if from.is_open() || from.is_unknown() => false,
            (Head::Dyn, Head::Dyn) if self.solver.table.unify(from, to) => false,
            // An upcast is no different, since a trait object implements its supertraits.
            (_, Head::Dyn) => {
                let bounds = self.program.existential_bounds(to, from);
                let is_seen = |bound: &&Predicate| !matches!(bound, Predicate::Foreign(..));
                bounds
                    .iter()
                    .filter(is_seen)
                    .for_each(|&bound| self.solver.require(bound));
                true
            }
            (Head::Adt(a), Head::Adt(b)) if a == b && self.program.may_be_unsized(a) => {
                self.try_unsize_struct(a, from, to)
            }
            _ => false,
        }
    }

    /// A struct unsizes if its last field does, and the others stay as they are.
    fn try_unsize_struct(&mut self, adt: DefId, from: Ty, to: Ty) -> bool {
        let fields = self.program.field_types(self.program.variant(adt, 0).0);
        let Some((last, others)) = fields.split_last().filter(|_| self.is_unsized(to)) else {
            return false;
        };
        let [source, target] = [from, to].map(|ty| self.solver.normalize(last.subst(ty.args())));
        if !self.try_unsize(source, target) {
            return false;
        }
        for field in others {
            field.rewrite(Ty::has_param, &mut |part| {
                if let Head::Param(_) = part.head() {
                    self.solver
                        .table
                        .unify(part.subst(from.args()), part.subst(to.args()));
                }
                part
            });
        }
        true
    }

    /// Whether `ty` is one of the library's types that coerce as a pointer inside them does.
    pub(super) fn wraps_pointer(&self, ty: Ty) -> bool {
        matches!(ty.head(), Head::Adt(adt) if self.program.def(adt).has_library_attr("coerce_unsized"))
    }

    /// The same as `try_unsize` for two such types. The argument of each is what the pointer
    /// points to, as in `NonNull<T>`, or else the pointer, as in `Cell<&T>`.
    pub(super) fn try_unsize_wrapped(&mut self, from: Ty, to: Ty) -> bool {
        if from.head() != to.head() || !self.wraps_pointer(to) {
            return false;
        }
        let (from, to) = (self.known(from.args()[0]), self.known(to.args()[0]));
        match from.pointee().zip(to.pointee()) {
            Some((from, to)) => self.try_unsize(from, to),
            None => self.try_unsize_wrapped(from, to) || self.try_unsize(from, to),
        }
    }
}
