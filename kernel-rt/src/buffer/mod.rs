//! Memory on a device.

mod slice;
mod view;

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
pub use slice::DeviceSlice;
use slice::Span;
pub use view::{View, ViewMut};

use crate::device::Device;
use crate::error::Error;

/// An array in a device's memory. Its methods are those of [`DeviceSlice`].
///
/// Dropping it frees the memory, after the launches that use it have ended.
pub struct Buffer<T> {
    span: Span,
    element: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    /// Allocates `len` elements.
    ///
    /// # Safety
    ///
    /// Every element must be written before any is read.
    pub(crate) unsafe fn uninitialised(device: &Device, len: usize) -> Result<Buffer<T>, Error> {
        let too_large = |_| Error::OutOfMemory {
            bytes: len.saturating_mul(size_of::<T>()),
        };
        let layout = std::alloc::Layout::array::<T>(len).map_err(too_large)?;
        let address = match layout.size() {
            0 => layout.align() as u64,
            _ => device.memory().allocate(layout)?,
        };
        Ok(Buffer {
            span: Span {
                device: device.clone(),
                address,
                len,
            },
            element: PhantomData,
        })
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        if let Ok(layout) = std::alloc::Layout::array::<T>(self.span.len)
            && layout.size() != 0
        {
            // SAFETY: this device allocated the address with this layout, and no view is left.
            unsafe { self.span.device.memory().free(self.span.address, layout) }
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
