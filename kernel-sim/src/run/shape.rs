//! The size of a launch.

/// The grid, its blocks and their dynamic shared memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// Blocks in x, y and z.
    pub grid: [u32; 3],
    /// Threads of a block in x, y and z.
    pub block: [u32; 3],
    /// Dynamic shared memory for each block.
    pub shared_bytes: u32,
}

impl Shape {
    /// A shape without dynamic shared memory.
    pub fn new(grid: [u32; 3], block: [u32; 3]) -> Shape {
        Shape {
            grid,
            block,
            shared_bytes: 0,
        }
    }

    pub(crate) fn blocks(self) -> u64 {
        volume(self.grid)
    }

    pub(crate) fn threads_per_block(self) -> u64 {
        volume(self.block)
    }

    pub(crate) fn block_index(self, flat: u64) -> [u32; 3] {
        unflatten(flat, self.grid)
    }

    pub(crate) fn thread_index(self, flat: usize) -> [u32; 3] {
        unflatten(flat as u64, self.block)
    }
}

fn volume(extents: [u32; 3]) -> u64 {
    extents
        .into_iter()
        .map(u64::from)
        .fold(1, u64::saturating_mul)
}

fn unflatten(flat: u64, extents: [u32; 3]) -> [u32; 3] {
    let [x, y, _] = extents.map(u64::from);
    [flat % x, flat / x % y, flat / x / y].map(|index| index as u32)
}
