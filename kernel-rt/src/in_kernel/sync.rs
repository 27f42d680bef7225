//! Barriers and fences.

use super::primitives::context::{self, Wait};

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
    super::primitives::fence();
}
