//! Escape sequences.

use super::{tables, unicode};
use crate::fmt::{self, Display, Formatter, Write};
use crate::iter::FusedIterator;

/// Where a character is shown, which decides what `Debug` escapes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Quoting {
    Alone,
    /// After another character, which a combining mark may join.
    Following,
    CharLiteral,
    StringLiteral,
}

/// The rest of the escaped text for one character or byte.
#[derive(Clone, Copy)]
pub(crate) struct Escape {
    /// The character itself, where `Debug` needs no escape for it.
    pub plain: Option<char>,
    /// Otherwise the text is `ascii[start..end]`.
    ascii: [u8; 10],
    start: usize,
    end: usize,
}

#[no_overflow_checks]
impl Escape {
    pub const EMPTY: Escape = Escape {
        plain: None,
        ascii: [0; 10],
        start: 0,
        end: 0,
    };

    fn push(mut self, byte: u8) -> Escape {
        *self.ascii.get_unchecked_mut(self.end) = byte;
        self.end += 1;
        self
    }

    fn push_hex(self, code: u32, digits: u32) -> Escape {
        (0..digits).rev().fold(self, |escape: Escape, place: u32| {
            escape.push(b"0123456789abcdef"[(code >> (4 * place)) as usize & 0xf])
        })
    }

    fn backslash(letter: u8) -> Escape {
        Escape::EMPTY.push(b'\\').push(letter)
    }

    pub fn unicode(c: char) -> Escape {
        let digits = (35 - (c as u32 | 1).leading_zeros()) / 4;
        Escape::backslash(b'u')
            .push(b'{')
            .push_hex(c as u32, digits)
            .push(b'}')
    }

    pub fn byte(byte: u8) -> Escape {
        match byte {
            b'\t' => Escape::backslash(b't'),
            b'\n' => Escape::backslash(b'n'),
            b'\r' => Escape::backslash(b'r'),
            b'\\' | b'\'' | b'"' => Escape::backslash(byte),
            b' '..=b'~' => Escape::EMPTY.push(byte),
            _ => Escape::backslash(b'x').push_hex(byte as u32, 2),
        }
    }

    pub fn default_for(c: char) -> Escape {
        match c {
            '\t' | '\n' | '\r' | ' '..='~' => Escape::byte(c as u8),
            _ => Escape::unicode(c),
        }
    }

    #[inline(never)]
    pub fn debug(c: char, quoting: Quoting) -> Escape {
        let is_plain = match c {
            '\0' => return Escape::backslash(b'0'),
            '\\' => false,
            '\'' => quoting == Quoting::StringLiteral,
            '"' => quoting == Quoting::CharLiteral,
            ' '..='~' => true,
            _ => {
                unicode::listed(tables::PRINTABLE, c)
                    && (quoting == Quoting::Following || !unicode::listed(tables::COMBINING, c))
            }
        };
        if is_plain {
            Escape {
                plain: Some(c),
                ..Escape::EMPTY
            }
        } else {
            Escape::default_for(c)
        }
    }

    pub fn len(&self) -> usize {
        self.plain.is_some() as usize + self.end - self.start
    }

    pub fn next(&mut self) -> Option<char> {
        if self.start == self.end {
            return self.plain.take();
        }
        self.start += 1;
        Some(*self.ascii.get_unchecked(self.start - 1) as char)
    }

    pub fn next_back(&mut self) -> Option<char> {
        if self.start == self.end {
            return self.plain.take();
        }
        self.end -= 1;
        Some(*self.ascii.get_unchecked(self.end) as char)
    }

    pub fn write(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.plain {
            Some(c) => f.write_char(c),
            None => f.write_str(str::from_utf8_unchecked(
                self.ascii.get_unchecked(self.start..self.end),
            )),
        }
    }
}

#[derive(Clone)]
pub struct EscapeDebug(pub(super) Escape);

#[derive(Clone)]
pub struct EscapeDefault(pub(super) Escape);

#[derive(Clone)]
pub struct EscapeUnicode(pub(super) Escape);

#[each(T in [EscapeDebug, EscapeDefault, EscapeUnicode])]
impl Iterator for T {
    type Item = char;

    fn next(&mut self) -> Option<char> {
        self.0.next()
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }
}

#[each(T in [EscapeDebug, EscapeDefault, EscapeUnicode])]
impl ExactSizeIterator for T {}

#[each(T in [EscapeDebug, EscapeDefault, EscapeUnicode])]
impl FusedIterator for T {}

#[each(T in [EscapeDebug, EscapeDefault, EscapeUnicode])]
impl Display for T {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.write(f)
    }
}
