//! Turns each `Copy` to or from a promotable slot into loads and stores.

use super::accesses::{Accesses, Place};
use crate::ir::*;
use crate::opt::edit::{Builder, statement};

pub fn split(function: &mut Function, accesses: &Accesses) {
    let mut body = std::mem::take(&mut function.body);
    split_in(function, accesses, &mut body);
    function.body = body;
}

fn split_in(function: &mut Function, accesses: &Accesses, region: &mut Region) {
    for mut inst in std::mem::take(region) {
        if let Op::Copy {
            to,
            from,
            size: Operand::Const(_, size),
            align,
        } = inst.op
        {
            let places: Vec<Place> = [to, from]
                .into_iter()
                .filter_map(|at| accesses.place(at))
                .collect();
            if !places.is_empty() {
                let parts = parts(accesses, &places, size as u64, align);
                let mut builder = Builder {
                    function,
                    out: region,
                    site: inst.site,
                };
                emit(&mut builder, to, from, &parts, align);
                continue;
            }
        }
        inst.op
            .for_each_region_mut(|inner| split_in(function, accesses, inner));
        region.push(inst);
    }
}

/// Offsets and types that cover `size` bytes, following the pieces on either side where they can.
fn parts(accesses: &Accesses, places: &[Place], size: u64, align: u64) -> Vec<(u64, Type)> {
    let mut hints = Vec::new();
    for &place in places {
        let pieces = &accesses.pieces[accesses.pieces_at(place, size)];
        hints.extend(
            pieces
                .iter()
                .map(|piece| (piece.offset - place.offset, piece.ty)),
        );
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
                    .min(alignment_at(align, at))
                    .min(8);
                Type::integer(1 << room.ilog2()).expect("a power of two up to 8")
            }
        };
        parts.push((at, ty));
        at += ty.size();
    }
    parts
}

fn alignment_at(align: u64, offset: u64) -> u64 {
    1 << (align | offset).trailing_zeros()
}

/// Loads everything before it stores anything, as the two sides may overlap.
fn emit(builder: &mut Builder, to: Operand, from: Operand, parts: &[(u64, Type)], align: u64) {
    let access = Access::Plain;
    let mut values = Vec::new();
    for &(at, ty) in parts {
        let address = builder.offset(from, at);
        values.push(builder.value(
            ty,
            Op::Load {
                address,
                align: alignment_at(align, at),
                access,
            },
        ));
    }
    for (&(at, _), value) in parts.iter().zip(values) {
        let address = builder.offset(to, at);
        let store = Op::Store {
            address,
            value,
            align: alignment_at(align, at),
            access,
        };
        builder.out.push(statement(store, builder.site));
    }
}
