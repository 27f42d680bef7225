//! How the runtime calls CPU code.

use crate::WARP_SIZE;

/// An entry of CPU code. `params` is the parameter block, aligned for every parameter.
///
/// The call runs the units that `work` names. It may return early once a thread has panicked.
pub type NativeEntry = unsafe extern "C" fn(params: *const u8, work: *const NativeWork);

/// One call's share of a launch on the CPU.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct NativeWork {
    /// The first unit to run; see [`Schedule`].
    pub first: u64,
    /// One past the last unit to run.
    pub end: u64,
    /// The blocks along x, y and z.
    pub grid_dim: [u64; 3],
    /// The threads of a block along x, y and z.
    pub block_dim: [u64; 3],
    /// The launch's dynamic shared memory.
    pub dynamic_shared_bytes: u64,
    /// Initialised memory that only this call uses, for shared memory and for the state of
    /// suspended threads. It is aligned to 64 bytes, and has [`WorkspaceSize::bytes`] bytes.
    pub workspace: *mut u8,
    /// The code calls this repeatedly, with the address of this struct, while a block spins. That
    /// lets the runtime start the blocks that it may be waiting for. It returns whether the launch
    /// has failed.
    pub pause: unsafe extern "C" fn(*const NativeWork) -> bool,
}

/// What the units of [`NativeWork`] are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Schedule {
    /// Threads, numbered by `index()`. The kernel cannot observe its blocks.
    Threads,
    /// Blocks, numbered with x varying fastest.
    Blocks,
}

/// How much [`NativeWork::workspace`] a kernel's CPU code needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WorkspaceSize {
    /// The bytes for the block as a whole.
    pub per_block: u64,
    /// The bytes for each thread of the block, counted in whole warps.
    pub per_thread: u64,
}

impl WorkspaceSize {
    /// The size for a launch with such blocks.
    pub fn bytes(self, block_threads: u64, dynamic_shared_bytes: u64) -> u64 {
        let threads = block_threads.next_multiple_of(WARP_SIZE.into());
        self.per_block + self.per_thread * threads + dynamic_shared_bytes
    }
}
