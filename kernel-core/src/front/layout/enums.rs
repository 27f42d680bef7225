//! The layout of enums, which mirrors `layout_of_enum` in `rustc_abi::layout`.
//!
//! An enum with several variants has two possible layouts. Both are computed, and the smaller wins;
//! if they tie, the one with the larger niche does.
//!
//! - A tagged layout stores the discriminant at offset zero, and each variant's fields after it.
//!   `Option<u32>` has a 4-byte tag and takes 8 bytes.
//! - A niche layout stores no tag for the largest variant. The other variants are encoded as
//!   invalid values of one of its fields, and their own fields must fit before or after that field.
//!   `Option<bool>` takes one byte, in which 0 and 1 are `Some`, and 2 is `None`. The values 3 to
//!   255 remain as a niche, so `Option<Option<bool>>` takes one byte too.

use std::cmp::Reverse;

use super::univariant::{self, StructKind};
use super::{Fields, Layout, Niche, Repr, scalars};
use crate::ir::{Sign, Type};

/// How a value's variant is encoded, like rustc's `Variants` and `TagEncoding`.
#[derive(Clone, Copy, Debug)]
pub enum Tag {
    /// This is the only possible variant, so nothing is stored.
    Single(usize),
    /// The discriminant is stored at offset zero.
    Direct(Type, Sign),
    Niche(NicheEncoding),
}

/// The variants `first..=last` are encoded as consecutive values from `start` on, in the scalar at
/// `offset`. Any other value there belongs to the `untagged` variant.
#[derive(Clone, Copy, Debug)]
pub struct NicheEncoding {
    pub offset: u64,
    pub repr: Type,
    pub start: u128,
    pub first: usize,
    pub last: usize,
    pub untagged: usize,
}

impl NicheEncoding {
    /// The value that encodes `variant`, if it has one.
    pub fn encode(self, variant: usize) -> Option<u128> {
        let is_tagged = variant != self.untagged && (self.first..=self.last).contains(&variant);
        is_tagged.then(|| self.start.wrapping_add((variant - self.first) as u128))
    }
}

impl Default for Tag {
    fn default() -> Tag {
        Tag::Single(0)
    }
}

pub(super) fn layout(variants: &[Fields], discriminants: &[i128], repr: Repr) -> Layout {
    let alone = |fields| univariant::layout(fields, repr, StructKind::AlwaysSized);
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
            ..from_variants(plain, Tag::Single(0), None, repr)
        },
        [only] if !is_fixed => {
            let niche = plain[only].niche;
            from_variants(plain, Tag::Single(only), niche, repr)
        }
        _ => {
            let tagged = tagged(variants, discriminants, repr);
            let cost = |layout: &Layout| (layout.size, Reverse(univariant::niche_size(layout)));
            let filled = (!is_fixed)
                .then(|| niche_filled(plain, &present, repr))
                .flatten();
            filled
                .filter(|filled| cost(filled) < cost(&tagged))
                .unwrap_or(tagged)
        }
    }
}

/// Overlays the layouts of the variants, whose fields have their final offsets.
fn from_variants(variants: Vec<Layout>, tag: Tag, niche: Option<Niche>, repr: Repr) -> Layout {
    let mut layout = Layout {
        align: repr.align.max(1),
        tag,
        niche: niche.filter(|niche| niche.available() > 0),
        ..Layout::default()
    };
    let tag_scalar = match tag {
        Tag::Single(_) => None,
        Tag::Direct(repr, _) => Some((0, repr)),
        Tag::Niche(niche) => Some((niche.offset, niche.repr)),
    };
    let all_scalars = variants.iter().map(|variant| variant.scalars.clone());
    layout.scalars = scalars::overlaid(all_scalars.chain([Some(Vec::from_iter(tag_scalar))]));
    layout.is_uninhabited = variants.iter().all(|variant| variant.is_uninhabited);
    for variant in variants {
        layout.size = layout.size.max(variant.size);
        layout.align = layout.align.max(variant.align);
        layout.absorb(&variant);
        layout.variants.extend(variant.variants);
    }
    layout.size = layout.size.next_multiple_of(layout.align);
    layout
}

/// Takes `count` values from `niche`, as near to zero as possible. Returns the first of them, and
/// the niche that is left.
fn reserve(niche: Niche, count: u128) -> Option<(u128, Niche)> {
    let ((low, high), wrap) = (niche.valid, |value| niche.repr.truncate(value));
    let below = wrap(low.wrapping_sub(count));
    let above = wrap(high.wrapping_add(count));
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

/// The niche layout, if the largest variant has a niche and the other variants fit around it.
fn niche_filled(mut variants: Vec<Layout>, present: &[usize], repr: Repr) -> Option<Layout> {
    let untagged = (0..variants.len()).max_by_key(|&index| variants[index].size)?;
    let others = || present.iter().copied().filter(|&index| index != untagged);
    let (first, last) = (others().next()?, others().next_back()?);
    let (start, niche) = reserve(variants[untagged].niche?, (last - first + 1) as u128)?;
    let align = variants.iter().map(|variant| variant.align).max()?;
    let size = variants[untagged].size.next_multiple_of(align);
    for (index, variant) in variants.iter_mut().enumerate() {
        // A variant that does not fit before the niche is moved behind it.
        if index == untagged || variant.size <= niche.offset {
            continue;
        }
        let shift = (niche.offset + niche.repr.size()).next_multiple_of(variant.align);
        variant.size = Some(variant.size + shift).filter(|&end| end <= size)?;
        (variant.variants[0].iter_mut()).for_each(|field| field.0 += shift);
        (variant.scalars.iter_mut().flatten()).for_each(|scalar| scalar.0 += shift);
    }
    let tag = Tag::Niche(NicheEncoding {
        offset: niche.offset,
        repr: niche.repr,
        start,
        first,
        last,
        untagged,
    });
    Some(from_variants(variants, tag, Some(niche), repr))
}

/// The tagged layout.
fn tagged(variants: &[Fields], discriminants: &[i128], repr: Repr) -> Layout {
    let is_inhabited =
        |fields: &Fields| repr.is_c || fields.iter().all(|part| !part.1.is_uninhabited);
    let inhabited = variants
        .iter()
        .zip(discriminants)
        .filter(|v| is_inhabited(v.0));
    let mut values = Vec::from_iter(inhabited.map(|v| *v.1));
    values.sort();
    let [low, high] = [values.first(), values.last()].map(|end| end.copied().unwrap_or(0));
    let sign = match repr.int {
        Some(int) => int.sign,
        None if low < 0 => Sign::Signed,
        None => Sign::Unsigned,
    };
    let fits = |ty: &Type| {
        let stored = |value: i128| match low < 0 {
            true => ty.sign_extend(value as u128),
            false => ty.truncate(value as u128) as i128,
        };
        (stored(low), stored(high)) == (low, high) && (!repr.is_c || ty.size() >= 4)
    };
    let mut sizes = [Type::I8, Type::I16, Type::I32, Type::I64].into_iter();
    let smallest = sizes.find(fits).unwrap_or(Type::I128);
    let mut tag = repr.int.map_or(smallest, |int| int.repr);
    // With `repr(C)`, the fields of all variants start at one offset, as in a union.
    let aligns = variants.iter().flatten().map(|part| part.1.align);
    let prefix = aligns.filter(|_| repr.is_c).fold(tag.size(), u64::max);
    let prefixed = |fields| univariant::layout(fields, repr, StructKind::Prefixed(prefix));
    let layouts = Vec::from_iter(variants.iter().map(prefixed));
    // The tag grows into the padding that follows it in every variant.
    let first_align = |(fields, layout): (&Fields, &Layout)| {
        let fields = fields.iter().zip(&layout.variants[0]);
        let fields = fields.filter(|(part, _)| part.1.size > 0 || part.1.align > 1);
        Some(fields.min_by_key(|(_, field)| field.0)?.0.1.align)
    };
    let padded = variants.iter().zip(&layouts).filter_map(first_align).min();
    if let Some(padded) = padded.and_then(Type::integer)
        && !repr.is_c
        && repr.int.is_none()
        && padded.size() > tag.size()
    {
        tag = padded;
    }
    // The niche is the longest gap between two discriminants, counting the one that wraps around.
    let gap =
        |pair: &(i128, i128)| tag.truncate(pair.1.wrapping_sub(pair.0).wrapping_sub(1) as u128);
    let runs = values.windows(2).map(|pair| (pair[0], pair[1]));
    let niche = runs
        .chain([(high, low)])
        .max_by_key(gap)
        .map(|(end, start)| Niche {
            offset: 0,
            repr: tag,
            valid: (tag.truncate(start as u128), tag.truncate(end as u128)),
        });
    from_variants(layouts, Tag::Direct(tag, sign), niche, repr)
}
