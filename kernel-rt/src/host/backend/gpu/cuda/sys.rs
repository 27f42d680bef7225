//! The types and constants of NVIDIA's driver, with the values that `cuda.h` gives them.

use std::ffi::{c_int, c_uint};

/// A context, stream, event, module or function. To the driver it is a pointer, which we never dereference.
pub(super) type Handle = usize;

/// CUDA 11.0, as `cuDriverGetVersion` counts, which is the first to have all the functions that we call.
pub(super) const OLDEST_VERSION: c_int = 11_000;

pub(super) const ERROR_OUT_OF_MEMORY: u32 = 2;
pub(super) const ERROR_STUB_LIBRARY: u32 = 34;
pub(super) const ERROR_NO_DEVICE: u32 = 100;
pub(super) const ERROR_UNSUPPORTED_PTX_VERSION: u32 = 222;
pub(super) const ERROR_NOT_READY: u32 = 600;
pub(super) const DEVICE_MULTIPROCESSORS: c_int = 16;
pub(super) const DEVICE_L2_CACHE_BYTES: c_int = 38;
pub(super) const DEVICE_THREADS_PER_MULTIPROCESSOR: c_int = 39;
pub(super) const DEVICE_CAPABILITY_MAJOR: c_int = 75;
pub(super) const DEVICE_CAPABILITY_MINOR: c_int = 76;
pub(super) const DEVICE_MAX_SHARED_PER_BLOCK_OPTIN: c_int = 97;
pub(super) const EVENT_DISABLE_TIMING: c_uint = 2;
pub(super) const FUNCTION_MAX_THREADS_PER_BLOCK: c_int = 0;
pub(super) const FUNCTION_MAX_DYNAMIC_SHARED_BYTES: c_int = 8;
pub(super) const JIT_ERROR_LOG: c_int = 5;
pub(super) const JIT_ERROR_LOG_BYTES: c_int = 6;
pub(super) const LIMIT_STACK_SIZE: c_int = 0;
#[cfg(feature = "cust")]
pub(super) const POINTER_CONTEXT: c_int = 1;
#[cfg(feature = "cust")]
pub(super) const POINTER_DEVICE_ORDINAL: c_int = 9;
pub(super) const STREAM_NON_BLOCKING: c_uint = 1;
pub(super) const STREAM_PER_THREAD: Handle = 2;
