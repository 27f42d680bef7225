//! Interleaves the threads of a block that wait for each other, with a coroutine for each.

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult};

use crate::error::{Error, Panic};
use crate::thread::context::{Exchange, Thread, Wait, Yielder};
use crate::thread::warp::LANES;

/// Address space, mostly never touched. Unoptimised code needs much more than a GPU's thread has.
const STACK_BYTES: usize = 2 << 20;

type Outcome = Result<(), Box<Panic>>;

/// Stacks that ended threads have left for the next block.
#[derive(Default)]
pub(super) struct Stacks(Vec<DefaultStack>);

impl Stacks {
    fn take(&mut self) -> Result<DefaultStack, Error> {
        let fresh = || {
            DefaultStack::new(STACK_BYTES).map_err(|_| Error::OutOfMemory { bytes: STACK_BYTES })
        };
        self.0.pop().map_or_else(fresh, Ok)
    }
}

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

/// Runs a block's threads to their ends. After a panic, those that are waiting are unwound.
pub(super) fn run<'a>(
    threads: impl Iterator<Item = Thread<'a>>,
    body: &dyn Fn(&Thread<'_>) -> Outcome,
    stacks: &mut Stacks,
) -> Result<(), Error> {
    let mut lanes = Vec::new();
    for thread in threads {
        let start = move |yielder: &Yielder, _| body(&thread.with_yielder(yielder));
        // SAFETY: the coroutine is dropped before this function returns, so within its borrows.
        let coroutine = unsafe { Coroutine::with_stack_unchecked(stacks.take()?, start) };
        lanes.push(Lane {
            coroutine,
            state: State::Ready,
        });
    }
    while lanes.iter().any(|lane| lane.state != State::Ended) {
        for warp in lanes.chunks_mut(LANES) {
            run_to_block_barrier(warp).map_err(Error::Panic)?;
        }
        for lane in lanes.iter_mut().filter(|lane| lane.state != State::Ended) {
            lane.state = State::Ready;
        }
    }
    stacks
        .0
        .extend(lanes.into_iter().map(|lane| lane.coroutine.into_stack()));
    Ok(())
}

/// Runs a warp until each of its lanes has ended or waits for the block.
fn run_to_block_barrier(warp: &mut [Lane]) -> Outcome {
    let mut exchange = Exchange::default();
    loop {
        for lane in warp.iter_mut().filter(|lane| lane.state == State::Ready) {
            lane.state = match lane.coroutine.resume(exchange) {
                CoroutineResult::Yield(wait) => State::Waiting(wait),
                CoroutineResult::Return(outcome) => outcome.map(|()| State::Ended)?,
            };
        }
        exchange = Exchange::default();
        for (number, lane) in warp.iter_mut().enumerate() {
            if let State::Waiting(Wait::Warp(word)) = lane.state {
                exchange.words[number] = word;
                exchange.present |= 1 << number;
                lane.state = State::Ready;
            }
        }
        if exchange.present == 0 {
            return Ok(());
        }
    }
}
