//! A stream, and what is known of the work on it.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard};

use super::driver::{Driver, EventHandle};
use super::records::Records;
use crate::host::cache::AllocationCache;
use crate::host::error::Error;
use crate::host::lock::lock;
use crate::host::memory::StreamHandle;
use crate::host::uses::Ticket;

/// How many recent markers a queue keeps. Older work is waited for through the oldest of them.
const MARKERS: usize = 16;

/// A driver's stream and its bookkeeping. It lasts as long as its device, and is reused by one
/// [`Stream`](crate::Stream) after another.
pub(crate) struct Queue {
    /// Its position among the device's queues.
    pub(super) index: usize,
    pub(super) own_stream: StreamHandle,
    /// The address of its launches' panic records.
    pub(super) records: u64,
    pub cache: AllocationCache,
    /// Tickets below this have ended, and some thread has learnt of each of their panics.
    settled: AtomicU64,
    state: Mutex<State>,
}

pub(super) struct State {
    /// The queue's own stream, or another library's.
    pub stream: StreamHandle,
    /// The work that anything queued now would be ordered after.
    pub clock: VectorClock,
    pub records: Records,
    pub is_in_use: bool,
    /// Oldest first.
    pub markers: Vec<Marker>,
}

/// A point in the device's work. For each queue, it counts the tickets that happen before that point.
#[derive(Clone, Default)]
pub(crate) struct VectorClock {
    pub queue: usize,
    pub own: u64,
    /// The counts of the other queues. It stays empty, and so unallocated, until two streams synchronise.
    others: Vec<u64>,
}

/// A driver's event, with the point in the device's work that it marks.
#[derive(Clone)]
pub(crate) struct Marker {
    pub(super) event: EventHandle,
    pub(super) clock: VectorClock,
}

impl Queue {
    pub(super) fn new(index: usize, stream: StreamHandle, records: u64) -> Queue {
        Queue {
            index,
            own_stream: stream,
            records,
            cache: AllocationCache::default(),
            settled: AtomicU64::new(0),
            state: Mutex::new(State {
                stream,
                clock: VectorClock {
                    queue: index,
                    ..VectorClock::default()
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

    /// Locks two different queues, in the order of their indices, so that threads cannot deadlock.
    pub(super) fn states<'a>(&'a self, other: &'a Queue) -> [MutexGuard<'a, State>; 2] {
        if self.index < other.index {
            return [self.state(), other.state()];
        }
        let first = other.state();
        [self.state(), first]
    }

    /// Only the queue's current user may keep the result, because an adopted stream can be
    /// destroyed once that user releases the queue.
    pub(crate) fn stream(&self) -> StreamHandle {
        self.state().stream
    }

    /// A ticket for the work so far, if the stream is another library's.
    pub(crate) fn foreign_work(&self) -> Option<Ticket> {
        let mut state = self.state();
        (state.stream != self.own_stream).then(|| state.take_ticket())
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
            let (event, clock) = (driver.create_event(false)?, VectorClock::default());
            self.markers.insert(0, Marker { event, clock });
        }
        // The oldest event is reused. At worst, whoever still waits for it waits for later work too.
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

impl VectorClock {
    /// Whether the ticket's work happens before this point.
    pub fn follows(&self, ticket: Ticket) -> bool {
        let end = match ticket.queue == self.queue {
            true => Some(&self.own),
            false => self.others.get(ticket.queue),
        };
        end.is_some_and(|&end| ticket.number < end)
    }

    /// Each queue that it follows, with its count of tickets. Its own queue is last.
    pub fn ends(&self) -> impl Iterator<Item = (usize, u64)> {
        let others = self.others.iter().copied().enumerate();
        others
            .filter(|&(_, end)| end > 0)
            .chain([(self.queue, self.own)])
    }
}
