//! A context: its memory, its modules, and the work that waits on its streams.

use crate::driver::{Handle, new_handle};
use crate::pinned::PinnedMemory;
use crate::settings::SETTINGS;
use crate::status::{Outcome, Status, require};
use crate::work::Work;
use kernel_sim::{Checks, Gpu, Kernel, Module, Shape};
use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

pub const DEFAULT_STREAM: Handle = 0;
pub const THREADS_PER_MULTIPROCESSOR: u32 = 2048;
const DEFAULT_STACK_BYTES: usize = 1024;
/// Past this, a call waits for its stream's oldest work.
const MAX_QUEUED: usize = 1024;

pub struct Context {
    pub handle: Handle,
    pub device: i32,
    pub arch: u32,
    pub gpu: Gpu,
    pub allocations: usize,
    pub pinned: PinnedMemory,
    /// The allocations that came from the device's pool, and so belong to no context.
    pub pooled: Vec<Range<u64>>,
    stack_bytes: usize,
    pub streams: HashMap<Handle, Stream>,
    pub events: HashMap<Handle, Event>,
    pub modules: HashMap<Handle, Module>,
    pub functions: HashMap<Handle, Function>,
    pub last_shape: Option<Shape>,
    poison: Option<Status>,
}

#[derive(Default)]
pub struct Stream {
    /// Whether it and the default stream wait for each other.
    is_blocking: bool,
    /// How many steps have been taken.
    done: usize,
    queued: VecDeque<Step>,
}

enum Step {
    Do(Work),
    Follow(Point),
}

/// The point after a stream's first `steps` steps.
#[derive(Clone, Copy)]
pub struct Point {
    stream: Handle,
    steps: usize,
}

#[derive(Clone)]
pub struct Event {
    pub is_timed: bool,
    /// Where it was last recorded, and when the stream got there.
    pub record: Option<(Point, Arc<OnceLock<Instant>>)>,
}

pub struct Function {
    pub module: Handle,
    pub name: String,
    pub kernel: Kernel,
}

impl Stream {
    pub fn new(is_blocking: bool) -> Stream {
        Stream {
            is_blocking,
            ..Stream::default()
        }
    }
}

/// The memory that a stack limit takes: that much for each thread that the device can hold.
fn reserved_for(stack_bytes: usize) -> u64 {
    stack_bytes as u64 * u64::from(SETTINGS.multiprocessors * THREADS_PER_MULTIPROCESSOR)
}

impl Context {
    pub fn new(device: i32, arch: u32) -> Context {
        // Programs must be able to go on as they would on a GPU, for instance after a thread panics.
        let mut gpu = Gpu::new();
        gpu.set_checks(Checks::Fatal);
        gpu.set_stack_limit(DEFAULT_STACK_BYTES as u32);
        Context {
            handle: new_handle(),
            device,
            arch,
            gpu,
            allocations: 0,
            pinned: PinnedMemory::default(),
            pooled: Vec::new(),
            stack_bytes: DEFAULT_STACK_BYTES,
            streams: HashMap::from([(DEFAULT_STREAM, Stream::new(true))]),
            events: HashMap::new(),
            modules: HashMap::new(),
            functions: HashMap::new(),
            last_shape: None,
            poison: None,
        }
    }

    /// After a kernel's fault, every call fails until the context is destroyed.
    pub fn check_health(&self) -> Outcome {
        self.poison.map_or(Ok(()), Err)
    }

    pub fn free_bytes(&self) -> u64 {
        SETTINGS
            .memory_bytes
            .saturating_sub(self.gpu.used_bytes() + reserved_for(self.stack_bytes))
    }

    pub fn allocate(&mut self, bytes: usize) -> Outcome<u64> {
        require(bytes as u64 <= self.free_bytes(), Status::OutOfMemory)?;
        let address = self.gpu.allocate(bytes as u64)?;
        self.allocations += 1;
        Ok(address)
    }

    /// Forgets an allocation that is being freed.
    pub fn release(&mut self, address: u64) {
        self.pooled.retain(|range| range.start != address);
        self.allocations -= 1;
    }

    pub fn stack_bytes(&self) -> usize {
        self.stack_bytes
    }

    /// Waits for all work, and then reserves the new stacks.
    pub fn set_stack_bytes(&mut self, bytes: usize) -> Outcome {
        let room = self.free_bytes() + reserved_for(self.stack_bytes);
        require(reserved_for(bytes) <= room, Status::OutOfMemory)?;
        self.finish_all()?;
        self.stack_bytes = bytes;
        self.gpu.set_stack_limit(bytes as u32);
        Ok(())
    }

    pub fn stream(&mut self, handle: Handle) -> Outcome<&mut Stream> {
        self.streams.get_mut(&handle).ok_or(Status::InvalidHandle)
    }

    pub fn event(&mut self, handle: Handle) -> Outcome<&mut Event> {
        self.events.get_mut(&handle).ok_or(Status::InvalidHandle)
    }

    pub fn module(&self, handle: Handle) -> Outcome<&Module> {
        self.modules.get(&handle).ok_or(Status::InvalidHandle)
    }

    pub fn kernel(&mut self, handle: Handle) -> Outcome<&mut Kernel> {
        self.functions
            .get_mut(&handle)
            .map(|function| &mut function.kernel)
            .ok_or(Status::InvalidHandle)
    }

    /// The work that waits on all streams.
    pub fn queued(&self) -> usize {
        let steps = self.streams.values().flat_map(|stream| &stream.queued);
        let is_visible =
            |step: &&Step| !matches!(step, Step::Follow(_) | Step::Do(Work::Record(_)));
        steps.filter(is_visible).count()
    }

    /// Checks the work's arguments now, and leaves it to be done when somebody waits for it.
    pub fn enqueue(&mut self, stream: Handle, work: Work) -> Outcome {
        work.check(&self.gpu)?;
        self.follow_implicitly(stream)?;
        let own = self.stream(stream)?;
        own.queued.push_back(Step::Do(work));
        let steps = own.done + own.queued.len().saturating_sub(MAX_QUEUED);
        self.reach(Point { stream, steps })
    }

    pub fn follow(&mut self, stream: Handle, point: Point) -> Outcome {
        self.stream(stream)?.queued.push_back(Step::Follow(point));
        Ok(())
    }

    /// The default stream and the blocking ones wait for each other.
    fn follow_implicitly(&mut self, stream: Handle) -> Outcome {
        if !self.stream(stream)?.is_blocking {
            return Ok(());
        }
        let partners = self.streams.iter().filter(|&(&handle, other)| {
            let is_paired = (handle == DEFAULT_STREAM) != (stream == DEFAULT_STREAM);
            is_paired && other.is_blocking && !other.queued.is_empty()
        });
        for partner in Vec::from_iter(partners.map(|(&handle, _)| handle)) {
            let point = self.end(partner)?;
            self.follow(stream, point)?;
        }
        Ok(())
    }

    /// The end of a stream's work so far.
    pub fn end(&mut self, stream: Handle) -> Outcome<Point> {
        let own = self.stream(stream)?;
        let steps = own.done + own.queued.len();
        Ok(Point { stream, steps })
    }

    /// A stream is destroyed only once its work is done.
    pub fn has_reached(&self, point: Point) -> bool {
        (self.streams.get(&point.stream)).is_none_or(|stream| stream.done >= point.steps)
    }

    /// Does only the work that must happen before a point.
    pub fn reach(&mut self, point: Point) -> Outcome {
        while !self.has_reached(point) {
            let stream = self.stream(point.stream)?;
            stream.done += 1;
            match stream
                .queued
                .pop_front()
                .expect("a point is within its stream")
            {
                Step::Follow(earlier) => self.reach(earlier)?,
                Step::Do(work) => {
                    if let Err(error) = work.perform(&mut self.gpu, &mut self.pinned) {
                        // A result code has no room for the report.
                        eprintln!("simulated libcuda: {error}");
                        self.poison = Some(error.into());
                    }
                }
            }
            self.check_health()?;
        }
        Ok(())
    }

    /// Says whether a point has been reached, and then reaches it, so that polling ends.
    pub fn query(&mut self, point: Point) -> Outcome {
        match self.has_reached(point) {
            true => Ok(()),
            false => self.reach(point).and(Err(Status::NotReady)),
        }
    }

    pub fn finish_stream(&mut self, stream: Handle) -> Outcome {
        self.follow_implicitly(stream)?;
        let end = self.end(stream)?;
        self.reach(end)
    }

    /// Newest stream first, which is the order least likely to hide a missing wait.
    pub fn finish_all(&mut self) -> Outcome {
        let mut streams = Vec::from_iter(self.streams.keys().copied());
        streams.sort_unstable();
        streams
            .into_iter()
            .rev()
            .try_for_each(|stream| self.finish_stream(stream))
    }
}
