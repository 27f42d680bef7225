//! Reads the record that compiled code fills when it panics; see the compiler's `abi` module.

use bytemuck::{Pod, Zeroable};

use crate::host::error::Panic;
use crate::host::image::Code;
use crate::in_kernel::index::Dim3;

const RECORD_BYTES: usize = 4096;
const TEXT_BYTES: usize = 256;

/// What the first thread to panic leaves.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct PanicRecord {
    /// Zero until a thread claims the record.
    pub state: u32,
    message: u32,
    location: u32,
    padding: u32,
    thread: [u64; 3],
    args: [u8; RECORD_BYTES - PanicRecord::HEAD_BYTES],
}

impl PanicRecord {
    /// The size of a record without arguments.
    pub const HEAD_BYTES: usize = 40;

    /// The panic, if any, in the part of a record that this kernel can fill.
    pub fn read(bytes: &[u8], code: &Code) -> Option<Panic> {
        (bytes[..4] != [0; 4]).then(|| {
            let mut record = PanicRecord::zeroed();
            bytemuck::bytes_of_mut(&mut record)[..bytes.len()].copy_from_slice(bytes);
            record.describe(code)
        })
    }

    /// Words the panic, given the kernel that wrote the record.
    pub fn describe(&self, code: &Code) -> Panic {
        let location = code.locations.iter().find(|entry| entry.0 == self.location);
        let &(_, file, line, column) = location.unwrap_or(&(0, Panic::UNKNOWN_FILE, 0, 0));
        let message = (code.describe)(self.message, &mut PanicArgs(&self.args));
        let backtrace = code.backtraces.iter().find(|entry| entry.0 == self.message);
        Panic {
            backtrace: backtrace.map_or(&[], |entry| entry.1),
            kernel: code.name,
            message: message
                .unwrap_or_else(|| "the record of this panic was overwritten".to_owned()),
            file: file.to_owned(),
            line,
            column,
            thread: Dim3::from_array(self.thread.map(|index| index as usize)),
        }
    }
}

/// The values of a message that are yet to be read.
#[doc(hidden)]
pub struct PanicArgs<'a>(&'a [u8]);

impl<'a> PanicArgs<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> PanicArgs<'a> {
        PanicArgs(bytes)
    }

    fn take(&mut self, bytes: usize) -> Option<&'a [u8]> {
        self.0.split_off(..bytes)
    }

    /// Text of this many bytes, which is padded to a multiple of 8.
    pub(super) fn padded_text(&mut self, len: usize) -> Option<String> {
        let bytes = &self.take(len.next_multiple_of(8))?[..len];
        Some(String::from_utf8_lossy(bytes).into_owned())
    }

    pub fn number<T: Pod>(&mut self) -> Option<T> {
        let bytes = self.take(size_of::<T>().max(8))?;
        Some(bytemuck::pod_read_unaligned(&bytes[..size_of::<T>()]))
    }

    pub fn bool(&mut self) -> Option<bool> {
        Some(self.number::<u8>()? != 0)
    }

    pub fn char(&mut self) -> Option<char> {
        char::from_u32(self.number()?)
    }

    /// A string, with an ellipsis if only its start was kept.
    pub fn text(&mut self) -> Option<String> {
        let len: usize = self.number()?;
        let kept = &self.take(TEXT_BYTES)?[..len.min(TEXT_BYTES)];
        let whole_characters = kept.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        Some(format!(
            "{whole_characters}{}",
            if len > TEXT_BYTES { "…" } else { "" }
        ))
    }
}
