//! Finds data races with shadow memory, which records the latest accesses to each word.
//!
//! A word keeps its last plain write and two accesses of each other kind: the two whose threads are
//! furthest apart. A barrier that orders a thread after both also orders it after those in between.

use super::{Event, Order};
use crate::program::{Pc, Strength, WARP_SIZE};

const PAGE_BYTES: usize = 1024;
const THREAD_BITS: u32 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    Read,
    AtomicRead,
    AtomicWrite,
    Write,
}

impl AccessKind {
    pub fn writes(self) -> bool {
        matches!(self, AccessKind::Write | AccessKind::AtomicWrite)
    }

    pub fn is_atomic(self) -> bool {
        matches!(self, AccessKind::AtomicRead | AccessKind::AtomicWrite)
    }

    pub fn name(self) -> &'static str {
        match self {
            AccessKind::Read => "read",
            AccessKind::AtomicRead => "atomic read",
            AccessKind::AtomicWrite => "atomic write",
            AccessKind::Write => "write",
        }
    }
}

/// One access. The default is none.
#[derive(Clone, Copy, Default)]
pub struct Record {
    pub block: u32,
    time: Event,
    /// From the high bits down: the position in the code, whether it is atomic only within its block,
    /// and the thread.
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
    pub access_kind: AccessKind,
    /// Its block's last full barrier.
    pub barrier: Event,
    pub latest: Event,
    pub order: &'a mut Order,
}

impl Accessor<'_> {
    /// Whether program order or the block's last barrier orders the accesses, which needs no search.
    #[inline]
    fn trivially_follows(&self, earlier: Record) -> bool {
        let is_near = earlier.thread() == self.record.thread() || earlier.time <= self.barrier;
        earlier.packed == 0 || earlier.block == self.record.block && is_near
    }

    #[inline]
    fn follows(&mut self, earlier: Record) -> bool {
        self.trivially_follows(earlier)
            || self
                .order
                .covers(self.latest, earlier.block, earlier.thread(), earlier.time)
    }

    #[inline]
    fn races_with(&mut self, earlier: Record, access_kind: AccessKind) -> bool {
        let is_too_narrow = earlier.is_block_scoped() || self.record.is_block_scoped();
        let is_atomic = self.access_kind.is_atomic() && access_kind.is_atomic();
        let is_exempt = is_atomic && (earlier.block == self.record.block || !is_too_narrow);
        !is_exempt && !self.follows(earlier)
    }
}

/// A record for each cell of a page. It takes no room until one is set.
#[derive(Default)]
struct Plane(Vec<Record>);

impl Plane {
    #[inline]
    fn get(&self, cell: usize) -> Record {
        self.0.get(cell).copied().unwrap_or_default()
    }

    #[inline]
    fn set(&mut self, cell: usize, cells: usize, record: Record) {
        if self.0.is_empty() {
            self.0.resize(cells, Record::default());
        }
        self.0[cell] = record;
    }
}

#[derive(Default)]
struct Page {
    /// A cell is a word until something narrower is accessed, and then a byte.
    is_bytewise: bool,
    writes: Plane,
    /// Indexed by `AccessKind`. The second plane of a pair is used only once the first is.
    others: [[Plane; 2]; 3],
}

impl Page {
    #[inline]
    fn cell_shift(&self) -> u32 {
        if self.is_bytewise { 0 } else { 2 }
    }

    #[cold]
    fn split_words(&mut self) {
        self.is_bytewise = true;
        for Plane(cells) in self
            .others
            .as_flattened_mut()
            .iter_mut()
            .chain([&mut self.writes])
        {
            *cells = cells.iter().flat_map(|&cell| [cell; 4]).collect();
        }
    }

    #[inline]
    fn record_access(
        &mut self,
        cell: usize,
        cells: usize,
        accessor: &mut Accessor,
    ) -> Result<(), (Record, AccessKind)> {
        let write = self.writes.get(cell);
        if !accessor.follows(write) {
            return Err((write, AccessKind::Write));
        }
        if accessor.access_kind.writes() {
            self.check(cell, AccessKind::Read, accessor)?;
            self.check(cell, AccessKind::AtomicRead, accessor)?;
        }
        self.check(cell, AccessKind::AtomicWrite, accessor)?;

        let record = accessor.record;
        let Some([first, second]) = self.others.get_mut(accessor.access_kind as usize) else {
            self.writes.set(cell, cells, record);
            return Ok(());
        };
        let (kept, other) = (first.get(cell), second.get(cell));
        if accessor.trivially_follows(kept) {
            first.set(cell, cells, record);
        } else if accessor.trivially_follows(other) || kept.distance(record) >= kept.distance(other)
        {
            second.set(cell, cells, record);
        }
        Ok(())
    }

    /// Checks against the earlier accesses of one kind.
    #[inline]
    fn check(
        &mut self,
        cell: usize,
        access_kind: AccessKind,
        accessor: &mut Accessor,
    ) -> Result<(), (Record, AccessKind)> {
        for Plane(records) in &mut self.others[access_kind as usize] {
            let Some(earlier) = records.get_mut(cell) else {
                break;
            };
            if accessor.races_with(*earlier, access_kind) {
                return Err((*earlier, access_kind));
            }
            // Whatever races with the earlier access also races with this plain write.
            if accessor.access_kind == AccessKind::Write {
                *earlier = Record::default();
            }
        }
        Ok(())
    }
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

    /// The last plain write of a byte.
    pub fn last_write(&self, offset: usize) -> Record {
        let page = &self.pages[offset / PAGE_BYTES];
        page.writes.get((offset % PAGE_BYTES) >> page.cell_shift())
    }

    /// Records an aligned access, or returns the earlier one that it races with.
    #[inline]
    pub fn record_access(
        &mut self,
        offset: usize,
        size: usize,
        accessor: &mut Accessor,
    ) -> Result<(), (Record, AccessKind)> {
        let page = &mut self.pages[offset / PAGE_BYTES];
        if size < 4 && !page.is_bytewise {
            page.split_words();
        }
        let shift = page.cell_shift();
        let first = (offset % PAGE_BYTES) >> shift;
        (first..first + (size >> shift))
            .try_for_each(|cell| page.record_access(cell, PAGE_BYTES >> shift, accessor))
    }
}
