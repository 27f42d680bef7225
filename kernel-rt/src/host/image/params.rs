//! The parameter block, into which a stub writes its arguments.

use std::mem::MaybeUninit;

use bytemuck::Pod;

use crate::in_kernel::primitives::context::BufferArg;

const MAX_PARAM_BYTES: usize = kernel_abi::MAX_PARAM_BYTES as usize;

/// The header and parameters of one launch.
#[repr(C, align(256))]
#[doc(hidden)]
pub struct ParamBlock([MaybeUninit<u8>; MAX_PARAM_BYTES]);

impl ParamBlock {
    pub(crate) const UNWRITTEN: ParamBlock = ParamBlock([MaybeUninit::uninit(); MAX_PARAM_BYTES]);

    /// The start of the block, with unspecified values wherever nothing was written.
    pub(crate) fn first_bytes(&mut self, count: usize) -> &mut [u8] {
        let used = &mut self.0[..count];
        // SAFETY: the assembly is empty, but the compiler must take it to have written the bytes,
        // which gives the gaps and the padding of values some fixed contents.
        unsafe {
            std::arch::asm!("/* {} */", in(reg) used.as_mut_ptr(), options(nostack, preserves_flags));
            used.assume_init_mut()
        }
    }

    pub(crate) fn write<T: ?Sized>(&mut self, offset: usize, value: &T) {
        let room = &mut self.0[offset..offset + size_of_val(value)];
        // SAFETY: `room` has the value's size, and may hold padding.
        unsafe {
            room.as_mut_ptr()
                .copy_from_nonoverlapping((&raw const *value).cast(), room.len())
        }
    }

    /// Compiles only for a type that may be copied to every thread.
    pub fn require_value<T: Copy + Send + 'static>(&self, _: &T) {}

    /// Copies a value, for which the compiler assumed this size and alignment.
    pub fn value<T, const SIZE: usize, const ALIGN: usize>(&mut self, offset: usize, value: T) {
        const {
            confirm_shape::<T>(SIZE, ALIGN);
            assert!(
                ALIGN <= align_of::<ParamBlock>(),
                "a kernel's parameter may be aligned to at most 256 bytes"
            );
        }
        self.write(offset, &value);
    }

    /// Writes the bytes that mark an enum's variant.
    pub fn tag(&mut self, offset: usize, bytes: &[u8]) {
        self.write(offset, bytes);
    }

    /// Writes a buffer, for whose elements the compiler assumed this size and alignment.
    pub fn buffer<T: Pod, const SIZE: usize, const ALIGN: usize>(
        &mut self,
        offset: usize,
        buffer: &BufferArg<T>,
    ) {
        const { confirm_shape::<T>(SIZE, ALIGN) }
        self.write(offset, &[buffer.address, buffer.len as u64]);
    }
}

const fn confirm_shape<T>(size: usize, align: usize) {
    assert!(
        size_of::<T>() == size && align_of::<T>() == align,
        "rustc and the kernel compiler disagree on the layout of this type; give it `#[repr(C)]`"
    );
}
