//! The few calls of the CUDA driver with which the benchmarks launch PTX without kernel-rt.

use std::ffi::{CString, c_char, c_void};
use std::ptr::null_mut;

use anyhow::{Result, ensure};
use libloading::Library;

/// One of the driver's contexts, streams, modules or functions.
pub type Handle = *mut c_void;

type SetCurrent = unsafe extern "system" fn(Handle) -> u32;
type LoadData = unsafe extern "system" fn(*mut Handle, *const c_char) -> u32;
type GetFunction = unsafe extern "system" fn(*mut Handle, Handle, *const c_char) -> u32;
type SetAttribute = unsafe extern "system" fn(Handle, i32, i32) -> u32;
#[rustfmt::skip]
type LaunchKernel = unsafe extern "system" fn(
    Handle, u32, u32, u32, u32, u32, u32, u32, Handle, *const *const c_void, Handle,
) -> u32;

const MAX_DYNAMIC_SHARED_SIZE_BYTES: i32 = 8;

/// Turns the status of a call to one of NVIDIA's libraries into a `Result`.
pub fn succeeds(call: &str, status: u32) -> Result<()> {
    ensure!(status == 0, "{call} failed with status {status}");
    Ok(())
}

/// A kernel that the driver has loaded.
pub struct Function {
    handle: Handle,
    shared_bytes: u32,
    launch: LaunchKernel,
    /// Keeps `launch` valid.
    _driver: Library,
}

impl Function {
    /// Makes `context` current on this thread, and loads `entry` into it with `shared_bytes` of dynamic shared memory.
    ///
    /// # Safety
    ///
    /// `context` is a live context of the driver that this process has loaded.
    pub unsafe fn load(
        context: Handle,
        ptx: &str,
        entry: &str,
        shared_bytes: u32,
    ) -> Result<Function> {
        let (ptx, entry) = (CString::new(ptx)?, CString::new(entry)?);
        let (mut module, mut handle) = (null_mut(), null_mut());
        // SAFETY: the library is already loaded, the types are those of `cuda.h`, and the context is live.
        unsafe {
            let driver = Library::new("libcuda.so.1")?;
            let set_current = driver.get::<SetCurrent>(b"cuCtxSetCurrent")?;
            succeeds("cuCtxSetCurrent", set_current(context))?;
            let load = driver.get::<LoadData>(b"cuModuleLoadData")?;
            succeeds("cuModuleLoadData", load(&mut module, ptx.as_ptr()))?;
            let find = driver.get::<GetFunction>(b"cuModuleGetFunction")?;
            let status = find(&mut handle, module, entry.as_ptr());
            succeeds("cuModuleGetFunction", status)?;
            if shared_bytes > 0 {
                let set = driver.get::<SetAttribute>(b"cuFuncSetAttribute")?;
                let status = set(handle, MAX_DYNAMIC_SHARED_SIZE_BYTES, shared_bytes as i32);
                succeeds("cuFuncSetAttribute", status)?;
            }
            Ok(Function {
                handle,
                shared_bytes,
                launch: *driver.get(b"cuLaunchKernel")?,
                _driver: driver,
            })
        }
    }

    /// Queues a launch on `stream`.
    ///
    /// # Safety
    ///
    /// `params` points to each of the kernel's arguments, and the kernel is sound with them in this grid and stream.
    #[inline]
    pub unsafe fn launch(
        &self,
        grid: [u32; 3],
        block: [u32; 3],
        stream: Handle,
        params: &[*const c_void],
    ) -> Result<()> {
        let ([gx, gy, gz], [bx, by, bz]) = (grid, block);
        // SAFETY: the type is that of `cuda.h`, and the caller vouches for the arguments.
        #[rustfmt::skip]
        let status = unsafe {
            (self.launch)(self.handle, gx, gy, gz, bx, by, bz, self.shared_bytes, stream, params.as_ptr(), null_mut())
        };
        succeeds("cuLaunchKernel", status)
    }
}
