//! The bytes that a launch reads and may write.

use std::ops::Range;

use super::taint::Writer;
use crate::host::device::uses::Access;
use crate::host::image::BufferUse;
use crate::host::launch::{Launch, ParamBlock};

/// A buffer of a launch.
#[derive(Clone, PartialEq)]
pub(super) struct Operand {
    pub bytes: Range<u64>,
    /// If the launch may write it, who does and how.
    pub write: Option<(Writer, BufferUse)>,
}

impl Operand {
    pub fn new(access: &Access<'_>, writer: Writer, usage: BufferUse) -> Operand {
        Operand {
            bytes: access.addresses(),
            write: access.writes().then_some((writer, usage)),
        }
    }
}

/// The buffers of a launch, and what it does with them.
pub(in crate::host::device) struct Operands<'a> {
    accesses: &'a [Access<'a>],
    uses: &'static [BufferUse],
    writer: Writer,
}

impl<'a> Operands<'a> {
    /// # Safety
    ///
    /// `args` must point to the tuple that the launch's image expects.
    pub unsafe fn new(launch: &Launch<'_>, args: *const (), accesses: &'a [Access<'a>]) -> Self {
        let code = &launch.image.code;
        // Only such a buffer's panics depend on the values, so other kernels are spared the hash.
        let values = match code.buffer_uses.contains(&BufferUse::WritesFirst) {
            // SAFETY: the caller's promise.
            true => unsafe { ParamBlock::hash_values(launch, args) },
            false => 0,
        };
        let kernel = std::ptr::from_ref(code).addr();
        Operands {
            accesses,
            uses: code.buffer_uses,
            writer: Writer { kernel, values },
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Operand> + Clone {
        (self.accesses.iter().zip(self.uses))
            .map(|(access, &usage)| Operand::new(access, self.writer, usage))
    }
}
