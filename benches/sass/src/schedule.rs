//! Runs a block's warps, and counts their instructions.
//!
//! The count depends on which lanes run together. A warp starts as one group of lanes, and a branch
//! on which they disagree splits it. Groups merge only where the code tells them to: `BSSY` notes
//! the lanes of a group in a convergence barrier, and `BSYNC` holds each lane until all of those have
//! arrived, exited, or left by `BREAK`. `WARPSYNC` does the same for a mask in the code.

use anyhow::{Context, Result, anyhow, ensure};
use kernel_sim::Shape;

use crate::decode::{Control, Decoded, Machine, Operation, Program};
use crate::memory::{self, Memory, Stacks};
use crate::registers::{Mask, Registers, WARP_SIZE, ballot, indices, lanes};

const INSTRUCTION_BYTES: usize = 16;

/// Far more than a benchmark's warp executes, so that a misread loop is an error and not a hang.
const WARP_INSTRUCTION_LIMIT: u64 = 1 << 22;

/// Lanes that run together.
#[derive(Clone, Copy)]
struct Group {
    lanes: Mask,
    /// The index of their next instruction.
    pc: usize,
    wait: Option<Wait>,
}

/// What a group waits for.
#[derive(Clone, Copy, PartialEq)]
enum Wait {
    ConvergenceBarrier(usize),
    Lanes(Mask),
    Block,
}

struct Warp {
    registers: Registers,
    stacks: Stacks,
    /// Every lane that has not exited is in one group. The last group that is not waiting runs next.
    groups: Vec<Group>,
    convergence_barriers: [Mask; 16],
    executed: u64,
}

/// Returns the number of warp-level instructions.
pub fn run_block(
    program: &Program,
    shape: Shape,
    block_index: [u32; 3],
    constants: &Memory,
    global: &mut Memory,
) -> Result<u64> {
    let threads: Vec<_> = indices(shape.block).collect();
    let mut warps: Vec<_> = (threads.chunks(WARP_SIZE))
        .map(|threads| Warp::new(threads, block_index))
        .collect();
    let mut shared = memory::shared();
    // Each pass takes every warp to the block's next barrier.
    while warps.iter().any(|warp| !warp.groups.is_empty()) {
        for warp in &mut warps {
            while let Some(group) = warp.take_ready() {
                let (text, decoded) = program.get(group.pc).context("ran past the last line")?;
                let decoded = decoded.as_ref().map_err(|error| anyhow!("{error:#}"));
                decoded
                    .and_then(|decoded| warp.step(group, decoded, constants, global, &mut shared))
                    .with_context(|| format!("`{text}` at {:#x}", group.pc * INSTRUCTION_BYTES))?;
            }
            warp.release(Wait::Block);
            ensure!(
                warp.groups.iter().all(|group| group.wait.is_none()),
                "lanes of a warp wait for each other at different barriers"
            );
        }
    }
    Ok(warps.iter().map(|warp| warp.executed).sum())
}

impl Warp {
    fn new(threads: &[[u32; 3]], block_index: [u32; 3]) -> Warp {
        Warp {
            registers: Registers::new(threads, block_index),
            stacks: Stacks::default(),
            groups: vec![Group {
                lanes: Mask::MAX >> (WARP_SIZE - threads.len()),
                pc: 0,
                wait: None,
            }],
            convergence_barriers: [0; _],
            executed: 0,
        }
    }

    fn take_ready(&mut self) -> Option<Group> {
        let position = self.groups.iter().rposition(|group| group.wait.is_none())?;
        Some(self.groups.remove(position))
    }

    /// Executes one instruction for `group`, and puts its lanes back among the groups.
    fn step(
        &mut self,
        group: Group,
        decoded: &Decoded,
        constants: &Memory,
        global: &mut Memory,
        shared: &mut Memory,
    ) -> Result<()> {
        self.executed += 1;
        ensure!(
            self.executed <= WARP_INSTRUCTION_LIMIT,
            "a warp has not ended after {WARP_INSTRUCTION_LIMIT} instructions"
        );
        let active = group.lanes & ballot(self.registers.read(decoded.predicate));
        match &decoded.operation {
            Operation::Control(control) => self.transfer(group, active, *control),
            Operation::Data(effect) => {
                if active != 0 {
                    effect(&mut Machine {
                        active,
                        registers: &mut self.registers,
                        stacks: &mut self.stacks,
                        constants,
                        global,
                        shared,
                    })?;
                }
                self.add(group.lanes, group.pc + 1, None);
            }
        }
        Ok(())
    }

    fn transfer(&mut self, group: Group, active: Mask, control: Control) {
        let next = group.pc + 1;
        let holds = |condition| active & ballot(self.registers.read(condition));
        let leaving = match control {
            Control::Branch { condition, target } => {
                let taken = holds(condition);
                self.add(taken, target, None);
                taken
            }
            Control::BranchIfDivergent { mask, target } => {
                let mask = self.registers.read(mask)[group.lanes.trailing_zeros() as usize];
                let is_divergent = self.groups.iter().any(|other| other.lanes & mask != 0);
                self.add(if is_divergent { active } else { 0 }, target, None)
            }
            Control::Return { offset, base } => {
                let offsets = self.registers.get(offset);
                for lane in lanes(active) {
                    let target = base + offsets[lane] as usize / INSTRUCTION_BYTES;
                    // The lanes that return to the same place form one group.
                    let together = active & ballot(offsets.map(|to| (to == offsets[lane]).into()));
                    if together.trailing_zeros() as usize == lane {
                        self.add(together, target, None);
                    }
                }
                active
            }
            Control::Exit => active,
            Control::SetBarrier(barrier) => {
                self.convergence_barriers[barrier] = active;
                0
            }
            Control::Break { condition, barrier } => {
                self.convergence_barriers[barrier] &= !holds(condition);
                0
            }
            Control::SyncBarrier(barrier) => {
                self.add(active, next, Some(Wait::ConvergenceBarrier(barrier)))
            }
            Control::SyncLanes(mask) => {
                let mask = self.registers.read(mask)[group.lanes.trailing_zeros() as usize];
                self.add(active, next, Some(Wait::Lanes(mask)))
            }
            Control::SyncBlock => self.add(active, next, Some(Wait::Block)),
        };
        self.add(group.lanes & !leaving, next, None);
        while let Some(wait) = (self.groups.iter())
            .filter_map(|group| group.wait)
            .find(|&wait| self.have_all_arrived(wait))
        {
            self.release(wait);
        }
    }

    /// Makes a group of `lanes`, if there are any, and returns them.
    fn add(&mut self, lanes: Mask, pc: usize, wait: Option<Wait>) -> Mask {
        if lanes != 0 {
            self.groups.push(Group { lanes, pc, wait });
        }
        lanes
    }

    fn have_all_arrived(&self, wait: Wait) -> bool {
        let expected = match wait {
            Wait::ConvergenceBarrier(barrier) => self.convergence_barriers[barrier],
            Wait::Lanes(mask) => mask,
            Wait::Block => return false,
        };
        (self.groups.iter()).all(|group| group.wait == Some(wait) || group.lanes & expected == 0)
    }

    /// Ends a wait, and merges the groups that waited at the same instruction.
    fn release(&mut self, wait: Wait) {
        let waiting = self.groups.extract_if(.., |group| group.wait == Some(wait));
        let mut waiting: Vec<_> = waiting.collect();
        waiting.sort_by_key(|group| group.pc);
        for groups in waiting.chunk_by(|a, b| a.pc == b.pc) {
            let lanes = groups.iter().fold(0, |lanes, group| lanes | group.lanes);
            self.add(lanes, groups[0].pc, None);
        }
    }
}
