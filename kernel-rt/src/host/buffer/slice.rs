//! What buffers and their views have in common.

use std::marker::PhantomData;
use std::ops::RangeBounds;
use std::{fmt, ptr};

use super::span::Span;
use crate::host::device::Device;
use crate::host::uses::Access;

/// Elements in a device's memory: what a buffer and its views dereference to, and `launch` takes.
#[repr(transparent)]
pub struct DeviceSlice<T> {
    element: PhantomData<T>,
    /// There is always exactly one. Being unsized stops `mem::swap` from moving a span between owners.
    span: [Span],
}

impl<T> DeviceSlice<T> {
    pub(super) fn from_span(span: &Span) -> &DeviceSlice<T> {
        // SAFETY: the type is transparent over a slice of spans.
        unsafe { &*(ptr::slice_from_raw_parts(span, 1) as *const DeviceSlice<T>) }
    }

    pub(super) fn from_span_mut(span: &mut Span) -> &mut DeviceSlice<T> {
        // SAFETY: the type is transparent over a slice of spans.
        unsafe { &mut *(ptr::slice_from_raw_parts_mut(span, 1) as *mut DeviceSlice<T>) }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.span[0].len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The device whose memory this is, with the stream that made the buffer.
    pub fn device(&self) -> &Device {
        &self.span[0].device
    }

    /// The first element's address on its device, for other libraries that use that device.
    ///
    /// [`Device::lend`] also keeps their work in order with ours.
    pub fn address(&self) -> u64 {
        self.span[0].address
    }

    /// The access that work makes when it reads the elements.
    #[doc(hidden)]
    pub fn reading(&self) -> Access<'_> {
        self.span[0].access::<T>(false)
    }

    /// The access that work makes when it writes the elements.
    #[doc(hidden)]
    pub fn writing(&self) -> Access<'_> {
        self.span[0].access::<T>(true)
    }

    #[track_caller]
    pub(super) fn part(&self, range: impl RangeBounds<usize>) -> Span {
        self.span[0].part::<T>(range)
    }
}

impl<T> fmt::Debug for DeviceSlice<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let element = std::any::type_name::<T>();
        write!(f, "[{element}; {}] on {}", self.len(), self.device().name())
    }
}
