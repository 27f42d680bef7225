//! The scalars that carry a small value through the IR.
//!
//! rustc passes a value as a scalar, as a scalar pair, or in memory (`BackendRepr`). Memory is slow
//! on a GPU, so this generalises the pair: `(f32, [u8; 2])` is passed as `f32`, `i8` and `i8`. Each
//! scalar is listed with its offset, and the list has no effect on the layout in memory.

use super::{Fields, Layout};
use crate::front::types::Ty;
use crate::ir::Type;

/// A value with more scalars than this is passed by address.
const MAX_SCALARS: usize = 32;

type Scalars = Option<Vec<(u64, Type)>>;

fn within_limit(scalars: Vec<(u64, Type)>) -> Scalars {
    (scalars.len() <= MAX_SCALARS).then_some(scalars)
}

fn shifted(scalars: &[(u64, Type)], by: u64) -> impl Iterator<Item = (u64, Type)> {
    scalars.iter().map(move |&(offset, ty)| (offset + by, ty))
}

/// The scalars of an array.
pub(super) fn repeated(element: &Layout, count: u64) -> Scalars {
    if element.size == 0 || count == 0 {
        return Some(Vec::new());
    }
    let own = element
        .scalars
        .as_ref()
        .filter(|_| count <= MAX_SCALARS as u64)?;
    let copy = |index| shifted(own, index * element.size);
    within_limit((0..count).flat_map(copy).collect())
}

/// The scalars of a struct: those of its fields, concatenated in the order of declaration.
pub(super) fn in_order(parts: &Fields, fields: &[(u64, Ty)]) -> Scalars {
    let mut scalars = Vec::new();
    for (part, field) in parts.iter().zip(fields) {
        scalars.extend(shifted(part.1.scalars.as_ref()?, field.0));
    }
    within_limit(scalars)
}

/// Adds a scalar for each byte below `size` that is not covered, since a copy of a union keeps
/// every byte.
pub(super) fn with_padding(mut scalars: Vec<(u64, Type)>, size: u64) -> Scalars {
    let is_padding = |byte: &u64| {
        !scalars
            .iter()
            .any(|scalar| (scalar.0..scalar.0 + scalar.1.size()).contains(byte))
    };
    let padding: Vec<_> = (0..size).filter(is_padding).take(MAX_SCALARS + 1).collect();
    scalars.extend(padding.into_iter().map(|byte| (byte, Type::I8)));
    scalars.sort();
    within_limit(scalars)
}

/// Scalars that can carry any one of `alternatives`. Where those disagree, the bytes are carried as
/// integers, which are split wherever a scalar starts or ends, but never inside a pointer.
pub(super) fn overlaid(alternatives: impl Iterator<Item = Scalars>) -> Scalars {
    let mut all = alternatives.collect::<Option<Vec<_>>>()?.concat();
    all.sort();
    all.dedup();
    let end = |scalar: &(u64, Type)| scalar.0 + scalar.1.size();
    let addresses: Vec<_> = all.iter().filter(|scalar| scalar.1 == Type::Ptr).collect();
    let mut cuts: Vec<_> = all
        .iter()
        .flat_map(|scalar| [scalar.0, end(scalar)])
        .collect();
    cuts.retain(|&cut| {
        !addresses
            .iter()
            .any(|address| address.0 < cut && cut < end(address))
    });
    cuts.sort();
    cuts.dedup();
    let mut scalars = Vec::new();
    for &[from, to] in cuts.array_windows() {
        let overlaps = |scalar: &&(u64, Type)| scalar.0 < to && from < end(scalar);
        let here = Vec::from_iter(all.iter().filter(overlaps));
        match here[..] {
            [] => {}
            _ if to - from == 8 && addresses.iter().any(|address| address.0 == from) => {
                scalars.push((from, Type::Ptr))
            }
            [&(offset, ty)] if offset == from && ty.size() == to - from && ty != Type::Bool => {
                scalars.push((from, ty))
            }
            _ => match Type::integer(to - from) {
                Some(ty) => scalars.push((from, ty)),
                None => scalars.extend((from..to).map(|offset| (offset, Type::I8))),
            },
        }
    }
    within_limit(scalars)
}
