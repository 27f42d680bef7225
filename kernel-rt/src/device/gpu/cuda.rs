//! A real GPU, through its primary context and a stream of our own.

use std::alloc::Layout;
use std::ffi::{CStr, CString, c_int, c_uint, c_void};
use std::ptr::{self, null_mut};
use std::sync::{Mutex, PoisonError};

use super::driver::{Driver, Facts, Function};
use super::libcuda::{self as sys, Handle, LibCuda};
use crate::device::memory::Memory;
use crate::error::Error;
use crate::launch::Geometry;

pub(in crate::device) struct Cuda {
    api: &'static LibCuda,
    device: c_int,
    context: Handle,
    stream: Handle,
    facts: Facts,
    modules: Mutex<Vec<Handle>>,
    /// The addresses of a launch's parameters; kept so that launches do not allocate.
    param_addresses: Mutex<Vec<*mut c_void>>,
}

// SAFETY: the driver's handles may be used from any thread, and each call makes the context current.
unsafe impl Send for Cuda {}
// SAFETY: the driver is thread-safe, and the rest is behind locks.
unsafe impl Sync for Cuda {}

/// Gives what a driver call writes through its first parameter.
fn output<T: Default>(call: impl FnOnce(*mut T) -> Result<(), Error>) -> Result<T, Error> {
    let mut value = T::default();
    call(&mut value)?;
    Ok(value)
}

fn c_text(bytes: &[u8]) -> String {
    CStr::from_bytes_until_nul(bytes)
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

impl Cuda {
    pub fn open(ordinal: u16) -> Result<Cuda, Error> {
        let api = LibCuda::get()?;
        // SAFETY: each pointer is to a local of the type and size that the call writes.
        unsafe {
            let count = output(|count| api.cuDeviceGetCount(count))?;
            if c_int::from(ordinal) >= count {
                let reason = format!("there is no GPU {ordinal}, as the driver finds {count}");
                return Err(Error::NoGpu { reason });
            }
            let device = output(|device| api.cuDeviceGet(device, ordinal.into()))?;
            let attribute = |which| output(|value| api.cuDeviceGetAttribute(value, which, device));
            let mut model = [0u8; 256];
            api.cuDeviceGetName(model.as_mut_ptr().cast(), model.len() as c_int, device)?;
            let arch = (10 * attribute(sys::DEVICE_CAPABILITY_MAJOR)?
                + attribute(sys::DEVICE_CAPABILITY_MINOR)?) as u32;
            let facts = Facts {
                description: format!("{}, sm_{arch}", c_text(&model)),
                arch,
                max_shared_bytes: attribute(sys::DEVICE_MAX_SHARED_PER_BLOCK_OPTIN)? as usize,
                reports_at_launch: false,
            };
            let mut cuda = Cuda {
                api,
                device,
                context: output(|context| api.cuDevicePrimaryCtxRetain(context, device))?,
                stream: null_mut(),
                facts,
                modules: Mutex::default(),
                param_addresses: Mutex::default(),
            };
            cuda.stream = cuda.enter(|api| {
                output(|stream| api.cuStreamCreate(stream, sys::STREAM_NON_BLOCKING))
            })?;
            Ok(cuda)
        }
    }

    /// Makes calls in our context, then gives the thread back whichever it had.
    fn enter<R>(&self, calls: impl FnOnce(&LibCuda) -> Result<R, Error>) -> Result<R, Error> {
        // SAFETY: the context is retained until `self` is dropped.
        unsafe { self.api.cuCtxPushCurrent_v2(self.context)? };
        let result = calls(self.api);
        // SAFETY: this undoes the push above.
        let popped = output(|context| unsafe { self.api.cuCtxPopCurrent_v2(context) });
        result.and_then(|value| popped.map(|_| value))
    }

    fn load_module(&self, ptx: &CStr) -> Result<Handle, Error> {
        let mut log = vec![0u8; 8192];
        let mut options = [sys::JIT_ERROR_LOG, sys::JIT_ERROR_LOG_BYTES];
        let mut values = [
            log.as_mut_ptr().cast(),
            ptr::without_provenance_mut(log.len() - 1),
        ];
        let (options, values) = (options.as_mut_ptr(), values.as_mut_ptr());
        // SAFETY: there are two options, and the log has the size that the second gives.
        let loaded = self.enter(|api| unsafe {
            output(|module| api.cuModuleLoadDataEx(module, ptx.as_ptr().cast(), 2, options, values))
        });
        loaded.map_err(|mut error| {
            if let Error::Driver { code, message, .. } = &mut error {
                if *code == sys::ERROR_UNSUPPORTED_PTX_VERSION {
                    message.push_str("; the driver is too old for this kernel, so update it");
                }
                *message = format!("{message}\n{}", c_text(&log)).trim_end().to_owned();
            }
            error
        })
    }
}

impl Memory for Cuda {
    fn allocate(&self, layout: Layout) -> Result<u64, Error> {
        super::driver::check_alignment(layout)?;
        let bytes = layout.size();
        // SAFETY: the pointer is to a local address.
        match self.enter(|api| output(|address| unsafe { api.cuMemAlloc_v2(address, bytes) })) {
            Err(Error::Driver {
                code: sys::ERROR_OUT_OF_MEMORY,
                ..
            }) => Err(Error::OutOfMemory { bytes }),
            result => result,
        }
    }

    unsafe fn free(&self, address: u64, _: Layout) {
        // A failure here leaks the memory, and is one that every later call reports.
        // SAFETY: the caller's promise, and the launches that use it have ended.
        let _ = self.enter(|api| unsafe {
            api.cuStreamSynchronize(self.stream)?;
            api.cuMemFree_v2(address)
        });
    }

    unsafe fn write(&self, to: u64, from: &[u8]) -> Result<(), Error> {
        // SAFETY: the caller's promise, and the copy ends before the borrow does.
        self.enter(|api| unsafe {
            api.cuMemcpyHtoDAsync_v2(to, from.as_ptr().cast(), from.len(), self.stream)?;
            api.cuStreamSynchronize(self.stream)
        })
    }

    unsafe fn read(&self, from: u64, to: &mut [u8]) -> Result<(), Error> {
        // SAFETY: the caller's promise, and the copy ends before the borrow does.
        self.enter(|api| unsafe {
            api.cuMemcpyDtoHAsync_v2(to.as_mut_ptr().cast(), from, to.len(), self.stream)?;
            api.cuStreamSynchronize(self.stream)
        })
    }

    unsafe fn copy(&self, from: u64, to: u64, bytes: usize) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        self.enter(|api| unsafe { api.cuMemcpyDtoDAsync_v2(to, from, bytes, self.stream) })
    }

    unsafe fn set(&self, to: u64, value: u8, bytes: usize) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        self.enter(|api| unsafe { api.cuMemsetD8Async(to, value, bytes, self.stream) })
    }
}

impl Driver for Cuda {
    fn facts(&self) -> &Facts {
        &self.facts
    }

    fn load(&self, ptx: &str, entry: &str) -> Result<Function, Error> {
        let c_string = |text| CString::new(text).expect("the compiler writes no NUL into PTX");
        let (module, entry) = (self.load_module(&c_string(ptx))?, c_string(entry));
        self.modules
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(module);
        // SAFETY: the module is loaded, and the pointers are to locals.
        self.enter(|api| unsafe {
            let function =
                output(|function| api.cuModuleGetFunction(function, module, entry.as_ptr()))?;
            let threads = output(|value| {
                api.cuFuncGetAttribute(value, sys::FUNCTION_MAX_THREADS_PER_BLOCK, function)
            })?;
            Ok(Function {
                handle: function.expose_provenance(),
                max_block_threads: threads as usize,
            })
        })
    }

    fn allow_dynamic_shared(&self, function: Function, bytes: usize) -> Result<(), Error> {
        let function = ptr::with_exposed_provenance_mut(function.handle);
        // SAFETY: the function's module is still loaded.
        self.enter(|api| unsafe {
            api.cuFuncSetAttribute(
                function,
                sys::FUNCTION_MAX_DYNAMIC_SHARED_BYTES,
                bytes as c_int,
            )
        })
    }

    fn reserve_stack(&self, bytes: usize) -> Result<(), Error> {
        let _only_one = super::driver::RAISING_STACK.lock();
        // SAFETY: the pointer is to a local size.
        self.enter(|api| unsafe {
            if output(|limit| api.cuCtxGetLimit(limit, sys::LIMIT_STACK_SIZE))? >= bytes {
                return Ok(());
            }
            api.cuCtxSetLimit(sys::LIMIT_STACK_SIZE, bytes)
        })
    }

    unsafe fn launch(
        &self,
        function: Function,
        geometry: &Geometry,
        params: &[u8],
        offsets: &[usize],
    ) -> Result<(), Error> {
        let mut addresses = self
            .param_addresses
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        addresses.clear();
        addresses.extend(
            offsets
                .iter()
                .map(|&offset| params[offset..].as_ptr() as *mut c_void),
        );
        let Geometry {
            grid,
            block,
            dynamic_shared_bytes,
            ..
        } = *geometry;
        // SAFETY: the caller's promise. The driver only reads the parameters, before it returns.
        self.enter(|api| unsafe {
            api.cuLaunchKernel(
                ptr::with_exposed_provenance_mut(function.handle),
                grid.x as c_uint,
                grid.y as c_uint,
                grid.z as c_uint,
                block.x as c_uint,
                block.y as c_uint,
                block.z as c_uint,
                dynamic_shared_bytes as c_uint,
                self.stream,
                addresses.as_mut_ptr(),
                null_mut(),
            )
        })
    }

    fn synchronize(&self) -> Result<(), Error> {
        // SAFETY: the stream lives as long as `self`.
        self.enter(|api| unsafe { api.cuStreamSynchronize(self.stream) })
    }
}

impl Drop for Cuda {
    fn drop(&mut self) {
        let modules = std::mem::take(
            self.modules
                .get_mut()
                .unwrap_or_else(PoisonError::into_inner),
        );
        // Nobody is left to tell of a failure, and releasing the context frees what it leaks.
        // SAFETY: these handles are ours, and the stream is idle before its code is unloaded.
        unsafe {
            if !self.stream.is_null() {
                let _ = self.enter(|api| {
                    api.cuStreamSynchronize(self.stream)?;
                    modules
                        .into_iter()
                        .try_for_each(|module| api.cuModuleUnload(module))?;
                    api.cuStreamDestroy_v2(self.stream)
                });
            }
            let _ = self.api.cuDevicePrimaryCtxRelease_v2(self.device);
        }
    }
}
