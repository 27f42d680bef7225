//! Byte slices and cursors as streams.

use super::{BufRead, Error, Read, Result, Seek, SeekFrom, Write};

/// Copies as many bytes as fit, and returns their number.
fn copy(from: &[u8], to: &mut [u8]) -> usize {
    let count = from.len().min(to.len());
    to[..count].copy_from_slice(&from[..count]);
    count
}

impl Read for &[u8] {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let count = copy(*self, buffer);
        self.consume(count);
        Ok(count)
    }

    /// A failure skips to the end, and leaves `buffer` as it was.
    fn read_exact(&mut self, buffer: &mut [u8]) -> Result<()> {
        if self.len() < buffer.len() {
            self.consume(self.len());
            return Err(Error::SHORT_READ);
        }
        self.read(buffer).map(drop)
    }
}

impl BufRead for &[u8] {
    fn fill_buf(&mut self) -> Result<&[u8]> {
        Ok(*self)
    }

    fn consume(&mut self, count: usize) {
        *self = &(*self)[count..];
    }
}

impl Write for &mut [u8] {
    fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        let count = copy(bytes, *self);
        *self = &mut (*self)[count..];
        Ok(count)
    }

    fn flush(&mut self) -> Result<()> {
        Ok(())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cursor<T> {
    inner: T,
    pos: u64,
}

impl<T> Cursor<T> {
    pub fn new(inner: T) -> Self {
        Cursor { inner, pos: 0 }
    }
    pub fn into_inner(self) -> T {
        self.inner
    }
    pub fn get_ref(&self) -> &T {
        &self.inner
    }
    pub fn get_mut(&mut self) -> &mut T {
        &mut self.inner
    }
    pub fn position(&self) -> u64 {
        self.pos
    }
    pub fn set_position(&mut self, pos: u64) {
        self.pos = pos;
    }
}

/// What follows `pos`, which may lie past the end.
fn unread(bytes: &[u8], pos: u64) -> &[u8] {
    &bytes[bytes.len().min(pos as usize)..]
}

impl<T: AsRef<[u8]>> Read for Cursor<T> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let count = copy(unread(self.inner.as_ref(), self.pos), buffer);
        self.consume(count);
        Ok(count)
    }

    fn read_exact(&mut self, buffer: &mut [u8]) -> Result<()> {
        let result = unread(self.inner.as_ref(), self.pos).read_exact(buffer);
        self.pos = match result.is_ok() {
            true => self.pos + buffer.len() as u64,
            false => self.inner.as_ref().len() as u64,
        };
        result
    }
}

impl<T: AsRef<[u8]>> BufRead for Cursor<T> {
    fn fill_buf(&mut self) -> Result<&[u8]> {
        Ok(unread(self.inner.as_ref(), self.pos))
    }

    fn consume(&mut self, count: usize) {
        self.pos += count as u64;
    }
}

impl<T: AsRef<[u8]>> Seek for Cursor<T> {
    fn seek(&mut self, to: SeekFrom) -> Result<u64> {
        let pos = match to {
            SeekFrom::Start(pos) => Some(pos),
            SeekFrom::End(by) => (self.inner.as_ref().len() as u64).checked_add_signed(by),
            SeekFrom::Current(by) => self.pos.checked_add_signed(by),
        };
        self.pos = pos.ok_or(Error::BAD_SEEK)?;
        Ok(self.pos)
    }
}

fn write_at(pos: &mut u64, to: &mut [u8], bytes: &[u8]) -> Result<usize> {
    let start = to.len().min(*pos as usize);
    let count = copy(bytes, &mut to[start..]);
    *pos += count as u64;
    Ok(count)
}

impl Write for Cursor<&mut [u8]> {
    fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        write_at(&mut self.pos, self.inner, bytes)
    }

    fn flush(&mut self) -> Result<()> {
        Ok(())
    }
}

impl<const N: usize> Write for Cursor<[u8; N]> {
    fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        write_at(&mut self.pos, &mut self.inner, bytes)
    }

    fn flush(&mut self) -> Result<()> {
        Ok(())
    }
}
