//! The iterators over a slice whose length is known at the start.
//!
//! Each keeps the whole slice and counts through `index..end`, so that a loop over it is a plain counted loop.

use super::parts::array;
use super::{element, subslice, tail};
use crate::iter::{FusedIterator, exactly};

/// Declares an iterator over a `$Slice`, whose item at index `$k` is `$item`. `$it` names the iterator.
macro_rules! counted {
    ($Name:ident [$($parameters:tt)*] $Type:ty, $Slice:ty => $Item:ty, |$it:ident, $k:ident| $item:expr) => {
        pub struct $Name<'a, T, $($parameters)*> {
            slice: $Slice,
            index: usize,
            end: usize,
            size: usize,
        }
        impl<'a, T, $($parameters)*> $Type {
            fn new(slice: $Slice, end: usize, size: usize) -> Self { $Name { slice, index: 0, end, size } }
            fn at(&self, $k: usize) -> $Item { let $it = self; $item }
        }
        impl<'a, T, $($parameters)*> Iterator for $Type {
            type Item = $Item;
            const __EXACT: bool = true;
            const __INDEXED: bool = true;
            const __COUNTED: bool = true;

            fn next(&mut self) -> Option<$Item> {
                let index = self.index;
                if index < self.end { self.index = index.wrapping_add(1); Some(self.at(index)) } else { None }
            }
            fn __item_at(&mut self, index: usize) -> $Item { self.at(self.index.wrapping_add(index)) }
            fn __truncate(&mut self, len: usize) { self.end = self.end.min(self.index.saturating_add(len)); }
            fn size_hint(&self) -> (usize, Option<usize>) { exactly(self.end.wrapping_sub(self.index)) }
            fn __advance(&mut self, n: usize) -> usize {
                let taken = n.min(self.end.wrapping_sub(self.index));
                self.index = self.index.wrapping_add(taken);
                n.wrapping_sub(taken)
            }
            fn count(self) -> usize { self.end.wrapping_sub(self.index) }
            fn last(mut self) -> Option<$Item> { self.next_back() }
        }
        impl<'a, T, $($parameters)*> DoubleEndedIterator for $Type {
            fn next_back(&mut self) -> Option<$Item> {
                if self.index < self.end { self.end = self.end.wrapping_sub(1); Some(self.at(self.end)) } else { None }
            }
            fn __advance_back(&mut self, n: usize) -> usize {
                let taken = n.min(self.end.wrapping_sub(self.index));
                self.end = self.end.wrapping_sub(taken);
                n.wrapping_sub(taken)
            }
        }
        impl<'a, T, $($parameters)*> ExactSizeIterator for $Type {}
        impl<'a, T, $($parameters)*> FusedIterator for $Type {}
    };
}

#[wanted_by(Iter)]
counted!(Iter [] Iter<'a, T>, &'a [T] => &'a T, |it, k| &*element(it.slice, k));
#[wanted_by(IterMut)]
counted!(IterMut [] IterMut<'a, T>, &'a mut [T] => &'a mut T, |it, k| &mut *element(it.slice, k));
#[wanted_by(Windows)]
counted!(Windows [] Windows<'a, T>, &'a [T] => &'a [T], |it, k| &*subslice(it.slice, k, it.size));
#[wanted_by(ArrayWindows)]
counted!(ArrayWindows [const N: usize] ArrayWindows<'a, T, N>, &'a [T] => &'a [T; N], |it, k| &*array::<T, N>(it.slice, k));
#[wanted_by(Chunks)]
counted!(Chunks [] Chunks<'a, T>, &'a [T] => &'a [T], |it, k| &*chunk(it.slice, k, it.size));
#[wanted_by(ChunksMut)]
counted!(ChunksMut [] ChunksMut<'a, T>, &'a mut [T] => &'a mut [T], |it, k| &mut *chunk(it.slice, k, it.size));
#[wanted_by(ChunksExact)]
counted!(ChunksExact [] ChunksExact<'a, T>, &'a [T] => &'a [T], |it, k| &*exact(it.slice, k, it.size));
#[wanted_by(ChunksExactMut)]
counted!(ChunksExactMut [] ChunksExactMut<'a, T>, &'a mut [T] => &'a mut [T], |it, k| &mut *exact(it.slice, k, it.size));
#[wanted_by(RChunks)]
counted!(RChunks [] RChunks<'a, T>, &'a [T] => &'a [T], |it, k| &*rchunk(it.slice, k, it.size));
#[wanted_by(RChunksMut)]
counted!(RChunksMut [] RChunksMut<'a, T>, &'a mut [T] => &'a mut [T], |it, k| &mut *rchunk(it.slice, k, it.size));
#[wanted_by(RChunksExact)]
counted!(RChunksExact [] RChunksExact<'a, T>, &'a [T] => &'a [T], |it, k| &*rexact(it.slice, k, it.size));
#[wanted_by(RChunksExactMut)]
counted!(RChunksExactMut [] RChunksExactMut<'a, T>, &'a mut [T] => &'a mut [T], |it, k| &mut *rexact(it.slice, k, it.size));

fn chunk<T>(slice: &[T], k: usize, size: usize) -> *mut [T] {
    let start = k.wrapping_mul(size);
    subslice(slice, start, size.min(slice.len().wrapping_sub(start)))
}

fn exact<T>(slice: &[T], k: usize, size: usize) -> *mut [T] {
    subslice(slice, k.wrapping_mul(size), size)
}

fn rchunk<T>(slice: &[T], k: usize, size: usize) -> *mut [T] {
    let end = slice.len().wrapping_sub(k.wrapping_mul(size));
    subslice(slice, end.saturating_sub(size), size.min(end))
}

fn rexact<T>(slice: &[T], k: usize, size: usize) -> *mut [T] {
    subslice(
        slice,
        slice
            .len()
            .wrapping_sub(k.wrapping_add(1).wrapping_mul(size)),
        size,
    )
}

fn whole_chunks(len: usize, size: usize) -> usize {
    assert!(size != 0, "chunk size must be non-zero");
    len / size
}

fn all_chunks(len: usize, size: usize) -> usize {
    assert!(size != 0, "chunk size must be non-zero");
    len.div_ceil(size)
}

fn window_count(len: usize, size: usize) -> usize {
    assert!(size != 0, "window size must be non-zero");
    len.saturating_sub(size.wrapping_sub(1))
}

impl<T> [T] {
    pub fn iter(&self) -> Iter<'_, T> {
        Iter::new(self, self.len(), 1)
    }
    pub fn iter_mut(&mut self) -> IterMut<'_, T> {
        IterMut::new(self, self.len(), 1)
    }
    pub fn windows(&self, size: usize) -> Windows<'_, T> {
        Windows::new(self, window_count(self.len(), size), size)
    }
    pub fn array_windows<const N: usize>(&self) -> ArrayWindows<'_, T, N> {
        ArrayWindows::new(self, window_count(self.len(), N), N)
    }
    pub fn chunks(&self, size: usize) -> Chunks<'_, T> {
        Chunks::new(self, all_chunks(self.len(), size), size)
    }
    pub fn chunks_mut(&mut self, size: usize) -> ChunksMut<'_, T> {
        ChunksMut::new(self, all_chunks(self.len(), size), size)
    }
    pub fn chunks_exact(&self, size: usize) -> ChunksExact<'_, T> {
        ChunksExact::new(self, whole_chunks(self.len(), size), size)
    }
    pub fn chunks_exact_mut(&mut self, size: usize) -> ChunksExactMut<'_, T> {
        ChunksExactMut::new(self, whole_chunks(self.len(), size), size)
    }
    pub fn rchunks(&self, size: usize) -> RChunks<'_, T> {
        RChunks::new(self, all_chunks(self.len(), size), size)
    }
    pub fn rchunks_mut(&mut self, size: usize) -> RChunksMut<'_, T> {
        RChunksMut::new(self, all_chunks(self.len(), size), size)
    }
    pub fn rchunks_exact(&self, size: usize) -> RChunksExact<'_, T> {
        RChunksExact::new(self, whole_chunks(self.len(), size), size)
    }
    pub fn rchunks_exact_mut(&mut self, size: usize) -> RChunksExactMut<'_, T> {
        RChunksExactMut::new(self, whole_chunks(self.len(), size), size)
    }
}

impl<'a, T> Iter<'a, T> {
    pub fn as_slice(&self) -> &'a [T] {
        &*subslice(self.slice, self.index, self.len())
    }
}

impl<'a, T> IterMut<'a, T> {
    pub fn as_slice(&self) -> &[T] {
        &*subslice(self.slice, self.index, self.len())
    }
    pub fn into_slice(self) -> &'a mut [T] {
        &mut *subslice(self.slice, self.index, self.len())
    }
}

fn remainder<T>(slice: &[T], size: usize) -> *mut [T] {
    tail(slice, slice.len().wrapping_sub(slice.len() % size))
}

impl<'a, T> ChunksExact<'a, T> {
    pub fn remainder(&self) -> &'a [T] {
        &*remainder(self.slice, self.size)
    }
}
impl<'a, T> ChunksExactMut<'a, T> {
    pub fn into_remainder(self) -> &'a mut [T] {
        &mut *remainder(self.slice, self.size)
    }
}
impl<'a, T> RChunksExact<'a, T> {
    pub fn remainder(&self) -> &'a [T] {
        &*subslice(self.slice, 0, self.slice.len() % self.size)
    }
}
impl<'a, T> RChunksExactMut<'a, T> {
    pub fn into_remainder(self) -> &'a mut [T] {
        &mut *subslice(self.slice, 0, self.slice.len() % self.size)
    }
}

macro_rules! cloneable {
    ($($Name:ident)*) => {$(
        impl<T> Clone for $Name<'_, T> {
            fn clone(&self) -> Self { $Name { ..*self } }
        }
    )*};
}

#[wanted_by(Clone)]
cloneable!(Iter Windows Chunks ChunksExact RChunks RChunksExact);

impl<T, const N: usize> Clone for ArrayWindows<'_, T, N> {
    fn clone(&self) -> Self {
        ArrayWindows { ..*self }
    }
}
impl<T> Default for Iter<'_, T> {
    fn default() -> Self {
        super::empty::<T>().iter()
    }
}
impl<T> Default for IterMut<'_, T> {
    fn default() -> Self {
        super::empty::<T>().iter_mut()
    }
}
impl<T> AsRef<[T]> for Iter<'_, T> {
    fn as_ref(&self) -> &[T] {
        self.as_slice()
    }
}
impl<T> AsRef<[T]> for IterMut<'_, T> {
    fn as_ref(&self) -> &[T] {
        self.as_slice()
    }
}

impl<'a, T> IntoIterator for &'a [T] {
    type Item = &'a T;
    type IntoIter = Iter<'a, T>;
    fn into_iter(self) -> Iter<'a, T> {
        self.iter()
    }
}

impl<'a, T> IntoIterator for &'a mut [T] {
    type Item = &'a mut T;
    type IntoIter = IterMut<'a, T>;
    fn into_iter(self) -> IterMut<'a, T> {
        self.iter_mut()
    }
}
