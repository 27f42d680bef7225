//! The cost model, which decides which functions are inlined.
//! A decision holds for all calls of a function.

use std::fmt;

use crate::Inlining;
use crate::analysis::{contains, is_library, size};
use crate::ir::*;

/// Sizes are in instructions. Up to this one, a call costs about as much as the body.
const SMALL: usize = 40;
/// The same for the library's functions and closures, whose arguments mostly fold away.
const SMALL_WRAPPER: usize = 120;
/// The largest function that the cost model copies.
const THRESHOLD: usize = 300;
/// The same with `#[inline]`, for closures and for the library.
const HINTED_THRESHOLD: usize = 1000;
/// The largest plain function that is moved to its only call. Past this, the call costs next to
/// nothing, and LLVM is quicker on two functions than on one.
const ONE_CALL_THRESHOLD: usize = 1500;
/// The most that all copies of one function may add.
const MAX_GROWTH: usize = 20_000;

/// What a decision rests on.
pub struct Callee {
    pub size: usize,
    pub calls: usize,
    pub hint: InlineHint,
    pub recursive: bool,
    pub cooperates: bool,
    pub spins: bool,
    pub in_library: bool,
}

/// What happens to the calls of one function.
#[derive(Clone, Copy, PartialEq)]
pub enum Decision {
    Inline(Reason),
    Keep(Obstacle),
}

/// Why a call is inlined. `Display` spells each out for the remarks.
#[derive(Clone, Copy, PartialEq)]
pub enum Reason {
    Cooperates,
    Spins,
    Lanes,
    Dispatches,
    Option,
    Attribute,
    Small,
    OneCall,
    Affordable,
}

/// Why a call stays.
#[derive(Clone, Copy, PartialEq)]
pub enum Obstacle {
    Recursive,
    Never,
    Cost { size: usize },
}

/// Sizes are looked at last, so they cannot overrule an option or an attribute.
pub fn decide(callee: &Callee, mode: Inlining) -> Decision {
    let Callee {
        size, calls, hint, ..
    } = *callee;
    let hinted = callee.in_library || hint == InlineHint::Hint;
    let threshold = if hinted { HINTED_THRESHOLD } else { THRESHOLD };
    Decision::Inline(match (mode, hint) {
        _ if callee.recursive => return Decision::Keep(Obstacle::Recursive),
        (Inlining::Force, _) => Reason::Option,
        _ if callee.cooperates => Reason::Cooperates,
        _ if callee.spins => Reason::Spins,
        (_, InlineHint::Never) => return Decision::Keep(Obstacle::Never),
        (Inlining::Always, _) => Reason::Option,
        (_, InlineHint::Always) => Reason::Attribute,
        _ if size <= SMALL => Reason::Small,
        _ if calls <= 1 && (hinted || size <= ONE_CALL_THRESHOLD) => Reason::OneCall,
        _ if size <= threshold && size * (calls - 1) <= MAX_GROWTH => Reason::Affordable,
        _ => return Decision::Keep(Obstacle::Cost { size }),
    })
}

/// Whether folding may inline the function. A loop is left for the interpreter to run, and
/// unsupported code stays in its own function so that no size limit decides whether it is reported.
pub fn is_small_helper(module: &Module, function: &Function) -> bool {
    let limit = match function.inline {
        InlineHint::Never => return false,
        InlineHint::None if !is_library(module, function) => SMALL,
        _ => SMALL_WRAPPER,
    };
    size(&function.body) <= limit
        && !contains(&function.body, &|op| {
            matches!(op, Op::Loop { .. } | Op::Unsupported(_))
        })
}

/// Whether the function reaches a barrier or warp operation, given which callees do, by index.
pub fn cooperates(function: &Function, callees: &[bool]) -> bool {
    contains(&function.body, &|op| match *op {
        Op::Call { callee, .. } => callees[index(callee)],
        _ => op.cooperates(),
    })
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Reason::Cooperates => "it holds a barrier or a warp operation",
            Reason::Spins => "it has a loop that may wait for another thread",
            Reason::Lanes => "the lanes of a `Simd` run it",
            Reason::Dispatches => "it only chooses the target of an indirect call",
            Reason::Option => "the kernel has `always_inline`",
            Reason::Attribute => "it has `#[inline(always)]`",
            Reason::Small => "it is small",
            Reason::OneCall => "this is its only call",
            Reason::Affordable => "its size is within the cost model's limit",
        })
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Obstacle::Recursive => f.write_str("it is recursive"),
            Obstacle::Never => f.write_str("it has `#[inline(never)]`"),
            Obstacle::Cost { size } => write!(
                f,
                "its {size} instructions are too many for the cost model; `always_inline` would inline it"
            ),
        }
    }
}
