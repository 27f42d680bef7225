//! How the runtime calls compiled code. `kernel-rt` holds the other half of this agreement.
//!
//! **Parameters.** The host fills one block of bytes: a header of five `u64`s, then each
//! [`KernelParam`] at the next offset that suits its alignment. The header holds the address of
//! the panic record, a word for the GPU, and the launch's exact thread counts in x, y
//! and z. Threads at or past those counts do not run the body. A PTX entry declares the header
//! words and the parameters one by one, in that order. Where a count is 1 the grid has one block
//! along that axis, and the block one thread unless its size is fixed. A kernel with barriers or
//! warp operations is launched only in whole blocks.
//!
//! **The GPU's word.** Its low half is the stack that recursion may take beyond [`Stack::fixed`].
//! Its high half, `k`, is 0 unless the grid is *folded*: it has more blocks along y than a GPU
//! allows, so it is cut into `2^k` bands, and the low `k` bits of a block's z say which band it is in.
//! Only code with no guard, no fixed block and no barriers or warp operations runs a folded grid.
//!
//! [`Stack::fixed`]: crate::Stack::fixed
//!
//! **Panic record.** Each launch has its own. The first thread to change `state` from 0 to 1,
//! atomically, fills the rest.
//!
//! | offset | field |
//! | --- | --- |
//! | 0 | `state: u32` |
//! | 4 | the message's index, `u32` |
//! | 8 | the location's index, `u32` |
//! | 16 | the thread's `global_idx()`, three `u64`s |
//! | 40 | the message's arguments, in order |
//!
//! An argument is zero-extended to 8 bytes, or takes 16 if it is that wide. A string is its length
//! as a `u64`, then [`PANIC_TEXT_BYTES`] of room for its start.
//!
//! **Output and scratch memory.** A kernel that prints or allocates takes the address of each as a
//! parameter. Each starts zeroed, with a header of 16 bytes whose first `u64` counts the bytes asked
//! for so far; 1 MiB of output or 8 MiB of scratch follows. A record of output is a message's index
//! and a tag as two `u32`s, then its arguments as in the panic record.
//!
//! | the tag has | meaning |
//! | --- | --- |
//! | 1 or 2 | Standard output, or standard error. |
//! | 4 | More records of the same print follow. |
//! | 8 | In place of an index and arguments, the record has a length and that much text, padded to 8 bytes. |
//! | the bits from 16 up | The low bits of the thread's `index()`, in a kernel that has a print of several records. |
//!
//! **Native code.** An entry is `extern "C" fn(params: *const u8, work: *const NativeWork)`, and
//! `params` is aligned for every parameter. It may return early once a thread has panicked.

use crate::ir::{KernelParam, Message, MessageArg, Type, WARP_LANES};
use crate::stored::Stored;

/// The oldest GPU that code is made for. Every operation of the IR but inline PTX runs there.
pub const OLDEST_ARCH: u32 = 75;
/// The most threads of a block along each axis. The runtime holds every device to it.
pub(crate) const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
/// The same for the blocks of a grid.
pub(crate) const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];
/// Bytes before the first parameter.
pub const HEADER_BYTES: u64 = 40;
/// Where the header has the thread counts.
pub(crate) const THREAD_COUNTS_OFFSET: u16 = 16;
/// The most bytes of header and parameters.
pub const MAX_PARAM_BYTES: u64 = 4096;
/// The most bytes of a panic record.
pub const PANIC_RECORD_BYTES: u64 = 4096;
/// Where a message's arguments start in the panic record.
pub const PANIC_ARGS_OFFSET: u64 = 40;
/// How much of a string a panic keeps.
pub const PANIC_TEXT_BYTES: u64 = 256;

/// One call's share of a launch on the CPU.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct NativeWork {
    /// The first unit to run; see [`Schedule`].
    pub first: u64,
    /// One past the last.
    pub end: u64,
    /// Blocks in x, y and z.
    pub grid_dim: [u64; 3],
    /// Threads of a block in x, y and z.
    pub block_dim: [u64; 3],
    /// The launch's dynamic shared memory.
    pub dynamic_shared_bytes: u64,
    /// Initialised memory for this call alone, aligned to 64 bytes. Its size is the code's bytes
    /// for each block, plus its bytes for each thread times the block's threads rounded up to 32,
    /// plus the dynamic shared memory.
    pub scratch: *mut u8,
    /// Called with this struct's address, time and again while threads of a block spin, so that the
    /// runtime can start blocks that they may wait for. It gives whether the launch has failed.
    pub pause: unsafe extern "C" fn(*const NativeWork) -> bool,
}

/// What the units of [`NativeWork`] are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Stored)]
pub enum Schedule {
    /// Threads, by `index()`. The kernel never looks at blocks.
    Threads,
    /// Blocks, flattened with x fastest.
    Blocks,
}

/// How the threads of an explicit-SIMD launch map to a GPU's, of which each has a whole warp. The
/// header still holds the launch's own counts, and a panic record names the launch's own thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Stored)]
#[non_exhaustive]
pub enum Spread {
    /// One warp for each thread, by `index()`, in as few blocks of [`Spread::LINE_BLOCK`] along x as
    /// hold them. The last three parameters are `u64`s with the launch's own `block_dim()`.
    Line,
    /// The launch's own grid, with blocks that are 32 times as wide along x.
    Blocks,
}

impl Spread {
    /// The GPU's threads in a block of a `Line`.
    pub const LINE_BLOCK: u32 = 128;
    /// The most threads of the launch's own in a block of `Blocks`.
    pub const MAX_BLOCK_THREADS: u32 = 1024 / WARP_LANES;
}

/// The room that an argument takes in the panic record, or in a record of output.
pub(crate) fn recorded_size(arg: MessageArg) -> u64 {
    match arg {
        MessageArg::Str => 8 + PANIC_TEXT_BYTES,
        MessageArg::Signed(Type::I128) | MessageArg::Unsigned(Type::I128) => 16,
        _ => 8,
    }
}

/// The size of a panic record that can hold any of these messages.
pub fn panic_record_bytes<'a>(messages: impl Iterator<Item = &'a Message>) -> u64 {
    let args = messages.map(|message| message.args.iter().copied().map(recorded_size).sum());
    (PANIC_ARGS_OFFSET + args.max().unwrap_or(0)).min(PANIC_RECORD_BYTES)
}

/// The offset of each parameter in the block, and the block's size.
pub fn param_offsets(params: &[KernelParam]) -> (Vec<u64>, u64) {
    let mut end = HEADER_BYTES;
    let offsets = params.iter().map(|param| {
        let (size, align) = match *param {
            KernelParam::Scalar(ty) => (ty.size(), ty.size()),
            KernelParam::Bytes { size, align } => (size, align),
            KernelParam::Buffer { .. } => (8, 8),
        };
        let offset = end.next_multiple_of(align);
        end = offset + size;
        offset
    });
    (offsets.collect(), end)
}
