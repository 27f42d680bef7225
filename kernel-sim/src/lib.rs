//! A PTX interpreter that checks what it runs.
//!
//! [`Gpu`] has the shape of the CUDA driver: allocate, copy, load a module, launch. Every launch is
//! checked for bad addresses, races and misused barriers, and ends in [`Counters`] or a [`Fault`].
//!
//! ```
//! use kernel_sim::{Gpu, Shape};
//!
//! let ptx = ".version 6.3 .target sm_75 .address_size 64
//!     .entry ids(.param .u64 out) {
//!         .reg .b32 %id;
//!         .reg .b64 %at;
//!         ld.param.u64 %at, [out];
//!         mov.u32 %id, %tid.x;
//!         mad.wide.u32 %at, %id, 1, %at;
//!         st.global.u8 [%at], %id;
//!     }";
//! let mut gpu = Gpu::new();
//! let ids = gpu.load(ptx)?.kernel("ids")?;
//! let out = gpu.allocate(4)?;
//! gpu.launch(&ids, Shape::new([1, 1, 1], [4, 1, 1]), &out.to_le_bytes())?;
//! assert_eq!(gpu.bytes(out, 4)?, [0, 1, 2, 3]);
//!
//! let overrun = gpu.launch(&ids, Shape::new([1, 1, 1], [5, 1, 1]), &out.to_le_bytes());
//! assert!(overrun.unwrap_err().to_string().contains("out-of-bounds"));
//! # Ok::<(), kernel_sim::Error>(())
//! ```
//!
//! Text flows through `syntax` (parse), `decode` (into a `program`) and `run`, which consults `check`.

#![forbid(unsafe_code)]

mod check;
mod decode;
mod error;
mod fault;
mod gpu;
mod memory;
mod number;
mod program;
mod run;
mod syntax;

pub use check::Counters;
pub use error::Error;
pub use fault::{Checks, Fault, FaultKind, Site, SourceLine};
pub use gpu::{Gpu, Kernel, Module, limits};
pub use run::Shape;
