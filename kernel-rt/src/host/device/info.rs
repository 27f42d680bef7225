//! What devices there are, and what each is.

use super::gpu::{Cuda, Sim};
use super::{Backend, Device};
use crate::host::error::Error;

/// The most that any GPU gives a block.
pub(super) const HOST_MAX_SHARED_BYTES: usize = 227 * 1024;

/// What a device is and has.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// What [`Device::named`] takes to open it.
    pub name: String,
    /// For people: a GPU's model, or the CPU's thread count.
    pub description: String,
    /// 90 for `sm_90`. Only a real GPU has one, or a `sim` that was named with one.
    pub arch: Option<u32>,
    /// A GPU's multiprocessors; elsewhere, the host threads that a launch can use.
    pub multiprocessors: usize,
    /// All of its memory, unless it uses the host's.
    pub memory_bytes: Option<usize>,
    /// A GPU's second-level cache.
    pub l2_cache_bytes: Option<usize>,
    /// The most shared memory, static and dynamic together, that a block can have.
    pub max_shared_bytes: usize,
}

impl DeviceInfo {
    pub(super) fn of_host(name: &str, description: String, threads: usize) -> DeviceInfo {
        DeviceInfo {
            name: name.to_owned(),
            description,
            arch: None,
            multiprocessors: threads,
            memory_bytes: None,
            l2_cache_bytes: None,
            max_shared_bytes: HOST_MAX_SHARED_BYTES,
        }
    }

    fn of_cpu(name: &str) -> DeviceInfo {
        let threads = rayon_core::current_num_threads();
        DeviceInfo::of_host(name, format!("native code on {threads} threads"), threads)
    }

    fn of_reference() -> DeviceInfo {
        DeviceInfo::of_host("reference", "rustc's build on one thread".to_owned(), 1)
    }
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
            DeviceInfo::of_cpu("cpu"),
            Sim::describe(),
            DeviceInfo::of_reference(),
        ]);
        Ok(all)
    }

    /// What the device is and has.
    pub fn info(&self) -> DeviceInfo {
        match self.backend() {
            Backend::Gpu(gpu) => gpu.driver.info().clone(),
            Backend::Cpu(_) => DeviceInfo::of_cpu(self.name()),
            Backend::Reference => DeviceInfo::of_reference(),
        }
    }

    /// What the device is, for people: a GPU's model, or the CPU's thread count.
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
