//! What a kernel calls, as rustc's build sees it. Compiled code has its own twin of each item, in the
//! device library.

pub mod block;
pub mod hooks;
pub mod index;
pub mod math;
mod number;
pub mod portion;
pub mod primitives;
pub mod ptx;
mod reduce;
pub mod shared;
pub mod simd;
pub mod slot;
pub mod sync;
pub mod tensor;
pub mod type_info;
pub mod warp;
