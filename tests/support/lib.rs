//! What the end-to-end tests share: the devices to run on, and checks of their kernels' PTX.

mod devices;
mod ptx;

pub use devices::{devices, on_each_device, panic_of, simulated_driver};
pub use ptx::{assert_ptxas_accepts_every_kernel, count_opcodes};
