//! Writes the code of one gang.
//!
//! The *mask* is an integer with a bit for each running lane. Code runs only while it is not zero,
//! so uniform loads and divisions are as safe as they were for a thread. Lanes that are not
//! running hold any number, but never poison.

mod conditions;
mod control;
mod crossing;
mod guesses;
mod lanes;
mod memory;
mod operations;
mod values;

use std::cell::RefCell;

use la_arena::ArenaMap;

use super::plan::Plan;
use crate::back::cpu::machine::CpuThread;
use crate::back::llvm::{Builder, Join, Val};
use crate::back::lower::{Ambients, Arithmetic, Exits, Program};
use crate::ir::{SlotId, Value};
use control::Scope;
use values::Lanes;

/// The state of the code at the cursor.
pub struct Gang<'a, 'c> {
    b: &'a Builder<'c>,
    plan: &'a Plan,
    program: &'a Program<'a, 'c>,
    thread: &'a CpuThread<'a, 'c>,
    arithmetic: Arithmetic<'a, 'c>,
    /// Those of lane 0.
    ambients: &'a Ambients<'c>,
    values: ArenaMap<Value, Lanes<'a, 'c>>,
    slots: RefCell<ArenaMap<SlotId, Val<'c>>>,
    mask: Val<'c>,
    scopes: Vec<Scope<'a, 'c>>,
    returned: Join<'c>,
    panicked: RefCell<Join<'c>>,
}

impl<'a, 'c> Gang<'a, 'c> {
    /// Writes the entry function's body at the cursor, for the lanes in `mask`.
    pub fn run(
        plan: &'a Plan,
        program: &'a Program<'a, 'c>,
        thread: &'a CpuThread<'a, 'c>,
        args: &[Val<'c>],
        ambients: &'a Ambients<'c>,
        mask: Val<'c>,
    ) -> Exits<'c> {
        let b = program.b;
        let mut gang = Gang {
            b,
            plan,
            program,
            thread,
            arithmetic: Arithmetic::new(b, program.dialect),
            ambients,
            values: ArenaMap::default(),
            slots: RefCell::default(),
            mask,
            scopes: Vec::new(),
            returned: Join::new(b),
            panicked: RefCell::new(Join::new(b)),
        };
        gang.bind(&plan.function.params, args);
        if gang.region(&plan.function.body) {
            b.unreachable();
        }
        Exits {
            returned: gang.returned,
            panicked: gang.panicked.into_inner(),
        }
    }
}

/// The mask of the first `count` lanes, which may be more than there are.
pub fn low_lanes<'c>(b: &Builder<'c>, count: Val<'c>, width: u32) -> Val<'c> {
    let count = b.umin(b.uresize(count, b.int_ty(64)), b.i64(width.into()));
    b.uresize(b.sub(b.shl(b.i64(1), count), b.i64(1)), b.int_ty(width))
}
