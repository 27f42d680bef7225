//! Loads and launches through cust. Memory, streams and events need nothing of it, as a cust context
//! is the GPU's primary one.

use std::collections::HashMap;
use std::ffi::{c_uint, c_void};
use std::sync::{Arc, Mutex};

use cust::error::CudaResult;
use cust::module::Module;
use cust::stream::Stream;

use super::libcuda::LibCuda;
use super::sys::Handle;
use crate::host::error::Error;
use crate::host::image::Version;
use crate::host::lock::lock;
use crate::host::memory::StreamHandle;

pub(super) struct Cust {
    /// The module and entry of each function.
    functions: Mutex<HashMap<Handle, (Module, &'static str)>>,
    stream: Arc<Stream>,
}

pub(super) fn checked<T>(call: &'static str, result: CudaResult<T>) -> Result<T, Error> {
    // Its `Display` asks the driver, and panics if that fails.
    result.or_else(|error| Err(LibCuda::get()?.error(call, error as u32)))
}

/// The context must be current to load and to launch.
impl Cust {
    pub fn new(stream: Arc<Stream>) -> Cust {
        let functions = Mutex::default();
        Cust { functions, stream }
    }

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
            return Err(Error::unsupported("cust could not load this kernel"));
        };
        let function = checked("cuModuleGetFunction", module.get_function(entry))?;
        let [grid, block] = sizes.map(|[x, y, z]| (x, y, z));
        // SAFETY: the caller vouches for the function and its parameters.
        let launched = unsafe {
            self.stream
                .launch(&function, grid, block, shared_bytes, params)
        };
        checked("cuLaunchKernel", launched)
    }
}
