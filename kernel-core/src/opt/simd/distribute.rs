//! Vector distribution: replaces a local vector by a fragment in each lane.
//!
//! Each lane has a copy of the stack, so to set a row there every lane must fetch all the others'
//! elements. But if only SIMD operations ever touch a vector, a lane needs just its own elements.
//! Those move to a small stack slot, which SROA turns into registers.
//!
//! ```text
//! slot $v size 256 align 4                        slot $fragment size 8 align 4
//! simd.set_row.f32.64 $v, 1, %x         =>        %at = offset $fragment, 1, 4
//!                                                 store %at, %x
//! ```
//!
//! A stack slot may hold several vectors with scalars between them. Where it is only moved whole,
//! the places of its vectors are inferred from the other end of each move.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::fragments::{self, Storage};
use crate::analysis::{Place, StackAddresses, common_alignment};
use crate::ir::*;
use crate::opt::edit::{self, Builder};

/// How one stack slot is used.
#[derive(Default)]
struct Uses {
    vectors: BTreeMap<u64, Vector>,
    /// The bytes that scalar operations touch.
    scalars: Vec<Range<u64>>,
    /// The bytes of each `Move`, and its alignment.
    moves: Vec<(Range<u64>, u64)>,
    /// Whether it escapes, is indexed by a variable, or holds two kinds of vector at one place.
    escapes: bool,
}

impl Uses {
    /// Whether its vectors are disjoint and in bounds, no scalar access overlaps one, and each move
    /// covers a vector wholly or not at all.
    fn is_distributable(&self, size: u64) -> bool {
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
        !self.escapes && self.vectors.iter().all(&mut is_whole)
    }

    /// Records that it holds a vector, and returns whether that is new.
    fn add(&mut self, offset: u64, vector: Vector) -> bool {
        let old = self.vectors.get(&offset).copied();
        self.escapes |= old.is_some_and(|old| old != vector);
        self.vectors.entry(offset).or_insert(vector);
        old.is_none()
    }
}

struct Collector {
    addresses: StackAddresses,
    slots: BTreeMap<StackSlotId, Uses>,
    /// The two ends and the size of each `Move` between stack slots.
    links: Vec<(Place, Place, u64)>,
}

impl Collector {
    /// The uses of the stack slot that `address` is in, and the `size` bytes there.
    fn uses(&mut self, address: Operand, size: u64) -> Option<(&mut Uses, Range<u64>)> {
        let Place { slot, offset } = self.addresses.place(address)?;
        let bytes = offset..offset.saturating_add(size);
        Some((self.slots.entry(slot).or_default(), bytes))
    }

    fn escape(&mut self, address: Operand) {
        if let Some((uses, _)) = self.uses(address, 0) {
            uses.escapes = true;
        }
    }

    fn scalar_access(&mut self, address: Operand, size: u64) {
        if let Some((uses, bytes)) = self.uses(address, size) {
            uses.scalars.push(bytes);
        }
    }

    fn visit(&mut self, function: &Function, inst: &Inst) {
        match inst.op {
            Op::Offset {
                base,
                index: Operand::Const(..),
                ..
            } => self.addresses.record(inst, base),
            Op::Load { address, .. } => {
                self.scalar_access(address, function.values[inst.results[0]].size())
            }
            Op::Store { address, value, .. } => {
                self.scalar_access(address, function.type_of(value).size());
                self.escape(value);
            }
            Op::Copy {
                to,
                from,
                size: Operand::Const(_, size),
                ..
            } => {
                self.scalar_access(to, size as u64);
                self.scalar_access(from, size as u64);
            }
            Op::Simd(SimdOp::Move { align }, ref args)
                if let [to, from, Operand::Const(_, size)] = args[..] =>
            {
                for address in [to, from] {
                    if let Some((uses, bytes)) = self.uses(address, size as u64) {
                        uses.moves.push((bytes, align));
                    }
                }
                let ends = self.addresses.place(to).zip(self.addresses.place(from));
                self.links.extend(ends.map(|(a, b)| (a, b, size as u64)));
            }
            Op::Simd(op, ref args) if let Some(vector) = fragments::accessed(op) => {
                if let Some((uses, bytes)) = self.uses(args[0], 0) {
                    uses.add(bytes.start, vector);
                }
            }
            _ => inst.op.for_each_operand(|&operand| self.escape(operand)),
        }
    }

    /// The vectors that lie in `size` bytes at a place, by their distance from it.
    fn vectors_at(&self, place: Place, size: u64) -> Vec<(u64, Vector)> {
        let start = place.offset;
        let inside = self.slots[&place.slot]
            .vectors
            .range(start..start.saturating_add(size));
        let inside = inside.map(|(&offset, &vector)| (offset - start, vector));
        inside
            .filter(|(at, vector)| at + vector.size() <= size)
            .collect()
    }

    /// Learns where a stack slot holds vectors from what it is moved to and from.
    fn follow_moves(&mut self, function: &Function) {
        let mut links = std::mem::take(&mut self.links);
        let fits = |at: Place, size| at.offset.saturating_add(size) <= function.slots[at.slot].size;
        links.retain(|&(a, b, size)| fits(a, size) && fits(b, size));
        let mut learned = true;
        while std::mem::take(&mut learned) {
            for &(a, b, size) in &links {
                for (from, to) in [(a, b), (b, a)] {
                    for (at, vector) in self.vectors_at(from, size) {
                        learned |= self
                            .slots
                            .entry(to.slot)
                            .or_default()
                            .add(to.offset + at, vector);
                    }
                }
            }
            links.reverse();
        }
    }
}

/// Returns whether any vector was distributed.
pub fn run(function: &mut Function) -> bool {
    let mut collector = Collector {
        addresses: StackAddresses::new(function),
        slots: BTreeMap::new(),
        links: Vec::new(),
    };
    walk(&function.body, &mut |inst| collector.visit(function, inst));
    collector.follow_moves(function);
    let mut fragments = FxHashMap::default();
    for (&slot, uses) in &collector.slots {
        if uses.is_distributable(function.slots[slot].size) {
            for (&offset, &vector) in &uses.vectors {
                let (size, align) = (fragments::size(vector), vector.element.size());
                fragments.insert(
                    Place { slot, offset },
                    function.slots.alloc(StackSlot {
                        size,
                        align,
                        variable: None,
                    }),
                );
            }
        }
    }
    if fragments.is_empty() {
        return false;
    }
    let distributor = Distributor {
        collector,
        fragments,
    };
    edit::rewrite(function, |code, inst| distributor.inst(code, inst));
    true
}

struct Distributor {
    collector: Collector,
    /// The stack slot for the fragment of each vector that is distributed.
    fragments: FxHashMap<Place, StackSlotId>,
}

impl Distributor {
    fn fragment(&self, address: Operand, distance: u64) -> Option<Operand> {
        let place = self.collector.addresses.place(address)?.plus(distance);
        self.fragments.get(&place).copied().map(Operand::StackSlot)
    }

    fn inst(&self, code: &mut Builder, inst: Inst) {
        let Op::Simd(op, args) = &inst.op else {
            return code.push(inst);
        };
        if let SimdOp::Move { align } = *op
            && let [to, from, Operand::Const(_, size)] = args[..]
        {
            let distributed = |address| {
                let mut vectors = self
                    .collector
                    .vectors_at(self.collector.addresses.place(address)?, size as u64);
                vectors.retain(|&(at, _)| self.fragment(address, at).is_some());
                (!vectors.is_empty()).then_some(vectors)
            };
            return match distributed(to).or_else(|| distributed(from)) {
                Some(vectors) => self.split_move(code, [to, from], &vectors, size as u64, align),
                None => code.push(inst),
            };
        }
        match fragments::accessed(*op).and_then(|_| self.fragment(args[0], 0)) {
            Some(fragment) => fragments::access(code, inst, fragment),
            None => code.push(inst),
        }
    }

    /// Moves the vectors row by row, and copies the bytes between them.
    fn split_move(
        &self,
        code: &mut Builder,
        ends: [Operand; 2],
        vectors: &[(u64, Vector)],
        size: u64,
        align: u64,
    ) {
        let past =
            |code: &mut Builder, at| ends.map(|end| code.element(end, Operand::usize(at), 1));
        let copy = |code: &mut Builder, bytes: Range<u64>| {
            if !bytes.is_empty() {
                let [to, from] = past(code, bytes.start);
                code.statement(Op::Copy {
                    to,
                    from,
                    size: Operand::usize(bytes.end - bytes.start),
                    align: common_alignment(align, bytes.start),
                });
            }
        };
        let mut done = 0;
        for &(at, vector) in vectors {
            copy(code, done..at);
            done = at + vector.size();
            let wholes = past(code, at);
            let end = |side: usize| {
                self.fragment(ends[side], at)
                    .map_or(Storage::Whole(wholes[side]), Storage::Fragment)
            };
            fragments::move_vector(code, vector, [end(0), end(1)]);
        }
        copy(code, done..size);
    }
}
