//! A real GPU, through its primary context.

mod advice;
#[cfg(feature = "cust")]
mod cust;
#[cfg(feature = "cust")]
mod cust_context;
mod libcuda;
mod listing;
mod memory;
mod modules;
mod stack;
mod sys;

use std::cell::Cell;
use std::ffi::{c_int, c_uint, c_void};
use std::ptr::null_mut;
use std::sync::Mutex;
use std::time::Duration;

use self::libcuda::{LibCuda, output};
use self::sys::Handle;
use super::driver::{Driver, EventHandle, Function};
use crate::host::backend::info::DeviceInfo;
use crate::host::error::Error;
use crate::host::geometry::Geometry;
use crate::host::image::Version;
use crate::host::lock::lock;
use crate::host::memory::StreamHandle;

pub(crate) struct Cuda {
    api: &'static LibCuda,
    pub device: c_int,
    pub context: Handle,
    info: DeviceInfo,
    modules: Mutex<Vec<Handle>>,
    /// If cust opened the device, it loads the modules, and launches the kernels of its own stream.
    #[cfg(feature = "cust")]
    cust: Option<self::cust::Cust>,
}

thread_local! {
    /// The addresses of a launch's parameters; kept so that launches do not allocate.
    static PARAM_ADDRESSES: Cell<Vec<*mut c_void>> = const { Cell::new(Vec::new()) };
}

impl Cuda {
    pub fn open(ordinal: u16) -> Result<Cuda, Error> {
        let api = LibCuda::get()?;
        let (device, info) = listing::find(api, ordinal)?;
        // SAFETY: the pointer is to a local handle.
        let context = output(|context| unsafe { api.cuDevicePrimaryCtxRetain(context, device) })?;
        Ok(Cuda {
            api,
            device,
            context,
            info,
            modules: Mutex::default(),
            #[cfg(feature = "cust")]
            cust: None,
        })
    }

    /// Makes calls with our context current, and then restores the thread's previous context.
    fn enter<R>(&self, calls: impl FnOnce(&LibCuda) -> Result<R, Error>) -> Result<R, Error> {
        // SAFETY: the context is retained until `self` is dropped.
        unsafe { self.api.cuCtxPushCurrent_v2(self.context)? };
        let result = calls(self.api);
        // SAFETY: this undoes the push above.
        let popped = output(|context| unsafe { self.api.cuCtxPopCurrent_v2(context) });
        result.and_then(|value| popped.map(|_| value))
    }

    /// Fails unless another library's stream is one of our context, and the same on every thread.
    ///
    /// # Safety
    ///
    /// The stream must be alive.
    pub unsafe fn check_stream(&self, stream: StreamHandle) -> Result<(), Error> {
        if stream.0 == sys::STREAM_PER_THREAD {
            let reason =
                "the per-thread default stream cannot be shared, as each thread has its own";
            return Err(Error::unsupported(reason));
        }
        // SAFETY: the stream is alive, and the pointer is to a local handle.
        let owner =
            self.enter(|api| output(|owner| unsafe { api.cuStreamGetCtx(stream.0, owner) }));
        self.require_owner(owner?, "stream")
    }

    fn require_owner(&self, owner: Handle, what: &str) -> Result<(), Error> {
        if owner != self.context {
            let reason = format!("this {what} belongs to another context");
            return Err(Error::Unsupported { reason });
        }
        Ok(())
    }
}

/// Turns the answer to a query into whether the work has ended.
fn is_ready(answer: Result<(), Error>) -> Result<bool, Error> {
    match answer {
        Err(error) if error.driver_code() == Some(sys::ERROR_NOT_READY) => Ok(false),
        answer => answer.map(|()| true),
    }
}

impl Driver for Cuda {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn free_memory(&self) -> Result<usize, Error> {
        // SAFETY: the pointers are to local sizes.
        self.enter(|api| output(|free| unsafe { api.cuMemGetInfo_v2(free, &mut 0) }))
    }

    fn load(&self, kernel: &str, version: &Version) -> Result<Function, Error> {
        self.enter(|_| self.load_function(kernel, version))
    }

    fn allow_dynamic_shared(&self, function: Function, bytes: usize) -> Result<(), Error> {
        let which = sys::FUNCTION_MAX_DYNAMIC_SHARED_BYTES;
        // SAFETY: the function's module is still loaded.
        self.enter(|api| unsafe { api.cuFuncSetAttribute(function.handle, which, bytes as c_int) })
    }

    unsafe fn launch(
        &self,
        function: Function,
        geometry: &Geometry,
        params: &[u8],
        offsets: &[usize],
        on: StreamHandle,
    ) -> Result<(), Error> {
        let mut addresses = PARAM_ADDRESSES.try_with(Cell::take).unwrap_or_default();
        addresses.clear();
        addresses.extend(
            offsets
                .iter()
                .map(|&at| params[at..].as_ptr() as *mut c_void),
        );
        let [grid, block] =
            [geometry.grid, geometry.block].map(|size| size.to_array().map(|n| n as c_uint));
        let shared = geometry.dynamic_shared_bytes as c_uint;
        // SAFETY: there is an address for each parameter, and the driver reads them before it returns.
        // The caller vouches for what the function does with them.
        let launched = self.enter(|api| unsafe {
            #[cfg(feature = "cust")]
            if let Some(cust) = self.cust.as_ref().filter(|cust| cust.stream() == on) {
                return cust.launch(function.handle, [grid, block], shared, &addresses);
            }
            let ([gx, gy, gz], [bx, by, bz], params) = (grid, block, addresses.as_mut_ptr());
            api.cuLaunchKernel(
                function.handle,
                gx,
                gy,
                gz,
                bx,
                by,
                bz,
                shared,
                on.0,
                params,
                null_mut(),
            )
        });
        let _ = PARAM_ADDRESSES.try_with(|kept| kept.set(addresses));
        launched
    }

    fn create_stream(&self) -> Result<StreamHandle, Error> {
        let flags = sys::STREAM_NON_BLOCKING;
        // SAFETY: the pointer is to a local handle.
        self.enter(|api| output(|stream| unsafe { api.cuStreamCreate(stream, flags) }))
            .map(StreamHandle)
    }

    fn destroy_stream(&self, stream: StreamHandle) {
        // SAFETY: the handle is live.
        let _ = self.enter(|api| unsafe { api.cuStreamDestroy_v2(stream.0) });
    }

    fn finish_stream(&self, stream: StreamHandle) -> Result<(), Error> {
        // SAFETY: the handle is live.
        self.enter(|api| unsafe { api.cuStreamSynchronize(stream.0) })
    }

    fn is_idle(&self, stream: StreamHandle) -> Result<bool, Error> {
        // SAFETY: the handle is live.
        self.enter(|api| is_ready(unsafe { api.cuStreamQuery(stream.0) }))
    }

    fn create_event(&self, is_timed: bool) -> Result<EventHandle, Error> {
        let flags = if is_timed {
            0
        } else {
            sys::EVENT_DISABLE_TIMING
        };
        // SAFETY: the pointer is to a local handle.
        self.enter(|api| output(|event| unsafe { api.cuEventCreate(event, flags) }))
            .map(EventHandle)
    }

    fn destroy_event(&self, event: EventHandle) {
        // SAFETY: the handle is live. The driver keeps what pending work still needs of it.
        let _ = self.enter(|api| unsafe { api.cuEventDestroy_v2(event.0) });
    }

    fn record(&self, event: &mut EventHandle, on: StreamHandle) -> Result<(), Error> {
        // SAFETY: the handles are live, and of one context.
        self.enter(|api| unsafe { api.cuEventRecord(event.0, on.0) })
    }

    fn follow(&self, event: EventHandle, on: StreamHandle) -> Result<(), Error> {
        // SAFETY: the handles are live.
        self.enter(|api| unsafe { api.cuStreamWaitEvent(on.0, event.0, 0) })
    }

    fn finish_event(&self, event: EventHandle) -> Result<(), Error> {
        // SAFETY: the handle is live.
        self.enter(|api| unsafe { api.cuEventSynchronize(event.0) })
    }

    fn has_happened(&self, event: EventHandle) -> Result<bool, Error> {
        // SAFETY: the handle is live.
        self.enter(|api| is_ready(unsafe { api.cuEventQuery(event.0) }))
    }

    fn elapsed(&self, start: EventHandle, end: EventHandle) -> Result<Duration, Error> {
        // SAFETY: the handles are live, and the pointer is to a local.
        let milliseconds: f32 = self
            .enter(|api| output(|time| unsafe { api.cuEventElapsedTime(time, start.0, end.0) }))?;
        Ok(Duration::try_from_secs_f64(f64::from(milliseconds) / 1e3).unwrap_or_default())
    }
}

impl Drop for Cuda {
    fn drop(&mut self) {
        let modules = std::mem::take(&mut *lock(&self.modules));
        // cust releases modules and streams in whichever context is current.
        #[cfg(feature = "cust")]
        let cust = self.cust.take();
        // A failure cannot be reported here, and releasing the context frees whatever leaks.
        // SAFETY: the modules are ours, and the device has waited for all launches.
        unsafe {
            let _ = self.enter(|api| {
                #[cfg(feature = "cust")]
                drop(cust);
                (modules.into_iter()).try_for_each(|module| api.cuModuleUnload(module))
            });
            let _ = self.api.cuDevicePrimaryCtxRelease_v2(self.device);
        }
    }
}
