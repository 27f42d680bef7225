//! Lowers paths that name types and traits, and their generic arguments.
//!
//! This mirrors `lower_path` and `generics` in `rustc_hir_analysis::hir_ty_lowering`. rustc has
//! resolved the names beforehand; here that is done on demand.

use super::*;
use crate::front::error::DeferredError;
use crate::front::intern::Name;
use crate::front::names::{DefKind, Namespace, Res, Unavailable};
use crate::front::syntax::hygiene::name_of;

/// What stands for the generic arguments of a path that has none written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Omitted {
    /// The parameters' defaults, as in a type.
    Default,
    /// Inference variables, as in an expression.
    Inferred,
}

/// The longest start of a path that can be resolved without trait selection, like rustc's
/// `PartialRes`.
pub enum Prefix {
    Type(Ty),
    Def(DefId),
}

impl TypeLowerer<'_> {
    /// Whether an item in a block of the owner's body shadows the generic parameter `name`.
    pub(super) fn is_shadowed(&self, name: Name, namespace: Namespace) -> bool {
        let (program, generics) = (self.program, self.program.generics(self.owner));
        let declarer = generics
            .position(name)
            .map_or(self.owner, |index| generics.params[index].owner);
        let outer = program.def(declarer).scope.module;
        let mut inner = program
            .ancestors(self.scope.module)
            .take_while(|&module| module != outer);
        inner.any(|module| program.declares(module, name, namespace))
    }

    /// The owner, and each enclosing item whose generic parameters it inherits.
    pub(super) fn owners(&self) -> impl Iterator<Item = DefId> {
        std::iter::successors(Some(self.owner), |&def| self.program.def(def).parent)
    }

    /// `Self`, a type parameter, or an alias from the library's `#[each]`.
    fn local_type(&self, name: Name) -> Option<Ty> {
        let program = self.program;
        let generics = program.generics(self.owner);
        if let Some(index) = generics
            .position(name)
            .filter(|&i| generics.params[i].kind != GenericParamKind::Const)
        {
            return (!self.is_shadowed(name, Namespace::Type))
                .then(|| Head::Param(index as u32).into());
        }
        self.owners()
            .find_map(|owner| match &program.def(owner).kind {
                DefKind::Impl(_) | DefKind::Adt(_) if name == "Self" => {
                    Some(program.type_of(owner))
                }
                DefKind::Impl(item) => {
                    let alias = item.aliases.iter().find(|alias| alias.0 == name)?.1.get();
                    Some(
                        alias.map_or_else(Ty::from, |ty| {
                            TypeLowerer::for_item(program, owner).ty(ty)
                        }),
                    )
                }
                _ => None,
            })
    }

    /// Resolves as many of the first `count` segments as name resolution can, and returns how many
    /// that was. The last of the `count` is looked up in `namespace`.
    pub fn prefix(
        &self,
        path: &syn::Path,
        count: usize,
        namespace: Namespace,
    ) -> Result<(Prefix, usize), DeferredError> {
        let idents = Vec::from_iter(path.segments.iter().take(count).map(|s| &s.ident));
        let empty = || DeferredError::invalid("a path is empty");
        let first = name_of(idents.first().ok_or_else(empty)?);
        let is_absolute = path.leading_colon.is_some();
        let may_be_type =
            !is_absolute && (count > 1 || namespace == Namespace::Type || first == "Self");
        if may_be_type && let Some(ty) = self.local_type(first) {
            return Ok((Prefix::Type(ty), 1));
        }
        let program = self.program;
        let found = program.resolve_prefix(self.scope, path.leading_colon, &idents, namespace);
        let primitive = Ty::primitive(first.as_str()).filter(|_| may_be_type);
        // A module such as `std::f32` does not hide the type of that name.
        let is_miss = match found {
            Some((Res::Def(def), _)) => program.def(def).as_module().is_some(),
            Some((Res::Unavailable(why, _), _)) => !matches!(why, Unavailable::Crate(..)),
            None => true,
        };
        if let Some(ty) = primitive.filter(|_| is_miss) {
            return Ok((Prefix::Type(ty), 1));
        }
        let unavailable = || Some((program.unavailable_source(self.scope.module, first)?, 1));
        match found.or_else(unavailable) {
            Some((Res::Def(def), used)) => Ok((Prefix::Def(def), used)),
            Some((Res::Unavailable(why, name), used)) => {
                let primitive = Ty::primitive(name.as_str()).filter(|_| why == Unavailable::Std);
                let qualified =
                    (used == count && idents.len() >= 2).then(|| name_of(idents[idents.len() - 2]));
                let name = qualified.map_or(name, |outer| Name::new(&format!("{outer}::{name}")));
                primitive
                    .map(|ty| (Prefix::Type(ty), used))
                    .ok_or_else(|| why.error(name))
            }
            None => {
                let text: Vec<_> = idents.iter().map(|ident| name_of(ident).as_str()).collect();
                Err(DeferredError::invalid(format!(
                    "the kernel compiler cannot find `{}`",
                    text.join("::")
                )))
            }
        }
    }

    /// The type that the first `count` segments of `path` name.
    pub fn path_type(
        &self,
        syntax: &syn::TypePath,
        count: usize,
        omitted: Omitted,
    ) -> Result<Ty, DeferredError> {
        let (program, path) = (self.program, &syntax.path);
        let (mut ty, used) = match &syntax.qself {
            Some(qself) if qself.position == 0 => (self.ty(&qself.ty), 0),
            Some(qself) => {
                let bound =
                    self.trait_ref(path, qself.position, self.ty(&qself.ty), Omitted::Default)?;
                let segment = &path.segments[qself.position.min(path.segments.len() - 1)];
                let ty = self.projection(bound, &segment.ident, &segment.arguments)?;
                (ty, qself.position + 1)
            }
            None => match self.prefix(path, count, Namespace::Type)? {
                (Prefix::Type(ty), used) => (ty, used),
                (Prefix::Def(def), used) => {
                    let item = program.def(def);
                    // Before Rust 2021, `dyn` is optional.
                    if item.is_trait() && used == count {
                        let bound = syn::TypeParamBound::Trait(syn::TraitBound {
                            paren_token: None,
                            modifier: syn::TraitBoundModifier::None,
                            lifetimes: None,
                            path: syn::Path {
                                leading_colon: path.leading_colon,
                                segments: path.segments.iter().take(count).cloned().collect(),
                            },
                        });
                        return self.dyn_type(&[bound].into_iter().collect());
                    }
                    if !matches!(item.kind, DefKind::Adt(_) | DefKind::Alias(_)) {
                        let message = format!("`{}` is not a type", item.name);
                        return Err(DeferredError::invalid(message));
                    }
                    item.attr_macro_error.map_or(Ok(()), Err)?;
                    let omitted = match used == count {
                        true => omitted,
                        false => Omitted::Default,
                    };
                    let args = self.args(def, &[], &path.segments[used - 1].arguments, omitted);
                    (program.type_of(def).subst(args), used)
                }
            },
        };
        for at in used..count {
            let base = (at == 1).then(|| name_of(&path.segments[0].ident));
            ty = self.associated_type(ty, base, &path.segments[at])?;
        }
        Ok(ty)
    }

    /// The trait that the first `count` segments of `path` name.
    pub fn trait_def(&self, path: &syn::Path, count: usize) -> Result<DefId, DeferredError> {
        match self.prefix(path, count, Namespace::Type)? {
            (Prefix::Def(def), used) if used == count && self.program.def(def).is_trait() => {
                Ok(def)
            }
            _ => Err(DeferredError::invalid("expected a trait")),
        }
    }

    /// The trait that the first `count` segments name, with its arguments and `self_ty` as `Self`.
    pub fn trait_ref(
        &self,
        path: &syn::Path,
        count: usize,
        self_ty: Ty,
        omitted: Omitted,
    ) -> Result<TraitRef, DeferredError> {
        let def = self.trait_def(path, count)?;
        let args = self.args(
            def,
            &[self_ty],
            &path.segments[count - 1].arguments,
            omitted,
        );
        Ok(TraitRef { def, args })
    }

    /// All generic arguments of `def`: `outer`, then those that are written, then the rest.
    pub fn args(
        &self,
        def: DefId,
        outer: &[Ty],
        written: &syn::PathArguments,
        omitted: Omitted,
    ) -> Args {
        let program = self.program;
        let mut args = outer.to_vec();
        let written: Vec<_> = match written {
            syn::PathArguments::None => Vec::new(),
            syn::PathArguments::AngleBracketed(list) => list.args.iter().collect(),
            syn::PathArguments::Parenthesized(call) => {
                args.push(Ty::tuple(call.inputs.iter().map(|ty| self.ty(ty))));
                Vec::new()
            }
        };
        use syn::GenericArgument::{Const, Type};
        let written = written.into_iter();
        let mut written = written
            .filter(|arg| matches!(arg, Type(_) | Const(_)))
            .peekable();
        let infers = omitted == Omitted::Inferred && written.peek().is_none();
        for param in program.generics(def).params.iter().skip(args.len()) {
            let declared = || TypeLowerer::for_item(program, param.owner);
            let const_type = || program.const_param_type(param);
            let is_named = matches!(param.kind, GenericParamKind::Type | GenericParamKind::Const);
            args.push(match (written.next_if(|_| is_named), param.kind) {
                (Some(Const(value)), _) => self.constant(value, const_type()),
                (Some(Type(ty)), GenericParamKind::Const) => {
                    self.constant_from_type(ty, const_type())
                }
                (Some(Type(ty)), _) => self.ty(ty),
                _ => match program.param_syntax(param).filter(|_| !infers) {
                    Some(syn::GenericParam::Type(syn::TypeParam {
                        default: Some(ty), ..
                    })) => declared().ty(ty).subst(&args),
                    Some(syn::GenericParam::Const(syn::ConstParam {
                        default: Some(value),
                        ..
                    })) => declared().constant(value, const_type()).subst(&args),
                    _ => self.ty_infer(),
                },
            });
        }
        intern_args(&args)
    }
}
