//! The geometry of a launch.

use crate::ir;

/// The threads of a launch.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub threads: [u64; 3],
    pub block: [u64; 3],
    pub dynamic_shared_bytes: u64,
}

impl Shape {
    pub fn new(threads: [u64; 3], block: [u64; 3]) -> Shape {
        Shape {
            threads,
            block,
            dynamic_shared_bytes: 0,
        }
    }

    pub fn line(threads: u64) -> Shape {
        Shape::new([threads, 1, 1], [64, 1, 1])
    }

    pub fn count(&self) -> u64 {
        self.threads.iter().product()
    }

    pub fn grid(&self) -> [u64; 3] {
        [0, 1, 2].map(|axis| self.threads[axis].div_ceil(self.block[axis]))
    }

    pub fn global_idx(&self, index: u64) -> [u64; 3] {
        let [x, y, _] = self.threads;
        [index % x, index / x % y, index / x / y]
    }

    /// What the thread with this `index()` should be told.
    pub fn answer(&self, index: u64, query: ir::Query) -> u64 {
        use ir::Query::*;
        let global = self.global_idx(index);
        let thread = [0, 1, 2].map(|axis| global[axis] % self.block[axis]);
        match query {
            Target(query) => ir::TargetInfo::default().answer(query).into(),
            StackIsFull => 0,
            ThreadIdx(axis) => thread[axis as usize],
            BlockIdx(axis) => global[axis as usize] / self.block[axis as usize],
            BlockDim(axis) => self.block[axis as usize],
            GridDim(axis) => self.grid()[axis as usize],
            GlobalIdx(axis) => global[axis as usize],
            GlobalDim(axis) => self.threads[axis as usize],
            Index => index,
            ThreadCount => self.count(),
            Lane => {
                (thread[0] + self.block[0] * (thread[1] + self.block[1] * thread[2]))
                    % u64::from(ir::WARP_SIZE)
            }
            DynamicSharedBytes => self.dynamic_shared_bytes,
        }
    }
}
