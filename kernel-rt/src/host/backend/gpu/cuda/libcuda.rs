//! The functions of NVIDIA's driver that we call, found at run time.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::sync::OnceLock;

use libloading::Library;

use super::advice;
use super::sys::{ERROR_NO_DEVICE, ERROR_STUB_LIBRARY, Handle, OLDEST_VERSION};
use crate::host::error::Error;

const FILE: &str = if cfg!(windows) {
    "nvcuda.dll"
} else {
    "libcuda.so.1"
};

/// Declares each function as a method that turns its result code into an [`Error`].
macro_rules! driver_functions {
    ($($(#[$cfg:meta])? fn $name:ident($($arg:ident: $ty:ty),*);)*) => {
        #[allow(non_snake_case)]
        pub(super) struct LibCuda {
            /// As `cuDriverGetVersion` counts.
            pub version: c_int,
            $($(#[$cfg])? $name: unsafe extern "system" fn($($ty),*) -> u32,)*
            cuGetErrorString: unsafe extern "system" fn(u32, *mut *const c_char) -> u32,
        }

        #[allow(non_snake_case, clippy::too_many_arguments)]
        impl LibCuda {
            fn bind(library: &'static Library, version: c_int) -> Result<LibCuda, Error> {
                // SAFETY: the types are those of `cuda.h`.
                unsafe {
                    Ok(LibCuda {
                        version,
                        $($(#[$cfg])? $name: symbol(library, stringify!($name))?,)*
                        cuGetErrorString: symbol(library, "cuGetErrorString")?,
                    })
                }
            }

            $($(#[$cfg])? pub unsafe fn $name(&self, $($arg: $ty),*) -> Result<(), Error> {
                // SAFETY: the caller keeps to the driver's documentation.
                match unsafe { (self.$name)($($arg),*) } {
                    0 => Ok(()),
                    code => Err(self.error(stringify!($name), code)),
                }
            })*
        }
    };
}

driver_functions! {
    fn cuInit(flags: c_uint);
    fn cuDeviceGetCount(count: *mut c_int);
    fn cuDeviceGet(device: *mut c_int, ordinal: c_int);
    fn cuDeviceGetName(name: *mut c_char, len: c_int, device: c_int);
    fn cuDeviceGetAttribute(value: *mut c_int, attribute: c_int, device: c_int);
    fn cuDeviceTotalMem_v2(bytes: *mut usize, device: c_int);
    fn cuDevicePrimaryCtxRetain(context: *mut Handle, device: c_int);
    fn cuDevicePrimaryCtxRelease_v2(device: c_int);
    fn cuCtxPushCurrent_v2(context: Handle);
    fn cuCtxPopCurrent_v2(context: *mut Handle);
    #[cfg(feature = "cust")]
    fn cuCtxSynchronize();
    fn cuCtxGetLimit(value: *mut usize, limit: c_int);
    fn cuCtxSetLimit(limit: c_int, value: usize);
    fn cuStreamCreate(stream: *mut Handle, flags: c_uint);
    fn cuStreamSynchronize(stream: Handle);
    fn cuStreamQuery(stream: Handle);
    fn cuStreamWaitEvent(stream: Handle, event: Handle, flags: c_uint);
    fn cuStreamGetCtx(stream: Handle, context: *mut Handle);
    fn cuStreamDestroy_v2(stream: Handle);
    fn cuEventCreate(event: *mut Handle, flags: c_uint);
    fn cuEventRecord(event: Handle, stream: Handle);
    fn cuEventSynchronize(event: Handle);
    fn cuEventQuery(event: Handle);
    // Its `_v2` came with CUDA 12.8, and differs only in which errors of pending work it gives.
    fn cuEventElapsedTime(milliseconds: *mut f32, start: Handle, end: Handle);
    fn cuEventDestroy_v2(event: Handle);
    fn cuMemGetInfo_v2(free: *mut usize, total: *mut usize);
    fn cuMemHostAlloc(start: *mut *mut c_void, bytes: usize, flags: c_uint);
    fn cuMemFreeHost(start: *mut c_void);
    fn cuMemAlloc_v2(address: *mut u64, bytes: usize);
    fn cuMemFree_v2(address: u64);
    fn cuMemcpyHtoDAsync_v2(to: u64, from: *const c_void, bytes: usize, stream: Handle);
    fn cuMemcpyDtoHAsync_v2(to: *mut c_void, from: u64, bytes: usize, stream: Handle);
    fn cuMemcpyDtoDAsync_v2(to: u64, from: u64, bytes: usize, stream: Handle);
    fn cuMemsetD8Async(to: u64, value: u8, bytes: usize, stream: Handle);
    fn cuMemsetD32Async(to: u64, value: c_uint, count: usize, stream: Handle);
    fn cuMemcpyPeerAsync(to: u64, to_context: Handle, from: u64, from_context: Handle, bytes: usize, stream: Handle);
    #[cfg(feature = "cust")]
    fn cuPointerGetAttribute(value: *mut c_void, attribute: c_int, address: u64);
    fn cuModuleLoadDataEx(module: *mut Handle, image: *const c_void, count: c_uint, options: *mut c_int, values: *mut *mut c_void);
    fn cuModuleUnload(module: Handle);
    fn cuModuleGetFunction(function: *mut Handle, module: Handle, name: *const c_char);
    fn cuFuncGetAttribute(value: *mut c_int, attribute: c_int, function: Handle);
    fn cuFuncSetAttribute(function: Handle, attribute: c_int, value: c_int);
    fn cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks: *mut c_int, function: Handle, threads: c_int, shared_bytes: usize);
    fn cuLaunchKernel(
        function: Handle, grid_x: c_uint, grid_y: c_uint, grid_z: c_uint,
        block_x: c_uint, block_y: c_uint, block_z: c_uint, shared_bytes: c_uint,
        stream: Handle, params: *mut *mut c_void, extra: *mut *mut c_void
    );
}

impl LibCuda {
    /// Loads and starts the driver, once for the process.
    pub fn get() -> Result<&'static LibCuda, Error> {
        static LOADED: OnceLock<Result<LibCuda, Error>> = OnceLock::new();
        LOADED
            .get_or_init(LibCuda::load)
            .as_ref()
            .map_err(Error::clone)
    }

    fn load() -> Result<LibCuda, Error> {
        // SAFETY: the driver's initialisers have no preconditions.
        let library =
            unsafe { Library::new(FILE) }.map_err(|error| load_error(&error.to_string()))?;
        // The driver may start threads, so it must never be unloaded.
        let library = &*Box::leak(Box::new(library));
        let mut version = 0;
        // SAFETY: that is its type, and it may be called before `cuInit`. A link stub gives no version.
        let has_version = unsafe {
            let get: unsafe extern "system" fn(*mut c_int) -> u32 =
                symbol(library, "cuDriverGetVersion")?;
            get(&mut version) == 0
        };
        if has_version && version < OLDEST_VERSION {
            return Err(advice::old_driver(version));
        }
        let api = LibCuda::bind(library, version)?;
        // SAFETY: the flags must be 0.
        let Err(error) = (unsafe { api.cuInit(0) }) else {
            return Ok(api);
        };
        let reason = match error.driver_code() {
            Some(ERROR_NO_DEVICE) => "the driver finds no GPU",
            Some(ERROR_STUB_LIBRARY) => {
                "the library found is the toolkit's link stub, not NVIDIA's driver"
            }
            _ => return Err(error),
        };
        let reason = reason.to_owned();
        Err(Error::NoGpu { reason })
    }

    #[cold]
    pub fn error(&self, call: &'static str, code: u32) -> Error {
        let mut text = std::ptr::null();
        // SAFETY: on success the driver gives a static C string.
        let text = unsafe {
            let known = (self.cuGetErrorString)(code, &mut text) == 0 && !text.is_null();
            if known {
                CStr::from_ptr(text)
            } else {
                c"unknown error"
            }
        };
        let mut message = format!("{} (error {code})", text.to_string_lossy());
        if let Some(advice) = advice::for_code(code) {
            message = format!("{message}; {advice}");
        }
        Error::Driver {
            call,
            code,
            message,
        }
    }
}

/// Returns what a driver call writes through a pointer.
pub(super) fn output<T: Default>(
    call: impl FnOnce(*mut T) -> Result<(), Error>,
) -> Result<T, Error> {
    let mut value = T::default();
    call(&mut value)?;
    Ok(value)
}

pub(super) fn c_text(bytes: &[u8]) -> String {
    let text = CStr::from_bytes_until_nul(bytes).unwrap_or_default();
    text.to_string_lossy().into_owned()
}

/// # Safety
///
/// `F` must be the function's type.
unsafe fn symbol<F: Copy>(library: &'static Library, call: &'static str) -> Result<F, Error> {
    // SAFETY: `F` is the function's type, and the library is never unloaded.
    let found = unsafe { library.get::<F>(call.as_bytes()) };
    found.map(|function| *function).map_err(|_| Error::Driver {
        call,
        code: 0,
        message: format!("{FILE} has no such function; install a driver for CUDA 11 or later"),
    })
}

/// Distinguishes a driver that is not installed from one that fails to load. If the file is missing,
/// the loader's message has its bare name. Otherwise it has a full path, or another library's name.
fn load_error(text: &str) -> Error {
    let not_found = text.contains(FILE) && !text.contains(&format!("/{FILE}"));
    if not_found || !cfg!(target_os = "linux") {
        let reason = format!("{FILE}, which comes with NVIDIA's driver, is not installed ({text})");
        return Error::NoGpu { reason };
    }
    let message = format!("{text}; reinstall the driver, or set KERNEL_DEVICE=cpu");
    Error::Driver {
        call: "dlopen",
        code: 0,
        message,
    }
}
