//! Memory on a device.

mod copy;
mod loan;
mod pinned;
mod slice;
mod span;
mod view;

use std::alloc::Layout;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
pub use loan::Loan;
pub use pinned::Pinned;
pub use slice::DeviceSlice;
use span::Span;
pub use view::{View, ViewMut};

use crate::host::cache::Allocation;
use crate::host::device::Device;
use crate::host::error::Error;

/// An array in a device's memory. Its methods are those of [`DeviceSlice`].
///
/// Dropping it frees the memory, after the work that uses it has ended.
pub struct Buffer<T> {
    span: Span,
    is_temporary: bool,
    element: PhantomData<T>,
}

impl Device {
    /// Makes a buffer that holds a copy of `elements`.
    pub fn upload<T: Pod>(&self, elements: &[T]) -> Result<Buffer<T>, Error> {
        // SAFETY: the buffer is returned only once it is written.
        let mut buffer = unsafe { Buffer::uninitialised(self, elements.len(), false)? };
        buffer.copy_from(elements)?;
        Ok(buffer)
    }

    /// Makes a buffer of `len` zeros.
    pub fn zeros<T: Pod>(&self, len: usize) -> Result<Buffer<T>, Error> {
        Buffer::zeros(self, len, false)
    }

    /// Makes a buffer of `len` zeros that is cheap to make again, for the working memory of a few launches.
    ///
    /// Dropping it does not wait for the device. The stream keeps the memory of its last four, of up to
    /// 16 MiB each, for later ones of the same size.
    pub fn temporary<T: Pod>(&self, len: usize) -> Result<Buffer<T>, Error> {
        Buffer::zeros(self, len, true)
    }
}

impl<T: Pod> Buffer<T> {
    fn zeros(device: &Device, len: usize, is_temporary: bool) -> Result<Buffer<T>, Error> {
        // SAFETY: the buffer is returned only once every use of it will follow the fill.
        let mut buffer = unsafe { Buffer::uninitialised(device, len, is_temporary)? };
        device.fill(&mut buffer, T::zeroed())?;
        Ok(buffer)
    }

    /// Allocates `len` elements.
    ///
    /// # Safety
    ///
    /// Every element must be written before any is read.
    unsafe fn uninitialised(
        device: &Device,
        len: usize,
        is_temporary: bool,
    ) -> Result<Buffer<T>, Error> {
        let too_large = |_| Error::OutOfMemory {
            bytes: len.saturating_mul(size_of::<T>()),
        };
        let layout = Layout::array::<T>(len).map_err(too_large)?;
        let cache = device.cache().filter(|_| is_temporary);
        let (uses, address) = match cache.and_then(|cache| cache.take(layout)) {
            Some(cached) => (cached.uses, cached.address),
            // It is as well aligned as a real allocation, so that it rules out no version of a kernel.
            None if layout.size() == 0 => (Default::default(), layout.align().max(256) as u64),
            None => (Default::default(), device.allocate(layout)?),
        };
        Ok(Buffer {
            span: Span::new(device, uses, address, len),
            is_temporary,
            element: PhantomData,
        })
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        if let Ok(layout) = Layout::array::<T>(self.span.len)
            && layout.size() != 0
        {
            let device = &self.span.device;
            let allocation = Allocation {
                address: self.span.address,
                layout,
                uses: self.span.uses.clone(),
            };
            let unwanted = match device.cache().filter(|_| self.is_temporary) {
                Some(cache) => cache.insert(allocation),
                None => Some(allocation),
            };
            unwanted
                .into_iter()
                .for_each(|allocation| device.free(allocation));
        }
    }
}

impl<T> Deref for Buffer<T> {
    type Target = DeviceSlice<T>;

    fn deref(&self) -> &DeviceSlice<T> {
        DeviceSlice::from_span(&self.span)
    }
}

impl<T> DerefMut for Buffer<T> {
    fn deref_mut(&mut self) -> &mut DeviceSlice<T> {
        DeviceSlice::from_span_mut(&mut self.span)
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
