//! Checking that bytes are UTF-8.

use super::{from_utf8_unchecked, from_utf8_unchecked_mut};
use crate::fmt::{self, Display, Formatter};
use crate::iter::FusedIterator;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Utf8Error {
    valid_up_to: usize,
    error_len: Option<u8>,
}

impl Utf8Error {
    pub fn valid_up_to(&self) -> usize {
        self.valid_up_to
    }
    pub fn error_len(&self) -> Option<usize> {
        Some(self.error_len? as usize)
    }
}

impl Display for Utf8Error {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.error_len {
            Some(len) => write!(f, "invalid utf-8 sequence of {len} bytes from index "),
            None => f.write_str("incomplete utf-8 byte sequence from index "),
        }?;
        write!(f, "{}", self.valid_up_to)
    }
}

impl crate::error::Error for Utf8Error {}

/// Follows the Unicode Standard's table of well-formed sequences. The first byte gives the length, and
/// limits the second so as to rule out overlong forms, surrogates and codes past `char::MAX`.
#[no_overflow_checks]
fn validate(bytes: &[u8]) -> Result<(), Utf8Error> {
    let mut at = 0usize;
    while let Some(&lead) = bytes.get(at) {
        let fail = |error_len: Option<u8>| Utf8Error {
            valid_up_to: at,
            error_len,
        };
        let (len, mut lowest, mut highest): (u8, u8, u8) = match lead {
            0x00..=0x7f => (1, 0, 0),
            0xc2..=0xdf => (2, 0x80, 0xbf),
            0xe0 => (3, 0xa0, 0xbf),
            0xed => (3, 0x80, 0x9f),
            0xe1..=0xef => (3, 0x80, 0xbf),
            0xf0 => (4, 0x90, 0xbf),
            0xf1..=0xf3 => (4, 0x80, 0xbf),
            0xf4 => (4, 0x80, 0x8f),
            _ => return Err(fail(Some(1))),
        };
        for accepted in 1..len {
            let byte: u8 = *bytes.get(at + accepted as usize).ok_or(fail(None))?;
            if byte < lowest || byte > highest {
                return Err(fail(Some(accepted)));
            }
            (lowest, highest) = (0x80, 0xbf);
        }
        at += len as usize;
    }
    Ok(())
}

pub fn from_utf8(bytes: &[u8]) -> Result<&str, Utf8Error> {
    validate(bytes)?;
    Ok(from_utf8_unchecked(bytes))
}

pub fn from_utf8_mut(bytes: &mut [u8]) -> Result<&mut str, Utf8Error> {
    validate(bytes)?;
    Ok(from_utf8_unchecked_mut(bytes))
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Utf8Chunk<'a> {
    valid: &'a str,
    invalid: &'a [u8],
}

impl<'a> Utf8Chunk<'a> {
    pub fn valid(&self) -> &'a str {
        self.valid
    }
    pub fn invalid(&self) -> &'a [u8] {
        self.invalid
    }
}

#[derive(Clone)]
pub struct Utf8Chunks<'a> {
    pub(crate) rest: &'a [u8],
}

impl<'a> Iterator for Utf8Chunks<'a> {
    type Item = Utf8Chunk<'a>;

    fn next(&mut self) -> Option<Utf8Chunk<'a>> {
        if self.rest.is_empty() {
            return None;
        }
        let (valid_len, error_len) = match validate(self.rest) {
            Ok(()) => (self.rest.len(), None),
            Err(error) => (error.valid_up_to, error.error_len()),
        };
        let (valid, after) = self.rest.split_at_unchecked(valid_len);
        let (invalid, rest) = after.split_at_unchecked(error_len.unwrap_or(after.len()));
        self.rest = rest;
        Some(Utf8Chunk {
            valid: from_utf8_unchecked(valid),
            invalid,
        })
    }
}

impl FusedIterator for Utf8Chunks<'_> {}
