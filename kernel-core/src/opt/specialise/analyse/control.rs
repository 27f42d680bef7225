//! Follows branches and blocks, and decides the checks.

use super::{Analyst, is_followed};
use crate::ir::*;
use crate::opt::specialise::solver::{Basis, Case, Fact, Poly};

/// The most ways into the end of a block that are told apart, and the most facts kept of each.
const MAX_ARRIVALS: usize = 8;
const MAX_KEPT_FACTS: usize = 12;
/// The most facts that follow from the truth of a block's result.
const MAX_IMPLIED_FACTS: usize = 48;
/// How far ahead a panic is looked for.
const MAX_PANIC_DISTANCE: usize = 64;

pub struct OpenBlock {
    label: Label,
    mark: usize,
    /// Whether what follows it only panics.
    is_doomed: bool,
    arrivals: Vec<Arrival>,
}

struct Arrival {
    facts: Vec<Fact>,
    args: Vec<Operand>,
    forms: Vec<Option<Poly>>,
}

/// What holds on each of several paths: the weakest of the facts that differ only by a constant.
fn common<'a>(mut paths: impl Iterator<Item = &'a [Fact]>) -> Vec<Fact> {
    let mut common = paths.next().unwrap_or_default().to_vec();
    for path in paths {
        common.retain_mut(|fact| {
            let alike = path
                .iter()
                .filter(|other| other.poly.shape() == fact.poly.shape());
            let Some(best) = alike.min_by_key(|other| other.poly.constant_term()) else {
                return false;
            };
            if best.poly.constant_term() > fact.poly.constant_term() {
                *fact = best.clone();
            }
            true
        });
    }
    common
}

/// `doomed` are the blocks after which control only panics.
fn panics_within(
    code: &[Inst],
    at_end: bool,
    doomed: &mut Vec<Label>,
    distance: &mut usize,
) -> bool {
    for (position, inst) in code.iter().enumerate() {
        let Some(left) = distance.checked_sub(1) else {
            return false;
        };
        *distance = left;
        match &inst.op {
            Op::Panic { .. } => return true,
            Op::Break { label, .. } => return doomed.contains(label),
            op @ (Op::If { .. } | Op::Block { .. }) => {
                let mut all = panics_within(&code[position + 1..], at_end, doomed, distance);
                doomed.extend(if let Op::Block { label, .. } = op {
                    Some(*label).filter(|_| all)
                } else {
                    None
                });
                op.for_each_region(|inner| {
                    all = all && panics_within(inner, true, doomed, distance)
                });
                return all;
            }
            op if op.is_terminator() => return false,
            _ => {}
        }
    }
    at_end
}

impl Analyst<'_> {
    /// Says whether control reaches the end. `is_doomed` says whether it would then only panic.
    pub(super) fn region(&mut self, region: &mut [Inst], is_doomed: bool) -> bool {
        let mut rest = region;
        let mut goes_on = true;
        while goes_on && let Some((inst, later)) = rest.split_first_mut() {
            goes_on = match &mut inst.op {
                Op::If {
                    condition,
                    then,
                    otherwise,
                } => self.branch(
                    condition,
                    [otherwise, then],
                    self.only_panics(later, is_doomed),
                ),
                Op::Block { label, body } => self.block(
                    *label,
                    body,
                    &inst.results,
                    self.only_panics(later, is_doomed),
                ),
                Op::Loop {
                    label,
                    params,
                    init,
                    body,
                } => self.repeat(*label, params, init, body),
                Op::Break { label, args } => self.leave(*label, args),
                Op::Continue { label, args } => self.restart(*label, args),
                _ => {
                    self.straight(inst);
                    !inst.op.is_terminator()
                }
            };
            rest = later;
        }
        goes_on
    }

    /// Whether all ways through `code` end in a panic, given whether those that reach its end do.
    fn only_panics(&self, code: &[Inst], at_end: bool) -> bool {
        let doomed = self
            .blocks
            .iter()
            .filter(|open| open.is_doomed)
            .map(|open| open.label);
        panics_within(code, at_end, &mut doomed.collect(), &mut {
            MAX_PANIC_DISTANCE
        })
    }

    /// `arms` go by the truth that takes them.
    fn branch(&mut self, condition: &mut Operand, arms: [&mut Region; 2], is_doomed: bool) -> bool {
        let test = *condition;
        let panics = [0, 1].map(|side| self.only_panics(arms[side], is_doomed));
        let is_check = panics[0] != panics[1];
        let mut decided = self.truth(test);
        if is_check && decided.is_none() {
            let outcome = self.require(test, panics[0]);
            decided = self.solver.rely_if_reached(outcome).then_some(panics[0]);
        }
        let basis = if is_check {
            Basis::Implied
        } else {
            Basis::Branch
        };
        let mut ends = Vec::new();
        for (truth, arm) in [false, true].into_iter().zip(arms) {
            if decided == Some(!truth) {
                *condition = Operand::bool(!truth);
                continue;
            }
            let mark = self.solver.mark();
            if !panics[usize::from(truth)] {
                self.assume(test, truth, basis);
            }
            let goes_on = self.region(arm, is_doomed);
            let facts = self.solver.restore(mark);
            ends.extend(goes_on.then_some(facts));
        }
        for fact in common(ends.iter().map(Vec::as_slice)) {
            self.solver.reassume(fact);
        }
        !ends.is_empty()
    }

    fn leave(&mut self, label: Label, args: &[Operand]) -> bool {
        let position = self.blocks.iter().rposition(|open| open.label == label);
        let position = position.expect("a break names an enclosing block");
        let forms = args
            .iter()
            .map(|&arg| is_followed(self.function.type_of(arg)).then(|| self.form(arg)));
        let forms = forms.collect();
        let facts = self.solver.since(self.blocks[position].mark);
        let facts = facts[facts.len().saturating_sub(MAX_KEPT_FACTS)..].to_vec();
        self.blocks[position].arrivals.push(Arrival {
            facts,
            args: args.to_vec(),
            forms,
        });
        false
    }

    fn block(
        &mut self,
        label: Label,
        body: &mut [Inst],
        results: &[Value],
        is_doomed: bool,
    ) -> bool {
        let mark = self.solver.mark();
        self.blocks.push(OpenBlock {
            label,
            mark,
            is_doomed,
            arrivals: Vec::new(),
        });
        if self.region(body, is_doomed) && results.is_empty() {
            self.leave(label, &[]);
        }
        self.solver.restore(mark);
        let arrivals = self.blocks.pop().expect("blocks close in order").arrivals;
        if arrivals.len() > MAX_ARRIVALS {
            return true;
        }
        for (position, &result) in results.iter().enumerate() {
            let cases = arrivals.iter().map(|arrival| {
                Some(Case {
                    value: arrival.forms[position].clone()?,
                    facts: arrival.facts.clone(),
                })
            });
            if self.function.values[result] == Type::Bool {
                let implied = [false, true].map(|truth| self.implied(&arrivals, position, truth));
                self.implications.insert(result, implied);
            } else if let Some(form) = cases
                .collect::<Option<_>>()
                .and_then(|cases| self.one_of(cases))
            {
                self.forms.insert(result, form);
            }
        }
        for fact in common(arrivals.iter().map(|arrival| &arrival.facts[..])) {
            self.solver.reassume(fact);
        }
        !arrivals.is_empty()
    }

    /// What holds if the block's result at `position` has this truth.
    fn implied(&mut self, arrivals: &[Arrival], position: usize, truth: bool) -> Vec<Fact> {
        let mut paths = Vec::new();
        for arrival in arrivals {
            if self.truth(arrival.args[position]) != Some(!truth) {
                let mark = self.solver.mark();
                arrival
                    .facts
                    .iter()
                    .for_each(|fact| self.solver.reassume(fact.clone()));
                self.assume(arrival.args[position], truth, Basis::Branch);
                paths.push(self.solver.restore(mark));
            }
        }
        // These may come from other results' implications, and so could double at each block.
        let mut facts = common(paths.iter().map(Vec::as_slice));
        facts.split_off(facts.len().saturating_sub(MAX_IMPLIED_FACTS))
    }
}
