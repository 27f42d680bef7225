//! Expands small copies into loads and stores, which a gang can do for all its lanes at once.
//!
//! The pieces take the size of the other accesses to the same stack slot, so that the stack slot
//! can have the SoA layout. All loads come first, because the two ranges may overlap.
//!
//! ```text
//! copy %to, %from, 8 align 4    =>    %a: i32 = load %from;  %b: i32 = load %from + 4
//!                                     store %to, %a;         store %to + 4, %b
//! ```
use super::{Role, Storage, StorageMap};
use crate::ir::*;
use crate::target::lower::KernelSummary;

/// The most pieces that a copy is split into.
const MAX_COPY_PIECES: u64 = 64;

pub(super) fn expand(summary: &KernelSummary, function: &mut Function, role: Role) {
    let storage = StorageMap::ignoring_copies(summary, function, role);
    let mut body = std::mem::take(&mut function.body);
    expand_in(&mut body, &storage, function);
    function.body = body;
}

fn expand_in(region: &mut Region, storage: &StorageMap, function: &mut Function) {
    for mut inst in std::mem::take(region) {
        inst.op
            .for_each_region_mut(|nested| expand_in(nested, storage, function));
        let Op::Copy {
            to,
            from,
            size: Operand::Const(_, size),
            align,
        } = inst.op
        else {
            region.push(inst);
            continue;
        };
        let element = |address| match storage.of(address) {
            Storage::Soa { element } => Some(element),
            _ => None,
        };
        let size = size as u64;
        let piece = element(to).or(element(from)).unwrap_or(4).min(align);
        let piece = piece.min(1 << size.trailing_zeros().min(4));
        if size / piece > MAX_COPY_PIECES {
            region.push(inst);
            continue;
        }
        let mut add = |op, ty: Option<Type>| {
            let (result, site) = (ty.map(|ty| function.values.alloc(ty)), inst.site);
            let results = Vec::from_iter(result);
            region.push(Inst { op, results, site });
            result.map_or(Operand::Undef(Type::Ptr), Operand::Value)
        };
        let offset = |base, at| Op::Offset {
            base,
            index: Operand::usize(at),
            stride: piece,
            in_bounds: true,
        };
        let (align, access) = (piece, Access::Plain);
        let load = |at| {
            let load = Op::Load {
                address: add(offset(from, at), Some(Type::Ptr)),
                align,
                access,
            };
            add(load, Type::integer(piece))
        };
        let values: Vec<_> = (0..size / piece).map(load).collect();
        for (at, value) in (0..).zip(values) {
            let store = Op::Store {
                address: add(offset(to, at), Some(Type::Ptr)),
                value,
                align,
                access,
            };
            add(store, None);
        }
    }
}
