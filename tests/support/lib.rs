//! What the end-to-end tests share: devices, child processes, an allocator that counts, and checks of PTX.

pub mod allocator;
mod child;
mod devices;
mod ptx;

pub use child::{child_argument, run_in_child};
pub use devices::{agreed, devices, on_each_device, panic_of, simulated_driver};
pub use ptx::{assert_ptxas_accepts_every_kernel, count_opcodes};
