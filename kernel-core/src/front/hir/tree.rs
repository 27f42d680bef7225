//! The HIR of one body. It follows `rustc_hir`, but keeps its nodes in arenas as rust-analyzer
//! does.

use std::rc::Rc;

use la_arena::{Arena, Idx};

use crate::Edition;
use crate::front::error::DeferredError;
use crate::front::intern::Name;
use crate::front::names::Scope;
use crate::front::syntax::files::Pos;
use crate::front::syntax::format::Part;

pub type ExprId = Idx<Expr>;
pub type PatId = Idx<Pat>;
pub type LocalId = Idx<Local>;

/// Identifies a loop or a labelled block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LabelId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Mutability {
    Shared,
    Mut,
}

impl Mutability {
    pub fn of(token: Option<syn::Token![mut]>) -> Mutability {
        token.map_or(Mutability::Shared, |_| Mutability::Mut)
    }
}

pub struct Body {
    pub tree: Tree,
    pub params: Vec<PatId>,
    pub root: ExprId,
}

#[derive(Default)]
pub struct Tree {
    pub exprs: Arena<Expr>,
    pub pats: Arena<Pat>,
    pub locals: Arena<Local>,
    pub has_unsafe_block: bool,
}

/// A local variable. Those of an enclosing body have lower ids than a closure's own.
pub struct Local {
    /// What the source calls it, unless desugaring made it.
    pub name: Option<Name>,
}

/// A piece of AST that only type checking can resolve, with the scope that it is written in.
pub struct Ast<T> {
    pub syntax: T,
    pub scope: Scope,
}

pub enum PathRef {
    Ast(Box<Ast<syn::TypePath>>),
    /// A path in the device library's `core`, which plays the part of rustc's lang items.
    Core(&'static str),
}

#[derive(Clone, Debug)]
pub enum Literal {
    Bool(bool),
    Char(char),
    /// A negative value is in two's complement.
    Int(u128),
    /// The decimal text is kept, so that the value is rounded only once, to its inferred type.
    Float(Name),
    Str(Rc<str>),
    Bytes(Rc<[u8]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Neg,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        use BinaryOp::*;
        matches!(self, Eq | Ne | Lt | Le | Gt | Ge)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, BinaryOp::Shl | BinaryOp::Shr)
    }

    /// The methods in `core` behind `a op b` and `a op= b`.
    pub fn methods(self) -> [&'static str; 2] {
        match self {
            BinaryOp::Add => ["ops::Add::add", "ops::AddAssign::add_assign"],
            BinaryOp::Sub => ["ops::Sub::sub", "ops::SubAssign::sub_assign"],
            BinaryOp::Mul => ["ops::Mul::mul", "ops::MulAssign::mul_assign"],
            BinaryOp::Div => ["ops::Div::div", "ops::DivAssign::div_assign"],
            BinaryOp::Rem => ["ops::Rem::rem", "ops::RemAssign::rem_assign"],
            BinaryOp::BitAnd => ["ops::BitAnd::bitand", "ops::BitAndAssign::bitand_assign"],
            BinaryOp::BitOr => ["ops::BitOr::bitor", "ops::BitOrAssign::bitor_assign"],
            BinaryOp::BitXor => ["ops::BitXor::bitxor", "ops::BitXorAssign::bitxor_assign"],
            BinaryOp::Shl => ["ops::Shl::shl", "ops::ShlAssign::shl_assign"],
            BinaryOp::Shr => ["ops::Shr::shr", "ops::ShrAssign::shr_assign"],
            BinaryOp::Eq => ["cmp::PartialEq::eq"; 2],
            BinaryOp::Ne => ["cmp::PartialEq::ne"; 2],
            BinaryOp::Lt => ["cmp::PartialOrd::lt"; 2],
            BinaryOp::Le => ["cmp::PartialOrd::le"; 2],
            BinaryOp::Gt => ["cmp::PartialOrd::gt"; 2],
            BinaryOp::Ge => ["cmp::PartialOrd::ge"; 2],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogicalOp {
    And,
    Or,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pointer {
    Reference,
    Raw,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Output,
    Error,
}

/// Where a message goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    Panic,
    /// A panic with a single argument before Rust 2021. The argument may have any type.
    Payload,
    Print(Stream),
}

pub struct Expr {
    pub kind: ExprKind,
    /// The position of its first token.
    pub pos: Pos,
}

pub enum ExprKind {
    /// Code that cannot be type-checked, and the variables that it mentions.
    Error(DeferredError, Vec<LocalId>),
    /// A `format!`. It cannot run on a device, but its arguments are type-checked as usual.
    Format(DeferredError, Vec<ExprId>),
    /// A literal and its suffix.
    Literal(Literal, Option<Name>),
    Local(LocalId),
    Path(PathRef),
    Tuple(Vec<ExprId>),
    Array(Vec<ExprId>),
    Repeat(ExprId, Box<Ast<syn::Expr>>),
    Struct {
        path: PathRef,
        fields: Vec<(Name, ExprId)>,
        base: Option<ExprId>,
    },
    Call(ExprId, Vec<ExprId>),
    /// A method call. The receiver is the first argument.
    Method {
        method: Box<Ast<syn::PathSegment>>,
        name_pos: Pos,
        args: Vec<ExprId>,
    },
    Field {
        base: ExprId,
        name: Name,
        scope: Scope,
    },
    Index {
        base: ExprId,
        index: ExprId,
        bracket: Pos,
    },
    Deref(ExprId),
    Borrow(Pointer, Mutability, ExprId),
    Unary(UnaryOp, ExprId),
    Binary(BinaryOp, ExprId, ExprId),
    Logical(LogicalOp, ExprId, ExprId),
    Assign(Option<BinaryOp>, ExprId, ExprId),
    Cast(ExprId, Box<Ast<syn::Type>>),
    Block {
        label: Option<LabelId>,
        statements: Vec<Statement>,
        tail: Option<ExprId>,
        edition: Edition,
    },
    ConstBlock(ExprId),
    If(ExprId, ExprId, Option<ExprId>, Edition),
    Let(PatId, ExprId),
    Match(ExprId, Vec<Arm>),
    Loop(LabelId, ExprId),
    Break(LabelId, Option<ExprId>),
    Continue(LabelId),
    Return(Option<ExprId>),
    Closure(Closure),
    /// A panic or a print, with its format string and references to its arguments.
    Message(Destination, Vec<Part>, Vec<ExprId>),
    OffsetOf(Box<Ast<syn::Type>>, Vec<Name>),
}

pub type Annotation = Option<Box<Ast<syn::Type>>>;

pub struct Closure {
    pub is_move: bool,
    /// The id of its first own variable. Any variable with a lower id is a capture.
    pub first_local: u32,
    /// The variables that it captures whole. Before Rust 2021, that is every variable that it
    /// mentions.
    pub whole_variables: Vec<LocalId>,
    pub params: Vec<(PatId, Annotation)>,
    pub result: Annotation,
    pub body: ExprId,
}

pub struct Arm {
    pub pat: PatId,
    pub guard: Option<ExprId>,
    pub body: ExprId,
}

pub enum Statement {
    Let {
        pat: PatId,
        ty: Annotation,
        value: Option<ExprId>,
        otherwise: Option<ExprId>,
    },
    /// An expression with a semicolon.
    Semi(ExprId),
    /// An expression without a semicolon, which must have the type `()`.
    Expr(ExprId),
}

pub struct Pat {
    pub kind: PatKind,
    pub pos: Pos,
}

/// The patterns of a tuple or tuple struct, and the index of any `..` among them.
pub struct PatList {
    pub items: Vec<PatId>,
    pub rest: Option<usize>,
}

pub enum PatKind {
    Wild,
    Error(DeferredError),
    Binding {
        local: LocalId,
        by_ref: Option<Mutability>,
        is_mut: bool,
        inner: Option<PatId>,
    },
    Path(PathRef),
    Literal(ExprId),
    Range {
        start: Option<ExprId>,
        end: Option<ExprId>,
        is_inclusive: bool,
    },
    Tuple(PatList),
    TupleStruct(PathRef, PatList),
    Struct(PathRef, Vec<(Name, PatId)>),
    Ref(Mutability, PatId),
    Slice {
        before: Vec<PatId>,
        middle: Option<PatId>,
        after: Vec<PatId>,
    },
    Or(Vec<PatId>),
}
