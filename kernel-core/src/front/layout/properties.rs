//! What a concrete type contains, and so whether it can be on a device or cross to one.
//!
//! rustc has no counterpart, apart from `has_dtor`.

use crate::front::error::DeferredError;
use crate::front::names::DefId;
use crate::front::program::Program;
use crate::front::types::{Head, Ty};

impl Program {
    pub fn has_destructor(&self, adt: DefId) -> bool {
        self.trait_impls(self.core("ops::Drop"), &[Head::Adt(adt).into()])
            .iter()
            .any(|&item| self.type_of(item).head() == Head::Adt(adt))
    }

    fn has_library_attr(&self, ty: Ty, name: &str) -> bool {
        matches!(ty.head(), Head::Adt(def) if self.def(def).has_library_attr(name))
    }

    /// Says why no device can hold a value of the std type `ty`, if that is so.
    pub fn host_only(&self, ty: Ty) -> Option<DeferredError> {
        let Head::Adt(def) = ty.head() else {
            return None;
        };
        let name = self.def(def).name;
        self.has_library_attr(ty, "host_only").then(|| {
            match self.has_library_attr(ty, "heap_handle") {
                true => DeferredError::device(
                    format!("`{name}` lives on the heap, which a kernel does not have"),
                    "use an array, or pass a buffer from the host",
                ),
                false => DeferredError::host_only(format!("`{name}` has no device version")),
            }
        })
    }

    /// Finds a type that passes `test` among `ty` and the types stored in it. Pointers are not
    /// followed.
    pub fn find_part(
        &self,
        ty: Ty,
        test: &impl Fn(Ty) -> bool,
    ) -> Result<Option<Ty>, DeferredError> {
        let (mut queue, mut seen) = (vec![ty], rustc_hash::FxHashSet::default());
        while let Some(ty) = queue.pop() {
            match ty.head() {
                _ if !seen.insert(ty) => {}
                _ if test(ty) => return Ok(Some(ty)),
                Head::Error(error) => return Err(error),
                Head::Array => queue.push(ty.args()[0]),
                Head::Tuple => queue.extend(ty.args()),
                Head::Closure(..) => {
                    queue.extend(self.layout(ty)?.variants[0].iter().map(|field| field.1))
                }
                Head::Adt(def) => {
                    self.host_only(ty).map_or(Ok(()), Err)?;
                    let fields = |variant| self.variant_types(variant, ty);
                    queue.extend(self.variants(def).flat_map(fields));
                }
                _ => {}
            }
        }
        Ok(None)
    }

    /// Whether `ty` holds a `Box`, a `String` or the like.
    pub(super) fn owns_heap_memory(&self, ty: Ty) -> bool {
        let is_handle = |part| self.has_library_attr(part, "heap_handle");
        matches!(self.find_part(ty, &is_handle), Ok(Some(_)))
    }

    /// Whether `ty` itself borrows, owns heap memory or is unsized. Its fields are not looked at.
    pub fn is_not_plain_data(&self, ty: Ty) -> bool {
        let borrows = matches!(ty.head(), Head::Adt(def) if self.def(def).krate.is_library()
            && self.def(def).generics().is_some_and(|generics| generics.lifetimes().next().is_some()));
        borrows
            || matches!(ty.head(), Head::Ref(_))
            || ty.is_unsized()
            || self.has_library_attr(ty, "heap_handle")
    }

    /// Whether `ty` is the address of a function or a vtable, which is valid only in the kernel
    /// that took it.
    pub fn points_to_code(&self, ty: Ty) -> bool {
        let is_object = |pointee| self.struct_tail(pointee).head() == Head::Dyn;
        ty.head() == Head::FnPtr || ty.pointee().is_some_and(is_object)
    }

    /// Whether a value of `ty` is stored in place: it is sized, and is no handle to the heap.
    pub fn is_inline(&self, ty: Ty) -> bool {
        // The search starts from the last field, which is the only one that can be unsized.
        let is_unsized = matches!(self.find_part(ty, &Ty::is_unsized), Ok(Some(_)));
        !is_unsized && !self.has_library_attr(ty, "heap_handle")
    }
}
