//! Copies and fills.

use std::ops::RangeBounds;

use bytemuck::Pod;

use super::pinned::Pinned;
use super::slice::DeviceSlice;
use crate::host::device::Device;
use crate::host::error::Error;
use crate::host::memory::{Transfer, pointer};

/// These use the stream that made the buffer.
impl<T: Pod> DeviceSlice<T> {
    /// Copies the elements to the host, as [`DeviceSlice::copy_to`] does.
    pub fn to_vec(&self) -> Result<Vec<T>, Error> {
        let bytes = self.bytes();
        let mut elements = bytemuck::allocation::try_zeroed_vec(self.len())
            .map_err(|()| Error::OutOfMemory { bytes })?;
        self.copy_to(&mut elements)?;
        Ok(elements)
    }

    /// Copies the elements into a slice of the same length.
    ///
    /// It waits for the buffer's stream and for what writes the elements on others.
    ///
    /// The first read of elements that depend on a launch that panicked returns that panic, unless
    /// this thread had it from `launch` or a wait.
    pub fn copy_to(&self, host: &mut [T]) -> Result<(), Error> {
        self.check_length(host.len())?;
        self.device()
            .synchronize_stream_and_access(&self.reading())?;
        let (from, to) = (self.address(), host.as_mut_ptr().cast());
        // SAFETY: the span is initialised and as long as `host`.
        unsafe {
            (self.device()).transfer(Transfer::ToHost { from, to }, self.bytes(), self.reading())
        }
    }

    /// Overwrites the elements with a slice of the same length.
    pub fn copy_from(&mut self, host: &[T]) -> Result<(), Error> {
        self.check_length(host.len())?;
        let (from, to) = (host.as_ptr().cast(), self.address());
        // SAFETY: the span is borrowed exclusively and as long as `host`.
        unsafe {
            (self.device()).transfer(
                Transfer::ToDevice { from, to },
                self.bytes(),
                self.writing(),
            )
        }
    }

    /// Sets every element to `value`.
    pub fn fill(&mut self, value: T) -> Result<(), Error> {
        self.device().clone().fill(self, value)
    }

    fn bytes(&self) -> usize {
        self.len() * size_of::<T>()
    }

    fn check_length(&self, host: usize) -> Result<(), Error> {
        let device = self.len();
        if host != device {
            return Err(Error::CopyLength { host, device });
        }
        Ok(())
    }
}

/// These queue work on this stream, and may return before it ends.
impl Device {
    /// Sets every element of a buffer to `value`.
    pub fn fill<T: Pod>(&self, buffer: &mut DeviceSlice<T>, value: T) -> Result<(), Error> {
        self.check_owns(buffer.device(), "fill")?;
        if buffer.bytes() == 0 {
            return Ok(());
        }
        if let Some(what) = as_memset(bytemuck::bytes_of(&value), buffer.address()) {
            // SAFETY: the span is borrowed exclusively.
            return unsafe { self.queue_transfer(what, buffer.bytes(), &[buffer.writing()]) };
        }
        let (from, to) = ((&raw const value).cast(), buffer.address());
        // SAFETY: the span is borrowed exclusively, and has room for one element.
        unsafe {
            self.transfer(
                Transfer::ToDevice { from, to },
                size_of::<T>(),
                buffer.writing(),
            )?
        };
        let mut filled = 1;
        while filled < buffer.len() {
            let count = filled.min(buffer.len() - filled);
            let (done, mut rest) = buffer.split_at_mut(filled);
            self.copy(&done.slice(..count), &mut rest.slice_mut(..count))?;
            filled += count;
        }
        Ok(())
    }

    /// Copies a buffer into one of the same length on this device.
    ///
    /// The source may be on any device. If that is another, this waits as [`DeviceSlice::copy_to`] does.
    pub fn copy<T: Pod>(
        &self,
        from: &DeviceSlice<T>,
        to: &mut DeviceSlice<T>,
    ) -> Result<(), Error> {
        self.check_owns(to.device(), "copy")?;
        if from.len() != to.len() {
            let (from, to) = (from.len(), to.len());
            return Err(Error::BufferCopyLength { from, to });
        }
        if from.device() != self {
            return self.copy_between_devices(from, to);
        }
        let what = Transfer::Within {
            from: from.address(),
            to: to.address(),
        };
        // SAFETY: both spans are of this device, equally long, and borrowed.
        unsafe { self.queue_transfer(what, to.bytes(), &[from.reading(), to.writing()]) }
    }

    fn copy_between_devices<T: Pod>(
        &self,
        from: &DeviceSlice<T>,
        to: &mut DeviceSlice<T>,
    ) -> Result<(), Error> {
        from.device()
            .synchronize_stream_and_access(&from.reading())?;
        if to.bytes() == 0 {
            return Ok(());
        }
        let source = (from.device(), from.address());
        // SAFETY: both spans are equally long and borrowed, and the source's writers have ended.
        let direct =
            unsafe { self.transfer_from_peer(source, to.address(), to.bytes(), to.writing()) };
        direct.unwrap_or_else(|| to.copy_from(&from.to_vec()?))
    }

    /// Copies a range of pinned memory into a buffer of the same length. `..` is all of it.
    ///
    /// # Panics
    ///
    /// If the range is out of bounds, as slices do.
    #[track_caller]
    pub fn copy_to_device<T: Pod>(
        &self,
        host: &Pinned<T>,
        range: impl RangeBounds<usize>,
        buffer: &mut DeviceSlice<T>,
    ) -> Result<(), Error> {
        let host = host.span.part::<T>(range);
        self.check_owns(&host.device, "copy_to_device")?;
        self.check_owns(buffer.device(), "copy_to_device")?;
        buffer.check_length(host.len)?;
        let (from, to) = (pointer(host.address), buffer.address());
        let accesses = [host.access::<T>(false), buffer.writing()];
        // SAFETY: both spans are of this device, equally long, and borrowed.
        unsafe { self.queue_transfer(Transfer::ToDevice { from, to }, buffer.bytes(), &accesses) }
    }

    /// Copies a buffer into a range of pinned memory of the same length. `..` is all of it.
    ///
    /// # Panics
    ///
    /// If the range is out of bounds, as slices do.
    #[track_caller]
    pub fn copy_to_host<T: Pod>(
        &self,
        buffer: &DeviceSlice<T>,
        host: &mut Pinned<T>,
        range: impl RangeBounds<usize>,
    ) -> Result<(), Error> {
        let host = host.span.part::<T>(range);
        self.check_owns(&host.device, "copy_to_host")?;
        self.check_owns(buffer.device(), "copy_to_host")?;
        buffer.check_length(host.len)?;
        let (from, to) = (buffer.address(), pointer(host.address));
        let accesses = [buffer.reading(), host.access::<T>(true)];
        // SAFETY: both spans are of this device, equally long, and borrowed.
        unsafe { self.queue_transfer(Transfer::ToHost { from, to }, buffer.bytes(), &accesses) }
    }

    pub(super) fn check_owns(&self, owner: &Device, call: &'static str) -> Result<(), Error> {
        if owner != self {
            return Err(Error::ForeignMemory { call });
        }
        Ok(())
    }
}

/// A fill with `pattern` as one call of the driver, if the pattern repeats every byte or every word.
fn as_memset(pattern: &[u8], to: u64) -> Option<Transfer> {
    let value = pattern[0];
    if pattern.iter().all(|&byte| byte == value) {
        return Some(Transfer::Bytes { value, to });
    }
    let (words @ &[value, ..], []) = pattern.as_chunks() else {
        return None;
    };
    let fits = to.is_multiple_of(4) && words.iter().all(|&word| word == value);
    fits.then_some(Transfer::Words { value, to })
}
