//! Walks a launch in gangs.

use super::emit::{Gang, low_lanes};
use super::plan::{Cut, Plan};
use crate::back::cpu::body::{self, Inputs};
use crate::back::cpu::coroutine::{MIN_GANG, Members, Team, WARP};
use crate::back::cpu::launch::{Launch, Position};
use crate::back::cpu::machine::CpuThread;
use crate::back::llvm::{FunctionValue, Odds, Val};
use crate::back::lower::{Ambient, Ambients, Program};
use crate::ir::{Operand, Type};

/// The largest kernel whose full gangs get code of their own, without a mask.
const MAX_DUPLICATED_SIZE: usize = 150;

/// Runs the threads of a launch. Blocks that do not suit gangs go to the entry `fallback`.
pub fn run<'c>(
    plan: &Plan,
    program: &Program<'_, 'c>,
    thread: &CpuThread<'_, 'c>,
    launch: &Launch<'_, 'c>,
    fallback: FunctionValue<'c>,
) {
    let (b, layout) = (program.b, launch.layout);
    let driver = Driver {
        plan,
        program,
        launch,
    };
    if layout.cooperates && layout.block.is_none() {
        let row = launch.block_dim[0];
        let is_unfit = match layout.uses_warp {
            true => b.is_nonzero(b.urem(row, b.i64(WARP.into()))),
            false => b.ult(row, b.i64(MIN_GANG.into())),
        };
        b.when(is_unfit, Odds::Unlikely, || {
            drop(b.call(fallback, &[launch.header, launch.work]))
        });
        launch.stop_if(is_unfit);
    }
    let write = |thread: &CpuThread<'_, 'c>, inputs: &Inputs<'c>| {
        let (&mask, args) = inputs.args.split_last().expect("the mask comes last");
        Gang::run(plan, program, thread, args, &inputs.ambients, mask)
    };
    if !layout.uses_barrier {
        let run = |inputs| {
            body::run(program, thread.isa, launch, inputs, |inputs| {
                write(thread, inputs)
            })
        };
        return launch.for_each_run(|first, length| driver.for_each_gang(first, length, run));
    }
    let team = Team::new(b, launch, thread.isa, Members::Gangs);
    let start = |inputs| {
        team.start(inputs, |member, inputs| {
            write(&thread.as_member(member), inputs)
        })
    };
    launch.for_each_block(|block| {
        team.run(|| {
            launch.for_each_run_of(block, |first, length| {
                driver.for_each_gang(first, length, start)
            })
        });
    });
}

struct Driver<'a, 'c> {
    plan: &'a Plan,
    program: &'a Program<'a, 'c>,
    launch: &'a Launch<'a, 'c>,
}

impl<'c> Driver<'_, 'c> {
    /// Visits the gangs of a run, with the ambient values of lane 0 and the lanes that are used.
    fn for_each_gang(&self, first: Position<'c>, length: Val<'c>, visit: impl Fn(Inputs<'c>)) {
        let b = self.program.b;
        if self.plan.cuts.is_empty() {
            return self.divide(first, length, visit);
        }
        b.count(b.i64(0), length, |done| {
            let start = first.advanced(b, done);
            let limits = self.plan.cuts.iter().map(|&cut| self.room(start, cut));
            let length = limits.fold(b.sub(length, done), |least, limit| b.umin(least, limit));
            self.divide(start, length, visit);
            b.add(done, length)
        });
    }

    /// Threads before the next cut. A kernel never gets to divide by zero, so that cuts nothing.
    fn room(&self, start: Position<'c>, cut: Cut) -> Val<'c> {
        let b = self.program.b;
        let divisor = match cut.divisor {
            Operand::Const(ty, bits) => b.constant(ty, bits),
            param => {
                let at = self
                    .plan
                    .function
                    .params
                    .iter()
                    .position(|&value| param == value.into());
                self.launch.args[at.expect("a divisor is a constant or a parameter")]
            }
        };
        let divisor = b.select(b.is_zero(divisor), b.i64(u64::MAX), divisor);
        b.sub(
            divisor,
            b.urem(
                self.launch.ambient(&start, Ambient::Query(cut.query)),
                divisor,
            ),
        )
    }

    fn divide(&self, first: Position<'c>, length: Val<'c>, visit: impl Fn(Inputs<'c>)) {
        let (b, plan, launch) = (self.program.b, self.plan, self.launch);
        let width = b.i64(plan.width.into());
        let gang = |done, mask| {
            let at = first.advanced(b, done);
            // No launch has more threads, and knowing so removes the tests for wrapping.
            for index in [at.index, at.global[0]] {
                b.intrinsic(
                    "llvm.assume",
                    &[],
                    &[b.ult(index, b.constant(Type::I64, 1 << 63))],
                );
            }
            let wanted = self.program.ambients(self.program.survey.kernel.entry);
            visit(Inputs {
                args: [&launch.args[..], &[mask]].concat(),
                ambients: Ambients::new(wanted, |name| launch.ambient(&at, name)),
            });
            b.add(done, width)
        };
        let full = |done| gang(done, b.int(b.int_ty(plan.width), u128::MAX));
        let partial = |done| gang(done, low_lanes(b, b.sub(length, done), plan.width));
        if plan.whole_gangs {
            b.count(b.i64(0), length, full);
        } else if launch.layout.uses_barrier || self.program.survey.entry_size > MAX_DUPLICATED_SIZE
        {
            b.count(b.i64(0), length, partial);
        } else {
            let whole = b.sub(length, b.urem(length, width));
            b.count(b.i64(0), whole, full);
            b.when(b.ne(whole, length), Odds::Unknown, || _ = partial(whole));
        }
    }
}
