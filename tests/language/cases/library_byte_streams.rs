//! `std::io` reads, writes and formats in byte slices and cursors, and fails as std does at their ends.

use std::io::{self, Cursor, ErrorKind, SeekFrom, prelude::*};

/// Takes one byte at a time, and is interrupted at every other call.
struct Halting(u64, bool);

impl Write for Halting {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1 = !self.1;
        if self.1 {
            return Err(ErrorKind::Interrupted.into());
        }
        self.0 = self.0.wrapping_mul(31) ^ u64::from(bytes[0]);
        Ok(1)
    }

    fn flush(&mut self) -> io::Result<()> {
        Err(ErrorKind::Other.into())
    }
}

fn note(log: &mut dyn Write, result: io::Result<u64>) {
    match result {
        Ok(value) => log.write_all(&value.to_le_bytes()).unwrap(),
        Err(error) => write!(log, "{error:>30}{error:?}{}", error.kind() as u8).unwrap(),
    }
}

pub fn case(x: u64) -> u64 {
    let (log, mut bytes, mut word) = (&mut Halting(x, false), [0; 12], [1; 8]);
    let mut rest = &mut bytes[..];
    let written = write!(rest, "<{x}>").map(|()| rest.len() as u64);
    let mut cursor = Cursor::new(bytes);
    let moved = cursor.seek(SeekFrom::End(x as i64 % 20 - 15));
    let copied = (&bytes[..x as usize % 12]).read_exact(&mut word);
    let overwritten = Write::by_ref(&mut cursor).write_all(&word[..3]);
    let read = cursor.read_exact(&mut word[..4]);
    let flushed = log.flush();
    for result in [copied, overwritten, read, flushed] {
        note(log, result.map(|()| cursor.position()));
    }
    note(log, written);
    note(log, moved);
    cursor.rewind().unwrap();
    note(log, cursor.read(&mut word[..2]).map(|count| count as u64));
    log.write_all(cursor.fill_buf().unwrap()).unwrap();
    log.0 ^ u64::from_le_bytes(word) ^ u64::from(std::mem::needs_drop::<io::Error>())
}
