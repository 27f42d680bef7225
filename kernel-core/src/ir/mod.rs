//! The compiler's own representation: monomorphic, SSA, with structured control flow.
//!
//! Values are scalars. An aggregate travels as a list of its scalars or, when large, by
//! address. Locals start in stack slots, which SROA turns into values.

mod function;
mod gpu;
mod module;
mod op;
mod scalar;
mod simd;
mod target;
mod text;
mod verify;
mod walk;

pub use function::*;
pub use gpu::*;
pub use kernel_abi::WARP_SIZE;
pub use module::*;
pub use op::*;
pub use scalar::*;
pub use simd::*;
pub use target::*;
#[cfg(test)]
pub use text::parse;
pub use verify::verify;
pub use walk::*;
