//! Scalarisation: runs code once for each active lane, for operations that have no vector form.
//!
//! The operands' vectors are stored on the stack, and a loop visits the set bits of the mask, so
//! the code is emitted only once. An affine or lazy operand is recomputed for each lane instead.
//!
//! ```text
//! rest = mask
//! do { lane = cttz(rest);  out[lane] = f(in[lane]);  rest &= rest - 1 } while rest != 0
//! ```

use rustc_hash::FxHashMap;

use super::Emitter;
use super::values::Repr;
use crate::ir::*;
use crate::target::llvm::{Join, Likelihood, Val};
use crate::target::lower::{ImplicitParam, from_memory, in_memory, to_memory};

/// If all lanes are active and there are no results, an iteration of the loop runs this many.
const UNROLLED_LANES: u64 = 4;

impl<'c> Emitter<'_, 'c> {
    pub(super) fn first_lane(&self, mask: Val<'c>) -> Val<'c> {
        let (b, mask) = (self.b, self.b.uresize(mask, self.b.ty(Type::I64)));
        b.apply("llvm.cttz", &[mask, b.bool(true)])
    }

    /// Tests whether every lane is active.
    pub(super) fn is_full(&self) -> Val<'c> {
        self.b.is_zero(self.b.not(self.mask))
    }

    /// Whether every lane is known at compile time to be active.
    pub(super) fn is_known_full(&self) -> bool {
        self.b.known(self.mask) == Some((1 << self.plan.width) - 1)
    }

    /// One lane's implicit argument.
    pub(super) fn implicit_arg(&self, name: ImplicitParam, lane: Val<'c>) -> Val<'c> {
        let (b, first) = (self.b, self.implicit.get(name));
        match name {
            ImplicitParam::Query(
                Query::Index | Query::ThreadIdx(Axis::X) | Query::GlobalIdx(Axis::X),
            ) => b.add(first, lane),
            ImplicitParam::Query(Query::Lane) => {
                b.and(b.add(first, lane), b.i64(u64::from(WARP_SIZE) - 1))
            }
            _ => first,
        }
    }

    /// Stores a vector on the stack, where its lanes can be indexed, and returns its address.
    pub(super) fn store_on_stack(&self, vector: Val<'c>) -> Val<'c> {
        let (b, vector) = (self.b, to_memory(self.b, vector));
        let address = b.stack(vector.get_type(), 16);
        b.store(address, vector, 16);
        address
    }

    /// Stores on the stack the vectors that a lane of `operand` is computed from.
    pub(super) fn store_sources(&self, operand: Operand, stored: &mut FxHashMap<Operand, Val<'c>>) {
        match self.repr(operand) {
            Repr::Affine(_) | Repr::Mask(_) => {}
            Repr::Vector { vector, .. }
            | Repr::Speculated {
                otherwise: vector, ..
            } => {
                stored
                    .entry(operand)
                    .or_insert_with(|| self.store_on_stack(vector));
            }
            Repr::Lazy { op, .. } => op.for_each_operand(|&arg| self.store_sources(arg, stored)),
        }
    }

    /// One lane of an operand whose sources have been stored.
    pub(super) fn stored_lane(
        &self,
        operand: Operand,
        lane: Val<'c>,
        stored: &FxHashMap<Operand, Val<'c>>,
    ) -> Val<'c> {
        self.lane_with(operand, lane, &|source, _| {
            let (b, ty) = (self.b, self.type_of(source));
            let address = b.offset_in_bounds(stored[&source], lane, ty.size());
            from_memory(b, b.load(b.ty(in_memory(ty)), address, ty.size()), ty)
        })
    }

    /// Runs `body` with the number and the `args` of each active lane, in order, and collects what
    /// it returns into vectors.
    pub(super) fn scalarise(
        &self,
        args: &[Operand],
        results: &[Type],
        body: impl Fn(Val<'c>, Vec<Val<'c>>) -> Vec<Val<'c>>,
    ) -> Vec<Val<'c>> {
        let (b, mut inputs) = (self.b, FxHashMap::default());
        args.iter()
            .for_each(|&arg| self.store_sources(arg, &mut inputs));
        let output = |&ty: &Type| self.store_on_stack(self.vector_ty(ty).const_zero());
        let outputs = Vec::from_iter(results.iter().map(output));
        let run = |lane| {
            let element = |array, ty: Type| b.offset_in_bounds(array, lane, ty.size());
            let args = args.iter().map(|&arg| self.stored_lane(arg, lane, &inputs));
            let values = body(lane, args.collect());
            for ((&array, &ty), value) in outputs.iter().zip(results).zip(values) {
                b.store(element(array, ty), to_memory(b, value), ty.size());
            }
        };
        if self.is_known_full() {
            let step = if results.is_empty() {
                UNROLLED_LANES.min(self.plan.width.into())
            } else {
                1
            };
            b.count(b.i64(0), b.i64(self.plan.width.into()), |first| {
                (0..step).for_each(|more| run(b.add(first, b.i64(more))));
                b.add(first, b.i64(step))
            });
        } else {
            let (mut again, left) = Join::start_loop(b, &[self.mask]);
            run(self.first_lane(left[0]));
            let rest = b.and(left[0], b.sub(left[0], b.int_like(self.mask, 1)));
            again.jump_if(b, b.is_nonzero(rest), Likelihood::Unknown, &[rest]);
        }

        let reload = |(&array, &ty)| {
            let loaded = b.load(self.vector_ty(in_memory(ty)), array, 16);
            from_memory(b, b.freeze(loaded), ty)
        };
        outputs.iter().zip(results).map(reload).collect()
    }
}
