//! Places: where values are, and reading and writing them.

use std::rc::Rc;

use super::drop::Flags;
use super::emit::{Lowered, Value};
use super::function::Builder;
use crate::front::hir::LocalId;
use crate::front::infer::{ExprId, ExprKind, Step};
use crate::front::intern::DeferredError;
use crate::front::layout::Layout;
use crate::front::types::{Head, Mutability, Ty};
use crate::ir::{Access, Comparison, Message, MessageArg, Op, Operand, Sign, Type};

#[derive(Clone)]
pub(super) struct Place {
    pub address: Operand,
    /// The length or vtable, if it is unsized.
    pub metadata: Option<Operand>,
    pub ty: Ty,
    pub layout: Rc<Layout>,
    pub align: u64,
    /// Which parts hold a value that this function must drop.
    pub flags: Option<Rc<Flags>>,
}

impl Place {
    /// A reference or raw pointer to it.
    pub fn pointer(&self) -> Value {
        Value::Leaves([self.address].into_iter().chain(self.metadata).collect())
    }

    /// The number of elements of an array or slice.
    pub fn count(&self) -> Operand {
        self.metadata
            .unwrap_or(Operand::usize(self.ty.array_length().unwrap_or(0)))
    }
}

/// The alignment of what lies a multiple of `offset` past something aligned to `align`.
pub(super) fn align_at(align: u64, offset: u64) -> u64 {
    1 << (align | offset).trailing_zeros()
}

impl Builder<'_, '_> {
    pub(super) fn place_at(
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

    /// What `pointer` points to, which has type `ty`.
    pub(super) fn pointee(&mut self, pointer: &Value, ty: Ty) -> Lowered<Place> {
        self.place_at(pointer.scalar(), pointer.operands().get(1).copied(), ty)
    }

    /// A new stack slot.
    pub(super) fn allocate(&mut self, ty: Ty) -> Lowered<Place> {
        let layout = self.layout(ty)?;
        let address = self.slot(layout.size, layout.align);
        self.place_at(address, None, ty)
    }

    /// A place that holds `value`, and that nothing drops.
    pub(super) fn spill(&mut self, value: Value, ty: Ty) -> Lowered<Place> {
        if let Value::Memory(address) = value {
            return self.place_at(address, None, ty);
        }
        let place = self.allocate(ty)?;
        self.store(&place, &value);
        Ok(place)
    }

    pub(super) fn load_with(&mut self, place: &Place, access: Access) -> Value {
        let Some(leaves) = &place.layout.leaves else {
            let (size, align) = (place.layout.size, place.layout.align);
            let to = self.slot(size, align);
            self.copy_value(to, place.address, &place.layout, align.min(place.align));
            return Value::Memory(to);
        };
        let load = |&(offset, ty): &(u64, Type)| {
            let address = self.offset(place.address, Operand::usize(offset), 1);
            self.compute(
                Op::Load {
                    address,
                    align: align_at(place.align, offset),
                    access,
                },
                ty,
            )
        };
        Value::Leaves(leaves.iter().map(load).collect())
    }

    /// A copy of the bits in `place`.
    pub(super) fn load(&mut self, place: &Place) -> Value {
        self.load_with(place, Access::Plain)
    }

    pub(super) fn store_with(&mut self, place: &Place, value: &Value, access: Access) {
        let Some(leaves) = &place.layout.leaves else {
            let align = place.align.min(place.layout.align);
            return self.copy_value(place.address, value.scalar(), &place.layout, align);
        };
        for (&(offset, _), &value) in leaves.iter().zip(value.operands()) {
            let address = self.offset(place.address, Operand::usize(offset), 1);
            self.perform(Op::Store {
                address,
                value,
                align: align_at(place.align, offset),
                access,
            });
        }
    }

    /// Overwrites the bits in `place`.
    pub(super) fn store(&mut self, place: &Place, value: &Value) {
        self.store_with(place, value, Access::Plain);
    }

    /// Moves or copies the value out of `place`.
    pub(super) fn take(&mut self, place: &Place) -> Lowered<Value> {
        self.ensure_movable(place)?;
        self.mark(place, false);
        Ok(self.load(place))
    }

    pub(super) fn field(&mut self, base: &Place, variant: usize, index: usize) -> Lowered<Place> {
        let (offset, ty) = self.check(base.layout.field(variant, index))?;
        let is_last = |fields: &Vec<_>| index + 1 == fields.len();
        let metadata = base
            .metadata
            .filter(|_| base.layout.variants.first().is_some_and(is_last));
        let distance = match metadata {
            Some(_) => self.tail_offset(base, offset)?,
            None => Operand::usize(offset),
        };
        let address = self.offset(base.address, distance, 1);
        let flags = base
            .flags
            .as_ref()
            .and_then(|flags| flags.field(variant, index));
        Ok(Place {
            align: align_at(base.align, offset),
            flags,
            ..self.place_at(address, metadata, ty)?
        })
    }

    /// The element `index` of an array or slice, unchecked.
    pub(super) fn element(&mut self, base: &Place, index: Operand) -> Lowered<Place> {
        if let Operand::Const(_, index) = index
            && base
                .ty
                .array_length()
                .is_some_and(|length| index < length.into())
        {
            return self.field(base, 0, index as usize);
        }
        let (ty, stride) = self.check(
            base.layout
                .element
                .ok_or_else(|| DeferredError::invalid("this has no elements")),
        )?;
        let address = self.offset(base.address, index, stride);
        Ok(Place {
            align: align_at(base.align, stride),
            ..self.place_at(address, None, ty)?
        })
    }

    pub(super) fn deref(&mut self, pointer: &Place) -> Lowered<Place> {
        let value = self.load(pointer);
        let ty = self.check(
            pointer
                .ty
                .pointee()
                .ok_or_else(|| DeferredError::invalid("this is not a pointer")),
        )?;
        self.pointee(&value, ty)
    }

    /// The place at `path` from a variable, which may be one that this closure captured.
    pub(super) fn variable(&mut self, local: LocalId, path: &[Step]) -> Lowered<Place> {
        let captured = self
            .captures
            .iter()
            .find(|capture| capture.0 == local && path.starts_with(&capture.1));
        let found = captured.map(|capture| (capture.2.clone(), capture.1.len()));
        let Some((start, walked)) = found.or_else(|| Some((self.locals.get(&local)?.clone(), 0)))
        else {
            // Its `let` has failed, most likely for its type.
            let ty = self.concrete(self.body.locals[local.into_raw().into_u32() as usize]);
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
                Step::Field(index) => self.field(&place, 0, index),
                Step::Deref => self.deref(&place),
            })
    }

    /// The variable and steps that `expr` consists of, if it is no more than that.
    pub(super) fn as_path(&self, expr: ExprId) -> Option<(LocalId, Vec<Step>)> {
        let (base, step) = match self.body.exprs[expr].kind {
            ExprKind::Local(local) => return Some((local, Vec::new())),
            ExprKind::Field(base, index) => (base, Step::Field(index)),
            ExprKind::Deref(base) => (base, Step::Deref),
            _ => return None,
        };
        let (local, mut path) = self.as_path(base)?;
        path.push(step);
        Some((local, path))
    }

    /// The place that `expr` names, or a temporary that holds its value.
    pub(super) fn place(&mut self, expr: ExprId, access: Mutability) -> Lowered<Place> {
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
                let is_unique = self.ty(pointer).head() == Head::Ref(Mutability::Mut);
                let pointer = self.place(
                    pointer,
                    if is_unique {
                        access
                    } else {
                        Mutability::Shared
                    },
                )?;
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
            ExprKind::UserDeref(base) => {
                let method = if access == Mutability::Mut {
                    "ops::DerefMut::deref_mut"
                } else {
                    "ops::Deref::deref"
                };
                let base = self.place(base, access)?;
                self.pos = node.pos;
                let pointer = self.call_core(method, &[base.ty], vec![base.pointer()])?;
                self.pointee(&pointer, self.ty(expr))
            }
            ExprKind::UserIndex(base, index, bracket) => {
                let method = if access == Mutability::Mut {
                    "ops::IndexMut::index_mut"
                } else {
                    "ops::Index::index"
                };
                let (base, key) = (self.place(base, access)?, self.value(index)?);
                self.pos = bracket;
                let pointer = self.call_core(
                    method,
                    &[base.ty, self.ty(index)],
                    vec![base.pointer(), key],
                )?;
                self.pointee(&pointer, self.ty(expr))
            }
            _ => self.temporary(expr, access),
        }
    }
}
