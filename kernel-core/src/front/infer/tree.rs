//! The typed tree of a body.

use la_arena::{Arena, Idx};

use crate::Edition;
use crate::front::hir::{
    BinaryOp, Destination, LabelId, Literal, LocalId, LogicalOp, Mutability, UnaryOp,
};
use crate::front::intern::DeferredError;
use crate::front::names::DefId;
use crate::front::syntax::files::Pos;
use crate::front::syntax::format::Part;
use crate::front::types::{Args, Signature, Ty};

pub type ExprId = Idx<Expr>;
pub type PatId = Idx<Pat>;

/// Its types mention the owner's generic parameters, and no variables.
pub struct TypedBody {
    pub exprs: Arena<Expr>,
    pub pats: Arena<Pat>,
    pub locals: Vec<Ty>,
    pub params: Vec<PatId>,
    pub root: ExprId,
    pub closures: Vec<Closure>,
    /// The type behind each `impl Trait` of the result.
    pub hidden: Vec<(DefId, Ty)>,
    /// Contradictions. With any, no part of the tree can be trusted.
    pub errors: Vec<(DeferredError, Pos)>,
}

impl TypedBody {
    /// For functions that the compiler writes itself. Its root does not exist.
    pub fn empty() -> TypedBody {
        let (exprs, pats, locals, params, closures, hidden, errors) = Default::default();
        TypedBody {
            exprs,
            pats,
            locals,
            params,
            root: Idx::from_raw(0.into()),
            closures,
            hidden,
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
    /// Evaluates its operands, then does something that a device cannot.
    Error(DeferredError, Vec<ExprId>),
    Literal(Literal),
    /// The function or constructor that its type names.
    Item,
    Const(DefId, Args),
    ConstParam(Ty),
    ConstBlock(ExprId),
    /// A tuple, array or ADT, from its fields in the order written.
    Construct {
        variant: usize,
        fields: Vec<(usize, ExprId)>,
        base: Option<ExprId>,
    },
    Repeat(ExprId),
    Closure(u32),
    /// The offset of a field, by the types passed through and the index of each step.
    OffsetOf(Vec<(Ty, usize)>),

    Local(LocalId),
    Static(DefId),
    Field(ExprId, usize),
    /// Of a reference or raw pointer.
    Deref(ExprId),
    /// Of an array or slice, by a `usize`.
    Index(ExprId, ExprId),
    /// Through `Deref`, or `DerefMut` where the place is changed.
    UserDeref(ExprId),
    /// Through `Index`, or `IndexMut` where the place is changed; with the bracket's position.
    UserIndex(ExprId, ExprId, Pos),

    /// A reference or raw pointer to a place.
    Borrow(Mutability, ExprId),
    /// From a pointer, or a library type around one, to one that carries a length or a vtable.
    Unsize(ExprId),
    /// To a function pointer: from a function, a closure without captures, or a safe pointer.
    Reify(ExprId),
    /// From `!` to any type.
    Diverge(ExprId),
    Cast(ExprId),
    /// Of a function item type.
    Call(Ty, Vec<ExprId>),
    /// Of a value whose type is a closure, function item or function pointer.
    CallValue(ExprId, Vec<ExprId>),
    /// On primitives.
    Unary(UnaryOp, ExprId),
    /// On primitives.
    Binary(BinaryOp, ExprId, ExprId),
    Logical(LogicalOp, ExprId, ExprId),
    Assign(ExprId, ExprId),
    /// On any types.
    Update(BinaryOp, ExprId, ExprId),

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
    pub fn is_place(&self) -> bool {
        use ExprKind::*;
        matches!(
            self,
            Local(_) | Static(_) | Field(..) | Deref(_) | Index(..) | UserDeref(_) | UserIndex(..)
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
    /// With patterns that only declare variables.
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
    /// Some fields of a tuple, struct or, if there is a `variant`, an enum. With none it is `_`.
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
    test(&pats[pat])
        || pats[pat]
            .kind
            .children()
            .into_iter()
            .any(|child| any_pat(pats, child, test))
}

/// How matching `pat` needs its place.
pub fn pat_access(pats: &Arena<Pat>, pat: PatId) -> Mutability {
    let mut borrows_mutably = |pat: &Pat| {
        matches!(
            pat.kind,
            PatKind::Binding {
                by_ref: Some(Mutability::Mut),
                ..
            }
        )
    };
    if any_pat(pats, pat, &mut borrows_mutably) {
        Mutability::Mut
    } else {
        Mutability::Shared
    }
}

pub struct Closure {
    pub signature: Signature,
    pub params: Vec<PatId>,
    pub body: ExprId,
    pub is_move: bool,
    /// Variables with lower ids belong to the code around it.
    pub first_local: u32,
    /// The variables that it captures whole, whichever parts it uses.
    pub whole_variables: Vec<LocalId>,
    pub captures: Vec<Capture>,
    /// The strongest use of a capture: `Move` for a closure that is only `FnOnce`.
    pub strongest: Use,
}

/// What is done to a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    Read,
    Change,
    Move,
}

/// A step from a place to a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    Field(usize),
    Deref,
}

/// A place that a closure holds, by reference or by value.
#[derive(Clone, Debug)]
pub struct Capture {
    pub local: LocalId,
    pub path: Vec<Step>,
    /// The type of the place.
    pub ty: Ty,
    /// `Move` for a capture by value.
    pub mode: Use,
    /// Whether rustc may capture less: alternatives in the closure take the place apart.
    pub is_coarse: bool,
}

impl Capture {
    /// The type of the closure's field.
    pub fn stored_type(&self) -> Ty {
        match self.mode {
            Use::Read => self.ty.reference(Mutability::Shared),
            Use::Change => self.ty.reference(Mutability::Mut),
            Use::Move => self.ty,
        }
    }
}
