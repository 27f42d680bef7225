//! The two arenas of a launch: output memory for printing, and scratch memory for allocation.

/// The size of an arena's header.
///
/// A kernel that prints or allocates takes the address of that arena as a parameter. An arena
/// starts zeroed. The first `u64` of its header counts the bytes requested so far, and a thread
/// reserves space by adding to it atomically. The count can exceed the capacity, in which case
/// the request has failed.
pub const ARENA_HEADER_BYTES: usize = 16;

/// The capacity of scratch memory, not counting its header.
pub const SCRATCH_BYTES: usize = 8 << 20;

/// The capacity of output memory, not counting its header.
///
/// It holds a sequence of records. A record starts with two `u32`s: the index of a message, and a
/// tag made of the `TAG_` constants, which is never zero. The message's arguments follow, encoded
/// as in a panic record.
pub const OUTPUT_BYTES: usize = 1 << 20;

/// The record is for standard output.
pub const TAG_STDOUT: u32 = 1;
/// The record is for standard error.
pub const TAG_STDERR: u32 = 2;
/// More records of the same print follow.
pub const TAG_CONTINUED: u32 = 4;
/// In place of an index and arguments, the record has a length and that much text, padded to a
/// multiple of 8 bytes.
pub const TAG_TEXT: u32 = 8;
/// If any print of a kernel takes several records, its tags hold the low bits of the thread's
/// `index()` from this bit up, so that the host can put each print together again.
pub const TAG_THREAD_SHIFT: u32 = 4;
