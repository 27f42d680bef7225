//! Lets other host threads help with a launch. All take pieces from one counter until none is left.
//!
//! The caller waits only for helpers that have started, and runs nothing else meanwhile. It may hold
//! a lock that rayon's other tasks want, so neither running those nor waiting behind them would do.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::{Arc, Condvar, LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::host::error::Error;

/// How long the caller polls for the others to finish before it sleeps.
const POLL: Duration = Duration::from_micros(50);
/// When threads spin and no piece has started for this long, they may be waiting for a later block,
/// so another host thread starts. Each adds to the delay, which keeps a merely slow kernel to a few.
const DELAY_PER_EXTRA_THREAD: Duration = Duration::from_micros(100);
/// About as many blocks as a large GPU can hold.
const MAX_EXTRA_THREADS: u32 = 4096;
const EXTRA_STACK_BYTES: usize = 256 << 10;
/// How long a launch stalls while the system has no thread to give, before it fails.
const PATIENCE: Duration = Duration::from_secs(5);

/// What the code calls time and again while threads spin. It fails if their wait cannot end.
pub(super) type OnSpin<'a> = &'a dyn Fn() -> Result<(), Error>;

/// Runs some units, and breaks to abandon the rest of the launch.
pub(super) type RunUnits<'a> = &'a (dyn Fn(Range<usize>, OnSpin<'_>) -> ControlFlow<()> + Sync);

/// How many threads rayon's pool has, or one if the system could not start them.
pub(super) fn available() -> usize {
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

/// Runs `units` in pieces of `piece`, on up to `workers` threads. Gives how many units the calling
/// thread ran, and in what time.
pub(super) fn share(
    units: usize,
    piece: usize,
    workers: usize,
    run_units: RunUnits<'_>,
) -> (usize, Duration) {
    let start = Instant::now();
    let pieces = Arc::new(Pieces {
        units,
        piece,
        next: AtomicUsize::new(0),
        // SAFETY: only the lifetime changes. It is called only for a piece, and `Join` waits for those.
        run_units: unsafe { std::mem::transmute::<RunUnits<'_>, *const ErasedRunUnits>(run_units) },
        busy: AtomicUsize::new(0),
        idle: (Mutex::new(()), Condvar::new()),
        stall: Mutex::new(Stall {
            next: 0,
            since: start,
            extra_threads: 0,
        }),
    });
    let _join = Join(&pieces);
    pieces.recruit(workers - 1);
    let start = Instant::now();
    (pieces.drain(), start.elapsed())
}

type ErasedRunUnits = dyn Fn(Range<usize>, OnSpin<'_>) -> ControlFlow<()> + Sync;

/// A helper that starts late still has this, and finds no piece left.
struct Pieces {
    units: usize,
    piece: usize,
    next: AtomicUsize,
    run_units: *const ErasedRunUnits,
    /// The helpers that may be running a piece.
    busy: AtomicUsize,
    idle: (Mutex<()>, Condvar),
    stall: Mutex<Stall>,
}

// SAFETY: the one pointer is to a function that is `Sync`, and the other fields are `Send`.
unsafe impl Send for Pieces {}
// SAFETY: as above.
unsafe impl Sync for Pieces {}

/// Since when no piece has started.
struct Stall {
    next: usize,
    since: Instant,
    extra_threads: u32,
}

impl Pieces {
    fn has_more(&self) -> bool {
        self.next.load(Relaxed) < self.units
    }

    /// Wakes helpers as a tree, so that no thread spends long on it.
    fn recruit(self: &Arc<Pieces>, helpers: usize) {
        for team in [helpers.div_ceil(2), helpers / 2] {
            if team > 0 && self.has_more() {
                let pieces = self.clone();
                rayon_core::spawn(move || {
                    pieces.recruit(team - 1);
                    pieces.help();
                });
            }
        }
    }

    fn help(self: &Arc<Pieces>) {
        self.busy.fetch_add(1, AcqRel);
        self.drain();
        if self.busy.fetch_sub(1, AcqRel) == 1 {
            drop(self.idle.0.lock());
            self.idle.1.notify_one();
        }
    }

    /// Runs pieces until none is left, and gives how many units that was.
    fn drain(self: &Arc<Pieces>) -> usize {
        let mut done = 0;
        loop {
            let first = self.next.fetch_add(self.piece, AcqRel);
            if first >= self.units {
                return done;
            }
            let units = first..self.units.min(first + self.piece);
            done += units.len();
            // SAFETY: this is the caller, or a helper that counted itself busy before it took the
            // piece. `Join` closes the counter after that, so it sees the count and waits.
            let run_units = unsafe { &*self.run_units };
            if run_units(units, &|| self.note_spinning()).is_break() {
                self.next.fetch_max(self.units, AcqRel);
            }
        }
    }

    fn note_spinning(self: &Arc<Pieces>) -> Result<(), Error> {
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
            let (pieces, bytes) = (self.clone(), EXTRA_STACK_BYTES);
            match std::thread::Builder::new()
                .stack_size(bytes)
                .spawn(move || pieces.help())
            {
                Ok(_) => (stall.extra_threads, stall.since) = (stall.extra_threads + 1, now),
                Err(_) if now - stall.since > PATIENCE => return Err(Error::OutOfMemory { bytes }),
                Err(_) => {}
            }
        }
        Ok(())
    }
}

/// When dropped, lets no more pieces start, and waits for those that have.
struct Join<'a>(&'a Pieces);

impl Drop for Join<'_> {
    fn drop(&mut self) {
        let (Join(pieces), start) = (self, Instant::now());
        pieces.next.fetch_max(pieces.units, AcqRel);
        let is_busy = || pieces.busy.load(Acquire) != 0;
        while is_busy() && start.elapsed() < POLL {
            std::hint::spin_loop();
        }
        let lock = pieces.idle.0.lock().unwrap_or_else(PoisonError::into_inner);
        drop(pieces.idle.1.wait_while(lock, |()| is_busy()));
    }
}
