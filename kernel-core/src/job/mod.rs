//! What the compiler is asked, and what it answers.

mod config;
mod diagnostic;
mod edition;
mod macro_crate;
mod module;
mod output;
mod remapping;
mod report;
mod request;
mod signature;
mod source;
mod token;
mod toolchain;

pub use config::*;
pub use diagnostic::*;
pub use edition::*;
pub use macro_crate::*;
pub use module::*;
pub use output::*;
pub use remapping::*;
pub(crate) use report::Report;
pub use request::*;
pub use signature::*;
pub use source::*;
pub use token::*;
pub use toolchain::*;
