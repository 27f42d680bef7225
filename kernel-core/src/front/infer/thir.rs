//! THIR, the typed tree of a body, which mirrors `rustc_middle::thir`.
//!
//! Every expression has its type, adjustments are explicit nodes, and method calls and overloaded
//! operators are plain calls. Unlike in rustc, there are no scope nodes, and an overloaded `*`,
//! `[]` or `+=` stays a node of its own until it is lowered.

use la_arena::{Arena, ArenaMap, Idx};

use crate::Edition;
use crate::front::error::DeferredError;
use crate::front::hir::{
    BinaryOp, Destination, LabelId, Literal, LocalId, LogicalOp, Mutability, UnaryOp,
};
use crate::front::intern::Name;
use crate::front::names::DefId;
use crate::front::syntax::files::Pos;
use crate::front::syntax::format::Part;
use crate::front::types::{Args, Signature, Ty};

pub type ExprId = Idx<Expr>;
pub type PatId = Idx<Pat>;

/// A checked body. Its types may mention the owner's generic parameters, but no inference
/// variables.
pub struct Thir {
    pub exprs: Arena<Expr>,
    pub pats: Arena<Pat>,
    pub locals: ArenaMap<LocalId, Ty>,
    /// The names of those locals that the source declares.
    pub local_names: ArenaMap<LocalId, Name>,
    pub has_unsafe_block: bool,
    pub params: Vec<PatId>,
    pub root: ExprId,
    pub closures: Vec<Closure>,
    /// The type behind each `impl Trait` of the result.
    pub hidden_types: Vec<(DefId, Ty)>,
    /// Type mismatches. If there is one, no part of the tree can be trusted.
    pub errors: Vec<(DeferredError, Pos)>,
}

impl Thir {
    /// A body for a function that the compiler generates. Its `root` must not be used.
    pub fn empty() -> Thir {
        let (exprs, pats, locals, params, closures, hidden_types, errors) = Default::default();
        Thir {
            exprs,
            pats,
            locals,
            local_names: ArenaMap::new(),
            has_unsafe_block: false,
            params,
            root: Idx::from_raw(0.into()),
            closures,
            hidden_types,
            errors,
        }
    }
}

pub struct Expr {
    pub kind: ExprKind,
    pub ty: Ty,
    pub pos: Pos,
}

pub enum ExprKind {
    /// Evaluates its operands, and then reaches a deferred error.
    Error(DeferredError, Vec<ExprId>),
    Literal(Literal),
    /// The function or constructor that its type names.
    FnItem,
    Const(DefId, Args),
    ConstParam(Ty),
    ConstBlock(ExprId),
    /// A tuple, array or ADT, from its fields in the order written.
    Aggregate {
        variant: usize,
        fields: Vec<(usize, ExprId)>,
        base: Option<ExprId>,
    },
    Repeat(ExprId),
    Closure(u32),
    /// An `offset_of!`, with the containing type and the field index for each segment of its path.
    OffsetOf(Vec<(Ty, usize)>),

    Local(LocalId),
    Static(DefId),
    Field(ExprId, usize),
    /// The dereference of a reference or raw pointer.
    Deref(ExprId),
    /// An element of an array or slice, by a `usize` index.
    Index(ExprId, ExprId),
    /// A call of `Deref`, or of `DerefMut` where the place is mutated.
    OverloadedDeref(ExprId),
    /// A call of `Index`, or of `IndexMut` where the place is mutated. The position is the
    /// bracket's.
    OverloadedIndex(ExprId, ExprId, Pos),

    /// A reference or raw pointer to a place.
    Borrow(Mutability, ExprId),
    /// Coerces a pointer, or a library type around one, to one that carries a length or a vtable.
    Unsize(ExprId),
    /// Coerces a function, a closure without captures or a safe function pointer to a function
    /// pointer.
    Reify(ExprId),
    /// Coerces `!` to any type.
    NeverToAny(ExprId),
    Cast(ExprId),
    /// A call of the function that this function item type names.
    Call(Ty, Vec<ExprId>),
    /// A call of a value whose type is a closure, a function item or a function pointer.
    CallValue(ExprId, Vec<ExprId>),
    /// A built-in unary operator.
    Unary(UnaryOp, ExprId),
    /// A built-in binary operator.
    Binary(BinaryOp, ExprId, ExprId),
    Logical(LogicalOp, ExprId, ExprId),
    Assign(ExprId, ExprId),
    /// A compound assignment, built in or overloaded.
    AssignOp(BinaryOp, ExprId, ExprId),

    Block {
        label: Option<LabelId>,
        statements: Vec<Statement>,
        tail: Option<ExprId>,
        edition: Edition,
    },
    If(ExprId, ExprId, Option<ExprId>, Edition),
    Let(PatId, ExprId),
    Match(ExprId, Vec<Arm>),
    Loop(LabelId, ExprId),
    Break(LabelId, ExprId),
    Continue(LabelId),
    Return(ExprId),
    Message(Destination, Vec<Part>, Vec<ExprId>),
}

impl ExprKind {
    /// An aggregate with these values as its fields, in order.
    pub fn positional(variant: usize, values: Vec<ExprId>) -> ExprKind {
        ExprKind::Aggregate {
            variant,
            fields: values.into_iter().enumerate().collect(),
            base: None,
        }
    }

    /// Whether it is a named constant or a `const` block.
    pub fn is_const_operand(&self) -> bool {
        matches!(self, ExprKind::Const(..) | ExprKind::ConstBlock(_))
    }
    pub fn is_place(&self) -> bool {
        use ExprKind::*;
        matches!(
            self,
            Local(_)
                | Static(_)
                | Field(..)
                | Deref(_)
                | Index(..)
                | OverloadedDeref(_)
                | OverloadedIndex(..)
        )
    }
}

#[derive(Clone, Copy)]
pub enum Statement {
    Let {
        pat: PatId,
        value: Option<ExprId>,
        otherwise: Option<ExprId>,
    },
    Expr(ExprId),
}

pub struct Arm {
    pub pat: PatId,
    pub guard: Option<ExprId>,
    pub body: ExprId,
}

pub struct Pat {
    pub kind: PatKind,
    /// The type of what it matches.
    pub ty: Ty,
    pub pos: Pos,
}

pub enum PatKind {
    /// A pattern that cannot be typed. Its inner patterns are kept to declare their variables.
    Error(DeferredError, Vec<PatId>),
    Binding {
        local: LocalId,
        by_ref: Option<Mutability>,
        inner: Option<PatId>,
    },
    Constant(ExprId),
    Range {
        start: Option<ExprId>,
        end: Option<ExprId>,
        is_inclusive: bool,
    },
    /// Some fields of a tuple, a struct or an enum `variant`. With no variant and no fields, it is
    /// `_`.
    Fields {
        variant: Option<usize>,
        fields: Vec<(usize, PatId)>,
    },
    Deref(PatId),
    Slice {
        before: Vec<PatId>,
        middle: Option<PatId>,
        after: Vec<PatId>,
    },
    Or(Vec<PatId>),
}

impl PatKind {
    /// If the pattern only takes a reference, tuple or struct apart, each part with its own pattern.
    pub fn projections(&self) -> Option<Vec<(PlaceElem, PatId)>> {
        let field = |&(index, inner): &(usize, PatId)| (PlaceElem::Field(index), inner);
        match self {
            PatKind::Deref(inner) => Some(vec![(PlaceElem::Deref, *inner)]),
            PatKind::Fields {
                variant: None,
                fields,
            } => Some(fields.iter().map(field).collect()),
            _ => None,
        }
    }
    pub fn children(&self) -> Vec<PatId> {
        match self {
            PatKind::Constant(_) | PatKind::Range { .. } => Vec::new(),
            PatKind::Binding { inner, .. } => inner.iter().copied().collect(),
            PatKind::Fields { fields, .. } => fields.iter().map(|field| field.1).collect(),
            PatKind::Deref(inner) => vec![*inner],
            PatKind::Slice {
                before,
                middle,
                after,
            } => before.iter().chain(middle).chain(after).copied().collect(),
            PatKind::Error(_, cases) | PatKind::Or(cases) => cases.clone(),
        }
    }
}

/// Whether `test` holds for `pat` or any pattern inside it.
pub fn any_pat(pats: &Arena<Pat>, pat: PatId, test: &mut impl FnMut(&Pat) -> bool) -> bool {
    test(&pats[pat]) || (pats[pat].kind.children().iter()).any(|&child| any_pat(pats, child, test))
}

/// Whether matching `pat` needs mutable access to its place.
pub fn pat_access(pats: &Arena<Pat>, pat: PatId) -> Mutability {
    let mut borrows_mutably = |pat: &Pat| match pat.kind {
        PatKind::Binding { by_ref, .. } => by_ref == Some(Mutability::Mut),
        _ => false,
    };
    match any_pat(pats, pat, &mut borrows_mutably) {
        true => Mutability::Mut,
        false => Mutability::Shared,
    }
}

pub struct Closure {
    pub signature: Signature,
    pub params: Vec<PatId>,
    pub body: ExprId,
    pub is_move: bool,
    /// Variables with lower ids than this are declared outside the closure.
    pub first_local: u32,
    /// The variables that it captures whole, whichever parts it uses.
    pub whole_variables: Vec<LocalId>,
    pub captures: Vec<Capture>,
    /// The strongest use that it makes of an upvar, which says whether it is `Fn`, `FnMut` or
    /// `FnOnce`.
    pub kind: UseKind,
}

/// How a place is used or captured, from the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum UseKind {
    Borrow,
    MutBorrow,
    ByValue,
}

/// A projection from a place to a part of it, or to what it points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PlaceElem {
    Field(usize),
    Deref,
}

/// A place that a closure holds, by reference or by value.
#[derive(Clone, Debug)]
pub struct Capture {
    pub local: LocalId,
    pub path: Vec<PlaceElem>,
    /// The type of the place.
    pub ty: Ty,

    pub mode: UseKind,
    /// Whether rustc may capture only parts of this place, because an or-pattern takes it apart.
    pub is_imprecise: bool,
}

impl Capture {
    /// The type of the closure's field.
    pub fn stored_type(&self) -> Ty {
        match self.mode {
            UseKind::Borrow => self.ty.reference(Mutability::Shared),
            UseKind::MutBorrow => self.ty.reference(Mutability::Mut),
            UseKind::ByValue => self.ty,
        }
    }
}
