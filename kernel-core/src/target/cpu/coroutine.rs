//! Runs the members of a block, threads or gangs, as coroutines that wait for each other.

use inkwell::attributes::Attribute;

use super::body::Inputs;
use super::host::InstructionSet;
use super::launch::Launch;
use crate::ir::WARP_SIZE;
use crate::ir::{Op, Scope, ShuffleKind, Type};
use crate::target::llvm::{BasicBlock, Builder, Odds, Place, Val, Variable};
use crate::target::lower::Exits;

const MAX_MEMBERS: u64 = crate::abi::MAX_BLOCK_THREADS as u64;
/// The fewest threads that are worth a gang.
pub const MIN_GANG: u32 = 8;
/// In the symbol of a coroutine that is a gang.
const GANG_MARK: &str = ".gang";

/// The arrays of the board that a block's members share, by their offsets.
#[derive(Clone, Copy)]
#[repr(u64)]
enum Column {
    /// Each member's [`Status`].
    Status = 0,
    /// What each thread offers to its warp, or zero.
    Offers = 4 * MAX_MEMBERS,
    /// The offers of the warp that is being resumed, as they were before any lane moved on.
    Exchange = 8 * MAX_MEMBERS,
    /// Each member's coroutine.
    Handles = 8 * MAX_MEMBERS + 4 * WARP_SIZE as u64,
}
const BOARD_BYTES: u64 = Column::Handles as u64 + 8 * MAX_MEMBERS;

#[derive(Clone, Copy)]
enum Status {
    Ended,
    AtBlockBarrier,
    AtWarpBarrier,
    Spinning,
    Panicked,
}

/// What the members of a team are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Members {
    Threads,
    /// Threads that also wait for their warps.
    ThreadsInWarps,
    /// Gangs, each of which stands for at least [`MIN_GANG`] threads of the block.
    Gangs,
}

#[derive(Clone, Copy)]
struct Board<'c>(Val<'c>);

impl<'c> Board<'c> {
    fn cell(self, b: &Builder<'c>, column: Column, member: Val<'c>) -> Val<'c> {
        let size = if let Column::Handles = column { 8 } else { 4 };
        b.offset_in_bounds(b.field(self.0, column as u64), member, size)
    }

    fn has(self, b: &Builder<'c>, member: Val<'c>, status: Status) -> Val<'c> {
        let current = b.load(b.ty(Type::I32), self.cell(b, Column::Status, member), 4);
        b.eq(current, b.i32(status as u32))
    }

    /// The cells of the warp that starts at `first`.
    fn warp(self, b: &Builder<'c>, column: Column, first: Val<'c>) -> Val<'c> {
        b.load(
            b.vector_ty(b.ty(Type::I32), WARP_SIZE),
            self.cell(b, column, first),
            4,
        )
    }
}

/// Starts and resumes the members of a block.
pub struct Team<'a, 'c> {
    b: &'a Builder<'c>,
    launch: &'a Launch<'a, 'c>,
    isa: &'a InstructionSet,
    kind: Members,
    board: Board<'c>,
    started: Variable<'c>,
}

impl<'a, 'c> Team<'a, 'c> {
    pub fn new(
        b: &'a Builder<'c>,
        launch: &'a Launch<'a, 'c>,
        isa: &'a InstructionSet,
        kind: Members,
    ) -> Team<'a, 'c> {
        Team {
            b,
            launch,
            isa,
            kind,
            board: Board(b.stack(b.bytes_ty(BOARD_BYTES), 64)),
            started: Variable::new(b, b.i64(0)),
        }
    }

    /// Runs one block, whose members `start_all` starts in order.
    pub fn run(&self, start_all: impl FnOnce()) {
        let (b, zero) = (self.b, self.b.i64(0));
        self.started.set(b, zero);
        start_all();
        let members = self.started.get(b);
        if self.kind == Members::ThreadsInWarps {
            // A last warp that is short has no offers from its missing lanes.
            let nothing = b.int(b.vector_ty(b.ty(Type::I32), WARP_SIZE), 0);
            b.store(self.board.cell(b, Column::Offers, members), nothing, 4);
        }
        // After each step every member waits, spins or has ended. Those that wait may go on once
        // none of their warp or block spins.
        b.repeat(|| {
            if self.kind == Members::ThreadsInWarps {
                b.count(zero, members, |first| {
                    let end = b.umin(b.add(first, b.i64(WARP_SIZE.into())), members);
                    b.repeat(|| {
                        self.unless_spinning(first, end, || {
                            let offers = self.board.warp(b, Column::Offers, first);
                            b.store(self.board.cell(b, Column::Exchange, zero), offers, 4);
                            self.resume_all(first, end, Status::AtWarpBarrier)
                        })
                    });
                    end
                });
            }
            let open_barrier = || self.resume_all(zero, members, Status::AtBlockBarrier);
            if !self.launch.layout.spins {
                return open_barrier();
            }
            let pause = || {
                self.launch.pause();
                self.resume_all(zero, members, Status::Spinning)
            };
            b.choose(
                self.any_spins(zero, members),
                Odds::Unknown,
                pause,
                open_barrier,
            )
        });
    }

    fn any_spins(&self, first: Val<'c>, end: Val<'c>) -> Val<'c> {
        let (b, any) = (self.b, Variable::new(self.b, self.b.bool(false)));
        b.for_each(first, end, |member| {
            any.set(
                b,
                b.or(any.get(b), self.board.has(b, member, Status::Spinning)),
            )
        });
        any.get(b)
    }

    /// Gives false if a member in `first..end` spins, and otherwise what `step` does.
    fn unless_spinning(
        &self,
        first: Val<'c>,
        end: Val<'c>,
        step: impl FnOnce() -> Val<'c>,
    ) -> Val<'c> {
        match self.launch.layout.spins {
            true => (self.b).choose(
                self.any_spins(first, end),
                Odds::Unknown,
                || self.b.bool(false),
                step,
            ),
            false => step(),
        }
    }

    /// Resumes each member in `first..end` that has `status`, and says whether there was one.
    fn resume_all(&self, first: Val<'c>, end: Val<'c>, status: Status) -> Val<'c> {
        let (b, board) = (self.b, self.board);
        let any = Variable::new(b, b.bool(false));
        b.for_each(first, end, |member| {
            b.when(board.has(b, member, status), Odds::Unknown, || {
                let handle = b.load(b.ty(Type::Ptr), board.cell(b, Column::Handles, member), 8);
                b.intrinsic("llvm.coro.resume", &[], &[handle]);
                self.launch.stop_if(board.has(b, member, Status::Panicked));
                any.set(b, b.bool(true));
            });
        });
        any.get(b)
    }

    /// Runs the next member up to its first wait. `write` gives its code.
    pub fn start(
        &self,
        inputs: Inputs<'c>,
        write: impl FnOnce(Member<'c>, &Inputs<'c>) -> Exits<'c>,
    ) {
        let (b, number) = (self.b, self.started.get(self.b));
        let mark = if self.kind == Members::Gangs {
            GANG_MARK
        } else {
            ".thread"
        };
        let name = format!("{}{mark}", self.isa.name);
        let place = [self.board.0, number, self.launch.spare_scratch()];
        let (function, _) = inputs.call_apart(b, &name, (&place, &[]), |inputs, place| {
            let member = Member::begin(b, Board(place[0]), place[1], place[2], self.kind);
            member.finish(b, write(member, &inputs));
        });
        b.attribute(function, Place::Function, "presplitcoroutine", 0);
        self.isa.prepare(b, function);
        self.launch
            .stop_if(self.board.has(b, number, Status::Panicked));
        self.started.set(b, b.add(number, b.i64(1)));
    }
}

/// A coroutine, from the inside.
#[derive(Clone, Copy)]
pub struct Member<'c> {
    board: Board<'c>,
    number: Val<'c>,
    kind: Members,
    handle: Val<'c>,
    /// Returns to the team.
    exit: BasicBlock<'c>,
}

impl<'c> Member<'c> {
    fn begin(
        b: &Builder<'c>,
        board: Board<'c>,
        number: Val<'c>,
        frames: Val<'c>,
        kind: Members,
    ) -> Member<'c> {
        let handle = b.start_coroutine(|size, align| {
            let padding = |at| b.and(b.sub(b.i64(0), at), b.sub(align, b.i64(1)));
            let start = padding(b.reinterpret(frames, b.ty(Type::I64)));
            let stride = b.add(size, padding(size));
            b.offset(frames, b.add(start, b.mul(number, stride)), 1)
        });
        b.store(board.cell(b, Column::Handles, number), handle, 8);
        Member {
            board,
            number,
            kind,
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

    fn post(self, b: &Builder<'c>, status: Status, offer: Val<'c>) {
        let cell = |column| self.board.cell(b, column, self.number);
        b.store(cell(Column::Status), b.i32(status as u32), 4);
        if self.kind == Members::ThreadsInWarps {
            b.store(cell(Column::Offers), offer, 4);
        }
    }

    fn wait(self, b: &Builder<'c>, status: Status, offer: Val<'c>) {
        self.post(b, status, offer);
        b.suspend(self.exit);
    }

    pub fn wait_for_block(self, b: &Builder<'c>) {
        self.wait(b, Status::AtBlockBarrier, b.i32(0));
    }

    /// Lets the other members run.
    pub fn pause(self, b: &Builder<'c>) {
        self.wait(b, Status::Spinning, b.i32(0));
    }

    /// Runs a barrier, shuffle or ballot of a member that is one thread.
    pub fn cooperate(self, b: &Builder<'c>, op: &Op, args: &[Val<'c>]) -> Option<Val<'c>> {
        if *op == Op::Barrier(Scope::Block) {
            self.wait_for_block(b);
            return None;
        }
        let word = b.ty(Type::I32);
        let offer = args
            .first()
            .map_or(b.i32(0), |&value| b.uresize(value, word));
        self.wait(b, Status::AtWarpBarrier, offer);
        match *op {
            Op::Shuffle { kind, .. } => {
                let lane = b.and(b.uresize(self.number, word), b.i32(WARP_SIZE - 1));
                let source = b.uresize(shuffle_source(b, kind, lane, args[1]), b.ty(Type::I64));
                Some(b.load(word, self.board.cell(b, Column::Exchange, source), 4))
            }
            Op::Ballot(_) => {
                let votes = self.board.warp(b, Column::Exchange, b.i64(0));
                Some(b.reinterpret(b.is_nonzero(votes), word))
            }
            _ => None,
        }
    }
}

/// The lane that a shuffle reads.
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
    b.select(
        b.ult(source, b.int_like(lane, WARP_SIZE.into())),
        source,
        lane,
    )
}

/// The room that coroutines take for each thread.
#[derive(Clone, Copy, Default)]
pub struct Frame {
    pub size: u64,
    pub align: u64,
}

/// Reads the frames that LLVM laid out, from the parameters of the functions that resume them.
pub fn largest_frame(b: &Builder) -> Frame {
    let mut largest = Frame::default();
    for function in b.module.get_functions() {
        let name = function.get_name().to_string_lossy();
        if name.ends_with(".resume") && function.count_basic_blocks() > 0 {
            let number = |name| {
                let kind = Attribute::get_named_enum_kind_id(name);
                let attribute = function.get_enum_attribute(Place::Param(0), kind);
                attribute.expect("LLVM describes a frame").get_enum_value()
            };
            let align = number("align");
            let threads = if name.contains(GANG_MARK) {
                MIN_GANG
            } else {
                1
            };
            let size = number("dereferenceable").next_multiple_of(align);
            largest.size = largest.size.max(size.div_ceil(threads.into()));
            largest.align = largest.align.max(align);
        }
    }
    largest
}
