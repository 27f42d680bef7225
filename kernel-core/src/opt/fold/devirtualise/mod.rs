//! Devirtualisation: turns indirect calls into direct ones.
//!
//! The front end makes each indirect call a call of a dispatcher, which has a case for every target
//! of the right type. Most calls can take few of those. The others would cost code, and would bring
//! in errors, barriers and recursion that the program does not have: an adapter around a `&dyn Fn`
//! would seem to call itself.
//!
//! So a context-sensitive points-to analysis finds the cases that each call can take. A function is
//! cloned for each distinct outcome, dispatchers are inlined, and symbols become numbers.
//!
//! ```text
//! %f = select %c, @sin_symbol, @cos_symbol       %y: f32 = block 'b {
//! %y = call @dispatch(%f, %x)              =>      if %c { %s = call @sin(%x) break 'b(%s) }
//! ; @dispatch also has a case for @tan             ..  ; @cos, and a panic for any other number
//!                                                }
//! ```

mod constraint_graph;
mod points_to;

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::ir::*;
use crate::opt::edit::with_function;
use crate::opt::inline::{Expander, Reason};
use crate::opt::remarks::Remarks;
use points_to::CallContext;

/// Returns whether it changed the kernel.
pub fn run(kernel: &mut Kernel, remarks: &mut Remarks) -> bool {
    let module = &kernel.module;
    let has_symbols = module
        .globals
        .values()
        .any(|global| *global == Global::Symbol);
    let has_dispatchers = module
        .functions
        .values()
        .any(|function| function.is_dispatcher);
    if !has_symbols && !has_dispatchers {
        return false;
    }
    let first_number = first_number(module);
    if has_dispatchers {
        let contexts = points_to::analyse(kernel);
        clone_for_contexts(&mut kernel.module, &contexts);
        inline_dispatchers(kernel, remarks);
    }
    number_symbols(kernel, first_number);
    true
}

/// For each instruction of a function's outermost region that stays, the functions that it calls.
type Callees = BTreeMap<usize, Vec<FuncId>>;

/// Gives each context a function with its own cases and callees. Contexts that agree share one.
fn clone_for_contexts(module: &mut Module, contexts: &[CallContext]) {
    let mut functions = Vec::from_iter(contexts.iter().map(|context| context.function));
    let mut copies: FxHashMap<(FuncId, Callees), FuncId> = FxHashMap::default();
    // The first copy of a function takes its id, once all have been made from the original.
    let mut replacements: FxHashMap<FuncId, Function> = FxHashMap::default();
    // A context comes after its caller's, unless it is shared: its function then has no other.
    for (index, context) in contexts.iter().enumerate().rev() {
        let resolve = |callees: &[usize]| callees.iter().map(|&callee| functions[callee]).collect();
        let calls = (context.calls.iter()).map(|(&position, callees)| (position, resolve(callees)));
        let key = (context.function, calls.collect());
        functions[index] = *copies.entry(key).or_insert_with_key(|(id, callees)| {
            let copy = with_callees(&module.functions[*id], callees);
            match replacements.entry(*id) {
                Entry::Occupied(_) => module.functions.alloc(copy),
                Entry::Vacant(first) => *first.insert_entry(copy).key(),
            }
        });
    }
    for (id, function) in replacements {
        module.functions[id] = function;
    }
}

fn with_callees(original: &Function, callees: &Callees) -> Function {
    let mut function = original.clone();
    let mut positions = 0..;
    function.body.retain_mut(|inst| {
        let Some(callees) = positions.next().and_then(|at| callees.get(&at)) else {
            return false;
        };
        let mut callees = callees.iter();
        walk_mut(std::slice::from_mut(inst), &mut |inst| {
            if let Op::Call { callee, .. } = &mut inst.op {
                *callee = *callees.next().expect("each call has a context");
            }
        });
        true
    });
    function
}

fn inline_dispatchers(kernel: &mut Kernel, remarks: &mut Remarks) {
    let functions = kernel.module.functions.values();
    let is_dispatcher = Vec::from_iter(functions.map(|function| function.is_dispatcher));
    let choose =
        |callee: FuncId, _: &[Operand]| is_dispatcher[index(callee)].then_some(Reason::Dispatches);
    for id in kernel.module.reachable_functions(kernel.entry) {
        if !is_dispatcher[index(id)] {
            with_function(kernel, id, |module, function, _| {
                Expander::new(module, remarks, &choose).expand(function)
            });
        }
    }
}

/// A number far above the host's addresses, and far from those of other kernels, so that a pointer
/// from either, which only unsafe code can pass, finds no case.
fn first_number(module: &Module) -> u64 {
    let names = Vec::from_iter(module.functions.values().map(|function| &function.name));
    1 << 62 | (FxBuildHasher.hash_one(names) & 0x3fff_ffff) << 32
}

fn number_symbols(kernel: &mut Kernel, first_number: u64) {
    let module = &mut kernel.module;
    let symbols = module
        .globals
        .iter()
        .filter(|(_, global)| **global == Global::Symbol);
    let numbers: FxHashMap<GlobalId, u64> = symbols.map(|(id, _)| id).zip(first_number..).collect();
    for id in module.reachable_functions(kernel.entry) {
        walk_mut(&mut module.functions[id].body, &mut |inst| {
            inst.op.for_each_operand_mut(|operand| {
                if let Operand::Global(global) = operand
                    && let Some(&number) = numbers.get(global)
                {
                    *operand = Operand::Const(Type::Ptr, number.into());
                }
            })
        });
    }
    for global in module.globals.values_mut() {
        let Global::Constant(Data {
            bytes, pointers, ..
        }) = global
        else {
            continue;
        };
        pointers.retain(|&(at, target)| {
            let word = bytes[at as usize..]
                .first_chunk_mut()
                .expect("a pointer lies inside its data");
            let Some(number) = numbers.get(&target) else {
                return true;
            };
            *word = u64::from_le_bytes(*word)
                .wrapping_add(*number)
                .to_le_bytes();
            false
        });
    }
}
