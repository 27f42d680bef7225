//! Maps the threads of an explicit-SIMD launch to a GPU's, of which each has a whole warp.

use super::Geometry;
use crate::in_kernel::index::Dim3;
use crate::in_kernel::warp::LANES;

/// The GPU's threads in a block of a `Line`.
const LINE_BLOCK: usize = 128;
const MAX_LINE_THREADS: usize = i32::MAX as usize * (LINE_BLOCK / LANES);
const MAX_BLOCK_THREADS: usize = 1024 / LANES;

/// `Spread` in the compiler's `abi` module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Spread {
    Line,
    Blocks,
}

impl Spread {
    /// Fails with the reason why a GPU could not hold the launch.
    pub(super) fn check(self, threads: usize, block: Dim3) -> Result<(), String> {
        let (whole, threads, limit, kind) = match self {
            Spread::Line => ("it", threads, MAX_LINE_THREADS, ""),
            Spread::Blocks => {
                let kind = " with barriers or shared memory";
                ("a block", block.product(), MAX_BLOCK_THREADS, kind)
            }
        };
        if threads <= limit {
            return Ok(());
        }
        Err(format!(
            "{whole} has {threads} threads, and the limit is {limit} for an explicit-SIMD \
             kernel{kind}, as each of its threads is a whole warp"
        ))
    }

    /// The launch with the GPU's grid and block in place of its own.
    pub(crate) fn widen(self, mut launch: Geometry) -> Geometry {
        let along_x = |x| Dim3 { x, y: 1, z: 1 };
        match self {
            Spread::Line => {
                launch.grid = along_x(launch.threads.div_ceil(LINE_BLOCK / LANES));
                launch.block = along_x(LINE_BLOCK);
            }
            Spread::Blocks => launch.block.x *= LANES,
        }
        launch
    }
}
