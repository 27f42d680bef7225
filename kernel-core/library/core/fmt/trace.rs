//! The code that the compiler runs at compile time to turn a formatting impl into a format string.
//! Its side is the `trace` module of `front::lower`.

use super::formatter::Buffer;
use super::template::Options;
use super::{Alignment, Error, Formatter, Result, Write};

const TRACE_BYTES: usize = 2048;

/// A writer that records a trace. Text is recorded as it is. A field of the value at `start` is
/// recorded as the byte 0xff and eight `u32`s, which hold its offset and formatting options.
struct Recorder {
    trace: Buffer<TRACE_BYTES>,
    start: usize,
    size: usize,
    /// How many fields so far have an impl that could fail.
    fallible: usize,
    /// Which of those fields is made to fail in this run, counting from 1, or 0 for none.
    failing: usize,
    /// The length of the trace when that field failed.
    failed_at: usize,
}

impl Write for Recorder {
    fn write_str(&mut self, text: &str) -> Result {
        self.trace.write_str(text)
    }

    fn __record_field(
        &mut self,
        address: usize,
        mut words: [u32; 8],
        can_fail: bool,
    ) -> Option<Result> {
        let offset = address - self.start;
        if offset >= self.size {
            return None;
        }
        words[0] = offset as u32;
        self.trace.push(&[0xff]);
        self.trace
            .push(&crate::intrinsics::transmute::<[u32; 8], [u8; 32]>(words));
        self.fallible += can_fail as usize;
        if can_fail && self.fallible == self.failing {
            self.failed_at = self.trace.len;
            return Some(Err(Error));
        }
        Some(Ok(()))
    }
}

/// Returns the trace of `format`, or one of length `usize::MAX` if no format string can replace it.
///
/// A format string stops at the first error. So `format` is run again for each field that could fail,
/// with that field failing, and must then return the error and write nothing more.
#[untraced]
pub fn record<T, F: Fn(&T, &mut Formatter<'_>) -> Result>(
    value: &T,
    format: F,
    options: Options,
    indent: usize,
) -> Buffer<TRACE_BYTES> {
    let mut failing = 0usize;
    let (mut trace, mut fallible) = (Buffer::new(), 0usize);
    while failing <= fallible {
        let mut recorder = Recorder {
            trace: Buffer::new(),
            start: value as *const T as usize,
            size: size_of::<T>(),
            fallible: 0,
            failing,
            failed_at: 0,
        };
        let mut f = Formatter {
            options,
            indent,
            ..Formatter::new(&mut recorder)
        };
        let succeeded = format(value, &mut f).is_ok() && f.start_text(false).is_ok();
        if failing == 0 && succeeded {
            trace = recorder.trace;
            fallible = recorder.fallible;
        } else if failing == 0 || succeeded || recorder.trace.len != recorder.failed_at {
            trace.len = usize::MAX;
            break;
        }
        failing += 1;
    }
    trace
}

/// Replaces the call `format(value, f)` while tracing. `call` is the compiler's number for that call.
#[untraced]
pub fn intercept<T, F: Fn(&T, &mut Formatter<'_>) -> Result>(
    value: &T,
    f: &mut Formatter<'_>,
    format: F,
    call: u32,
    can_fail: bool,
) -> Result {
    let Options {
        fill,
        align,
        flags,
        width,
        precision,
    } = f.options;
    let align = align.map_or(0, |align: Alignment| b"<>^"[align as usize] as u32);
    let count = |count: Option<u16>| count.map_or(u32::MAX, u32::from);
    let words = [
        0,
        call,
        f.indent as u32,
        fill as u32,
        align,
        flags as u32,
        count(width),
        count(precision),
    ];
    f.start_text(false)?;
    match f
        .out
        .__record_field(value as *const T as usize, words, can_fail)
    {
        Some(result) => result,
        None => format(value, f),
    }
}

pub fn give_up<T>(value: &T, f: &mut Formatter<'_>) -> Result;
