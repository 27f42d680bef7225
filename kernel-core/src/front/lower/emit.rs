//! Emits instructions, regions and deferred errors into the function being built.
//!
//! This is the counterpart of LLVM's `IRBuilder`. Control flow is structured, so a method that
//! emits a branch or a loop takes closures that fill its regions. Code that cannot be reached is
//! not emitted.

use std::rc::Rc;

use super::Builder;
use crate::front::error::DeferredError;
use crate::front::layout::Layout;
use crate::front::types::Ty;
use crate::ir::{
    Access, BinaryOp, Cast, Comparison, Inst, Label, Op, Operand, Region, Sign, Site, StackSlot,
    Type,
};

/// Proof that an `Unsupported` has just been emitted, so that the code after it does not matter.
///
/// It must not be propagated out of the region that it arose in, because other paths join there.
/// That is why the methods that build regions take closures which cannot fail.
#[derive(Clone, Copy)]
pub struct ErrorEmitted;

pub type Lowered<T> = Result<T, ErrorEmitted>;

/// An owned Rust value, like rustc's `OperandValue`. Its layout decides which form it has.
#[derive(Clone)]
pub enum Value {
    /// The scalars that its layout lists.
    Scalars(Vec<Operand>),
    /// The address of a temporary that holds it.
    Memory(Operand),
}

impl Value {
    pub fn unit() -> Value {
        Value::Scalars(Vec::new())
    }

    /// Its scalars, or its address.
    pub fn operands(&self) -> &[Operand] {
        match self {
            Value::Scalars(scalars) => scalars,
            Value::Memory(address) => std::slice::from_ref(address),
        }
    }

    /// The value of a primitive, or the address part of a pointer.
    pub fn scalar(&self) -> Operand {
        self.operands()[0]
    }
}

impl From<Operand> for Value {
    fn from(scalar: Operand) -> Value {
        Value::Scalars(vec![scalar])
    }
}

/// The types of the scalars that carry a value. There are none if it is passed by address.
pub fn scalar_types(layout: &Layout) -> Vec<Type> {
    layout.scalars.iter().flatten().map(|pair| pair.1).collect()
}

impl Builder<'_, '_> {
    /// Emits `op`, unless this point is unreachable, and returns its results.
    pub fn emit(&mut self, op: Op, types: &[Type]) -> Vec<Operand> {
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

    /// Emits an operation with one result.
    pub fn compute(&mut self, op: Op, ty: Type) -> Operand {
        self.emit(op, &[ty])[0]
    }

    /// Emits an operation with no result.
    pub fn perform(&mut self, op: Op) {
        self.emit(op, &[]);
    }

    pub fn type_of(&self, operand: Operand) -> Type {
        self.function.type_of(operand)
    }

    pub fn binary(&mut self, op: BinaryOp, a: Operand, b: Operand) -> Operand {
        self.compute(Op::Binary(op, a, b), self.type_of(a))
    }

    pub fn compare(&mut self, comparison: Comparison, a: Operand, b: Operand) -> Operand {
        self.compute(Op::Compare(comparison, a, b), Type::Bool)
    }

    /// Whether `a` is the number `bits`.
    pub fn equals(&mut self, a: Operand, bits: u128) -> Operand {
        let number = Operand::constant(self.type_of(a), bits);
        self.compare(Comparison::Equal, a, number)
    }

    /// Extends or truncates an integer or `Bool` to the type `to`.
    pub fn resize(&mut self, value: Operand, sign: Sign, to: Type) -> Operand {
        match self.type_of(value).bits().cmp(&to.bits()) {
            std::cmp::Ordering::Less => self.compute(Op::Cast(Cast::Extend(sign), value), to),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.compute(Op::Cast(Cast::Truncate, value), to),
        }
    }

    /// Returns `base + index * stride`, which must stay within one allocation.
    pub fn offset(&mut self, base: Operand, index: Operand, stride: u64) -> Operand {
        if stride == 0 || index == Operand::usize(0) {
            return base;
        }
        self.emit_offset(base, index, stride, true)
    }

    pub fn byte_offset(&mut self, base: Operand, bytes: u64) -> Operand {
        self.offset(base, Operand::usize(bytes), 1)
    }

    pub fn emit_offset(
        &mut self,
        base: Operand,
        index: Operand,
        stride: u64,
        in_bounds: bool,
    ) -> Operand {
        let op = Op::Offset {
            base,
            index,
            stride,
            in_bounds,
        };
        self.compute(op, Type::Ptr)
    }

    pub fn emit_load(&mut self, address: Operand, ty: Type, align: u64, access: Access) -> Operand {
        let op = Op::Load {
            address,
            align,
            access,
        };
        self.compute(op, ty)
    }

    pub fn emit_store(&mut self, address: Operand, value: Operand, align: u64, access: Access) {
        self.perform(Op::Store {
            address,
            value,
            align,
            access,
        });
    }

    pub fn emit_copy(&mut self, to: Operand, from: Operand, size: Operand, align: u64) {
        self.perform(Op::Copy {
            to,
            from,
            size,
            align,
        });
    }

    pub fn emit_continue(&mut self, label: Label, args: Vec<Operand>) {
        self.perform(Op::Continue { label, args });
    }

    /// Returns the address of a new stack slot, or a dangling address if `size` is zero.
    pub fn stack_slot(&mut self, size: u64, align: u64) -> Operand {
        if size == 0 {
            return Operand::Const(Type::Ptr, align.into());
        }
        Operand::StackSlot(self.function.slots.alloc(StackSlot {
            size,
            align,
            variable: None,
        }))
    }

    /// Returns the region that `fill` emits, and whether control reaches its end.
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

    pub fn if_else(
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

    pub fn when(&mut self, condition: Operand, then: impl FnOnce(&mut Self)) {
        self.if_else(condition, then, |_| {});
    }

    pub fn unless(&mut self, condition: Operand, otherwise: impl FnOnce(&mut Self)) {
        self.if_else(condition, |_| {}, otherwise);
    }

    /// Emits a `Block` with results of these `types`. If it has any, `fill` must not fall through.
    pub fn block(&mut self, types: &[Type], fill: impl FnOnce(&mut Self, Label)) -> Vec<Operand> {
        let (label, pos) = (self.function.new_label(), self.pos);
        let (body, falls_through) = self.nested(|this| {
            fill(this, label);
            if !types.is_empty() {
                this.perform(Op::Unreachable);
            }
        });
        self.pos = pos;
        let results = self.emit(Op::Block { label, body }, types);
        if !(self.broken_labels.remove(&label) || falls_through) {
            self.perform(Op::Unreachable);
        }
        results
    }

    pub fn emit_break(&mut self, label: Label, args: Vec<Operand>) {
        if self.is_reachable {
            self.broken_labels.insert(label);
        }
        self.perform(Op::Break { label, args });
    }

    /// Emits a `Loop` that starts its next iteration whenever the code of `fill` falls through.
    pub fn infinite_loop(&mut self, fill: impl FnOnce(&mut Self, Label)) {
        let (label, pos) = (self.function.new_label(), self.pos);
        let (body, _) = self.nested(|this| {
            fill(this, label);
            this.emit_continue(label, Vec::new());
        });
        self.pos = pos;
        self.perform(Op::Loop {
            label,
            params: Vec::new(),
            init: Vec::new(),
            body,
        });
    }

    /// Emits a loop whose body, which `each` emits, runs for every index below `count`.
    pub fn counted_loop(&mut self, count: Operand, each: impl FnOnce(&mut Self, Operand)) {
        self.block(&[], |this, done| {
            let label = this.function.new_label();
            let index = this.function.values.alloc(Type::I64);
            let (body, _) = this.nested(|this| {
                let remains = this.compare(Comparison::Less(Sign::Unsigned), index.into(), count);
                this.unless(remains, |this| this.emit_break(done, Vec::new()));
                each(this, index.into());
                let next = this.binary(BinaryOp::Add, index.into(), Operand::usize(1));
                this.emit_continue(label, vec![next]);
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

    /// Emits an `Unsupported` for `error`.
    pub fn fail(&mut self, error: DeferredError) -> ErrorEmitted {
        // One bad type spoils every expression that has it, so a function reports each error once.
        let is_new = !self.reported.contains(&error);
        self.fail_each_time(if is_new { error } else { error.consequence() })
    }

    /// Like [`Builder::fail`], for an error that deserves a report wherever it occurs.
    pub fn fail_each_time(&mut self, error: DeferredError) -> ErrorEmitted {
        self.reported.insert(error);
        self.unsupported(error, &[]);
        ErrorEmitted
    }

    /// Fails on code that rustc probably rejects too.
    pub fn invalid<T>(&mut self, message: impl Into<String>) -> Lowered<T> {
        Err(self.fail(DeferredError::invalid(message)))
    }

    /// Fails on valid Rust that a device cannot run.
    pub fn refuse<T>(&mut self, message: impl Into<String>, help: &str) -> Lowered<T> {
        Err(self.fail(DeferredError::device(message, help)))
    }

    pub fn or_fail<T>(&mut self, result: Result<T, DeferredError>) -> Lowered<T> {
        result.map_err(|error| self.fail(error))
    }

    pub fn layout(&mut self, ty: Ty) -> Lowered<Rc<Layout>> {
        self.or_fail(self.program.layout(ty))
    }

    /// Returns `value`, or after a failure a placeholder that no pass can fold, so that lowering
    /// can go on and find further errors.
    pub fn recover(&mut self, value: Lowered<Value>, layout: &Layout) -> Value {
        let error = match value {
            Ok(value) if self.is_shaped_like(&value, layout) => return value,
            Ok(_) => DeferredError::invalid("this value does not have its type"),
            Err(ErrorEmitted) => self
                .last_error
                .unwrap_or_else(|| DeferredError::invalid("this cannot be compiled"))
                .consequence(),
        };
        let scalars = self.unsupported(error, &scalar_types(layout));
        if layout.scalars.is_some() {
            Value::Scalars(scalars)
        } else {
            self.undefined_value(layout)
        }
    }

    /// Whether `value` has the form and the scalar types that `layout` asks for.
    pub fn is_shaped_like(&self, value: &Value, layout: &Layout) -> bool {
        match (value, &layout.scalars) {
            (Value::Scalars(operands), Some(scalars)) => operands
                .iter()
                .map(|&o| self.type_of(o))
                .eq(scalars.iter().map(|scalar| scalar.1)),
            (value, scalars) => matches!(value, Value::Memory(_)) && scalars.is_none(),
        }
    }

    pub fn undefined_value(&mut self, layout: &Layout) -> Value {
        match layout.scalars {
            Some(_) => Value::Scalars(
                scalar_types(layout)
                    .into_iter()
                    .map(Operand::Undef)
                    .collect(),
            ),
            None => Value::Memory(self.stack_slot(layout.size, layout.align)),
        }
    }
}
