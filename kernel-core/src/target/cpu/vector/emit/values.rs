//! How a gang holds a value, and the forms that it can be asked for in.

use super::Gang;
use super::phases::Home;
use crate::ir::*;
use crate::target::cpu::host::Masks;
use crate::target::cpu::vector::plan::Origin;
use crate::target::llvm::{Odds, Ty, Val};
use crate::target::lower::{Machine, operands};

/// `base + lane * stride`, wrapping.
#[derive(Clone, Copy)]
pub struct Line<'c> {
    pub base: Val<'c>,
    pub stride: i64,
    /// Whether the running lanes do lie on the line. It is the constant true unless the line is a
    /// guess.
    pub holds: Val<'c>,
}

#[derive(Clone, Copy)]
pub enum Lanes<'a, 'c> {
    Linear(Line<'c>),
    /// A `Bool`, with a bit for each lane.
    Mask(Val<'c>),
    Vector {
        vector: Val<'c>,
        guess: Option<Line<'c>>,
    },
    /// A guess, and a vector that is meaningless unless the guess fails.
    Either {
        line: Line<'c>,
        otherwise: Val<'c>,
    },
    /// Computed anew at each use, as most uses need only its guess or its ends. That takes `size`
    /// operations.
    Deferred {
        op: &'a Op,
        guess: Option<Line<'c>>,
        size: u32,
    },
}

impl<'a, 'c> Gang<'a, 'c> {
    pub(super) fn type_of(&self, operand: Operand) -> Type {
        self.plan.function.type_of(operand)
    }

    pub(super) fn vector_ty(&self, ty: Type) -> Ty<'c> {
        self.b.vector_ty(self.b.ty(ty), self.plan.width)
    }

    pub(super) fn exact(&self, base: Val<'c>, stride: i64) -> Line<'c> {
        Line {
            base,
            stride,
            holds: self.b.bool(true),
        }
    }

    pub(super) fn lanes(&self, operand: Operand) -> Lanes<'a, 'c> {
        let b = self.b;
        let uniform = match operand {
            Operand::Value(value) => return self.values[value],
            Operand::Slot(slot) => return Lanes::Linear(self.slot(slot)),
            Operand::Const(ty, bits) => b.constant(ty, bits),
            Operand::Undef(ty) => b.constant(ty, 0),
            Operand::Location(location) => b.i32(location.into_raw().into_u32()),
            Operand::Global(global) => (self.program.constants.get(global))
                .unwrap_or_else(|| self.thread.shared(b, global, &self.implicit)),
        };
        Lanes::Linear(self.exact(uniform, 0))
    }

    fn slot(&self, slot: SlotId) -> Line<'c> {
        let (b, plan) = (self.b, self.plan);
        let Slot { size, align } = plan.function.slots[slot];
        let stride = plan.origins.slot_stride(&plan.function, slot);
        let bytes = size.max(1).next_multiple_of(stride) * u64::from(plan.width);
        let align = align.max(plan.vectors.bytes.into());
        if let Some((block, gang)) = self.member {
            let cell = block.cell(
                b,
                Home::Slot(slot),
                gang,
                [bytes.next_multiple_of(align), align],
            );
            return self.exact(cell, stride as i64);
        }
        let allocate = || b.stack(b.bytes_ty(bytes), align);
        self.exact(
            *self.slots.borrow_mut().entry(slot).or_insert_with(allocate),
            stride as i64,
        )
    }

    /// The line that a value is known or guessed to lie on.
    pub(super) fn line(&self, operand: Operand) -> Option<Line<'c>> {
        match self.lanes(operand) {
            Lanes::Linear(line) | Lanes::Either { line, .. } => Some(line),
            Lanes::Mask(_) => None,
            Lanes::Vector { guess, .. } | Lanes::Deferred { guess, .. } => guess,
        }
    }

    pub(super) fn uniform(&self, operand: Operand) -> Option<Val<'c>> {
        match self.lanes(operand) {
            Lanes::Linear(Line {
                base, stride: 0, ..
            }) => Some(base),
            _ => None,
        }
    }

    /// The point of a line at a lane, or the points at a vector of lanes.
    pub(super) fn along(&self, line: Line<'c>, lane: Val<'c>) -> Val<'c> {
        let b = self.b;
        let base = match lane.is_vector_value() {
            true => b.splat(line.base, self.plan.width),
            false => line.base,
        };
        let distance = |ty| b.mul(b.uresize(lane, ty), b.int(ty, line.stride as u128));
        match line.base {
            _ if line.stride == 0 => base,
            Val::PointerValue(_) => b.offset(line.base, distance(lane.get_type()), 1),
            _ => b.add(base, distance(base.get_type())),
        }
    }

    pub(super) fn last_point(&self, line: Line<'c>) -> Val<'c> {
        self.along(line, self.b.i64(u64::from(self.plan.width) - 1))
    }

    pub(super) fn points(&self, line: Line<'c>) -> Val<'c> {
        let lanes = (0..self.plan.width).map(|lane| self.b.i64(lane.into()));
        self.along(line, self.b.constant_vector(lanes))
    }

    pub(super) fn vector(&self, operand: Operand) -> Val<'c> {
        match self.lanes(operand) {
            Lanes::Linear(line) => self.points(line),
            Lanes::Mask(bits) => self.spread(bits),
            Lanes::Either { line, otherwise } => {
                self.b
                    .choose(line.holds, Odds::Likely, || self.points(line), || otherwise)
            }
            Lanes::Vector { vector, .. } => vector,
            Lanes::Deferred { .. } if self.type_of(operand) == Type::Bool => {
                self.spread(self.bits(operand))
            }
            Lanes::Deferred { op, .. } => self.compute_vector(op, self.type_of(operand)),
        }
    }

    /// The value in one running lane, whose number is an `i64`.
    pub(super) fn lane(&self, operand: Operand, lane: Val<'c>) -> Val<'c> {
        self.lane_with(operand, lane, &|_, vector| self.b.extract(vector, lane))
    }

    /// The same, where `read` takes that lane from the vector that an operand holds.
    pub(super) fn lane_with(
        &self,
        operand: Operand,
        lane: Val<'c>,
        read: &dyn Fn(Operand, Val<'c>) -> Val<'c>,
    ) -> Val<'c> {
        match self.lanes(operand) {
            Lanes::Linear(line) => self.along(line, lane),
            Lanes::Mask(bits) => {
                let shifted = self.b.lshr(bits, self.b.uresize(lane, bits.get_type()));
                self.b.uresize(shifted, self.b.ty(Type::Bool))
            }
            Lanes::Vector { vector, .. } => read(operand, vector),
            Lanes::Either { line, otherwise } => {
                self.b
                    .select(line.holds, self.along(line, lane), read(operand, otherwise))
            }
            Lanes::Deferred { op, .. } => {
                let args = operands(op)
                    .into_iter()
                    .map(|arg| self.lane_with(arg, lane, read));
                self.compute(op, &args.collect::<Vec<_>>(), self.type_of(operand))
            }
        }
    }

    /// Applies a pure operation. Lanes that are not running may be out of bounds.
    pub(super) fn compute(&self, op: &Op, args: &[Val<'c>], ty: Type) -> Val<'c> {
        match *op {
            Op::Offset { base, stride, .. } => {
                let scale = match self.plan.origins.of(base) {
                    Origin::Interleaved { .. } => self.plan.width.into(),
                    _ => 1,
                };
                self.b.offset(args[0], args[1], stride.wrapping_mul(scale))
            }
            _ => self.arithmetic.compute(op, args, ty),
        }
    }

    /// A mask as a vector of truths.
    pub(super) fn spread(&self, bits: Val<'c>) -> Val<'c> {
        let (b, width) = (self.b, self.plan.width);
        if self.plan.vectors.masks == Masks::InBits {
            return b.reinterpret(bits, self.vector_ty(Type::Bool));
        }
        // LLVM would build a plain cast up lane by lane.
        let own_bit = b.constant_vector((0..width).map(|lane| b.i32(1 << lane)));
        b.eq(
            b.and(b.splat(b.uresize(bits, b.ty(Type::I32)), width), own_bit),
            own_bit,
        )
    }

    /// A vector of truths as a mask.
    pub(super) fn gather_bits(&self, truths: Val<'c>) -> Val<'c> {
        self.b.reinterpret(truths, self.mask.get_type())
    }
}
