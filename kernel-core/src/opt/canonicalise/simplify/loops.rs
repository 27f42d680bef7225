//! Simplifies loops, using what earlier walks of the function proved about their parameters.
//!
//! A forward walk meets a loop's parameters before its back edges, so on the first walk it knows
//! nothing about them. At each back edge it records a [`Recurrence`] for each parameter, and the
//! next walk starts the loop from that. It can then remove a parameter that never changes, merge
//! congruent induction variables, and bound a monotonic one by its start.
//!
//! ```text
//! loop (i = s, j = s, k = c) {                 loop (i = s) {
//!     if i >= n { break }                          if i >= n { break }
//!     if j < s { panic }                 =>        use(i, c)
//!     use(j, k)                                    continue (i + 1)
//!     continue (i + 1, j + 1, k)               }
//! }
//! ```
//!
//! Strides are matched by the induction variable analysis, but one back edge at a time. Its
//! `LoopInfo` needs a whole loop, and here the body is only half rebuilt. The other properties
//! depend on the conditions that hold at the back edge, which only the simplifier knows.

use rustc_hash::FxHashMap;

use super::branches::{Construct, Open};
use super::value_table::ValueTable;
use super::{Simplifier, restructure};
use crate::analysis::{Interval, Stride, is_bounded};
use crate::ir::*;
use crate::opt::edit;

const SIGNS: [Sign; 2] = [Sign::Unsigned, Sign::Signed];

/// What earlier walks of a function proved about its loops' parameters.
#[derive(Default)]
pub struct Recurrences(FxHashMap<Value, Recurrence>);

/// How the back edges of a loop update one parameter.
#[derive(Clone, Copy)]
struct Recurrence {
    /// The bounds of the values that they pass.
    bounds: Option<Interval>,
    properties: Properties,
}

/// What holds on every back edge.
#[derive(Clone, Copy, Default, PartialEq)]
struct Properties {
    is_invariant: bool,
    keeps_object: bool,
    /// For each of [`SIGNS`].
    never_decreases: [bool; 2],
    never_increases: [bool; 2],
    /// Only a constant stride is recorded.
    stride: Option<Stride>,
}

impl Recurrence {
    /// Describes one back edge, which passes `next` to a parameter that started as `init`.
    fn of(table: &ValueTable, param: Value, init: Operand, next: Operand) -> Recurrence {
        let stride = (table.definition(next))
            .and_then(|update| Stride::of_update(param, update))
            .filter(|stride| matches!(stride.amount, Operand::Const(..)));
        let (ty, param) = (table.function.values[param], Operand::Value(param));
        let is_number = ty.is_integer() && is_bounded(ty);
        let properties = Properties {
            is_invariant: next == param || next == init,
            keeps_object: ty == Type::Ptr
                && [
                    table.underlying_object(param),
                    table.underlying_object(init),
                ]
                .contains(&table.underlying_object(next)),
            never_decreases: SIGNS.map(|sign| is_number && table.proves(sign, param, 0, next)),
            never_increases: SIGNS.map(|sign| is_number && table.proves(sign, next, 0, param)),
            stride,
        };
        Recurrence {
            bounds: table.interval(next),
            properties,
        }
    }

    /// Keeps what holds on both back edges.
    fn merge(self, other: Recurrence, ty: Type) -> Recurrence {
        let (a, b) = (self.properties, other.properties);
        let both = |a: [bool; 2], b: [bool; 2]| [a[0] && b[0], a[1] && b[1]];
        let properties = Properties {
            is_invariant: a.is_invariant && b.is_invariant,
            keeps_object: a.keeps_object && b.keeps_object,
            never_decreases: both(a.never_decreases, b.never_decreases),
            never_increases: both(a.never_increases, b.never_increases),
            stride: a.stride.filter(|_| a.stride == b.stride),
        };
        Recurrence {
            bounds: Interval::union(self.bounds, other.bounds, ty),
            properties,
        }
    }
}

pub struct OpenLoop {
    label: Label,
    params: Vec<Value>,
    init: Vec<Operand>,
    /// For each parameter; `None` before the first back edge.
    recurrences: Option<Vec<Recurrence>>,
}

impl Simplifier<'_> {
    pub(super) fn visit_loop(
        &mut self,
        label: Label,
        params: Vec<Value>,
        mut init: Vec<Operand>,
        body: Region,
    ) -> bool {
        let site = self.site;
        init.iter_mut()
            .for_each(|operand| *operand = self.resolve(*operand));
        self.memory.enter_loop(&body);
        let start = self.checkpoint();
        for position in 0..params.len() {
            self.define_param(&params[..=position], &init);
        }
        self.open.push(Open {
            start: Some(start),
            kind: Construct::Loop(OpenLoop {
                label,
                params,
                init,
                recurrences: None,
            }),
        });
        self.region(body);
        let Some(Open {
            kind:
                Construct::Loop(OpenLoop {
                    params,
                    init,
                    recurrences,
                    ..
                }),
            ..
        }) = self.open.pop()
        else {
            unreachable!("constructs close in order");
        };
        let mut body = self.close(start);
        let Some(recurrences) = recurrences else {
            self.out
                .push(edit::bind(self.table.function, params, init, site));
            self.out.extend(body);
            self.may_find_more = true;
            return false;
        };
        for (&param, recurrence) in params.iter().zip(recurrences) {
            // Bounds can shrink by one on every walk, so a change in them alone asks for no more walks.
            let summary =
                |recurrence: Recurrence| (recurrence.properties, recurrence.bounds.is_some());
            let old = self.recurrences.0.insert(param, recurrence);
            self.may_find_more |= old.map(summary).unwrap_or_default() != summary(recurrence);
        }
        restructure::bring_jump_last(&mut body, label);
        self.out.push(edit::statement(
            Op::Loop {
                label,
                params,
                init,
                body,
            },
            site,
        ));
        false
    }

    /// Defines the last of `params`, which may be congruent to an earlier one.
    fn define_param(&mut self, params: &[Value], inits: &[Operand]) {
        let (&param, earlier) = params.split_last().expect("at least one");
        let (init, ty) = (inits[earlier.len()], self.table.function.values[param]);
        let Some(&Recurrence { bounds, properties }) = self.recurrences.0.get(&param) else {
            return self.table.define(param);
        };
        let bounds = Interval::union(bounds, self.table.interval(init), ty);
        self.table.define_with(
            param,
            bounds,
            properties
                .keeps_object
                .then(|| self.table.underlying_object(init)),
        );
        let is_congruent = |&(other, &start): &(&Value, &Operand)| {
            properties.stride.is_some()
                && start == init
                && self
                    .recurrences
                    .0
                    .get(other)
                    .is_some_and(|other| other.properties.stride == properties.stride)
        };
        if properties.is_invariant {
            self.replace(param, init);
        } else if let Some((&congruent, _)) = earlier.iter().zip(inits).find(is_congruent) {
            self.replace(param, self.rename(congruent.into()));
        } else if !matches!(init, Operand::Undef(_)) {
            for (position, sign) in SIGNS.into_iter().enumerate() {
                if properties.never_decreases[position] {
                    self.table.assume_at_most(sign, init, 0, param.into());
                }
                if properties.never_increases[position] {
                    self.table.assume_at_most(sign, param.into(), 0, init);
                }
            }
        }
    }

    pub(super) fn visit_continue(&mut self, label: Label, mut args: Vec<Operand>) -> bool {
        args.iter_mut().for_each(|arg| *arg = self.rename(*arg));
        let target = self
            .open
            .iter_mut()
            .rev()
            .find_map(|open| match &mut open.kind {
                Construct::Loop(target) if target.label == label => Some(target),
                _ => None,
            });
        let target = target.expect("a continue names an enclosing loop");
        let table = &self.table;
        let recurrence = |(position, &arg): (usize, &Operand)| {
            let param = target.params[position];
            let next = if matches!(arg, Operand::Undef(_)) {
                param.into()
            } else {
                arg
            };
            let new = Recurrence::of(table, param, target.init[position], next);
            target.recurrences.as_ref().map_or(new, |old| {
                old[position].merge(new, table.function.values[param])
            })
        };
        target.recurrences = Some(args.iter().enumerate().map(recurrence).collect());
        self.out
            .push(edit::statement(Op::Continue { label, args }, self.site));
        false
    }
}
