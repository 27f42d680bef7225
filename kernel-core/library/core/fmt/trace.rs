//! What the compiler runs to turn an impl into a format string: see its `lower/trace.rs`.

use super::formatter::Buffer;
use super::template::Options;
use super::{Alignment, Formatter, Result, Write};

const TRACE_BYTES: usize = 2048;

/// Takes text as it is, and each field of the value at `start` as the byte 0xff and eight `u32`s.
struct Recorder {
    trace: Buffer<TRACE_BYTES>,
    start: usize,
    size: usize,
}

impl Write for Recorder {
    fn write_str(&mut self, text: &str) -> Result {
        self.trace.write_str(text)
    }

    fn __record_field(&mut self, address: usize, mut words: [u32; 8]) -> bool {
        let offset = address - self.start;
        if offset < self.size {
            words[0] = offset as u32;
            self.trace.push(&[0xff]);
            self.trace
                .push(&crate::intrinsics::transmute::<[u32; 8], [u8; 32]>(words));
        }
        offset < self.size
    }
}

/// The trace of `format`, whose length is too great if that fails.
#[untraced]
pub fn record<T, F: Fn(&T, &mut Formatter<'_>) -> Result>(
    value: &T,
    format: F,
    options: Options,
    indent: usize,
) -> Buffer<TRACE_BYTES> {
    let (start, size) = (value as *const T as usize, size_of::<T>());
    let mut recorder = Recorder {
        trace: Buffer::new(),
        start,
        size,
    };
    let mut f = Formatter {
        options,
        indent,
        ..Formatter::new(&mut recorder)
    };
    if format(value, &mut f).is_err() || f.start_text(false).is_err() {
        recorder.trace.len = usize::MAX;
    }
    recorder.trace
}

/// Stands for the call `format(value, f)`, which has the number `call`.
#[untraced]
pub fn intercept<T, F: Fn(&T, &mut Formatter<'_>) -> Result>(
    value: &T,
    f: &mut Formatter<'_>,
    format: F,
    call: u32,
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
    match f.out.__record_field(value as *const T as usize, words) {
        true => Ok(()),
        false => format(value, f),
    }
}

pub fn give_up<T>(value: &T, f: &mut Formatter<'_>) -> Result;
