//! LLVM, as the back ends see it. Every operation takes scalars and vectors alike.

/// Calls LLVM's C interface, for what inkwell lacks or offers only for scalars.
macro_rules! raw {
    ($($path:ident)::+($($argument:expr),* $(,)?)) => {
        // SAFETY: each handle comes from a live object of the builder's context, and each pointer
        // comes with its length or is a C string.
        unsafe { inkwell::llvm_sys::$($path)::+($($argument),*) }
    };
}

mod builder;
mod codegen;
mod flow;
mod hints;
pub mod instructions;
mod lines;
mod memory;
mod miscompiles;
mod operations;
mod pipeline;

pub use builder::{Builder, Place, Ty, Val};
pub use codegen::{Architecture, Assembly, Codegen};
pub use flow::{Join, Odds, Variable};
pub use hints::LoopHint;
pub use inkwell::basic_block::BasicBlock;
pub use inkwell::context::Context;
pub use inkwell::values::{FunctionValue, InstructionOpcode as Opcode};
pub use inkwell::{FloatPredicate, IntPredicate};
pub use lines::LineTable;
pub use memory::AtomicScope;
pub use operations::FloatFlags;
pub use pipeline::Level;
