//! Chooses and checks a launch's blocks. The limits are a GPU's on every device, so that a program
//! that works on one works on the rest.

use super::shape::{Grid, Request};
use crate::host::image::{Code, Schedule};
use crate::in_kernel::index::Dim3;
use crate::in_kernel::warp::LANES;

const MAX_BLOCK_THREADS: usize = 1024;
const MAX_BLOCK: [usize; 3] = [1024, 1024, 64];
const MAX_GRID: [usize; 3] = [i32::MAX as usize, 65_535, 65_535];
/// The most threads along y, which the compiler relies on even in a folded grid.
const MAX_ROWS: usize = MAX_GRID[1] * MAX_BLOCK[1];
/// Fits on a multiprocessor whatever registers the kernel takes.
const PREFERRED_BLOCK_THREADS: usize = 256;

/// A row of so many `f32`s fills a sector of memory. Narrower blocks waste much of what they load.
const NARROWEST_ROW: usize = 8;

/// The threads of a launch.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Geometry {
    pub grid: Dim3,
    pub block: Dim3,
    /// Threads at or past these counts do not run the body.
    pub global: Dim3,
    /// The product of `global`.
    pub threads: usize,
    pub dynamic_shared_bytes: usize,
    /// Whether neither the launch nor the kernel says what the blocks are, and the kernel cannot tell.
    may_repick: bool,
}

impl Geometry {
    /// Fails with the reason why the shape will not do.
    pub fn new(request: Request, code: &Code, max_shared_bytes: usize) -> Result<Geometry, String> {
        let (grid, global) = match request {
            Request::Exact(global) if is_empty(global) => return Ok(Geometry::default()),
            Request::Grid(grid) if is_empty(grid.blocks) || is_empty(grid.threads_per_block) => {
                return Ok(Geometry::default());
            }
            Request::Exact(global) => (cover(global, code)?, Some(global)),
            Request::Grid(grid) => (grid, None),
        };
        // Native code is scheduled by threads just if the kernel never looks at its blocks.
        let is_blind =
            (code.native.as_ref()).is_some_and(|native| native.schedule == Schedule::Threads);
        let may_repick = global.is_some() && code.block.is_none() && is_blind;
        let (blocks, block) = (grid.blocks, grid.threads_per_block);
        check_block(block, code)?;
        let mut launched = blocks;
        // Only blocks that the runtime picked may be folded.
        if let Some(global) = global.filter(|_| code.block.is_none()) {
            let most = [0, 1, 2].map(|axis| MAX_GRID[axis] * MAX_BLOCK[axis]);
            check_axes(global, most, "the shape", "threads")?;
            launched = fold(blocks).map_or(blocks, |(grid, _)| grid);
        }
        check_axes(launched, MAX_GRID, "the grid", "blocks")?;
        let shared = code.shared_bytes.saturating_add(grid.shared_bytes);
        if shared > max_shared_bytes {
            return Err(format!(
                "a block needs {shared} bytes of shared memory, and this device has {max_shared_bytes}"
            ));
        }
        let global = global.unwrap_or(blocks.zip(block, usize::wrapping_mul));
        let threads = global.x.saturating_mul(global.y).saturating_mul(global.z);
        if threads > isize::MAX as usize {
            return Err("it has more than 2^63 threads".to_owned());
        }
        (code.spreads()).try_for_each(|spread| spread.check(threads, block))?;
        Ok(Geometry {
            grid: blocks,
            block,
            global,
            threads,
            dynamic_shared_bytes: grid.shared_bytes,
            may_repick,
        })
    }

    /// The same threads in blocks of at most `most` threads, which shrink toward a warp until there
    /// are enough. It is `None` if the blocks are not the runtime's to pick, or would stay as they are.
    pub fn repicked(
        &self,
        mut most: usize,
        is_enough: impl Fn(Geometry) -> bool,
    ) -> Option<Geometry> {
        if !self.may_repick {
            return None;
        }
        loop {
            let block = pick_block(self.global, most);
            let grid = self.global.zip(block, usize::div_ceil);
            let geometry = Geometry {
                grid,
                block,
                ..*self
            };
            if most <= LANES || is_enough(geometry) {
                return (block != self.block).then_some(geometry);
            }
            most /= 2;
        }
    }

    /// Whether it has more blocks along y than a GPU allows.
    pub fn needs_folding(&self) -> bool {
        self.grid.y > MAX_GRID[1]
    }

    /// The launch as a GPU takes it, and the bits of the grid's z that stand for y.
    pub fn folded(self) -> (Geometry, u32) {
        let (grid, bits) = fold(self.grid).unwrap_or((self.grid, 0));
        (Geometry { grid, ..self }, bits)
    }
}

/// A grid that a GPU can launch in place of one with too many blocks along y, and the bits of its z
/// that stand for y. The compiler's `abi` module has the layout.
fn fold(grid: Dim3) -> Option<(Dim3, u32)> {
    let bands = grid.y.div_ceil(MAX_GRID[1]).next_power_of_two();
    let (y, z) = (grid.y.div_ceil(bands), grid.z.checked_mul(bands)?);
    (z <= MAX_GRID[2]).then_some((Dim3 { y, z, ..grid }, bands.ilog2()))
}

fn is_empty(size: Dim3) -> bool {
    size.x == 0 || size.y == 0 || size.z == 0
}

/// Blocks that cover exactly the threads `global`, or as few more as they can.
fn cover(global: Dim3, code: &Code) -> Result<Grid, String> {
    let cooperates =
        code.uses_barrier || code.uses_warp || code.uses_dynamic_shared || code.shared_bytes > 0;
    let block = match code.block {
        Some(block) => Dim3::from_array(block),
        None if cooperates => {
            return Err(
                "its threads cooperate, so its blocks must be chosen: launch it with \
                        `Grid::new(blocks, threads_per_block)`, or give it a `block` option"
                    .to_owned(),
            );
        }
        None => pick_block(
            global,
            PREFERRED_BLOCK_THREADS.min(code.max_block_threads.unwrap_or(usize::MAX)),
        ),
    };
    if cooperates && global.zip(block, |threads, size| threads % size) != Dim3::default() {
        return Err(format!(
            "its threads cooperate, so its block of {:?} must divide the shape {:?}",
            block.to_array(),
            global.to_array()
        ));
    }
    Ok(Grid::new(global.zip(block, usize::div_ceil), block))
}

/// A block of up to `most` threads. A tall launch gets a taller block while that costs little, as a
/// folded grid runs only a kernel's general version.
fn pick_block(global: Dim3, most: usize) -> Dim3 {
    let block = grow_block(global, MAX_GRID, most);
    let is_good = block.x >= global.x.min(NARROWEST_ROW) && block.product() <= most;
    if is_good || global.y > MAX_ROWS {
        return block;
    }
    let wide = grow_block(global, [MAX_GRID[0], usize::MAX, MAX_GRID[2]], most);
    fold(global.zip(wide, usize::div_ceil)).map_or(block, |_| wide)
}

/// Starts from the least block that keeps the grid within `max_grid`. Then it grows to a warp along x,
/// so that accesses coalesce, and toward a tile in the other dimensions.
fn grow_block(global: Dim3, max_grid: [usize; 3], most: usize) -> Dim3 {
    let global = global.to_array();
    let least = |axis: usize| global[axis].div_ceil(max_grid[axis]).min(MAX_BLOCK[axis]);
    let mut block = [least(0), least(1), least(2)];
    if block[0] * block[1] * block[2] > MAX_BLOCK_THREADS {
        // No block will do; this one makes the grid the thing to blame.
        block = [1; 3];
    }
    for (axis, limit) in [
        (0, LANES),
        (1, MAX_BLOCK[1]),
        (2, MAX_BLOCK[2]),
        (0, MAX_BLOCK[0]),
    ] {
        while block[axis] < global[axis]
            && 2 * block[axis] <= limit
            && 2 * block[0] * block[1] * block[2] <= most
        {
            block[axis] *= 2;
        }
    }
    Dim3::from_array(block)
}

fn check_block(block: Dim3, code: &Code) -> Result<(), String> {
    if let Some(fixed) = code.block
        && fixed != block.to_array()
    {
        return Err(format!(
            "it was compiled for a block of {fixed:?}, and the launch has a block of {:?}",
            block.to_array()
        ));
    }
    check_axes(block, MAX_BLOCK, "a block", "threads")?;
    let threads = block.product();
    if threads > MAX_BLOCK_THREADS {
        return Err(format!(
            "a block has {threads} threads, and the limit is {MAX_BLOCK_THREADS}"
        ));
    }
    // Each thread of an explicit-SIMD kernel is a warp.
    let lanes = if code.spreads().next().is_some() {
        LANES
    } else {
        1
    };
    if let Some(most) = code.max_block_threads.map(|most| most / lanes)
        && threads > most
    {
        return Err(format!(
            "a block has {threads} threads, and its `min_blocks` option allows {most}; \
             give it a `block` option too"
        ));
    }
    Ok(())
}

fn check_axes(size: Dim3, limits: [usize; 3], whole: &str, parts: &str) -> Result<(), String> {
    for (axis, count, limit) in [
        ('x', size.x, limits[0]),
        ('y', size.y, limits[1]),
        ('z', size.z, limits[2]),
    ] {
        if count > limit {
            return Err(format!(
                "{whole} has {count} {parts} along {axis}, and the limit is {limit}"
            ));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn picked_blocks_follow_the_shape() {
        for (global, block) in [
            ([1, 1, 1], [1, 1, 1]),
            ([1000, 1, 1], [256, 1, 1]),
            ([1000, 1000, 1], [32, 8, 1]),
            ([1000, 2, 1], [128, 2, 1]),
            ([3, 3, 1000], [4, 4, 16]),
            ([64, 1_000_000, 1], [16, 16, 1]),
            ([64, 10_000_000, 1], [32, 8, 1]),
            ([3, 60_000_000, 1], [4, 64, 1]),
        ] {
            assert_eq!(
                pick_block(Dim3::from_array(global), 256).to_array(),
                block,
                "for {global:?}"
            );
        }
    }

    #[test]
    fn blocks_shrink_until_every_multiprocessor_has_one() {
        for (threads, block) in [
            (1 << 20, 512),
            (132 * 128, 128),
            (131 * 128, 64),
            (1000, 32),
        ] {
            let asked = Geometry {
                global: Dim3::from_array([threads, 1, 1]),
                may_repick: true,
                ..Geometry::default()
            };
            let picked = asked
                .repicked(512, |geometry| geometry.grid.x >= 132)
                .unwrap();
            assert_eq!(
                (picked.block.x, picked.grid.x),
                (block, threads.div_ceil(block))
            );
        }
    }
}
