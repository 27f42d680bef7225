//! Spreads local vectors over the lanes.
//!
//! Each lane has a copy of the stack, so to set a row there every lane must fetch all the others'
//! elements. But if only SIMD operations ever touch a vector, a lane needs just its own elements.
//! Those move to a small slot, its home, which `promote` turns into registers.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::code::{self, Code};
use super::homes::{self, End};
use crate::analysis::constant_offset;
use crate::ir::*;

/// A slot, and an offset in it.
type Place = (SlotId, u64);

#[derive(Default)]
struct Uses {
    vectors: BTreeMap<u64, Vector>,
    /// The bytes that scalar operations touch.
    scalars: Vec<Range<u64>>,
    /// The bytes of each `Move`, and its alignment.
    moves: Vec<(Range<u64>, u64)>,
    /// Whether it escapes, is indexed by a variable, or holds two kinds of vector at one place.
    is_pinned: bool,
}

impl Uses {
    fn qualifies(&self, size: u64) -> bool {
        let mut end = 0;
        let mut is_whole = |(&start, &vector): (&u64, &Vector)| {
            let follows = std::mem::replace(&mut end, start.saturating_add(vector.size())) <= start;
            let misses = |bytes: &Range<u64>| bytes.end <= start || end <= bytes.start;
            let holds = |bytes: &Range<u64>, align| {
                let element = vector.element.size();
                bytes.start <= start
                    && end <= bytes.end
                    && align >= element
                    && (start - bytes.start).is_multiple_of(element)
            };
            follows
                && end <= size
                && self.scalars.iter().all(misses)
                && (self.moves.iter()).all(|(bytes, align)| misses(bytes) || holds(bytes, *align))
        };
        !self.is_pinned && self.vectors.iter().all(&mut is_whole)
    }

    /// Says whether that is news.
    fn add(&mut self, offset: u64, vector: Vector) -> bool {
        let old = self.vectors.get(&offset).copied();
        self.is_pinned |= old.is_some_and(|old| old != vector);
        self.vectors.entry(offset).or_insert(vector);
        old.is_none()
    }
}

#[derive(Default)]
struct Survey {
    places: FxHashMap<Value, Place>,
    slots: BTreeMap<SlotId, Uses>,
    /// The two ends and the size of each `Move` between slots.
    links: Vec<(Place, Place, u64)>,
}

impl Survey {
    fn place(&self, address: Operand) -> Option<Place> {
        match address {
            Operand::Slot(slot) => Some((slot, 0)),
            Operand::Value(value) => self.places.get(&value).copied(),
            _ => None,
        }
    }

    /// The uses of the slot that `address` is in, and the `size` bytes there.
    fn uses(&mut self, address: Operand, size: u64) -> Option<(&mut Uses, Range<u64>)> {
        let (slot, offset) = self.place(address)?;
        let bytes = offset..offset.saturating_add(size);
        Some((self.slots.entry(slot).or_default(), bytes))
    }

    fn pin(&mut self, address: Operand) {
        if let Some((uses, _)) = self.uses(address, 0) {
            uses.is_pinned = true;
        }
    }

    fn touch(&mut self, address: Operand, size: u64) {
        if let Some((uses, bytes)) = self.uses(address, size) {
            uses.scalars.push(bytes);
        }
    }

    fn note(&mut self, function: &Function, inst: &Inst) {
        match inst.op {
            Op::Offset { .. } if let Some((base, bytes)) = constant_offset(&inst.op) => {
                let place = self.place(base);
                let moved = place.map(|(slot, offset)| (slot, offset.wrapping_add(bytes)));
                self.places
                    .extend(moved.map(|place| (inst.results[0], place)));
            }
            Op::Load { address, .. } => {
                self.touch(address, function.values[inst.results[0]].size())
            }
            Op::Store { address, value, .. } => {
                self.touch(address, function.type_of(value).size());
                self.pin(value);
            }
            Op::Copy {
                to,
                from,
                size: Operand::Const(_, size),
                ..
            } => {
                self.touch(to, size as u64);
                self.touch(from, size as u64);
            }
            Op::Simd(SimdOp::Move { align }, ref args)
                if let [to, from, Operand::Const(_, size)] = args[..] =>
            {
                for address in [to, from] {
                    if let Some((uses, bytes)) = self.uses(address, size as u64) {
                        uses.moves.push((bytes, align));
                    }
                }
                let ends = self.place(to).zip(self.place(from));
                self.links.extend(ends.map(|(a, b)| (a, b, size as u64)));
            }
            Op::Simd(op, ref args) if let Some(vector) = homes::accessed(op) => {
                if let Some((uses, bytes)) = self.uses(args[0], 0) {
                    uses.add(bytes.start, vector);
                }
            }
            _ => inst.op.for_each_operand(|&operand| self.pin(operand)),
        }
    }

    /// The vectors that lie in `size` bytes at a place, by their distance from it.
    fn vectors_at(&self, (slot, start): Place, size: u64) -> Vec<(u64, Vector)> {
        let inside = self.slots[&slot]
            .vectors
            .range(start..start.saturating_add(size));
        let inside = inside.map(|(&offset, &vector)| (offset - start, vector));
        inside
            .filter(|(at, vector)| at + vector.size() <= size)
            .collect()
    }

    /// Learns where a slot holds vectors from what it is moved to and from.
    fn follow_moves(&mut self, function: &Function) {
        let mut links = std::mem::take(&mut self.links);
        let fits =
            |(slot, start): Place, size| start.saturating_add(size) <= function.slots[slot].size;
        links.retain(|&(a, b, size)| fits(a, size) && fits(b, size));
        let mut learned = true;
        while std::mem::take(&mut learned) {
            for &(a, b, size) in &links {
                for (from, to) in [(a, b), (b, a)] {
                    for (at, vector) in self.vectors_at(from, size) {
                        learned |= self.slots.entry(to.0).or_default().add(to.1 + at, vector);
                    }
                }
            }
            links.reverse();
        }
    }
}

/// Says whether any vector was spread.
pub fn run(function: &mut Function) -> bool {
    let mut survey = Survey::default();
    walk(&function.body, &mut |inst| survey.note(function, inst));
    survey.follow_moves(function);
    let mut homes = FxHashMap::default();
    for (&slot, uses) in &survey.slots {
        if uses.qualifies(function.slots[slot].size) {
            for (&offset, &vector) in &uses.vectors {
                let (size, align) = (homes::size(vector), vector.element.size());
                homes.insert((slot, offset), function.slots.alloc(Slot { size, align }));
            }
        }
    }
    if homes.is_empty() {
        return false;
    }
    let spreader = Spreader { survey, homes };
    code::rewrite(function, &mut |code, inst| spreader.inst(code, inst));
    true
}

struct Spreader {
    survey: Survey,
    /// The slot for a lane's elements of each vector that is spread.
    homes: FxHashMap<Place, SlotId>,
}

impl Spreader {
    fn home(&self, address: Operand, distance: u64) -> Option<Operand> {
        let (slot, offset) = self.survey.place(address)?;
        let home = self.homes.get(&(slot, offset.wrapping_add(distance)))?;
        Some(Operand::Slot(*home))
    }

    fn inst(&self, code: &mut Code, inst: Inst) {
        let Op::Simd(op, args) = &inst.op else {
            return code.push(inst);
        };
        if let SimdOp::Move { align } = *op
            && let [to, from, Operand::Const(_, size)] = args[..]
        {
            let spread = |address| {
                let mut vectors = self
                    .survey
                    .vectors_at(self.survey.place(address)?, size as u64);
                vectors.retain(|&(at, _)| self.home(address, at).is_some());
                (!vectors.is_empty()).then_some(vectors)
            };
            return match spread(to).or_else(|| spread(from)) {
                Some(vectors) => self.split_move(code, [to, from], &vectors, size as u64, align),
                None => code.push(inst),
            };
        }
        match homes::accessed(*op).and_then(|_| self.home(args[0], 0)) {
            Some(home) => homes::access(code, inst, home),
            None => code.push(inst),
        }
    }

    /// Moves the vectors row by row, and copies the bytes between them.
    fn split_move(
        &self,
        code: &mut Code,
        ends: [Operand; 2],
        vectors: &[(u64, Vector)],
        size: u64,
        align: u64,
    ) {
        let past = |code: &mut Code, at| ends.map(|end| code.element(end, Operand::usize(at), 1));
        let copy = |code: &mut Code, bytes: Range<u64>| {
            if !bytes.is_empty() {
                let [to, from] = past(code, bytes.start);
                code.perform(Op::Copy {
                    to,
                    from,
                    size: Operand::usize(bytes.end - bytes.start),
                    align: 1 << (align | bytes.start).trailing_zeros(),
                });
            }
        };
        let mut done = 0;
        for &(at, vector) in vectors {
            copy(code, done..at);
            done = at + vector.size();
            let wholes = past(code, at);
            let end = |side: usize| {
                self.home(ends[side], at)
                    .map_or(End::Whole(wholes[side]), End::Home)
            };
            homes::move_vector(code, vector, [end(0), end(1)]);
        }
        copy(code, done..size);
    }
}
