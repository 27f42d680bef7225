//! An iterator and items that record everything that is done to them.

use std::cell::Cell;
use std::iter::FusedIterator;

/// A hash of events, in their order.
pub struct Log(pub Cell<u64>);

impl Log {
    #[inline(never)]
    pub fn note(&self, event: u64, value: usize) {
        let mixed = self.0.get().rotate_left(23) ^ event ^ (value as u64).rotate_left(8);
        self.0.set(mixed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    }

    pub fn item(&self, id: usize) -> Item<'_> {
        self.note(1, id);
        Item(self, id)
    }
}

pub struct Item<'a>(pub &'a Log, pub usize);

impl Clone for Item<'_> {
    fn clone(&self) -> Self {
        self.0.item(self.1)
    }
}

impl Drop for Item<'_> {
    fn drop(&mut self) {
        self.0.note(2, self.1);
    }
}

/// What an iterator under test may give.
pub trait Id {
    fn id(&self) -> usize;
}

impl Id for Item<'_> {
    fn id(&self) -> usize {
        self.1
    }
}

impl Id for usize {
    fn id(&self) -> usize {
        *self
    }
}

impl<T: Id> Id for &T {
    fn id(&self) -> usize {
        T::id(self)
    }
}

impl<A: Id, B: Id> Id for (A, B) {
    fn id(&self) -> usize {
        self.0.id().wrapping_mul(17).wrapping_add(self.1.id())
    }
}

/// Gives the items `start..end`, but `None` in place of `pause`. It overrides each method that adapters pass on.
pub struct Spy<'a, const FUSED: bool> {
    pub log: &'a Log,
    pub start: usize,
    pub end: usize,
    pub pause: Option<usize>,
}

impl<const FUSED: bool> Clone for Spy<'_, FUSED> {
    fn clone(&self) -> Self {
        self.log.note(3, self.start);
        Spy { ..*self }
    }
}

impl<const FUSED: bool> Drop for Spy<'_, FUSED> {
    fn drop(&mut self) {
        self.log.note(4, self.start);
    }
}

impl<'a, const FUSED: bool> Iterator for Spy<'a, FUSED> {
    type Item = Item<'a>;

    #[inline(never)]
    fn next(&mut self) -> Option<Item<'a>> {
        self.log.note(5, self.start);
        let id = (self.start..self.end).next()?;
        self.start += 1;
        (self.pause != Some(id)).then(|| self.log.item(id))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.end - self.start, Some(self.end - self.start))
    }

    fn nth(&mut self, n: usize) -> Option<Item<'a>> {
        self.log.note(6, n);
        self.start += n.min(self.len());
        self.next()
    }

    fn count(self) -> usize {
        self.log.note(7, 0);
        self.len()
    }

    fn last(mut self) -> Option<Item<'a>> {
        self.log.note(8, 0);
        self.next_back()
    }

    fn fold<B, F: FnMut(B, Item<'a>) -> B>(mut self, init: B, f: F) -> B {
        self.log.note(9, 0);
        self.by_ref().fold(init, f)
    }

    fn find<P: FnMut(&Item<'a>) -> bool>(&mut self, predicate: P) -> Option<Item<'a>> {
        self.log.note(10, 0);
        Iterator::find(&mut &mut *self, predicate)
    }

    fn find_map<B, F: FnMut(Item<'a>) -> Option<B>>(&mut self, f: F) -> Option<B> {
        self.log.note(11, 0);
        Iterator::find_map(&mut &mut *self, f)
    }

    fn all<F: FnMut(Item<'a>) -> bool>(&mut self, f: F) -> bool {
        self.log.note(12, 0);
        Iterator::all(&mut &mut *self, f)
    }
}

impl<'a, const FUSED: bool> DoubleEndedIterator for Spy<'a, FUSED> {
    #[inline(never)]
    fn next_back(&mut self) -> Option<Item<'a>> {
        self.log.note(13, self.end);
        self.end = (self.start..self.end).next_back()?;
        Some(self.log.item(self.end))
    }

    fn nth_back(&mut self, n: usize) -> Option<Item<'a>> {
        self.log.note(14, n);
        self.end -= n.min(self.len());
        self.next_back()
    }

    fn rfold<B, F: FnMut(B, Item<'a>) -> B>(mut self, init: B, f: F) -> B {
        self.log.note(15, 0);
        self.by_ref().rfold(init, f)
    }

    fn rfind<P: FnMut(&Item<'a>) -> bool>(&mut self, predicate: P) -> Option<Item<'a>> {
        self.log.note(16, 0);
        DoubleEndedIterator::rfind(&mut &mut *self, predicate)
    }
}

impl<const FUSED: bool> ExactSizeIterator for Spy<'_, FUSED> {}

impl FusedIterator for Spy<'_, true> {}
