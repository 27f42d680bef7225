//! The generic parameters of a definition, like `rustc_hir_analysis::collect::generics_of`.
//!
//! A definition's list starts with its parent's parameters. Lifetimes are left out.

use std::rc::Rc;

use super::*;
use crate::front::hir::kept_params;
use crate::front::intern::Name;
use crate::front::names::Bounds;
use crate::front::program::Program;
use crate::front::syntax::hygiene::name_of;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GenericParamKind {
    Type,
    Const,
    /// A trait's `Self`.
    TraitSelf,
    /// An `impl Trait` in the type of a function parameter, identified by the address of its
    /// syntax.
    Synthetic(*const syn::TypeImplTrait),
}

#[derive(Clone, Copy)]
pub struct GenericParam {
    pub name: Name,
    pub kind: GenericParamKind,
    /// The definition that declares it.
    pub owner: DefId,
    pub may_be_unsized: bool,
}

#[derive(Default)]
pub struct Generics {
    pub params: Vec<GenericParam>,
    /// How many of `params` belong to the parent.
    pub parent_count: usize,
}

impl Generics {
    /// The generic arguments that map each parameter to itself.
    pub fn identity(&self) -> Args {
        collect_args((0..self.params.len() as u32).map(|index| Head::Param(index).into()))
    }

    pub fn position(&self, name: Name) -> Option<usize> {
        self.params.iter().rposition(|param| param.name == name)
    }
}

/// The identifier that `ty` consists of, if it is nothing more.
pub(super) fn lone_name(ty: &syn::Type) -> Option<Name> {
    match ty {
        syn::Type::Group(group) => lone_name(&group.elem),
        syn::Type::Path(path) if path.qself.is_none() => path.path.get_ident().map(name_of),
        _ => None,
    }
}

/// The bounds that `generics` put on the type called `name`, inline or under `where`.
pub(super) fn bounds_on(generics: &syn::Generics, name: Name) -> impl Iterator<Item = &Bounds> {
    let inline = generics.type_params();
    let inline = inline.filter_map(move |p| (name_of(&p.ident) == name).then_some(&p.bounds));
    let clauses = generics.where_clause.iter().flat_map(|c| &c.predicates);
    inline.chain(clauses.filter_map(move |clause| match clause {
        syn::WherePredicate::Type(clause) if lone_name(&clause.bounded_ty) == Some(name) => {
            Some(&clause.bounds)
        }
        _ => None,
    }))
}

/// Adds each `impl Trait` in `ty` to `found`, outer ones first.
pub(super) fn find_impl_traits<'a>(ty: &'a syn::Type, found: &mut Vec<&'a syn::TypeImplTrait>) {
    use syn::Type as S;
    match ty {
        S::Array(syn::TypeArray { elem, .. })
        | S::Group(syn::TypeGroup { elem, .. })
        | S::Paren(syn::TypeParen { elem, .. })
        | S::Ptr(syn::TypePtr { elem, .. })
        | S::Reference(syn::TypeReference { elem, .. })
        | S::Slice(syn::TypeSlice { elem, .. }) => find_impl_traits(elem, found),
        S::Tuple(tuple) => (tuple.elems.iter()).for_each(|ty| find_impl_traits(ty, found)),
        S::Path(path) => find_in_path(&path.path, found),
        S::ImplTrait(item) => {
            found.push(item);
            find_in_bounds(&item.bounds, found);
        }
        S::TraitObject(object) => find_in_bounds(&object.bounds, found),
        _ => {}
    }
}

fn find_in_bounds<'a>(bounds: &'a Bounds, found: &mut Vec<&'a syn::TypeImplTrait>) {
    for bound in bounds {
        if let syn::TypeParamBound::Trait(bound) = bound {
            find_in_path(&bound.path, found);
        }
    }
}

/// Whether `bounds` have `?Sized`.
pub fn is_relaxed(bounds: &Bounds) -> bool {
    bounds.iter().any(|bound| {
        matches!(bound, syn::TypeParamBound::Trait(bound) if !matches!(bound.modifier, syn::TraitBoundModifier::None))
    })
}

fn find_in_path<'a>(path: &'a syn::Path, found: &mut Vec<&'a syn::TypeImplTrait>) {
    for segment in &path.segments {
        let syn::PathArguments::AngleBracketed(list) = &segment.arguments else {
            continue;
        };
        for arg in &list.args {
            if let syn::GenericArgument::Type(ty)
            | syn::GenericArgument::AssocType(syn::AssocType { ty, .. }) = arg
            {
                find_impl_traits(ty, found);
            }
        }
    }
}

impl Program {
    pub fn generics(&self, owner: DefId) -> Rc<Generics> {
        self.tables().types.generics.get(owner, Rc::default, || {
            let def = self.def(owner);
            self.load_siblings(def.scope.module);
            let parent = def.parent.filter(|_| def.as_module().is_none());
            let mut params =
                parent.map_or(Vec::new(), |parent| self.generics(parent).params.clone());
            let parent_count = params.len();
            let mut add = |name, kind, may_be_unsized| {
                params.push(GenericParam {
                    name,
                    kind,
                    owner,
                    may_be_unsized,
                })
            };
            if def.is_trait() {
                add(Name::new("Self"), GenericParamKind::TraitSelf, true);
            }
            let written = def.generics();
            for param in written.iter().flat_map(|generics| &generics.params) {
                match param {
                    syn::GenericParam::Lifetime(_) => {}
                    syn::GenericParam::Const(param) => {
                        add(name_of(&param.ident), GenericParamKind::Const, false)
                    }
                    syn::GenericParam::Type(param) => {
                        let name = name_of(&param.ident);
                        let may_be_unsized =
                            written.is_some_and(|g| bounds_on(g, name).any(is_relaxed));
                        add(name, GenericParamKind::Type, may_be_unsized);
                    }
                }
            }
            for item in self.synthetic_params(owner) {
                let kind = GenericParamKind::Synthetic(item);
                add(Name::new("impl"), kind, is_relaxed(&item.bounds));
            }
            Rc::new(Generics {
                params,
                parent_count,
            })
        })
    }

    /// Each `impl Trait` among a function's parameters.
    pub(super) fn synthetic_params(&self, function: DefId) -> Vec<&syn::TypeImplTrait> {
        let mut found = Vec::new();
        let signature = self.def(function).signature();
        for param in (signature.iter()).flat_map(|syntax| kept_params(syntax, self.cfg(function))) {
            if let syn::FnArg::Typed(param) = param {
                find_impl_traits(&param.ty, &mut found);
            }
        }
        found
    }

    /// The declaration of a named parameter.
    pub(super) fn param_syntax(&self, param: &GenericParam) -> Option<&syn::GenericParam> {
        let declared = &self.def(param.owner).generics()?.params;
        declared.iter().find(|syntax| match syntax {
            syn::GenericParam::Type(syntax) => name_of(&syntax.ident) == param.name,
            syn::GenericParam::Const(syntax) => name_of(&syntax.ident) == param.name,
            syn::GenericParam::Lifetime(_) => false,
        })
    }

    /// The type of a const parameter.
    pub fn const_param_type(&self, param: &GenericParam) -> Ty {
        match self.param_syntax(param) {
            Some(syn::GenericParam::Const(syntax)) => {
                TypeLowerer::for_item(self, param.owner).ty(&syntax.ty)
            }
            _ => Ty::usize(),
        }
    }
}
