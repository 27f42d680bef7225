//! The ways to run a dispatch.
//!
//! `gpu` runs the embedded PTX, `native` runs the embedded CPU code, and `reference` runs rustc's
//! own build of the kernel. The last two get their host threads from `workers`.

pub mod gpu;
pub mod info;
pub mod native;
pub mod reference;
mod stack;
pub mod workers;
