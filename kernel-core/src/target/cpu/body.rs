//! Places the code of one thread or gang in the walk over a launch.

use super::host::InstructionSet;
use super::launch::Launch;
use crate::ir::Type;
use crate::target::llvm::{Builder, FunctionValue, Place, Val};
use crate::target::lower::{Exits, ImplicitArgs, Program, restrict};

/// The largest kernel that is written inside the walk. Some of LLVM's loop passes take quadratic
/// time, and a larger kernel does not notice a call.
const MAX_EMBEDDED_SIZE: usize = 500;

/// What the code of a thread or gang starts from.
#[derive(Clone)]
pub struct Inputs<'c> {
    /// The kernel's parameters, and then whatever the tier adds.
    pub args: Vec<Val<'c>>,
    pub implicit: ImplicitArgs<'c>,
}

impl<'c> Inputs<'c> {
    /// Calls a new function that takes these and `more`. `define` writes its body from the
    /// function's own copies; constants stay constants.
    pub fn call_apart(
        &self,
        b: &Builder<'c>,
        name: &str,
        (more, results): (&[Val<'c>], &[Type]),
        define: impl FnOnce(Inputs<'c>, &[Val<'c>]),
    ) -> (FunctionValue<'c>, Vec<Val<'c>>) {
        let hidden = self.implicit.0.iter().map(|(_, value)| value);
        let passed: Vec<_> = self
            .args
            .iter()
            .chain(hidden)
            .chain(more)
            .copied()
            .collect();
        let types: Vec<_> = passed.iter().map(|value| value.get_type()).collect();
        let results: Vec<_> = results.iter().map(|&ty| b.ty(ty)).collect();
        let function = b.function(name, &types, &results);
        b.attribute(function, Place::Function, "noinline", 0);
        b.aside(|| {
            let keep = |(param, &given)| {
                if b.known(given).is_some() {
                    given
                } else {
                    param
                }
            };
            let mut params = b.define(function).into_iter().zip(&passed).map(keep);
            let args = params.by_ref().take(self.args.len()).collect();
            let names = self.implicit.0.iter().map(|&(name, _)| name);
            let implicit = ImplicitArgs(names.zip(params.by_ref()).collect());
            define(Inputs { args, implicit }, &params.collect::<Vec<_>>());
        });
        (function, b.call(function, &passed))
    }
}

/// Runs the code that `write` gives, and ends the call if it panics.
pub fn run<'c>(
    program: &Program<'_, 'c>,
    isa: &InstructionSet,
    launch: &Launch<'_, 'c>,
    inputs: Inputs<'c>,
    write: impl FnOnce(&Inputs<'c>) -> Exits<'c>,
) {
    let b = program.b;
    if program.survey.entry_size <= MAX_EMBEDDED_SIZE {
        return launch.finish(write(&inputs));
    }
    let name = format!("body_{}", isa.name);
    let (function, panicked) = inputs.call_apart(b, &name, (&[], &[Type::Bool]), |inputs, _| {
        let exits = write(&inputs);
        for (exit, panicked) in [(exits.returned, false), (exits.panicked, true)] {
            if exit.land(b).is_some() {
                b.ret(&[b.bool(panicked)]);
            }
        }
    });
    isa.prepare(b, function);
    for (at, &param) in program.survey.kernel.params.iter().enumerate() {
        restrict(b, function, at, param);
    }
    launch.stop_if(panicked[0]);
}
