//! Launching on cust's streams, with cust's buffers.

use std::alloc::Layout;
use std::ops::Deref;
use std::sync::Arc;

use bytemuck::Pod;
use cust::context::Context;
use cust::memory::{DeviceBuffer, DeviceCopy};
use cust::stream::Stream;

use super::backend::gpu::{Cuda, Gpu, check_alignment};
use super::buffer::{View, ViewMut};
use super::device::{Backend, Device};
use super::error::Error;

/// A [`Device`] that loads and launches kernels through cust, and can borrow cust's buffers.
///
/// A launch on it returns once the kernel has ended, with its panic if there was one.
#[derive(Clone, Debug)]
pub struct CustDevice {
    device: Device,
}

impl CustDevice {
    /// Launches on `stream`, which must be of `context`. Pass an `Arc` to go on using it.
    pub fn new(context: &Context, stream: impl Into<Arc<Stream>>) -> Result<CustDevice, Error> {
        let (driver, stream) = Cuda::for_cust(context, stream.into())?;
        let mut gpu = Gpu::new(Box::new(driver))?;
        gpu.adopt(&gpu.main, stream);
        // cust's buffers can be read, written and freed without our knowledge.
        gpu.waits_for_all_work = true;
        let device = Device::new("cust", Backend::Gpu(gpu));
        Ok(CustDevice { device })
    }

    /// Borrows a buffer of this context, to go wherever `&buffer` goes. It first waits for the
    /// context's work so far.
    pub fn view<'a, T: Pod + DeviceCopy>(
        &self,
        buffer: &'a DeviceBuffer<T>,
    ) -> Result<View<'a, T>, Error> {
        let address = self.address(buffer)?;
        // SAFETY: the buffer owns that memory on this device, and stays borrowed until our work ends.
        Ok(unsafe { View::from_raw_parts(&self.device, address, buffer.len()) })
    }

    /// Borrows a buffer of this context, to go wherever `&mut buffer` goes. It waits as `view` does.
    ///
    /// It takes no cust `DeviceSlice`: that is `Copy`, so a `&mut` of one may have aliases.
    pub fn view_mut<'a, T: Pod + DeviceCopy>(
        &self,
        buffer: &'a mut DeviceBuffer<T>,
    ) -> Result<ViewMut<'a, T>, Error> {
        let address = self.address(buffer)?;
        // SAFETY: the buffer owns that memory, and stays borrowed exclusively until our work ends.
        Ok(unsafe { ViewMut::from_raw_parts(&self.device, address, buffer.len()) })
    }

    fn address<T: DeviceCopy>(&self, buffer: &DeviceBuffer<T>) -> Result<u64, Error> {
        let address = buffer.as_device_ptr().as_raw();
        if let Some(cuda) = self.device.cuda()
            && buffer.len() * size_of::<T>() != 0
        {
            check_alignment(Layout::new::<T>())?;
            cuda.receive_cust_buffer(address)?;
        }
        Ok(address)
    }
}

impl Deref for CustDevice {
    type Target = Device;

    fn deref(&self) -> &Device {
        &self.device
    }
}
