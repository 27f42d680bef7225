//! A checked launch together with its arguments, which is what a back end runs.

use std::hash::{DefaultHasher, Hash, Hasher};

use kernel_abi::{Header, Spread};

use super::geometry::Geometry;
use super::image::{Image, ParamBlock};
use super::uses::Access;
use crate::in_kernel::primitives::context::Thread;

/// A launch that is ready to run.
///
/// Whoever has one may run each of its threads once, on the device that its buffers belong to.
pub(crate) struct Dispatch<'a> {
    pub image: &'static Image,
    pub geometry: &'a Geometry,
    /// What the kernel does with each of its buffers.
    pub accesses: &'a [Access<'a>],
    /// The address of the stub's tuple of arguments.
    args: *const (),
    /// The addresses of the output and scratch arenas, where the kernel has them.
    arenas: [u64; 2],
}

// SAFETY: the arguments are only read. They are buffers' addresses, and values that are `Copy` and
// `Send`, which any thread may copy.
unsafe impl Sync for Dispatch<'_> {}

impl<'a> Dispatch<'a> {
    /// # Safety
    ///
    /// The conditions of `Launch::run` must hold for as long as the dispatch lives, and each arena
    /// that the kernel has must be zeroed and of the size that the ABI gives.
    pub unsafe fn new(
        image: &'static Image,
        geometry: &'a Geometry,
        args: *const (),
        accesses: &'a [Access<'a>],
        arenas: [u64; 2],
    ) -> Dispatch<'a> {
        Dispatch {
            image,
            geometry,
            accesses,
            args,
            arenas,
        }
    }

    /// Fills a parameter block, and returns the part that is in use.
    pub fn pack<'b>(&self, block: &'b mut ParamBlock, header: Header) -> &'b mut [u8] {
        let code = &self.image.code;
        block.write(0, &header);
        for (offset, address) in [code.output_offset, code.scratch_offset]
            .iter()
            .zip(self.arenas)
        {
            if let Some(offset) = *offset {
                block.write(offset, &address);
            }
        }
        if code.spreads().any(|spread| spread == Spread::Line) {
            let block_dim = self.geometry.block_dim();
            block.write(code.param_bytes - size_of_val(&block_dim), &block_dim);
        }
        self.pack_arguments(block);
        block.first_bytes(code.param_bytes)
    }

    fn pack_arguments(&self, block: &mut ParamBlock) {
        // SAFETY: `new` requires that `args` points to the tuple that this image expects.
        unsafe { (self.image.code.pack)(self.args, block) }
    }

    /// A hash of the launch's shape, and of the arguments that are not buffers.
    pub fn hash_values(&self) -> u64 {
        let (code, mut block) = (&self.image.code, ParamBlock::UNWRITTEN);
        block.first_bytes(code.param_bytes).fill(0);
        self.pack_arguments(&mut block);
        (code.buffer_offsets.iter()).for_each(|&offset| block.write(offset, &[0u64; 2]));
        let mut hasher = DefaultHasher::new();
        self.geometry.global.hash(&mut hasher);
        hasher.write(block.first_bytes(code.param_bytes));
        hasher.finish()
    }

    /// Calls rustc's build of the kernel as one thread.
    ///
    /// # Safety
    ///
    /// The buffers must be in host memory, and `thread` must be a thread of this launch that has
    /// not run yet.
    pub unsafe fn call_reference(&self, thread: &Thread<'_>) {
        // SAFETY: `args` is this image's tuple, and no other call gets this thread's elements.
        unsafe { (self.image.code.reference)(self.args, thread) }
    }
}
