//! Remarks on the variables that end up in local memory, which is far slower than registers.

use std::collections::BTreeSet;

use crate::Remark;
use crate::analysis::position;
use crate::ir::Kernel;
use crate::target::llvm::instructions::instructions;
use crate::target::llvm::{Builder, Opcode};
use crate::target::lower::variable_of_alloca;

const ADVICE: &str = "an array stays in registers only if all its indices are constants after unrolling, \
                      which `unroll!` can force, and if it is not passed to a function that remains a call";

/// A remark for each variable that the optimised module of `b`, whose text is `ptx`, keeps on the stack.
pub fn remarks(b: &Builder, kernel: &Kernel, ptx: &str) -> Vec<Remark> {
    if !ptx.contains("__local_depot") {
        return Vec::new();
    }
    let mut variables = BTreeSet::new();
    for inst in b.module.get_functions().flat_map(instructions) {
        if inst.get_opcode() == Opcode::Alloca {
            let name = inst.get_name().unwrap_or_default().to_string_lossy();
            variables.insert(variable_of_alloca(&name).map(|(name, at)| (at, name.to_owned())));
        }
    }
    let remark = |location, what: &str| Remark {
        pass: "local",
        position: Some(position(&kernel.module, location)),
        message: format!("{what} is in local memory; {ADVICE}"),
    };
    let entry = kernel.module.functions[kernel.entry].location;
    if variables.is_empty() {
        // LLVM makes this copy while it generates code.
        return vec![remark(entry, "a copy of a parameter")];
    }
    Vec::from_iter(variables.into_iter().map(|variable| match variable {
        Some((location, name)) => remark(location, &format!("`{name}`")),
        None => remark(entry, "a temporary, or a variable of the standard library,"),
    }))
}
