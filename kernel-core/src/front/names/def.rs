//! What is known of a definition before any type is.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use proc_macro2::{Group, Span};
use rustc_hash::FxHashMap;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Token, ext::IdentExt};

use super::imports::Import;
use super::macro_scope::MacroScope;
use super::pending::PendingMacros;
use super::unread::UnreadItems;
use super::unseen::Unexpanded;
use super::{CrateId, Namespace, Res};
use crate::front::intern::{DeferredError, Name};
use crate::front::syntax::attrs::Attrs;
use crate::front::syntax::files::Pos;
use crate::front::syntax::items::Lazy;
use crate::front::syntax::macro_rules::MacroRules;
use crate::front::syntax::tokens::LazyTokens;

/// Names a definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DefId(pub u32);

pub struct Def {
    pub name: Name,
    pub krate: CrateId,
    /// For a module, the one around it. Otherwise what it takes generic parameters or `Self` from.
    pub parent: Option<DefId>,
    /// Where its own text is resolved.
    pub scope: Scope,
    pub visibility: Visibility,
    pub pos: Pos,
    pub attrs: Attrs,
    /// Why an attribute macro on it or around it cannot be expanded. Its text then cannot be trusted.
    pub attr_macro_error: Option<DeferredError>,
    pub kind: DefKind,
}

pub enum DefKind {
    Module(Module),
    Adt(Adt),
    Variant(Variant),
    Trait(Lazy<syn::ItemTrait>, AssocItems),
    Impl(Impl),
    Fn {
        signature: Lazy<syn::Signature>,
        body: Option<Group>,
        /// Its first token after the attributes.
        start: Span,
    },
    /// A member of std that the device library declares by name alone.
    HostOnlyAssocItem,
    Const(Lazy<ValueItem>),
    Static(Lazy<ValueItem>),
    /// A type alias or an associated type.
    Alias(Lazy<AliasItem>),
    /// An array length, a const argument or a discriminant.
    AnonConst(Box<syn::Expr>),
    /// `impl Trait` in a return type.
    Opaque(Bounds),
    Macro(MacroRules),
    ProcMacro(crate::MacroKind),
}

pub type Bounds = Punctuated<syn::TypeParamBound, Token![+]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Public,
    Within(DefId),
}

/// Where a path is written.
#[derive(Clone)]
pub struct Scope {
    pub module: DefId,
    pub macros: MacroScope,
    /// The nearest impl around it, whose trait needs no import, even in nested items.
    pub within_impl: Option<DefId>,
}

impl Scope {
    /// The same place, with no `macro_rules!` above it.
    pub(super) fn without_macros(&self) -> Scope {
        let macros = MacroScope::default();
        Scope { macros, ..*self }
    }
}

/// A `mod`, a crate's root, or a block that has items.
#[derive(Default)]
pub struct Module {
    pub is_block: bool,
    pub(super) items: RefCell<FxHashMap<(Name, Namespace), (Res, Visibility)>>,
    pub(super) imports: RefCell<FxHashMap<Name, Vec<Rc<Import>>>>,
    pub(super) globs: RefCell<Vec<Rc<Import>>>,
    pub(super) pending: PendingMacros,
    pub(super) unexpanded: RefCell<Vec<Unexpanded>>,
    pub(super) unread: UnreadItems,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AdtKind {
    Struct,
    Enum,
    Union,
}

pub struct Adt {
    pub kind: AdtKind,
    pub generics: Box<syn::Generics>,
    /// Its variants are the definitions right after it.
    pub variant_count: u32,
}

/// The brackets around a variant's fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariantShape {
    Named,
    Tuple,
    Unit,
}

pub struct Variant {
    pub index: usize,
    pub shape: VariantShape,
    pub fields: Vec<Field>,
    pub discriminant: Option<Box<syn::Expr>>,
}

pub struct Field {
    /// Its name, or its number.
    pub name: Name,
    pub visibility: Visibility,
    pub ty: syn::Type,
}

pub struct Impl {
    pub header: Rc<Lazy<syn::ItemImpl>>,
    pub members: AssocItems,
    /// The types that the library's `#[each]` binds.
    pub aliases: Vec<(Name, Rc<Lazy<syn::Type>>)>,
}

/// The inside of a trait or impl.
pub struct AssocItems {
    pub(super) tokens: LazyTokens,
    pub(super) defs: OnceCell<Vec<DefId>>,
}

/// A `const` or `static`.
pub struct ValueItem {
    pub is_mutable: bool,
    pub ty: syn::Type,
    pub value: Option<syn::Expr>,
}

impl Parse for ValueItem {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let mut is_mutable = false;
        while !input.peek(Token![:]) {
            is_mutable |= syn::Ident::parse_any(input)? == "mut";
        }
        input.parse::<Token![:]>()?;
        let ty = input.parse()?;
        let value = input
            .parse::<Option<Token![=]>>()?
            .map(|_| input.parse())
            .transpose()?;
        input.parse::<Token![;]>()?;
        Ok(ValueItem {
            is_mutable,
            ty,
            value,
        })
    }
}

/// A `type` item.
pub struct AliasItem {
    pub generics: syn::Generics,
    pub bounds: Bounds,
    pub ty: Option<syn::Type>,
}

impl Parse for AliasItem {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        input.parse::<Token![type]>()?;
        input.parse::<syn::Ident>()?;
        let mut generics: syn::Generics = input.parse()?;
        let mut bounds = Bounds::new();
        if input.parse::<Option<Token![:]>>()?.is_some() {
            while !(input.peek(Token![where]) || input.peek(Token![=]) || input.peek(Token![;])) {
                bounds.push(input.parse()?);
                input.parse::<Option<Token![+]>>()?;
            }
        }
        generics.where_clause = input.parse()?;
        let ty = input
            .parse::<Option<Token![=]>>()?
            .map(|_| input.parse())
            .transpose()?;
        generics.where_clause = generics.where_clause.or(input.parse()?);
        input.parse::<Token![;]>()?;
        Ok(AliasItem {
            generics,
            bounds,
            ty,
        })
    }
}

impl Def {
    pub fn as_module(&self) -> Option<&Module> {
        if let DefKind::Module(module) = &self.kind {
            Some(module)
        } else {
            None
        }
    }

    pub fn as_adt(&self) -> Option<&Adt> {
        if let DefKind::Adt(adt) = &self.kind {
            Some(adt)
        } else {
            None
        }
    }

    pub fn as_variant(&self) -> Option<&Variant> {
        if let DefKind::Variant(variant) = &self.kind {
            Some(variant)
        } else {
            None
        }
    }

    pub fn signature(&self) -> Option<&syn::Signature> {
        if let DefKind::Fn { signature, .. } = &self.kind {
            signature.get().ok()
        } else {
            None
        }
    }

    pub fn is_trait(&self) -> bool {
        matches!(self.kind, DefKind::Trait(..))
    }

    pub fn is_enum(&self) -> bool {
        self.as_adt().is_some_and(|adt| adt.kind == AdtKind::Enum)
    }

    /// Whether it has an attribute that only the device library may use.
    pub fn has_library_attr(&self, name: &str) -> bool {
        self.krate.is_library() && self.attrs.has(name)
    }

    /// Its own generic parameters and `where` clause.
    pub fn generics(&self) -> Option<&syn::Generics> {
        match &self.kind {
            DefKind::Adt(adt) => Some(&adt.generics),
            DefKind::Trait(header, _) => Some(&header.get().ok()?.generics),
            DefKind::Impl(item) => Some(&item.header.get().ok()?.generics),
            DefKind::Fn { .. } => Some(&self.signature()?.generics),
            DefKind::Alias(item) => Some(&item.get().ok()?.generics),
            _ => None,
        }
    }

    /// A nameless definition written inside this one, whose id is `id`.
    pub fn child(&self, id: DefId, scope: Scope, pos: Pos, kind: DefKind) -> Def {
        let (name, krate, visibility) = (self.name, self.krate, self.visibility);
        let attrs = Attrs::default();
        Def {
            name,
            krate,
            parent: Some(id),
            scope,
            visibility,
            pos,
            attrs,
            attr_macro_error: None,
            kind,
        }
    }
}
