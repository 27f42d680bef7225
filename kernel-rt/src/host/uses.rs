//! Which queued work touches which bytes of an allocation.
//!
//! Queued work outlives the borrows that started it, so these records enforce the borrow rules at run
//! time: new work is ordered after every earlier use that it overlaps, unless both only read.

use std::ops::Range;
use std::sync::Mutex;

use super::lock::lock;

/// Past this many records, the oldest are merged, which can only add waits.
const MAX_USES: usize = 64;

/// Identifies one piece of work, by its queue and its sequence number there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ticket {
    pub queue: usize,
    pub number: u64,
}

/// An allocation's uses.
#[derive(Default)]
pub(crate) struct Uses {
    /// Oldest first.
    records: Mutex<Vec<Use>>,
    is_pinned: bool,
}

struct Use {
    ticket: Ticket,
    bytes: Range<u64>,
    writes: bool,
}

/// What some work is about to do with part of an allocation.
#[doc(hidden)]
pub struct Access<'a> {
    uses: &'a Uses,
    bytes: Range<u64>,
    writes: bool,
}

impl Uses {
    /// For an allocation of pinned host memory.
    pub fn of_pinned() -> Uses {
        Uses {
            is_pinned: true,
            ..Uses::default()
        }
    }

    pub fn access(&self, address: u64, bytes: usize, writes: bool) -> Access<'_> {
        Access {
            uses: self,
            bytes: address..address + bytes as u64,
            writes,
        }
    }
}

impl Access<'_> {
    /// Its bytes, numbered so that device addresses and pinned host addresses never overlap.
    pub(crate) fn addresses(&self) -> Range<u64> {
        let space = u64::from(self.uses.is_pinned) << 63;
        self.bytes.start | space..self.bytes.end | space
    }

    pub(crate) fn writes(&self) -> bool {
        self.writes
    }

    /// Visits the work that must end before this access, newest first.
    pub(crate) fn for_each_conflict<E>(
        &self,
        visit: impl FnMut(Ticket) -> Result<(), E>,
    ) -> Result<(), E> {
        let conflicts = |earlier: &&Use| {
            (earlier.writes || self.writes)
                && earlier.bytes.start.max(self.bytes.start) < earlier.bytes.end.min(self.bytes.end)
        };
        let uses = lock(&self.uses.records);
        let tickets = uses.iter().rev().filter(conflicts).map(|used| used.ticket);
        { tickets }.try_for_each(visit)
    }

    /// Records the access, whose work must have been queued behind its conflicts.
    pub(crate) fn record(&self, ticket: Ticket) {
        if self.bytes.is_empty() {
            return;
        }
        let mut uses = lock(&self.uses.records);
        // A use is redundant if all that conflicts with it also conflicts with the new, later use.
        uses.retain(|earlier| {
            let is_inside =
                self.bytes.start <= earlier.bytes.start && earlier.bytes.end <= self.bytes.end;
            let is_older_read = !earlier.writes
                && earlier.ticket.queue == ticket.queue
                && earlier.ticket.number <= ticket.number;
            !(is_inside && (self.writes || is_older_read))
        });
        uses.push(Use {
            ticket,
            bytes: self.bytes.clone(),
            writes: self.writes,
        });
        if uses.len() > MAX_USES {
            merge_oldest(&mut uses);
        }
    }
}

/// Merges the oldest two records that have the same queue and are both reads or both writes.
fn merge_oldest(uses: &mut Vec<Use>) {
    let kind = |used: &Use| (used.ticket.queue, used.writes);
    let pair = (0..uses.len()).find_map(|first| {
        let is_same_kind = |&other: &usize| kind(&uses[other]) == kind(&uses[first]);
        Some((first, (first + 1..uses.len()).find(is_same_kind)?))
    });
    if let Some((first, second)) = pair {
        let (gone, kept) = (uses.remove(second), &mut uses[first]);
        kept.bytes = kept.bytes.start.min(gone.bytes.start)..kept.bytes.end.max(gone.bytes.end);
        kept.ticket.number = kept.ticket.number.max(gone.ticket.number);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn conflicts(access: &Access<'_>) -> Vec<(usize, u64)> {
        let mut found = Vec::new();
        let _ = access.for_each_conflict(|ticket| {
            found.push((ticket.queue, ticket.number));
            Ok::<(), ()>(())
        });
        found
    }

    #[test]
    fn only_overlaps_with_a_write_conflict() {
        let uses = Uses::default();
        for (queue, start, writes) in [(0, 0, true), (1, 8, false), (2, 8, false)] {
            uses.access(start, 8, writes)
                .record(Ticket { queue, number: 5 });
        }
        assert_eq!(conflicts(&uses.access(7, 9, false)), [(0, 5)]);
        assert_eq!(conflicts(&uses.access(8, 1, true)), [(2, 5), (1, 5)]);
        assert_eq!(conflicts(&uses.access(4, 0, true)), []);
    }

    #[test]
    fn records_are_bounded_and_forget_no_use() {
        let uses = Uses::default();
        for number in 0..1000 {
            let queue = number as usize % 3;
            uses.access(number, 1, true)
                .record(Ticket { queue, number });
        }
        assert_eq!(lock(&uses.records).len(), MAX_USES);
        for number in 0..1000 {
            let covers = |&(queue, last): &_| queue == number as usize % 3 && last >= number;
            assert!(conflicts(&uses.access(number, 1, false)).iter().any(covers));
        }
    }
}
