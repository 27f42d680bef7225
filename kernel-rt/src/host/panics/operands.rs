//! The bytes that a launch reads and may write.

use std::ops::Range;

use kernel_abi::BufferUse;

use super::dependencies::Writer;
use crate::host::dispatch::Dispatch;
use crate::host::uses::Access;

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
pub(super) fn operands(dispatch: &Dispatch<'_>) -> impl Iterator<Item = Operand> + Clone {
    let code = &dispatch.image.code;
    // The values matter only for such a buffer, so other kernels skip the hash.
    let values = match code.buffer_uses.contains(&BufferUse::WritesFirst) {
        true => dispatch.hash_values(),
        false => 0,
    };
    let kernel = std::ptr::from_ref(code).addr();
    (dispatch.accesses.iter().zip(code.buffer_uses))
        .map(move |(access, &usage)| Operand::new(access, Writer { kernel, values }, usage))
}
