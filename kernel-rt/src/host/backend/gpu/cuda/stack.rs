//! Sizes the stack of recursive kernels. The driver reserves the limit for every thread that the GPU
//! can hold, 270,336 on an H100, so each KiB there costs 264 MiB.

use std::sync::Mutex;

use kernel_abi::Stack;

use super::Cuda;
use super::libcuda::output;
use super::memory::if_out_of_memory;
use super::sys;
use crate::host::error::Error;
use crate::host::lock::lock;

/// Stacks normally take at most 1/20 of the GPU's memory.
const MEMORY_SHARE: usize = 20;
/// They may take 1/8 if the kernel has such large locals that it could hardly recurse otherwise.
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
        let (mut limit, resident_threads) = unsafe {
            api.cuMemGetInfo_v2(&mut free, &mut total)?;
            (
                output(|limit| api.cuCtxGetLimit(limit, sys::LIMIT_STACK_SIZE))?,
                output(|value| api.cuDeviceGetAttribute(value, which, self.device))?,
            )
        };
        let [fixed, least, most] =
            [stack.fixed, stack.least, stack.most].map(|bytes| bytes as usize);
        let threads = self.info.multiprocessors * resident_threads as usize;
        let share = total / MEMORY_SHARE / threads;
        // The result is cached, so a nearly full GPU must fail now, and not get a useless limit for good.
        let needed = share.min(least).max(fixed);
        let wanted = share
            .max(least.min(total / LARGE_MEMORY_SHARE / threads))
            .min(most)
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
        Ok((limit - fixed) as u32)
    }
}
