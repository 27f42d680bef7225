//! The complete tier: one thread at a time.

use super::coroutine::{Members, Team};
use super::launch::{Launch, Position};
use super::machine::CpuThread;
use crate::back::llvm::Builder;
use crate::back::lower::{Ambients, Exits, Program};

/// Runs the threads of a launch.
pub fn run<'c>(program: &Program<'_, 'c>, thread: &CpuThread<'_, 'c>, launch: &Launch<'_, 'c>) {
    let (b, source) = (program.b, program.survey.entry());
    let wanted = program.ambients(program.survey.kernel.entry);
    let ambients = |at: Position<'c>| Ambients::new(wanted, |name| launch.ambient(&at, name));
    let mut thread = *thread;
    if !launch.layout.cooperates {
        return launch.for_each_run(|first, length| {
            b.for_each(b.i64(0), length, |distance| {
                let ambients = ambients(first.advanced(b, distance));
                let exits = program.lower(source, &mut thread, None, &launch.args, &ambients);
                go_on(b, exits, launch);
            });
        });
    }
    let kind = if launch.layout.uses_warp {
        Members::ThreadsInWarps
    } else {
        Members::Threads
    };
    let team = Team::new(b, launch, thread.isa, kind);
    launch.for_each_block(|block| {
        team.run(|| {
            launch.for_each_run_of(block, |first, length| {
                b.for_each(b.i64(0), length, |distance| {
                    let ambients = ambients(first.advanced(b, distance));
                    team.start(&launch.args, &ambients, |member, args, ambients| {
                        let mut thread = thread.as_member(member);
                        program.lower(source, &mut thread, None, args, ambients)
                    });
                });
            });
        });
    });
}

/// Goes on to the next thread if this one returns, and ends the call if it panics.
pub fn go_on<'c>(b: &Builder<'c>, exits: Exits<'c>, launch: &Launch<'_, 'c>) {
    if exits.panicked.land(b).is_some() {
        b.jump(launch.stop);
    }
    if exits.returned.land(b).is_none() {
        b.enter(b.block());
    }
}
