//! Distributes the local arrays of vectors that `distribute` must leave, because variables index
//! them.
//!
//! Such a stack slot stays in memory. But if it holds one type of vector and nothing else, and
//! every address in it is that of a whole vector, it shrinks to an array of fragments.
//!
//! ```text
//! slot $array size 1024 align 4                slot $array size 32 align 4
//! %v = offset $array, %i, 256          =>      %v = offset $array, %i, 8
//! %x = simd.row.f32.64 %v, 0                   %x: f32 = load %v
//! ```

use rustc_hash::FxHashMap;

use super::fragments::{self, Storage};
use crate::analysis::{StackAddresses, constant_offset};
use crate::ir::*;
use crate::opt::edit::{self, Builder, const_i32};

/// How one stack slot is used.
#[derive(Default)]
struct Uses {
    vector: Option<Vector>,
    /// Every distance that is added to its address, and the size of every `Move`.
    steps: Vec<u64>,
    /// The alignment of every `Move`.
    aligns: Vec<u64>,
    escapes: bool,
}

impl Uses {
    /// Records that it holds a vector, and returns whether that is new.
    fn holds(&mut self, vector: Vector) -> bool {
        let is_new = self.vector.is_none();
        self.escapes |= *self.vector.get_or_insert(vector) != vector;
        is_new
    }

    /// The type of its vectors, if it can be distributed.
    fn element_type(&self, size: u64) -> Option<Vector> {
        self.vector.filter(|vector| {
            let mut steps = self.steps.iter().chain([&size]);
            !self.escapes
                && steps.all(|step| step.is_multiple_of(vector.size()))
                && self
                    .aligns
                    .iter()
                    .all(|&align| align >= vector.element.size())
        })
    }
}

struct Collector {
    addresses: StackAddresses,
    slots: FxHashMap<StackSlotId, Uses>,
    /// The two ends of each `Move` between stack slots.
    links: Vec<(StackSlotId, StackSlotId)>,
}

impl Collector {
    fn change(&mut self, address: Operand, change: impl FnOnce(&mut Uses)) {
        if let Some(slot) = self.addresses.slot(address) {
            change(self.slots.entry(slot).or_default());
        }
    }

    fn visit(&mut self, inst: &Inst) {
        match inst.op {
            Op::Offset { base, stride, .. } => {
                let step = constant_offset(&inst.op)
                    .map_or(stride, |(_, bytes)| (bytes as i64).unsigned_abs());
                self.change(base, |uses| uses.steps.push(step));
                self.addresses.record(inst, base);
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
                let [to, from] = [to, from].map(|end| self.addresses.slot(end));
                self.links.extend(to.zip(from));
            }
            Op::Simd(op, ref args) if let Some(vector) = fragments::accessed(op) => {
                self.change(args[0], |uses| _ = uses.holds(vector))
            }
            _ => inst
                .op
                .for_each_operand(|&operand| self.change(operand, |uses| uses.escapes = true)),
        }
    }

    /// Learns what a stack slot holds from what it is moved to and from.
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

/// Returns whether any array was distributed.
pub fn run(function: &mut Function) -> bool {
    let mut collector = Collector {
        addresses: StackAddresses::new(function),
        slots: FxHashMap::default(),
        links: Vec::new(),
    };
    walk(&function.body, &mut |inst| collector.visit(inst));
    collector.follow_moves();
    let mut arrays = FxHashMap::default();
    for (&slot, uses) in &collector.slots {
        let size = &mut function.slots[slot].size;
        if let Some(vector) = uses.element_type(*size) {
            *size = *size / vector.size() * fragments::size(vector);
            arrays.insert(slot, vector);
        }
    }
    if arrays.is_empty() {
        return false;
    }
    let array = |address| arrays.get(&collector.addresses.slot(address)?).copied();
    edit::rewrite(function, |code, mut inst| match inst.op {
        Op::Offset {
            base,
            index,
            stride,
            in_bounds,
        } if let Some(vector) = array(base) => {
            let (whole, fragment) = (vector.size(), fragments::size(vector));
            let (index, stride) = match constant_offset(&inst.op) {
                Some((_, bytes)) => (
                    Operand::usize((bytes as i64 / whole as i64) as u64),
                    fragment,
                ),
                None => (index, stride / whole * fragment),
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
        Op::Simd(op, ref args) if fragments::accessed(op).is_some() && array(args[0]).is_some() => {
            let fragment = args[0];
            fragments::access(code, inst, fragment)
        }
        _ => code.push(inst),
    });
    true
}

/// Each end is an address, and whether it is in an array of fragments.
fn move_vectors(code: &mut Builder, vector: Vector, ends: [(Operand, bool); 2], count: u64) {
    let move_one = |code: &mut Builder, index| {
        let index = code.resize(index, Type::I64);
        let ends = ends.map(|(start, is_fragment)| match is_fragment {
            true => Storage::Fragment(code.element(start, index, fragments::size(vector))),
            false => Storage::Whole(code.element(start, index, vector.size())),
        });
        fragments::move_vector(code, vector, ends);
    };
    match count {
        0 => {}
        1 => move_one(code, const_i32(0)),
        // No type is large enough to have more.
        _ => code.counted_loop(count as u32, move_one),
    }
}
