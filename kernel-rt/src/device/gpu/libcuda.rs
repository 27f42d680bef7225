//! The functions of NVIDIA's driver that we call, found at run time.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::sync::OnceLock;

use libloading::Library;

use crate::error::Error;

/// A context, stream, module or function.
pub(super) type Handle = *mut c_void;

pub(super) const ERROR_OUT_OF_MEMORY: u32 = 2;
pub(super) const ERROR_STUB_LIBRARY: u32 = 34;
pub(super) const ERROR_NO_DEVICE: u32 = 100;
pub(super) const ERROR_UNSUPPORTED_PTX_VERSION: u32 = 222;
pub(super) const DEVICE_CAPABILITY_MAJOR: c_int = 75;
pub(super) const DEVICE_CAPABILITY_MINOR: c_int = 76;
pub(super) const DEVICE_MAX_SHARED_PER_BLOCK_OPTIN: c_int = 97;
pub(super) const FUNCTION_MAX_THREADS_PER_BLOCK: c_int = 0;
pub(super) const FUNCTION_MAX_DYNAMIC_SHARED_BYTES: c_int = 8;
pub(super) const JIT_ERROR_LOG: c_int = 5;
pub(super) const JIT_ERROR_LOG_BYTES: c_int = 6;
pub(super) const LIMIT_STACK_SIZE: c_int = 0;
pub(super) const STREAM_NON_BLOCKING: c_uint = 1;

const FILE: &str = if cfg!(windows) {
    "nvcuda.dll"
} else {
    "libcuda.so.1"
};

/// Declares each function as a method that turns its result code into an [`Error`].
macro_rules! driver_functions {
    ($(fn $name:ident($($arg:ident: $ty:ty),*);)*) => {
        #[allow(non_snake_case)]
        pub(super) struct LibCuda {
            $($name: unsafe extern "system" fn($($ty),*) -> u32,)*
            cuGetErrorString: unsafe extern "system" fn(u32, *mut *const c_char) -> u32,
            _library: Library,
        }

        #[allow(non_snake_case, clippy::too_many_arguments)]
        impl LibCuda {
            fn bind(library: Library) -> Result<LibCuda, Error> {
                // SAFETY: the types are those of `cuda.h`, and the library is kept with them.
                unsafe {
                    Ok(LibCuda {
                        $($name: symbol(&library, stringify!($name))?,)*
                        cuGetErrorString: symbol(&library, "cuGetErrorString")?,
                        _library: library,
                    })
                }
            }

            $(pub unsafe fn $name(&self, $($arg: $ty),*) -> Result<(), Error> {
                // SAFETY: the caller keeps to the driver's documentation.
                self.check(stringify!($name), unsafe { (self.$name)($($arg),*) })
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
    fn cuDevicePrimaryCtxRetain(context: *mut Handle, device: c_int);
    fn cuDevicePrimaryCtxRelease_v2(device: c_int);
    fn cuCtxPushCurrent_v2(context: Handle);
    fn cuCtxPopCurrent_v2(context: *mut Handle);
    fn cuCtxGetLimit(value: *mut usize, limit: c_int);
    fn cuCtxSetLimit(limit: c_int, value: usize);
    fn cuStreamCreate(stream: *mut Handle, flags: c_uint);
    fn cuStreamSynchronize(stream: Handle);
    fn cuStreamDestroy_v2(stream: Handle);
    fn cuMemAlloc_v2(address: *mut u64, bytes: usize);
    fn cuMemFree_v2(address: u64);
    fn cuMemcpyHtoDAsync_v2(to: u64, from: *const c_void, bytes: usize, stream: Handle);
    fn cuMemcpyDtoHAsync_v2(to: *mut c_void, from: u64, bytes: usize, stream: Handle);
    fn cuMemcpyDtoDAsync_v2(to: u64, from: u64, bytes: usize, stream: Handle);
    fn cuMemsetD8Async(to: u64, value: u8, bytes: usize, stream: Handle);
    fn cuModuleLoadDataEx(module: *mut Handle, image: *const c_void, count: c_uint, options: *mut c_int, values: *mut *mut c_void);
    fn cuModuleUnload(module: Handle);
    fn cuModuleGetFunction(function: *mut Handle, module: Handle, name: *const c_char);
    fn cuFuncGetAttribute(value: *mut c_int, attribute: c_int, function: Handle);
    fn cuFuncSetAttribute(function: Handle, attribute: c_int, value: c_int);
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
        // SAFETY: the driver's initialisers ask nothing of us.
        let library =
            unsafe { Library::new(FILE) }.map_err(|error| load_error(&error.to_string()))?;
        let api = LibCuda::bind(library)?;
        let absent = |reason: &str| {
            Err(Error::NoGpu {
                reason: reason.to_owned(),
            })
        };
        // SAFETY: the flags must be 0.
        let failure = match unsafe { api.cuInit(0) } {
            Ok(()) => return Ok(api),
            Err(Error::Driver {
                code: ERROR_NO_DEVICE,
                ..
            }) => absent("the driver finds no GPU"),
            Err(Error::Driver {
                code: ERROR_STUB_LIBRARY,
                ..
            }) => absent("the library found is the toolkit's link stub, not NVIDIA's driver"),
            Err(error) => Err(error),
        };
        // The driver may have started threads, so it must not be unloaded.
        std::mem::forget(api);
        failure
    }

    fn check(&self, call: &'static str, code: u32) -> Result<(), Error> {
        if code == 0 {
            return Ok(());
        }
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
        let message = format!("{} (error {code})", text.to_string_lossy());
        Err(Error::Driver {
            call,
            code,
            message,
        })
    }
}

/// # Safety
///
/// `F` must be the function's type, and must not be called after `library` is dropped.
unsafe fn symbol<F: Copy>(library: &Library, call: &'static str) -> Result<F, Error> {
    // SAFETY: the caller's promise.
    let found = unsafe { library.get::<F>(call.as_bytes()) };
    found.map(|function| *function).map_err(|_| Error::Driver {
        call,
        code: 0,
        message: format!("{FILE} has no such function; install a driver for CUDA 11 or later"),
    })
}

/// Tells a driver that is not installed from one that does not load. The loader names a file that it
/// could not find as it was asked for, and otherwise names a full path or another library.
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
