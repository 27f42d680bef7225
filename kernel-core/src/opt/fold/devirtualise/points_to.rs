//! Finds the cases that each call of a dispatcher can take, by Andersen's points-to analysis.
//!
//! Each instruction becomes constraints in a [`Graph`], whatever its order. A dispatcher's case is
//! read only once its symbol has reached the dispatcher, so the call graph grows with the solution.
//!
//! A function that leads to a dispatcher is analysed anew for each chain of calls, its context.
//! Take `twice(f)`, which calls `f`, and `twice(&|| twice(&g))`: the outer call's `f` is the
//! closure and the inner call's is `g`, so no context calls itself. Real recursion makes endless
//! chains. The analysis then starts again, with one shared context for each recursive function. If
//! contexts still grow too many, it shares those of repeated functions, and at last those of all.
//!
//! Unlike `analysis::Provenance`, this follows addresses through memory and through integers. One
//! that is lost all the same, as in inline PTX, finds no case at run time and panics.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};

use super::constraint_graph::{Case, Cell, Constraint, Graph, NodeId, Object, WORD};
use crate::analysis::{CallGraph, constant_offset, size};
use crate::ir::*;

/// How often a chain of calls may come back to a function through dispatchers, and not be
/// recursion.
const MAX_REPEATS: usize = 8;
/// The most instructions in contexts that are not a function's first.
const MAX_COPIED_SIZE: usize = 100_000;
/// A longer copy is not followed word by word.
const MAX_COPIED_BYTES: u128 = 512;

/// A function, as some of its calls run it.
pub struct CallContext {
    pub function: FuncId,
    caller: Option<usize>,
    /// For each instruction of the outermost region that can run, the context of each call in it.
    pub calls: BTreeMap<usize, Vec<usize>>,
}

/// The contexts that can run, of which the first is the entry's.
pub fn analyse(kernel: &Kernel) -> Vec<CallContext> {
    let (module, graph) = (&kernel.module, CallGraph::new(kernel));
    let dispatches = graph.spread_up(|id| module.functions[id].is_dispatcher);
    let mut shared = Vec::from_iter(dispatches.iter().map(|dispatches| !dispatches));
    loop {
        let mut solver = Solver::new(module, &shared);
        solver.solve(kernel.entry);
        let to_share = match solver.is_over_limit {
            false if solver.recursive.is_empty() => return solver.contexts,
            false => solver.recursive,
            true if solver.repeated.is_empty() => graph.bottom_up().collect(),
            true => solver.repeated,
        };
        to_share.into_iter().for_each(|id| shared[index(id)] = true);
    }
}

struct Solver<'a> {
    module: &'a Module,
    /// For each function, by index: whether its calls share a context.
    shared: &'a [bool],
    contexts: Vec<CallContext>,
    first_contexts: FxHashMap<FuncId, usize>,
    /// Contexts whose code has not been read.
    unread: VecDeque<usize>,
    graph: Graph<'a>,
    /// The functions that some chain of calls has twice.
    repeated: FxHashSet<FuncId>,
    /// Those of them whose chains have no end.
    recursive: FxHashSet<FuncId>,
    copied_size: usize,
    is_over_limit: bool,
}

impl<'a> Solver<'a> {
    fn new(module: &'a Module, shared: &'a [bool]) -> Self {
        Solver {
            module,
            shared,
            contexts: Vec::new(),
            first_contexts: FxHashMap::default(),
            unread: VecDeque::new(),
            graph: Graph::new(module),
            repeated: FxHashSet::default(),
            recursive: FxHashSet::default(),
            copied_size: 0,
            is_over_limit: false,
        }
    }

    fn solve(&mut self, entry: FuncId) {
        let (context, function) = (self.context(entry, None), &self.module.functions[entry]);
        let contents = self.graph.node(Cell::StoredAnywhere(Object::External));
        self.graph.insert(contents, Object::External, None);
        for &param in &function.params {
            let param = self.graph.node(Cell::Value(context, param));
            self.graph.insert(param, Object::External, None);
        }
        while !self.is_over_limit {
            if let Some(context) = self.unread.pop_front() {
                self.read_function(context);
            } else if let Some(Case { context, position }) = self.graph.next_case() {
                if !self.contexts[context].calls.contains_key(&position) {
                    self.read_position(context, position);
                }
            } else {
                return;
            }
        }
    }

    /// The context for one call of `function`.
    fn context(&mut self, function: FuncId, caller: Option<usize>) -> usize {
        let (code, context) = (&self.module.functions[function], self.contexts.len());
        // A dispatcher is inlined, so each call has its own.
        let is_shared = self.shared[index(function)] && !code.is_dispatcher;
        let first = *self.first_contexts.entry(function).or_insert(context);
        if is_shared && first != context {
            return first;
        }
        if first != context {
            self.copied_size += size(&code.body);
        }
        if first != context && !code.is_dispatcher {
            let chain = std::iter::successors(caller, |&context| self.contexts[context].caller);
            let chain = Vec::from_iter(chain.map(|context| self.contexts[context].function));
            let repeats = chain.iter().filter(|&&id| id == function).count();
            let mut direct = chain
                .iter()
                .take_while(|&&id| !self.module.functions[id].is_dispatcher);
            self.repeated.extend((repeats > 0).then_some(function));
            if repeats >= MAX_REPEATS || direct.any(|&id| id == function) {
                // This attempt goes on only to find the other recursive functions.
                self.recursive.insert(function);
                return first;
            }
            self.is_over_limit |= self.copied_size > MAX_COPIED_SIZE;
        }
        self.contexts.push(CallContext {
            function,
            caller,
            calls: BTreeMap::new(),
        });
        self.unread.push_back(context);
        context
    }

    /// Adds a context's constraints. A dispatcher's cases wait for their symbols, and are
    /// recognised by the form that [`Function::is_dispatcher`] describes.
    fn read_function(&mut self, context: usize) {
        let function = &self.module.functions[self.contexts[context].function];
        walk_merges(function, |value, operand| {
            let to = self.graph.node(Cell::Value(context, value));
            self.constrain(context, operand, Constraint::Flow(to, Some(0)));
        });
        // In a dispatcher: the symbol that the next `If` is for, and what is compared with it.
        let (mut symbol, mut selector) = (None, None);
        for (position, inst) in function.body.iter().enumerate() {
            match inst.op {
                Op::Cast(_, Operand::Global(global)) if function.is_dispatcher => {
                    symbol = Some(global)
                }
                Op::Compare(_, address, _) => selector = Some(address),
                Op::If { .. } if let Some((symbol, selector)) = symbol.take().zip(selector) => {
                    let case = Constraint::Case(symbol, Case { context, position });
                    self.constrain(context, selector, case);
                    continue;
                }
                _ => {}
            }
            self.read_position(context, position);
        }
    }

    fn read_position(&mut self, context: usize, position: usize) {
        let function = &self.module.functions[self.contexts[context].function];
        let mut calls = Vec::new();
        walk(
            &function.body[position..=position],
            &mut |inst| match &inst.op {
                Op::Call { callee, args } => {
                    calls.push(self.read_call(context, *callee, args, &inst.results))
                }
                _ => self.read_inst(context, function, inst),
            },
        );
        self.contexts[context].calls.insert(position, calls);
    }

    fn read_call(
        &mut self,
        caller: usize,
        callee: FuncId,
        args: &[Operand],
        results: &[Value],
    ) -> usize {
        let context = self.context(callee, Some(caller));
        for (&arg, &param) in args.iter().zip(&self.module.functions[callee].params) {
            let to = self.graph.node(Cell::Value(context, param));
            self.constrain(caller, arg, Constraint::Flow(to, Some(0)));
        }
        for (position, &result) in results.iter().enumerate() {
            let from = self.graph.node(Cell::Result(context, position));
            let to = self.graph.node(Cell::Value(caller, result));
            self.graph.flow(from, to);
        }
        context
    }

    fn read_inst(&mut self, context: usize, function: &Function, inst: &Inst) {
        match inst.op {
            Op::Store { address, value, .. }
            | Op::Atomic { address, value, .. }
            | Op::CompareExchange {
                address,
                new: value,
                ..
            } => {
                if let Some(from) = self.operand(context, value) {
                    let size = function.type_of(value).size();
                    self.constrain(context, address, Constraint::Store(from, Some(0), size));
                }
            }
            Op::Copy { to, from, size, .. } => self.read_copy(context, to, from, size),
            Op::Simd(SimdOp::Move { .. }, ref args) => {
                self.read_copy(context, args[0], args[1], args[2])
            }
            Op::Return(ref args) => {
                for (position, &arg) in args.iter().enumerate() {
                    let to = self.graph.node(Cell::Result(context, position));
                    self.constrain(context, arg, Constraint::Flow(to, Some(0)));
                }
            }
            _ => {}
        }
        for &result in &inst.results {
            let ty = function.values[result];
            if ty == Type::Bool || matches!(inst.op, Op::Float(..) | Op::MulAdd(..)) {
                continue;
            }
            let to = self.graph.node(Cell::Value(context, result));
            let mut constrain = |operand, constraint| self.constrain(context, operand, constraint);
            match inst.op {
                Op::Load { address, .. }
                | Op::Atomic { address, .. }
                | Op::CompareExchange { address, .. } => {
                    constrain(address, Constraint::Load(to, Some(0), ty.size()))
                }
                Op::Offset {
                    base: Operand::Const(..),
                    index,
                    ..
                } => constrain(index, Constraint::Flow(to, None)),
                Op::Offset { base, .. } => constrain(
                    base,
                    Constraint::Flow(to, constant_offset(&inst.op).map(|(_, bytes)| bytes)),
                ),
                Op::Cast(..) | Op::Select(..) => inst
                    .op
                    .for_each_operand(|&operand| constrain(operand, Constraint::Flow(to, Some(0)))),
                _ => inst
                    .op
                    .for_each_operand(|&operand| constrain(operand, Constraint::Flow(to, None))),
            }
        }
    }

    fn read_copy(&mut self, context: usize, to: Operand, from: Operand, size: Operand) {
        let words = match size {
            Operand::Const(_, size @ ..=MAX_COPIED_BYTES) => {
                let starts = (0..size as u64).step_by(WORD as usize);
                starts
                    .map(|at| (Some(at), WORD.min(size as u64 - at)))
                    .collect()
            }
            _ => vec![(None, WORD)],
        };
        for (at, size) in words {
            let word = self.graph.temporary();
            self.constrain(context, from, Constraint::Load(word, at, size));
            self.constrain(context, to, Constraint::Store(word, at, size));
        }
    }

    fn operand(&mut self, context: usize, operand: Operand) -> Option<NodeId> {
        Some(self.graph.node(match operand {
            Operand::Value(value) => Cell::Value(context, value),
            Operand::StackSlot(slot) => Cell::AddressOf(Object::Slot(context, slot)),
            Operand::Global(global) => Cell::AddressOf(Object::Global(global)),
            _ => return None,
        }))
    }

    fn constrain(&mut self, context: usize, operand: Operand, constraint: Constraint) {
        if let Some(node) = self.operand(context, operand) {
            self.graph.constrain(node, constraint);
        }
    }
}
