//! Guesses which integers are sizes, counts and positions, and so are almost always small.
//!
//! A wrong guess costs only speed: the guard tests whatever is assumed.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::*;

/// A factor above this scrambles a number, as a hash does.
const MAX_PITCH: i128 = 1 << 26;

#[derive(Default)]
pub struct Sizes {
    sizes: FxHashSet<Value>,
    /// Those that a signed operation reads, or that are only ever added.
    signed: FxHashSet<Value>,
    scaled_or_compared: FxHashSet<Value>,
}

/// Edges from each value to others.
type Graph = FxHashMap<Value, Vec<Value>>;

fn link(graph: &mut Graph, from: Value, to: Operand) {
    if let Operand::Value(to) = to {
        graph.entry(from).or_default().push(to);
    }
}

fn reach(graph: &Graph, mut pending: Vec<Value>) -> FxHashSet<Value> {
    let mut found = FxHashSet::default();
    while let Some(value) = pending.pop() {
        if found.insert(value) {
            pending.extend(graph.get(&value).into_iter().flatten());
        }
    }
    found
}

fn values<const N: usize>(operands: [Operand; N]) -> impl Iterator<Item = Value> {
    operands.into_iter().filter_map(|operand| match operand {
        Operand::Value(value) => Some(value),
        _ => None,
    })
}

fn scrambles(factor: Operand) -> bool {
    matches!(factor, Operand::Const(ty, bits) if ty.sign_extend(bits).unsigned_abs() > MAX_PITCH as u128)
}

/// The operands that must be small if the result is to be; `None` if it is data.
fn sources(op: &Op) -> Option<Vec<Operand>> {
    use BinaryOp::*;
    Some(match *op {
        Op::Query(_) => Vec::new(),
        Op::Binary(Mul, a, b) if scrambles(a) || scrambles(b) => return None,
        Op::Binary(Add | Sub | Mul | Div(_) | Min(_) | Max(_), a, b) | Op::Select(_, a, b) => {
            vec![a, b]
        }
        Op::Binary(Rem(_), _, divisor) => vec![divisor],
        Op::Binary(Shl | Shr(_), a, Operand::Const(_, by)) if 1 << by.min(64) <= MAX_PITCH => {
            vec![a]
        }
        Op::Binary(And, _, mask @ Operand::Const(..)) if !scrambles(mask) => Vec::new(),
        Op::Cast(Cast::Extend(_) | Cast::Truncate, a) => vec![a],
        _ => return None,
    })
}

impl Sizes {
    /// `is_argument` says whether a load reads a parameter of the kernel.
    pub fn find(function: &Function, is_argument: impl Fn(Value) -> bool) -> Sizes {
        let mut inputs = Graph::default();
        walk_merges(function, |target, arg| link(&mut inputs, target, arg));
        let (mut data, mut roots, mut signed, mut tests) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut found = Sizes::default();
        walk(&function.body, &mut |inst| {
            match &inst.op {
                Op::Block { .. } => {}
                op => match (&inst.results[..], sources(op)) {
                    (&[result], Some(sources)) => sources
                        .into_iter()
                        .for_each(|from| link(&mut inputs, result, from)),
                    (results, _) => {
                        data.extend(results.iter().filter(|&&result| !is_argument(result)))
                    }
                },
            }
            match inst.op {
                Op::Offset { index, .. } => roots.extend(values([index])),
                Op::Compare(Comparison::Less(sign) | Comparison::LessEqual(sign), a, b) => {
                    tests.push([a, b]);
                    match sign {
                        Sign::Signed => signed.extend(values([a, b])),
                        Sign::Unsigned => found.scaled_or_compared.extend(values([a, b])),
                    }
                }
                Op::Compare(_, a @ Operand::Value(_), b @ Operand::Value(_)) => tests.push([a, b]),
                Op::Cast(Cast::Extend(Sign::Signed), a) => signed.extend(values([a])),
                Op::Binary(
                    op @ (BinaryOp::Mul
                    | BinaryOp::Div(_)
                    | BinaryOp::Rem(_)
                    | BinaryOp::Shr(_)
                    | BinaryOp::Min(_)),
                    a,
                    b,
                ) => {
                    found.scaled_or_compared.extend(values([a, b]));
                    if matches!(op, BinaryOp::Div(_) | BinaryOp::Rem(_)) {
                        tests.push([a, b]);
                    }
                }
                _ => {}
            }
        });
        let mut users = Graph::default();
        for (&result, sources) in &inputs {
            sources
                .iter()
                .for_each(|&from| link(&mut users, from, result.into()));
        }
        let data = reach(&users, data);
        // What is compared with data is a threshold or a key.
        tests.retain(|&test| {
            !values(test).any(|value| data.contains(&value)) && !test.into_iter().any(scrambles)
        });
        roots.extend(tests.into_iter().flat_map(values));
        found.sizes = reach(&inputs, roots);
        found.signed = reach(&inputs, signed);
        found
    }

    pub fn contains(&self, value: Value) -> bool {
        self.sizes.contains(&value)
    }

    /// Whether a size may well be negative, as a shift may.
    pub fn may_be_negative(&self, value: Value) -> bool {
        self.signed.contains(&value) || !self.scaled_or_compared.contains(&value)
    }
}
