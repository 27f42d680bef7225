//! The meaning of each scalar operation, on bits. The interpreter and constant folding share it.

use crate::ir::*;

/// Computes `$body` on the operands as floats of type `$ty`, and gives the result's bits.
macro_rules! in_float {
    ($ty:expr, |$($operand:ident),*| $body:expr) => {
        if matches!($ty, Type::F32) {
            $(let $operand = f32::from_bits($operand as u32);)*
            u128::from($body.to_bits())
        } else {
            $(let $operand = f64::from_bits($operand as u64);)*
            u128::from($body.to_bits())
        }
    };
}

pub fn unary(op: UnaryOp, ty: Type, a: u128) -> u128 {
    let unused = 128 - ty.bits();
    match op {
        UnaryOp::CountOnes => a.count_ones().into(),
        UnaryOp::LeadingZeros => (a.leading_zeros() - unused).into(),
        UnaryOp::TrailingZeros => a.trailing_zeros().min(ty.bits()).into(),
        UnaryOp::SwapBytes => a.swap_bytes() >> unused,
        UnaryOp::ReverseBits => a.reverse_bits() >> unused,
        UnaryOp::FloatNeg => a ^ sign_bit(ty),
        UnaryOp::FloatAbs => a & !sign_bit(ty),
        UnaryOp::Sqrt(_) => in_float!(ty, |a| a.sqrt()),
        UnaryOp::Floor => in_float!(ty, |a| a.floor()),
        UnaryOp::Ceil => in_float!(ty, |a| a.ceil()),
        UnaryOp::Trunc => in_float!(ty, |a| a.trunc()),
        UnaryOp::RoundTiesEven => in_float!(ty, |a| a.round_ties_even()),
        UnaryOp::Estimate(Estimate::Exp2) => in_float!(ty, |a| a.exp2()),
        UnaryOp::Estimate(Estimate::Log2) => in_float!(ty, |a| a.log2()),
        UnaryOp::Estimate(Estimate::Sin) => in_float!(ty, |a| a.sin()),
        UnaryOp::Estimate(Estimate::Cos) => in_float!(ty, |a| a.cos()),
        UnaryOp::Estimate(Estimate::Recip) => in_float!(ty, |a| a.recip()),
        UnaryOp::Estimate(Estimate::Rsqrt) => in_float!(ty, |a| a.sqrt().recip()),
    }
}

pub fn sign_bit(ty: Type) -> u128 {
    1 << (ty.bits() - 1)
}

/// Returns `None` for a division that is undefined.
pub fn binary(op: BinaryOp, ty: Type, a: u128, b: u128) -> Option<u128> {
    use Sign::{Signed, Unsigned};
    Some(ty.truncate(match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::Div(Unsigned) => a.checked_div(b)?,
        BinaryOp::Rem(Unsigned) => a.checked_rem(b)?,
        BinaryOp::Div(Signed) | BinaryOp::Rem(Signed)
            if a == sign_bit(ty) && ty.sign_extend(b) == -1 =>
        {
            return None;
        }
        BinaryOp::Div(Signed) => ty.sign_extend(a).checked_div(ty.sign_extend(b))? as u128,
        BinaryOp::Rem(Signed) => ty.sign_extend(a).checked_rem(ty.sign_extend(b))? as u128,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::Shl => a << (b as u32 % ty.bits()),
        BinaryOp::Shr(Unsigned) => a >> (b as u32 % ty.bits()),
        BinaryOp::Shr(Signed) => (ty.sign_extend(a) >> (b as u32 % ty.bits())) as u128,
        BinaryOp::Min(sign) if less(sign, ty, a, b) => a,
        BinaryOp::Max(sign) if !less(sign, ty, a, b) => a,
        BinaryOp::Min(_) | BinaryOp::Max(_) => b,
    }))
}

fn less(sign: Sign, ty: Type, a: u128, b: u128) -> bool {
    match sign {
        Sign::Signed => ty.sign_extend(a) < ty.sign_extend(b),
        Sign::Unsigned => a < b,
    }
}

pub fn overflows(op: OverflowOp, sign: Sign, ty: Type, a: u128, b: u128) -> bool {
    macro_rules! exact {
        ($a:expr, $b:expr) => {
            match op {
                OverflowOp::Add => $a.checked_add($b),
                OverflowOp::Sub => $a.checked_sub($b),
                OverflowOp::Mul => $a.checked_mul($b),
            }
        };
    }
    match sign {
        Sign::Unsigned => exact!(a, b).is_none_or(|n| ty.truncate(n) != n),
        Sign::Signed => exact!(ty.sign_extend(a), ty.sign_extend(b))
            .is_none_or(|n| ty.sign_extend(n as u128) != n),
    }
}

pub fn float(op: FloatOp, ty: Type, a: u128, b: u128) -> u128 {
    match op {
        FloatOp::Add => in_float!(ty, |a, b| a + b),
        FloatOp::Sub => in_float!(ty, |a, b| a - b),
        FloatOp::Mul => in_float!(ty, |a, b| a * b),
        FloatOp::Div => in_float!(ty, |a, b| a / b),
        FloatOp::Min => in_float!(ty, |a, b| a.min(b)),
        FloatOp::Max => in_float!(ty, |a, b| a.max(b)),
        FloatOp::CopySign => a & !sign_bit(ty) | b & sign_bit(ty),
    }
}

pub fn mul_add(ty: Type, a: u128, b: u128, c: u128) -> u128 {
    in_float!(ty, |a, b, c| a.mul_add(b, c))
}

/// Widens a float of either type to `f64`, which is exact.
pub fn to_f64(ty: Type, bits: u128) -> f64 {
    match ty {
        Type::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits as u64),
    }
}

pub fn compare(comparison: Comparison, ty: Type, a: u128, b: u128) -> bool {
    match comparison {
        Comparison::Equal => a == b,
        Comparison::NotEqual => a != b,
        Comparison::Less(sign) => less(sign, ty, a, b),
        Comparison::LessEqual(sign) => !less(sign, ty, b, a),
        Comparison::FloatEqual => to_f64(ty, a) == to_f64(ty, b),
        Comparison::FloatNotEqual => to_f64(ty, a) != to_f64(ty, b),
        Comparison::FloatLess => to_f64(ty, a) < to_f64(ty, b),
        Comparison::FloatLessEqual => to_f64(ty, a) <= to_f64(ty, b),
    }
}

pub fn cast(cast: Cast, from: Type, to: Type, a: u128) -> u128 {
    macro_rules! rounded {
        ($number:expr) => {
            match to {
                Type::F32 => ($number as f32).to_bits().into(),
                _ => ($number as f64).to_bits().into(),
            }
        };
    }
    to.truncate(match cast {
        Cast::Truncate | Cast::Extend(Sign::Unsigned) | Cast::Bits => a,
        Cast::Extend(Sign::Signed) => from.sign_extend(a) as u128,
        Cast::IntToFloat(Sign::Unsigned) => rounded!(a),
        Cast::IntToFloat(Sign::Signed) => rounded!(from.sign_extend(a)),
        Cast::FloatResize => rounded!(to_f64(from, a)),
        Cast::FloatToInt(Sign::Unsigned) => (to_f64(from, a) as u128).min(to.truncate(u128::MAX)),
        Cast::FloatToInt(Sign::Signed) => {
            let limit = sign_bit(to) as i128;
            (to_f64(from, a) as i128).clamp(-limit, limit - 1) as u128
        }
    })
}

/// What an atomic operation leaves in memory that held `old`.
pub fn atomic(op: AtomicOp, ty: Type, old: u128, operand: u128) -> u128 {
    match op.on_integers() {
        None => operand,
        Some(BinaryOp::Add) if ty.is_float() => float(FloatOp::Add, ty, old, operand),
        Some(op) => binary(op, ty, old, operand).expect("only division can fail"),
    }
}
