//! The runtime's half of the ABI.

use crate::abi;
use crate::eval::Argument;
use crate::ir::KernelParam;

use super::{Shape, words};

/// The stack that recursion may take on a GPU.
const STACK_ALLOWANCE: u32 = 256 << 10;

/// Somewhere to run one launch.
pub trait Device {
    /// Gives the address of a copy.
    fn upload(&mut self, bytes: &[u8]) -> u64;
    fn download(&mut self, address: u64, length: usize) -> Vec<u8>;
    /// Gives `None` if the code's guard refuses the launch.
    fn run(&mut self, shape: Shape, params: &[u8]) -> Option<()>;
}

/// What a launch left behind.
#[derive(Debug, PartialEq)]
pub struct Outcome {
    pub args: Vec<Argument>,
    /// The words of the panic record, if a thread panicked.
    pub panic: Option<Vec<u64>>,
}

/// Gives `None` if the code's guard refuses the launch.
pub fn launch(
    mut device: impl Device,
    params: &[KernelParam],
    shape: Shape,
    args: &[Argument],
) -> Option<Outcome> {
    let record = device.upload(&[0; abi::PANIC_RECORD_BYTES as usize]);
    let header = abi::Header {
        panic_record: record,
        recursion_bytes: STACK_ALLOWANCE,
        fold_bits: 0,
        thread_counts: shape.threads,
    };
    let mut block = header.to_bytes().to_vec();
    let mut buffers = Vec::new();
    for (at, offset) in abi::param_offsets(params).0.into_iter().enumerate() {
        block.resize(offset as usize, 0);
        match (params[at], &args[at]) {
            (KernelParam::Scalar(ty), Argument::Scalar(bits)) => {
                block.extend(&bits.to_le_bytes()[..ty.size() as usize])
            }
            (KernelParam::Bytes { .. }, Argument::Memory(bytes)) => block.extend(bytes),
            (KernelParam::Buffer { .. }, Argument::Memory(bytes)) => {
                let address = device.upload(bytes);
                buffers.push((at, address, bytes.len()));
                block.extend(address.to_le_bytes());
            }
            (param, arg) => panic!("{arg:?} does not suit {param:?}"),
        }
    }
    device.run(shape, &block)?;

    let mut args = args.to_vec();
    for (at, address, length) in buffers {
        args[at] = Argument::Memory(device.download(address, length));
    }
    let record = words::<8>(&device.download(record, abi::PANIC_RECORD_BYTES as usize));
    Some(Outcome {
        args,
        panic: (record[0] != 0).then_some(record),
    })
}
