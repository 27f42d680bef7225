//! The panic record, in which a launch reports its first panic.

/// The start of a panic record. Each launch has a record of its own, which starts zeroed.
///
/// The message's arguments follow the header in order. A number is zero-extended to 8 bytes, or
/// takes 16 if it is that wide. A string is its length as a `u64`, then [`PANIC_TEXT_BYTES`] of
/// room for its start. Arguments that do not fit the record are left out.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PanicHeader {
    /// The thread that atomically changes this from 0 to 1 owns the record, and fills the rest.
    pub state: u32,
    /// The index of the message.
    pub message: u32,
    /// The index of the source location.
    pub location: u32,
    /// The thread's `global_idx()`.
    pub thread: [u64; 3],
}

impl PanicHeader {
    /// Splits a record into its header and its arguments, or gives `None` if no thread panicked.
    pub fn parse(record: &[u8]) -> Option<(PanicHeader, &[u8])> {
        let (header, args) = record.split_at(size_of::<PanicHeader>());
        // SAFETY: `header` has the size of the type, whose fields are valid for any bytes.
        let header = unsafe { header.as_ptr().cast::<PanicHeader>().read_unaligned() };
        (header.state != 0).then_some((header, args))
    }
}

/// The offset of the first argument in a panic record.
pub const PANIC_ARGS_OFFSET: u64 = size_of::<PanicHeader>() as u64;
/// The largest panic record, header included.
pub const PANIC_RECORD_BYTES: u64 = 4096;
/// How much of a string argument is recorded.
pub const PANIC_TEXT_BYTES: u64 = 256;
