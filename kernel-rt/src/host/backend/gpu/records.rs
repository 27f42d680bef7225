//! Allocates a queue's panic records, one for each launch that can panic.

use std::alloc::Layout;
use std::collections::VecDeque;

use kernel_abi::PanicHeader;

use crate::host::image::Code;
use crate::host::panics::Pending;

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
    pub code: &'static Code,
    pub offset: usize,
}

impl Unread {
    pub fn end(&self) -> usize {
        self.offset + self.code.panic_record_bytes
    }
}

impl Records {
    /// Where the next record starts.
    pub fn next_offset(&self) -> usize {
        self.unread.back().map_or(0, Unread::end)
    }

    /// Gives the next record to a launch.
    pub fn push(&mut self, launch: Pending, code: &'static Code) {
        if self.unread.capacity() == 0 {
            // Once, so that later launches do not allocate.
            (self.unread).reserve(RECORDS.size() / size_of::<PanicHeader>());
        }
        let offset = self.next_offset();
        self.unread.push_back(Unread {
            launch,
            code,
            offset,
        });
    }
}
