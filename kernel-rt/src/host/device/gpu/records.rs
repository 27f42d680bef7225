//! Gives each launch that can panic a record of its own, and reads the records of those that have ended.

use std::alloc::Layout;
use std::collections::VecDeque;
use std::sync::MutexGuard;

use super::Gpu;
use super::queue::{Clock, Queue, State};
use crate::host::device::memory::Transfer;
use crate::host::device::panics::Pending;
use crate::host::error::Error;
use crate::host::image::Code;
use crate::host::launch::PanicRecord;

/// A queue's memory for records. Most take about 64 bytes, so it lasts for more launches than a
/// driver queues before it makes the host wait.
pub(super) const RECORDS: Layout = Layout::new::<[u64; 32 << 10]>();

/// The records in use on a queue. They lie one after another, and the rest of the memory is zero.
#[derive(Default)]
pub(super) struct Records {
    /// Oldest first.
    unread: VecDeque<Unread>,
    /// The host's copy; kept so that waits do not allocate.
    copy: Vec<u8>,
}

struct Unread {
    launch: Pending,
    code: &'static Code,
    offset: usize,
}

impl Unread {
    fn end(&self) -> usize {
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
            (self.unread).reserve(RECORDS.size() / PanicRecord::HEAD_BYTES);
        }
        let offset = self.next_offset();
        self.unread.push_back(Unread {
            launch,
            code,
            offset,
        });
    }
}

impl Gpu {
    /// Locks the queue once it has room for a record of this size.
    pub(super) fn lock_with_room<'a>(
        &self,
        queue: &'a Queue,
        bytes: usize,
    ) -> Result<MutexGuard<'a, State>, Error> {
        loop {
            let state = queue.state();
            if state.records.next_offset() + bytes <= RECORDS.size() {
                return Ok(state);
            }
            drop(state);
            self.finish(queue)?;
        }
    }

    /// Finds out how the launches before `clock` ended, which they all have.
    pub(super) fn resolve(&self, clock: &Clock) -> Result<(), Error> {
        for (index, end) in clock.ends() {
            let queue = self.queue(index);
            if end > queue.settled() {
                self.read_records(&queue, end)?;
            }
        }
        // Only now: whoever finds a ticket settled looks no further, at what that work followed.
        if !self.panics.has_new(|ticket| clock.follows(ticket)) {
            (clock.ends()).for_each(|(index, end)| self.queue(index).settle(end));
        }
        Ok(())
    }

    /// Resolves the launches with tickets below `end`, without waiting for the queue's later ones.
    fn read_records(&self, queue: &Queue, end: u64) -> Result<(), Error> {
        let Records { unread, copy } = &mut queue.state().records;
        let count = unread.partition_point(|record| record.launch.ticket.number < end);
        if count == 0 {
            return Ok(());
        }
        let start = unread[0].offset;
        copy.resize(unread[count - 1].end() - start, 0);
        let (from, to) = (queue.records + start as u64, copy.as_mut_ptr());
        // SAFETY: the range is within the queue's records and as long as `copy`, and no launch is using it.
        unsafe { self.transfer_aside(Transfer::ToHost { from, to }, copy.len())? };
        if copy.iter().fold(0, |any, byte| any | byte) != 0 {
            self.clear_records(from, copy.len())?;
        }
        for record in unread.drain(..count) {
            let bytes = &copy[record.offset - start..record.end() - start];
            (self.panics).resolve(record.launch, PanicRecord::read(bytes, record.code));
        }
        Ok(())
    }

    /// Zeroes a part of a queue's records that no launch is using.
    pub(super) fn clear_records(&self, to: u64, bytes: usize) -> Result<(), Error> {
        // SAFETY: a queue's records live as long as `self`.
        unsafe { self.transfer_aside(Transfer::Bytes { value: 0, to }, bytes) }
    }

    /// # Safety
    ///
    /// As for `Memory::transfer`. It has ended when this returns.
    unsafe fn transfer_aside(&self, what: Transfer, bytes: usize) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        unsafe { self.driver.transfer(what, bytes, self.side_stream)? };
        self.driver.finish_stream(self.side_stream)
    }
}
