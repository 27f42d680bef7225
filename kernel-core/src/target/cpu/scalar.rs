//! The scalar tier, which runs one thread at a time and accepts every kernel.
//!
//! A thread's code comes from the shared lowering, as it does for a GPU, and goes inside a loop
//! over the threads. If threads may wait for each other, the loop starts a coroutine for each of
//! them instead.
//!
//! ```text
//! %i = index                          for i in first..end {
//! %p = offset %out, %i, 4       =>        out[i] = 1.0;
//! store %p, 1.0                       }
//! ```

use super::coroutine::{Granularity, Scheduler};
use super::launch::{BlockOrder, Launch, Position};
use super::machine::CpuThread;
use super::outline::{self, Inputs};
use crate::target::lower::Program;

/// Emits the loops that run the threads of a launch.
pub fn run<'c>(program: &Program<'_, 'c>, thread: &CpuThread<'_, 'c>, launch: &Launch<'_, 'c>) {
    let (b, entry) = (program.b, program.summary.kernel.entry);
    let wanted = program.implicit_params(entry);
    let each_thread = |first: Position<'c>, length, visit: &dyn Fn(Inputs<'c>)| {
        b.for_each(b.i64(0), length, |distance| {
            let at = first.advanced(b, distance);
            visit(Inputs {
                args: launch.args.clone(),
                implicit: launch.implicit_args(&at, wanted),
            });
        });
    };
    let write = |mut thread: CpuThread<'_, 'c>, inputs: &Inputs<'c>| {
        program.lower(entry, &mut thread, None, &inputs.args, &inputs.implicit)
    };
    if !launch.layout.cooperates && !launch.layout.spins {
        let run = |inputs| {
            outline::run(program, thread.isa, launch, inputs, |inputs| {
                write(*thread, inputs)
            })
        };
        return launch.for_each_segment(BlockOrder::Rows, |first, length| {
            each_thread(first, length, &run)
        });
    }
    let granularity = if launch.layout.uses_warp {
        Granularity::ThreadsInWarps
    } else {
        Granularity::Threads
    };
    let scheduler = Scheduler::new(b, launch, thread.isa, granularity);
    let start = |inputs| {
        scheduler.start(inputs, |coroutine, inputs| {
            write(thread.in_coroutine(coroutine), inputs)
        })
    };
    launch.for_each_block(BlockOrder::Rows, |block| {
        scheduler.run(|| {
            launch.for_each_segment_of(block, |first, length| each_thread(first, length, &start))
        });
    });
}
