//! What devices there are, and what each is.

use super::{Backend, Device};
use crate::host::backend::gpu::{Cuda, Sim};
use crate::host::backend::info::{DeviceInfo, HOST_MAX_SHARED_BYTES};
use crate::host::backend::native::InstructionSet;
use crate::host::backend::workers;
use crate::host::error::Error;

/// Whether the compiler generates native code for the target that this crate is built for.
const HAS_NATIVE_BACK_END: bool = cfg!(all(
    target_pointer_width = "64",
    any(
        all(
            target_os = "linux",
            any(target_arch = "x86_64", target_arch = "aarch64")
        ),
        all(target_os = "android", target_arch = "x86_64"),
    ),
));

fn describe(name: &str, backend: &Backend) -> DeviceInfo {
    let (code, note) = match backend {
        Backend::Gpu(gpu) => return gpu.driver.info().clone(),
        Backend::Reference => {
            return DeviceInfo::of_host(name, "rustc's build on one thread".to_owned(), 1);
        }
        Backend::Cpu(_) if HAS_NATIVE_BACK_END => ("native code", ""),
        Backend::Cpu(_) => ("rustc's build", ", as this target has no native back end"),
        Backend::CpuRustc => ("rustc's build", ""),
    };
    let threads = workers::available();
    DeviceInfo::of_host(name, format!("{code} on {threads} threads{note}"), threads)
}

impl Device {
    /// Describes each GPU, then `cpu`, `sim` and `reference`, without opening any.
    ///
    /// A driver that is installed but does not work is an error.
    pub fn list() -> Result<Vec<DeviceInfo>, Error> {
        let mut all = match Cuda::list() {
            Err(Error::NoGpu { .. }) => Vec::new(),
            gpus => gpus?,
        };
        all.extend([
            describe("cpu", &Backend::Cpu(InstructionSet::Best)),
            Sim::describe(),
            describe("reference", &Backend::Reference),
        ]);
        Ok(all)
    }

    /// What the device is and has.
    pub fn info(&self) -> DeviceInfo {
        describe(self.name(), self.backend())
    }

    /// What the device is, for people: a GPU's model, or what code the CPU runs and on how many threads.
    pub fn description(&self) -> String {
        self.info().description
    }

    /// The most shared memory, static and dynamic together, that a block can have.
    pub fn max_shared_bytes(&self) -> usize {
        (self.gpu()).map_or(HOST_MAX_SHARED_BYTES, |(gpu, _)| {
            gpu.driver.info().max_shared_bytes
        })
    }

    /// The bytes that no program has allocated, unless the device uses the host's memory.
    pub fn free_memory(&self) -> Result<Option<usize>, Error> {
        (self.gpu().map(|(gpu, _)| gpu.driver.free_memory())).transpose()
    }
}
