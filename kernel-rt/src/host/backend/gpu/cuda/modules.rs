//! Loads PTX, and asks the driver what became of it. The context must be current throughout.

use std::ffi::{CString, c_int};
use std::ptr;

use super::libcuda::{c_text, output};
use super::sys::{self, Handle};
use super::{Cuda, advice};
use crate::host::backend::gpu::driver::Function;
use crate::host::error::Error;
use crate::host::image::Version;
use crate::host::lock::lock;

/// The sizes that the runtime may pick for a block. Of those that fill a multiprocessor equally the
/// first wins: small blocks are scheduled more evenly, but each has a cost to start.
const BLOCK_THREADS: [usize; 5] = [256, 128, 512, 64, 1024];
const LOG_BYTES: usize = 16 << 10;

impl Cuda {
    pub(super) fn load_function(&self, kernel: &str, version: &Version) -> Result<Function, Error> {
        // This comes first, so that a launch that keeps failing here does not keep loading modules.
        let recursion_bytes = (version.stack).map_or(Ok(0), |stack| self.reserve_stack(stack))?;
        let handle = self.load_entry(kernel, version)?;
        let which = sys::FUNCTION_MAX_THREADS_PER_BLOCK;
        // SAFETY: the function is loaded, and the pointer is to a local.
        let most = output(|value| unsafe { self.api.cuFuncGetAttribute(value, which, handle) })?;
        Ok(Function {
            handle,
            max_block_threads: most as usize,
            best_block_threads: self.best_block(handle, most as usize)?,
            recursion_bytes,
        })
    }

    fn load_entry(&self, kernel: &str, version: &Version) -> Result<Handle, Error> {
        // cust keeps no error log, so if it fails, we load the module ourselves to learn why.
        #[cfg(feature = "cust")]
        if let Some(function) = self.cust.as_ref().and_then(|cust| cust.load(version)) {
            return Ok(function);
        }
        let entry = CString::new(version.entry()).expect("an entry's name has no NUL");
        let ptx = version.ptx;
        let mut log = vec![0u8; LOG_BYTES];
        let mut options = [sys::JIT_ERROR_LOG, sys::JIT_ERROR_LOG_BYTES];
        let mut values = [
            log.as_mut_ptr().cast(),
            ptr::without_provenance_mut(LOG_BYTES - 1),
        ];
        let (options, values) = (options.as_mut_ptr(), values.as_mut_ptr());
        // SAFETY: there are two options, and the log has the size that the second gives.
        let loaded = output(|module| unsafe {
            (self.api).cuModuleLoadDataEx(module, ptx.as_ptr().cast(), 2, options, values)
        });
        let module = loaded.map_err(|error| {
            advice::for_load(
                error,
                kernel,
                version.ptx(),
                self.api.version,
                &c_text(&log),
            )
        })?;
        lock(&self.modules).push(module);
        // SAFETY: the module is loaded, and the pointer is to a local.
        output(|function| unsafe {
            self.api
                .cuModuleGetFunction(function, module, entry.as_ptr())
        })
    }

    fn best_block(&self, function: Handle, most: usize) -> Result<Option<usize>, Error> {
        let (mut best, mut best_resident) = (None, 0);
        for threads in BLOCK_THREADS.into_iter().filter(|&threads| threads <= most) {
            // SAFETY: the function is loaded, and the pointer is to a local.
            let blocks = output(|blocks| unsafe {
                (self.api).cuOccupancyMaxActiveBlocksPerMultiprocessor(
                    blocks,
                    function,
                    threads as c_int,
                    0,
                )
            })?;
            if blocks as usize * threads > best_resident {
                (best, best_resident) = (Some(threads), blocks as usize * threads);
            }
        }
        Ok(best)
    }
}
