//! Unification and trait solving: under a body's bounds while it is checked, and exactly once all
//! its generic arguments are known.

mod impls;
mod instance;
mod markers;
mod project;
mod select;
mod solver;
mod table;

pub use self::impls::ImplIndex;
pub use self::instance::{CallKind, Callee};
pub use self::solver::{ClosureFacts, Solver};
