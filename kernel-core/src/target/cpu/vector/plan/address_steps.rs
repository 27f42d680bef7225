//! Computes the *step* of an address: how far it moves from one iteration of a loop to the next, or
//! from one block to the next.
//!
//! It differentiates the expression that computes the address. The result may be code, such as `%n
//! * 4` for `offset %a, %k * %n + %x, 4` in a loop that increments `%k`. Steps serve only as hints
//! for `prefetch`, so a value that cannot be analysed is assumed not to change.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Shapes;
use crate::analysis::{LoopInfo, Stride};
use crate::ir::*;

/// The most operations that are followed for one address.
const MAX_VISITED: u32 = 64;

/// What changes between the two addresses that are compared.
#[derive(Clone, Copy, PartialEq)]
pub enum Along {
    Iteration(Label),
    Block(Axis),
}

/// The definitions of a function's values, copied so that the function can be changed meanwhile.
pub struct Definitions {
    pub pure: FxHashMap<Value, Op>,
    /// Each induction variable, with its loop and its likely stride.
    strides: FxHashMap<Value, (Label, Stride)>,
}

impl Definitions {
    pub fn new(function: &Function) -> Definitions {
        let (mut pure, mut strides) = (FxHashMap::default(), FxHashMap::default());
        walk(&function.body, &mut |inst| match &inst.op {
            Op::Loop {
                label,
                params,
                init,
                body,
            } if !params.is_empty() => {
                let info = LoopInfo::new(*label, params, init, body);
                for (position, &param) in params.iter().enumerate() {
                    let stride = info.likely_stride(position);
                    strides.extend(stride.map(|stride| (param, (*label, stride))));
                }
            }
            op if op.is_pure() => drop(pure.insert(inst.results[0], op.clone())),
            _ => {}
        });
        Definitions { pure, strides }
    }

    /// Whether a loop steps by the size of the block, so that its step is short although it is not a
    /// constant.
    pub fn steps_by_block(&self, label: Label) -> bool {
        self.strides.values().any(|&(own, stride)| {
            own == label
                && matches!(stride.amount, Operand::Value(amount) if matches!(self.pure.get(&amount), Some(Op::Query(Query::BlockDim(_)))))
        })
    }
}

/// Builds the code that computes a step, as a uniform `I64`.
pub struct StepBuilder<'p> {
    pub definitions: &'p Definitions,
    pub shapes: &'p Shapes,
    pub block: Option<[u32; 3]>,
    pub along: Along,
    pub function: &'p mut Function,
    pub site: SiteId,
    pub code: Region,
}

pub const NO_STEP: Operand = Operand::Const(Type::I64, 0);

impl StepBuilder<'_> {
    /// The step of an address, or `None` if it is not linear in what changes.
    pub fn of(&mut self, address: Operand) -> Option<Operand> {
        self.follow(address, &mut 0, &mut FxHashSet::default())
    }

    fn follow(
        &mut self,
        operand: Operand,
        visited: &mut u32,
        invariant: &mut FxHashSet<Value>,
    ) -> Option<Operand> {
        let value = match operand {
            Operand::Value(value) if !invariant.contains(&value) => value,
            _ => return Some(NO_STEP),
        };
        *visited += 1;
        if let Some(&(label, stride)) = self.definitions.strides.get(&value)
            && self.along == Along::Iteration(label)
        {
            let amount = self.widen(stride.amount)?;
            return Some(self.binary(stride.op, NO_STEP, amount));
        }
        let Some(op) = self.definitions.pure.get(&value) else {
            return Some(NO_STEP);
        };
        if *visited > MAX_VISITED {
            return None;
        }
        let mut steps = Vec::new();
        op.for_each_operand(|&arg| steps.push(self.follow(arg, visited, invariant)));
        let step = match (op, &steps.into_iter().collect::<Option<Vec<_>>>()?[..]) {
            (&Op::Query(query), _) => self.query(query)?,
            (_, steps) if steps.iter().all(|&step| step == NO_STEP) => NO_STEP,
            (Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), ..), &[x, y]) => {
                self.binary(*op, x, y)
            }
            (&Op::Binary(BinaryOp::Mul, _, factor), &[step, NO_STEP])
            | (&Op::Binary(BinaryOp::Mul, factor, _), &[NO_STEP, step]) => {
                let factor = self.widen(factor)?;
                self.binary(BinaryOp::Mul, step, factor)
            }
            (&Op::Binary(BinaryOp::Shl, _, Operand::Const(_, by @ ..64)), &[step, _]) => {
                self.binary(BinaryOp::Mul, step, Operand::usize(1 << by))
            }
            (Op::Cast(Cast::Extend(_) | Cast::Truncate, _), &[step]) => step,
            (&Op::Offset { stride, .. }, &[base, index]) => {
                let distance = self.binary(BinaryOp::Mul, index, Operand::usize(stride));
                self.binary(BinaryOp::Add, base, distance)
            }
            _ => return None,
        };
        invariant.extend((step == NO_STEP).then_some(value));
        Some(step)
    }

    fn query(&self, query: Query) -> Option<Operand> {
        let Along::Block(wanted) = self.along else {
            return Some(NO_STEP);
        };
        let threads = || Some(Operand::usize(self.block?[wanted as usize].into()));
        match query {
            Query::BlockIdx(axis) if axis == wanted => Some(Operand::usize(1)),
            Query::GlobalIdx(axis) if axis == wanted => threads(),
            Query::Index if wanted == Axis::X => threads(),
            Query::Index => None,
            _ => Some(NO_STEP),
        }
    }

    /// The operand as an `I64`, if it is uniform.
    fn widen(&mut self, operand: Operand) -> Option<Operand> {
        match operand {
            Operand::Const(ty, bits) => Some(Operand::usize(ty.sign_extend(bits) as u64)),
            _ if !self.shapes.is_uniform(operand) => None,
            Operand::Value(value) => match self.function.values[value] {
                Type::I64 => Some(operand),
                Type::I32 => {
                    let extend = Op::Cast(Cast::Extend(Sign::Signed), operand);
                    Some(self.push(extend, Type::I64).into())
                }
                _ => None,
            },
            _ => None,
        }
    }

    pub fn binary(&mut self, op: BinaryOp, x: Operand, y: Operand) -> Operand {
        match (op, x, y) {
            (_, Operand::Const(_, x), Operand::Const(_, y)) => Operand::usize(match op {
                BinaryOp::Add => x.wrapping_add(y),
                BinaryOp::Sub => x.wrapping_sub(y),
                _ => x.wrapping_mul(y),
            } as u64),
            (BinaryOp::Mul, NO_STEP, _) | (BinaryOp::Mul, _, NO_STEP) => NO_STEP,
            (BinaryOp::Add, NO_STEP, only) | (_, only, NO_STEP) => only,
            _ => self.push(Op::Binary(op, x, y), Type::I64).into(),
        }
    }

    fn push(&mut self, op: Op, ty: Type) -> Value {
        let result = self.function.values.alloc(ty);
        self.code.push(Inst {
            op,
            results: vec![result],
            site: self.site,
        });
        result
    }
}
