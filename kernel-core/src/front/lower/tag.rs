//! Reading and writing which variant an enum is.

use super::function::Builder;
use super::place::{Place, align_at};
use crate::front::layout::Tag;
use crate::front::types::Head;
use crate::ir::{Access, BinaryOp, Comparison, Op, Operand, Sign, Type};

impl Builder<'_, '_> {
    fn load_tag(&mut self, place: &Place, offset: u64, repr: Type) -> Operand {
        let address = self.offset(place.address, Operand::usize(offset), 1);
        self.compute(
            Op::Load {
                address,
                align: align_at(place.align, offset),
                access: Access::Plain,
            },
            repr,
        )
    }

    /// The discriminant of a variant of the enum in `place`, whose layout has checked them all.
    fn discriminant_of(&self, place: &Place, variant: usize) -> u128 {
        let Head::Adt(def) = place.ty.head() else {
            return 0;
        };
        let value = self
            .program
            .def(def)
            .is_enum()
            .then(|| self.program.discriminant(def, variant).ok());
        value.flatten().unwrap_or(0) as u128
    }

    /// The offset and value of the tag that marks `variant`, if it has one.
    pub(super) fn tag_for(&self, place: &Place, variant: usize) -> Option<(u64, Operand)> {
        match place.layout.tag {
            Tag::Direct(repr, _) => Some((
                0,
                Operand::constant(repr, self.discriminant_of(place, variant)),
            )),
            Tag::Niche {
                offset,
                repr,
                start,
                first,
                last,
                untagged,
            } if variant != untagged && (first..=last).contains(&variant) => Some((
                offset,
                Operand::constant(repr, start.wrapping_add((variant - first) as u128)),
            )),
            _ => None,
        }
    }

    pub(super) fn set_variant(&mut self, place: &Place, variant: usize) {
        if let Some((offset, value)) = self.tag_for(place, variant) {
            let address = self.offset(place.address, Operand::usize(offset), 1);
            self.perform(Op::Store {
                address,
                value,
                align: align_at(place.align, offset),
                access: Access::Plain,
            });
        }
    }

    pub(super) fn is_variant(&mut self, place: &Place, variant: usize) -> Operand {
        if place.layout.is_impossible(variant) {
            return Operand::bool(false);
        }
        if let Some((offset, value)) = self.tag_for(place, variant) {
            let tag = self.load_tag(place, offset, self.type_of(value));
            return self.compare(Comparison::Equal, tag, value);
        }
        match place.layout.tag {
            Tag::Niche {
                offset,
                repr,
                start,
                first,
                last,
                untagged,
            } if variant == untagged => {
                let (tag, start) = (
                    self.load_tag(place, offset, repr),
                    Operand::Const(repr, start),
                );
                if first == last {
                    return self.compare(Comparison::NotEqual, tag, start);
                }
                let distance = self.binary(BinaryOp::Sub, tag, start);
                self.compare(
                    Comparison::Less(Sign::Unsigned),
                    Operand::Const(repr, (last - first) as u128),
                    distance,
                )
            }
            tag => Operand::bool(matches!(tag, Tag::Fixed(only) if only == variant)),
        }
    }

    /// The discriminant, as an integer of type `to`. It is zero for what is not an enum.
    pub(super) fn discriminant(&mut self, place: &Place, to: Type) -> Operand {
        let constant =
            |this: &Self, variant| Operand::constant(to, this.discriminant_of(place, variant));
        match place.layout.tag {
            Tag::Fixed(_) if place.layout.variants.is_empty() => Operand::Const(to, 0),
            Tag::Fixed(only) => constant(self, only),
            Tag::Direct(repr, sign) => {
                let tag = self.load_tag(place, 0, repr);
                self.resize(tag, sign, to)
            }
            Tag::Niche {
                first,
                last,
                untagged,
                ..
            } => {
                let index = |variant: usize| Operand::constant(Type::I32, variant as u128);
                // Such an enum has no `repr`, so its discriminants are its variants' indices.
                let found = (first..=last).filter(|&variant| variant != untagged).fold(
                    index(untagged),
                    |other, variant| {
                        let is_it = self.is_variant(place, variant);
                        self.compute(Op::Select(is_it, index(variant), other), Type::I32)
                    },
                );
                self.resize(found, Sign::Unsigned, to)
            }
        }
    }

    /// Writes code for each variant, of which that of the value's own runs.
    pub(super) fn for_each_variant(
        &mut self,
        place: &Place,
        mut each: impl FnMut(&mut Self, usize),
    ) {
        self.block(&[], |this, done| {
            for variant in 0..place.layout.variants.len() {
                let is_it = this.is_variant(place, variant);
                this.when(is_it, |this| {
                    each(this, variant);
                    this.leave(done, Vec::new());
                });
            }
        });
    }
}
