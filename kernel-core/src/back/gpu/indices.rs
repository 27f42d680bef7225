//! A thread's place in the launch, from the special registers.

use crate::back::llvm::{Builder, Val};
use crate::ir::{Axis, Query, Type};

pub const AXES: [Axis; 3] = [Axis::X, Axis::Y, Axis::Z];
const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];

/// Reads indices, with the ranges that the hardware allows.
pub struct Indices<'a, 'c> {
    pub b: &'a Builder<'c>,
    pub block: Option<[u32; 3]>,
}

impl<'c> Indices<'_, 'c> {
    /// An `i32` register whose value is in `least..=most`.
    fn register(&self, name: &str, least: u32, most: u32) -> Val<'c> {
        let b = self.b;
        if least == most {
            return b.i32(least);
        }
        let value = b.intrinsic(&format!("llvm.nvvm.read.ptx.sreg.{name}"), &[], &[])[0];
        b.annotate(value, "range", &[b.i32(least), b.i32(most + 1)]);
        value
    }

    fn along(&self, name: &str, axis: Axis, least: u32, most: u32) -> Val<'c> {
        let axis = ["x", "y", "z"][axis as usize];
        self.register(&format!("{name}.{axis}"), least, most)
    }

    fn thread(&self, axis: Axis) -> Val<'c> {
        let threads = self.block.unwrap_or(MAX_BLOCK)[axis as usize];
        self.along("tid", axis, 0, threads - 1)
    }

    fn threads(&self, axis: Axis) -> Val<'c> {
        match self.block {
            Some(block) => self.b.i32(block[axis as usize]),
            None => self.along("ntid", axis, 1, MAX_BLOCK[axis as usize]),
        }
    }

    fn block(&self, axis: Axis) -> Val<'c> {
        self.along("ctaid", axis, 0, MAX_GRID[axis as usize] - 1)
    }

    fn wide(&self, value: Val<'c>) -> Val<'c> {
        self.b.uresize(value, self.b.ty(Type::I64))
    }

    /// Only along x can it need more than 32 bits.
    fn narrowest_global(&self, axis: Axis) -> Val<'c> {
        let parts = [self.block(axis), self.threads(axis), self.thread(axis)];
        let [block, threads, thread] = match axis {
            Axis::X => parts.map(|part| self.wide(part)),
            _ => parts,
        };
        self.b.add(self.b.mul(block, threads), thread)
    }

    pub fn global(&self, axis: Axis) -> Val<'c> {
        self.wide(self.narrowest_global(axis))
    }

    /// Whether this thread is within the launch's exact counts.
    pub fn is_launched(&self, counts: [Val<'c>; 3]) -> Val<'c> {
        let b = self.b;
        let [x, y, z] = AXES.map(|axis| {
            let index = self.narrowest_global(axis);
            b.ult(index, b.uresize(counts[axis as usize], index.get_type()))
        });
        b.and(b.and(y, z), x)
    }

    /// A count with the bits cleared that no grid can need.
    fn count(&self, counts: [Val<'c>; 3], axis: Axis) -> Val<'c> {
        let (b, count) = (self.b, counts[axis as usize]);
        match axis {
            Axis::X => count,
            _ => self.wide(b.uresize(count, b.ty(Type::I32))),
        }
    }

    pub fn answer(&self, query: Query, counts: [Val<'c>; 3], arch: u32) -> Val<'c> {
        let b = self.b;
        let count = |axis| self.count(counts, axis);
        match query {
            Query::IsDevice => b.bool(true),
            Query::Arch => b.i32(arch),
            Query::ThreadIdx(axis) => self.wide(self.thread(axis)),
            Query::BlockIdx(axis) => self.wide(self.block(axis)),
            Query::BlockDim(axis) => self.wide(self.threads(axis)),
            Query::GridDim(axis) => {
                self.wide(self.along("nctaid", axis, 1, MAX_GRID[axis as usize]))
            }
            Query::GlobalIdx(axis) => self.global(axis),
            Query::GlobalDim(axis) => count(axis),
            Query::Index => {
                let [x, y, z] = AXES.map(|axis| self.global(axis));
                let row = b.add(b.mul(z, count(Axis::Y)), y);
                b.add(b.mul(row, count(Axis::X)), x)
            }
            Query::ThreadCount => b.mul(b.mul(count(Axis::Y), count(Axis::Z)), count(Axis::X)),
            Query::Lane => self.wide(match self.block {
                Some([x, ..]) if x % 32 == 0 => b.and(self.thread(Axis::X), b.i32(31)),
                _ => self.register("laneid", 0, 31),
            }),
            Query::DynamicSharedBytes => self.wide(self.register("dynamic_smem_size", 0, 1 << 24)),
        }
    }
}
