//! One warp: its registers, and the groups that its lanes have split into.

use super::copy::Copies;
use super::execute::Executor;
use super::locate::BlockState;
use super::machine::{Job, Machine, Outcome};
use crate::Site;
use crate::check::{Event, Order, Threads, View};
use crate::memory::UNWRITTEN;
use crate::number::low_bits;
use crate::program::{
    BarrierKind, Function, Lanes, Op, Pc, Program, Register, Row, Source, WARP_SIZE,
};
use std::cmp::Reverse;
use std::hash::{Hash, Hasher};

/// The rows and the stack bytes of one call.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Frame {
    pub first_row: u32,
    pub end_row: u32,
    pub first_byte: u32,
    pub end_byte: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum State {
    Ready,
    AtBarrier {
        number: u8,
        warps: Option<u32>,
    },
    AtCollective {
        members: Lanes,
    },
    /// At a matrix instruction, until the whole warp is.
    Gathering,
}

/// Lanes that are at one instruction in one frame, and so can run it together.
#[derive(Clone, Copy, Hash)]
pub struct Group {
    pub lanes: Lanes,
    pub pc: Pc,
    pub frame: Frame,
    pub state: State,
}

impl Group {
    pub fn ready(lanes: Lanes, pc: Pc, frame: Frame) -> Group {
        Group {
            lanes,
            pc,
            frame,
            state: State::Ready,
        }
    }
}

/// A call that has not returned.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Activation {
    pub call: Pc,
    pub caller: Frame,
    pub callee: usize,
}

#[derive(Default)]
pub struct Thread {
    pub stack: Vec<u8>,
    pub calls: Vec<Activation>,
    pub view: View,
    pub copies: Copies,
}

pub struct Warp {
    pub index: usize,
    /// The lanes that have not ended.
    pub live: Lanes,
    pub groups: Vec<Group>,
    /// Lanes at different depths may use one row for different frames, as each has its own column.
    pub registers: Vec<Row>,
    /// Empty until the warp first runs.
    pub threads: Vec<Thread>,
    pub fuel: i64,
    /// Whether it has read atomically in this time slice without changing what it read.
    pub has_polled: bool,
    /// Lanes that spent a time slice polling, and so let the others go first.
    deferred: Lanes,
}

impl Warp {
    pub fn new(kernel: &Function, index: usize, lanes: Lanes) -> Warp {
        let frame = Frame {
            first_row: 0,
            end_row: kernel.register_bits.len() as u32,
            first_byte: 0,
            end_byte: kernel.frame_bytes as u32,
        };
        Warp {
            index,
            live: lanes,
            groups: vec![Group::ready(lanes, kernel.start, frame)],
            registers: Vec::new(),
            threads: Vec::new(),
            fuel: 0,
            has_polled: false,
            deferred: Lanes(0),
        }
    }

    pub fn is_ready(&self) -> bool {
        self.groups.iter().any(|group| group.state == State::Ready)
    }

    pub fn refuel(&mut self, fuel: i64) {
        (self.fuel, self.has_polled) = (fuel, false);
    }

    /// Runs until every lane has ended or waits, or the fuel is spent.
    pub fn run(&mut self, machine: &mut Machine, block: &mut BlockState) -> Outcome {
        if self.threads.is_empty() {
            self.registers = machine.free_registers.pop().unwrap_or_default();
            self.threads.resize_with(WARP_SIZE, Thread::default);
            self.make_room(machine.job.kernel, self.groups[0].frame, self.live);
        }
        while self.fuel > 0
            && let Some((group, rejoin_at)) = self.pick()
        {
            Executor {
                machine,
                block,
                warp: self,
                group,
            }
            .run(rejoin_at)?;
            self.complete_collectives(machine, block)?;
            self.check_gathering(&machine.job, block)?;
            if self.fuel <= 0 && self.has_polled {
                self.deferred.0 |= group.lanes.0;
            }
        }
        if self.live.is_empty() {
            machine
                .free_registers
                .push(std::mem::take(&mut self.registers));
        }
        Ok(())
    }

    /// Takes the group that is furthest behind, so that divergent lanes reconverge. Also returns
    /// the position from which another group will be further behind.
    fn pick(&mut self) -> Option<(Group, Pc)> {
        let is_eligible = |group: &Group, deferred| {
            group.state == State::Ready && !group.lanes.without(deferred).is_empty()
        };
        if !self
            .groups
            .iter()
            .any(|group| is_eligible(group, self.deferred))
        {
            self.deferred = Lanes(0);
        }
        let deferred = self.deferred;
        let eligible = self
            .groups
            .iter()
            .enumerate()
            .filter(|(_, group)| is_eligible(group, deferred));
        let (at, _) =
            eligible.min_by_key(|(_, group)| (Reverse(group.frame.first_row), group.pc))?;
        let group = self.groups.remove(at);
        let ahead = self.groups.iter().filter(|other| {
            other.state == State::Ready && other.frame == group.frame && other.pc > group.pc
        });
        Some((group, ahead.map(|other| other.pc).min().unwrap_or(Pc::MAX)))
    }

    /// Adds a group, merged with any that is in the same place.
    pub fn put(&mut self, group: Group) {
        let place = |group: &Group| (group.pc, group.frame, group.state);
        match self
            .groups
            .iter_mut()
            .find(|other| place(other) == place(&group))
        {
            Some(other) => other.lanes.0 |= group.lanes.0,
            None if group.lanes.is_empty() => {}
            None => self.groups.push(group),
        }
    }

    /// Lets the groups of these lanes go on from the instruction that they wait at.
    pub fn resume(&mut self, lanes: Lanes) {
        for group in std::mem::take(&mut self.groups) {
            let is_chosen = lanes.has(group.lanes.first());
            self.put(if is_chosen {
                Group::ready(group.lanes, group.pc + 1, group.frame)
            } else {
                group
            });
        }
    }

    /// A register starts with what an earlier warp or call left there, or else with a pattern.
    pub fn make_room(&mut self, function: &Function, frame: Frame, lanes: Lanes) {
        let present = self.registers.len() - frame.first_row as usize;
        let unwritten = |&bits| [u64::from_le_bytes([UNWRITTEN; 8]) & low_bits(bits); WARP_SIZE];
        (self.registers).extend(function.register_bits.iter().skip(present).map(unwritten));
        for lane in lanes {
            let stack = &mut self.threads[lane].stack;
            if stack.len() < frame.end_byte as usize {
                stack.resize(frame.end_byte as usize, UNWRITTEN);
            }
        }
    }

    #[inline]
    pub fn row<'a>(&'a self, program: &'a Program, frame: Frame, source: Source) -> &'a Row {
        match source {
            Source::Register(row) => &self.registers[(frame.first_row + row) as usize],
            Source::Constant(row) => &program.constants[row as usize],
        }
    }

    /// Writes the given lanes of a register, cut to its width.
    #[inline]
    pub fn write(
        &mut self,
        frame: Frame,
        dest: Register,
        lanes: Lanes,
        mut value: impl FnMut(usize) -> u64,
    ) {
        let (row, mask) = (
            &mut self.registers[(frame.first_row + dest.row) as usize],
            low_bits(dest.bits),
        );
        if lanes == Lanes::ALL {
            row.iter_mut()
                .enumerate()
                .for_each(|(lane, entry)| *entry = value(lane) & mask);
        } else {
            lanes.for_each(|lane| row[lane] = value(lane) & mask);
        }
    }

    pub fn as_threads(&self, block: u32, lanes: Lanes) -> Threads {
        Threads::Warp {
            block,
            warp: self.index as u8,
            lanes,
        }
    }

    /// Orders what these lanes have done before what they will do.
    pub fn meet(&mut self, order: &mut Order, block: u32, lanes: Lanes) -> Event {
        let event = order.meet(
            self.as_threads(block, lanes),
            lanes.map(|lane| self.threads[lane].view.latest),
        );
        lanes.for_each(|lane| self.threads[lane].view.latest = event);
        event
    }

    /// How many lanes have a true predicate at the `bar.red` that they wait at.
    pub fn barrier_votes(&self, program: &Program) -> u32 {
        let true_votes = self
            .groups
            .iter()
            .map(|group| match barrier_kind(program, group) {
                Some(BarrierKind::Reduce { predicate, .. }) => {
                    let row = self.row(program, group.frame, predicate);
                    group.lanes.such_that(|lane| row[lane] != 0).size()
                }
                _ => 0,
            });
        true_votes.sum()
    }

    pub fn write_barrier_tally(&mut self, program: &Program, true_votes: u32, voters: u32) {
        for index in 0..self.groups.len() {
            let group = self.groups[index];
            if let Some(BarrierKind::Reduce { tally, dest, .. }) = barrier_kind(program, &group) {
                self.write(group.frame, dest, group.lanes, |_| {
                    tally.of(true_votes, voters)
                });
            }
        }
    }

    /// Everything but memory that decides what the warp does next.
    pub fn hash_state(&self, hasher: &mut impl Hasher) {
        (&self.groups, self.deferred).hash(hasher);
        u64::hash_slice(self.registers.as_flattened(), hasher);
        self.threads
            .iter()
            .for_each(|thread| thread.calls.hash(hasher));
    }

    /// A lane's position, with the calls that led there.
    #[cold]
    pub fn site(&self, job: &Job, action: &'static str, block: u64, lane: usize, pc: Pc) -> Site {
        const MAX_CALLERS: usize = 16;
        let mut site = job.site(action, block, self.index * WARP_SIZE + lane, pc);
        let calls = self
            .threads
            .get(lane)
            .into_iter()
            .flat_map(|thread| thread.calls.iter().rev());
        for activation in calls.take(MAX_CALLERS) {
            site.source.extend(
                job.program
                    .lines
                    .source(job.program.origins[activation.call as usize]),
            );
        }
        site
    }
}

fn barrier_kind(program: &Program, group: &Group) -> Option<BarrierKind> {
    match &program.code[group.pc as usize].op {
        Op::Barrier(barrier) => Some(barrier.kind),
        _ => None,
    }
}
