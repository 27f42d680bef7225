//! Formatting.
//!
//! A writer gets the same calls as on the host, so one that runs out of room keeps the same text.
//! Only calls to the writer go through `dyn`. If values were formatted that way too, each impl would
//! seem to call every other, and the kernel would count as recursive.

#[wanted_by(builders)]
mod builders;
#[wanted_by(duration)]
#[no_overflow_checks]
pub(crate) mod duration;
#[wanted_by(float)]
#[no_overflow_checks]
mod float;
#[wanted_by(formatter, Formatter)]
#[no_overflow_checks]
pub(crate) mod formatter;
#[wanted_by(
    Debug, Display, Binary, Octal, LowerHex, UpperHex, LowerExp, UpperExp, Pointer
)]
mod impls;
#[wanted_by(integer)]
#[no_overflow_checks]
mod integer;
#[wanted_by(template, Arguments)]
pub(crate) mod template;
#[wanted_by(trace)]
#[no_overflow_checks]
mod trace;

pub use self::builders::{DebugList, DebugMap, DebugSet, DebugStruct, DebugTuple};

pub struct Formatter<'a> {
    out: &'a mut dyn Write,
    options: template::Options,
    /// How many fields of a `{:#?}` are open. Each indents the lines inside it.
    indent: usize,
    is_at_line_start: bool,
}

/// The compiler builds these: see [`template`].
#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    text: Option<&'static str>,
    pub(crate) pieces: &'a dyn template::Piece,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alignment {
    Left,
    Right,
    Center,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Error;

pub type Result = crate::result::Result<(), Error>;

pub trait Write {
    fn write_str(&mut self, text: &str) -> Result;

    fn write_char(&mut self, c: char) -> Result {
        self.write_str(c.encode_utf8(&mut [0; 4]))
    }

    fn write_fmt(&mut self, arguments: Arguments<'_>) -> Result {
        template::write_to(self, arguments.pieces)
    }

    /// While tracing, records the field at `address` instead of its text: see [`trace`].
    fn __record_field(
        &mut self,
        _address: usize,
        _words: [u32; 8],
        _can_fail: bool,
    ) -> Option<Result> {
        None
    }
}

impl<W: Write + ?Sized> Write for &mut W {
    fn write_str(&mut self, text: &str) -> Result {
        W::write_str(&mut **self, text)
    }
    fn write_char(&mut self, c: char) -> Result {
        W::write_char(&mut **self, c)
    }
    fn write_fmt(&mut self, arguments: Arguments<'_>) -> Result {
        W::write_fmt(&mut **self, arguments)
    }
}

pub fn write(out: &mut dyn Write, arguments: Arguments<'_>) -> Result {
    Formatter::new(out).write_fmt(arguments)
}

/// Text that `Debug` writes as it is.
pub(crate) struct Verbatim(pub &'static str);

impl Debug for Verbatim {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str(self.0)
    }
}

pub struct FromFn<F>(F);

pub fn from_fn<F: Fn(&mut Formatter<'_>) -> Result>(format: F) -> FromFn<F> {
    FromFn(format)
}

impl<F: Fn(&mut Formatter<'_>) -> Result> Debug for FromFn<F> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        self.0(f)
    }
}

impl<F: Fn(&mut Formatter<'_>) -> Result> Display for FromFn<F> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        self.0(f)
    }
}

pub trait Debug {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result;
}

pub trait Display {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result;
}

pub trait Binary {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result;
}

pub trait Octal {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result;
}

pub trait LowerHex {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result;
}

pub trait UpperHex {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result;
}

pub trait LowerExp {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result;
}

pub trait UpperExp {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result;
}

pub trait Pointer {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result;
}
