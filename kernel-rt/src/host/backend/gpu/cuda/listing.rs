//! The GPUs that the driver finds. None of this needs a context.

use std::ffi::c_int;

use super::Cuda;
use super::libcuda::{LibCuda, c_text, output};
use super::sys;
use crate::host::backend::info::DeviceInfo;
use crate::host::error::Error;

impl Cuda {
    pub fn list() -> Result<Vec<DeviceInfo>, Error> {
        let api = LibCuda::get()?;
        (0..count(api)?)
            .map(|ordinal| Ok(find(api, ordinal as u16)?.1))
            .collect()
    }
}

fn count(api: &LibCuda) -> Result<c_int, Error> {
    // SAFETY: the pointer is to a local.
    output(|count| unsafe { api.cuDeviceGetCount(count) })
}

pub(super) fn find(api: &LibCuda, ordinal: u16) -> Result<(c_int, DeviceInfo), Error> {
    let count = count(api)?;
    if c_int::from(ordinal) >= count {
        let reason = format!("there is no GPU {ordinal}, as the driver finds {count}");
        return Err(Error::NoGpu { reason });
    }
    // SAFETY: each pointer is to a local of the type and size that the call writes.
    unsafe {
        let device = output(|device| api.cuDeviceGet(device, ordinal.into()))?;
        let attribute = |which| {
            output(|value| api.cuDeviceGetAttribute(value, which, device))
                .map(|value| value as usize)
        };
        let mut model = [0u8; 256];
        api.cuDeviceGetName(model.as_mut_ptr().cast(), model.len() as c_int, device)?;
        let arch = 10 * attribute(sys::DEVICE_CAPABILITY_MAJOR)?
            + attribute(sys::DEVICE_CAPABILITY_MINOR)?;
        let info = DeviceInfo {
            name: format!("cuda:{ordinal}"),
            description: format!("{}, sm_{arch}", c_text(&model)),
            arch: Some(arch as u32),
            multiprocessors: attribute(sys::DEVICE_MULTIPROCESSORS)?,
            memory_bytes: Some(output(|bytes| api.cuDeviceTotalMem_v2(bytes, device))?),
            l2_cache_bytes: Some(attribute(sys::DEVICE_L2_CACHE_BYTES)?),
            max_shared_bytes: attribute(sys::DEVICE_MAX_SHARED_PER_BLOCK_OPTIN)?,
        };
        Ok((device, info))
    }
}
