//! Parts of text by byte positions.

use crate::intrinsics::transmute;
use crate::ops::Bound::{Excluded, Included, Unbounded};
use crate::ops::{
    Index, IndexMut, Range, RangeBounds, RangeFrom, RangeFull, RangeInclusive, RangeTo,
    RangeToInclusive,
};
use crate::slice::SliceIndex;

fn fits(text: &str, range: Range<usize>) -> bool {
    range.start <= range.end
        && text.is_char_boundary(range.start)
        && text.is_char_boundary(range.end)
}

/// `written_end` is the end as the user gave it, which may be inclusive.
fn fail(text: &str, range: Range<usize>, written_end: usize) -> ! {
    let shown: &str = text.get_unchecked(..text.floor_char_boundary(256));
    let more = if shown.len() < text.len() {
        "[...]"
    } else {
        ""
    };
    let Range { start, end } = range;
    assert!(
        start <= text.len(),
        "start byte index {} is out of bounds of `{}`{}",
        start,
        shown,
        more
    );
    assert!(
        end <= text.len(),
        "end byte index {} is out of bounds of `{}`{}",
        written_end,
        shown,
        more
    );
    assert!(
        start <= end,
        "begin > end ({} > {}) when slicing `{}`{}",
        start,
        end,
        shown,
        more
    );
    let (which, at) = if text.is_char_boundary(start) {
        ("end", end)
    } else {
        ("start", start)
    };
    let from = text.floor_char_boundary(at);
    let inside: &str = text.get_unchecked(from..);
    let c = inside.chars().next().unwrap_unchecked();
    panic!(
        "{} byte index {} is not a char boundary; it is inside {:?} (bytes {}..{}) of `{}`{}",
        which,
        at,
        c,
        from,
        from.wrapping_add(c.len_utf8()),
        shown,
        more
    )
}

macro_rules! ranges {
    (|$range:ident, $len:ident| $($Range:ty => $half_open:expr,)*) => {$(
        impl SliceIndex<str> for $Range {
            type Output = str;
            fn __fits(&self, text: &str) -> bool {
                let ($range, $len) = (self, text.len());
                fits(text, $half_open)
            }
            fn __fail(&self, text: &str) -> ! {
                let ($range, $len) = (self, text.len());
                fail(text, $half_open, match <Self as RangeBounds<usize>>::end_bound(self) {
                    Included(&end) | Excluded(&end) => end,
                    Unbounded => $len,
                })
            }
            fn __place(&self, text: &str) -> *mut str {
                transmute::<*mut [u8], *mut str>(<Self as SliceIndex<[u8]>>::__place(self, text.as_bytes()))
            }
        }
    )*};
}

#[wanted_by(Range, RangeFrom, RangeTo, RangeFull, RangeInclusive, RangeToInclusive)]
ranges! {
    |range, len|
    Range<usize> => range.start..range.end,
    RangeFrom<usize> => range.start..len,
    RangeTo<usize> => 0..range.end,
    RangeFull => 0..len,
    RangeInclusive<usize> => if range.end < len { range.half_open() } else { range.start..range.end.saturating_add(1) },
    RangeToInclusive<usize> => 0..range.end.saturating_add(1),
}

impl<I: SliceIndex<str>> Index<I> for str {
    type Output = I::Output;

    fn index(&self, index: I) -> &I::Output {
        if I::__fits(&index, self) {
            &*I::__place(&index, self)
        } else {
            I::__fail(&index, self)
        }
    }
}

impl<I: SliceIndex<str>> IndexMut<I> for str {
    fn index_mut(&mut self, index: I) -> &mut I::Output {
        if I::__fits(&index, self) {
            &mut *I::__place(&index, self)
        } else {
            I::__fail(&index, self)
        }
    }
}

impl str {
    pub fn get<I: SliceIndex<str>>(&self, index: I) -> Option<&I::Output> {
        if I::__fits(&index, self) {
            Some(&*I::__place(&index, self))
        } else {
            None
        }
    }
    pub fn get_mut<I: SliceIndex<str>>(&mut self, index: I) -> Option<&mut I::Output> {
        if I::__fits(&index, self) {
            Some(&mut *I::__place(&index, self))
        } else {
            None
        }
    }
    pub unsafe fn get_unchecked<I: SliceIndex<str>>(&self, index: I) -> &I::Output {
        &*I::__place(&index, self)
    }
    pub unsafe fn get_unchecked_mut<I: SliceIndex<str>>(&mut self, index: I) -> &mut I::Output {
        &mut *I::__place(&index, self)
    }

    pub fn is_char_boundary(&self, index: usize) -> bool {
        if index < self.len() {
            self.as_bytes()[index] & 0xc0 != 0x80
        } else {
            index == self.len()
        }
    }

    pub fn floor_char_boundary(&self, index: usize) -> usize {
        let mut at = index.min(self.len());
        while !self.is_char_boundary(at) {
            at = at.wrapping_sub(1);
        }
        at
    }

    pub fn ceil_char_boundary(&self, index: usize) -> usize {
        let mut at = index.min(self.len());
        while !self.is_char_boundary(at) {
            at = at.wrapping_add(1);
        }
        at
    }

    pub fn split_at(&self, mid: usize) -> (&str, &str) {
        (&self[..mid], self.get_unchecked(mid..))
    }
    pub fn split_at_checked(&self, mid: usize) -> Option<(&str, &str)> {
        Some((self.get(..mid)?, self.get_unchecked(mid..)))
    }
    pub fn split_at_mut(&mut self, mid: usize) -> (&mut str, &mut str) {
        (&mut self[..mid], self.get_unchecked_mut(mid..))
    }
    pub fn split_at_mut_checked(&mut self, mid: usize) -> Option<(&mut str, &mut str)> {
        Some((self.get_mut(..mid)?, self.get_unchecked_mut(mid..)))
    }
    pub unsafe fn slice_unchecked(&self, start: usize, end: usize) -> &str {
        self.get_unchecked(start..end)
    }
    pub unsafe fn slice_mut_unchecked(&mut self, start: usize, end: usize) -> &mut str {
        self.get_unchecked_mut(start..end)
    }
}
