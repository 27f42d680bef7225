//! A function's control-flow graph, for questions about what can run after what.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::uniformity::Uniformity;
use crate::ir::*;

/// The nodes are numbered in the order of the code, so only a loop's latch has an edge to an earlier one.
pub struct FlowGraph<'a> {
    pub function: &'a Function,
    pub nodes: Vec<Node<'a>>,
    /// From the node that starts each block or loop to the node that ends it.
    extents: FxHashMap<Label, Range<usize>>,
}

/// An instruction that branches, jumps or synchronises with other threads, or the end of a block or loop.
pub struct Node<'a> {
    pub inst: &'a Inst,
    /// Whether this is where the jumps to `inst` arrive: after a block, or at a loop's latch.
    is_end: bool,
    /// An `If` has two: for true, then for false.
    pub successors: [Option<usize>; 2],
    predecessors: Vec<usize>,
}

/// A node, and which of its successors is meant.
type Edge = (usize, usize);

impl<'a> FlowGraph<'a> {
    pub fn new(function: &'a Function) -> FlowGraph<'a> {
        let mut flow = FlowGraph {
            function,
            nodes: Vec::new(),
            extents: FxHashMap::default(),
        };
        flow.add_region(&function.body, Vec::new(), &mut FxHashMap::default());
        flow
    }

    /// Takes the edges that enter the region, and returns those that run off its end.
    fn add_region(
        &mut self,
        region: &'a [Inst],
        mut edges: Vec<Edge>,
        jumps: &mut FxHashMap<Label, Vec<Edge>>,
    ) -> Vec<Edge> {
        let is_node = |Inst { op, .. }: &Inst| {
            op.is_terminator() || op.cooperates() || matches!(op, Op::If { .. } | Op::Block { .. })
        };
        for inst in region.iter().filter(|inst| is_node(inst)) {
            let node = self.add_node(inst, false, edges);
            edges = vec![(node, 0)];
            match &inst.op {
                Op::If {
                    then, otherwise, ..
                } => {
                    edges = self.add_region(then, edges, jumps);
                    edges.extend(self.add_region(otherwise, vec![(node, 1)], jumps));
                }
                Op::Block { label, body } | Op::Loop { label, body, .. } => {
                    edges = self.add_region(body, edges, jumps);
                    edges.extend(jumps.remove(label).unwrap_or_default());
                    let end = self.add_node(inst, true, edges);
                    self.extents.insert(*label, node..end);
                    edges = vec![(end, 0)];
                    if let Op::Loop { .. } = inst.op {
                        self.link(std::mem::take(&mut edges), node);
                    }
                }
                Op::Break { label, .. } | Op::Continue { label, .. } => {
                    jumps.entry(*label).or_default().append(&mut edges)
                }
                op if op.is_terminator() => edges.clear(),
                _ => {}
            }
        }
        edges
    }

    fn add_node(&mut self, inst: &'a Inst, is_end: bool, from: Vec<Edge>) -> usize {
        self.nodes.push(Node {
            inst,
            is_end,
            successors: [None; 2],
            predecessors: Vec::new(),
        });
        self.link(from, self.nodes.len() - 1);
        self.nodes.len() - 1
    }

    fn link(&mut self, edges: Vec<Edge>, to: usize) {
        for (from, which) in edges {
            self.nodes[from].successors[which] = Some(to);
            self.nodes[to].predecessors.push(from);
        }
    }

    pub fn op(&self, node: usize) -> &'a Op {
        &self.nodes[node].inst.op
    }

    pub fn successors(&self, node: usize) -> impl Iterator<Item = usize> + use<> {
        self.nodes[node].successors.into_iter().flatten()
    }

    /// From the node that starts a block or loop to the node that ends it.
    pub fn extent(&self, label: Label) -> Range<usize> {
        self.extents[&label].clone()
    }

    /// The label and extent of each loop, outer ones first.
    pub fn loops(&self) -> impl Iterator<Item = (Label, Range<usize>)> {
        self.nodes.iter().filter_map(|node| match node.inst.op {
            Op::Loop { label, .. } if !node.is_end => Some((label, self.extent(label))),
            _ => None,
        })
    }

    /// For each node, whether it or one that can follow it passes the test.
    pub fn reaching(&self, test: impl Fn(&Op) -> bool) -> Vec<bool> {
        let goals = (0..self.nodes.len()).filter(|&node| test(self.op(node)));
        let found = self.search_back(goals.collect(), 0);
        (0..self.nodes.len())
            .map(|node| found.contains(&node))
            .collect()
    }

    /// The nodes of a loop from which it can go on to another iteration.
    pub fn reaching_latch(&self, label: Label) -> FxHashSet<usize> {
        let Range { start, end } = self.extent(label);
        self.search_back(vec![end], start + 1)
    }

    /// The nodes that can reach one of `pending` without passing a node numbered below `first`.
    fn search_back(&self, mut pending: Vec<usize>, first: usize) -> FxHashSet<usize> {
        let mut found = FxHashSet::default();
        while let Some(node) = pending.pop() {
            if node >= first && found.insert(node) {
                pending.extend(&self.nodes[node].predecessors);
            }
        }
        found
    }

    /// Runs [`Uniformity::from_sources`], ignoring each thread once it goes to a node that is not
    /// `relevant`.
    pub fn uniformity(
        &self,
        relevant: &[bool],
        diverges: impl Fn(&Inst, bool) -> bool,
    ) -> Uniformity {
        let ignored: FxHashSet<*const Inst> = (0..self.nodes.len())
            .filter(|&node| self.successors(node).any(|next| !relevant[next]))
            .map(|node| std::ptr::from_ref(self.nodes[node].inst))
            .collect();
        let ignores = |inst: &Inst| ignored.contains(&std::ptr::from_ref(inst));
        Uniformity::from_sources(self.function, &[], diverges, ignores)
    }

    /// The `If` nodes whose condition is not uniform.
    pub fn divergent_branches(&self, uniformity: &Uniformity) -> Vec<usize> {
        let diverges = |&node: &usize| matches!(*self.op(node), Op::If { condition, .. } if !uniformity.is_uniform(condition));
        (0..self.nodes.len()).filter(diverges).collect()
    }

    /// The nodes that threads run before they reconverge, if they take different sides of `branch`.
    /// A thread that goes to a node which is not `relevant` is not followed further.
    ///
    /// It keeps the set of places where the threads can be, and advances the earliest until one place
    /// is left: that is where they reconverge. In `loop { A; if c { break }; B } C`, the places are
    /// first {break, B}, then {B, C}. As C comes after the whole loop, B, the latch, A and the branch
    /// are all visited before the set shrinks to {C}.
    pub fn divergent_region(&self, branch: usize, relevant: &[bool]) -> FxHashSet<usize> {
        let next = |node| self.successors(node).filter(|&next| relevant[next]);
        let (mut places, mut region) = (BTreeSet::from_iter(next(branch)), FxHashSet::default());
        while places.len() > 1
            && let Some(node) = places.pop_first()
        {
            region.insert(node);
            places.extend(next(node).filter(|next| !region.contains(next)));
        }
        region
    }
}
