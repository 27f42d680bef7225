//! Emits a `Block` as a loop over the sub-gangs of a gang. See `plan/sub_gangs`.
//!
//! Values go in and out through the stack, as they do for scalarised operations.

use rustc_hash::FxHashMap;

use super::values::{Affine, Repr};
use super::{Emitter, GangStart};
use crate::ir::*;
use crate::target::cpu::vector::plan::{Shape, SubGangs, has_effect};
use crate::target::llvm::{Likelihood, Val};
use crate::target::lower::{ImplicitArgs, from_memory, in_memory, to_memory};

impl<'a, 'c> Emitter<'a, 'c> {
    /// Runs the block for each sub-gang that has an active lane, and defines its results.
    pub(super) fn in_sub_gangs(&mut self, sub_gangs: &'a SubGangs) {
        let (b, narrow) = (self.b, &*sub_gangs.plan);
        let block = &narrow.function.body[sub_gangs.position];
        if has_effect(block) {
            self.set_can_bail_out(false);
        }
        let (mut sources, mut vectors) = (FxHashMap::default(), FxHashMap::default());
        for &value in &sub_gangs.inputs {
            self.store_sources(value.into(), &mut sources);
            if narrow.shape(value) == Shape::Varying {
                vectors.insert(value, self.store_on_stack(self.vector(value.into())));
            }
        }
        let output = |&value: &Value| {
            let ty = self.type_of(value.into());
            (
                value,
                ty,
                self.store_on_stack(self.vector_ty(ty).const_zero()),
            )
        };
        let outputs = Vec::from_iter(block.results.iter().map(output));
        let mask_ty = b.int_ty(narrow.width);
        let run = |first, mask| {
            let implicit =
                (self.implicit.0.iter()).map(|&(name, _)| (name, self.implicit_arg(name, first)));
            let start = GangStart {
                implicit: ImplicitArgs(implicit.collect()),
                mask,
                div_rems: Vec::new(),
            };
            let mut part = Emitter::new(narrow, self.program, self.thread, start);
            let active = part.first_lane(mask);
            for &value in &sub_gangs.inputs {
                let ty = self.type_of(value.into());
                let vector = (vectors.get(&value))
                    .map(|&array| part.load_from_stack(b.offset(array, first, ty.size()), ty));
                let known = || self.stored_lane(value.into(), b.add(first, active), &sources);
                let repr = part.input(value, vector, known, active);
                part.values.insert(value, repr);
            }
            part.region(std::slice::from_ref(block));
            for &(value, ty, array) in &outputs {
                let lanes = to_memory(b, part.vector(value.into()));
                b.store(b.offset(array, first, ty.size()), lanes, 1);
            }
            let (after, exits) = (b.current_block(), part.exits());
            if exits.panicked.land(b).is_some() {
                self.panicked.borrow_mut().jump(b, &[]);
            }
            // Control would get here if no lane were left, but each reaches the end or panics.
            if exits.returned.land(b).is_some() {
                b.unreachable();
            }
            b.enter(after);
        };
        b.count(b.i64(0), b.i64(self.plan.width.into()), |first| {
            let all = b.int(mask_ty, u128::MAX);
            let mask = match self.is_known_full() {
                true => all,
                false => b.uresize(
                    b.lshr(b.uresize(self.mask, first.get_type()), first),
                    mask_ty,
                ),
            };
            b.when(b.is_nonzero(mask), Likelihood::Unknown, || {
                run(first, if narrow.width == 1 { all } else { mask })
            });
            b.add(first, b.i64(narrow.width.into()))
        });
        for (value, ty, array) in outputs {
            let (vector, speculated) = (self.load_from_stack(array, ty), None);
            self.values
                .insert(value, Repr::Vector { vector, speculated });
        }
    }

    /// Represents an input of this sub-gang. It has a `vector` if it is varying, and `known` gives its
    /// value in the lane `active`.
    fn input(
        &self,
        value: Value,
        vector: Option<Val<'c>>,
        known: impl FnOnce() -> Val<'c>,
        active: Val<'c>,
    ) -> Repr<'a, 'c> {
        let b = self.b;
        let is_predictable = vector.is_none() || self.type_of(value.into()) != Type::Bool;
        let stride = self.plan.likely_stride(value).filter(|_| is_predictable);
        let affine = stride.map(|stride| {
            let backwards = self.proved(known(), stride.wrapping_neg());
            self.proved(self.at_lane(backwards, active), stride)
        });
        let Some(vector) = vector else {
            return Repr::Affine(affine.expect("the plan found it affine"));
        };
        let speculated = affine.map(|affine| {
            let agree = self.vector_to_mask(b.eq(vector, self.expand(affine)));
            let holds = b.is_zero(b.and(self.mask, b.not(agree)));
            Affine { holds, ..affine }
        });
        Repr::Vector { vector, speculated }
    }

    fn load_from_stack(&self, address: Val<'c>, ty: Type) -> Val<'c> {
        let loaded = self.b.load(self.vector_ty(in_memory(ty)), address, 1);
        from_memory(self.b, self.b.freeze(loaded), ty)
    }
}
