//! Which bytes depend on which panics, as launches and copies move data around.

use std::ops::Range;
use std::sync::Arc;

use kernel_abi::BufferUse;
use rangemap::RangeMap;

use super::raised::Raised;
use crate::host::uses::Ticket;

/// The most panics that are tracked for one byte. Any one of them is enough to fail a read.
const MAX_CAUSES: usize = 8;

/// One event in the flow of data. No range is empty.
pub(super) enum Step {
    /// Starts a launch. Its inputs follow, and then its outputs.
    Launch(Outcome),
    Input(Range<u64>),
    Output(Range<u64>, Writer),
    Copy {
        from: Range<u64>,
        to: u64,
    },
    /// The bytes are about to be written, which may remove their dependence on handled panics.
    Rewrite(Range<u64>, Writer, BufferUse),
    /// The bytes were filled or freed, or a read has reported their panic.
    Clear(Range<u64>),
}

/// How a launch ended.
pub(super) enum Outcome {
    /// Its panic record has not been read yet.
    Unknown(Ticket),
    Clean,
    Panicked(Arc<Raised>),
}

/// Identifies the work that writes some bytes, to tell whether one launch repeats another.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Writer {
    /// The address of its code.
    pub kernel: usize,
    /// A hash of the shape, and of the arguments that are not buffers.
    pub values: u64,
}

impl Writer {
    pub const OTHER_LIBRARY: Writer = Writer {
        kernel: 0,
        values: 0,
    };
}

/// A panic that some data depends on.
#[derive(Clone)]
struct Cause {
    raised: Arc<Raised>,
    /// The work that made this data depend on it.
    writer: Writer,
    /// Whether later launches and copies pass it on. If not, it only fails a read of these bytes.
    spreads: bool,
}

/// The panics that some bytes depend on, earliest first.
#[derive(Clone, Default)]
struct Causes(Vec<Cause>);

/// The dependencies of all bytes, after some number of steps.
#[derive(Clone, Default)]
pub(super) struct Dependencies {
    bytes: RangeMap<u64, Causes>,
    /// What the latest launch's outputs depend on: its own panic, and those of its inputs.
    launch: Vec<Arc<Raised>>,
    steps: u64,
}

impl Dependencies {
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// How many steps were applied, which is the sequence number of the next.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The panics that any of the bytes depends on.
    pub fn causes(&self, bytes: &Range<u64>) -> impl Iterator<Item = &Arc<Raised>> {
        (self.bytes.overlapping(bytes.clone())).flat_map(|(_, causes)| causes.panics())
    }

    /// Whether every byte depends, through the writer's kernel, on a panic that `counts` accepts.
    pub fn is_all_from(
        &self,
        bytes: &Range<u64>,
        writer: Writer,
        counts: impl Fn(&Raised) -> bool,
    ) -> bool {
        let counts = |cause: &Cause| cause.writer.kernel == writer.kernel && counts(&cause.raised);
        self.bytes.gaps(bytes).next().is_none()
            && (self.bytes.overlapping(bytes)).all(|(_, causes)| causes.0.iter().any(counts))
    }

    pub fn apply(&mut self, step: &Step) {
        let now = self.steps;
        self.steps += 1;
        match step {
            Step::Launch(outcome) => {
                self.launch.clear();
                if let Outcome::Panicked(raised) = outcome {
                    self.launch.push(raised.clone());
                }
            }
            Step::Input(bytes) => {
                let causes = self.bytes.overlapping(bytes);
                let passed = causes.flat_map(|(_, all)| &all.0).filter(|it| it.spreads);
                self.launch.extend(passed.map(|cause| cause.raised.clone()));
            }
            Step::Output(..) if self.launch.is_empty() => {}
            Step::Output(bytes, writer) => {
                let mut new = Causes::default();
                new.include(self.launch.iter().map(|raised| Cause {
                    raised: raised.clone(),
                    writer: *writer,
                    spreads: true,
                }));
                self.copy(bytes, bytes.start, |old| old.include(new.0.iter().cloned()));
                let gaps = Vec::from_iter(self.bytes.gaps(bytes));
                self.bytes
                    .extend(gaps.into_iter().map(|gap| (gap, new.clone())));
            }
            Step::Copy { from, to } => {
                self.copy(from, *to, |old| old.0.retain(|cause| cause.spreads))
            }
            Step::Rewrite(bytes, writer, usage) => self.copy(bytes, bytes.start, |old| {
                old.0.retain_mut(|cause| {
                    !cause.raised.was_handled_by(now) || cause.survives(*writer, *usage)
                });
            }),
            Step::Clear(bytes) => self.bytes.remove(bytes.clone()),
        }
    }

    /// Gives the bytes at `to` the causes of the bytes `from`, after `change` has edited them.
    fn copy(&mut self, from: &Range<u64>, to: u64, change: impl Fn(&mut Causes)) {
        let moved = |at: u64| at.clamp(from.start, from.end) - from.start + to;
        let parts = self.bytes.overlapping(from).filter_map(|(part, causes)| {
            let mut causes = causes.clone();
            change(&mut causes);
            (!causes.0.is_empty()).then(|| (moved(part.start)..moved(part.end), causes))
        });
        let parts = Vec::from_iter(parts);
        self.bytes.remove(to..moved(from.end));
        self.bytes.extend(parts);
    }
}

impl Cause {
    /// Whether the bytes still depend on this handled panic after such a write. If they do, the
    /// dependence may stop spreading.
    fn survives(&mut self, writer: Writer, usage: BufferUse) -> bool {
        match usage {
            BufferUse::Replaces => false,
            // The launch redoes the work that failed.
            BufferUse::WritesFirst if self.writer == writer => false,
            // With other values, or on another path, the same kernel may write other elements.
            BufferUse::WritesFirst | BufferUse::MayWriteFirst => {
                self.spreads &= self.writer.kernel != writer.kernel;
                true
            }
            BufferUse::Keeps => true,
        }
    }
}

impl Causes {
    fn panics(&self) -> impl Iterator<Item = &Arc<Raised>> {
        self.0.iter().map(|cause| &cause.raised)
    }

    /// A panic that already spreads from here keeps its writer.
    fn include(&mut self, more: impl Iterator<Item = Cause>) {
        self.0.extend(more);
        self.0
            .sort_by_key(|cause| (cause.raised.sequence, !cause.spreads));
        self.0.dedup_by_key(|cause| cause.raised.sequence);
        while self.0.len() > MAX_CAUSES {
            let known = self.panics().position(|raised| !raised.is_new());
            self.0.remove(known.unwrap_or(MAX_CAUSES));
        }
    }
}

impl PartialEq for Causes {
    fn eq(&self, other: &Causes) -> bool {
        let key = |cause: &Cause| (cause.raised.sequence, cause.writer, cause.spreads);
        (self.0.iter().map(key)).eq(other.0.iter().map(key))
    }
}

impl Eq for Causes {}
