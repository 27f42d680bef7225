//! The declared types of definitions, in terms of their own generic parameters.
//!
//! These are rustc's queries `type_of`, `fn_sig` and `impl_trait_ref`, from
//! `rustc_hir_analysis::collect`.

use super::*;
use crate::front::error::DeferredError;
use crate::front::hir::kept_params;
use crate::front::intern::Name;
use crate::front::limits::TYPE_DEPTH;
use crate::front::names::DefKind;
use crate::front::program::Program;

/// What a function takes and returns.
#[derive(Clone, Copy, Debug)]
pub struct Signature {
    pub params: Args,
    pub result: Ty,
}

impl Signature {
    pub fn map(self, mut f: impl FnMut(Ty) -> Ty) -> Signature {
        Signature {
            params: map_args(self.params, &mut f),
            result: f(self.result),
        }
    }

    /// The type of a pointer to such a function.
    pub fn pointer(self, header: FnHeader) -> Ty {
        let params = Ty::new(Head::Tuple, self.params);
        let header = Head::FnHeader(header).into();
        Ty::new(Head::FnPtr, &[params, self.result, header])
    }

    /// The signature of the function pointer type `ty`. The library's impls for all function
    /// pointers have a generic parameter in place of the tuple, and those have none.
    pub fn of_pointer(ty: Ty) -> Option<Signature> {
        match ty.parts() {
            (Head::FnPtr, &[params, result, _]) if params.head() == Head::Tuple => {
                let params = params.args();
                Some(Signature { params, result })
            }
            _ => None,
        }
    }

    fn of_error(error: DeferredError) -> Signature {
        Signature {
            params: &[],
            result: error.into(),
        }
    }
}

impl FnHeader {
    pub(super) fn written(is_unsafe: bool, abi: Option<&syn::Abi>) -> FnHeader {
        let abi = match abi.map(|abi| &abi.name) {
            None => Name::new("Rust"),
            Some(None) => Name::new("C"),
            Some(Some(name)) => Name::new(&name.value()),
        };
        FnHeader { is_unsafe, abi }
    }
}

impl Program {
    /// The header of a function pointer type, or of the one that a function or closure coerces to.
    pub fn fn_header(&self, ty: Ty) -> FnHeader {
        match ty.head() {
            Head::FnPtr if let Head::FnHeader(header) = ty.args()[2].head() => header,
            Head::FnItem(def) if let Some(syntax) = self.def(def).signature() => {
                FnHeader::written(syntax.unsafety.is_some(), syntax.abi.as_ref())
            }
            _ => FnHeader::written(false, None),
        }
    }

    /// The type that an ADT or alias defines, that a constant or static has, or that an impl is
    /// for.
    pub fn type_of(&self, def: DefId) -> Ty {
        let tables = &self.tables().types;
        let compute = || {
            let lowerer = TypeLowerer::for_item(self, def);
            let missing =
                || DeferredError::invalid(format!("`{}` is not a type", self.def(def).name));
            Ok(match &self.def(def).kind {
                DefKind::Adt(_) => Ty::new(Head::Adt(def), self.generics(def).identity()),
                DefKind::Variant(_) => self.type_of(self.def(def).parent.ok_or_else(missing)?),
                DefKind::Alias(_) if self.def(def).has_library_attr("any_fn_pointer") => {
                    Ty::new(Head::FnPtr, self.generics(def).identity())
                }
                DefKind::Alias(item) => lowerer.ty(item.get()?.ty.as_ref().ok_or_else(missing)?),
                DefKind::Const(item) | DefKind::Static(item) => lowerer.ty(&item.get()?.ty),
                DefKind::Impl(item) => lowerer.ty(&item.header.get()?.self_ty),
                DefKind::AnonConst(_) => tables.anon_const_types.borrow()[&def],
                _ => return Err(missing()),
            })
        };
        let compute = || compute().unwrap_or_else(|error: DeferredError| error.into());
        (tables.type_of).get(def, || DeferredError::cycle().into(), compute)
    }

    /// Whether `adt` is a struct of which some instance is unsized.
    pub fn may_be_unsized(&self, adt: DefId) -> bool {
        let compute = || {
            if self.def(adt).is_enum() || self.is_union(adt) {
                return false;
            }
            let Some(&last) = self.struct_field_types(adt).last() else {
                return false;
            };
            let tail = self.struct_tail(last);
            match tail.head() {
                Head::Param(index) => self.generics(adt).params[index as usize].may_be_unsized,
                Head::Projection(def) => self.is_relaxed_alias(def),
                _ => tail.is_unsized(),
            }
        };
        let table = &self.tables().types.may_be_unsized;
        table.get(adt, || false, compute)
    }

    /// Whether the associated type `def` is declared `?Sized`.
    pub fn is_relaxed_alias(&self, def: DefId) -> bool {
        matches!(&self.def(def).kind, DefKind::Alias(alias) if alias.get().is_ok_and(|alias| is_relaxed(&alias.bounds)))
    }

    /// The type of the last field of `ty`, if it is a struct that could be unsized.
    pub fn last_field(&self, ty: Ty) -> Option<Ty> {
        let last = match ty.head() {
            Head::Adt(def) if self.may_be_unsized(def) => {
                self.struct_field_types(def).last()?.subst(ty.args())
            }
            _ => return None,
        };
        let is_concrete = !last.has_param() && !last.has_var();
        Some(match last.head() {
            Head::Projection(_) if is_concrete => self.monomorphize(last, &[]),
            _ => last,
        })
    }

    /// Follows last fields down from `ty`, for as long as they could be unsized.
    pub fn struct_tail(&self, ty: Ty) -> Ty {
        let last = |&ty: &Ty| match ty.head() {
            Head::Tuple => ty.args().last().copied(),
            _ => self.last_field(ty),
        };
        let parts = std::iter::successors(Some(ty), last);
        parts.take(TYPE_DEPTH as usize).last().unwrap_or(ty)
    }

    /// Whether `ty` is, or ends in, a slice, `str` or trait object.
    pub fn is_unsized(&self, ty: Ty) -> bool {
        self.struct_tail(ty).is_unsized()
    }

    /// The types of a variant's fields.
    pub fn field_types(&self, variant: DefId) -> Args {
        let compute = || {
            let lowerer = TypeLowerer::for_item(self, variant);
            let fields = self
                .def(variant)
                .as_variant()
                .map_or(&[][..], |variant| &variant.fields);
            collect_args(fields.iter().map(|field| lowerer.ty(&field.ty)))
        };
        let table = &self.tables().types.field_types;
        table.get(variant, || &[], compute)
    }

    /// The types of the fields of a struct or union.
    pub fn struct_field_types(&self, adt: DefId) -> Args {
        self.field_types(self.variant(adt, 0).0)
    }

    /// The signature of a function or a tuple constructor.
    pub fn signature(&self, def: DefId) -> Signature {
        let compute = || {
            let DefKind::Fn { signature, .. } = &self.def(def).kind else {
                let (params, result) = (self.field_types(def), self.type_of(def));
                return Signature { params, result };
            };
            signature.get().map_or_else(Signature::of_error, |syntax| {
                let lowerer = TypeLowerer::for_item(self, def);
                let params = kept_params(syntax, self.cfg(def)).map(|param| match param {
                    syn::FnArg::Receiver(receiver) => lowerer.ty(&receiver.ty),
                    syn::FnArg::Typed(param) => lowerer.ty(&param.ty),
                });
                let result = match syntax.asyncness {
                    Some(_) => {
                        DeferredError::host_only("`async` code cannot run on a device").into()
                    }
                    None => lowerer.result_type(&syntax.output),
                };
                let params = collect_args(params);
                Signature { params, result }
            })
        };
        let cycle = || Signature::of_error(DeferredError::cycle());
        self.tables().types.signatures.get(def, cycle, compute)
    }

    /// The path of the trait that an impl implements.
    pub fn impl_trait_path(&self, def: DefId) -> Option<&syn::Path> {
        let DefKind::Impl(item) = &self.def(def).kind else {
            return None;
        };
        Some(&item.header.get().ok()?.trait_.as_ref()?.1)
    }

    /// The trait that an impl implements, if there is one and it can be resolved.
    pub fn impl_trait(&self, def: DefId) -> Option<TraitRef> {
        let compute = || {
            let (path, lowerer) = (self.impl_trait_path(def)?, TypeLowerer::for_item(self, def));
            let (count, self_ty) = (path.segments.len(), self.type_of(def));
            lowerer
                .trait_ref(path, count, self_ty, Omitted::Default)
                .ok()
        };
        self.tables().types.impl_traits.get(def, || None, compute)
    }

    /// The trait that declares the member `def`.
    pub fn trait_of_item(&self, def: DefId) -> Option<DefId> {
        (self.def(def).parent).filter(|&parent| self.def(parent).is_trait())
    }
}
