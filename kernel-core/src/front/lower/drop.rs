//! Destructors. Each part of a variable that can be moved by itself has a flag that says whether
//! it holds a value; the passes remove the flags that are never in doubt.

use std::cell::RefCell;
use std::rc::Rc;

use super::Instance;
use super::dispatch::Dispatch;
use super::emit::{Lowered, Value};
use super::function::Builder;
use super::place::Place;
use super::split::Split;
use crate::front::intern::DeferredError;
use crate::front::types::{Head, Ty};
use crate::ir::{Access, Op, Operand, Type};

/// A longer array has one flag, so no element with a destructor can be moved out of it.
const FLAGGED_ELEMENTS: u64 = 64;
/// Parts nested deeper than this share a flag, and so cannot be moved out alone either.
const FLAGGED_DEPTH: u32 = 6;

pub(super) struct Flags {
    /// Whether the value is there. An enum's says only that its tag can be read.
    own: Operand,
    /// The flags of each variant's fields; empty if the value is dropped as a whole.
    parts: Vec<Vec<Option<Rc<Flags>>>>,
    /// For an array.
    pub split: Option<RefCell<Split>>,
}

impl Flags {
    pub fn field(&self, variant: usize, index: usize) -> Option<Rc<Flags>> {
        self.parts.get(variant)?.get(index)?.clone()
    }

    /// The flags of `count` elements of an array.
    pub fn run(&self, first: usize, count: usize) -> Option<Rc<Flags>> {
        let elements = self.parts.first()?.get(first..first + count)?;
        Some(Rc::new(Flags {
            own: self.own,
            parts: vec![elements.to_vec()],
            split: None,
        }))
    }
}

impl Builder<'_, '_> {
    fn new_flags(&mut self, ty: Ty, depth: u32) -> Lowered<Option<Rc<Flags>>> {
        let layout = self.layout(ty)?;
        if !layout.needs_drop {
            return Ok(None);
        }
        let fields: Vec<Vec<Ty>> = match (ty.head(), ty.array_length()) {
            _ if depth == FLAGGED_DEPTH => Vec::new(),
            (Head::Adt(def), _) if self.program.has_destructor(def) => Vec::new(),
            (_, Some(length @ ..=FLAGGED_ELEMENTS)) if depth < 2 => {
                vec![vec![ty.args()[0]; length as usize]]
            }
            _ => layout
                .variants
                .iter()
                .map(|fields| fields.iter().map(|field| field.1).collect())
                .collect(),
        };
        let variant = |fields: Vec<Ty>| {
            fields
                .into_iter()
                .map(|ty| self.new_flags(ty, depth + 1))
                .collect()
        };
        let parts = fields.into_iter().map(variant).collect::<Lowered<_>>()?;
        let own = self.slot(1, 1);
        self.drop_flags.push(own);
        let split = ty.array_length().map(|_| Split::new(self.nesting).into());
        Ok(Some(Rc::new(Flags { own, parts, split })))
    }

    /// Makes `scope` drop whatever `place` holds when it ends. For now it holds nothing.
    pub(super) fn own(&mut self, mut place: Place, scope: usize) -> Lowered<Place> {
        if place.layout.needs_drop && !self.is_constant {
            place.flags = self.new_flags(place.ty, 0)?;
            self.scopes[scope].push(place.clone());
        }
        Ok(place)
    }

    /// Fails if a move out of `place` could not be recorded, so that its value would drop twice.
    pub(super) fn ensure_movable(&mut self, place: &Place) -> Lowered<()> {
        if !place.layout.needs_drop || place.flags.is_some() || self.is_constant {
            return Ok(());
        }
        let ty = self.program.show(place.ty);
        let message = format!(
            "a `{ty}`, which has a destructor, is moved out of a long array or a deeply nested value"
        );
        Err(self.fail(DeferredError::device(
            message,
            "move the whole value, or use `into_iter` or `mem::replace`",
        )))
    }

    pub(super) fn set_flag(&mut self, address: Operand, is_set: bool) {
        self.perform(Op::Store {
            address,
            value: Operand::bool(is_set),
            align: 1,
            access: Access::Plain,
        });
    }

    /// Records whether `place` holds a value.
    pub(super) fn mark(&mut self, place: &Place, is_full: bool) {
        let mut all = Vec::from_iter(place.flags.as_deref());
        while let Some(flags) = all.pop() {
            self.set_flag(flags.own, is_full);
            if is_full && let Some(split) = &flags.split {
                split.borrow_mut().refill();
            }
            all.extend(flags.parts.iter().flatten().flatten().map(|part| &**part));
        }
    }

    /// Drops what `place` holds. Without flags it is taken to be full.
    pub(super) fn drop_place(&mut self, place: &Place) {
        // Every layout on the way is part of this place's own, so none can fail.
        let _ = self.drop_flagged(place);
        self.mark(place, false);
    }

    fn drop_flagged(&mut self, place: &Place) -> Lowered<()> {
        let Some(flags) = &place.flags else {
            return self.call_drop_glue(place);
        };
        let parts = |this: &mut Self, variant: usize| {
            let count = flags.parts[variant].len();
            let order = match &flags.split {
                Some(split) if this.is_reachable => {
                    this.check(split.borrow_mut().next_order(count))?
                }
                _ => (0..count).collect(),
            };
            let mut owned = order
                .into_iter()
                .filter(|&index| flags.parts[variant][index].is_some());
            owned.try_for_each(|index| {
                this.field(place, variant, index)
                    .and_then(|part| this.drop_flagged(&part))
            })
        };
        if flags.parts.len() == 1 {
            return parts(self, 0);
        }
        let is_full = self.compute(
            Op::Load {
                address: flags.own,
                align: 1,
                access: Access::Plain,
            },
            Type::Bool,
        );
        self.when(is_full, |this| match flags.parts.len() {
            0 => _ = this.call_drop_glue(place),
            _ => this.for_each_variant(place, |this, variant| _ = parts(this, variant)),
        });
        Ok(())
    }

    fn call_drop_glue(&mut self, place: &Place) -> Lowered<()> {
        if place.layout.needs_drop {
            let callee = self.module.function(Instance::Drop(place.ty));
            let callee = self.check(callee)?;
            // A destructor takes a reference, so a field of a packed struct must move to an aligned place.
            let place = if place.align < place.layout.align {
                let value = self.load(place);
                &self.spill(value, place.ty)?
            } else {
                place
            };
            let args = [place.pointer().operands(), &self.implicit_args()].concat();
            self.perform(Op::Call { callee, args });
        }
        Ok(())
    }

    /// The body of the function that drops a `ty`.
    pub(super) fn drop_glue(&mut self, ty: Ty) -> Lowered<()> {
        let (address, metadata) = (
            self.param(Type::Ptr),
            self.program.is_unsized(ty).then(|| self.param(Type::I64)),
        );
        self.implicit_params();
        let place = self.place_at(address, metadata, ty)?;
        if ty.head() == Head::Dyn {
            return self
                .dispatch_on(Dispatch::Drop(ty), vec![place.pointer()])
                .map(drop);
        }
        if matches!(ty.head(), Head::Adt(def) if self.program.has_destructor(def)) {
            self.call_core("ops::Drop::drop", &[ty], vec![place.pointer()])?;
        }
        if place.layout.element.is_some() {
            self.count_to(place.count(), |this, index| {
                _ = this
                    .element(&place, index)
                    .and_then(|item| this.call_drop_glue(&item))
            });
        } else if !matches!(ty.head(), Head::Adt(def) if self.program.is_union(def)) {
            self.for_each_variant(&place, |this, variant| {
                for index in 0..place.layout.variants[variant].len() {
                    let _ = this
                        .field(&place, variant, index)
                        .and_then(|field| this.call_drop_glue(&field));
                }
            });
        }
        Ok(())
    }

    /// Drops what the scopes from `depth` inward hold, as control leaves them.
    pub(super) fn unwind_to(&mut self, depth: usize) {
        let places: Vec<_> = self.scopes[depth..]
            .iter()
            .flatten()
            .rev()
            .cloned()
            .collect();
        places.iter().for_each(|place| self.drop_place(place));
    }

    /// Runs `inside`, which evaluates operands. If it jumps away, those that it holds are dropped
    /// ahead of any temporary; otherwise they are the caller's.
    pub(super) fn gathering<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.push(Vec::new());
        let result = inside(self);
        self.scopes.pop();
        result
    }

    /// Gives an operand to the innermost `gathering`.
    pub(super) fn hold(&mut self, value: &Value, ty: Ty) -> Lowered<()> {
        if self.layout(ty)?.needs_drop && !self.is_constant {
            let place = self.spill(value.clone(), ty)?;
            let innermost = self.scopes.len() - 1;
            self.scopes[innermost].push(place);
        }
        Ok(())
    }

    /// Runs `inside` in a new scope for variables.
    pub(super) fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.push(Vec::new());
        let result = inside(self);
        self.unwind_to(self.scopes.len() - 1);
        self.scopes.pop();
        result
    }

    /// Runs `inside` in a new scope that also ends its temporaries.
    pub(super) fn terminating<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.temporary_scope, self.scopes.len());
        let result = self.scoped(inside);
        self.temporary_scope = outer;
        result
    }
}
