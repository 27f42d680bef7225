//! Loads and launches through cust. Memory, streams and events need nothing of it, as a cust context
//! is the GPU's primary one.

use std::collections::HashMap;
use std::ffi::{c_int, c_uint, c_void};
use std::sync::{Arc, Mutex};

use cust::context::{Context, CurrentContext};
use cust::error::CudaResult;
use cust::module::Module;
use cust::stream::Stream;

use super::Cuda;
use super::libcuda::{self as sys, Handle, LibCuda, output};
use crate::host::device::lock;
use crate::host::device::memory::StreamHandle;
use crate::host::error::Error;
use crate::host::version::Version;

pub(super) struct Cust {
    /// The module and entry of each function.
    functions: Mutex<HashMap<Handle, (Module, &'static str)>>,
    stream: Arc<Stream>,
}

fn checked<T>(call: &'static str, result: CudaResult<T>) -> Result<T, Error> {
    // Its `Display` asks the driver, and panics if that fails.
    result.or_else(|error| Err(LibCuda::get()?.error(call, error as u32)))
}

impl Cuda {
    /// Opens the GPU of a cust context, and gives the handle of the stream.
    pub fn for_cust(context: &Context, stream: Arc<Stream>) -> Result<(Cuda, StreamHandle), Error> {
        let (api, context) = (LibCuda::get()?, context.as_raw().expose_provenance());
        // SAFETY: the context is alive, and is current only for the one call.
        let device = unsafe {
            api.cuCtxPushCurrent_v2(context)?;
            let device = checked("cuCtxGetDevice", CurrentContext::get_device());
            output(|context| api.cuCtxPopCurrent_v2(context))?;
            device?
        };
        let mut cuda = Cuda::open(device.as_raw() as u16)?;
        cuda.require_owner(context, "cust context")?;
        let functions = Mutex::default();
        let handle = cuda.cust.insert(Cust { functions, stream }).stream();
        // SAFETY: `cuda` now holds the stream.
        unsafe { cuda.check_stream(handle)? };
        Ok((cuda, handle))
    }

    /// Fails unless our context can use cust's allocation at `address`. Then it waits for all the
    /// context's work, as cust may have queued the buffer's allocation, fill or upload on any stream.
    pub fn receive_cust_buffer(&self, address: u64) -> Result<(), Error> {
        // SAFETY: the first attribute is a context's handle, and the second an `int`.
        self.enter(|api| unsafe {
            let attribute =
                |which, value: *mut c_void| api.cuPointerGetAttribute(value, which, address);
            let mut owner =
                output(|owner: *mut Handle| attribute(sys::POINTER_CONTEXT, owner.cast()))?;
            // Memory from a stream-ordered pool belongs to its GPU, and to no context.
            if owner == 0 {
                let gpu =
                    output(|gpu: *mut c_int| attribute(sys::POINTER_DEVICE_ORDINAL, gpu.cast()))?;
                if output(|device| api.cuDeviceGet(device, gpu))? == self.device {
                    owner = self.context;
                }
            }
            self.require_owner(owner, "cust buffer")?;
            api.cuCtxSynchronize()
        })
    }
}

/// The context must be current for these.
impl Cust {
    pub fn stream(&self) -> StreamHandle {
        StreamHandle(self.stream.as_inner().expose_provenance())
    }

    pub fn load(&self, version: &Version) -> Option<Handle> {
        let module = Module::from_ptx(version.ptx(), &[]).ok()?;
        let function = module.get_function(version.entry()).ok()?;
        let handle = function.to_raw().expose_provenance();
        lock(&self.functions).insert(handle, (module, version.entry()));
        Some(handle)
    }

    /// # Safety
    ///
    /// The function must be sound to run with these parameters.
    pub unsafe fn launch(
        &self,
        function: Handle,
        sizes: [[c_uint; 3]; 2],
        shared_bytes: c_uint,
        params: &[*mut c_void],
    ) -> Result<(), Error> {
        let functions = lock(&self.functions);
        let Some((module, entry)) = functions.get(&function) else {
            let reason = "cust could not load this kernel".to_owned();
            return Err(Error::Unsupported { reason });
        };
        let function = checked("cuModuleGetFunction", module.get_function(entry))?;
        let [grid, block] = sizes.map(|[x, y, z]| (x, y, z));
        // SAFETY: the caller's promise.
        let launched = unsafe {
            self.stream
                .launch(&function, grid, block, shared_bytes, params)
        };
        checked("cuLaunchKernel", launched)
    }
}
