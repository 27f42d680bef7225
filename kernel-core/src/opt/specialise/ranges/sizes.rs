//! A heuristic that tells sizes, counts and indices, which are almost always small, from data such
//! as seeds and keys, which may be anything.
//!
//! A value is a *size* if it is in the backward slice of an index, or of a comparison or division
//! that involves no data. *Data* is the forward slice of loaded values and of hash-like arithmetic.
//! The guard limits each argument that is a size to about 31 bits, and the analysis looks for loop
//! invariants only among sizes.
//!
//! A wrong answer costs only speed. Either the guard rejects a correct launch, or a check stays. For
//! the last guarded version a rejection costs far more, so it takes fewer values to be sizes: an
//! argument that is only compared may be `usize::MAX`, to mean that there is no limit.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Certainty;
use crate::ir::BinaryOp::*;
use crate::ir::*;

/// A larger constant is taken to be part of a hash, rather than the pitch of an array.
const MAX_FACTOR: i128 = 1 << 26;

/// The values that seem to be sizes.
#[derive(Default)]
pub struct Sizes {
    sizes: FxHashSet<Value>,
    /// The backward slice of signed comparisons and sign extensions.
    signed: FxHashSet<Value>,
    /// The operands of unsigned comparisons, products, divisions, right shifts and minima.
    scaled_or_compared: FxHashSet<Value>,
    /// Whether only the values that must be small were taken to be sizes.
    is_cautious: bool,
}

/// The successors of each value.
type Graph = FxHashMap<Value, Vec<Value>>;

fn link(graph: &mut Graph, from: Value, to: Operand) {
    if let Operand::Value(to) = to {
        graph.entry(from).or_default().push(to);
    }
}

/// The values that can be reached from those in `pending`, including themselves.
fn reachable(graph: &Graph, mut pending: Vec<Value>) -> FxHashSet<Value> {
    let mut found = FxHashSet::default();
    while let Some(value) = pending.pop() {
        if found.insert(value) {
            pending.extend(graph.get(&value).into_iter().flatten());
        }
    }
    found
}

fn values_among<const N: usize>(operands: [Operand; N]) -> impl Iterator<Item = Value> {
    operands.into_iter().filter_map(|operand| match operand {
        Operand::Value(value) => Some(value),
        _ => None,
    })
}

fn is_huge(factor: Operand) -> bool {
    matches!(factor, Operand::Const(ty, bits) if ty.sign_extend(bits).unsigned_abs() > MAX_FACTOR as u128)
}

/// The operands that must be small for the result to be small, or `None` if the result is data.
fn sources(op: &Op, is_cautious: bool) -> Option<Vec<Operand>> {
    Some(match *op {
        Op::Binary(Min(_), ..) if is_cautious => Vec::new(),
        Op::Query(_) => Vec::new(),
        Op::Binary(Mul, a, b) if is_huge(a) || is_huge(b) => return None,
        Op::Binary(Add | Sub | Mul | Div(_) | Min(_) | Max(_), a, b) | Op::Select(_, a, b) => {
            vec![a, b]
        }
        Op::Binary(Rem(_), _, divisor) => vec![divisor],
        Op::Binary(Shl | Shr(_), a, Operand::Const(_, by)) if 1 << by.min(64) <= MAX_FACTOR => {
            vec![a]
        }
        Op::Binary(And, _, mask @ Operand::Const(..)) if !is_huge(mask) => Vec::new(),
        Op::Cast(Cast::Extend(_) | Cast::Truncate, a) => vec![a],
        _ => return None,
    })
}

impl Sizes {
    /// `is_argument` says whether a load reads an argument of the kernel, and so is not data.
    pub fn find(
        function: &Function,
        is_argument: impl Fn(Value) -> bool,
        certainty: Certainty,
    ) -> Sizes {
        let is_cautious = certainty == Certainty::Exact;
        let mut counters = FxHashSet::default();
        let mut operands_of = Graph::default();
        walk_merges(function, |target, arg| link(&mut operands_of, target, arg));
        let (mut data, mut roots, mut signed, mut tests) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut found = Sizes {
            is_cautious,
            ..Sizes::default()
        };
        walk(&function.body, &mut |inst| {
            match (&inst.results[..], sources(&inst.op, is_cautious)) {
                // A block's results are merges, which have been linked already.
                _ if matches!(inst.op, Op::Block { .. }) => {}
                (&[result], Some(sources)) => {
                    for source in sources {
                        link(&mut operands_of, result, source);
                    }
                }
                (results, _) => data.extend(results.iter().filter(|&&result| !is_argument(result))),
            }
            match inst.op {
                Op::Loop { ref params, .. } => counters.extend(params.iter().copied()),
                Op::Offset { index, .. } => roots.extend(values_among([index])),
                Op::Compare(Comparison::Less(sign) | Comparison::LessEqual(sign), a, b) => {
                    tests.push([a, b]);
                    match sign {
                        Sign::Signed => signed.extend(values_among([a, b])),
                        Sign::Unsigned => found.scaled_or_compared.extend(values_among([a, b])),
                    }
                }
                Op::Compare(_, a @ Operand::Value(_), b @ Operand::Value(_)) => tests.push([a, b]),
                Op::Cast(Cast::Extend(Sign::Signed), a) => signed.extend(values_among([a])),
                Op::Binary(op @ (Mul | Div(_) | Rem(_) | Shr(_) | Min(_)), a, b) => {
                    found.scaled_or_compared.extend(values_among([a, b]));
                    if matches!(op, Div(_) | Rem(_)) {
                        tests.push([a, b]);
                    }
                }
                _ => {}
            }
        });
        let mut users = Graph::default();
        for (&result, sources) in &operands_of {
            sources
                .iter()
                .for_each(|&from| link(&mut users, from, result.into()));
        }
        let data = reachable(&users, data);
        // A value that is compared with data is a threshold or a key, not a size.
        tests.retain(|&test| {
            !values_among(test).any(|value| data.contains(&value)) && !test.into_iter().any(is_huge)
        });
        tests.retain(|&test| !is_cautious || values_among(test).any(|it| counters.contains(&it)));
        roots.extend(tests.into_iter().flat_map(values_among));
        found.sizes = reachable(&operands_of, roots);
        found.signed = reachable(&operands_of, signed);
        found
    }

    pub fn contains(&self, value: Value) -> bool {
        self.sizes.contains(&value)
    }

    /// Whether a size may well be negative. That is so if it is used as a signed number, or if it
    /// is only ever added, as a stencil's displacement is. A 32-bit displacement would be extended
    /// with its sign.
    pub fn may_be_negative(&self, value: Value, ty: Type) -> bool {
        let may_wrap = ty == Type::I64 || self.is_cautious;
        self.signed.contains(&value) || may_wrap && !self.scaled_or_compared.contains(&value)
    }
}
