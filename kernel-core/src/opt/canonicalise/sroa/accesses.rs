//! Finds how each slot is used, and cuts those that qualify into pieces.

use std::ops::Range;

use super::MAX_PROMOTED_BYTES;
use crate::analysis::constant_offset;
use crate::ir::*;

/// The most loads or stores that one `Copy` may become.
const MAX_COPY_PARTS: u64 = 128;

/// A slot, by index, and an offset in it.
#[derive(Clone, Copy)]
pub struct Place {
    pub slot: usize,
    pub offset: u64,
}

/// Bytes of a slot that are always accessed together.
#[derive(Clone, Copy)]
pub struct Piece {
    pub offset: u64,
    pub ty: Type,
}

#[derive(Clone, Default)]
struct Uses {
    /// The offset and type of each load and store.
    typed: Vec<(u64, Type)>,
    copied: bool,
    /// Whether it is loaded at a constant offset.
    loaded: bool,
    /// Whether it is read at a variable one.
    indexed: bool,
    escapes: bool,
    pieces: Range<usize>,
}

impl Uses {
    fn qualifies(&self) -> bool {
        !self.escapes && (self.loaded || !self.indexed)
    }
}

pub struct Accesses {
    /// For each value that is a constant offset from a slot.
    places: Vec<Option<Place>>,
    /// For each value that is a variable offset from a slot, that slot.
    elements: Vec<Option<usize>>,
    slots: Vec<Uses>,
    /// By slot, then by offset.
    pub pieces: Vec<Piece>,
    /// Whether some slot must stay in memory.
    pub leaves_slots: bool,
}

impl Accesses {
    pub fn survey(function: &Function) -> Accesses {
        let mut accesses = Accesses {
            places: vec![None; function.values.len()],
            elements: vec![None; function.values.len()],
            slots: vec![Uses::default(); function.slots.len()],
            pieces: Vec::new(),
            leaves_slots: false,
        };
        let sizes: Vec<u64> = function.slots.values().map(|slot| slot.size).collect();
        walk(&function.body, &mut |inst| {
            accesses.note(function, &sizes, inst)
        });
        for uses in &mut accesses.slots {
            accesses.leaves_slots |= uses.escapes || uses.indexed;
            if uses.qualifies() && !uses.typed.is_empty() {
                let start = accesses.pieces.len();
                cut(&mut uses.typed, &mut accesses.pieces);
                uses.pieces = start..accesses.pieces.len();
            }
        }
        accesses
    }

    fn note(&mut self, function: &Function, sizes: &[u64], inst: &Inst) {
        match inst.op {
            Op::Load { address, .. } => {
                let ty = function.values[inst.results[0]];
                if let Some(place) = self.inside(sizes, address, ty.size()) {
                    self.slots[place.slot].typed.push((place.offset, ty));
                    self.slots[place.slot].loaded = true;
                }
            }
            Op::Store { address, value, .. } => {
                let ty = function.type_of(value);
                match self.inside(sizes, address, ty.size()) {
                    Some(place) => self.slots[place.slot].typed.push((place.offset, ty)),
                    None => self.escape(address),
                }
                self.escape(value);
            }
            Op::Copy {
                to,
                from,
                size: Operand::Const(_, size),
                align,
            } if size as u64 / align.min(8) <= MAX_COPY_PARTS => {
                match self.inside(sizes, to, size as u64) {
                    Some(place) => self.slots[place.slot].copied = true,
                    None => self.escape(to),
                }
                if let Some(place) = self.inside(sizes, from, size as u64) {
                    self.slots[place.slot].copied = true;
                }
            }
            Op::Offset { base, .. } => {
                let result = index(inst.results[0]);
                if let (Some(place), Some((_, bytes))) =
                    (self.any_place(base), constant_offset(&inst.op))
                {
                    self.places[result] = Some(Place {
                        offset: place.offset.wrapping_add(bytes),
                        ..place
                    });
                } else if let Some(slot) = self.slot_of(base) {
                    self.elements[result] = Some(slot);
                    self.slots[slot].indexed = true;
                }
            }
            _ => inst.op.for_each_operand(|&operand| self.escape(operand)),
        }
    }

    /// The place of an access of `size` bytes. A slot that is too large or overrun escapes.
    fn inside(&mut self, sizes: &[u64], address: Operand, size: u64) -> Option<Place> {
        let place = self.any_place(address)?;
        if sizes[place.slot] > MAX_PROMOTED_BYTES
            || place.offset.saturating_add(size) > sizes[place.slot]
        {
            self.escape(address);
        }
        Some(place)
    }

    fn escape(&mut self, operand: Operand) {
        if let Some(slot) = self.slot_of(operand) {
            self.slots[slot].escapes = true;
        }
    }

    fn slot_of(&self, address: Operand) -> Option<usize> {
        match (self.any_place(address), address) {
            (Some(place), _) => Some(place.slot),
            (None, Operand::Value(value)) => self.elements[index(value)],
            _ => None,
        }
    }

    fn any_place(&self, address: Operand) -> Option<Place> {
        match address {
            Operand::Slot(slot) => Some(Place {
                slot: index(slot),
                offset: 0,
            }),
            Operand::Value(value) => *self.places.get(index(value))?,
            _ => None,
        }
    }

    /// Where an address points, if it is into a slot that qualifies.
    pub fn place(&self, address: Operand) -> Option<Place> {
        let place = self.any_place(address)?;
        self.slots[place.slot].qualifies().then_some(place)
    }

    /// Whether the slot of a place must still be written, as it is read at variable offsets.
    pub fn stays(&self, place: Place) -> bool {
        self.slots[place.slot].indexed
    }

    pub fn has_promotable(&self) -> bool {
        !self.pieces.is_empty() || self.has_promotable_copies()
    }

    pub fn has_promotable_copies(&self) -> bool {
        self.slots
            .iter()
            .any(|uses| uses.copied && uses.qualifies())
    }

    /// The indices of the pieces that start in the `size` bytes at `place`.
    pub fn pieces_at(&self, place: Place, size: u64) -> Range<usize> {
        let all = self.slots[place.slot].pieces.clone();
        let before = |end: u64| {
            all.start + self.pieces[all.clone()].partition_point(|piece| piece.offset < end)
        };
        before(place.offset)..before(place.offset + size)
    }
}

/// Appends the pieces for the accesses of one slot.
fn cut(typed: &mut Vec<(u64, Type)>, pieces: &mut Vec<Piece>) {
    typed.dedup();
    if let [(offset, ty)] = typed[..] {
        return pieces.push(Piece { offset, ty });
    }
    typed.sort_unstable();
    typed.dedup();
    let mut edges: Vec<u64> = typed
        .iter()
        .flat_map(|&(at, ty)| [at, at + ty.size()])
        .collect();
    edges.sort_unstable();
    edges.dedup();
    for pair in edges.windows(2) {
        let (mut offset, end) = (pair[0], pair[1]);
        let near = |limit: u64| typed.partition_point(|&(at, _)| at + Type::I128.size() <= limit);
        let covering = &typed[near(offset)..typed.partition_point(|&(at, _)| at <= offset)];
        let types = covering
            .iter()
            .filter(|&&(at, ty)| at + ty.size() >= end)
            .map(|&(_, ty)| ty);
        let types: Vec<Type> = types.collect();
        while offset < end && !types.is_empty() {
            let size = 1 << (end - offset).ilog2();
            pieces.push(Piece {
                offset,
                ty: piece_type(&types, size),
            });
            offset += size;
        }
    }
}

/// A type of `size` bytes that keeps the bits of all the types that are stored there.
fn piece_type(types: &[Type], size: u64) -> Type {
    match *types {
        [only] if only.size() == size => only,
        _ if size == Type::Ptr.size() && types.contains(&Type::Ptr) => Type::Ptr,
        _ => Type::integer(size).expect("a piece's size is a power of two up to 16"),
    }
}
