//! A stream, and what is known of the work on it.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard};

use super::driver::{Driver, EventHandle};
use super::records::Records;
use crate::host::device::memory::StreamHandle;
use crate::host::device::uses::Ticket;
use crate::host::device::{Spare, lock};
use crate::host::error::Error;

/// How many recent markers a queue keeps. Older work is waited for through the oldest of them.
const MARKERS: usize = 16;

/// Lasts as long as its device, and serves one [`Stream`](crate::Stream) after another.
pub(crate) struct Queue {
    /// Its position among the device's queues.
    pub(super) index: usize,
    pub(super) own_stream: StreamHandle,
    /// The address of its launches' panic records.
    pub(super) records: u64,
    /// Oldest first.
    pub(crate) spares: Mutex<Vec<Spare>>,
    /// Tickets below this have ended, and some thread has learnt of each of their panics.
    settled: AtomicU64,
    state: Mutex<State>,
}

pub(super) struct State {
    /// The queue's own stream, or another library's.
    pub stream: StreamHandle,
    /// What work queued now would follow.
    pub clock: Clock,
    pub records: Records,
    pub is_in_use: bool,
    /// Oldest first.
    pub markers: Vec<Marker>,
}

/// A point in the device's work: for each queue, how many of its tickets come before.
#[derive(Clone, Default)]
pub(in crate::host::device) struct Clock {
    pub queue: usize,
    pub own: u64,
    /// By queue. It stays empty, and so costs no allocation, until two streams meet.
    others: Vec<u64>,
}

/// An event, and the point that it stands for.
#[derive(Clone)]
pub(crate) struct Marker {
    pub(super) event: EventHandle,
    pub(super) clock: Clock,
}

impl Queue {
    pub(super) fn new(index: usize, stream: StreamHandle, records: u64) -> Queue {
        Queue {
            index,
            own_stream: stream,
            records,
            spares: Mutex::default(),
            settled: AtomicU64::new(0),
            state: Mutex::new(State {
                stream,
                clock: Clock {
                    queue: index,
                    ..Clock::default()
                },
                records: Records::default(),
                is_in_use: true,
                markers: Vec::new(),
            }),
        }
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Locks two different queues, in the one order that all threads keep.
    pub(super) fn states<'a>(&'a self, other: &'a Queue) -> [MutexGuard<'a, State>; 2] {
        if self.index < other.index {
            return [self.state(), other.state()];
        }
        let first = other.state();
        [self.state(), first]
    }

    /// Only the queue's user may keep this, as a stream of another library goes with its user.
    pub(crate) fn stream(&self) -> StreamHandle {
        self.state().stream
    }

    /// A ticket for the work so far, if the stream is another library's.
    pub(crate) fn foreign_work(&self) -> Option<Ticket> {
        let mut state = self.state();
        (state.stream.0 != self.own_stream.0).then(|| state.take_ticket())
    }

    pub(super) fn settled(&self) -> u64 {
        self.settled.load(Ordering::Acquire)
    }

    pub(super) fn settle(&self, end: u64) {
        self.settled.fetch_max(end, Ordering::Release);
    }
}

impl State {
    /// Numbers work that has just been queued, so that every later marker covers it.
    pub fn take_ticket(&mut self) -> Ticket {
        self.clock.own += 1;
        Ticket {
            queue: self.clock.queue,
            number: self.clock.own - 1,
        }
    }

    /// The first marker after a ticket of this queue, which is made now if there is none.
    pub fn marker_after(&mut self, number: u64, driver: &dyn Driver) -> Result<&Marker, Error> {
        let covers = |marker: &Marker| marker.clock.own > number;
        if let Some(position) = self.markers.iter().position(covers) {
            return Ok(&self.markers[position]);
        }
        if self.markers.len() < MARKERS {
            let (event, clock) = (driver.create_event(false)?, Clock::default());
            self.markers.insert(0, Marker { event, clock });
        }
        // Whoever still waits for the old event now waits for later work at worst.
        driver.record(&mut self.markers[0].event, self.stream)?;
        self.markers.rotate_left(1);
        let marker = self.markers.last_mut().expect("there is a marker");
        (marker.clock.queue, marker.clock.own) = (self.clock.queue, self.clock.own);
        marker.clock.others.clone_from(&self.clock.others);
        Ok(marker)
    }

    /// Makes later work wait for a marker.
    pub fn follow(&mut self, marker: &Marker, driver: &dyn Driver) -> Result<(), Error> {
        driver.follow(marker.event, self.stream)?;
        for (queue, end) in marker.clock.ends() {
            if queue != self.clock.queue {
                let others = &mut self.clock.others;
                others.resize(others.len().max(queue + 1), 0);
                others[queue] = others[queue].max(end);
            }
        }
        Ok(())
    }
}

impl Clock {
    /// Whether it comes after a ticket.
    pub fn follows(&self, ticket: Ticket) -> bool {
        let end = match ticket.queue == self.queue {
            true => Some(&self.own),
            false => self.others.get(ticket.queue),
        };
        end.is_some_and(|&end| ticket.number < end)
    }

    /// Each queue that it follows, and how far; its own is last.
    pub fn ends(&self) -> impl Iterator<Item = (usize, u64)> {
        let others = self.others.iter().copied().enumerate();
        others
            .filter(|&(_, end)| end > 0)
            .chain([(self.queue, self.own)])
    }
}
