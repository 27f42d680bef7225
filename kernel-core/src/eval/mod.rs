//! Runs IR at compile time: for constants, for folding calls, and as the oracle of the passes' tests.

mod error;
mod export;
mod machine;
mod memory;
mod program;
pub(crate) mod scalar;

pub use error::{EvalError, Trap};
use machine::{Machine, Word};
pub(crate) use program::Programs;

use crate::ir::{FuncId, GlobalId, Kernel, Module, Operand, Query, TargetInfo, TargetQuery};

/// The most operations that one constant may run.
pub const MAX_STEPS: u64 = 100_000_000;
/// The most bytes that one constant may hold at once.
pub const MAX_MEMORY: u64 = 256 << 20;
/// The most calls that may be open at once.
pub const MAX_DEPTH: usize = 10_000;

/// Runs `function`, which writes `size` bytes through its one `Ptr` parameter, and makes them a
/// constant global. Stack slots that they point to become globals too.
pub fn evaluate(
    module: &mut Module,
    function: FuncId,
    size: u64,
    align: u64,
) -> Result<GlobalId, EvalError> {
    let mut programs = Programs::default();
    // Only the library can ask this in a constant, which is the same on every target.
    let answer = |query| match query {
        Query::Target(TargetQuery::IsDevice) => None,
        Query::Target(query) => Some(TargetInfo::default().answer(query).into()),
        _ => None,
    };
    let mut machine = Machine::new(module, &mut programs, MAX_STEPS, &answer);
    let place = machine.memory.allocate_root(size, align)?;
    machine.call(function, &[Word::address(place)])?;
    let memory = machine.memory;
    Ok(export::to_global(module, &memory, place)?)
}

/// The results of a call, if it has no effect, ends within `steps`, and gives plain numbers that
/// depend only on `args`. The steps taken are deducted.
pub(crate) fn constant_call(
    module: &Module,
    programs: &mut Programs,
    callee: FuncId,
    args: &[Operand],
    steps: &mut u64,
) -> Option<Vec<Operand>> {
    let mut machine = Machine::new(module, programs, *steps, &|_| None);
    let args: Option<Vec<Word>> = args.iter().map(|&arg| machine.constant(arg).ok()).collect();
    let results = machine.call(callee, &args?);
    *steps = machine.steps_left;
    let typed = results
        .ok()?
        .into_iter()
        .zip(&module.functions[callee].results);
    let plain = |(word, &ty): (Word, _)| (word.marks == 0).then_some(Operand::Const(ty, word.bits));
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

/// Runs one thread of a kernel that does not cooperate with others, and counts its operations.
pub fn run_thread(
    kernel: &Kernel,
    args: &mut [Argument],
    query: &dyn Fn(Query) -> Option<u64>,
) -> Result<u64, EvalError> {
    let mut programs = Programs::default();
    let mut machine = Machine::new(&kernel.module, &mut programs, MAX_STEPS, query);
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
            *bytes = machine
                .memory
                .bytes(word.bits as u64, bytes.len() as u64)?
                .to_vec();
        }
    }
    outcome.map(|_| MAX_STEPS - machine.steps_left)
}
