//! Finds the cases that each call of a dispatcher can take, by Andersen's points-to analysis.
//!
//! Each value and each word of memory is a node, which holds the addresses that it may have. An
//! address is an object (a slot, a global or a symbol) and an offset, if that is known. Instructions
//! are constraints between nodes, whatever their order. A dispatcher's case is analysed only once its
//! symbol has reached the dispatcher, so the call graph grows with the solution.
//!
//! A function that leads to a dispatcher is analysed anew for each chain of calls, its context. Take
//! `twice(f)`, which calls `f`, and `twice(&|| twice(&g))`: the outer call's `f` is the closure and
//! the inner call's is `g`, so no context calls itself. Real recursion makes endless chains. The
//! analysis then starts again, with one shared context for each recursive function. If contexts still
//! grow too many, it shares those of repeated functions, and at last those of all.
//!
//! Addresses are followed through integers too. One that is lost all the same, as in inline PTX,
//! finds no case at run time and panics.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{CallGraph, constant_offset, size};
use crate::ir::*;

/// How often a chain of calls may come back to a function through dispatchers, and not be recursion.
const MAX_REPEATS: usize = 8;
/// The most instructions in contexts that are not a function's first.
const MAX_COPIED_SIZE: usize = 100_000;
/// A longer copy is not followed word by word.
const MAX_COPIED_BYTES: u128 = 512;
const WORD: u64 = 8;

/// A function, as some of its calls run it.
pub struct Context {
    pub function: FuncId,

    caller: Option<usize>,
    /// For each instruction of the outermost region that can run, the context of each call in it.
    pub calls: BTreeMap<usize, Vec<usize>>,
}

/// The contexts that can run, of which the first is the entry's.
pub fn analyse(kernel: &Kernel) -> Vec<Context> {
    let (module, graph) = (&kernel.module, CallGraph::new(kernel));
    let dispatches = graph.spread_up(|id| module.functions[id].is_dispatcher);
    let mut shared = Vec::from_iter(dispatches.iter().map(|dispatches| !dispatches));
    loop {
        let mut solver = Solver::new(module, &shared);
        solver.solve(kernel.entry);
        let culprits = match solver.is_over_limit {
            false if solver.recursive.is_empty() => return solver.contexts,
            false => solver.recursive,
            true if solver.repeated.is_empty() => graph.bottom_up().collect(),
            true => solver.repeated,
        };
        culprits.into_iter().for_each(|id| shared[index(id)] = true);
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Object {
    Slot(usize, SlotId),
    Global(GlobalId),
    /// All that the kernel's parameters lead to.
    External,
}

/// A byte offset; `None` if it could be any.
type Offset = Option<u64>;

/// What a node stands for. Each `usize` is a context.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Value(usize, Value),
    Result(usize, usize),
    AddressOf(Object),
    /// By its index in the object.
    Word(Object, u64),
    /// What is stored at unknown offsets, which any word may hold.
    StoredAnywhere(Object),
    /// What a load at an unknown offset may give.
    AllWords(Object),
}

type NodeId = usize;

/// What follows from each address of a node.
#[derive(Clone, Copy)]
enum Constraint {
    /// This node has it too, moved by the offset.
    Flow(NodeId, Offset),
    /// This node has what lies in `size` bytes, `at` an offset from it.
    Load {
        to: NodeId,
        at: Offset,
        size: u64,
    },
    Store {
        from: NodeId,
        at: Offset,
        size: u64,
    },
    /// If it is this symbol, the instruction at this position can run.
    Case {
        symbol: GlobalId,
        context: usize,
        position: usize,
    },
}

#[derive(Default)]
struct Node {
    addresses: FxHashMap<Object, Offset>,
    constraints: Vec<Constraint>,
}

struct Solver<'a> {
    module: &'a Module,
    /// For each function, by index: whether its calls share a context.
    shared: &'a [bool],
    contexts: Vec<Context>,
    first_contexts: FxHashMap<FuncId, usize>,
    /// Contexts whose code has not been read.
    unread: VecDeque<usize>,
    places: FxHashMap<Place, NodeId>,
    nodes: Vec<Node>,
    known_flows: FxHashSet<(NodeId, NodeId)>,
    pending: VecDeque<(Constraint, Object, Offset)>,
    /// The functions that some chain of calls has twice.
    repeated: FxHashSet<FuncId>,
    /// Those of them whose chains have no end.
    recursive: FxHashSet<FuncId>,
    copied_size: usize,
    is_over_limit: bool,
}

fn add(a: Offset, b: Offset) -> Offset {
    Some(a?.wrapping_add(b?))
}

impl<'a> Solver<'a> {
    fn new(module: &'a Module, shared: &'a [bool]) -> Self {
        Solver {
            module,
            shared,
            contexts: Vec::new(),
            first_contexts: FxHashMap::default(),
            unread: VecDeque::new(),
            places: FxHashMap::default(),
            nodes: Vec::new(),
            known_flows: FxHashSet::default(),
            pending: VecDeque::new(),
            repeated: FxHashSet::default(),
            recursive: FxHashSet::default(),
            copied_size: 0,
            is_over_limit: false,
        }
    }

    fn solve(&mut self, entry: FuncId) {
        let (context, function) = (self.context(entry, None), &self.module.functions[entry]);
        let contents = self.node(Place::StoredAnywhere(Object::External));
        self.insert(contents, Object::External, None);
        for &param in &function.params {
            let param = self.node(Place::Value(context, param));
            self.insert(param, Object::External, None);
        }
        while !self.is_over_limit {
            if let Some(context) = self.unread.pop_front() {
                self.read_function(context);
            } else if let Some((constraint, object, offset)) = self.pending.pop_front() {
                self.apply(constraint, object, offset);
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
        self.contexts.push(Context {
            function,
            caller,
            calls: BTreeMap::new(),
        });
        self.unread.push_back(context);
        context
    }

    /// Adds a context's constraints. A dispatcher's cases wait for their symbols, and are recognised
    /// by the form that [`Function::is_dispatcher`] describes.
    fn read_function(&mut self, context: usize) {
        let function = &self.module.functions[self.contexts[context].function];
        walk_merges(function, |value, operand| {
            let to = self.node(Place::Value(context, value));
            self.constrain_operand(context, operand, Constraint::Flow(to, Some(0)));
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
                    self.constrain_operand(
                        context,
                        selector,
                        Constraint::Case {
                            symbol,
                            context,
                            position,
                        },
                    );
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
            let to = self.node(Place::Value(context, param));
            self.constrain_operand(caller, arg, Constraint::Flow(to, Some(0)));
        }
        for (position, &result) in results.iter().enumerate() {
            let [from, to] = [
                Place::Result(context, position),
                Place::Value(caller, result),
            ]
            .map(|place| self.node(place));
            self.flow(from, to);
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
            } => self.read_store(context, function, address, value),
            Op::Copy { to, from, size, .. } => self.read_copy(context, to, from, size),
            Op::Simd(SimdOp::Move { .. }, ref args) => {
                self.read_copy(context, args[0], args[1], args[2])
            }
            Op::Return(ref args) => {
                for (position, &arg) in args.iter().enumerate() {
                    let to = self.node(Place::Result(context, position));
                    self.constrain_operand(context, arg, Constraint::Flow(to, Some(0)));
                }
            }
            _ => {}
        }
        for &result in &inst.results {
            let ty = function.values[result];
            if ty == Type::Bool || matches!(inst.op, Op::Float(..) | Op::MulAdd(..)) {
                continue;
            }
            let to = self.node(Place::Value(context, result));
            let mut constrain =
                |operand, constraint| self.constrain_operand(context, operand, constraint);
            match inst.op {
                Op::Load { address, .. }
                | Op::Atomic { address, .. }
                | Op::CompareExchange { address, .. } => constrain(
                    address,
                    Constraint::Load {
                        to,
                        at: Some(0),
                        size: ty.size(),
                    },
                ),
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

    fn read_store(
        &mut self,
        context: usize,
        function: &Function,
        address: Operand,
        value: Operand,
    ) {
        if let Some(from) = self.operand(context, value) {
            let size = function.type_of(value).size();
            self.constrain_operand(
                context,
                address,
                Constraint::Store {
                    from,
                    at: Some(0),
                    size,
                },
            );
        }
    }

    fn read_copy(&mut self, context: usize, to: Operand, from: Operand, size: Operand) {
        let pieces = match size {
            Operand::Const(_, size @ ..=MAX_COPIED_BYTES) => {
                let starts = (0..size as u64).step_by(WORD as usize);
                starts
                    .map(|at| (Some(at), WORD.min(size as u64 - at)))
                    .collect()
            }
            _ => vec![(None, WORD)],
        };
        for (at, size) in pieces {
            let piece = self.nodes.len();
            self.nodes.push(Node::default());
            self.constrain_operand(
                context,
                from,
                Constraint::Load {
                    to: piece,
                    at,
                    size,
                },
            );
            self.constrain_operand(
                context,
                to,
                Constraint::Store {
                    from: piece,
                    at,
                    size,
                },
            );
        }
    }

    fn node(&mut self, place: Place) -> NodeId {
        if let Some(&node) = self.places.get(&place) {
            return node;
        }
        let node = self.nodes.len();
        self.nodes.push(Node::default());
        self.places.insert(place, node);
        match place {
            Place::AddressOf(object) => self.insert(node, object, Some(0)),
            Place::Word(object, _) => {
                let [any, all] = [Place::StoredAnywhere(object), Place::AllWords(object)]
                    .map(|place| self.node(place));
                self.flow(any, node);
                self.flow(node, all);
            }
            Place::AllWords(object) => {
                let any = self.node(Place::StoredAnywhere(object));
                self.flow(any, node);
                self.initialise(object);
            }
            _ => {}
        }
        node
    }

    /// Puts a constant's addresses in its words.
    fn initialise(&mut self, object: Object) {
        let Object::Global(global) = object else {
            return;
        };
        let Global::Constant(data) = &self.module.globals[global] else {
            return;
        };
        for &(at, target) in &data.pointers {
            let distance = data.bytes[at as usize..]
                .first_chunk()
                .copied()
                .map(u64::from_le_bytes);
            for word in self.words(object, Some(at), WORD, Place::StoredAnywhere) {
                self.insert(word, Object::Global(target), distance);
            }
        }
    }

    /// The nodes that an access touches; that of `unknown` if it could be any word.
    fn words(
        &mut self,
        object: Object,
        at: Offset,
        size: u64,
        unknown: fn(Object) -> Place,
    ) -> Vec<NodeId> {
        match at {
            Some(at) => (at / WORD..=at.saturating_add(size - 1) / WORD)
                .map(|word| self.node(Place::Word(object, word)))
                .collect(),
            None => vec![self.node(unknown(object))],
        }
    }

    fn operand(&mut self, context: usize, operand: Operand) -> Option<NodeId> {
        Some(self.node(match operand {
            Operand::Value(value) => Place::Value(context, value),
            Operand::Slot(slot) => Place::AddressOf(Object::Slot(context, slot)),
            Operand::Global(global) => Place::AddressOf(Object::Global(global)),
            _ => return None,
        }))
    }

    fn constrain_operand(&mut self, context: usize, operand: Operand, constraint: Constraint) {
        if let Some(node) = self.operand(context, operand) {
            self.constrain(node, constraint);
        }
    }

    fn flow(&mut self, from: NodeId, to: NodeId) {
        if self.known_flows.insert((from, to)) {
            self.constrain(from, Constraint::Flow(to, Some(0)));
        }
    }

    fn constrain(&mut self, node: NodeId, constraint: Constraint) {
        let node = &mut self.nodes[node];
        node.constraints.push(constraint);
        let addresses = node.addresses.iter();
        self.pending
            .extend(addresses.map(|(&object, &offset)| (constraint, object, offset)));
    }

    /// Adds an address to a node. Two offsets in one object make an unknown one, so that loops end.
    fn insert(&mut self, node: NodeId, object: Object, offset: Offset) {
        let node = &mut self.nodes[node];
        let offset = match node.addresses.get(&object) {
            Some(&old) if old.is_none() || old == offset => return,
            Some(_) => None,
            None => offset,
        };
        node.addresses.insert(object, offset);
        let constraints = node.constraints.iter();
        self.pending
            .extend(constraints.map(|&constraint| (constraint, object, offset)));
    }

    fn apply(&mut self, constraint: Constraint, object: Object, offset: Offset) {
        let is_writable = !matches!(object, Object::Global(global) if matches!(self.module.globals[global], Global::Constant(_) | Global::Symbol));
        match constraint {
            Constraint::Flow(to, by) => self.insert(to, object, add(offset, by)),
            Constraint::Load { to, at, size } => {
                for word in self.words(object, add(offset, at), size, Place::AllWords) {
                    self.flow(word, to);
                }
            }
            Constraint::Store { from, at, size } if is_writable => {
                for word in self.words(object, add(offset, at), size, Place::StoredAnywhere) {
                    self.flow(from, word);
                }
            }
            Constraint::Case {
                symbol,
                context,
                position,
            } if object == Object::Global(symbol)
                && !self.contexts[context].calls.contains_key(&position) =>
            {
                self.read_position(context, position)
            }
            Constraint::Store { .. } | Constraint::Case { .. } => {}
        }
    }
}
