//! From a stub's arguments to a checked launch.

mod geometry;
mod memories;
mod panic_record;
mod params;
mod shape;
mod spread;

use std::marker::PhantomData;

pub(crate) use geometry::Geometry;
pub use panic_record::PanicArgs;
pub(crate) use panic_record::PanicRecord;
pub use params::ParamBlock;
pub use shape::{Extent, Grid, Shape};
pub use spread::Spread;

use crate::host::buffer::DeviceSlice;
use crate::host::device::{Access, Device};
use crate::host::error::Error;
use crate::host::image::Image;
use crate::in_kernel::primitives::context::BufferArg;

/// What a kind of parameter asks of its buffer's length.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub enum LengthRule {
    Any,
    OneEach,
    AtMostOneEach,
    EqualRuns,
}

/// A launch whose shape has been checked.
#[doc(hidden)]
pub struct Launch<'a> {
    pub(crate) device: &'a Device,
    pub(crate) image: &'static Image,
    pub(crate) geometry: Geometry,
    /// The addresses of the output and scratch memory, where the kernel has them.
    memories: [u64; 2],
}

impl<'a> Launch<'a> {
    pub fn new(
        device: &'a Device,
        shape: impl Shape,
        image: &'static Image,
    ) -> Result<Launch<'a>, Error> {
        let code = &image.code;
        let geometry =
            Geometry::new(shape.request(), code, device.max_shared_bytes()).map_err(|reason| {
                Error::Shape {
                    kernel: code.name,
                    reason,
                }
            })?;
        Ok(Launch {
            device,
            image,
            geometry,
            memories: [0; 2],
        })
    }

    /// Checks a buffer against the launch.
    pub fn bind<T>(
        &self,
        buffer: &DeviceSlice<T>,
        rule: LengthRule,
        parameter: &'static str,
    ) -> Result<BufferArg<T>, Error> {
        let kernel = self.image.code.name;
        if buffer.device() != self.device {
            return Err(Error::WrongDevice { kernel, parameter });
        }
        let (len, threads) = (buffer.len(), self.geometry.threads);
        let wrong = |needs| Error::BufferLength {
            kernel,
            parameter,
            len,
            threads,
            needs,
        };
        let len = match rule {
            _ if threads == 0 => 0,
            LengthRule::OneEach if len != threads => {
                return Err(wrong("one element for each thread"));
            }
            LengthRule::AtMostOneEach if len > threads => {
                return Err(wrong("at most one element for each thread"));
            }
            LengthRule::EqualRuns if len % threads != 0 => {
                return Err(wrong("the same number of elements for each thread"));
            }
            LengthRule::EqualRuns => len / threads,
            _ => len,
        };
        Ok(BufferArg {
            address: buffer.address(),
            len,
            element: PhantomData,
        })
    }

    /// Starts the threads.
    ///
    /// # Safety
    ///
    /// `args` must point to the tuple that the image's functions expect, its buffers must have been
    /// bound to this launch and stay borrowed as their parameters need, `accesses` must cover what the
    /// kernel does with them, and the kernel's own safety conditions must hold.
    pub unsafe fn run(&self, args: *const (), accesses: &[Access<'_>]) -> Result<(), Error> {
        if self.geometry.threads == 0 {
            return Ok(());
        }
        let code = &self.image.code;
        // SAFETY: the caller's promise.
        unsafe {
            match code.output_offset.or(code.scratch_offset) {
                None => self.device.run(self, args, accesses),
                Some(_) => memories::run(self, args, accesses),
            }
        }
    }
}
