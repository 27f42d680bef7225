//! What to do about the driver's failures.

use super::sys;
use crate::host::error::Error;

const UPDATE: &str = "update NVIDIA's driver, or set KERNEL_DEVICE=cpu";

/// The advice for a result code, if there is any.
pub(super) fn for_code(code: u32) -> Option<&'static str> {
    Some(match code {
        sys::ERROR_OUT_OF_MEMORY => {
            "drop buffers, or stop other programs that use this GPU; `nvidia-smi` lists them"
        }
        35 | 36 | 804 => UPDATE,
        46 => "another program has this GPU to itself; wait for it, or open another",
        221 => "the driver's PTX compiler is missing; reinstall the driver",
        223 => "unset CUDA_DISABLE_PTX_JIT",
        701 => "use smaller blocks, or the `block` or `max_registers` option",
        702 => "a display's watchdog ended a kernel; split the work, and restart the program",
        700 | 714..=719 => {
            "a kernel faulted, and the GPU is lost to this process; run with KERNEL_DEVICE=sim to find where"
        }
        803 => {
            "the driver's library and its kernel module differ, as after an update; restart the machine"
        }
        _ => return None,
    })
}

/// `version` is as `cuDriverGetVersion` gives it.
fn cuda_name(version: i32) -> String {
    format!("CUDA {}.{}", version / 1000, version % 1000 / 10)
}

pub(super) fn old_driver(version: i32) -> Error {
    Error::Driver {
        call: "cuDriverGetVersion",
        code: 0,
        message: format!(
            "this driver is for {}, and {} or later is needed; {UPDATE}",
            cuda_name(version),
            cuda_name(sys::OLDEST_VERSION)
        ),
    }
}

/// Adds the kernel, the remedy and the driver's log to a failure to load PTX.
pub(super) fn for_load(mut error: Error, kernel: &str, ptx: &str, driver: i32, log: &str) -> Error {
    let Error::Driver { code, message, .. } = &mut error else {
        return error;
    };
    *message = format!("cannot load kernel `{kernel}`: {message}");
    // Some drivers report a version that they do not know as bad PTX.
    if *code == sys::ERROR_UNSUPPORTED_PTX_VERSION || log.contains("Unsupported .version") {
        let needed = ptx.lines().find_map(|line| line.strip_prefix(".version "));
        *message += &format!(
            "; this driver is for {}, which is too old for PTX {}; {UPDATE}",
            cuda_name(driver),
            needed.unwrap_or("of this version").trim()
        );
    } else if for_code(*code).is_none() {
        *message += "; if the kernel has inline PTX, check that against the log; otherwise this is a bug \
                     in the kernel compiler, so report it with what `KERNEL_DUMP=dir cargo build` writes";
    }
    if !log.trim().is_empty() {
        *message += &format!("\nthe driver's log:\n{}", log.trim_end());
    }
    error
}
