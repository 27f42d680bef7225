//! What a type's definition says of its representation and of where it can live.

use proc_macro2::TokenTree;

use crate::front::intern::DeferredError;
use crate::front::names::DefId;
use crate::front::program::Program;
use crate::front::syntax::tokens::{as_name, split_commas, ungrouped};
use crate::front::types::{Head, IntTy, Ty, TypeLowerer};

/// The `#[repr]` attributes of an ADT.
#[derive(Clone, Copy, Debug, Default)]
pub struct Repr {
    pub is_c: bool,
    pub is_transparent: bool,
    pub int: Option<IntTy>,
    pub pack: Option<u64>,
    pub align: u64,
}

impl Program {
    pub fn repr(&self, adt: DefId) -> Repr {
        let mut repr = Repr::default();
        for hint in self
            .def(adt)
            .attrs
            .all("repr")
            .flat_map(|list| split_commas(list.clone()))
        {
            let hint = ungrouped(hint);
            let number = match hint.get(1) {
                Some(TokenTree::Group(group)) => syn::parse2::<syn::LitInt>(group.stream())
                    .and_then(|n| n.base10_parse())
                    .ok(),
                _ => None,
            };
            let number = number
                .filter(|number: &u32| number.is_power_of_two())
                .map_or(1, u64::from);
            match as_name(hint.first()).map_or("", |name| name.as_str()) {
                "C" => repr.is_c = true,
                "transparent" => repr.is_transparent = true,
                "packed" => repr.pack = Some(number),
                "align" => repr.align = repr.align.max(number),
                name => repr.int = IntTy::parse(name).or(repr.int),
            }
        }
        repr
    }

    /// The discriminant of an enum's variant. It may be written in terms of another's.
    pub fn discriminant(&self, adt: DefId, index: usize) -> Result<i128, DeferredError> {
        let (id, variant) = self.variant(adt, index);
        self.caches.discriminants.try_get(id, || {
            let Some(written) = &variant.discriminant else {
                return index.checked_sub(1).map_or(Ok(0), |before| {
                    Ok(self.discriminant(adt, before)?.wrapping_add(1))
                });
            };
            let int = self
                .repr(adt)
                .int
                .or(IntTy::parse("isize"))
                .ok_or_else(Program::cycle)?;
            let value = TypeLowerer::for_item(self, adt).constant(written, Head::Int(int).into());
            match self.instantiate(value, &[]).head() {
                Head::Const(bits) => Ok(int.value(bits)),
                Head::Unknown(error) => Err(error),
                _ => Err(DeferredError::invalid("a discriminant is not a constant")),
            }
        })
    }

    pub fn has_destructor(&self, adt: DefId) -> bool {
        self.trait_impls(self.core("ops::Drop"), &[Head::Adt(adt).into()])
            .iter()
            .any(|&item| self.type_of(item).head() == Head::Adt(adt))
    }

    fn has_library_attr(&self, ty: Ty, name: &str) -> bool {
        matches!(ty.head(), Head::Adt(def) if self.def(def).has_library_attr(name))
    }

    /// Why no device can hold a value of the std type `ty`.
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

    /// The first part of the concrete type `ty` itself, not of what it points to, that `test` picks.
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
                Head::Unknown(error) => return Err(error),
                Head::Array => queue.push(ty.args()[0]),
                Head::Tuple => queue.extend(ty.args()),
                Head::Closure(..) => {
                    queue.extend(self.layout(ty)?.variants[0].iter().map(|field| field.1))
                }
                Head::Adt(def) => {
                    self.host_only(ty).map_or(Ok(()), Err)?;
                    queue.extend(
                        self.variants(def)
                            .flat_map(|variant| self.variant_types(variant, ty)),
                    );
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

    /// Whether `ty` by itself keeps a type that holds it from being plain data.
    pub fn spoils_bits(&self, ty: Ty) -> bool {
        let borrows = matches!(ty.head(), Head::Adt(def) if self.def(def).krate.is_library()
            && self.def(def).generics().is_some_and(|generics| generics.lifetimes().next().is_some()));
        borrows
            || matches!(ty.head(), Head::Ref(_))
            || ty.is_unsized()
            || self.has_library_attr(ty, "heap_handle")
    }

    /// Whether `ty` holds a function's or a vtable's address, which only the code that took it knows.
    pub fn points_to_code(&self, ty: Ty) -> bool {
        let is_object = |pointee| self.struct_tail(pointee).head() == Head::Dyn;
        ty.head() == Head::FnPtr || ty.pointee().is_some_and(is_object)
    }

    /// Whether a value of `ty` is stored where it is declared.
    pub fn is_inline(&self, ty: Ty) -> bool {
        // The search starts from the last field, which is the only one that can be unsized.
        let is_unsized = matches!(self.find_part(ty, &Ty::is_unsized), Ok(Some(_)));
        !is_unsized && !self.has_library_attr(ty, "heap_handle")
    }
}
