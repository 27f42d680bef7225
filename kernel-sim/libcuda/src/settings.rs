//! Settings from the environment, with which tests reproduce the failures of other machines.

use kernel_sim::limits::MEMORY_BYTES;
use std::str::FromStr;
use std::sync::LazyLock;

pub static SETTINGS: LazyLock<Settings> = LazyLock::new(|| Settings {
    version: variable("VERSION").unwrap_or(13_000),
    resident_threads: variable("RESIDENT_THREADS").unwrap_or(2048),
    multiprocessors: variable("MULTIPROCESSORS").unwrap_or(4),
    memory_bytes: variable("MEMORY_GIB").map_or(MEMORY_BYTES, |gibibytes: u64| gibibytes << 30),
    ptx_error: variable("PTX_ERROR"),
    skips_kernels: variable("SKIP_KERNELS") == Some(1),
});

pub struct Settings {
    /// As `cuDriverGetVersion` counts. It limits the PTX that loads.
    pub version: i32,
    /// The threads that fit on a multiprocessor, as a kernel's registers would limit them.
    pub resident_threads: u32,
    pub multiprocessors: u32,
    /// What a device reports. Only stacks can take more than the simulator has.
    pub memory_bytes: u64,
    /// The log with which every module fails to load.
    pub ptx_error: Option<String>,
    /// Whether launches do nothing, which leaves only their caller's cost.
    pub skips_kernels: bool,
}

fn variable<T: FromStr>(name: &str) -> Option<T> {
    std::env::var(format!("SIMULATED_CUDA_{name}"))
        .ok()?
        .parse()
        .ok()
}
