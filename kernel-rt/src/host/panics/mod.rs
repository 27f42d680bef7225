//! Decides which call on the host returns a kernel's panic, in the same way for every device.
//!
//! The bytes that a panicking launch could write *depend on* its panic. Later launches and copies
//! pass that dependence on, and the first read of dependent bytes returns the panic. A panic is
//! *handled* once its launcher or a reader has been given it. After that, a launch that overwrites
//! the bytes removes the dependence, so that the program can run the failed work again.
//!
//! On a GPU the host learns that a launch panicked only after it has queued more work. So from the
//! oldest launch whose outcome is unknown, all work is logged, and the log is applied once outcomes
//! are known. For example:
//!
//! ```text
//! launch a: writes x      unknown       a's record is read: it panicked
//! launch b: writes y      cannot panic  x depends on the panic, y does not
//! copy x to z                           z depends on it too
//! ```
//!
//! A read has waited for all the launches that its bytes depend on, so it can take any outcome that
//! is still unknown as clean. While nothing has panicked, the log is only filled and emptied.

mod dependencies;
mod operands;
mod raised;

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};

use kernel_abi::BufferUse;

use self::dependencies::{Dependencies, Outcome, Step, Writer};
use self::operands::{Operand, operands};
use self::raised::{Notice, Raised};
use super::dispatch::Dispatch;
use super::error::{Error, Panic};
use super::lock::lock;
use super::uses::{Access, Ticket};

/// At this length the log is shortened, by finding out how its oldest launch ended.
const LONG_LOG: usize = 1 << 14;
/// The lower limit that applies while reads must replay the log, if the oldest launch is on another
/// queue and so can be polled without waiting.
const LONG_REPLAY: usize = 64;
/// The most panics that are kept for a wait to return. Beyond that, the oldest is dropped.
const MAX_DUE: usize = 1024;

/// The panics of one device.
#[derive(Default)]
pub(crate) struct Panics(Mutex<State>);

#[derive(Default)]
struct State {
    /// The panics that a wait may still have to return, with their launches.
    due: VecDeque<(Ticket, Arc<Raised>)>,
    /// The dependencies before the first step of the log.
    dependencies: Dependencies,
    /// It is empty, or starts with a launch whose outcome is unknown.
    log: VecDeque<Step>,
    /// One past the last logged step that is a panic.
    end_of_panics: u64,
    loans: Vec<Lent>,
}

/// A logged launch whose outcome is unknown.
pub(crate) struct Pending {
    pub ticket: Ticket,
    /// Whether `launch` waits for it, and so needs its own panic.
    is_awaited: bool,
    launcher: ThreadId,
    sequence: u64,
}

/// A buffer that a host thread has lent to another library.
#[derive(Clone, PartialEq)]
pub(crate) struct Lent {
    lender: ThreadId,
    buffer: Operand,
}

fn this_thread() -> ThreadId {
    thread::current().id()
}

/// These record what work does with data. They must be called while its buffers are still borrowed.
impl Panics {
    /// A launch that did not or cannot panic.
    pub(crate) fn launched(&self, dispatch: &Dispatch<'_>) {
        let mut state = lock(&self.0);
        if !state.is_clean() {
            state.push_launch(Outcome::Clean, operands(dispatch));
        }
    }

    /// A launch that has ended in a panic. Returns the error for `launch` to return.
    pub(crate) fn panicked(&self, panic: Panic, dispatch: &Dispatch<'_>) -> Error {
        let (mut state, thread) = (lock(&self.0), this_thread());
        let raised = Arc::new(Raised::new(panic, thread, state.next_sequence()));
        state.push_launch(Outcome::Panicked(raised.clone()), operands(dispatch));
        raised.report(thread, Notice::Waited, state.next_sequence())
    }

    /// A launch that may yet panic. [`Panics::resolve`] must follow.
    pub(crate) fn queued(
        &self,
        ticket: Ticket,
        is_awaited: bool,
        dispatch: &Dispatch<'_>,
    ) -> Pending {
        let mut state = lock(&self.0);
        if state.log.capacity() == 0 {
            // Once, so that later launches do not allocate.
            state.log.reserve(2 * LONG_LOG);
        }
        let sequence = state.push_launch(Outcome::Unknown(ticket), operands(dispatch));
        Pending {
            ticket,
            is_awaited,
            launcher: this_thread(),
            sequence,
        }
    }

    pub(crate) fn copied(&self, from: &Access<'_>, to: &Access<'_>) {
        let (from, to) = (from.addresses(), to.addresses().start);
        lock(&self.0).push(Step::Copy { from, to });
    }

    /// Bytes that were overwritten or freed.
    pub(crate) fn cleared(&self, access: &Access<'_>) {
        lock(&self.0).push(Step::Clear(access.addresses()));
    }

    /// Bytes that the host or another library may write anew.
    pub(crate) fn exposed(&self, access: &Access<'_>) {
        let (mut state, bytes) = (lock(&self.0), access.addresses());
        if state.has_panics() && !bytes.is_empty() {
            state.push(Step::Rewrite(
                bytes,
                Writer::OTHER_LIBRARY,
                BufferUse::Replaces,
            ));
        }
    }

    /// The other library's work is invisible to us, so it counts as a launch on all the thread's loans.
    pub(crate) fn lend(&self, access: &Access<'_>) -> Lent {
        let (mut state, lender) = (lock(&self.0), this_thread());
        let buffer = Operand::new(access, Writer::OTHER_LIBRARY, BufferUse::WritesFirst);
        let lent = Lent { lender, buffer };
        state.loans.push(lent.clone());
        if !state.is_clean() {
            let together = state.loans.iter().filter(|loan| loan.lender == lender);
            let together = Vec::from_iter(together.map(|loan| loan.buffer.clone()));
            state.push_launch(Outcome::Clean, together.into_iter());
        }
        lent
    }

    pub(crate) fn end_loan(&self, lent: &Lent) {
        let loans = &mut lock(&self.0).loans;
        if let Some(position) = loans.iter().position(|loan| loan == lent) {
            loans.swap_remove(position);
        }
    }
}

impl Panics {
    /// Records how a launch ended.
    pub(crate) fn resolve(&self, launch: Pending, panic: Option<Panic>) {
        let mut state = lock(&self.0);
        let position = (launch.sequence - state.dependencies.steps()) as usize;
        let panic = panic.filter(|_| launch.is_awaited || !state.is_consequence(&launch, position));
        let outcome = panic.map_or(Outcome::Clean, |panic| {
            let raised = Arc::new(Raised::new(panic, launch.launcher, launch.sequence));
            (state.due).retain(|(_, earlier)| {
                earlier.is_due_to(earlier.launcher) || earlier.is_unreported()
            });
            if state.due.len() == MAX_DUE {
                state.due.pop_front();
            }
            state.due.push_back((launch.ticket, raised.clone()));
            state.end_of_panics = state.end_of_panics.max(launch.sequence + 1);
            Outcome::Panicked(raised)
        });
        state.log[position] = Step::Launch(outcome);
        state.apply_known_steps();
    }

    /// The launch that keeps the log from being applied, if the log has grown long. The caller is
    /// about to use `queue`.
    pub(crate) fn overdue_launch(&self, queue: usize) -> Option<Ticket> {
        let state = lock(&self.0);
        let &Step::Launch(Outcome::Unknown(ticket)) = state.log.front()? else {
            return None;
        };
        let limit = match state.has_panics() && ticket.queue != queue {
            true => LONG_REPLAY,
            false => LONG_LOG,
        };
        (state.log.len() >= limit).then_some(ticket)
    }

    /// Whether one of these launches has a panic that no thread has learnt of.
    pub(crate) fn has_new(&self, launches: impl Fn(Ticket) -> bool) -> bool {
        let due = &lock(&self.0).due;
        (due.iter()).any(|(ticket, raised)| launches(*ticket) && raised.is_new())
    }

    /// Completes a wait for these launches. It fails with their earliest panic that this thread
    /// should be told of.
    pub(crate) fn check_wait(&self, launches: impl Fn(Ticket) -> bool) -> Result<(), Error> {
        let state = lock(&self.0);
        if state.due.is_empty() {
            return Ok(());
        }
        let (thread, now) = (this_thread(), state.next_sequence());
        let ours = state
            .due
            .iter()
            .filter(|(ticket, raised)| launches(*ticket) && raised.is_due_to(thread));
        let Some((first, raised)) = ours.clone().min_by_key(|(_, raised)| raised.sequence) else {
            return Ok(());
        };
        let error = raised.report(thread, Notice::Waited, now);
        // The CPU devices would have returned the error before the rest were launched.
        (ours.filter(|(ticket, _)| ticket.queue == first.queue))
            .for_each(|(_, later)| later.skip(thread, now));
        Err(error)
    }

    /// Fails if this is the first read of bytes that depend on a panic. The work that writes them
    /// must have been resolved.
    pub(crate) fn check_read(&self, access: &Access<'_>) -> Result<(), Error> {
        let (mut state, bytes) = (lock(&self.0), access.addresses());
        if state.is_clean() || bytes.is_empty() {
            return Ok(());
        }
        let (dependencies, thread) = (state.dependencies_after(state.log.len()), this_thread());
        let unseen = (dependencies.causes(&bytes)).filter(|raised| raised.fails_read_by(thread));
        let Some(earliest) = unseen.min_by_key(|raised| raised.sequence) else {
            return Ok(());
        };
        let error = earliest.report(thread, Notice::Read, state.next_sequence());
        drop(dependencies);
        state.push(Step::Clear(bytes));
        Err(error)
    }
}

impl State {
    /// Whether no data depends on a panic, or can turn out to.
    fn is_clean(&self) -> bool {
        self.log.is_empty() && self.dependencies.is_empty()
    }

    /// Whether some data may depend on a known panic, now or once the log is applied.
    fn has_panics(&self) -> bool {
        !self.dependencies.is_empty() || self.end_of_panics > self.dependencies.steps()
    }

    fn next_sequence(&self) -> u64 {
        self.dependencies.steps() + self.log.len() as u64
    }

    fn push(&mut self, step: Step) {
        if self.log.is_empty() && !matches!(step, Step::Launch(Outcome::Unknown(_))) {
            self.dependencies.apply(&step);
        } else {
            self.log.push_back(step);
        }
    }

    /// Returns the launch's sequence number. A kernel may write only part of a buffer, so each is an input.
    fn push_launch(
        &mut self,
        outcome: Outcome,
        buffers: impl Iterator<Item = Operand> + Clone,
    ) -> u64 {
        let buffers = buffers.filter(|buffer| !buffer.bytes.is_empty());
        if self.has_panics() {
            for Operand { bytes, write } in buffers.clone() {
                if let Some((writer, usage)) = write.filter(|write| write.1 != BufferUse::Keeps) {
                    self.push(Step::Rewrite(bytes, writer, usage));
                }
            }
        }
        let sequence = self.next_sequence();
        self.push(Step::Launch(outcome));
        (buffers.clone()).for_each(|buffer| self.push(Step::Input(buffer.bytes)));
        for Operand { bytes, write } in buffers {
            if let Some((writer, _)) = write {
                self.push(Step::Output(bytes, writer));
            }
        }
        sequence
    }

    fn apply_known_steps(&mut self) {
        let is_known = |step: &mut Step| !matches!(step, Step::Launch(Outcome::Unknown(_)));
        while let Some(step) = self.log.pop_front_if(is_known) {
            self.dependencies.apply(&step);
        }
    }

    /// The dependencies after this many steps of the log.
    fn dependencies_after(&self, steps: usize) -> Cow<'_, Dependencies> {
        let mut dependencies = Cow::Borrowed(&self.dependencies);
        if self.has_panics() {
            (self.log.iter().take(steps)).for_each(|step| dependencies.to_mut().apply(step));
        }
        dependencies
    }

    /// Whether a launch's panic is only the consequence of an earlier one that its thread has not
    /// been told of. That is so if it read data that depends on the earlier panic, or wrote only where
    /// the same kernel had already panicked. Then only the earlier panic is reported.
    fn is_consequence(&self, launch: &Pending, position: usize) -> bool {
        let dependencies = self.dependencies_after(position);
        let (mut read, mut written) = (Vec::new(), Vec::new());
        for step in self.log.range(position + 1..) {
            match step {
                Step::Input(bytes) => read.push(bytes),
                Step::Output(bytes, writer) => written.push((bytes, *writer)),
                _ => break,
            }
        }
        read.retain(|&bytes| written.iter().all(|&(output, _)| output != bytes));
        let is_untold = |cause: &Raised| cause.launcher == launch.launcher && cause.is_new();
        let repeats = |&(bytes, writer): &_| dependencies.is_all_from(bytes, writer, is_untold);
        (read.iter()).any(|bytes| dependencies.causes(bytes).any(|cause| is_untold(cause)))
            || !written.is_empty() && written.iter().all(repeats)
    }
}
