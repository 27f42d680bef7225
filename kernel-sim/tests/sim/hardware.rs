//! Just enough of NVIDIA's driver to ask a GPU what an instruction gives.

use libloading::Library;
use std::ffi::CString;

const CAPABILITY_MAJOR: i32 = 75;

pub struct Hardware(&'static Library);

/// Calls a function of the driver, which must succeed.
macro_rules! call {
    ($library:expr, $name:ident($($argument:expr => $ty:ty),*)) => {{
        let function = $library.get::<unsafe extern "C" fn($($ty),*) -> u32>(stringify!($name).as_bytes());
        assert_eq!(function.unwrap()($($argument),*), 0, stringify!($name));
    }};
}

impl Hardware {
    /// Opens the first GPU. If it is too old for these instructions, this prints a line that the GPU check reports as a skip.
    pub fn open() -> Option<Hardware> {
        // SAFETY: the types are those of `cuda.h`, and the pointers are to locals.
        unsafe {
            let library = Library::new("libcuda.so.1").expect("this test needs a GPU's driver");
            let library = &*Box::leak(Box::new(library));
            call!(library, cuInit(0 => u32));
            let (mut major, mut context) = (0, 0);
            call!(library, cuDeviceGetAttribute(&mut major => *mut i32, CAPABILITY_MAJOR => i32, 0 => i32));
            if major < 9 {
                eprintln!("skipped: this test needs sm_90 or later");
                return None;
            }
            call!(library, cuDevicePrimaryCtxRetain(&mut context => *mut usize, 0 => i32));
            call!(library, cuCtxSetCurrent(context => usize));
            Some(Hardware(library))
        }
    }

    /// Runs one thread of the kernel `k` on 128 zero bytes, and gives the first eight.
    pub fn first_word(&self, ptx: &str) -> u64 {
        let ptx = CString::new(ptx).unwrap();
        let (mut module, mut function, mut out, mut word) = (0, 0, 0, 0);
        // SAFETY: the types are those of `cuda.h`, and the pointers are to locals.
        unsafe {
            call!(self.0, cuModuleLoadData(&mut module => *mut usize, ptx.as_ptr() => *const _));
            call!(self.0, cuModuleGetFunction(&mut function => *mut usize, module => usize, c"k".as_ptr() => *const _));
            call!(self.0, cuMemAlloc_v2(&mut out => *mut u64, 128 => usize));
            call!(self.0, cuMemsetD8_v2(out => u64, 0 => u8, 128 => usize));
            call!(self.0, cuLaunchKernel(
                function => usize, 1 => u32, 1 => u32, 1 => u32, 1 => u32, 1 => u32, 1 => u32, 0 => u32,
                0 => usize, [&raw const out].as_ptr() => *const *const u64, 0 => usize
            ));
            call!(self.0, cuMemcpyDtoH_v2(&mut word => *mut u64, out => u64, 8 => usize));
            call!(self.0, cuMemFree_v2(out => u64));
            call!(self.0, cuModuleUnload(module => usize));
        }
        word
    }
}
