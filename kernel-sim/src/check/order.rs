//! Which accesses happen before which.
//!
//! Synchronisation makes events. An event stands for everything that some threads did before it,
//! and for what its parents stand for. A thread's [`View`] names the latest event that it has
//! heard of, so an access is ordered before the thread if it is covered by an ancestor of that event.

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

/// What one thread knows of the others.
#[derive(Clone, Copy, Default)]
pub struct View {
    pub knows: Event,
    /// What its atomic reads have found, which its next fence will make known.
    observed: Event,
    last_found: Event,
    /// What its atomic writes pass on: its knowledge at its last fence.
    released: Event,
}

/// A shared address is only unique with its block.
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

    /// Call when no block is running. Unless one left word behind, their events are of no more use.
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

    /// The event of `threads` meeting, each bringing what it knows.
    pub fn meet(&mut self, threads: Threads, knowledge: impl Iterator<Item = Event>) -> Event {
        let (mut all, mut previous) = (0, 0);
        for event in knowledge {
            if std::mem::replace(&mut previous, event) != event {
                all = self.join(all, event);
            }
        }
        self.push(threads, [all, 0])
    }

    pub fn fence(&mut self, view: &mut View, thread: Threads) {
        view.knows = self.push(thread, [view.knows, std::mem::take(&mut view.observed)]);
        view.released = view.knows;
    }

    pub fn atomic_read(&mut self, view: &mut View, location: Location, acquires: bool) {
        if self.published.is_empty() {
            return;
        }
        let found = self.published.get(&location).copied().unwrap_or(0);
        if acquires {
            view.knows = self.join(view.knows, found);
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
        let released = releaser.map_or(view.released, |thread| self.push(thread, [view.knows, 0]));
        if released == 0 && (is_update || self.published.is_empty()) {
            return;
        }
        let earlier = self.published.get(&location).copied().filter(|_| is_update);
        let event = self.join(earlier.unwrap_or(0), released);
        self.published.insert(location, event);
    }

    /// Whether `event` stands for what a thread did at `time`.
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
