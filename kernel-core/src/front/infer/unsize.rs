//! Decides which pointer types unsize to which.
//!
//! rustc asks the trait solver for `CoerceUnsized` and `Unsize`. Users cannot implement those, so
//! their built-in rules are applied directly here.

use super::*;
use crate::front::types::Predicate;

impl FnCtxt<'_> {
    /// Whether `ty` is known by now to be unsized.
    pub(super) fn is_unsized(&mut self, ty: Ty) -> bool {
        let ty = self.resolve_head(ty);
        self.solver.struct_tail(ty).is_unsized()
    }

    /// Whether a pointer to `from` unsizes to a pointer to `to`. If so, it unifies their common
    /// parts and registers the bounds of a trait object.
    pub(super) fn try_unsize(&mut self, from: Ty, to: Ty) -> bool {
        let (from, to) = (self.resolve_head(from), self.resolve_head(to));
        match (from.head(), to.head()) {
            (Head::Array, Head::Slice) => self.unify(from.args()[0], to.args()[0]),
            (_, Head::Dyn) if from.is_ty_var() || from.is_error() => false,
            (Head::Dyn, Head::Dyn) if self.unify(from, to) => false,
            // An upcast is no different, since a trait object implements its supertraits.
            (_, Head::Dyn) => {
                let bounds = self.program.existential_bounds(to, from);
                let is_seen = |bound: &&Predicate| !matches!(bound, Predicate::Error(..));
                bounds
                    .iter()
                    .filter(is_seen)
                    .for_each(|&bound| self.solver.register(bound));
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
        let fields = self.program.struct_field_types(adt);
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
                    self.unify(part.subst(from.args()), part.subst(to.args()));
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

    /// Like [`FnCtxt::try_unsize`], for two such wrappers. A wrapper's argument is either the
    /// pointee, as in `NonNull<T>`, or the pointer, as in `Cell<&T>`.
    pub(super) fn try_unsize_wrapped(&mut self, from: Ty, to: Ty) -> bool {
        if from.head() != to.head() || !self.wraps_pointer(to) {
            return false;
        }
        let (from, to) = (
            self.resolve_head(from.args()[0]),
            self.resolve_head(to.args()[0]),
        );
        match from.pointee().zip(to.pointee()) {
            Some((from, to)) => self.try_unsize(from, to),
            None => self.try_unsize_wrapped(from, to) || self.try_unsize(from, to),
        }
    }
}
