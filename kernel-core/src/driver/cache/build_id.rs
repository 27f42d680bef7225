//! Identifies the build of the compiler. A version number is not enough, because the code may
//! change without it.

use std::ffi::c_void;
use std::path::PathBuf;
use std::time::SystemTime;

/// The size and modification time of the file that holds the compiler, and of the one that holds
/// LLVM.
pub fn of_compiler() -> Option<[(u64, SystemTime); 2]> {
    let describe = |code| {
        let data = file_holding(code)?.metadata().ok()?;
        Some((data.len(), data.modified().ok()?))
    };
    let llvm = inkwell::llvm_sys::core::LLVMContextCreate as *const c_void;
    Some([describe(of_compiler as *const c_void)?, describe(llvm)?])
}

/// The executable or shared library from which the code at this address was loaded.
#[cfg(unix)]
fn file_holding(code: *const c_void) -> Option<PathBuf> {
    use std::ffi::{CStr, OsStr};
    use std::os::unix::ffi::OsStrExt;
    let mut info = std::mem::MaybeUninit::uninit();
    // SAFETY: `dladdr` accepts any address, and fills `info` unless it returns zero.
    let info = unsafe { (libc::dladdr(code, info.as_mut_ptr()) != 0).then(|| info.assume_init()) }?;
    // SAFETY: a name that is not null is a C string, which lives while the code is loaded.
    let name = (!info.dli_fname.is_null()).then(|| unsafe { CStr::from_ptr(info.dli_fname) })?;
    Some(OsStr::from_bytes(name.to_bytes()).into())
}

/// std has no way to ask this, so other hosts compile without the cache.
#[cfg(not(unix))]
fn file_holding(_: *const c_void) -> Option<PathBuf> {
    None
}
