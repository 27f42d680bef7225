//! Walks branches and blocks, and eliminates the checks.
//!
//! A *check* is an `If` of which exactly one side can only end in a panic. The solver's path gains
//! the branch condition inside each arm. Where paths merge, it keeps the facts that all of them
//! share, and each result of a block becomes a variable with one case for each incoming edge.

use super::{Analysis, Certainty, is_tracked};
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
    /// How many blocks and loops enclose it.
    depth: usize,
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
    certainty: Certainty,
}

/// What held where an `If` or a block began; see the fields of `Analysis`.
struct Split {
    certainty: Certainty,
    outermost_target: usize,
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
            if !matches!(inst.op, Op::If { .. }) {
                self.fit_comparison();
            }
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
                Op::Return(_) => {
                    self.outermost_target = 0;
                    false
                }
                _ => {
                    self.instruction(inst);
                    !inst.op.is_terminator()
                }
            };
            rest = later;
        }
        self.fit_comparison();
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
            decided = (self.guard_check(|this| this.require(test, panics[0]))).then_some(panics[0]);
        }
        self.unfitted
            .take_if(|(result, _)| decided.is_some() && test == (*result).into());
        self.fit_comparison();
        let (entry, mut ends, mut certainties) = (self.begin_split(), Vec::new(), Vec::new());
        for truth in [false, true] {
            if decided == Some(!truth) {
                *condition = Operand::bool(!truth);
                continue;
            }
            let (side, mark) = (usize::from(truth), self.solver.mark());
            self.path_certainty = entry.certainty;
            match decided {
                _ if panics[side] => {}
                Some(_) if is_check => _ = self.assume(test, truth, FactKind::Redundant),
                None if is_check => _ = self.assume(test, truth, FactKind::Check),
                _ => self.take_branch(test, truth, arms[1 - side]),
            }
            let falls_through = self.region(arms[side], then_panics);
            let facts = self.solver.restore(mark);
            ends.extend(falls_through.then_some(facts));
            certainties.extend(falls_through.then_some(self.path_certainty));
        }
        self.end_split(entry, &certainties);
        for fact in common_facts(ends.iter().map(Vec::as_slice)) {
            self.solver.push_fact(fact);
        }
        !ends.is_empty()
    }

    /// How many blocks and loops enclose the current instruction.
    pub(super) fn depth(&self) -> usize {
        self.blocks.len() + self.loops.len()
    }

    /// Starts an `If` or a block, in which paths split.
    fn begin_split(&mut self) -> Split {
        Split {
            certainty: self.path_certainty,
            outermost_target: std::mem::replace(&mut self.outermost_target, usize::MAX),
        }
    }

    /// Sets the certainty after an `If` or a block, given those of the paths that reach its end.
    fn end_split(&mut self, entry: Split, ends: &[Certainty]) {
        let was_left = self.outermost_target <= self.depth();
        self.outermost_target = self.outermost_target.min(entry.outermost_target);
        self.path_certainty = match *ends {
            _ if !was_left => entry.certainty,
            [only] => only,
            // Of the conditions on several paths, the solver keeps only what they have in common.
            _ => Certainty::Doubtful,
        };
    }

    /// The only jump that leaves a loop with this body other than to panic, if there is just one.
    pub(super) fn only_exit(&self, label: Label, body: &[Inst]) -> Option<Op> {
        let panicking = self.blocks.iter().filter(|open| open.then_panics);
        let mut staying = Vec::from_iter(panicking.map(|open| open.label).chain([label]));
        let mut exits = Vec::new();
        walk(body, &mut |inst| match &inst.op {
            Op::Block { label, .. } | Op::Loop { label, .. } => staying.push(*label),
            Op::Break { label, .. } | Op::Continue { label, .. } if staying.contains(label) => {}
            Op::Break { .. } | Op::Continue { .. } | Op::Return(_) => exits.push(&inst.op),
            _ => {}
        });
        (exits.len() == 1).then(|| exits[0].clone())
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
        let open = &mut self.blocks[position];
        if !open.then_panics {
            self.outermost_target = self.outermost_target.min(open.depth + 1);
        }
        open.incoming.push(Incoming {
            facts,
            args: args.to_vec(),
            polys,
            certainty: self.path_certainty,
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
        let (mark, entry) = (self.solver.mark(), self.begin_split());
        self.blocks.push(OpenBlock {
            label,
            depth: self.depth(),
            mark,
            then_panics,
            incoming: Vec::new(),
        });
        if self.region(body, then_panics) && results.is_empty() {
            self.break_edge(label, &[]);
        }
        self.solver.restore(mark);
        let incoming = self.blocks.pop().expect("blocks close in order").incoming;
        self.end_split(
            entry,
            &Vec::from_iter(incoming.iter().map(|edge| edge.certainty)),
        );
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
