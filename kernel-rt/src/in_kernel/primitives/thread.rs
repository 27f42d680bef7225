//! A thread's position in its launch, the target's capabilities, and barriers.
//!
//! The positions and barriers panic outside a launch.

use std::sync::atomic::{self, Ordering};

use super::context::{self, Wait};
use crate::in_kernel::index::Dim3;

macro_rules! queries {
    ($($(#[$doc:meta])* $name:ident: $Type:ty = $($field:ident).+;)*) => {$(
        $(#[$doc])*
        #[inline]
        #[track_caller]
        pub fn $name() -> $Type {
            context::with(stringify!($name), |thread| thread.$($field).+)
        }
    )*};
}

queries! {
    /// This thread's position in the whole launch.
    global_idx: Dim3 = global_idx;
    /// The number of threads in the launch, in each dimension.
    global_dim: Dim3 = launch.global;
    /// This thread's position in its block.
    thread_idx: Dim3 = thread_idx;
    /// This block's position in the grid.
    block_idx: Dim3 = block_idx;
    /// The number of threads in a block, in each dimension.
    block_dim: Dim3 = launch.block;
    /// The number of blocks in the grid, in each dimension.
    grid_dim: Dim3 = launch.grid;
    /// [`global_idx`] flattened over the whole launch, with x varying fastest.
    index: usize = index;
    /// The number of threads in the launch.
    thread_count: usize = launch.threads;
}

/// Whether this code runs in a launch, on any device.
///
/// It is a constant in compiled code, so the branch that a device does not take may hold Rust that
/// only the host can run.
pub fn is_device() -> bool {
    context::is_running()
}

/// The NVIDIA GPU that this code was compiled for, such as 75 for `sm_75`, or 0 on any other device.
/// It is a constant in compiled code.
pub fn arch() -> u32 {
    0
}

/// Whether the lanes of a warp run side by side in hardware.
pub fn has_hardware_warps() -> bool {
    false
}

/// Whether swapping the operands of a float sum, minimum or maximum keeps the bits of the result.
/// The compiler's `ir::Capability` has the exact meaning.
pub fn has_commutative_floats() -> bool {
    false
}

/// Waits for every thread of the block, and makes their earlier writes visible.
/// A thread that has ended counts as arrived.
#[track_caller]
pub fn sync_threads() {
    context::wait("sync_threads", Wait::Block);
}

/// Waits for every lane of the warp, and makes their earlier writes visible.
/// A lane that has ended counts as arrived.
#[track_caller]
pub fn sync_warp() {
    context::exchange("sync_warp", 0);
}

/// Makes every thread of the device see this thread's earlier accesses before its later ones.
pub fn fence() {
    context::poll();
    atomic::fence(Ordering::SeqCst);
}
