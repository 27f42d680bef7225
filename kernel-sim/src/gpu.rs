//! The simulated device, with the calls of a driver.

use crate::decode::{Linked, link};
use crate::error::{Error, Result};
use crate::memory::Memory;
use crate::program::{Entry, Function};
use crate::run::{Job, run};
use crate::{Checks, Counters, Shape, syntax};
use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// What the simulated device allows. All but its memory are the limits of an sm_90 GPU.
pub mod limits {
    /// The memory of one [`Gpu`](crate::Gpu).
    pub const MEMORY_BYTES: u64 = 8 << 30;
    /// The threads of a block.
    pub const BLOCK_THREADS: u32 = 1024;
    /// The threads of a block along each axis.
    pub const BLOCK: [u32; 3] = [1024, 1024, 64];
    /// The blocks of a grid along each axis.
    pub const GRID: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];
    /// A block's static and dynamic shared memory, unless the kernel opts in to more.
    pub const SHARED_BYTES: u32 = 48 << 10;
    /// The same after [`Kernel::allow_dynamic_shared`](crate::Kernel::allow_dynamic_shared).
    pub const SHARED_BYTES_OPT_IN: u32 = 227 << 10;
    /// A thread's stack.
    pub const STACK_BYTES: u32 = 512 << 10;
    /// A kernel's parameters.
    pub const PARAM_BYTES: u32 = 4096;
}

/// A simulated device. Every call has finished its work when it returns.
pub struct Gpu {
    id: u64,
    memory: Memory,
    printed: Vec<u8>,
    instruction_limit: u64,
    stack_limit: u32,
    checks: Checks,
}

/// Loaded PTX. Its variables live until [`Gpu::unload`].
#[derive(Clone)]
pub struct Module {
    gpu: u64,
    target: u32,
    linked: Arc<Linked>,
}

/// An entry of a [`Module`].
#[derive(Clone, Debug)]
pub struct Kernel {
    module: Module,
    number: usize,
    static_shared: u32,
    max_dynamic_shared: u32,
}

impl Default for Gpu {
    fn default() -> Gpu {
        Gpu::new()
    }
}

impl Gpu {
    /// A device with nothing in its memory.
    pub fn new() -> Gpu {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        Gpu {
            id,
            memory: Memory::default(),
            printed: Vec::new(),
            instruction_limit: u64::MAX,
            stack_limit: limits::STACK_BYTES,
            checks: Checks::All,
        }
    }

    /// Returns the address of `bytes` bytes, which is a multiple of 256. They are not zero.
    pub fn allocate(&mut self, bytes: u64) -> Result<u64> {
        if bytes == 0 {
            return Err(Error::InvalidValue("an allocation cannot be empty".into()));
        }
        self.memory.allocate(bytes)
    }

    /// Frees an allocation. Its address is never used again.
    pub fn free(&mut self, address: u64) -> Result<()> {
        self.memory.free(address)
    }

    /// The bytes that allocations and modules' variables take.
    pub fn used_bytes(&self) -> u64 {
        self.memory.used()
    }

    /// A run of device memory, which must lie within one allocation.
    pub fn bytes(&self, address: u64, length: usize) -> Result<&[u8]> {
        self.memory.bytes(address, length as u64)
    }

    /// As [`Self::bytes`], for writing.
    pub fn bytes_mut(&mut self, address: u64, length: usize) -> Result<&mut [u8]> {
        self.memory.bytes_mut(address, length as u64)
    }

    /// Copies a run of device memory.
    pub fn copy(&mut self, from: u64, to: u64, length: usize) -> Result<()> {
        let (source, mut bytes) = (self.bytes(from, length)?, Vec::new());
        (bytes.try_reserve_exact(length)).map_err(|_| Error::OutOfMemory(length as u64))?;
        bytes.extend_from_slice(source);
        self.bytes_mut(to, length)?.copy_from_slice(&bytes);
        Ok(())
    }

    /// Parses and decodes all of `ptx`, so an unknown instruction is an error even if it never runs.
    pub fn load(&mut self, ptx: &str) -> Result<Module> {
        let module = syntax::parse(ptx)?;
        let linked = Arc::new(link(&module, &mut self.memory)?);
        Ok(Module {
            gpu: self.id,
            target: module.target,
            linked,
        })
    }

    /// Frees a module's variables.
    pub fn unload(&mut self, module: &Module) -> Result<()> {
        self.check_owns(module)?;
        module
            .linked
            .variables
            .iter()
            .for_each(|&(_, address, _)| self.memory.release(address));
        Ok(())
    }

    /// Runs a kernel to its end, or to its first fault. After a fault the device is still usable.
    ///
    /// `params` holds each parameter at its place in [`Kernel::params`].
    pub fn launch(&mut self, kernel: &Kernel, shape: Shape, params: &[u8]) -> Result<Counters> {
        self.check_owns(&kernel.module)?;
        kernel.check_launch(shape, params)?;
        let job = Job {
            program: &kernel.module.linked.program,
            kernel: kernel.function(),
            shape,
            params,
            instruction_limit: self.instruction_limit,
            stack_limit: self.stack_limit,
            checks: self.checks,
        };
        run(job, &mut self.memory, &mut self.printed).map_err(Error::Fault)
    }

    /// What kernels have printed since the last call.
    pub fn take_printed(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.printed)
    }

    /// Ends any launch with a fault soon after it has run this many thread-instructions.
    pub fn set_instruction_limit(&mut self, limit: u64) {
        self.instruction_limit = limit;
    }

    /// Sets the stack of a thread that recurses. As in the driver, any other gets what it needs.
    pub fn set_stack_limit(&mut self, bytes: u32) {
        self.stack_limit = bytes;
    }

    /// Chooses which faults end a launch.
    pub fn set_checks(&mut self, checks: Checks) {
        self.checks = checks;
    }

    fn check_owns(&self, module: &Module) -> Result<()> {
        if module.gpu == self.id {
            Ok(())
        } else {
            Err(Error::InvalidValue(
                "the module is of another device".into(),
            ))
        }
    }
}

impl Module {
    /// The number in `.target sm_75`.
    pub fn target(&self) -> u32 {
        self.target
    }

    /// The `.entry` of this name.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let program = &self.linked.program;
        let number = program
            .functions
            .iter()
            .position(|function| function.entry.is_some() && function.name == name);
        let number = number.ok_or_else(|| Error::NotFound(name.into()))?;
        let static_shared = program.shared_bytes(number) as u32;
        let Some(max_dynamic_shared) = limits::SHARED_BYTES.checked_sub(static_shared) else {
            let line = program.origins[program.functions[number].start as usize].ptx_line;
            return Err(Error::ptx(
                line,
                format!("`{name}` has more than 48 KiB of shared variables"),
            ));
        };
        Ok(Kernel {
            module: self.clone(),
            number,
            static_shared,
            max_dynamic_shared,
        })
    }

    /// The address and size of a `.global` or `.const` variable.
    pub fn variable(&self, name: &str) -> Result<(u64, u64)> {
        let found = self
            .linked
            .variables
            .iter()
            .find(|(known, ..)| known == name);
        found
            .map(|&(_, address, size)| (address, size))
            .ok_or_else(|| Error::NotFound(name.into()))
    }
}

impl Kernel {
    fn function(&self) -> &Function {
        &self.module.linked.program.functions[self.number]
    }

    fn entry(&self) -> &Entry {
        self.function()
            .entry
            .as_ref()
            .expect("a kernel is only made from an entry")
    }

    /// Where each parameter lies in the bytes that a launch takes.
    pub fn params(&self) -> &[Range<usize>] {
        &self.entry().params
    }

    /// The end of the last parameter.
    pub fn param_bytes(&self) -> usize {
        self.params().last().map_or(0, |last| last.end)
    }

    /// The most threads in a block, by `.maxntid` or `.reqntid`.
    pub fn max_threads(&self) -> u32 {
        let bound = self.entry().max_threads.or(self.entry().required_threads);
        bound
            .map_or(u32::MAX, |extents| {
                extents.into_iter().fold(1, u32::saturating_mul)
            })
            .min(limits::BLOCK_THREADS)
    }

    /// The size of the shared variables that it uses.
    pub fn static_shared_bytes(&self) -> u32 {
        self.static_shared
    }

    /// The most dynamic shared memory that a launch may ask for.
    pub fn max_dynamic_shared_bytes(&self) -> u32 {
        self.max_dynamic_shared
    }

    /// Sets the most dynamic shared memory that a launch may ask for.
    pub fn allow_dynamic_shared(&mut self, bytes: u32) -> Result<()> {
        if bytes > limits::SHARED_BYTES_OPT_IN - self.static_shared {
            return Err(Error::InvalidValue(format!(
                "a block cannot have {bytes} bytes of dynamic shared memory"
            )));
        }
        self.max_dynamic_shared = bytes;
        Ok(())
    }

    /// Refuses what [`Gpu::launch`] would refuse before running anything.
    pub fn check_launch(&self, shape: Shape, params: &[u8]) -> Result<()> {
        let Shape {
            grid,
            block,
            shared_bytes,
        } = shape;
        let fits = |extents: [u32; 3], most: [u32; 3]| {
            (0..3).all(|axis| (1..=most[axis]).contains(&extents[axis]))
        };
        let (most_threads, most_shared) = (self.max_threads(), self.max_dynamic_shared);
        let problem = if !fits(grid, limits::GRID) {
            format!(
                "a grid of {grid:?} blocks is empty or larger than {:?}",
                limits::GRID
            )
        } else if !fits(block, limits::BLOCK) || shape.threads_per_block() > most_threads.into() {
            format!(
                "a block of {block:?} threads is empty or too large; this kernel allows {most_threads} in all"
            )
        } else if let Some(required) = self
            .entry()
            .required_threads
            .filter(|&required| required != block)
        {
            format!("this kernel needs a block of {required:?} threads, not {block:?}")
        } else if shared_bytes > most_shared {
            format!(
                "{shared_bytes} bytes of dynamic shared memory are more than the {most_shared} allowed"
            )
        } else if params.len() != self.param_bytes() {
            format!(
                "this kernel takes {} bytes of parameters, not {}",
                self.param_bytes(),
                params.len()
            )
        } else {
            return Ok(());
        };
        Err(Error::InvalidValue(problem))
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gpu")
            .field("used_bytes", &self.used_bytes())
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self
            .linked
            .program
            .functions
            .iter()
            .map(|function| &function.name)
            .collect();
        f.debug_struct("Module")
            .field("functions", &names)
            .finish_non_exhaustive()
    }
}
