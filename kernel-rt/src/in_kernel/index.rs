//! Where a thread is in its launch. These panic outside a launch, except `is_device` and `arch`.

use super::primitives::context;

/// An index or a size in three dimensions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Dim3 {
    /// The dimension that varies fastest.
    pub x: usize,
    /// The middle dimension.
    pub y: usize,
    /// The dimension that varies slowest.
    pub z: usize,
}

impl Dim3 {
    pub(crate) fn from_array([x, y, z]: [usize; 3]) -> Dim3 {
        Dim3 { x, y, z }
    }

    pub(crate) fn to_array(self) -> [usize; 3] {
        [self.x, self.y, self.z]
    }

    pub(crate) fn zip(self, other: Dim3, combine: impl Fn(usize, usize) -> usize) -> Dim3 {
        Dim3 {
            x: combine(self.x, other.x),
            y: combine(self.y, other.y),
            z: combine(self.z, other.z),
        }
    }

    pub(crate) fn product(self) -> usize {
        self.x * self.y * self.z
    }

    /// This index's position among those below `size`, with x fastest.
    pub(crate) fn flatten(self, size: Dim3) -> usize {
        (self.z * size.y + self.y) * size.x + self.x
    }
}

/// This thread's place in the whole launch.
#[track_caller]
pub fn global_idx() -> Dim3 {
    context::with("global_idx", |thread| thread.global_idx)
}

/// The launch's threads in each dimension.
#[track_caller]
pub fn global_dim() -> Dim3 {
    context::with("global_dim", |thread| thread.launch.global)
}

/// This thread's place in its block.
#[track_caller]
pub fn thread_idx() -> Dim3 {
    context::with("thread_idx", |thread| thread.thread_idx)
}

/// This block's place in the grid.
#[track_caller]
pub fn block_idx() -> Dim3 {
    context::with("block_idx", |thread| thread.block_idx)
}

/// A block's threads in each dimension.
#[track_caller]
pub fn block_dim() -> Dim3 {
    context::with("block_dim", |thread| thread.launch.block)
}

/// The grid's blocks in each dimension.
#[track_caller]
pub fn grid_dim() -> Dim3 {
    context::with("grid_dim", |thread| thread.launch.grid)
}

/// [`global_idx`] flattened over the whole launch, with x fastest.
#[track_caller]
pub fn index() -> usize {
    context::with("index", |thread| thread.index)
}

/// How many threads the launch has.
#[track_caller]
pub fn thread_count() -> usize {
    context::with("thread_count", |thread| thread.launch.threads)
}

/// Whether this code runs in a launch, on any device.
///
/// It folds, so the branch that a device does not take may hold Rust that only the host can run.
pub fn is_device() -> bool {
    context::is_running()
}

/// The GPU that this code was compiled for, such as 75 for `sm_75`, or 0 off the GPU. It folds.
pub fn arch() -> u32 {
    0
}
