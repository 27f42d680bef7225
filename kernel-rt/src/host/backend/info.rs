//! The description of a device.

/// The most shared memory that any GPU gives a block.
pub(crate) const HOST_MAX_SHARED_BYTES: usize = 227 * 1024;

/// What a device is and has.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// What [`Device::named`](crate::Device::named) takes to open it.
    pub name: String,
    /// For people: a GPU's model, or what code the CPU runs and on how many threads.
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
    pub(crate) fn of_host(name: &str, description: String, threads: usize) -> DeviceInfo {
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
}
