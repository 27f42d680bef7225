//! The declared types of definitions, in terms of their own generic parameters.

use super::*;
use crate::front::hir::kept_params;
use crate::front::intern::{DeferredError, Name};
use crate::front::limits::TYPE_DEPTH;
use crate::front::names::{DefId, DefKind};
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
        Ty::new(
            Head::FnPtr,
            &[params, self.result, Head::FnHeader(header).into()],
        )
    }

    /// That of the function pointer type `ty`, unless its parameters are still generic.
    pub fn of_pointer(ty: Ty) -> Option<Signature> {
        match ty.parts() {
            (Head::FnPtr, &[params, result, _]) if params.head() == Head::Tuple => {
                Some(Signature {
                    params: params.args(),
                    result,
                })
            }
            _ => None,
        }
    }

    fn unknown(error: DeferredError) -> Signature {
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

    /// The type that an ADT or alias is, that a constant has, or that an impl is for.
    pub fn type_of(&self, def: DefId) -> Ty {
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
                DefKind::AnonConst(_) => *self
                    .caches
                    .anonymous_types
                    .borrow()
                    .get(&def)
                    .ok_or_else(missing)?,
                _ => return Err(missing()),
            })
        };
        self.caches.types.get(
            def,
            || Program::cycle().into(),
            || compute().unwrap_or_else(|error: DeferredError| error.into()),
        )
    }

    /// Whether `adt` is a struct of which some instance is unsized.
    pub fn may_be_unsized(&self, adt: DefId) -> bool {
        let compute = || {
            if self.def(adt).is_enum() || self.is_union(adt) {
                return false;
            }
            let Some(&last) = self.field_types(self.variant(adt, 0).0).last() else {
                return false;
            };
            let tail = self.struct_tail(last);
            match tail.head() {
                Head::Param(index) => self.generics(adt).params[index as usize].may_be_unsized,
                Head::Assoc(def) => self.is_relaxed_alias(def),
                _ => tail.is_unsized(),
            }
        };
        self.caches.may_be_unsized.get(adt, || false, compute)
    }

    /// Whether the associated type `def` is declared `?Sized`.
    pub fn is_relaxed_alias(&self, def: DefId) -> bool {
        matches!(&self.def(def).kind, DefKind::Alias(alias) if alias.get().is_ok_and(|alias| is_relaxed(&alias.bounds)))
    }

    /// The type of the last field of `ty`, if it is a struct that could be unsized.
    pub fn last_field(&self, ty: Ty) -> Option<Ty> {
        let last = match ty.head() {
            Head::Adt(def) if self.may_be_unsized(def) => self
                .field_types(self.variant(def, 0).0)
                .last()?
                .subst(ty.args()),
            _ => return None,
        };
        let is_concrete = !last.has_param() && !last.has_var();
        Some(match last.head() {
            Head::Assoc(_) if is_concrete => self.instantiate(last, &[]),
            _ => last,
        })
    }

    /// The last part of `ty`, as far as that could be unsized; `ty` itself if it has none.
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
        self.caches.fields.get(
            variant,
            || &[],
            || {
                let lowerer = TypeLowerer::for_item(self, variant);
                let fields = self
                    .def(variant)
                    .as_variant()
                    .into_iter()
                    .flat_map(|variant| &variant.fields);
                intern_args(
                    &fields
                        .map(|field| lowerer.ty(&field.ty))
                        .collect::<Vec<_>>(),
                )
            },
        )
    }

    /// The signature of a function or a tuple constructor.
    pub fn signature(&self, def: DefId) -> Signature {
        self.caches.signatures.get(
            def,
            || Signature::unknown(Program::cycle()),
            || {
                let syntax = match &self.def(def).kind {
                    DefKind::Fn { signature, .. } => signature.get(),
                    _ => {
                        return Signature {
                            params: self.field_types(def),
                            result: self.type_of(def),
                        };
                    }
                };
                syntax.map_or_else(Signature::unknown, |syntax| {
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
                    Signature {
                        params: intern_args(&params.collect::<Vec<_>>()),
                        result,
                    }
                })
            },
        )
    }

    /// The path of the trait that an impl is of.
    pub fn impl_trait_path(&self, def: DefId) -> Option<&syn::Path> {
        let DefKind::Impl(item) = &self.def(def).kind else {
            return None;
        };
        item.header
            .get()
            .ok()?
            .trait_
            .as_ref()
            .map(|(_, path, _)| path)
    }

    /// The trait that an impl is of, if it has one that can be seen.
    pub fn impl_trait(&self, def: DefId) -> Option<TraitRef> {
        self.caches.impl_traits.get(
            def,
            || None,
            || {
                let path = self.impl_trait_path(def)?;
                TypeLowerer::for_item(self, def)
                    .trait_ref(
                        path,
                        path.segments.len(),
                        self.type_of(def),
                        Omitted::Default,
                    )
                    .ok()
            },
        )
    }

    /// The trait that declares the member `def`.
    pub fn declaring_trait(&self, def: DefId) -> Option<DefId> {
        self.def(def)
            .parent
            .filter(|&parent| self.def(parent).is_trait())
    }
}
