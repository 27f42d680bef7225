//! Reading and writing bytes in memory.

mod error;
mod memory;

pub use self::error::{Error, ErrorKind};
pub use self::memory::Cursor;
use crate::fmt::{self, template};

pub mod prelude {
    pub use super::{BufRead, Read, Seek, Write};
}

pub type Result<T> = crate::result::Result<T, Error>;

/// The progress of one iteration of a loop over a whole buffer. An interrupted call is retried.
fn progress(step: Result<usize>, at_end: Error) -> Result<usize> {
    match step {
        Ok(0) => Err(at_end),
        Err(error) if matches!(error.kind(), ErrorKind::Interrupted) => Ok(0),
        step => step,
    }
}

pub trait Read {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize>;

    fn read_exact(&mut self, mut buffer: &mut [u8]) -> Result<()> {
        while !buffer.is_empty() {
            let count = progress(self.read(buffer), Error::SHORT_READ)?;
            buffer = &mut buffer[count..];
        }
        Ok(())
    }

    fn by_ref(&mut self) -> &mut Self
    where
        Self: Sized,
    {
        self
    }

    host_only! { bytes chain read_to_end read_to_string read_vectored take }
}

pub trait BufRead: Read {
    fn fill_buf(&mut self) -> Result<&[u8]>;

    fn consume(&mut self, count: usize);

    host_only! { lines read_line read_until skip_until split }
}

pub trait Write {
    fn write(&mut self, bytes: &[u8]) -> Result<usize>;

    fn flush(&mut self) -> Result<()>;

    fn write_all(&mut self, mut bytes: &[u8]) -> Result<()> {
        while !bytes.is_empty() {
            bytes = &bytes[progress(self.write(bytes), Error::SHORT_WRITE)?..];
        }
        Ok(())
    }

    fn write_fmt(&mut self, arguments: fmt::Arguments<'_>) -> Result<()> {
        write_to(self, arguments.pieces)
    }

    fn by_ref(&mut self) -> &mut Self
    where
        Self: Sized,
    {
        self
    }

    host_only! { write_vectored }
}

/// Adapts an `io::Write` to `fmt::Write`, and keeps its latest error.
struct Text<'a, W: ?Sized>(&'a mut W, Option<Error>);

impl<W: Write + ?Sized> fmt::Write for Text<'_, W> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        W::write_all(self.0, text.as_bytes()).map_err(|error| {
            self.1 = Some(error);
            fmt::Error
        })
    }
}

/// The counterpart of [`template::write_to`], which the compiler calls in the same way.
pub(crate) fn write_to<W: Write + ?Sized, P: template::Piece + ?Sized>(
    out: &mut W,
    pieces: &P,
) -> Result<()> {
    let mut text = Text(out, None);
    template::write_to(&mut text, pieces).map_err(|_| {
        text.1.expect(
            "a formatting trait implementation returned an error when the underlying stream did not",
        )
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SeekFrom {
    Start(u64),
    End(i64),
    Current(i64),
}

pub trait Seek {
    fn seek(&mut self, to: SeekFrom) -> Result<u64>;

    fn rewind(&mut self) -> Result<()> {
        self.seek(SeekFrom::Start(0)).map(drop)
    }

    fn stream_position(&mut self) -> Result<u64> {
        self.seek(SeekFrom::Current(0))
    }

    fn seek_relative(&mut self, by: i64) -> Result<()> {
        self.seek(SeekFrom::Current(by)).map(drop)
    }
}

macro_rules! forward {
    ($($Trait:ident { $($method:ident($($arg:ident: $Arg:ty)?) -> $Result:ty;)* })*) => {$(
        impl<T: $Trait + ?Sized> $Trait for &mut T {$(
            fn $method(&mut self $(, $arg: $Arg)?) -> $Result {
                T::$method(&mut **self $(, $arg)?)
            }
        )*}
    )*};
}

#[wanted_by(Read, BufRead, Write, Seek)]
forward! {
    Read {
        read(buffer: &mut [u8]) -> Result<usize>;
        read_exact(buffer: &mut [u8]) -> Result<()>;
    }
    BufRead {
        fill_buf() -> Result<&[u8]>;
        consume(count: usize) -> ();
    }
    Write {
        write(bytes: &[u8]) -> Result<usize>;
        flush() -> Result<()>;
        write_all(bytes: &[u8]) -> Result<()>;
        write_fmt(arguments: fmt::Arguments<'_>) -> Result<()>;
    }
    Seek {
        seek(to: SeekFrom) -> Result<u64>;
        rewind() -> Result<()>;
        stream_position() -> Result<u64>;
        seek_relative(by: i64) -> Result<()>;
    }
}
