//! The representation of types, which mirrors `rustc_middle::ty::Ty`.
//!
//! A type is a [`Head`], its outermost constructor, applied to a list of arguments: `&[u8; 4]` is
//! `Ref(Array(u8, Const(4)))`. Unlike in rustc, const arguments are types too and there are no
//! lifetimes, so one loop over the arguments visits any type. Types are interned, so comparing two
//! is comparing pointers.

use std::fmt;
use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::front::error::DeferredError;
pub use crate::front::hir::Mutability;
use crate::front::intern::{Interner, Name};
use crate::front::limits::TYPE_DEPTH;
use crate::front::names::DefId;
use crate::ir::{Sign, Type};

/// An integer type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntTy {
    pub sign: Sign,
    pub repr: Type,
    /// Whether it is `usize` or `isize`.
    pub is_size: bool,
}

impl IntTy {
    const USIZE: IntTy = IntTy {
        sign: Sign::Unsigned,
        repr: Type::I64,
        is_size: true,
    };
    pub const ISIZE: IntTy = IntTy {
        sign: Sign::Signed,
        ..IntTy::USIZE
    };
    pub fn parse(name: &str) -> Option<IntTy> {
        let (sign, width) = match name.split_at_checked(1)? {
            ("i", width) => (Sign::Signed, width),
            ("u", width) => (Sign::Unsigned, width),
            _ => return None,
        };
        let repr = match width {
            "8" => Type::I8,
            "16" => Type::I16,
            "32" => Type::I32,
            "64" | "size" => Type::I64,
            "128" => Type::I128,
            _ => return None,
        };
        Some(IntTy {
            sign,
            repr,
            is_size: width == "size",
        })
    }

    /// The number that `bits` stand for. A `u128` above `i128::MAX` wraps.
    pub fn value(self, bits: u128) -> i128 {
        match self.sign {
            Sign::Signed => self.repr.sign_extend(bits),
            Sign::Unsigned => bits as i128,
        }
    }
}

/// What an inference variable may become.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VarKind {
    Any,
    Int,
    Float,
}

/// The qualifiers of a function pointer type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FnHeader {
    pub is_unsafe: bool,
    pub abi: Name,
}

/// The outermost constructor of a type. It corresponds to rustc's `TyKind`, without the arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    Bool,
    Char,
    Str,
    Never,
    Int(IntTy),
    Float(Type),
    Tuple,
    /// Its arguments are the element type and the length.
    Array,
    Slice,
    Ref(Mutability),
    Ptr(Mutability),
    Adt(DefId),
    /// A function or a tuple constructor.
    FnItem(DefId),
    /// A function pointer. Its arguments are a tuple of its parameters, its result, and a
    /// `FnHeader`.
    FnPtr,
    FnHeader(FnHeader),
    /// A trait object type. Its arguments are `Existential`s: the principal trait, if it has
    /// one, then the associated types, then the auto traits.
    Dyn,
    /// A trait with its arguments after `Self`, or an associated type with its value.
    Existential(DefId),
    /// A closure, by its enclosing body and its index there, with that body's generic arguments.
    Closure(DefId, u32),
    /// A generic parameter. Those of the enclosing items are numbered first.
    Param(u32),
    /// An associated type such as `<T as Trait>::Name`, with the trait's arguments and then its
    /// own.
    Projection(DefId),
    /// `impl Trait`, with its function's generic arguments.
    Opaque(DefId),
    /// A const argument's bits.
    Const(u128),
    /// A const argument that is still an expression.
    Unevaluated(DefId),
    /// An inference variable.
    Var(u32, VarKind),
    /// A type that cannot be on a device or cannot be seen. It unifies with every type.
    Error(DeferredError),
}

/// An interned list of types.
pub type Args = &'static [Ty];

/// The flags record what occurs anywhere in a type, so that a traversal can skip the rest.
const HAS_VAR: u8 = 1;
const HAS_PARAM: u8 = 2;
const HAS_ALIAS: u8 = 4;
const HAS_CLOSURE: u8 = 8;

#[derive(PartialEq, Eq, Hash, Clone)]
struct TyData {
    head: Head,
    args: Args,
    flags: u8,
    depth: u32,
    error: Option<DeferredError>,
}

/// An interned type.
#[derive(Clone, Copy, Eq)]
pub struct Ty(&'static TyData);

impl PartialEq for Ty {
    fn eq(&self, other: &Ty) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Hash for Ty {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_usize(std::ptr::from_ref(self.0).addr());
    }
}

impl fmt::Debug for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}{:?}", self.head(), self.args())
    }
}

pub fn intern_args(args: &[Ty]) -> Args {
    static LISTS: Interner<[Ty]> = Interner::new();
    if args.is_empty() {
        &[]
    } else {
        LISTS.intern(args, || args.into())
    }
}

pub fn collect_args(args: impl IntoIterator<Item = Ty>) -> Args {
    intern_args(&Vec::from_iter(args))
}

/// Applies `f` to each of `args`.
pub fn map_args(args: &[Ty], f: impl FnMut(Ty) -> Ty) -> Args {
    collect_args(args.iter().copied().map(f))
}

impl Ty {
    pub fn new(head: Head, args: &[Ty]) -> Ty {
        static TYPES: Interner<TyData> = Interner::new();
        let (mut flags, mut error) = match head {
            Head::Var(..) => (HAS_VAR, None),
            Head::Param(_) => (HAS_PARAM, None),
            Head::Projection(_) | Head::Opaque(_) | Head::Unevaluated(_) => (HAS_ALIAS, None),
            Head::Closure(..) => (HAS_CLOSURE, None),
            Head::Error(error) => (0, Some(error)),
            _ => (0, None),
        };
        let mut depth = 0;
        for arg in args {
            flags |= arg.0.flags;
            error = error.or(arg.0.error);
            depth = depth.max(arg.0.depth + 1);
        }
        if depth > TYPE_DEPTH {
            return DeferredError::limit(format!("types nest more than {TYPE_DEPTH} deep")).into();
        }
        let data = TyData {
            head,
            args: intern_args(args),
            flags,
            depth,
            error,
        };
        Ty(TYPES.intern(&data, || Box::new(data.clone())))
    }

    /// A built-in type, by its name.
    pub fn primitive(name: &str) -> Option<Ty> {
        let head = match name {
            "bool" => Head::Bool,
            "char" => Head::Char,
            "str" => Head::Str,
            "f32" => Head::Float(Type::F32),
            "f64" => Head::Float(Type::F64),
            _ => Head::Int(IntTy::parse(name)?),
        };
        Some(head.into())
    }

    pub fn unit() -> Ty {
        Head::Tuple.into()
    }

    pub fn usize() -> Ty {
        Head::Int(IntTy::USIZE).into()
    }

    pub fn int(sign: Sign, repr: Type) -> Ty {
        Head::Int(IntTy {
            sign,
            repr,
            is_size: false,
        })
        .into()
    }

    pub fn tuple(items: impl IntoIterator<Item = Ty>) -> Ty {
        Ty::new(Head::Tuple, &Vec::from_iter(items))
    }

    pub fn reference(self, mutability: Mutability) -> Ty {
        Ty::new(Head::Ref(mutability), &[self])
    }

    pub fn array(self, length: u64) -> Ty {
        Ty::new(Head::Array, &[self, Head::Const(length.into()).into()])
    }

    pub fn head(self) -> Head {
        self.0.head
    }

    pub fn args(self) -> Args {
        self.0.args
    }

    pub fn parts(self) -> (Head, Args) {
        (self.0.head, self.0.args)
    }

    pub fn has_var(self) -> bool {
        self.0.flags & HAS_VAR != 0
    }

    pub fn has_param(self) -> bool {
        self.0.flags & HAS_PARAM != 0
    }

    /// Whether it contains something to normalise: a projection, an opaque type or an unevaluated
    /// constant.
    pub fn has_alias(self) -> bool {
        self.0.flags & HAS_ALIAS != 0
    }

    pub fn has_closure(self) -> bool {
        self.0.flags & HAS_CLOSURE != 0
    }

    /// The error of the first error type that it contains.
    pub fn error(self) -> Option<DeferredError> {
        self.0.error
    }

    pub fn is_error(self) -> bool {
        matches!(self.head(), Head::Error(_))
    }

    pub fn is_integer(self) -> bool {
        matches!(self.head(), Head::Int(_) | Head::Var(_, VarKind::Int))
    }

    pub fn is_float(self) -> bool {
        matches!(self.head(), Head::Float(_) | Head::Var(_, VarKind::Float))
    }

    /// Whether it is a number, `bool` or `char`.
    pub fn is_primitive(self) -> bool {
        self.is_integer() || self.is_float() || matches!(self.head(), Head::Bool | Head::Char)
    }

    /// Whether it is unsized by its head. `Program::is_unsized` looks into structs too.
    pub fn is_unsized(self) -> bool {
        matches!(self.head(), Head::Slice | Head::Str | Head::Dyn)
    }

    /// Whether it is an inference variable that could still become any type.
    pub fn is_ty_var(self) -> bool {
        matches!(self.head(), Head::Var(_, VarKind::Any))
    }

    /// What a reference or raw pointer points to.
    pub fn pointee(self) -> Option<Ty> {
        matches!(self.head(), Head::Ref(_) | Head::Ptr(_)).then(|| self.args()[0])
    }

    /// What a reference points to.
    pub fn referent(self) -> Option<Ty> {
        matches!(self.head(), Head::Ref(_)).then(|| self.args()[0])
    }

    /// An array's length, once it is known.
    pub fn array_length(self) -> Option<u64> {
        match (self.head(), self.args().get(1)?.head()) {
            (Head::Array, Head::Const(length)) => Some(length as u64),
            _ => None,
        }
    }

    /// Rebuilds the type bottom-up, like rustc's `TypeFolder`. `replace` sees each part that is
    /// `wanted`, after its arguments. A deep part that occurs twice is visited once, because the
    /// tree may be exponentially larger than the interned graph.
    pub fn rewrite(self, wanted: fn(Ty) -> bool, replace: &mut impl FnMut(Ty) -> Ty) -> Ty {
        self.rewrite_shared(wanted, replace, &mut FxHashMap::default())
    }

    fn rewrite_shared(
        self,
        wanted: fn(Ty) -> bool,
        replace: &mut impl FnMut(Ty) -> Ty,
        done: &mut FxHashMap<Ty, Ty>,
    ) -> Ty {
        if !wanted(self) {
            return self;
        }
        if self.args().is_empty() {
            return replace(self);
        }
        if let Some(&result) = done.get(&self) {
            return result;
        }
        let rewrite = |arg: &Ty| arg.rewrite_shared(wanted, replace, done);
        let args = Vec::from_iter(self.args().iter().map(rewrite));
        let rebuilt = (args != self.args()).then(|| Ty::new(self.head(), &args));
        let result = replace(rebuilt.unwrap_or(self));
        if self.0.depth > 2 {
            done.insert(self, result);
        }
        result
    }

    /// Replaces generic parameters by `args`.
    pub fn subst(self, args: &[Ty]) -> Ty {
        self.rewrite(Ty::has_param, &mut |ty| match ty.head() {
            Head::Param(index) => args.get(index as usize).copied().unwrap_or(ty),
            _ => ty,
        })
    }

    /// Whether `test` holds for it or for any type in it.
    pub fn any_part(self, test: impl Fn(Ty) -> bool) -> bool {
        fn search(ty: Ty, test: &impl Fn(Ty) -> bool, seen: &mut FxHashSet<Ty>) -> bool {
            (ty.0.depth <= 2 || seen.insert(ty))
                && (test(ty) || ty.args().iter().any(|&arg| search(arg, test, seen)))
        }
        search(self, &test, &mut FxHashSet::default())
    }

    /// Calls `visit` with each inference variable in it.
    pub fn for_each_var(self, mut visit: impl FnMut(Ty, u32, VarKind)) {
        self.rewrite(Ty::has_var, &mut |ty| {
            if let Head::Var(index, kind) = ty.head() {
                visit(ty, index, kind);
            }
            ty
        });
    }
}

impl From<Head> for Ty {
    fn from(head: Head) -> Ty {
        Ty::new(head, &[])
    }
}

impl From<DeferredError> for Ty {
    fn from(error: DeferredError) -> Ty {
        Head::Error(error).into()
    }
}
