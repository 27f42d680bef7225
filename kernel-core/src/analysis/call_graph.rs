//! The call graph of the functions that the entry reaches, with its strongly connected components,
//! which Tarjan's algorithm finds.

use super::contains;
use crate::ir::*;

/// Visits every instruction that the entry reaches, with its function. The entry comes first, and
/// the other functions in breadth-first order.
pub fn walk_kernel<'k>(kernel: &'k Kernel, mut visit: impl FnMut(FuncId, &'k Inst)) {
    for id in kernel.module.reachable_functions(kernel.entry) {
        walk(&kernel.module.functions[id].body, &mut |inst| {
            visit(id, inst)
        });
    }
}

/// A snapshot of the calls in a kernel.
pub struct CallGraph {
    /// Groups of functions that call each other, callees before callers.
    pub components: Vec<Vec<FuncId>>,
    nodes: Vec<Node>,
}

#[derive(Clone, Default)]
struct Node {
    callees: Vec<FuncId>,
    calls: usize,
    recursive: bool,
    /// Its position on Tarjan's stack, or `usize::MAX` once it has a component.
    position: Option<usize>,
}

impl CallGraph {
    pub fn new(kernel: &Kernel) -> CallGraph {
        let nodes = vec![Node::default(); kernel.module.functions.len()];
        let mut graph = CallGraph {
            components: Vec::new(),
            nodes,
        };
        graph.visit(&kernel.module, kernel.entry, &mut Vec::new());
        graph
    }

    /// Returns the lowest position on the stack that `id` reaches.
    fn visit(&mut self, module: &Module, id: FuncId, stack: &mut Vec<FuncId>) -> usize {
        let position = stack.len();
        stack.push(id);
        self.nodes[index(id)].position = Some(position);
        let callees = module.functions[id].callees();
        let mut lowest = usize::MAX;
        for &callee in &callees {
            self.nodes[index(callee)].calls += 1;
            let known = self.nodes[index(callee)].position;
            lowest = lowest.min(known.unwrap_or_else(|| self.visit(module, callee, stack)));
        }
        self.nodes[index(id)].callees = callees;
        self.nodes[index(id)].recursive = lowest <= position;
        if lowest < position {
            return lowest;
        }
        let component = stack.split_off(position);
        for &member in &component {
            self.nodes[index(member)].position = Some(usize::MAX);
        }
        self.components.push(component);
        usize::MAX
    }

    /// Every function, callees first.
    pub fn bottom_up(&self) -> impl DoubleEndedIterator<Item = FuncId> {
        self.components.iter().flatten().copied()
    }

    /// The function that each call in `id` names.
    pub fn callees(&self, id: FuncId) -> &[FuncId] {
        &self.nodes[index(id)].callees
    }

    /// How many calls name `id`.
    pub fn calls_to(&self, id: FuncId) -> usize {
        self.nodes[index(id)].calls
    }

    pub fn is_recursive(&self, id: FuncId) -> bool {
        self.nodes[index(id)].recursive
    }

    /// For each function, by index: whether it or one that it can call passes the test.
    pub fn spread_up(&self, test: impl Fn(FuncId) -> bool) -> Vec<bool> {
        let mut passes = vec![false; self.nodes.len()];
        for component in &self.components {
            let any = component.iter().any(|&id| {
                self.callees(id).iter().any(|&callee| passes[index(callee)]) || test(id)
            });
            component.iter().for_each(|&id| passes[index(id)] = any);
        }
        passes
    }

    /// For each function, by index: whether it can reach an operation that passes the test.
    pub fn reaching(&self, module: &Module, test: impl Fn(&Op) -> bool) -> Vec<bool> {
        self.spread_up(|id| contains(&module.functions[id].body, &test))
    }
}
