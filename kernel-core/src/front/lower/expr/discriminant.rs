//! Reads and writes the variant of an enum, like rustc's `codegen_get_discr` and
//! `codegen_set_discr`.
//!
//! The discriminant is the number that `as` gives for a variant. The tag is what is stored in
//! memory, and `layout::enums` explains its encodings.

use crate::front::layout::Tag;
use crate::front::lower::{Builder, Place, align_at};
use crate::front::types::Head;
use crate::ir::{Access, BinaryOp, Comparison, Op, Operand, Sign, Type};

impl Builder<'_, '_> {
    fn load_tag(&mut self, place: &Place, offset: u64, repr: Type) -> Operand {
        let address = self.byte_offset(place.address, offset);
        self.emit_load(address, repr, align_at(place.align, offset), Access::Plain)
    }

    /// The discriminant of a variant. It cannot fail, as computing the layout has evaluated it.
    fn discriminant_of(&self, place: &Place, variant: usize) -> u128 {
        match place.ty.head() {
            Head::Adt(def) if self.program.def(def).is_enum() => {
                self.program.discriminant(def, variant).unwrap_or(0) as u128
            }
            _ => 0,
        }
    }

    /// The offset and value of the tag that marks `variant`, if it has one.
    pub fn encode_tag(&self, place: &Place, variant: usize) -> Option<(u64, Operand)> {
        match place.layout.tag {
            Tag::Direct(repr, _) => {
                let value = self.discriminant_of(place, variant);
                Some((0, Operand::constant(repr, value)))
            }
            Tag::Niche(niche) => {
                let value = niche.encode(variant)?;
                Some((niche.offset, Operand::constant(niche.repr, value)))
            }
            Tag::Single(_) => None,
        }
    }

    pub fn set_variant(&mut self, place: &Place, variant: usize) {
        if let Some((offset, value)) = self.encode_tag(place, variant) {
            let address = self.byte_offset(place.address, offset);
            self.emit_store(address, value, align_at(place.align, offset), Access::Plain);
        }
    }

    pub fn is_variant(&mut self, place: &Place, variant: usize) -> Operand {
        if place.layout.is_impossible(variant) {
            return Operand::bool(false);
        }
        if let Some((offset, value)) = self.encode_tag(place, variant) {
            let tag = self.load_tag(place, offset, self.type_of(value));
            return self.compare(Comparison::Equal, tag, value);
        }
        match place.layout.tag {
            // The untagged variant is any value outside the range that encodes the others.
            Tag::Niche(niche) if variant == niche.untagged => {
                let tag = self.load_tag(place, niche.offset, niche.repr);
                let start = Operand::Const(niche.repr, niche.start);
                if niche.first == niche.last {
                    return self.compare(Comparison::NotEqual, tag, start);
                }
                let distance = self.binary(BinaryOp::Sub, tag, start);
                let greatest = Operand::Const(niche.repr, (niche.last - niche.first) as u128);
                self.compare(Comparison::Less(Sign::Unsigned), greatest, distance)
            }
            tag => Operand::bool(matches!(tag, Tag::Single(only) if only == variant)),
        }
    }

    /// Returns the discriminant as an integer of type `to`. It is zero for a type that is not an
    /// enum.
    pub fn discriminant(&mut self, place: &Place, to: Type) -> Operand {
        let constant =
            |this: &Self, variant| Operand::constant(to, this.discriminant_of(place, variant));
        match place.layout.tag {
            Tag::Single(_) if place.layout.variants.is_empty() => Operand::Const(to, 0),
            Tag::Single(only) => constant(self, only),
            Tag::Direct(repr, sign) => {
                let tag = self.load_tag(place, 0, repr);
                self.resize(tag, sign, to)
            }
            Tag::Niche(niche) => {
                let index = |variant: usize| Operand::constant(Type::I32, variant as u128);
                // Such an enum has no `repr`, so its discriminants are its variants' indices.
                let mut found = index(niche.untagged);
                for variant in (niche.first..=niche.last).filter(|&at| at != niche.untagged) {
                    let is_it = self.is_variant(place, variant);
                    found = self.compute(Op::Select(is_it, index(variant), found), Type::I32);
                }
                self.resize(found, Sign::Unsigned, to)
            }
        }
    }

    /// Emits a switch on the variant of `place`, with a case that `each` emits for every variant.
    pub fn for_each_variant(&mut self, place: &Place, mut each: impl FnMut(&mut Self, usize)) {
        self.block(&[], |this, done| {
            for variant in 0..place.layout.variants.len() {
                let is_it = this.is_variant(place, variant);
                this.when(is_it, |this| {
                    each(this, variant);
                    this.emit_break(done, Vec::new());
                });
            }
        });
    }
}
