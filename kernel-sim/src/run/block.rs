//! One block: its warps, its barriers, and whether it is making progress.

use super::locate::BlockState;
use super::machine::{Job, Machine, Outcome};
use super::warp::{State, Warp};
use crate::check::{Event, Threads};
use crate::program::{BarrierKind, Lanes, Op, Pc, WARP_SIZE};
use crate::{Checks, FaultKind, Site};
use std::hash::{DefaultHasher, Hash, Hasher};

pub const BARRIERS: usize = 16;
/// The length of a warp's time slice, roughly in instructions.
const FUEL: i64 = 4096;
/// Looking for a repeated state is expensive, so it happens once in this many slices without a store.
const SLICES_PER_CHECK: u64 = 8;
const MAX_REPORTED_SITES: usize = 4;

/// What a block did in a time slice, ordered from the least progress to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Progress {
    /// It is back in a state that it was in before, and only another block's store can free it.
    Repeating,
    /// It keeps reading atomically, perhaps waiting for another block.
    Polling,
    Working,
}

/// The warps that have reached a barrier, as bits.
#[derive(Clone, Copy, Default)]
struct Arrivals {
    warps: u32,
    /// How many it waits for, if not the whole block.
    expected: Option<u32>,
    /// The event of the warps that arrived without waiting, by `bar.arrive`.
    passed: Event,
}

/// Brent's cycle detection, over the states since memory last changed.
#[derive(Default)]
struct CycleDetector {
    changes: u64,
    slices: u64,
    remembered: Option<u64>,
    is_repeating: bool,
}

pub struct Block {
    state: BlockState,
    warps: Vec<Warp>,
    barriers: [Arrivals; BARRIERS],
    cycles: CycleDetector,
}

impl Block {
    pub fn new(job: &Job, index: u64) -> Block {
        let threads = job.shape.threads_per_block() as usize;
        let warps = (0..threads.div_ceil(WARP_SIZE)).map(|warp| {
            let missing = ((warp + 1) * WARP_SIZE).saturating_sub(threads);
            Warp::new(job.kernel, warp, Lanes(u32::MAX >> missing))
        });
        Block {
            state: BlockState::new(job, index),
            warps: warps.collect(),
            barriers: Default::default(),
            cycles: CycleDetector::default(),
        }
    }

    pub fn has_ended(&self) -> bool {
        self.live_warps() == 0
    }

    fn live_warps(&self) -> u32 {
        self.warps.iter().fold(0, |live, warp| {
            live | u32::from(!warp.live.is_empty()) << warp.index
        })
    }

    /// Runs until every warp has ended, waits or is out of fuel.
    pub fn run_slice(&mut self, machine: &mut Machine) -> Outcome<Progress> {
        if self.cycles.is_repeating && self.cycles.changes == machine.changes {
            return Ok(Progress::Repeating);
        }
        self.warps.iter_mut().for_each(|warp| warp.refuel(FUEL));
        while self
            .warps
            .iter()
            .any(|warp| warp.fuel > 0 && warp.is_ready())
        {
            for index in 0..self.warps.len() {
                if self.warps[index].fuel > 0 && self.warps[index].is_ready() {
                    self.warps[index].run(machine, &mut self.state)?;
                    self.note_arrival(machine, index);
                    self.open_barriers(machine)?;
                }
            }
        }
        if self.has_ended() {
            return Ok(Progress::Working);
        }
        if !self.warps.iter().any(Warp::is_ready) {
            let detail = "every thread that is left in the block waits for another";
            return Err(machine.job.fault(
                FaultKind::Deadlock,
                detail,
                self.stopped_sites(&machine.job),
            ));
        }
        Ok(if self.is_repeating(machine.changes) {
            Progress::Repeating
        } else if self.warps.iter().any(|warp| warp.has_polled) {
            Progress::Polling
        } else {
            Progress::Working
        })
    }

    /// A warp arrives when all its lanes that have not ended are at one barrier.
    fn note_arrival(&mut self, machine: &mut Machine, index: usize) {
        let warp = &mut self.warps[index];
        let Some(&first) = warp.groups.first() else {
            return;
        };
        let State::AtBarrier { number, warps } = first.state else {
            return;
        };
        if warp.groups.iter().any(|group| group.state != first.state) {
            return;
        }
        let arrivals = &mut self.barriers[usize::from(number)];
        arrivals.warps |= 1 << index;
        arrivals.expected = warps;
        if let Op::Barrier(barrier) = &machine.job.program.code[first.pc as usize].op
            && let BarrierKind::Arrive = barrier.kind
        {
            let event = warp.meet(&mut machine.order, self.state.number, warp.live);
            arrivals.passed = machine.order.join(arrivals.passed, event);
            warp.resume(warp.live);
        }
    }

    fn open_barriers(&mut self, machine: &mut Machine) -> Outcome {
        let live = self.live_warps();
        for number in 0..BARRIERS {
            let Arrivals {
                warps, expected, ..
            } = self.barriers[number];
            let is_full = live & !warps == 0
                || expected.is_some_and(|expected| warps.count_ones() >= expected);
            if warps != 0 && is_full {
                self.open(machine, number)?;
            }
        }
        Ok(())
    }

    fn open(&mut self, machine: &mut Machine, number: usize) -> Outcome {
        let arrivals = std::mem::take(&mut self.barriers[number]);
        if arrivals.expected.is_none() && machine.job.checks == Checks::All {
            self.check_same_barrier(&machine.job)?;
        }
        let waits_here = |warp: &&mut Warp| {
            let is_here = |state| matches!(state, State::AtBarrier { number: at, .. } if usize::from(at) == number);
            arrivals.warps >> warp.index & 1 == 1
                && warp.groups.iter().all(|group| is_here(group.state))
        };
        let mut waiting: Vec<&mut Warp> = self.warps.iter_mut().filter(waits_here).collect();
        let (block, order) = (self.state.number, &mut machine.order);
        let event = if arrivals.expected.is_none() {
            let events = waiting
                .iter()
                .flat_map(|warp| warp.threads.iter().map(|thread| thread.view.latest));
            self.state.last_barrier = order.meet(Threads::Block(block), events);
            self.state.last_barrier
        } else {
            waiting.iter_mut().fold(arrivals.passed, |all, warp| {
                let event = warp.meet(order, block, warp.live);
                order.join(all, event)
            })
        };
        let program = machine.job.program;
        let true_votes = waiting.iter().map(|warp| warp.barrier_votes(program)).sum();
        let voters = waiting.iter().map(|warp| warp.live.size()).sum();
        for warp in waiting {
            warp.threads
                .iter_mut()
                .for_each(|thread| thread.view.latest = event);
            warp.write_barrier_tally(program, true_votes, voters);
            warp.resume(warp.live);
        }
        Ok(())
    }

    /// A barrier that is not `.aligned` may be met at several instructions, since a compiler may copy
    /// it. They must still come from one place in the source.
    fn check_same_barrier(&self, job: &Job) -> Outcome {
        let program = job.program;
        let is_aligned = |pc: Pc| matches!(&program.code[pc as usize].op, Op::Barrier(barrier) if barrier.aligned);
        let source = |pc: Pc| program.lines.source(program.origins[pc as usize]);
        let differ = |a, b| {
            let sources_differ = |a: Vec<_>, b: Vec<_>| !a.is_empty() && !b.is_empty() && a != b;
            a != b && (is_aligned(a) || is_aligned(b) || sources_differ(source(a), source(b)))
        };
        let mut positions = self
            .warps
            .iter()
            .flat_map(|warp| &warp.groups)
            .map(|group| group.pc);
        if positions
            .next()
            .is_some_and(|first| positions.any(|other| differ(first, other)))
        {
            let detail = "the threads of a block wait at different barriers";
            return Err(job.fault(
                FaultKind::MismatchedBarrier,
                detail,
                self.stopped_sites(job),
            ));
        }
        Ok(())
    }

    fn is_repeating(&mut self, changes: u64) -> bool {
        if self.cycles.changes != changes {
            self.cycles = CycleDetector {
                changes,
                ..CycleDetector::default()
            };
        }
        self.cycles.slices += 1;
        if self.cycles.slices.is_multiple_of(SLICES_PER_CHECK) {
            let mut hasher = DefaultHasher::new();
            self.warps
                .iter()
                .for_each(|warp| warp.hash_state(&mut hasher));
            self.barriers
                .map(|arrivals| arrivals.warps)
                .hash(&mut hasher);
            let state = Some(hasher.finish());
            self.cycles.is_repeating = self.cycles.remembered == state;
            if self.cycles.slices.is_power_of_two() {
                self.cycles.remembered = state;
            }
        }
        self.cycles.is_repeating
    }

    /// One thread from each of the first few places where threads are stopped.
    pub fn stopped_sites(&self, job: &Job) -> Vec<Site> {
        let (mut seen, mut sites) = (Vec::new(), Vec::new());
        for (warp, group) in self
            .warps
            .iter()
            .flat_map(|warp| warp.groups.iter().map(move |group| (warp, group)))
        {
            if sites.len() < MAX_REPORTED_SITES && !seen.contains(&group.pc) {
                seen.push(group.pc);
                let action = match group.state {
                    State::Ready => "loop",
                    State::AtBarrier { .. } => "wait at a barrier",
                    State::AtCollective { .. } | State::Gathering => "wait at a warp operation",
                };
                sites.push(warp.site(job, action, self.state.index, group.lanes.first(), group.pc));
            }
        }
        sites
    }
}
