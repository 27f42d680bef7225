//! Allocates a queue's panic records, one for each launch that can panic.

use std::alloc::Layout;
use std::collections::VecDeque;

use kernel_abi::PanicHeader;

use crate::host::dispatch::Dispatch;
use crate::host::error::Panic;
use crate::host::image::Code;
use crate::host::panics::Pending;
use crate::in_kernel::index::Dim3;

/// A queue's memory for records. Most take about 64 bytes, so it holds more launches than a
/// driver queues before it makes the host wait.
pub(super) const RECORDS: Layout = Layout::new::<[u64; 32 << 10]>();

/// The records in use on a queue. They lie one after another, and the rest of the memory is zero.
#[derive(Default)]
pub(super) struct Records {
    /// Oldest first.
    pub unread: VecDeque<Unread>,
    /// The host's copy; kept so that waits do not allocate.
    pub copy: Vec<u8>,
}

/// The record of a launch whose outcome is not known yet.
pub(super) struct Unread {
    pub launch: Pending,
    code: &'static Code,
    /// The threads that were asked for, which the GPU may have run along x alone.
    shape: Dim3,
    pub offset: usize,
}

impl Unread {
    pub fn end(&self) -> usize {
        self.offset + self.code.panic_record_bytes
    }

    /// The panic that the record's bytes describe, if a thread panicked.
    pub fn read(&self, bytes: &[u8]) -> Option<Panic> {
        let mut panic = self.code.read_panic(bytes)?;
        let (Dim3 { x, y, z }, shape) = (panic.thread, self.shape);
        // This undoes `Geometry::flattened`, and changes no position that is within the shape.
        let row = y.wrapping_add(x / shape.x);
        panic.thread =
            Dim3::from_array([x % shape.x, row % shape.y, z.wrapping_add(row / shape.y)]);
        Some(panic)
    }
}

impl Records {
    /// Where the next record starts.
    pub fn next_offset(&self) -> usize {
        self.unread.back().map_or(0, Unread::end)
    }

    /// Gives the next record to a launch.
    pub fn push(&mut self, launch: Pending, dispatch: &Dispatch<'_>) {
        if self.unread.capacity() == 0 {
            // Once, so that later launches do not allocate.
            (self.unread).reserve(RECORDS.size() / size_of::<PanicHeader>());
        }
        let offset = self.next_offset();
        self.unread.push_back(Unread {
            launch,
            code: &dispatch.image.code,
            shape: dispatch.geometry.global,
            offset,
        });
    }
}
