//! What each function reaches, directly or through its calls.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Diagnostic;
use crate::analysis::{CallGraph, WaitingLoops, size, waiting_loops};
use crate::ir::*;
use crate::target::internal_error;

/// The largest local or constant.
const MAX_OBJECT_BYTES: u64 = 1 << 30;

/// What a function needs from its thread.
#[derive(Clone, Default, PartialEq)]
pub struct FunctionSummary {
    pub queries: Vec<Query>,
    pub may_panic: bool,
    pub uses_shared: bool,
}

/// The functions and globals that a kernel uses.
pub struct KernelSummary<'k> {
    pub kernel: &'k Kernel,
    /// The entry comes first.
    pub functions: Vec<FuncId>,
    pub globals: Vec<GlobalId>,
    /// Instructions in the entry function.
    pub entry_size: usize,
    pub waiting_loops: WaitingLoops,
    needs: FxHashMap<FuncId, FunctionSummary>,
    callees: FxHashMap<FuncId, Vec<FuncId>>,
}

impl FunctionSummary {
    fn ask(&mut self, query: Query) {
        if !self.queries.contains(&query) {
            self.queries.push(query);
        }
    }

    fn include(&mut self, other: &FunctionSummary) {
        other.queries.iter().for_each(|&query| self.ask(query));
        self.may_panic |= other.may_panic;
        self.uses_shared |= other.uses_shared;
    }
}

impl<'k> KernelSummary<'k> {
    pub fn new(kernel: &'k Kernel) -> Result<KernelSummary<'k>, Diagnostic> {
        let functions = kernel.module.reachable_functions(kernel.entry);
        let mut summary = KernelSummary {
            entry_size: size(&kernel.module.functions[kernel.entry].body),
            kernel,
            globals: kernel.module.reachable_globals(&functions),
            functions,
            waiting_loops: waiting_loops(kernel, &CallGraph::new(kernel)),
            needs: FxHashMap::default(),
            callees: FxHashMap::default(),
        };
        for &id in &summary.functions {
            let mut callees = kernel.module.functions[id].callees();
            callees.sort_unstable();
            callees.dedup();
            summary.callees.insert(id, callees);
            summary.needs.insert(id, own_needs(kernel, id)?);
        }
        while summary.spread_needs() {}
        summary
            .globals
            .iter()
            .try_for_each(|&id| match &kernel.module.globals[id] {
                Global::Constant(data) => check_size(data.bytes.len() as u64),
                Global::Shared { size } => check_size(*size),
                Global::DynamicShared | Global::Symbol => Ok(()),
            })?;
        Ok(summary)
    }

    fn spread_needs(&mut self) -> bool {
        let mut changed = false;
        for id in self.functions.iter().rev() {
            let mut needs = self.needs[id].clone();
            (self.callees[id].iter()).for_each(|callee| needs.include(&self.needs[callee]));
            changed |= needs != self.needs[id];
            self.needs.insert(*id, needs);
        }
        changed
    }

    pub fn needs(&self, function: FuncId) -> &FunctionSummary {
        &self.needs[&function]
    }

    pub fn entry(&self) -> &'k Function {
        &self.kernel.module.functions[self.kernel.entry]
    }

    /// The functions that can call themselves.
    pub fn recursive_functions(&self) -> FxHashSet<FuncId> {
        let graph = CallGraph::new(self.kernel);
        graph
            .bottom_up()
            .filter(|&id| graph.is_recursive(id))
            .collect()
    }

    /// The most stack that a chain of calls takes, from the entry down, given the frame of each
    /// function. A cycle of calls counts as its largest frame.
    pub fn deepest_stack(&self, frame: impl Fn(FuncId) -> u64) -> u64 {
        let mut depths = FxHashMap::default();
        for cycle in CallGraph::new(self.kernel).components {
            let callees = cycle.iter().flat_map(|id| &self.callees[id]);
            let below = callees.filter_map(|id| depths.get(id).copied()).max();
            let own = cycle.iter().map(|&id| frame(id)).max();
            let depth = own.unwrap_or(0) + below.unwrap_or(0);
            depths.extend(cycle.into_iter().map(|id| (id, depth)));
        }
        depths[&self.kernel.entry]
    }
}

fn own_needs(kernel: &Kernel, id: FuncId) -> Result<FunctionSummary, Diagnostic> {
    let (module, mut needs, mut outcome) = (&kernel.module, FunctionSummary::default(), Ok(()));
    let function = &module.functions[id];
    walk(&function.body, &mut |inst| {
        match inst.op {
            Op::Query(query) => needs.ask(query),
            Op::Panic { .. } => needs.may_panic = true,
            Op::Unsupported(_) => outcome = Err(internal_error("unsupported code remains")),
            // The lanes of an explicit-SIMD thread make its calls together, so they may shuffle there.
            Op::Barrier(Scope::Block) if id != kernel.entry => {
                outcome = Err(internal_error("a called function waits for other threads"));
            }
            _ => {}
        }
        inst.op.for_each_operand(|operand| match *operand {
            Operand::Global(global) => {
                needs.uses_shared |= !matches!(module.globals[global], Global::Constant(_));
            }
            Operand::StackSlot(slot) if outcome.is_ok() => {
                outcome = check_size(function.slots[slot].size)
            }
            _ => {}
        });
    });
    outcome.map(|()| needs)
}

fn check_size(bytes: u64) -> Result<(), Diagnostic> {
    if bytes <= MAX_OBJECT_BYTES {
        return Ok(());
    }
    Err(Diagnostic::new(format!(
        "the kernel holds a value of {bytes} bytes, and the limit is {MAX_OBJECT_BYTES}"
    )))
}
