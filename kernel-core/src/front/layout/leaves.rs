//! The scalars that carry a small aggregate.

use super::{Layout, Parts};
use crate::front::types::Ty;
use crate::ir::Type;

/// A value with more scalars than this travels by address.
const MOST: usize = 32;

type Leaves = Option<Vec<(u64, Type)>>;

fn few(leaves: Vec<(u64, Type)>) -> Leaves {
    (leaves.len() <= MOST).then_some(leaves)
}

pub(super) fn repeated(element: &Layout, count: u64) -> Leaves {
    if element.size == 0 || count == 0 {
        return Some(Vec::new());
    }
    let own = element.leaves.as_ref().filter(|_| count <= MOST as u64)?;
    few((0..count)
        .flat_map(|index| {
            own.iter()
                .map(move |leaf| (index * element.size + leaf.0, leaf.1))
        })
        .collect())
}

/// The leaves of each field in turn, so that a record's are its fields' joined.
pub(super) fn in_order(parts: &Parts, fields: &[(u64, Ty)]) -> Leaves {
    let mut leaves = Vec::new();
    for (part, field) in parts.iter().zip(fields) {
        leaves.extend(
            part.1
                .leaves
                .as_ref()?
                .iter()
                .map(|leaf| (field.0 + leaf.0, leaf.1)),
        );
    }
    few(leaves)
}

/// `leaves`, and one more for each byte up to `size` that they leave out, so that a copy keeps every byte.
pub(super) fn with_padding(mut leaves: Vec<(u64, Type)>, size: u64) -> Leaves {
    let is_padding = |byte: &u64| {
        !leaves
            .iter()
            .any(|leaf| (leaf.0..leaf.0 + leaf.1.size()).contains(byte))
    };
    let padding: Vec<_> = (0..size).filter(is_padding).take(MOST + 1).collect();
    leaves.extend(padding.into_iter().map(|byte| (byte, Type::I8)));
    leaves.sort();
    few(leaves)
}

/// Leaves that carry any one of `alternatives`. Where those disagree, the bytes go as integers, cut
/// wherever any of them starts or ends, though never through an address.
pub(super) fn overlaid(alternatives: impl Iterator<Item = Leaves>) -> Leaves {
    let mut all = alternatives.collect::<Option<Vec<_>>>()?.concat();
    all.sort();
    all.dedup();
    let end = |leaf: &(u64, Type)| leaf.0 + leaf.1.size();
    let addresses: Vec<_> = all.iter().filter(|leaf| leaf.1 == Type::Ptr).collect();
    let mut cuts: Vec<_> = all.iter().flat_map(|leaf| [leaf.0, end(leaf)]).collect();
    cuts.retain(|&cut| {
        !addresses
            .iter()
            .any(|address| address.0 < cut && cut < end(address))
    });
    cuts.sort();
    cuts.dedup();
    let mut leaves = Vec::new();
    for &[from, to] in cuts.array_windows() {
        let here: Vec<_> = all
            .iter()
            .filter(|leaf| leaf.0 < to && from < end(leaf))
            .collect();
        match here[..] {
            [] => {}
            _ if to - from == 8 && addresses.iter().any(|address| address.0 == from) => {
                leaves.push((from, Type::Ptr))
            }
            [&(offset, ty)] if offset == from && ty.size() == to - from && ty != Type::Bool => {
                leaves.push((from, ty))
            }
            _ => match Type::integer(to - from) {
                Some(ty) => leaves.push((from, ty)),
                None => leaves.extend((from..to).map(|offset| (offset, Type::I8))),
            },
        }
    }
    few(leaves)
}
