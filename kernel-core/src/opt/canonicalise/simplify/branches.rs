//! Simplifies branches and blocks, like LLVM's `SimplifyCFG`.
//!
//! A branch on a constant is replaced by its arm. If one arm exits, the other moves out into the
//! enclosing region, where the condition is then known. A block result that every break sets to the
//! same outer value is that value; any other keeps the union of the incoming ranges.
//!
//! ```text
//! if %c { store %p, 1 } else { return }     =>     if %c {} else { return }
//!                                                  store %p, 1
//! ```

use super::loops::OpenLoop;
use super::value_table::ValueTable;
use super::{Simplifier, restructure};
use crate::analysis::{Interval, exits};
use crate::ir::*;
use crate::opt::edit;

/// The state of the walk at the start of a construct.
#[derive(Clone, Copy)]
pub struct Checkpoint {
    code: usize,
    table: usize,
    memory: usize,
    /// Values of a lower rank are defined outside the construct.
    rank: usize,
}

/// A construct that encloses the current instruction.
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
    /// The `Break` that directly follows the block, whose target the block's own breaks can jump
    /// to.
    followed_by: Option<(Label, Vec<Operand>)>,
    breaks: usize,
    /// For each result, unless no break has set it.
    incoming: Vec<Option<Incoming>>,
}

/// What all the values that breaks pass to one block result have in common.
#[derive(Clone, Copy)]
struct Incoming {
    value: Option<Operand>,
    interval: Option<Interval>,
    object: Option<Operand>,
}

impl Incoming {
    fn of(table: &ValueTable, value: Operand) -> Incoming {
        let is_pointer = table.type_of(value) == Type::Ptr;
        Incoming {
            value: Some(value),
            interval: table.interval(value),
            object: is_pointer.then(|| table.underlying_object(value)),
        }
    }

    fn merge(self, other: Incoming, ty: Type) -> Incoming {
        Incoming {
            value: self.value.filter(|_| self.value == other.value),
            interval: Interval::union(self.interval, other.interval, ty),
            object: self.object.filter(|_| self.object == other.object),
        }
    }
}

impl Simplifier<'_> {
    pub(super) fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            code: self.out.len(),
            table: self.table.mark(),
            memory: self.memory.mark(),
            rank: self.table.next_rank(),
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
        let (first, first_falls_through) = self.arm(condition, truth, first);
        if !first_falls_through {
            self.emit_exit(condition, truth, first, site);
            return self.region(second);
        }
        let (second, second_falls_through) = self.arm(condition, !truth, second);
        if !second_falls_through {
            self.emit_exit(condition, !truth, second, site);
            self.may_find_more |= !first.is_empty();
            self.out.extend(first);
        } else if !(first.is_empty() && second.is_empty()) {
            self.out
                .push(edit::branch(condition, truth, first, second, site));
        }
        true
    }

    /// Appends a conditional exit, and assumes from here on that it was not taken.
    fn emit_exit(&mut self, condition: Operand, truth: bool, arm: Region, site: SiteId) {
        self.out
            .push(edit::branch(condition, truth, arm, Region::new(), site));
        self.table.assume(condition, !truth);
    }

    /// Simplifies an arm under its condition, and also returns whether it falls through.
    fn arm(&mut self, condition: Operand, truth: bool, region: Region) -> (Region, bool) {
        if region.is_empty() {
            return (region, true);
        }
        let start = self.checkpoint();
        self.open.push(Open {
            start: Some(start),
            kind: Construct::Arm,
        });
        // Most arms only panic, and assuming the condition there would cost time for nothing.
        if !matches!(region[0].op, Op::Panic { .. } | Op::Unreachable) {
            self.table.assume(condition, truth);
        }
        let falls_through = self.region(region);
        self.open.pop();
        (self.close(start), falls_through)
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
        let incoming = vec![None; results.len()];
        let kind = Construct::Block(OpenBlock {
            label,
            results,
            followed_by,
            breaks: 0,
            incoming,
        });
        self.open.push(Open { start: None, kind });
        let falls_through = self.region(body);
        let Some(Open {
            start: Some(start),
            kind: Construct::Block(block),
        }) = self.open.pop()
        else {
            return falls_through;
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
            for (&result, incoming) in block.results.iter().zip(block.incoming) {
                self.define_result(result, incoming, start);
            }
            self.out.push(edit::block(label, body, block.results, site));
        }
        true
    }

    fn define_result(&mut self, result: Value, incoming: Option<Incoming>, start: Checkpoint) {
        let Some(Incoming {
            value,
            interval,
            object,
        }) = incoming
        else {
            return self.replace(result, Operand::Undef(self.table.function.values[result]));
        };
        match value.filter(|&value| self.table.rank(value) < start.rank) {
            Some(value) => self.replace(result, value),
            None => self.table.define_with(result, interval, object),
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
        for (incoming, arg) in block.incoming.iter_mut().zip(&mut args) {
            if !matches!(arg, Operand::Undef(_)) {
                let new = Incoming::of(&self.table, *arg);
                *incoming =
                    Some(incoming.map_or(new, |old| old.merge(new, self.table.type_of(*arg))));
                *arg = self.table.refine(*arg);
            }
        }
        self.out.push(edit::break_to(label, args, self.site));
        false
    }
}
