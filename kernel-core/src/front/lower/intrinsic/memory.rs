//! The intrinsics that read, write, copy and reinterpret memory.

use crate::front::lower::{Builder, Lowered, Place, Value};
use crate::front::types::{Args, Ty};
use crate::ir::{Access, BinaryOp, Operand, Type};

impl Builder<'_, '_> {
    /// Returns the place behind `pointer`, and the kind of access that the intrinsic `name` makes.
    fn accessed(&mut self, name: &str, pointer: &Value, ty: Ty) -> Lowered<(Place, Access)> {
        let mut place = self.pointee(pointer, ty)?;
        if name.ends_with("unaligned") {
            place.align = 1;
        }
        let access = match name {
            "racy_read" | "racy_write" => Access::Racy,
            "atomic_load" | "atomic_store" => Access::Atomic,
            _ => Access::Plain,
        };
        Ok((place, access))
    }

    /// Builds a large value in a loop, in which `word` computes each word from its index and type.
    fn word_by_word(
        &mut self,
        ty: Ty,
        word: impl FnOnce(&mut Self, Operand, Type) -> Operand,
    ) -> Lowered<Value> {
        let place = self.allocate(ty)?;
        let align = place.align.min(8);
        self.counted_loop(Operand::usize(place.layout.size / align), |this, index| {
            let value = word(this, index, Type::integer(align).unwrap_or(Type::I8));
            let address = this.offset(place.address, index, align);
            this.emit_store(address, value, align, Access::Plain);
        });
        Ok(self.contents(&place))
    }

    pub fn memory_intrinsic(&mut self, name: &str, args: Args, values: &[Value]) -> Lowered<Value> {
        let ty = args.first().copied().unwrap_or(Ty::unit());
        match name {
            "read" | "read_unaligned" | "racy_read" | "atomic_load" => {
                let (place, access) = self.accessed(name, &values[0], ty)?;
                if access != Access::Racy || place.layout.scalars.is_some() {
                    return Ok(self.load_with(&place, access));
                }
                // A `Copy` cannot be marked racy, so a large value is read with one racy load for
                // each word.
                return self.word_by_word(ty, |this, index, word| {
                    let address = this.offset(place.address, index, word.size());
                    this.emit_load(address, word, word.size(), access)
                });
            }
            "write" | "write_unaligned" | "racy_write" | "atomic_store" => {
                let (place, access) = self.accessed(name, &values[0], ty)?;
                self.store_with(&place, &values[1], access);
            }
            "offset" | "wrapping_offset" => {
                let (base, index) = (values[0].scalar(), values[1].scalar());
                return Ok(Value::from(match self.layout(ty)?.size {
                    0 => base,
                    stride => self.emit_offset(base, index, stride, name == "offset"),
                }));
            }
            "copy" => {
                let layout = self.layout(ty)?;
                let [from, to, count] = [0, 1, 2].map(|at| values[at].scalar());
                let size = self.binary(BinaryOp::Mul, count, Operand::usize(layout.size));
                self.emit_copy(to, from, size, layout.align);
            }
            "slice_len" => return Ok(values[0].operands()[1].into()),
            "slice_from_parts" => {
                return Ok(Value::Scalars(vec![values[0].scalar(), values[1].scalar()]));
            }
            "transmute" => return self.transmute(&values[0], ty, args[1]),
            "uninit" => return self.layout(ty).map(|layout| self.undefined_value(&layout)),
            "zeroed" => match &self.layout(ty)?.scalars {
                Some(scalars) => {
                    let zeros = scalars.iter().map(|&(_, ty)| Operand::Const(ty, 0));
                    return Ok(Value::Scalars(zeros.collect()));
                }
                None => return self.word_by_word(ty, |_, _, word| Operand::Const(word, 0)),
            },
            "type_name" if let Some(error) = ty.error() => return Err(self.fail(error)),
            "type_name" => return Ok(self.text(&self.program.type_name(ty))),
            "forget" => {}
            "drop_in_place" => self
                .pointee(&values[0], ty)
                .map(|place| self.drop_place(&place))?,
            "dynamic_shared" => return self.dynamic_shared(ty),
            _ => {
                return self.refuse(
                    format!("`{name}` must be called by name"),
                    "call it inside a closure",
                );
            }
        }
        Ok(Value::unit())
    }

    fn transmute(&mut self, value: &Value, from: Ty, to: Ty) -> Lowered<Value> {
        let (source, target) = (self.layout(from)?, self.layout(to)?);
        if source.size != target.size {
            let [from, to] = [from, to].map(|ty| self.program.show(ty));
            return self.invalid(format!("`{from}` and `{to}` differ in size on a device"));
        }
        if source.scalars.is_some() && source.scalars == target.scalars {
            return Ok(value.clone());
        }
        let address = self.stack_slot(source.size, source.align.max(target.align));
        let from = self.place_at(address, None, from)?;
        let to = self.place_at(address, None, to)?;
        self.store(&from, value);
        Ok(self.contents(&to))
    }
}
