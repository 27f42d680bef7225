//! The front end's limits, which `docs/language.md` states.

/// Brackets open at once.
pub const BRACKET_DEPTH: usize = 2_048;
/// Tokens in one expression, type or pattern with no comma, semicolon or block among them.
pub const TOKEN_RUN: usize = 30_000;
/// Expressions inside one another, the links of a chain such as `a + b + c` included.
pub const EXPRESSION_DEPTH: usize = 15_000;
/// Macros that expand to macros, and modules or files inside one another.
pub const EXPANSION_DEPTH: usize = 1_024;
/// Tokens that macros produce from one invocation in the source.
pub const EXPANSION_TOKENS: usize = 2_000_000;
/// Types inside one another.
pub const TYPE_DEPTH: u32 = 2_048;
/// Trait bounds that depend on one another.
pub const TRAIT_DEPTH: u32 = 2_048;
/// Dereferences on the way to a method or field.
pub const AUTODEREF_STEPS: usize = 128;
/// Function instances in one kernel.
pub const INSTANCES: usize = 100_000;
/// Alternatives of a pattern that has a guard or moves a value with a destructor.
pub const PATTERN_ALTERNATIVES: usize = 1_024;
/// The size of a type.
pub const TYPE_BYTES: u64 = 1 << 30;
