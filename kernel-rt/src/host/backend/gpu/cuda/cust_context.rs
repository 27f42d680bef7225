//! Checks that a context, stream or buffer of cust belongs to a GPU's primary context.

use std::ffi::{c_int, c_void};
use std::sync::Arc;

use cust::context::{Context, CurrentContext};
use cust::stream::Stream;

use super::Cuda;
use super::cust::{Cust, checked};
use super::libcuda::{LibCuda, output};
use super::sys::{self, Handle};
use crate::host::error::Error;
use crate::host::memory::StreamHandle;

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
        let handle = cuda.cust.insert(Cust::new(stream)).stream();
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
