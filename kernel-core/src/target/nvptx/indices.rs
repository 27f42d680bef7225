//! A thread's position in the launch, from the special registers.

use crate::abi::{MAX_BLOCK, MAX_GRID};
use crate::ir::{Axis, Query, TargetInfo, Type};
use crate::opt::SmallLaunch;
use crate::target::llvm::{Builder, Join, Likelihood, Val};

/// What a thread works out from the launch's exact counts.
pub struct ThreadPosition<'c> {
    counts: [Val<'c>; 3],
    index: Val<'c>,
    total: Val<'c>,
}

/// Reads indices, with the ranges that the hardware allows.
pub struct Indices<'a, 'c> {
    pub b: &'a Builder<'c>,
    pub block: Option<[u32; 3]>,
    pub small: Option<SmallLaunch>,
    /// How many bits of the grid's z stand for y, unless this code never runs a folded grid.
    pub fold: Option<Val<'c>>,
    /// The dynamic shared memory that holds the kernel's own arrays.
    pub moved_shared_bytes: u64,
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
        let axis = axis.letter();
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

    fn physical_block(&self, axis: Axis) -> Val<'c> {
        self.along("ctaid", axis, 0, MAX_GRID[axis as usize] - 1)
    }

    fn physical_blocks(&self, axis: Axis) -> Val<'c> {
        self.along("nctaid", axis, 1, MAX_GRID[axis as usize])
    }

    fn block(&self, axis: Axis) -> Val<'c> {
        let (b, own) = (self.b, self.physical_block(axis));
        match (axis, self.fold) {
            (Axis::Y, Some(bits)) => {
                let mask = b.sub(b.shl(b.i32(1), bits), b.i32(1));
                let band = b.and(self.physical_block(Axis::Z), mask);
                b.add(b.mul(band, self.physical_blocks(Axis::Y)), own)
            }
            (Axis::Z, Some(bits)) => b.lshr(own, bits),
            _ => own,
        }
    }

    fn wide(&self, value: Val<'c>) -> Val<'c> {
        self.b.uresize(value, self.b.ty(Type::I64))
    }

    /// Only along x, in a launch that is not small, can it need more than 32 bits.
    fn narrowest_global(&self, axis: Axis) -> Val<'c> {
        let parts = [self.block(axis), self.threads(axis), self.thread(axis)];
        let [block, threads, thread] = match axis {
            Axis::X if self.small.is_none() => parts.map(|part| self.wide(part)),
            _ => parts,
        };
        let index = self.b.add(self.b.mul(block, threads), thread);
        match (axis, self.small) {
            (Axis::X, Some(small)) => self.b.mul(index, self.b.i32(small.coarsening)),
            _ => index,
        }
    }

    pub fn global(&self, axis: Axis) -> Val<'c> {
        self.wide(self.narrowest_global(axis))
    }

    fn blocks(&self, axis: Axis, position: &ThreadPosition<'c>) -> Val<'c> {
        let b = self.b;
        match (axis, self.fold) {
            (Axis::Y, Some(_)) => {
                let last_row = b.sub(b.uresize(position.counts[1], b.ty(Type::I32)), b.i32(1));
                b.add(b.udiv(last_row, self.threads(axis)), b.i32(1))
            }
            (Axis::Z, Some(bits)) => b.lshr(self.physical_blocks(axis), bits),
            _ => self.physical_blocks(axis),
        }
    }

    /// Whether this thread is at or past the launch's exact count along any of `axes`.
    fn is_excess(&self, counts: [Val<'c>; 3], axes: &[Axis]) -> Val<'c> {
        let b = self.b;
        axes.iter().fold(b.bool(false), |any, &axis| {
            let index = self.narrowest_global(axis);
            b.or(
                b.ule(b.uresize(counts[axis as usize], index.get_type()), index),
                any,
            )
        })
    }

    /// The index and the thread count of a launch that extends only along `axes`.
    fn flatten(&self, counts: [Val<'c>; 3], axes: &[Axis]) -> [Val<'c>; 2] {
        let b = self.b;
        let ty = b.ty(if self.small.is_some() {
            Type::I32
        } else {
            Type::I64
        });
        let flat = axes
            .iter()
            .rfold([b.int(ty, 0), b.int(ty, 1)], |[index, total], &axis| {
                let [count, own] = [counts[axis as usize], self.narrowest_global(axis)]
                    .map(|number| b.uresize(number, ty));
                [b.add(b.mul(index, count), own), b.mul(total, count)]
            });
        flat.map(|number| self.wide(number))
    }

    /// Finds the thread's position, and sends it to `excess`, if given, when the launch does not
    /// include it. Axes that the kernel never names are seldom launched, so one test skips them.
    pub fn locate(
        &self,
        counts: [Val<'c>; 3],
        queries: &[Query],
        mut excess: Option<&mut Join<'c>>,
    ) -> ThreadPosition<'c> {
        let b = self.b;
        // No grid needs more than 32 bits along y or z.
        let narrow = |count| self.wide(b.uresize(count, b.ty(Type::I32)));
        let counts = [counts[0], narrow(counts[1]), narrow(counts[2])];
        let named = queries.iter().filter_map(|query| match *query {
            Query::ThreadIdx(axis) | Query::BlockIdx(axis) | Query::GlobalIdx(axis) => {
                Some(axis as usize)
            }
            _ => None,
        });
        let axes = self
            .small
            .map_or(named.max().unwrap_or(0) + 1, |small| small.axes);
        let (usual, rare) = Axis::ALL.split_at(axes);
        let mut guard = |axes| {
            if let Some(excess) = &mut excess {
                excess.jump_if(b, self.is_excess(counts, axes), Likelihood::Unknown, &[]);
            }
        };
        guard(usual);
        if self.small.is_some() {
            let [index, total] = self.flatten(counts, usual);
            return ThreadPosition {
                counts,
                index,
                total,
            };
        }
        let sizes = rare.iter().map(|&axis| match self.block {
            Some(block) if block[axis as usize] > 1 => self.threads(axis),
            _ => b.uresize(counts[axis as usize], b.ty(Type::I32)),
        });
        let is_usual = b.eq(sizes.fold(b.i32(1), |all, size| b.or(size, all)), b.i32(1));
        let mut located = Join::new(b);
        located.jump_if(
            b,
            is_usual,
            Likelihood::Likely,
            &self.flatten(counts, usual),
        );
        guard(rare);
        located.jump(b, &self.flatten(counts, &Axis::ALL));
        let found = located.land(b).expect("both paths arrive");
        ThreadPosition {
            counts,
            index: found[0],
            total: found[1],
        }
    }

    pub fn answer(
        &self,
        query: Query,
        position: &ThreadPosition<'c>,
        target: TargetInfo,
    ) -> Val<'c> {
        let b = self.b;
        match query {
            Query::Target(asked) => b.constant(query.ty(), target.answer(asked).into()),
            Query::StackIsFull => b.bool(false),
            Query::ThreadIdx(axis) => self.wide(self.thread(axis)),
            Query::BlockIdx(axis) => self.wide(self.block(axis)),
            Query::BlockDim(axis) => self.wide(self.threads(axis)),
            Query::GridDim(axis) => self.wide(self.blocks(axis, position)),
            Query::GlobalIdx(axis) => self.global(axis),
            Query::GlobalDim(axis) => position.counts[axis as usize],
            Query::Index => position.index,
            Query::ThreadCount => position.total,
            Query::Lane => self.wide(match self.block {
                Some([x, ..]) if x % 32 == 0 => b.and(self.thread(Axis::X), b.i32(31)),
                _ => self.register("laneid", 0, 31),
            }),
            Query::DynamicSharedBytes => {
                let all = self.register("dynamic_smem_size", 0, 1 << 24);
                self.wide(b.sub(all, b.i32(self.moved_shared_bytes as u32)))
            }
        }
    }
}
