//! Runs one thread of a kernel, which gives the tests of the passes and back ends their expected results.

use super::machine::{Machine, Word};
use super::{BytecodeCache, EvalError, MAX_STEPS};
use crate::ir::{Kernel, Query};

/// What [`run_thread`] passes for one parameter of a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    /// The bits of a number.
    Scalar(u128),
    /// Memory, which holds the thread's writes afterwards.
    Memory(Vec<u8>),
}

/// Runs one thread of a kernel that does not cooperate with others, and returns how many steps it
/// took. `query` answers its questions about the launch and the target.
pub fn run_thread(
    kernel: &Kernel,
    args: &mut [Argument],
    query: &dyn Fn(Query) -> Option<u64>,
) -> Result<u64, EvalError> {
    let mut cache = BytecodeCache::default();
    let mut machine = Machine::new(&kernel.module, &mut cache, MAX_STEPS, query);
    let mut words = Vec::new();
    for arg in args.iter() {
        words.push(match arg {
            Argument::Scalar(bits) => Word::number(*bits),
            Argument::Memory(bytes) => {
                let address = machine.memory.allocate_root(bytes.len() as u64, 16)?;
                machine.memory.write_bytes(address, bytes)?;
                Word::address(address)
            }
        });
    }
    let outcome = machine.call(kernel.entry, &words);
    for (arg, word) in args.iter_mut().zip(words) {
        if let Argument::Memory(bytes) = arg {
            let written = machine.memory.bytes(word.bits as u64, bytes.len() as u64)?;
            bytes.copy_from_slice(written);
        }
    }
    outcome.map(|_| MAX_STEPS - machine.steps_left)
}
