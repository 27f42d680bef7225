//! An ADT's `#[repr]` attributes and discriminants, like rustc's `ReprOptions` and `AdtDef`.

use proc_macro2::TokenTree;

use crate::front::error::DeferredError;
use crate::front::names::DefId;
use crate::front::program::Program;
use crate::front::syntax::tokens::{as_name, split_commas, ungrouped};
use crate::front::types::{Head, IntTy, TypeLowerer};

/// The `#[repr]` attributes of an ADT.
#[derive(Clone, Copy, Debug, Default)]
pub struct Repr {
    pub is_c: bool,
    pub is_transparent: bool,
    pub int: Option<IntTy>,
    pub pack: Option<u64>,
    pub align: u64,
}

impl Repr {
    /// The type of an enum's discriminants.
    pub fn discriminant_type(self) -> IntTy {
        self.int.unwrap_or(IntTy::ISIZE)
    }
}

impl Program {
    pub fn repr(&self, adt: DefId) -> Repr {
        let mut repr = Repr::default();
        let lists = self.def(adt).attrs.all("repr");
        for hint in lists.flat_map(|list| split_commas(list.clone())) {
            let hint = ungrouped(hint);
            let number = match hint.get(1) {
                Some(TokenTree::Group(group)) => syn::parse2::<syn::LitInt>(group.stream())
                    .and_then(|n| n.base10_parse())
                    .ok(),
                _ => None,
            };
            let number = number
                .filter(|number: &u32| number.is_power_of_two())
                .map_or(1, u64::from);
            match as_name(hint.first()).map_or("", |name| name.as_str()) {
                "C" => repr.is_c = true,
                "transparent" => repr.is_transparent = true,
                "packed" => repr.pack = Some(number),
                "align" => repr.align = repr.align.max(number),
                name => repr.int = IntTy::parse(name).or(repr.int),
            }
        }
        repr
    }

    /// The discriminant of an enum's variant. It may be written in terms of another's.
    pub fn discriminant(&self, adt: DefId, index: usize) -> Result<i128, DeferredError> {
        let (id, variant) = self.variant(adt, index);
        self.tables().layout.discriminants.try_get(id, || {
            let Some(written) = &variant.discriminant else {
                return index.checked_sub(1).map_or(Ok(0), |before| {
                    Ok(self.discriminant(adt, before)?.wrapping_add(1))
                });
            };
            let int = self.repr(adt).discriminant_type();
            let value = TypeLowerer::for_item(self, adt).constant(written, Head::Int(int).into());
            match self.monomorphize(value, &[]).head() {
                Head::Const(bits) => Ok(int.value(bits)),
                Head::Error(error) => Err(error),
                _ => Err(DeferredError::invalid("a discriminant is not a constant")),
            }
        })
    }
}
