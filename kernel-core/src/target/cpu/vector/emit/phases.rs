//! Runs a phase of a block's skeleton for each of its gangs.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::{Gang, Start};
use crate::ir::*;
use crate::target::cpu::vector::plan::{Phase, Phases};
use crate::target::llvm::{Builder, Join, Odds, Ty, Val, Variable};

/// Visits the gangs of a block.
pub type EachGang<'a, 'c> = &'a dyn Fn(&mut dyn FnMut(Start<'c>));

/// Memory that has a cell for each gang of the block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Home {
    Part(Value, usize),
    Slot(SlotId),
    /// The lanes that have ended.
    Ended,
}

/// What the gangs of a block keep between phases.
pub struct Block<'a, 'c> {
    phases: &'a Phases,
    each_gang: EachGang<'a, 'c>,
    homes: RefCell<FxHashMap<Home, Val<'c>>>,
}

impl<'a, 'c> Block<'a, 'c> {
    /// Starts a block at the cursor.
    pub fn new(b: &Builder<'c>, phases: &'a Phases, each_gang: EachGang<'a, 'c>) -> Block<'a, 'c> {
        let block = Block {
            phases,
            each_gang,
            homes: RefCell::default(),
        };
        if phases.by_label.values().any(|phase| phase.thins) {
            b.for_each(b.i64(0), b.i64(phases.gangs.into()), |gang| {
                b.store(block.ended(b, gang), b.i32(0), 4);
            });
        }
        block
    }

    pub fn phase(&self, label: Label) -> Option<&'a Phase> {
        self.phases.by_label.get(&label)
    }

    /// A gang's cell, whose size is a multiple of its alignment.
    pub fn cell(
        &self,
        b: &Builder<'c>,
        home: Home,
        gang: Val<'c>,
        [bytes, align]: [u64; 2],
    ) -> Val<'c> {
        let allocate = || b.stack(b.bytes_ty(bytes * u64::from(self.phases.gangs)), align);
        b.offset_in_bounds(
            *self.homes.borrow_mut().entry(home).or_insert_with(allocate),
            gang,
            bytes,
        )
    }

    fn ended(&self, b: &Builder<'c>, gang: Val<'c>) -> Val<'c> {
        self.cell(b, Home::Ended, gang, [4, 4])
    }

    /// A gang's cell for one part of a value, and its alignment.
    fn part(
        &self,
        b: &Builder<'c>,
        gang: Val<'c>,
        (value, part): (Value, usize),
        ty: Ty<'c>,
    ) -> (Val<'c>, u64) {
        let (home, bytes) = (Home::Part(self.phases.home(value), part), size(b, ty));
        (
            self.cell(b, home, gang, [bytes, bytes.min(64)]),
            bytes.min(64),
        )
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

impl<'a, 'c> Gang<'a, 'c> {
    /// Says whether the block can go on after it.
    pub(super) fn phase(
        &mut self,
        block: &'a Block<'a, 'c>,
        phase: &'a Phase,
        body: &'a [Inst],
    ) -> bool {
        let b = self.b;
        if body.is_empty() && phase.saved.is_empty() {
            return true;
        }
        let variable =
            |&value: &Value| Variable::new(b, b.ty(self.plan.function.values[value]).const_zero());
        let published: Vec<_> = phase.published.iter().map(variable).collect();
        let (counter, is_alive) = (Variable::new(b, b.i64(0)), Variable::new(b, b.bool(false)));
        let mut goes_on = false;
        (block.each_gang)(&mut |mut start| {
            let (number, mut done) = (counter.get(b), Join::new(b));
            counter.set(b, b.add(number, b.i64(1)));
            if phase.is_thinned {
                let ended = b.load(b.ty(Type::I32), block.ended(b, number), 4);
                start.mask = b.and(start.mask, b.not(b.uresize(ended, start.mask.get_type())));
                done.jump_if(b, b.is_zero(start.mask), Odds::Unknown, &[]);
            }
            let leave = |running| {
                if phase.thins {
                    b.store(
                        block.ended(b, number),
                        b.not(b.uresize(running, b.ty(Type::I32))),
                        4,
                    );
                }
            };
            leave(b.i32(0));
            let mut gang = Gang::new(self.plan, self.program, self.thread, start);
            (gang.values, gang.member) = (self.values.clone(), Some((block, number)));
            gang.restore(block, number, phase);
            goes_on = gang.region(body);
            if goes_on {
                gang.save(block, number, phase);
                for (&value, variable) in phase.published.iter().zip(&published) {
                    variable.set(b, gang.parts(value, value.into())[0]);
                }
                leave(gang.mask);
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
        if phase.thins {
            self.returned
                .jump_if(b, b.not(is_alive.get(b)), Odds::Unknown, &[]);
        }
        self.bind(
            &phase.published,
            &Vec::from_iter(published.iter().map(|variable| variable.get(b))),
        );
        true
    }

    fn restore(&mut self, block: &Block<'a, 'c>, gang: Val<'c>, phase: &Phase) {
        for &value in &phase.restored {
            let load = |(part, ty)| {
                let (cell, align) = block.part(self.b, gang, (value, part), ty);
                self.b.load(ty, cell, align)
            };
            let parts: Vec<_> = self
                .part_types(value)
                .into_iter()
                .enumerate()
                .map(load)
                .collect();
            self.bind(&[value], &parts);
        }
    }

    fn save(&self, block: &Block<'a, 'c>, gang: Val<'c>, phase: &Phase) {
        for &(value, from) in &phase.saved {
            for (part, bits) in self.parts(value, from).into_iter().enumerate() {
                let (cell, align) = block.part(self.b, gang, (value, part), bits.get_type());
                self.b.store(cell, bits, align);
            }
        }
    }
}
