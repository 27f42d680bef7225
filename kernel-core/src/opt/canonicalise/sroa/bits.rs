//! Extracts and assembles the bytes of values with shifts and casts, as little-endian memory would.

use crate::ir::*;
use crate::opt::edit::Builder;

fn integer_like(ty: Type) -> Type {
    Type::integer(ty.size()).expect("every size has an integer")
}

/// The same bytes as another type of that size.
fn reinterpret(builder: &mut Builder, value: Operand, to: Type) -> Operand {
    let from = builder.function.type_of(value);
    match (from, to) {
        _ if from == to => value,
        _ if matches!(value, Operand::Undef(_)) => Operand::Undef(to),
        (Type::Bool, _) => builder.value(to, Op::Cast(Cast::Extend(Sign::Unsigned), value)),
        (_, Type::Bool) => builder.value(to, Op::Cast(Cast::Truncate, value)),
        _ if from.is_integer() || to.is_integer() => builder.value(to, Op::Cast(Cast::Bits, value)),
        _ => {
            let bits = reinterpret(builder, value, integer_like(from));
            reinterpret(builder, bits, to)
        }
    }
}

/// The bytes of `whole` from `offset`, as a `ty`.
pub fn extract(builder: &mut Builder, whole: Operand, offset: u64, ty: Type) -> Operand {
    let wide = builder.function.type_of(whole);
    if wide.size() == ty.size() || matches!(whole, Operand::Undef(_)) {
        return reinterpret(builder, whole, ty);
    }
    let wide = integer_like(wide);
    let mut bits = reinterpret(builder, whole, wide);
    if offset > 0 {
        let distance = Operand::constant(wide, u128::from(offset) * 8);
        bits = builder.binary(BinaryOp::Shr(Sign::Unsigned), bits, distance);
    }
    let part = builder.value(integer_like(ty), Op::Cast(Cast::Truncate, bits));
    reinterpret(builder, part, ty)
}

/// A `ty` made of `parts`, each at its offset. Undefined parts become zeros, so that the whole
/// does not become undefined.
pub fn compose(builder: &mut Builder, parts: &[(u64, Operand)], ty: Type) -> Operand {
    if let [(_, only)] = *parts {
        return reinterpret(builder, only, ty);
    }
    let wide = integer_like(ty);
    let mut whole = None;
    for &(offset, part) in parts
        .iter()
        .filter(|(_, part)| !matches!(part, Operand::Undef(_)))
    {
        let bits = reinterpret(builder, part, integer_like(builder.function.type_of(part)));
        let bits = builder.value(wide, Op::Cast(Cast::Extend(Sign::Unsigned), bits));
        let distance = Operand::constant(wide, u128::from(offset) * 8);
        let placed = builder.binary(BinaryOp::Shl, bits, distance);
        whole = Some(whole.map_or(placed, |whole| builder.binary(BinaryOp::Or, whole, placed)));
    }
    reinterpret(builder, whole.unwrap_or(Operand::Undef(wide)), ty)
}
