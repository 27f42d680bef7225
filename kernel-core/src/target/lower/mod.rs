//! Translates to LLVM what every target shares: one thread's arithmetic, memory and control flow.

mod arithmetic;
mod element_loops;
mod function;
mod globals;
mod info;
mod machine;
mod memory;
mod panic;
mod program;
mod summary;

pub use arithmetic::Arithmetic;
pub use function::{Exits, operands, variable_of_alloca};
pub use globals::Constants;
pub use info::{Fusion, LoweringInfo, PanicStrategy};
pub use machine::{ImplicitArgs, ImplicitParam, Machine};
pub use memory::{from_memory, in_memory, to_memory};
pub use panic::{Panic, PanicRecord};
pub use program::{Program, identifier, restrict};
pub use summary::{FunctionSummary, KernelSummary};
