//! The parameter block, as the compiler's `abi` module lays it out.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::MaybeUninit;

use bytemuck::Pod;

use super::{Launch, Spread};
use crate::in_kernel::primitives::context::BufferArg;

const MAX_PARAM_BYTES: usize = 4096;

/// The header and parameters of one launch.
#[repr(C, align(256))]
#[doc(hidden)]
pub struct ParamBlock([MaybeUninit<u8>; MAX_PARAM_BYTES]);

impl ParamBlock {
    pub(crate) const UNWRITTEN: ParamBlock = ParamBlock([MaybeUninit::uninit(); MAX_PARAM_BYTES]);

    /// Writes the header and the arguments, and gives the bytes in use.
    ///
    /// # Safety
    ///
    /// `args` must point to the tuple that the launch's image expects.
    pub(crate) unsafe fn pack(
        &mut self,
        launch: &Launch<'_>,
        args: *const (),
        panic_record: u64,
    ) -> &mut [u8] {
        let (code, global) = (&launch.image.code, launch.geometry.global);
        self.write(
            0,
            &[
                panic_record,
                0,
                global.x as u64,
                global.y as u64,
                global.z as u64,
            ],
        );
        for (offset, address) in [code.output_offset, code.scratch_offset]
            .into_iter()
            .zip(launch.memories)
        {
            if let Some(offset) = offset {
                self.write(offset, &address);
            }
        }
        if code.spreads().any(|spread| spread == Spread::Line) {
            let block = launch.geometry.block.to_array().map(|size| size as u64);
            self.write(code.param_bytes - size_of_val(&block), &block);
        }
        // SAFETY: the caller's promise.
        unsafe { (code.pack)(args, self) };
        self.first_bytes(code.param_bytes)
    }

    /// A hash of the launch's shape, and of the arguments that are not buffers.
    ///
    /// # Safety
    ///
    /// As for [`ParamBlock::pack`].
    pub(crate) unsafe fn hash_values(launch: &Launch<'_>, args: *const ()) -> u64 {
        let (code, mut block) = (&launch.image.code, ParamBlock::UNWRITTEN);
        block.0[..code.param_bytes].fill(MaybeUninit::new(0));
        // SAFETY: the caller's promise.
        unsafe { (code.pack)(args, &mut block) };
        (code.buffer_offsets.iter()).for_each(|&offset| block.write(offset, &[0u64; 2]));
        let mut hasher = DefaultHasher::new();
        launch.geometry.global.to_array().hash(&mut hasher);
        hasher.write(block.first_bytes(code.param_bytes));
        hasher.finish()
    }

    fn first_bytes(&mut self, count: usize) -> &mut [u8] {
        let used = &mut self.0[..count];
        // SAFETY: the assembly is empty, but the compiler must take it to have written the bytes,
        // which gives the gaps and the padding of values some fixed contents.
        unsafe {
            std::arch::asm!("/* {} */", in(reg) used.as_mut_ptr(), options(nostack, preserves_flags));
            used.assume_init_mut()
        }
    }

    /// Sets, in packed parameters, what a GPU's launch knows only once its code and place are chosen.
    pub(crate) fn complete(params: &mut [u8], panic_record: u64, recursion_bytes: u32, fold: u32) {
        let words = [
            panic_record,
            u64::from(fold) << 32 | u64::from(recursion_bytes),
        ];
        params[..16].copy_from_slice(bytemuck::bytes_of(&words));
    }

    fn write<T: ?Sized>(&mut self, offset: usize, value: &T) {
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
