//! A cache of the allocations of dropped temporary buffers, because a GPU allocates and frees slowly.

use std::alloc::Layout;
use std::sync::{Arc, Mutex};

use super::lock::lock;
use super::uses::Uses;

const MAX_ALLOCATIONS: usize = 4;
const MAX_ALLOCATION_BYTES: usize = 16 << 20;

/// An allocation that no buffer owns, though queued work may still use it.
pub(crate) struct Allocation {
    pub address: u64,
    pub layout: Layout,
    pub uses: Arc<Uses>,
}

/// One stream's cached allocations, oldest first.
#[derive(Default)]
pub(crate) struct AllocationCache(Mutex<Vec<Allocation>>);

impl AllocationCache {
    /// Removes an allocation that has exactly this layout.
    pub fn take(&self, layout: Layout) -> Option<Allocation> {
        let mut cached = lock(&self.0);
        let position = cached.iter().position(|found| found.layout == layout)?;
        Some(cached.remove(position))
    }

    pub fn take_all(&self) -> Vec<Allocation> {
        std::mem::take(&mut lock(&self.0))
    }

    /// Offers an allocation to the cache, and returns the one that the caller must free, if any.
    pub fn insert(&self, allocation: Allocation) -> Option<Allocation> {
        if allocation.layout.size() > MAX_ALLOCATION_BYTES {
            return Some(allocation);
        }
        let mut cached = lock(&self.0);
        let evicted = (cached.len() == MAX_ALLOCATIONS).then(|| cached.remove(0));
        cached.push(allocation);
        evicted
    }
}
