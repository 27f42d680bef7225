//! The declared types of definitions, in terms of their own generic parameters.

use super::*;
use crate::front::hir::kept_params;
use crate::front::intern::Fault;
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

    fn unknown(fault: Fault) -> Signature {
        Signature {
            params: &[],
            result: fault.into(),
        }
    }
}

impl Program {
    /// The type that an ADT or alias is, that a constant has, or that an impl is for.
    pub fn type_of(&self, def: DefId) -> Ty {
        let compute = || {
            let lowerer = TypeLowerer::for_item(self, def);
            let missing = || Fault::invalid(format!("`{}` is not a type", self.def(def).name));
            Ok(match &self.def(def).kind {
                DefKind::Adt(_) => Ty::new(Head::Adt(def), self.generics(def).identity()),
                DefKind::Variant(_) => self.type_of(self.def(def).parent.ok_or_else(missing)?),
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
            || compute().unwrap_or_else(|fault: Fault| fault.into()),
        )
    }

    /// The last part of `ty`, as far as that could be unsized; `ty` itself if it has none.
    pub fn struct_tail(&self, ty: Ty) -> Ty {
        let last = |ty: &Ty| match ty.head() {
            Head::Adt(def) if !self.def(def).is_enum() && !self.is_union(def) => {
                let generics = self.generics(def);
                generics.params.iter().find(|param| param.may_be_unsized)?;
                Some(
                    self.field_types(self.variant(def, 0).0)
                        .last()?
                        .subst(ty.args()),
                )
            }
            Head::Tuple => ty.args().last().copied(),
            _ => None,
        };
        let parts = std::iter::successors(Some(ty), last);
        parts.take(TYPE_DEPTH as usize).last().unwrap_or(ty)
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
                        Some(_) => Fault::host_only("`async` code cannot run on a device").into(),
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
