//! Finds races, by remembering for each word who last touched it.
//!
//! A word keeps its last plain write and two accesses of each other kind: those whose threads lie
//! furthest apart. Whoever is ordered after both by barriers is ordered after the ones between.

use super::{Event, Order};
use crate::program::{Pc, Strength, WARP_SIZE};

const PAGE_BYTES: usize = 1024;
const THREAD_BITS: u32 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Touch {
    Read,
    AtomicRead,
    AtomicWrite,
    Write,
}

impl Touch {
    pub fn writes(self) -> bool {
        matches!(self, Touch::Write | Touch::AtomicWrite)
    }

    pub fn is_atomic(self) -> bool {
        matches!(self, Touch::AtomicRead | Touch::AtomicWrite)
    }

    pub fn name(self) -> &'static str {
        match self {
            Touch::Read => "read",
            Touch::AtomicRead => "atomic read",
            Touch::AtomicWrite => "atomic write",
            Touch::Write => "write",
        }
    }
}

/// One access. The default is none.
#[derive(Clone, Copy, Default)]
pub struct Record {
    pub block: u32,
    time: Event,
    /// From the top: the position in the code, whether it is atomic only in its block, the thread.
    packed: u32,
}

impl Record {
    #[inline]
    pub fn new(block: u32, thread: usize, pc: Pc, strength: Strength, time: Event) -> Record {
        let packed =
            (pc << 1 | u32::from(strength == Strength::Block)) << THREAD_BITS | thread as u32;
        Record {
            block,
            time,
            packed,
        }
    }

    pub fn thread(self) -> usize {
        self.packed as usize % (1 << THREAD_BITS)
    }

    pub fn pc(self) -> Pc {
        self.packed >> (THREAD_BITS + 1)
    }

    fn is_block_scoped(self) -> bool {
        self.packed >> THREAD_BITS & 1 == 1
    }

    /// 0 for one thread, then 1 within a warp, 2 within a block and 3 beyond.
    fn distance(self, other: Record) -> u8 {
        match self.thread() ^ other.thread() {
            _ if self.block != other.block => 3,
            0 => 0,
            1..WARP_SIZE => 1,
            _ => 2,
        }
    }
}

/// The thread that is making an access.
pub struct Accessor<'a> {
    pub record: Record,
    pub touch: Touch,
    /// Its block's last full barrier.
    pub barrier: Event,
    pub knows: Event,
    pub order: &'a mut Order,
}

impl Accessor<'_> {
    #[inline]
    fn plainly_follows(&self, earlier: Record) -> bool {
        let is_near = earlier.thread() == self.record.thread() || earlier.time <= self.barrier;
        earlier.packed == 0 || earlier.block == self.record.block && is_near
    }

    #[inline]
    fn follows(&mut self, earlier: Record) -> bool {
        self.plainly_follows(earlier)
            || self
                .order
                .covers(self.knows, earlier.block, earlier.thread(), earlier.time)
    }

    fn races_with(&mut self, earlier: Record, touch: Touch) -> bool {
        let is_too_narrow = earlier.is_block_scoped() || self.record.is_block_scoped();
        let is_atomic = self.touch.is_atomic() && touch.is_atomic();
        let is_exempt = is_atomic && (earlier.block == self.record.block || !is_too_narrow);
        !is_exempt && !self.follows(earlier)
    }

    fn join(&self, [first, second]: &mut [Record; 2]) {
        if self.plainly_follows(*first) {
            *first = self.record;
        } else if self.plainly_follows(*second)
            || first.distance(self.record) >= first.distance(*second)
        {
            *second = self.record;
        }
    }
}

/// Each list is empty until it is needed, and then has an entry for each cell.
#[derive(Default)]
struct Page {
    /// A cell is a word until something narrower is accessed, and then a byte.
    is_bytewise: bool,
    writes: Vec<Record>,
    /// By `Touch`.
    others: [Vec<[Record; 2]>; 3],
}

impl Page {
    #[cold]
    fn split_words(&mut self) {
        fn fourfold<T: Copy>(cells: &mut Vec<T>) {
            *cells = cells.iter().flat_map(|&cell| [cell; 4]).collect();
        }
        self.is_bytewise = true;
        fourfold(&mut self.writes);
        self.others.iter_mut().for_each(fourfold);
    }

    #[inline]
    fn touch(
        &mut self,
        cell: usize,
        cells: usize,
        accessor: &mut Accessor,
    ) -> Result<(), (Record, Touch)> {
        if let Some(&write) = self.writes.get(cell)
            && !accessor.follows(write)
        {
            return Err((write, Touch::Write));
        }
        let rivals: &[Touch] = if accessor.touch.writes() {
            &[Touch::Read, Touch::AtomicRead, Touch::AtomicWrite]
        } else {
            &[Touch::AtomicWrite]
        };
        for &touch in rivals {
            if let Some(pair) = self.others[touch as usize].get(cell)
                && let Some(&rival) = pair
                    .iter()
                    .find(|&&earlier| accessor.races_with(earlier, touch))
            {
                return Err((rival, touch));
            }
        }
        if accessor.touch == Touch::Write {
            allocated(&mut self.writes, cells)[cell] = accessor.record;
            // They all came before this write, so it speaks for them.
            for pair in self
                .others
                .iter_mut()
                .filter_map(|pairs| pairs.get_mut(cell))
            {
                *pair = Default::default();
            }
        } else {
            accessor.join(&mut allocated(&mut self.others[accessor.touch as usize], cells)[cell]);
        }
        Ok(())
    }
}

#[inline]
fn allocated<T: Copy + Default>(list: &mut Vec<T>, cells: usize) -> &mut [T] {
    if list.is_empty() {
        list.resize(cells, T::default());
    }
    list
}

/// The history of one allocation or shared variable.
#[derive(Default)]
pub struct Shadow {
    pages: Vec<Page>,
}

impl Shadow {
    pub fn new(bytes: usize) -> Shadow {
        Shadow {
            pages: (0..=bytes / PAGE_BYTES).map(|_| Page::default()).collect(),
        }
    }

    pub fn is_unused(&self) -> bool {
        self.pages.is_empty()
    }

    /// Records an aligned access, or returns the earlier one that it races with.
    #[inline]
    pub fn touch(
        &mut self,
        offset: usize,
        size: usize,
        accessor: &mut Accessor,
    ) -> Result<(), (Record, Touch)> {
        let page = &mut self.pages[offset / PAGE_BYTES];
        if size < 4 && !page.is_bytewise {
            page.split_words();
        }
        let shift = if page.is_bytewise { 0 } else { 2 };
        let first = (offset % PAGE_BYTES) >> shift;
        (first..first + (size >> shift))
            .try_for_each(|cell| page.touch(cell, PAGE_BYTES >> shift, accessor))
    }
}
