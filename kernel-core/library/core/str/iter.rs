//! The bytes, characters and UTF-16 code units of text.

use crate::iter::{Copied, FusedIterator};
use crate::slice;

pub type Bytes<'a> = Copied<slice::Iter<'a, u8>>;

#[derive(Clone)]
pub struct Chars<'a> {
    rest: &'a str,
}

#[derive(Clone)]
pub struct CharIndices<'a> {
    chars: Chars<'a>,
    offset: usize,
}

#[derive(Clone)]
pub struct EncodeUtf16<'a> {
    chars: Chars<'a>,
    /// The trailing surrogate of a character whose leading one has been yielded.
    trailing: Option<u16>,
}

impl str {
    pub fn encode_utf16(&self) -> EncodeUtf16<'_> {
        EncodeUtf16 {
            chars: self.chars(),
            trailing: None,
        }
    }
    pub fn bytes(&self) -> Bytes<'_> {
        self.as_bytes().iter().copied()
    }
    pub fn chars(&self) -> Chars<'_> {
        Chars { rest: self }
    }
    pub fn char_indices(&self) -> CharIndices<'_> {
        CharIndices {
            chars: self.chars(),
            offset: 0,
        }
    }
}

/// The character that starts at `start`.
fn decode(text: &str, start: usize) -> char {
    let bytes = text.as_bytes();
    let lead: u8 = *bytes.get_unchecked(start);
    let len = lead.leading_ones();
    let mut code = (lead & 0x7fu8.wrapping_shr(len)) as u32;
    for i in 1..len as usize {
        let byte: u8 = *bytes.get_unchecked(start.wrapping_add(i));
        code = code << 6u32 | (byte & 0x3f) as u32;
    }
    char::from_u32_unchecked(code)
}

impl<'a> Chars<'a> {
    pub fn as_str(&self) -> &'a str {
        self.rest
    }
}

impl Iterator for Chars<'_> {
    type Item = char;

    fn next(&mut self) -> Option<char> {
        if self.rest.is_empty() {
            return None;
        }
        let c = decode(self.rest, 0);
        self.rest = self.rest.get_unchecked(c.len_utf8()..);
        Some(c)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.rest.len().div_ceil(4), Some(self.rest.len()))
    }
}

impl DoubleEndedIterator for Chars<'_> {
    fn next_back(&mut self) -> Option<char> {
        let start = self
            .rest
            .floor_char_boundary(self.rest.len().checked_sub(1)?);
        let c = decode(self.rest, start);
        self.rest = self.rest.get_unchecked(..start);
        Some(c)
    }
}

impl FusedIterator for Chars<'_> {}

impl crate::fmt::Debug for Chars<'_> {
    fn fmt(&self, f: &mut crate::fmt::Formatter<'_>) -> crate::fmt::Result {
        f.write_str("Chars(")?;
        f.debug_list().entries(self.clone()).finish()?;
        f.write_str(")")
    }
}

impl<'a> CharIndices<'a> {
    pub fn as_str(&self) -> &'a str {
        self.chars.rest
    }
    pub fn offset(&self) -> usize {
        self.offset
    }
}

impl Iterator for CharIndices<'_> {
    type Item = (usize, char);

    fn next(&mut self) -> Option<(usize, char)> {
        let (offset, c) = (self.offset, self.chars.next()?);
        self.offset = offset.wrapping_add(c.len_utf8());
        Some((offset, c))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.chars.size_hint()
    }
}

impl DoubleEndedIterator for CharIndices<'_> {
    fn next_back(&mut self) -> Option<(usize, char)> {
        let c = self.chars.next_back()?;
        Some((self.offset.wrapping_add(self.chars.rest.len()), c))
    }
}

impl FusedIterator for CharIndices<'_> {}

impl Iterator for EncodeUtf16<'_> {
    type Item = u16;

    fn next(&mut self) -> Option<u16> {
        if self.trailing.is_some() {
            return self.trailing.take();
        }
        let mut units = [0u16; 2];
        self.trailing = self.chars.next()?.encode_utf16(&mut units).get(1).copied();
        Some(units[0])
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let (bytes, held) = (self.chars.rest.len(), self.trailing.is_some() as usize);
        (
            bytes.div_ceil(3).wrapping_add(held),
            Some(bytes.wrapping_add(held)),
        )
    }
}

impl FusedIterator for EncodeUtf16<'_> {}
