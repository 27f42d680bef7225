//! One panic, and which host threads have been told of it.

use std::sync::{Mutex, OnceLock};
use std::thread::ThreadId;

use crate::host::error::{Error, Panic};
use crate::host::lock::lock;

/// The panic of one launch. If no call returns it, it is printed when it is dropped.
pub(super) struct Raised {
    panic: Panic,
    /// The host thread that made the launch.
    pub launcher: ThreadId,
    /// The sequence number of the launch, which is higher for a later launch on the device.
    pub sequence: u64,
    notices: Mutex<Vec<(ThreadId, Notice)>>,
    /// The sequence number of the first step after a reader or its launcher learnt of it.
    handled_at: OnceLock<u64>,
}

/// How a host thread was told of a panic.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Notice {
    /// `launch` or a wait returned it, so the thread may read what the launch left.
    Waited,
    /// A read returned it. That says nothing of the launch's other buffers.
    Read,
    /// A wait returned an earlier panic of the same stream in its place.
    Skipped,
}

impl Raised {
    pub fn new(panic: Panic, launcher: ThreadId, sequence: u64) -> Raised {
        Raised {
            panic,
            launcher,
            sequence,
            notices: Mutex::default(),
            handled_at: OnceLock::new(),
        }
    }

    fn notify(&self, thread: ThreadId, notice: Notice) {
        let mut notices = lock(&self.notices);
        if !notices.contains(&(thread, notice)) {
            notices.push((thread, notice));
        }
    }

    /// Records that a wait on `thread` returned an earlier panic in its place.
    pub fn skip(&self, thread: ThreadId, now: u64) {
        if thread == self.launcher {
            self.handled_at.get_or_init(|| now);
        }
        self.notify(thread, Notice::Skipped);
    }

    /// Gives the error for `thread` to return, before the step with the sequence number `now`.
    pub fn report(&self, thread: ThreadId, notice: Notice, now: u64) -> Error {
        if thread == self.launcher || notice == Notice::Read {
            self.handled_at.get_or_init(|| now);
        }
        self.notify(thread, notice);
        self.panic.clone().into()
    }

    /// Whether its launcher, or a thread that read its data, knew of it by the step with this sequence number.
    pub fn was_handled_by(&self, sequence: u64) -> bool {
        self.handled_at.get().is_some_and(|&at| at <= sequence)
    }

    /// Whether no thread has learnt of it.
    pub fn is_new(&self) -> bool {
        lock(&self.notices).is_empty()
    }

    /// Whether no call has returned it.
    pub fn is_unreported(&self) -> bool {
        (lock(&self.notices).iter()).all(|&(_, notice)| notice == Notice::Skipped)
    }

    /// Whether a wait on `thread` returns it. The first wait does, and so does the launcher's own.
    pub fn is_due_to(&self, thread: ThreadId) -> bool {
        let notices = lock(&self.notices);
        notices.is_empty() || thread == self.launcher && notices.iter().all(|&(to, _)| to != thread)
    }

    /// Whether a read on `thread` of the launch's data returns it.
    pub fn fails_read_by(&self, thread: ThreadId) -> bool {
        !lock(&self.notices).contains(&(thread, Notice::Waited))
    }
}

impl Drop for Raised {
    fn drop(&mut self) {
        if self.is_unreported() {
            eprintln!("{}\nnote: no call returned this panic", self.panic);
        }
    }
}
