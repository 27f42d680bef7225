//! Lowers the syntax of types, like `rustc_hir_analysis::hir_ty_lowering`.

use super::*;
use crate::front::error::DeferredError;
use crate::front::intern::Name;
use crate::front::limits::TYPE_DEPTH;
use crate::front::names::{Budget, DefKind, Namespace, Scope};
use crate::front::program::Program;
use crate::front::syntax::hygiene::name_of;

/// Lowers the types written at one place.
pub struct TypeLowerer<'a> {
    pub(super) program: &'a Program,
    /// The definition whose generic parameters are in scope.
    pub(super) owner: DefId,
    pub(super) scope: &'a Scope,
    /// Creates an inference variable. It is `None` outside bodies, where `_` is not allowed.
    pub(super) fresh: Option<&'a dyn Fn() -> Ty>,
    budget: Budget,
}

impl<'a> TypeLowerer<'a> {
    /// A lowerer for the signature or header of `owner`.
    pub fn for_item(program: &'a Program, owner: DefId) -> Self {
        TypeLowerer {
            program,
            owner,
            scope: &program.def(owner).scope,
            fresh: None,
            budget: Budget::default(),
        }
    }

    /// A lowerer for types at `scope` in the body of `owner`.
    pub fn for_body(
        program: &'a Program,
        owner: DefId,
        scope: &'a Scope,
        fresh: &'a dyn Fn() -> Ty,
    ) -> Self {
        TypeLowerer {
            scope,
            fresh: Some(fresh),
            ..TypeLowerer::for_item(program, owner)
        }
    }

    /// A type that is left to inference.
    pub fn ty_infer(&self) -> Ty {
        self.fresh.map_or_else(
            || DeferredError::invalid("a generic argument is missing").into(),
            |fresh| fresh(),
        )
    }

    /// Runs one step of a recursion that invalid code could make endless.
    pub(super) fn with_depth_limit<T>(&self, step: impl FnOnce() -> T) -> Result<T, DeferredError> {
        let depth = &self.program.tables().types.lowering_depth;
        if depth.get() > TYPE_DEPTH {
            return Err(DeferredError::limit(format!(
                "types nest more than {TYPE_DEPTH} deep"
            )));
        }
        depth.set(depth.get() + 1);
        let result = step();
        depth.set(depth.get() - 1);
        Ok(result)
    }

    pub fn ty(&self, ty: &syn::Type) -> Ty {
        self.with_depth_limit(|| self.try_ty(ty))
            .flatten()
            .unwrap_or_else(Ty::from)
    }

    fn try_ty(&self, ty: &syn::Type) -> Result<Ty, DeferredError> {
        use syn::Type as S;
        Ok(match ty {
            S::Group(t) => self.ty(&t.elem),
            S::Paren(t) => self.ty(&t.elem),
            S::Never(_) => Head::Never.into(),
            S::Infer(_) => self.ty_infer(),
            S::Tuple(t) => Ty::tuple(t.elems.iter().map(|ty| self.ty(ty))),
            S::Array(t) => Ty::new(
                Head::Array,
                &[self.ty(&t.elem), self.constant(&t.len, Ty::usize())],
            ),
            S::Slice(t) => Ty::new(Head::Slice, &[self.ty(&t.elem)]),
            S::Reference(t) => self.ty(&t.elem).reference(Mutability::of(t.mutability)),
            S::Ptr(t) => Ty::new(Head::Ptr(Mutability::of(t.mutability)), &[self.ty(&t.elem)]),
            S::Path(t) => self.path_type(t, t.path.segments.len(), Omitted::Default)?,
            S::ImplTrait(t) => self.impl_trait(t),
            S::Macro(t) => self.type_macro(&t.mac)?,
            S::BareFn(t) => self.fn_pointer(t)?,
            S::TraitObject(t) => self.dyn_type(&t.bounds)?,
            _ => {
                return Err(DeferredError::invalid(
                    "the kernel compiler does not know this kind of type",
                ));
            }
        })
    }

    fn fn_pointer(&self, syntax: &syn::TypeBareFn) -> Result<Ty, DeferredError> {
        if syntax.variadic.is_some() {
            return Err(DeferredError::host_only(
                "a variadic function cannot run on a device",
            ));
        }
        let signature = Signature {
            params: collect_args(syntax.inputs.iter().map(|input| self.ty(&input.ty))),
            result: self.result_type(&syntax.output),
        };
        let header = FnHeader::written(syntax.unsafety.is_some(), syntax.abi.as_ref());
        Ok(signature.pointer(header))
    }

    fn type_macro(&self, call: &syn::Macro) -> Result<Ty, DeferredError> {
        let (tokens, budget) = self
            .program
            .expand_call(&call.into(), self.scope, &self.budget)?;
        Ok(TypeLowerer { budget, ..*self }.ty(&syn::parse2(tokens)?))
    }

    /// Creates a definition for an opaque type or an anonymous constant inside the owner.
    fn child(&self, span: proc_macro2::Span, kind: DefKind) -> DefId {
        let (program, pos) = (self.program, self.program.files.pos(span));
        let owner = program.def(self.owner);
        program.add(owner.child(self.owner, self.scope.clone(), pos, kind))
    }

    /// Lowers `impl Trait`, which is a generic parameter in a parameter's type and is opaque elsewhere.
    fn impl_trait(&self, syntax: &syn::TypeImplTrait) -> Ty {
        let generics = self.program.generics(self.owner);
        let kind = GenericParamKind::Synthetic(syntax);
        if let Some(index) = generics.params.iter().position(|param| param.kind == kind) {
            return Head::Param(index as u32).into();
        }
        let opaque = DefKind::Opaque(syntax.bounds.clone());
        let opaque = self.child(syntax.impl_token.span, opaque);
        Ty::new(Head::Opaque(opaque), generics.identity())
    }

    /// The const parameter that `name` refers to here.
    pub fn const_param(&self, name: Name) -> Option<u32> {
        let generics = self.program.generics(self.owner);
        let index = generics
            .position(name)
            .filter(|&index| generics.params[index].kind == GenericParamKind::Const)?;
        (!self.is_shadowed(name, Namespace::Value)).then_some(index as u32)
    }

    /// Lowers a const argument or an array length of type `ty`. Anything but a literal or a
    /// parameter becomes an anonymous constant, which is evaluated when the type is normalised.
    pub fn constant(&self, expr: &syn::Expr, ty: Ty) -> Ty {
        let param = |path: &syn::ExprPath| self.const_param(name_of(path.path.get_ident()?));
        match expr {
            syn::Expr::Group(e) => return self.constant(&e.expr, ty),
            syn::Expr::Infer(_) => return self.ty_infer(),
            syn::Expr::Block(e) => {
                if let [syn::Stmt::Expr(inner, None)] = &e.block.stmts[..] {
                    return self.constant(inner, ty);
                }
            }
            syn::Expr::Lit(syn::ExprLit {
                lit: syn::Lit::Int(value),
                ..
            }) => {
                if let Ok(value) = value.base10_parse() {
                    return Head::Const(value).into();
                }
            }
            syn::Expr::Path(path) => {
                if let Some(index) = param(path) {
                    return Head::Param(index).into();
                }
            }
            _ => {}
        }
        let span = syn::spanned::Spanned::span(expr);
        let def = self.child(span, DefKind::AnonConst(Box::new(expr.clone())));
        let types = &self.program.tables().types.anon_const_types;
        types.borrow_mut().insert(def, ty);
        Head::Unevaluated(def).into()
    }

    /// Lowers a const argument that was parsed as a type, such as a bare `N`.
    pub(super) fn constant_from_type(&self, syntax: &syn::Type, ty: Ty) -> Ty {
        match syn::parse2(quote::ToTokens::to_token_stream(syntax)) {
            Ok(expr) => self.constant(&expr, ty),
            Err(error) => DeferredError::from(error).into(),
        }
    }
}
