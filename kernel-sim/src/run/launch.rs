//! Schedules the blocks of a launch.

use super::block::{Block, Progress};
use super::machine::{Job, Machine, Outcome};
use crate::FaultKind;
use crate::check::{Counters, Order};
use crate::memory::Memory;

/// Blocks run one at a time until they seem to wait for one another. Then up to this many are resident.
const MAX_RESIDENT_BLOCKS: usize = 256;

pub fn run(job: Job, memory: &mut Memory, printed: &mut Vec<u8>) -> Outcome<Counters> {
    let threads = job.shape.threads_per_block() as usize;
    let mut machine = Machine {
        job,
        memory,
        printed,
        params: job.params.to_vec(),
        order: Order::new(),
        counters: Counters::default(),
        changes: 0,
        thread_indices: (0..threads)
            .map(|thread| job.shape.thread_index(thread))
            .collect(),
        free_registers: Vec::new(),
    };
    let outcome = run_blocks(&mut machine);
    machine.memory.end_launch();
    outcome.map(|()| machine.counters)
}

fn run_blocks(machine: &mut Machine) -> Outcome {
    let job = machine.job;
    let mut waiting = 0..job.shape.blocks();
    let (mut resident, mut room) = (Vec::<Block>::new(), 1);
    loop {
        if resident.is_empty() {
            machine.order.forget_finished_blocks();
            room = 1;
        }
        resident.extend(
            waiting
                .by_ref()
                .take(room - resident.len())
                .map(|index| Block::new(&job, index)),
        );
        if resident.is_empty() {
            return Ok(());
        }
        let changes = machine.changes;
        let mut progress = Progress::Repeating;
        for block in &mut resident {
            progress = progress.max(block.run_slice(machine)?);
        }
        resident.retain(|block| !block.has_ended());
        if progress <= Progress::Polling && room < MAX_RESIDENT_BLOCKS && !waiting.is_empty() {
            room *= 2;
        } else if progress == Progress::Repeating && changes == machine.changes {
            let detail = "every thread that is left waits, or loops without changing anything";
            return Err(job.fault(FaultKind::Deadlock, detail, resident[0].stopped_sites(&job)));
        }
    }
}
