//! How far an address moves from one round of a loop to the next, or from one block to the next.
//!
//! The answers are only hints, so what cannot be followed is taken to stand still.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Shapes;
use crate::analysis::{LoopInfo, Stride};
use crate::ir::*;

/// The most operations that are followed for one address.
const MAX_STEPS: u32 = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Motion {
    Round(Label),
    Block(Axis),
}

/// What a function's values are made from.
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
                    strides.extend(
                        info.likely_stride(position)
                            .map(|stride| (param, (*label, stride))),
                    );
                }
            }
            op if op.is_pure() => drop(pure.insert(inst.results[0], op.clone())),
            _ => {}
        });
        Definitions { pure, strides }
    }
}

/// Writes the code of one slope, as a uniform `I64`.
pub struct Slope<'p> {
    pub definitions: &'p Definitions,
    pub shapes: &'p Shapes,
    pub block: Option<[u32; 3]>,
    pub motion: Motion,
    pub function: &'p mut Function,
    pub site: SiteId,
    pub code: Region,
}

pub const STILL: Operand = Operand::Const(Type::I64, 0);

impl Slope<'_> {
    /// `None` if it moves unevenly.
    pub fn of(&mut self, address: Operand) -> Option<Operand> {
        self.follow(address, &mut 0, &mut FxHashSet::default())
    }

    fn follow(
        &mut self,
        operand: Operand,
        steps: &mut u32,
        still: &mut FxHashSet<Value>,
    ) -> Option<Operand> {
        let value = match operand {
            Operand::Value(value) if !still.contains(&value) => value,
            _ => return Some(STILL),
        };
        *steps += 1;
        if let Some(&(label, stride)) = self.definitions.strides.get(&value)
            && self.motion == Motion::Round(label)
        {
            let amount = self.widen(stride.amount)?;
            return Some(self.binary(stride.op, STILL, amount));
        }
        let Some(op) = self.definitions.pure.get(&value) else {
            return Some(STILL);
        };
        if *steps > MAX_STEPS {
            return None;
        }
        let mut slopes = Vec::new();
        op.for_each_operand(|&arg| slopes.push(self.follow(arg, steps, still)));
        let slope = match (op, &slopes.into_iter().collect::<Option<Vec<_>>>()?[..]) {
            (&Op::Query(query), _) => self.query(query)?,
            (_, slopes) if slopes.iter().all(|&slope| slope == STILL) => STILL,
            (Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), ..), &[x, y]) => {
                self.binary(*op, x, y)
            }
            (&Op::Binary(BinaryOp::Mul, _, factor), &[slope, STILL])
            | (&Op::Binary(BinaryOp::Mul, factor, _), &[STILL, slope]) => {
                let factor = self.widen(factor)?;
                self.binary(BinaryOp::Mul, slope, factor)
            }
            (&Op::Binary(BinaryOp::Shl, _, Operand::Const(_, by @ ..64)), &[slope, _]) => {
                self.binary(BinaryOp::Mul, slope, Operand::usize(1 << by))
            }
            (Op::Cast(Cast::Extend(_) | Cast::Truncate, _), &[slope]) => slope,
            (&Op::Offset { stride, .. }, &[base, index]) => {
                let distance = self.binary(BinaryOp::Mul, index, Operand::usize(stride));
                self.binary(BinaryOp::Add, base, distance)
            }
            _ => return None,
        };
        still.extend((slope == STILL).then_some(value));
        Some(slope)
    }

    fn query(&self, query: Query) -> Option<Operand> {
        let Motion::Block(along) = self.motion else {
            return Some(STILL);
        };
        let threads = || Some(Operand::usize(self.block?[along as usize].into()));
        match query {
            Query::BlockIdx(axis) if axis == along => Some(Operand::usize(1)),
            Query::GlobalIdx(axis) if axis == along => threads(),
            Query::Index if along == Axis::X => threads(),
            Query::Index => None,
            _ => Some(STILL),
        }
    }

    fn widen(&mut self, operand: Operand) -> Option<Operand> {
        match operand {
            Operand::Const(ty, bits) => Some(Operand::usize(ty.sign_extend(bits) as u64)),
            Operand::Value(value) if self.shapes.is_uniform(value.into()) => {
                match self.function.values[value] {
                    Type::I64 => Some(operand),
                    Type::I32 => Some(
                        self.push(Op::Cast(Cast::Extend(Sign::Signed), operand), Type::I64)
                            .into(),
                    ),
                    _ => None,
                }
            }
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
            (BinaryOp::Mul, STILL, _) | (BinaryOp::Mul, _, STILL) => STILL,
            (BinaryOp::Add, STILL, only) | (_, only, STILL) => only,
            _ => self.push(Op::Binary(op, x, y), Type::I64).into(),
        }
    }

    pub fn push(&mut self, op: Op, ty: Type) -> Value {
        let result = self.function.values.alloc(ty);
        self.code.push(Inst {
            op,
            results: vec![result],
            site: self.site,
        });
        result
    }
}
