//! Tells one build of the compiler from another, which a version number does not.

use std::ffi::{CStr, OsStr, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::SystemTime;

/// The size and date of the file that holds the compiler, and of the one that holds LLVM.
pub fn of_compiler() -> Option<[(u64, SystemTime); 2]> {
    let llvm = inkwell::llvm_sys::core::LLVMContextCreate as *const c_void;
    Some([
        of_file_with(of_compiler as *const c_void)?,
        of_file_with(llvm)?,
    ])
}

fn of_file_with(code: *const c_void) -> Option<(u64, SystemTime)> {
    let mut info = std::mem::MaybeUninit::uninit();
    // SAFETY: `dladdr` takes any address, and fills `info` unless it gives zero.
    let name = unsafe { (libc::dladdr(code, info.as_mut_ptr()) != 0).then(|| info.assume_init()) }?;
    // SAFETY: a name that is not null is a C string, which lives while the code is loaded.
    let name = (!name.dli_fname.is_null()).then(|| unsafe { CStr::from_ptr(name.dli_fname) })?;
    let data = Path::new(OsStr::from_bytes(name.to_bytes()))
        .metadata()
        .ok()?;
    Some((data.len(), data.modified().ok()?))
}
