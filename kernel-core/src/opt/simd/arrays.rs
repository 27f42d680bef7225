//! Spreads the local arrays of vectors that `rows` must leave, as variables index them.
//!
//! Such a slot stays in memory. But if it holds one type of vector and nothing else, and every
//! address in it is that of a whole vector, it shrinks to an array of homes.

use rustc_hash::FxHashMap;

use super::code::{self, Code};
use super::homes::{self, End};
use crate::analysis::constant_offset;
use crate::ir::*;

#[derive(Default)]
struct Uses {
    vector: Option<Vector>,
    /// Every distance that is added to its address, and the size of every `Move`.
    steps: Vec<u64>,
    /// The alignment of every `Move`.
    aligns: Vec<u64>,
    is_pinned: bool,
}

impl Uses {
    /// Says whether that is news.
    fn holds(&mut self, vector: Vector) -> bool {
        let is_new = self.vector.is_none();
        self.is_pinned |= *self.vector.get_or_insert(vector) != vector;
        is_new
    }

    fn elements(&self, size: u64) -> Option<Vector> {
        self.vector.filter(|vector| {
            let mut steps = self.steps.iter().chain([&size]);
            !self.is_pinned
                && steps.all(|step| step.is_multiple_of(vector.size()))
                && self
                    .aligns
                    .iter()
                    .all(|&align| align >= vector.element.size())
        })
    }
}

#[derive(Default)]
struct Survey {
    /// The slot that each offset is in.
    owners: FxHashMap<Value, SlotId>,
    slots: FxHashMap<SlotId, Uses>,
    /// The two ends of each `Move` between slots.
    links: Vec<(SlotId, SlotId)>,
}

impl Survey {
    fn owner(&self, address: Operand) -> Option<SlotId> {
        match address {
            Operand::Slot(slot) => Some(slot),
            Operand::Value(value) => self.owners.get(&value).copied(),
            _ => None,
        }
    }

    fn change(&mut self, address: Operand, change: impl FnOnce(&mut Uses)) {
        if let Some(slot) = self.owner(address) {
            change(self.slots.entry(slot).or_default());
        }
    }

    fn note(&mut self, inst: &Inst) {
        match inst.op {
            Op::Offset { base, stride, .. } => {
                let step = constant_offset(&inst.op)
                    .map_or(stride, |(_, bytes)| (bytes as i64).unsigned_abs());
                self.change(base, |uses| uses.steps.push(step));
                self.owners
                    .extend(self.owner(base).map(|slot| (inst.results[0], slot)));
            }
            Op::Simd(SimdOp::Move { align }, ref args)
                if let [to, from, Operand::Const(_, size)] = args[..] =>
            {
                for end in [to, from] {
                    self.change(end, |uses| {
                        uses.steps.push(size as u64);
                        uses.aligns.push(align);
                    });
                }
                self.links.extend(self.owner(to).zip(self.owner(from)));
            }
            Op::Simd(op, ref args) if let Some(vector) = homes::accessed(op) => {
                self.change(args[0], |uses| _ = uses.holds(vector))
            }
            _ => inst
                .op
                .for_each_operand(|&operand| self.change(operand, |uses| uses.is_pinned = true)),
        }
    }

    /// Learns what a slot holds from what it is moved to and from.
    fn follow_moves(&mut self) {
        let mut learned = true;
        while std::mem::take(&mut learned) {
            for (from, to) in self.links.iter().flat_map(|&(a, b)| [(a, b), (b, a)]) {
                if let Some(vector) = self.slots[&from].vector {
                    learned |= self.slots.entry(to).or_default().holds(vector);
                }
            }
        }
    }
}

/// Says whether any array was spread.
pub fn run(function: &mut Function) -> bool {
    let mut survey = Survey::default();
    walk(&function.body, &mut |inst| survey.note(inst));
    survey.follow_moves();
    let mut arrays = FxHashMap::default();
    for (&slot, uses) in &survey.slots {
        let size = &mut function.slots[slot].size;
        if let Some(vector) = uses.elements(*size) {
            *size = *size / vector.size() * homes::size(vector);
            arrays.insert(slot, vector);
        }
    }
    if arrays.is_empty() {
        return false;
    }
    let array = |address| arrays.get(&survey.owner(address)?).copied();
    code::rewrite(function, &mut |code, mut inst| match inst.op {
        Op::Offset {
            base,
            index,
            stride,
            in_bounds,
        } if let Some(vector) = array(base) => {
            let (whole, home) = (vector.size(), homes::size(vector));
            let (index, stride) = match constant_offset(&inst.op) {
                Some((_, bytes)) => (Operand::usize((bytes as i64 / whole as i64) as u64), home),
                None => (index, stride / whole * home),
            };
            inst.op = Op::Offset {
                base,
                index,
                stride,
                in_bounds,
            };
            code.push(inst);
        }
        Op::Simd(SimdOp::Move { .. }, ref args)
            if let [to, from, Operand::Const(_, size)] = args[..]
                && let Some(vector) = array(to).or(array(from)) =>
        {
            let ends = [to, from].map(|end| (end, array(end).is_some()));
            move_vectors(code, vector, ends, size as u64 / vector.size());
        }
        Op::Simd(op, ref args) if homes::accessed(op).is_some() && array(args[0]).is_some() => {
            let home = args[0];
            homes::access(code, inst, home)
        }
        _ => code.push(inst),
    });
    true
}

/// Each end is an address, and whether it is in an array of homes.
fn move_vectors(code: &mut Code, vector: Vector, ends: [(Operand, bool); 2], count: u64) {
    let move_one = |code: &mut Code, index| {
        let index = code.resize(index, Type::I64);
        let ends = ends.map(|(start, is_home)| match is_home {
            true => End::Home(code.element(start, index, homes::size(vector))),
            false => End::Whole(code.element(start, index, vector.size())),
        });
        homes::move_vector(code, vector, ends);
    };
    match count {
        0 => {}
        1 => move_one(code, code::word(0)),
        // No type is large enough to have more.
        _ => code.count_to(count as u32, move_one),
    }
}
