//! Lowers an expression to its value.
//!
//! This mirrors `rustc_mir_build::builder::expr`. The dispatch on the kind of expression is here,
//! with literals, aggregates and assignments.
//!
//! - `place` lowers place expressions, loads and stores.
//! - `flow` lowers blocks, branches, loops and jumps.
//! - `matches` lowers patterns.
//! - `call` lowers calls.
//! - `arithmetic`, `cast` and `unsize` lower operators, `as` and unsizing coercions.
//! - `discriminant` reads and writes the variant of an enum.
//! - `promote` turns borrowed constant expressions into constants.

mod arithmetic;
mod call;
mod cast;
mod discriminant;
mod flow;
mod matches;
mod place;
mod promote;
mod unsize;

pub use self::arithmetic::sign_of;
pub use self::flow::{Exit, Join};
pub use self::place::{Place, align_at};
use super::{Builder, Lowered, Symbol, Value};
use crate::front::hir::{BinaryOp, Literal};
use crate::front::infer::{ExprId, ExprKind, PlaceElem, UseKind, is_built_in};

use crate::front::types::{Head, Mutability, Ty};
use crate::ir::{Operand, Type};

impl Builder<'_, '_> {
    /// Evaluates `expr`. Errors inside it are recovered from, so this fails only if its own type
    /// has no layout.
    pub fn value(&mut self, expr: ExprId) -> Lowered<Value> {
        let ty = self.ty(expr);
        let value = self.try_value(expr, ty);
        self.pos = self.body.exprs[expr].pos;
        match (value, self.program.layout(ty)) {
            (value, Ok(layout)) => Ok(self.recover(value, &layout)),
            (Err(emitted), _) => Err(emitted),
            (Ok(_), Err(error)) => Err(self.fail(error)),
        }
    }

    /// Evaluates the only operand of an operation, and leaves `pos` at that operation.
    pub fn operand(&mut self, expr: ExprId) -> Lowered<Value> {
        Ok(self.values(&[expr])?.remove(0))
    }

    /// Evaluates `exprs` in order. If a later one jumps away, the earlier values are dropped.
    pub fn values(&mut self, exprs: &[ExprId]) -> Lowered<Vec<Value>> {
        self.in_operand_scope(|this| this.evaluate_operands(exprs, exprs.len().saturating_sub(1)))
    }

    /// Evaluates `exprs` in order, and schedules the drops of the first `count` as operands.
    fn evaluate_operands(&mut self, exprs: &[ExprId], count: usize) -> Lowered<Vec<Value>> {
        let pos = self.pos;
        let evaluate = |(at, &expr): (usize, &ExprId)| {
            let value = self.value(expr)?;
            if at < count {
                self.schedule_operand_drop(&value, self.ty(expr))?;
            }
            Ok(value)
        };
        // All are evaluated even after a failure, so that one build shows every error.
        let values: Vec<_> = exprs.iter().enumerate().map(evaluate).collect();
        self.pos = pos;
        values.into_iter().collect()
    }

    fn try_value(&mut self, expr: ExprId, ty: Ty) -> Lowered<Value> {
        let node = &self.body.exprs[expr];
        self.pos = node.pos;
        match &node.kind {
            ExprKind::Error(error, operands) => {
                // An operation on a value that a device cannot hold needs no report of its own.
                let outcomes = Vec::from_iter(operands.iter().map(|&operand| self.value(operand)));
                let error = match outcomes.first() {
                    Some(Err(_)) => error.consequence(),
                    _ => *error,
                };
                self.pos = node.pos;
                Err(self.fail_each_time(error))
            }
            ExprKind::Literal(literal) => self.literal(literal, ty),
            ExprKind::FnItem => Ok(Value::unit()),
            ExprKind::Const(..) | ExprKind::ConstBlock(_) => self.constant_value(expr, ty),
            ExprKind::ConstParam(param) => match (
                self.concrete(*param).head(),
                self.layout(ty)?.scalars.as_deref(),
            ) {
                (Head::Const(bits), Some(&[(_, repr)])) => Ok(Operand::constant(repr, bits).into()),
                (Head::Error(error), _) => Err(self.fail(error)),
                _ => self.invalid("this const parameter has no value"),
            },
            ExprKind::Aggregate {
                variant,
                fields,
                base,
            } => self.construct_expr(ty, *variant, fields, *base),
            ExprKind::Repeat(item) => self.repeat_expr(*item, ty),
            ExprKind::Closure(index) => self.closure(*index, ty),
            ExprKind::OffsetOf(steps) => {
                for &(container, _) in steps {
                    self.observe_layout(self.concrete(container))?;
                }
                let offset = |&(ty, index): &(Ty, usize)| {
                    Ok(self.program.layout(self.concrete(ty))?.field(0, index)?.0)
                };
                self.or_fail(steps.iter().map(offset).sum())
                    .map(|offset| Operand::usize(offset).into())
            }
            ExprKind::Local(_)
            | ExprKind::Static(_)
            | ExprKind::Field(..)
            | ExprKind::Deref(_)
            | ExprKind::Index(..)
            | ExprKind::OverloadedDeref(_)
            | ExprKind::OverloadedIndex(..) => {
                let place = self.place(expr, Mutability::Shared)?;
                self.pos = node.pos;
                self.move_out(&place)
            }
            ExprKind::Borrow(mutability, place) => {
                let is_candidate =
                    *mutability == Mutability::Shared && !self.program.is_unsized(self.ty(*place));
                let promoted = is_candidate.then(|| self.promoted(*place)).flatten();
                Ok(promoted
                    .unwrap_or_else(|| self.place(*place, *mutability))?
                    .pointer())
            }
            ExprKind::Unsize(pointer) => {
                let value = self.operand(*pointer)?;
                self.unsize(value, self.ty(*pointer), ty)
            }
            ExprKind::Reify(function) => match (self.value(*function)?, self.ty(*function)) {
                (pointer, own) if own.head() == Head::FnPtr => Ok(pointer),
                (_, own) => Ok(self.code_address(Symbol::Function(own)).into()),
            },
            ExprKind::NeverToAny(inner) => self.value(*inner).and_then(|_| self.diverge(ty)),
            ExprKind::Cast(operand) => self.cast_expr(*operand, ty),
            ExprKind::Call(function, args) => {
                let function = self.concrete(*function);
                self.write_template(function, args).unwrap_or_else(|| {
                    let values = self.values(args)?;
                    self.call_expr(expr, function, values)
                })
            }
            ExprKind::CallValue(callee, args) => self.call_value_expr(*callee, args),
            ExprKind::Unary(op, operand) => {
                let operand = self.operand(*operand)?.scalar();
                self.unary(*op, operand, ty).map(Value::from)
            }
            ExprKind::Binary(op, left, right) => {
                let values = self.values(&[*left, *right])?;
                self.binary_op(*op, (values[0].clone(), self.ty(*left)), values[1].clone())
            }
            ExprKind::Logical(op, left, right) => self.logical(*op, *left, *right),
            ExprKind::Assign(place, value) => {
                let (value, place) = self.in_operand_scope(|this| {
                    let value = this.evaluate_operands(&[*value], 1)?.remove(0);
                    Lowered::Ok((value, this.place(*place, Mutability::Mut)?))
                })?;
                self.assign(&place, &value);
                Ok(Value::unit())
            }
            ExprKind::AssignOp(op, place, value) => self.assign_op(*op, *place, *value),
            ExprKind::Block {
                label,
                statements,
                tail,
                edition,
            } => self.block_expr(*label, statements, *tail, *edition, ty),
            ExprKind::If(condition, then, otherwise, edition) => {
                self.if_expr(*condition, *then, *otherwise, *edition, ty)
            }
            ExprKind::Let(..) => self.invalid("`let` is not allowed here"),
            ExprKind::Match(value, arms) => self.match_expr(*value, arms, ty),
            ExprKind::Loop(label, body) => self.loop_expr(*label, *body, ty),
            ExprKind::Break(label, value) => self
                .jump_to_label(*label, Some(*value))
                .map(|()| Value::unit()),
            ExprKind::Continue(label) => self.jump_to_label(*label, None).map(|()| Value::unit()),
            ExprKind::Return(value) => {
                self.return_expr(*value);
                Ok(Value::unit())
            }
            ExprKind::Message(to, parts, args) => {
                self.message(*to, parts, args).map(|()| Value::unit())
            }
        }
    }

    fn literal(&mut self, literal: &Literal, ty: Ty) -> Lowered<Value> {
        let repr = self.layout(ty)?.first_scalar();
        let bits = match literal {
            Literal::Bool(value) => (*value).into(),
            Literal::Char(value) => (*value).into(),
            Literal::Int(bits) => *bits,
            Literal::Float(text) => {
                let parsed = match repr {
                    Type::F32 => text.as_str().parse().map(|x: f32| x.to_bits().into()),
                    _ => text.as_str().parse().map(|x: f64| x.to_bits().into()),
                };
                parsed.or_else(|_| self.invalid(format!("`{text}` is not a number")))?
            }
            Literal::Bytes(bytes) => return Ok(self.bytes_address(bytes).into()),
            Literal::Str(text) => return Ok(self.text(text)),
        };
        Ok(Operand::constant(repr, bits).into())
    }

    fn assign(&mut self, place: &Place, value: &Value) {
        if !self.is_constant {
            self.drop_place(place);
        }
        self.store(place, value);
        self.set_initialized(place, true);
    }

    fn assign_op(&mut self, op: BinaryOp, target: ExprId, value: ExprId) -> Lowered<Value> {
        let (pos, types) = (self.pos, [self.ty(target), self.ty(value)]);
        // On primitives the right side is evaluated first. rustc decides that on the generic types,
        // before monomorphisation.
        if is_built_in(op, self.body.exprs[target].ty, self.body.exprs[value].ty) {
            let (value, place) = (self.value(value)?, self.place(target, Mutability::Mut)?);
            self.pos = pos;
            let old = self.load(&place);
            let new = self.binary_op(op, (old, place.ty), value)?;
            self.store(&place, &new);
            return Ok(Value::unit());
        }
        let (place, value) = (self.place(target, Mutability::Mut)?, self.value(value)?);
        self.pos = pos;
        self.call_core(op.methods()[1], &types, vec![place.pointer(), value])
    }

    /// Builds a tuple, array, closure or ADT from its fields, each given with its index.
    pub fn construct(
        &mut self,
        ty: Ty,
        variant: usize,
        mut fields: Vec<(usize, Value)>,
    ) -> Lowered<Value> {
        let layout = self.layout(ty)?;
        let overlaps = matches!(ty.head(), Head::Adt(def) if self.program.def(def).is_enum() || self.program.is_union(def));
        if layout.scalars.is_some() && !overlaps {
            fields.sort_by_key(|field| field.0);
            let scalars = fields.iter().flat_map(|field| field.1.operands());
            return Ok(Value::Scalars(scalars.copied().collect()));
        }
        let place = self.allocate(ty)?;
        for (index, value) in fields {
            let field = self.field(&place, variant, index)?;
            self.store(&field, &value);
        }
        self.set_variant(&place, variant);
        Ok(self.contents(&place))
    }

    /// Returns the value in a stack slot that nothing else uses, so that no copy is needed.
    pub fn contents(&mut self, place: &Place) -> Value {
        if place.layout.scalars.is_some() {
            self.load(place)
        } else {
            Value::Memory(place.address)
        }
    }

    fn construct_expr(
        &mut self,
        ty: Ty,
        variant: usize,
        fields: &[(usize, ExprId)],
        base: Option<ExprId>,
    ) -> Lowered<Value> {
        let exprs: Vec<_> = fields.iter().map(|field| field.1).collect();
        // Inside a closure, only those fields of the base that are used may have been captured.
        let path = base.and_then(|base| self.as_path(base));
        let (values, whole) = match base.filter(|_| path.is_none()) {
            None => (self.values(&exprs)?, None),
            Some(base) => self.in_operand_scope(|this| {
                let values = this.evaluate_operands(&exprs, exprs.len())?;
                Lowered::Ok((values, Some(this.place(base, Mutability::Shared)?)))
            })?,
        };
        let mut values: Vec<_> = fields.iter().map(|field| field.0).zip(values).collect();
        let layout = self.layout(ty)?;
        if base.is_some() {
            for index in (0..layout.variants[0].len())
                .filter(|&index| fields.iter().all(|field| field.0 != index))
            {
                let field = match (&whole, &path) {
                    (Some(whole), _) => self.field(whole, 0, index)?,
                    (_, Some((local, path))) => {
                        self.variable(*local, &[&path[..], &[PlaceElem::Field(index)]].concat())?
                    }
                    (None, None) => continue,
                };
                values.push((index, self.move_out(&field)?));
            }
        }
        self.construct(ty, variant, values)
    }

    fn repeat_expr(&mut self, item: ExprId, ty: Ty) -> Lowered<Value> {
        let (value, layout) = (self.value(item)?, self.layout(ty)?);
        let is_constant = self.body.exprs[item].kind.is_const_operand();
        if ty.array_length() == Some(0) && !is_constant {
            let unused = self.materialize(value.clone(), self.ty(item))?;
            self.drop_place(&unused);
        }
        if let Some(scalars) = &layout.scalars {
            let copies = value.operands().iter().copied().cycle();
            return Ok(Value::Scalars(copies.take(scalars.len()).collect()));
        }
        let array = self.allocate(ty)?;
        if self.module.is_constant {
            self.fill_by_doubling(&array, &value)?;
        } else {
            self.counted_loop(array.count(), |this, index| {
                _ = this
                    .element(&array, index)
                    .map(|element| this.store(&element, &value))
            });
        }
        Ok(Value::Memory(array.address))
    }

    /// Stores `value` in the first element, and then copies the filled part after itself until the
    /// array is full. The interpreter takes a few steps for that, however long the array is.
    fn fill_by_doubling(&mut self, array: &Place, value: &Value) -> Lowered<()> {
        let size = array.layout.size;
        if size == 0 {
            return Ok(());
        }
        let first = self.element(array, Operand::usize(0))?;
        self.store(&first, value);
        let mut filled = first.layout.size;
        while filled < size {
            let rest = self.byte_offset(array.address, filled);
            let bytes = Operand::usize(filled.min(size - filled));
            self.emit_copy(
                rest,
                array.address,
                bytes,
                array.align.min(first.layout.align),
            );
            filled *= 2;
        }
        Ok(())
    }

    fn closure(&mut self, index: u32, ty: Ty) -> Lowered<Value> {
        let mut fields = Vec::new();
        for capture in &self.body.closures[index as usize].captures {
            let place = self.variable(capture.local, &capture.path)?;
            if capture.is_imprecise && capture.mode == UseKind::ByValue && place.layout.needs_drop {
                let message = "this closure takes apart a captured value that has a destructor";
                return self.refuse(message, "take the value apart before the closure");
            }
            fields.push(match capture.mode {
                UseKind::ByValue => self.move_out(&place)?,
                _ => place.pointer(),
            });
        }
        self.construct(ty, 0, fields.into_iter().enumerate().collect())
    }
}
