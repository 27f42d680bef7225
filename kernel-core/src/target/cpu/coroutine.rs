//! Implements barriers and warp operations with coroutines.
//!
//! One host thread runs a whole block. Each thread of the block, or each gang in the vector tier,
//! is an LLVM coroutine that suspends where it must wait. LLVM's `coro-split` pass saves the values
//! that are live there in the coroutine's frame.
//!
//! ```text
//! thread:                            scheduler:
//!   store %mine, %x                    start each coroutine; it runs until it first suspends
//!   status = AtBlockBarrier            repeat
//!   suspend       ; the barrier          for each warp: while some are AtWarpBarrier, resume them
//!   %y = load %theirs                    resume those that are AtBlockBarrier
//!   status = Ended                     until none was resumed
//! ```
//!
//! Whenever the scheduler has control, every coroutine is suspended or has ended. So it can release
//! a barrier without counting arrivals, and a thread that has ended counts as having arrived.
//!
//! A shuffle or ballot is a warp barrier at which each thread also posts its operand. The scheduler
//! copies a warp's operands before it resumes the first lane, since that lane may post its next
//! operand before the other lanes have read this one.
//!
//! A loop that may wait for another thread's atomic write suspends now and then as `Spinning`. A
//! barrier is not released while one of its threads spins.

use inkwell::attributes::Attribute;

use super::isa::InstructionSet;
use super::launch::Launch;
use super::outline::Inputs;
use crate::abi::{MAX_BLOCK_THREADS, WARP_SIZE};
use crate::ir::{Op, Scope, ShuffleKind, Type};
use crate::target::llvm::{AttributeLoc, BasicBlock, Builder, Likelihood, Val, Variable};
use crate::target::lower::Exits;

const MAX_COROUTINES: u64 = MAX_BLOCK_THREADS as u64;
/// Appears in the symbol of a coroutine that runs a gang.
const GANG_MARK: &str = ".gang";

/// The arrays in a [`State`], by their offsets.
#[derive(Clone, Copy)]
#[repr(u64)]
enum Table {
    /// Each coroutine's [`Status`].
    Status = 0,
    /// Each thread's operand for the warp operation that it waits at, or zero.
    Operands = 4 * MAX_COROUTINES,
    /// A copy of the operands of the warp that is being resumed.
    Snapshot = 8 * MAX_COROUTINES,
    /// Each coroutine's handle.
    Handles = 8 * MAX_COROUTINES + 4 * WARP_SIZE as u64,
}
const STATE_BYTES: u64 = Table::Handles as u64 + 8 * MAX_COROUTINES;

/// Why a coroutine last gave up control.
#[derive(Clone, Copy)]
enum Status {
    Ended,
    AtBlockBarrier,
    AtWarpBarrier,
    Spinning,
    Panicked,
}

/// What each coroutine runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Granularity {
    Threads,
    /// Threads of a kernel that has warp operations.
    ThreadsInWarps,
    Gangs,
}

/// The address of the memory that the scheduler shares with its coroutines.
#[derive(Clone, Copy)]
struct State<'c>(Val<'c>);

impl<'c> State<'c> {
    fn entry(self, b: &Builder<'c>, table: Table, number: Val<'c>) -> Val<'c> {
        let size = if let Table::Handles = table { 8 } else { 4 };
        b.offset_in_bounds(b.field(self.0, table as u64), number, size)
    }

    fn has(self, b: &Builder<'c>, number: Val<'c>, status: Status) -> Val<'c> {
        let current = b.load(b.ty(Type::I32), self.entry(b, Table::Status, number), 4);
        b.eq(current, b.i32(status as u32))
    }

    /// Loads the entries of the warp that starts at `first`, as a vector.
    fn warp(self, b: &Builder<'c>, table: Table, first: Val<'c>) -> Val<'c> {
        let words = b.vector_ty(b.ty(Type::I32), WARP_SIZE);
        b.load(words, self.entry(b, table, first), 4)
    }
}

/// Starts and resumes the coroutines of a block.
pub struct Scheduler<'a, 'c> {
    b: &'a Builder<'c>,
    launch: &'a Launch<'a, 'c>,
    isa: &'a InstructionSet,
    granularity: Granularity,
    state: State<'c>,
    started: Variable<'c>,
}

impl<'a, 'c> Scheduler<'a, 'c> {
    pub fn new(
        b: &'a Builder<'c>,
        launch: &'a Launch<'a, 'c>,
        isa: &'a InstructionSet,
        granularity: Granularity,
    ) -> Scheduler<'a, 'c> {
        Scheduler {
            b,
            launch,
            isa,
            granularity,
            state: State(b.stack(b.bytes_ty(STATE_BYTES), 64)),
            started: Variable::new(b, b.i64(0)),
        }
    }

    /// Runs one block. `start_all` must call [`Scheduler::start`] for each of its threads or gangs,
    /// in order.
    pub fn run(&self, start_all: impl FnOnce()) {
        let (b, zero) = (self.b, self.b.i64(0));
        self.started.set(b, zero);
        start_all();
        let count = self.started.get(b);
        if self.granularity == Granularity::ThreadsInWarps {
            // The missing lanes of a partial last warp contribute zeros.
            let nothing = b.int(b.vector_ty(b.ty(Type::I32), WARP_SIZE), 0);
            b.store(self.state.entry(b, Table::Operands, count), nothing, 4);
        }
        // Each iteration runs every warp as far as the next block barrier, and then releases that
        // barrier.
        b.repeat(|| {
            if self.granularity == Granularity::ThreadsInWarps {
                b.count(zero, count, |first| {
                    let end = b.umin(b.add(first, b.i64(WARP_SIZE.into())), count);
                    b.repeat(|| {
                        self.unless_spinning(first, end, || {
                            let operands = self.state.warp(b, Table::Operands, first);
                            b.store(self.state.entry(b, Table::Snapshot, zero), operands, 4);
                            self.resume_all(first, end, Status::AtWarpBarrier)
                        })
                    });
                    end
                });
            }
            let release_barrier = || self.resume_all(zero, count, Status::AtBlockBarrier);
            if !self.launch.layout.spins {
                return release_barrier();
            }
            let pause = || {
                self.launch.pause();
                self.resume_all(zero, count, Status::Spinning)
            };
            let spins = self.any_spins(zero, count);
            b.choose(spins, Likelihood::Unknown, pause, release_barrier)
        });
    }

    fn any_spins(&self, first: Val<'c>, end: Val<'c>) -> Val<'c> {
        let (b, any) = (self.b, Variable::new(self.b, self.b.bool(false)));
        b.for_each(first, end, |number| {
            any.set(
                b,
                b.or(any.get(b), self.state.has(b, number, Status::Spinning)),
            )
        });
        any.get(b)
    }

    /// Returns false if a coroutine in `first..end` spins, and otherwise the result of `step`.
    fn unless_spinning(
        &self,
        first: Val<'c>,
        end: Val<'c>,
        step: impl FnOnce() -> Val<'c>,
    ) -> Val<'c> {
        if !self.launch.layout.spins {
            return step();
        }
        let (b, spins) = (self.b, self.any_spins(first, end));
        b.choose(spins, Likelihood::Unknown, || b.bool(false), step)
    }

    /// Resumes each coroutine in `first..end` that has `status`, and returns whether there was one.
    fn resume_all(&self, first: Val<'c>, end: Val<'c>, status: Status) -> Val<'c> {
        let (b, state) = (self.b, self.state);
        let any = Variable::new(b, b.bool(false));
        b.for_each(first, end, |number| {
            b.when(state.has(b, number, status), Likelihood::Unknown, || {
                let handle = b.load(b.ty(Type::Ptr), state.entry(b, Table::Handles, number), 8);
                b.intrinsic("llvm.coro.resume", &[], &[handle]);
                self.launch.stop_if(state.has(b, number, Status::Panicked));
                any.set(b, b.bool(true));
            });
        });
        any.get(b)
    }

    /// Starts the next coroutine, which runs until it first suspends. `write` emits its code.
    pub fn start(
        &self,
        inputs: Inputs<'c>,
        write: impl FnOnce(Coroutine<'c>, &Inputs<'c>) -> Exits<'c>,
    ) {
        let (b, number) = (self.b, self.started.get(self.b));
        let mark = match self.granularity {
            Granularity::Gangs => GANG_MARK,
            _ => ".thread",
        };
        let name = format!("{}{mark}", self.isa.name);
        let place = [self.state.0, number, self.launch.coroutine_frames()];
        let (function, _) = inputs.call_outlined(b, &name, (&place, &[]), |inputs, place| {
            let coroutine =
                Coroutine::begin(b, State(place[0]), place[1], place[2], self.granularity);
            coroutine.finish(b, write(coroutine, &inputs));
        });
        b.attribute(function, AttributeLoc::Function, "presplitcoroutine", 0);
        self.isa.prepare(b, function);
        self.launch
            .stop_if(self.state.has(b, number, Status::Panicked));
        self.started.set(b, b.add(number, b.i64(1)));
    }
}

/// Emits the code inside a coroutine that talks to the scheduler.
#[derive(Clone, Copy)]
pub struct Coroutine<'c> {
    state: State<'c>,
    number: Val<'c>,
    granularity: Granularity,
    handle: Val<'c>,
    /// The basic block that returns to the scheduler.
    exit: BasicBlock<'c>,
}

impl<'c> Coroutine<'c> {
    fn begin(
        b: &Builder<'c>,
        state: State<'c>,
        number: Val<'c>,
        frames: Val<'c>,
        granularity: Granularity,
    ) -> Coroutine<'c> {
        let handle = b.start_coroutine(|size, align| {
            let padding = |at| b.and(b.sub(b.i64(0), at), b.sub(align, b.i64(1)));
            let start = padding(b.reinterpret(frames, b.ty(Type::I64)));
            let stride = b.add(size, padding(size));
            b.offset(frames, b.add(start, b.mul(number, stride)), 1)
        });
        b.store(state.entry(b, Table::Handles, number), handle, 8);
        Coroutine {
            state,
            number,
            granularity,
            handle,
            exit: b.block(),
        }
    }

    fn finish(self, b: &Builder<'c>, exits: Exits<'c>) {
        for (exit, status) in [
            (exits.returned, Status::Ended),
            (exits.panicked, Status::Panicked),
        ] {
            if exit.land(b).is_some() {
                self.post(b, status, b.i32(0));
                b.jump(self.exit);
            }
        }
        b.enter(self.exit);
        b.leave_coroutine(self.handle);
    }

    fn post(self, b: &Builder<'c>, status: Status, operand: Val<'c>) {
        let entry = |table| self.state.entry(b, table, self.number);
        b.store(entry(Table::Status), b.i32(status as u32), 4);
        if self.granularity == Granularity::ThreadsInWarps {
            b.store(entry(Table::Operands), operand, 4);
        }
    }

    fn wait(self, b: &Builder<'c>, status: Status, operand: Val<'c>) {
        self.post(b, status, operand);
        b.suspend(self.exit);
    }

    pub fn wait_for_block(self, b: &Builder<'c>) {
        self.wait(b, Status::AtBlockBarrier, b.i32(0));
    }

    /// Lets the other coroutines run while this one spins.
    pub fn pause(self, b: &Builder<'c>) {
        self.wait(b, Status::Spinning, b.i32(0));
    }

    /// Emits a barrier, shuffle or ballot in a coroutine that runs one thread.
    pub fn cooperate(self, b: &Builder<'c>, op: &Op, args: &[Val<'c>]) -> Option<Val<'c>> {
        if *op == Op::Barrier(Scope::Block) {
            self.wait_for_block(b);
            return None;
        }
        let word = b.ty(Type::I32);
        let operand = args
            .first()
            .map_or(b.i32(0), |&value| b.uresize(value, word));
        self.wait(b, Status::AtWarpBarrier, operand);
        match *op {
            Op::Shuffle { kind, .. } => {
                let lane = b.and(b.uresize(self.number, word), b.i32(WARP_SIZE - 1));
                let source = b.uresize(shuffle_source(b, kind, lane, args[1]), b.ty(Type::I64));
                Some(b.load(word, self.state.entry(b, Table::Snapshot, source), 4))
            }
            Op::Ballot(_) => {
                let votes = self.state.warp(b, Table::Snapshot, b.i64(0));
                Some(b.reinterpret(b.is_nonzero(votes), word))
            }
            _ => None,
        }
    }
}

/// The lane that a shuffle reads, for one lane or for a vector of them.
pub fn shuffle_source<'c>(
    b: &Builder<'c>,
    kind: ShuffleKind,
    lane: Val<'c>,
    by: Val<'c>,
) -> Val<'c> {
    let source = match kind {
        ShuffleKind::Index => by,
        ShuffleKind::Up => b.sub(lane, by),
        ShuffleKind::Down => b.add(lane, by),
        ShuffleKind::Xor => b.xor(lane, by),
    };
    let is_in_warp = b.ult(source, b.int_like(lane, WARP_SIZE.into()));
    b.select(is_in_warp, source, lane)
}

/// The space that coroutine frames need for each thread of a block.
#[derive(Clone, Copy, Default)]
pub struct Frame {
    pub size: u64,
    pub align: u64,
}

/// Finds the largest frame. LLVM records its size in the attributes of the function that resumes a
/// coroutine. The frame of a gang is shared out between `threads_per_gang` threads.
pub fn largest_frame(b: &Builder, threads_per_gang: u32) -> Frame {
    let mut largest = Frame::default();
    for function in b.module.get_functions() {
        let name = function.get_name().to_string_lossy();
        if name.ends_with(".resume") && function.count_basic_blocks() > 0 {
            let number = |name| {
                let kind = Attribute::get_named_enum_kind_id(name);
                let attribute = function.get_enum_attribute(AttributeLoc::Param(0), kind);
                attribute.expect("LLVM describes a frame").get_enum_value()
            };
            let align = number("align");
            let is_gang = name.contains(GANG_MARK);
            let threads = if is_gang { threads_per_gang } else { 1 };
            let size = number("dereferenceable").next_multiple_of(align);
            largest.size = largest.size.max(size.div_ceil(threads.into()));
            largest.align = largest.align.max(align);
        }
    }
    largest
}
