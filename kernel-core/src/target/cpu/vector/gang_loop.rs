//! Emits the loops that run a launch in gangs.
//!
//! The basic loop steps through each segment of the launch by the gang's width, with a partial mask
//! for the last gang. The plan may ask for one of four other forms:
//!
//! - With a speculative copy of the kernel, an inner loop runs that copy, and the fallback handles
//!   each gang that bails out or is partial.
//! - With barriers that fission has removed, the outer code runs once for each block, and holds a
//!   loop over the gangs for each barrier region.
//! - With interchanged loops it is the same, for each group of blocks or threads.
//! - With any other barriers, each gang of a block is a coroutine.
//!
//! If there is a second plan whose lanes are along y, the launch's size chooses between the two.

use super::emit::{EachGang, Emitter, FissionedBlock, GangStart, low_lanes};
use super::plan::{Fission, IndexSplit, Plan, Speculation};
use crate::abi::{Schedule, WARP_SIZE};
use crate::ir::{Axis, Operand, Query, Type};
use crate::target::cpu::coroutine::{Granularity, Scheduler};
use crate::target::cpu::launch::{BlockOrder, Launch, Position};
use crate::target::cpu::layout::MIN_GANG;
use crate::target::cpu::machine::CpuThread;
use crate::target::cpu::outline::{self, Inputs};
use crate::target::llvm::{Builder, FunctionValue, Join, Likelihood, Val, Variable};
use crate::target::lower::{Exits, ImplicitParam, Program};

/// After this many consecutive gangs have bailed out, the rest of the host thread's range goes
/// straight to the fallback.
const MAX_BAILOUTS: u64 = 8;

/// Emits the loops that run the threads of a launch. If the block size is chosen at run time and
/// does not suit gangs, they call `scalar_entry` instead.
pub fn run<'c>(
    plan: &Plan,
    program: &Program<'_, 'c>,
    thread: &CpuThread<'_, 'c>,
    launch: &Launch<'_, 'c>,
    scalar_entry: FunctionValue<'c>,
) {
    let (b, layout) = (program.b, launch.layout);
    if let Some(along_y) = &plan.along_y {
        // Compares the costs of a gang, divided by the lanes that the launch can fill.
        let lanes = |plan: &Plan, count| b.umin(count, b.i64(plan.width.into()));
        let cost = |plan: &Plan| b.i64(plan.cost.gang.min(1e15) as u64);
        let by_y = b.mul(cost(along_y), lanes(plan, launch.counts[0]));
        let by_x = b.mul(cost(plan), lanes(along_y, launch.counts[1]));
        let uses_y = b.ult(by_y, by_x);
        b.when(uses_y, Likelihood::Unknown, || {
            run(along_y, program, thread, &launch.transposed(), scalar_entry)
        });
        launch.stop_if(uses_y);
    }
    let is_grouped = !plan.strips.is_empty() && layout.schedule == Schedule::Blocks;
    if (layout.cooperates || is_grouped) && layout.block.is_none() {
        let row = launch.block_dim[0];
        let is_unfit = match layout.uses_warp {
            true => b.is_nonzero(b.urem(row, b.i64(WARP_SIZE.into()))),
            false => b.ult(row, b.i64(MIN_GANG.into())),
        };
        b.when(is_unfit, Likelihood::Unlikely, || {
            drop(b.call(scalar_entry, &[launch.header, launch.work]))
        });
        launch.stop_if(is_unfit);
    }
    let order = match plan.prefetches.prefers_strips {
        true => BlockOrder::Strips,
        false => BlockOrder::Rows,
    };
    let gang_loop = GangLoop {
        plan,
        program,
        thread,
        launch,
        order,
    };
    match (&plan.fission, &plan.speculation) {
        (Some(fission), _) if plan.strips.is_empty() => gang_loop.run_blocks(fission),
        (Some(fission), _) if is_grouped => gang_loop.run_groups_of_blocks(fission),
        (Some(fission), _) => gang_loop.run_groups_of_threads(fission),
        _ if layout.uses_barrier => gang_loop.run_coroutines(),
        (_, Speculation::Kernel) => gang_loop.run_speculative(),
        _ => gang_loop.for_each_segment(|segment| {
            gang_loop.for_each_gang(&segment, |start| gang_loop.run_general(start))
        }),
    }
}

/// Threads that are consecutive along x, with no split between them.
struct Segment<'c> {
    first: Position<'c>,
    length: Val<'c>,
    /// The first thread's quotient and remainder for each split.
    div_rems: Vec<[Val<'c>; 2]>,
}

impl<'c> Segment<'c> {
    fn unsplit(first: Position<'c>, length: Val<'c>) -> Segment<'c> {
        Segment {
            first,
            length,
            div_rems: Vec::new(),
        }
    }

    /// What is left after `done` threads.
    fn after(&self, b: &Builder<'c>, done: Val<'c>) -> Segment<'c> {
        let advance = |&[quotient, remainder]: &[_; 2]| [quotient, b.add(remainder, done)];
        Segment {
            first: self.first.advanced(b, done),
            length: b.sub(self.length, done),
            div_rems: self.div_rems.iter().map(advance).collect(),
        }
    }
}

struct GangLoop<'a, 'c> {
    plan: &'a Plan,
    program: &'a Program<'a, 'c>,
    thread: &'a CpuThread<'a, 'c>,
    launch: &'a Launch<'a, 'c>,
    order: BlockOrder,
}

impl<'a, 'c> GangLoop<'a, 'c> {
    /// Packs a gang's start for a function of its own. The kernel's arguments come first, and the
    /// mask last.
    fn inputs(&self, start: GangStart<'c>) -> Inputs<'c> {
        Inputs {
            args: [&self.launch.args[..], &start.div_rems, &[start.mask]].concat(),
            implicit: start.implicit,
        }
    }

    /// Emits the general code of a gang from what [`GangLoop::inputs`] packed.
    fn emit_gang(&self, thread: &CpuThread<'_, 'c>, inputs: &Inputs<'c>) -> Exits<'c> {
        let (&mask, args) = inputs.args.split_last().expect("the mask comes last");
        let (args, div_rems) = args.split_at(self.launch.args.len());
        let start = GangStart {
            implicit: inputs.implicit.clone(),
            mask,
            div_rems: div_rems.to_vec(),
        };
        Emitter::new(self.plan, self.program, thread, start).run(args)
    }

    fn run_general(&self, start: GangStart<'c>) {
        let emit = |inputs: &Inputs<'c>| self.emit_gang(self.thread, inputs);
        let inputs = self.inputs(start);
        outline::run(self.program, self.thread.isa, self.launch, inputs, emit);
    }

    /// Runs the speculative copy in an inner loop for as long as it succeeds. The fallback then
    /// runs one gang, and the inner loop starts again. Positions count threads from the start of
    /// the segment.
    fn run_speculative(&self) {
        let (b, width) = (self.program.b, self.width());
        let bailouts = Variable::new(b, b.i64(0));
        self.for_each_segment(|segment| {
            let length = segment.length;
            let full_end = b.sub(length, b.urem(length, width));
            b.count(b.i64(0), length, |from| {
                let mut fallback = Join::new(b);
                let speculates = b.ult(bailouts.get(b), b.i64(MAX_BAILOUTS));
                let end = b.select(speculates, full_end, from);
                let (mut again, at) = Join::start_loop(b, &[from]);
                fallback.jump_if(b, b.ule(end, at[0]), Likelihood::Unknown, &at);
                let gang = self.full_gang(&segment, at[0]);
                let (exits, fallback) =
                    gang.run_speculative(&self.launch.args, fallback, at.clone());
                self.launch.finish(exits);
                again.jump(b, &[b.add(at[0], width)]);

                let done = fallback.land(b).expect("the loop ends")[0];
                // Stopping short of the last full gang is a bail-out. The count starts again if the
                // speculative copy has run at least one gang.
                let count = bailouts.get(b);
                let failed = b.add(count, b.uresize(b.ult(done, full_end), b.ty(Type::I64)));
                bailouts.set(b, b.select(b.eq(done, from), failed, b.i64(0)));
                b.when(b.ult(done, length), Likelihood::Unknown, || {
                    let mask = low_lanes(b, b.sub(length, done), self.plan.width);
                    self.run_general(self.start(&segment, done, mask));
                });
                b.add(done, width)
            });
        });
    }

    fn run_blocks(&self, fission: &Fission) {
        self.launch.for_each_block(self.order, |block| {
            let first = Segment::unsplit(self.launch.corner(block), self.width());
            self.run_fissioned(fission, &first, &|visit| {
                self.for_each_gang_of(block, visit)
            });
        });
    }

    fn run_groups_of_blocks(&self, fission: &Fission) {
        let (b, launch, [first, end]) = (self.program.b, self.launch, self.launch.range());
        let [x, y, z] = launch.block_dim;
        let in_row = b.udiv(b.add(x, b.sub(self.width(), b.i64(1))), self.width());
        let have_room = b.udiv(b.i64(fission.gangs.into()), b.mul(in_row, b.mul(y, z)));
        let most = b.umin(have_room, b.i64(fission.blocks.into()));
        b.count(first, end, |leader| {
            let blocks = b.umin(most, b.sub(end, leader));
            let block = |place| launch.block(BlockOrder::Rows, b.add(leader, place));
            let first = Segment::unsplit(launch.corner(block(b.i64(0))), self.width());
            self.run_fissioned(fission, &first, &|visit| {
                b.for_each(b.i64(0), blocks, |place| {
                    launch.for_each_segment_of(block(place), |mut first, length| {
                        first.shared =
                            b.offset(first.shared, place, launch.layout.static_shared_bytes);
                        self.for_each_gang(&Segment::unsplit(first, length), visit)
                    })
                })
            });
            b.add(leader, blocks)
        });
    }

    fn run_groups_of_threads(&self, fission: &Fission) {
        let (b, most) = (self.program.b, fission.gangs * self.plan.width);
        self.for_each_segment(|segment| {
            b.count(b.i64(0), segment.length, |done| {
                let mut group = segment.after(b, done);
                group.length = b.umin(group.length, b.i64(most.into()));
                self.run_fissioned(fission, &group, &|visit| self.for_each_gang(&group, visit));
                b.add(done, group.length)
            })
        });
    }

    /// Runs the outer code of a block or group, which starts with the segment `first`.
    fn run_fissioned(&self, fission: &Fission, first: &Segment<'c>, each_gang: EachGang<'_, 'c>) {
        let (b, launch) = (self.program.b, self.launch);
        let fissioned = FissionedBlock::new(b, fission, each_gang);
        let emitter = self.full_gang(first, b.i64(0));
        launch.finish(emitter.run_outer_code(&launch.args, &fissioned));
    }

    fn run_coroutines(&self) {
        let launch = self.launch;
        let scheduler = Scheduler::new(self.program.b, launch, self.thread.isa, Granularity::Gangs);
        let begin = |start| {
            scheduler.start(self.inputs(start), |coroutine, inputs| {
                self.emit_gang(&self.thread.in_coroutine(coroutine), inputs)
            })
        };
        launch.for_each_block(self.order, |block| {
            scheduler.run(|| self.for_each_gang_of(block, begin))
        });
    }

    fn for_each_gang_of(&self, block: [Val<'c>; 3], visit: impl FnOnce(GangStart<'c>)) {
        self.launch.for_each_segment_of(block, |first, length| {
            self.for_each_gang(&Segment::unsplit(first, length), visit)
        });
    }

    /// The emitter of a gang whose lanes are all active.
    fn full_gang(&self, segment: &Segment<'c>, done: Val<'c>) -> Emitter<'a, 'c> {
        let start = self.start(segment, done, self.all_lanes());
        Emitter::new(self.plan, self.program, self.thread, start)
    }

    /// Visits the segments of the launch, divided further at the plan's splits.
    fn for_each_segment(&self, visit: impl FnOnce(Segment<'c>)) {
        let b = self.program.b;
        self.launch.for_each_segment(self.order, |first, length| {
            if self.plan.splits.is_empty() {
                return visit(Segment::unsplit(first, length));
            }
            b.count(b.i64(0), length, |done| {
                let mut segment = Segment::unsplit(first.advanced(b, done), b.sub(length, done));
                for &split in &self.plan.splits {
                    let query = ImplicitParam::Query(split.query);
                    let index = self.launch.implicit_arg(&segment.first, query);
                    let divisor = self.divisor(split);
                    let remainder = b.urem(index, divisor);
                    segment.length = b.umin(segment.length, b.sub(divisor, remainder));
                    segment.div_rems.push([b.udiv(index, divisor), remainder]);
                }
                let next = b.add(done, segment.length);
                visit(segment);
                next
            });
        });
    }

    /// A kernel panics before it divides by zero, so a zero divisor is replaced by one that splits
    /// nothing.
    fn divisor(&self, split: IndexSplit) -> Val<'c> {
        let b = self.program.b;
        let divisor = match split.divisor {
            Operand::Const(ty, bits) => b.constant(ty, bits),
            param => {
                let at = (self.plan.function.params.iter()).position(|&one| param == one.into());
                self.launch.args[at.expect("a divisor is a constant or a parameter")]
            }
        };
        b.select(b.is_zero(divisor), b.i64(u64::MAX), divisor)
    }

    fn for_each_gang(&self, segment: &Segment<'c>, visit: impl FnOnce(GangStart<'c>)) {
        let (b, length) = (self.program.b, segment.length);
        b.count(b.i64(0), length, |done| {
            let mask = match self.plan.has_whole_gangs {
                true => self.all_lanes(),
                false => low_lanes(b, b.sub(length, done), self.plan.width),
            };
            visit(self.start(segment, done, mask));
            b.add(done, self.width())
        });
    }

    /// The gang that begins `done` threads into a segment.
    fn start(&self, segment: &Segment<'c>, done: Val<'c>, mask: Val<'c>) -> GangStart<'c> {
        let (b, rest) = (self.program.b, segment.after(self.program.b, done));
        let at = rest.first;
        // No launch has this many threads, and knowing that lets LLVM remove the tests for
        // wrapping.
        for index in [at.index, at.global[0]] {
            b.intrinsic("llvm.assume", &[], &[b.ult(index, b.i64(1 << 63))]);
        }
        let mut wanted = (self.program)
            .implicit_params(self.program.summary.kernel.entry)
            .to_vec();
        if self.plan.is_transposed {
            let asked = Axis::ALL
                .into_iter()
                .flat_map(|axis| [Query::GlobalIdx(axis), Query::GlobalDim(axis)]);
            wanted.extend(asked.map(ImplicitParam::Query));
        }
        GangStart {
            implicit: self.launch.implicit_args(&at, &wanted),
            mask,
            div_rems: rest.div_rems.concat(),
        }
    }

    fn width(&self) -> Val<'c> {
        self.program.b.i64(self.plan.width.into())
    }

    fn all_lanes(&self) -> Val<'c> {
        let b = self.program.b;
        b.int(b.int_ty(self.plan.width), u128::MAX)
    }
}
