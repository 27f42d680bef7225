//! Symbolic range analysis, and the check elimination that rests on it.
//!
//! One forward walk over the entry function describes each integer by a polynomial, and tells the
//! solver the facts that hold along the way: the definitions of quotients and minima, the ranges of
//! loop counters, and the conditions of the branches taken. At each check it asks the solver for a
//! precondition under which the check passes. If the guard can test that, the check's condition is
//! replaced by a constant. It also records which numbers fit 32 bits, for `narrow`.
//!
//! ```text
//! %i = index                    x, with 0 <= x <= threads - 1
//! %j = add %i, 1                x + 1
//! %ok = lt.u %j, %len           goal: len - x - 2 >= 0     guard: len - threads - 1 >= 0
//! if %ok {} else { panic }      becomes `if true`
//! ```
//!
//! # Wrapping
//!
//! The solver's integers do not wrap, and the IR's do. So a value's polynomial is only *congruent*
//! to it, modulo 2 to the power of its width. Sums, differences, products and truncations preserve
//! that without any proof. Where a value is compared, divided, extended or used as an index, its
//! *exact* value is needed. The polynomial is exact if it is proved to be within the range of the
//! type, and that proof may add a size limit to the guard. Otherwise the value gets an *opaque*
//! variable, of which little but that range is known.

mod arithmetic;
mod certainty;
mod conditions;
mod control;
mod indices;
mod inputs;
mod loops;
mod sizes;

use rustc_hash::{FxHashMap, FxHashSet};

use super::constant_offsets::ConstantOffsets;
use super::solver::{Case, Fact, FactKind, Poly, Role, Solver};
use crate::GuardStep;
use crate::analysis::Interval;
use crate::ir::*;
pub use certainty::Certainty;
pub use inputs::Inputs;

/// The most walks. Each drops the candidate loop invariants that earlier ones refuted, and the last
/// assumes none.
const MAX_WALKS: usize = 5;
/// The most clauses that the guard may have. If it turns out too long for the host, the analysis
/// starts again with the next limit.
const CLAUSE_LIMITS: [usize; 3] = [64, 16, 4];

/// The numbers that fit 32 bits. The signed range leaves out `MIN`, whose negation does not fit.
fn narrow_range(sign: Sign) -> Interval {
    match sign {
        Sign::Signed => Interval::new(-i128::from(i32::MAX), i32::MAX.into()),
        Sign::Unsigned => Interval::new(0, u32::MAX.into()),
    }
}

/// Whether values of the type have polynomials.
fn is_tracked(ty: Type) -> bool {
    ty.is_integer() && ty != Type::I128
}

/// How the 64-bit operands of an instruction are known to fit 32 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    /// They fit an `i32`, or they fit a `u32`.
    As(Sign),
    /// They fit both, so they are in `0..=i32::MAX`.
    Both,
    /// One is converted from a float, and the other is in `0..=i32::MAX`. They keep their unsigned
    /// order if the conversion saturates at 32 bits.
    Saturated,
}

/// How the index of an `Offset`, less `constant`, fits 32 bits.
#[derive(Clone, Copy)]
pub struct Index {
    pub sign: Sign,
    /// Either zero or the index's constant offset.
    pub constant: i64,
    /// Whether it is `start + iteration * stride` in the innermost loop, with a start that fits 32
    /// bits and a stride that fits an `i32`.
    pub is_affine: bool,
}

/// What holds in every launch that passes the guard. An instruction is named by its result.
#[derive(Default)]
pub struct Proved {
    /// The comparisons and overflow tests whose results are known.
    pub constants: FxHashMap<Value, bool>,
    /// The comparisons, divisions, right shifts, minima, maxima and conversions to floats whose
    /// operands fit 32 bits.
    pub fits: FxHashMap<Value, Fit>,
    /// The remainders whose quotient is small, with the greatest that it can be. If such a dividend
    /// is negative, the quotient is zero.
    pub wrap_arounds: FxHashMap<Value, u32>,
    pub indices: FxHashMap<Value, Index>,
    /// The loop parameters that fit 32 bits.
    pub params: FxHashMap<Value, Sign>,
    /// The loop parameters whose initial values must be lowered to these bounds.
    pub clamped_starts: FxHashMap<Value, Operand>,
}

/// The outcome of [`eliminate_checks`].
pub struct Guarded {
    pub proved: Proved,
    pub guard: Vec<GuardStep>,
    /// That of the guard's least certain condition.
    pub certainty: Certainty,
}

/// Gives a constant condition to each check that cannot fail if the returned guard passes. The guard
/// has no condition that is less certain than `least_allowed`. Returns `None`, and changes nothing,
/// if even the shortest guard is too long.
pub fn eliminate_checks(
    function: &mut Function,
    inputs: &Inputs,
    constant_offsets: &ConstantOffsets,
    least_allowed: Certainty,
) -> Option<Guarded> {
    let analyse = |max_clauses| {
        let mut refuted = FxHashSet::default();
        for walk in 1..=MAX_WALKS {
            let already_refuted = refuted.len();
            let mut analysis = Analysis {
                function,
                inputs,
                constant_offsets,
                refuted: (walk < MAX_WALKS).then_some(&mut refuted),
                solver: Solver::new(max_clauses),
                polys: FxHashMap::default(),
                opaque: FxHashMap::default(),
                tests: FxHashMap::default(),
                remainders: FxHashSet::default(),
                implications: FxHashMap::default(),
                queries: FxHashMap::default(),
                unfitted: None,
                conversions: FxHashSet::default(),
                blocks: Vec::new(),
                loops: Vec::new(),
                proved: Proved::default(),
                least_allowed,
                least_used: Certainty::Exact,
                pending_certainty: Certainty::Exact,
                path_certainty: Certainty::Exact,
                outermost_target: usize::MAX,
            };
            let mut body = function.body.clone();
            analysis.enter();
            analysis.region(&mut body, false);
            let (proved, solver, certainty) =
                (analysis.proved, analysis.solver, analysis.least_used);
            // A walk that assumed something false is thrown away.
            if refuted.len() == already_refuted {
                let guard = solver.guard_steps()?;
                return Some((
                    body,
                    Guarded {
                        proved,
                        guard,
                        certainty,
                    },
                ));
            }
        }
        unreachable!("the last walk assumes nothing")
    };
    let (body, guarded) = CLAUSE_LIMITS.into_iter().find_map(analyse)?;
    function.body = body;
    Some(guarded)
}

/// The state of one walk.
struct Analysis<'a> {
    function: &'a Function,
    inputs: &'a Inputs,
    constant_offsets: &'a ConstantOffsets,
    /// The candidate invariants that have been refuted, or `None` if none may be assumed.
    refuted: Option<&'a mut FxHashSet<(Value, loops::Candidate)>>,
    solver: Solver,
    /// The polynomial that is congruent to each integer, if anything is known about it.
    polys: FxHashMap<Value, Poly>,
    /// The opaque variable that is exactly a value, read with a sign.
    opaque: FxHashMap<(Value, Sign), Poly>,
    /// The operation that defines each `Bool` that the analysis can reason about.
    tests: FxHashMap<Value, Op>,
    /// The results of `Rem` and `And` on numbers that are not symbolic.
    remainders: FxHashSet<Operand>,
    /// For each `Bool` result of a block, the facts that hold if it is false and if it is true.
    implications: FxHashMap<Value, [Vec<Fact>; 2]>,
    queries: FxHashMap<Query, Poly>,
    /// The previous instruction, if it is a comparison. Its operands need not be shown to fit 32 bits
    /// if it is the condition of a check that goes, and that proof could add to the guard.
    unfitted: Option<(Value, [Operand; 2])>,
    /// The results of unsigned conversions from floats.
    conversions: FxHashSet<Operand>,
    /// The blocks and loops around the current instruction, outermost first.
    blocks: Vec<control::OpenBlock>,
    loops: Vec<loops::OpenLoop>,
    proved: Proved,
    /// The least certainty that the guard's conditions may have, and the least that they do have.
    least_allowed: Certainty,
    least_used: Certainty,
    /// The certainty of the precondition that is being built.
    pending_certainty: Certainty,
    /// The most that a precondition can have here, given the branches that lead here.
    path_certainty: Certainty,
    /// How many blocks and loops enclose the outermost place that has been jumped to, since the
    /// innermost `If` or block began.
    outermost_target: usize,
}

impl Analysis<'_> {
    /// Visits an instruction that has no regions and does not jump.
    fn instruction(&mut self, inst: &Inst) {
        let [result] = inst.results[..] else { return };
        let ty = self.function.values[result];
        match inst.op {
            _ if self.inputs.is_argument(result) => self.argument(result),
            Op::Offset { index, .. } => _ = self.index(result, index),
            Op::Cast(Cast::IntToFloat(sign), a) => self.note_fit(result, &[a], sign),
            Op::Cast(Cast::FloatToInt(Sign::Unsigned), _) => {
                _ = self.conversions.insert(result.into())
            }
            _ if ty == Type::Bool => self.test(result, &inst.op),
            _ if is_tracked(ty) => {
                if let Op::Binary(BinaryOp::Rem(_) | BinaryOp::And, a, _) = inst.op
                    && !self.poly(a).is_symbolic()
                {
                    self.remainders.insert(result.into());
                }
                if let Some(poly) = self.integer(result, &inst.op, ty) {
                    self.polys.insert(result, poly);
                }
            }
            _ => {}
        }
    }

    /// A polynomial that is congruent to an operand of a tracked type.
    fn poly(&mut self, operand: Operand) -> Poly {
        match operand {
            Operand::Const(ty, bits) => Poly::constant(ty.sign_extend(bits)),
            Operand::Value(value) if let Some(poly) = self.polys.get(&value) => poly.clone(),
            _ => self.opaque(operand, Sign::Unsigned),
        }
    }

    /// The opaque variable that is exactly the operand, read with `sign`.
    fn opaque(&mut self, operand: Operand, sign: Sign) -> Poly {
        let ty = self.function.type_of(operand);
        let range = Interval::full(ty, sign);
        let Operand::Value(value) = operand else {
            return self.solver.variable(range);
        };
        if let Some(known) = self.opaque.get(&(value, sign)) {
            return known.clone();
        }
        // If the polynomial is in the signed range, the unsigned value is either that or, if that
        // is negative, one wrap above it. A later branch may rule out the negative case.
        let mut cases = Vec::new();
        if sign == Sign::Unsigned
            && let Some(poly) = self.polys.get(&value)
            && let Some(own) = self.solver.range(poly)
            && own.is_within(Interval::full(ty, Sign::Signed))
        {
            for (wrap, condition) in [(range.high + 1, poly.opposite()), (0, poly.at_least(0))] {
                cases.push(Case {
                    value: poly.clone().plus_constant(wrap),
                    facts: vec![Fact {
                        poly: condition,
                        kind: FactKind::Branch,
                    }],
                });
            }
        }
        let variable = self.solver.variable_with_cases(range, cases);
        self.solver.set_role(&variable, Role::Data);
        self.opaque.insert((value, sign), variable.clone());
        variable
    }
}
