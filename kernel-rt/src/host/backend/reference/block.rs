//! Interleaves threads that wait for each other, with a coroutine for each.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult};

use super::STACK_BYTES;
use crate::host::error::{Error, Panic};
use crate::in_kernel::primitives::context::{Exchange, Thread, Wait, Yielder};

/// When each resident block has spun this often, they may be waiting for a block that has not started.
const SPINS_PER_NEW_BLOCK: usize = 16;
/// No further block starts once this many threads are resident, because each stack takes two of the
/// process's limited memory mappings.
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

/// The stacks that helpers may still take, in all launches together.
static HELPER_STACKS: AtomicUsize = AtomicUsize::new(MAX_RESIDENT_THREADS);

/// Lets some host threads help with a launch. Each needs a stack for every thread of a block, and
/// concurrent launches would otherwise use up the process's memory mappings.
pub(super) struct HelperPermit {
    helpers: usize,
    block_threads: usize,
}

impl HelperPermit {
    /// Takes as many of the `wanted` helpers as there are stacks for.
    pub fn new(wanted: usize, block_threads: usize) -> HelperPermit {
        let granted = |left: usize| wanted.min(left / block_threads);
        let left = HELPER_STACKS.update(Relaxed, Relaxed, |left| {
            left - granted(left) * block_threads
        });
        HelperPermit {
            helpers: granted(left),
            block_threads,
        }
    }

    pub fn helpers(&self) -> usize {
        self.helpers
    }
}

impl Drop for HelperPermit {
    fn drop(&mut self) {
        HELPER_STACKS.fetch_add(self.helpers * self.block_threads, Relaxed);
    }
}

/// Runs the blocks of one launch, on each host thread that takes part.
pub(super) struct Interleaver {
    /// How many more blocks may be resident at once, on all host threads together.
    room: AtomicUsize,
}

impl Interleaver {
    pub fn new(block_threads: usize) -> Interleaver {
        let room = AtomicUsize::new(MAX_RESIDENT_THREADS.div_ceil(block_threads));
        Interleaver { room }
    }

    fn reserve_room(&self) -> bool {
        (self
            .room
            .try_update(Relaxed, Relaxed, |room| room.checked_sub(1)))
        .is_ok()
    }

    /// Runs blocks to their ends, one at a time unless they spin. After a panic here, or once
    /// `has_failed` is set elsewhere, the threads that are waiting are unwound.
    ///
    /// If other host threads have all the room, this leaves the blocks to them.
    pub fn run<'a>(
        &self,
        mut blocks: impl Iterator<Item = impl Iterator<Item = Thread<'a>>>,
        body: &dyn Fn(&Thread<'_>) -> Outcome,
        has_failed: &AtomicBool,
    ) -> Result<(), Error> {
        let (mut resident, mut stacks) = (VecDeque::<Block>::new(), Vec::new());
        // A block that ends leaves its room and its copy of shared memory to this thread's next.
        let (mut free_copies, mut spins) = (Vec::new(), 0);
        loop {
            let wants_block = spins >= SPINS_PER_NEW_BLOCK * resident.len();
            if wants_block && free_copies.is_empty() && self.reserve_room() {
                free_copies.push(resident.len());
            }
            if wants_block
                && let Some(&shared_copy) = free_copies.last()
                && let Some(threads) = blocks.next()
            {
                let mut lanes = Vec::new();
                for thread in threads {
                    let start =
                        move |yielder: &Yielder, _| body(&thread.interleaved(yielder, shared_copy));
                    let stack = (stacks.pop()).map_or_else(|| DefaultStack::new(STACK_BYTES), Ok);
                    let stack = stack.map_err(|_| Error::OutOfMemory { bytes: STACK_BYTES })?;
                    lanes.push(Lane {
                        // SAFETY: the coroutine is dropped before this function returns, so within its borrows.
                        coroutine: unsafe { Coroutine::with_stack_unchecked(stack, start) },
                        state: State::Ready,
                    });
                }
                free_copies.pop();
                resident.push_back(Block { lanes, shared_copy });
                spins = 0;
            }
            let Some(mut block) = resident.pop_front() else {
                return Ok(());
            };
            block.advance().map_err(Error::Panic)?;
            if block.lanes.iter().all(|lane| lane.state == State::Ended) {
                stacks.extend((block.lanes.into_iter()).map(|lane| lane.coroutine.into_stack()));
                free_copies.push(block.shared_copy);
            } else if has_failed.load(Relaxed) {
                // It may be waiting for the block that failed.
                return Ok(());
            } else {
                resident.push_back(block);
                spins += 1;
                std::thread::yield_now();
            }
        }
    }
}

impl Block {
    /// Runs until every thread has ended, or until those that could go on have spun for a while.
    fn advance(&mut self) -> Outcome {
        loop {
            for warp in self.lanes.chunks_mut(kernel_abi::WARP_SIZE as usize) {
                advance_warp(warp)?;
            }
            if self.wake(Wait::Spin) || !self.wake(Wait::Block) {
                return Ok(());
            }
        }
    }

    /// Makes the threads that wait for this ready, and returns whether there were any.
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

#[cfg(test)]
mod tests {
    use super::HelperPermit;

    #[test]
    fn concurrent_launches_share_the_stacks_for_helpers() {
        let (first, second) = (HelperPermit::new(5, 1024), HelperPermit::new(5, 1024));
        assert_eq!((first.helpers(), second.helpers()), (5, 3));
        drop(first);
        assert_eq!(HelperPermit::new(7, 1024).helpers(), 5);
    }
}
