//! Modules, their functions, and launches.

use super::{Out, give, give_text};
use crate::context::{Context, Function};
use crate::driver::{Handle, new_handle, with_context};
use crate::settings::SETTINGS;
use crate::status::{Outcome, Status, require};
use crate::work::Work;
use kernel_sim::{Shape, limits};
use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_void};

const JIT_ERROR_LOG: i32 = 5;
const JIT_ERROR_LOG_BYTES: i32 = 6;
const MAX_RESIDENT_BLOCKS: u32 = 32;
const MAX_THREADS_PER_BLOCK: i32 = 0;
const STATIC_SHARED_BYTES: i32 = 1;
const MAX_DYNAMIC_SHARED_BYTES: i32 = 8;

/// # Safety
///
/// `pointer` must be null or a C string.
unsafe fn text<'a>(pointer: *const c_char) -> Outcome<Cow<'a, str>> {
    require(!pointer.is_null(), Status::InvalidValue)?;
    // SAFETY: the pointer is not null, so it is a C string.
    Ok(unsafe { CStr::from_ptr(pointer) }.to_string_lossy())
}

/// CUDA 11.0 came with PTX 7.0, and the two have mostly kept in step.
fn check_version(ptx: &str) -> Result<(), (Status, String)> {
    let newest = (SETTINGS.version / 1000 - 4, SETTINGS.version % 1000 / 10);
    let stated = ptx
        .split_whitespace()
        .skip_while(|&word| word != ".version")
        .nth(1);
    let parsed = stated.and_then(|version| {
        let (major, minor) = version.split_once('.')?;
        Some((major.parse().ok()?, minor.parse().ok()?))
    });
    match parsed {
        Some((major, minor)) if (major, minor) > newest => {
            let log = format!(
                "PTX {major}.{minor} is newer than {}.{}",
                newest.0, newest.1
            );
            Err((Status::UnsupportedPtxVersion, log))
        }
        _ => Ok(()),
    }
}

/// Fails with the text of the error log too.
fn load(context: &mut Context, ptx: &str) -> Result<Handle, (Status, String)> {
    let invalid = |error: kernel_sim::Error| (Status::InvalidPtx, error.to_string());
    check_version(ptx)?;
    if let Some(log) = &SETTINGS.ptx_error {
        return Err((Status::InvalidPtx, log.clone()));
    }
    let module = context.gpu.load(ptx).map_err(invalid)?;
    let (target, arch) = (module.target(), context.arch);
    if target > arch {
        context.gpu.unload(&module).map_err(invalid)?;
        let log = format!("the module is for sm_{target}, and the device is sm_{arch}");
        return Err((Status::InvalidPtx, log));
    }
    let handle = new_handle();
    context.modules.insert(handle, module);
    Ok(handle)
}

exports! {
    fn cuModuleLoadData(module: Out<Handle>, image: *const c_char) {
        // SAFETY: PTX, the only kind of image here, is a C string.
        let ptx = unsafe { text(image)? };
        with_context(|context| give(module, load(context, &ptx).map_err(|(status, _)| status)?))
    }

    fn cuModuleLoadDataEx(
        module: Out<Handle>,
        image: *const c_char,
        count: u32,
        options: *const i32,
        values: *mut *mut c_void,
    ) {
        require(count == 0 || !options.is_null() && !values.is_null(), Status::InvalidValue)?;
        // SAFETY: PTX, the only kind of image here, is a C string.
        let ptx = unsafe { text(image)? };
        let (status, message) = match with_context(|context| Ok(load(context, &ptx)))? {
            Ok(handle) => return give(module, handle),
            Err(failure) => failure,
        };
        // SAFETY: both arrays have `count` entries, and a log has the size that its option gives.
        unsafe {
            let value = |option| (0..count as usize).find(|&i| *options.add(i) == option).map(|i| *values.add(i));
            if let (Some(log), Some(capacity)) = (value(JIT_ERROR_LOG), value(JIT_ERROR_LOG_BYTES)) {
                give_text(log.cast(), capacity.addr(), &message)?;
            }
        }
        Err(status)
    }

    fn cuModuleUnload(module: Handle) {
        with_context(|context| {
            context.finish_all()?;
            let unloaded = context.modules.remove(&module).ok_or(Status::InvalidHandle)?;
            context.functions.retain(|_, function| function.module != module);
            Ok(context.gpu.unload(&unloaded)?)
        })
    }

    fn cuModuleGetFunction(function: Out<Handle>, module: Handle, name: *const c_char) {
        // SAFETY: a name is a C string.
        let name = unsafe { text(name)? }.into_owned();
        with_context(|context| {
            // One name has one handle, which keeps its attributes.
            let known = context.functions.iter().find(|(_, known)| known.module == module && known.name == name);
            if let Some((&handle, _)) = known {
                return give(function, handle);
            }
            let (handle, kernel) = (new_handle(), context.module(module)?.kernel(&name)?);
            context.functions.insert(handle, Function { module, name, kernel });
            give(function, handle)
        })
    }

    fn cuModuleGetGlobal_v2(address: Out<u64>, size: Out<usize>, module: Handle, name: *const c_char) {
        // SAFETY: a name is a C string.
        let name = unsafe { text(name)? };
        let (start, bytes) = with_context(|context| Ok(context.module(module)?.variable(&name)?))?;
        // Either result may be left out.
        give(address, start).or(give(size, bytes as usize))
    }

    fn cuFuncGetAttribute(value: Out<i32>, which: i32, function: Handle) {
        with_context(|context| {
            let kernel = context.kernel(function)?;
            let found = match which {
                MAX_THREADS_PER_BLOCK => kernel.max_threads(),
                STATIC_SHARED_BYTES => kernel.static_shared_bytes(),
                MAX_DYNAMIC_SHARED_BYTES => kernel.max_dynamic_shared_bytes(),
                _ => return Err(Status::NotSupported),
            };
            give(value, found as i32)
        })
    }

    fn cuFuncSetAttribute(function: Handle, which: i32, value: i32) {
        with_context(|context| {
            require(which == MAX_DYNAMIC_SHARED_BYTES, Status::NotSupported)?;
            Ok(context.kernel(function)?.allow_dynamic_shared(value as u32)?)
        })
    }

    fn cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks: Out<i32>, function: Handle, threads: i32, shared_bytes: usize) {
        with_context(|context| {
            let shared = context.kernel(function)?.static_shared_bytes() as usize + shared_bytes;
            require(threads > 0, Status::InvalidValue)?;
            let by_threads = SETTINGS.resident_threads / (threads as u32).next_multiple_of(32);
            let by_shared = limits::SHARED_BYTES_OPT_IN as usize / shared.max(1);
            give(blocks, by_threads.min(by_shared as u32).min(MAX_RESIDENT_BLOCKS) as i32)
        })
    }

    fn cuLaunchKernel(
        function: Handle,
        grid_x: u32,
        grid_y: u32,
        grid_z: u32,
        block_x: u32,
        block_y: u32,
        block_z: u32,
        shared_bytes: u32,
        stream: Handle,
        arguments: *const *const u8,
        extra: *const *const c_void,
    ) {
        with_context(|context| {
            if SETTINGS.skips_kernels {
                return Ok(());
            }
            let kernel = context.kernel(function)?.clone();
            require(extra.is_null(), Status::NotSupported)?;
            require(!arguments.is_null() || kernel.params().is_empty(), Status::InvalidValue)?;
            let mut params = vec![0; kernel.param_bytes()];
            for (i, place) in kernel.params().iter().enumerate() {
                // SAFETY: the caller gives a pointer for each parameter, to a value of its size.
                let argument = unsafe { std::slice::from_raw_parts(*arguments.add(i), place.len()) };
                params[place.clone()].copy_from_slice(argument);
            }
            let shape = Shape { grid: [grid_x, grid_y, grid_z], block: [block_x, block_y, block_z], shared_bytes };
            context.last_shape = Some(shape);
            context.enqueue(stream, Work::Launch { kernel, shape, params })
        })
    }
}
