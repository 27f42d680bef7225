//! `Sized`, the auto traits, and the library's other `#[stand_in]` impls.
//!
//! rustc has checked every bound that must hold, so the device library gets by with blanket impls,
//! marked `#[stand_in]`, that cover more types than the real ones do. That is wrong only where a
//! bound chooses between two methods. For that case, this file works out what the real impl
//! requires, as rustc does from the constituent types for an auto trait, or records that the answer
//! is uncertain.

use super::Solver;
use crate::front::error::DeferredError;
use crate::front::types::{Head, Mutability, Predicate, TraitRef, Ty, is_auto_trait};

/// The longest array that has a `Default`.
const DEFAULT_ARRAY_LENGTH: u64 = 32;
/// The longest tuple that is `Zeroable`, and the longest that has `TypeInfo`.
const ZEROABLE_TUPLE_LENGTH: usize = 8;
const TYPE_INFO_TUPLE_LENGTH: usize = 12;

impl Solver<'_> {
    /// Like `Program::struct_tail`, but it also looks through projections that can be normalised.
    pub fn struct_tail(&mut self, ty: Ty) -> Ty {
        let ty = self.table.resolve(ty);
        match self.program.struct_tail(ty) {
            tail if tail == ty || !matches!(tail.head(), Head::Projection(_)) => tail,
            alias => {
                let normal = self.normalize(alias);
                self.struct_tail(normal)
            }
        }
    }

    /// Whether `ty` is `Sized` by the bounds in scope, or may turn out to be.
    pub(super) fn may_be_sized(&mut self, ty: Ty) -> bool {
        let program = self.program;
        let ty = self.struct_tail(ty);
        // The device library omits `Sized` bounds that only rustc would need, so its code is
        // trusted.
        let owner = (self.owner).filter(|&owner| !program.def(owner).krate.is_library());
        let needs_bound = match (ty.head(), owner) {
            (Head::Param(index), Some(owner)) => {
                let generics = program.generics(owner);
                (generics.params.get(index as usize)).is_some_and(|param| param.may_be_unsized)
            }
            (Head::Projection(def), Some(_)) => program.is_relaxed_alias(def),
            _ => return !ty.is_unsized(),
        };
        let may_imply_it = |clause: &Predicate| match clause {
            Predicate::Trait(bound) => bound.def == program.core("marker::Sized"),
            Predicate::Error(..) => true,
            Predicate::Projection(..) => false,
        };
        !needs_bound || self.where_clauses_on(ty).iter().any(may_imply_it)
    }

    /// Registers the obligations of the real impl that a `#[stand_in]` impl approximates, or sets
    /// `uncertainty` if they are not known. Returns false if there is certainly no real impl.
    pub(super) fn check_stand_in(&mut self, bound: TraitRef) -> bool {
        let (program, ty) = (self.program, self.table.resolve(bound.args[0]));
        let name = program.def(bound.def).name;
        let is_auto = is_auto_trait(program.def(bound.def));
        let is_bytemucks = name == "Pod" || name == "Zeroable";
        // An impl for one instance of a generic type turns off the automatic one for all.
        let has_own_impl = || {
            let impls = program.trait_impls(bound.def, &[ty]);
            (impls.iter()).any(|&def| program.type_of(def).head() == ty.head())
        };
        let (mut def, arity) = (bound.def, ty.args().len());
        let parts = match ty.head() {
            Head::Ref(_) if is_bytemucks => return false,
            Head::Bool | Head::Char if name == "Pod" => return false,
            Head::Tuple if name == "Pod" && arity > 0 => return false,
            Head::Tuple if name == "Zeroable" && arity > ZEROABLE_TUPLE_LENGTH => return false,
            Head::Tuple if name == "TypeInfo" && arity > TYPE_INFO_TUPLE_LENGTH => return false,
            Head::Int(_) | Head::Float(_) | Head::Var(..) => Some(Vec::new()),
            Head::Array if name == "Default" => (ty.array_length())
                .filter(|&length| length <= DEFAULT_ARRAY_LENGTH)
                .map(|_| Vec::new()),
            Head::Array => Some(vec![ty.args()[0]]),
            Head::Bool | Head::Char | Head::Tuple => Some(ty.args().to_vec()),
            Head::Adt(adt) if program.is_half_float(adt) => Some(Vec::new()),
            Head::Adt(adt) if is_bytemucks && program.has_only_known_impls(adt) => return false,
            _ if !is_auto => None,
            Head::FnPtr | Head::FnItem(_) => Some(Vec::new()),
            // A trait object type that names the trait is proved by its own bounds, and never gets
            // here.
            Head::Dyn => return false,
            Head::Ref(_) | Head::Ptr(_) if name == "Unpin" => Some(Vec::new()),
            Head::Ref(Mutability::Shared) => {
                def = program.core("marker::Sync");
                Some(ty.args().to_vec())
            }
            Head::Ref(Mutability::Mut) | Head::Slice | Head::Str => Some(ty.args().to_vec()),
            Head::Adt(adt) if adt == program.core("marker::PhantomData") => {
                Some(ty.args().to_vec())
            }
            Head::Adt(adt) if adt == program.core("marker::PhantomPinned") && name == "Unpin" => {
                None
            }
            Head::Adt(adt) if adt == program.core("cell::UnsafeCell") && name == "Sync" => None,
            Head::Adt(adt) if program.host_only(ty).is_none() && !has_own_impl() => {
                let fields = program.variants(adt).flat_map(|id| program.field_types(id));
                Some(fields.map(|field| field.subst(ty.args())).collect())
            }
            _ => None,
        };
        let Some(parts) = parts else {
            let ty = program.show(ty);
            self.uncertainty = Some(DeferredError::device(
                format!(
                    "this item depends on whether `{ty}` implements `{name}`, which the kernel compiler cannot tell"
                ),
                "name the item that you mean, as in `<Type as Trait>::item`",
            ));
            return true;
        };
        for part in parts {
            self.register(Predicate::Trait(TraitRef::new(def, &[part])));
        }
        true
    }
}
