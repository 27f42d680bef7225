//! Runs the stages in order. Start with `pipeline.rs`.
//!
//! | file | job |
//! | --- | --- |
//! | `compiler` | The public [`Compiler`], which serves requests on a thread of its own. |
//! | `pipeline` | The stages of each kind of request, in order. |
//! | `stages` | A kernel after the front end, and after the passes for each target. |
//! | `codegen` | Runs the back ends side by side. |
//! | `threads` | Starts the compiler's threads, and sizes their stacks. |
//! | `interface`, `panics` | Works out what the host must know in order to launch the code and report its panics. |
//! | `modules` | Links several kernels into PTX modules. |
//! | `cache` | Keeps results between builds. |

mod cache;
mod codegen;
mod compiler;
mod interface;
mod modules;
mod panics;
mod pipeline;
mod stages;
mod threads;

pub use compiler::Compiler;

/// A stage reports every error that it finds.
type Result<T> = std::result::Result<T, Vec<crate::Diagnostic>>;
