//! The syntax tree, which borrows its names from the text.

use crate::number::Type;
use std::collections::HashMap;

#[derive(Debug, Default)]
pub struct Module<'a> {
    /// The `sm_` number of `.target`.
    pub target: u32,
    pub files: HashMap<u32, String>,
    pub variables: Vec<Variable<'a>>,
    pub functions: Vec<Function<'a>>,
}

/// A state space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Register,
    Global,
    Const,
    Shared,
    Local,
    Param,
}

impl Space {
    pub fn named(word: &str) -> Option<Space> {
        Some(match word {
            "reg" => Space::Register,
            "global" => Space::Global,
            "const" => Space::Const,
            "shared" | "shared::cta" => Space::Shared,
            "local" => Space::Local,
            "param" | "param::entry" | "param::func" => Space::Param,
            _ => return None,
        })
    }
}

#[derive(Debug)]
pub struct Variable<'a> {
    pub line: u32,
    pub name: &'a str,
    pub space: Space,
    pub is_extern: bool,
    pub ty: Type,
    pub align: u64,
    /// In bytes; zero for an array of unstated length.
    pub size: u64,
    /// The `n` of `%r<n>`.
    pub family: Option<u64>,
    pub initial: Vec<Initial<'a>>,
}

/// One element of an initialiser.
#[derive(Debug)]
pub enum Initial<'a> {
    Literal(Literal),
    /// The bits of an address that `mask` selects, shifted down.
    Address {
        name: &'a str,
        generic: bool,
        offset: u64,
        mask: u64,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Literal {
    Integer(u64),
    Single(u32),
    Double(u64),
}

#[derive(Debug, Default)]
pub struct Function<'a> {
    pub line: u32,
    pub name: &'a str,
    pub is_entry: bool,
    pub results: Vec<Variable<'a>>,
    pub params: Vec<Variable<'a>>,
    pub max_threads: Option<[u32; 3]>,
    pub required_threads: Option<[u32; 3]>,
    /// `None` for a declaration.
    pub body: Option<Vec<Statement<'a>>>,
}

/// Nested blocks are flat here, between `Open` and `Close`.
#[derive(Debug)]
pub enum Statement<'a> {
    Open,
    Close,
    Declare(Variable<'a>),
    Label {
        line: u32,
        name: &'a str,
    },
    BranchTargets {
        name: &'a str,
        labels: Vec<&'a str>,
    },
    Location {
        at: Position,
        inlined_at: Option<Position>,
    },
    Instruction(Instruction<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub file: u32,
    pub line: u32,
    pub column: u32,
}

#[derive(Debug)]
pub struct Instruction<'a> {
    pub line: u32,
    /// A `Name` or a `Not`.
    pub predicate: Option<Operand<'a>>,
    pub opcode: &'a str,
    pub modifiers: Vec<&'a str>,
    pub operands: Vec<Operand<'a>>,
}

#[derive(Debug)]
pub enum Operand<'a> {
    Literal(Literal),
    Name(&'a str),
    /// `%tid.x`
    Component(&'a str, &'a str),
    /// `!p`
    Not(&'a str),
    /// `name+4`
    Displaced(&'a str, u64),
    /// `d|p`
    Pair(&'a str, &'a str),
    /// `[name+4]` or `[4]`
    Address(Option<&'a str>, u64),
    /// `{a, b}`
    Vector(Vec<Operand<'a>>),
    /// `(a, b)`
    List(Vec<Operand<'a>>),
}
