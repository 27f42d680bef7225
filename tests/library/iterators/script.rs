//! Seeded sequences of calls on an iterator.

use std::cell::Cell;

use super::spy::{Id, Item, Log, Spy};

pub struct Script {
    pub log: Log,
    random: Cell<u64>,
}

impl Script {
    pub fn new(seed: u64) -> Script {
        Script {
            log: Log(Cell::new(0)),
            random: Cell::new(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15)),
        }
    }

    #[inline(never)]
    pub fn below(&self, bound: u32) -> usize {
        let state = self.random.get().wrapping_mul(6_364_136_223_846_793_005);
        self.random.set(state.wrapping_add(1));
        ((state >> 33) as u32 % bound) as usize
    }

    /// A small number, or now and then one whose sums and products overflow.
    pub fn amount(&self) -> usize {
        match self.below(8) {
            0 => usize::MAX / (self.below(2) + 1) - self.below(2),
            _ => self.below(4) * self.below(4),
        }
    }

    pub fn slice(&self) -> &'static [usize] {
        &[2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43][self.below(15)..]
    }

    /// An iterator that keeps to its length.
    pub fn spy<const FUSED: bool>(&self) -> Spy<'_, FUSED> {
        Spy {
            log: &self.log,
            start: 0,
            end: self.below(9),
            pause: None,
        }
    }

    /// An iterator that may go on after a `None`.
    pub fn pausing(&self) -> Spy<'_, false> {
        Spy {
            pause: Some(self.below(6)),
            ..self.spy()
        }
    }

    pub fn items<const N: usize>(&self) -> [Item<'_>; N] {
        std::array::from_fn(|id| self.log.item(id))
    }

    /// Records `item`, and is usually true.
    pub fn test(&self, item: &impl Id) -> bool {
        self.log.note(20, item.id());
        self.below(3) != 0
    }

    /// Records `item`, and makes another.
    pub fn change(&self, item: impl Id) -> Item<'_> {
        self.log.item(item.id() % 64 + 1)
    }

    /// A closure that has something to drop.
    pub fn owning<T: Id>(&self) -> impl FnMut(T) -> usize {
        let owned = self.log.item(77);
        move |item| item.id() + owned.id()
    }

    fn result(&self, item: Option<impl Id>) {
        self.log.note(21, item.map_or(usize::MAX, |item| item.id()));
    }

    fn step(&self, iter: &mut impl Iterator<Item: Id>) {
        match self.below(6) {
            0 => self.result(iter.next()),
            1 | 2 => self.result(iter.nth(self.below(4))),
            3 => self.result(iter.find(|item| !self.test(item))),
            4 => self.result(iter.position(|item| !self.test(&item))),
            _ => self.result(iter.try_fold(0, |n, item| self.test(&item).then_some(n + 1))),
        }
        let (lower, upper) = iter.size_hint();
        self.log.note(22, lower);
        self.result(upper);
    }

    fn step_back(&self, iter: &mut impl DoubleEndedIterator<Item: Id>) {
        match self.below(4) {
            0 => self.result(iter.next_back()),
            1 => self.result(iter.nth_back(self.below(4))),
            2 => self.result(iter.rfind(|item| !self.test(item))),
            _ => self.result(iter.try_rfold(0, |n, item| self.test(&item).then_some(n + 1))),
        }
    }

    fn finish(&self, iter: impl Iterator<Item: Id>) {
        match self.below(5) {
            0 => self.log.note(23, iter.count()),
            1 => self.result(iter.last()),
            2 => iter.for_each(|item| self.result(Some(item))),
            3 => self
                .log
                .note(24, iter.is_sorted_by(|a, _| self.test(a)).into()),
            _ => {}
        }
    }

    pub fn forwards(&self, mut iter: impl Iterator<Item: Id>) {
        for _ in 0..self.below(5) {
            self.step(&mut iter);
        }
        self.finish(iter);
    }

    pub fn both_ways(&self, mut iter: impl DoubleEndedIterator<Item: Id>) {
        for _ in 0..self.below(5) {
            match self.below(2) {
                0 => self.step(&mut iter),
                _ => self.step_back(&mut iter),
            }
        }
        match self.below(3) {
            0 => iter.rfold((), |(), item| self.result(Some(item))),
            _ => self.finish(iter),
        }
    }
}
