//! The strides that varying values are expected to have in most gangs.
//!
//! A `Bool` that compares such values gets the stride zero, as most gangs agree on it. The gang
//! tests each expectation as it runs, so a wrong one costs only time.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Origins, Shapes, carried_stride};
use crate::ir::*;
use crate::target::lower::operands;

pub fn find(
    function: &Function,
    shapes: &Shapes,
    origins: &Origins,
    width: u32,
) -> FxHashMap<Value, i64> {
    let mut search = Search {
        function,
        shapes,
        origins,
        width,
        strides: FxHashMap::default(),
        refuted: FxHashSet::default(),
        targets: FxHashMap::default(),
    };
    loop {
        let refuted = search.refuted.len();
        walk(&function.body, &mut |inst| search.visit(inst));
        if search.refuted.len() == refuted {
            return search.strides;
        }
        search.strides.clear();
    }
}

struct Search<'f> {
    function: &'f Function,
    shapes: &'f Shapes,
    origins: &'f Origins,
    width: u32,
    strides: FxHashMap<Value, i64>,
    /// Values of labels whose jumps disagree.
    refuted: FxHashSet<Value>,
    targets: FxHashMap<Label, &'f [Value]>,
}

impl<'f> Search<'f> {
    fn stride(&self, operand: Operand) -> Option<i64> {
        match operand {
            Operand::Value(value) => self
                .shapes
                .get(value)
                .stride()
                .or(self.strides.get(&value).copied()),
            Operand::Slot(slot) => Some(self.origins.slot_stride(self.function, slot) as i64),
            _ => Some(0),
        }
    }

    fn is_open(&self, value: Value) -> bool {
        let ty = self.function.values[value];
        let counts = !ty.is_float() && !matches!(ty, Type::Bool | Type::I128);
        counts && self.shapes.get(value).stride().is_none()
    }

    fn visit(&mut self, inst: &'f Inst) {
        match &inst.op {
            Op::Block { label, .. } => drop(self.targets.insert(*label, &inst.results)),
            Op::Loop {
                label,
                params,
                init,
                ..
            } => {
                self.targets.insert(*label, params);
                self.arrive(params, init);
            }
            Op::Break { label, args } | Op::Continue { label, args } => {
                self.arrive(self.targets[label], args)
            }
            Op::Query(_) => {}
            op if op.is_pure() && self.function.values[inst.results[0]] == Type::Bool => {
                let is_decided = operands(op)
                    .into_iter()
                    .all(|arg| self.stride(arg).is_some());
                if is_decided && !matches!(op, Op::Cast(..)) {
                    self.strides.insert(inst.results[0], 0);
                }
            }
            op if op.is_pure() && self.is_open(inst.results[0]) => {
                let stride = self.of(op, self.function.values[inst.results[0]]);
                self.strides
                    .extend(stride.map(|stride| (inst.results[0], stride)));
            }
            _ => {}
        }
    }

    fn arrive(&mut self, values: &[Value], args: &[Operand]) {
        for (&value, &arg) in values.iter().zip(args) {
            let is_settled = self.refuted.contains(&value) || self.shapes.is_merged_apart(value);
            if is_settled || !self.is_open(value) || matches!(arg, Operand::Undef(_)) {
                continue;
            }
            let stride = self.stride(arg);
            if stride.is_none_or(|stride| *self.strides.entry(value).or_insert(stride) != stride) {
                self.refuted.insert(value);
            }
        }
    }

    fn of(&self, op: &Op, ty: Type) -> Option<i64> {
        let sloping = |x, y| if x == 0 { y } else { x };
        if let Op::Select(test, yes, no) = *op {
            return self
                .stride(test)
                .and(Some(sloping(self.stride(yes)?, self.stride(no)?)));
        }
        let strides = operands(op).into_iter().map(|arg| self.stride(arg));
        let strides: Vec<_> = strides.collect::<Option<_>>()?;
        if let Some(stride) = carried_stride(op, &strides, ty, self.width, self.origins) {
            return Some(stride);
        }
        // Most gangs must fall between two multiples of the divisor.
        let span = u128::try_from(strides[0])
            .ok()
            .map(|stride| stride * u128::from(self.width));
        let is_sparse = |divisor: u128| span.is_some_and(|span| divisor >= 2 * span);
        let divides = |divisor| match divisor {
            Operand::Const(_, divisor) => is_sparse(divisor),
            _ => strides[1] == 0 && span.is_some(),
        };
        match *op {
            Op::Cast(Cast::Extend(_), _) => Some(strides[0]),
            Op::Binary(BinaryOp::Min(_) | BinaryOp::Max(_), ..) => {
                Some(sloping(strides[0], strides[1]))
            }
            Op::Binary(BinaryOp::Div(_), _, divisor) => divides(divisor).then_some(0),
            Op::Binary(BinaryOp::Rem(_), _, divisor) => divides(divisor).then_some(strides[0]),
            Op::Binary(BinaryOp::Shr(_), _, Operand::Const(_, by @ ..64)) => {
                is_sparse(1 << by).then_some(0)
            }
            Op::Binary(BinaryOp::And, _, Operand::Const(_, mask))
                if (mask + 1).is_power_of_two() =>
            {
                is_sparse(mask + 1).then_some(strides[0])
            }
            _ => None,
        }
    }
}
