//! The happens-before relation, kept as a graph of synchronisation events.
//!
//! A barrier or a fence creates an event. The event *covers* all that its threads did before it, and
//! its parents are the events that those threads were already ordered after. Each thread's [`View`]
//! names the latest event that it is ordered after. So an access happens before a thread's next
//! access if that event, or one of its ancestors, covers it.
//!
//! For example, thread A writes, fences and sets a flag atomically. The fence creates an event that
//! covers the write, and the atomic store publishes that event at the flag's address. Thread B loads
//! the flag and fences, which creates an event with A's as a parent. B can then read what A wrote.

use crate::program::{Lanes, WARP_SIZE};
use std::collections::HashMap;

/// Events are numbered as they happen, so the next number serves as the time. 0 is "none".
pub type Event = u32;

#[derive(Clone, Copy)]
pub enum Threads {
    None,
    Block(u32),
    Warp { block: u32, warp: u8, lanes: Lanes },
}

struct Node {
    covers: Threads,
    parents: [Event; 2],
    last_search: u64,
}

/// The events that one thread is ordered after.
#[derive(Clone, Copy, Default)]
pub struct View {
    /// The latest event that happens before its next access.
    pub latest: Event,
    /// The events that its relaxed atomic reads have found, which its next fence acquires.
    observed: Event,
    last_found: Event,
    /// The event that its relaxed atomic writes publish, which is that of its last fence.
    released: Event,
}

/// An address, with its block if it is in shared memory.
pub type Location = (Option<u32>, u64);

pub struct Order {
    nodes: Vec<Node>,
    /// What an atomic read of each location finds.
    published: HashMap<Location, Event>,
    searches: u64,
    pending: Vec<Event>,
}

impl Order {
    pub fn new() -> Order {
        let none = Node {
            covers: Threads::None,
            parents: [0; 2],
            last_search: 0,
        };
        Order {
            nodes: vec![none],
            published: HashMap::new(),
            searches: 0,
            pending: Vec::new(),
        }
    }

    #[inline]
    pub fn now(&self) -> Event {
        self.nodes.len() as Event
    }

    /// Call when no block is running. Their events can be dropped, unless one was published in
    /// global memory.
    pub fn forget_finished_blocks(&mut self) {
        self.published.retain(|(block, _), _| block.is_none());
        if self.published.is_empty() {
            self.nodes.truncate(1);
        }
    }

    fn push(&mut self, covers: Threads, parents: [Event; 2]) -> Event {
        self.nodes.push(Node {
            covers,
            parents,
            last_search: 0,
        });
        self.now() - 1
    }

    pub fn join(&mut self, a: Event, b: Event) -> Event {
        if a == 0 || b == 0 || a == b {
            a.max(b)
        } else {
            self.push(Threads::None, [a, b])
        }
    }

    /// Creates the event at which `threads` synchronise, given the events that each is ordered after.
    pub fn meet(&mut self, threads: Threads, events: impl Iterator<Item = Event>) -> Event {
        let (mut all, mut previous) = (0, 0);
        for event in events {
            if std::mem::replace(&mut previous, event) != event {
                all = self.join(all, event);
            }
        }
        self.push(threads, [all, 0])
    }

    pub fn fence(&mut self, view: &mut View, thread: Threads) {
        view.latest = self.push(thread, [view.latest, std::mem::take(&mut view.observed)]);
        view.released = view.latest;
    }

    pub fn atomic_read(&mut self, view: &mut View, location: Location, acquires: bool) {
        if self.published.is_empty() {
            return;
        }
        let found = self.published.get(&location).copied().unwrap_or(0);
        if acquires {
            view.latest = self.join(view.latest, found);
        } else if std::mem::replace(&mut view.last_found, found) != found {
            view.observed = self.join(view.observed, found);
        }
    }

    /// `releaser` is the thread if the write itself releases. An update keeps what others published.
    pub fn atomic_write(
        &mut self,
        view: &View,
        location: Location,
        releaser: Option<Threads>,
        is_update: bool,
    ) {
        let released = releaser.map_or(view.released, |thread| self.push(thread, [view.latest, 0]));
        if released == 0 && (is_update || self.published.is_empty()) {
            return;
        }
        let earlier = self.published.get(&location).copied().filter(|_| is_update);
        let event = self.join(earlier.unwrap_or(0), released);
        self.published.insert(location, event);
    }

    /// Whether `event` or an ancestor of it covers what a thread did at `time`.
    pub fn covers(&mut self, event: Event, block: u32, thread: usize, time: Event) -> bool {
        self.searches += 1;
        self.pending.clear();
        self.pending.push(event);
        while let Some(event) = self.pending.pop() {
            let node = &mut self.nodes[event as usize];
            if event < time
                || std::mem::replace(&mut node.last_search, self.searches) == self.searches
            {
                continue;
            }
            let is_covered = match node.covers {
                Threads::None => false,
                Threads::Block(covered) => covered == block,
                Threads::Warp {
                    block: covered,
                    warp,
                    lanes,
                } => {
                    covered == block
                        && usize::from(warp) == thread / WARP_SIZE
                        && lanes.has(thread % WARP_SIZE)
                }
            };
            if is_covered {
                return true;
            }
            let [a, b] = node.parents;
            self.pending.extend([a.min(b), a.max(b)]);
        }
        false
    }
}
