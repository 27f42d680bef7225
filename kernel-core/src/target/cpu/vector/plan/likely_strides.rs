//! Predicts which varying values are affine in most gangs, and with what stride.
//!
//! An index that is clamped, wrapped or widened is affine except in the few gangs at an edge:
//!
//! ```text
//! %x = global_idx.x            ; affine, stride 1
//! %next = add %x, 1            ; affine, stride 1
//! %a = min.u %next, %last      ; varying; likely stride 1
//! %b = rem.u %next, %n         ; varying; likely stride 1
//! %c = div.u %next, %n         ; varying; likely stride 0
//! %d = lt.u %a, %len           ; varying; likely stride 0, as most gangs agree on a comparison
//! ```
//!
//! The analysis is an optimistic forward propagation. A block's result or a loop's parameter takes
//! the stride of the first argument that it is given. If another argument disagrees, the value is
//! marked as refuted and the propagation starts again.
//!
//! These are the strides that `emit/affine` speculates on. It tests each at run time, so a wrong
//! prediction costs only time.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Shapes, StorageMap, result_stride};
use crate::ir::*;
use crate::target::lower::operands;

pub fn find(
    function: &Function,
    shapes: &Shapes,
    storage: &StorageMap,
    width: u32,
) -> FxHashMap<Value, i64> {
    let mut search = Search {
        function,
        shapes,
        storage,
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
    storage: &'f StorageMap,
    width: u32,
    strides: FxHashMap<Value, i64>,
    /// The results of blocks and parameters of loops whose arguments disagree.
    refuted: FxHashSet<Value>,
    targets: FxHashMap<Label, &'f [Value]>,
}

impl<'f> Search<'f> {
    fn stride(&self, operand: Operand) -> Option<i64> {
        match operand {
            Operand::Value(value) => {
                (self.shapes.get(value).stride()).or(self.strides.get(&value).copied())
            }
            _ => Some(self.storage.fixed_stride(self.function, operand)),
        }
    }

    /// Whether the value is varying, and has a type that can be affine.
    fn is_candidate(&self, value: Value) -> bool {
        let ty = self.function.values[value];
        let can_be_affine = !ty.is_float() && !matches!(ty, Type::Bool | Type::I128);
        can_be_affine && self.shapes.get(value).stride().is_none()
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
            // With no operands it would pass for uniform, but a varying `lane()` is not.
            Op::Query(_) => {}
            op if op.is_pure() && self.function.values[inst.results[0]] == Type::Bool => {
                let is_predictable = operands(op).iter().all(|&arg| self.stride(arg).is_some());
                if is_predictable && !matches!(op, Op::Cast(..)) {
                    self.strides.insert(inst.results[0], 0);
                }
            }
            op if op.is_pure() && self.is_candidate(inst.results[0]) => {
                let stride = self.of(op, self.function.values[inst.results[0]]);
                self.strides
                    .extend(stride.map(|stride| (inst.results[0], stride)));
            }
            _ => {}
        }
    }

    fn arrive(&mut self, values: &[Value], args: &[Operand]) {
        for (&value, &arg) in values.iter().zip(args) {
            // A value that is merged apart needs a blend of whole vectors at each jump, which the
            // emitter cannot do to a speculated affine form.
            let is_excluded = self.refuted.contains(&value) || self.shapes.is_merged_apart(value);
            if is_excluded || !self.is_candidate(value) || matches!(arg, Operand::Undef(_)) {
                continue;
            }
            let stride = self.stride(arg);
            if stride.is_none_or(|stride| *self.strides.entry(value).or_insert(stride) != stride) {
                self.refuted.insert(value);
            }
        }
    }

    /// The likely stride of a pure operation's result.
    fn of(&self, op: &Op, ty: Type) -> Option<i64> {
        // A choice between an index and a limit usually gives the index.
        let nonzero = |x, y| if x == 0 { y } else { x };
        if let Op::Select(test, yes, no) = *op {
            self.stride(test)?;
            return Some(nonzero(self.stride(yes)?, self.stride(no)?));
        }
        let strides = operands(op).into_iter().map(|arg| self.stride(arg));
        let strides: Vec<_> = strides.collect::<Option<_>>()?;
        if let Some(stride) = result_stride(op, &strides, ty, self.width, self.storage) {
            return Some(stride);
        }
        // A division is predictable only if most gangs lie between two multiples of the divisor.
        let span = u128::try_from(strides[0])
            .ok()
            .map(|stride| stride * u128::from(self.width));
        let is_large = |divisor: u128| span.is_some_and(|span| divisor >= 2 * span);
        let is_predictable = |divisor| match divisor {
            Operand::Const(_, divisor) => is_large(divisor),
            _ => strides[1] == 0 && span.is_some(),
        };
        match *op {
            Op::Cast(Cast::Extend(_), _) => Some(strides[0]),
            Op::Binary(BinaryOp::Min(_) | BinaryOp::Max(_), ..) => {
                Some(nonzero(strides[0], strides[1]))
            }
            Op::Binary(BinaryOp::Div(_), _, divisor) => is_predictable(divisor).then_some(0),
            Op::Binary(BinaryOp::Rem(_), _, divisor) => {
                is_predictable(divisor).then_some(strides[0])
            }
            Op::Binary(BinaryOp::Shr(_), _, Operand::Const(_, by @ ..64)) => {
                is_large(1 << by).then_some(0)
            }
            Op::Binary(BinaryOp::And, _, Operand::Const(_, mask))
                if (mask + 1).is_power_of_two() =>
            {
                is_large(mask + 1).then_some(strides[0])
            }
            _ => None,
        }
    }
}
