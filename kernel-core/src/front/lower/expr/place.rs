//! Lowers place expressions, and the loads and stores of places.
//!
//! [`Place`] corresponds to `PlaceRef` in `rustc_codegen_ssa`. An overloaded `*` or `[]` gets its
//! mutability here, from the use of the place; rustc fixes that up during type checking.

use std::rc::Rc;

use crate::front::error::DeferredError;
use crate::front::hir::LocalId;
use crate::front::infer::{ExprId, ExprKind, PlaceElem};
use crate::front::layout::Layout;
use crate::front::lower::drop::DropFlags;
use crate::front::lower::{Builder, Lowered, Value};
use crate::front::types::{Head, Mutability, Ty};
use crate::ir::{Access, Comparison, Message, MessageArg, Op, Operand, Sign, SimdOp, Type};

/// A typed location in memory.
#[derive(Clone)]
pub struct Place {
    pub address: Operand,
    /// The length or vtable, if it is unsized.
    pub metadata: Option<Operand>,
    pub ty: Ty,
    pub layout: Rc<Layout>,
    pub align: u64,
    /// Its drop flags, if this function must drop it.
    pub flags: Option<Rc<DropFlags>>,
}

impl Place {
    /// A reference or raw pointer to it.
    pub fn pointer(&self) -> Value {
        Value::Scalars([self.address].into_iter().chain(self.metadata).collect())
    }

    /// The number of elements of an array or slice.
    pub fn count(&self) -> Operand {
        self.metadata
            .unwrap_or(Operand::usize(self.ty.array_length().unwrap_or(0)))
    }
}

/// The alignment of an address that is a multiple of `offset` past one aligned to `align`.
pub fn align_at(align: u64, offset: u64) -> u64 {
    1 << (align | offset).trailing_zeros()
}

impl Builder<'_, '_> {
    pub fn place_at(
        &mut self,
        address: Operand,
        metadata: Option<Operand>,
        ty: Ty,
    ) -> Lowered<Place> {
        let layout = self.layout(ty)?;
        Ok(Place {
            address,
            metadata,
            ty,
            align: layout.align,
            layout,
            flags: None,
        })
    }

    /// The place of type `ty` that `pointer` points to.
    pub fn pointee(&mut self, pointer: &Value, ty: Ty) -> Lowered<Place> {
        self.place_at(pointer.scalar(), pointer.operands().get(1).copied(), ty)
    }

    /// Allocates a stack slot for a value of type `ty`.
    pub fn allocate(&mut self, ty: Ty) -> Lowered<Place> {
        let layout = self.layout(ty)?;
        let address = self.stack_slot(layout.size, layout.align);
        self.place_at(address, None, ty)
    }

    /// Puts `value` in memory, if it is not there already. No drop is scheduled.
    pub fn materialize(&mut self, value: Value, ty: Ty) -> Lowered<Place> {
        if let Value::Memory(address) = value {
            return self.place_at(address, None, ty);
        }
        let place = self.allocate(ty)?;
        self.store(&place, &value);
        Ok(place)
    }

    /// Returns `place`, or a copy if it is a misaligned field of a packed struct and cannot be borrowed.
    pub fn aligned(&mut self, place: &Place) -> Lowered<Place> {
        if place.align >= place.layout.align {
            return Ok(place.clone());
        }
        let copy = self.load(place);
        self.materialize(copy, place.ty)
    }

    /// Copies a value that is passed by address.
    pub fn copy_value(&mut self, to: Operand, from: Operand, layout: &Layout, align: u64) {
        let size = Operand::usize(layout.size);
        match layout.has_vector {
            true => self.perform(Op::Simd(SimdOp::Move { align }, vec![to, from, size])),
            false => self.emit_copy(to, from, size, align),
        }
    }

    pub fn load_with(&mut self, place: &Place, access: Access) -> Value {
        let Some(scalars) = &place.layout.scalars else {
            let (size, align) = (place.layout.size, place.layout.align);
            let to = self.stack_slot(size, align);
            self.copy_value(to, place.address, &place.layout, align.min(place.align));
            return Value::Memory(to);
        };
        let load = |&(offset, ty): &(u64, Type)| {
            let address = self.byte_offset(place.address, offset);
            self.emit_load(address, ty, align_at(place.align, offset), access)
        };
        Value::Scalars(scalars.iter().map(load).collect())
    }

    /// A copy of the bits in `place`.
    pub fn load(&mut self, place: &Place) -> Value {
        self.load_with(place, Access::Plain)
    }

    pub fn store_with(&mut self, place: &Place, value: &Value, access: Access) {
        let Some(scalars) = &place.layout.scalars else {
            let align = place.align.min(place.layout.align);
            return self.copy_value(place.address, value.scalar(), &place.layout, align);
        };
        for (&(offset, _), &value) in scalars.iter().zip(value.operands()) {
            let address = self.byte_offset(place.address, offset);
            self.emit_store(address, value, align_at(place.align, offset), access);
        }
    }

    /// Overwrites the bits in `place`.
    pub fn store(&mut self, place: &Place, value: &Value) {
        self.store_with(place, value, Access::Plain);
    }

    /// Moves or copies the value out of `place`.
    pub fn move_out(&mut self, place: &Place) -> Lowered<Value> {
        self.ensure_movable(place)?;
        self.set_initialized(place, false);
        Ok(self.load(place))
    }

    pub fn field(&mut self, base: &Place, variant: usize, index: usize) -> Lowered<Place> {
        let (offset, ty) = self.or_fail(base.layout.field(variant, index))?;
        let is_last = |fields: &Vec<_>| index + 1 == fields.len();
        let metadata = base
            .metadata
            .filter(|_| base.layout.variants.first().is_some_and(is_last));
        let distance = match metadata {
            Some(_) => self.tail_offset(base, offset)?,
            None => Operand::usize(offset),
        };
        let address = self.offset(base.address, distance, 1);
        let flags = (base.flags.as_ref()).and_then(|flags| flags.field(variant, index));
        Ok(Place {
            align: align_at(base.align, offset),
            flags,
            ..self.place_at(address, metadata, ty)?
        })
    }

    /// The element `index` of an array or slice, unchecked.
    pub fn element(&mut self, base: &Place, index: Operand) -> Lowered<Place> {
        if let Operand::Const(_, index) = index
            && (base.ty.array_length()).is_some_and(|length| index < length.into())
        {
            return self.field(base, 0, index as usize);
        }
        let Some((ty, stride)) = base.layout.element else {
            return self.invalid("this has no elements");
        };
        let address = self.offset(base.address, index, stride);
        Ok(Place {
            align: align_at(base.align, stride),
            ..self.place_at(address, None, ty)?
        })
    }

    pub fn deref(&mut self, pointer: &Place) -> Lowered<Place> {
        let value = self.load(pointer);
        match pointer.ty.pointee() {
            Some(ty) => self.pointee(&value, ty),
            None => self.invalid("this is not a pointer"),
        }
    }

    /// The place at `path` from a variable, which may be one that this closure captured.
    pub fn variable(&mut self, local: LocalId, path: &[PlaceElem]) -> Lowered<Place> {
        let captured = self
            .captures
            .iter()
            .find(|capture| capture.0 == local && path.starts_with(&capture.1));
        let found = captured.map(|capture| (capture.2.clone(), capture.1.len()));
        let Some((start, walked)) = found.or_else(|| Some((self.locals.get(&local)?.clone(), 0)))
        else {
            // The variable's `let` has failed, most likely because its type has no layout.
            let ty = self.concrete(self.body.locals[local]);
            let error = self
                .program
                .layout(ty)
                .err()
                .or(self.last_error)
                .unwrap_or_else(|| DeferredError::invalid("this variable cannot be reached"));
            return Err(self.fail(error.consequence()));
        };
        path[walked..]
            .iter()
            .try_fold(start, |place, step| match *step {
                PlaceElem::Field(index) => self.field(&place, 0, index),
                PlaceElem::Deref => self.deref(&place),
            })
    }

    /// Splits `expr` into a variable and projections, if it consists only of those.
    pub fn as_path(&self, expr: ExprId) -> Option<(LocalId, Vec<PlaceElem>)> {
        let (base, step) = match self.body.exprs[expr].kind {
            ExprKind::Local(local) => return Some((local, Vec::new())),
            ExprKind::Field(base, index) => (base, PlaceElem::Field(index)),
            ExprKind::Deref(base) => (base, PlaceElem::Deref),
            _ => return None,
        };
        let (local, mut path) = self.as_path(base)?;
        path.push(step);
        Some((local, path))
    }

    /// Returns the place that `expr` names, or a temporary that holds its value. `access` chooses
    /// between `Deref` and `DerefMut`, and between `Index` and `IndexMut`.
    pub fn place(&mut self, expr: ExprId, access: Mutability) -> Lowered<Place> {
        let node = &self.body.exprs[expr];
        self.pos = node.pos;
        if let Some((local, path)) = self.as_path(expr) {
            return self.variable(local, &path);
        }
        match node.kind {
            ExprKind::Static(def) => self.static_place(def),
            ExprKind::Field(base, index) => {
                let base = self.place(base, access)?;
                self.field(&base, 0, index)
            }
            ExprKind::Deref(pointer) if self.body.exprs[pointer].kind.is_place() => {
                let access = match self.ty(pointer).head() {
                    Head::Ref(Mutability::Mut) => access,
                    _ => Mutability::Shared,
                };
                let pointer = self.place(pointer, access)?;
                self.deref(&pointer)
            }
            ExprKind::Deref(pointer) => {
                let pointer = self.value(pointer)?;
                self.pointee(&pointer, self.ty(expr))
            }
            ExprKind::Index(base, index) => {
                let (base, index) = (self.place(base, access)?, self.value(index)?.scalar());
                self.pos = node.pos;
                let in_bounds = self.compare(Comparison::Less(Sign::Unsigned), index, base.count());
                self.unless(in_bounds, |this| {
                    let text = "index out of bounds: the len is {0} but the index is {1}";
                    let message = Message {
                        template: text.to_owned(),
                        args: vec![MessageArg::Unsigned(Type::I64); 2],
                    };
                    this.panic("bounds", message, vec![base.count(), index]);
                });
                self.element(&base, index)
            }
            ExprKind::OverloadedDeref(base) => {
                let method = match access {
                    Mutability::Mut => "ops::DerefMut::deref_mut",
                    Mutability::Shared => "ops::Deref::deref",
                };
                let base = self.place(base, access)?;
                self.pos = node.pos;
                let pointer = self.call_core(method, &[base.ty], vec![base.pointer()])?;
                self.pointee(&pointer, self.ty(expr))
            }
            ExprKind::OverloadedIndex(base, index, bracket) => {
                let method = match access {
                    Mutability::Mut => "ops::IndexMut::index_mut",
                    Mutability::Shared => "ops::Index::index",
                };
                let (base, key) = (self.place(base, access)?, self.value(index)?);
                self.pos = bracket;
                let types = [base.ty, self.ty(index)];
                let pointer = self.call_core(method, &types, vec![base.pointer(), key])?;
                self.pointee(&pointer, self.ty(expr))
            }
            _ => self.temporary(expr, access),
        }
    }
}
