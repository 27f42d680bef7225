//! What a program calls: devices, buffers and launches.
//!
//! The modules form layers. Each imports only from the rows above its own, and from `in_kernel`.
//!
//! | modules | job |
//! | --- | --- |
//! | `error`, `lock`, `shape` | The basic types. |
//! | `image`, `memory`, `uses` | A compiled kernel; raw memory; which work uses which bytes. |
//! | `cache`, `geometry`, `instance` | Freed allocations; a launch's blocks; a kernel's instances. |
//! | `dispatch` | A checked launch with its arguments, ready for any back end. |
//! | `panics` | Which call returns a kernel's panic. |
//! | `backend` | The ways to run a dispatch: on a GPU, as native code, or as rustc's build. |
//! | `device` | The public handle on a back end, with its streams and events. |
//! | `buffer` | Typed memory on a device. |
//! | `output`, `cust` | What kernels print; launching through the `cust` crate. |
//! | `launch` | What a kernel's stub calls. |

pub mod backend;
pub mod buffer;
mod cache;
#[cfg(feature = "cust")]
pub mod cust;
pub mod device;
mod dispatch;
pub mod error;
mod geometry;
pub mod image;
pub mod instance;
pub mod launch;
mod lock;
mod memory;
mod output;
mod panics;
pub mod shape;
mod uses;
