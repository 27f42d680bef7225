//! Emits the LLVM IR of one gang, in a single walk over the planned function.
//!
//! The *execution mask* is an integer with a bit for each active lane. Two invariants hold
//! throughout:
//!
//! - Code runs only while at least one lane is active. So a uniform load or division is as safe as
//!   it was in a single thread, and needs no mask.
//! - An inactive lane may hold any value, but never LLVM's poison.
//!
//! Each file adds methods to [`Emitter`]:
//!
//! | file | what it emits |
//! | --- | --- |
//! | `values`, `phis` | The representations of a value, and how it is passed to a label. |
//! | `control` | Branches, loops and masks. |
//! | `instructions` | Chooses the code for every other instruction. |
//! | `arithmetic` | Pure operations on vectors. |
//! | `memory`, `interleaved`, `atomics` | Accesses to memory. |
//! | `calls` | SIMD clones, and calls of them. |
//! | `scalarise` | Loops over the active lanes, for what vectors cannot do. |
//! | `sub_gangs` | Loops over narrower gangs. |
//! | `affine`, `conditions` | Scalar tests that a value is affine in this gang, and that a condition holds in all its lanes. |
//! | `speculation` | Speculative copies, which bail out if such a test fails. |
//! | `barrier_regions` | The loops and spills that fission needs. |

mod affine;
mod arithmetic;
mod atomics;
mod barrier_regions;
mod calls;
mod conditions;
mod control;
mod instructions;
mod interleaved;
mod memory;
mod phis;
mod scalarise;
mod speculation;
mod sub_gangs;
mod values;

use std::cell::RefCell;

use la_arena::ArenaMap;

use super::plan::Plan;
use crate::ir::{StackSlotId, Value};
use crate::target::cpu::machine::CpuThread;
use crate::target::llvm::{Builder, Join, Val};
use crate::target::lower::{Arithmetic, Exits, ImplicitArgs, Program};
pub use barrier_regions::{EachGang, FissionedBlock};
use control::Construct;
use speculation::Fallback;
use values::Repr;

/// Where a gang is in the launch, and which of its lanes are active.
#[derive(Clone)]
pub struct GangStart<'c> {
    /// The implicit arguments of lane 0.
    pub implicit: ImplicitArgs<'c>,
    pub mask: Val<'c>,
    /// For each of the plan's splits, lane 0's quotient and then its remainder.
    pub div_rems: Vec<Val<'c>>,
}

/// The state of a gang at the builder's insertion point.
pub struct Emitter<'a, 'c> {
    b: &'a Builder<'c>,
    plan: &'a Plan,
    program: &'a Program<'a, 'c>,
    thread: &'a CpuThread<'a, 'c>,
    arithmetic: Arithmetic<'a, 'c>,
    /// The implicit arguments of lane 0.
    implicit: ImplicitArgs<'c>,
    div_rems: Vec<Val<'c>>,
    values: ArenaMap<Value, Repr<'a, 'c>>,
    slots: RefCell<ArenaMap<StackSlotId, Val<'c>>>,
    /// The execution mask.
    mask: Val<'c>,
    /// The constructs around the insertion point, outermost first.
    constructs: Vec<Construct<'a, 'c>>,
    /// The position among them of the innermost loop.
    innermost_loop: Option<usize>,
    /// Set in a speculative copy, to where it bails out.
    fallback: Option<Fallback<'c>>,
    /// Set in the outer code of a block that fission has split.
    outer_code_of: Option<&'a FissionedBlock<'a, 'c>>,
    /// Set in a barrier region of such a block, with this gang's number.
    barrier_region_of: Option<(&'a FissionedBlock<'a, 'c>, Val<'c>)>,
    /// Where control goes once every lane has returned, and once any lane has panicked.
    returned: Join<'c>,
    panicked: RefCell<Join<'c>>,
}

impl<'a, 'c> Emitter<'a, 'c> {
    pub fn new(
        plan: &'a Plan,
        program: &'a Program<'a, 'c>,
        thread: &'a CpuThread<'a, 'c>,
        start: GangStart<'c>,
    ) -> Emitter<'a, 'c> {
        let b = program.b;
        Emitter {
            b,
            plan,
            program,
            thread,
            arithmetic: Arithmetic::new(b, program.lowering),
            implicit: start.implicit,
            div_rems: start.div_rems,
            values: ArenaMap::default(),
            slots: RefCell::default(),
            mask: start.mask,
            constructs: Vec::new(),
            innermost_loop: None,
            fallback: None,
            outer_code_of: None,
            barrier_region_of: None,
            returned: Join::new(b),
            panicked: RefCell::new(Join::new(b)),
        }
    }

    /// Emits the function's body.
    pub fn run(mut self, args: &[Val<'c>]) -> Exits<'c> {
        self.body(args);
        self.exits()
    }

    /// Emits the outer code of a block, with its barrier regions.
    pub fn run_outer_code(
        mut self,
        args: &[Val<'c>],
        block: &'a FissionedBlock<'a, 'c>,
    ) -> Exits<'c> {
        self.outer_code_of = Some(block);
        self.run(args)
    }

    /// Emits a speculative copy of the body, which bails out by jumping to `fallback` with `state`.
    pub fn run_speculative(
        mut self,
        args: &[Val<'c>],
        fallback: Join<'c>,
        state: Vec<Val<'c>>,
    ) -> (Exits<'c>, Join<'c>) {
        let fallback = self.speculate(fallback, state, |gang| gang.body(args));
        (self.exits(), fallback)
    }

    fn body(&mut self, args: &[Val<'c>]) {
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

/// The mask of the first `count` lanes. `count` may exceed the width.
pub fn low_lanes<'c>(b: &Builder<'c>, count: Val<'c>, width: u32) -> Val<'c> {
    let count = b.umin(b.uresize(count, b.int_ty(64)), b.i64(width.into()));
    b.uresize(b.sub(b.shl(b.i64(1), count), b.i64(1)), b.int_ty(width))
}
