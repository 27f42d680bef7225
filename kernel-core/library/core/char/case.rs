//! The iterators over a character's upper-case and lower-case forms.

use crate::array::IntoIter;
use crate::fmt::{self, Display, Formatter, Write};
use crate::iter::FusedIterator;

#[derive(Clone)]
pub struct ToLowercase(IntoIter<u32, 3>);

#[derive(Clone)]
pub struct ToUppercase(IntoIter<u32, 3>);

#[each(T in [ToLowercase, ToUppercase])]
impl T {
    /// Zeros after the first code are padding.
    pub(super) fn new(codes: [u32; 3]) -> T {
        let mut left = codes.into_iter();
        while let [_, .., 0] = left.as_slice() {
            left.next_back();
        }
        Self(left)
    }
}

#[each(T in [ToLowercase, ToUppercase])]
impl Iterator for T {
    type Item = char;
    const __EXACT: bool = true;
    const __INDEXED: bool = true;

    fn __item_at(&mut self, index: usize) -> char {
        char::from_u32_unchecked(*self.0.as_slice().get_unchecked(index))
    }
    fn next(&mut self) -> Option<char> {
        Some(char::from_u32_unchecked(self.0.next()?))
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

#[each(T in [ToLowercase, ToUppercase])]
impl DoubleEndedIterator for T {
    fn next_back(&mut self) -> Option<char> {
        Some(char::from_u32_unchecked(self.0.next_back()?))
    }
}

#[each(T in [ToLowercase, ToUppercase])]
impl ExactSizeIterator for T {}

#[each(T in [ToLowercase, ToUppercase])]
impl FusedIterator for T {}

#[each(T in [ToLowercase, ToUppercase])]
impl Display for T {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.clone().try_for_each(|c: char| f.write_char(c))
    }
}
