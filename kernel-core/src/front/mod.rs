//! The front end, which turns a crate's source into the IR of one kernel instance.
//!
//! It is a small Rust compiler that must give rustc's answer or refuse, so its parts mirror
//! rustc's. In the order in which code passes through them:
//!
//! | folder | job | in rustc |
//! | --- | --- | --- |
//! | `syntax` | Lexes, parses and expands macros. | `rustc_parse`, `rustc_expand` |
//! | `names` | Collects definitions and resolves paths. | `rustc_resolve` |
//! | `hir` | Desugars a body and resolves its variables. | `rustc_ast_lowering` |
//! | `types` | Represents types, signatures and bounds. | `rustc_middle::ty`, `rustc_hir_analysis` |
//! | `traits` | Unifies types and selects impls. | `rustc_infer`, `rustc_trait_selection` |
//! | `infer` | Type-checks a generic body into THIR. | `rustc_hir_typeck` |
//! | `layout` | Computes sizes, offsets and niches. | `rustc_abi` |
//! | `lower` | Monomorphises THIR into IR. | `rustc_mir_build`, `rustc_monomorphize` |
//!
//! Three differences from rustc hold throughout:
//!
//! - Everything is a `query` on the `program` that runs on first use, so only the items that a
//!   kernel reaches are parsed and checked.
//! - rustc checks the same code, so the front end works out what the code means and does not prove
//!   it right. There is no borrow checker, and lifetimes are ignored.
//! - Errors are deferred. Code that cannot be seen, or cannot run on a device, becomes an
//!   `Unsupported` instruction, which is reported only if it survives constant folding.
//!
//! The driver sees only [`FrontEnd`], in `interface`. `job` finds the function and the generic
//! arguments that a job names, with the help of `kernel` and `instance`. `probes` and `assumptions`
//! have rustc confirm what the front end had to assume, and `dep_tracking` records what it read, for the
//! cache.

mod assumptions;
pub mod dep_tracking;
mod error;
mod hir;
mod infer;
mod instance;
mod interface;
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
mod query;
mod syntax;
mod traits;
mod types;

pub use self::interface::FrontEnd;
pub use self::lower::{Entry, ImplicitParam};
pub use self::probes::Probes;
