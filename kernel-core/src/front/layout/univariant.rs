//! The layout of a list of fields: a struct, a tuple, a closure, a union or one variant of an enum.
//!
//! This mirrors `univariant` in `rustc_abi::layout`. Unless a `repr` forbids it, fields are sorted
//! by falling alignment, which avoids padding: `struct S(u8, u32, u16)` is stored as
//! `u32, u16, u8`. After an enum's tag they are sorted by rising alignment, so that small fields
//! fill the gap behind it.
//!
//! Within a group of equal alignment, the field with the largest niche is moved toward one end of
//! the struct. That leaves the longest run of bytes for the other variants of an enclosing enum.

use std::cmp::Reverse;

use super::{Fields, Layout, Niche, Repr, scalars};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum StructKind {
    /// Every field may be reordered.
    AlwaysSized,
    /// The last field stays last, because it may be unsized in another instance.
    MaybeUnsized,
    /// The fields follow a tag that has this size and alignment.
    Prefixed(u64),
}

/// The end of the struct that its largest niche is moved toward.
#[derive(Clone, Copy, PartialEq, Eq)]
enum NicheBias {
    Start,
    End,
}

pub(super) fn layout(parts: &Fields, repr: Repr, kind: StructKind) -> Layout {
    let usual = biased(parts, repr, kind, NicheBias::Start);
    let Some(niche) = usual.niche.filter(|_| kind != StructKind::MaybeUnsized) else {
        return usual;
    };
    // The other variants of an enum must fit on one side of the niche. If it has ended up in the
    // middle, the opposite bias may leave a longer side.
    let (before, after) = (niche.offset, usual.size - niche.offset - niche.repr.size());
    if before == 0 || after == 0 {
        return usual;
    }
    let other = biased(parts, repr, kind, NicheBias::End);
    match other.niche {
        Some(niche) if niche.offset > before.max(after) => other,
        _ => usual,
    }
}

pub(super) fn niche_size(layout: &Layout) -> u128 {
    layout.niche.map_or(0, Niche::available)
}

/// The fields' indices in the order of memory.
fn order(parts: &Fields, repr: Repr, kind: StructKind, bias: NicheBias) -> Vec<usize> {
    let mut order: Vec<_> = (0..parts.len()).collect();
    if repr.is_c || repr.int.is_some() {
        return order;
    }
    let movable = (parts.len()).saturating_sub(usize::from(kind == StructKind::MaybeUnsized));
    let layouts = || parts[..movable].iter().map(|part| &*part.1);
    let widest = layouts().map(|field| field.align).max().unwrap_or(1);
    let best = layouts().map(niche_size).max().unwrap_or(0);
    // A field is grouped by the alignment that its size would allow, so `[u8; 4]` goes with `u32`.
    let group = |field: &Layout| {
        let by_size = 1 << field.align.max(field.size).trailing_zeros();
        match (repr.pack, bias) {
            (Some(pack), _) => field.align.min(pack),
            _ if best == 0 => by_size,
            (_, NicheBias::Start) => widest.min(by_size),
            (_, NicheBias::End) if niche_size(field) == best => field.align,
            (_, NicheBias::End) => by_size,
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
    match (kind, bias) {
        (StructKind::Prefixed(_), _) => {
            movable.sort_by_key(|i| (group(field(i)), niche_size(field(i))))
        }
        (_, NicheBias::Start) => movable.sort_by_key(|index| {
            let field = field(index);
            (Reverse((group(field), niche_size(field))), ahead(field))
        }),
        (_, NicheBias::End) => movable.sort_by_key(|index| {
            let (field, group) = (field(index), group(field(index)));
            (Reverse(group), niche_size(field), Reverse(behind(field)))
        }),
    }
    order
}

fn biased(parts: &Fields, repr: Repr, kind: StructKind, bias: NicheBias) -> Layout {
    let mut layout = Layout::empty();
    if let StructKind::Prefixed(size) = kind {
        (layout.size, layout.align) = (size, size);
    }
    let mut fields: Vec<_> = parts.iter().map(|part| (0, part.0)).collect();
    for index in order(parts, repr, kind, bias) {
        let field = &parts[index].1;
        let align = field.align.min(repr.pack.unwrap_or(u64::MAX));
        let offset = layout.size.next_multiple_of(align);
        (fields[index].0, layout.size, layout.align) =
            (offset, offset + field.size, layout.align.max(align));
        let (own, best) = (niche_size(field), niche_size(&layout));
        if own > best || own == best && own > 0 && bias == NicheBias::End {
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
    layout.scalars = scalars::in_order(parts, &fields);
    layout.variants = vec![fields];
    layout
}

pub(super) fn union(parts: &Fields, repr: Repr) -> Layout {
    let mut layout = Layout {
        align: repr.align.max(1),
        ..Layout::default()
    };
    for (_, field) in parts {
        layout.size = layout.size.max(field.size);
        layout.align = (layout.align).max(field.align.min(repr.pack.unwrap_or(u64::MAX)));
        layout.absorb(field);
    }
    layout.size = layout.size.next_multiple_of(layout.align);
    layout.needs_drop = false;
    let fields = scalars::overlaid(parts.iter().map(|part| part.1.scalars.clone()));
    layout.scalars = fields.and_then(|fields| scalars::with_padding(fields, layout.size));
    layout.variants = vec![parts.iter().map(|part| (0, part.0)).collect()];
    layout
}
