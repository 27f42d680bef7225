//! A formatter's options, indentation and padding.

use super::template::{PLAIN, Piece};
use super::{Alignment, Arguments, Error, Formatter, Result, Write};

// The bits of `Formatter::flags`.
const PLUS: u8 = 1;
const MINUS: u8 = 2;
pub(super) const ALTERNATE: u8 = 4;
pub(super) const ZERO_PAD: u8 = 8;
pub(super) const DEBUG_LOWER_HEX: u8 = 16;
pub(super) const DEBUG_UPPER_HEX: u8 = 32;

/// A part of a number: some text, then some zeros.
pub(super) type Part<'a> = (&'a [u8], usize);

impl<'a> Formatter<'a> {
    pub(crate) fn new(out: &'a mut dyn Write) -> Self {
        Formatter {
            out,
            options: PLAIN,
            indent: 0,
            is_at_line_start: false,
        }
    }

    pub fn flags(&self) -> u32 {
        self.options.flags as u32
    }
    pub fn fill(&self) -> char {
        self.options.fill
    }
    pub fn align(&self) -> Option<Alignment> {
        self.options.align
    }
    pub fn width(&self) -> Option<usize> {
        Some(self.options.width? as usize)
    }
    pub fn precision(&self) -> Option<usize> {
        Some(self.options.precision? as usize)
    }
    pub fn sign_plus(&self) -> bool {
        self.options.flags & PLUS != 0
    }
    pub fn sign_minus(&self) -> bool {
        self.options.flags & MINUS != 0
    }
    pub fn alternate(&self) -> bool {
        self.options.flags & ALTERNATE != 0
    }
    pub fn sign_aware_zero_pad(&self) -> bool {
        self.options.flags & ZERO_PAD != 0
    }

    pub fn debug_struct<'b>(&'b mut self, name: &str) -> super::DebugStruct<'b, 'a> {
        super::DebugStruct::new(self, name)
    }
    pub fn debug_tuple<'b>(&'b mut self, name: &str) -> super::DebugTuple<'b, 'a> {
        super::DebugTuple::new(self, name)
    }
    pub fn debug_list<'b>(&'b mut self) -> super::DebugList<'b, 'a> {
        super::DebugList::new(self)
    }
    pub fn debug_set<'b>(&'b mut self) -> super::DebugSet<'b, 'a> {
        super::DebugSet::new(self)
    }
    pub fn debug_map<'b>(&'b mut self) -> super::DebugMap<'b, 'a> {
        super::DebugMap::new(self)
    }

    /// Indents what is written next, if it starts a line.
    pub(super) fn start_text(&mut self, ends_line: bool) -> Result {
        if crate::mem::replace(&mut self.is_at_line_start, ends_line) {
            for _ in 0..self.indent {
                self.out.write_str("    ")?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    pub fn write_str(&mut self, text: &str) -> Result {
        if self.indent == 0 {
            return self.out.write_str(text);
        }
        let (bytes, mut start) = (text.as_bytes(), 0usize);
        for end in 1..bytes.len() + 1 {
            let ends_line = bytes[end - 1] == b'\n';
            if ends_line || end == bytes.len() {
                self.start_text(ends_line)?;
                self.out.write_str(text.slice_unchecked(start, end))?;
                start = end;
            }
        }
        Ok(())
    }

    pub fn write_fmt(&mut self, arguments: Arguments<'_>) -> Result {
        arguments.pieces.write(self)
    }

    pub(super) fn write_ascii(&mut self, text: &[u8]) -> Result {
        self.write_str(str::from_utf8_unchecked(text))
    }

    #[inline(never)]
    pub(crate) fn repeat(&mut self, c: char, count: usize) -> Result {
        for _ in 0..count {
            self.write_char(c)?;
        }
        Ok(())
    }

    /// How many characters the width has room for, beyond `len`.
    fn room(&self, len: usize) -> usize {
        self.width().unwrap_or(0).saturating_sub(len)
    }

    /// Writes the padding that goes before `len` characters, and returns how much goes after them.
    #[inline(never)]
    pub(crate) fn pad_before(
        &mut self,
        len: usize,
        default: Alignment,
    ) -> crate::result::Result<usize, Error> {
        let room = self.room(len);
        let before = match self.align().unwrap_or(default) {
            Alignment::Left => 0,
            Alignment::Center => room / 2,
            Alignment::Right => room,
        };
        self.repeat(self.fill(), before)?;
        Ok(room - before)
    }

    #[inline(never)]
    pub fn pad(&mut self, text: &str) -> Result {
        let (most, mut len, mut end) = (self.precision().unwrap_or(usize::MAX), 0usize, 0usize);
        while len < most && end < text.len() {
            (len, end) = (len + 1, text.ceil_char_boundary(end + 1));
        }
        let after = self.pad_before(len, Alignment::Left)?;
        self.write_str(text.slice_unchecked(0, end))?;
        self.repeat(self.fill(), after)
    }

    pub(super) fn sign(&self, is_nonnegative: bool) -> &'static str {
        match (is_nonnegative, self.sign_plus()) {
            (false, _) => "-",
            (true, true) => "+",
            (true, false) => "",
        }
    }

    #[inline(never)]
    pub fn pad_integral(&mut self, is_nonnegative: bool, prefix: &str, digits: &str) -> Result {
        let sign = self.sign(is_nonnegative).as_bytes();
        let prefix_len = if self.alternate() {
            prefix.chars().count()
        } else {
            0
        };
        let len = sign.len() + prefix_len + digits.len();
        let (zeros, after) = match self.sign_aware_zero_pad() {
            true => (self.room(len), 0),
            false => (0, self.pad_before(len, Alignment::Right)?),
        };
        if let [sign] = sign {
            self.write_char(*sign as char)?;
        }
        if self.alternate() {
            self.write_str(prefix)?;
        }
        self.repeat('0', zeros)?;
        self.write_str(digits)?;
        self.repeat(self.fill(), after)
    }

    /// Pads a number that may have more zeros than a buffer could hold.
    #[inline(never)]
    pub(super) fn pad_parts(&mut self, sign: &str, parts: &[Part<'_>]) -> Result {
        let mut len = sign.len();
        for &(text, zeros) in parts {
            len += text.len() + zeros;
        }
        let pads_with_zeros = self.sign_aware_zero_pad() && self.room(0) > 0;
        let (zeros, after) = match pads_with_zeros {
            true => (self.room(len), 0),
            false => (0, self.pad_before(len, Alignment::Right)?),
        };
        if pads_with_zeros || !sign.is_empty() {
            self.write_str(sign)?;
        }
        self.repeat('0', zeros)?;
        for &(text, mut zeros) in parts {
            if !text.is_empty() {
                self.write_ascii(text)?;
            }
            while zeros > 0 {
                let run: &[u8; 64] = &[b'0'; 64];
                self.write_ascii(run.get_unchecked(..zeros.min(64)))?;
                zeros = zeros.saturating_sub(64);
            }
        }
        self.repeat(self.fill(), after)
    }
}

impl Write for Formatter<'_> {
    fn write_str(&mut self, text: &str) -> Result {
        Formatter::write_str(self, text)
    }

    #[inline(never)]
    fn write_char(&mut self, c: char) -> Result {
        self.start_text(c == '\n')?;
        self.out.write_char(c)
    }

    fn write_fmt(&mut self, arguments: Arguments<'_>) -> Result {
        arguments.pieces.write(self)
    }
}

/// Keeps the first `N` bytes that are written to it, and counts the others.
#[repr(C)]
pub(crate) struct Buffer<const N: usize> {
    pub len: usize,
    pub bytes: [u8; N],
}

impl<const N: usize> Buffer<N> {
    pub fn new() -> Self {
        crate::intrinsics::zeroed()
    }

    pub fn push(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            if self.len < N {
                self.bytes[self.len] = byte;
            }
            self.len += 1;
        }
    }
}

impl<const N: usize> Write for Buffer<N> {
    fn write_str(&mut self, text: &str) -> Result {
        self.push(text.as_bytes());
        Ok(())
    }
}

#[inline(never)]
pub(super) fn debug_str(f: &mut Formatter<'_>, text: &str) -> Result {
    use crate::char::escape::{Escape, Quoting};

    f.write_char('"')?;
    let mut written = 0usize;
    for (at, c) in text.char_indices() {
        let escape = Escape::debug(c, Quoting::StringLiteral);
        if escape.plain.is_none() {
            f.write_str(text.slice_unchecked(written, at))?;
            escape.write(f)?;
            written = at + c.len_utf8();
        }
    }
    f.write_str(text.slice_unchecked(written, text.len()))?;
    f.write_char('"')
}

pub(super) fn debug_char(f: &mut Formatter<'_>, c: char) -> Result {
    use crate::char::escape::{Escape, Quoting};

    f.write_char('\'')?;
    Escape::debug(c, Quoting::CharLiteral).write(f)?;
    f.write_char('\'')
}
