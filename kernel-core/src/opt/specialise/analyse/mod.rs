//! One walk over a kernel's entry, which follows each integer as a polynomial.
//!
//! An integer's *form* equals it modulo 2 to the power of its width, which wrapping arithmetic
//! preserves for nothing. Only where a number is compared, divided, widened or used as an index must
//! the form be shown to lie in a range, and so to be the number itself.

mod conditions;
mod control;
mod inputs;
mod loops;
mod numbers;
mod offsets;

use rustc_hash::{FxHashMap, FxHashSet};

use super::addends::Addends;
use super::sizes::Sizes;
use super::solver::{Basis, Case, Fact, Poly, Solver};
use crate::analysis::Interval;
use crate::ir::*;
use crate::{GuardStep, abi};
pub use inputs::Launch;

/// Each attempt drops the guesses about loops that the last one refuted. The final one makes none.
const ATTEMPTS: usize = 5;
/// The most conditions that proofs may leave to the guard. If it is then too long, the next is tried.
const CLAUSE_LIMITS: [usize; 3] = [64, 16, 4];

/// The 32-bit readings of a number. The signed one leaves out `MIN`, whose negation does not fit.
fn narrow_range(sign: Sign) -> Interval {
    match sign {
        Sign::Signed => Interval::new(-i128::from(i32::MAX), i32::MAX.into()),
        Sign::Unsigned => Interval::new(0, u32::MAX.into()),
    }
}

fn is_followed(ty: Type) -> bool {
    ty.is_integer() && ty != Type::I128
}

/// How the 64-bit operands of an instruction are known to fit 32 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    As(Sign),
    /// In both readings.
    Natural,
}

/// How an offset's index, less its `addend`, fits 32 bits.
#[derive(Clone, Copy)]
pub struct Index {
    pub sign: Sign,
    /// Zero, or what [`Addends`] says.
    pub addend: i64,
    /// Whether it changes by the same `i32` at each turn of the innermost loop, and fits in the first.
    pub is_steady: bool,
}

/// What holds in every launch that passes the guard. Instructions go by their results.
#[derive(Default)]
pub struct Findings {
    /// Tests whose answer is known.
    pub truths: FxHashMap<Value, bool>,
    pub fits: FxHashMap<Value, Fit>,
    pub indices: FxHashMap<Value, Index>,
    /// Loop parameters that fit 32 bits.
    pub counters: FxHashMap<Value, Sign>,
}

/// Gives a constant condition to each check of `function` that cannot fail if the guard passes.
pub fn analyse(
    function: &mut Function,
    params: &[KernelParam],
    addends: &Addends,
    launch: Launch,
) -> Option<(Findings, Vec<GuardStep>)> {
    let arguments = inputs::arguments(function, params, &abi::param_offsets(params).0);
    let sizes = Sizes::find(function, |value| arguments.contains_key(&value));
    let analyse_within = |most_clauses| {
        let mut refuted = FxHashSet::default();
        for attempt in 1..=ATTEMPTS {
            let known = refuted.len();
            let mut analyst = Analyst {
                function,
                arguments: &arguments,
                sizes: &sizes,
                launch,
                refuted: (attempt < ATTEMPTS).then_some(&mut refuted),
                solver: Solver::new(most_clauses),
                forms: FxHashMap::default(),
                readings: FxHashMap::default(),
                tests: FxHashMap::default(),
                residues: FxHashSet::default(),
                implications: FxHashMap::default(),
                queries: FxHashMap::default(),
                addends,
                blocks: Vec::new(),
                loops: Vec::new(),
                findings: Findings::default(),
            };
            let mut body = function.body.clone();
            analyst.enter();
            analyst.region(&mut body, false);
            let (findings, solver) = (analyst.findings, analyst.solver);
            if refuted.len() == known {
                return Some((body, findings, solver.steps()?));
            }
        }
        unreachable!("the last attempt guesses nothing")
    };
    let (body, findings, guard) = CLAUSE_LIMITS.into_iter().find_map(analyse_within)?;
    function.body = body;
    Some((findings, guard))
}

struct Analyst<'a> {
    function: &'a Function,
    /// The values that the host passes.
    arguments: &'a FxHashMap<Value, inputs::Argument>,
    sizes: &'a Sizes,
    launch: Launch,
    /// `None` if nothing may be guessed.
    refuted: Option<&'a mut FxHashSet<(Value, loops::Guess)>>,
    solver: Solver,
    forms: FxHashMap<Value, Poly>,
    /// A variable for a value, read with a sign, whose form could not be shown to be that.
    readings: FxHashMap<(Value, Sign), Poly>,
    /// The operation that gives each `Bool`.
    tests: FxHashMap<Value, Op>,
    /// The remainders and masked bits of numbers that the host cannot work out.
    residues: FxHashSet<Operand>,
    /// What holds if a `Bool` that a block gave is false, and if it is true.
    implications: FxHashMap<Value, [Vec<Fact>; 2]>,
    queries: FxHashMap<Query, Poly>,
    addends: &'a Addends,
    blocks: Vec<control::OpenBlock>,
    loops: Vec<loops::OpenLoop>,
    findings: Findings,
}

impl Analyst<'_> {
    /// Follows an instruction that has no regions and does not jump.
    fn straight(&mut self, inst: &Inst) {
        let [result] = inst.results[..] else { return };
        let ty = self.function.values[result];
        match inst.op {
            _ if self.arguments.contains_key(&result) => self.argument(result),
            Op::Offset { index, .. } => _ = self.offset(result, index),
            Op::Cast(Cast::IntToFloat(sign), a) => self.note_fit(result, &[a], sign),
            _ if ty == Type::Bool => self.test(result, &inst.op),
            _ if is_followed(ty) => {
                if let Op::Binary(BinaryOp::Rem(_) | BinaryOp::And, a, _) = inst.op
                    && !self.form(a).is_uniform()
                {
                    self.residues.insert(result.into());
                }
                if let Some(form) = self.number(result, &inst.op, ty) {
                    self.forms.insert(result, form);
                }
            }
            _ => {}
        }
    }

    /// The form of an operand of a followed type.
    fn form(&mut self, operand: Operand) -> Poly {
        match operand {
            Operand::Const(ty, bits) => Poly::constant(ty.sign_extend(bits)),
            Operand::Value(value) if let Some(form) = self.forms.get(&value) => form.clone(),
            _ => self.reading(operand, Sign::Unsigned),
        }
    }

    /// A variable that is the operand, read with `sign`.
    fn reading(&mut self, operand: Operand, sign: Sign) -> Poly {
        let ty = self.function.type_of(operand);
        let range = Interval::full(ty, sign);
        let Operand::Value(value) = operand else {
            return self.solver.variable(range);
        };
        if let Some(known) = self.readings.get(&(value, sign)) {
            return known.clone();
        }
        // A later test may show that a small form was not negative after all.
        let is_small = |form: &&Poly| {
            self.solver
                .range(form)
                .is_some_and(|own| own.is_within(Interval::full(ty, Sign::Signed)))
        };
        let cases = self
            .forms
            .get(&value)
            .filter(is_small)
            .filter(|_| sign == Sign::Unsigned)
            .map(|form| {
                [
                    (range.high + 1, form.clone().complement()),
                    (0, form.clone()),
                ]
                .map(|(wrap, poly)| Case {
                    value: form.clone().plus_constant(wrap),
                    facts: vec![Fact {
                        poly,
                        basis: Basis::Branch,
                    }],
                })
            });
        let reading = self
            .solver
            .choice(range, cases.into_iter().flatten().collect());
        self.readings.insert((value, sign), reading.clone());
        reading
    }
}
