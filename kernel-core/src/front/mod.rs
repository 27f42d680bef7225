//! The front end: from a crate's source to the IR of one kernel instance.
//!
//! `syntax` → `names` → `hir` → `types` and `traits` → `infer` → `layout` → `lower`

mod assumptions;
pub mod dep_tracking;
mod hir;
mod infer;
mod instance;
mod intern;
mod job;
mod kernel;
mod layout;
#[cfg(test)]
mod library_check;
mod limits;
mod lower;
mod names;
mod probes;
mod program;
mod syntax;
mod traits;
mod types;

pub use self::lower::{Entry, ImplicitParam};
pub use self::probes::Probes;
pub use self::program::Program;
