//! The simulator as a driver.

use std::alloc::Layout;
use std::io::Write;
use std::slice;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use kernel_sim::{Counters, Kernel, Shape, limits};

use super::driver::{Driver, EventHandle, Function};
use crate::host::backend::info::DeviceInfo;
use crate::host::error::Error;
use crate::host::geometry::Geometry;
use crate::host::image::Version;
use crate::host::lock::lock;
use crate::host::memory::{Memory, StreamHandle, Transfer};
use crate::in_kernel::index::Dim3;

/// It does all work at once, so its streams are always idle and its events are only times.
pub(crate) struct Sim {
    info: DeviceInfo,
    opened: Instant,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    gpu: kernel_sim::Gpu,
    /// A function's handle is its position here.
    kernels: Vec<Kernel>,
    counters: Option<Counters>,
    last_arguments: Option<(Shape, Vec<u8>)>,
}

impl Sim {
    /// With no `arch`, it acts as a GPU that is newer than any real one.
    pub fn new(arch: Option<u32>) -> Sim {
        let mut info = Sim::describe();
        if let Some(number) = arch {
            info.name = format!("sim:sm_{number}");
            info.description = format!("the PTX simulator as sm_{number}, on one thread");
            info.arch = arch;
        }
        Sim {
            info,
            opened: Instant::now(),
            state: Mutex::default(),
        }
    }

    pub fn describe() -> DeviceInfo {
        DeviceInfo {
            memory_bytes: Some(limits::MEMORY_BYTES as usize),
            max_shared_bytes: limits::SHARED_BYTES_OPT_IN as usize,
            ..DeviceInfo::of_host("sim", "the PTX simulator, on one thread".to_owned(), 1)
        }
    }

    /// What the last launch did, unless it failed a check.
    pub fn counters(&self) -> Option<Counters> {
        lock(&self.state).counters
    }

    /// The shape and the parameter bytes of the last launch.
    pub fn last_arguments(&self) -> Option<(Shape, Vec<u8>)> {
        lock(&self.state).last_arguments.clone()
    }

    fn with<R>(
        &self,
        calls: impl FnOnce(&mut State) -> Result<R, kernel_sim::Error>,
    ) -> Result<R, Error> {
        calls(&mut lock(&self.state)).map_err(|error| match error {
            kernel_sim::Error::Fault(fault) => Error::Fault(fault),
            kernel_sim::Error::OutOfMemory(bytes) => Error::OutOfMemory {
                bytes: bytes as usize,
            },
            other => Error::unsupported(format!("the simulator cannot do this: {other}")),
        })
    }
}

impl Memory for Sim {
    fn allocate(&self, layout: Layout) -> Result<u64, Error> {
        super::driver::check_alignment(layout)?;
        self.with(|state| state.gpu.allocate(layout.size() as u64))
    }

    unsafe fn free(&self, address: u64, _: Layout) {
        let freed = lock(&self.state).gpu.free(address);
        debug_assert_eq!(freed, Ok(()));
    }

    unsafe fn transfer(&self, what: Transfer, bytes: usize, _: StreamHandle) -> Result<(), Error> {
        self.with(|State { gpu, .. }| {
            match what {
                Transfer::ToDevice { from, to } => {
                    // SAFETY: the trait requires that the source is live and that nothing writes it.
                    let from = unsafe { slice::from_raw_parts(from, bytes) };
                    gpu.bytes_mut(to, bytes)?.copy_from_slice(from);
                }
                Transfer::ToHost { from, to } => {
                    let from = gpu.bytes(from, bytes)?.as_ptr();
                    // SAFETY: the source has that many bytes, and the destination is exclusively ours.
                    unsafe { to.copy_from_nonoverlapping(from, bytes) };
                }
                Transfer::Within { from, to } => gpu.copy(from, to, bytes)?,
                Transfer::Bytes { value, to } => gpu.bytes_mut(to, bytes)?.fill(value),
                Transfer::Words { value, to } => {
                    gpu.bytes_mut(to, bytes)?.as_chunks_mut().0.fill(value)
                }
            }
            Ok(())
        })
    }
}

impl Driver for Sim {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn free_memory(&self) -> Result<usize, Error> {
        Ok((limits::MEMORY_BYTES - lock(&self.state).gpu.used_bytes()) as usize)
    }

    fn load(&self, _: &str, version: &Version) -> Result<Function, Error> {
        self.with(|state| {
            let kernel = state.gpu.load(version.ptx())?.kernel(version.entry())?;
            let function = Function {
                handle: state.kernels.len(),
                max_block_threads: kernel.max_threads() as usize,
                best_block_threads: None,
                recursion_bytes: (version.stack)
                    .map_or(0, |stack| limits::STACK_BYTES - stack.fixed as u32),
            };
            state.kernels.push(kernel);
            Ok(function)
        })
    }

    fn allow_dynamic_shared(&self, function: Function, bytes: usize) -> Result<(), Error> {
        self.with(|state| state.kernels[function.handle].allow_dynamic_shared(bytes as u32))
    }

    unsafe fn launch(
        &self,
        function: Function,
        geometry: &Geometry,
        params: &[u8],
        offsets: &[usize],
        _: StreamHandle,
    ) -> Result<(), Error> {
        let extents = |size: Dim3| size.to_array().map(|extent| extent as u32);
        let shape = Shape {
            grid: extents(geometry.grid),
            block: extents(geometry.block),
            shared_bytes: geometry.dynamic_shared_bytes as u32,
        };
        self.with(|state| {
            // Copy one parameter at a time as a real driver does, with the sizes that the PTX declares.
            let kernel = &state.kernels[function.handle];
            let mut block = vec![0; kernel.param_bytes()];
            for (place, &offset) in kernel.params().iter().zip(offsets) {
                block[place.clone()].copy_from_slice(&params[offset..][..place.len()]);
            }
            let outcome = state.gpu.launch(kernel, shape, &block);
            state.counters = outcome.as_ref().ok().copied();
            state.last_arguments = Some((shape, block));
            // A GPU's driver also drops what it cannot print.
            let _ = std::io::stdout().write_all(&state.gpu.take_printed());
            outcome.map(drop)
        })
    }

    fn create_stream(&self) -> Result<StreamHandle, Error> {
        Ok(StreamHandle::default())
    }

    fn destroy_stream(&self, _: StreamHandle) {}

    fn finish_stream(&self, _: StreamHandle) -> Result<(), Error> {
        Ok(())
    }

    fn is_idle(&self, _: StreamHandle) -> Result<bool, Error> {
        Ok(true)
    }

    fn create_event(&self, _: bool) -> Result<EventHandle, Error> {
        Ok(EventHandle(0))
    }

    fn destroy_event(&self, _: EventHandle) {}

    fn record(&self, event: &mut EventHandle, _: StreamHandle) -> Result<(), Error> {
        event.0 = self.opened.elapsed().as_nanos() as usize;
        Ok(())
    }

    fn follow(&self, _: EventHandle, _: StreamHandle) -> Result<(), Error> {
        Ok(())
    }

    fn finish_event(&self, _: EventHandle) -> Result<(), Error> {
        Ok(())
    }

    fn has_happened(&self, _: EventHandle) -> Result<bool, Error> {
        Ok(true)
    }

    fn elapsed(&self, start: EventHandle, end: EventHandle) -> Result<Duration, Error> {
        Ok(Duration::from_nanos(end.0.saturating_sub(start.0) as u64))
    }
}
