//! Interleaves threads that wait for each other, with a coroutine for each.

use std::collections::VecDeque;

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult};

use crate::host::error::{Error, Panic};
use crate::in_kernel::primitives::context::{Exchange, Thread, Wait, Yielder};
use crate::in_kernel::warp::LANES;

/// Address space, mostly never touched. Unoptimised code needs much more than a GPU's thread has.
const STACK_BYTES: usize = 2 << 20;
/// When threads have spun for so many rounds, they may be waiting for a block that has not started.
const ROUNDS_PER_NEW_BLOCK: usize = 16;
/// No further block starts beside so many threads, as each stack takes two of the process's mappings.
const MAX_RESIDENT_THREADS: usize = 8192;

type Outcome = Result<(), Box<Panic>>;

struct Lane {
    coroutine: Coroutine<Exchange, Wait, Outcome>,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Ready,
    Waiting(Wait),
    Ended,
}

/// A block that has started.
struct Block {
    lanes: Vec<Lane>,
    /// Which copy of shared memory it has.
    shared_copy: usize,
}

/// Runs the blocks' threads to their ends. After a panic, those that are waiting are unwound.
pub(super) fn run<'a>(
    mut blocks: impl Iterator<Item = impl Iterator<Item = Thread<'a>>>,
    body: &dyn Fn(&Thread<'_>) -> Outcome,
) -> Result<(), Error> {
    let (mut resident, mut stacks) = (VecDeque::<Block>::new(), Vec::new());
    let (mut free_copies, mut turns) = (Vec::new(), 0);
    loop {
        let threads = resident.front().map_or(0, |block| block.lanes.len()) * resident.len();
        if turns >= ROUNDS_PER_NEW_BLOCK * resident.len()
            && threads < MAX_RESIDENT_THREADS
            && let Some(threads) = blocks.next()
        {
            let shared_copy = free_copies.pop().unwrap_or(resident.len());
            let mut lanes = Vec::new();
            for thread in threads {
                let start =
                    move |yielder: &Yielder, _| body(&thread.interleaved(yielder, shared_copy));
                let stack = stacks
                    .pop()
                    .map_or_else(|| DefaultStack::new(STACK_BYTES), Ok);
                let stack = stack.map_err(|_| Error::OutOfMemory { bytes: STACK_BYTES })?;
                lanes.push(Lane {
                    // SAFETY: the coroutine is dropped before this function returns, so within its borrows.
                    coroutine: unsafe { Coroutine::with_stack_unchecked(stack, start) },
                    state: State::Ready,
                });
            }
            resident.push_back(Block { lanes, shared_copy });
            turns = 0;
        }
        let Some(mut block) = resident.pop_front() else {
            return Ok(());
        };
        block.advance().map_err(Error::Panic)?;
        if block.lanes.iter().all(|lane| lane.state == State::Ended) {
            stacks.extend(
                block
                    .lanes
                    .into_iter()
                    .map(|lane| lane.coroutine.into_stack()),
            );
            free_copies.push(block.shared_copy);
        } else {
            resident.push_back(block);
            turns += 1;
        }
    }
}

impl Block {
    /// Runs until every thread has ended, or until those that could go on have spun for a while.
    fn advance(&mut self) -> Outcome {
        loop {
            for warp in self.lanes.chunks_mut(LANES) {
                advance_warp(warp)?;
            }
            if self.wake(Wait::Spin) || !self.wake(Wait::Block) {
                return Ok(());
            }
        }
    }

    /// Says whether any thread waited for this.
    fn wake(&mut self, wait: Wait) -> bool {
        let waiting = (self.lanes.iter_mut()).filter(|lane| lane.state == State::Waiting(wait));
        waiting.map(|lane| lane.state = State::Ready).count() > 0
    }
}

/// Runs a warp until a lane spins, or each has ended or waits for the block.
fn advance_warp(warp: &mut [Lane]) -> Outcome {
    let mut exchange = Exchange::default();
    loop {
        for lane in warp.iter_mut().filter(|lane| lane.state == State::Ready) {
            lane.state = match lane.coroutine.resume(exchange) {
                CoroutineResult::Yield(wait) => State::Waiting(wait),
                CoroutineResult::Return(outcome) => outcome.map(|()| State::Ended)?,
            };
        }
        if warp
            .iter()
            .any(|lane| lane.state == State::Waiting(Wait::Spin))
        {
            return Ok(());
        }
        exchange = Exchange::default();
        let mut first_call = None;
        for (number, lane) in warp.iter_mut().enumerate() {
            exchange.is_divergent |= lane.state == State::Waiting(Wait::Block);
            if let State::Waiting(Wait::Warp { word, call }) = lane.state {
                exchange.words[number] = word;
                exchange.present |= 1 << number;
                exchange.is_divergent |= *first_call.get_or_insert(call) != call;
                lane.state = State::Ready;
            }
        }
        if exchange.present == 0 {
            return Ok(());
        }
    }
}
