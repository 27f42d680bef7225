//! Emits the loops over the threads of a launch, which a GPU has in hardware.
//!
//! The runtime divides a launch between host threads, and each call of an entry gets a range of
//! threads or of blocks. Both tiers visit that range in *segments*: threads that are consecutive
//! along x. The scalar tier loops over a segment's threads, and the vector tier over its gangs.
//!
//! ```text
//! for block in first..end {
//!     for z in 0..block_dim.z {
//!         for y in 0..block_dim.y { visit(the row's first thread, block_dim.x) }
//!     }
//! }
//! ```

use std::mem::offset_of;

use super::Cpu;
use super::layout::Layout;
use crate::abi::{NativeWork, Schedule, THREAD_COUNTS_OFFSET, WARP_SIZE};
use crate::ir::{Query, Type};
use crate::target::Target;
use crate::target::llvm::{BasicBlock, Builder, Likelihood, Val, Variable};
use crate::target::lower::{Exits, ImplicitArgs, ImplicitParam};

/// The address of the parameter block.
pub const HEADER: ImplicitParam = ImplicitParam::Target("header", Type::Ptr);
/// The address of the block's shared memory.
pub const SHARED_MEMORY: ImplicitParam = ImplicitParam::Target("shared memory", Type::Ptr);

/// The order in which the blocks of a grid are visited.
#[derive(Clone, Copy)]
pub enum BlockOrder {
    /// Row by row.
    Rows,
    /// In strips of [`STRIP_ROWS`] rows, and column by column within a strip. This is loop tiling,
    /// for kernels such as a transpose in which a block continues the memory of the block above it.
    Strips,
}

const STRIP_ROWS: u64 = 8;

/// The arguments of one call of an entry.
#[derive(Clone)]
pub struct Launch<'a, 'c> {
    b: &'a Builder<'c>,
    pub layout: &'a Layout,
    /// The address of the parameter block.
    pub header: Val<'c>,
    /// The address of the [`NativeWork`].
    pub work: Val<'c>,
    /// The kernel's own parameters.
    pub args: Vec<Val<'c>>,
    /// The exact number of threads along each axis, which need not fill the last blocks.
    pub counts: [Val<'c>; 3],
    grid_dim: [Val<'c>; 3],
    pub block_dim: [Val<'c>; 3],
    dynamic_shared_bytes: Val<'c>,
    workspace: Val<'c>,
    /// The basic block that returns from the call.
    pub stop: BasicBlock<'c>,
}

/// A thread's position in the launch. Only the fields that the kernel asks for are valid.
#[derive(Clone, Copy)]
pub struct Position<'c> {
    pub index: Val<'c>,
    pub global: [Val<'c>; 3],
    thread: [Val<'c>; 3],
    block: [Val<'c>; 3],
    /// The block's shared memory.
    pub shared: Val<'c>,
}

impl<'c> Position<'c> {
    /// The thread that is `distance` further along x.
    pub fn advanced(mut self, b: &Builder<'c>, distance: Val<'c>) -> Position<'c> {
        for number in [&mut self.index, &mut self.global[0], &mut self.thread[0]] {
            *number = b.add(*number, distance);
        }
        self
    }
}

fn word<'c>(b: &Builder<'c>, base: Val<'c>, offset: usize) -> Val<'c> {
    b.load(b.ty(Type::I64), b.field(base, offset as u64), 8)
}

fn triple<'c>(b: &Builder<'c>, base: Val<'c>, offset: usize) -> [Val<'c>; 3] {
    [0, 8, 16].map(|axis| word(b, base, offset + axis))
}

/// The launch's exact thread counts.
pub fn counts<'c>(b: &Builder<'c>, header: Val<'c>) -> [Val<'c>; 3] {
    triple(b, header, THREAD_COUNTS_OFFSET as usize)
}

/// The coordinates of a flattened index.
pub fn unflatten<'c>(b: &Builder<'c>, index: Val<'c>, sizes: [Val<'c>; 3]) -> [Val<'c>; 3] {
    let row = b.udiv(index, sizes[0]);
    [
        b.urem(index, sizes[0]),
        b.urem(row, sizes[1]),
        b.udiv(row, sizes[1]),
    ]
}

fn flatten<'c>(b: &Builder<'c>, [x, y, z]: [Val<'c>; 3], sizes: [Val<'c>; 3]) -> Val<'c> {
    b.add(b.mul(b.add(b.mul(z, sizes[1]), y), sizes[0]), x)
}

fn exchange_axes<T>([x, y, z]: [T; 3]) -> [T; 3] {
    [y, x, z]
}

/// A thread's true `index()`, given the one that it has in a [`Launch::transposed`].
pub fn untransposed<'c>(b: &Builder<'c>, index: Val<'c>, header: Val<'c>) -> Val<'c> {
    let counts = counts(b, header);
    let global = unflatten(b, index, exchange_axes(counts));
    flatten(b, exchange_axes(global), counts)
}

impl<'a, 'c> Launch<'a, 'c> {
    pub fn new(
        b: &'a Builder<'c>,
        layout: &'a Layout,
        [header, work]: [Val<'c>; 2],
        args: Vec<Val<'c>>,
    ) -> Launch<'a, 'c> {
        let block_dim = match layout.block {
            Some(block) => block.map(|threads| b.i64(threads.into())),
            None => triple(b, work, offset_of!(NativeWork, block_dim)),
        };
        let workspace = b.field(work, offset_of!(NativeWork, workspace) as u64);
        Launch {
            b,
            layout,
            header,
            work,
            args,
            counts: counts(b, header),
            grid_dim: triple(b, work, offset_of!(NativeWork, grid_dim)),
            block_dim,
            dynamic_shared_bytes: word(b, work, offset_of!(NativeWork, dynamic_shared_bytes)),
            workspace: b.load(b.ty(Type::Ptr), workspace, 8),
            stop: b.block(),
        }
    }

    /// The same launch of threads, with its x and y axes exchanged. That renumbers the units, so every
    /// call for a launch must use it, or none.
    pub fn transposed(&self) -> Launch<'a, 'c> {
        Launch {
            counts: exchange_axes(self.counts),
            ..self.clone()
        }
    }

    /// Returns from the call if `condition` holds, which is rare.
    pub fn stop_if(&self, condition: Val<'c>) {
        let rest = self.b.block();
        self.b
            .branch(condition, Likelihood::Unlikely, self.stop, rest);
        self.b.enter(rest);
    }

    /// Tells the runtime that threads of this block spin, and returns from the call if the launch has failed.
    pub fn pause(&self) {
        let b = self.b;
        let field = b.field(self.work, offset_of!(NativeWork, pause) as u64);
        let pause = b.load(b.ty(Type::Ptr), field, 8);
        self.stop_if(b.is_nonzero(b.call_pointer(pause, &[self.work], &[b.ty(Type::I8)])[0]));
    }

    /// Continues after a thread or gang has returned, and returns from the call if it has panicked.
    pub fn finish(&self, exits: Exits<'c>) {
        if exits.panicked.land(self.b).is_some() {
            self.b.jump(self.stop);
        }
        if exits.returned.land(self.b).is_none() {
            self.b.enter(self.b.block());
        }
    }

    /// The part of the workspace that follows shared memory and its margin, where coroutines keep their frames.
    pub fn coroutine_frames(&self) -> Val<'c> {
        let dynamic = self
            .b
            .field(self.workspace, self.layout.static_shared_bytes);
        let end = self.b.offset(dynamic, self.dynamic_shared_bytes, 1);
        self.b.field(end, self.layout.margin)
    }

    /// The implicit arguments of the thread at a position.
    pub fn implicit_args(&self, at: &Position<'c>, wanted: &[ImplicitParam]) -> ImplicitArgs<'c> {
        ImplicitArgs::new(wanted, |param| self.implicit_arg(at, param))
    }

    pub fn implicit_arg(&self, at: &Position<'c>, param: ImplicitParam) -> Val<'c> {
        let b = self.b;
        let query = match param {
            ImplicitParam::Query(query) => query,
            HEADER => return self.header,
            SHARED_MEMORY => return at.shared,
            ImplicitParam::Target(name, _) => unreachable!("the CPU has no `{name}`"),
        };
        match query {
            Query::Target(asked) => b.constant(query.ty(), Cpu.info().answer(asked).into()),
            Query::StackIsFull => b.bool(false),
            Query::ThreadIdx(axis) => at.thread[axis as usize],
            Query::BlockIdx(axis) => at.block[axis as usize],
            Query::BlockDim(axis) => self.block_dim[axis as usize],
            Query::GridDim(axis) => self.grid_dim[axis as usize],
            Query::GlobalIdx(axis) => at.global[axis as usize],
            Query::GlobalDim(axis) => self.counts[axis as usize],
            Query::Index => at.index,
            Query::ThreadCount => b.mul(b.mul(self.counts[0], self.counts[1]), self.counts[2]),
            Query::Lane => b.and(
                flatten(b, at.thread, self.block_dim),
                b.i64(u64::from(WARP_SIZE) - 1),
            ),
            Query::DynamicSharedBytes => self.dynamic_shared_bytes,
        }
    }

    /// The first unit of this call, and one past the last.
    pub fn range(&self) -> [Val<'c>; 2] {
        let offsets = [offset_of!(NativeWork, first), offset_of!(NativeWork, end)];
        offsets.map(|offset| word(self.b, self.work, offset))
    }

    /// Visits each segment, with its first thread and its length.
    pub fn for_each_segment(&self, order: BlockOrder, visit: impl FnOnce(Position<'c>, Val<'c>)) {
        match self.layout.schedule {
            Schedule::Threads => self.for_each_row(visit),
            Schedule::Blocks => {
                self.for_each_block(order, |block| self.for_each_segment_of(block, visit))
            }
        }
    }

    /// Visits the segments of a flat range of threads. They end with each row of the launch, if the
    /// kernel can tell.
    fn for_each_row(&self, visit: impl FnOnce(Position<'c>, Val<'c>)) {
        let (b, [first, end], unused) = (self.b, self.range(), [self.b.i64(0); 3]);
        let position = |index, global| Position {
            index,
            global,
            thread: unused,
            block: unused,
            shared: self.workspace,
        };
        self.stop_if(b.ule(end, first));
        if !self.layout.uses_coordinates {
            return visit(position(first, unused), b.sub(end, first));
        }
        let start = unflatten(b, first, self.counts).map(|number| Variable::new(b, number));
        b.count(first, end, |index| {
            let global @ [x, y, z] = start.map(|number| number.get(b));
            let length = b.umin(b.sub(end, index), b.sub(self.counts[0], x));
            visit(position(index, global), length);
            let next_y = b.add(y, b.i64(1));
            let ends_plane = b.eq(next_y, self.counts[1]);
            start[0].set(b, b.i64(0));
            start[1].set(b, b.select(ends_plane, b.i64(0), next_y));
            start[2].set(b, b.add(z, b.uresize(ends_plane, z.get_type())));
            b.add(index, length)
        });
    }

    /// Visits each block, with its coordinates in the grid.
    pub fn for_each_block(&self, order: BlockOrder, visit: impl FnOnce([Val<'c>; 3])) {
        let (b, [first, end]) = (self.b, self.range());
        b.for_each(first, end, |number| visit(self.block(order, number)));
    }

    /// The coordinates of the block that has this place in the order.
    pub fn block(&self, order: BlockOrder, number: Val<'c>) -> [Val<'c>; 3] {
        let (b, [x, y, z]) = (self.b, unflatten(self.b, number, self.grid_dim));
        match order {
            BlockOrder::Rows => [x, y, z],
            BlockOrder::Strips => {
                let row = b.urem(y, b.i64(STRIP_ROWS));
                let (top, in_strip) = (b.sub(y, row), b.add(b.mul(row, self.grid_dim[0]), x));
                let rows = b.umin(b.sub(self.grid_dim[1], top), b.i64(STRIP_ROWS));
                let x = b.udiv(in_strip, rows);
                [x, b.add(top, b.urem(in_strip, rows)), z]
            }
        }
    }

    /// The first thread of a block.
    pub fn corner(&self, block: [Val<'c>; 3]) -> Position<'c> {
        self.row(block, [self.b.i64(0); 2])
    }

    /// The first thread of a row of a block.
    fn row(&self, block: [Val<'c>; 3], [y, z]: [Val<'c>; 2]) -> Position<'c> {
        let (b, thread) = (self.b, [self.b.i64(0), y, z]);
        let global =
            [0, 1, 2].map(|axis| b.add(b.mul(block[axis], self.block_dim[axis]), thread[axis]));
        Position {
            index: flatten(b, global, self.counts),
            global,
            thread,
            block,
            shared: self.workspace,
        }
    }

    /// Visits the rows of a block. Unless its threads cooperate, those beyond the launch's counts
    /// are left out.
    pub fn for_each_segment_of(
        &self,
        block: [Val<'c>; 3],
        visit: impl FnOnce(Position<'c>, Val<'c>),
    ) {
        let (b, zero) = (self.b, self.b.i64(0));
        let corner = self.corner(block).global;
        let sizes = [0, 1, 2].map(|axis| {
            if self.layout.cooperates {
                return self.block_dim[axis];
            }
            let left = b.apply("llvm.usub.sat", &[self.counts[axis], corner[axis]]);
            b.umin(left, self.block_dim[axis])
        });
        b.for_each(zero, sizes[2], |z| {
            b.for_each(zero, sizes[1], |y| visit(self.row(block, [y, z]), sizes[0]));
        });
    }
}
