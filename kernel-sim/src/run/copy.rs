//! Asynchronous copies. Each completes as late as PTX allows, when its thread waits for it.

use super::execute::Executor;
use super::locate::Request;
use super::machine::Outcome;
use crate::check::AccessKind;
use crate::program::{AsyncCopy, Lanes, Pc};
use crate::{Checks, FaultKind};
use std::collections::VecDeque;

/// A thread's copies that have not completed, oldest first.
#[derive(Default)]
pub struct Copies {
    pending: VecDeque<PendingCopy>,
    /// How many groups it has committed.
    groups: u64,
}

struct PendingCopy {
    group: u64,
    pc: Pc,
    to: Request,
    from: Request,
    /// How many of the bytes come from the source.
    wanted: usize,
    bytes: [u8; 16],
}

impl Executor<'_, '_> {
    pub fn start_copies(&mut self, copy: &AsyncCopy, lanes: Lanes) -> Outcome {
        let wanted = *self.row(copy.wanted);
        let readers = lanes.such_that(|lane| wanted[lane] != 0);
        let (sources, read) = self.prepare(&copy.from, copy.words, AccessKind::Read, readers);
        let (targets, write) = self.prepare(&copy.to, copy.words, AccessKind::Write, lanes);
        for lane in lanes {
            let (from, to) = (read.at(lane, sources[lane]), write.at(lane, targets[lane]));
            let (size, wanted) = (to.size, wanted[lane] as usize);
            if wanted > size {
                let detail = format!("a copy of {size} bytes cannot read {wanted}");
                return Err(self.fault(FaultKind::OutOfBounds, detail, "copy", lane));
            }
            if wanted != 0 && !from.address.is_multiple_of(size as u64) {
                let detail = format!("the source of a copy of {size} bytes");
                return Err(self.fault(FaultKind::Misaligned, detail, "copy", lane));
            }
            let bytes = self.read_source(from, wanted)?;
            self.visit(&to, |_| ())?;
            self.block.set_copying(&to, true);
            let copies = &mut self.warp.threads[lane].copies;
            copies.pending.push_back(PendingCopy {
                group: copies.groups,
                pc: self.group.pc,
                to,
                from,
                wanted,
                bytes,
            });
        }
        Ok(())
    }

    /// The first `wanted` bytes, and then zeros.
    fn read_source(&mut self, from: Request, wanted: usize) -> Outcome<[u8; 16]> {
        let (mut bytes, size) = ([0; 16], if wanted == from.size { wanted } else { 1 });
        for (at, part) in (0..).zip(bytes[..wanted].chunks_mut(size)) {
            let request = Request {
                address: from.address + at,
                size,
                ..from
            };
            self.visit(&request, |source| part.copy_from_slice(source))?;
        }
        Ok(bytes)
    }

    pub fn commit_copies(&mut self, lanes: Lanes) {
        lanes.for_each(|lane| self.warp.threads[lane].copies.groups += 1);
    }

    pub fn wait_for_copies(&mut self, pending: u64, lanes: Lanes) -> Outcome {
        let here = self.group.pc;
        for lane in lanes {
            let due = (self.warp.threads[lane].copies.groups).saturating_sub(pending);
            while let Some(copy) =
                (self.warp.threads[lane].copies.pending).pop_front_if(|copy| copy.group < due)
            {
                // Reports name the copy, and not the wait.
                self.group.pc = copy.pc;
                self.complete_copy(&copy)?;
            }
        }
        self.group.pc = here;
        Ok(())
    }

    /// Both accesses are made again, as they may have happened at any time until now.
    fn complete_copy(&mut self, copy: &PendingCopy) -> Outcome {
        let bytes = self.read_source(copy.from, copy.wanted)?;
        if bytes != copy.bytes && self.machine.job.checks == Checks::All {
            let (kind, lane) = (FaultKind::UnfinishedCopy, copy.from.lane);
            return Err(self.fault(kind, "its source was changed", "copy", lane));
        }
        self.block.set_copying(&copy.to, false);
        self.machine.changes += 1;
        self.visit(&copy.to, |target| {
            target.copy_from_slice(&bytes[..copy.to.size])
        })
    }
}
