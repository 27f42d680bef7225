//! The constraint graph of Andersen's points-to analysis, and its worklist solver.
//!
//! Each value and each word of memory is a node, which holds the addresses that it may have. An
//! address is an object (a stack slot, a global or a symbol) and an offset, if that is known.
//! Constraints hang on nodes, and each is applied to every address that reaches its node. A load or
//! store constraint then adds flow edges from or to the words at that address.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::*;

/// The bytes of memory that one node stands for.
pub const WORD: u64 = 8;

/// What an address can point into.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Object {
    /// A stack slot in one context.
    Slot(usize, StackSlotId),
    Global(GlobalId),
    /// All that the kernel's parameters lead to.
    External,
}

/// A byte offset; `None` if it could be any.
pub type Offset = Option<u64>;

/// What a node stands for. Each `usize` is a context.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Cell {
    Value(usize, Value),
    Result(usize, usize),
    AddressOf(Object),
    /// A word of an object, by its index.
    Word(Object, u64),
    /// What is stored at unknown offsets, which any word may hold.
    StoredAnywhere(Object),
    /// What a load at an unknown offset may give.
    AllWords(Object),
}

/// Names a node of a [`Graph`].
pub type NodeId = usize;

/// What follows from each address that a node has.
#[derive(Clone, Copy)]
pub enum Constraint {
    /// The node has the address too, moved by the offset.
    Flow(NodeId, Offset),
    /// The node has what is in memory at an offset from the address, for a size in bytes.
    Load(NodeId, Offset, u64),
    /// Memory at an offset from the address, for a size in bytes, has what the node has.
    Store(NodeId, Offset, u64),
    /// If the address is this symbol, the case can run.
    Case(GlobalId, Case),
}

/// One case of a dispatcher: its context, and the position of its `If` in the function's body.
#[derive(Clone, Copy)]
pub struct Case {
    pub context: usize,
    pub position: usize,
}

#[derive(Default)]
struct Node {
    addresses: FxHashMap<Object, Offset>,
    constraints: Vec<Constraint>,
}

/// The nodes, and the work that is left to do on them.
pub struct Graph<'a> {
    module: &'a Module,
    cells: FxHashMap<Cell, NodeId>,
    nodes: Vec<Node>,
    known_flows: FxHashSet<(NodeId, NodeId)>,
    /// Each constraint that has yet to be applied to an address.
    pending: VecDeque<(Constraint, Object, Offset)>,
}

fn add(a: Offset, b: Offset) -> Offset {
    Some(a?.wrapping_add(b?))
}

impl<'a> Graph<'a> {
    pub fn new(module: &'a Module) -> Self {
        Graph {
            module,
            cells: FxHashMap::default(),
            nodes: Vec::new(),
            known_flows: FxHashSet::default(),
            pending: VecDeque::new(),
        }
    }

    /// Applies constraints until a case's symbol reaches its dispatcher, and returns that case.
    /// `None` means that the graph is solved.
    pub fn next_case(&mut self) -> Option<Case> {
        loop {
            let (constraint, object, offset) = self.pending.pop_front()?;
            match constraint {
                Constraint::Flow(to, by) => self.insert(to, object, add(offset, by)),
                Constraint::Load(to, at, size) => {
                    for word in self.words(object, add(offset, at), size, Cell::AllWords) {
                        self.flow(word, to);
                    }
                }
                Constraint::Store(from, at, size) if self.is_writable(object) => {
                    for word in self.words(object, add(offset, at), size, Cell::StoredAnywhere) {
                        self.flow(from, word);
                    }
                }
                Constraint::Case(symbol, case) if object == Object::Global(symbol) => {
                    return Some(case);
                }
                Constraint::Store(..) | Constraint::Case(..) => {}
            }
        }
    }

    fn is_writable(&self, object: Object) -> bool {
        !matches!(object, Object::Global(global) if matches!(self.module.globals[global], Global::Constant(_) | Global::Symbol))
    }

    /// A node that stands for no cell.
    pub fn temporary(&mut self) -> NodeId {
        self.nodes.push(Node::default());
        self.nodes.len() - 1
    }

    /// The node of a cell, which is made on first use.
    pub fn node(&mut self, cell: Cell) -> NodeId {
        if let Some(&node) = self.cells.get(&cell) {
            return node;
        }
        let node = self.temporary();
        self.cells.insert(cell, node);
        match cell {
            Cell::AddressOf(object) => self.insert(node, object, Some(0)),
            Cell::Word(object, _) => {
                let [any, all] = [Cell::StoredAnywhere(object), Cell::AllWords(object)]
                    .map(|cell| self.node(cell));
                self.flow(any, node);
                self.flow(node, all);
            }
            Cell::AllWords(object) => {
                let any = self.node(Cell::StoredAnywhere(object));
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
            for word in self.words(object, Some(at), WORD, Cell::StoredAnywhere) {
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
        unknown: fn(Object) -> Cell,
    ) -> Vec<NodeId> {
        match at {
            Some(at) => (at / WORD..=at.saturating_add(size - 1) / WORD)
                .map(|word| self.node(Cell::Word(object, word)))
                .collect(),
            None => vec![self.node(unknown(object))],
        }
    }

    /// Gives `to` every address that `from` has or will have.
    pub fn flow(&mut self, from: NodeId, to: NodeId) {
        if self.known_flows.insert((from, to)) {
            self.constrain(from, Constraint::Flow(to, Some(0)));
        }
    }

    pub fn constrain(&mut self, node: NodeId, constraint: Constraint) {
        let node = &mut self.nodes[node];
        node.constraints.push(constraint);
        let addresses = node.addresses.iter();
        self.pending
            .extend(addresses.map(|(&object, &offset)| (constraint, object, offset)));
    }

    /// Adds an address to a node. Two offsets in one object make an unknown one, so that loops end.
    pub fn insert(&mut self, node: NodeId, object: Object, offset: Offset) {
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
}
