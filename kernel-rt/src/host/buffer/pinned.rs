//! Host memory that copies can use asynchronously.

use std::alloc::Layout;
use std::marker::PhantomData;
use std::ops::RangeBounds;
use std::sync::Arc;
use std::{fmt, slice};

use bytemuck::Pod;

use super::span::Span;
use crate::host::device::Device;
use crate::host::error::Error;
use crate::host::memory::pointer;
use crate::host::uses::Uses;

/// An array in page-locked host memory, for [`Device::copy_to_device`] and [`Device::copy_to_host`].
///
/// Borrowing elements waits for the copies that use them, and so does dropping it.
pub struct Pinned<T> {
    pub(super) span: Span,
    element: PhantomData<T>,
}

impl Device {
    /// Makes `len` zeros in pinned host memory. That is slow, so keep it for many copies.
    pub fn pinned<T: Pod>(&self, len: usize) -> Result<Pinned<T>, Error> {
        let layout = Layout::array::<T>(len).map_err(|_| Error::OutOfPinnedMemory {
            bytes: len.saturating_mul(size_of::<T>()),
        })?;
        let address = match layout.size() {
            0 => layout.align() as u64,
            _ => self.memory().allocate_pinned(layout)?,
        };
        // SAFETY: that is the size of the allocation.
        unsafe { pointer::<T>(address).write_bytes(0, len) };
        Ok(Pinned {
            span: Span::new(self, Arc::new(Uses::of_pinned()), address, len),
            element: PhantomData,
        })
    }
}

impl<T> Pinned<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.span.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Waits for the copies into these elements, and lends them. `..` is all of them.
    /// It fails as [`DeviceSlice::copy_to`](crate::DeviceSlice::copy_to) does after a panic.
    ///
    /// # Panics
    ///
    /// If the range is out of bounds, as slices do.
    #[track_caller]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<&[T], Error> {
        let part = self.span.part::<T>(range);
        part.device.synchronize_access(&part.access::<T>(false))?;
        // SAFETY: they are initialised and no copy is writing them. A new one would need `&mut self`.
        Ok(unsafe { slice::from_raw_parts(pointer(part.address), part.len) })
    }

    /// As [`Pinned::slice`], for writing. It also waits for the copies from these elements.
    #[track_caller]
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<&mut [T], Error> {
        let part = self.span.part::<T>(range);
        let access = part.access::<T>(true);
        part.device.synchronize_access(&access)?;
        part.device.panics().exposed(&access);
        // SAFETY: they are initialised and no copy is using them. A new one would need a borrow of `self`.
        Ok(unsafe { slice::from_raw_parts_mut(pointer(part.address), part.len) })
    }
}

impl<T> Drop for Pinned<T> {
    fn drop(&mut self) {
        // A wait that fails leaks the memory, and every later call reports that failure.
        if let Ok(layout) = Layout::array::<T>(self.len())
            && layout.size() != 0
            && self
                .span
                .device
                .finish_with(&self.span.access::<T>(true))
                .is_ok()
        {
            // SAFETY: this device allocated the address with this layout, and no copy is using it.
            unsafe { (self.span.device.memory()).free_pinned(self.span.address, layout) }
        }
    }
}

impl<T> fmt::Debug for Pinned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (element, device) = (std::any::type_name::<T>(), self.span.device.name());
        write!(f, "[{element}; {}] pinned for {device}", self.len())
    }
}
