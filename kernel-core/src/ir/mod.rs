//! The compiler's own representation: monomorphic, SSA, with structured control flow.
//!
//! Values are scalars. An aggregate travels as a list of its scalar leaves or, when large, by
//! address. Locals start in stack slots, which the `promote` pass turns into values.

mod function;
mod module;
mod op;
mod scalar;

pub use function::*;
pub use module::*;
pub use op::*;
pub use scalar::*;
