//! Enums: a tag of their own, or spare values of a field.

use std::cmp::Reverse;

use super::record::{self, Placement, Tail};
use super::{Layout, Niche, Parts, Repr, leaves};
use crate::ir::{Sign, Type};

/// How the variant of a value is known.
#[derive(Clone, Copy, Debug)]
pub enum Tag {
    /// It is always this one.
    Fixed(usize),
    /// By its discriminant, at offset zero.
    Direct(Type, Sign),
    /// Variants `first..=last` are the values from `start` on; any other value is `untagged`.
    Niche {
        offset: u64,
        repr: Type,
        start: u128,
        first: usize,
        last: usize,
        untagged: usize,
    },
}

impl Default for Tag {
    fn default() -> Tag {
        Tag::Fixed(0)
    }
}

pub(super) fn layout(variants: &[Parts], discriminants: &[i128], repr: Repr) -> Layout {
    let alone = |parts| record::layout(parts, repr, Placement::Free(Tail::Moved));
    let plain: Vec<_> = variants.iter().map(alone).collect();
    // A variant that cannot exist and takes no room is left out.
    let is_absent = |variant: &Layout| {
        variant.is_uninhabited && variant.size == 0 && variant.align == 1 && !repr.is_c
    };
    let present: Vec<_> = (0..plain.len())
        .filter(|&index| !is_absent(&plain[index]))
        .collect();
    let is_fixed = repr.is_c || repr.int.is_some();
    match present[..] {
        [] => Layout {
            is_uninhabited: true,
            ..joined(plain, Tag::Fixed(0), None, repr)
        },
        [only] if !is_fixed => {
            let niche = plain[only].niche;
            joined(plain, Tag::Fixed(only), niche, repr)
        }
        _ => {
            let tagged = tagged(variants, discriminants, repr);
            let cost = |layout: &Layout| {
                (
                    layout.size,
                    Reverse(layout.niche.map_or(0, Niche::available)),
                )
            };
            let filled = (!is_fixed)
                .then(|| niche_filled(plain, &present, repr))
                .flatten();
            filled
                .filter(|filled| cost(filled) < cost(&tagged))
                .unwrap_or(tagged)
        }
    }
}

fn joined(variants: Vec<Layout>, tag: Tag, niche: Option<Niche>, repr: Repr) -> Layout {
    let mut layout = Layout {
        align: repr.align.max(1),
        tag,
        niche: niche.filter(|niche| niche.available() > 0),
        ..Layout::default()
    };
    let tag_leaf = match tag {
        Tag::Fixed(_) => None,
        Tag::Direct(repr, _) => Some((0, repr)),
        Tag::Niche { offset, repr, .. } => Some((offset, repr)),
    };
    let all_leaves = variants.iter().map(|variant| variant.leaves.clone());
    layout.leaves = leaves::overlaid(all_leaves.chain([Some(Vec::from_iter(tag_leaf))]));
    layout.is_uninhabited = variants.iter().all(|variant| variant.is_uninhabited);
    for variant in variants {
        (layout.size, layout.align) = (
            layout.size.max(variant.size),
            layout.align.max(variant.align),
        );
        layout.absorb(&variant);
        layout.variants.extend(variant.variants);
    }
    layout.size = layout.size.next_multiple_of(layout.align);
    layout
}

/// The first of `count` values taken from `niche`, as near zero as can be, and what is left of it.
fn reserve(niche: Niche, count: u128) -> Option<(u128, Niche)> {
    let ((low, high), wrap) = (niche.valid, |value| niche.repr.truncate(value));
    let (below, above) = (
        wrap(low.wrapping_sub(count)),
        wrap(high.wrapping_add(count)),
    );
    let takes_below = low <= high
        && if low <= wrap(u128::MAX) - high {
            count <= low
        } else {
            (1..=low).contains(&above)
        };
    let (start, valid) = if takes_below {
        (below, (below, high))
    } else {
        (wrap(high.wrapping_add(1)), (low, above))
    };
    (count <= niche.available()).then_some((start, Niche { valid, ..niche }))
}

fn niche_filled(mut variants: Vec<Layout>, present: &[usize], repr: Repr) -> Option<Layout> {
    let untagged = (0..variants.len()).max_by_key(|&index| variants[index].size)?;
    let others: Vec<_> = present
        .iter()
        .copied()
        .filter(|&index| index != untagged)
        .collect();
    let (first, last) = (*others.first()?, *others.last()?);
    let (start, niche) = reserve(variants[untagged].niche?, (last - first + 1) as u128)?;
    let align = variants.iter().map(|variant| variant.align).max()?;
    let size = variants[untagged].size.next_multiple_of(align);
    for (_, variant) in variants
        .iter_mut()
        .enumerate()
        .filter(|(index, v)| *index != untagged && v.size > niche.offset)
    {
        let shift = (niche.offset + niche.repr.size()).next_multiple_of(variant.align);
        variant.size = Some(variant.size + shift).filter(|&end| end <= size)?;
        variant.variants[0]
            .iter_mut()
            .for_each(|field| field.0 += shift);
        variant
            .leaves
            .iter_mut()
            .flatten()
            .for_each(|leaf| leaf.0 += shift);
    }
    let tag = Tag::Niche {
        offset: niche.offset,
        repr: niche.repr,
        start,
        first,
        last,
        untagged,
    };
    Some(joined(variants, tag, Some(niche), repr))
}

fn tagged(variants: &[Parts], discriminants: &[i128], repr: Repr) -> Layout {
    let is_inhabited = |parts: &Parts| repr.is_c || parts.iter().all(|part| !part.1.is_uninhabited);
    let mut values: Vec<_> = variants
        .iter()
        .zip(discriminants)
        .filter(|v| is_inhabited(v.0))
        .map(|v| *v.1)
        .collect();
    values.sort();
    let (low, high) = (
        values.first().copied().unwrap_or(0),
        values.last().copied().unwrap_or(0),
    );
    let sign = repr.int.map_or(
        if low < 0 {
            Sign::Signed
        } else {
            Sign::Unsigned
        },
        |int| int.sign,
    );
    let fits = |ty: &Type| {
        let stored = |value: i128| {
            if low < 0 {
                ty.sign_extend(value as u128)
            } else {
                ty.truncate(value as u128) as i128
            }
        };
        (stored(low), stored(high)) == (low, high) && (!repr.is_c || ty.size() >= 4)
    };
    let smallest = [Type::I8, Type::I16, Type::I32, Type::I64]
        .into_iter()
        .find(fits)
        .unwrap_or(Type::I128);
    let mut tag = repr.int.map_or(smallest, |int| int.repr);
    let widest = variants
        .iter()
        .flatten()
        .map(|part| part.1.align)
        .max()
        .unwrap_or(1);
    let room = if repr.is_c {
        tag.size().max(widest)
    } else {
        tag.size()
    };
    let layouts: Vec<_> = variants
        .iter()
        .map(|parts| record::layout(parts, repr, Placement::AfterTag(room)))
        .collect();
    // The tag grows into the padding that follows it in every variant.
    let first_align = |(parts, layout): (&Parts, &Layout)| {
        let fields = parts
            .iter()
            .zip(&layout.variants[0])
            .filter(|(part, _)| part.1.size > 0 || part.1.align > 1);
        fields
            .min_by_key(|(_, field)| field.0)
            .map(|(part, _)| part.1.align)
    };
    let padded = variants
        .iter()
        .zip(&layouts)
        .filter_map(first_align)
        .min()
        .and_then(Type::integer);
    if let Some(padded) =
        padded.filter(|padded| !repr.is_c && repr.int.is_none() && padded.size() > tag.size())
    {
        tag = padded;
    }
    // The spare values are the longest run between two discriminants, going round the end too.
    let gap =
        |pair: &(i128, i128)| tag.truncate(pair.1.wrapping_sub(pair.0).wrapping_sub(1) as u128);
    let runs = values
        .windows(2)
        .map(|pair| (pair[0], pair[1]))
        .chain([(high, low)]);
    let valid = runs
        .max_by_key(gap)
        .map(|(end, start)| (tag.truncate(start as u128), tag.truncate(end as u128)));
    joined(
        layouts,
        Tag::Direct(tag, sign),
        valid.map(|valid| Niche {
            offset: 0,
            repr: tag,
            valid,
        }),
        repr,
    )
}
