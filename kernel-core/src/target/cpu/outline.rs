//! Places the code of one thread or gang inside the loops over a launch, either inline or outlined
//! into a function of its own.

use super::isa::InstructionSet;
use super::launch::Launch;
use crate::ir::Type;
use crate::target::llvm::{AttributeLoc, Builder, FunctionValue, Val};
use crate::target::lower::{Exits, ImplicitArgs, Program, restrict};

/// The largest kernel that is emitted inline. Some of LLVM's loop passes take quadratic time, and
/// for a larger kernel the cost of a call is negligible.
const MAX_INLINE_SIZE: usize = 500;

/// The values that the code of a thread or gang reads.
#[derive(Clone)]
pub struct Inputs<'c> {
    /// The kernel's parameters, and then whatever the tier adds.
    pub args: Vec<Val<'c>>,
    pub implicit: ImplicitArgs<'c>,
}

impl<'c> Inputs<'c> {
    /// Defines a function that takes these inputs and `more`, and calls it. `define` emits its
    /// body, given its parameters; an input that is a constant is given as that constant.
    pub fn call_outlined(
        &self,
        b: &Builder<'c>,
        name: &str,
        (more, results): (&[Val<'c>], &[Type]),
        define: impl FnOnce(Inputs<'c>, &[Val<'c>]),
    ) -> (FunctionValue<'c>, Vec<Val<'c>>) {
        let implicit = self.implicit.0.iter().map(|(_, value)| value);
        let passed = Vec::from_iter(self.args.iter().chain(implicit).chain(more).copied());
        let types: Vec<_> = passed.iter().map(|value| value.get_type()).collect();
        let results: Vec<_> = results.iter().map(|&ty| b.ty(ty)).collect();
        let function = b.function(name, &types, &results);
        b.attribute(function, AttributeLoc::Function, "noinline", 0);
        b.aside(|| {
            let keep = |(param, &given)| b.known(given).map_or(param, |_| given);
            let mut params = b.define(function).into_iter().zip(&passed).map(keep);
            let args = params.by_ref().take(self.args.len()).collect();
            let names = self.implicit.0.iter().map(|&(name, _)| name);
            let implicit = ImplicitArgs(names.zip(params.by_ref()).collect());
            define(Inputs { args, implicit }, &params.collect::<Vec<_>>());
        });
        (function, b.call(function, &passed))
    }
}

/// Emits the code of a thread or gang through `write`. The entry returns if that code panics.
pub fn run<'c>(
    program: &Program<'_, 'c>,
    isa: &InstructionSet,
    launch: &Launch<'_, 'c>,
    inputs: Inputs<'c>,
    write: impl FnOnce(&Inputs<'c>) -> Exits<'c>,
) {
    let b = program.b;
    if program.summary.entry_size <= MAX_INLINE_SIZE {
        return launch.finish(write(&inputs));
    }
    let name = format!("body_{}", isa.name);
    let (function, panicked) = inputs.call_outlined(b, &name, (&[], &[Type::Bool]), |inputs, _| {
        let exits = write(&inputs);
        for (exit, panicked) in [(exits.returned, false), (exits.panicked, true)] {
            if exit.land(b).is_some() {
                b.ret(&[b.bool(panicked)]);
            }
        }
    });
    isa.prepare(b, function);
    for (at, &param) in program.summary.kernel.params.iter().enumerate() {
        restrict(b, function, at, param);
    }
    launch.stop_if(panicked[0]);
}
