//! The tests that use the compiler's internals. Those that need only its public interface are in the
//! package's `tests` folder.

mod fuzz;
mod passes;
mod targets;

use std::ops::Range;

/// The seeds that a generator of IR tries: the `usual` ones, unless a setting such as `KERNEL_SEEDS=100..900` picks others.
fn seeds(usual: Range<u64>) -> Range<u64> {
    std::env::var("KERNEL_SEEDS").map_or(usual, |range| {
        let bounds = range.split_once("..");
        let range = bounds.and_then(|(first, end)| Some(first.parse().ok()?..end.parse().ok()?));
        range.expect("KERNEL_SEEDS is a range such as 100..900")
    })
}
