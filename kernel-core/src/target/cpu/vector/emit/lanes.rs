//! What a gang does one lane at a time.

use rustc_hash::FxHashMap;

use super::Gang;
use super::values::Lanes;
use crate::ir::*;
use crate::target::llvm::{Join, Odds, Val};
use crate::target::lower::{ImplicitParam, from_memory, in_memory, to_memory};

/// A round of a loop over a full gang takes enough lanes to use about this many operands.
const OPERANDS_PER_ROUND: usize = 8;

impl<'c> Gang<'_, 'c> {
    pub(super) fn first_lane(&self, mask: Val<'c>) -> Val<'c> {
        let b = self.b;
        b.apply(
            "llvm.cttz",
            &[b.uresize(mask, b.ty(Type::I64)), b.bool(true)],
        )
    }

    /// Whether every lane is running.
    pub(super) fn is_full(&self) -> Val<'c> {
        self.b.is_zero(self.b.not(self.mask))
    }

    pub(super) fn is_known_full(&self) -> bool {
        self.b.known(self.mask) == Some((1 << self.plan.width) - 1)
    }

    pub(super) fn implicit_arg(&self, name: ImplicitParam, lane: Val<'c>) -> Val<'c> {
        let (b, first) = (self.b, self.implicit.get(name));
        match name {
            ImplicitParam::Query(
                Query::Index | Query::ThreadIdx(Axis::X) | Query::GlobalIdx(Axis::X),
            ) => b.add(first, lane),
            ImplicitParam::Query(Query::Lane) => b.and(b.add(first, lane), b.i64(31)),
            _ => first,
        }
    }

    /// Puts a vector in memory, where a loop can reach its lanes.
    pub(super) fn spill(&self, vector: Val<'c>) -> Val<'c> {
        let (b, vector) = (self.b, to_memory(self.b, vector));
        let address = b.stack(vector.get_type(), 16);
        b.store(address, vector, 16);
        address
    }

    /// Spills the vectors that a lane of `operand` is computed from.
    fn spill_sources(&self, operand: Operand, spilled: &mut FxHashMap<Operand, Val<'c>>) {
        match self.lanes(operand) {
            Lanes::Linear(_) | Lanes::Mask(_) => {}
            Lanes::Vector { vector, .. }
            | Lanes::Either {
                otherwise: vector, ..
            } => {
                spilled.entry(operand).or_insert_with(|| self.spill(vector));
            }
            Lanes::Deferred { op, .. } => {
                op.for_each_operand(|&arg| self.spill_sources(arg, spilled))
            }
        }
    }

    /// Runs `body` on the number and the `args` of each running lane, in order, and gives what it
    /// returns as vectors.
    pub(super) fn each_lane(
        &self,
        args: &[Operand],
        results: &[Type],
        body: impl Fn(Val<'c>, Vec<Val<'c>>) -> Vec<Val<'c>>,
    ) -> Vec<Val<'c>> {
        let (b, mut inputs) = (self.b, FxHashMap::default());
        args.iter()
            .for_each(|&arg| self.spill_sources(arg, &mut inputs));
        let outputs: Vec<_> = results
            .iter()
            .map(|&ty| self.spill(self.vector_ty(ty).const_zero()))
            .collect();
        let run = |lane| {
            let cell = |array, ty: Type| b.offset_in_bounds(array, lane, ty.size());
            let read = |source: Operand, _| {
                let ty = self.type_of(source);
                from_memory(
                    b,
                    b.load(b.ty(in_memory(ty)), cell(inputs[&source], ty), ty.size()),
                    ty,
                )
            };
            let values = body(
                lane,
                args.iter()
                    .map(|&arg| self.lane_with(arg, lane, &read))
                    .collect(),
            );
            for ((&array, &ty), value) in outputs.iter().zip(results).zip(values) {
                b.store(cell(array, ty), to_memory(b, value), ty.size());
            }
        };
        if self.is_known_full() {
            let step = match results {
                [] => (OPERANDS_PER_ROUND / args.len().max(1).next_power_of_two()).max(1) as u64,
                _ => 1,
            };
            b.count(b.i64(0), b.i64(self.plan.width.into()), |first| {
                (0..step).for_each(|more| run(b.add(first, b.i64(more))));
                b.add(first, b.i64(step))
            });
        } else {
            let (mut again, left) = Join::start_loop(b, &[self.mask]);
            run(self.first_lane(left[0]));
            let rest = b.and(left[0], b.sub(left[0], b.int_like(self.mask, 1)));
            again.jump_if(b, b.is_nonzero(rest), Odds::Unknown, &[rest]);
        }

        let reload = |(&array, &ty)| {
            from_memory(
                b,
                b.freeze(b.load(self.vector_ty(in_memory(ty)), array, 16)),
                ty,
            )
        };
        outputs.iter().zip(results).map(reload).collect()
    }
}
