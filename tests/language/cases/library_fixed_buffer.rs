//! A user's `Display` and `Write`, with a buffer that runs out of room.

use std::fmt::{self, Arguments, Display, Write};

struct Buffer([u8; 24], usize);

impl Write for Buffer {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let free = self.0.get_mut(self.1..self.1 + text.len());
        free.ok_or(fmt::Error)?.copy_from_slice(text.as_bytes());
        self.1 += text.len();
        Ok(())
    }
}

struct Point(i16, u32);

impl Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "({:+}, {:#x})", self.0, self.1)
    }
}

fn log(out: &mut dyn Write, arguments: Arguments) -> bool {
    out.write_fmt(arguments).is_ok()
}

pub fn case(x: u64) -> u64 {
    let mut buffer = Buffer([0; 24], 0);
    // The `let` keeps the point alive.
    let kept = format_args!("{}", Point(x as i16, (x >> 32) as u32));
    let fits = log(&mut buffer, kept) && writeln!(buffer, "{:>1$}", 'é', x as usize % 7).is_ok();
    let known = [kept.as_str(), format_args!("{}{{", "ab").as_str()];
    let start = u64::from(fits) + known.iter().flatten().count() as u64 * 2;
    (buffer.0.iter()).fold(start, |h, &byte| h.wrapping_mul(31) ^ u64::from(byte))
}
