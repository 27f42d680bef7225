//! Unsizing coercions, and the size and alignment of unsized values.
//!
//! A pointer to an unsized value carries metadata: the length of the slice or `str` that the value
//! ends in, or the vtable of its trait object. This mirrors `coerce_unsized_into` and `size_of_val`
//! in `rustc_codegen_ssa`, except that a vtable is read by calling a dispatcher.

use crate::front::lower::{Builder, Dispatch, Lowered, Place, Symbol, Value};
use crate::front::types::{Head, Ty};
use crate::ir::{BinaryOp, Operand, Sign};

impl Builder<'_, '_> {
    /// Coerces a pointer, or a struct that holds one, from the type `from` to `to`.
    pub fn unsize(&mut self, value: Value, from: Ty, to: Ty) -> Lowered<Value> {
        if let Some((from, to)) = from.pointee().zip(to.pointee()) {
            let metadata = match value.operands().get(1) {
                Some(&kept) => kept,
                None => self.metadata(from, to)?,
            };
            return Ok(Value::Scalars(vec![value.scalar(), metadata]));
        }
        let (source, target) = (self.materialize(value, from)?, self.layout(to)?);
        let mut fields = Vec::new();
        for (index, &(_, ty)) in target.variants.iter().flatten().enumerate() {
            let field = self.field(&source, 0, index)?;
            let mut value = self.load(&field);
            if field.ty != ty {
                value = self.unsize(value, field.ty, ty)?;
            }
            fields.push((index, value));
        }
        self.construct(to, 0, fields)
    }

    /// Returns the metadata that a pointer to `from` gains when it is unsized to a pointer to `to`.
    fn metadata(&mut self, from: Ty, to: Ty) -> Lowered<Operand> {
        let program = self.program;
        self.or_fail(from.error().map_or(Ok(()), Err))?;
        match (to.head(), from.array_length()) {
            (Head::Slice, Some(length)) => Ok(Operand::usize(length)),
            (Head::Dyn, _) => {
                let [from, to] = [from, to].map(|ty| program.monomorphize(ty, &[]));
                self.layout(from)?;
                Ok(self.code_address(Symbol::Vtable(from, to)))
            }
            _ if let Some((from, to)) = program.last_field(from).zip(program.last_field(to)) => {
                self.metadata(program.monomorphize(from, &[]), to)
            }

            _ => {
                let [from, to] = [from, to].map(|ty| program.show(ty));
                self.invalid(format!("`{from}` does not unsize to `{to}`"))
            }
        }
    }

    fn round_up(&mut self, size: Operand, align: Operand) -> Operand {
        let below = self.binary(BinaryOp::Sub, align, Operand::usize(1));
        let sum = self.binary(BinaryOp::Add, size, below);
        let mask = self.binary(BinaryOp::Sub, Operand::usize(0), align);
        self.binary(BinaryOp::And, sum, mask)
    }

    /// Limits the alignment `align` of a field by the `repr(packed)` of its struct `ty`.
    fn packed(&mut self, ty: Ty, align: Operand) -> Operand {
        match ty.head() {
            Head::Adt(adt) if let Some(pack) = self.program.repr(adt).pack => {
                self.binary(BinaryOp::Min(Sign::Unsigned), align, Operand::usize(pack))
            }
            _ => align,
        }
    }

    /// Returns the offset of the last field of the unsized struct in `base`. `least` is the offset
    /// from its layout, which allows for every alignment but that of a trait object.
    pub fn tail_offset(&mut self, base: &Place, least: u64) -> Lowered<Operand> {
        let (least, tail) = (Operand::usize(least), self.program.struct_tail(base.ty));
        let Some(vtable) = base.metadata.filter(|_| tail.head() == Head::Dyn) else {
            return Ok(least);
        };
        let align = self
            .dispatch(Dispatch::Align(tail), vtable, Vec::new())?
            .scalar();
        let align = self.packed(base.ty, align);
        Ok(self.round_up(least, align))
    }

    /// The size and alignment of a `ty` whose pointer has this metadata.
    pub fn size_and_align(&mut self, ty: Ty, metadata: Option<Operand>) -> Lowered<[Operand; 2]> {
        let layout = self.layout(ty)?;
        let align = Operand::usize(layout.align);
        let last = layout.variants.first().and_then(|fields| fields.last());
        Ok(match (metadata, layout.element, last) {
            (None, ..) => [Operand::usize(layout.size), align],
            (Some(length), Some((_, size)), _) => [
                self.binary(BinaryOp::Mul, length, Operand::usize(size)),
                align,
            ],
            (Some(_), _, Some(&(least, last))) => {
                let [size, own] = self.size_and_align(last, metadata)?;
                let own = self.packed(ty, own);
                let offset = self.round_up(Operand::usize(least), own);
                let end = self.binary(BinaryOp::Add, offset, size);
                let align = self.binary(BinaryOp::Max(Sign::Unsigned), align, own);
                [self.round_up(end, align), align]
            }
            (Some(vtable), ..) => {
                let both = self.dispatch(Dispatch::Layout(ty), vtable, Vec::new())?;
                [0, 1].map(|index| both.operands()[index])
            }
        })
    }
}
