//! Lets other host threads help with a launch. All take chunks from one counter until none is left.
//!
//! The caller waits only for helpers that have started, and runs nothing else meanwhile. It may hold
//! a lock that rayon's other tasks want, so running those or waiting behind them could deadlock.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::{Arc, Condvar, LazyLock, Mutex};
use std::time::{Duration, Instant};

use crate::host::error::Error;
use crate::host::lock::lock;

/// How long the caller polls for the others to finish before it sleeps.
const POLL: Duration = Duration::from_micros(50);
/// When threads spin and no chunk has started for this long, they may be waiting for a later block,
/// so another host thread starts. Each adds to the delay, so a kernel that is only slow gets few.
const DELAY_PER_EXTRA_THREAD: Duration = Duration::from_micros(100);
/// About as many blocks as a large GPU can hold.
const MAX_EXTRA_THREADS: u32 = 4096;
const EXTRA_STACK_BYTES: usize = 256 << 10;
/// How long a launch stalls while the system has no thread to give, before it fails.
const SPAWN_TIMEOUT: Duration = Duration::from_secs(5);

/// Compiled code calls this repeatedly while threads spin. It fails if their wait cannot end.
pub(super) type OnSpin<'a> = &'a dyn Fn() -> Result<(), Error>;

/// Runs some units, and breaks to abandon the rest of the launch.
pub(super) type RunUnits<'a> = &'a (dyn Fn(Range<usize>, OnSpin<'_>) -> ControlFlow<()> + Sync);

/// How many threads rayon's pool has, or one if the system could not start them.
pub(crate) fn available() -> usize {
    static HAS_GLOBAL_POOL: LazyLock<bool> = LazyLock::new(|| {
        // An error with no source says that the pool exists already.
        let built = rayon_core::ThreadPoolBuilder::new().build_global();
        !built.is_err_and(|error| std::error::Error::source(&error).is_some())
    });
    if rayon_core::current_thread_index().is_some() || *HAS_GLOBAL_POOL {
        rayon_core::current_num_threads()
    } else {
        1
    }
}

/// Runs `units` in chunks of `chunk`, on up to `workers` threads. Gives how many units the calling
/// thread ran, and in what time.
pub(super) fn share(
    units: usize,
    chunk: usize,
    workers: usize,
    run_units: RunUnits<'_>,
) -> (usize, Duration) {
    let start = Instant::now();
    let chunks = Arc::new(Chunks {
        units,
        chunk,
        next: AtomicUsize::new(0),
        // SAFETY: only the lifetime changes. It is called only for a chunk, and `Join` waits for those.
        run_units: unsafe { std::mem::transmute::<RunUnits<'_>, *const ErasedRunUnits>(run_units) },
        busy: AtomicUsize::new(0),
        idle: (Mutex::new(()), Condvar::new()),
        stall: Mutex::new(Stall {
            next: 0,
            since: start,
            extra_threads: 0,
        }),
    });
    let _join = Join(&chunks);
    chunks.wake_helpers(workers - 1);
    let start = Instant::now();
    (chunks.drain(), start.elapsed())
}

type ErasedRunUnits = dyn Fn(Range<usize>, OnSpin<'_>) -> ControlFlow<()> + Sync;

/// The shared state of a launch. A helper that starts late keeps it alive, and finds no chunk left.
struct Chunks {
    units: usize,
    chunk: usize,
    next: AtomicUsize,
    run_units: *const ErasedRunUnits,
    /// The helpers that may be running a chunk.
    busy: AtomicUsize,
    idle: (Mutex<()>, Condvar),
    stall: Mutex<Stall>,
}

// SAFETY: the one pointer is to a function that is `Sync`, and the other fields are `Send`.
unsafe impl Send for Chunks {}
// SAFETY: the function is `Sync`, and so are the other fields.
unsafe impl Sync for Chunks {}

/// Measures how long it has been since a chunk last started.
struct Stall {
    next: usize,
    since: Instant,
    extra_threads: u32,
}

impl Chunks {
    fn has_more(&self) -> bool {
        self.next.load(Relaxed) < self.units
    }

    /// Wakes helpers as a tree, so that no thread spends long on it.
    fn wake_helpers(self: &Arc<Chunks>, helpers: usize) {
        for half in [helpers.div_ceil(2), helpers / 2] {
            if half > 0 && self.has_more() {
                let chunks = self.clone();
                rayon_core::spawn(move || {
                    chunks.wake_helpers(half - 1);
                    chunks.help();
                });
            }
        }
    }

    fn help(self: &Arc<Chunks>) {
        self.busy.fetch_add(1, AcqRel);
        self.drain();
        if self.busy.fetch_sub(1, AcqRel) == 1 {
            drop(self.idle.0.lock());
            self.idle.1.notify_one();
        }
    }

    /// Runs chunks until none is left, and gives how many units that was.
    fn drain(self: &Arc<Chunks>) -> usize {
        let mut done = 0;
        loop {
            let first = self.next.fetch_add(self.chunk, AcqRel);
            if first >= self.units {
                return done;
            }
            let units = first..self.units.min(first + self.chunk);
            done += units.len();
            // SAFETY: this is the caller, or a helper that counted itself busy before it took the
            // chunk. `Join` closes the counter after that, so it sees the count and waits.
            let run_units = unsafe { &*self.run_units };
            if run_units(units, &|| self.note_spinning()).is_break() {
                self.next.fetch_max(self.units, AcqRel);
            }
        }
    }

    fn note_spinning(self: &Arc<Chunks>) -> Result<(), Error> {
        std::thread::yield_now();
        let Ok(mut stall) = self.stall.try_lock() else {
            return Ok(());
        };
        let (next, now) = (self.next.load(Relaxed), Instant::now());
        if next != stall.next {
            (stall.next, stall.since) = (next, now);
        } else if self.has_more()
            && stall.extra_threads < MAX_EXTRA_THREADS
            && now - stall.since > DELAY_PER_EXTRA_THREAD * (stall.extra_threads + 5)
        {
            let (chunks, bytes) = (self.clone(), EXTRA_STACK_BYTES);
            match std::thread::Builder::new()
                .stack_size(bytes)
                .spawn(move || chunks.help())
            {
                Ok(_) => (stall.extra_threads, stall.since) = (stall.extra_threads + 1, now),
                Err(_) if now - stall.since > SPAWN_TIMEOUT => {
                    return Err(Error::OutOfMemory { bytes });
                }
                Err(_) => {}
            }
        }
        Ok(())
    }
}

/// When dropped, lets no more chunks start, and waits for those that have.
struct Join<'a>(&'a Chunks);

impl Drop for Join<'_> {
    fn drop(&mut self) {
        let (Join(chunks), start) = (self, Instant::now());
        chunks.next.fetch_max(chunks.units, AcqRel);
        let is_busy = || chunks.busy.load(Acquire) != 0;
        while is_busy() && start.elapsed() < POLL {
            std::hint::spin_loop();
        }
        let locked = lock(&chunks.idle.0);
        drop(chunks.idle.1.wait_while(locked, |()| is_busy()));
    }
}
