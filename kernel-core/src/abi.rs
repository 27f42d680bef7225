//! The ABI of `kernel-abi`, and the places that it gives to the IR's parameters and messages.

pub use kernel_abi::*;

use crate::ir::{KernelParam, Message, MessageArg, Type};

/// The room that an argument takes in the panic record, or in a record of output.
pub(crate) fn recorded_size(arg: MessageArg) -> u64 {
    match arg {
        MessageArg::Str => 8 + PANIC_TEXT_BYTES,
        MessageArg::Signed(Type::I128) | MessageArg::Unsigned(Type::I128) => 16,
        _ => 8,
    }
}

/// The size of a panic record that can hold any of these messages.
pub fn panic_record_bytes<'a>(messages: impl Iterator<Item = &'a Message>) -> u64 {
    let args = messages.map(|message| message.args.iter().copied().map(recorded_size).sum());
    (PANIC_ARGS_OFFSET + args.max().unwrap_or(0)).min(PANIC_RECORD_BYTES)
}

/// The offset of each parameter in the block, and the block's size.
pub(crate) fn param_offsets(params: &[KernelParam]) -> (Vec<u64>, u64) {
    let mut end = HEADER_BYTES;
    let offsets = params.iter().map(|param| {
        let (size, align) = match *param {
            KernelParam::Scalar(ty) => (ty.size(), ty.size()),
            KernelParam::Bytes { size, align } => (size, align),
            KernelParam::Buffer { .. } => (8, 8),
        };
        let offset = end.next_multiple_of(align);
        end = offset + size;
        offset
    });
    (offsets.collect(), end)
}
