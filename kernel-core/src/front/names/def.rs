//! Definitions, with all that is known about them before type checking.
//!
//! The kinds follow `rustc_hir::def::DefKind`. There is no HIR for items: each definition keeps its
//! tokens, and parses them on first use.

use proc_macro2::{Group, Span};
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Token, ext::IdentExt};

use super::imports::Import;
use super::invocations::Invocations;
use super::lazy_items::LazyItems;
use super::unexpanded::UnexpandedMacro;
use super::*;
use crate::front::syntax::items::Lazy;
use crate::front::syntax::macro_rules::MacroRules;
use crate::front::syntax::tokens::LazyTokens;

/// Identifies a definition in the [`DefMap`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DefId(pub u32);

pub struct Def {
    pub name: Name,
    pub krate: CrateId,
    /// For a module, the enclosing module. For any other definition, the one whose generic
    /// parameters and `Self` it inherits.
    pub parent: Option<DefId>,
    /// The scope in which the paths inside it are resolved.
    pub scope: Scope,
    pub visibility: Visibility,
    pub pos: Pos,
    pub attrs: Attrs,
    /// The error of an attribute macro on it, or on an enclosing item, that could not be expanded.
    /// Its source may then differ from what rustc compiles.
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
        /// The span of its first token after the attributes.
        start: Span,
    },
    /// An associated item of std that the device library declares only by name.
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

impl DefKind {
    /// The namespace of a function, constant, static or type alias.
    pub(super) fn leaf_namespace(&self) -> Namespace {
        match self {
            DefKind::Alias(_) => Namespace::Type,
            _ => Namespace::Value,
        }
    }
}

pub type Bounds = Punctuated<syn::TypeParamBound, Token![+]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Public,
    Within(DefId),
}

/// The place where a path is written. rustc calls this a `ParentScope`.
#[derive(Clone)]
pub struct Scope {
    pub module: DefId,
    pub macros: MacroRulesScope,
    /// The nearest enclosing impl. Its trait is in scope without an import, even in nested items.
    pub within_impl: Option<DefId>,
}

impl Scope {
    /// The same scope without any `macro_rules!`.
    pub(super) fn without_macros(&self) -> Scope {
        let macros = MacroRulesScope::default();
        Scope { macros, ..*self }
    }
}

/// A `mod`, a crate's root, or a block that has items.
#[derive(Default)]
pub struct Module {
    pub is_block: bool,
    pub(super) items: RefCell<FxHashMap<(Name, Namespace), Binding>>,
    pub(super) imports: RefCell<FxHashMap<Name, Vec<Rc<Import>>>>,
    pub(super) globs: RefCell<Vec<Rc<Import>>>,
    pub(super) invocations: Invocations,
    pub(super) unexpanded: RefCell<Vec<UnexpandedMacro>>,
    pub(super) lazy: LazyItems,
    /// Whether it belongs to a real crate, and defines a type that a shim replaces.
    pub(super) has_shimmed_type: Cell<bool>,
}

impl Module {
    pub(super) fn bind(&self, name: Name, namespace: Namespace, binding: Binding) {
        self.items.borrow_mut().insert((name, namespace), binding);
    }

    /// The item with this name, among those that are loaded.
    pub(super) fn item(&self, name: Name, namespace: Namespace) -> Option<Binding> {
        self.items.borrow().get(&(name, namespace)).copied()
    }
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
    /// Its variants have the `DefId`s that directly follow its own.
    pub(super) variant_count: u32,
    pub(super) derives: OnceCell<Box<derives::Derives>>,
}

/// Which brackets a variant has around its fields.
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
    /// Its name, or its index in a tuple variant.
    pub name: Name,
    pub visibility: Visibility,
    pub ty: syn::Type,
}

pub struct Impl {
    pub header: Rc<Lazy<syn::ItemImpl>>,
    pub items: AssocItems,
    /// The type aliases that the device library's `#[each]` binds for this copy of the impl.
    pub aliases: Aliases,
}

pub type Aliases = Vec<(Name, Rc<Lazy<syn::Type>>)>;

/// The associated items of a trait or impl, which are collected on first use.
pub struct AssocItems {
    pub(super) tokens: LazyTokens,
    pub(super) defs: OnceCell<Vec<DefId>>,
    /// The error of the first macro among them that could not be expanded.
    pub(super) unexpanded: OnceCell<DeferredError>,
}

/// Parses the optional `= ..` of a constant or a type alias.
fn parse_initialiser<T: Parse>(input: ParseStream) -> syn::Result<Option<T>> {
    let equals: Option<Token![=]> = input.parse()?;
    equals.map(|_| input.parse()).transpose()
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
        let value = parse_initialiser(input)?;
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
        let ty = parse_initialiser(input)?;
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
        match &self.kind {
            DefKind::Module(module) => Some(module),
            _ => None,
        }
    }

    pub fn as_adt(&self) -> Option<&Adt> {
        match &self.kind {
            DefKind::Adt(adt) => Some(adt),
            _ => None,
        }
    }

    pub fn as_variant(&self) -> Option<&Variant> {
        match &self.kind {
            DefKind::Variant(variant) => Some(variant),
            _ => None,
        }
    }

    pub fn signature(&self) -> Option<&syn::Signature> {
        match &self.kind {
            DefKind::Fn { signature, .. } => signature.get().ok(),
            _ => None,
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

    /// Makes a definition that is nested in this one, whose own id is `id`. It inherits the name
    /// and visibility.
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
