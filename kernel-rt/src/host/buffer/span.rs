//! A range of elements in an allocation.

use std::ops::{Bound, Range, RangeBounds};
use std::sync::Arc;

use crate::host::device::Device;
use crate::host::uses::{Access, Uses};

/// A range of elements. Only its owner knows their type.
pub(super) struct Span {
    /// The device, with the stream that made the allocation.
    pub device: Device,
    /// The uses of the whole allocation.
    pub uses: Arc<Uses>,
    pub address: u64,
    pub len: usize,
}

impl Span {
    pub fn new(device: &Device, uses: Arc<Uses>, address: u64, len: usize) -> Span {
        Span {
            device: device.clone(),
            uses,
            address,
            len,
        }
    }

    pub fn access<T>(&self, writes: bool) -> Access<'_> {
        (self.uses).access(self.address, self.len * size_of::<T>(), writes)
    }

    #[track_caller]
    pub fn part<T>(&self, range: impl RangeBounds<usize>) -> Span {
        let range = checked_range(range, self.len);
        let address = self.address + (range.start * size_of::<T>()) as u64;
        Span::new(&self.device, self.uses.clone(), address, range.len())
    }
}

/// Checks the range by indexing a slice of `()`, so that a panic has std's own message.
#[track_caller]
fn checked_range(range: impl RangeBounds<usize>, len: usize) -> Range<usize> {
    let all = &[(); usize::MAX][..len];
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(before) => before
            .checked_add(1)
            .expect("the range starts after `usize::MAX`"),
        Bound::Unbounded => 0,
    };
    let count = match range.end_bound() {
        Bound::Included(&last) => all[start..=last].len(),
        Bound::Excluded(&end) => all[start..end].len(),
        Bound::Unbounded => all[start..].len(),
    };
    start..start + count
}
