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
#[cfg(test)]
mod thread;

pub(crate) use bytecode::BytecodeCache;
pub use error::{EvalError, Trap};
use machine::{Machine, Word};
#[cfg(test)]
pub use thread::{Argument, run_thread};

use crate::ir::{FuncId, GlobalId, Module, Operand, Query, TargetInfo, TargetQuery};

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
