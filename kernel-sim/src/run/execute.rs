//! The inner loop: one group of lanes, one instruction after another.

use super::block::BARRIERS;
use super::locate::BlockState;
use super::machine::{Machine, Outcome};
use super::warp::{Group, State, Warp};
use crate::program::{
    Barrier, Lanes, Op, Pc, Predicate, Register, Row, Source, Special, WARP_SIZE, address,
};
use crate::{Fault, FaultKind};

pub struct Executor<'a, 'm> {
    pub machine: &'a mut Machine<'m>,
    pub block: &'a mut BlockState,
    pub warp: &'a mut Warp,
    /// Not among the warp's groups while it runs.
    pub group: Group,
}

impl Executor<'_, '_> {
    /// Runs until the group splits, waits, ends, reaches `rejoin_at` or loops with no fuel left.
    pub fn run(mut self, rejoin_at: Pc) -> Outcome {
        let program = self.machine.job.program;
        let (all, size) = (self.group.lanes, u64::from(self.group.lanes.size()));
        let mut result: Row = [0; WARP_SIZE];
        if self.machine.counters.thread_instructions > self.machine.job.instruction_limit {
            return Err(self.fault(
                FaultKind::InstructionLimit,
                "the kernel is still running",
                "run",
                all.first(),
            ));
        }
        while self.group.pc < rejoin_at {
            let instruction = &program.code[self.group.pc as usize];
            if instruction.counted {
                self.machine.counters.warp_instructions += 1;
                self.machine.counters.thread_instructions += size;
            }
            self.warp.fuel -= 1;
            let lanes = instruction
                .predicate
                .map_or(all, |predicate| self.passing(predicate));
            match &instruction.op {
                _ if lanes.is_empty() => {}
                Op::Compute {
                    dest,
                    sources: [a, b, c, d],
                    function,
                } => {
                    function.apply(
                        [self.row(*a), self.row(*b), self.row(*c), self.row(*d)],
                        lanes,
                        &mut result,
                    );
                    self.write(*dest, lanes, |lane| result[lane]);
                }
                &Op::Special { dest, which } => {
                    lanes.for_each(|lane| result[lane] = self.special(which, lane));
                    self.write(dest, lanes, |lane| result[lane]);
                }
                Op::Load { access, dests } => self.load(access, dests, lanes)?,
                Op::Store { access, values } => self.store(access, values, lanes)?,
                Op::Atomic {
                    access,
                    dest,
                    operands,
                    update,
                } => self.atomic(access, *dest, *operands, update, lanes)?,
                Op::Fence => self.fence(lanes),
                Op::Matrix(op) if lanes == Lanes::ALL => self.matrix(op)?,
                Op::StartCopy(copy) => self.start_copies(copy, lanes)?,
                Op::CommitCopies => self.commit_copies(lanes),
                &Op::WaitForCopies { pending } => self.wait_for_copies(pending, lanes)?,
                Op::Nothing => {}
                Op::Sleep => self.warp.fuel = 0,
                &Op::Branch(target) if lanes == all => {
                    let is_backward = std::mem::replace(&mut self.group.pc, target) >= target;
                    if is_backward && self.warp.fuel <= 0 {
                        break;
                    }
                    continue;
                }
                op => {
                    self.jump(all.without(lanes), self.group.pc + 1);
                    self.group.lanes = lanes;
                    return self.transfer(op);
                }
            }
            self.group.pc += 1;
        }
        self.warp.put(self.group);
        Ok(())
    }

    /// Carries out an operation that moves the group, and hands its lanes back to the warp.
    fn transfer(&mut self, op: &Op) -> Outcome {
        match op {
            &Op::Branch(pc) => self.jump(self.group.lanes, pc),
            Op::BranchIndexed { index, targets } => {
                for (lanes, index) in self.partition(*index) {
                    let Some(&pc) = targets.get(index as usize) else {
                        let detail =
                            format!("branch to entry {index} of a table of {}", targets.len());
                        return Err(self.fault(FaultKind::Trap, detail, "branch", lanes.first()));
                    };
                    self.jump(lanes, pc);
                }
            }
            Op::Call(call) => self.call(call)?,
            Op::Return => self.leave_function(),
            Op::Exit => self.warp.live = self.warp.live.without(self.group.lanes),
            Op::Barrier(barrier) => self.wait_at_barrier(barrier)?,
            Op::Matrix(_) => {
                // It is counted when the whole warp runs it.
                self.machine.counters.warp_instructions -= 1;
                self.machine.counters.thread_instructions -= u64::from(self.group.lanes.size());
                self.wait(self.group.lanes, State::Gathering);
            }
            Op::Collective(collective) => {
                for (lanes, members) in self.partition(collective.members) {
                    let members = Lanes(members as u32);
                    if let Some(lane) = lanes.without(members).next() {
                        let detail =
                            format!("lane {lane} is not in its own mask {:#010x}", members.0);
                        return Err(self.fault(
                            FaultKind::MismatchedBarrier,
                            detail,
                            "warp operation",
                            lane,
                        ));
                    }
                    self.wait(lanes, State::AtCollective { members });
                }
            }
            _ => {
                return Err(self.fault(
                    FaultKind::Trap,
                    "the kernel gave up",
                    "trap",
                    self.group.lanes.first(),
                ));
            }
        }
        Ok(())
    }

    fn wait_at_barrier(&mut self, barrier: &Barrier) -> Outcome {
        for (lanes, number) in self.partition(barrier.number) {
            let threads = barrier
                .threads
                .map(|threads| self.row(threads)[lanes.first()] as u32);
            let is_whole_warps =
                |threads: u32| threads != 0 && threads.is_multiple_of(WARP_SIZE as u32);
            if number >= BARRIERS as u64 || !threads.is_none_or(is_whole_warps) {
                let detail =
                    "a barrier's number is below 16, and its count of threads is a multiple of 32";
                return Err(self.fault(
                    FaultKind::MismatchedBarrier,
                    detail,
                    "wait at a barrier",
                    lanes.first(),
                ));
            }
            let warps = threads.map(|threads| threads / WARP_SIZE as u32);
            let number = number as u8;
            self.wait(lanes, State::AtBarrier { number, warps });
        }
        Ok(())
    }

    /// Hands some of the group's lanes back to the warp, to go on at `pc`.
    pub fn jump(&mut self, lanes: Lanes, pc: Pc) {
        let frame = self.group.frame;
        self.warp.put(Group::ready(lanes, pc, frame));
    }

    /// Hands some of the group's lanes back to the warp, to wait at this instruction.
    fn wait(&mut self, lanes: Lanes, state: State) {
        let group = Group {
            state,
            ..self.group
        };
        self.warp.put(Group { lanes, ..group });
    }

    /// Writes a register of the current frame.
    #[inline]
    pub fn write(&mut self, dest: Register, lanes: Lanes, value: impl FnMut(usize) -> u64) {
        self.warp.write(self.group.frame, dest, lanes, value);
    }

    #[inline]
    pub fn row(&self, source: Source) -> &Row {
        self.warp
            .row(self.machine.job.program, self.group.frame, source)
    }

    #[inline]
    fn passing(&self, predicate: Predicate) -> Lanes {
        let set = self
            .row(predicate.source)
            .iter()
            .rev()
            .fold(0, |set, &value| set << 1 | value as u32 & 1);
        Lanes(self.group.lanes.0 & if predicate.runs_if { set } else { !set })
    }

    /// The group's lanes, gathered by their value of `source`.
    pub fn partition(&self, source: Source) -> impl Iterator<Item = (Lanes, u64)> + use<> {
        let (row, mut rest) = (*self.row(source), self.group.lanes);
        std::iter::from_fn(move || {
            let value = row[rest.first()];
            let lanes = rest.such_that(|lane| row[lane] == value);
            rest = rest.without(lanes);
            (!lanes.is_empty()).then_some((lanes, value))
        })
    }

    #[inline]
    fn special(&self, which: Special, lane: usize) -> u64 {
        let shape = &self.machine.job.shape;
        match which {
            Special::Thread(axis) => {
                self.machine.thread_indices[self.warp.index * WARP_SIZE + lane][axis].into()
            }
            Special::BlockSize(axis) => shape.block[axis].into(),
            Special::Block(axis) => self.block.position[axis].into(),
            Special::GridSize(axis) => shape.grid[axis].into(),
            Special::Lane => lane as u64,
            Special::Warp => self.warp.index as u64,
            Special::LaneMask { below, own, above } => {
                let part = |wanted, lanes: u64| if wanted { lanes } else { 0 };
                part(below, (1 << lane) - 1)
                    | part(own, 1 << lane)
                    | part(above, u64::MAX << lane << 1)
            }
            Special::ActiveMask => self.group.lanes.0.into(),
            Special::DynamicSharedBytes => shape.shared_bytes.into(),
            Special::Clock => self.machine.counters.warp_instructions,
            Special::Frame(offset) => {
                (address::STACK + u64::from(self.group.frame.first_byte)).wrapping_add(offset)
            }
        }
    }

    #[cold]
    pub fn fault(
        &self,
        kind: FaultKind,
        detail: impl Into<String>,
        action: &'static str,
        lane: usize,
    ) -> Box<Fault> {
        let job = &self.machine.job;
        job.fault(
            kind,
            detail,
            vec![
                self.warp
                    .site(job, action, self.block.index, lane, self.group.pc),
            ],
        )
    }
}
