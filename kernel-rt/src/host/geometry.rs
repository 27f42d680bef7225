//! Chooses a launch's blocks, checks them, and maps them to a version's own grid.
//!
//! Every device has a GPU's limits, so that a program that works on one device works on the rest.

use kernel_abi::{GuardInputs, Header, Schedule, Spread};

use super::image::{Code, Rejection, Version};
use super::shape::{Grid, Request};
use crate::in_kernel::index::Dim3;

const WARP_SIZE: usize = kernel_abi::WARP_SIZE as usize;
const MAX_BLOCK_THREADS: usize = kernel_abi::MAX_BLOCK_THREADS as usize;
const MAX_BLOCK: [usize; 3] = sizes(kernel_abi::MAX_BLOCK);
const MAX_GRID: [usize; 3] = sizes(kernel_abi::MAX_GRID);
/// The launch's own threads in each block of a [`Spread::Line`].
const LINE_BLOCK_WARPS: usize = Spread::LINE_BLOCK as usize / WARP_SIZE;
/// The most threads along y, which the compiler relies on even in a folded grid.
const MAX_ROWS: usize = MAX_GRID[1] * MAX_BLOCK[1];
/// A block of this size fits on a multiprocessor however many registers the kernel takes.
const PREFERRED_BLOCK_THREADS: usize = 256;

/// A row of this many `f32`s fills a sector of memory. Narrower blocks waste much of what they load.
const NARROWEST_ROW: usize = 8;

const fn sizes([x, y, z]: [u32; 3]) -> [usize; 3] {
    [x as usize, y as usize, z as usize]
}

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
    /// Whether the block size can change: nobody asked for one, and the kernel cannot observe it.
    may_repick: bool,
}

impl Geometry {
    /// Fails with the reason why the shape does not suit the kernel or the device.
    pub fn new(request: Request, code: &Code, max_shared_bytes: usize) -> Result<Geometry, String> {
        let (grid, global) = match request {
            Request::Exact(global) if is_empty(global) => return Ok(Geometry::default()),
            Request::Grid(grid) if is_empty(grid.blocks) || is_empty(grid.threads_per_block) => {
                return Ok(Geometry::default());
            }
            Request::Exact(global) => (cover(global, code)?, Some(global)),
            Request::Grid(grid) => (grid, None),
        };
        // Native code is scheduled by threads exactly when the kernel cannot observe its blocks.
        let ignores_blocks =
            (code.native.as_ref()).is_some_and(|native| native.schedule == Schedule::Threads);
        let may_repick = global.is_some() && code.block.is_none() && ignores_blocks;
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
        let shared = code
            .properties
            .shared_bytes
            .saturating_add(grid.shared_bytes);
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
        (code.spreads()).try_for_each(|spread| check_spread(spread, threads, block))?;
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
            if most <= WARP_SIZE || is_enough(geometry) {
                return (block != self.block).then_some(geometry);
            }
            most /= 2;
        }
    }

    /// The header, without the fields that depend on the back end.
    pub fn header(&self) -> Header {
        Header {
            thread_counts: self.global.to_array().map(|count| count as u64),
            ..Header::default()
        }
    }

    pub fn grid_dim(&self) -> [u64; 3] {
        self.grid.to_array().map(|blocks| blocks as u64)
    }

    pub fn block_dim(&self) -> [u64; 3] {
        self.block.to_array().map(|threads| threads as u64)
    }

    /// Checks that a version's guard holds for this launch. No guarded version runs a folded grid.
    pub fn test_guard(&self, version: &Version, params: &[u8]) -> Result<(), Rejection> {
        let launch = self.spread(version.spread);
        let inputs = GuardInputs {
            params,
            grid_dim: launch.grid_dim(),
            block_dim: launch.block_dim(),
            dynamic_shared_bytes: launch.dynamic_shared_bytes as u64,
        };
        if version.is_guarded() && launch.grid.y > MAX_GRID[1] {
            return Err(Rejection::TooTall);
        }
        let failure = inputs.first_failure(version.guard);
        failure.map_or(Ok(()), |position| Err(Rejection::Condition(position as u8)))
    }

    /// The same threads along x alone, if the kernel cannot tell the difference. Its guarded versions
    /// expect that shape.
    pub fn flattened(self, code: &Code) -> Geometry {
        let has_rows = self.global.x != self.threads;
        if !(has_rows && code.ignores_shape && self.may_repick) {
            return self;
        }
        let line = Request::Exact(Dim3::from_array([self.threads, 1, 1]));
        Geometry::new(line, code, usize::MAX).unwrap_or(self)
    }

    /// The blocks and the dynamic shared memory with which a version runs this launch.
    pub fn for_version(self, version: &Version) -> Geometry {
        let mut launch = self.spread(version.spread);
        launch.grid.x = launch.grid.x.div_ceil(version.coarsening);
        launch.dynamic_shared_bytes += version.moved_shared_bytes;
        launch
    }

    /// Gives each thread of an explicit-SIMD launch a whole warp.
    fn spread(mut self, spread: Option<Spread>) -> Geometry {
        let along_x = |x| Dim3 { x, y: 1, z: 1 };
        match spread {
            Some(Spread::Line) => {
                self.grid = along_x(self.threads.div_ceil(LINE_BLOCK_WARPS));
                self.block = along_x(Spread::LINE_BLOCK as usize);
            }
            Some(Spread::Blocks) => self.block.x *= WARP_SIZE,
            None => {}
        }
        self
    }

    /// The launch as a GPU takes it, and its [`fold_bits`](kernel_abi::Header::fold_bits).
    pub fn folded(self) -> (Geometry, u32) {
        let (grid, bits) = fold(self.grid).unwrap_or((self.grid, 0));
        (Geometry { grid, ..self }, bits)
    }
}

/// Cuts a grid with too many blocks along y into bands, and stacks those along z. Returns the new
/// grid and its `fold_bits`, or `None` if z has no room.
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
    let properties = code.properties;
    let cooperates = properties.uses_barrier || properties.uses_warp || properties.uses_shared();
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
        (0, WARP_SIZE),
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
    let lanes = code.spreads().next().map_or(1, |_| WARP_SIZE);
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

fn check_spread(spread: Spread, threads: usize, block: Dim3) -> Result<(), String> {
    let (whole, threads, limit, kind) = match spread {
        Spread::Line => (
            "it",
            threads,
            MAX_GRID[0].saturating_mul(LINE_BLOCK_WARPS),
            "",
        ),
        Spread::Blocks => {
            let (limit, kind) = (Spread::MAX_BLOCK_THREADS, " with barriers or shared memory");
            ("a block", block.product(), limit as usize, kind)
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

fn check_axes(size: Dim3, limits: [usize; 3], whole: &str, parts: &str) -> Result<(), String> {
    for ((axis, count), limit) in "xyz".chars().zip(size.to_array()).zip(limits) {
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
