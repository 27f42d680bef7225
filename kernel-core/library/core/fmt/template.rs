//! What the compiler makes of a format string.
//!
//! `format_args!("a{x}{x:5?}")` becomes
//!
//! ```text
//! Arguments {
//!     text: None,
//!     pieces: &match (&x,) {
//!         (x,) => Template(("a", (placeholder(x, Display::fmt, PLAIN), placeholder(x, Debug::fmt, ..)))),
//!     },
//! }
//! ```
//!
//! Where that is the argument of the library's `write_fmt`, the compiler calls [`write_to`] or
//! [`write_nested`] in its place, with the template's own type.

use super::formatter::Buffer;
use super::{Alignment, Arguments, Debug, Display, Formatter, Result, Write};

/// What follows the colon in a placeholder.
#[derive(Clone, Copy)]
pub struct Options {
    pub fill: char,
    pub align: Option<Alignment>,
    /// As `Formatter::flags` gives them.
    pub flags: u8,
    pub width: Option<u16>,
    pub precision: Option<u16>,
}

pub const PLAIN: Options = options(' ', ' ', 0);

pub fn options(fill: char, align: char, flags: u8) -> Options {
    let align = match align {
        '<' => Some(Alignment::Left),
        '>' => Some(Alignment::Right),
        '^' => Some(Alignment::Center),
        _ => None,
    };
    Options {
        fill,
        align,
        flags,
        width: None,
        precision: None,
    }
}

pub fn with_width(options: Options, width: u16) -> Options {
    Options {
        width: Some(width),
        ..options
    }
}

pub fn with_precision(options: Options, precision: u16) -> Options {
    Options {
        precision: Some(precision),
        ..options
    }
}

/// A width or precision from an argument.
pub fn count(argument: &usize) -> u16 {
    assert!(*argument <= 0xffff, "Formatting argument out of range");
    *argument as u16
}

pub trait Piece {
    fn write(&self, f: &mut Formatter<'_>) -> Result;
}

/// Marks a template, so that a `let` extends the temporaries of the `match` that builds it.
#[format_template]
pub struct Template<P>(P);

impl<P: Piece> Piece for Template<P> {
    fn write(&self, f: &mut Formatter<'_>) -> Result {
        self.0.write(f)
    }
}

impl Piece for &str {
    fn write(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str(self)
    }
}

impl<A: Piece, B: Piece> Piece for (A, B) {
    fn write(&self, f: &mut Formatter<'_>) -> Result {
        match self.0.write(f) {
            Ok(()) => self.1.write(f),
            failure => failure,
        }
    }
}

pub struct Placeholder<'a, T: ?Sized, F> {
    value: &'a T,
    format: F,
    options: Options,
}

pub fn placeholder<T: ?Sized, F: Fn(&T, &mut Formatter<'_>) -> Result>(
    value: &T,
    format: F,
    options: Options,
) -> Placeholder<'_, T, F> {
    Placeholder {
        value,
        format,
        options,
    }
}

impl<T: ?Sized, F: Fn(&T, &mut Formatter<'_>) -> Result> Piece for Placeholder<'_, T, F> {
    fn write(&self, f: &mut Formatter<'_>) -> Result {
        let outer = f.options;
        f.options = self.options;
        let result = (self.format)(self.value, f);
        f.options = outer;
        result
    }
}

pub fn write_to<W: Write + ?Sized, P: Piece + ?Sized>(mut out: &mut W, pieces: &P) -> Result {
    pieces.write(&mut Formatter::new(&mut out))
}

pub fn write_nested<P: Piece>(f: &mut Formatter<'_>, pieces: &P) -> Result {
    pieces.write(f)
}

/// Formats one argument of a print, nested `indent` levels deep in a `{:#?}`.
pub fn print<W: Write, T: ?Sized, F: Fn(&T, &mut Formatter<'_>) -> Result>(
    mut out: W,
    is_at_line_start: bool,
    value: &T,
    format: F,
    options: Options,
    indent: usize,
) {
    let mut f = Formatter {
        out: &mut out,
        options,
        indent,
        is_at_line_start,
    };
    assert!(
        format(value, &mut f).is_ok() && f.start_text(false).is_ok(),
        "a formatting trait implementation returned an error when the underlying stream did not"
    );
}

/// Formats one argument of a panic's message, truncated as a panic truncates a string.
#[inline(never)]
pub fn abridge<T: ?Sized, F: Fn(&T, &mut Formatter<'_>) -> Result>(
    value: &T,
    format: F,
    options: Options,
    indent: usize,
) -> Buffer<256> {
    let mut text = Buffer::<256>::new();
    format(
        value,
        &mut Formatter {
            options,
            indent,
            ..Formatter::new(&mut text)
        },
    );
    text
}

impl Arguments<'_> {
    pub fn as_str(&self) -> Option<&'static str> {
        self.text
    }
}

impl Debug for Arguments<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        self.pieces.write(f)
    }
}

impl Display for Arguments<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        self.pieces.write(f)
    }
}
