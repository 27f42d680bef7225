//! A context: its memory, its modules, and the work that waits on its streams.

use crate::driver::{Handle, new_handle};
use crate::status::{Outcome, Status, require};
use kernel_sim::{Checks, Error, Gpu, Kernel, Module, Shape};
use std::collections::HashMap;
use std::io::Write;

pub const DEFAULT_STREAM: Handle = 0;
const DEFAULT_STACK_BYTES: usize = 1024;

pub struct Context {
    pub handle: Handle,
    pub gpu: Gpu,
    pub stack_bytes: usize,
    pub streams: HashMap<Handle, Stream>,
    pub modules: HashMap<Handle, Module>,
    pub functions: HashMap<Handle, Function>,
    /// In the order that it was asked for.
    queue: Vec<(Handle, Work)>,
    poison: Option<Status>,
}

#[derive(Clone, Copy)]
pub struct Stream {
    /// Whether it and the default stream wait for each other.
    pub is_blocking: bool,
}

pub struct Function {
    pub module: Handle,
    pub name: String,
    pub kernel: Kernel,
}

pub enum Work {
    Write {
        to: u64,
        bytes: Vec<u8>,
    },
    Copy {
        from: u64,
        to: u64,
        length: usize,
    },
    Fill {
        to: u64,
        pattern: Vec<u8>,
        length: usize,
    },
    Launch {
        kernel: Kernel,
        shape: Shape,
        params: Vec<u8>,
    },
}

impl Context {
    pub fn new() -> Context {
        // Programs must be able to go on as they would on a GPU, for instance after a thread panics.
        let mut gpu = Gpu::new();
        gpu.set_checks(Checks::Fatal);
        Context {
            handle: new_handle(),
            gpu,
            stack_bytes: DEFAULT_STACK_BYTES,
            streams: HashMap::from([(DEFAULT_STREAM, Stream { is_blocking: true })]),
            modules: HashMap::new(),
            functions: HashMap::new(),
            queue: Vec::new(),
            poison: None,
        }
    }

    /// After a kernel's fault, every call fails until the context is destroyed.
    pub fn check_health(&self) -> Outcome {
        self.poison.map_or(Ok(()), Err)
    }

    pub fn stream(&self, handle: Handle) -> Outcome<Stream> {
        self.streams
            .get(&handle)
            .copied()
            .ok_or(Status::InvalidHandle)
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

    /// Checks the work's arguments now, and leaves it to be done when somebody waits for it.
    pub fn enqueue(&mut self, stream: Handle, work: Work) -> Outcome {
        self.stream(stream)?;
        match &work {
            Work::Write { to, bytes } => self.check_range(*to, bytes.len())?,
            &Work::Copy { from, to, length } => self
                .check_range(from, length)
                .and(self.check_range(to, length))?,
            Work::Fill {
                to,
                pattern,
                length,
            } => {
                require(
                    to.is_multiple_of(pattern.len() as u64),
                    Status::InvalidValue,
                )?;
                self.check_range(*to, *length)?;
            }
            Work::Launch {
                kernel,
                shape,
                params,
            } => kernel.check_launch(*shape, params)?,
        }
        if !matches!(
            work,
            Work::Copy { length: 0, .. } | Work::Fill { length: 0, .. }
        ) {
            self.queue.push((stream, work));
        }
        Ok(())
    }

    fn check_range(&self, address: u64, length: usize) -> Outcome {
        if length != 0 {
            self.gpu.bytes(address, length)?;
        }
        Ok(())
    }

    /// Does a stream's work, and that of the streams which it is ordered with.
    pub fn finish_stream(&mut self, stream: Handle) -> Outcome {
        let is_blocking = self.stream(stream)?.is_blocking;
        let queue = std::mem::take(&mut self.queue).into_iter();
        let is_due =
            |other: &Handle| *other == stream || is_blocking && self.streams[other].is_blocking;
        let (due, later) = queue.partition(|(other, _)| is_due(other));
        self.queue = later;
        self.perform_all(due)
    }

    pub fn finish_all(&mut self) -> Outcome {
        let due = std::mem::take(&mut self.queue);
        self.perform_all(due)
    }

    fn perform_all(&mut self, due: Vec<(Handle, Work)>) -> Outcome {
        if let Err(error) = due.into_iter().try_for_each(|(_, work)| self.perform(work)) {
            // A result code has no room for the report.
            eprintln!("simulated libcuda: {error}");
            self.poison = Some(error.into());
        }
        self.check_health()
    }

    fn perform(&mut self, work: Work) -> Result<(), Error> {
        match work {
            Work::Write { to, bytes } => {
                self.gpu.bytes_mut(to, bytes.len())?.copy_from_slice(&bytes)
            }
            Work::Copy { from, to, length } => self.gpu.copy(from, to, length)?,
            Work::Fill {
                to,
                pattern,
                length,
            } => {
                let bytes = self.gpu.bytes_mut(to, length)?;
                bytes.copy_from_slice(&pattern.repeat(length / pattern.len()));
            }
            Work::Launch {
                kernel,
                shape,
                params,
            } => {
                let outcome = self.gpu.launch(&kernel, shape, &params);
                // NVIDIA's driver also drops what it cannot print.
                let _ = std::io::stdout().write_all(&self.gpu.take_printed());
                outcome?;
            }
        }
        Ok(())
    }
}
