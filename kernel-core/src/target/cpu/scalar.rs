//! The complete tier: one thread at a time.

use super::body::{self, Inputs};
use super::coroutine::{Members, Team};
use super::launch::{BlockOrder, Launch, Position};
use super::machine::CpuThread;
use crate::target::lower::{ImplicitArgs, Program};

/// Runs the threads of a launch.
pub fn run<'c>(program: &Program<'_, 'c>, thread: &CpuThread<'_, 'c>, launch: &Launch<'_, 'c>) {
    let (b, entry) = (program.b, program.survey.kernel.entry);
    let wanted = program.implicit_params(entry);
    let each_thread = |first: Position<'c>, length, visit: &dyn Fn(Inputs<'c>)| {
        b.for_each(b.i64(0), length, |distance| {
            let at = first.advanced(b, distance);
            visit(Inputs {
                args: launch.args.clone(),
                implicit: ImplicitArgs::new(wanted, |name| launch.implicit_arg(&at, name)),
            });
        });
    };
    let write = |mut thread: CpuThread<'_, 'c>, inputs: &Inputs<'c>| {
        program.lower(entry, &mut thread, None, &inputs.args, &inputs.implicit)
    };
    if !launch.layout.cooperates && !launch.layout.spins {
        let run = |inputs| {
            body::run(program, thread.isa, launch, inputs, |inputs| {
                write(*thread, inputs)
            })
        };
        return launch.for_each_run(BlockOrder::Rows, |first, length| {
            each_thread(first, length, &run)
        });
    }
    let kind = if launch.layout.uses_warp {
        Members::ThreadsInWarps
    } else {
        Members::Threads
    };
    let team = Team::new(b, launch, thread.isa, kind);
    let start = |inputs| {
        team.start(inputs, |member, inputs| {
            write(thread.as_member(member), inputs)
        })
    };
    launch.for_each_block(BlockOrder::Rows, |block| {
        team.run(|| {
            launch.for_each_run_of(block, |first, length| each_thread(first, length, &start))
        });
    });
}
