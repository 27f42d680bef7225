//! What buffers and their views have in common.

use std::marker::PhantomData;
use std::ops::{Bound, Range, RangeBounds};
use std::{fmt, ptr};

use bytemuck::Pod;

use super::view::{View, ViewMut};
use crate::device::Device;
use crate::error::Error;

/// A run of elements, of a type that its holder knows.
pub(super) struct Span {
    pub device: Device,
    pub address: u64,
    pub len: usize,
}

/// Elements in a device's memory: what a buffer and its views dereference to, and `launch` takes.
#[repr(transparent)]
pub struct DeviceSlice<T> {
    element: PhantomData<T>,
    /// Always one. Being unsized stops `mem::swap` from moving a span between owners.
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

    /// The device whose memory this is.
    pub fn device(&self) -> &Device {
        &self.span[0].device
    }

    /// The first element's address on its device, for other libraries that use that device.
    pub fn address(&self) -> u64 {
        self.span[0].address
    }

    /// A view of some of the elements.
    ///
    /// # Panics
    ///
    /// If the range is out of bounds, as slices do.
    #[track_caller]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> View<'_, T> {
        View::new(self.part(range))
    }

    /// A view through which some of the elements can be written.
    ///
    /// # Panics
    ///
    /// If the range is out of bounds, as slices do.
    #[track_caller]
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> ViewMut<'_, T> {
        ViewMut::new(self.part(range))
    }

    /// Views of the elements before `mid`, and of the rest.
    ///
    /// # Panics
    ///
    /// If `mid > len`.
    #[track_caller]
    pub fn split_at_mut(&mut self, mid: usize) -> (ViewMut<'_, T>, ViewMut<'_, T>) {
        assert!(mid <= self.len(), "mid > len");
        (
            ViewMut::new(self.part(..mid)),
            ViewMut::new(self.part(mid..)),
        )
    }

    #[track_caller]
    fn part(&self, range: impl RangeBounds<usize>) -> Span {
        let range = checked_range(range, self.len());
        Span {
            device: self.device().clone(),
            address: self.address() + (range.start * size_of::<T>()) as u64,
            len: range.len(),
        }
    }
}

/// Lets a real slice, of nothing, judge the range and word the panic.
#[track_caller]
fn checked_range(range: impl RangeBounds<usize>, len: usize) -> Range<usize> {
    let all = &[(); usize::MAX][..len];
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(before) => before
            .checked_add(1)
            .expect("the range starts after `usize::MAX`"),
        Bound::Unbounded => 0,
    };
    let count = match range.end_bound() {
        Bound::Included(&last) => all[start..=last].len(),
        Bound::Excluded(&end) => all[start..end].len(),
        Bound::Unbounded => all[start..].len(),
    };
    start..start + count
}

impl<T: Pod> DeviceSlice<T> {
    /// Waits for the device, and copies the elements to the host.
    pub fn to_vec(&self) -> Result<Vec<T>, Error> {
        let mut elements = bytemuck::zeroed_vec(self.len());
        self.copy_to(&mut elements)?;
        Ok(elements)
    }

    /// Waits for the device, and copies the elements into a slice of the same length.
    pub fn copy_to(&self, host: &mut [T]) -> Result<(), Error> {
        self.check_length(host.len())?;
        self.device().synchronize()?;
        if size_of_val(host) == 0 {
            return Ok(());
        }
        // SAFETY: the span is live, initialised and as long as `host`.
        unsafe {
            self.device()
                .memory()
                .read(self.address(), bytemuck::cast_slice_mut(host))
        }
    }

    /// Overwrites the elements with a slice of the same length.
    pub fn copy_from(&mut self, host: &[T]) -> Result<(), Error> {
        self.check_length(host.len())?;
        if size_of_val(host) == 0 {
            return Ok(());
        }
        // SAFETY: the span is live, borrowed exclusively and as long as `host`.
        unsafe {
            self.device()
                .memory()
                .write(self.address(), bytemuck::cast_slice(host))
        }
    }

    /// Sets every element to `value`.
    pub fn fill(&mut self, value: T) -> Result<(), Error> {
        let (address, total) = (self.address(), self.len() * size_of::<T>());
        if total == 0 {
            return Ok(());
        }
        let (memory, pattern) = (self.device().memory(), bytemuck::bytes_of(&value));
        // SAFETY: the span is live and borrowed exclusively. Each copy stays inside it, and reads
        // only bytes before those that it writes.
        unsafe {
            if pattern.iter().all(|&byte| byte == pattern[0]) {
                return memory.set(address, pattern[0], total);
            }
            memory.write(address, pattern)?;
            let mut filled = pattern.len();
            while filled < total {
                let bytes = filled.min(total - filled);
                memory.copy(address, address + filled as u64, bytes)?;
                filled += bytes;
            }
        }
        Ok(())
    }

    fn check_length(&self, host: usize) -> Result<(), Error> {
        let device = self.len();
        if host != device {
            return Err(Error::CopyLength { host, device });
        }
        Ok(())
    }
}

impl<T> fmt::Debug for DeviceSlice<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let element = std::any::type_name::<T>();
        write!(f, "[{element}; {}] on {}", self.len(), self.device().name())
    }
}
