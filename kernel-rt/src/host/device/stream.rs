//! Streams: independent sequences of work on one device.

use std::ffi::c_void;
use std::ops::Deref;
use std::ptr;
use std::sync::Arc;

use super::{Device, Lease};
use crate::host::error::Error;
use crate::host::memory::StreamHandle;

/// A sequence of work on a device, which may overlap with the device's other work.
///
/// It dereferences to a [`Device`] whose work goes to this stream, so `&stream` goes wherever
/// `&device` goes. A device's buffers work on all its streams. Uses of one element keep the order in
/// which they were asked for, unless both only read it.
///
/// Dropping a stream does not stop its work. Only a GPU overlaps work; the other devices do it at once.
#[derive(Clone, Debug)]
pub struct Stream(Device);

/// The driver's handles for a GPU, as other libraries take them. They last while the [`Device`] or
/// [`Stream`] that gave them does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RawHandles {
    /// The `CUdevice`.
    pub device: i32,
    /// Its primary `CUcontext`, which the CUDA runtime, cuBLAS and cudarc also use.
    pub context: *mut c_void,
    /// The `CUstream`, which is also a `cudaStream_t`.
    pub stream: *mut c_void,
}

impl Device {
    /// Makes a stream.
    pub fn new_stream(&self) -> Result<Stream, Error> {
        let lease = |queue| {
            let opened = self.opened.clone();
            Arc::new(Lease { queue, opened })
        };
        let queue = self.gpu().map(|(gpu, _)| gpu.acquire()).transpose()?;
        Ok(Stream(Device {
            opened: self.opened.clone(),
            lease: queue.map(lease),
        }))
    }

    /// The driver's handles, if this is a real GPU. A [`Stream`] gives its own stream.
    pub fn raw_handles(&self) -> Option<RawHandles> {
        let (cuda, (_, queue)) = (self.cuda()?, self.gpu()?);
        Some(RawHandles {
            device: cuda.device,
            context: ptr::with_exposed_provenance_mut(cuda.context),
            stream: ptr::with_exposed_provenance_mut(queue.stream().0),
        })
    }
}

impl Stream {
    /// Queues work on another library's `CUstream`, in order with that library's own. Null is the
    /// legacy default stream. Dropping the result waits for the stream, and does not destroy it.
    ///
    /// It is an error if `device` is not a real GPU, or the stream is not of its primary context.
    ///
    /// # Safety
    ///
    /// The stream must outlive the result, its clones, and the buffers, views and events made through them.
    pub unsafe fn from_raw(device: &Device, stream: *mut c_void) -> Result<Stream, Error> {
        let Some(cuda) = device.cuda() else {
            let name = device.name();
            return Err(Error::unsupported(format!(
                "`{name}` is not a GPU, so it has no CUDA streams"
            )));
        };
        let handle = StreamHandle(stream.expose_provenance());
        // SAFETY: the stream must outlive the result, so it is alive now.
        unsafe { cuda.check_stream(handle)? };
        let stream = device.new_stream()?;
        if let Some((gpu, queue)) = stream.gpu() {
            gpu.adopt(queue, handle);
        }
        Ok(stream)
    }
}

impl Deref for Stream {
    type Target = Device;

    fn deref(&self) -> &Device {
        &self.0
    }
}
