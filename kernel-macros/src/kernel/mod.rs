//! Parses a kernel and its options, and reports the compiler's results to the user.

mod description;
mod dump;
mod function;
mod instance;
mod options;
mod param;
mod report;

pub use description::Description;
pub use dump::{dump, dump_folder};
pub use function::{Kernel, param_name};
pub use instance::Instance;
pub use options::Options;
pub use param::{Param, mentions, ungrouped, wrapped};
pub use report::Report;
