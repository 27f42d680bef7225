//! Hints to the optimiser.

use crate::intrinsics;

/// Returns its argument back, which is all that std promises. It hides nothing from the optimiser.
pub fn black_box<T>(value: T) -> T {
    value
}

pub fn spin_loop() {}

pub fn cold_path() {}

pub unsafe fn unreachable_unchecked() -> ! {
    intrinsics::unreachable()
}

pub unsafe fn assert_unchecked(condition: bool) {
    if !condition {
        intrinsics::unreachable()
    }
}

pub fn select_unpredictable<T>(condition: bool, if_true: T, if_false: T) -> T {
    if condition { if_true } else { if_false }
}
