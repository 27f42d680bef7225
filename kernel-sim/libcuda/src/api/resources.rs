//! One function that NVIDIA's driver lacks, with which tests detect leaks and unfinished work.

use super::{Out, give};
use crate::driver::with_driver;

/// What all contexts hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Resources {
    /// Contexts that are retained.
    pub contexts: usize,
    /// Allocations of device memory.
    pub allocations: usize,
    /// Allocations of pinned host memory.
    pub pinned: usize,
    /// Loaded modules.
    pub modules: usize,
    /// Streams, other than the default one.
    pub streams: usize,
    /// Events.
    pub events: usize,
    /// Launches, copies and fills that nothing has waited for.
    pub queued: usize,
    /// The block of the last launch on the last device that had one.
    pub last_block: [u32; 3],
}

exports! {
    fn simulatedCudaResources(resources: Out<Resources>) {
        with_driver(|driver| {
            let mut all = Resources::default();
            for context in driver.devices.iter().filter_map(|device| device.primary.as_ref()) {
                all.contexts += 1;
                all.allocations += context.allocations;
                all.pinned += context.pinned.count();
                all.modules += context.modules.len();
                all.streams += context.streams.len() - 1;
                all.events += context.events.len();
                all.queued += context.queued();
                all.last_block = context.last_shape.map_or(all.last_block, |shape| shape.block);
            }
            give(resources, all)
        })
    }
}
