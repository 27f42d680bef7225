//! Launch bounds that ptxas will honour. It ignores a number of blocks that no multiprocessor could
//! hold, or whose size it does not know.

use super::Nvptx;
use crate::abi::{MAX_BLOCK_THREADS, WARP_SIZE};
use crate::target::Settings;
use crate::target::llvm::{Builder, FunctionValue};

/// The most threads on a multiprocessor of any GPU.
const MOST_THREADS: u32 = 2048;
/// The blocks that a multiprocessor of every GPU holds.
const LEAST_BLOCKS: u32 = 16;

/// The threads that a multiprocessor holds on every GPU from `arch` on.
fn least_threads(arch: u32) -> u32 {
    if arch < 80 { 1024 } else { 1536 }
}

/// The largest block, if `min_blocks` bounds it because no `block` fixes it.
pub fn max_block_threads(target: Nvptx, settings: &Settings) -> Option<u32> {
    let blocks = settings
        .config
        .min_blocks
        .filter(|_| settings.block.is_none())?;
    let warps = least_threads(target.arch) / WARP_SIZE / blocks.max(1);
    Some((warps * WARP_SIZE).clamp(WARP_SIZE, MAX_BLOCK_THREADS))
}

pub fn declare<'c>(
    target: Nvptx,
    b: &Builder<'c>,
    function: FunctionValue<'c>,
    settings: &Settings,
) {
    let config = &settings.config;
    let mut most_blocks = LEAST_BLOCKS;
    if let Some([x, y, z]) = settings.block {
        b.option(function, "nvvm.reqntid", &format!("{x},{y},{z}"));
        most_blocks = MOST_THREADS / (x * y * z).next_multiple_of(WARP_SIZE).max(1);
    }
    if let Some(threads) = max_block_threads(target, settings) {
        b.option(function, "nvvm.maxntid", &threads.to_string());
    }
    if let Some(blocks) = config.min_blocks {
        b.option(
            function,
            "nvvm.minctasm",
            &blocks.min(most_blocks).to_string(),
        );
    }
    if let Some(registers) = config.max_registers {
        b.option(function, "nvvm.maxnreg", &registers.to_string());
    }
}
