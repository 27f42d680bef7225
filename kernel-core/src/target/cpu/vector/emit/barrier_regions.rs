//! Emits a barrier region as a loop over the gangs of the block. See `plan/fission`.
//!
//! ```text
//! for gang in block {
//!     mask = the gang's lanes, less those that have returned
//!     reload the values that the region needs from earlier ones
//!     the region's code
//!     spill the values that later regions need
//! }
//! ```
//!
//! The outer code is emitted by an [`Emitter`] of its own, in which every value is uniform.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::{Emitter, GangStart};
use crate::ir::*;
use crate::target::cpu::layout::CACHE_LINE;
use crate::target::cpu::vector::plan::{BarrierRegion, Fission};
use crate::target::llvm::{Builder, Join, Likelihood, Ty, Val, Variable};

/// Visits the gangs of a block.
pub type EachGang<'a, 'c> = &'a dyn Fn(&mut dyn FnMut(GangStart<'c>));

/// Names a spill slot, which has an element for each gang of the block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum SpillSlot {
    /// One part of a spilled value.
    Part(Value, usize),
    /// A stack slot of the kernel.
    Stack(StackSlotId),
    /// The mask of the lanes that have returned.
    Returned,
}

/// A block that fission has split: the loop over its gangs, and their spill slots.
pub struct FissionedBlock<'a, 'c> {
    fission: &'a Fission,
    each_gang: EachGang<'a, 'c>,
    spill_slots: RefCell<FxHashMap<SpillSlot, Val<'c>>>,
}

impl<'a, 'c> FissionedBlock<'a, 'c> {
    /// Emits the start of a block.
    pub fn new(
        b: &Builder<'c>,
        fission: &'a Fission,
        each_gang: EachGang<'a, 'c>,
    ) -> FissionedBlock<'a, 'c> {
        let block = FissionedBlock {
            fission,
            each_gang,
            spill_slots: RefCell::default(),
        };
        if (fission.regions.values()).any(|region| region.may_lose_threads) {
            b.for_each(b.i64(0), b.i64(fission.gangs.into()), |gang| {
                b.store(block.returned(b, gang), b.i32(0), 4);
            });
        }
        block
    }

    pub fn barrier_region(&self, label: Label) -> Option<&'a BarrierRegion> {
        self.fission.regions.get(&label)
    }

    /// The address of a gang's element of a spill slot. Its size must be a multiple of its
    /// alignment.
    pub fn element(
        &self,
        b: &Builder<'c>,
        spill_slot: SpillSlot,
        gang: Val<'c>,
        [bytes, align]: [u64; 2],
    ) -> Val<'c> {
        let allocate = || b.stack(b.bytes_ty(bytes * u64::from(self.fission.gangs)), align);
        let mut spill_slots = self.spill_slots.borrow_mut();
        let first = *spill_slots.entry(spill_slot).or_insert_with(allocate);
        b.offset_in_bounds(first, gang, bytes)
    }

    fn returned(&self, b: &Builder<'c>, gang: Val<'c>) -> Val<'c> {
        self.element(b, SpillSlot::Returned, gang, [4, 4])
    }

    /// The address and alignment of a gang's element for one part of a value.
    fn part(
        &self,
        b: &Builder<'c>,
        gang: Val<'c>,
        (value, part): (Value, usize),
        ty: Ty<'c>,
    ) -> (Val<'c>, u64) {
        let spill_slot = SpillSlot::Part(self.fission.spill_owner(value), part);
        let bytes = size(b, ty);
        let align = bytes.min(CACHE_LINE);
        (self.element(b, spill_slot, gang, [bytes, align]), align)
    }
}

fn size<'c>(b: &Builder<'c>, ty: Ty<'c>) -> u64 {
    match ty {
        Ty::VectorType(vector) => u64::from(vector.get_size()) * size(b, vector.get_element_type()),
        Ty::IntType(integer) => integer.get_bit_width().div_ceil(8).into(),
        _ if ty == b.ty(Type::F32) => 4,
        _ => 8,
    }
}

impl<'a, 'c> Emitter<'a, 'c> {
    /// Emits a barrier region, and returns whether control can continue after it.
    pub(super) fn barrier_region(
        &mut self,
        block: &'a FissionedBlock<'a, 'c>,
        region: &'a BarrierRegion,
        body: &'a [Inst],
    ) -> bool {
        let b = self.b;
        if body.is_empty() && region.spilled.is_empty() {
            return true;
        }
        let variable =
            |&value: &Value| Variable::new(b, b.ty(self.plan.function.values[value]).const_zero());
        let exported: Vec<_> = region.exported.iter().map(variable).collect();
        let (counter, is_alive) = (Variable::new(b, b.i64(0)), Variable::new(b, b.bool(false)));
        let mut goes_on = false;
        (block.each_gang)(&mut |mut start| {
            let (number, mut done) = (counter.get(b), Join::new(b));
            counter.set(b, b.add(number, b.i64(1)));
            if region.may_lack_threads {
                let returned = b.load(b.ty(Type::I32), block.returned(b, number), 4);
                start.mask = b.and(
                    start.mask,
                    b.not(b.uresize(returned, start.mask.get_type())),
                );
                done.jump_if(b, b.is_zero(start.mask), Likelihood::Unknown, &[]);
            }
            let record_survivors = |active| {
                if region.may_lose_threads {
                    let returned = block.returned(b, number);
                    b.store(returned, b.not(b.uresize(active, b.ty(Type::I32))), 4);
                }
            };
            // Every lane counts as having returned, until it reaches the end of the region.
            record_survivors(b.i32(0));
            let mut gang = Emitter::new(self.plan, self.program, self.thread, start);
            (gang.values, gang.barrier_region_of) = (self.values.clone(), Some((block, number)));
            gang.reload(block, number, region);
            goes_on = gang.region(body);
            if goes_on {
                gang.spill(block, number, region);
                for (&value, variable) in region.exported.iter().zip(&exported) {
                    let own = gang.parts(value, value.into())[0];
                    // A strip's `is_whole` must hold if it does in any gang.
                    let is_bool = self.type_of(value.into()) == Type::Bool;
                    variable.set(
                        b,
                        if is_bool {
                            b.or(variable.get(b), own)
                        } else {
                            own
                        },
                    );
                }
                record_survivors(gang.mask);
                is_alive.set(b, b.bool(true));
                done.jump(b, &[]);
            }
            if gang.panicked.into_inner().land(b).is_some() {
                self.panicked.borrow_mut().jump(b, &[]);
            }
            if gang.returned.land(b).is_some() {
                done.jump(b, &[]);
            }
            if done.land(b).is_none() {
                b.enter(b.block());
            }
        });
        if !goes_on {
            self.returned.jump(b, &[]);
            return false;
        }
        if region.may_lose_threads {
            self.returned
                .jump_if(b, b.not(is_alive.get(b)), Likelihood::Unknown, &[]);
        }
        let values = Vec::from_iter(exported.iter().map(|variable| variable.get(b)));
        self.bind(&region.exported, &values);
        true
    }

    fn reload(&mut self, block: &FissionedBlock<'a, 'c>, gang: Val<'c>, region: &BarrierRegion) {
        for &value in &region.reloaded {
            let load = |(part, ty)| {
                let (element, align) = block.part(self.b, gang, (value, part), ty);
                self.b.load(ty, element, align)
            };
            let parts = Vec::from_iter(self.part_types(value).into_iter().enumerate().map(load));
            self.bind(&[value], &parts);
        }
    }

    fn spill(&self, block: &FissionedBlock<'a, 'c>, gang: Val<'c>, region: &BarrierRegion) {
        for &(value, from) in &region.spilled {
            for (part, bits) in self.parts(value, from).into_iter().enumerate() {
                let (element, align) = block.part(self.b, gang, (value, part), bits.get_type());
                self.b.store(element, bits, align);
            }
        }
    }
}
