//! The limits of a launch. They are a GPU's, and the runtime applies them on every device.

/// The threads in a warp.
pub const WARP_SIZE: u32 = 32;
/// The oldest supported GPU, as in `sm_75`. It runs everything except some inline PTX.
pub const OLDEST_ARCH: u32 = 75;
/// The most threads in a block.
pub const MAX_BLOCK_THREADS: u32 = 1024;
/// The most threads of a block along x, y and z.
pub const MAX_BLOCK: [u32; 3] = [MAX_BLOCK_THREADS, MAX_BLOCK_THREADS, 64];
/// The most blocks of a grid along x, y and z.
pub const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];
