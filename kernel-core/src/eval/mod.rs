//! An interpreter for the IR.
//!
//! It evaluates constants for the front end, as rustc's MIR interpreter does, and folds calls with
//! constant arguments for the optimiser. The tests also use it as the reference for what IR means.
//! Unlike rustc's, it does not look for undefined behaviour: rustc evaluates the same constants.
//!
//! - `bytecode` flattens a function's regions into a list of steps over registers.
//! - `machine` runs those steps, with `memory` for allocations and `scalar` for arithmetic.
//! - `export` turns the final memory into globals.
//! - `error` lists the traps that end a run.

mod bytecode;
mod error;
mod export;
mod machine;
mod memory;
pub(crate) mod scalar;

pub(crate) use bytecode::BytecodeCache;
pub use error::{EvalError, Trap};
use machine::{Machine, Word};

use crate::ir::{FuncId, GlobalId, Kernel, Module, Operand, Query, TargetInfo, TargetQuery};

/// The most steps that one run may take.
pub const MAX_STEPS: u64 = 100_000_000;
/// The most bytes that one run may have allocated at once.
pub const MAX_MEMORY: u64 = 256 << 20;
/// The deepest that calls may nest.
pub const MAX_DEPTH: usize = 10_000;

/// Runs `function`, which writes `size` bytes through its one `Ptr` parameter, and makes them a
/// constant global. Stack slots that they point to become globals too.
pub fn evaluate(
    module: &mut Module,
    function: FuncId,
    size: u64,
    align: u64,
) -> Result<GlobalId, EvalError> {
    let mut cache = BytecodeCache::default();
    // Only the library can ask this in a constant, which is the same on every target.
    let answer = |query| match query {
        Query::Target(TargetQuery::IsDevice) => None,
        Query::Target(query) => Some(TargetInfo::default().answer(query).into()),
        _ => None,
    };
    let mut machine = Machine::new(module, &mut cache, MAX_STEPS, &answer);
    let place = machine.memory.allocate_root(size, align)?;
    machine.call(function, &[Word::address(place)])?;
    let memory = machine.memory;
    Ok(export::to_global(module, &memory, place)?)
}

/// Returns the results of a call, if it has no side effect, ends within `steps`, and yields plain
/// numbers that depend only on `args`. The steps that it takes are deducted either way.
pub(crate) fn constant_call(
    module: &Module,
    cache: &mut BytecodeCache,
    callee: FuncId,
    args: &[Operand],
    steps: &mut u64,
) -> Option<Vec<Operand>> {
    let mut machine = Machine::new(module, cache, *steps, &|_| None);
    let args: Option<Vec<Word>> = args.iter().map(|&arg| machine.constant(arg).ok()).collect();
    let results = machine.call(callee, &args?);
    *steps = machine.steps_left;
    let typed = (results.ok()?.into_iter()).zip(&module.functions[callee].results);
    let plain =
        |(word, &ty): (Word, _)| (word.provenance == 0).then_some(Operand::Const(ty, word.bits));
    typed
        .map(plain)
        .collect::<Option<_>>()
        .filter(|_| !machine.saw_address)
}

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
