//! Sizes the stack of recursive kernels. The driver reserves the limit for every thread that the GPU
//! can hold, 270,336 on an H100, so each KiB there costs 264 MiB.

use std::sync::Mutex;

use super::Cuda;
use super::libcuda::{self as sys, output};
use super::memory::if_out_of_memory;
use crate::host::device::lock;
use crate::host::error::Error;
use crate::host::version::Stack;

/// Stacks take one part in so many of the GPU's memory, unless a kernel has large locals.
const MEMORY_SHARE: usize = 20;
/// The same for a kernel that has.
const LARGE_MEMORY_SHARE: usize = 8;

/// Held while a stack limit is raised. It belongs to a context that devices share, and none may lower it.
static RAISING_STACK: Mutex<()> = Mutex::new(());

impl Cuda {
    /// Raises the limit as far as the kernel can use and the memory allows, and gives the bytes that
    /// are left for recursion. The context must be current.
    pub(super) fn reserve_stack(&self, stack: Stack) -> Result<u32, Error> {
        let (api, _only_one) = (self.api, lock(&RAISING_STACK));
        let (mut free, mut total, which) = (0, 0, sys::DEVICE_THREADS_PER_MULTIPROCESSOR);
        // SAFETY: the pointers are to locals.
        let (mut limit, threads_each) = unsafe {
            api.cuMemGetInfo_v2(&mut free, &mut total)?;
            (
                output(|limit| api.cuCtxGetLimit(limit, sys::LIMIT_STACK_SIZE))?,
                output(|value| api.cuDeviceGetAttribute(value, which, self.device))?,
            )
        };
        let threads = self.info.multiprocessors * threads_each as usize;
        let share = total / MEMORY_SHARE / threads;
        // The answer is kept, so a GPU that is nearly full must fail now and not settle for no depth.
        let needed = share.min(stack.least).max(stack.fixed);
        let wanted = share
            .max(stack.least.min(total / LARGE_MEMORY_SHARE / threads))
            .min(stack.most)
            .min(limit + free / 2 / threads)
            .max(needed);
        if wanted > limit {
            let full = Error::OutOfStackMemory {
                bytes_each: wanted,
                threads,
            };
            // SAFETY: it takes no pointer.
            unsafe { api.cuCtxSetLimit(sys::LIMIT_STACK_SIZE, wanted) }
                .map_err(|error| if_out_of_memory(error, full))?;
            limit = wanted;
        }
        Ok((limit - stack.fixed) as u32)
    }
}
