//! Drop glue: the function that drops a value of some type, like rustc's `drop_in_place` shim.
//!
//! It calls the type's `Drop` impl, if there is one, and then drops each field in order.

use crate::front::lower::{Builder, Dispatch, Lowered, MonoItem, Place};
use crate::front::types::{Head, Ty};
use crate::ir::{Op, Type};

impl Builder<'_, '_> {
    pub fn call_drop_glue(&mut self, place: &Place) -> Lowered<()> {
        if place.layout.needs_drop {
            let callee = self.module.function(MonoItem::Drop(place.ty));
            let callee = self.or_fail(callee)?;
            let place = self.aligned(place)?;
            let args = [place.pointer().operands(), &self.implicit_args()].concat();
            self.perform(Op::Call { callee, args });
        }
        Ok(())
    }

    /// Emits the body of the drop glue for `ty`.
    pub fn drop_glue(&mut self, ty: Ty) -> Lowered<()> {
        let address = self.param(Type::Ptr);
        let metadata = self.program.is_unsized(ty).then(|| self.param(Type::I64));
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
            self.counted_loop(place.count(), |this, index| {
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
}
