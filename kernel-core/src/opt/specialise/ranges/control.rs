//! Walks branches and blocks, and eliminates the checks.
//!
//! A *check* is an `If` of which exactly one side can only end in a panic. The solver's path gains
//! the branch condition inside each arm. Where paths merge, it keeps the facts that all of them
//! share, and each result of a block becomes a variable with one case for each incoming edge.

use super::{Analysis, is_tracked};
use crate::ir::*;
use crate::opt::specialise::solver::{Case, Fact, FactKind, Poly};

/// Nothing is known after a block that has more incoming edges than this.
const MAX_INCOMING: usize = 8;
/// The most facts that are kept for each incoming edge.
const MAX_EDGE_FACTS: usize = 12;
/// The most facts that are kept for each truth of a block's `Bool` result.
const MAX_IMPLIED_FACTS: usize = 48;
/// The most instructions that are searched to see whether a path must panic.
const MAX_LOOKAHEAD: usize = 64;

/// A block that encloses the current instruction.
pub struct OpenBlock {
    label: Label,
    mark: usize,
    /// Whether every path from its end leads to a panic.
    then_panics: bool,
    incoming: Vec<Incoming>,
}

/// One edge to the end of a block: the facts gained since the block's start, and the values that it
/// passes.
struct Incoming {
    facts: Vec<Fact>,
    args: Vec<Operand>,
    polys: Vec<Option<Poly>>,
}

/// The facts that hold on all of several paths. Of facts that differ only in their constants, it
/// keeps the weakest.
fn common_facts<'a>(mut paths: impl Iterator<Item = &'a [Fact]>) -> Vec<Fact> {
    let mut common = paths.next().unwrap_or_default().to_vec();
    for path in paths {
        common.retain_mut(|fact| {
            let terms = fact.poly.non_constant_terms();
            let parallel = path
                .iter()
                .filter(|other| other.poly.non_constant_terms() == terms);
            let Some(strongest) = parallel.min_by_key(|other| other.poly.constant_term()) else {
                return false;
            };
            if strongest.poly.constant_term() > fact.poly.constant_term() {
                *fact = strongest.clone();
            }
            true
        });
    }
    common
}

/// Whether every path through `code` ends in a panic. `at_end` says whether a path that runs off
/// its end does, and `panicking` lists the blocks after which every path does.
fn must_panic(code: &[Inst], at_end: bool, panicking: &mut Vec<Label>, budget: &mut usize) -> bool {
    for (position, inst) in code.iter().enumerate() {
        let Some(left) = budget.checked_sub(1) else {
            return false;
        };
        *budget = left;
        match &inst.op {
            Op::Panic { .. } => return true,
            Op::Break { label, .. } => return panicking.contains(label),
            op @ (Op::If { .. } | Op::Block { .. }) => {
                let mut all = must_panic(&code[position + 1..], at_end, panicking, budget);
                if all && let Op::Block { label, .. } = op {
                    panicking.push(*label);
                }
                op.for_each_region(|inner| all = all && must_panic(inner, true, panicking, budget));
                return all;
            }
            op if op.is_terminator() => return false,
            _ => {}
        }
    }
    at_end
}

impl Analysis<'_> {
    /// Visits a region, and returns whether control can reach its end. `then_panics` says whether
    /// it must panic after that.
    pub(super) fn region(&mut self, region: &mut [Inst], then_panics: bool) -> bool {
        let mut rest = region;
        let mut falls_through = true;
        while falls_through && let Some((inst, later)) = rest.split_first_mut() {
            falls_through = match &mut inst.op {
                Op::If {
                    condition,
                    then,
                    otherwise,
                } => {
                    let then_panics = self.only_panics(later, then_panics);
                    self.branch(condition, [otherwise, then], then_panics)
                }
                Op::Block { label, body } => {
                    let then_panics = self.only_panics(later, then_panics);
                    self.block(*label, body, &inst.results, then_panics)
                }
                Op::Loop {
                    label,
                    params,
                    init,
                    body,
                } => self.visit_loop(*label, params, init, body),
                Op::Break { label, args } => self.break_edge(*label, args),
                Op::Continue { label, args } => self.back_edge(*label, args),
                _ => {
                    self.instruction(inst);
                    !inst.op.is_terminator()
                }
            };
            rest = later;
        }
        falls_through
    }

    /// [`must_panic`] at the current instruction.
    fn only_panics(&self, code: &[Inst], at_end: bool) -> bool {
        let blocks = self.blocks.iter().filter(|open| open.then_panics);
        let mut panicking = blocks.map(|open| open.label).collect();
        must_panic(code, at_end, &mut panicking, &mut { MAX_LOOKAHEAD })
    }

    /// Visits an `If`, whose `arms` are indexed by the value of the condition. If it is a check
    /// that can be made to pass, the condition is replaced by a constant.
    fn branch(
        &mut self,
        condition: &mut Operand,
        arms: [&mut Region; 2],
        then_panics: bool,
    ) -> bool {
        let test = *condition;
        let panics = [0, 1].map(|side| self.only_panics(arms[side], then_panics));
        let is_check = panics[0] != panics[1];
        let mut decided = self.truth(test);
        if is_check && decided.is_none() {
            let precondition = self.require(test, panics[0]);
            decided = self
                .solver
                .add_to_guard_if_reached(precondition)
                .then_some(panics[0]);
        }
        let kind = if is_check {
            FactKind::Plain
        } else {
            FactKind::Branch
        };
        let mut ends = Vec::new();
        for (truth, arm) in [false, true].into_iter().zip(arms) {
            if decided == Some(!truth) {
                *condition = Operand::bool(!truth);
                continue;
            }
            let mark = self.solver.mark();
            if !panics[usize::from(truth)] {
                self.assume(test, truth, kind);
            }
            let falls_through = self.region(arm, then_panics);
            let facts = self.solver.restore(mark);
            ends.extend(falls_through.then_some(facts));
        }
        for fact in common_facts(ends.iter().map(Vec::as_slice)) {
            self.solver.push_fact(fact);
        }
        !ends.is_empty()
    }

    /// Records a jump to the end of a block. Returns false, since control does not go on.
    fn break_edge(&mut self, label: Label, args: &[Operand]) -> bool {
        let position = self.blocks.iter().rposition(|open| open.label == label);
        let position = position.expect("a break names an enclosing block");
        let polys = args
            .iter()
            .map(|&arg| is_tracked(self.function.type_of(arg)).then(|| self.poly(arg)));
        let polys = polys.collect();
        let facts = self.solver.since(self.blocks[position].mark);
        let facts = facts[facts.len().saturating_sub(MAX_EDGE_FACTS)..].to_vec();
        self.blocks[position].incoming.push(Incoming {
            facts,
            args: args.to_vec(),
            polys,
        });
        false
    }

    fn block(
        &mut self,
        label: Label,
        body: &mut [Inst],
        results: &[Value],
        then_panics: bool,
    ) -> bool {
        let mark = self.solver.mark();
        self.blocks.push(OpenBlock {
            label,
            mark,
            then_panics,
            incoming: Vec::new(),
        });
        if self.region(body, then_panics) && results.is_empty() {
            self.break_edge(label, &[]);
        }
        self.solver.restore(mark);
        let incoming = self.blocks.pop().expect("blocks close in order").incoming;
        if incoming.len() > MAX_INCOMING {
            return true;
        }
        for (position, &result) in results.iter().enumerate() {
            let cases = incoming.iter().map(|edge| {
                Some(Case {
                    value: edge.polys[position].clone()?,
                    facts: edge.facts.clone(),
                })
            });
            if self.function.values[result] == Type::Bool {
                let implied = [false, true].map(|truth| self.implied(&incoming, position, truth));
                self.implications.insert(result, implied);
            } else if let Some(poly) = cases
                .collect::<Option<_>>()
                .and_then(|cases| self.merge(cases))
            {
                self.polys.insert(result, poly);
            }
        }
        for fact in common_facts(incoming.iter().map(|edge| &edge.facts[..])) {
            self.solver.push_fact(fact);
        }
        !incoming.is_empty()
    }

    /// The facts that hold if the block's `Bool` result at `position` has this truth. This is how
    /// `a && b`, or an `Option`'s tag, passes its facts to a later branch.
    fn implied(&mut self, incoming: &[Incoming], position: usize, truth: bool) -> Vec<Fact> {
        let mut paths = Vec::new();
        for edge in incoming {
            if self.truth(edge.args[position]) != Some(!truth) {
                let mark = self.solver.mark();
                for fact in &edge.facts {
                    self.solver.push_fact(fact.clone());
                }
                self.assume(edge.args[position], truth, FactKind::Branch);
                paths.push(self.solver.restore(mark));
            }
        }
        // These may include other results' implications, so their number could double at each
        // block.
        let mut facts = common_facts(paths.iter().map(Vec::as_slice));
        facts.split_off(facts.len().saturating_sub(MAX_IMPLIED_FACTS))
    }
}
