//! Simplifies loops. One walk learns how each parameter changes, and the next relies on it.

use rustc_hash::FxHashMap;

use super::control::{Construct, Open};
use super::facts::Facts;
use super::{Simplifier, shape};
use crate::analysis::{Interval, is_bounded};
use crate::ir::*;
use crate::opt::edit;

const SIGNS: [Sign; 2] = [Sign::Unsigned, Sign::Signed];

/// What earlier walks of a function showed of its loops' parameters.
#[derive(Default)]
pub struct Trends(FxHashMap<Value, Trend>);

/// How every `Continue` changes a parameter.
#[derive(Clone, Copy)]
struct Trend {
    bounds: Option<Interval>,
    habits: Habits,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Habits {
    keeps_value: bool,
    keeps_origin: bool,
    /// For each of [`SIGNS`].
    never_falls: [bool; 2],
    never_rises: [bool; 2],
    /// The constant that is added to it.
    step: Option<u128>,
}

impl Trend {
    fn of(facts: &Facts, param: Value, init: Operand, next: Operand) -> Trend {
        let (ty, param) = (facts.function.values[param], Operand::Value(param));
        let is_number = ty.is_integer() && is_bounded(ty);
        let step = match facts.definition(next) {
            Some(&Op::Binary(BinaryOp::Add, from, Operand::Const(_, step))) if from == param => {
                Some(step)
            }
            _ => None,
        };
        let habits = Habits {
            keeps_value: next == param || next == init,
            keeps_origin: ty == Type::Ptr
                && [facts.origin(param), facts.origin(init)].contains(&facts.origin(next)),
            never_falls: SIGNS.map(|sign| is_number && facts.proves(sign, param, 0, next)),
            never_rises: SIGNS.map(|sign| is_number && facts.proves(sign, next, 0, param)),
            step,
        };
        Trend {
            bounds: facts.bounds(next),
            habits,
        }
    }

    fn merge(self, other: Trend, ty: Type) -> Trend {
        let (a, b) = (self.habits, other.habits);
        let both = |a: [bool; 2], b: [bool; 2]| [a[0] && b[0], a[1] && b[1]];
        let habits = Habits {
            keeps_value: a.keeps_value && b.keeps_value,
            keeps_origin: a.keeps_origin && b.keeps_origin,
            never_falls: both(a.never_falls, b.never_falls),
            never_rises: both(a.never_rises, b.never_rises),
            step: a.step.filter(|_| a.step == b.step),
        };
        Trend {
            bounds: Interval::union(self.bounds, other.bounds, ty),
            habits,
        }
    }
}

pub struct OpenLoop {
    label: Label,
    params: Vec<Value>,
    init: Vec<Operand>,
    /// For each parameter; `None` before the first `Continue`.
    trends: Option<Vec<Trend>>,
}

impl Simplifier<'_> {
    pub(super) fn repeat(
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
                trends: None,
            }),
        });
        self.region(body);
        let Some(Open {
            kind:
                Construct::Loop(OpenLoop {
                    params,
                    init,
                    trends,
                    ..
                }),
            ..
        }) = self.open.pop()
        else {
            unreachable!("constructs close in order");
        };
        let mut body = self.close(start);
        let Some(trends) = trends else {
            self.out
                .push(edit::bind(self.facts.function, params, init, site));
            self.out.extend(body);
            self.unsettled = true;
            return false;
        };
        for (&param, trend) in params.iter().zip(trends) {
            // Bounds can shrink by one at each walk for ever, so only having any counts as news.
            let news = |trend: Trend| (trend.habits, trend.bounds.is_some());
            let old = self.trends.0.insert(param, trend);
            self.unsettled |= old.map(news).unwrap_or_default() != news(trend);
        }
        shape::bring_jump_last(&mut body, label);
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

    /// Defines the last of `params`.
    fn define_param(&mut self, params: &[Value], inits: &[Operand]) {
        let (&param, earlier) = params.split_last().expect("at least one");
        let (init, ty) = (inits[earlier.len()], self.facts.function.values[param]);
        let Some(&Trend { bounds, habits }) = self.trends.0.get(&param) else {
            return self.facts.define(param);
        };
        let bounds = Interval::union(bounds, self.facts.bounds(init), ty);
        self.facts.define_within(
            param,
            bounds,
            habits.keeps_origin.then(|| self.facts.origin(init)),
        );
        let in_step = |&(other, &start): &(&Value, &Operand)| {
            habits.step.is_some()
                && start == init
                && self
                    .trends
                    .0
                    .get(other)
                    .is_some_and(|other| other.habits.step == habits.step)
        };
        if habits.keeps_value {
            self.replace(param, init);
        } else if let Some((&twin, _)) = earlier.iter().zip(inits).find(in_step) {
            self.replace(param, self.rename(twin.into()));
        } else if !matches!(init, Operand::Undef(_)) {
            for (position, sign) in SIGNS.into_iter().enumerate() {
                if habits.never_falls[position] {
                    self.facts.assume_at_most(sign, init, 0, param.into());
                }
                if habits.never_rises[position] {
                    self.facts.assume_at_most(sign, param.into(), 0, init);
                }
            }
        }
    }

    pub(super) fn restart(&mut self, label: Label, mut args: Vec<Operand>) -> bool {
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
        let facts = &self.facts;
        let trend = |(position, &arg): (usize, &Operand)| {
            let param = target.params[position];
            let next = if matches!(arg, Operand::Undef(_)) {
                param.into()
            } else {
                arg
            };
            let new = Trend::of(facts, param, target.init[position], next);
            target.trends.as_ref().map_or(new, |old| {
                old[position].merge(new, facts.function.values[param])
            })
        };
        target.trends = Some(args.iter().enumerate().map(trend).collect());
        self.out
            .push(edit::statement(Op::Continue { label, args }, self.site));
        false
    }
}
