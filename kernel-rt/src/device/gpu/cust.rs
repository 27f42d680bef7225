//! A GPU reached through cust, on a stream that the program made.
//!
//! Every operation has ended when it returns. cust's buffers can be read, written and freed without
//! our knowledge, so nothing of ours may still be using one once its borrow ends.

use std::alloc::Layout;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cust::context::legacy::ContextStack;
use cust::context::{Context, CurrentContext, ResourceLimit};
use cust::error::CudaResult;
use cust::function::FunctionAttribute;
use cust::module::Module;
use cust::stream::Stream;
use cust::sys::{self, CUdevice_attribute, CUfunction_attribute, CUpointer_attribute, CUresult};

use super::driver::{Driver, Facts, Function, RAISING_STACK, check_alignment};
use crate::device::memory::Memory;
use crate::error::Error;
use crate::launch::Geometry;
use crate::thread::index::Dim3;

pub(in crate::device) struct Cust {
    facts: Facts,
    /// A function's handle is the position of its module and entry here.
    functions: Mutex<Vec<(Module, String)>>,
    /// `None` only while it is being dropped.
    stream: Option<Arc<Stream>>,
    context: Arc<Context>,
}

fn checked<T>(call: &'static str, result: CudaResult<T>) -> Result<T, Error> {
    // Its `Display` asks the driver, and panics if that fails.
    result.map_err(|error| Error::Driver {
        call,
        code: error as u32,
        message: format!("{error:?}"),
    })
}

/// Calls a function of the driver for which cust has no wrapper that serves.
macro_rules! raw {
    ($call:ident($($argument:expr),*)) => {
        match sys::$call($($argument),*) {
            CUresult::CUDA_SUCCESS => Ok(()),
            error => Err(Error::Driver { call: stringify!($call), code: error as u32, message: format!("{error:?}") }),
        }
    };
}

/// Makes calls in `context`, then gives the thread back whichever it had.
fn enter<R>(context: &Context, calls: impl FnOnce() -> Result<R, Error>) -> Result<R, Error> {
    // SAFETY: the context is alive.
    unsafe { raw!(cuCtxPushCurrent_v2(context.as_raw()))? };
    let result = calls();
    let popped = checked("cuCtxPopCurrent", ContextStack::pop());
    result.and_then(|value| popped.map(|_| value))
}

fn require_owner(context: &Context, owner: sys::CUcontext, what: &str) -> Result<(), Error> {
    if owner != context.as_raw() {
        let reason = format!("this cust {what} belongs to another context");
        return Err(Error::Unsupported { reason });
    }
    Ok(())
}

/// Fails unless cust's allocation at `address` is in `context`.
pub(in crate::device) fn check_buffer(context: &Context, address: u64) -> Result<(), Error> {
    let (mut owner, which): (sys::CUcontext, _) = (
        null_mut(),
        CUpointer_attribute::CU_POINTER_ATTRIBUTE_CONTEXT,
    );
    // SAFETY: this attribute is a context handle.
    enter(context, || unsafe {
        raw!(cuPointerGetAttribute(
            (&raw mut owner).cast(),
            which,
            address
        ))
    })?;
    require_owner(context, owner, "buffer")
}

impl Cust {
    /// Also gives a lasting hold on the context.
    pub fn new(context: &Context, stream: Arc<Stream>) -> Result<(Cust, Arc<Context>), Error> {
        enter(context, || {
            let mut owner = null_mut();
            // SAFETY: the stream is alive, and the pointer is to a local.
            unsafe { raw!(cuStreamGetCtx(stream.as_inner(), &mut owner))? };
            require_owner(context, owner, "stream")?;
            let device = checked("cuCtxGetDevice", CurrentContext::get_device())?;
            let attribute = |which| {
                let mut value = 0;
                // SAFETY: the pointer is to a local.
                unsafe { raw!(cuDeviceGetAttribute(&mut value, which, device.as_raw())) }
                    .map(|()| value as u32)
            };
            let arch = 10
                * attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
                + attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
            let shared = attribute(
                CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
            )?;
            let facts = Facts {
                description: format!("{}, sm_{arch}", checked("cuDeviceGetName", device.name())?),
                arch,
                max_shared_bytes: shared as usize,
                reports_at_launch: true,
            };
            let context = Arc::new(checked("cuDevicePrimaryCtxRetain", Context::new(device))?);
            let driver = Cust {
                facts,
                functions: Mutex::default(),
                stream: Some(stream),
                context: context.clone(),
            };
            Ok((driver, context))
        })
    }

    /// Queues work on the stream, and waits for it.
    fn finish(&self, queue: impl FnOnce(&Stream) -> Result<(), Error>) -> Result<(), Error> {
        let stream = self.stream.as_ref().expect("only `drop` takes the stream");
        enter(&self.context, || {
            queue(stream)?;
            checked("cuStreamSynchronize", stream.synchronize())
        })
    }

    fn functions(&self) -> MutexGuard<'_, Vec<(Module, String)>> {
        self.functions
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// The context must be current.
    fn with_function<R>(
        &self,
        handle: usize,
        call: impl FnOnce(&cust::function::Function) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let (module, entry) = &self.functions()[handle];
        call(&checked("cuModuleGetFunction", module.get_function(entry))?)
    }
}

impl Memory for Cust {
    fn allocate(&self, layout: Layout) -> Result<u64, Error> {
        check_alignment(layout)?;
        let bytes = layout.size();
        enter(&self.context, || {
            // SAFETY: nothing reads the memory before it is written.
            match unsafe { cust::memory::cuda_malloc::<u8>(bytes) } {
                Err(cust::error::CudaError::OutOfMemory) => Err(Error::OutOfMemory { bytes }),
                result => checked("cuMemAlloc", result).map(|pointer| pointer.as_raw()),
            }
        })
    }

    unsafe fn free(&self, address: u64, _: Layout) {
        // A failure here leaks the memory, and is one that every later call reports.
        // SAFETY: the caller's promise, and all our work has ended.
        let _ = enter(&self.context, || unsafe { raw!(cuMemFree_v2(address)) });
    }

    unsafe fn write(&self, to: u64, from: &[u8]) -> Result<(), Error> {
        // SAFETY: the caller's promise, and the copy ends before the borrow does.
        self.finish(|stream| unsafe {
            raw!(cuMemcpyHtoDAsync_v2(
                to,
                from.as_ptr().cast(),
                from.len(),
                stream.as_inner()
            ))
        })
    }

    unsafe fn read(&self, from: u64, to: &mut [u8]) -> Result<(), Error> {
        // SAFETY: the caller's promise, and the copy ends before the borrow does.
        self.finish(|stream| unsafe {
            raw!(cuMemcpyDtoHAsync_v2(
                to.as_mut_ptr().cast(),
                from,
                to.len(),
                stream.as_inner()
            ))
        })
    }

    unsafe fn copy(&self, from: u64, to: u64, bytes: usize) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        self.finish(|stream| unsafe {
            raw!(cuMemcpyDtoDAsync_v2(to, from, bytes, stream.as_inner()))
        })
    }

    unsafe fn set(&self, to: u64, value: u8, bytes: usize) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        self.finish(|stream| unsafe { raw!(cuMemsetD8Async(to, value, bytes, stream.as_inner())) })
    }
}

impl Driver for Cust {
    fn facts(&self) -> &Facts {
        &self.facts
    }

    fn load(&self, ptx: &str, entry: &str) -> Result<Function, Error> {
        enter(&self.context, || {
            let module = checked("cuModuleLoadDataEx", Module::from_ptx(ptx, &[]))?;
            let function = checked("cuModuleGetFunction", module.get_function(entry))?;
            let threads = checked(
                "cuFuncGetAttribute",
                function.get_attribute(FunctionAttribute::MaxThreadsPerBlock),
            )?;
            let mut functions = self.functions();
            functions.push((module, entry.to_owned()));
            Ok(Function {
                handle: functions.len() - 1,
                max_block_threads: threads as usize,
            })
        })
    }

    fn allow_dynamic_shared(&self, function: Function, bytes: usize) -> Result<(), Error> {
        let which = CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        enter(&self.context, || {
            // SAFETY: the function's module is still loaded.
            self.with_function(function.handle, |function| unsafe {
                raw!(cuFuncSetAttribute(function.to_raw(), which, bytes as i32))
            })
        })
    }

    fn reserve_stack(&self, bytes: usize) -> Result<(), Error> {
        let _only_one = RAISING_STACK.lock();
        enter(&self.context, || {
            if checked(
                "cuCtxGetLimit",
                CurrentContext::get_resource_limit(ResourceLimit::StackSize),
            )? >= bytes
            {
                return Ok(());
            }
            checked(
                "cuCtxSetLimit",
                CurrentContext::set_resource_limit(ResourceLimit::StackSize, bytes),
            )
        })
    }

    unsafe fn launch(
        &self,
        function: Function,
        geometry: &Geometry,
        params: &[u8],
        offsets: &[usize],
    ) -> Result<(), Error> {
        let extents = |size: Dim3| (size.x as u32, size.y as u32, size.z as u32);
        let (grid, block, shared) = (
            extents(geometry.grid),
            extents(geometry.block),
            geometry.dynamic_shared_bytes as u32,
        );
        let addresses: Vec<_> = offsets
            .iter()
            .map(|&offset| params[offset..].as_ptr() as *mut c_void)
            .collect();
        self.finish(|stream| {
            self.with_function(function.handle, |function| {
                // SAFETY: the caller's promise. The driver only reads the parameters, before it returns.
                checked("cuLaunchKernel", unsafe {
                    stream.launch(function, grid, block, shared, &addresses)
                })
            })
        })
    }

    fn synchronize(&self) -> Result<(), Error> {
        self.finish(|_| Ok(()))
    }
}

impl Drop for Cust {
    /// cust releases modules and streams in whichever context is current.
    fn drop(&mut self) {
        let functions = std::mem::take(&mut *self.functions());
        let owned = (functions, self.stream.take());
        let _ = enter(&self.context, || {
            drop(owned);
            Ok(())
        });
    }
}
