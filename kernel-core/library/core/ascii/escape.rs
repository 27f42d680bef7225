//! Bytes as printable ASCII.

use crate::char::escape::Escape;
use crate::fmt::{self, Display, Formatter, Write};
use crate::iter::FusedIterator;

#[derive(Clone)]
pub struct EscapeDefault(Escape);

pub fn escape_default(byte: u8) -> EscapeDefault {
    EscapeDefault(Escape::byte(byte))
}

impl Iterator for EscapeDefault {
    type Item = u8;

    fn next(&mut self) -> Option<u8> {
        Some(self.0.next()? as u8)
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }
}

impl DoubleEndedIterator for EscapeDefault {
    fn next_back(&mut self) -> Option<u8> {
        Some(self.0.next_back()? as u8)
    }
}

impl ExactSizeIterator for EscapeDefault {}
impl FusedIterator for EscapeDefault {}

impl Display for EscapeDefault {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.write(f)
    }
}

#[derive(Clone)]
pub struct EscapeAscii<'a> {
    front: EscapeDefault,
    rest: &'a [u8],
    back: EscapeDefault,
}

impl<'a> EscapeAscii<'a> {
    pub(super) fn new(rest: &'a [u8]) -> Self {
        let (front, back) = (EscapeDefault(Escape::EMPTY), EscapeDefault(Escape::EMPTY));
        EscapeAscii { front, rest, back }
    }
}

impl Iterator for EscapeAscii<'_> {
    type Item = u8;

    fn next(&mut self) -> Option<u8> {
        if self.front.len() == 0
            && let [first, rest @ ..] = self.rest
        {
            (self.front, self.rest) = (escape_default(*first), rest);
        }
        self.front.next().or_else(|| self.back.next())
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let opened = self.front.len().wrapping_add(self.back.len());
        (opened, self.rest.is_empty().then_some(opened))
    }
}

impl DoubleEndedIterator for EscapeAscii<'_> {
    fn next_back(&mut self) -> Option<u8> {
        if self.back.len() == 0
            && let [rest @ .., last] = self.rest
        {
            (self.back, self.rest) = (escape_default(*last), rest);
        }
        self.back.next_back().or_else(|| self.front.next_back())
    }
}

impl FusedIterator for EscapeAscii<'_> {}

impl Display for EscapeAscii<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let needs_escape = |byte: &u8| escape_default(*byte).len() > 1;
        self.front
            .clone()
            .try_for_each(|byte: u8| f.write_char(byte as char))?;
        for run in self.rest.split_inclusive(needs_escape) {
            let (plain, escaped): (&[u8], Option<u8>) = match run {
                [plain @ .., last] if needs_escape(last) => (plain, Some(*last)),
                plain => (plain, None),
            };
            f.write_str(str::from_utf8_unchecked(plain))?;
            escaped.map_or(Ok(()), |byte: u8| Escape::byte(byte).write(f))?;
        }
        self.back
            .clone()
            .try_for_each(|byte: u8| f.write_char(byte as char))
    }
}
