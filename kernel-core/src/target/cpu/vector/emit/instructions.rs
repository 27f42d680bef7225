//! Chooses the code for each instruction that is not control flow.
//!
//! An instruction with a uniform or affine result is emitted once, on the bases of its operands.
//! The others go to the file that handles their kind. Warp operations are handled here, since a
//! gang is then exactly one warp.

use super::Emitter;
use crate::ir::*;
use crate::target::cpu::coroutine::shuffle_source;
use crate::target::cpu::vector::plan::{Shape, has_effect};
use crate::target::llvm::Val;
use crate::target::lower::{ImplicitParam, operands};

impl<'a, 'c> Emitter<'a, 'c> {
    pub(super) fn operation(&mut self, inst: &'a Inst) {
        let (b, op, result) = (self.b, &inst.op, inst.results.first());
        if self.can_bail_out() && has_effect(inst) {
            self.set_can_bail_out(false);
        }
        if let Some(result) = result {
            if let Some(&cache) = self.plan.prefetches.addresses.get(result) {
                return self.prefetch(op, cache);
            }
            if let Some(field) = self.plan.groups.get(result)
                && (self.is_known_full() || !field.needs_all_lanes)
            {
                return self.access_group(op, field);
            }
        }
        let types = Vec::from_iter(inst.results.iter().map(|&value| self.type_of(value.into())));
        let varies = result.is_some_and(|&value| self.plan.shape(value) == Shape::Varying);
        let base = |arg| Some(self.affine(arg)?.base);
        let bases = || Vec::from_iter(operands(op).into_iter().filter_map(base));
        let results = match *op {
            _ if let Some(division) = result.and_then(|value| self.plan.divisions.get(value)) => {
                vec![self.div_rems[2 * division.split + usize::from(division.is_remainder)]]
            }
            // Only `lane()` can be varying, where a gang may straddle two warps.
            Op::Query(query) if varies => {
                let lanes =
                    self.expand(self.proved(self.implicit.get(ImplicitParam::Query(query)), 1));
                vec![b.and(lanes, b.int_like(lanes, u128::from(WARP_SIZE - 1)))]
            }
            Op::Query(Query::Lane) if self.plan.width == WARP_SIZE => vec![b.i64(0)],
            Op::Query(query) => vec![self.implicit.get(ImplicitParam::Query(query))],
            _ if op.is_pure() && varies => {
                let lanes = self.varying(op, inst.results[0]);
                self.values.insert(inst.results[0], lanes);
                return;
            }
            _ if op.is_pure() => vec![self.compute(op, &bases(), types[0])],
            Op::Load { .. } if !varies => {
                Vec::from_iter(self.program.access(op, &bases(), Some(types[0])))
            }
            Op::Load {
                address,
                align,
                access,
            } if access != Access::Atomic => vec![self.load(address, types[0], align)],
            Op::Call { callee, ref args } => self.call(callee, args, &types),
            Op::Shuffle { kind, value, lane } => vec![self.shuffle(kind, value, lane, varies)],
            Op::Ballot(vote) => vec![b.and(self.mask_of(vote), self.mask)],
            Op::Store {
                address,
                value,
                align,
                access,
            } if access != Access::Atomic => {
                return self.store(address, value, align);
            }
            Op::Fence => return b.fence(),
            // The lanes of a gang already run in lockstep.
            Op::Barrier(Scope::Warp) => return,
            Op::Barrier(Scope::Block) => return self.thread.coroutine().wait_for_block(b),
            _ => self.scalarised_access(inst),
        };
        self.bind(&inst.results, &results);
    }

    /// A shuffle by a constant is a permutation. Any other is a gather from the stack.
    fn shuffle(&self, kind: ShuffleKind, value: Operand, by: Operand, varies: bool) -> Val<'c> {
        let b = self.b;
        let own = b.constant_vector((0..WARP_SIZE).map(|lane| b.i32(lane)));
        match by {
            // The plan calls this result uniform too, since no speculative copy has a shuffle.
            _ if let Some(value) = self.uniform(value) => value,
            Operand::Const(_, lane) if !varies => b.extract(self.vector(value), b.i64(lane as u64)),
            Operand::Const(_, by) => {
                let source = |lane| b.known(shuffle_source(b, kind, b.i32(lane), b.i32(by as u32)));
                let sources =
                    (0..WARP_SIZE).map(|lane| source(lane).expect("constants fold") as u32);
                b.permute(self.vector(value), sources)
            }
            _ if kind == ShuffleKind::Index
                && let Some(lane) = self.uniform(by) =>
            {
                let (vector, source) = (self.vector(value), b.and(lane, b.i32(WARP_SIZE - 1)));
                let chosen = b.splat(b.extract(vector, source), WARP_SIZE);
                b.select(b.eq(source, lane), chosen, vector)
            }
            _ => {
                let sources = shuffle_source(b, kind, own, self.vector(by));
                let elements = b.offset(self.store_on_stack(self.vector(value)), sources, 4);
                b.load_masked(self.vector_ty(Type::I32), elements, 4, self.every_lane())
            }
        }
    }
}
