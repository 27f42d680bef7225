//! The values of expressions.

use super::Symbol;
use super::emit::{Lowered, Value};
use super::function::Builder;
use super::place::Place;
use crate::front::hir::{BinaryOp, Literal};
use crate::front::infer::{ExprId, ExprKind, Step, Use, is_built_in};
use crate::front::intern::DeferredError;
use crate::front::types::{Head, Mutability, Ty};
use crate::ir::{Operand, Type};

impl Builder<'_, '_> {
    /// Evaluates `expr`. It fails only if its own type cannot be on a device.
    pub(super) fn value(&mut self, expr: ExprId) -> Lowered<Value> {
        let ty = self.ty(expr);
        let value = self.try_value(expr, ty);
        self.pos = self.body.exprs[expr].pos;
        match (value, self.program.layout(ty)) {
            (value, Ok(layout)) => Ok(self.recover(value, &layout)),
            (Err(poison), _) => Err(poison),
            (Ok(_), Err(error)) => Err(self.fail(error)),
        }
    }

    /// Evaluates `exprs` in order. If a later one jumps away, the earlier values are dropped.
    pub(super) fn values(&mut self, exprs: &[ExprId]) -> Lowered<Vec<Value>> {
        self.gathering(|this| this.held_values(exprs, exprs.len().saturating_sub(1)))
    }

    /// Evaluates `exprs` in order, and holds the first `count`.
    fn held_values(&mut self, exprs: &[ExprId], count: usize) -> Lowered<Vec<Value>> {
        let pos = self.pos;
        let evaluate = |(at, &expr): (usize, &ExprId)| {
            let value = self.value(expr)?;
            if at < count {
                self.hold(&value, self.ty(expr))?;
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
                // What is done to something that a device cannot hold needs no report of its own.
                let outcomes: Vec<_> = operands
                    .iter()
                    .map(|&operand| self.value(operand))
                    .collect();
                let is_inherited = outcomes.first().is_some_and(Result::is_err);
                self.pos = node.pos;
                Err(self.fail_anew(if is_inherited {
                    error.consequence()
                } else {
                    *error
                }))
            }
            ExprKind::Literal(literal) => self.literal(literal, ty),
            ExprKind::Item => Ok(Value::unit()),
            ExprKind::Const(..) | ExprKind::ConstBlock(_) => self.constant_value(expr, ty),
            ExprKind::ConstParam(param) => match (
                self.concrete(*param).head(),
                self.layout(ty)?.leaves.as_deref(),
            ) {
                (Head::Const(bits), Some(&[(_, repr)])) => Ok(Operand::constant(repr, bits).into()),
                (Head::Unknown(error), _) => Err(self.fail(error)),
                _ => Err(self.fail(DeferredError::invalid("this const parameter has no value"))),
            },
            ExprKind::Construct {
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
                self.check(steps.iter().map(offset).sum())
                    .map(|offset| Operand::usize(offset).into())
            }
            ExprKind::Local(_)
            | ExprKind::Static(_)
            | ExprKind::Field(..)
            | ExprKind::Deref(_)
            | ExprKind::Index(..)
            | ExprKind::UserDeref(_)
            | ExprKind::UserIndex(..) => {
                let place = self.place(expr, Mutability::Shared)?;
                self.pos = node.pos;
                self.take(&place)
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
                let value = self.values(&[*pointer])?.remove(0);
                self.unsize(value, self.ty(*pointer), ty)
            }
            ExprKind::Reify(function) => match (self.value(*function)?, self.ty(*function)) {
                (pointer, own) if own.head() == Head::FnPtr => Ok(pointer),
                (_, own) => Ok(self.code_address(Symbol::Function(own)).into()),
            },
            ExprKind::Diverge(inner) => self.value(*inner).and_then(|_| self.diverge(ty)),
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
                let operand = self.values(&[*operand])?[0].scalar();
                self.unary(*op, operand, ty).map(Value::from)
            }
            ExprKind::Binary(op, left, right) => {
                let values = self.values(&[*left, *right])?;
                self.operate(*op, (values[0].clone(), self.ty(*left)), values[1].clone())
            }
            ExprKind::Logical(op, left, right) => self.logical(*op, *left, *right),
            ExprKind::Assign(place, value) => {
                let (value, place) = self.gathering(|this| {
                    let value = this.held_values(&[*value], 1)?.remove(0);
                    Lowered::Ok((value, this.place(*place, Mutability::Mut)?))
                })?;
                self.assign(&place, &value);
                Ok(Value::unit())
            }
            ExprKind::Update(op, place, value) => self.update(*op, *place, *value),
            ExprKind::Block {
                label,
                statements,
                tail,
                edition,
            } => self.block_expr(*label, statements, *tail, *edition, ty),
            ExprKind::If(condition, then, otherwise, edition) => {
                self.if_expr(*condition, *then, *otherwise, *edition, ty)
            }
            ExprKind::Let(..) => {
                Err(self.fail(DeferredError::invalid("`let` is not allowed here")))
            }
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
        let repr = self.layout(ty)?.first_leaf();
        let bits = match literal {
            Literal::Bool(value) => (*value).into(),
            Literal::Char(value) => (*value).into(),
            Literal::Int(bits) => *bits,
            Literal::Float(text) => {
                let single = || {
                    text.as_str()
                        .parse()
                        .map(|value: f32| value.to_bits().into())
                };
                let double = || {
                    text.as_str()
                        .parse()
                        .map(|value: f64| value.to_bits().into())
                };
                let parsed = if repr == Type::F32 {
                    single()
                } else {
                    double()
                };
                self.check(
                    parsed.map_err(|_| DeferredError::invalid(format!("`{text}` is not a number"))),
                )?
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
        self.mark(place, true);
    }

    fn update(&mut self, op: BinaryOp, target: ExprId, value: ExprId) -> Lowered<Value> {
        let (pos, types) = (self.pos, [self.ty(target), self.ty(value)]);
        // On primitives the right side goes first. That is decided before instantiation.
        if is_built_in(op, self.body.exprs[target].ty, self.body.exprs[value].ty) {
            let (value, place) = (self.value(value)?, self.place(target, Mutability::Mut)?);
            self.pos = pos;
            let old = self.load(&place);
            let new = self.operate(op, (old, place.ty), value)?;
            self.store(&place, &new);
            return Ok(Value::unit());
        }
        let (place, value) = (self.place(target, Mutability::Mut)?, self.value(value)?);
        self.pos = pos;
        self.call_core(op.methods()[1], &types, vec![place.pointer(), value])
    }

    /// A tuple, array, closure or ADT from some of its fields, by index.
    pub(super) fn construct(
        &mut self,
        ty: Ty,
        variant: usize,
        mut fields: Vec<(usize, Value)>,
    ) -> Lowered<Value> {
        let layout = self.layout(ty)?;
        let overlaps = matches!(ty.head(), Head::Adt(def) if self.program.def(def).is_enum() || self.program.is_union(def));
        if layout.leaves.is_some() && !overlaps {
            fields.sort_by_key(|field| field.0);
            return Ok(Value::Leaves(
                fields
                    .iter()
                    .flat_map(|field| field.1.operands())
                    .copied()
                    .collect(),
            ));
        }
        let place = self.allocate(ty)?;
        for (index, value) in fields {
            let field = self.field(&place, variant, index)?;
            self.store(&field, &value);
        }
        self.set_variant(&place, variant);
        Ok(self.contents(&place))
    }

    /// The value in a slot that nothing else uses.
    pub(super) fn contents(&mut self, place: &Place) -> Value {
        if place.layout.leaves.is_some() {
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
        // A closure may hold only the fields of the base that it takes.
        let path = base.and_then(|base| self.as_path(base));
        let (values, whole) = match base.filter(|_| path.is_none()) {
            None => (self.values(&exprs)?, None),
            Some(base) => self.gathering(|this| {
                let values = this.held_values(&exprs, exprs.len())?;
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
                        self.variable(*local, &[&path[..], &[Step::Field(index)]].concat())?
                    }
                    (None, None) => continue,
                };
                values.push((index, self.take(&field)?));
            }
        }
        self.construct(ty, variant, values)
    }

    fn repeat_expr(&mut self, item: ExprId, ty: Ty) -> Lowered<Value> {
        let (value, layout) = (self.value(item)?, self.layout(ty)?);
        let is_constant = matches!(
            self.body.exprs[item].kind,
            ExprKind::Const(..) | ExprKind::ConstBlock(_)
        );
        if ty.array_length() == Some(0) && !is_constant {
            let unused = self.spill(value.clone(), self.ty(item))?;
            self.drop_place(&unused);
        }
        if let Some(leaves) = &layout.leaves {
            return Ok(Value::Leaves(
                value
                    .operands()
                    .iter()
                    .copied()
                    .cycle()
                    .take(leaves.len())
                    .collect(),
            ));
        }
        let array = self.allocate(ty)?;
        self.count_to(array.count(), |this, index| {
            _ = this
                .element(&array, index)
                .map(|element| this.store(&element, &value))
        });
        Ok(Value::Memory(array.address))
    }

    fn closure(&mut self, index: u32, ty: Ty) -> Lowered<Value> {
        let mut fields = Vec::new();
        for (index, capture) in self.body.closures[index as usize]
            .captures
            .iter()
            .enumerate()
        {
            let place = self.variable(capture.local, &capture.path)?;
            if capture.is_coarse && capture.mode == Use::Move && place.layout.needs_drop {
                let message = "this closure takes apart a captured value that has a destructor";
                return Err(self.fail(DeferredError::device(
                    message,
                    "take the value apart before the closure",
                )));
            }
            fields.push((
                index,
                if capture.mode == Use::Move {
                    self.take(&place)?
                } else {
                    place.pointer()
                },
            ));
        }
        self.construct(ty, 0, fields)
    }
}
