//! Launching on cust's streams, with cust's buffers.

use std::alloc::Layout;
use std::ops::Deref;
use std::sync::Arc;

use bytemuck::Pod;
use cust::context::Context;
use cust::memory::{DeviceBuffer, DeviceCopy};
use cust::stream::Stream;

use super::gpu::{Cust, Gpu, check_alignment, check_cust_buffer};
use super::{Backend, Device};
use crate::buffer::{View, ViewMut};
use crate::error::Error;

/// A [`Device`] that loads and launches kernels through cust, and can borrow cust's buffers.
///
/// A launch on it returns once the kernel has ended, with its panic if there was one.
#[derive(Clone, Debug)]
pub struct CustDevice {
    device: Device,
    context: Arc<Context>,
}

impl CustDevice {
    /// Launches on `stream`, which must be of `context`. Pass an `Arc` to go on using it.
    pub fn new(context: &Context, stream: impl Into<Arc<Stream>>) -> Result<CustDevice, Error> {
        let (driver, context) = Cust::new(context, stream.into())?;
        let device = Device::new("cust", Backend::Gpu(Gpu::new(Box::new(driver))?));
        Ok(CustDevice { device, context })
    }

    /// Borrows a buffer of this context, to go wherever `&buffer` goes.
    pub fn view<'a, T: Pod + DeviceCopy>(
        &self,
        buffer: &'a DeviceBuffer<T>,
    ) -> Result<View<'a, T>, Error> {
        let address = self.address(buffer)?;
        // SAFETY: the buffer owns that memory on this device, and stays borrowed.
        Ok(unsafe { View::from_raw_parts(&self.device, address, buffer.len()) })
    }

    /// Borrows a buffer of this context, to go wherever `&mut buffer` goes.
    ///
    /// It takes no cust `DeviceSlice`: that is `Copy`, so a `&mut` of one may have aliases.
    pub fn view_mut<'a, T: Pod + DeviceCopy>(
        &self,
        buffer: &'a mut DeviceBuffer<T>,
    ) -> Result<ViewMut<'a, T>, Error> {
        let address = self.address(buffer)?;
        // SAFETY: the buffer owns that memory on this device, and stays borrowed exclusively.
        Ok(unsafe { ViewMut::from_raw_parts(&self.device, address, buffer.len()) })
    }

    fn address<T: DeviceCopy>(&self, buffer: &DeviceBuffer<T>) -> Result<u64, Error> {
        // cust has a null pointer here, which no slice may have.
        if buffer.is_empty() || size_of::<T>() == 0 {
            return Ok(align_of::<T>() as u64);
        }
        check_alignment(Layout::new::<T>())?;
        let address = buffer.as_device_ptr().as_raw();
        check_cust_buffer(&self.context, address)?;
        Ok(address)
    }
}

impl Deref for CustDevice {
    type Target = Device;

    fn deref(&self) -> &Device {
        &self.device
    }
}
