//! Keeps work on different streams, and on the host, in the order that their borrows had.
//!
//! No lock is held while the host waits, except to read panic records. An allocation's lock is taken before
//! any queue's.

use std::time::Duration;

use super::Gpu;
use super::queue::{Marker, Queue, VectorClock};
use crate::host::error::Error;
use crate::host::uses::{Access, Ticket};

impl Gpu {
    /// Prepares the queue for work with these accesses.
    pub fn begin(&self, queue: &Queue, accesses: &[Access<'_>]) -> Result<(), Error> {
        self.resolve_overdue_launch(queue)?;
        self.follow_conflicts(queue, accesses)
    }

    /// Keeps the log of work short in a program that never waits. No stream is held up for another.
    fn resolve_overdue_launch(&self, queue: &Queue) -> Result<(), Error> {
        let Some(ticket) = self.panics.overdue_launch(queue.index) else {
            return Ok(());
        };
        if ticket.queue == queue.index {
            return self.finish(queue).map(drop);
        }
        match self.marker_unless_settled(&self.queue(ticket.queue), ticket.number)? {
            Some(marker) if self.has_happened(&marker)? => self.resolve(&marker.clock),
            _ => Ok(()),
        }
    }

    /// Makes the queue's later work wait for what conflicts with the accesses on other queues.
    fn follow_conflicts(&self, queue: &Queue, accesses: &[Access<'_>]) -> Result<(), Error> {
        let follow = |ticket: Ticket| {
            if ticket.queue == queue.index {
                return Ok(());
            }
            let other = self.queue(ticket.queue);
            if ticket.number < other.settled() || queue.state().clock.follows(ticket) {
                return Ok(());
            }
            let [mut ours, mut theirs] = queue.states(&other);
            let driver = &*self.driver;
            ours.follow(theirs.marker_after(ticket.number, driver)?, driver)
        };
        (accesses.iter()).try_for_each(|access| access.for_each_conflict(follow))
    }

    /// Records the accesses of work that was just queued, other than a launch.
    ///
    /// An event follows it at once, so that waiting for a copy never means waiting for a later kernel.
    pub fn record_work(&self, queue: &Queue, accesses: &[Access<'_>]) -> Result<(), Error> {
        let mut state = queue.state();
        let ticket = state.take_ticket();
        let marked = state.marker_after(ticket.number, &*self.driver).map(drop);
        drop(state);
        accesses.iter().for_each(|access| access.record(ticket));
        marked
    }

    /// Waits for what conflicts with an access by the host, and gives the markers that it waited for.
    /// Work on `skipped` is left to the caller.
    pub fn wait_for_conflicts(
        &self,
        access: &Access<'_>,
        skipped: Option<&Queue>,
    ) -> Result<Vec<Marker>, Error> {
        let mut markers = Vec::<Marker>::new();
        access.for_each_conflict(|ticket| {
            let is_covered = |marker: &Marker| marker.clock.follows(ticket);
            if skipped.is_some_and(|queue| queue.index == ticket.queue)
                || markers.iter().any(is_covered)
            {
                return Ok(());
            }
            markers.extend(self.marker_unless_settled(&self.queue(ticket.queue), ticket.number)?);
            Ok::<(), Error>(())
        })?;
        for marker in &markers {
            self.driver.finish_event(marker.event)?;
        }
        Ok(markers)
    }

    /// Waits as `wait_for_conflicts` does, and finds out how those launches ended.
    pub fn resolve_conflicts(
        &self,
        access: &Access<'_>,
        skipped: Option<&Queue>,
    ) -> Result<(), Error> {
        let markers = self.wait_for_conflicts(access, skipped)?;
        (markers.iter()).try_for_each(|marker| self.resolve(&marker.clock))
    }

    fn marker_unless_settled(&self, queue: &Queue, number: u64) -> Result<Option<Marker>, Error> {
        if number < queue.settled() {
            return Ok(None);
        }
        let mut state = queue.state();
        Ok(Some(state.marker_after(number, &*self.driver)?.clone()))
    }

    /// Waits for a queue that the caller uses, and finds out how its launches and those that it
    /// followed ended. Gives the point that it waited for.
    pub(crate) fn finish(&self, queue: &Queue) -> Result<VectorClock, Error> {
        let (stream, clock) = {
            let state = queue.state();
            (state.stream, state.clock.clone())
        };
        self.driver.finish_stream(stream)?;
        self.resolve(&clock)?;
        Ok(clock)
    }

    /// Waits as `finish` does, and reports a panic in that work.
    pub fn synchronize(&self, queue: &Queue) -> Result<(), Error> {
        let clock = self.finish(queue)?;
        self.panics.check_wait(|ticket| clock.follows(ticket))
    }

    /// Waits for every queue, and reports a panic in any.
    pub fn synchronize_all(&self) -> Result<(), Error> {
        let mut markers = Vec::new();
        for index in 1..self.queue_count() {
            let queue = self.queue(index);
            let last = queue.state().clock.own.checked_sub(1);
            if let Some(last) = last {
                markers.extend(self.marker_unless_settled(&queue, last)?);
            }
        }
        for marker in &markers {
            self.driver.finish_event(marker.event)?;
            self.resolve(&marker.clock)?;
        }
        self.finish(&self.main)?;
        self.panics.check_wait(|_| true)
    }

    /// Makes a timed event, which the caller must give to [`Gpu::destroy_marker`].
    pub fn record(&self, queue: &Queue) -> Result<Marker, Error> {
        let mut event = self.driver.create_event(true)?;
        let state = queue.state();
        let recorded = self.driver.record(&mut event, state.stream);
        recorded.inspect_err(|_| self.driver.destroy_event(event))?;
        let clock = state.clock.clone();
        Ok(Marker { event, clock })
    }

    pub fn destroy_marker(&self, marker: &Marker) {
        self.driver.destroy_event(marker.event);
    }

    pub fn follow_marker(&self, queue: &Queue, marker: &Marker) -> Result<(), Error> {
        queue.state().follow(marker, &*self.driver)
    }

    pub fn synchronize_marker(&self, marker: &Marker) -> Result<(), Error> {
        self.driver.finish_event(marker.event)?;
        self.resolve(&marker.clock)?;
        (self.panics).check_wait(|ticket| marker.clock.follows(ticket))
    }

    pub fn has_happened(&self, marker: &Marker) -> Result<bool, Error> {
        self.driver.has_happened(marker.event)
    }

    pub fn elapsed(&self, start: &Marker, end: &Marker) -> Result<Duration, Error> {
        self.driver.elapsed(start.event, end.event)
    }
}
