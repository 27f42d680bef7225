//! Memory that temporary buffers have left for the next, as a GPU allocates and frees slowly.

use std::alloc::Layout;
use std::sync::Arc;

use super::uses::Uses;
use super::{Device, lock};
use crate::host::error::Error;

const MAX_SPARES_PER_QUEUE: usize = 4;
const MAX_SPARE_BYTES: usize = 16 << 20;

/// An allocation without an owner, which work may still be using.
pub(crate) struct Spare {
    pub address: u64,
    pub layout: Layout,
    pub uses: Arc<Uses>,
}

impl Device {
    /// Allocates, and frees the spares of all streams if that makes room.
    pub(crate) fn allocate(&self, layout: Layout) -> Result<u64, Error> {
        match (self.memory().allocate(layout), self.gpu()) {
            (Err(Error::OutOfMemory { .. }), Some((gpu, _))) => {
                (gpu.take_spares().into_iter()).for_each(|spare| self.free(spare));
                self.memory().allocate(layout)
            }
            (result, _) => result,
        }
    }

    /// Frees an allocation once no work uses it. A wait that fails leaks it, and every later call
    /// reports that failure.
    pub(crate) fn free(
        &self,
        Spare {
            address,
            layout,
            uses,
        }: Spare,
    ) {
        if self
            .finish_with(&uses.access(address, layout.size(), true))
            .is_ok()
        {
            // SAFETY: this device allocated the address with this layout, and nothing is using it.
            unsafe { self.memory().free(address, layout) }
        }
    }

    pub(crate) fn take_spare(&self, layout: Layout) -> Option<Spare> {
        let mut spares = lock(&self.gpu()?.1.spares);
        let position = spares.iter().position(|spare| spare.layout == layout)?;
        Some(spares.remove(position))
    }

    /// Keeps an allocation for this stream, or frees it.
    pub(crate) fn keep_spare(&self, spare: Spare) {
        let Some((_, queue)) = self
            .gpu()
            .filter(|_| spare.layout.size() <= MAX_SPARE_BYTES)
        else {
            return self.free(spare);
        };
        let mut spares = lock(&queue.spares);
        let oldest = (spares.len() == MAX_SPARES_PER_QUEUE).then(|| spares.remove(0));
        spares.push(spare);
        drop(spares);
        oldest.into_iter().for_each(|spare| self.free(spare));
    }
}
