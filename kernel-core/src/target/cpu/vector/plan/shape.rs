//! The shape of a value, which says how it differs between the lanes of a gang, and the rules that
//! give the shape of an operation's result.
//!
//! Strides propagate as in any affine analysis: a sum adds them, and a product with a constant
//! scales them. Further rules apply if the base is aligned, because the lanes then differ only in
//! their low bits. If `%i` has a stride of one and a base that is a multiple of 16, then in a gang
//! of 16 lanes:
//!
//! ```text
//! %a = mul %i, 3       ; affine, stride 3
//! %b = shr.u %i, 4     ; uniform
//! %c = and %i, 31      ; affine, stride 1
//! %d = and %i, 3       ; varying
//! ```

use super::StorageMap;
use crate::analysis::KnownBits;
use crate::analysis::uniformity::Lattice;
use crate::ir::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Each active lane holds `base + lane * stride`, wrapping, and `known` describes `base`. A
    /// stride of zero makes the value uniform. To compute the base of such a result, apply the
    /// operation to the bases of its operands.
    Affine { stride: i64, known: KnownBits },
    /// Nothing is known about how the lanes differ.
    Varying,
}

impl Shape {
    pub const fn affine(stride: i64) -> Shape {
        Shape::Affine {
            stride,
            known: KnownBits::UNKNOWN,
        }
    }

    pub fn stride(self) -> Option<i64> {
        match self {
            Shape::Affine { stride, .. } => Some(stride),
            Shape::Varying => None,
        }
    }

    fn known_bits(self) -> KnownBits {
        match self {
            Shape::Affine { known, .. } => known,
            Shape::Varying => KnownBits::UNKNOWN,
        }
    }

    /// The shape of a pure operation's result.
    pub fn of(op: &Op, args: &[Shape], ty: Type, width: u32, storage: &StorageMap) -> Shape {
        let Some(strides) = Option::<Vec<_>>::from_iter(args.iter().map(|arg| arg.stride())) else {
            return Shape::Varying;
        };
        let stride = result_stride(op, &strides, ty, width, storage);
        match stride.or_else(|| aligned_stride(op, args, width)) {
            Some(stride) => Shape::Affine {
                stride,
                known: known_bits(op, args),
            },
            None => Shape::Varying,
        }
    }
}

impl Lattice for Shape {
    const UNIFORM: Shape = Shape::affine(0);

    fn is_uniform(self) -> bool {
        self.stride() == Some(0)
    }

    fn join(self, other: Shape) -> Shape {
        match self.stride() {
            Some(stride) if other.stride() == Some(stride) => {
                // This is a widening step, so that a loop reaches its fixed point in few walks.
                let least = self.known_bits().min(other.known_bits());
                let known = if least < self.known_bits() {
                    least.min(KnownBits::multiple_of(1 << 8))
                } else {
                    least
                };
                Shape::Affine { stride, known }
            }
            _ => Shape::Varying,
        }
    }

    fn chosen_by(_: Shape) -> Shape {
        Shape::Varying
    }
}

fn constant(operand: Operand) -> Option<u128> {
    match operand {
        Operand::Const(_, bits) => Some(bits),
        _ => None,
    }
}

/// The known bits of a result's base. `args` are the shapes of the operands, in order.
fn known_bits(op: &Op, args: &[Shape]) -> KnownBits {
    KnownBits::of_result(op, |wanted| {
        let (mut args, mut known) = (args.iter(), KnownBits::UNKNOWN);
        op.for_each_operand(|&operand| match args.next() {
            Some(arg) if operand == wanted => known = arg.known_bits(),
            _ => {}
        });
        known
    })
}

/// The stride of a result, if it follows from the operands' strides whatever their bases are.
pub fn result_stride(
    op: &Op,
    strides: &[i64],
    ty: Type,
    width: u32,
    storage: &StorageMap,
) -> Option<i64> {
    if strides.iter().all(|&stride| stride == 0) {
        return Some(0);
    }
    let stride = match *op {
        Op::Compare(Comparison::Equal | Comparison::NotEqual, ..) if strides[0] == strides[1] => {
            return Some(0);
        }
        _ if matches!(ty, Type::Bool | Type::I128) || ty.is_float() => return None,
        Op::Binary(BinaryOp::Add, ..) => strides[0].wrapping_add(strides[1]),
        Op::Binary(BinaryOp::Sub, ..) => strides[0].wrapping_sub(strides[1]),
        Op::Binary(BinaryOp::Mul, left, right) => {
            let factor = constant(left).or(constant(right))?;
            // The constant's stride is zero, so this picks that of the other operand.
            (strides[0] | strides[1]).wrapping_mul(factor as i64)
        }
        Op::Binary(BinaryOp::Shl, _, by) => strides[0] << (constant(by)? as u32 % ty.bits()),
        Op::Cast(Cast::Truncate | Cast::Bits, _) => strides[0],
        Op::Select(..) if strides[0] == 0 && strides[1] == strides[2] => strides[1],
        Op::Offset { base, stride, .. } => {
            let scale = i64::from(storage.offset_scale(base, width));
            strides[0].wrapping_add(strides[1].wrapping_mul(stride as i64).wrapping_mul(scale))
        }
        _ => return None,
    };
    Some(ty.sign_extend(stride as u128) as i64)
}

/// The stride of a result, if one operand is so well aligned that its lanes differ only in their
/// low bits, and any other is uniform.
fn aligned_stride(op: &Op, args: &[Shape], width: u32) -> Option<i64> {
    let (affine, other) = match *args {
        [only] => (only, Shape::UNIFORM),
        [first, second] if second.is_uniform() => (first, second),
        [first, second] if first.is_uniform() => (second, first),
        _ => return None,
    };
    let is_first = affine == args[0];
    let stride = affine
        .stride()
        .filter(|stride| (1..1 << 20).contains(stride))?;
    let low_bits = i64::BITS - (stride * i64::from(width - 1)).leading_zeros();
    // `lane * stride` fits in these bits. If they are zero in the base, adding it carries nothing.
    let low = (1u128 << low_bits) - 1;
    let is_other_aligned = other.known_bits().are_zero(low);
    if !affine.known_bits().are_zero(low) {
        return None;
    }
    match *op {
        // With at most seven such bits, the lanes agree on the sign bit of even the narrowest type.
        Op::Cast(Cast::Extend(_), _) if low_bits <= 7 => Some(stride),
        Op::Binary(BinaryOp::Shr(Sign::Unsigned), _, Operand::Const(ty, by)) => {
            (by as u32 % ty.bits() >= low_bits).then_some(0)
        }
        Op::Binary(BinaryOp::Div(Sign::Unsigned), ..) if is_first && is_other_aligned => Some(0),
        Op::Binary(BinaryOp::Rem(Sign::Unsigned), ..) if is_first && is_other_aligned => {
            Some(stride)
        }
        Op::Binary(BinaryOp::Or | BinaryOp::Xor, ..) if is_other_aligned => Some(stride),
        Op::Binary(BinaryOp::And, ..) if is_other_aligned => Some(0),
        Op::Binary(BinaryOp::And, left, right) => {
            (constant(left).or(constant(right))? & low == low).then_some(stride)
        }
        Op::Compare(Comparison::Less(Sign::Unsigned), ..) if is_first && is_other_aligned => {
            Some(0)
        }
        Op::Compare(Comparison::LessEqual(Sign::Unsigned), ..) if !is_first && is_other_aligned => {
            Some(0)
        }
        _ => None,
    }
}
