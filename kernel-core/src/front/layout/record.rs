//! Structs, tuples, unions and single variants.

use std::cmp::Reverse;

use super::{Layout, Niche, Parts, Repr, leaves};

/// Whether the last field may be moved like the others. A tuple's is not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tail {
    Moved,
    Kept,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Placement {
    Free(Tail),
    /// After a tag that takes this many bytes and is aligned to as many.
    AfterTag(u64),
}

/// The end of the record that its best niche is moved toward.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Bias {
    Start,
    End,
}

pub(super) fn layout(parts: &Parts, repr: Repr, placement: Placement) -> Layout {
    let usual = biased(parts, repr, placement, Bias::Start);
    let Some(niche) = usual
        .niche
        .filter(|_| placement != Placement::Free(Tail::Kept))
    else {
        return usual;
    };
    // An enum's other variants must fit on one side of the niche, so the longer that is the better.
    let (before, after) = (niche.offset, usual.size - niche.offset - niche.repr.size());
    if before == 0 || after == 0 {
        return usual;
    }
    let other = biased(parts, repr, placement, Bias::End);
    if other
        .niche
        .is_some_and(|niche| niche.offset > before.max(after))
    {
        other
    } else {
        usual
    }
}

fn spare_values(layout: &Layout) -> u128 {
    layout.niche.map_or(0, Niche::available)
}

/// The fields' indices in the order of memory.
fn order(parts: &Parts, repr: Repr, placement: Placement, bias: Bias) -> Vec<usize> {
    let mut order: Vec<_> = (0..parts.len()).collect();
    if repr.is_c || repr.int.is_some() {
        return order;
    }
    let movable = parts
        .len()
        .saturating_sub(usize::from(placement == Placement::Free(Tail::Kept)));
    let widest = parts[..movable]
        .iter()
        .map(|part| part.1.align)
        .max()
        .unwrap_or(1);
    let best = parts[..movable]
        .iter()
        .map(|part| spare_values(&part.1))
        .max()
        .unwrap_or(0);
    // A field is grouped with those whose alignment its size would allow.
    let group = |field: &Layout| {
        let by_size = 1 << field.align.max(field.size).trailing_zeros();
        match (repr.pack, bias) {
            (Some(pack), _) => field.align.min(pack),
            _ if best == 0 => by_size,
            (_, Bias::Start) => widest.min(by_size),
            (_, Bias::End) if spare_values(field) == best => field.align,
            (_, Bias::End) => by_size,
        }
    };
    let movable = &mut order[..movable];
    let field = |&index: &usize| &*parts[index].1;
    let ahead = |field: &Layout| field.niche.map_or(0, |niche| niche.offset);
    let behind = |field: &Layout| {
        field.niche.map_or(u64::MAX, |niche| {
            field.size - niche.offset - niche.repr.size()
        })
    };
    match (placement, bias) {
        (Placement::AfterTag(_), _) => {
            movable.sort_by_key(|i| (group(field(i)), spare_values(field(i))))
        }
        (_, Bias::Start) => movable.sort_by_key(|i| {
            (
                Reverse(group(field(i))),
                Reverse(spare_values(field(i))),
                ahead(field(i)),
            )
        }),
        (_, Bias::End) => movable.sort_by_key(|i| {
            (
                Reverse(group(field(i))),
                spare_values(field(i)),
                Reverse(behind(field(i))),
            )
        }),
    }
    order
}

fn biased(parts: &Parts, repr: Repr, placement: Placement, bias: Bias) -> Layout {
    let mut layout = Layout::empty();
    if let Placement::AfterTag(size) = placement {
        (layout.size, layout.align) = (size, size);
    }
    let mut fields: Vec<_> = parts.iter().map(|part| (0, part.0)).collect();
    for index in order(parts, repr, placement, bias) {
        let field = &parts[index].1;
        let align = field.align.min(repr.pack.unwrap_or(u64::MAX));
        let offset = layout.size.next_multiple_of(align);
        (fields[index].0, layout.size, layout.align) =
            (offset, offset + field.size, layout.align.max(align));
        let (own, best) = (spare_values(field), spare_values(&layout));
        if own > best || own == best && own > 0 && bias == Bias::End {
            layout.niche = field.niche.map(|niche| Niche {
                offset: offset + niche.offset,
                ..niche
            });
        }
        layout.absorb(field);
        layout.is_uninhabited |= field.is_uninhabited;
    }
    layout.align = layout.align.max(repr.align);
    layout.size = layout.size.next_multiple_of(layout.align);
    layout.leaves = leaves::in_order(parts, &fields);
    layout.variants = vec![fields];
    layout
}

pub(super) fn union(parts: &Parts, repr: Repr) -> Layout {
    let mut layout = Layout {
        align: repr.align.max(1),
        ..Layout::default()
    };
    for (_, field) in parts {
        layout.size = layout.size.max(field.size);
        layout.align = layout
            .align
            .max(field.align.min(repr.pack.unwrap_or(u64::MAX)));
        layout.absorb(field);
    }
    layout.size = layout.size.next_multiple_of(layout.align);
    layout.needs_drop = false;
    let fields = leaves::overlaid(parts.iter().map(|part| part.1.leaves.clone()));
    layout.leaves = fields.and_then(|fields| leaves::with_padding(fields, layout.size));
    layout.variants = vec![parts.iter().map(|part| (0, part.0)).collect()];
    layout
}
