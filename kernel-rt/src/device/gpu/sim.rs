//! The simulator, behind the calls of a driver.

use std::alloc::Layout;
use std::io::Write;
use std::sync::{Mutex, MutexGuard, PoisonError};

use kernel_sim::{Counters, Kernel, Shape, limits};

use super::driver::{Driver, Facts, Function};
use crate::device::memory::Memory;
use crate::error::Error;
use crate::launch::Geometry;
use crate::thread::index::Dim3;

pub(in crate::device) struct Sim {
    facts: Facts,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    gpu: kernel_sim::Gpu,
    /// A function's handle is its position here.
    kernels: Vec<Kernel>,
    counters: Option<Counters>,
}

impl Sim {
    pub fn new() -> Sim {
        Sim {
            facts: Facts {
                description: "the PTX simulator, on one thread".to_owned(),
                // It refuses instructions that it does not know, never an architecture.
                arch: u32::MAX,
                max_shared_bytes: limits::SHARED_BYTES_OPT_IN as usize,
                reports_at_launch: false,
            },
            state: Mutex::default(),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with<R>(
        &self,
        calls: impl FnOnce(&mut State) -> Result<R, kernel_sim::Error>,
    ) -> Result<R, Error> {
        calls(&mut self.state()).map_err(|error| match error {
            kernel_sim::Error::Fault(fault) => Error::Fault(fault),
            kernel_sim::Error::OutOfMemory(bytes) => Error::OutOfMemory {
                bytes: bytes as usize,
            },
            other => Error::Unsupported {
                reason: format!("the simulator cannot do this: {other}"),
            },
        })
    }
}

impl Memory for Sim {
    fn allocate(&self, layout: Layout) -> Result<u64, Error> {
        super::driver::check_alignment(layout)?;
        self.with(|state| state.gpu.allocate(layout.size() as u64))
    }

    unsafe fn free(&self, address: u64, _: Layout) {
        let freed = self.state().gpu.free(address);
        debug_assert_eq!(freed, Ok(()));
    }

    unsafe fn write(&self, to: u64, from: &[u8]) -> Result<(), Error> {
        self.with(|state| {
            state.gpu.bytes_mut(to, from.len())?.copy_from_slice(from);
            Ok(())
        })
    }

    unsafe fn read(&self, from: u64, to: &mut [u8]) -> Result<(), Error> {
        self.with(|state| {
            to.copy_from_slice(state.gpu.bytes(from, to.len())?);
            Ok(())
        })
    }

    unsafe fn copy(&self, from: u64, to: u64, bytes: usize) -> Result<(), Error> {
        self.with(|state| state.gpu.copy(from, to, bytes))
    }

    unsafe fn set(&self, to: u64, value: u8, bytes: usize) -> Result<(), Error> {
        self.with(|state| {
            state.gpu.bytes_mut(to, bytes)?.fill(value);
            Ok(())
        })
    }
}

impl Driver for Sim {
    fn facts(&self) -> &Facts {
        &self.facts
    }

    fn load(&self, ptx: &str, entry: &str) -> Result<Function, Error> {
        self.with(|state| {
            let kernel = state.gpu.load(ptx)?.kernel(entry)?;
            let function = Function {
                handle: state.kernels.len(),
                max_block_threads: kernel.max_threads() as usize,
            };
            state.kernels.push(kernel);
            Ok(function)
        })
    }

    fn allow_dynamic_shared(&self, function: Function, bytes: usize) -> Result<(), Error> {
        self.with(|state| state.kernels[function.handle].allow_dynamic_shared(bytes as u32))
    }

    /// A simulated thread's stack grows as it is used.
    fn reserve_stack(&self, _: usize) -> Result<(), Error> {
        Ok(())
    }

    unsafe fn launch(
        &self,
        function: Function,
        geometry: &Geometry,
        params: &[u8],
        offsets: &[usize],
    ) -> Result<(), Error> {
        let extents = |size: Dim3| size.to_array().map(|extent| extent as u32);
        let shape = Shape {
            grid: extents(geometry.grid),
            block: extents(geometry.block),
            shared_bytes: geometry.dynamic_shared_bytes as u32,
        };
        self.with(|state| {
            // As a driver does: one parameter at a time, with the sizes that the PTX declares.
            let kernel = &state.kernels[function.handle];
            let mut block = vec![0; kernel.param_bytes()];
            for (place, &offset) in kernel.params().iter().zip(offsets) {
                block[place.clone()].copy_from_slice(&params[offset..][..place.len()]);
            }
            let outcome = state.gpu.launch(kernel, shape, &block);
            state.counters = outcome.as_ref().ok().copied();
            // A GPU's driver also drops what it cannot print.
            let _ = std::io::stdout().write_all(&state.gpu.take_printed());
            outcome.map(drop)
        })
    }

    fn synchronize(&self) -> Result<(), Error> {
        Ok(())
    }

    fn counters(&self) -> Option<Counters> {
        self.state().counters
    }
}
