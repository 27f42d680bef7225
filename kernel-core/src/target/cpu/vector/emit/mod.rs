//! Writes the code of one gang.
//!
//! The *mask* is an integer with a bit for each running lane. Code runs only while it is not zero,
//! so uniform loads and divisions are as safe as they were for a thread. Lanes that are not
//! running hold any number, but never poison.

mod atomics;
mod calls;
mod conditions;
mod control;
mod crossing;
mod guesses;
mod hopes;
mod lanes;
mod memory;
mod operations;
mod phases;
mod records;
mod values;

use std::cell::RefCell;

use la_arena::ArenaMap;

use super::plan::Plan;
use crate::ir::{SlotId, Value};
use crate::target::cpu::machine::CpuThread;
use crate::target::llvm::{Builder, Join, Val};
use crate::target::lower::{Arithmetic, Exits, ImplicitArgs, Program};
use control::Scope;
use hopes::Retreat;
pub use phases::Block;
use values::Lanes;

/// Where a gang is, and which of its lanes run.
#[derive(Clone)]
pub struct Start<'c> {
    /// Those of lane 0.
    pub implicit: ImplicitArgs<'c>,
    pub mask: Val<'c>,
    /// For each of the plan's cuts, lane 0's quotient and then its remainder.
    pub divided: Vec<Val<'c>>,
}

/// The state of the code at the cursor.
pub struct Gang<'a, 'c> {
    b: &'a Builder<'c>,
    plan: &'a Plan,
    program: &'a Program<'a, 'c>,
    thread: &'a CpuThread<'a, 'c>,
    arithmetic: Arithmetic<'a, 'c>,
    /// Those of lane 0.
    implicit: ImplicitArgs<'c>,
    divided: Vec<Val<'c>>,
    values: ArenaMap<Value, Lanes<'a, 'c>>,
    slots: RefCell<ArenaMap<SlotId, Val<'c>>>,
    mask: Val<'c>,
    scopes: Vec<Scope<'a, 'c>>,
    retreat: Option<Retreat<'c>>,
    /// The block whose skeleton this is.
    block: Option<&'a Block<'a, 'c>>,
    /// The block in whose phase this runs, and its number there.
    member: Option<(&'a Block<'a, 'c>, Val<'c>)>,
    returned: Join<'c>,
    panicked: RefCell<Join<'c>>,
}

impl<'a, 'c> Gang<'a, 'c> {
    pub fn new(
        plan: &'a Plan,
        program: &'a Program<'a, 'c>,
        thread: &'a CpuThread<'a, 'c>,
        start: Start<'c>,
    ) -> Gang<'a, 'c> {
        let b = program.b;
        Gang {
            b,
            plan,
            program,
            thread,
            arithmetic: Arithmetic::new(b, program.lowering),
            implicit: start.implicit,
            divided: start.divided,
            values: ArenaMap::default(),
            slots: RefCell::default(),
            mask: start.mask,
            scopes: Vec::new(),
            retreat: None,
            block: None,
            member: None,
            returned: Join::new(b),
            panicked: RefCell::new(Join::new(b)),
        }
    }

    /// Writes the function's body at the cursor.
    pub fn run(mut self, args: &[Val<'c>]) -> Exits<'c> {
        self.write(args);
        self.exits()
    }

    /// Writes the skeleton of a block.
    pub fn run_block(mut self, args: &[Val<'c>], block: &'a Block<'a, 'c>) -> Exits<'c> {
        self.block = Some(block);
        self.run(args)
    }

    /// Writes the hopeful copy of the body, which may jump to `careful` with `state` instead.
    pub fn run_hopefully(
        mut self,
        args: &[Val<'c>],
        careful: Join<'c>,
        state: Vec<Val<'c>>,
    ) -> (Exits<'c>, Join<'c>) {
        self.retreat = Some(Retreat {
            careful,
            state,
            depth: 0,
            is_open: true,
        });
        self.write(args);
        let retreat = self.retreat.take().expect("it was just set");
        (self.exits(), retreat.careful)
    }

    fn write(&mut self, args: &[Val<'c>]) {
        self.bind(&self.plan.function.params, args);
        if self.region(&self.plan.function.body) {
            self.b.unreachable();
        }
    }

    fn exits(self) -> Exits<'c> {
        Exits {
            returned: self.returned,
            panicked: self.panicked.into_inner(),
        }
    }
}

/// The mask of the first `count` lanes, which may be more than there are.
pub fn low_lanes<'c>(b: &Builder<'c>, count: Val<'c>, width: u32) -> Val<'c> {
    let count = b.umin(b.uresize(count, b.int_ty(64)), b.i64(width.into()));
    b.uresize(b.sub(b.shl(b.i64(1), count), b.i64(1)), b.int_ty(width))
}
