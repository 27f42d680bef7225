//! Classifies each parameter by its type as written. Type aliases are not resolved.

use kernel_core::ParamKind;
use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::{Error, GenericArgument, Lifetime, Pat, PatType, PathArguments, Type};

pub struct Param {
    /// For messages and for the parameter of `launch`.
    pub name: String,
    pub kind: ParamKind,
    /// The value's type, or that of the buffer's elements.
    pub ty: Type,
}

impl Param {
    pub fn new(position: usize, written: &PatType, errors: &mut Vec<Error>) -> Param {
        let name = match &*written.pat {
            Pat::Ident(binding) => binding.ident.unraw().to_string(),
            _ => format!("argument_{}", position + 1),
        };
        let (kind, ty, lifetime) = classify(&written.ty);
        let mut refuse = |tokens: &dyn quote::ToTokens, message| {
            errors.push(Error::new_spanned(tokens, message))
        };
        if let Some(lifetime) = lifetime.filter(|lifetime| lifetime.ident == "static") {
            refuse(
                lifetime,
                "a kernel borrows a buffer only while it runs\nhelp: remove `'static`",
            );
        }
        if let Some(cfg) = written
            .attrs
            .iter()
            .find(|attribute| attribute.path().is_ident("cfg"))
        {
            refuse(
                cfg,
                "a kernel's parameter cannot have `#[cfg]`\nhelp: put it on the whole kernel",
            );
        }
        match ungrouped(ty) {
            Type::ImplTrait(_) => refuse(
                ty,
                "a kernel's parameter cannot be `impl Trait`\nhelp: name the type parameter, and list its `instances(..)`",
            ),
            Type::Reference(_) if kind == ParamKind::Value => refuse(
                ty,
                "a kernel cannot take a reference to the host's memory\nhelp: pass the value itself, or a buffer as `&[T]`",
            ),
            Type::Path(path) if kind == ParamKind::Slice => {
                if let Some(value) = atomic_value(&path.path) {
                    let message = format!(
                        "a buffer cannot hold std's atomics\nhelp: take `&[Slot<{value}>]`, which has atomic \
                         operations, or take `*mut {value}` and call `from_ptr`"
                    );
                    errors.push(Error::new_spanned(ty, message));
                }
            }
            _ => {}
        }
        Param {
            name,
            kind,
            ty: ty.clone(),
        }
    }
}

/// `u32`, for a path that ends in `AtomicU32`.
fn atomic_value(path: &syn::Path) -> Option<String> {
    let name = path.segments.last()?.ident.to_string();
    let value = name.strip_prefix("Atomic")?.to_lowercase();
    let width = value.strip_prefix(['i', 'u'])?;
    matches!(width, "8" | "16" | "32" | "64" | "size").then_some(value)
}

/// Gives the kind, the type of the value or the elements, and the lifetime of a buffer's borrow.
fn classify(ty: &Type) -> (ParamKind, &Type, Option<&Lifetime>) {
    match ungrouped(ty) {
        Type::Ptr(pointer) if pointer.mutability.is_some() => {
            return (ParamKind::MutPointer, &pointer.elem, None);
        }
        Type::Ptr(pointer) => return (ParamKind::ConstPointer, &pointer.elem, None),
        Type::Reference(reference) => {
            let lifetime = reference.lifetime.as_ref();
            match (reference.mutability.is_some(), ungrouped(&reference.elem)) {
                (true, Type::Slice(slice)) => return (ParamKind::SliceMut, &slice.elem, lifetime),
                (true, element) => return (ParamKind::Element, element, lifetime),
                (false, Type::Slice(slice)) => {
                    return match wrapped(&slice.elem, "Slot") {
                        Some((element, _)) => (ParamKind::Slots, element, lifetime),
                        None => (ParamKind::Slice, &slice.elem, lifetime),
                    };
                }
                (false, _) => {}
            }
        }
        _ => {}
    }
    if let Some((element, lifetime)) = wrapped(ty, "Chunk") {
        return (ParamKind::Chunk, element, lifetime);
    }
    if let Some((element, lifetime)) = wrapped(ty, "Strided") {
        return (ParamKind::Strided, element, lifetime);
    }
    match wrapped(ty, "Option").map(|(inner, _)| classify(inner)) {
        Some((ParamKind::Element, element, lifetime)) => {
            (ParamKind::OptionalElement, element, lifetime)
        }
        _ => (ParamKind::Value, ty, None),
    }
}

/// The arguments of `ty`, if it is `wrapper<T>` or `wrapper<'a, T>` by any path.
pub fn wrapped<'a>(ty: &'a Type, wrapper: &str) -> Option<(&'a Type, Option<&'a Lifetime>)> {
    let Type::Path(path) = ungrouped(ty) else {
        return None;
    };
    let segment = path
        .path
        .segments
        .last()
        .filter(|segment| segment.ident == wrapper)?;
    let PathArguments::AngleBracketed(arguments) = &segment.arguments else {
        return None;
    };
    match arguments.args.iter().collect::<Vec<_>>()[..] {
        [GenericArgument::Type(inner)] => Some((inner, None)),
        [
            GenericArgument::Lifetime(lifetime),
            GenericArgument::Type(inner),
        ] => Some((inner, Some(lifetime))),
        _ => None,
    }
}

/// Looks through parentheses, and the invisible ones around a `macro_rules!` fragment.
pub fn ungrouped(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => ungrouped(&group.elem),
        Type::Paren(paren) => ungrouped(&paren.elem),
        _ => ty,
    }
}

/// Whether any of the names occurs in the tokens, at any depth.
pub fn mentions(tokens: TokenStream, names: &[Ident]) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(name) => names.contains(&name),
        TokenTree::Group(group) => mentions(group.stream(), names),
        _ => false,
    })
}
