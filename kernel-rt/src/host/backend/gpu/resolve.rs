//! Reads the panic records of launches that have ended, to find out which of them panicked.

use std::sync::MutexGuard;

use super::Gpu;
use super::queue::{Queue, State, VectorClock};
use super::records::{RECORDS, Records};
use crate::host::error::Error;
use crate::host::memory::Transfer;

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

    /// Finds out how the launches before `clock` ended. They must all have ended.
    pub(super) fn resolve(&self, clock: &VectorClock) -> Result<(), Error> {
        for (index, end) in clock.ends() {
            let queue = self.queue(index);
            if end > queue.settled() {
                self.read_records(&queue, end)?;
            }
        }
        // Tickets are settled only after all queues are read, because a thread that finds a ticket
        // settled does not check the work that it was ordered after.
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
            let panic = record.read(&copy[record.offset - start..record.end() - start]);
            self.panics.resolve(record.launch, panic);
        }
        Ok(())
    }

    /// Zeroes a part of a queue's records that no launch is using.
    pub(super) fn clear_records(&self, to: u64, bytes: usize) -> Result<(), Error> {
        // SAFETY: a queue's records live as long as `self`.
        unsafe { self.transfer_aside(Transfer::Bytes { value: 0, to }, bytes) }
    }

    /// Makes a transfer on the side stream, and waits for it.
    ///
    /// # Safety
    ///
    /// As for `Memory::transfer`.
    unsafe fn transfer_aside(&self, what: Transfer, bytes: usize) -> Result<(), Error> {
        // SAFETY: the caller keeps the ranges valid during this call, and the transfer ends in it.
        unsafe { self.driver.transfer(what, bytes, self.side_stream)? };
        self.driver.finish_stream(self.side_stream)
    }
}
