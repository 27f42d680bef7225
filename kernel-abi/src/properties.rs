//! What the compiler finds out about a kernel, and the runtime needs in order to launch it.

use crate::{MAX_BLOCK_THREADS, WARP_SIZE};

/// What a kernel needs and does, derived from the operations that it reaches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Properties {
    /// The oldest GPU that runs it: 75 for `sm_75`.
    pub min_arch: u32,
    /// Its static shared memory.
    pub shared_bytes: usize,
    /// Whether it uses dynamic shared memory.
    pub uses_dynamic_shared: bool,
    /// Whether it calls `sync_threads`.
    pub uses_barrier: bool,
    /// Whether it shuffles, votes or calls `sync_warp`.
    pub uses_warp: bool,
    /// Whether a loop may wait for another thread's atomic write.
    pub may_spin: bool,
    /// Whether it works with a `Simd` or a `Mask`, so that a GPU gives each thread a whole warp.
    pub explicit_simd: bool,
    /// Whether a panic remains in it after optimisation.
    pub may_panic: bool,
}

impl Properties {
    /// Whether it uses shared memory, static or dynamic.
    pub fn uses_shared(self) -> bool {
        self.shared_bytes > 0 || self.uses_dynamic_shared
    }

    /// How its threads map to a GPU's, if it is explicit-SIMD.
    #[doc(hidden)]
    pub fn spread(self) -> Option<Spread> {
        self.explicit_simd
            .then_some(match self.uses_barrier || self.uses_shared() {
                true => Spread::Blocks,
                false => Spread::Line,
            })
    }
}

/// How the threads of an explicit-SIMD launch map to a GPU, which gives each of them a whole warp.
///
/// The header still holds the launch's own thread counts, and a panic record names the launch's
/// own thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spread {
    /// A one-dimensional grid with a warp for each thread, in the order of `index()`, in blocks of
    /// [`Spread::LINE_BLOCK`]. The last three parameters are `u64`s that hold the launch's own
    /// `block_dim()`.
    Line,
    /// The launch's own grid, with blocks that are [`WARP_SIZE`] times as wide along x.
    Blocks,
}

impl Spread {
    /// The GPU threads in each block of a `Line`.
    pub const LINE_BLOCK: u32 = 128;
    /// The most threads that the launch's own blocks may have under `Blocks`.
    pub const MAX_BLOCK_THREADS: u32 = MAX_BLOCK_THREADS / WARP_SIZE;
}

/// What a kernel does with a buffer's old contents, ordered from keeping most to keeping none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BufferUse {
    /// It may read them, or it leaves them alone.
    Keeps,
    /// On only some paths, it writes before it reads.
    MayWriteFirst,
    /// It writes before it reads, but perhaps not every element.
    WritesFirst,
    /// It writes before it reads, and is sure to write every byte.
    Replaces,
}

/// The bytes of stack that a GPU thread of a recursive kernel needs. It panics if it runs out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stack {
    /// What it needs before any function calls itself.
    pub fixed: u64,
    /// Enough for a shallow recursion.
    pub least: u64,
    /// Enough for the deepest recursion that any device allows.
    pub most: u64,
}
