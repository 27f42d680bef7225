//! LLVM, as the back ends see it. Every operation takes scalars and vectors alike.
//!
//! LLVM's C interface is called directly where inkwell lacks an operation, or has it only for
//! scalars. An inkwell value or type borrows its context, so the handle taken from one is live.

mod builder;
mod codegen;
mod coroutines;
mod flow;
mod hints;
pub mod instructions;
mod lines;
mod memory;
mod miscompiles;
mod operations;
mod pipeline;

pub use builder::{AttributeLoc, Builder, Ty, Val};
pub use codegen::{Architecture, Assembly, Codegen};
pub use flow::{Join, Likelihood, Variable};
pub use hints::LoopHint;
pub use inkwell::basic_block::BasicBlock;
pub use inkwell::context::Context;
pub use inkwell::values::{FunctionValue, InstructionOpcode as Opcode};
pub use inkwell::{FloatPredicate, IntPredicate};
pub use lines::LineTable;
pub use memory::AtomicScope;
pub use operations::FloatFlags;
pub use pipeline::Level;
