//! Simplifies branches and blocks.

use super::loops::OpenLoop;
use super::value_table::ValueTable;
use super::{Simplifier, restructure};
use crate::analysis::{Interval, exits};
use crate::ir::*;
use crate::opt::edit;

/// A point of the walk that a construct starts at.
#[derive(Clone, Copy)]
pub struct Checkpoint {
    code: usize,
    table: usize,
    memory: usize,
    /// Values born before this are defined outside the construct.
    time: usize,
}

/// A construct around the code at hand.
pub struct Open {
    /// A block has none until its first break, so the code before that stays outside it.
    pub start: Option<Checkpoint>,
    pub kind: Construct,
}

pub enum Construct {
    Arm,
    Block(OpenBlock),
    Loop(OpenLoop),
}

pub struct OpenBlock {
    label: Label,
    results: Vec<Value>,
    /// The `Break` that directly follows the block, which its own breaks can do instead.
    followed_by: Option<(Label, Vec<Operand>)>,
    breaks: usize,
    /// For each result, unless no break has set it.
    arrivals: Vec<Option<Arrivals>>,
}

/// What all values that arrive at one result have in common.
#[derive(Clone, Copy)]
struct Arrivals {
    name: Option<Operand>,
    bounds: Option<Interval>,
    origin: Option<Operand>,
}

impl Arrivals {
    fn of(table: &ValueTable, name: Operand) -> Arrivals {
        let is_pointer = table.type_of(name) == Type::Ptr;
        Arrivals {
            name: Some(name),
            bounds: table.interval(name),
            origin: is_pointer.then(|| table.underlying_object(name)),
        }
    }

    fn merge(self, other: Arrivals, ty: Type) -> Arrivals {
        Arrivals {
            name: self.name.filter(|_| self.name == other.name),
            bounds: Interval::union(self.bounds, other.bounds, ty),
            origin: self.origin.filter(|_| self.origin == other.origin),
        }
    }
}

impl Simplifier<'_> {
    pub(super) fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            code: self.out.len(),
            table: self.table.mark(),
            memory: self.memory.mark(),
            time: self.table.now(),
        }
    }

    /// Takes the code since `start`, and forgets what it taught.
    pub(super) fn close(&mut self, start: Checkpoint) -> Region {
        self.table.restore(start.table);
        self.memory.restore(start.memory);
        self.out.split_off(start.code)
    }

    pub(super) fn visit_if(&mut self, condition: Operand, then: Region, otherwise: Region) -> bool {
        let (condition, site) = (self.resolve(condition), self.site);
        match (condition, self.table.definition(condition)) {
            (Operand::Const(_, 1), _) => return self.region(then),
            (Operand::Const(..) | Operand::Undef(_), _) => return self.region(otherwise),
            (_, Some(&Op::Binary(BinaryOp::Xor, inner, Operand::Const(_, 1)))) => {
                return self.visit_if(inner, otherwise, then);
            }
            _ => {}
        }
        // An arm that exits goes first, so that the other can continue the enclosing region.
        let truth = !(exits(&otherwise) && (!exits(&then) || otherwise.len() < then.len()));
        let (first, second) = if truth {
            (then, otherwise)
        } else {
            (otherwise, then)
        };
        let (first, first_goes_on) = self.arm(condition, truth, first);
        if !first_goes_on {
            self.guard(condition, truth, first, site);
            return self.region(second);
        }
        let (second, second_goes_on) = self.arm(condition, !truth, second);
        if !second_goes_on {
            self.guard(condition, !truth, second, site);
            self.may_find_more |= !first.is_empty();
            self.out.extend(first);
        } else if !(first.is_empty() && second.is_empty()) {
            self.out
                .push(edit::branch(condition, truth, first, second, site));
        }
        true
    }

    fn guard(&mut self, condition: Operand, truth: bool, arm: Region, site: SiteId) {
        self.out
            .push(edit::branch(condition, truth, arm, Region::new(), site));
        self.table.assume(condition, !truth);
    }

    fn arm(&mut self, condition: Operand, truth: bool, region: Region) -> (Region, bool) {
        if region.is_empty() {
            return (region, true);
        }
        let start = self.checkpoint();
        self.open.push(Open {
            start: Some(start),
            kind: Construct::Arm,
        });
        // A panic's arguments gain nothing from being sharpened, and most arms are just that.
        if !matches!(region[0].op, Op::Panic { .. } | Op::Unreachable) {
            self.table.assume(condition, truth);
        }
        let goes_on = self.region(region);
        self.open.pop();
        (self.close(start), goes_on)
    }

    pub(super) fn visit_block(
        &mut self,
        label: Label,
        body: Region,
        results: Vec<Value>,
        next: Option<&Inst>,
    ) -> bool {
        let site = self.site;
        let followed_by = match next {
            Some(Inst {
                op: Op::Break { label, args },
                ..
            }) => Some((*label, args.clone())),
            _ => None,
        };
        let arrivals = vec![None; results.len()];
        let kind = Construct::Block(OpenBlock {
            label,
            results,
            followed_by,
            breaks: 0,
            arrivals,
        });
        self.open.push(Open { start: None, kind });
        let goes_on = self.region(body);
        let Some(Open {
            start: Some(start),
            kind: Construct::Block(block),
        }) = self.open.pop()
        else {
            return goes_on;
        };
        let mut body = self.close(start);
        let was_trivial = body.len() == 1 && matches!(body[0].op, Op::Break { .. });
        if let Some(values) =
            restructure::dissolve_block(&mut body, label, block.breaks, block.results.is_empty())
        {
            block
                .results
                .iter()
                .zip(values)
                .for_each(|(&result, value)| self.replace(result, value));
            self.may_find_more |= !was_trivial;
            self.out.extend(body);
        } else {
            for (&result, arrivals) in block.results.iter().zip(block.arrivals) {
                self.define_result(result, arrivals, start);
            }
            self.out.push(edit::block(label, body, block.results, site));
        }
        true
    }

    fn define_result(&mut self, result: Value, arrivals: Option<Arrivals>, start: Checkpoint) {
        let Some(Arrivals {
            name,
            bounds,
            origin,
        }) = arrivals
        else {
            return self.replace(result, Operand::Undef(self.table.function.values[result]));
        };
        match name.filter(|&name| self.table.birth(name) < start.time) {
            Some(name) => self.replace(result, name),
            None => self.table.define_with(result, bounds, origin),
        }
    }

    pub(super) fn visit_break(&mut self, label: Label, mut args: Vec<Operand>) -> bool {
        args.iter_mut().for_each(|arg| *arg = self.rename(*arg));
        let is_target =
            |open: &Open| matches!(&open.kind, Construct::Block(block) if block.label == label);
        let position = self
            .open
            .iter()
            .rposition(is_target)
            .expect("a break names an enclosing block");
        let here = self.checkpoint();
        let (outer, inner) = self.open.split_at_mut(position + 1);
        let Open {
            start,
            kind: Construct::Block(block),
        } = &mut outer[position]
        else {
            unreachable!("it was found as a block");
        };
        if let Some((next, template)) = &block.followed_by {
            let passed = |&operand: &Operand| {
                let position = block
                    .results
                    .iter()
                    .position(|&result| operand == result.into());
                position.map_or(operand, |position| args[position])
            };
            let (next, args) = (*next, template.iter().map(passed).collect());
            return self.visit_break(next, args);
        }
        start.get_or_insert_with(|| inner.iter().find_map(|open| open.start).unwrap_or(here));
        block.breaks += 1;
        for (arrivals, arg) in block.arrivals.iter_mut().zip(&mut args) {
            if !matches!(arg, Operand::Undef(_)) {
                let new = Arrivals::of(&self.table, *arg);
                *arrivals =
                    Some(arrivals.map_or(new, |old| old.merge(new, self.table.type_of(*arg))));
                *arg = self.table.sharpen(*arg);
            }
        }
        self.out.push(edit::break_to(label, args, self.site));
        false
    }
}
