//! Calls and returns.

use std::collections::HashSet;

use super::access::read_word;
use super::execute::Executor;
use super::machine::Outcome;
use super::warp::{Activation, Frame, Group};
use crate::FaultKind;
use crate::program::{Call, Callee, Lanes, MAX_STACK_BYTES, Op, Place, address};

/// The most rows of registers for all the frames of a warp: 256 MiB of the host's memory.
const MAX_ROWS: u32 = 1 << 20;
const MAX_DEPTH: usize = 4096;
/// What a call takes besides its declared frame, for the return address and saved registers.
const LINKAGE_BYTES: u32 = 64;

impl Executor<'_, '_> {
    pub fn call(&mut self, call: &Call) -> Outcome {
        match call.callee {
            Callee::Direct(callee) => self.enter(call, callee, self.group.lanes),
            Callee::Indirect(pointer) => {
                self.partition(pointer).try_for_each(|(lanes, address)| {
                    self.enter(
                        call,
                        address.wrapping_sub(address::FUNCTIONS) as usize,
                        lanes,
                    )
                })
            }
            Callee::Printf => {
                let frame = self.group.frame;
                for lane in self.group.lanes {
                    let [format, arguments] =
                        [0, 1].map(|i| self.word_at(lane, frame, call.arguments[i]));
                    let count = self.printf(lane, format, arguments)?;
                    call.results
                        .iter()
                        .for_each(|&result| self.set_word(lane, frame, result, count));
                }
                self.jump(self.group.lanes, self.group.pc + 1);
                Ok(())
            }
        }
    }

    fn enter(&mut self, call: &Call, callee: usize, lanes: Lanes) -> Outcome {
        let sizes_match =
            |a: &[Place], b: &[Place]| a.iter().map(|a| a.size()).eq(b.iter().map(|b| b.size()));
        let function = self
            .machine
            .job
            .program
            .functions
            .get(callee)
            .filter(|function| {
                function.entry.is_none()
                    && sizes_match(&function.params, &call.arguments)
                    && (call.results.is_empty() || sizes_match(&function.results, &call.results))
            });
        let Some(function) = function else {
            let detail = "the callee is not a function with these parameters and results";
            return Err(self.fault(FaultKind::Trap, detail, "call", lanes.first()));
        };
        let caller = self.group.frame;
        let first_byte =
            (caller.end_byte + LINKAGE_BYTES).next_multiple_of(function.frame_align as u32);
        let frame = Frame {
            first_row: caller.end_row,
            end_row: caller.end_row + function.register_bits.len() as u32,
            first_byte,
            end_byte: first_byte + function.frame_bytes as u32,
        };
        let calls = &self.warp.threads[lanes.first()].calls;
        let (depth, limit) = (calls.len(), self.machine.job.stack_limit);
        let recurses = || {
            let mut open = HashSet::from([callee]);
            !calls.iter().all(|call| open.insert(call.callee))
        };
        if depth >= MAX_DEPTH
            || frame.end_row > MAX_ROWS
            || u64::from(frame.end_byte) > MAX_STACK_BYTES
            || frame.end_byte > limit && recurses()
        {
            let detail = format!("no room to call `{}` at depth {depth}", function.name);
            return Err(self.fault(FaultKind::StackOverflow, detail, "call", lanes.first()));
        }
        self.warp.make_room(function, frame, lanes);
        for lane in lanes {
            self.warp.threads[lane].calls.push(Activation {
                call: self.group.pc,
                caller,
                callee,
            });
            self.pass(lane, (caller, &call.arguments), (frame, &function.params));
        }
        self.warp.put(Group::ready(lanes, function.start, frame));
        Ok(())
    }

    /// Lanes that ran a function together may have come from different calls.
    pub fn leave_function(&mut self) {
        let program = self.machine.job.program;
        for lane in self.group.lanes {
            let lanes = Lanes::only(lane);
            let Some(Activation {
                call,
                caller,
                callee,
            }) = self.warp.threads[lane].calls.pop()
            else {
                self.warp.live = self.warp.live.without(lanes);
                continue;
            };
            if let Op::Call(Call { results, .. }) = &program.code[call as usize].op {
                self.pass(
                    lane,
                    (self.group.frame, &program.functions[callee].results),
                    (caller, results),
                );
            }
            self.warp.put(Group::ready(lanes, call + 1, caller));
        }
    }

    fn pass(
        &mut self,
        lane: usize,
        (from_frame, from): (Frame, &[Place]),
        (to_frame, to): (Frame, &[Place]),
    ) {
        for (&from, &to) in from.iter().zip(to) {
            if let (Place::Frame { offset: from, size }, Place::Frame { offset: to, .. }) =
                (from, to)
            {
                let (from, to) = (from_frame.byte(from), to_frame.byte(to));
                self.warp.threads[lane]
                    .stack
                    .copy_within(from..from + size as usize, to);
            } else {
                let word = self.word_at(lane, from_frame, from);
                self.set_word(lane, to_frame, to, word);
            }
        }
    }

    fn word_at(&self, lane: usize, frame: Frame, place: Place) -> u64 {
        match place {
            Place::Register(register) => {
                self.warp
                    .row(self.machine.job.program, frame, register.into())[lane]
            }
            Place::Frame { offset, size } => {
                read_word(&self.warp.threads[lane].stack[frame.byte(offset)..][..size as usize])
            }
        }
    }

    fn set_word(&mut self, lane: usize, frame: Frame, place: Place, word: u64) {
        match place {
            Place::Register(register) => {
                self.warp
                    .write(frame, register, Lanes::only(lane), |_| word)
            }
            Place::Frame { offset, size } => {
                let bytes =
                    &mut self.warp.threads[lane].stack[frame.byte(offset)..][..size as usize];
                bytes
                    .iter_mut()
                    .zip(word.to_le_bytes())
                    .for_each(|(entry, byte)| *entry = byte);
            }
        }
    }
}

impl Frame {
    fn byte(self, offset: u64) -> usize {
        self.first_byte as usize + offset as usize
    }
}
