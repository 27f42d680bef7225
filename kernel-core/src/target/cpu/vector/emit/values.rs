//! The representations of a value in a gang, and the conversions between them.
//!
//! An instruction asks for each operand in the form that it needs: as a scalar if it is
//! [`uniform`](Emitter::uniform), as an [`affine`](Emitter::affine) value, as a whole
//! [`vector`](Emitter::vector), or as one [`lane`](Emitter::lane). Only the last two are always
//! available.

use super::Emitter;
use super::barrier_regions::SpillSlot;
use crate::ir::*;
use crate::target::cpu::isa::Masks;
use crate::target::llvm::{Likelihood, Ty, Val};
use crate::target::lower::{Machine, operands};

/// A value that is `base + lane * stride`, wrapping, in each active lane, provided that `holds` is
/// true.
#[derive(Clone, Copy)]
pub struct Affine<'c> {
    pub base: Val<'c>,
    pub stride: i64,
    /// The constant true if the value is proved to be affine. If that is only speculated, this is
    /// the scalar test for it.
    pub holds: Val<'c>,
}

/// How a value is held.
#[derive(Clone, Copy)]
pub enum Repr<'a, 'c> {
    /// A value that is known to be affine or uniform here, so that its `holds` is true.
    Affine(Affine<'c>),
    /// A `Bool`, with a bit for each lane.
    Mask(Val<'c>),
    /// A vector, which may also have a speculated affine form.
    Vector {
        vector: Val<'c>,
        speculated: Option<Affine<'c>>,
    },
    /// A speculated affine value that has been passed to a label. `otherwise` holds its lanes if
    /// the speculation fails, and is LLVM's `undef` if it holds.
    Speculated {
        affine: Affine<'c>,
        otherwise: Val<'c>,
    },
    /// A pure operation whose vector is computed only where it is used, because most uses need only
    /// its speculated form or its first and last lanes. Computing it takes `size` operations.
    Lazy {
        op: &'a Op,
        speculated: Option<Affine<'c>>,
        size: u32,
    },
}

impl<'a, 'c> Emitter<'a, 'c> {
    pub(super) fn type_of(&self, operand: Operand) -> Type {
        self.plan.function.type_of(operand)
    }

    pub(super) fn vector_ty(&self, ty: Type) -> Ty<'c> {
        self.b.vector_ty(self.b.ty(ty), self.plan.width)
    }

    pub(super) fn lane_numbers(&self) -> impl Iterator<Item = Val<'c>> {
        (0..self.plan.width).map(|lane| self.b.i64(lane.into()))
    }

    /// An affine value that needs no test.
    pub(super) fn proved(&self, base: Val<'c>, stride: i64) -> Affine<'c> {
        Affine {
            base,
            stride,
            holds: self.b.bool(true),
        }
    }

    pub(super) fn repr(&self, operand: Operand) -> Repr<'a, 'c> {
        let b = self.b;
        let uniform = match operand {
            Operand::Value(value) => return self.values[value],
            Operand::StackSlot(slot) => return Repr::Affine(self.slot(slot)),
            Operand::Const(ty, bits) => b.constant(ty, bits),
            Operand::Undef(ty) => b.constant(ty, 0),
            Operand::Location(location) => b.i32(location.into_raw().into_u32()),
            Operand::Global(global) => (self.program.constants.get(global))
                .unwrap_or_else(|| self.thread.shared(b, global, &self.implicit)),
        };
        Repr::Affine(self.proved(uniform, 0))
    }

    /// The address of each lane's copy of a stack slot.
    fn slot(&self, slot: StackSlotId) -> Affine<'c> {
        let (b, plan) = (self.b, self.plan);
        let StackSlot { size, align, .. } = plan.function.slots[slot];
        let stride = plan.storage.slot_stride(&plan.function, slot);
        let bytes = size.max(1).next_multiple_of(stride) * u64::from(plan.width);
        let align = align.max(plan.vectors.bytes.into());
        let base = match self.barrier_region_of {
            Some((block, gang)) => {
                let layout = [bytes.next_multiple_of(align), align];
                block.element(b, SpillSlot::Stack(slot), gang, layout)
            }
            None => {
                let allocate = || b.stack(b.bytes_ty(bytes), align);
                *self.slots.borrow_mut().entry(slot).or_insert_with(allocate)
            }
        };
        self.proved(base, stride as i64)
    }

    /// The affine form of a value, whether proved or speculated.
    pub(super) fn affine(&self, operand: Operand) -> Option<Affine<'c>> {
        match self.repr(operand) {
            Repr::Affine(affine) | Repr::Speculated { affine, .. } => Some(affine),
            Repr::Mask(_) => None,
            Repr::Vector { speculated, .. } | Repr::Lazy { speculated, .. } => speculated,
        }
    }

    pub(super) fn uniform(&self, operand: Operand) -> Option<Val<'c>> {
        match self.repr(operand) {
            Repr::Affine(Affine {
                base, stride: 0, ..
            }) => Some(base),
            _ => None,
        }
    }

    /// Evaluates an affine value at one lane, or at a vector of lane numbers.
    pub(super) fn at_lane(&self, affine: Affine<'c>, lane: Val<'c>) -> Val<'c> {
        let b = self.b;
        let base = match lane.is_vector_value() {
            true => b.splat(affine.base, self.plan.width),
            false => affine.base,
        };
        let distance = |ty| b.mul(b.uresize(lane, ty), b.int(ty, affine.stride as u128));
        match affine.base {
            _ if affine.stride == 0 => base,
            Val::PointerValue(_) => b.offset(affine.base, distance(lane.get_type()), 1),
            _ => b.add(base, distance(base.get_type())),
        }
    }

    pub(super) fn at_last_lane(&self, affine: Affine<'c>) -> Val<'c> {
        self.at_lane(affine, self.b.i64(u64::from(self.plan.width) - 1))
    }

    /// Expands an affine value into a vector.
    pub(super) fn expand(&self, affine: Affine<'c>) -> Val<'c> {
        self.at_lane(affine, self.b.constant_vector(self.lane_numbers()))
    }

    pub(super) fn vector(&self, operand: Operand) -> Val<'c> {
        match self.repr(operand) {
            Repr::Affine(affine) => self.expand(affine),
            Repr::Mask(bits) => self.mask_to_vector(bits),
            Repr::Speculated { affine, otherwise } => self.b.choose(
                affine.holds,
                Likelihood::Likely,
                || self.expand(affine),
                || otherwise,
            ),
            Repr::Vector { vector, .. } => vector,
            Repr::Lazy { .. } if self.type_of(operand) == Type::Bool => {
                self.mask_to_vector(self.mask_of(operand))
            }
            Repr::Lazy { op, .. } => self.compute_vector(op, self.type_of(operand)),
        }
    }

    /// The value in one active lane, whose number is an `i64`.
    pub(super) fn lane(&self, operand: Operand, lane: Val<'c>) -> Val<'c> {
        self.lane_with(operand, lane, &|_, vector| self.b.extract(vector, lane))
    }

    /// Like [`Emitter::lane`], where `read` extracts that lane from the vector that an operand
    /// holds.
    pub(super) fn lane_with(
        &self,
        operand: Operand,
        lane: Val<'c>,
        read: &dyn Fn(Operand, Val<'c>) -> Val<'c>,
    ) -> Val<'c> {
        match self.repr(operand) {
            Repr::Affine(affine) => self.at_lane(affine, lane),
            Repr::Mask(bits) => {
                let shifted = self.b.lshr(bits, self.b.uresize(lane, bits.get_type()));
                self.b.uresize(shifted, self.b.ty(Type::Bool))
            }
            Repr::Vector { vector, .. } => read(operand, vector),
            Repr::Speculated { affine, otherwise } => self.b.select(
                affine.holds,
                self.at_lane(affine, lane),
                read(operand, otherwise),
            ),
            Repr::Lazy { op, .. } => {
                let args = operands(op)
                    .into_iter()
                    .map(|arg| self.lane_with(arg, lane, read));
                self.compute(op, &args.collect::<Vec<_>>(), self.type_of(operand))
            }
        }
    }

    /// Applies a pure operation to scalars or vectors. An `Offset` is never marked as in bounds,
    /// because an inactive lane may not be.
    pub(super) fn compute(&self, op: &Op, args: &[Val<'c>], ty: Type) -> Val<'c> {
        match *op {
            Op::Offset { base, stride, .. } => {
                let scale = self.plan.storage.offset_scale(base, self.plan.width).into();
                self.b.offset(args[0], args[1], stride.wrapping_mul(scale))
            }
            _ => self.arithmetic.compute(op, args, ty),
        }
    }

    /// Converts a mask to a vector of `i1`.
    pub(super) fn mask_to_vector(&self, bits: Val<'c>) -> Val<'c> {
        let (b, width) = (self.b, self.plan.width);
        if self.plan.vectors.masks == Masks::InBits {
            return b.reinterpret(bits, self.vector_ty(Type::Bool));
        }
        // Without mask registers, LLVM would expand a plain bitcast lane by lane.
        let own_bit = b.constant_vector((0..width).map(|lane| b.i32(1 << lane)));
        b.eq(
            b.and(b.splat(b.uresize(bits, b.ty(Type::I32)), width), own_bit),
            own_bit,
        )
    }

    /// Converts a vector of `i1` to a mask.
    pub(super) fn vector_to_mask(&self, truths: Val<'c>) -> Val<'c> {
        self.b.reinterpret(truths, self.mask.get_type())
    }
}
