//! The front end's limits, which `docs/reference/limits.md` states.

/// The number of brackets that are open at once.
pub const BRACKET_DEPTH: usize = 2_048;
/// The number of consecutive tokens in an expression, type or pattern with no comma, semicolon or
/// block among them.
pub const TOKEN_RUN: usize = 30_000;
/// The nesting depth of expressions. Each operator of a chain such as `a + b + c` is one level.
pub const EXPRESSION_DEPTH: usize = 15_000;
/// The nesting depth of macro expansions, and of module files.
pub const EXPANSION_DEPTH: usize = 1_024;
/// The number of tokens that macros produce from one invocation in the source.
pub const EXPANSION_TOKENS: usize = 2_000_000;
/// The nesting depth of types.
pub const TYPE_DEPTH: u32 = 2_048;
/// The length of a chain of trait bounds that depend on one another.
pub const TRAIT_DEPTH: u32 = 2_048;
/// The number of obligations that are processed to prove one trait bound.
pub const TRAIT_STEPS: u32 = 500_000;
/// The number of dereferences on the way to a method or field.
pub const AUTODEREF_STEPS: usize = 128;
/// The number of function instances in one kernel.
pub const INSTANCES: usize = 100_000;
/// The number of alternatives in a pattern that has a match guard, or that moves a value with a
/// destructor.
pub const PATTERN_ALTERNATIVES: usize = 1_024;
/// The size of a type, in bytes.
pub const TYPE_BYTES: u64 = 1 << 30;
