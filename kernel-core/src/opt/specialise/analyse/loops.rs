//! Guesses how a loop's parameters behave, and confirms each guess at every `Continue`.

use super::{Analyst, narrow_range};
use crate::analysis::{Interval, LoopInfo};
use crate::ir::*;
use crate::opt::specialise::solver::{Atom, Basis, Poly, Risk};

/// A counter that starts and stays within 32 bits takes no more steps than this.
const MAX_STEPS: i128 = 1 << 32;

/// Something that may hold of a parameter at the start of every turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Guess {
    /// Each turn adds the same to it.
    Steps,
    /// It fits 32 bits.
    Fits(Sign),
    NotNegative,
    NeverFalls,
    NeverRises,
}

pub struct OpenLoop {
    label: Label,
    /// Variables from this one on belong to one turn.
    pub first_variable: Atom,
    /// Each variable that counts steps, and what a turn adds to it.
    pub paces: Vec<(Atom, Poly)>,
    params: Vec<Param>,
}

struct Param {
    value: Value,
    position: usize,
    start: Poly,
    step: Option<Poly>,
    guesses: Vec<Guess>,
}

impl Analyst<'_> {
    fn may_guess(&self, param: Value, guess: Guess) -> bool {
        self.refuted
            .as_ref()
            .is_some_and(|refuted| !refuted.contains(&(param, guess)))
    }

    pub(super) fn repeat(
        &mut self,
        label: Label,
        values: &[Value],
        init: &[Operand],
        body: &mut [Inst],
    ) -> bool {
        let info = LoopInfo::new(label, values, init, body);
        let nexts = info.back_edges.first().copied().unwrap_or_default();
        let mut params = Vec::new();
        for (position, &value) in values.iter().enumerate().take(nexts.len()) {
            if matches!(self.function.values[value], Type::I32 | Type::I64)
                && self.sizes.contains(value)
            {
                let step = info
                    .likely_stride(position)
                    .filter(|_| self.may_guess(value, Guess::Steps));
                let step = step.map(|stride| match stride.op {
                    BinaryOp::Sub => self.form(stride.amount).negated(),
                    _ => self.form(stride.amount),
                });
                params.push(Param {
                    value,
                    position,
                    start: self.form(init[position]),
                    step,
                    guesses: Vec::new(),
                });
            }
        }
        // The counter that the loop tests comes first, so that the others are measured by it.
        let mut compared = Vec::new();
        walk(body, &mut |inst| {
            if let Op::Compare(_, a, b) = inst.op {
                compared.extend([a, b]);
            }
        });
        params.sort_by_key(|param| {
            let names = [param.value.into(), nexts[param.position]];
            compared
                .iter()
                .position(|operand| names.contains(operand))
                .unwrap_or(usize::MAX)
        });
        let mark = self.solver.mark();
        let mut open = OpenLoop {
            label,
            first_variable: self.solver.next_variable(),
            paces: Vec::new(),
            params: Vec::new(),
        };
        for mut param in params {
            if let Some(form) = self.start_param(&mut param, &mut open.paces) {
                self.forms.insert(param.value, form);
                open.params.push(param);
            }
        }
        self.loops.push(open);
        self.region(body, false);
        self.loops.pop();
        self.solver.restore(mark);
        false
    }

    /// Gives a parameter's form, and assumes the guesses that hold at the start.
    fn start_param(&mut self, param: &mut Param, paces: &mut Vec<(Atom, Poly)>) -> Option<Poly> {
        let turns = paces.iter().find(|(_, pace)| pace.as_constant() == Some(1));
        if let (Some(step), Some(&(turns, _))) = (&param.step, turns) {
            param.guesses.push(Guess::Steps);
            return param.start.clone().plus_product(step, &turns.into());
        }
        let sign = [Sign::Signed, Sign::Unsigned].into_iter().find(|&sign| {
            self.may_guess(param.value, Guess::Fits(sign))
                && self.is_within(&param.start, narrow_range(sign))
        })?;
        let narrow = narrow_range(sign);
        // What a step is a multiple of, with the step's sign.
        let unit = param.step.clone().and_then(|step| {
            let mut units = [step.content(), -step.content()]
                .into_iter()
                .filter(|&unit| unit != 0);
            units.find_map(|unit| {
                let pace = step.over(&Poly::constant(unit))?;
                self.is_within(&pace, Interval::new(0, MAX_STEPS))
                    .then_some((unit, pace))
            })
        });
        let mut wanted = vec![Guess::NotNegative];
        let form = match unit {
            Some((unit, pace)) => {
                let atom = self.solver.next_variable();
                let steps = self.solver.variable(Interval::new(0, MAX_STEPS));
                self.solver.define(&Poly::default(), &steps, Basis::Implied);
                let form = param.start.plus(&steps.scaled(unit)?)?;
                paces.push((atom, pace));
                param.guesses.push(Guess::Steps);
                wanted.retain(|_| unit < 0);
                let room = match unit > 0 {
                    true => form.clone().negated().plus_constant(narrow.high),
                    false => form.clone().plus_constant(-narrow.low),
                };
                self.solver.assume(room, Basis::Loose);
                form
            }
            None => {
                wanted.extend([Guess::NeverFalls, Guess::NeverRises]);
                self.solver.variable(narrow)
            }
        };
        param.guesses.push(Guess::Fits(sign));
        self.findings.counters.insert(param.value, sign);
        for guess in wanted {
            if self.may_guess(param.value, guess)
                && self.holds(guess, param, &param.start)
                && let Some(fact) = margin(guess, param, &form)
            {
                self.solver.assume(fact, Basis::Implied);
                param.guesses.push(guess);
            }
        }
        Some(form)
    }

    /// Whether a guess holds for a turn that starts with `form`.
    fn holds(&mut self, guess: Guess, param: &Param, form: &Poly) -> bool {
        match guess {
            Guess::Steps => {
                let expected = param
                    .step
                    .as_ref()
                    .and_then(|step| self.forms[&param.value].plus(step));
                expected.as_ref() == Some(form)
            }
            Guess::Fits(sign) => self.is_within(form, narrow_range(sign)),
            _ => margin(guess, param, form).is_some_and(|goal| {
                let outcome = self.solver.solve(&goal, Risk::Roomy);
                self.solver.rely_on(outcome)
            }),
        }
    }

    pub(super) fn restart(&mut self, label: Label, args: &[Operand]) -> bool {
        let position = self.loops.iter().rposition(|open| open.label == label);
        let position = position.expect("a continue names an enclosing loop");
        let params = std::mem::take(&mut self.loops[position].params);
        for param in &params {
            let next = self.form(args[param.position]);
            for &guess in &param.guesses {
                if !self.holds(guess, param, &next) {
                    let refuted = self.refuted.as_mut().expect("it was guessed");
                    refuted.insert((param.value, guess));
                    if guess == Guess::Steps {
                        break;
                    }
                }
            }
        }
        self.loops[position].params = params;
        false
    }
}

/// What is not negative if a guess about order holds of `form`.
fn margin(guess: Guess, param: &Param, form: &Poly) -> Option<Poly> {
    match guess {
        Guess::NeverFalls => form.minus(&param.start),
        Guess::NeverRises => param.start.minus(form),
        _ => Some(form.clone()),
    }
}
