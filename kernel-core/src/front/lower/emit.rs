//! Writing instructions and regions.

use std::rc::Rc;

use super::function::Builder;
use crate::front::intern::DeferredError;
use crate::front::layout::Layout;
use crate::front::types::Ty;
use crate::ir::{
    BinaryOp, Cast, Comparison, Inst, Label, Op, Operand, Region, Sign, Site, Slot, Type,
};

/// Marks that an `Unsupported` was just written, so that the code after it does not matter.
///
/// It must not leave the region that it arose in, as other paths join there. That is why the
/// functions that build regions take closures which cannot fail.
#[derive(Clone, Copy)]
pub(super) struct Poison;

pub(super) type Lowered<T> = Result<T, Poison>;

/// A value that belongs to whoever holds this.
#[derive(Clone)]
pub(super) enum Value {
    Leaves(Vec<Operand>),
    /// The address of a temporary that holds it.
    Memory(Operand),
}

impl Value {
    pub fn unit() -> Value {
        Value::Leaves(Vec::new())
    }

    /// Its leaves, or its address.
    pub fn operands(&self) -> &[Operand] {
        match self {
            Value::Leaves(leaves) => leaves,
            Value::Memory(address) => std::slice::from_ref(address),
        }
    }

    /// A scalar, or the address in a pointer.
    pub fn scalar(&self) -> Operand {
        self.operands()[0]
    }
}

impl From<Operand> for Value {
    fn from(scalar: Operand) -> Value {
        Value::Leaves(vec![scalar])
    }
}

/// The types that a value travels as, when it does not travel by address.
pub(super) fn leaf_types(layout: &Layout) -> Vec<Type> {
    layout.leaves.iter().flatten().map(|leaf| leaf.1).collect()
}

impl Builder<'_, '_> {
    /// Writes `op`, unless control cannot get here, and gives its results.
    pub(super) fn emit(&mut self, op: Op, types: &[Type]) -> Vec<Operand> {
        if !self.is_reachable {
            return types.iter().map(|&ty| Operand::Undef(ty)).collect();
        }
        self.is_reachable = !op.is_terminator();
        let results: Vec<_> = types
            .iter()
            .map(|&ty| self.function.values.alloc(ty))
            .collect();
        let operands = results.iter().map(|&value| value.into()).collect();
        let (module, function, pos) = (&mut *self.module, self.id, self.pos);
        let site = *self.sites.entry(pos).or_insert_with(|| {
            let location = module.location(pos);
            module.module.sites.alloc(Site {
                location,
                function,
                inlined_at: None,
            })
        });
        self.region.push(Inst { op, results, site });
        operands
    }

    pub(super) fn compute(&mut self, op: Op, ty: Type) -> Operand {
        self.emit(op, &[ty])[0]
    }

    pub(super) fn perform(&mut self, op: Op) {
        self.emit(op, &[]);
    }

    pub(super) fn type_of(&self, operand: Operand) -> Type {
        self.function.type_of(operand)
    }

    pub(super) fn binary(&mut self, op: BinaryOp, a: Operand, b: Operand) -> Operand {
        self.compute(Op::Binary(op, a, b), self.type_of(a))
    }

    pub(super) fn compare(&mut self, comparison: Comparison, a: Operand, b: Operand) -> Operand {
        self.compute(Op::Compare(comparison, a, b), Type::Bool)
    }

    /// Whether `a` is the number `bits`.
    pub(super) fn equals(&mut self, a: Operand, bits: u128) -> Operand {
        self.compare(
            Comparison::Equal,
            a,
            Operand::constant(self.type_of(a), bits),
        )
    }

    /// An integer or `Bool` of this `sign` at another width.
    pub(super) fn resize(&mut self, value: Operand, sign: Sign, to: Type) -> Operand {
        match self.type_of(value).bits().cmp(&to.bits()) {
            std::cmp::Ordering::Less => self.compute(Op::Cast(Cast::Extend(sign), value), to),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.compute(Op::Cast(Cast::Truncate, value), to),
        }
    }

    pub(super) fn offset(&mut self, base: Operand, index: Operand, stride: u64) -> Operand {
        if stride == 0 || index == Operand::usize(0) {
            return base;
        }
        self.compute(
            Op::Offset {
                base,
                index,
                stride,
                in_bounds: true,
            },
            Type::Ptr,
        )
    }

    pub(super) fn slot(&mut self, size: u64, align: u64) -> Operand {
        if size == 0 {
            return Operand::Const(Type::Ptr, align.into());
        }
        Operand::Slot(self.function.slots.alloc(Slot { size, align }))
    }

    /// The region that `fill` writes, and whether control reaches its end.
    fn nested(&mut self, fill: impl FnOnce(&mut Self)) -> (Region, bool) {
        let (outer, was_reachable) = (std::mem::take(&mut self.region), self.is_reachable);
        self.nesting += 1;
        fill(self);
        self.nesting -= 1;
        (
            std::mem::replace(&mut self.region, outer),
            std::mem::replace(&mut self.is_reachable, was_reachable),
        )
    }

    pub(super) fn if_else(
        &mut self,
        condition: Operand,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let pos = self.pos;
        let ((then, a), (otherwise, b)) = (self.nested(then), self.nested(otherwise));
        self.pos = pos;
        self.perform(Op::If {
            condition,
            then,
            otherwise,
        });
        if !(a || b) {
            self.perform(Op::Unreachable);
        }
    }

    pub(super) fn when(&mut self, condition: Operand, then: impl FnOnce(&mut Self)) {
        self.if_else(condition, then, |_| {});
    }

    pub(super) fn unless(&mut self, condition: Operand, otherwise: impl FnOnce(&mut Self)) {
        self.if_else(condition, |_| {}, otherwise);
    }

    /// A `Block` with results of these `types`. With any, its end must be unreachable.
    pub(super) fn block(
        &mut self,
        types: &[Type],
        fill: impl FnOnce(&mut Self, Label),
    ) -> Vec<Operand> {
        let (label, pos) = (self.function.new_label(), self.pos);
        let (body, falls_through) = self.nested(|this| {
            fill(this, label);
            if !types.is_empty() {
                this.perform(Op::Unreachable);
            }
        });
        self.pos = pos;
        let results = self.emit(Op::Block { label, body }, types);
        if !(self.left_labels.remove(&label) || falls_through) {
            self.perform(Op::Unreachable);
        }
        results
    }

    pub(super) fn leave(&mut self, label: Label, args: Vec<Operand>) {
        if self.is_reachable {
            self.left_labels.insert(label);
        }
        self.perform(Op::Break { label, args });
    }

    /// A `Loop` that goes round whenever `fill`'s code ends.
    pub(super) fn repeat(&mut self, fill: impl FnOnce(&mut Self, Label)) {
        let (label, pos) = (self.function.new_label(), self.pos);
        let (body, _) = self.nested(|this| {
            fill(this, label);
            this.perform(Op::Continue {
                label,
                args: Vec::new(),
            });
        });
        self.pos = pos;
        self.perform(Op::Loop {
            label,
            params: Vec::new(),
            init: Vec::new(),
            body,
        });
    }

    /// Runs `each` for every index below `count`.
    pub(super) fn count_to(&mut self, count: Operand, each: impl FnOnce(&mut Self, Operand)) {
        self.block(&[], |this, done| {
            let (label, index) = (
                this.function.new_label(),
                this.function.values.alloc(Type::I64),
            );
            let (body, _) = this.nested(|this| {
                let remains = this.compare(Comparison::Less(Sign::Unsigned), index.into(), count);
                this.unless(remains, |this| this.leave(done, Vec::new()));
                each(this, index.into());
                let next = this.binary(BinaryOp::Add, index.into(), Operand::usize(1));
                this.perform(Op::Continue {
                    label,
                    args: vec![next],
                });
            });
            this.perform(Op::Loop {
                label,
                params: vec![index],
                init: vec![Operand::usize(0)],
                body,
            });
        });
    }

    fn unsupported(&mut self, error: DeferredError, types: &[Type]) -> Vec<Operand> {
        let module = &mut *self.module;
        let problem = *module
            .problems
            .entry(error)
            .or_insert_with(|| module.module.problems.alloc(error.0.clone()));
        self.last_error = Some(error);
        self.emit(Op::Unsupported(problem), types)
    }

    /// Writes that a device cannot go on from here.
    pub(super) fn fail(&mut self, error: DeferredError) -> Poison {
        // One bad type spoils every expression that has it; a function reports it once.
        let is_new = !self.reported.contains(&error);
        self.fail_anew(if is_new { error } else { error.consequence() })
    }

    /// The same, for an error that is worth a report at each place that has it.
    pub(super) fn fail_anew(&mut self, error: DeferredError) -> Poison {
        self.reported.insert(error);
        self.unsupported(error, &[]);
        Poison
    }

    pub(super) fn check<T>(&mut self, result: Result<T, DeferredError>) -> Lowered<T> {
        result.map_err(|error| self.fail(error))
    }

    pub(super) fn layout(&mut self, ty: Ty) -> Lowered<Rc<Layout>> {
        self.check(self.program.layout(ty))
    }

    /// Carries on after a failure with a value that no pass can see through.
    pub(super) fn recover(&mut self, value: Lowered<Value>, layout: &Layout) -> Value {
        let error = match value {
            Ok(value) if self.is_shaped_like(&value, layout) => return value,
            Ok(_) => DeferredError::invalid("this value does not have its type"),
            Err(Poison) => self
                .last_error
                .unwrap_or_else(|| DeferredError::invalid("this cannot be compiled"))
                .consequence(),
        };
        let leaves = self.unsupported(error, &leaf_types(layout));
        if layout.leaves.is_some() {
            Value::Leaves(leaves)
        } else {
            self.unwritten(layout)
        }
    }

    pub(super) fn is_shaped_like(&self, value: &Value, layout: &Layout) -> bool {
        match (value, &layout.leaves) {
            (Value::Leaves(operands), Some(leaves)) => operands
                .iter()
                .map(|&o| self.type_of(o))
                .eq(leaves.iter().map(|leaf| leaf.1)),
            (value, leaves) => matches!(value, Value::Memory(_)) && leaves.is_none(),
        }
    }

    pub(super) fn unwritten(&mut self, layout: &Layout) -> Value {
        match layout.leaves {
            Some(_) => Value::Leaves(leaf_types(layout).into_iter().map(Operand::Undef).collect()),
            None => Value::Memory(self.slot(layout.size, layout.align)),
        }
    }
}
