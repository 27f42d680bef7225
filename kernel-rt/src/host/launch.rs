//! What a kernel's stub calls: checks a launch's shape and buffers, and runs it.

use std::marker::PhantomData;

use kernel_abi::{ARENA_HEADER_BYTES, OUTPUT_BYTES, SCRATCH_BYTES};

use super::buffer::DeviceSlice;
use super::device::Device;
use super::dispatch::Dispatch;
use super::error::Error;
use super::geometry::Geometry;
use super::image::Image;
use super::output;
use super::shape::Shape;
use super::uses::Access;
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
    device: &'a Device,
    image: &'static Image,
    geometry: Geometry,
}

impl<'a> Launch<'a> {
    pub fn new(
        device: &'a Device,
        shape: impl Shape,
        image: &'static Image,
    ) -> Result<Launch<'a>, Error> {
        let kernel = image.code.name;
        let geometry = Geometry::new(shape.request(), &image.code, device.max_shared_bytes())
            .map_err(|reason| Error::Shape { kernel, reason })?;
        Ok(Launch {
            device,
            image,
            geometry,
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

    /// Starts the threads. If the kernel prints, this also waits for it and prints its output.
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
        let (device, code) = (self.device, &self.image.code);
        let arena = |offset: Option<usize>, bytes| {
            let allocate = |_| device.temporary::<u8>(ARENA_HEADER_BYTES + bytes);
            offset.map(allocate).transpose()
        };
        let output = arena(code.output_offset, OUTPUT_BYTES)?;
        let scratch = arena(code.scratch_offset, SCRATCH_BYTES)?;
        let arenas = [output.as_ref(), scratch.as_ref()];
        // Every device aligns its allocations to more than the 16 bytes that an arena needs.
        let addresses = arenas.map(|arena| arena.map_or(0, |arena| arena.address()));
        // SAFETY: the caller's conditions hold throughout this call. The arenas were zeroed on this
        // stream, and their next use or their free follows the accesses that are recorded below.
        let dispatch =
            unsafe { Dispatch::new(self.image, &self.geometry, args, accesses, addresses) };
        // SAFETY: `bind` has checked that the buffers belong to this device.
        let outcome = unsafe { device.run(&dispatch) };
        for arena in arenas.into_iter().flatten() {
            device.end(&[arena.writing()])?;
        }
        // Output is printed even after a panic, because it helps most then.
        outcome.and(output.map_or(Ok(()), |output| output::print(&output, code)))
    }
}
