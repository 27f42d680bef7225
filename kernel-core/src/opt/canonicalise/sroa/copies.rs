//! Splits each `Copy` to or from a promotable stack slot into loads and stores.

use super::partitions::Partitions;
use crate::analysis::{Place, common_alignment};
use crate::ir::*;
use crate::opt::edit::{self, Builder};

pub fn split(function: &mut Function, partitions: &Partitions) {
    edit::rewrite(function, |builder, inst| match inst.op {
        Op::Copy {
            to,
            from,
            size: Operand::Const(_, size),
            align,
        } if let places @ ([Some(_), _] | [_, Some(_)]) =
            [to, from].map(|end| partitions.place(end)) =>
        {
            let parts = parts(partitions, places, size as u64, align);
            emit(builder, to, from, &parts, align);
        }
        _ => builder.push(inst),
    });
}

/// Offsets and types that cover `size` bytes, following the partitions on either side where they
/// can.
fn parts(
    partitions: &Partitions,
    places: [Option<Place>; 2],
    size: u64,
    align: u64,
) -> Vec<(u64, Type)> {
    let mut hints = Vec::new();
    for place in places.into_iter().flatten() {
        let covered = partitions.all[partitions.indices_at(place, size)].iter();
        hints.extend(covered.map(|part| (part.offset - place.offset, part.ty)));
    }
    hints.sort_unstable();
    let mut parts = Vec::new();
    let mut at = 0;
    while at < size {
        let ty = match hints.get(hints.partition_point(|&(offset, _)| offset < at)) {
            // The byte under a `Bool` may hold something else in another variant of an enum.
            Some(&(offset, Type::Bool)) if offset == at => Type::I8,
            Some(&(offset, ty)) if offset == at && at + ty.size() <= size => ty,
            next => {
                let end = next
                    .map(|&(offset, _)| offset)
                    .filter(|&offset| offset > at);
                let room = (end.unwrap_or(size) - at)
                    .min(common_alignment(align, at))
                    .min(8);
                Type::integer(1 << room.ilog2()).expect("a power of two up to 8")
            }
        };
        parts.push((at, ty));
        at += ty.size();
    }
    parts
}

/// Loads everything before it stores anything, as the two sides may overlap.
fn emit(builder: &mut Builder, to: Operand, from: Operand, parts: &[(u64, Type)], align: u64) {
    let access = Access::Plain;
    let mut values = Vec::new();
    for &(at, ty) in parts {
        let (address, align) = (builder.offset(from, at), common_alignment(align, at));
        let load = Op::Load {
            address,
            align,
            access,
        };
        values.push(builder.value(ty, load));
    }
    for (&(at, _), value) in parts.iter().zip(values) {
        let (address, align) = (builder.offset(to, at), common_alignment(align, at));
        builder.statement(Op::Store {
            address,
            value,
            align,
            access,
        });
    }
}
