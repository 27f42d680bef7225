//! A call's share of a launch, and the walk over its threads.

use std::mem::offset_of;

use rustc_hash::FxHashMap;

use super::Cpu;
use crate::abi::{NativeWork, Schedule, THREAD_COUNTS_OFFSET};
use crate::analysis::spins;
use crate::ir::{Global, GlobalId, Query, Type};
use crate::target::Settings;
use crate::target::Target;
use crate::target::llvm::{BasicBlock, Builder, Odds, Val, Variable};
use crate::target::lower::{Exits, ImplicitParam, Survey};

/// How a kernel's threads and shared memory are laid out, whatever the instruction set.
pub struct Layout {
    pub schedule: Schedule,
    pub block: Option<[u32; 3]>,
    /// Whether threads wait for each other.
    pub cooperates: bool,
    /// Whether the entry has a loop that may wait for another thread's atomic write.
    pub spins: bool,
    pub uses_barrier: bool,
    pub uses_warp: bool,
    pub explicit_simd: bool,
    /// Whether the kernel asks for a global index along an axis.
    uses_coordinates: bool,
    /// The offset of each shared global. Dynamic shared memory comes last.
    pub shared: FxHashMap<GlobalId, u64>,
    pub static_shared_bytes: u64,
}

/// The address of the parameter block.
pub const HEADER: ImplicitParam = ImplicitParam::Target("header", Type::Ptr);
/// The address of the block's shared memory.
pub const SHARED_MEMORY: ImplicitParam = ImplicitParam::Target("shared memory", Type::Ptr);

impl Layout {
    pub fn new(survey: &Survey, settings: &Settings) -> Layout {
        let (globals, needs) = (
            &survey.kernel.module.globals,
            survey.needs(survey.kernel.entry),
        );
        let (mut shared, mut end) = (FxHashMap::default(), 0);
        for &id in &survey.globals {
            if let Global::Shared { size } = globals[id] {
                shared.insert(id, end);
                end += size.next_multiple_of(64);
            }
        }
        let dynamic = survey
            .globals
            .iter()
            .filter(|&&id| globals[id] == Global::DynamicShared);
        shared.extend(dynamic.map(|&id| (id, end)));
        let asks = |test: fn(&Query) -> bool| needs.queries.iter().any(test);
        let sees_blocks = asks(|query| {
            use Query::*;
            matches!(
                query,
                ThreadIdx(_) | BlockIdx(_) | BlockDim(_) | GridDim(_) | Lane
            )
        });
        let spins = spins(&survey.waiting_loops, survey.kernel.entry);
        let by_blocks = sees_blocks || needs.uses_shared || settings.cooperates() || spins;
        Layout {
            schedule: if by_blocks {
                Schedule::Blocks
            } else {
                Schedule::Threads
            },
            block: settings.block,
            cooperates: settings.cooperates(),
            spins,
            uses_barrier: settings.properties.uses_barrier,
            explicit_simd: settings.properties.explicit_simd,
            uses_warp: settings.properties.uses_warp,
            uses_coordinates: asks(|query| matches!(query, Query::GlobalIdx(_))),
            shared,
            static_shared_bytes: end,
        }
    }
}

/// The order in which a grid's blocks are numbered.
#[derive(Clone, Copy)]
pub enum BlockOrder {
    /// With x fastest.
    Rows,
    /// In strips of [`STRIP_ROWS`] rows, and with y fastest in each.
    Strips,
}

const STRIP_ROWS: u64 = 8;

/// What one call of an entry was given.
pub struct Launch<'a, 'c> {
    b: &'a Builder<'c>,
    pub layout: &'a Layout,
    pub header: Val<'c>,
    pub work: Val<'c>,
    /// The kernel's own parameters.
    pub args: Vec<Val<'c>>,
    counts: [Val<'c>; 3],
    grid_dim: [Val<'c>; 3],
    pub block_dim: [Val<'c>; 3],
    dynamic_shared_bytes: Val<'c>,
    scratch: Val<'c>,
    /// Returns from the call.
    pub stop: BasicBlock<'c>,
}

/// Where a thread is. What the kernel never asks for may be wrong.
#[derive(Clone, Copy)]
pub struct Position<'c> {
    pub index: Val<'c>,
    pub global: [Val<'c>; 3],
    thread: [Val<'c>; 3],
    block: [Val<'c>; 3],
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

fn word<'c>(b: &Builder<'c>, base: Val<'c>, offset: u64) -> Val<'c> {
    b.load(b.ty(Type::I64), b.field(base, offset), 8)
}

fn triple<'c>(b: &Builder<'c>, base: Val<'c>, offset: u64) -> [Val<'c>; 3] {
    [0, 8, 16].map(|axis| word(b, base, offset + axis))
}

/// The launch's exact thread counts.
pub fn counts<'c>(b: &Builder<'c>, header: Val<'c>) -> [Val<'c>; 3] {
    triple(b, header, THREAD_COUNTS_OFFSET.into())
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

impl<'a, 'c> Launch<'a, 'c> {
    pub fn new(
        b: &'a Builder<'c>,
        layout: &'a Layout,
        [header, work]: [Val<'c>; 2],
        args: Vec<Val<'c>>,
    ) -> Launch<'a, 'c> {
        let block_dim = match layout.block {
            Some(block) => block.map(|threads| b.i64(threads.into())),
            None => triple(b, work, offset_of!(NativeWork, block_dim) as u64),
        };
        let scratch = b.field(work, offset_of!(NativeWork, workspace) as u64);
        Launch {
            b,
            layout,
            header,
            work,
            args,
            counts: counts(b, header),
            grid_dim: triple(b, work, offset_of!(NativeWork, grid_dim) as u64),
            block_dim,
            dynamic_shared_bytes: word(
                b,
                work,
                offset_of!(NativeWork, dynamic_shared_bytes) as u64,
            ),
            scratch: b.load(b.ty(Type::Ptr), scratch, 8),
            stop: b.block(),
        }
    }

    /// Returns from the call if `condition` holds, which is rare.
    pub fn stop_if(&self, condition: Val<'c>) {
        let rest = self.b.block();
        self.b.branch(condition, Odds::Unlikely, self.stop, rest);
        self.b.enter(rest);
    }

    /// Tells the runtime that threads of this block spin, and returns from the call if the launch has failed.
    pub fn pause(&self) {
        let b = self.b;
        let field = b.field(self.work, offset_of!(NativeWork, pause) as u64);
        let pause = b.load(b.ty(Type::Ptr), field, 8);
        self.stop_if(b.is_nonzero(b.call_pointer(pause, &[self.work], &[b.ty(Type::I8)])[0]));
    }

    /// Goes on once a thread or gang has returned, and returns from the call if it has panicked.
    pub fn finish(&self, exits: Exits<'c>) {
        if exits.panicked.land(self.b).is_some() {
            self.b.jump(self.stop);
        }
        if exits.returned.land(self.b).is_none() {
            self.b.enter(self.b.block());
        }
    }

    /// The scratch memory that follows shared memory.
    pub fn spare_scratch(&self) -> Val<'c> {
        let dynamic = self.b.field(self.scratch, self.layout.static_shared_bytes);
        self.b.offset(dynamic, self.dynamic_shared_bytes, 1)
    }

    pub fn implicit_arg(&self, at: &Position<'c>, implicit_param: ImplicitParam) -> Val<'c> {
        let b = self.b;
        let query = match implicit_param {
            ImplicitParam::Query(query) => query,
            HEADER => return self.header,
            SHARED_MEMORY => return self.scratch,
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
            Query::Lane => b.and(flatten(b, at.thread, self.block_dim), b.i64(31)),
            Query::DynamicSharedBytes => self.dynamic_shared_bytes,
        }
    }

    fn range(&self) -> [Val<'c>; 2] {
        let offsets = [offset_of!(NativeWork, first), offset_of!(NativeWork, end)];
        offsets.map(|offset| word(self.b, self.work, offset as u64))
    }

    /// Visits each run of neighbouring threads that differ only in x, with its first and its length.
    pub fn for_each_run(&self, order: BlockOrder, visit: impl FnOnce(Position<'c>, Val<'c>)) {
        match self.layout.schedule {
            Schedule::Threads => self.for_each_row(visit),
            Schedule::Blocks => {
                self.for_each_block(order, |block| self.for_each_run_of(block, visit))
            }
        }
    }

    fn for_each_row(&self, visit: impl FnOnce(Position<'c>, Val<'c>)) {
        let (b, [first, end], unused) = (self.b, self.range(), [self.b.i64(0); 3]);
        let position = |index, global| Position {
            index,
            global,
            thread: unused,
            block: unused,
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

    pub fn for_each_block(&self, order: BlockOrder, visit: impl FnOnce([Val<'c>; 3])) {
        let (b, [first, end]) = (self.b, self.range());
        b.for_each(first, end, |number| {
            let [x, y, z] = unflatten(b, number, self.grid_dim);
            visit(match order {
                BlockOrder::Rows => [x, y, z],
                BlockOrder::Strips => {
                    let row = b.urem(y, b.i64(STRIP_ROWS));
                    let (top, in_strip) = (b.sub(y, row), b.add(b.mul(row, self.grid_dim[0]), x));
                    let rows = b.umin(b.sub(self.grid_dim[1], top), b.i64(STRIP_ROWS));
                    [
                        b.udiv(in_strip, rows),
                        b.add(top, b.urem(in_strip, rows)),
                        z,
                    ]
                }
            })
        });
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
        }
    }

    /// Visits the rows of a block, less the threads that are past the launch's counts.
    pub fn for_each_run_of(&self, block: [Val<'c>; 3], visit: impl FnOnce(Position<'c>, Val<'c>)) {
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
