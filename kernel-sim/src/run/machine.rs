//! The state that all blocks of a launch share.

use super::Shape;
use crate::check::{Counters, Order};
use crate::memory::Memory;
use crate::program::{Function, Pc, Program, Row};
use crate::{Checks, Fault, FaultKind, Site};

pub type Outcome<T = ()> = Result<T, Box<Fault>>;

/// What to run. The shape and the parameters have been checked.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub program: &'a Program,
    pub kernel: &'a Function,
    pub shape: Shape,
    pub params: &'a [u8],
    pub instruction_limit: u64,
    /// For threads that recurse.
    pub stack_limit: u32,
    pub checks: Checks,
}

pub struct Machine<'a> {
    pub job: Job<'a>,
    pub memory: &'a mut Memory,
    pub printed: &'a mut Vec<u8>,
    pub params: Vec<u8>,
    pub order: Order,
    pub counters: Counters,
    /// How many stores have changed memory. While it does not change, a thread that waits on memory cannot go on.
    pub changes: u64,
    /// `%tid` by flat index.
    pub thread_indices: Vec<[u32; 3]>,
    /// The registers of warps that have ended, for the next to use.
    pub free_registers: Vec<Vec<Row>>,
}

impl Job<'_> {
    pub fn site(&self, action: &'static str, block: u64, thread: usize, pc: Pc) -> Site {
        let origin = self.program.origins[pc as usize];
        Site {
            action,
            block: self.shape.block_index(block),
            thread: self.shape.thread_index(thread),
            ptx_line: origin.ptx_line,
            source: self.program.lines.source(origin),
        }
    }

    #[cold]
    pub fn fault(
        &self,
        kind: FaultKind,
        detail: impl Into<String>,
        sites: Vec<Site>,
    ) -> Box<Fault> {
        Box::new(Fault {
            kind,
            kernel: self.kernel.name.clone(),
            detail: detail.into(),
            sites,
        })
    }
}
